//! Several targets, repeats, and scans that failed.

use super::{outcome, test_on};
use crate::common::Project;
use crate::scoring::sarif;

const GATE: [&str; 3] = ["compare", "run", "--gate"];

/// Findings on the first lines that the key expects, and then strays.
fn report(found: u32, strays: u32) -> String {
    let on = |path, count| (1..=count).map(move |n| (path, 10 * n, &[89][..]));
    sarif(&on("app.py", found).chain(on("noise.py", strays)).collect::<Vec<_>>())
}

/// Targets of 12 entries. `reports` gives the repeats of scanner `a` or `b` on a target.
fn run(targets: u32, code: i32, reports: impl Fn(&str, u32) -> Vec<String>) -> Project {
    let project = Project::new();
    for target in 0..targets {
        project.write(&format!("keys/t{target}.sarif"), report(12, 0));
        for scanner in ["a", "b"] {
            for (repeat, text) in reports(scanner, target).iter().enumerate() {
                project.write(&format!("reports/t{target}/{scanner}/{repeat}.sarif"), text);
            }
        }
    }
    let key = if targets == 1 { "keys/t0.sarif" } else { "keys" };
    project.run(&["score", "--analysis=off", key, "reports", "--out", "run"]).exits(code);
    project
}

#[test]
fn losses_in_one_target_are_one_observation() {
    let project = run(8, 0, |scanner, target| vec![report(if (scanner, target) == ("b", 0) { 0 } else { 12 }, 0)]);
    let result = project.json(&GATE, 0);
    assert_eq!(outcome(&result, "tpr"), (0, 12, 1.0));
    assert!(test_on(&result, "tpr")["difference"]["high"].as_f64().unwrap() > 0.0);
    project.run(&GATE).says("is behind in 1 target and ahead in 0");
}

#[test]
fn losses_in_every_target_are_significant() {
    let project = run(8, 0, |scanner, target| vec![report(if scanner == "b" { 11 - target } else { 12 }, 0)]);
    assert_eq!(outcome(&project.json(&GATE, 1), "tpr"), (0, 36, 2.0 / 256.0));
}

#[test]
fn too_few_targets_are_named_and_a_flood_of_strays_still_fails_the_gate() {
    let project = run(3, 0, |scanner, target| vec![report(12, if (scanner, target) == ("b", 0) { 500 } else { 2 })]);
    project
        .run(&GATE)
        .exits(1)
        .says("3 are too few for any difference to be significant")
        .says("498 more false positives");
    let strays = |scanner: &str, target| if scanner == "b" { [500, 1, 2][target] } else { 2 };
    run(3, 0, |scanner, target| vec![report(12, strays(scanner, target as usize))])
        .run(&GATE)
        .exits(1)
        .says("497 more");
}

#[test]
fn a_repeat_is_never_an_extra_case() {
    let project = run(1, 0, |scanner, _| vec![if scanner == "b" { report(9, 2) } else { report(12, 0) }; 5]);
    let result = project.json(&GATE, 0);
    assert_eq!([outcome(&result, "tpr"), outcome(&result, "strays")], [(0, 3, 0.25), (0, 2, 0.5)]);
    assert_eq!(test_on(&result, "strays")["b"], 2.0);
}

#[test]
fn a_case_counts_by_its_share_of_equally_many_repeats() {
    let project = run(1, 0, |scanner, _| match scanner {
        "a" => vec![report(12, 0); 2],
        _ => vec![report(12, 1), report(0, 0), report(0, 9)],
    });
    let result = project.json(&GATE, 1);
    assert_eq!([&test_on(&result, "tpr")["b"], &test_on(&result, "strays")["b"]], [0.5, 0.5]);
    project.run(&GATE).says("one has more repeats");
}

#[test]
fn a_missing_scan_is_no_lost_case_and_never_passes() {
    let project = run(8, 3, |scanner, target| if scanner == "b" && target > 0 { vec![] } else { vec![report(12, 3)] });
    let result = project.json(&GATE, 3);
    assert_eq!((&result["verdict"], &result["gate"]["met"]), (&"cannot_tell".into(), &false.into()));
    assert_eq!([outcome(&result, "tpr"), outcome(&result, "strays")], [(0, 0, 1.0); 2]);
    project.run(&["compare", "run"]).exits(3).says("84 cases are left out");
}

#[test]
fn a_scanner_with_no_readable_report_has_no_test() {
    let project = run(1, 3, |scanner, _| vec![if scanner == "b" { "{\"runs\": [".into() } else { report(12, 0) }]);
    assert_eq!(project.json(&GATE, 3)["tests"], serde_json::json!([]));
    project.run(&GATE).says("Cannot tell b from a: scans failed or are missing.");
}
