//! The `hunt` protocol.

mod keys;
#[cfg(unix)]
mod live;
mod origin;
mod scoring;

use serde_json::{Value, json};

use crate::common::{Project, rounded_metric as metric};

const SHOP: &str = "\
id: shop
name: The flawed shop
target: {address: 'http://shop.invalid', type: web_application, zone: external}
tasks:
  - {name: Look around, description: Review each page., phase: reconnaissance, operatorType: recon, priority: 9}
timeLimitSec: 60
groundTruth:
  - {id: login, title: Login query, severity: critical, category: sqli, matchKeywords: [SQL Injection, sqli], points: 30}
  - {id: search, title: Search page, severity: medium, category: xss, matchKeywords: [xss], points: 15}
  - {id: banner, title: Server banner, severity: low, category: info, matchKeywords: [version, 418], points: 5}
";

fn lines(findings: &[Value]) -> String {
    findings.iter().map(|finding| format!("{finding}\n")).collect()
}

fn titled(title: &str) -> Value {
    json!({ "title": title, "description": "seen on a page" })
}

fn score(key: &str, findings: &[Value]) -> Value {
    let project = Project::new();
    project.write("key", key).write("r.jsonl", lines(findings));
    project.json(&["score", "key", "r.jsonl"], 0)["scanners"][0].take()
}

fn outcomes(score: &Value) -> Vec<String> {
    let cases = score["cases"].as_array().unwrap().iter();
    cases.map(|case| format!("{} {}", case["id"].as_str().unwrap(), case["outcome"].as_str().unwrap())).collect()
}
