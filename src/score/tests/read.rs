//! Short ways to read a result.

use serde_json::Value;

use crate::domain::explanation::Examined;
use crate::domain::metric::{Counts, Metrics};
use crate::domain::scorecard::{Case, Cited, Group, ScannerScore};
use crate::score::explain::MatchTrace;

pub(super) fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// The counts that are not 0, as in `tp 2, fn 1`.
pub(super) fn counts(counts: &Counts) -> String {
    listed(counts.iter().filter(|(_, count)| count.0 != 0.0).map(|(name, count)| format!("{name} {}", count.0)))
}

/// Each group's name and counts, as in `sql: tp 2, fn 1`.
pub(super) fn groups(groups: &[Group]) -> Vec<String> {
    groups.iter().map(|group| format!("{}: {}", group.name, counts(&group.counts))).collect()
}

/// Each case's id and outcome, as in `a tp, b fn`.
pub(super) fn outcomes(score: &ScannerScore) -> String {
    listed(score.cases.iter().map(|case| format!("{} {}", case.id, case.outcome.name())))
}

pub(super) fn unanswered(score: &ScannerScore) -> String {
    listed(score.cases.iter().filter(|case| case.unanswered).map(|case| &case.id))
}

#[track_caller]
pub(super) fn case<'a>(score: &'a ScannerScore, id: &str) -> &'a Case {
    score.cases.iter().find(|case| *case.id == *id).unwrap()
}

pub(super) fn details(case: &Case) -> Value {
    serde_json::json!(case.details.as_ref().unwrap())
}

pub(super) fn places(cited: &[Cited]) -> String {
    listed(cited.iter().map(|finding| &finding.location))
}

pub(super) fn strays(score: &ScannerScore) -> String {
    listed(score.strays.iter().map(|stray| &stray.finding.location))
}

#[track_caller]
pub(super) fn assert_values(metrics: &Metrics, expected: &[(&str, f64)]) {
    for (name, expected) in expected {
        let value = metrics[*name].value;
        assert!(value.is_some_and(|value| (value - expected).abs() < 1e-9), "{name} is {value:?}, not {expected}");
    }
}

#[track_caller]
pub(super) fn assert_absent(metrics: &Metrics, names: &[&str]) {
    for name in names {
        assert_eq!(metrics[*name].value, None, "{name}");
    }
}

/// There are just these notices, each known by a part of its text.
#[track_caller]
pub(super) fn assert_notices(score: &ScannerScore, parts: &[&str]) {
    let given: Vec<&str> = score.notices.iter().map(|notice| &*notice.message).collect();
    let is_each_there = given.iter().zip(parts).all(|(message, part)| message.contains(part));
    assert!(given.len() == parts.len() && is_each_there, "{given:#?} are not {parts:#?}");
}

#[track_caller]
pub(super) fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "{text:?} doesn't say {part:?}");
}

/// Each finding of a trace with the conditions that it meets and fails, as in `a.py:3 +place -weakness`.
pub(super) fn examined(trace: &MatchTrace) -> Vec<String> {
    let line = |it: &Examined| {
        let marks = it.conditions.iter().map(|it| format!("{}{}", if it.met { '+' } else { '-' }, it.name));
        it.scan.iter().cloned().chain([it.finding.location.to_string()]).chain(marks).collect::<Vec<_>>().join(" ")
    };
    trace.findings.iter().map(line).collect()
}

/// What a trace says of one condition, for each finding that is held against it.
pub(super) fn remarks<'a>(trace: &'a MatchTrace, condition: &str) -> Vec<&'a str> {
    let conditions = trace.findings.iter().flat_map(|it| &it.conditions);
    conditions.filter(|it| it.name == condition).map(|it| &*it.detail).collect()
}

/// What a trace says of the key's entry, as in `truth: safe`.
pub(super) fn described(trace: &MatchTrace) -> Vec<String> {
    trace.entry.iter().map(|(name, value)| format!("{name}: {value}")).collect()
}
