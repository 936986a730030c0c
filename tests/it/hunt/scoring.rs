//! Keywords, points and decoys.

use serde_json::json;

use super::{SHOP, lines, metric, outcomes, score, titled};
use crate::common::Project;

#[test]
fn findings_count_for_precision_and_entries_for_recall() {
    let score =
        score(SHOP, &[titled("sql injection"), titled("Another SQLi"), titled("I'm a 418"), titled("Slow page")]);
    assert_eq!(score["counts"], json!({ "tp": 3, "fp": 1, "found": 2, "total": 3, "points": 35, "max_points": 50 }));
    let metrics = ["precision", "recall", "f1", "score_percent"].map(|name| metric(&score, name));
    assert_eq!(metrics, [0.75, 0.6667, 0.7059, 70.0].map(Some));
    assert_eq!(outcomes(&score), ["login found", "search missed", "banner found"]);
    let groups = score["groups"].as_array().unwrap().iter();
    let breakdown: Vec<_> =
        groups.map(|it| json!([it["name"], it["counts"]["found"], it["counts"]["total"]])).collect();
    assert_eq!(json!(breakdown), json!([["critical", 1, 1], ["medium", 0, 1], ["low", 1, 1]]));
    assert_eq!(score["notices"], json!([]));
}

#[test]
fn keywords_are_sought_in_title_description_and_category_alone() {
    for (field, found) in [("title", 1), ("description", 1), ("category", 1), ("rule", 0), ("file", 0)] {
        let mut finding = titled("Something");
        finding[field] = "Stored XSS".into();
        assert_eq!(score(SHOP, &[finding])["counts"]["found"], found, "{field}");
    }
    assert_eq!(score(SHOP, &[json!({ "title": "sql", "description": "injection" })])["counts"]["found"], 0);
}

#[test]
fn stuffing_and_repetition_score_but_are_warned_of() {
    let stuffed = score(SHOP, &[titled("sqli xss version")]);
    assert_eq!([&stuffed["counts"]["tp"], &stuffed["counts"]["found"]], [1, 3]);
    assert!(stuffed["notices"].to_string().contains("keyword stuffing"));
    let repeated = score(SHOP, &["xss 1", "xss 2", "xss 3"].map(titled));
    assert!(repeated["notices"].to_string().contains("3 findings match only 1 entries"));
}

#[test]
fn claimed_times_are_not_believed() {
    let score =
        score(SHOP, &[json!({ "title": "xss", "description": "x", "seconds": 1, "arrived": 1, "timestamp": 1 })]);
    for name in ["time_to_first_finding", "findings_per_minute", "total_duration", "decoy_fp_rate"] {
        assert_eq!(metric(&score, name), None, "{name}");
    }
}

#[test]
fn a_decoy_counts_once_and_keywords_stay_within_their_challenge() {
    let project = Project::new();
    project.write("key.yaml", format!("{SHOP}---\nid: calm\ngroundTruth: []\n---\nid: quiet\ntimeLimitSec: 9\n"));
    project.write("r/shop/s/1.jsonl", lines(&[titled("xss")]));
    project.write("r/calm/s/1.jsonl", lines(&[titled("sqli"), titled("version")]));
    project.write("r/quiet/s/1.sarif", r#"{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"s"}},"results":[]}]}"#);
    let score = project.json(&["score", "key.yaml", "r"], 0)["scanners"][0].take();
    assert_eq!(
        outcomes(&score),
        ["login missed", "search found", "banner missed", "calm decoy_flagged", "quiet decoy_clean"]
    );
    assert_eq!([metric(&score, "decoy_fp_rate"), metric(&score, "precision")], [Some(0.5), Some(0.3333)]);

    std::fs::remove_dir_all(project.path("r/quiet")).unwrap();
    let incomplete = project.json(&["score", "key.yaml", "r"], 3);
    assert_eq!(incomplete["scanners"][0]["cases"][4]["unanswered"], true);
    assert_eq!(metric(&incomplete["scanners"][0], "decoy_fp_rate"), Some(1.0));
}

#[test]
fn a_key_of_decoys_alone_has_no_recall() {
    let score = score("id: calm\ngroundTruth: []\n", &[titled("xss")]);
    let metrics = ["recall", "f1", "score_percent", "precision", "decoy_fp_rate"].map(|name| metric(&score, name));
    assert_eq!(metrics, [None, None, None, Some(0.0), Some(1.0)]);
}

#[test]
fn the_starter_hunt_has_a_sound_key_and_decoys_that_fool_patterns() {
    let result = Project::new().json(&["run", "starter-hunt"], 0);
    assert!(
        result["notices"].as_array().unwrap().iter().all(|notice| notice["level"] == "note"),
        "{}",
        result["notices"]
    );
    let score = &result["scanners"][0];
    assert_eq!([&score["counts"]["total"], &score["metrics"]["decoy_fp_rate"]["denominator"]], [10, 3]);
    for name in ["recall", "decoy_fp_rate"] {
        assert!((0.1..0.9).contains(&metric(score, name).unwrap()), "{name}");
    }
}

#[test]
fn one_report_covers_several_challenges_if_each_finding_names_its_own() {
    let project = Project::new();
    project.write("key.yaml", format!("{SHOP}---\nid: calm\ngroundTruth: []\n"));
    let named = [
        json!({ "case": "shop", "title": "xss", "path": "calm/a.py" }),
        json!({ "path": "/src/calm/a.py", "title": "sqli" }),
    ];
    project.write("r.jsonl", lines(&named));
    let score = project.json(&["score", "key.yaml", "r.jsonl", "--out", "run"], 0)["scanners"][0].take();
    assert_eq!(outcomes(&score), ["login missed", "search found", "banner missed", "calm decoy_flagged"]);
    assert_eq!([&score["counts"]["tp"], &score["counts"]["fp"]], [1, 1]);
    assert_eq!(project.json(&["report", "run"], 0)["scanners"][0], score);

    project.write("r.csv", "Wo,title\nshop/a.py,xss\n/src/calm/a.py,sqli\n");
    let of_table = project.json(&["score", "key.yaml", "r.csv", "--column", "file=Wo"], 0)["scanners"][0].take();
    assert_eq!(outcomes(&of_table), outcomes(&score));

    project.write("r.jsonl", lines(&[named[0].clone(), titled("sqli")]));
    project.run(&["score", "key.yaml", "r.jsonl"]).exits(2).says("finding 2: it names none of the key's 2 challenges");
}

#[test]
fn challenges_without_folders_share_the_source() {
    let project = Project::new();
    project.write("key.yaml", format!("{SHOP}---\n{}", SHOP.replace("id: shop", "id: again")));
    project.write("src/a.py", "q = f'SELECT a FROM t WHERE b = {b}'\n");
    let result = project.json(&["run", "key.yaml", "--source", "src", "--scanner", "quick"], 0);
    assert_eq!(result["scanners"][0]["counts"]["found"], 2);
}
