//! Which scanners are compared, and which runs are refused.

use serde_json::Value;

use super::{runs, vulnerable};
use crate::common::Project;
use crate::views::{flagging, labelled_key};

/// Runs of `one`, `two` and `three`, which find 0, 7 and 20 cases.
fn several(runs: &[(&str, &[&str])]) -> Project {
    let project = Project::new();
    project.write("key.csv", labelled_key(100));
    for (name, found) in [("one", 0), ("two", 7), ("three", 20), ("four", 1)] {
        project.write(name, flagging(vulnerable(found)));
    }
    for (run, reports) in runs {
        project.run(&[&["score", "--analysis=off", "key.csv", "--out", run][..], reports].concat()).exits(0);
    }
    project
}

fn pairs(result: &Value) -> Vec<String> {
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    let pairs = result["pairs"].as_array().unwrap().iter();
    pairs.map(|pair| [&pair["a"]["scanner"], &pair["b"]["scanner"], &pair["verdict"]].map(word).join(" ")).collect()
}

#[test]
fn one_runs_scanners_are_tested_against_the_first_or_the_chosen_one_and_corrected_together() {
    let project = several(&[("run", &["one", "two", "three", "four"])]);
    let compare = |args: &[&str]| pairs(&project.json(&[&["compare"][..], args].concat(), 0));
    assert_eq!(compare(&["run"]), ["one two cannot_tell", "one three better", "one four cannot_tell"]);
    assert_eq!(compare(&["run:one", "run/result.json:two"]), ["one two better"]);
    assert_eq!(compare(&["run:three"]), ["three one worse", "three two worse", "three four worse"]);
    project.run(&["compare", "run:five"]).exits(2).says("it has no scanner `five`").says("one, two, three, four");
}

#[test]
fn two_runs_pair_by_name_and_a_dropped_scanner_fails_the_gate() {
    let project = several(&[("a", &["one", "two"]), ("b:c", &["three", "two"]), ("d", &["three", "four"])]);
    assert_eq!(pairs(&project.json(&["compare", "a", "b:c"], 0)), ["two two cannot_tell"]);
    project.run(&["compare", "a", "b:c", "--gate"]).exits(1).says("the second run lacks one");
    project.run(&["compare", "a:two", "b:c:two", "--gate"]).exits(0);
    project.run(&["compare", "a", "d"]).exits(2).says("no scanner in common").says("sastmark compare a:one d:three");
}

#[test]
fn other_keys_and_rules_are_refused_by_name() {
    let project = runs([1], [1]);
    project.run(&["compare", "a"]).exits(2).says("it has only one scanner");
    project.run(&["compare", "a", "nowhere"]).exits(2).says("nowhere: there is no such folder");

    project.run(&["score", "--analysis=off", "key.csv", "tool.sarif", "--cwe", "family", "--out", "lax"]).exits(0);
    project.run(&["compare", "a", "lax"]).exits(2).says("different match rules: cwe is exact against family");
    project.run(&["compare", "a", "lax", "--cwe", "any"]).exits(0);

    project
        .write("key.csv", labelled_key(90))
        .run(&["score", "--analysis=off", "key.csv", "tool.sarif", "--out", "short"])
        .exits(0);
    project.run(&["compare", "a", "short"]).exits(2).says("different keys").says("100 cases").says("90 cases");
}
