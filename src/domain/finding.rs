//! One finding, in the same shape whatever format it came in.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Text;
use super::cwe::Cwe;
use super::family::Family;

/// Kept small, with rare fields boxed: a report may hold millions. A fast run stores its fields by name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Finding {
    pub(crate) rule: Option<Text>,
    /// The first or primary location.
    pub(crate) location: Location,
    /// Distinct, and in the report's own order, since OWASP's scorer takes only the first.
    pub(crate) cwes: Arc<[Cwe]>,
    pub(crate) cwe_source: Option<CweSource>,
    pub(crate) severity: Option<Severity>,
    pub(crate) confidence: Option<Confidence>,
    pub(crate) message: Text,
    /// From a rule on trial: scored apart, and never gated on.
    pub(crate) shadow: bool,
    /// A Semgrep JSON result without `owasp` metadata, which OWASP's scorer drops.
    pub(crate) lacks_owasp_metadata: bool,
    /// The scanner's note about its own run, such as a syntax error. It is listed, and never scored.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_note: bool,
    /// An index into the report's parts, if it has any.
    #[serde(skip)]
    pub(crate) part: u16,
    pub(crate) details: Option<Box<Details>>,
}

/// What only some findings have.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Details {
    /// Further occurrences or steps that the report lists as locations of this finding.
    pub(crate) other_locations: Vec<Location>,
    /// One list of steps per thread flow, from source to sink.
    pub(crate) flows: Vec<Vec<Location>>,
    /// Where the finding's region starts, if that is above the line at which it stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) region_start: Option<u32>,
    pub(crate) title: Option<Text>,
    pub(crate) category: Option<Text>,
    /// The enclosing function, where the scanner names it.
    pub(crate) function: Option<Text>,
    /// Stated by the scanner or by a rule table. It outranks the families of the CWEs.
    pub(crate) family: Option<Family>,
    /// The case that the finding names outright, as BenchProctor's `testCaseKey` does.
    pub(crate) case_key: Option<Text>,
    /// The scanner's own score; higher is surer.
    pub(crate) score: Option<f64>,
    /// Seconds from the scan's start to the finding's arrival, as sastmark measured them.
    pub(crate) arrived: Option<f64>,
    /// The text of its first line, as [`quoted_line`] gives it. Only `diff` asks for it.
    pub(crate) code: Option<Text>,
}

static NO_DETAILS: Details = Details {
    other_locations: Vec::new(),
    flows: Vec::new(),
    region_start: None,
    title: None,
    category: None,
    function: None,
    family: None,
    case_key: None,
    score: None,
    arrived: None,
    code: None,
};

impl Finding {
    pub(crate) fn details(&self) -> &Details {
        self.details.as_deref().unwrap_or(&NO_DETAILS)
    }

    pub(crate) fn details_mut(&mut self) -> &mut Details {
        self.details.get_or_insert_default()
    }

    pub(crate) fn code(&self) -> Option<&str> {
        self.details().code.as_deref()
    }

    /// The primary location, then the others.
    pub(crate) fn locations(&self) -> impl Iterator<Item = &Location> {
        std::iter::once(&self.location).chain(&self.details().other_locations)
    }

    /// The paths of all its locations and flows.
    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut Text> {
        let details = self.details.iter_mut();
        let further = details.flat_map(|it| it.other_locations.iter_mut().chain(it.flows.iter_mut().flatten()));
        further.chain([&mut self.location]).filter_map(|location| location.path.as_mut())
    }

    /// Findings that agree in all this are one that was written twice, in a report or in a key made from one.
    pub(crate) fn identity(&self) -> impl Eq + std::hash::Hash {
        let details = self.details();
        let places = (&self.location, &details.other_locations, &details.case_key);
        (places, &self.rule, &self.cwes, &details.family, &self.message)
    }

    pub(crate) fn sorted_cwes(&self) -> Vec<Cwe> {
        let mut cwes = self.cwes.to_vec();
        cwes.sort_unstable();
        cwes
    }
}

/// The first line of some code that is not blank, without its indentation, and cut short if it is long.
pub(crate) fn quoted_line(code: &str) -> Text {
    const MAX_LENGTH: usize = 160;
    let line = code.trim_start_matches('\u{feff}').trim_start().lines().next().unwrap_or_default();
    line[..line.floor_char_boundary(MAX_LENGTH)].trim_end().into()
}

/// What a scanner's word for a severity or a confidence stands for, in whichever case it is written.
pub(crate) fn meaning<T: Copy>(word: &str, words: &[(&[&str], T)]) -> Option<T> {
    let word = word.trim();
    let is_among = |spellings: &[&str]| spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(word));
    words.iter().find(|(spellings, _)| is_among(spellings)).map(|(_, meaning)| *meaning)
}

/// A file (or a URL, for dynamic scanners) and lines in it, counted from 1.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Location {
    pub(crate) path: Option<Text>,
    pub(crate) line: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) end_line: Option<u32>,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.path.as_deref().unwrap_or("(no file)"))?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CweSource {
    /// A structured field of the report.
    Report,
    /// A rule-to-CWE table.
    Table,
    /// Prose in the message or the rule's description.
    Text,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Severity {
    Info,
    Low,
    Medium,
    High,
    Critical,
}

impl Severity {
    /// Reads the words that scanners use, in any case.
    pub(crate) fn parse(word: &str) -> Option<Self> {
        const WORDS: [(&[&str], Severity); 5] = [
            (&["info", "information", "informational", "none"], Severity::Info),
            (&["low", "note", "minor"], Severity::Low),
            (&["medium", "moderate", "warning", "major"], Severity::Medium),
            (&["high", "error"], Severity::High),
            (&["critical", "blocker"], Severity::Critical),
        ];
        meaning(word, &WORDS)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Critical => "critical",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Confidence {
    Low,
    Medium,
    High,
}

impl Confidence {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}
