//! What a suite asks to have scanned.

use std::collections::BTreeSet;
use std::time::Duration;

use camino::Utf8PathBuf;

use super::Text;
use super::family::Family;
use super::redactor::Redactor;
use super::scan::Ending;

/// The id of a suite's only target.
pub(crate) const SOLE_TARGET: &str = "source";

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Target {
    /// Names the target in the run folder and in results. The scanner never sees it.
    pub(crate) id: String,
    /// The case that this target is one pin or side of.
    pub(crate) case: Option<String>,
    pub(crate) code: Code,
    /// Paths within the code to copy; empty for all of it.
    pub(crate) include: Vec<String>,
    /// Paths within the code that are never copied, such as the key.
    pub(crate) exclude: Vec<String>,
    /// What is changed in every scanner's copy, in order.
    pub(crate) transforms: Vec<Transform>,
    /// Targets with equal code and different draws are separate, real scans.
    pub(crate) draw: u32,
    /// Told only to a scanner whose command names `{family}`.
    pub(crate) family: Option<Family>,
    /// A scanner that doesn't declare this language has not covered the target.
    pub(crate) language: Option<String>,
    /// For a survey: the languages of its files. A scanner that declares none of them has not covered it.
    pub(crate) languages: Option<BTreeSet<String>>,
    /// For a timed hunt: the scanner is stopped here, and what has arrived is scored.
    pub(crate) time_limit: Option<Duration>,
    /// For a hunt: the challenge's target and tasks, offered to the scanner as a JSON file.
    pub(crate) brief: Option<serde_json::Value>,
    /// For a pool: what it is of its push.
    pub(crate) part: Option<Part>,
    /// For a private repository: hides its names in all that is kept of a scan.
    pub(crate) redactor: Option<Redactor>,
}

/// A change to a scanner's copy of the code. None moves a line. `source/transform.rs` has what each does.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Transform {
    /// A scanner file's `[ignore]`: removes `files`, masks `words`, and adds the `empty` files.
    Ignore { files: Vec<String>, words: Vec<String>, empty: Vec<String> },
    /// `--no-hints`: removes documents and tests, blanks comments, and replaces a suite's words.
    NoHints(super::hints::HintRemoval),
    /// Takes the annotations of rule tests out, which are their answers.
    RemoveAnnotations,
    /// For `--only`: removes each file that has one of these names, with or without its extension.
    WithoutCases { names: std::collections::BTreeSet<String> },
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Part {
    /// The base or the head, for a scanner of whole trees.
    Side,
    /// The push as a whole, for a hook or a second step. The target's own code is the head.
    Push { base: Code, changed: Vec<Text>, first_step: Option<FirstStep> },
}

/// What an earlier run stored of a push.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub(crate) struct FirstStep {
    pub(crate) ending: Ending,
    /// As the lines of a JSON Lines report.
    pub(crate) findings: Vec<serde_json::Value>,
}

impl Target {
    /// A hunt may name only an address, and a survey may have only reports.
    pub(crate) fn may_lack_code(&self) -> bool {
        self.brief.is_some() || self.languages.is_some()
    }

    /// For a whole push: the code before it, with the same paths left out.
    pub(crate) fn base(&self) -> Option<Self> {
        let Some(Part::Push { base, .. }) = &self.part else { return None };
        Some(Self {
            code: base.clone(),
            include: self.include.clone(),
            exclude: self.exclude.clone(),
            transforms: self.transforms.clone(),
            ..Self::default()
        })
    }

    /// The identity of the transformed copy, from that of the code. Without transforms, the two are the same.
    pub(crate) fn with_transforms(&self, code_identity: String) -> String {
        if self.transforms.is_empty() {
            code_identity
        } else {
            crate::digest::of_json(&(code_identity, &self.transforms))
        }
    }

    pub(crate) fn first_step(&self) -> Option<&FirstStep> {
        if let Some(Part::Push { first_step, .. }) = &self.part { first_step.as_ref() } else { None }
    }

    /// The text as it may be stored or shown.
    pub(crate) fn redacted(&self, text: &str) -> String {
        self.redactor.as_ref().map_or_else(|| text.to_owned(), |redactor| redactor.text(text))
    }
}

/// Where a target's code comes from.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) enum Code {
    /// There is no code, as in a hunt that only names an address.
    #[default]
    None,
    Folder(Utf8PathBuf),
    Git {
        url: String,
        commit: String,
    },
    /// A published release, pinned by the digest of its archive.
    Release {
        ecosystem: String,
        name: String,
        version: String,
        sha256: String,
    },
}
