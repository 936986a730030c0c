//! The stored files give their numbers, with no scanner and no repository.

use serde_json::{Value, json};

use super::{POOL, assert_kept, copy_of, stored};
use crate::common::{Project, assert_close, outcomes};

/// Scores a run again, holds it to its stored result, and gives its scanners.
fn reported(project: &Project, run: &str) -> Value {
    let folder = format!("runs/{run}");
    let then = project.read_json(&format!("{folder}/result.json"));
    let mut now = project.json(&["report", &folder], 0);
    for field in ["protocol", "key", "rule", "pre_registered", "exploratory"] {
        assert_kept(field, &then[field], &now[field]);
    }
    for (then, now) in then["scanners"].as_array().unwrap().iter().zip(now["scanners"].as_array().unwrap()) {
        for field in ["name", "status", "counts", "metrics", "groups", "gates"] {
            assert_kept(field, &then[field], &now[field]);
        }
    }
    assert_eq!(project.json(&["verify", &folder], 0)["problems"], json!([]));
    now["scanners"].take()
}

#[test]
fn a_labelled_run_with_its_spend_and_its_calls() {
    let project = stored();
    let scanners = reported(&project, "labelled");
    assert_eq!(outcomes(&scanners[0]), "tp fn fp tn");
    assert_eq!(outcomes(&scanners[1]), "tp fn tn tn");
    // 100 tokens at $100 a million, and 10 at $500.
    assert_close(&scanners[1]["metrics"]["usd"]["value"], 0.015, 1e-12);
    project.run(&["report", "runs/labelled", "--gate"]).exits(0).says("pre-registered");
    project.run(&["explain", "runs/labelled", "found"]).exits(0).says("return eval(text)").says(r#""rule": "asked""#);
    let fpr = &project.json(&["compare", "runs/labelled"], 0)["tests"][1];
    assert_eq!(json!([fpr["metric"], fpr["gained"], fpr["lost"]]), json!(["fpr", 1, 0]));
}

#[test]
fn a_run_of_given_reports_and_its_key() {
    let project = stored();
    let scanner = &reported(&project, "baseline")[0];
    assert_eq!(json!(["tp", "fp", "fn"].map(|count| &scanner["counts"][count])), json!([1, 1, 1]));
    let again = project.json(&["score", "key.toml", "runs/baseline/reports"], 0);
    assert_eq!(again["scanners"][0]["counts"], scanner["counts"]);
}

#[test]
fn a_fixes_run_with_its_verdicts() {
    let project = stored();
    let scanner = &reported(&project, "fixes")[0];
    assert_eq!(outcomes(scanner), "detected");
    assert_eq!(json!(["quiet_recall", "precision"].map(|name| &scanner["metrics"][name]["value"])), json!([1.0, 0.5]));
    project.run(&["explain", "runs/fixes", "shop"]).exits(0).says("def load(text):");
    project.run(&["review", "runs/fixes", "--status"]).exits(0).says("first and second 1 of 2 0.33 1.00");
}

#[test]
fn a_pushes_run_with_a_private_repository() {
    let project = stored();
    std::fs::remove_dir_all(project.path("pool")).unwrap();
    assert_eq!(project.json(&["report", "runs/pushes", "--out", "again"], 0)["pool"]["private"], 1);
    for scanner in reported(&project, "pushes").as_array().unwrap() {
        let counts = ["caught", "vulnerable", "false_alarms", "ordinary"].map(|count| &scanner["counts"][count]);
        assert_eq!(json!(counts), json!([2, 2, 1, 2]));
        project.run(&["explain", "runs/pushes", scanner["cases"][0]["id"].as_str().unwrap()]).exits(0).says("caught");
    }
    assert_eq!(project.json(&["compare", "runs/pushes"], 0)["tests"][0]["cases"], 2);
}

#[test]
fn a_chain_with_its_second_file_and_a_hunt_with_its_times() {
    let project = copy_of("protocols-v1");
    let chain = project.json(&["report", "chain"], 0)["scanners"][0].take();
    assert_eq!(outcomes(&chain), "tp tn");
    assert_eq!(chain["metrics"]["chain_score"]["value"], 1.0);
    let hunt = project.json(&["report", "hunt"], 0)["scanners"][0].take();
    assert_eq!(outcomes(&hunt), "found missed");
    assert_eq!(
        hunt["cases"][0]["details"]["seconds"],
        project.read_json("hunt/scans/shop/hunter/1.json")["arrivals"][0]
    );
}

/// `report` would write the result anew, so these are verified first.
#[test]
fn the_results_of_the_later_sets_verify_as_they_were_stored() {
    for (set, runs) in [
        ("protocols-v1", &["chain", "hunt"][..]),
        ("survey-v1", &["run"]),
        ("logged", &["published"]),
        ("metered", &["run", "published"]),
    ] {
        let project = copy_of(set);
        for run in runs {
            project.run(&["verify", run]).exits(0);
        }
    }
}

#[test]
fn a_freeze_record_still_holds() {
    stored().run(&["freeze", "fixes/population.toml", "--scanner", "grep.toml"]).exits(0).says("Unchanged since");
}

#[test]
fn a_suite_remembers_its_scanners() {
    let project = stored();
    project.write("labelled/code/found.py", "eval(text)\n");
    project.write("grep.toml", format!("timeout = '9m'\n{}", project.read("grep.toml")));
    project.run(&["run", "labelled", "--scanner", "grep.toml", "--gate"]).exits(0).says("a retune");
}

#[test]
fn a_torn_last_line_of_the_history_blocks_no_run() {
    const HISTORY: &str = "labelled/sastmark.results.jsonl";
    for (cut, known_scanners) in [(1, 2), (40, 1)] {
        let project = stored();
        let history = project.read(HISTORY);
        project.write(HISTORY, &history[..history.len() - cut]).write("labelled/code/found.py", "eval(text)\n");
        project.write("grep.toml", format!("timeout = '9m'\n{}", project.read("grep.toml")));
        project.run(&["run", "labelled", "--scanner", "grep.toml"]).exits(0).says("a retune");
        let lines: Vec<Value> = project.read(HISTORY).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(lines.iter().filter(|line| line["scanner"].is_object()).count(), known_scanners + 1);
    }
}

#[test]
fn a_ledger_holds_its_uses_and_takes_more() {
    let project = stored();
    project.run(&["pool", "record", POOL, "runs/pushes:grep", "--as", "informed", "--decision", "next"]).exits(0);
    let uses = project.json(&["pool", "status", POOL], 0)["uses"].take();
    let uses = uses.as_array().unwrap().iter().map(|row| json!([row["slice"], row["purpose"]]));
    assert_eq!(Value::from_iter(uses), json!([[1, "baseline"], [2, "qualifies"], [2, "qualifies"], [1, "informed"]]));
    project.run(&["pool", "adopt", POOL, "--decision", "hook"]).exits(2).says("was decided on slice 2");
}

#[test]
fn digests_still_guard_their_repository() {
    let project = stored();
    project.write("tree/notes.txt", "See example/other.\n").run(&["guard", "reserved.json", "tree"]).exits(0);
    project.write("tree/notes.txt", "See example/shop.\n").run(&["guard", "reserved.json", "tree"]).exits(1);
}
