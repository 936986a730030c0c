//! A private repository's scan that comes as several report files.

use serde_json::json;

use super::rig::{POOL, Repository, freeze, injection, outcomes};
use crate::common::Project;

#[test]
fn each_file_is_redacted_and_the_scan_is_scored() {
    let project = Project::new();
    let mut repository = Repository::new(&project, "larkspur", &[("old.py", "x\n")]);
    repository.vulnerable(&[("larkspur/a.py", "y\n")], injection("larkspur/a.py"));
    let mut row = repository.row("r", 1);
    row["private"] = json!(true);
    freeze(&project, &[row]);
    let finding = json!({"path": "larkspur/a.py", "line": 1, "cwe": 89});
    project.write("reports/r-v1/hook/1/larkspur.json", json!([finding]).to_string());
    project.write("reports/r-v1/hook/1/other.json", "[]");

    let result = project.json(&["score", POOL, "reports", "--out", "run"], 0);
    assert_eq!(outcomes(&result["scanners"][0]), "caught");
    // The joined files are stored without compression.
    for file in walkdir::WalkDir::new(project.path("run")).into_iter().map(Result::unwrap) {
        let bytes = std::fs::read(file.path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains("larkspur"), "{}", file.path().display());
    }
    project.run(&["verify", "run"]).exits(0);
}
