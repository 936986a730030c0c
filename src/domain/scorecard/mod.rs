//! The result of scoring: what `result.json` holds and every view shows.

pub(crate) mod details;

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::details::CaseDetails;
use super::Text;
use super::analysis::Analysis;
use super::arm::{Arm, PoolSummary};
use super::cwe::Cwe;
use super::family::Family;
use super::finding::{Finding, Location, Severity};
use super::metric::{Counts, Metric, Metrics};
use super::protocol::{Outcome, Protocol};
use super::report::Status;
use super::rule::Rule;
use super::scan::{ScanFacts, ScannerProfile, Spend};
use super::settings::Bounds;
use crate::domain::survey::{Issue, SurveySummary};

/// The tool that the built-in `control` scanner names in its reports.
pub(crate) const CONTROL_TOOL: &str = "sastmark control";

/// The version of every JSON output.
pub(crate) const SCHEMA: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Scorecard {
    pub(crate) schema: u32,
    pub(crate) protocol: Protocol,
    /// The version of sastmark that scored.
    pub(crate) sastmark: String,
    pub(crate) suite: Option<String>,
    pub(crate) key: KeySummary,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) pool: Option<PoolSummary>,
    pub(crate) rule: Rule,
    /// The digest of the freeze record, for a pre-registered run.
    pub(crate) pre_registered: Option<String>,
    /// For a run of a frozen suite: 1 for the first, counted over all run folders.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) run_number: Option<u32>,
    /// Why the run is exploratory; empty if nothing makes it so.
    pub(crate) exploratory: Vec<String>,
    pub(crate) notices: Vec<Notice>,
    /// The arguments that reproduce the result.
    pub(crate) command: Vec<String>,
    /// Left out of a large run, unless asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) analysis: Option<Analysis>,
    pub(crate) scanners: Vec<ScannerScore>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) survey: Option<SurveySummary>,
    /// For a survey, every issue; under a partial key, those of the unjudged findings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) issues: Option<Vec<Issue>>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct KeySummary {
    pub(crate) file: String,
    pub(crate) format: String,
    pub(crate) sha256: String,
    pub(crate) cases: usize,
    pub(crate) targets: usize,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ScannerScore {
    #[serde(flatten)]
    pub(crate) profile: ScannerProfile,
    pub(crate) status: Status,
    pub(crate) counts: Counts,
    pub(crate) metrics: Metrics,
    pub(crate) groups: Vec<Group>,
    pub(crate) gates: Vec<Gate>,
    pub(crate) notices: Vec<Notice>,
    /// For a pool: its thresholds, and what each gives.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) arm: Option<Arm>,
    /// The score of the shadow rules alone: exploratory, and outside every gate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) shadow: Option<Group>,
    /// Each repeat's own numbers, where there are several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) repeats: Vec<Group>,
    /// With repeats: the share of vulnerable cases that 1, 2, 3 and more attempts find.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) pass_at: Vec<PassAtK>,
    /// Each target's own numbers, where there are several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) targets: Vec<Group>,
    /// The cases on each side of the model's training cut-off, where the key dates its advisories.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) cutoff: Vec<Group>,
    /// Where both sides of the cut-off have cases.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) cutoff_test: Option<CutoffTest>,
    /// For `fixes`: the numbers by `language`, `year` and `labelled_by`, where the key gives those.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub(crate) splits: IndexMap<String, Vec<Group>>,
    /// Rules whose findings have neither a CWE nor a family, with their number of findings.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) unmapped_rules: BTreeMap<String, usize>,
    pub(crate) scans: Vec<ScanSummary>,
    pub(crate) cases: Vec<Case>,
    /// False positives that belong to no case.
    pub(crate) strays: Vec<Stray>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Group {
    pub(crate) name: String,
    pub(crate) counts: Counts,
    pub(crate) metrics: Metrics,
    /// For a family of `fixes`: the scanner's gates, on this family's numbers. `--gate` ignores them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) gates: Vec<Gate>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct PassAtK {
    pub(crate) k: usize,
    pub(crate) recall: Metric,
}

/// Whether a model finds more of the flaws that it could have read about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct CutoffTest {
    /// Recall before the cut-off less recall after it.
    pub(crate) difference: Metric,
    /// Of Fisher's exact test, two-sided.
    pub(crate) p_value: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Case {
    pub(crate) id: Text,
    pub(crate) outcome: Outcome,
    pub(crate) reason: Text,
    /// The scanner never read the case's file, so the outcome says nothing of its rules.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unanswered: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) group: Option<Text>,
    /// Given where the key has several targets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) target: Option<Text>,
    /// The outcome of each repeat, where there are several. `outcome` is then the majority's, and for a push the
    /// first one's. In `fixes`, each scan of the vulnerable code has an outcome here, so a repeat has two.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub(crate) repeats: Box<[Outcome]>,
    /// The findings that the verdict rests on.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub(crate) findings: Box<[Cited]>,
    /// What model calls cost, where the case has scans of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) spend: Option<Box<Spend>>,
    /// What only this protocol records.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) details: Option<Arc<CaseDetails>>,
}

impl Case {
    pub(crate) fn new(id: Text, outcome: Outcome, reason: Text) -> Self {
        Self {
            id,
            outcome,
            reason,
            unanswered: false,
            group: None,
            target: None,
            repeats: Box::default(),
            findings: Box::default(),
            spend: None,
            details: None,
        }
    }

    /// A push that is not covered may be of either kind, so its outcome doesn't tell.
    pub(crate) fn is_vulnerable(&self) -> bool {
        self.push_details().map_or(self.outcome.is_vulnerable(), |replay| replay.vulnerable)
    }

    /// For each attempt, in order: whether it flagged the case.
    ///
    /// As in their own rates, a push leaves out the replays that failed, and a CVE counts such a scan as a miss.
    pub(crate) fn flags(&self) -> Vec<bool> {
        let outcomes = if self.repeats.is_empty() { std::slice::from_ref(&self.outcome) } else { &self.repeats[..] };
        let is_left_out =
            |outcome: &Outcome| self.push_details().is_some() && matches!(outcome, Outcome::Failed | Outcome::NotRun);
        let counted = outcomes.iter().filter(|outcome| !is_left_out(outcome));
        counted.map(|outcome| outcome.is_right() == outcome.is_vulnerable()).collect()
    }

    /// The targets of a case that has several of its own.
    pub(crate) fn scanned_targets(&self) -> impl Iterator<Item = &str> {
        self.fix_details().into_iter().flat_map(|details| &details.pins).map(|scan| scan.target.as_str())
    }
}

/// A finding, as a result quotes it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Cited {
    #[serde(flatten)]
    pub(crate) location: Location,
    pub(crate) rule: Option<Text>,
    pub(crate) cwes: Arc<[Cwe]>,
    /// The family that the scanner or a rule table gave it, beside its CWEs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) family: Option<Family>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) severity: Option<Severity>,
    pub(crate) message: Text,
}

impl From<&Finding> for Cited {
    fn from(finding: &Finding) -> Self {
        Self {
            location: finding.location.clone(),
            rule: finding.rule.clone(),
            cwes: if finding.cwes.is_sorted() { finding.cwes.clone() } else { finding.sorted_cwes().into() },
            family: finding.details().family.clone(),
            severity: finding.severity,
            message: finding.message.clone(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Stray {
    /// Given where the key has several targets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) target: Option<Text>,
    /// Given where the target has several repeats.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) repeat: Option<Text>,
    #[serde(flatten)]
    pub(crate) finding: Cited,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ScanSummary {
    pub(crate) target: String,
    pub(crate) repeat: String,
    pub(crate) status: Status,
    /// Why it failed or was not made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) format: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tool: Option<String>,
    pub(crate) findings: Option<usize>,
    /// Null where the report doesn't say: coverage is then unknown.
    pub(crate) files_read: Option<usize>,
    pub(crate) files_unread: usize,
    #[serde(flatten)]
    pub(crate) facts: ScanFacts,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Gate {
    /// A metric or a count.
    pub(crate) metric: String,
    #[serde(flatten)]
    pub(crate) bounds: Bounds,
    pub(crate) value: Option<f64>,
    pub(crate) state: GateState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum GateState {
    Met,
    NotMet,
    /// The metric awaits a review.
    Pending,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Notice {
    pub(crate) level: Level,
    pub(crate) message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Level {
    /// Worth knowing.
    Note,
    /// A reason to distrust the numbers.
    Warning,
}

impl Notice {
    pub(crate) fn note(message: impl Into<String>) -> Self {
        Self { level: Level::Note, message: message.into() }
    }

    pub(crate) fn warning(message: impl Into<String>) -> Self {
        Self { level: Level::Warning, message: message.into() }
    }
}

impl ScannerScore {
    /// Whether all its scans were made, and it failed only because model calls cost more than was reserved.
    pub(crate) fn has_only_overrun(&self) -> bool {
        let has_overrun = self.profile.model.as_ref().is_some_and(|model| model.doubts.calls_over_reserve > 0);
        has_overrun && self.scans.iter().all(|scan| scan.status != Status::Failed)
    }
}

impl Scorecard {
    /// Whether a scan failed, is missing or was stopped, or a model call overran its reserve.
    pub(crate) fn is_incomplete(&self) -> bool {
        self.scanners.iter().any(|scanner| scanner.status == Status::Failed)
    }

    pub(crate) fn meets_gates(&self) -> bool {
        !self.is_incomplete()
            && self.scanners.iter().flat_map(|scanner| &scanner.gates).all(|gate| gate.state == GateState::Met)
    }
}
