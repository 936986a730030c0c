//! An answer key, whatever format it came in.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use globset::{Glob, GlobMatcher};

use super::Text;
use super::annotation::Annotations;
use super::chain::ChainKey;
use super::entry::{Entry, TargetKey, key_of};
use super::hunt::Hunt;
use super::pool::Pool;
use super::population::Population;
use super::protocol::Protocol;
use super::scorecard::Notice;
use super::survey::SurveyKey;
use super::target::Target;
use crate::error::{Error, Result};

#[derive(Debug, Clone)]
pub(crate) struct Key {
    pub(crate) format: &'static str,
    /// Of the file's bytes; for several files, of their names and digests.
    pub(crate) sha256: String,
    /// Every file that was read. None of them may reach a scanner.
    pub(crate) files: Vec<Utf8PathBuf>,
    pub(crate) notices: Vec<Notice>,
    pub(crate) answers: Answers,
}

/// The key's format decides the protocol.
#[derive(Debug, Clone)]
pub(crate) enum Answers {
    Labelled(Vec<TargetKey>),
    Baseline(Vec<TargetKey>),
    Chain(ChainKey),
    Hunt(Hunt),
    Fixes(Population),
    Pushes(Pool),
    Survey(SurveyKey),
}

/// What running and scoring need of a key, in any protocol.
pub(crate) trait KeyTargets {
    /// What is to be scanned. A target whose code the key doesn't place has `Code::None`.
    fn targets(&self) -> Vec<Target>;

    /// The files that the key names in a target, for resolving reported paths.
    fn files(&self, target: &str) -> Vec<Text>;

    /// Whether those files are bare names, which may lie in any folder.
    fn has_bare_names(&self) -> bool {
        false
    }

    /// Whether a scanner that has scanned only these targets lacks this one.
    fn is_owed(&self, _target: &str, _scanned: &BTreeSet<&String>) -> bool {
        true
    }

    fn cases(&self) -> usize;

    /// Keeps the cases that `--only` names.
    fn narrow(&mut self, only: &GlobMatcher);
}

impl Answers {
    pub(crate) fn protocol(&self) -> Protocol {
        match self {
            Self::Labelled(_) => Protocol::Labelled,
            Self::Baseline(_) => Protocol::Baseline,
            Self::Chain(_) => Protocol::Chain,
            Self::Hunt(_) => Protocol::Hunt,
            Self::Fixes(_) => Protocol::Fixes,
            Self::Pushes(_) => Protocol::Pushes,
            Self::Survey(_) => Protocol::Survey,
        }
    }

    pub(crate) fn outline(&self) -> &dyn KeyTargets {
        match self {
            Self::Labelled(keys) | Self::Baseline(keys) => keys,
            Self::Chain(key) => key,
            Self::Hunt(key) => key,
            Self::Fixes(key) => key,
            Self::Pushes(key) => key,
            Self::Survey(key) => key,
        }
    }

    /// The annotations that a target's key was made of.
    pub(crate) fn annotations(&self, target: &str) -> Option<&Annotations> {
        match self {
            Self::Baseline(keys) => key_of(keys, target)?.annotations.as_ref(),
            Self::Labelled(_) | Self::Chain(_) | Self::Hunt(_) | Self::Fixes(_) | Self::Pushes(_) | Self::Survey(_) => {
                None
            }
        }
    }

    /// A target's entries, in the protocols whose keys are lists of them.
    pub(crate) fn entries(&self, target: &str) -> &[Entry] {
        match self {
            Self::Labelled(keys) | Self::Baseline(keys) => {
                key_of(keys, target).map_or(&[], |target_key| &target_key.entries)
            }
            Self::Chain(_) | Self::Hunt(_) | Self::Fixes(_) | Self::Pushes(_) | Self::Survey(_) => &[],
        }
    }

    /// The key as a pool of pushes, for code that serves only that protocol.
    pub(crate) fn pool(&self) -> Option<&Pool> {
        match self {
            Self::Pushes(pool) => Some(pool),
            Self::Labelled(_)
            | Self::Baseline(_)
            | Self::Chain(_)
            | Self::Hunt(_)
            | Self::Fixes(_)
            | Self::Survey(_) => None,
        }
    }

    pub(crate) fn pool_mut(&mut self) -> Option<&mut Pool> {
        match self {
            Self::Pushes(pool) => Some(pool),
            Self::Labelled(_)
            | Self::Baseline(_)
            | Self::Chain(_)
            | Self::Hunt(_)
            | Self::Fixes(_)
            | Self::Survey(_) => None,
        }
    }

    /// The key as a population of fixes, for code that serves only that protocol.
    pub(crate) fn population(&self) -> Option<&Population> {
        match self {
            Self::Fixes(population) => Some(population),
            Self::Labelled(_)
            | Self::Baseline(_)
            | Self::Chain(_)
            | Self::Hunt(_)
            | Self::Pushes(_)
            | Self::Survey(_) => None,
        }
    }

    pub(crate) fn population_mut(&mut self) -> Option<&mut Population> {
        match self {
            Self::Fixes(population) => Some(population),
            Self::Labelled(_)
            | Self::Baseline(_)
            | Self::Chain(_)
            | Self::Hunt(_)
            | Self::Pushes(_)
            | Self::Survey(_) => None,
        }
    }

    fn outline_mut(&mut self) -> &mut dyn KeyTargets {
        match self {
            Self::Labelled(keys) | Self::Baseline(keys) => keys,
            Self::Chain(key) => key,
            Self::Hunt(key) => key,
            Self::Fixes(key) => key,
            Self::Pushes(key) => key,
            Self::Survey(key) => key,
        }
    }

    /// Keeps the cases that the glob names, and refuses one that names none.
    pub(crate) fn narrow(&mut self, only: &str) -> Result<()> {
        let glob = Glob::new(only).map_err(|error| Error::new(error).place("--only"))?;
        let hint = self.population().map_or_else(
            || "give a glob over the ids of cases or targets, such as 'BenchmarkTest000*'".to_owned(),
            |population| only_hint(population, only),
        );
        self.outline_mut().narrow(&glob.compile_matcher());
        if self.outline().targets().is_empty() {
            return Err(Error::new(format!("`{only}` names no case of the key")).place("--only").hint(hint));
        }
        Ok(())
    }
}

/// What `--only` takes for a population: the values of the field that was asked for, or else the fields.
fn only_hint(population: &Population, only: &str) -> String {
    let field = only.split_once('=').map_or("", |(field, _)| field);
    let values: BTreeSet<String> = population.cases.iter().filter_map(|case| case.value_of(field)).collect();
    if values.is_empty() {
        return "give a glob over ids, such as 'CVE-2022-*', or over one field: language=, family=, year= or labelled_by="
            .to_owned();
    }
    format!("give one glob, for one field; `{field}` is one of {}", Vec::from_iter(values).join(", "))
}
