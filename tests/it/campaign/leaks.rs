//! Secrets stay out of run folders and comments, and a scanner's words command nothing.

use serde_json::json;

use super::fixture::{append, case, labelled, write_scanner};
use crate::common::{Project, Ran};

const RUN: [&str; 6] = ["run", "suite", "--scanner", "tool/scanner.toml", "--lane", "local"];
/// Made up.
const PASSED: [(&str, &str); 3] =
    [("GITHUB_PAT", "hush-0123456789"), ("DB_URL", "postgres://app:hush-word@db.test/app"), ("PLAIN", "hush-plain")];

/// Every name and text below a folder.
pub(super) fn everything_in(project: &Project, folder: &str) -> String {
    let files = walkdir::WalkDir::new(project.path(folder)).into_iter().flatten().filter(|it| it.path().is_file());
    files
        .map(|file| format!("{}\n{}\n", file.path().display(), std::fs::read_to_string(file.path()).unwrap()))
        .collect()
}

fn with_secrets(script: &str, format: &str, more_keys: &str) -> (Project, Ran) {
    let project = labelled();
    let keys = "pass_env = ['GITHUB_PAT', 'DB_URL', 'PLAIN']\n\
        env = { API_KEY = 'hush-key-1', LOGIN = 'my-login', PROXY = 'http://me:hush-proxy@proxy.test' }\n";
    append(&project, "tool/scanner.toml", &format!("{keys}{more_keys}"));
    project.write("tool/scan.sh", script);
    let ran = Ran::from(project.command(&[&RUN[..], &["--format", format]].concat()).envs(PASSED));
    (project, ran)
}

#[test]
fn no_secret_reaches_the_run_folder_or_the_comment_of_a_failed_scan() {
    let (project, ran) =
        with_secrets("echo \"$GITHUB_PAT $DB_URL $PLAIN $API_KEY $PROXY\" >&2; exit 1", "markdown", "");
    let (ran, stored) = (ran.exits(3), everything_in(&project, "sastmark.out"));
    assert_eq!(ran.stdout.lines().chain(ran.stderr.lines()).find(|line| line.contains("hush")), None);
    assert_eq!(stored.lines().find(|line| line.contains("hush")), None);
    assert!(stored.contains("[GITHUB_PAT] [DB_URL] [PLAIN] [API_KEY] http://me:[PROXY]@proxy.test"), "{stored}");
}

#[test]
fn the_manifest_holds_no_secret_of_the_scanner_file() {
    let manifest = with_secrets("exit 1", "json", "").0.read("sastmark.out/sastmark-run.json");
    assert_eq!(manifest.lines().find(|line| line.contains("hush")), None);
    assert!(manifest.contains(r#""API_KEY": "[API_KEY]""#), "{manifest}");
}

#[test]
fn secret_env_marks_a_variable_whose_name_does_not_say_so() {
    let (project, ran) = with_secrets("echo \"as $LOGIN\" >&2; exit 1", "markdown", "secret_env = ['LOGIN']\n");
    let (ran, stored) = (ran.exits(3), everything_in(&project, "sastmark.out"));
    assert!(stored.contains("as [LOGIN]") && !format!("{stored}{ran:?}").contains("my-login"), "{stored}");
}

#[test]
fn a_report_that_holds_a_secret_gives_a_warning() {
    let script =
        r#"echo "{\"findings\": [{\"path\": \"Test1.py\", \"cwe\": 95, \"message\": \"$DB_URL $PLAIN\"}]}" > "$1""#;
    with_secrets(script, "json", "").1.exits(0).says("warning: telltale: a report holds the secret in DB_URL, so");
}

#[test]
fn the_password_in_a_repositorys_address_is_not_stored() {
    let project = Project::new();
    write_scanner(&project);
    let (folder, url) = (format!("{}/", project.path("repos").display()), "https://me:hush-word@example.invalid/");
    project.write("population.toml", case(&project, "one", 1, "MIT").replace(&folder, url));
    project.write("gitconfig", format!("[url \"{folder}\"]\ninsteadOf = {url}\n"));
    let mut command = project.command(&[&["run", "population.toml"], &RUN[2..]].concat());
    Ran::from(command.env("GIT_CONFIG_GLOBAL", project.path("gitconfig"))).exits(0);
    assert!(!everything_in(&project, "sastmark.out").contains("hush"));
    project.run(&["verify", "sastmark.out"]).exits(0);
}

/// A project with `tool.json`, a report whose words would command GitHub Actions and GitLab.
fn with_commanding_report() -> Project {
    let project = labelled();
    let words = format!("{} ##[error]b ~label %milestone", "::error::a ".repeat(30));
    let finding = json!({"path": "::error::p.py", "line": 1, "rule": words, "message": words});
    project.write("tool.json", json!({"findings": [finding]}).to_string());
    project
}

#[test]
fn no_output_has_a_workflow_command() {
    let project = with_commanding_report();
    for command in [&["findings", "tool.json"][..], &["score", "suite/key.csv", "tool.json"]] {
        for format in ["table", "csv"] {
            let ran = project.run(&[command, &["--format", format]].concat()).exits(0).says("error::");
            let printed = ran.stdout + &ran.stderr;
            assert_eq!(printed.lines().find(|line| line.trim_start().starts_with("::")), None);
            assert!(!printed.contains("##["), "{printed}");
        }
    }
}

#[test]
fn markdown_has_no_label_or_milestone() {
    with_commanding_report()
        .run(&["score", "suite/key.csv", "tool.json", "--format", "markdown"])
        .exits(0)
        .says("`~label` `%milestone`");
}
