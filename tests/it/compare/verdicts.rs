//! Each verdict and gate, on one target.

use super::{outcome, runs, safe, test_on, vulnerable};
use crate::common::{Project, assert_close, shared};
use crate::scoring::sarif;

const GATE: [&str; 4] = ["compare", "a", "b", "--gate"];

#[test]
fn identical_runs_cannot_be_told_apart() {
    let project = runs(1..30, 1..30);
    let result = project.json(&["compare", "a", "b", "--strict"], 0);
    assert_eq!((&result["schema"], &result["verdict"]), (&1.into(), &"cannot_tell".into()));
    assert_eq!(outcome(&result, "tpr"), (0, 0, 1.0));
    project.run(&["compare", "a", "a"]).exits(0).says("Cannot tell tool (B) from tool (A): they agree on every case.");
}

#[test]
fn twelve_lost_cases_are_worse_and_fail_only_the_gate() {
    let project = runs(vulnerable(20), vulnerable(8));
    let result = project.json(&GATE, 1);
    assert_eq!(result["verdict"], "worse");
    assert_eq!(outcome(&result, "tpr"), (0, 12, 0.000_488_281_25));
    assert_eq!(test_on(&result, "tpr")["p_adjusted"], 0.000_976_562_5);
    assert_close(&test_on(&result, "tpr")["difference"]["value"], -0.24, 1e-12);
    project
        .run(&["compare", "a", "b", "--details"])
        .exits(0)
        .says("tool (b) is worse than tool (a)")
        .says("0.000488")
        .says("Case39");
    assert_eq!(project.json(&["compare", "b", "a", "--gate"], 0)["verdict"], "better");
    project.run(&["compare", "a", "b", "--format", "junit"]).says(r#"tests="4" failures="3""#);
}

#[test]
fn the_adjusted_p_value_decides() {
    let result = runs(vulnerable(6), []).json(&GATE, 0);
    assert_eq!((outcome(&result, "tpr"), &result["verdict"]), ((0, 6, 0.031_25), &"cannot_tell".into()));
}

#[test]
fn a_small_gain_says_how_many_cases_would_tell() {
    let project = runs(vulnerable(5), vulnerable(8));
    let result = project.json(&GATE, 0);
    assert_eq!((outcome(&result, "tpr"), &test_on(&result, "tpr")["p_adjusted"]), ((3, 0, 0.25), &0.5.into()));
    project.run(&GATE).says("about 320 cases would tell, where this key has 100");
}

#[test]
fn more_of_both_kinds_of_hit_is_a_trade_off() {
    let result = runs([], vulnerable(10).chain(safe(10))).json(&GATE, 1);
    assert_eq!(result["verdict"], "trade_off");
    assert_eq!(outcome(&result, "fpr"), (0, 10, 0.001_953_125));
}

#[test]
fn a_loss_in_one_category_is_named_though_another_makes_up_for_it() {
    let project = runs(vulnerable(12), vulnerable(50).skip(38));
    project.run(&GATE).exits(0).says("gains and losses cancel").says("is worse in sqli");
}

#[test]
fn the_stricter_runs_setting_fails_the_gate_on_one_lost_case() {
    let project = runs(vulnerable(5), vulnerable(30).skip(1));
    project.run(&GATE).exits(0);
    project.run(&["compare", "a", "b", "--strict"]).exits(1).says("loses 1 case.");
    project.write("sastmark.toml", "key = 'key.csv'\n[compare]\nfail_on = 'any_lost_case'\n");
    project.write("tool.sarif", crate::views::flagging([1]));
    project.run(&["score", "--analysis=off", "sastmark.toml", "tool.sarif", "--out", "strict"]).exits(0);
    project.run(&["compare", "strict", "b", "--gate"]).exits(1);
}

#[test]
fn new_strays_cannot_pass_even_on_one_line() {
    let project = Project::new();
    let (expected, old) = (("app.py", 1, &[89][..]), ("old.py", 7, &[79][..]));
    project.write("key.sarif", sarif(&[expected]));
    // Identical findings would count once.
    let cwes: Vec<[u32; 2]> = (1001..=1500).map(|second| [79, second]).collect();
    let on_one_line: Vec<_> = cwes.iter().map(|cwes| ("new.py", 1, &cwes[..])).collect();
    let floods = [on_one_line, (1..=500).map(|line| ("new.py", line, &[79][..])).collect()];
    project
        .write("tool.sarif", sarif(&[expected, old]))
        .run(&["score", "--analysis=off", "key.sarif", "tool.sarif", "--out", "a"])
        .exits(0);
    for flood in floods {
        project.write("tool.sarif", sarif(&[&[expected, old][..], &flood].concat()));
        project.run(&["score", "--analysis=off", "key.sarif", "tool.sarif", "--out", "b"]).exits(0);
        let result = project.json(&GATE, 1);
        assert_eq!((&result["verdict"], outcome(&result, "strays")), (&"worse".into(), (0, 500, 0.5_f64.powi(499))));
    }
}

#[test]
#[ignore = "needs ../shared"]
fn bandit_on_an_older_python_is_worse() {
    let reports =
        ["bandit-1.9.4.json", "bandit-1.9.4-py311-partial.json"].map(|it| shared(&format!("data/owasp/python/{it}")));
    let (project, key) = (Project::new(), shared("data/owasp/keys/expectedresults-0.1.csv"));
    project.run(&["score", "--analysis=off", &key, &reports[0], &reports[1], "--out", "run"]).exits(0);
    assert_eq!(outcome(&project.json(&["compare", "run", "--gate"], 1), "tpr"), (0, 12, 0.000_488_281_25));
    project.run(&["compare", "run"]).says("461 files could not be parsed");
}
