//! What a survey adds to a result. An issue is "in scope" if the sample and the estimates cover its class of file.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::Text;
use crate::domain::cwe::Cwe;
use crate::domain::family::Family;
use crate::domain::metric::Metric;
use crate::domain::review::{Judge, Verdict};
use crate::domain::source::FileClass;

/// The findings of one or more scanners that are about the same weakness in the same place.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Issue {
    /// What the `finding` column of a review sheet takes.
    pub(crate) id: String,
    pub(crate) target: Text,
    pub(crate) path: Option<Text>,
    pub(crate) line: Option<u32>,
    /// `other` where its findings have none.
    pub(crate) family: Family,
    pub(crate) class: FileClass,
    pub(crate) scanners: Vec<Text>,
    pub(crate) findings: Vec<IssueFinding>,
    pub(crate) sampled: bool,
    /// Null until it is judged.
    pub(crate) verdict: Option<Verdict>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct IssueFinding {
    pub(crate) scanner: Text,
    pub(crate) rule: Option<Text>,
    pub(crate) line: Option<u32>,
    pub(crate) cwes: Arc<[Cwe]>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct SurveySummary {
    pub(crate) sample: SampleSummary,
    /// How many issues lie in each class of file.
    pub(crate) classes: BTreeMap<FileClass, usize>,
    pub(crate) targets: Vec<TargetSummary>,
    /// The issues in scope, by the set of scanners that reports them. The largest first.
    pub(crate) overlaps: Vec<Overlap>,
    pub(crate) differences: Vec<ScannerDifference>,
    /// Those with the most issues in scope first.
    pub(crate) rules: Vec<RuleIssues>,
    /// The recommended scanner files: each one's path below the result's folder, and its text.
    #[serde(skip)]
    pub(crate) scanner_files: Vec<(String, String)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct SampleSummary {
    /// Tests, vendored and generated files are in scope too.
    pub(crate) all_files: bool,
    pub(crate) in_scope: usize,
    pub(crate) sampled: usize,
    /// Of the sampled issues.
    pub(crate) judged: usize,
    pub(crate) judged_true: usize,
    pub(crate) judges: Vec<Judge>,
    /// Some verdict in the sample is a model's alone.
    pub(crate) model_labelled: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct TargetSummary {
    pub(crate) name: String,
    pub(crate) issues: usize,
    pub(crate) in_scope: usize,
    pub(crate) sampled: usize,
    /// Of the sampled issues.
    pub(crate) judged: usize,
    pub(crate) judged_true: usize,
    /// The scanners whose scans of it failed or are missing.
    pub(crate) failed: Vec<String>,
    /// Null where there are only reports.
    pub(crate) unread: Option<Unread>,
    /// The rules, of any scanner, that many verdicts here call false and none true.
    pub(crate) always_false: Vec<RuleIssues>,
    /// Null where the verdicts support none.
    pub(crate) recommendation: Option<Advice>,
}

/// The files in scope, in a known language, that no scanner is known to have read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Unread {
    /// How many in each language.
    pub(crate) languages: BTreeMap<String, usize>,
    /// The first 100 of them.
    pub(crate) files: Vec<Text>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Advice {
    pub(crate) scanners: Vec<String>,
    /// Their share of the true issues that any scanner found in this target.
    pub(crate) keeps: Metric,
    pub(crate) switch_off: Vec<RuleIssues>,
    /// The issues that were judged true, whoever found them.
    pub(crate) to_fix: usize,
    /// The issues without a verdict that these scanners still report with those rules off.
    pub(crate) to_triage: usize,
    /// Paths below the result's folder.
    pub(crate) scanner_files: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "IssueOverlap")]
pub(crate) struct Overlap {
    pub(crate) scanners: Vec<String>,
    pub(crate) issues: usize,
    pub(crate) judged: usize,
    pub(crate) judged_true: usize,
}

/// Two scanners on the issues in scope. Each difference is B less A.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ScannerDifference {
    pub(crate) a: String,
    pub(crate) b: String,
    pub(crate) only_a: usize,
    pub(crate) only_b: usize,
    pub(crate) both: usize,
    pub(crate) precision: Metric,
    pub(crate) relative_recall: Metric,
}

/// The issues that one rule has a part in.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct RuleIssues {
    pub(crate) scanner: String,
    pub(crate) rule: String,
    pub(crate) issues: usize,
    pub(crate) in_scope: usize,
    /// Of the issues in scope, sampled or not.
    pub(crate) judged: usize,
    pub(crate) judged_true: usize,
}

impl ScannerDifference {
    /// The scanner that adds next to nothing to the other, that other, and how many issues the first has.
    pub(crate) fn repetition(&self) -> Option<(&str, &str, usize)> {
        const MIN_SHARED: usize = 5;
        let (repeats, of, own) = match self.only_b <= self.only_a {
            true => (&self.b, &self.a, self.only_b),
            false => (&self.a, &self.b, self.only_a),
        };
        (self.both >= MIN_SHARED && self.both >= 9 * own).then_some((repeats.as_str(), of.as_str(), self.both + own))
    }
}
