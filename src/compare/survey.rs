//! Compares the scanners of surveys. There are no cases to pair, so each test rests on the interval of a difference.

use std::collections::BTreeSet;

use statrs::distribution::{ContinuousCDF, Normal};

use super::pairing::{Pairing, Side};
use super::result::{ComparedScanner, Comparison, ComparisonVerdict, Measure, PairedTest, ScannerPair};
use super::{ComparedRun, compared_scanner, distinct, gate, testing, unlike_setups, wording};
use crate::domain::metric::names::count;
use crate::domain::metric::{Metric, display_name};
use crate::domain::scorecard::{Notice, SCHEMA};
use crate::domain::survey::{Issue, ScannerDifference};
use crate::stats::interval::Z;

pub(super) fn compare(a: &ComparedRun, b: Option<&ComparedRun>, pairing: &Pairing, strict: bool) -> Comparison {
    let mut tests = Vec::new();
    for (at, &[ours, theirs]) in pairing.pairs.iter().enumerate() {
        // Each survey has its own pool of true issues, so shares of two pools can't be compared.
        let share = is_one_survey(ours, theirs).then(|| test(at, Measure::RelativeRecall, ours, theirs)).flatten();
        // Where the share is withheld, precision alone would favour a scanner that finds almost nothing.
        let found = share.or_else(|| test(at, Measure::TrueIssues, ours, theirs));
        tests.extend(test(at, Measure::Precision, ours, theirs).into_iter().chain(found));
    }
    testing::decide(&mut tests);
    let pair = |(at, &[ours, theirs]): (usize, &[Side; 2])| {
        let own: Vec<&PairedTest> = tests.iter().filter(|test| test.pair == at).collect();
        let (a, b) = (compared_scanner(ours, theirs, "A"), compared_scanner(theirs, ours, "B"));
        let verdict = ComparisonVerdict::over(own.iter().copied());
        ScannerPair {
            summary: summary(&a, &b, &own),
            a,
            b,
            verdict,
            cases_needed: None,
            cost: None,
            changes: Vec::new(),
        }
    };
    let pairs: Vec<ScannerPair> = pairing.pairs.iter().enumerate().map(pair).collect();
    let mut sides = Vec::new();
    for (&[ours, theirs], pair) in pairing.pairs.iter().zip(&pairs) {
        sides.extend([(ours, pair.a.label.clone()), (theirs, pair.b.label.clone())]);
    }
    let mut notices = wording::doubts_on(&sides);
    notices.extend([a].into_iter().chain(b).flat_map(|run| run.card.notices.clone()));
    if strict {
        notices.push(Notice::warning("a survey has no cases to lose, so --strict checks no more than --gate"));
    }
    notices.extend(b.into_iter().flat_map(|b| unlike_setups(a, b, pairing)));
    let mut gate = gate::check(&pairs, &tests, &pairing.dropped, false);
    if (0..pairs.len()).any(|at| tests.iter().all(|test| test.pair != at)) {
        gate.met = false;
        gate.reasons.push("there are too few verdicts to test".into());
    }
    Comparison {
        schema: SCHEMA,
        verdict: ComparisonVerdict::over(tests.iter()),
        protocol: a.card.protocol,
        key: a.card.key.clone(),
        rule: a.card.rule,
        gate,
        tests,
        group_tests: Vec::new(),
        pairs,
        notices: distinct(notices),
    }
}

fn is_one_survey(a: Side, b: Side) -> bool {
    a.run.name == b.run.name && a.name() != b.name()
}

fn test(pair: usize, measure: Measure, a: Side, b: Side) -> Option<PairedTest> {
    let (ours, theirs) = (a.score.metrics.get(measure.name())?, b.score.metrics.get(measure.name())?);
    let is_paired = is_one_survey(a, b) && measure != Measure::TrueIssues;
    let difference = if is_paired { paired(measure, a, b)? } else { unpaired(ours, theirs)? };
    let value = difference.value?;
    let judged = |side: Side| side.score.counts.get(count::JUDGED).map_or(0, |judged| judged.0 as usize);
    let exact = is_census(measure, a) && is_census(measure, b);
    let end_towards_zero = if value > 0.0 { difference.low? } else { difference.high? };
    Some(PairedTest {
        pair,
        metric: measure,
        group: None,
        cases: judged(a).max(judged(b)),
        gained: true_only_in(b, a),
        lost: true_only_in(a, b),
        a: ours.value?,
        b: theirs.value?,
        by_target: false,
        exact,
        p_value: p_value(value, if exact { value } else { end_towards_zero }),
        p_adjusted: 1.0,
        verdict: ComparisonVerdict::CannotTell,
        advantages: vec![value],
        difference,
    })
}

/// Whether every issue that the scanner's value rests on is judged.
fn is_census(measure: Measure, side: Side) -> bool {
    if measure == Measure::RelativeRecall {
        // Its denominator holds the other scanners' true issues too.
        return side.run.card.survey.as_ref().is_some_and(|survey| survey.sample.judged == survey.sample.in_scope);
    }
    let [judged, in_scope] = [count::JUDGED, count::IN_SCOPE].map(|name| side.score.counts.get(name).map(|it| it.0));
    judged.is_some() && judged == in_scope
}

/// How many of one scanner's true issues the other doesn't report. In another survey, it may report one unjudged.
fn true_only_in(one: Side, other: Side) -> usize {
    let reported: BTreeSet<&str> = issues_of(other).map(|issue| issue.id.as_str()).collect();
    let true_issues = issues_of(one).filter(|issue| issue.verdict.is_some_and(|verdict| verdict.is_true()));
    true_issues.filter(|issue| !reported.contains(issue.id.as_str())).count()
}

fn issues_of(side: Side<'_>) -> impl Iterator<Item = &Issue> {
    let all = side.run.card.issues.iter().flatten();
    all.filter(move |issue| issue.scanners.iter().any(|name| **name == *side.name()))
}

/// B less A, as the survey itself estimates it.
fn paired(measure: Measure, a: Side, b: Side) -> Option<Metric> {
    let of = |pair: &ScannerDifference| {
        if measure == Measure::Precision { pair.precision.clone() } else { pair.relative_recall.clone() }
    };
    let differences = &a.run.card.survey.as_ref()?.differences;
    let find = |a: Side, b: Side| differences.iter().find(|pair| pair.a == a.name() && pair.b == b.name()).map(of);
    let negated = |metric: Metric| {
        let [value, low, high] = [metric.value, metric.high, metric.low].map(|end| end.map(|end| -end));
        Metric { value, low, high, ..metric }
    };
    find(a, b).or_else(|| find(b, a).map(negated))
}

/// Newcombe's interval of a difference, from the intervals of its two sides.
fn unpaired(a: &Metric, b: &Metric) -> Option<Metric> {
    let reach = |metric: &Metric| Some((metric.value? - metric.low?, metric.high? - metric.value?));
    let ((a_down, a_up), (b_down, b_up), value) = (reach(a)?, reach(b)?, b.value? - a.value?);
    let (low, high) = (value - b_down.hypot(a_up), value + b_up.hypot(a_down));
    Some(Metric { low: Some(low), high: Some(high), ..Metric::plain(Some(value), a.unit) })
}

/// Two-sided, taking the interval's end towards zero to lie 1.96 standard errors from the value.
fn p_value(value: f64, end: f64) -> f64 {
    const ROUNDING: f64 = 1e-9;
    if value.abs() < ROUNDING {
        return 1.0;
    }
    let margin = (value - end).abs();
    if margin < ROUNDING { 0.0 } else { 2.0 * Normal::standard().sf(Z * value.abs() / margin) }
}

fn summary(a: &ComparedScanner, b: &ComparedScanner, tests: &[&PairedTest]) -> String {
    let is_incomplete = a.lacks_scans || b.lacks_scans;
    let is_exact = !is_incomplete && tests.iter().all(|test| test.exact);
    let (a, b) = (&a.label, &b.label);
    let with = |verdict| {
        let own = tests.iter().filter(|test| test.verdict == verdict).map(|test| display_name(test.metric.name()));
        Vec::from_iter(own).join(" and ")
    };
    let (better, worse) = (with(ComparisonVerdict::Better), with(ComparisonVerdict::Worse));
    let answer = match (better.is_empty(), worse.is_empty()) {
        (false, true) => format!("{b} is better than {a} on {better}."),
        (true, false) => format!("{b} is worse than {a} on {worse}."),
        (false, false) => format!("{b} is a trade-off against {a}: better on {better}, and worse on {worse}."),
        _ if is_incomplete => return format!("Cannot tell {b} from {a}: scans failed or are missing."),
        _ if tests.is_empty() => {
            return format!("There are too few verdicts to compare {b} with {a}. Run `sastmark review`.");
        }
        _ if is_exact => format!("{b} scores the same as {a}."),
        _ => format!("These verdicts can't tell {b} from {a}. `sastmark review --sample N` judges more."),
    };
    if is_incomplete {
        format!("On the scans that finished, {answer}")
    } else if is_exact {
        format!("{answer} All their issues are judged, so this is exact for this code.")
    } else {
        answer
    }
}
