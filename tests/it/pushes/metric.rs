//! Catches, false alarms, coverage and their intervals.

use serde_json::{Value, json};

use super::rig::{POOL, Repository, found, fraction, freeze, injection, outcomes, reported, scanners};
use crate::common::{Project, assert_close};

#[test]
fn a_catch_is_of_the_family_and_in_the_function_or_near_a_changed_line() {
    let project = Project::new();
    let mut repository = Repository::new(&project, "app", &[("README", "x")]);
    // The labels say that only line 2 changed. `handle` has lines 1 to 30.
    let cases = [(12, 89, "injection", "other"), (13, 89, "injection", "other"), (25, 89, "injection", "handle")];
    let cases = cases.into_iter().chain([(2, 22, "injection", "handle"), (25, 798, "config_secrets", "handle")]);
    for (number, (line, cwe, family, function)) in cases.enumerate() {
        let body: String =
            (2..=30).map(|at| format!("    a = {number} # {} {cwe}\n", if at == line { "FLAG" } else { "" })).collect();
        let path = format!("f{number}.py");
        let files = json!([{ "path": path, "head_lines": [[2, 2]] }]);
        let labels = json!({ "family": family, "path": path, "function": function, "files": files });
        repository.vulnerable(&[(&path, &format!("def handle():\n{body}"))], labels);
    }
    repository.vulnerable(&[("g.py", "g = 1"), ("h.py", "h = 1 # FLAG 78")], injection("g.py"));
    repository.ordinary(&[("i.py", "i = 1 # FLAG 1333")]).ordinary(&[("j.py", "j = 1")]);
    repository
        .ordinary(&[("K.java", "// FLAG 89")])
        .vulnerable(&[("L.java", "// FLAG 89"), ("m.py", "m")], injection("L.java"));
    freeze(&project, &[repository.row("r", 1)]);
    scanners(&project);
    let result = project.json(&["run", POOL, "-s", "hook.toml", "-s", "tree.toml"], 0);
    for scanner in result["scanners"].as_array().unwrap() {
        assert_eq!(
            outcomes(scanner),
            "caught missed caught missed missed caught false_alarm quiet not_covered not_covered"
        );
        let rates = ["catch_rate", "false_alarm_rate", "coverage"].map(|name| fraction(&scanner["metrics"][name]));
        assert_eq!(rates, ["3/7", "1/3", "8/10"]);
    }
    assert_eq!(result["analysis"]["pairs"][0]["both"], 3);
    assert_eq!(result["analysis"]["scanners"][1]["luck"]["metric"], "catch_rate");
    let explained = project.json(&["explain", "sastmark.out", "r-v2"], 0);
    let conditions = explained["scanners"][1]["findings"][0]["conditions"].as_array().unwrap();
    let met = conditions.iter().map(|it| format!("{} {}", it["name"].as_str().unwrap(), it["met"]));
    assert_eq!(Vec::from_iter(met), ["new true", "place false", "weakness true"]);
    project
        .run(&["explain", "sastmark.out", "r-v2"])
        .exits(0)
        .says("11 lines from a changed line")
        .says("def handle():");
    project.run(&["explain", "sastmark.out", "r-o1"]).exits(0).says("i = 1 # FLAG 1333");
    project.run(&["report", "--lines", "11"]).exits(0).says("57%");
    assert!(project.read("sastmark.out/report.html").contains("Catch against false alarms"));
}

#[test]
fn rates_come_by_family_with_wilson_and_clustered_intervals() {
    let project = Project::new();
    let noisy = vec![found(89, None); 11];
    let calm: Vec<Value> = vec![json!([]); 11];
    reported(&project, &[("injection", &noisy), ("injection", &calm), ("path", &calm), ("path", &calm)]);
    let result = project.json(&["score", POOL, "reports"], 0);
    let (hook, metrics) = (&result["scanners"][0], &result["scanners"][0]["metrics"]);
    let counts =
        ["caught", "vulnerable", "false_alarms", "ordinary"].map(|name| hook["counts"][name].as_u64().unwrap());
    assert_eq!(counts, [1, 4, 10, 40]);
    assert_close(&metrics["false_alarm_rate"]["low"], 0.141_871, 1e-5);
    assert_close(&metrics["false_alarm_rate"]["high"], 0.401_940, 1e-5);
    // Of four repositories drawn, none is the noisy one in 32% of the draws, and three or more are in 5%.
    assert_eq!(
        [&metrics["false_alarm_rate_clustered"]["low"], &metrics["false_alarm_rate_clustered"]["high"]],
        [0.0, 0.75]
    );
    let of_group = |at: usize| {
        ["catch_rate", "false_alarm_rate", "family_alarm_rate"].map(|it| fraction(&hook["groups"][at]["metrics"][it]))
    };
    assert_eq!([of_group(0), of_group(1)], [["1/2", "10/20", "10/40"], ["0/2", "0/20", "0/40"]]);
}

#[test]
fn failed_replays_are_left_out_and_more_than_one_in_twenty_void_the_slice() {
    let project = Project::new();
    let mut reports = vec![json!([]); 20];
    (reports[0], reports[1]) = (found(89, None), json!("{\"findings\": [{"));
    reported(&project, &[("injection", &reports)]);
    let result = project.json(&["score", POOL, "reports"], 3);
    let hook = &result["scanners"][0];
    assert_eq!(
        (fraction(&hook["metrics"]["false_alarm_rate"]), &hook["cases"][1]["outcome"]),
        ("0/18".into(), &json!("failed"))
    );

    std::fs::remove_dir_all(project.path("reports/r0-o2")).unwrap();
    let ran = project.run(&["score", POOL, "reports", "--format", "json"]).exits(3).says("THE SLICE IS VOID");
    let hook = &ran.json()["scanners"][0];
    assert_eq!((&hook["counts"]["failed"], &hook["counts"]["not_run"]), (&json!(1), &json!(1)));
    assert!(
        ["catch_rate", "false_alarm_rate", "catch_at_5"].iter().all(|name| hook["metrics"][name]["value"].is_null())
    );
}
