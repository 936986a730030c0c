//! The adoption rule: no significant regression against the current arm, on a slice that nothing else has touched.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use serde::Serialize;
use serde_json::json;

use super::record::{self, ArmRecord};
use super::rotation::{check_undecided, check_untouched};
use super::runs::{self, Variant};
use super::size::SlicePrecision;
use crate::domain::protocol::Outcome;
use crate::domain::scorecard::{Case, SCHEMA, ScannerScore};
use crate::error::{Error, Result};
use crate::evaluate::comparable::{ComparedRun, refuse_differences};
use crate::holdout::ledger::{Purpose, RECORD_VERSION, SliceLedger};
use crate::keys::pool::file::canonical_digest;
use crate::stats::paired::{ALPHA, least_units, mcnemar};

/// The false-alarm budget, in percent, at which catches are compared.
pub(super) const BUDGET: u32 = 5;

#[derive(Debug, Serialize)]
pub(crate) struct Adoption {
    schema: u32,
    pub(crate) decision: String,
    pub(crate) slice: u32,
    pub(crate) adopted: bool,
    /// The candidate's threshold raises significantly more false alarms than its budget.
    pub(crate) over_budget: bool,
    /// No candidate, however bad, could have failed one of the tests.
    pub(crate) too_small: bool,
    pub(crate) catch: AdoptionTest,
    /// Only for a candidate with one operating point.
    pub(crate) false_alarm: Option<AdoptionTest>,
    pub(crate) warnings: Vec<String>,
    pub(crate) record: Option<Utf8PathBuf>,
}

/// An exact, two-sided McNemar test on the changes that both arms replayed.
#[derive(Debug, Serialize)]
pub(crate) struct AdoptionTest {
    pub(crate) changes: u64,
    /// How many changes each arm flags.
    pub(crate) current: u64,
    pub(crate) candidate: u64,
    /// The changes on which only the candidate is wrong, and those on which only the current arm is.
    pub(crate) worse: u64,
    pub(crate) better: u64,
    pub(crate) p_value: f64,
    pub(crate) regression: bool,
    too_small: bool,
}

pub(crate) fn judge(
    ledger: &mut SliceLedger,
    decision: &str,
    current: &ComparedRun,
    candidate: &ComparedRun,
) -> Result<Adoption> {
    let slice = record::slice_of(candidate, ledger)?;
    if record::slice_of(current, ledger)? != slice {
        let cause = format!("{} and {} replayed different slices", current.name, candidate.name);
        return Err(Error::new(cause).hint("run both with the same --slice"));
    }
    check_untouched(ledger, decision, slice)?;
    refuse_differences(current, candidate)?;
    let arms = [arm(current)?, arm(candidate)?];
    if current.name == candidate.name && arms[0].profile.name == arms[1].profile.name {
        return Err(Error::new("the current arm and the candidate are the same").hint("name each as RUN:SCANNER"));
    }
    let variant = |run: &ComparedRun, arm: &ScannerScore| Variant::of(&arm.profile, &run.setup.settings.pushes);
    runs::check_unchanged(ledger, slice, &variant(current, arms[0]), &variant(candidate, arms[1]))?;
    let (catch, alarms) = (AdoptionTest::new(arms, true), AdoptionTest::new(arms, false));
    let precision = SlicePrecision::new(slice, catch.changes as usize, alarms.changes as usize);
    let mut warnings = Vec::new();
    let mut budgets = arms[1].arm.iter().flat_map(|arm| &arm.budgets);
    let over_budget = has_scores(arms[1]) && budgets.any(|budget| budget.percent == BUDGET && budget.overrun);
    if has_scores(arms[1]) && alarms.candidate * 100 > u64::from(BUDGET) * alarms.changes {
        let (flagged, all) = (alarms.candidate, alarms.changes);
        let consequence = if over_budget { "so it can't be adopted" } else { "though not significantly" };
        warnings.push(format!(
            "the candidate's threshold flags {flagged} of {all} ordinary changes, over its budget, {consequence}"
        ));
    }
    let false_alarm = (!has_scores(arms[1])).then_some(alarms);
    let tests = || [&catch].into_iter().chain(&false_alarm);
    let (adopted, too_small) =
        (!over_budget && tests().all(|test| !test.regression), tests().any(|test| test.too_small));
    warnings.extend(doubt_on_size(&catch, false_alarm.as_ref(), &precision).filter(|_| adopted));
    let mut exploratory: Vec<_> = current.card.exploratory.iter().chain(&candidate.card.exploratory).collect();
    exploratory.sort();
    exploratory.dedup();
    warnings.extend(exploratory.iter().map(|why| format!("the decision is exploratory: {why}")));

    let record = json!({
        "version": RECORD_VERSION,
        "freeze_digest": ledger.freeze_digest,
        "slice": slice,
        "exploratory": !exploratory.is_empty(),
        "adopted": adopted,
        "catch": catch,
        "false_alarm": false_alarm,
        "current": ArmRecord::of(arms[0]),
        "candidate": ArmRecord::of(arms[1]),
    });
    check_undecided(ledger, decision, Some(&canonical_digest(record.clone())))?;
    let record = ledger.append(slice, Purpose::Qualifies, decision, Some(&record))?;
    let decision = decision.to_owned();
    Ok(Adoption {
        schema: SCHEMA,
        decision,
        slice,
        adopted,
        over_budget,
        too_small,
        catch,
        false_alarm,
        warnings,
        record,
    })
}

/// The one scanner that a run stands for, if its result may gate.
fn arm(run: &ComparedRun) -> Result<&ScannerScore> {
    let refusal = |cause: String, hint: &str| Error::new(cause).file(&run.name).hint(hint);
    let [score] = record::arms(run).collect::<Vec<_>>()[..] else {
        return Err(refusal("it has several scanners".into(), "choose one as RUN:SCANNER"));
    };
    let name = &score.profile.name;
    if run.setup.only.is_some() {
        return Err(refusal("--only left out part of the slice".into(), "replay the whole slice"));
    }
    if record::is_void(score) {
        let cause = format!("more than 5% of {name}'s replays failed, so the slice is void");
        return Err(refusal(cause, "fix the cause, then run `sastmark run --resume`"));
    }
    if score.arm.iter().flat_map(|arm| &arm.budgets).any(|budget| budget.percent == BUDGET && budget.exploratory) {
        let cause = format!("{name}'s threshold was chosen on this slice, so it is exploratory and can't gate");
        return Err(refusal(cause, &format!("choose it on other data, and run with --threshold {name}:5=SCORE")));
    }
    Ok(score)
}

fn has_scores(score: &ScannerScore) -> bool {
    score.arm.as_ref().is_some_and(|arm| arm.has_scores)
}

/// Whether the arm flags each of the vulnerable or the ordinary changes: at the budget, or at its one operating point.
fn flags(score: &ScannerScore, vulnerable: bool) -> BTreeMap<&str, bool> {
    let flag = |case: &Case| {
        let replay = case.push_details().filter(|replay| replay.vulnerable == vulnerable)?;
        match case.outcome {
            Outcome::Failed | Outcome::NotRun => None,
            _ if has_scores(score) => Some(replay.flagged_at.contains(&BUDGET)),
            outcome => Some(matches!(outcome, Outcome::Caught | Outcome::FalseAlarm)),
        }
    };
    score.cases.iter().filter_map(|case| Some((&*case.id, flag(case)?))).collect()
}

impl AdoptionTest {
    fn new(arms: [&ScannerScore; 2], vulnerable: bool) -> Self {
        let [ours, theirs] = arms.map(|score| flags(score, vulnerable));
        let pairs: Vec<(bool, bool)> = ours.iter().filter_map(|(id, flag)| Some((*flag, *theirs.get(id)?))).collect();
        let count = |wanted: &dyn Fn(bool, bool) -> bool| pairs.iter().filter(|(a, b)| wanted(*a, *b)).count() as u64;
        // An arm is right where it flags a vulnerable change, or leaves an ordinary one alone.
        let worse = count(&|current, candidate| current == vulnerable && candidate != vulnerable);
        let better = count(&|current, candidate| current != vulnerable && candidate == vulnerable);
        let p_value = mcnemar(worse, better);
        Self {
            changes: pairs.len() as u64,
            current: count(&|current, _| current),
            candidate: count(&|_, candidate| candidate),
            worse,
            better,
            p_value,
            regression: worse > better && p_value < ALPHA,
            too_small: mcnemar(count(&|current, _| current == vulnerable), 0) >= ALPHA,
        }
    }
}

fn doubt_on_size(
    catch: &AdoptionTest,
    false_alarm: Option<&AdoptionTest>,
    precision: &SlicePrecision,
) -> Option<String> {
    let (least, too_small) = (least_units(1), "the slice was too small to have shown a regression");
    if catch.too_small {
        let caught = catch.current;
        Some(format!("{too_small}: that takes {least} lost catches, and the current arm has {caught}"))
    } else if let Some(test) = false_alarm.filter(|test| test.too_small) {
        let quiet = test.changes - test.current;
        Some(format!("{too_small}: that takes {least} new false alarms, and the current arm is quiet on {quiet}"))
    } else {
        let (changes, points) = (catch.changes, 100.0 * least / catch.changes as f64);
        precision.too_small.then(|| {
            format!(
                "the slice is small: with {changes} vulnerable changes, no loss under {points:.0} points could show"
            )
        })
    }
}
