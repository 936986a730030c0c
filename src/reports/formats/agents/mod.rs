//! The JSON that model-based scanners write. Their shapes differ in names and nesting, and hardly in content, so each
//! record is given the plain form's names and read as a plain one.

mod answer;
mod places;
mod record;

use serde_json::{Map, Value};

pub(super) use self::record::{add_plain_names, is_dismissal};
use super::{Format, plain};
use crate::domain::edition::corrections::corrected;
use crate::error::{Error, Result};
use crate::input::table::fold;
use crate::reports::builder::ReportBuilder;
use crate::reports::interners::Interners;
use crate::reports::shape::DocumentShape;
use crate::reports::source::Source;

/// The members that may hold the findings.
const LISTS: [&str; 6] = ["findings", "results", "issues", "vulnerabilities", "security_issues", "vulns"];
/// What may stand beside an empty list. Anything else suggests another tool's format, in which "empty" may mean "failed".
const BESIDE_AN_EMPTY_LIST: [&str; 12] = [
    "summary", "scan", "tool", "model", "version", "metadata", "target", "repo", "status", "success", "error", "errors",
];
const FAILED_STATUSES: [&str; 10] = [
    "failed",
    "failure",
    "error",
    "incomplete",
    "aborted",
    "cancelled",
    "canceled",
    "interrupted",
    "timeout",
    "timedout",
];

pub(super) struct AgentJson;

impl Format for AgentJson {
    fn name(&self) -> &'static str {
        "agent-json"
    }

    fn description(&self) -> &'static str {
        "Claude Code, Codex, Gemini CLI, Strix and home-made agents"
    }

    fn is_plain(&self) -> bool {
        true
    }

    fn recognises(&self, shape: &DocumentShape) -> bool {
        let is_empty = |list: &&str| shape.has_empty(list) && shape.has(&format!("{list}[]"));
        let stands_alone = |list: &str| shape.has_only(&[&BESIDE_AN_EMPTY_LIST[..], &[list]].concat());
        let (plain_list, other_lists) = (LISTS[0], &LISTS[1..]);
        answer::is_envelope(shape)
            || shape.has(plain_list)
                && shape.has_any(&["analysis_summary", "overall_correctness", "review_completed", "original"])
            || shape.has(plain_list) && says_that_it_failed(shape)
            || ["", plain_list]
                .iter()
                .any(|list| records_of(shape, list).is_some_and(|names| places::are_nested(&names)))
            || other_lists.iter().any(|list| records_of(shape, list).is_some())
            || other_lists.iter().copied().filter(is_empty).any(stands_alone)
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()> {
        corrected!("agent-reports");
        match answer::unwrap(source.json(|json| json.parse())?, builder) {
            Some(document) => read_document(document, builder, &source.interners),
            None => Ok(()),
        }
    }
}

/// The plain form passes over these members, and would take the report for a finished one.
fn says_that_it_failed(shape: &DocumentShape) -> bool {
    let has_failed = FAILED_STATUSES.contains(&fold(shape.text("status")).as_str())
        || ["completed", "success"].iter().any(|flag| shape.text(flag) == "false");
    if has_failed {
        corrected!("agent-status");
    }
    has_failed
}

/// The folded names in a list's first records, if those are findings: they have a place, and say something of it.
fn records_of(shape: &DocumentShape, list: &str) -> Option<Vec<String>> {
    let prefix = format!("{list}[].");
    let names: Vec<String> = shape.keys(&prefix).map(fold).collect();
    let is_key = names.iter().any(|name| plain::KEY_MEMBERS.contains(&name.as_str()));
    (places::are_given(&names) && record::names_a_flaw(&names) && !is_key).then_some(names)
}

fn read_document(document: Value, builder: &mut ReportBuilder, interners: &Interners) -> Result<()> {
    let mut members = match document {
        Value::Object(members) => members,
        list => Map::from_iter([(LISTS[0].to_owned(), list)]),
    };
    builder.report.failure = builder.report.failure.take().or_else(|| failure(&members));
    let files_reviewed = members.get("analysis_summary").and_then(|summary| summary["files_reviewed"].as_u64());
    builder.file_count = files_reviewed.and_then(|count| count.try_into().ok());
    if let Some(scan) = members.remove("scan").filter(Value::is_object) {
        plain::add_record(Map::from_iter([("scan".to_owned(), scan)]), builder, interners)?;
    }
    for error in members.get("errors").and_then(Value::as_array).into_iter().flatten() {
        let record =
            Map::from_iter([("error".to_owned(), in_words(error).into()), ("path".to_owned(), error["file"].clone())]);
        plain::add_record(record, builder, interners)?;
    }
    let mut lists: Vec<(&str, Vec<Value>)> = Vec::new();
    for name in LISTS {
        if let Some(Value::Array(records)) = members.remove(name) {
            lists.push((name, records));
        }
    }
    if lists.is_empty() {
        builder.lacks(LISTS[0]);
    }
    lists.retain(|(_, records)| !records.is_empty());
    if let [(first, _), (second, _), ..] = &lists[..] {
        return Err(Error::new(format!("both `{first}` and `{second}` may hold the findings"))
            .hint("name one as `list` under [fields] in the scanner file"));
    }
    lists.into_iter().flat_map(|(_, records)| records).try_for_each(|record| add_finding(record, builder, interners))
}

fn add_finding(record: Value, builder: &mut ReportBuilder, interners: &Interners) -> Result<()> {
    let Value::Object(members) = record else {
        return Err(Error::new(format!("a finding is no JSON object: {:.60}", record.to_string())));
    };
    let places = places::all(members.iter().map(|(name, value)| (fold(name), value)));
    let places: Vec<_> = places.iter().map(|place| place.location(interners)).collect();
    let before = builder.report.findings.len();
    plain::add_record(members, builder, interners)?;
    if let Some(finding) = builder.report.findings.get_mut(before) {
        for place in places {
            if finding.locations().all(|known| (&known.path, known.line) != (&place.path, place.line)) {
                finding.details_mut().other_locations.push(place);
            }
        }
    }
    Ok(())
}

/// What the report itself says went wrong. Its findings may then be any part of the whole.
fn failure(members: &Map<String, Value>) -> Option<String> {
    let get = |name: &str| members.get(name).unwrap_or(&Value::Null);
    let flags =
        [&get("analysis_summary")["review_completed"], get("review_completed"), get("completed"), get("success")];
    let status = get("status").as_str().filter(|status| FAILED_STATUSES.contains(&fold(status).as_str()));
    let error =
        Some(get("error")).filter(|error| error.is_object() || error.as_str().is_some_and(|text| !text.is_empty()));
    if let Some(error) = error {
        Some(format!("the agent reports an error: {:.200}", in_words(error)))
    } else if let Some(status) = status {
        Some(format!("the agent's status is `{status}`"))
    } else if flags.iter().any(|flag| **flag == false) {
        Some("the agent says that its review was not completed".to_owned())
    } else {
        // Codex writes this where its model's answer could not be parsed.
        (*get("overall_correctness") == "").then(|| "the review has no verdict, so it was not completed".to_owned())
    }
}

fn in_words(error: &Value) -> String {
    error.as_str().or(error["message"].as_str()).map_or_else(|| error.to_string(), str::to_owned)
}
