//! The digests that a freeze holds, one for each thing that could be chosen after seeing a result.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::domain::edition::TableSet;
use crate::domain::key::Key;
use crate::domain::scan::Setup;
use crate::domain::settings::Settings;
use crate::domain::target::{Code, Target};
use crate::error::{Error, Result};
use crate::score;
use crate::source::Sources;
use crate::suite::Suite;

/// What decides the score of a given set of reports.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ScoringDigests {
    pub(crate) key: String,
    pub(crate) rule: String,
    pub(crate) tables: String,
    pub(crate) gates: String,
}

impl ScoringDigests {
    pub(super) fn of(key: &Key, setup: &Setup, companions: &[Utf8PathBuf]) -> Result<Self> {
        let settings = &setup.settings;
        let rule = score::rule_in_force(key.answers.protocol(), &settings.matching)?;
        let Settings { matching, scope, families: _, tables: _, metrics, gates, regression, pushes, table_options } =
            settings;
        Ok(Self {
            // Other columns make another key of the same file.
            key: if table_options.is_empty() { key.sha256.clone() } else { digest(json!([key.sha256, table_options])) },
            rule: digest(json!([
                rule,
                matching.test_files.unwrap_or(true),
                matching.paths,
                scope,
                metrics,
                pushes.slice,
                pushes.thresholds
            ])),
            tables: tables(setup.edition.table_set(), settings, companions)?,
            gates: digest(json!([gates, regression])),
        })
    }

    /// Each part in words, with its digest.
    pub(crate) fn parts(&self) -> [(&'static str, &str); 4] {
        [
            ("the key", &self.key),
            ("the match rule", &self.rule),
            ("the mapping tables", &self.tables),
            ("the gates", &self.gates),
        ]
    }

    pub(super) fn changed_from(&self, frozen: &Self) -> Vec<&'static str> {
        self.parts().into_iter().zip(frozen.parts()).filter(|(now, then)| now != then).map(|(now, _)| now.0).collect()
    }
}

/// Covers the built-in tables, the user's own, and the suite's families.
pub(super) fn tables(built_in: &TableSet, settings: &Settings, companions: &[Utf8PathBuf]) -> Result<String> {
    let own_table = |name: &String| match companions.iter().find(|file| file.file_name() == Some(name)) {
        Some(file) => std::fs::read(file).map(sha256).map_err(|error| Error::io("read", file, error)),
        None => Ok(String::new()),
    };
    let own_tables: Vec<String> = settings.tables.iter().map(own_table).collect::<Result<_>>()?;
    Ok(digest(json!([built_in.file_digests(), own_tables, settings.families])))
}

/// Covers what is scanned, and how often. A folder or a branch can change, so it counts by its content.
pub(super) fn pins(suite: &Suite) -> Result<String> {
    let sources = Sources::new()?;
    let is_id = |commit: &str| commit.len() >= 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
    let pin = |target: &Target| {
        let code = match &target.code {
            Code::None => String::new(),
            Code::Git { commit, .. } if is_id(commit) => {
                target.with_transforms(json!([commit, target.include, target.exclude]).to_string())
            }
            Code::Release { sha256, .. } => {
                target.with_transforms(json!([sha256, target.include, target.exclude]).to_string())
            }
            // Code that is out of reach fails its scans, and says so there.
            Code::Git { .. } | Code::Folder(_) => sources.identity(target).unwrap_or_else(|_| "out of reach".into()),
        };
        (target.id.clone(), code)
    };
    Ok(digest(json!([suite.targets.iter().map(pin).collect::<BTreeMap<_, _>>(), suite.repeats])))
}

/// The same for the same content, in whatever order its keys were written.
pub(super) fn digest(mut value: Value) -> String {
    value.sort_all_objects();
    crate::digest::of_json(&value)
}

fn sha256(bytes: Vec<u8>) -> String {
    hex::encode(Sha256::digest(bytes))
}
