//! What keeps old results valid: a run records which built-in tables and which corrections it was made with.

pub(crate) mod corrections;
mod table_set;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub(crate) use self::table_set::TableSet;

/// The set of tables of the first release, whose runs don't name theirs.
const FIRST_TABLES: &str = "2be45e1eb9b68732";

/// The default is this program's own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Edition {
    /// The digest of the built-in tables that the run is scored with.
    pub(crate) tables: String,
    /// The corrections that the program had when it made the run. Absent for the first release.
    corrections: Option<BTreeSet<String>>,
    /// The run is a copy of one that the first release made, and holds that run's key and reports.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    copies_first_release: bool,
}

impl Default for Edition {
    fn default() -> Self {
        let tables = TableSet::current().digest().to_owned();
        Self { tables, corrections: Some(corrections::names()), copies_first_release: false }
    }
}

impl Edition {
    pub(crate) fn first() -> Self {
        Self { tables: FIRST_TABLES.to_owned(), corrections: None, copies_first_release: false }
    }

    /// For a copy of the run that this program scores: the same tables, and all of today's corrections.
    pub(crate) fn rescored(&self) -> Self {
        Self { tables: self.tables.clone(), copies_first_release: self.has_first_release_files(), ..Self::default() }
    }

    /// The run's own tables, or today's if this program doesn't have those.
    pub(crate) fn table_set(&self) -> &'static TableSet {
        TableSet::find(&self.tables).unwrap_or_else(TableSet::current)
    }

    pub(crate) fn has_correction(&self, name: &str) -> bool {
        self.corrections.as_ref().is_some_and(|names| names.contains(name))
    }

    /// Whether it was the first release that accepted the run's key and reports.
    pub(crate) fn has_first_release_files(&self) -> bool {
        self.corrections.is_none() || self.copies_first_release
    }

    /// Whether an earlier program made the run.
    pub(crate) fn is_earlier(&self) -> bool {
        self.corrections.as_ref().is_none_or(|names| !names.is_superset(&corrections::names()))
    }
}
