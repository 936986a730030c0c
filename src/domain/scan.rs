//! The evidence that scoring starts from: what a run folder holds, or what `score` is given.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::analysis::AnalysisMode;
use super::arm::PushSettings;
use super::edition::Edition;
use super::family::Family;
use super::settings::{Matching, Settings};
use super::source::SourceFacts;
use super::table_options::TableOptions;
use crate::error::{Error, Result};

#[derive(Debug, Clone, Default)]
pub(crate) struct ScoringInput {
    pub(crate) setup: Setup,
    /// The key's file or folder.
    pub(crate) key: Utf8PathBuf,
    /// Other files that the key or the settings need: a chains file, the user's rule tables.
    /// A run folder keeps them beside the key, under their own names.
    pub(crate) companions: Vec<Utf8PathBuf>,
    pub(crate) scanners: Vec<ScannerEvidence>,
    /// By target. Empty where only reports were given.
    pub(crate) sources: BTreeMap<String, SourceFacts>,
    /// The run folder, where there is one.
    pub(crate) folder: Option<Utf8PathBuf>,
}

impl ScoringInput {
    /// Puts the flags for a pool over the stored settings. Returns whether those stay as they were.
    pub(crate) fn rescore_pushes_with(&mut self, flags: PushSettings) -> Result<bool> {
        let stored = self.setup.settings.pushes.clone();
        let merged = flags.over(stored.clone());
        merged.check()?;
        if merged.slice != stored.slice || stored.slice.is_none() && !merged.is_empty() {
            return Err(Error::new("the run holds no replays of that slice of a pool")
                .hint("--slice chooses what `run` replays, and --threshold and --held-out are for such a run"));
        }
        if self.setup.frozen.is_some() && merged.thresholds != stored.thresholds {
            self.setup.exploratory.push("it was scored again with other thresholds than the frozen ones".into());
        }
        self.setup.settings.pushes = merged;
        Ok(self.setup.settings.pushes == stored)
    }

    /// Puts `--column` and `--sheet` over the stored settings. Returns whether those stay as they were.
    pub(crate) fn reread_with(&mut self, flags: TableOptions) -> bool {
        let stored = &mut self.setup.settings.table_options;
        let merged = flags.over(stored.clone());
        let is_same = std::mem::replace(stored, merged) == *stored;
        if !is_same && self.setup.frozen.is_some() {
            self.setup.exploratory.push("its key was read again with other columns than the frozen ones".into());
        }
        is_same
    }

    /// The user's rule tables, the one that outranks the others last.
    pub(crate) fn table_files(&self) -> Result<Vec<&Utf8Path>> {
        let find = |name: &String| {
            let file = self.companions.iter().rfind(|file| file.file_name() == Some(name)).map(Utf8PathBuf::as_path);
            file.ok_or_else(|| Error::new("this rule table is missing from the run folder").file(name))
        };
        self.setup.settings.tables.iter().map(find).collect()
    }

    /// Puts the scoring flags over the stored settings. Returns whether those stay as they were.
    pub(crate) fn rescore_with(&mut self, matching: Matching, tables: Vec<Utf8PathBuf>) -> bool {
        let settings = &mut self.setup.settings;
        let matching = matching.over(settings.matching.clone());
        if matching == settings.matching && tables.is_empty() {
            return true;
        }
        settings.matching = matching;
        settings.tables.extend(tables.iter().filter_map(|table| table.file_name()).map(str::to_owned));
        self.companions.extend(tables);
        if self.setup.frozen.is_some() {
            self.setup.exploratory.push("it was scored again under other rules than the frozen ones".into());
        }
        false
    }
}

/// How a run was set up. A run folder stores it as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Setup {
    pub(crate) suite: Option<String>,
    /// What the suite wants said beside every result, such as who labelled it.
    pub(crate) notes: Vec<String>,
    /// Doubts that arose while the reports were gathered.
    pub(crate) warnings: Vec<String>,
    pub(crate) settings: Settings,
    /// Why the run is exploratory; empty if nothing makes it so.
    pub(crate) exploratory: Vec<String>,
    /// The digest of the freeze record that the run kept to.
    pub(crate) frozen: Option<String>,
    /// The glob that narrowed the run to some cases.
    pub(crate) only: Option<String>,
    /// The scanners' copies had no comments, documents or other known giveaways.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) no_hints: bool,
    /// Scanners that judge each file on its own get only the files that can change a verdict.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) fast: bool,
    pub(crate) analysis: AnalysisMode,
    /// The arguments that made the run.
    pub(crate) command: Vec<String>,
    /// 1 for the first run of the freeze, counted over all run folders.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) run_number: Option<u32>,
    /// Publishing rewrote the key, so it is no longer the one that was frozen.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_filtered_key: bool,
    #[serde(default = "Edition::first")]
    pub(crate) edition: Edition,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct ScannerEvidence {
    pub(crate) profile: ScannerProfile,
    pub(crate) scans: Vec<StoredScan>,
}

/// What is known of a scanner apart from its reports.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ScannerProfile {
    pub(crate) name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) version: Option<String>,
    /// The digest of its configuration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) digest: Option<String>,
    /// The digest of the variables in its `pass_env` that are no secrets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) variables: Option<String>,
    /// In a published run that withholds cases: the ids of the findings here that were sampled from the whole run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sample: Option<BTreeSet<String>>,
    /// The families that it has rules for; absent if it doesn't say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) families: Option<BTreeSet<Family>>,
    /// The languages that it reads; absent if it doesn't say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) languages: Option<BTreeSet<String>>,
    /// The rules whose findings are left out.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) skip_rules: BTreeSet<String>,
    /// It was told each case's family.
    pub(crate) hinted: bool,
    /// It judged the findings that an earlier run stored.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) second_step: bool,
    /// With `--fast`, it got only the files that can change a verdict.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) fast: bool,
    /// Its scanner file opened the network.
    pub(crate) network: bool,
    /// Its reports were prose, from which its model extracted the findings.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) extracted: bool,
    /// Absent for a scanner that calls no model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) model: Option<ModelProfile>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ModelProfile {
    pub(crate) name: Option<String>,
    /// The last day of its training data.
    #[schemars(with = "Option<String>")]
    pub(crate) training_cutoff: Option<jiff::civil::Date>,
    /// What the smoke test spent. It is part of the run's spend, and of no scan's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) smoke_test: Option<Spend>,
    /// The whole run's spend, by the model that each call asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) by_model: Vec<ModelSpend>,
    #[serde(skip_serializing_if = "SpendDoubts::is_empty")]
    pub(crate) doubts: SpendDoubts,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ModelSpend {
    pub(crate) name: String,
    /// The ids that its replies gave for themselves.
    pub(crate) served: std::collections::BTreeSet<String>,
    pub(crate) spend: Spend,
}

/// Where the meter could not bound what a run spent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct SpendDoubts {
    /// The last ceiling that was passed, in words.
    pub(crate) overrun: Option<String>,
    pub(crate) calls_over_reserve: u64,
    /// Members of its requests whose cost the meter doesn't know.
    pub(crate) unknown_members: Vec<String>,
}

impl SpendDoubts {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// What some model calls cost.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Spend {
    pub(crate) usd: f64,
    pub(crate) calls: u64,
    /// Calls whose usage never came. They are charged their worst case, and add no tokens.
    pub(crate) estimated_calls: u64,
    /// All input, cached or not.
    pub(crate) input_tokens: u64,
    /// The part of the input that was read from the provider's cache.
    pub(crate) cached_tokens: u64,
    /// With reasoning tokens.
    pub(crate) output_tokens: u64,
    /// The part of the output that the provider calls reasoning or thoughts.
    #[serde(skip_serializing_if = "is_zero")]
    pub(crate) reasoning_tokens: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Spend {
    /// One call whose usage never came.
    pub(crate) fn estimated(usd: f64) -> Self {
        Self { usd, calls: 1, estimated_calls: 1, ..Self::default() }
    }
}

impl std::ops::AddAssign for Spend {
    fn add_assign(&mut self, other: Self) {
        self.usd += other.usd;
        self.calls = self.calls.saturating_add(other.calls);
        self.estimated_calls = self.estimated_calls.saturating_add(other.estimated_calls);
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(other.cached_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.reasoning_tokens = self.reasoning_tokens.saturating_add(other.reasoning_tokens);
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct StoredScan {
    pub(crate) target: String,
    pub(crate) repeat: String,
    pub(crate) ending: Ending,
    /// The raw report, if one was left.
    pub(crate) report: Option<Utf8PathBuf>,
    /// The folder that the scanner saw the code in: a prefix of its absolute paths.
    pub(crate) root: Option<String>,
    /// When each finding of a streamed report arrived, in seconds, in file order.
    pub(crate) arrivals: Vec<f64>,
    /// The report as it was read, where several steps of one command need it.
    pub(crate) parsed: Option<std::sync::Arc<super::report::Report>>,
    pub(crate) facts: ScanFacts,
}

/// How a scan ended. Only a finished scan's report is scored.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", tag = "outcome", content = "reason")]
pub(crate) enum Ending {
    #[default]
    Finished,
    /// It crashed, timed out, left no readable report or failed an instrument check.
    Failed(String),
    /// It was planned and never made: it is missing, or a budget stopped it.
    NotRun(String),
    /// The scanner declares no rules for the target's language or family.
    NotCovered(String),
}

/// What results show of a scan's record.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ScanFacts {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) usd: Option<f64>,
    /// What the meter counted, over all the scan's attempts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) spend: Option<Spend>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) lane: Option<String>,
    /// Offered files that the scanner should have read: those in its languages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) files_offered: Option<u64>,
    /// Its report is of all of a hunt's challenges, and only the findings that name this one count.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) shares_report: bool,
    /// Doubts from the instrument checks that don't fail the scan.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) warnings: Vec<String>,
    /// The secret variables whose values the report holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) secrets_in_report: Vec<String>,
    /// Some of its model's replies were refused or cut off, or the meter refused some of its calls.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) lost_replies: bool,
    /// In a published run, which lacks the model's replies: the advisories of the scanned case that they named.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) advisories_in_replies: Vec<String>,
}
