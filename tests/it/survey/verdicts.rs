//! The sample, its verdicts, and what follows from them.

use serde_json::{Value, json};

use super::{is_flaw, issues, judge, sarif, scanner, shop};
use crate::common::{Project, assert_close};

fn survey(project: &Project, sample: &str) -> Value {
    project.json(&["survey", "shop", "--report", "reports", "--sample", sample], 0)
}

fn sampled(result: &Value) -> Vec<&Value> {
    issues(result).iter().filter(|issue| issue["sampled"] == true).map(|issue| &issue["id"]).collect()
}

fn judge_sample(project: &Project, result: &Value) -> Value {
    judge(project, result, |issue| (issue["sampled"] == true).then(|| is_flaw(issue)))
}

#[test]
fn a_larger_sample_only_adds_issues_and_names_no_scanner() {
    let project = shop();
    let (small, large) = (survey(&project, "20"), survey(&project, "40"));
    assert_eq!((sampled(&small).len(), sampled(&large).len()), (20, 40));
    assert!(sampled(&small).iter().all(|id| sampled(&large).contains(id)));
    for shown in [&["review", "--export", "-"][..], &["review", "--format", "json"], &["review", "--judge", "ada"]] {
        let text = project.run(shown).exits(0).stdout;
        assert!(text.contains("run(request") && ["sharp", "loud", "echo", "noise"].iter().all(|it| !text.contains(it)));
    }
}

#[test]
fn strata_are_weighted_by_their_size() {
    let project = shop();
    let result = judge_sample(&project, &survey(&project, "40"));
    for (name, precision, recall) in [("sharp", 1.0, 1.0), ("loud", 10.0 / 70.0, 1.0 / 3.0), ("echo", 1.0, 1.0 / 3.0)] {
        let metrics = &scanner(&result, name)["metrics"];
        assert_close(&metrics["precision"]["value"], precision, 1e-9);
        assert_close(&metrics["relative_recall"]["value"], recall, 1e-9);
    }
    let loud = &scanner(&result, "loud")["metrics"]["precision"];
    assert!(loud["low"].as_f64() < Some(0.14) && loud["high"].as_f64() > Some(0.2), "{loud}");
    assert_eq!(result["survey"]["targets"][0]["recommendation"]["scanners"], json!(["sharp"]));
    project.run(&["report"]).exits(0).says("Use sharp.");
    project.run(&["verify", "sastmark.out"]).exits(0);
    project.run(&["compare", "sastmark.out:loud", "sastmark.out:sharp"]).exits(0).says("sharp is better than loud");
    project.run(&["compare", "sastmark.out:sharp", "sastmark.out:loud", "--gate"]).exits(1);
}

#[test]
fn each_family_gets_its_share_of_the_sample_and_a_rate_of_its_own() {
    let project = Project::new();
    let of_family = |(cwe, count): (u32, u32)| (1..=count).map(move |n| ("app.py", cwe * 1000 + n, "rule", cwe));
    let found = Vec::from_iter([(78, 70), (79, 30)].into_iter().flat_map(of_family));
    project.write("tool.sarif", sarif(&found));
    let survey = |size: &str| project.json(&["survey", "--report", "tool.sarif", "--sample", size], 0);
    for size in [10, 20, 30] {
        let result = survey(&size.to_string());
        let drawn = issues(&result).iter().filter(|it| it["sampled"] == true && it["family"] == "injection");
        assert_eq!(drawn.count(), size * 7 / 10);
    }
    // Of 23 verdicts, no whole number is 70%.
    let result = judge(&project, &survey("23"), |it| (it["sampled"] == true).then(|| it["family"] == "injection"));
    assert_close(&scanner(&result, "tool")["metrics"]["precision"]["value"], 0.7, 1e-9);
}

#[test]
fn a_review_can_go_beyond_the_sample() {
    let project = shop();
    let result = survey(&project, "10");
    let sheet = project.run(&["review", "--sample", "25", "--export", "-"]).exits(0).stdout;
    let result = judge(&project, &result, |issue| sheet.contains(issue["id"].as_str()?).then(|| is_flaw(issue)));
    assert_eq!(result["survey"]["sample"]["judged"], 25);
    let whole = judge(&project, &result, |issue| Some(is_flaw(issue)));
    let loud = &scanner(&whole, "loud")["metrics"]["precision"];
    ["value", "low", "high"].iter().for_each(|end| assert_close(&loud[end], 1.0 / 7.0, 1e-9));
}

#[test]
fn too_few_true_verdicts_give_no_relative_recall_and_no_recommendation() {
    let project = shop();
    let result = survey(&project, "40");
    let few = &sampled(&result)[..9];
    let result = judge(&project, &result, |issue| (issue["sampled"] == true).then(|| few.contains(&&issue["id"])));
    assert_eq!(scanner(&result, "sharp")["metrics"]["relative_recall"]["value"], Value::Null);
    assert_eq!(result["survey"]["targets"][0]["recommendation"], Value::Null);
    project.run(&["report"]).exits(0).says("No recommendation").says("needs 10 true verdicts, and has 9");
}

#[test]
fn rules_to_switch_off_are_named_though_nothing_is_true() {
    let project = shop();
    judge(&project, &survey(&project, "90"), |_| Some(false));
    project.run(&["report"]).exits(0).says("No scanner is recommended").says("switch off loud's noise (60 issues");
}

#[test]
fn above_five_scanners_the_sample_is_a_plain_one() {
    let project = shop();
    for copy in ["d", "e", "f"] {
        project.write(&format!("reports/{copy}.sarif"), project.read("reports/echo.sarif"));
    }
    let result = judge_sample(&project, &survey(&project, "60"));
    let of_loud = issues(&result).iter().filter(|it| it["sampled"] == true && it["line"].as_u64() > Some(400));
    let (flaws, all) = of_loud.fold((0.0, 0.0), |(flaws, all), issue| (flaws + f64::from(is_flaw(issue)), all + 1.0));
    assert_close(&scanner(&result, "loud")["metrics"]["precision"]["value"], flaws / all, 1e-9);
}

#[test]
fn verdicts_follow_their_lines_through_commits_and_new_scanners() {
    let project = Project::new();
    let survey = |code: &str, reports: &[(&str, &[u32])]| {
        project.write("shop/app.py", code);
        for (name, lines) in reports {
            let found = lines.iter().map(|line| ("app.py", *line, "r", 78));
            project.write(&format!("reports/{name}.sarif"), sarif(&Vec::from_iter(found)));
        }
        survey(&project, "9")
    };
    let verdicts = |result: &Value| Value::from_iter(issues(result).iter().map(|issue| issue["verdict"].clone()));
    let [a, b, c] = ["a", "b", "c"].map(|name| format!("def {name}(x):\n    run(x)\n"));
    let first = survey(&format!("{a}{b}"), &[("one", &[2, 4])]);
    judge(&project, &first, |issue| Some(issue["line"] == 2));

    let moved = survey(&format!("import os\n\n{a}{}", b.replace("    ", "\t")), &[("one", &[4, 6])]);
    assert_eq!(verdicts(&moved), json!(["true", "false_not_attacker"]));
    assert_eq!(issues(&moved)[0]["id"], issues(&first)[0]["id"]);
    let third_above = survey(&format!("{c}{b}{a}"), &[("one", &[2, 4, 6])]);
    assert_eq!(verdicts(&third_above), json!([null, "false_not_attacker", "true"]));
    let rewritten = survey(&format!("{}{b}", a.replace("run(x)", "run(quote(x))")), &[("one", &[2, 4])]);
    assert_eq!(verdicts(&rewritten), json!([null, "false_not_attacker"]));
    let joined = survey(&format!("{a}{b}"), &[("one", &[2, 4]), ("two", &[1]), ("three", &[1])]);
    assert_eq!((verdicts(&joined), &issues(&joined)[0]["line"]), (json!(["true", "false_not_attacker"]), &json!(1)));
}

#[test]
fn a_sheet_with_unknown_ids_is_named_and_loses_no_verdict() {
    let project = shop();
    let result = survey(&project, "5");
    let import = ["review", "--import", "sheet.csv", "--judge", "ada"];
    project.write("sheet.csv", "finding,verdict\nf000000000000,1\n").run(&import).exits(2).says("none of its findings");
    let outside = issues(&result).iter().find(|issue| issue["sampled"] == false).unwrap();
    project.write("sheet.csv", format!("finding,verdict\nf000000000000,1\n{},1\n", outside["id"].as_str().unwrap()));
    project.run(&import).exits(0).says("such as line 2");
    let result = project.json(&["report"], 0);
    assert_eq!(issues(&result).iter().filter(|issue| issue["verdict"] == "true").count(), 1);
}

#[test]
fn verdicts_become_a_partial_key() {
    let project = shop();
    judge(&project, &survey(&project, "90"), |issue| (issue["line"].as_u64() < Some(800)).then(|| is_flaw(issue)));
    for key in ["key.csv", "key.toml"] {
        project.run(&["review", "--export-key", key]).exits(0).says("--partial-key");
        project.run(&["review", "--export-key", key]).exits(2).says("exists");
        let result = project.json(&["score", key, "reports/loud.sarif", "--partial-key"], 0);
        let counts = ["tp", "fp", "fn", "unjudged"].map(|name| result["scanners"][0]["counts"][name].clone());
        assert_eq!(counts, [10, 10, 20, 50].map(Value::from));
        assert!(result["notices"].as_array().unwrap().iter().all(|notice| notice["level"] == "note"), "{result}");
    }
}

#[test]
fn a_survey_of_version_1_keeps_its_ids_its_sample_and_its_verdicts() {
    let project = Project::new();
    project.copy_in("tests/stored/survey-v1", ".");
    let stored: Value = serde_json::from_str(&project.read("run/result.json")).unwrap();
    let fresh = project.json(&["report", "run"], 0);
    let verdicts = Value::from_iter(issues(&fresh).iter().map(|issue| issue["verdict"].clone()));
    assert_eq!(verdicts, json!(["true", null, "false_guarded"]));
    for (old, new) in issues(&stored).iter().zip(issues(&fresh)) {
        assert_eq!([&old["id"], &old["sampled"]], [&new["id"], &new["sampled"]]);
    }
    let key = project.read("run/key/survey.json").replace("\"sastmark_survey\": 1", "\"sastmark_survey\": 2");
    project.write("run/key/survey.json", key).run(&["report", "run"]).exits(2).says("version 2");
}

#[test]
fn a_judge_of_a_script_sees_where_its_input_comes_from() {
    let project = Project::new();
    project.write("shop/view.php", format!("<?php\n$id = $_GET['id'];\n{}readfile($id);\n", "step();\n".repeat(50)));
    project.write("reports/tool.sarif", sarif(&[("view.php", 53, "read", 22)]));
    survey(&project, "1");
    assert_eq!(project.json(&["review"], 0)["findings"][0]["code"][1], json!([2, "$id = $_GET['id'];"]));
}

#[test]
fn a_scanner_that_misses_most_true_issues_is_not_better_for_its_precision_alone() {
    let project = shop();
    let result = survey(&project, "90");
    // Too few for relative recall: `echo` has one of them, and `sharp` all nine.
    judge(&project, &result, |issue| Some((180..360).contains(&issue["line"].as_u64().unwrap())));
    let compared = project.json(&["compare", "sastmark.out:sharp", "sastmark.out:echo"], 0);
    let found = compared["tests"].as_array().unwrap().iter().find(|test| test["metric"] == "true_issues").unwrap();
    assert_eq!((found["difference"]["value"].as_f64(), &found["verdict"]), (Some(-8.0), &json!("worse")));
}

#[test]
fn a_difference_is_exact_once_every_issue_behind_it_is_judged() {
    let project = shop();
    let compare = ["compare", "sastmark.out:loud", "sastmark.out:sharp"];
    let result = judge_sample(&project, &survey(&project, "40"));
    let estimated = project.run(&compare).exits(0).says("<0.0001");
    assert!(!estimated.stdout.contains("exact"), "{estimated:?}");
    assert_eq!(project.json(&compare, 0)["tests"][0]["exact"], Value::Null);

    judge(&project, &result, |issue| Some(is_flaw(issue)));
    let exact = project.run(&compare).exits(0).says("so this is exact for this code");
    let exact = exact.says("precision 14% 100% 86% exact better");
    assert!(!exact.stdout.contains(['[', '<']), "{exact:?}");
    let test = &project.json(&compare, 0)["tests"][1];
    assert_eq!([&test["exact"], &test["p_adjusted"], &test["gained"]], [&json!(true), &json!(0.0), &json!(20)]);
    project.run(&[&compare[..], &["--strict"]].concat()).exits(0).says("--strict checks no more than --gate");
}

#[test]
fn equal_scores_on_a_whole_survey_ask_for_no_more_verdicts() {
    let project = shop();
    project.write("reports/twin.sarif", project.read("reports/sharp.sarif"));
    judge(&project, &survey(&project, "90"), |issue| Some(is_flaw(issue)));
    let ran = project.run(&["compare", "sastmark.out:sharp", "sastmark.out:twin"]).exits(0);
    ran.says("twin scores the same as sharp. All their issues are judged");
}

#[test]
fn an_issue_that_the_second_survey_has_not_judged_is_not_lost() {
    let project = shop();
    judge(&project, &survey(&project, "90"), |issue| Some(is_flaw(issue)));
    std::fs::rename(project.path("sastmark.out"), project.path("whole")).unwrap();
    judge_sample(&project, &survey(&project, "20"));
    let test = &project.json(&["compare", "whole:sharp", "sastmark.out:sharp"], 0)["tests"][0];
    assert_eq!([&test["gained"], &test["lost"], &test["exact"]], [&json!(0), &json!(0), &Value::Null]);
}

#[test]
fn one_true_issue_in_hundreds_is_not_rounded_to_none_and_details_show_every_rule() {
    let project = Project::new();
    let rules = ["r0", "r1", "r2", "r3", "r4", "r5", "r6"];
    let found = (1..=250).map(|n| ("app.py", n * 100, rules[n as usize % rules.len()], 78));
    project.write("tool.sarif", sarif(&Vec::from_iter(found)));
    let result = project.json(&["survey", "--report", "tool.sarif", "--sample", "250"], 0);
    judge(&project, &result, |issue| Some(issue["line"] == 100));
    let rule_rows = |text: &str| text.lines().filter(|line| rules.iter().any(|rule| line.starts_with(rule))).count();
    assert_eq!(rule_rows(&project.run(&["report"]).exits(0).says("tool 0.4%").stdout), 5);
    assert_eq!(rule_rows(&project.run(&["report", "--details"]).exits(0).stdout), 7);
}

#[test]
fn a_true_verdict_in_a_test_file_keeps_its_rule_on_and_is_not_among_the_rules_counts() {
    for (is_true_in_test, always_false) in [(false, 1), (true, 0)] {
        let project = Project::new();
        let own = (1..=8).map(|nth| ("app.py", 20 * nth, "shell", 78));
        project.write("tool.sarif", sarif(&Vec::from_iter(own.chain([("tests/test_app.py", 5, "shell", 78)]))));
        let result = project.json(&["survey", "--report", "tool.sarif"], 0);
        let survey = &judge(&project, &result, |issue| Some(is_true_in_test && issue["class"] == "test"))["survey"];
        assert_eq!([&survey["rules"][0]["judged"], &survey["rules"][0]["judged_true"]], [8, 0]);
        assert_eq!(survey["targets"][0]["always_false"].as_array().unwrap().len(), always_false);
    }
}

#[test]
fn an_interval_has_a_width_while_one_of_its_issues_is_unjudged() {
    let project = shop();
    let result = judge(&project, &survey(&project, "88"), |issue| (issue["sampled"] == true).then(|| is_flaw(issue)));
    let unjudged = issues(&result).iter().filter(|issue| issue["sampled"] != true);
    let names = Vec::from_iter(unjudged.flat_map(|issue| issue["scanners"].as_array().unwrap()));
    assert!(!names.is_empty());
    for name in names {
        let precision = &scanner(&result, name.as_str().unwrap())["metrics"]["precision"];
        assert!(precision["low"].as_f64() < precision["high"].as_f64(), "{name}: {precision}");
    }
}

#[test]
fn an_import_of_a_larger_sample_shows_its_own_totals() {
    let project = shop();
    judge_sample(&project, &survey(&project, "10"));
    let larger = shop();
    let ids = survey(&larger, "14");
    let rows = sampled(&ids).into_iter().map(|id| format!("{},1\n", id.as_str().unwrap()));
    project.write("more.csv", format!("finding,verdict\n{}", String::from_iter(rows)));
    project.run(&["review", "--import", "more.csv", "--judge", "ada"]).exits(0).says("The sample of 14 findings");
}

#[test]
fn a_recommendation_says_that_a_scan_was_partial() {
    let project = shop();
    let mut report: Value = serde_json::from_str(&project.read("reports/sharp.sarif")).unwrap();
    let place = json!({"physicalLocation": {"artifactLocation": {"uri": "app.py"}}});
    let problem = json!({"level": "error", "message": {"text": "Timeout"}, "locations": [place]});
    report["runs"][0]["invocations"] = json!([{"executionSuccessful": true, "toolExecutionNotifications": [problem]}]);
    project.write("reports/sharp.sarif", report.to_string());
    judge_sample(&project, &survey(&project, "90"));
    project.run(&["report"]).exits(0).says("sharp left part of the code unscanned.");
}
