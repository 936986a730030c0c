//! T3MP3ST's own keys.

use serde_json::json;

use super::{lines, metric, titled};
use crate::common::{Project, shared, shared_json};

#[test]
#[ignore = "needs ../shared"]
fn the_five_challenges_load_and_echoing_their_tasks_hits_8_of_17_entries() {
    let (key, project) = ("data/origins/t3mp3st/challenges.json", Project::new());
    for challenge in shared_json(key).as_array().unwrap() {
        let tasks = challenge["tasks"].as_array().unwrap().iter();
        let echoed: Vec<_> =
            tasks.map(|task| json!({ "title": task["name"], "description": task["description"] })).collect();
        project.write(&format!("r/{}/echo/1.jsonl", challenge["id"].as_str().unwrap()), lines(&echoed));
    }
    let result = project.json(&["score", &shared(key), "r"], 0);
    let counts = &result["scanners"][0]["counts"];
    assert_eq!([&result["key"]["targets"], &counts["total"], &counts["found"], &counts["max_points"]], [5, 17, 8, 255]);
    let notices = result["notices"].to_string();
    assert!(notices.contains("hits 8 of 17 entries") && notices.contains("can't tell 3 pairs"), "{notices}");
}

#[test]
#[ignore = "needs ../shared"]
fn the_17_ground_truths_load_with_their_two_decoys() {
    let (key, project) = (shared("data/origins/t3mp3st/cve-hunt"), Project::new());
    for sample in std::fs::read_dir(format!("{key}/samples")).unwrap() {
        let id = sample.unwrap().file_name().into_string().unwrap();
        project.write(&format!("r/{id}/s/1.jsonl"), lines(&[titled("An Out-of-Bounds Read")]));
    }
    let score = project.json(&["score", &key, "r"], 0)["scanners"][0].take();
    assert_eq!(score["cases"].as_array().unwrap().len(), 17);
    assert_eq!([&score["counts"]["total"], &score["metrics"]["decoy_fp_rate"]["denominator"]], [15, 2]);
    assert_eq!(metric(&score, "decoy_fp_rate"), Some(1.0));
    let heartbleed = score["cases"].as_array().unwrap().iter().find(|case| case["id"] == "CVE-2014-0160").unwrap();
    assert_eq!([&heartbleed["outcome"], &heartbleed["group"]], ["found", "high"]);
}
