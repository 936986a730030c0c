//! The result of a comparison: what `compare --format json` prints, and its other views show.

use schemars::JsonSchema;
use serde::Serialize;

use super::cost::CostComparison;
use crate::domain::Text;
use crate::domain::metric::{Counts, Metric, Metrics};
use crate::domain::protocol::Protocol;
use crate::domain::report::Status;
use crate::domain::rule::Rule;
use crate::domain::scorecard::{KeySummary, Notice};
use crate::domain::settings::Regression;

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Comparison {
    pub(crate) schema: u32,
    /// Over every pair.
    pub(crate) verdict: ComparisonVerdict,
    pub(crate) protocol: Protocol,
    pub(crate) key: KeySummary,
    pub(crate) rule: Rule,
    /// The tests that decide. Holm's correction runs over all of them.
    pub(crate) tests: Vec<PairedTest>,
    /// The same tests within each family or category, corrected over all of those. They decide nothing.
    pub(crate) group_tests: Vec<PairedTest>,
    pub(crate) pairs: Vec<ScannerPair>,
    pub(crate) gate: GateResult,
    pub(crate) notices: Vec<Notice>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Verdict")]
pub(crate) enum ComparisonVerdict {
    Better,
    Worse,
    TradeOff,
    CannotTell,
}

/// Two scanners: B is tested against A.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Pair")]
pub(crate) struct ScannerPair {
    pub(crate) a: ComparedScanner,
    pub(crate) b: ComparedScanner,
    pub(crate) verdict: ComparisonVerdict,
    /// The verdict as a sentence.
    pub(crate) summary: String,
    /// About how many cases would tell, where these can't and the scanners differ.
    pub(crate) cases_needed: Option<u64>,
    /// Where both have a record of spend. It has no part in the verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cost: Option<CostComparison>,
    /// Lost cases first.
    pub(crate) changes: Vec<CaseChange>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Entrant")]
pub(crate) struct ComparedScanner {
    /// The scanner's name, with its run where the name alone would not tell it apart.
    pub(crate) label: String,
    pub(crate) run: String,
    pub(crate) scanner: String,
    pub(crate) version: Option<String>,
    pub(crate) status: Status,
    /// A scan failed or is missing. The status also says `failed` where a model call only overran its reserve.
    #[serde(skip)]
    pub(super) lacks_scans: bool,
    /// As on its own scorecard.
    pub(crate) counts: Counts,
    pub(crate) metrics: Metrics,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Test")]
pub(crate) struct PairedTest {
    /// An index into `pairs`.
    pub(crate) pair: usize,
    pub(crate) metric: Measure,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) group: Option<Text>,
    /// The paired cases that the test is about.
    pub(crate) cases: usize,
    /// Cases on which B does better than A.
    pub(crate) gained: usize,
    /// Cases on which B does worse than A.
    pub(crate) lost: usize,
    pub(crate) a: f64,
    pub(crate) b: f64,
    /// B less A.
    pub(crate) difference: Metric,
    /// Whether the scanners are swapped target by target, and not case by case.
    pub(crate) by_target: bool,
    /// In a survey: every issue that the difference rests on is judged, so it has no sampling error. The p-value is
    /// then 0 if there is a difference, and 1 if not.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) exact: bool,
    pub(crate) p_value: f64,
    pub(crate) p_adjusted: f64,
    /// Never a trade-off.
    pub(crate) verdict: ComparisonVerdict,
    /// By how much B does better in each unit that is swapped.
    #[serde(skip)]
    pub(super) advantages: Vec<f64>,
}

/// What a test is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Measure {
    /// Vulnerable cases flagged, pooled: the recall of every protocol.
    Tpr,
    /// Safe cases or decoys flagged, pooled.
    Fpr,
    /// False positives that belong to no case.
    Strays,
    CweCredit,
    ChainScore,
    FixedAlerts,
    BenignAlerts,
    /// Vulnerable changes caught at the thresholds for 5% false alarms.
    #[serde(rename = "catch_at_5")]
    CatchAt5,
    /// Of a survey, as are the next two.
    Precision,
    RelativeRecall,
    TrueIssues,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Change")]
pub(crate) struct CaseChange {
    pub(crate) metric: Measure,
    /// A case, or a stray's place and rule.
    pub(crate) id: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) target: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) group: Option<Text>,
    /// Lost, or else gained.
    pub(crate) lost: bool,
    /// The share of repeats that flagged it, or its credit.
    pub(crate) a: f64,
    pub(crate) b: f64,
    /// The reason for B's verdict, or a stray's message.
    pub(crate) reason: Text,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct GateResult {
    pub(crate) regression: Regression,
    pub(crate) met: bool,
    /// Why it is not met.
    pub(crate) reasons: Vec<String>,
}

impl Comparison {
    /// Whether a scan of a compared scanner failed or is missing, or a model call overran its reserve.
    pub(crate) fn is_incomplete(&self) -> bool {
        self.pairs.iter().any(ScannerPair::is_incomplete)
    }
}

impl ScannerPair {
    pub(crate) fn is_incomplete(&self) -> bool {
        self.a.status == Status::Failed || self.b.status == Status::Failed
    }

    pub(super) fn lacks_scans(&self) -> bool {
        self.a.lacks_scans || self.b.lacks_scans
    }
}

impl ComparisonVerdict {
    pub(super) fn over<'a>(tests: impl Iterator<Item = &'a PairedTest> + Clone) -> Self {
        let any = |verdict| tests.clone().any(|test| test.verdict == verdict);
        match (any(Self::Better), any(Self::Worse)) {
            (true, true) => Self::TradeOff,
            (true, false) => Self::Better,
            (false, true) => Self::Worse,
            (false, false) => Self::CannotTell,
        }
    }

    pub(crate) fn is_regression(self) -> bool {
        matches!(self, Self::Worse | Self::TradeOff)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Better => "better",
            Self::Worse => "worse",
            Self::TradeOff => "trade_off",
            Self::CannotTell => "cannot_tell",
        }
    }
}

impl Measure {
    pub(crate) fn name(self) -> &'static str {
        self.words().0
    }

    /// What is counted, as in "fewer vulnerable cases flagged".
    pub(crate) fn subject(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Tpr => ("tpr", "vulnerable cases flagged"),
            Self::Fpr => ("fpr", "safe cases flagged"),
            Self::Strays => ("strays", "false positives outside the cases"),
            Self::CweCredit => ("cwe_credit", "weaknesses named"),
            Self::ChainScore => ("chain_score", "chain steps connected"),
            Self::FixedAlerts => ("fixed_alerts", "alerts on fixed code"),
            Self::BenignAlerts => ("benign_alerts", "alerts on benign changes"),
            Self::Precision => ("precision", "issues that are true"),
            Self::RelativeRecall => ("relative_recall", "true issues found"),
            Self::TrueIssues => ("true_issues", "true issues found"),
            Self::CatchAt5 => ("catch_at_5", "catches at 5% false alarms"),
        }
    }

    pub(super) fn more_is_better(self) -> bool {
        matches!(
            self,
            Self::Tpr
                | Self::CweCredit
                | Self::ChainScore
                | Self::CatchAt5
                | Self::Precision
                | Self::RelativeRecall
                | Self::TrueIssues
        )
    }
}
