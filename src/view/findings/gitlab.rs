//! A report's live findings as GitLab's `gl-sast-report.json`.

use std::io::{self, Write};

use foldhash::HashMap;
use serde::Serialize;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::{Streamed, without_nulls, wording};
use crate::domain::finding::{Finding, Severity};
use crate::domain::report::{Report, ScanProblem};
use crate::score::identity;
use crate::view;

const SCHEMA_VERSION: &str = "15.0.6";

/// The schema demands times, which most reports lack. A fixed one keeps a committed baseline from changing.
const NO_TIME: &str = "1970-01-01T00:00:00";

#[derive(Serialize)]
struct Output<V> {
    version: &'static str,
    scan: Value,
    vulnerabilities: V,
}

pub(super) fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let vulnerabilities = Streamed(|| {
        let mut repeats = HashMap::default();
        // The format can't mark a rule as on trial, so its findings would pass for real ones.
        report.findings.iter().filter(|finding| !finding.shadow).map(move |finding| {
            let earlier = repeats.entry(identity::rule_at_region(finding)).and_modify(|count| *count += 1).or_insert(0);
            vulnerability(finding, *earlier)
        })
    });
    view::json(out, &Output { version: SCHEMA_VERSION, scan: scan(report), vulnerabilities })
}

fn scan(report: &Report) -> Value {
    let program = |name: &str, version: &str| {
        let id = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "_");
        json!({"id": id, "name": name, "version": version, "vendor": {"name": name}})
    };
    let warning = |problem: &ScanProblem| {
        let place = problem.path.as_ref().map(|path| format!("{path}: ")).unwrap_or_default();
        json!({"level": "warn", "value": format!("{place}{}", problem.message)})
    };
    let failure = report.failure.iter().map(|reason| json!({"level": "fatal", "value": reason}));
    let told = report.problems.iter().filter(|problem| !problem.message.is_empty());
    json!({
        "analyzer": program("sastmark", env!("CARGO_PKG_VERSION")),
        "scanner": program(report.tool.as_deref().unwrap_or("unknown"), report.version.as_deref().unwrap_or("unknown")),
        "type": "sast",
        "start_time": NO_TIME,
        "end_time": NO_TIME,
        "status": if report.failure.is_some() { "failure" } else { "success" },
        "messages": Vec::from_iter(failure.chain(told.map(warning))),
    })
}

/// `earlier` counts the findings of the same rule and place before this one, to keep its id unique.
fn vulnerability(finding: &Finding, earlier: u32) -> Value {
    let (location, details) = (&finding.location, finding.details());
    // The first identifier stands for the rule, and there must be one.
    let rule = finding.rule.as_deref().unwrap_or("unnamed");
    let cwes =
        finding.cwes.iter().map(|cwe| json!({"type": "cwe", "name": cwe.to_string(), "value": cwe.0.to_string()}));
    let identifiers: Vec<_> =
        std::iter::once(json!({"type": "rule", "name": rule, "value": rule})).chain(cwes).collect();
    let title = details.title.as_deref().or(wording(finding).lines().next()).unwrap_or_default();
    let severity = finding.severity.map_or("Unknown", |severity| match severity {
        Severity::Info => "Info",
        Severity::Low => "Low",
        Severity::Medium => "Medium",
        Severity::High => "High",
        Severity::Critical => "Critical",
    });
    let others = details.other_locations.iter().filter(|other| other.path.is_some() && other.line.is_some());
    let others = others.enumerate().map(|(index, other)| {
        let detail = json!({
            "type": "file-location",
            "name": "Also at",
            "file_name": other.path,
            "line_start": other.line,
            "line_end": other.end_line,
        });
        (format!("location_{}", index + 2), detail)
    });
    without_nulls(json!({
        "id": hex::encode(Sha256::digest(json!([finding.rule, location, earlier]).to_string())),
        "name": format!("{title:.255}"),
        "description": format!("{:.65535}", wording(finding)),
        "severity": severity,
        "identifiers": identifiers,
        "location": {
            "file": location.path,
            "start_line": location.line,
            "end_line": location.end_line,
            "method": details.function,
        },
        "details": Some(Map::from_iter(others)).filter(|others| !others.is_empty()),
    }))
}
