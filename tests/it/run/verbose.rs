//! `--verbose`.

use super::rig::{KEY, REPORT, project};
use crate::common::Ran;

#[test]
fn it_shows_commands_and_decisions_on_standard_error_and_no_secret() {
    let project = project(REPORT, "");
    let scanner = r#"
        command = ["sh", "scan.sh", "{report}", "--token", "first-hidden", "second-hidden", "third-hidden", "a\n::error::"]
        pass_env = ["DATABASE"]
        env.MY_SECRET = "third-hidden"
    "#;
    project.write("mine.toml", scanner);
    let run = |flags: &[&str]| {
        let mut command = project.command(&[&["run", "--lane", "local", "--format", "json"], flags].concat());
        Ran::from(command.env("DATABASE", "second-hidden")).exits(0)
    };
    let verbose = run(&["--verbose"]).says("mine runs in the local lane").says("mine on source: planned as scan");
    let verbose = verbose.says("report.json --token [hidden] [hidden] [hidden] a ::error::").says("Exited(0)");
    assert!(!verbose.stderr.contains("-hidden") && !verbose.stderr.contains("\n::"), "{}", verbose.stderr);
    let quiet = run(&[]);
    assert!(!quiet.stderr.contains("verbose:"), "{}", quiet.stderr);
    assert_eq!(verbose.json()["scanners"][0]["counts"], quiet.json()["scanners"][0]["counts"]);
}

#[test]
fn it_shows_git_calls_without_the_password() {
    let project = project(REPORT, "");
    let commit = "1".repeat(40);
    let url = "https://me:first-hidden@code.invalid/shop";
    project.write("key.csv", KEY).write(
        "sastmark.toml",
        format!("key = 'key.csv'\nscanners = ['mine.toml']\nsource = {{ git = '{url}', commit = '{commit}' }}\n"),
    );
    // Git refuses the protocol, so that nothing is asked of the network.
    let mut command = project.command(&["--verbose", "run", "--lane", "local"]);
    let failed = Ran::from(command.env("GIT_ALLOW_PROTOCOL", "file")).exits(3);
    let failed = failed.says("starting git").says("https://[hidden]@code.invalid/shop");
    assert!(!failed.stderr.contains("first-hidden") && !failed.stderr.contains(" -c "), "{}", failed.stderr);
}

#[test]
fn it_shows_the_freeze_check_the_removed_hints_and_the_steps_of_verify() {
    let project = crate::common::Project::new();
    project.write("code/a.py", "eval(text)  # bug\n").write("code/README.md", "It has a bug.\n");
    project.write("key.csv", "file,line,cwe\na.py,1,95\n");
    project.write("sastmark.toml", "key = 'key.csv'\nsource.path = 'code'\n");
    let verbose = |args: &[&str]| project.run(&[&["--verbose"], args].concat()).exits(0);
    let unfrozen = verbose(&["run", "--no-hints", "--out", "first"]).says("the suite is not frozen");
    unfrozen.says("removed README.md from the copy").says("changed 1 file of the copy");
    project.run(&["freeze", "-s", "quick"]).exits(0);
    verbose(&["run"]).says("checked the freeze record").says("nothing has changed");
    verbose(&["verify", "sastmark.out"]).says("against their digests: 0 faults").says("byte for byte");
}
