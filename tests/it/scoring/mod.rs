//! Scoring reports against keys.

mod analysis;
mod baseline;
mod explain;
mod keys;
mod labelled;
mod library;
mod owasp;
mod places;
mod properties;
mod schemas;
mod sheets;
mod suites;
mod tables;
mod targets;
mod typed;
mod unclear;

use serde_json::{Value, json};

/// A SARIF report of findings given as path, line and CWEs.
pub(crate) fn sarif(findings: &[(&str, u32, &[u32])]) -> String {
    let result = |(path, line, cwes): &(&str, u32, &[u32])| {
        json!({
            "ruleId": format!("rule-{}", cwes.first().unwrap_or(&0)),
            "level": "warning",
            "message": {"text": "a finding"},
            "properties": {"tags": cwes.iter().map(|cwe| format!("CWE-{cwe}")).collect::<Vec<_>>()},
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": path}, "region": {"startLine": line}}}],
        })
    };
    let results: Vec<Value> = findings.iter().map(result).collect();
    json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "tool"}}, "results": results}]}).to_string()
}

/// A scanner's or a group's tp, fp, fn and tn.
pub(crate) fn cells(score: &Value) -> [f64; 4] {
    ["tp", "fp", "fn", "tn"]
        .map(|cell| score["counts"][cell].as_f64().unwrap_or_else(|| panic!("no {cell} in {score}")))
}

pub(crate) fn case<'a>(scanner: &'a Value, id: &str) -> &'a Value {
    scanner["cases"].as_array().unwrap().iter().find(|case| case["id"] == id).unwrap_or_else(|| panic!("no case {id}"))
}
