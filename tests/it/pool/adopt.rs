//! The adoption rule, in both directions, and the rotation of slices.

use serde_json::{Value, json};

use super::rig::{LEDGER, POOL, made_up, report, score};
use crate::common::{Project, Ran, assert_close};

const ALL: &str = "xxxxxxxxxx";
const NONE: &str = "..........";

fn replayed(project: &Project, slice: usize, old: [&str; 2], new: [&str; 2], flags: &[&str]) {
    report(project, slice, "old", old[0], old[1]);
    report(project, slice, "new", new[0], new[1]);
    assert_ne!(score(project, slice, flags).code, Some(2));
}

fn adopt(project: &Project, slice: usize, decision: &str) -> Ran {
    let [old, new] = ["old", "new"].map(|arm| format!("run{slice}:{arm}"));
    project.run(&["pool", "adopt", POOL, &old, &new, "--decision", decision, "--format", "json"])
}

fn judged(old: [&str; 2], new: [&str; 2], flags: &[&str]) -> Ran {
    let project = made_up();
    replayed(&project, 1, old, new, flags);
    adopt(&project, 1, "idea")
}

#[test]
fn six_lost_catches_are_a_regression_and_five_are_not() {
    let lost = judged([ALL, NONE], ["xxxx......", NONE], &[]).exits(1).json();
    assert_close(&lost["catch"]["p_value"], 0.03125, 1e-12);
    let kept = judged([ALL, NONE], ["xxxxx.....", NONE], &[]).exits(0).json();
    assert_eq!(json!([lost["adopted"], kept["adopted"], kept["too_small"]]), json!([false, true, false]));
    let gained = judged(["xxxx......", ALL], [ALL, NONE], &[]).exits(0).json();
    assert_eq!(json!([gained["catch"]["better"], gained["false_alarm"]["better"]]), json!([6, 10]));
}

#[test]
fn one_operating_point_may_not_raise_false_alarms_whatever_it_catches() {
    let noisy = judged([NONE, NONE], [ALL, "xxxxxx...."], &[]).exits(1).json();
    assert_eq!(json!([noisy["catch"]["regression"], noisy["false_alarm"]["regression"]]), json!([false, true]));
    judged([ALL, NONE], [ALL, "xxxxx....."], &[]).exits(0);
}

#[test]
fn a_scored_arm_is_held_to_its_catches_at_a_threshold_chosen_elsewhere() {
    let new = ["9999333333", "1111111111"];
    judged([ALL, NONE], new, &[]).exits(2).says("exploratory and can't gate");
    judged([ALL, NONE], new, &["--threshold", "new:5=5"]).exits(1);
    assert_eq!(judged([ALL, NONE], new, &["--threshold", "new:5=2"]).exits(0).json()["false_alarm"], Value::Null);
}

#[test]
fn a_threshold_that_significantly_overruns_its_budget_is_not_adopted() {
    let flooded = judged([ALL, NONE], ["9999999999", "1111111111"], &["--threshold", "new:5=1"]);
    let flooded = flooded.exits(1).says("flags 10 of 10 ordinary changes, over its budget").json();
    assert_eq!(json!([flooded["catch"]["regression"], flooded["over_budget"]]), json!([false, true]));
    judged([ALL, NONE], ["9999999999", "1........."], &["--threshold", "new:5=1"])
        .exits(0)
        .says("though not significantly");
}

#[test]
fn a_decision_on_an_altered_run_is_exploratory() {
    let project = made_up();
    replayed(&project, 1, [ALL, NONE], ["xxxx......", NONE], &[]);
    project.write("run1/reports/r9-v1/new/1.json", project.read("run1/reports/r9-v1/old/1.json"));
    let adoption = adopt(&project, 1, "idea").exits(0).says("changed after the run").json();
    assert!(project.read(adoption["record"].as_str().unwrap()).contains("\"exploratory\": true"));
    project.run(&["explain", "run1", "r9-v1"]).exits(0).says("changed after the run");
}

#[test]
fn a_slice_that_could_show_no_regression_says_so() {
    let ran = judged(["xxxxx.....", NONE], [NONE, NONE], &[]).exits(0).says("too small to have shown a regression");
    assert_eq!(ran.json()["too_small"], true);
}

#[test]
fn a_failed_replay_is_no_lost_catch_and_a_void_slice_decides_nothing() {
    assert_eq!(judged([ALL, NONE], ["xxxx!.....", NONE], &[]).exits(0).json()["catch"]["changes"], 9);
    judged([ALL, NONE], ["xxxxxxxx!!", NONE], &[]).exits(2).says("the slice is void");
}

#[test]
fn each_decision_draws_an_untouched_slice_and_one_that_informed_it_is_refused() {
    let project = made_up();
    for slice in 1..=3 {
        replayed(&project, slice, [ALL, NONE], [ALL, NONE], &[]);
    }
    let draw = |decision| project.run(&["pool", "adopt", POOL, "--decision", decision, "--format", "json"]);
    project.run(&["pool", "record", POOL, "run1", "--as", "informed", "--decision", "idea"]).exits(0);
    adopt(&project, 1, "Idea").exits(2).says("slice 1 informed `idea`, so it can't qualify it");
    adopt(&project, 1, "other").exits(2).says("not untouched");
    for _ in 0..2 {
        assert_eq!(draw("idea").exits(0).json()["slice"], 2);
    }
    adopt(&project, 3, "idea").exits(2).says("slice 2 was drawn");
    adopt(&project, 2, "idea").exits(0);
    adopt(&project, 2, "idea").exits(0);
    assert_eq!(project.read(LEDGER).lines().count(), 3);
    replayed(&project, 2, [ALL, NONE], [NONE, NONE], &[]);
    adopt(&project, 2, "idea").exits(2).says("was decided on slice 2");
    draw("idea").exits(2).says("was decided on slice 2");
    assert_eq!(draw("other").exits(0).json()["slice"], 3);
    draw("third").exits(2).says("build a new pool");

    let status = project.run(&["pool", "status", POOL]).exits(0);
    assert_eq!(status.stdout.matches("idea").count(), 1, "{status:?}");
    status.says("idea adopted").says("1 (informed), 2 (qualifies)").says("other not judged yet");
    let decisions = project.json(&["pool", "status", POOL], 0)["decisions"].take();
    assert_eq!([&decisions[0]["verdict"], &decisions[1]["verdict"]], ["adopted", "pending"]);
}

#[test]
fn a_candidates_held_out_score_stands_beside_its_unseen_one() {
    let project = made_up();
    report(&project, 1, "new", "xxxx......", NONE);
    let result = score(&project, 1, &["--held-out", "catch_rate=0.9", "--format", "json"]).exits(0).json();
    let metrics = &result["scanners"][0]["metrics"];
    assert_eq!(json!([metrics["catch_rate"]["value"], metrics["held_out_catch_rate"]["value"]]), json!([0.4, 0.9]));
}
