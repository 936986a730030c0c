//! Reruns and quiet changes of a frozen scanner leave a trace.

use serde_json::Value;

use super::fixture::{append, labelled};
use crate::common::{Project, Ran};

const SCANNER: [&str; 5] = ["suite", "--scanner", "tool/scanner.toml", "--lane", "local"];

fn start(project: &Project, command: &str, flags: &[&str], variables: &[(&str, &str)]) -> Ran {
    Ran::from(project.command(&[&[command], &SCANNER[..], flags].concat()).envs(variables.iter().copied())).exits(0)
}

#[test]
fn every_run_of_a_freeze_is_counted_in_every_output() {
    let project = labelled();
    let number = |flags: &[&str]| {
        start(&project, "run", &[flags, &["--format", "json"]].concat(), &[]).json()["run_number"].take()
    };
    assert_eq!(number(&[]), Value::Null);
    start(&project, "freeze", &[], &[]);
    assert_eq!([number(&["--out", "a"]), number(&["--out", "b"]), number(&["--out", "a", "--resume"])], [1, 2, 1]);
    std::fs::remove_dir_all(project.path("b")).unwrap();
    assert_eq!(number(&["--out", "b"]), 3);
    for format in ["table", "markdown", "csv", "junit"] {
        project
            .run(&["report", "b", "--format", format])
            .exits(0)
            .says("run_number")
            .says("This is run 3 of the freeze");
    }
    assert!(project.read("b/report.html").contains("run_number"));
    project.run(&["compare", "a", "b"]).exits(0).says("b has run_number 3");
    project.run(&["verify", "b"]).exits(0);
}

#[test]
fn a_passed_model_is_frozen_and_a_secret_is_not() {
    let names = ["MODEL", "MAX_TOKENS", "GITHUB_PAT", "LOGIN"];
    let marked = "secret_env = ['LOGIN']\n";
    for (changed, keys, is_covered) in
        [("MODEL", "", true), ("MAX_TOKENS", "", true), ("GITHUB_PAT", "", false), ("LOGIN", marked, false)]
    {
        let project = labelled();
        append(&project, "tool/scanner.toml", &format!("pass_env = {names:?}\n{keys}"));
        let frozen = start(&project, "freeze", &[], &names.map(|name| (name, "one")));
        let variables = names.map(|name| (name, if name == changed { "two" } else { "one" }));
        let result = start(&project, "run", &["--format", "json"], &variables).json();
        assert_eq!(result["pre_registered"].is_null(), is_covered, "{changed}");
        assert_eq!(result["exploratory"].to_string().contains("pass_env"), is_covered, "{changed}");
        frozen.says(if keys.is_empty() { "passed: GITHUB_PAT" } else { "passed: GITHUB_PAT, LOGIN" });
    }
}

#[test]
fn freeze_names_the_files_beside_a_script_that_it_does_not_cover() {
    let project = labelled();
    project.write("tool/prompts/ask.txt", "a").write("tool/listed.txt", "b");
    append(&project, "tool/scanner.toml", "files = ['listed.txt']\n");
    start(&project, "freeze", &[], &[]).says("beside the script of `telltale`: prompts/ask.txt. If");
}
