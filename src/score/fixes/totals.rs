//! The numbers over a set of cases, and what must be said beside them.

use super::verdict::Verdict;
use crate::domain::metric::names::{count, metric, note};
use crate::domain::metric::{Count, Counts, Metric, Metrics, Unit};
use crate::domain::population::Pin;
use crate::domain::protocol::Outcome;
use crate::domain::scorecard::Notice;
use crate::stats::interval::proportion;

const OUTCOMES: [Outcome; 7] = [
    Outcome::Detected,
    Outcome::Unstable,
    Outcome::Missed,
    Outcome::Unanswered,
    Outcome::NotCovered,
    Outcome::NotRun,
    Outcome::Failed,
];

const MAX_NAMED: usize = 5;

/// Alerts are counted in cases, like the outcomes.
pub(super) fn counts(verdicts: &[&Verdict]) -> Counts {
    let outcomes = OUTCOMES.map(|outcome| (outcome.name(), count(verdicts, |verdict| verdict.outcome == outcome)));
    let alerts = [(count::FIXED_ALERTS, Pin::FIXED), (count::BENIGN_ALERTS, Pin::BENIGN)];
    let alerts = alerts.map(|(name, pins)| (name, count(verdicts, |verdict| verdict.has(&pins))));
    outcomes.into_iter().chain(alerts).map(|(name, cases)| (name.to_owned(), Count(cases))).collect()
}

/// Every case is in the denominator, whatever became of it.
pub(super) fn metrics(verdicts: &[&Verdict]) -> Metrics {
    let all = verdicts.len() as f64;
    let agreements = || verdicts.iter().flat_map(|verdict| verdict.agreement.iter().flatten());
    let (in_one, in_either) =
        agreements().fold((0, 0), |(one, either), it| (one + it.in_one_run, either + it.in_either));
    let seconds = verdicts.iter().flat_map(|verdict| &verdict.runs.all).filter_map(|run| run.scan.facts.seconds);
    Metrics::from_iter([
        (metric::QUIET_RECALL.into(), proportion(count(verdicts, |verdict| verdict.is_quiet), all)),
        (metric::RECALL.into(), proportion(count(verdicts, |verdict| verdict.outcome == Outcome::Detected), all)),
        (metric::PRECISION.into(), Metric { note: Some(note::PENDING.into()), ..Metric::default() }),
        (metric::STABILITY.into(), proportion(in_one as f64, in_either as f64)),
        (metric::SECONDS.into(), Metric::plain(seconds.reduce(|sum, more| sum + more), Unit::Seconds)),
    ])
}

fn count(verdicts: &[&Verdict], holds: impl Fn(&Verdict) -> bool) -> f64 {
    verdicts.iter().filter(|verdict| holds(verdict)).count() as f64
}

pub(super) fn notices(verdicts: &[Verdict]) -> Vec<Notice> {
    let cases = |holds: &dyn Fn(&Verdict) -> bool| {
        named(
            verdicts.iter().filter(|verdict| holds(verdict)).map(|verdict| verdict.runs.case.id.to_string()).collect(),
        )
    };
    let void = verdicts.iter().flat_map(|it| it.void_sites.iter().map(|site| format!("{site} ({})", it.runs.case.id)));
    let failed = verdicts.iter().filter(|verdict| verdict.outcome == Outcome::Failed);
    let failed = failed.map(|verdict| format!("{} ({})", verdict.runs.case.id, verdict.reason));
    let warnings = [
        named(failed.collect()).map(|cases| format!("failed cases count as not detected: {cases}")),
        cases(&|verdict| verdict.outcome == Outcome::NotRun)
            .map(|cases| format!("cases that lack a scan count as not detected: {cases}")),
        cases(&|verdict| verdict.rests_on_a_test()).map(|cases| {
            format!("verdicts rest on a finding in a test file: {cases}. --no-test-files leaves those findings out")
        }),
        named(void.collect()).map(|sites| {
            format!("declared sites name nothing at the vulnerable pin, so no finding can be at them: {sites}")
        }),
    ];
    let unpaired = verdicts.iter().filter(|verdict| verdict.runs.case.benign.is_none()).count();
    let unpaired = (unpaired > 0).then(|| {
        let all = verdicts.len();
        Notice::note(format!("{unpaired} of {all} cases have no benign pair, and so can raise no benign alert"))
    });
    warnings.into_iter().flatten().map(Notice::warning).chain(unpaired).collect()
}

fn named(mut names: Vec<String>) -> Option<String> {
    let more = names.len().saturating_sub(MAX_NAMED);
    names.truncate(MAX_NAMED);
    let more = if more > 0 { format!(" and {more} more") } else { String::new() };
    (!names.is_empty()).then(|| names.join(", ") + &more)
}
