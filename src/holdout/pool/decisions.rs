//! The ledger by decision: which slices served each, and how it ended.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::runs::is_by_run;
use crate::holdout::ledger::{LedgerEntry, Purpose, SliceLedger};

#[derive(Debug, Serialize)]
pub(crate) struct Decision {
    pub(crate) name: String,
    pub(crate) uses: Vec<SliceUse>,
    /// Null unless a slice was drawn to qualify it.
    pub(crate) verdict: Option<DecisionVerdict>,
    /// The verdict rests on an exploratory run.
    pub(crate) exploratory: bool,
    /// Of its last row.
    pub(crate) date: String,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub(crate) struct SliceUse {
    pub(crate) slice: u32,
    pub(crate) purpose: Purpose,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum DecisionVerdict {
    /// Its slice is drawn, and not yet judged.
    Pending,
    Adopted,
    NotAdopted,
    /// It was judged, but its record is missing.
    Unknown,
}

#[derive(Deserialize)]
struct AdoptionRecord {
    adopted: bool,
    #[serde(default)]
    exploratory: bool,
}

pub(crate) fn decisions(ledger: &SliceLedger) -> Vec<Decision> {
    let mut by_name: IndexMap<&str, Vec<&LedgerEntry>> = IndexMap::new();
    for entry in ledger.entries.iter().filter(|entry| !is_by_run(entry)) {
        by_name.entry(&entry.decision).or_default().push(entry);
    }
    by_name.into_iter().map(|(name, entries)| decision(ledger, name, &entries)).collect()
}

/// The slices that `run` has replayed, each once.
pub(crate) fn replayed_slices(ledger: &SliceLedger) -> Vec<u32> {
    ledger.slices.iter().copied().filter(|slice| ledger.uses(*slice).any(is_by_run)).collect()
}

fn decision(ledger: &SliceLedger, name: &str, entries: &[&LedgerEntry]) -> Decision {
    let mut uses = Vec::new();
    for entry in entries {
        let slice_use = SliceUse { slice: entry.slice, purpose: entry.purpose };
        if !uses.contains(&slice_use) {
            uses.push(slice_use);
        }
    }
    let qualifying: Vec<_> = entries.iter().filter(|entry| entry.purpose == Purpose::Qualifies).collect();
    let judged = qualifying.iter().find(|entry| entry.has_result());
    let (verdict, exploratory) = match judged.map(|entry| ledger.record::<AdoptionRecord>(entry)) {
        Some(Ok(AdoptionRecord { adopted: true, exploratory })) => (Some(DecisionVerdict::Adopted), exploratory),
        Some(Ok(AdoptionRecord { adopted: false, exploratory })) => (Some(DecisionVerdict::NotAdopted), exploratory),
        Some(Err(_)) => (Some(DecisionVerdict::Unknown), false),
        None => ((!qualifying.is_empty()).then_some(DecisionVerdict::Pending), false),
    };
    let date = entries.last().map(|entry| entry.date.clone()).unwrap_or_default();
    Decision { name: name.to_owned(), uses, verdict, exploratory, date }
}
