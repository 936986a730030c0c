//! Hard ceilings: a call's worst case is reserved, and journalled, before the call is forwarded.

use std::collections::{HashMap, HashSet};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use camino::Utf8Path;

use crate::domain::scan::Spend;
use crate::error::{Error, Result};
use crate::store;
use crate::store::{Call, Ceiling, Journal, JournalEntry, SpendAccount};
use crate::suite::scanner::{Ceilings, Model};

/// The widest first, so that a stop is put down to the ceiling that ends the most.
const CEILINGS: [Ceiling; 3] = [Ceiling::Total, Ceiling::PerCase, Ceiling::PerPass];

/// How often a call that waits for room looks whether its scan has ended.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A sum of charges may pass a ceiling by this many dollars through rounding alone.
const ROUNDING: f64 = 1e-9;
const MAX_UNKNOWN_MEMBERS: usize = 20;
const MAX_NAME_LENGTH: usize = 128;

#[derive(Debug)]
pub(super) struct SpendLedger {
    usd: Ceilings<f64>,
    calls: Ceilings<u64>,
    state: Mutex<LedgerState>,
    settled: Condvar,
}

/// A ceiling, and what it is the ceiling of.
type Scope = (Ceiling, Vec<String>);

#[derive(Debug)]
struct LedgerState {
    journal: Journal,
    balances: HashMap<Scope, Balance>,
    stops: HashMap<Scope, String>,
    next_call: u64,
    /// The most that a call has cost beyond its worst case, as when a server adds a prompt of its own.
    excess: f64,
    has_passed_smoke_test: bool,
    unknown_members: HashSet<String>,
}

#[derive(Debug, Default)]
struct Balance {
    usd: f64,
    calls: u64,
    /// The reserves of the calls in flight.
    held: HashMap<u64, f64>,
}

#[derive(Debug)]
pub(super) struct Reservation {
    pub(super) call: u64,
    pub(super) usd: f64,
    worst_case: f64,
    account: SpendAccount,
}

#[derive(Debug)]
pub(super) enum Denial {
    Stopped(String),
    /// The scan ended while the call waited.
    Abandoned,
    Unwritten(Error),
}

impl SpendLedger {
    pub(super) fn open(folder: &Utf8Path, scanner: &str, model: &Model) -> Result<Self> {
        let (journal, entries) = Journal::open(folder, scanner)?;
        let mut state = LedgerState {
            journal,
            balances: HashMap::new(),
            stops: HashMap::new(),
            next_call: 1,
            excess: 0.0,
            unknown_members: HashSet::new(),
            has_passed_smoke_test: entries.contains(&JournalEntry::SmokeTestPassed),
        };
        for (account, spend) in store::charges(&entries) {
            state
                .update(account, |balance| (balance.usd, balance.calls) = (balance.usd + spend.usd, balance.calls + 1));
        }
        let mut worst_cases = HashMap::new();
        for entry in entries {
            match entry {
                JournalEntry::Reserved { call, usd, .. } => {
                    state.next_call = state.next_call.max(call + 1);
                    worst_cases.insert(call, usd - state.excess);
                }
                JournalEntry::Settled { call, spend, .. } => {
                    if let Some(worst_case) = worst_cases.remove(&call) {
                        state.note_excess(spend, worst_case);
                    }
                }
                JournalEntry::Stopped { ceiling, account, reason } => {
                    drop(state.stops.insert(stop_scope(ceiling, &account), reason))
                }
                JournalEntry::UnknownMember(name) => drop(state.unknown_members.insert(name)),
                JournalEntry::Overrun { .. } | JournalEntry::SmokeTestPassed => {}
            }
        }
        Ok(Self { usd: model.budget_usd, calls: model.budget_calls, state: Mutex::new(state), settled: Condvar::new() })
    }

    /// Blocks while only the reserves of calls in flight are in the way, since those mostly cost less.
    pub(super) fn reserve(
        &self,
        account: &SpendAccount,
        worst_case: f64,
        is_abandoned: impl Fn() -> bool,
    ) -> Result<Reservation, Denial> {
        let mut state = self.state();
        loop {
            if let Some(reason) = state.stopped(account) {
                return Err(Denial::Stopped(reason));
            }
            if is_abandoned() {
                return Err(Denial::Abandoned);
            }
            let usd = worst_case + state.excess;
            let mut must_wait = false;
            for ceiling in CEILINGS {
                let balance = state.balances.entry(scope(ceiling, account)).or_default();
                if let Some(reason) = self.refusal(ceiling, account, balance, usd) {
                    let entry = JournalEntry::Stopped { ceiling, account: account.clone(), reason: reason.clone() };
                    state.stops.insert(stop_scope(ceiling, account), reason.clone());
                    state.journal.append(&entry).map_err(Denial::Unwritten)?;
                    return Err(Denial::Stopped(reason));
                }
                let held: f64 = balance.held.values().sum();
                must_wait |= limit(self.usd, ceiling).is_some_and(|most| balance.usd + held + usd > most);
            }
            if !must_wait {
                return state.hold(account, usd, worst_case).map_err(Denial::Unwritten);
            }
            state = self.settled.wait_timeout(state, POLL_INTERVAL).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    pub(super) fn settle(&self, reservation: Reservation, call: &Call, model: &str) -> Result<()> {
        let (spend, served) = (call.spend, call.served_model());
        let model = Some(model.chars().take(MAX_NAME_LENGTH).collect::<String>()).filter(|name| !name.is_empty());
        let mut state = self.state();
        state.note_excess(spend, reservation.worst_case);
        state.update(&reservation.account, |balance| {
            balance.held.remove(&reservation.call);
            balance.usd += spend.usd;
        });
        self.settled.notify_all();
        state.journal.append(&JournalEntry::Settled { call: reservation.call, spend, model, served })?;
        for ceiling in CEILINGS {
            let spent = state.balances.get(&scope(ceiling, &reservation.account)).map_or(0.0, |balance| balance.usd);
            if let Some(most) = limit(self.usd, ceiling).filter(|most| spent > most + ROUNDING) {
                let (key, whose) = in_words(ceiling, &reservation.account);
                let reason = format!("{whose} spent ${spent:.4}, over its ceiling of ${most} (`budget_usd.{key}`)");
                return state.journal.append(&JournalEntry::Overrun { reason });
            }
        }
        Ok(())
    }

    /// Journals each name once.
    pub(super) fn note_unknown<'a>(&self, members: impl Iterator<Item = &'a str>) -> Result<()> {
        let mut state = self.state();
        for name in members {
            let name: String = name.chars().take(MAX_NAME_LENGTH).collect();
            if state.unknown_members.len() < MAX_UNKNOWN_MEMBERS && state.unknown_members.insert(name.clone()) {
                state.journal.append(&JournalEntry::UnknownMember(name))?;
            }
        }
        Ok(())
    }

    pub(super) fn stopped(&self, account: &SpendAccount) -> Option<String> {
        self.state().stopped(account)
    }

    pub(super) fn has_passed_smoke_test(&self) -> bool {
        self.state().has_passed_smoke_test
    }

    pub(super) fn pass_smoke_test(&self) -> Result<()> {
        self.state().journal.append(&JournalEntry::SmokeTestPassed)
    }

    /// Why a call can't be made even once the calls in flight are settled.
    fn refusal(&self, ceiling: Ceiling, account: &SpendAccount, balance: &Balance, usd: f64) -> Option<String> {
        let (key, whose) = in_words(ceiling, account);
        if let Some(most) = limit(self.calls, ceiling).filter(|most| balance.calls >= *most) {
            return Some(format!("the budget stopped it: {whose} has made its {most} calls (`budget_calls.{key}`)"));
        }
        let most = limit(self.usd, ceiling).filter(|most| balance.usd + usd > *most)?;
        Some(format!(
            "the budget stopped it: {whose} has spent ${:.4} of ${most}, and the next call may cost ${usd:.4} (`budget_usd.{key}`)",
            balance.usd
        ))
    }

    fn state(&self) -> MutexGuard<'_, LedgerState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl LedgerState {
    fn hold(&mut self, account: &SpendAccount, usd: f64, worst_case: f64) -> Result<Reservation> {
        let call = self.next_call;
        self.journal.append(&JournalEntry::Reserved { call, account: account.clone(), usd })?;
        self.next_call += 1;
        self.update(account, |balance| {
            balance.calls += 1;
            balance.held.insert(call, usd);
        });
        Ok(Reservation { call, usd, worst_case, account: account.clone() })
    }

    fn note_excess(&mut self, spend: Spend, worst_case: f64) {
        if spend.estimated_calls == 0 {
            self.excess = self.excess.max(spend.usd - worst_case);
        }
    }

    fn update(&mut self, account: &SpendAccount, change: impl Fn(&mut Balance)) {
        CEILINGS.into_iter().for_each(|ceiling| change(self.balances.entry(scope(ceiling, account)).or_default()));
    }

    fn stopped(&self, account: &SpendAccount) -> Option<String> {
        CEILINGS.into_iter().find_map(|ceiling| self.stops.get(&stop_scope(ceiling, account))).cloned()
    }
}

/// A ceiling's key in the scanner file, and what it is the ceiling of.
fn in_words(ceiling: Ceiling, account: &SpendAccount) -> (&'static str, String) {
    match ceiling {
        Ceiling::Total => ("total", "the run".to_owned()),
        Ceiling::PerCase => ("per_case", format!("the case `{}`", account.case)),
        Ceiling::PerPass if account.pass.is_empty() => ("per_pass", "the scan".to_owned()),
        Ceiling::PerPass => ("per_pass", format!("the pass `{}`", account.pass)),
    }
}

fn limit<T>(ceilings: Ceilings<T>, ceiling: Ceiling) -> Option<T> {
    match ceiling {
        Ceiling::Total => ceilings.total,
        Ceiling::PerCase => ceilings.per_case,
        Ceiling::PerPass => ceilings.per_pass,
    }
}

fn scope(ceiling: Ceiling, account: &SpendAccount) -> Scope {
    let names = match ceiling {
        Ceiling::Total => Vec::new(),
        Ceiling::PerCase => vec![account.case.clone()],
        Ceiling::PerPass => vec![account.target.clone(), account.repeat.clone(), account.pass.clone()],
    };
    (ceiling, names)
}

/// A scan with a stopped pass can't be scored, so its other passes stop too.
fn stop_scope(ceiling: Ceiling, account: &SpendAccount) -> Scope {
    scope(ceiling, &SpendAccount { pass: String::new(), ..account.clone() })
}
