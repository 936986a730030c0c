//! The spend journal of one scanner: the only source of what a run has cost.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::files::Durability;
use super::layout::{self, ScanId};
use super::lines::{self, Appender};
use super::manifest::Manifest;
use super::seal;
use crate::domain::scan::{ModelSpend, Spend, SpendDoubts};
use crate::error::{Error, Result};

/// The target and the case that the smoke test is charged to.
pub(crate) const SMOKE_TEST: &str = "(smoke test)";

/// What a call is charged to.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SpendAccount {
    pub(crate) case: String,
    pub(crate) target: String,
    pub(crate) repeat: String,
    /// Empty unless the call names its pass.
    pub(crate) pass: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ceiling {
    Total,
    PerCase,
    PerPass,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum JournalEntry {
    /// On the disk before the call is forwarded. Unless the call is settled, this is what it costs.
    Reserved {
        call: u64,
        account: SpendAccount,
        usd: f64,
    },
    Settled {
        call: u64,
        spend: Spend,
        /// The model that was asked for, and the one that the reply named.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        model: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        served: Option<String>,
    },
    /// A ceiling refused a call, and refuses all later ones under it.
    Stopped {
        ceiling: Ceiling,
        account: SpendAccount,
        reason: String,
    },
    SmokeTestPassed,
    /// Calls cost more than their reserves, and took the spend past a ceiling.
    Overrun {
        reason: String,
    },
    /// A forwarded request had a member that the meter doesn't know.
    UnknownMember(String),
}

#[derive(Debug)]
pub(crate) struct Journal(Appender);

impl Journal {
    /// Opens a scanner's journal, and gives what it holds so far.
    pub(crate) fn open(dir: &Utf8Path, scanner: &str) -> Result<(Self, Vec<JournalEntry>)> {
        let path = dir.join(layout::spend(scanner));
        let entries = lines::read(&path)?;
        Ok((Self(Appender::open(&path)?), entries))
    }

    pub(crate) fn append(&mut self, entry: &JournalEntry) -> Result<()> {
        let is_paid = match entry {
            JournalEntry::Reserved { usd, .. } => *usd > 0.0,
            JournalEntry::Settled { spend, .. } => spend.usd > 0.0,
            _ => false,
        };
        self.0.append(entry, if is_paid { Durability::Synced } else { Durability::Cached })
    }
}

/// Each call's account and cost, in the order of the calls.
pub(crate) fn charges(entries: &[JournalEntry]) -> impl Iterator<Item = (&SpendAccount, Spend)> {
    let mut charges = BTreeMap::new();
    for entry in entries {
        match entry {
            JournalEntry::Reserved { call, account, usd } => {
                charges.insert(call, (account, Spend::estimated(*usd)));
            }
            JournalEntry::Settled { call, spend, .. } => {
                charges.entry(call).and_modify(|charge| charge.1 = *spend);
            }
            JournalEntry::Stopped { .. }
            | JournalEntry::SmokeTestPassed
            | JournalEntry::Overrun { .. }
            | JournalEntry::UnknownMember(_) => {}
        }
    }
    charges.into_values()
}

pub(super) fn entries(dir: &Utf8Path, scanner: &str) -> Result<Vec<JournalEntry>> {
    lines::read(&dir.join(layout::spend(scanner)))
}

/// A scanner's spend by target and repeat, with that of attempts that failed or were killed.
pub(super) fn by_scan(entries: &[JournalEntry]) -> HashMap<(String, String), Spend> {
    let mut scans: HashMap<_, Spend> = HashMap::new();
    for (account, spend) in charges(entries) {
        *scans.entry((account.target.clone(), account.repeat.clone())).or_default() += spend;
    }
    scans
}

pub(super) fn by_model(entries: &[JournalEntry]) -> Vec<ModelSpend> {
    let mut models: BTreeMap<&str, ModelSpend> = BTreeMap::new();
    for entry in entries {
        if let JournalEntry::Settled { spend, model: Some(name), served, .. } = entry {
            let model =
                models.entry(name).or_insert_with(|| ModelSpend { name: name.clone(), ..ModelSpend::default() });
            model.spend += *spend;
            model.served.extend(served.clone());
        }
    }
    models.into_values().collect()
}

/// A scanner's spend by model on some targets and on its smoke test. `None` if the run has no journal of it.
pub(crate) fn spend_by_model(
    dir: &Utf8Path,
    scanner: &str,
    targets: &BTreeSet<String>,
) -> Result<Option<Vec<ModelSpend>>> {
    let mut entries = entries(dir, scanner)?;
    if entries.is_empty() {
        return Ok(None);
    }
    let mut wanted = HashSet::new();
    for entry in &entries {
        if let JournalEntry::Reserved { call, account, .. } = entry
            && (account.target == SMOKE_TEST || targets.contains(&account.target))
        {
            wanted.insert(*call);
        }
    }
    entries.retain(|entry| matches!(entry, JournalEntry::Settled { call, .. } if wanted.contains(call)));
    Ok(Some(by_model(&entries)))
}

pub(super) fn doubts(entries: &[JournalEntry]) -> SpendDoubts {
    let (mut doubts, mut reserves) = (SpendDoubts::default(), HashMap::new());
    for entry in entries {
        match entry {
            JournalEntry::Reserved { call, usd, .. } => drop(reserves.insert(call, *usd)),
            JournalEntry::Settled { call, spend, .. } => {
                doubts.calls_over_reserve +=
                    u64::from(reserves.get(call).is_some_and(|usd| spend.usd > usd * 1.000_001));
            }
            JournalEntry::Overrun { reason } => doubts.overrun = Some(reason.clone()),
            JournalEntry::UnknownMember(name) => doubts.unknown_members.push(name.clone()),
            JournalEntry::Stopped { .. } | JournalEntry::SmokeTestPassed => {}
        }
    }
    doubts.unknown_members.sort();
    doubts
}

fn metered_scanners(manifest: &Manifest) -> impl Iterator<Item = &str> {
    let profiles = manifest.scanners.iter().map(|scanner| &scanner.profile);
    profiles.filter(|profile| profile.model.is_some() && manifest.suite.is_some()).map(|profile| profile.name.as_str())
}

/// Gives a new run its empty journals, so that a missing one always means a loss.
pub(super) fn start(dir: &Utf8Path, manifest: &Manifest) -> Result<()> {
    metered_scanners(manifest).try_for_each(|scanner| Journal::open(dir, scanner).map(drop))
}

/// What the run has cost so far, as far as its journals can be read.
pub(crate) fn usd_spent(dir: &Utf8Path, manifest: &Manifest) -> f64 {
    let journals = metered_scanners(manifest).filter_map(|scanner| entries(dir, scanner).ok());
    journals.map(|entries| charges(&entries).map(|(_, spend)| spend.usd).sum::<f64>()).sum()
}

/// Refuses a journal that is missing or has lost lines: resuming would spend that part of the budget again.
pub(crate) fn check_journals(dir: &Utf8Path, manifest: &Manifest) -> Result<()> {
    for scanner in metered_scanners(manifest) {
        let journal = layout::spend(scanner);
        let cause = if !dir.join(&journal).metadata().is_ok_and(|file| file.len() > 0) {
            "is missing or empty".to_owned()
        } else if let Some(call) = unjournalled_call(dir, manifest, scanner)? {
            format!("lacks call {call}, which was made")
        } else if seal::was_changed(dir, &journal)? {
            "changed after the run stopped".to_owned()
        } else {
            continue;
        };
        return Err(Error::new(format!("cannot resume: the spend journal {cause}, so the run's spend is unknown"))
            .file(dir.join(journal))
            .hint("restore it, or leave out --resume to start again with a new budget"));
    }
    Ok(())
}

/// A call is recorded only after the journal has its charge.
fn unjournalled_call(dir: &Utf8Path, manifest: &Manifest, scanner: &str) -> Result<Option<u64>> {
    #[derive(Deserialize)]
    struct Recorded {
        call: u64,
    }

    let settled = |entry: JournalEntry| if let JournalEntry::Settled { call, .. } = entry { Some(call) } else { None };
    let settled: HashSet<u64> = entries(dir, scanner)?.into_iter().filter_map(settled).collect();
    let smoke_test = ScanId { target: SMOKE_TEST.into(), scanner: scanner.into(), repeat: "1".into() };
    for id in manifest.scans.iter().filter(|id| id.scanner == scanner).chain([&smoke_test]) {
        let recorded: Vec<Recorded> = lines::read(&dir.join(id.calls()))?;
        if let Some(lost) = recorded.iter().find(|recorded| !settled.contains(&recorded.call)) {
            return Ok(Some(lost.call));
        }
    }
    Ok(None)
}
