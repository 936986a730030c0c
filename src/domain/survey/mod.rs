//! A survey: scanners on code that has no answer key.

mod result;

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use globset::GlobMatcher;
use serde::{Deserialize, Serialize};

pub(crate) use self::result::{
    Advice, Issue, IssueFinding, Overlap, RuleIssues, SampleSummary, ScannerDifference, SurveySummary, TargetSummary,
    Unread,
};
use super::Text;
use super::key::KeyTargets;
use super::target::{Code, Target};

/// How many issues are judged, unless the user says.
pub(crate) const DEFAULT_SAMPLE: usize = 100;

/// What stands in a survey's run folder in place of an answer key: the code, and how to sample.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SurveyKey {
    /// The format's version. Its name tells this file from other keys.
    pub(crate) sastmark_survey: u32,
    pub(crate) sample: usize,
    /// Tests, vendored and generated files are sampled too.
    pub(crate) all_files: bool,
    pub(crate) targets: Vec<SurveyTarget>,
    /// By scanner: the text of a scanner file for it that works from any folder.
    #[serde(default)]
    pub(crate) scanner_files: BTreeMap<String, String>,
}

/// One application. With neither a folder nor a commit, there are only reports of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SurveyTarget {
    pub(crate) id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) folder: Option<Utf8PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) git: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) commit: Option<String>,
    /// The languages of its files.
    pub(crate) languages: BTreeSet<String>,
}

impl SurveyKey {
    pub(crate) const VERSION: u32 = 1;
    pub(crate) const FILE_NAME: &str = "survey.json";
}

impl SurveyTarget {
    pub(crate) fn to_target(&self) -> Target {
        let code = match (&self.folder, &self.git, &self.commit) {
            (Some(folder), ..) => Code::Folder(folder.clone()),
            (None, Some(url), Some(commit)) => Code::Git { url: url.clone(), commit: commit.clone() },
            _ => Code::None,
        };
        Target { id: self.id.clone(), code, languages: Some(self.languages.clone()), ..Target::default() }
    }
}

impl KeyTargets for SurveyKey {
    fn targets(&self) -> Vec<Target> {
        self.targets.iter().map(SurveyTarget::to_target).collect()
    }

    fn files(&self, _target: &str) -> Vec<Text> {
        Vec::new()
    }

    fn cases(&self) -> usize {
        0
    }

    fn narrow(&mut self, only: &GlobMatcher) {
        self.targets.retain(|target| only.is_match(&target.id));
    }
}
