//! Arms at equal noise, second steps, and held-out scores.

use serde_json::{Value, json};

use super::rig::{POOL, Repository, found, fraction, freeze, injection, outcomes, reported, scanner, scanners};
use crate::common::Project;

/// Five repositories with 20 ordinary changes each. Five false alarms tie at 0.6, with one catch.
fn scored_pool(project: &Project, score: fn(f64) -> Option<f64>) {
    let alarms: [&[f64]; 5] = [&[0.8, 0.6, 0.6], &[0.6, 0.6, 0.6], &[0.3; 5], &[], &[]];
    let reports = |(caught, alarms): (f64, &[f64])| -> Vec<Value> {
        let flagged = [caught].into_iter().chain(alarms.iter().copied()).map(|it| found(89, score(it)));
        flagged.chain(std::iter::repeat(json!([]))).take(21).collect()
    };
    let all: Vec<_> = [0.9, 0.7, 0.6, 0.5, 0.2].into_iter().zip(alarms).map(reports).collect();
    reported(project, &all.iter().map(|reports| ("injection", &reports[..])).collect::<Vec<_>>());
}

fn at_budgets(scanner: &Value) -> [String; 3] {
    [1, 5, 10].map(|percent| fraction(&scanner["metrics"][format!("catch_at_{percent}")]))
}

#[test]
fn a_budget_takes_the_lowest_threshold_within_it_and_never_splits_a_tie() {
    let project = Project::new();
    scored_pool(&project, Some);
    let hook = &project.json(&["score", POOL, "reports"], 0)["scanners"][0];
    assert_eq!(at_budgets(hook), ["2/5", "2/5", "4/5"]);
    let budgets = hook["arm"]["budgets"].as_array().unwrap();
    assert_eq!(Vec::from_iter(budgets.iter().map(|it| &it["threshold"])), [0.7, 0.7, 0.5]);
    assert!(budgets.iter().all(|budget| budget["exploratory"] == true));
    assert_eq!(hook["cases"][42]["details"]["flagged_at"], json!([10]));
}

#[test]
fn an_arm_without_scores_has_one_operating_point() {
    let project = Project::new();
    scored_pool(&project, |_| None);
    assert_eq!(at_budgets(&project.json(&["score", POOL, "reports"], 0)["scanners"][0]), ["0/5", "0/5", "0/5"]);
    project.write("reports/r0-o1/hook/1.json", r#"{"findings": []}"#);
    project
        .run(&["score", POOL, "reports", "--details"])
        .exits(0)
        .says("hook 5% over budget")
        .says("hook 10% no scores");
    let hook = &project.json(&["score", POOL, "reports"], 0)["scanners"][0];
    assert_eq!(
        (at_budgets(hook), &hook["arm"]["has_scores"]),
        (["0/5", "0/5", "5/5"].map(String::from), &json!(false))
    );
}

#[test]
fn only_a_threshold_that_was_chosen_elsewhere_meets_a_gate() {
    let project = Project::new();
    scored_pool(&project, Some);
    project.write("sastmark.toml", format!("key = \"{POOL}\"\n[gates]\ncatch_at_5 = {{ min = 0.1 }}\n"));
    project.run(&["score", ".", "reports", "--gate", "--out", "run"]).exits(1).says("(exploratory)");
    let hook = &project.json(&["report", "run", "--gate", "--threshold", "hook:5=0.85"], 0)["scanners"][0];
    assert_eq!(at_budgets(hook), ["2/5", "1/5", "4/5"]);
    assert_eq!(
        (&hook["metrics"]["catch_at_5"]["note"], &hook["metrics"]["catch_at_1"]["note"]),
        (&Value::Null, &json!("exploratory"))
    );
    project.run(&["report", "run", "--threshold", "5=0.6"]).exits(0).says("more false alarms than its budget of 5%");
    project.run(&["report", "run", "--threshold", "7=0.6"]).exits(2).says("give the budget 1, 5 or 10");
    project.run(&["explain", "run", "r0-v1", "--slice", "2"]).exits(2).says("no replays of that slice");
}

#[test]
fn compare_tests_the_changes_and_the_catches_at_given_thresholds() {
    let project = Project::new();
    scored_pool(&project, Some);
    project.run(&["score", POOL, "reports", "--threshold", "5=0.65", "--out", "a"]).exits(0);
    for at in 10..18 {
        project.write(&format!("reports/r4-o{at}/hook/1.json"), found(22, Some(0.1)).to_string());
    }
    project.run(&["score", POOL, "reports", "--threshold", "5=0.8", "--out", "b"]).exits(0);
    let comparison = project.json(&["compare", "a", "b", "--gate"], 1);
    let lost = comparison["tests"].as_array().unwrap().iter().map(|it| format!("{} {}", it["metric"], it["lost"]));
    assert_eq!(Vec::from_iter(lost), ["\"tpr\" 0", "\"fpr\" 8", "\"catch_at_5\" 1"]);
    assert_eq!((&comparison["verdict"], &comparison["tests"][1]["p_value"]), (&json!("worse"), &json!(2.0 / 256.0)));
}

#[test]
fn a_held_out_score_stands_beside_the_unseen_one() {
    let project = Project::new();
    scored_pool(&project, Some);
    project.write("sastmark.toml", format!("key = \"{POOL}\"\n[pushes.held_out]\n\"hook:catch_at_5\" = 0.85\n"));
    let ran = project.run(&["score", ".", "reports", "--held-out", "false_alarm_rate=0.02", "--out", "run"]).exits(0);
    ran.says("Unseen against held-out").says("85%");
    let metrics = &project.json(&["report", "run"], 0)["scanners"][0]["metrics"];
    assert_eq!([&metrics["catch_at_5"]["value"], &metrics["held_out_catch_at_5"]["value"]], [0.4, 0.85]);
    assert_eq!(metrics["held_out_false_alarm_rate"]["value"], 0.02);
}

#[test]
fn a_second_step_judges_the_stored_findings_and_is_compared_on_the_same_replays() {
    let project = Project::new();
    let mut repository = Repository::new(&project, "blue-whale", &[("old.py", "x # FLAG 89")]);
    repository.vulnerable(&[("blue_whale/a.py", "request # FLAG 89")], injection("blue_whale/a.py"));
    repository.ordinary(&[("b.py", "constant # FLAG 89")]).ordinary(&[("c.py", "quiet")]).ordinary(&[("D.java", "d")]);
    let mut row = repository.row("r", 1);
    row["private"] = true.into();
    freeze(&project, &[row]);
    scanners(&project);
    project.run(&["run", POOL, "-s", "tree.toml", "--out", "first"]).exits(0);
    std::fs::remove_file(project.path("tools/tree.sh")).unwrap();

    let judge =
        r#"while read -r it; do grep -q request "$(echo "$it" | cut -d'"' -f4)" && echo "$it"; done <"$1" | report"#;
    scanner(&project, "judge", judge, r#""{candidates}""#, "");
    project.run(&["run", POOL, "-s", "judge.toml"]).exits(2).says("--over RUN");
    project.run(&["run", POOL, "-s", "hook.toml", "--over", "first"]).exits(2).says("names no {candidates}");
    let second =
        &project.json(&["run", POOL, "-s", "judge.toml", "--over", "first:tree", "--out", "second"], 0)["scanners"][0];
    assert_eq!(outcomes(second), "caught quiet quiet not_covered");
    assert_eq!(second["scans"].as_array().unwrap().iter().filter(|scan| scan["seconds"].is_number()).count(), 2);

    let tests = &project.json(&["compare", "first", "second"], 0)["tests"];
    let tally = |at: usize| ["cases", "gained", "lost"].map(|name| tests[at][name].as_u64().unwrap());
    assert_eq!([tally(0), tally(1)], [[1, 0, 0], [3, 1, 0]]);
}

#[test]
fn a_threshold_far_over_its_budget_meets_no_gate() {
    let project = Project::new();
    scored_pool(&project, Some);
    project.write("sastmark.toml", format!("key = \"{POOL}\"\n[gates]\ncatch_at_5 = {{ min = 0.5 }}\n"));
    // 6 false alarms in 100 may be chance at a true rate of 5%, and 11 hardly.
    project.run(&["score", ".", "reports", "--gate", "--threshold", "5=0.6"]).exits(0);
    project.run(&["score", ".", "reports", "--gate", "--threshold", "5=0.1"]).exits(1).says("excess is significant");
}

#[test]
fn a_row_that_is_over_its_budget_has_its_real_false_alarms() {
    let project = Project::new();
    scored_pool(&project, |_| None);
    let budgets = project.json(&["score", POOL, "reports"], 0)["scanners"][0]["arm"]["budgets"].take();
    assert_eq!([fraction(&budgets[1]["catch_rate"]), fraction(&budgets[1]["false_alarm_rate"])], ["0/5", "11/100"]);
}

#[test]
fn naming_every_family_catches_nothing() {
    let project = Project::new();
    let guess = json!([{ "path": "a.py", "line": 1, "rule": "r", "cwe": [89, 79, 22, 918, 862, 502] }]);
    reported(&project, &[("injection", &[guess.clone(), json!([])]), ("path", &[guess, json!([])])]);
    let ran = project.run(&["score", POOL, "reports", "--format", "json"]).exits(0);
    assert_eq!(outcomes(&ran.json()["scanners"][0]), "missed quiet missed quiet");
    ran.says("three or more families");
}
