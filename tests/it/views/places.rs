//! `explain FILE:LINE`, and `findings` on a run folder.

use serde_json::{Value, json};

use super::scored;
use crate::common::Project;
use crate::scoring::sarif;

/// `noisy` has strays beside the two entries and in other files; `exact` finds one entry, a line off.
fn baseline() -> Project {
    let project = Project::new();
    project.write("key.csv", "id,file,line,cwe\nlogin,app/db.py,10,89\nsearch,app/db.py,50,89\n");
    let strays = [("app/db.py", 30, &[89][..]), ("app/db.py", 50, &[79]), ("a/x.py", 1, &[79]), ("b/x.py", 1, &[79])];
    project.write("noisy.sarif", sarif(&strays)).write("exact.sarif", sarif(&[("app/db.py", 11, &[89])]));
    project.run(&["score", "key.csv", "noisy.sarif", "exact.sarif", "--out", "sastmark.out"]).exits(0);
    project
}

fn outcomes(explanation: &Value) -> Value {
    Value::from_iter(explanation["scanners"].as_array().unwrap().iter().map(|scanner| scanner["outcome"].clone()))
}

#[test]
fn a_stray_is_held_against_the_nearest_entry() {
    let project = baseline();
    let far = project.json(&["explain", "sastmark.out", "app/db.py:30"], 0);
    assert_eq!((&far["case"], outcomes(&far)), (&json!("app/db.py:30"), json!(["fp", "quiet"])));
    project.run(&["explain", "db.py:30"]).exits(0).says("a stray").says("nearest case login, 20 lines away");
    project.run(&["explain", "./app/db.py:50"]).exits(0).says("search, on this line").says("failed: weakness: CWE-79");
    project.run(&["explain", "a/x.py:1"]).exits(0).says("false positive for noisy");
}

#[test]
fn a_place_leads_to_its_case() {
    let project = baseline();
    for place in ["app/db.py:10", "db.py:11"] {
        let explanation = project.json(&["explain", place], 0);
        assert_eq!((&explanation["case"], outcomes(&explanation)), (&json!("login"), json!(["fn", "tp"])));
    }
    let labelled = scored(4);
    for (place, case) in [("Case1.py:1", "Case1"), ("src/Case4.py:7", "Case4")] {
        assert_eq!(labelled.json(&["explain", "out", place], 0)["case"], case);
    }
}

#[test]
fn a_place_that_is_unclear_or_empty_is_refused() {
    let project = baseline();
    project.run(&["explain", "x.py:1"]).exits(2).says("fits 2 files").says("a/x.py:1, b/x.py:1");
    project.run(&["explain", "app/db.py:1"]).exits(2).says("no finding there").says("sastmark findings");
    project.run(&["explain", "sastmark.out"]).exits(2).says("say what to explain");
}

#[test]
fn a_finding_that_is_not_counted_says_why() {
    let project = baseline();
    let partial = project.json(&["explain", "a/x.py:1", "--partial-key"], 0);
    assert_eq!(outcomes(&partial), json!(["found", "quiet"]));
    assert!(partial["scanners"][0]["reason"].as_str().unwrap().contains("the partial key says nothing of it"));
}

#[test]
fn findings_lists_a_runs_reports_or_one_scanners() {
    let project = baseline();
    project.run(&["findings", "sastmark.out"]).exits(0).says("b/x.py:1").says("app/db.py:11");
    let one = project.run(&["findings", "sastmark.out:exact", "--format", "csv"]).exits(0).stdout;
    assert!(one.lines().count() == 2 && one.contains("\nexact,rule-89,app/db.py,11,"), "{one}");
    project.run(&["findings", "sastmark.out:other"]).exits(2).says("it has noisy, exact");
}

#[test]
fn findings_tells_of_a_runs_failed_scan() {
    let project = Project::new();
    project.write("broken.toml", "command = ['false']\nreport = 'stdout'\n");
    project.run(&["run", "-s", "quick", "-s", "broken.toml", "--lane", "local"]).exits(3);
    project.run(&["findings", "sastmark.out"]).exits(3).says("status failed");
    let paths = project.run(&["findings", "sastmark.out:quick", "--format", "csv"]).exits(0).stdout;
    assert!(paths.lines().count() > 20 && !paths.contains(",/"), "{paths}");
}
