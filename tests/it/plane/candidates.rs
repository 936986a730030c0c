//! Where candidates come from.

use serde_json::{Value, json};

use super::server::{Server, agrees};
use super::{APP, app, plane, records, scored};
use crate::common::Project;

const STARTER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data/suites/starter/code");

fn listed(project: &Project, args: &[&str]) -> Value {
    project.run(&[&["plane", "--list", "code", "--output", "r.jsonl"], args].concat()).exits(0);
    let records = records(project).into_iter().filter(|record| record.get("rule").is_some());
    records.map(|record| json!([record["line"], record["rule"]])).collect()
}

#[test]
fn sinks_add_to_the_rules_without_repeating_them() {
    let project = Project::new();
    let code = "@app.get('/a')\ndef a(n):\n    q = f'SELECT x FROM t WHERE n = {n}'\n    db.execute(q)\n\ndef b(q):\n    db.execute(q)\n";
    project.write("code/app.py", code);
    let all = json!([[3, "python-sql-composition"], [1, "sink-python-handler"], [7, "sink-python-sql"]]);
    assert_eq!(listed(&project, &[]), all);
    assert_eq!(listed(&project, &["--family", ""]), all);
    assert_eq!(listed(&project, &["--family", "access_control"]), json!([[1, "sink-python-handler"]]));
}

#[test]
fn another_scanners_findings_are_the_candidates() {
    let (project, server) = (app(), Server::new(agrees));
    let finding =
        json!({ "path": "/build/src/app.py", "line": 3, "rule": "B605", "cwe": 78, "message": "a {code} shell" });
    project.write("other.jsonl", format!("{finding}\n{finding}\n"));
    plane(&project, &server, &["--candidates", "other.jsonl"]).exits(0).says("1 candidate");
    assert!(server.calls()[0].question().starts_with("Suspected: a {code} shell (CWE-78)\nFile: app.py\n"));
    let found = &records(&project)[0];
    assert_eq!(json!([found["path"], found["line"], found["rule"], found["score"]]), json!(["app.py", 3, "B605", 0.9]));

    project.write("other.jsonl", "{\"scan\": {\"failure\": \"it crashed\"}}\n");
    plane(&project, &server, &["--candidates", "other.jsonl"]).exits(2).says("a scan that failed");
}

#[cfg(unix)]
#[test]
fn a_report_cannot_send_files_from_outside_the_folder() {
    let (project, server) = (app(), Server::new(agrees));
    project.write("private.py", "hidden = 1\n");
    std::os::unix::fs::symlink("../private.py", project.path("code/link.py")).unwrap();
    let absolute = project.path("private.py");
    let places = [("../private.py", 1), (absolute.to_str().unwrap(), 1), ("link.py", 1), ("app.py", 99), ("app.py", 4)];
    project.write(
        "other.json",
        json!(places.map(|(path, line)| json!({ "path": path, "line": line, "cwe": 78 }))).to_string(),
    );
    plane(&project, &server, &["--candidates", "other.json"]).exits(0).says("1 finding; 3 of 7 tasks");
    assert!(server.calls().iter().all(|call| !call.question().contains("hidden")));
}

#[test]
fn candidates_beyond_the_cap_are_not_completed() {
    let project = app();
    project.write("code/a.py", APP);
    plane(&project, &Server::new(agrees), &["--max-candidates", "1"]).exits(0).says("3 of 4 tasks");
    assert_eq!(scored(&project, 0)["cases"][0]["unanswered"], true);
}

#[test]
fn code_without_candidates_is_clean_but_no_code_is_a_failure() {
    let (project, server) = (Project::new(), Server::new(agrees));
    project.write("code/notes.txt", APP);
    plane(&project, &server, &[]).exits(3).says("it read no file");
    project.write("code/app.py", "x = 1\n");
    plane(&project, &server, &[]).exits(0);
    assert_eq!((&scored(&project, 0)["status"], server.calls().len()), (&json!("complete"), 0));
}

#[test]
fn the_candidates_reach_every_family_of_the_starter_suite() {
    let project = Project::new();
    project.run(&["plane", "--list", STARTER, "--output", "r.jsonl"]).exits(0);
    let result = project.json(&["score", &format!("{STARTER}/../key.csv"), "r.jsonl", "--cwe", "family"], 0);
    let groups = result["scanners"][0]["groups"].as_array().unwrap();
    assert_eq!(groups.iter().filter(|group| group["counts"]["tp"].as_u64() >= Some(5)).count(), 6, "{groups:?}");
}
