//! Verdicts that people or models gave on findings.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Text;
use super::cwe::Cwe;
use super::family::Family;
use super::finding::{Finding, Location};
use super::source::{Function, LineKey, SourceFacts};

/// Lines that are shown around the findings, even outside their function.
const CONTEXT: u32 = 8;
/// A script or a template has no function to bound it, and what leads up to a line says more than what follows.
const BEFORE_TOP_LEVEL: u32 = 60;
/// Of a longer function, this many lines before the findings and after them.
pub(crate) const MAX_REACH: u32 = 150;
const MAX_FLOWS: usize = 3;
const MAX_STEPS: usize = 30;
const MAX_MESSAGES: usize = 10;

/// What is judged: a claim that a line of one version of the code has a weakness of one family. It names no scanner, so
/// a verdict holds for every scanner and every run that makes the same claim.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Claim {
    pub(crate) case: Text,
    /// The vulnerable commit, or the digest of the vulnerable release.
    pub(crate) pin: String,
    pub(crate) family: Family,
    pub(crate) path: Option<Text>,
    pub(crate) line: Option<u32>,
    /// For an issue whose code is at hand: the line's text, which stands in for the pin and the line's number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) text: Option<LineKey>,
}

impl Claim {
    /// Starts with a letter, so that no spreadsheet takes it for a number.
    pub(crate) fn id(&self) -> String {
        let fields = match self.text {
            Some(text) => serde_json::json!([self.case, self.family, self.path, text.digest, text.nth]),
            None => serde_json::json!([self.case, self.pin, self.family, self.path, self.line]),
        };
        format!("f{}", hex::encode(&Sha256::digest(fields.to_string())[..6]))
    }
}

/// One claim of a sample, with what a judge is shown of it.
#[derive(Debug, Serialize)]
pub(crate) struct ReviewItem {
    pub(crate) id: String,
    #[serde(flatten)]
    pub(crate) claim: Claim,
    pub(crate) function: Option<Text>,
    /// The repository or the release.
    pub(crate) origin: String,
    /// Numbered lines around the finding; empty where the run folder keeps none.
    pub(crate) code: Vec<(u32, String)>,
    /// For an issue: the lines of all its findings.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) lines: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) cwes: Vec<Cwe>,
    /// Each from its source to its sink.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) flows: Vec<Vec<FlowStep>>,
    /// Shown only on request, since their wording may give the scanner away.
    #[serde(skip)]
    pub(crate) messages: Vec<Text>,
}

#[derive(Debug, Serialize)]
pub(crate) struct FlowStep {
    pub(crate) path: Option<Text>,
    pub(crate) line: Option<u32>,
    pub(crate) code: Option<String>,
}

/// The lines that a judge is shown of findings from line `first` to `last`: their function, and some lines around them.
pub(crate) fn shown_lines(function: Option<&Function>, first: u32, last: u32) -> RangeInclusive<u32> {
    let (start, end) =
        function.map_or((first.saturating_sub(BEFORE_TOP_LEVEL), last), |function| (function.first, function.last));
    let start = start.min(first.saturating_sub(CONTEXT)).max(first.saturating_sub(MAX_REACH));
    let end = end.max(last.saturating_add(CONTEXT)).min(last.saturating_add(MAX_REACH));
    start.max(1)..=end
}

/// The code flows that a judge is shown of these findings.
pub(crate) fn shown_flows<'a>(findings: &[&'a Finding]) -> impl Iterator<Item = &'a [Location]> + use<'a> {
    let flows: BTreeSet<&'a Vec<Location>> =
        findings.iter().copied().flat_map(|finding| &finding.details().flows).collect();
    flows.into_iter().filter(|flow| flow.len() > 1).take(MAX_FLOWS).map(|flow| &flow[..flow.len().min(MAX_STEPS)])
}

/// What a protocol offers to a review.
#[derive(Debug)]
pub(crate) struct ReviewSample {
    pub(crate) items: Vec<ReviewItem>,
    /// Claims outside the sample, on which a sheet may give verdicts too. They have no code.
    pub(crate) others: Vec<ReviewItem>,
    /// The stored verdicts, under the claims that this run makes.
    pub(crate) judgements: Vec<Judgement>,
}

impl ReviewItem {
    pub(crate) fn new(claim: Claim, id: String) -> Self {
        Self {
            id,
            claim,
            function: None,
            origin: String::new(),
            code: Vec::new(),
            lines: Vec::new(),
            cwes: Vec::new(),
            flows: Vec::new(),
            messages: Vec::new(),
        }
    }

    /// Adds what the findings say beyond their place: their messages, and their flows with each step's code.
    pub(crate) fn describe(&mut self, findings: &[&Finding], source: Option<&SourceFacts>) {
        let messages: BTreeSet<&Text> = findings.iter().map(|finding| &finding.message).collect();
        self.messages = messages.into_iter().filter(|text| !text.is_empty()).take(MAX_MESSAGES).cloned().collect();
        let step = |place: &Location| {
            let stored = || Some(source?.excerpt(place.path.as_deref()?, place.line?, 0).first()?.1.to_owned());
            FlowStep { path: place.path.clone(), line: place.line, code: stored() }
        };
        self.flows = shown_flows(findings).map(|flow| flow.iter().map(step).collect()).collect();
    }

    /// Its CWEs, each with its name.
    pub(crate) fn weaknesses(&self) -> Vec<String> {
        let named = |cwe: &Cwe| cwe.name().map_or_else(|| cwe.to_string(), |name| format!("{cwe}: {name}"));
        self.cwes.iter().map(named).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ReviewVerdict")]
pub(crate) enum Verdict {
    True,
    TruePrivileged,
    FalseGuarded,
    FalseNotAttacker,
}

impl Verdict {
    pub(crate) const ALL: [Self; 4] = [Self::True, Self::TruePrivileged, Self::FalseGuarded, Self::FalseNotAttacker];

    pub(crate) fn is_true(self) -> bool {
        matches!(self, Self::True | Self::TruePrivileged)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::True => "True",
            Self::TruePrivileged => "True, privileged",
            Self::FalseGuarded => "False, guarded",
            Self::FalseNotAttacker => "False, not attacker",
        }
    }

    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::True => "an attacker can exploit it",
            Self::TruePrivileged => "exploitable, but only with special rights",
            Self::FalseGuarded => "a check or a sanitizer stops the attack",
            Self::FalseNotAttacker => "nothing from an attacker reaches a harmful operation",
        }
    }

    /// Reads a verdict's name in any case and punctuation, or its number from 1 to 4.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let fold = |text: &str| text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
        if let Ok(number) = text.trim().parse::<usize>() {
            return Self::ALL.get(number.checked_sub(1)?).copied();
        }
        match fold(text).as_str() {
            // OpenUltraSAST's fifth verdict.
            "falsenotasink" => Some(Self::FalseNotAttacker),
            folded => Self::ALL.into_iter().find(|verdict| fold(verdict.name()) == folded),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Judge {
    pub(crate) name: String,
    pub(crate) kind: JudgeKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum JudgeKind {
    Person,
    Model,
}

impl JudgeKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Person => "person",
            Self::Model => "model",
        }
    }
}

impl fmt::Display for Judge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.kind.name())
    }
}

/// One judge's verdict on one claim.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Judgement {
    pub(crate) claim: Claim,
    pub(crate) verdict: Verdict,
    pub(crate) note: String,
    pub(crate) judge: Judge,
    pub(crate) at: jiff::Timestamp,
}

/// What the judges of one claim come to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ruling {
    True,
    False,
    /// As many say true as false. It counts as false.
    Tied,
}

impl Ruling {
    /// One of the verdicts that make the ruling: of a person if there is one, and on the side that won.
    pub(crate) fn deciding_verdict<'a>(claim: &Claim, judgements: &'a [Judgement]) -> Option<&'a Judgement> {
        let is_true = Self::on(claim, judgements)? == Self::True;
        let agreeing = judgements.iter().filter(|given| given.claim == *claim && given.verdict.is_true() == is_true);
        agreeing.min_by_key(|given| (given.judge.kind, given.verdict))
    }

    /// The majority of the people who judged the claim, or else of the models. `None` if nobody has.
    pub(crate) fn on(claim: &Claim, judgements: &[Judgement]) -> Option<Self> {
        let given = || judgements.iter().filter(|judgement| judgement.claim == *claim);
        let deciding = given().map(|judgement| judgement.judge.kind).min()?;
        let votes = given().filter(|it| it.judge.kind == deciding).map(|it| if it.verdict.is_true() { 1 } else { -1 });
        Some(match votes.sum::<i32>() {
            0 => Self::Tied,
            1.. => Self::True,
            _ => Self::False,
        })
    }
}
