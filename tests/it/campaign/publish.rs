//! `sastmark report --publish`.

use serde_json::json;

use super::fixture::{case, scan, write_scanner};
use super::review::walk;
use crate::common::{Project, assert_close};
use crate::plane::server::{Call, Reply, Server, says, verdict};

fn project(licences: [&str; 3]) -> Project {
    let project = Project::new();
    write_scanner(&project);
    let cases = ["hushone", "hushtwo", "open"].into_iter().zip(licences).map(|(id, it)| case(&project, id, 7, it));
    project.write("population.toml", cases.collect::<String>());
    project.write("hushone.toml", "key = \"population.toml\"\nnotes = [\"hushtwo-repo is odd\"]\n");
    scan(&project, "hushone.toml");
    project
}

#[test]
fn withheld_cases_are_counted_and_appear_nowhere() {
    let project = project(["GPLv2  [verify before publishing]", "Kirby License", "MIT"]);
    // Of a pool of 21, every third: three findings of the first case, and two of each of the others.
    walk(&project, ["--judge", "ada"], "4\n\n4\n\n4\n\n4\n\n4\n\n1\n\n4\n\n").exits(0);
    let stored = project.read("sastmark.out/result.json");
    for format in ["table", "json", "markdown", "csv", "junit"] {
        let ran = project.run(&["report", "--publish", "--format", format]).exits(0).says("2 cases withheld");
        assert!(!(ran.stdout + &ran.stderr).contains("hush"), "{format}");
    }
    let result = project.json(&["report", "--publish", "--out", "public"], 0);
    assert!(!(project.read("public/report.html") + &project.read("public/result.json")).contains("hush"));
    let metrics = &result["scanners"][0]["metrics"];
    assert_eq!([&metrics["recall"]["denominator"], &metrics["precision"]["denominator"]], [&json!(1), &json!(2)]);
    assert_eq!(metrics["precision"]["value"], 0.5);
    assert_eq!(project.read("sastmark.out/result.json"), stored);
}

#[test]
fn with_every_case_withheld_there_is_no_result() {
    project(["unknown", "BUSL-1.1", "proprietary"])
        .run(&["report", "--publish"])
        .exits(2)
        .says("every case is withheld (3 in all)");
}

#[test]
fn what_is_published_of_an_unfrozen_run_verifies() {
    let project = project(["BUSL-1.1", "MIT", "MIT"]);
    project.run(&["report", "--publish", "--out", "public"]).exits(0);
    project.run(&["verify", "public"]).exits(0);
}

#[test]
fn the_published_folder_verifies_and_names_no_withheld_case() {
    let project = Project::new();
    write_scanner(&project);
    let cases =
        case(&project, "hushone", 2, "BUSL-1.1") + &case(&project, "open", 2, "MIT").replace(".py::load", ".py");
    project.write("population.toml", format!("# hushone is the hard one.\n{cases}note = 'easier than hushone'\n"));
    project.run(&["freeze", "population.toml", "--scanner", "tool/scanner.toml", "--lane", "local"]).exits(0);
    let whole = scan(&project, "population.toml");
    walk(&project, ["--judge", "ada"], "4\n\n4\n\n1\n\n4\n\n").exits(0);
    let result = project.json(&["report", "--publish", "--out", "public"], 0);
    assert_eq!(result["scanners"][0]["cases"], json!([whole["scanners"][0]["cases"][1]]));
    assert_eq!(json!([result["run_number"], result["scanners"][0]["metrics"]["precision"]["value"]]), json!([1, 0.5]));
    assert!(!super::leaks::everything_in(&project, "public").contains("hush"));

    std::fs::remove_dir_all(project.path("sastmark.out")).unwrap();
    project.run(&["verify", "public"]).exits(0).says("its freeze and its choice of sample can't be checked");
    super::fixture::edit(&project, "public/result.json", "\"detected\": 1", "\"detected\": 2");
    project.run(&["verify", "public"]).exits(1);
}

#[test]
fn a_run_that_withholds_nothing_is_published_with_its_freeze() {
    let project = super::fixture::labelled();
    project.run(&["freeze", "suite", "--scanner", "tool/scanner.toml", "--lane", "local"]).exits(0);
    let whole = scan(&project, "suite");
    assert_eq!(project.json(&["report", "--publish", "--out", "public"], 0), whole);
    assert_eq!(project.json(&["verify", "public"], 0)["problems"], json!([]));
}

/// Answers `plane` and the judge. Its triage names the open case's advisory, which reaches no finding.
fn model(call: &Call) -> Reply {
    let instructions = call.body["messages"][0]["content"].as_str().unwrap();
    if instructions.contains(r#""keep""#) {
        says(r#"{"keep": true, "like": "CVE-2020-1"}"#)
    } else if instructions.contains(r#""describes""#) {
        says(r#"{"reason": "r", "describes": true}"#)
    } else if instructions.contains(r#""verdict""#) {
        says(r#"{"reason": "r", "verdict": "true"}"#)
    } else {
        verdict(true, 90)
    }
}

#[test]
fn a_published_model_run_keeps_its_checks_and_warnings_and_only_its_own_spend() {
    let (project, server) = (Project::new(), Server::new(model));
    let cases = case(&project, "hushone", 1, "BUSL-1.1") + &case(&project, "CVE-2020-1", 1, "MIT");
    project.write("population.toml", cases);
    let table = format!(
        "[model]\nbase_url = '{}'\nname = 'm'\napi_key_env = ''\nusd_per_million = {{ input = 1, output = 1 }}\n\
         budget_usd = {{ total = 1 }}\n",
        server.url
    );
    project.write("plane.toml", format!("preset = 'plane'\n{table}")).write("judge.toml", table);
    project.run(&["run", "population.toml", "-s", "plane.toml", "--lane", "local", "--out", "hush/run"]).exits(0);
    project.run(&["review", "hush/run", "--with", "judge.toml"]).exits(0);

    let result = project.json(&["report", "hush/run", "--publish", "--out", "public"], 0);
    let score = &result["scanners"][0];
    assert_eq!([&score["metrics"]["described"]["numerator"], &score["metrics"]["described"]["denominator"]], [1, 1]);
    assert!(crate::agents::says(score, "warning", "CVE-2020-1"), "{:#}", score["notices"]);
    let usd = score["metrics"]["usd"]["value"].as_f64().unwrap();
    assert_close(&score["model"]["by_model"][0]["spend"]["usd"], usd, 1e-12);
    assert!(!super::leaks::everything_in(&project, "public").contains("hush"));
    project.run(&["verify", "public"]).exits(0);
}

#[test]
fn the_tables_for_a_paper_hold_only_the_open_cases() {
    let project = project(["BUSL-1.1", "unknown", "MIT"]);
    project.run(&["report", "--publish", "--paper", "paper"]).exits(0);
    assert!(project.read("paper/cases.csv").contains("open,injection,true,detected"));
    assert!(!super::leaks::everything_in(&project, "paper").contains("hush"));
}
