//! Each outcome and alert, and the numbers that follow.

use serde_json::json;

use super::shop::{Found, IN_THE_SITE, PINS, SINK, Shop, assert_verdict, sarif, sarif_of, warns};
use crate::common::assert_close;

#[test]
fn every_case_stays_in_the_denominator() {
    let shop = Shop::new();
    let ids = ["quiet", "noisy", "unstable", "missed", "unanswered", "not_run", "failed", "gone"];
    let mut cases = ids.map(|id| shop.case(id, &["app.py::Orders.find"]));
    cases[3] = cases[3].replace("injection", "path");
    cases[7] = cases[7].replace(&shop.commits[0], &"f".repeat(40));
    shop.project.write("population.toml", cases.concat());
    for id in ids {
        shop.reports(id, [&[SINK], &[SINK], &[], &[], &[], &[]]);
    }
    // The two runs need not match at the same place, and either fixed run raises the alert.
    shop.reports("noisy", [&[SINK], &[IN_THE_SITE], &[], &[SINK], &[], &[]]);
    shop.reports("unstable", [&[], &[SINK], &[], &[], &[], &[]]);
    PINS[..2].iter().for_each(|pin| shop.report("unanswered", pin, &sarif_of(&[], &["other.py"])));
    std::fs::remove_dir_all(shop.project.path("reports/not_run--benign_tip")).unwrap();
    shop.project.write("reports/failed--fixed_b/tool/1.sarif", "{\"version\": \"2.1.0\", \"runs\": [{");

    let score = shop.score(&[], 3);
    let verdicts = [
        ("detected", "quiet after the fix"),
        ("detected", "still flagged after the fix, at app.py:23"),
        ("unstable", "only in some runs (vulnerable_b)"),
        ("missed", "other family"),
        ("unanswered", "no run read a site's file"),
        ("not_run", "benign_tip: not scanned"),
        ("failed", "fixed_b: the scan failed"),
        ("failed", "it has no commit ffff"),
    ];
    for (index, (outcome, reason)) in verdicts.into_iter().enumerate() {
        assert_verdict(&score["cases"][index], outcome, reason);
    }
    let counts = json!({"detected": 2, "unstable": 1, "missed": 1, "unanswered": 1, "not_covered": 0, "not_run": 1,
        "failed": 2, "fixed_alerts": 1, "benign_alerts": 0});
    counts.as_object().unwrap().iter().for_each(|(name, cases)| assert_eq!(score["counts"][name], *cases, "{name}"));
    assert_eq!(
        (&score["metrics"]["recall"]["value"], &score["metrics"]["quiet_recall"]["value"]),
        (&json!(0.25), &json!(0.125))
    );
    assert_close(&score["metrics"]["recall"]["high"], 0.5907, 1e-4);
    assert_eq!((&score["groups"][0]["name"], &score["groups"][1]["name"]), (&json!("injection"), &json!("path")));
    assert_close(&score["groups"][0]["metrics"]["recall"]["value"], 2.0 / 7.0, 1e-12);
    assert!(score["cases"][4]["unanswered"] == true && warns(&score, "gone (vulnerable_a"));
}

#[test]
fn an_unreachable_repository_fails_its_case_alone() {
    let shop = Shop::new();
    let lost = shop.case("lost", &[]).replace("'shop'", "'nowhere'");
    shop.project.write("population.toml", shop.case("one", &[]) + &lost);
    ["one", "lost"].iter().for_each(|id| shop.reports(id, [&[SINK], &[SINK], &[], &[], &[], &[]]));
    let score = shop.score(&[], 3);
    assert_eq!((&score["status"], &score["cases"][0]["outcome"]), (&json!("failed"), &json!("detected")));
    assert_verdict(&score["cases"][1], "failed", "nowhere: cannot reach the repository");
}

#[test]
fn a_benign_alert_is_a_finding_of_the_family_in_a_function_that_had_none() {
    let shop = Shop::new();
    let alerts = |base: &[Found], tip: &[Found]| {
        shop.reports("one", [&[], &[], &[], &[], base, tip]);
        shop.score(&[], 0)["counts"]["benign_alerts"].take()
    };
    assert_eq!(alerts(&[], &[("support.py", 2, 89), ("app.py", 3, 89)]), 1);
    assert_eq!(alerts(&[("support.py", 2, 89)], &[("support.py", 2, 89)]), 1, "the same line, in a new function");
    assert_eq!(alerts(&[("app.py", 3, 89)], &[("app.py", 43, 89)]), 1, "a namesake in another class");
    assert_eq!(alerts(&[("support.py", 2, 89)], &[("support.py", 12, 89)]), 0, "moved down");
    assert_eq!(alerts(&[("other.py", 2, 89)], &[("renamed.py", 2, 89)]), 0, "renamed");
    assert_eq!(alerts(&[("app.py", 3, 22)], &[("app.py", 9, 89)]), 0, "the base had one of another family");
    assert_eq!(alerts(&[("app.py", 3, 89)], &[("app.py", 3, 89)]), 0, "unchanged");
    assert_eq!(alerts(&[], &[("support.py", 2, 22)]), 0, "another family");
}

#[test]
fn stability_is_findings_in_one_run_over_findings_in_either() {
    let (shop, other) = (Shop::new(), ("other.py", 2, 22));
    shop.reports("one", [&[SINK, SINK, other], &[SINK, IN_THE_SITE], &[other], &[other], &[SINK], &[]]);
    let score = shop.score(&[], 0);
    assert_eq!(score["metrics"]["stability"]["value"], 0.5);
    assert_eq!(score["cases"][0]["details"]["stability"]["vulnerable"], json!({"in_one_run": 2, "in_either": 3}));
}

#[test]
fn silence_from_a_file_that_went_unread_is_not_quiet() {
    let shop = Shop::new();
    shop.verdict(&[SINK], &[], &[]);
    PINS[2..4].iter().for_each(|pin| shop.report("one", pin, &sarif_of(&[], &["support.py"])));
    let score = shop.score(&[], 0);
    assert_verdict(&score["cases"][0], "detected", "did not read app.py after the fix");
    assert_eq!(
        (&score["metrics"]["quiet_recall"]["value"], &score["counts"]["fixed_alerts"]),
        (&json!(0.0), &json!(0))
    );
}

#[test]
fn reading_any_changed_file_answers_the_case_but_an_unread_site_is_marked() {
    let shop = Shop::new();
    shop.verdict(&[], &[], &[]);
    PINS[..2].iter().for_each(|pin| shop.report("one", pin, &sarif_of(&[], &["helpers.py"])));
    let case = &shop.score(&[], 0)["cases"][0];
    assert_verdict(case, "missed", "did not read the site's file");
    assert_eq!(case["unanswered"], true);
}

#[test]
fn an_error_in_a_file_of_another_type_leaves_the_case_answered() {
    let shop = Shop::new();
    shop.verdict(&[], &[], &[]);
    let verdict_with_errors_in = |paths: &[&str]| {
        let error = |path: &&str| {
            let place = json!({"physicalLocation": {"artifactLocation": {"uri": path}}});
            json!({"level": "error", "message": {"text": "syntax error"}, "locations": [place]})
        };
        let errors = Vec::from_iter(paths.iter().map(error));
        // A report with errors and no finding at all is a failed scan.
        let mut report = sarif(&[("other.py", 2, 89)]);
        report["runs"][0]["invocations"] = json!([{"executionSuccessful": true, "toolExecutionNotifications": errors}]);
        PINS[..2].iter().for_each(|pin| shop.report("one", pin, &report));
        shop.score(&[], 0)["cases"][0].take()
    };
    let case = shop.case("one", &["app.py::Orders.find"]);
    for population in [case.replace("language = 'python'\n", ""), case] {
        shop.project.write("population.toml", population);
        assert_verdict(&verdict_with_errors_in(&["README.md"]), "missed", "other file");
        assert_verdict(&verdict_with_errors_in(&["app.py", "helpers.py", "tests/test_app.py"]), "unanswered", "app.py");
    }
}

#[test]
fn further_repeats_are_further_runs() {
    let shop = Shop::new();
    shop.verdict(&[SINK], &[], &[]);
    shop.project.write("reports/one--vulnerable_a/tool/2.sarif", sarif(&[]).to_string());
    assert_eq!(shop.score(&[], 0)["cases"][0]["outcome"], "unstable");
}

#[test]
fn an_unknown_family_is_refused_unless_the_suite_defines_it() {
    let shop = Shop::new();
    shop.verdict(&[SINK], &[], &[]);
    shop.project.write("population.toml", shop.case("one", &[]).replace("injection", "sql"));
    shop.project.run(&["score", "population.toml", "reports"]).exits(2).says("case `one`: unknown family `sql`");
    shop.project.write("sastmark.toml", "key = 'population.toml'\n[families]\nsql = [89]\n");
    assert_eq!(shop.project.json(&["score", ".", "reports"], 0)["scanners"][0]["counts"]["detected"], 1);
}

#[test]
fn a_shadow_rule_is_quiet_after_the_fix_only_if_the_flagged_file_was_read() {
    let shop = Shop::new();
    let mut flagged = sarif(&[SINK]);
    flagged["runs"][0]["results"][0]["properties"] = json!({"shadow": true});
    for (read, quiet_recall) in [("app.py", 1.0), ("support.py", 0.0)] {
        shop.reports("one", [&[]; 6]);
        PINS[..2].iter().for_each(|pin| shop.report("one", pin, &flagged));
        PINS[2..4].iter().for_each(|pin| shop.report("one", pin, &sarif_of(&[], &[read])));
        let metrics = &shop.score(&[], 0)["shadow"]["metrics"];
        assert_eq!([&metrics["recall"]["value"], &metrics["quiet_recall"]["value"]], [1.0, quiet_recall], "{read}");
    }
}

#[test]
fn the_analyses_take_no_unread_file_for_quiet() {
    let shop = Shop::new();
    for (other_read, together) in [("app.py", 1.0), ("support.py", 0.0)] {
        shop.reports("one", [&[SINK, ("app.py", 43, 22)], &[SINK], &[], &[], &[], &[]]);
        PINS[2..4].iter().for_each(|pin| shop.report("one", pin, &sarif_of(&[], &["support.py"])));
        for pin in PINS {
            shop.project.write(&format!("reports/one--{pin}/weak/1.sarif"), sarif_of(&[], &[other_read]).to_string());
        }
        let result = shop.project.json(&["score", "population.toml", "reports"], 0);
        let rules = result["analysis"]["scanners"][0]["rules"].as_array().unwrap();
        assert_eq!(Vec::from_iter(rules.iter().map(|rule| rule["change"].as_f64())), [Some(0.0); 2]);
        assert_eq!(result["analysis"]["pairs"][0]["union"]["quiet_recall"]["value"], together, "{other_read}");
    }
}
