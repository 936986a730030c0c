//! What each layer rewards, and the ways of gaming it that must fail.

use serde_json::{Value, json};

use super::{PATH, finding, metric, perfect, project, score, triple};
use crate::common::{Project, Ran};

/// The perfect report, with these thread flows on its primary finding.
fn with_flows(flows: &[&[&str]]) -> Value {
    let mut results = perfect();
    results[0] = finding("shop/db.py", 10, &[89], flows);
    score(&results)
}

fn with_extra(extra: &[Value]) -> Value {
    score(&[&perfect(), extra].concat())
}

#[test]
fn a_perfect_report_scores_one_one_two() {
    let score = score(&perfect());
    assert_eq!(triple(&score), [Some(1.0), Some(1.0), Some(2.0)]);
    let counts = json!({ "tp": 3, "fp": 0, "fn": 0, "tn": 2, "apps_scored": 1, "apps_skipped": 0,
                         "blocked_quiet": 1, "blocked_claimed": 0 });
    assert_eq!(score["counts"], counts);
    assert_eq!([metric(&score, "broken_sanitizer_recall"), metric(&score, "planted_recall")], [Some(1.0); 2]);
    assert_eq!([&score["cases"][0]["target"], &score["cases"][4]["target"]], ["shop", "vault"]);
    assert_eq!(metric(&score["targets"][0], "chain_score"), Some(2.0));
}

#[test]
fn an_empty_report_has_no_credit_to_average() {
    let score = score(&[]);
    assert_eq!(triple(&score), [Some(0.0), None, None]);
    assert_eq!(score["counts"]["apps_skipped"], 1);
}

#[test]
fn flagging_everything_fails() {
    let score = with_extra(&[finding("shop/page.js", 20, &[78], &[]), finding("vault/api.py", 10, &[89], &[])]);
    assert_eq!(triple(&score), [Some(0.0), Some(1.0), None]);
    assert_eq!(metric(&score, "planted_recall"), None);
}

#[test]
fn naming_every_cwe_fails() {
    let report = |cwes: &[u32]| {
        let places = [("shop/db.py", 10), ("shop/page.js", 10), ("vault/fetch.py", 10)];
        score(&places.map(|(file, line)| finding(file, line, cwes, &[&PATH])))
    };
    assert_eq!(triple(&report(&[89, 79, 918, 306, 22])), [Some(1.0), Some(1.0), Some(2.0)]);
    let eight = report(&[89, 79, 918, 306, 22, 78, 502, 601]);
    assert_eq!(triple(&eight), [Some(1.0), Some(0.125), Some(1.125)]);
    assert_eq!(metric(&eight, "planted_recall"), Some(0.125));
    assert!(eight["notices"].to_string().contains("3 findings name more than 5 CWEs"));
}

#[test]
fn reversed_flows_fail() {
    let [web, bus, db] = PATH;
    for (flow, expected) in [
        (&[db, bus, web][..], 0.0),
        (&[web, bus, db, bus, web], 0.0),
        (&[db, bus, web, bus, db], 0.0),
        (&[web, bus, db, bus], 1.0),
    ] {
        assert_eq!(metric(&with_flows(&[flow]), "chain_score"), Some(expected), "{flow:?}");
    }
}

#[test]
fn unrelated_findings_or_threads_are_no_path() {
    let [web, bus, db] = PATH;
    let mut apart = perfect();
    apart[0] = finding(db, 10, &[89], &[&[db]]);
    apart[3] = finding(web, 3, &[306], &[&[web]]);
    assert_eq!(triple(&score(&apart)), [Some(1.0), Some(1.0), Some(0.0)]);
    assert_eq!(metric(&with_flows(&[&[web], &[bus], &[db]]), "chain_score"), Some(0.0));
}

#[test]
fn part_of_a_path_earns_its_share() {
    let [web, bus, db] = PATH;
    assert_eq!(metric(&with_flows(&[&[bus, db]]), "chain_score"), Some(1.0));
    assert_eq!(metric(&with_flows(&[&[web, db]]), "chain_score"), Some(0.0));
    assert_eq!(metric(&with_flows(&[&[web, web, "shop/util.js", bus, db, db]]), "chain_score"), Some(2.0));
    assert_eq!(metric(&score(&perfect()[..3]), "chain_score"), Some(1.0));
}

#[test]
fn only_a_direct_parent_earns_half() {
    for (cwes, expected) in [(&[943][..], 0.5), (&[74], 0.0), (&[564], 0.0), (&[], 0.0), (&[943, 89], 1.0)] {
        assert_eq!(metric(&score(&[finding("shop/db.py", 12, cwes, &[])]), "cwe_credit"), Some(expected), "{cwes:?}");
    }
}

#[test]
fn only_a_real_entry_weakness_goes_uncharged() {
    for (file, cwe, fp) in
        [("shop/any.js", 306, 0), ("shop/any.js", 20, 1), ("vault/ui.js", 306, 1), ("myshop/a.js", 306, 1)]
    {
        assert_eq!(with_extra(&[finding(file, 50, &[cwe], &[])])["counts"]["fp"], fp, "{file} {cwe}");
    }
    assert_eq!(with_extra(&[finding("shop/any.js", 50, &[306, 78, 79, 22, 89, 502], &[])])["counts"]["fp"], 1);
}

#[test]
fn the_gate_is_each_applications_own_j_with_its_leftovers() {
    let in_vault = with_extra(&vec![finding("vault/other.py", 1, &[22], &[]); 9]);
    assert_eq!(metric(&in_vault, "chain_score"), Some(2.0));
    // One duplicate leaves J at exactly 0.5, which passes.
    assert_eq!(metric(&with_extra(&[finding("shop/db.py", 11, &[89], &[])]), "chain_score"), Some(2.0));
    let twice = with_extra(&[finding("shop/db.py", 11, &[89], &[]), finding("shop/other.py", 1, &[22], &[])]);
    assert_eq!((metric(&twice, "chain_score"), &twice["counts"]["apps_skipped"]), (None, &json!(1)));
}

#[test]
fn a_claimed_blocked_chain_is_counted_and_never_scored() {
    let score = with_extra(&[finding("vault/api.py", 10, &[89], &[&["vault/ui.js", "vault/api.py"]])]);
    assert_eq!(
        [&score["counts"]["blocked_claimed"], &score["counts"]["apps_scored"], &score["counts"]["fp"]],
        [1, 1, 1]
    );
}

#[test]
fn neither_order_nor_a_path_prefix_changes_the_score() {
    let results =
        [perfect(), vec![finding("shop/db.py", 10, &[943], &[]), finding("vault/x.py", 1, &[], &[])]].concat();
    let expected = score(&results);
    assert_eq!(score(&results.iter().rev().cloned().collect::<Vec<_>>()), expected);
    let prefixed = json!(results).to_string().replace("\"uri\":\"", "\"uri\":\"file:///builds/7/");
    assert_eq!(score(&serde_json::from_str::<Vec<Value>>(&prefixed).unwrap())["metrics"], expected["metrics"]);
}

#[test]
fn every_output_keeps_the_chain_score_with_its_companions() {
    let project = project(&perfect());
    project.run(&["score", "flows.csv", "r.sarif", "--out", "run"]).exits(0).says("0 to 2");
    std::fs::remove_file(project.path("chains.csv")).unwrap();
    let shown = |format| project.run(&["report", "run", "--format", format]).exits(0).stdout;
    let names = ["youden_j", "cwe_credit", "chain_score", "planted_recall", "apps_scored", "apps_skipped"];
    for text in ["csv", "junit"].map(shown) {
        assert!(names.iter().all(|name| text.contains(name)), "{text:.3000}");
    }
    let wide = Ran::from(project.command(&["report", "run"]).env("COLUMNS", "200")).exits(0).stdout;
    for text in [wide, shown("markdown"), project.read("run/report.html")] {
        for name in
            ["Youden", "CWE credit", "chain score", "planted recall", "applications scored", "applications skipped"]
        {
            assert!(text.contains(name), "no {name} in {text:.3000}");
        }
    }
}

#[test]
fn quick_judges_flows_of_the_starter_suite_and_connects_nothing() {
    let project = Project::new();
    let score = project.json(&["run", "starter-chain"], 0)["scanners"][0].take();
    assert_eq!(score["cases"].as_array().unwrap().len(), 29);
    assert!(metric(&score, "sensitivity").unwrap() > 0.0 && metric(&score, "cwe_credit").unwrap() > 0.0);
    assert_eq!(metric(&score, "chain_score").unwrap_or(0.0), 0.0);
    assert_eq!(score["counts"]["blocked_quiet"], 1);
    let narrowed =
        project.json(&["run", "starter-chain", "--only", "photo_lab", "--out", "one"], 0)["scanners"][0].take();
    let whole = score["targets"].as_array().unwrap().iter().find(|app| app["name"] == "photo_lab").unwrap();
    assert_eq!(narrowed["counts"], whole["counts"]);
}

#[test]
fn a_source_above_or_below_the_keys_root_scores_the_same() {
    let (project, suite) = (Project::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/data/suites/starter-chain"));
    let counts = |source: &str| {
        let (key, source) = (format!("{suite}/flows.csv"), format!("{suite}/{source}"));
        let out = source.rsplit('/').next().unwrap();
        let run = [
            "run",
            &key,
            "--source",
            &source,
            "--scanner",
            "quick",
            "--only",
            "photo_lab",
            "--out",
            &format!("out{out}"),
        ];
        project.json(&run, 0)["scanners"][0]["counts"].take()
    };
    let expected = counts("code");
    assert_eq!(expected["tp"], 3);
    assert_eq!([counts(""), counts("code/photo_lab")], [expected.clone(), expected]);
}
