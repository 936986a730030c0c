//! What `tests/stored/make-options.sh` wrote: the fields that a run holds only with some option.

use serde_json::{Value, json};

use super::{assert_kept, copy_of};
use crate::agents::says;
use crate::common::{Ran, outcomes};

/// Scores a run again, and holds all but the wording to its stored result.
#[track_caller]
fn reported(run: &str) -> Value {
    reported_with_status(run, 0)
}

/// Any exit status but 0 comes from a correction of the scanner's status.
#[track_caller]
fn reported_with_status(run: &str, status: i32) -> Value {
    let (project, folder) = (copy_of("options"), format!("runs/{run}"));
    let then = project.read_json(&format!("{folder}/result.json"));
    let now = project.json(&["report", &folder], status);
    for field in ["protocol", "key", "rule", "pre_registered", "run_number", "issues"] {
        assert_kept(field, &then[field], &now[field]);
    }
    for field in ["name", "counts", "metrics", "groups", "splits", "cutoff", "model"] {
        assert_kept(field, &then["scanners"][0][field], &now["scanners"][0][field]);
    }
    assert_eq!(now["scanners"][0]["status"] == then["scanners"][0]["status"], status == 0);
    project.run(&["verify", &folder]).exits(0);
    now
}

#[test]
fn a_partial_key_with_its_columns_its_mapped_report_and_its_verdict() {
    let result = reported("partial");
    assert_eq!(result["rule"]["finding_place"], "region");
    assert!(result["pre_registered"].is_string() && says(&result, "note", "without hints"), "{result:#}");
    let scanner = &result["scanners"][0];
    // The report's third finding is of the skipped rule.
    assert_eq!(["tp", "fp", "unjudged", "judged"].map(|count| &scanner["counts"][count]), [1, 0, 1, 1]);
    assert!(says(scanner, "warning", "LOGIN"), "{scanner:#}");
}

#[test]
fn a_freeze_with_columns_hint_words_and_variables_still_holds() {
    let project = copy_of("options");
    let run_with = |depth: &str| {
        let mut command = project.command(&["run", "suite", "--lane", "local", "--format", "json"]);
        Ran::from(command.env("DEPTH", depth)).exits(0).json()
    };
    let same = run_with("deep");
    assert_eq!(same["pre_registered"], project.read_json("suite/sastmark.freeze.json")["digest"], "{same:#}");
    assert_eq!(same["run_number"], 2);
    assert!(run_with("shallow")["pre_registered"].is_null());
}

#[test]
fn a_key_of_annotations_with_its_warning() {
    let result = reported("annotations");
    assert_eq!(outcomes(&result["scanners"][0]), "tp tn");
    assert!(says(&result, "warning", "rulid"), "{result:#}");
}

#[test]
fn a_survey_that_ran_its_scanner_on_all_files() {
    let result = reported("survey");
    let issues = result["issues"].as_array().unwrap().iter().map(|issue| json!([issue["class"], issue["sampled"]]));
    assert_eq!(Value::from_iter(issues), json!([["own", true], ["generated", true]]));
}

#[test]
fn a_published_run_that_withholds_a_case_keeps_its_sample() {
    let scanner = reported("withheld")["scanners"][0].take();
    assert_eq!(scanner["sample"].as_array().unwrap().len(), 2);
    assert_eq!([&scanner["metrics"]["precision"]["numerator"], &scanner["counts"]["judged"]], [2, 2]);
    copy_of("options").run(&["verify", "runs/withheld"]).says("published with a filtered key");
}

#[test]
fn a_published_copy_of_a_first_release_run_keeps_its_refused_key() {
    assert_eq!(outcomes(&reported("copied")["scanners"][0]), "tp");
}

/// Each flaw was fixed before the cut-off, and its advisory came after it.
#[test]
fn a_fix_and_a_push_keep_the_day_on_which_they_became_public() {
    for run in ["scored", "dated"] {
        let before = reported(run)["scanners"][0]["cutoff"][1].take();
        assert_eq!(json!([before["name"], before["counts"]["cases"]]), json!(["before the cut-off", 1]), "{run}");
    }
}

#[test]
fn a_fast_run_keeps_its_time_outs() {
    let scanner = reported("timed-out")["scanners"][0].take();
    assert_eq!([&scanner["status"], &scanner["cases"][0]["outcome"]], ["partial", "detected"]);
}

#[test]
fn extracted_prose_and_a_call_to_every_endpoint() {
    // The server billed two embeddings for more tokens than they had, which is an overrun.
    let scanner = reported_with_status("prose", 3)["scanners"][0].take();
    assert_eq!(scanner["model"]["doubts"]["calls_over_reserve"], 2);
    assert_eq!(json!([scanner["extracted"], scanner["scans"][0]["spend"]["calls"]]), json!([true, 13]));
    assert!(says(&scanner, "warning", "cut off"), "{scanner:#}");
    copy_of("options").run(&["explain", "runs/prose", "known"]).exits(0).says("evaluates its input on line 2");
}
