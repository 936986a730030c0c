//! `sastmark survey`, partial keys, and their reviews.

mod merging;
mod partial;
mod people;
mod realvuln;
mod running;
mod verdicts;
mod web;

use serde_json::{Value, json};

use crate::common::Project;

/// A path, a line, a rule and a CWE.
type Found<'a> = (&'a str, u32, &'a str, u32);

fn sarif(findings: &[Found]) -> String {
    let result = |(path, line, rule, cwe): &Found| {
        let place = json!({"artifactLocation": {"uri": path}, "region": {"startLine": line}});
        json!({
            "ruleId": rule, "message": {"text": "<b>Input</b> reaches a call."}, "properties": {"cwe": cwe},
            "locations": [{"physicalLocation": place}],
        })
    };
    let run = json!({"tool": {"driver": {"name": "tool"}}, "results": Vec::from_iter(findings.iter().map(result))});
    json!({"version": "2.1.0", "runs": [run]}).to_string()
}

fn issues(result: &Value) -> &[Value] {
    result["issues"].as_array().unwrap()
}

/// Each issue as `path:line scanners`.
fn places(result: &Value) -> Vec<String> {
    let place = |issue: &Value| {
        let scanners: Vec<_> = issue["scanners"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
        format!("{}:{} {}", issue["path"].as_str().unwrap(), issue["line"], scanners.join("+"))
    };
    issues(result).iter().map(place).collect()
}

fn scanner<'a>(result: &'a Value, name: &str) -> &'a Value {
    result["scanners"].as_array().unwrap().iter().find(|scanner| scanner["name"] == name).unwrap()
}

/// Imports a verdict on each issue for which `is_true` gives one, and gives the new result.
fn judge(project: &Project, result: &Value, is_true: impl Fn(&Value) -> Option<bool>) -> Value {
    let row = |issue: &Value| Some(format!("{},{}\n", issue["id"].as_str()?, if is_true(issue)? { 1 } else { 4 }));
    project
        .write("sheet.csv", format!("finding,verdict\n{}", String::from_iter(issues(result).iter().filter_map(row))));
    project.run(&["review", "--import", "sheet.csv", "--judge", "ada"]).exits(0);
    serde_json::from_str(&project.read("sastmark.out/result.json")).unwrap()
}

/// A shop of 90 calls, each in its own function. `sharp` reports calls 0 to 29, `loud` 20 to 89, and `echo` 0 to 9.
/// `loud` reports those from 30 on by its rule `noise`.
fn shop() -> Project {
    let project = Project::new();
    let call = |n| format!("def view{n}(request):\n    run(request, {n})\n{}", "\n".repeat(18));
    project.write("shop/app.py", String::from_iter((0..90).map(call)));
    for (name, calls) in [("sharp", 0..30), ("loud", 20..90), ("echo", 0..10)] {
        let found = calls.map(|n| ("app.py", n * 20 + 2, if n < 30 { "shell" } else { "noise" }, 78));
        project.write(&format!("reports/{name}.sarif"), sarif(&Vec::from_iter(found)));
    }
    project
}

/// The first 30 calls of the shop are flaws.
fn is_flaw(issue: &Value) -> bool {
    issue["line"].as_u64().unwrap() < 600
}
