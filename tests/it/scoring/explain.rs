//! `sastmark explain`.

use serde_json::{Value, json};

use super::sarif;
use crate::common::Project;

/// Each finding's line, and the conditions that it failed.
fn failures(explanation: &Value) -> Vec<(u64, Vec<&str>)> {
    fn failed(finding: &Value) -> (u64, Vec<&str>) {
        let conditions = finding["conditions"].as_array().unwrap().iter().filter(|condition| condition["met"] == false);
        (finding["line"].as_u64().unwrap(), conditions.map(|condition| condition["name"].as_str().unwrap()).collect())
    }
    explanation["scanners"][0]["findings"].as_array().unwrap().iter().map(failed).collect()
}

#[test]
fn each_nearby_finding_shows_the_conditions_that_it_failed() {
    let project = Project::new();
    project.write("key.csv", "id,file,line,cwe,vulnerable\nlogin,a.py,10,89,true\nlogout,a.py,90,89,true\n");
    let found: &[(&str, u32, &[u32])] = &[
        ("a.py", 30, &[89]),
        ("a.py", 10, &[79]),
        ("a.py", 11, &[89]),
        ("a.py", 12, &[89]),
        ("b.py", 10, &[89]),
        ("a.py", 9, &[89]),
    ];
    let mut report: Value = serde_json::from_str(&sarif(found)).unwrap();
    report["runs"][0]["results"][5]["suppressions"] = json!([{"kind": "inSource"}]);
    project.write("tool.sarif", report.to_string()).run(&["score", "key.csv", "tool.sarif", "--out", "run"]).exits(0);

    let explanation = project.json(&["explain", "run", "login"], 0);
    assert_eq!(
        (&explanation["entry"]["place"], &explanation["scanners"][0]["outcome"]),
        (&json!("a.py:10"), &json!("tp"))
    );
    assert_eq!(
        failures(&explanation),
        [(11, vec![]), (10, vec!["weakness"]), (12, vec!["pairing"]), (30, vec!["place"]), (9, vec!["scored"])]
    );
    project
        .run(&["explain", "run", "login"])
        .exits(0)
        .says("20 lines away; the match rule allows 2")
        .says("suppressed");
    project
        .run(&["explain", "run", "login", "--min-severity", "high"])
        .exits(0)
        .says("tool: false negative")
        .says("below --min-severity");
    for format in ["markdown", "csv", "junit"] {
        project.run(&["explain", "run", "login", "--format", format]).exits(0).says("flagged by rule-89");
    }
    project.run(&["explain", "run", "log"]).exits(2).says("is part of 2 ids");
    project.run(&["explain", "run", "other"]).exits(2).says("ids such as login");
    project.run(&["explain", "run", "login", "--scanner", "x"]).exits(2).says("it has tool");
}

#[test]
fn the_code_comes_from_the_run_folder() {
    let project = Project::new();
    project.run(&["init"]).exits(0);
    project.run(&["run"]).exits(0);
    std::fs::remove_dir_all(project.path("code")).unwrap();
    project
        .run(&["explain", "sastmark.out", "lookup"])
        .exits(0)
        .says("! 5 | return db.execute(")
        .says("quick: true positive");
}

#[test]
fn chains_and_hunts_are_explained() {
    for (suite, says) in [("starter-chain", "truth"), ("starter-hunt", "keywords")] {
        let project = Project::new();
        let result = project.json(&["run", suite], 0);
        let cases = result["scanners"][0]["cases"].as_array().unwrap();
        let case = cases.iter().find(|case| ["tp", "found"].contains(&case["outcome"].as_str().unwrap())).unwrap();
        project.run(&["explain", "sastmark.out", case["id"].as_str().unwrap()]).exits(0).says(says).says("matches:");
    }
}
