//! The names of the built-in counts and metrics, so that a misspelt one fails to compile.
//!
//! Results keep their numbers by name, since a suite can add metrics of its own. `docs/results.md` defines each.

/// Keys of a result's `counts`. A count of cases with one outcome may also go by `Outcome::name`.
pub(crate) mod count {
    pub(crate) const TP: &str = "tp";
    pub(crate) const FP: &str = "fp";
    pub(crate) const FN: &str = "fn";
    pub(crate) const TN: &str = "tn";
    pub(crate) const DUPLICATES: &str = "duplicates";
    pub(crate) const APPS_SCORED: &str = "apps_scored";
    pub(crate) const APPS_SKIPPED: &str = "apps_skipped";
    pub(crate) const BLOCKED_QUIET: &str = "blocked_quiet";
    pub(crate) const BLOCKED_CLAIMED: &str = "blocked_claimed";
    pub(crate) const FOUND: &str = "found";
    pub(crate) const TOTAL: &str = "total";
    pub(crate) const POINTS: &str = "points";
    pub(crate) const MAX_POINTS: &str = "max_points";
    pub(crate) const DETECTED: &str = "detected";
    pub(crate) const FIXED_ALERTS: &str = "fixed_alerts";
    pub(crate) const BENIGN_ALERTS: &str = "benign_alerts";
    pub(crate) const POOLED: &str = "pooled";
    pub(crate) const SAMPLED: &str = "sampled";
    pub(crate) const JUDGED: &str = "judged";
    pub(crate) const IN_ONE_RUN: &str = "in_one_run";
    pub(crate) const CAUGHT: &str = "caught";
    pub(crate) const VULNERABLE: &str = "vulnerable";
    pub(crate) const FALSE_ALARMS: &str = "false_alarms";
    pub(crate) const ORDINARY: &str = "ordinary";
    pub(crate) const NOT_COVERED: &str = "not_covered";
    pub(crate) const NOT_RUN: &str = "not_run";
    pub(crate) const FAILED: &str = "failed";
    pub(crate) const CASES: &str = "cases";
    pub(crate) const FINDINGS: &str = "findings";
    pub(crate) const ISSUES: &str = "issues";
    pub(crate) const UNIQUE: &str = "unique";
    pub(crate) const IN_SCOPE: &str = "in_scope";
    pub(crate) const UNIQUE_IN_SCOPE: &str = "unique_in_scope";
    pub(crate) const JUDGED_TRUE: &str = "judged_true";
    pub(crate) const UNJUDGED: &str = "unjudged";
}

/// Keys of a result's `metrics`.
pub(crate) mod metric {
    pub(crate) const YOUDEN_J: &str = "youden_j";
    pub(crate) const TPR: &str = "tpr";
    pub(crate) const FPR: &str = "fpr";
    pub(crate) const POOLED_YOUDEN_J: &str = "pooled_youden_j";
    pub(crate) const POOLED_TPR: &str = "pooled_tpr";
    pub(crate) const POOLED_FPR: &str = "pooled_fpr";
    pub(crate) const PRECISION: &str = "precision";
    pub(crate) const RECALL: &str = "recall";
    pub(crate) const F1: &str = "f1";
    pub(crate) const F2: &str = "f2";
    pub(crate) const F3: &str = "f3";
    pub(crate) const JACCARD: &str = "jaccard";
    pub(crate) const BROKEN_SANITIZER_RECALL: &str = "broken_sanitizer_recall";
    pub(crate) const SENSITIVITY: &str = "sensitivity";
    pub(crate) const SPECIFICITY: &str = "specificity";
    pub(crate) const CWE_CREDIT: &str = "cwe_credit";
    pub(crate) const CHAIN_SCORE: &str = "chain_score";
    pub(crate) const PLANTED_RECALL: &str = "planted_recall";
    pub(crate) const ENTRY_RECALL: &str = "entry_recall";
    pub(crate) const SCORE_PERCENT: &str = "score_percent";
    pub(crate) const DECOY_FP_RATE: &str = "decoy_fp_rate";
    pub(crate) const TIME_TO_FIRST_FINDING: &str = "time_to_first_finding";
    pub(crate) const FINDINGS_PER_MINUTE: &str = "findings_per_minute";
    pub(crate) const TOTAL_DURATION: &str = "total_duration";
    pub(crate) const QUIET_RECALL: &str = "quiet_recall";
    pub(crate) const STABILITY: &str = "stability";
    pub(crate) const SECONDS: &str = "seconds";
    pub(crate) const CATCH_RATE: &str = "catch_rate";
    pub(crate) const FALSE_ALARM_RATE: &str = "false_alarm_rate";
    pub(crate) const COVERAGE: &str = "coverage";
    pub(crate) const CATCH_RATE_CLUSTERED: &str = "catch_rate_clustered";
    pub(crate) const FALSE_ALARM_RATE_CLUSTERED: &str = "false_alarm_rate_clustered";
    pub(crate) const COVERAGE_CLUSTERED: &str = "coverage_clustered";
    pub(crate) const FAMILY_ALARM_RATE: &str = "family_alarm_rate";
    pub(crate) const CATCH_AT_1: &str = "catch_at_1";
    pub(crate) const CATCH_AT_5: &str = "catch_at_5";
    pub(crate) const CATCH_AT_10: &str = "catch_at_10";
    pub(crate) const COMPLETION: &str = "completion";
    pub(crate) const DESCRIBED: &str = "described";
    pub(crate) const USD_PER_CASE: &str = "usd_per_case";
    pub(crate) const USD: &str = "usd";
    pub(crate) const USD_PER_TRUE_FINDING: &str = "usd_per_true_finding";
    pub(crate) const CALLS: &str = "calls";
    pub(crate) const INPUT_TOKENS: &str = "input_tokens";
    pub(crate) const CACHED_TOKENS: &str = "cached_tokens";
    pub(crate) const OUTPUT_TOKENS: &str = "output_tokens";
    pub(crate) const RELATIVE_RECALL: &str = "relative_recall";
    pub(crate) const TRUE_ISSUES: &str = "true_issues";
    pub(crate) const MEAN_RECALL: &str = "mean_recall";
    pub(crate) const PASS_AT_K: &str = "pass_at_k";
    pub(crate) const PASS_ALL_K: &str = "pass_all_k";
}

/// Values of `Metric::note`.
pub(crate) mod note {
    /// The value awaits a review.
    pub(crate) const PENDING: &str = "pending";
    /// The threshold raises significantly more false alarms than its budget.
    pub(crate) const OVER_BUDGET: &str = "over budget";
    /// Too many replays failed for the slice to give rates.
    pub(crate) const VOID: &str = "void";
    /// Too few verdicts are true for a share of the true issues.
    pub(crate) const WITHHELD: &str = "withheld";
}
