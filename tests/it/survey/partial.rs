//! A key that lists only some flaws.

use serde_json::{Value, json};

use super::{issues, judge, sarif, scanner};
use crate::common::{Project, assert_close};

/// `quiet` finds one of three known flaws and nothing else. `broad` finds two, and twelve more things.
fn pentest() -> Project {
    let project = Project::new();
    project.write("key.csv", "file,line,cwe,vulnerable\na.py,10,89,true\na.py,30,89,true\na.py,50,89,true\n");
    project.write("code/a.py", String::from_iter((1..500).map(|n| format!("run({n})\n"))));
    let others = (0..12).map(|n| ("a.py", 100 + 20 * n, "r", 78));
    let broad = Vec::from_iter(others.chain([("a.py", 10, "r", 89), ("a.py", 30, "r", 89)]));
    project.write("quiet.sarif", sarif(&[("a.py", 10, "r", 89)])).write("broad.sarif", sarif(&broad));
    project
}

#[test]
fn recall_leads_and_other_findings_await_a_review() {
    let project = pentest();
    let score = ["score", "key.csv", "quiet.sarif", "broad.sarif", "--partial-key", "--out", "sastmark.out"];
    let result = project.json(&score, 0);
    let broad = scanner(&result, "broad");
    assert_eq!(
        ["tp", "fp", "fn", "unjudged"].map(|name| broad["counts"][name].clone()),
        [2, 0, 1, 12].map(Value::from)
    );
    assert_eq!((&broad["metrics"]["precision"]["note"], &broad["strays"]), (&json!("pending"), &json!([])));
    assert_eq!(broad["metrics"]["f1"], Value::Null);
    project.run(&["report", "--format", "markdown"]).exits(0).says("broad leads on recall");

    let judged = judge(&project, &result, |issue| Some(issue["line"].as_u64() < Some(200)));
    assert_close(&scanner(&judged, "broad")["metrics"]["precision"]["value"], (2.0 + 5.0) / 14.0, 1e-9);
    assert_eq!(project.json(&score, 0)["scanners"], judged["scanners"]);
    project.run(&["verify", "sastmark.out"]).exits(0);
    assert_eq!(project.json(&["compare"], 0)["tests"].as_array().unwrap().len(), 1);
}

#[test]
fn no_group_is_left_pending_once_nothing_awaits_a_review() {
    let project = pentest();
    project.write("tests.sarif", sarif(&[("a.py", 10, "r", 89), ("tests/test_a.py", 5, "r", 89)]));
    let score = ["score", "key.csv", "tests.sarif", "broad.sarif", "--partial-key", "--out", "sastmark.out"];
    let result = project.json(&score, 0);
    assert_eq!(scanner(&result, "tests")["groups"][0]["metrics"]["precision"]["value"], 1.0);
    let is_pending = |result: &Value| scanner(result, "broad")["groups"].to_string().contains("pending");
    assert!(is_pending(&result));
    assert!(!is_pending(&judge(&project, &result, |_| Some(true))));
}

#[test]
fn no_repeat_is_left_pending_after_the_review() {
    let project = pentest();
    for repeat in [1, 2] {
        project.write(&format!("reports/broad/{repeat}.sarif"), project.read("broad.sarif"));
    }
    let result = project.json(&["score", "key.csv", "reports", "--partial-key", "--out", "sastmark.out"], 0);
    let is_pending = |result: &Value| scanner(result, "broad")["repeats"].to_string().contains("pending");
    assert!(is_pending(&result));
    assert!(!is_pending(&judge(&project, &result, |_| Some(true))));
}

#[test]
fn a_run_keeps_the_code_for_the_review_and_a_suite_file_can_ask_for_it() {
    let project = pentest();
    project.write("sastmark.toml", "key = 'key.csv'\n[source]\npath = 'code'\n[match]\npartial_key = true\n");
    project.write("broad.toml", "command = ['cp', '{here}/broad.sarif', '{report}']\n");
    let result = project.json(&["run", "--scanner", "broad.toml", "--lane", "local"], 0);
    assert_eq!(issues(&result).len(), 12);
    project.run(&["review", "--export", "-"]).exits(0).says("run(120)");
}

#[test]
fn only_a_key_of_places_can_be_partial() {
    let project = pentest();
    project.write("cases.csv", "# test name,category,real vulnerability,cwe\nBenchmarkTest00001,sqli,true,89\n");
    project.run(&["score", "cases.csv", "quiet.sarif", "--partial-key"]).exits(2).says("`labelled`");
}

#[test]
fn a_scanner_with_less_recall_than_the_control_gets_the_warning() {
    let project = pentest();
    project.write(
        "control.sarif",
        project.read("broad.sarif").replace(r#""name":"tool""#, r#""name":"sastmark control""#),
    );
    let result = project.json(&["score", "key.csv", "quiet.sarif", "control.sarif", "--partial-key"], 0);
    assert!(scanner(&result, "quiet")["notices"].to_string().contains("beats it on recall"));
}
