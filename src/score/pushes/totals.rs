//! The numbers over a set of pushes, and what must be said beside them.

use std::collections::BTreeMap;

use super::verdict::Verdict;
use crate::domain::arm::{Arm, Budget, EXPLORATORY};
use crate::domain::metric::names::{count, metric, note};
use crate::domain::metric::{Count, Counts, Metric, Metrics, Unit};
use crate::domain::protocol::Outcome;
use crate::domain::scorecard::Notice;
use crate::score::Context;
use crate::stats::clustered::clustered_proportion;
use crate::stats::interval::proportion;

/// In percent of the replays.
const MAX_LOST: usize = 5;
const MAX_NAMED: usize = 3;

/// Whether a change is in a rate's denominator, and if so whether in its numerator.
type Trial = fn(&Verdict) -> Option<bool>;

/// Each rate's name, its name with a clustered interval, and what it counts.
const RATES: [(&str, &str, Trial); 3] = [
    (metric::CATCH_RATE, metric::CATCH_RATE_CLUSTERED, |verdict| verdict.is_vulnerable().then(|| verdict.is_flagged())),
    (metric::FALSE_ALARM_RATE, metric::FALSE_ALARM_RATE_CLUSTERED, |verdict| {
        (!verdict.is_vulnerable()).then(|| verdict.is_flagged())
    }),
    (metric::COVERAGE, metric::COVERAGE_CLUSTERED, |verdict| Some(verdict.is_covered())),
];

/// `vulnerable` and `ordinary` are the rates' denominators, so they leave out what failed or is missing.
pub(super) fn counts(verdicts: &[&Verdict]) -> Counts {
    let count = |holds: &dyn Fn(&Verdict) -> bool| Count(verdicts.iter().filter(|it| holds(it)).count() as f64);
    let with = |outcome| count(&|verdict| verdict.outcome == outcome);
    let counts = [
        (count::CAUGHT, with(Outcome::Caught)),
        (count::VULNERABLE, count(&|verdict| verdict.is_usable() && verdict.is_vulnerable())),
        (count::FALSE_ALARMS, with(Outcome::FalseAlarm)),
        (count::ORDINARY, count(&|verdict| verdict.is_usable() && !verdict.is_vulnerable())),
        (count::NOT_COVERED, with(Outcome::NotCovered)),
        (count::NOT_RUN, with(Outcome::NotRun)),
        (count::FAILED, with(Outcome::Failed)),
    ];
    counts.into_iter().map(|(name, count)| (name.to_owned(), count)).collect()
}

/// Each rate with Wilson's interval, and again with one that is clustered by repository.
pub(super) fn metrics(verdicts: &[&Verdict]) -> Metrics {
    let (mut plain, mut clustered) = (Metrics::new(), Metrics::new());
    for (name, clustered_name, trial) in RATES {
        let mut by_repository: BTreeMap<&str, (f64, f64)> = BTreeMap::new();
        for (verdict, is_hit) in verdicts.iter().filter(|it| it.is_usable()).filter_map(|it| Some((it, trial(it)?))) {
            let (hits, all) = by_repository.entry(&verdict.repository.id).or_default();
            (*hits, *all) = (*hits + f64::from(is_hit), *all + 1.0);
        }
        let clusters: Vec<_> = by_repository.into_values().collect();
        let (hits, all) = clusters.iter().fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        plain.insert(name.to_owned(), proportion(hits, all));
        clustered.insert(clustered_name.to_owned(), clustered_proportion(&clusters));
    }
    plain.into_iter().chain(clustered).collect()
}

pub(super) fn of_arm(arm: &Arm) -> impl Iterator<Item = (String, Metric)> {
    let at_budgets = arm.budgets.iter().map(|budget| {
        let note = (budget.exploratory && budget.catch_rate.value.is_some()).then(|| EXPLORATORY.to_owned());
        let note = note.or(budget.overrun.then(|| note::OVER_BUDGET.to_owned()));
        (format!("catch_at_{}", budget.percent), Metric { note, ..budget.catch_rate.clone() })
    });
    let held_out =
        |(name, value): (&String, &f64)| (format!("held_out_{name}"), Metric::plain(Some(*value), Unit::Fraction));
    at_budgets.chain(arm.held_out.iter().map(held_out))
}

pub(super) fn is_void(verdicts: &[&Verdict]) -> bool {
    verdicts.iter().filter(|verdict| !verdict.is_usable()).count() * 100 > verdicts.len() * MAX_LOST
}

pub(super) fn notices(verdicts: &[&Verdict], arm: &Arm, context: &Context) -> Vec<Notice> {
    let mut notices = Vec::new();
    let lost: Vec<&str> = verdicts.iter().filter(|it| !it.is_usable()).map(|it| &*it.push.id).collect();
    if !lost.is_empty() {
        let named = lost[..lost.len().min(MAX_NAMED)].join(", ");
        let which = format!("{} of {} replays failed or are missing, such as {named}", lost.len(), verdicts.len());
        notices.push(Notice::warning(match arm.is_void {
            true => format!("THE SLICE IS VOID, and gives no rates: {which}. That is more than {MAX_LOST}%"),
            false => format!("{which}; they are left out of the rates"),
        }));
    }
    if arm.is_void {
        return notices;
    }
    let uncovered = verdicts.iter().filter(|verdict| verdict.outcome == Outcome::NotCovered).count();
    if uncovered > 0 {
        notices.push(Notice::note(format!(
            "{uncovered} of {} changes are not covered. They stay in the rates as not flagged, as a user would meet them",
            verdicts.len()
        )));
    }
    let lists_files = verdicts.iter().any(|it| it.replayed.report.is_some_and(|report| report.files.is_some()));
    if context.scanner.languages.is_none() && !lists_files && !context.scanner.second_step {
        notices.push(Notice::note("it declares no `languages` and lists no files read, so its coverage is assumed"));
    }
    let percents = |holds: &dyn Fn(&Budget) -> bool| {
        let named: Vec<_> = arm.budgets.iter().filter(|it| holds(it)).map(|it| format!("{}%", it.percent)).collect();
        Some(named.join(", ")).filter(|named| !named.is_empty())
    };
    notices.extend(percents(&|budget| budget.exploratory).map(|budgets| {
        Notice::note(format!(
            "the thresholds for {budgets} were chosen on this slice, so those catch rates are exploratory and meet no \
             gate. --threshold 5=SCORE gives one that was chosen elsewhere"
        ))
    }));
    let is_given = |budget: &Budget| budget.threshold.is_some() && !budget.exploratory;
    notices.extend(percents(&|budget| is_given(budget) && budget.is_exceeded()).map(|budgets| {
        let overrun = percents(&|budget| is_given(budget) && budget.overrun);
        let consequence =
            overrun.map(|budgets| format!(". At {budgets} the excess is significant, so no gate on it is met"));
        Notice::warning(format!(
            "on this slice, the given threshold raises more false alarms than its budget of {budgets}{}",
            consequence.unwrap_or_default()
        ))
    }));
    if !arm.has_scores && verdicts.iter().any(|verdict| verdict.is_flagged()) {
        notices.push(Notice::note(
            "its findings have no scores, so it has one operating point, and catches nothing at a budget that this passes",
        ));
    }
    notices
}
