//! An old run keeps the built-in tables that it was made with, and is still held to its numbers.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::stored;
use crate::common::in_checkout;

/// Add each release's set here.
const RELEASED: [&str; 3] = ["2be45e1eb9b68732", "8f3d85935124fc29", "f4ea3c4387c2e0b0"];

#[test]
fn no_released_set_of_tables_is_edited_or_removed() {
    let mut digests = Vec::new();
    for folder in in_checkout("data/released-tables").read_dir().unwrap().map(Result::unwrap) {
        let mut files = BTreeMap::new();
        for file in folder.path().read_dir().unwrap().map(Result::unwrap) {
            let digest = hex::encode(Sha256::digest(std::fs::read(file.path()).unwrap()));
            files.insert(file.file_name().into_string().unwrap(), digest);
        }
        let digest = hex::encode(&Sha256::digest(json!(files).to_string())[..8]);
        assert_eq!(folder.file_name().to_str(), Some(&*digest), "edit data/tables and data/cwe, not a released set");
        digests.push(digest);
    }
    assert_eq!(digests.len(), RELEASED.len());
    assert!(RELEASED.iter().all(|released| digests.iter().any(|digest| digest == released)), "{digests:?}");
}

#[test]
fn a_new_run_of_an_old_freeze_uses_the_frozen_tables() {
    let project = stored();
    project.write("labelled/code/found.py", "eval(text)\n");
    let result = project.json(&["run", "labelled", "--scanner", "grep.toml"], 0);
    assert!(!result["exploratory"].to_string().contains("tables"), "{}", result["exploratory"]);
    let manifest: Value = serde_json::from_str(&project.read("sastmark.out/sastmark-run.json")).unwrap();
    assert_eq!(manifest["setup"]["edition"]["tables"], RELEASED[0]);
}

#[test]
fn each_old_result_verifies_as_it_was_stored_until_a_number_is_edited() {
    for (run, count) in [("labelled", "tp"), ("baseline", "tp"), ("fixes", "detected"), ("pushes", "caught")] {
        let (project, folder) = (stored(), format!("runs/{run}"));
        let verified = project.json(&["verify", &folder], 0);
        assert!(verified["problems"].as_array().unwrap().iter().all(|it| it["gravity"] == "doubt"), "{verified}");

        let file = format!("{folder}/result.json");
        let mut result: Value = serde_json::from_str(&project.read(&file)).unwrap();
        result["scanners"][0]["counts"][count] = json!(7);
        project.write(&file, result.to_string());
        project.run(&["verify", &folder]).exits(1).says(&format!("counts.{count} is 7"));
    }
}

#[test]
fn a_later_correction_is_a_doubt_for_an_old_run_and_no_excuse_for_a_new_one() {
    let project = stored();
    let verify = |run: &str| project.run(&["verify", run]);
    verify("runs/fixes").exits(0).says("correction `benign-gate-without-pair`").says(r#"state is "met""#);
    let old = project.read("runs/fixes/result.json");
    // The correction changes only gates.
    project.write("runs/fixes/result.json", old.replacen(r#""pooled": 2"#, r#""pooled": 9"#, 1));
    verify("runs/fixes").exits(1).says("counts.pooled is 9");

    project.run(&["report", "runs/fixes", "--publish", "--out", "new"]).exits(0);
    verify("new").exits(0);
    let mut result: Value = serde_json::from_str(&project.read("new/result.json")).unwrap();
    result["scanners"][0]["gates"][4]["state"] = json!("met");
    result["sastmark"] = json!("0.0.1");
    project.write("new/result.json", result.to_string());
    verify("new").exits(1).says(r#"state is "met""#);
}

#[test]
fn an_old_run_and_its_key_are_read_without_a_table_that_came_later() {
    let project = crate::common::Project::new();
    let result = json!({"ruleId": "js/prototype-pollution", "properties": {"cwe": [79, 915]}, "message": {"text": "merge"},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": "a.js"}, "region": {"startLine": 1}}}]});
    let report = json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "CodeQL"}}, "results": [result]}]});
    project.write("key.sarif", report.to_string()).write("codeql.sarif", report.to_string());
    let family = |result: Value| {
        let case = &result["scanners"][0]["cases"][0];
        json!([case["group"], case["findings"][0]["family"]])
    };
    let today = project.json(&["score", "key.sarif", "codeql.sarif", "--out", "run"], 0);
    assert_eq!(family(today), json!(["prototype", "prototype"]));

    // The first release's manifests have no edition.
    let mut manifest: Value = serde_json::from_str(&project.read("run/sastmark-run.json")).unwrap();
    manifest["setup"].as_object_mut().unwrap().remove("edition");
    project.write("run/sastmark-run.json", manifest.to_string());
    assert_eq!(family(project.json(&["report", "run"], 0)), json!(["output_encoding", null]));
}

#[test]
fn a_published_run_opens_and_the_log_of_its_freeze_goes_on() {
    let project = super::copy_of("logged");
    let published = project.json(&["report", "published"], 0);
    assert_eq!(published["run_number"], 2);
    assert_eq!(published["scanners"][0]["counts"]["tp"], 1);
    assert_eq!(project.json(&["run", "suite"], 0)["run_number"], 3);
}
