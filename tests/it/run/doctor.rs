//! `sastmark doctor`.

use serde_json::Value;

use super::rig::{REPORT, project};
use crate::common::{Project, Ran};

#[track_caller]
pub(super) fn check<'a>(result: &'a Value, name: &str) -> &'a Value {
    let found = result["checks"].as_array().unwrap().iter().find(|check| check["name"] == name);
    found.unwrap_or_else(|| panic!("no check of {name} in {result:#}"))
}

/// Runs with nothing on PATH but the given programs.
fn with_only(project: &Project, programs: &[&str], args: &[&str], code: i32) -> Value {
    let folder = tempfile::tempdir().unwrap();
    for program in programs {
        std::os::unix::fs::symlink(which::which(program).unwrap(), folder.path().join(program)).unwrap();
    }
    let mut command = project.command(&[&["doctor", "--format", "json"], args].concat());
    Ran::from(command.env("PATH", folder.path()).env_remove("SASTMARK_DOCKER")).exits(code).json()
}

#[test]
fn what_nobody_asked_for_may_be_absent() {
    let result = with_only(&Project::new(), &["git"], &[], 0);
    assert_eq!(check(&result, "scanner quick")["state"], "ok");
    assert_eq!(check(&result, "lane docker")["state"], "absent");
    assert_eq!(check(&result, "scanner bandit")["hint"], "install it: pipx install bandit");
}

#[test]
fn git_and_what_was_asked_for_must_work() {
    let project = Project::new();
    for (programs, args, failed) in [
        (&[][..], &[][..], "git"),
        (&["git"], &["--scanner", "bandit"], "scanner bandit"),
        (&["git"], &["--lane", "docker"], "lane docker"),
    ] {
        let result = with_only(&project, programs, args, 1);
        assert_eq!(check(&result, failed)["state"], "failed");
        assert!(check(&result, failed)["hint"].as_str().unwrap().starts_with("install"));
    }
}

#[test]
fn the_suites_scanners_are_tried_on_their_canaries() {
    let canary = "[canary.files]\nbird = ''";
    project(REPORT, canary).run(&["doctor", "--lane", "local"]).exits(0).says("flags its canary");
    project("exit 7", canary).run(&["doctor", "--lane", "local"]).exits(1).says("exited with status 7");
    project("exit 7", "").run(&["doctor", "--lane", "local"]).exits(0).says("not tried: it has no canary");
}

#[test]
fn scanners_are_checked_side_by_side_and_a_log_shows_each_as_it_ends() {
    // Each start waits until there are three, and fails after a minute.
    let meet = r#"here=$(dirname "$0"); echo >> "$here/starts"; tries=0
while [ "$(wc -l < "$here/starts")" -lt 3 ]; do tries=$((tries + 1)); [ $tries -lt 600 ] || exit 7; sleep 0.1; done"#;
    let project = project(&format!("{meet}\n{REPORT}"), "[canary.files]\nbird = ''");
    project.write("b.toml", project.read("mine.toml")).write("c.toml", project.read("mine.toml"));
    let ran = project.run(&["doctor", "--lane", "local", "-s", "mine.toml", "-s", "b.toml", "-s", "c.toml"]).exits(0);
    assert!(ran.stderr.starts_with("checking git, the lanes and the scanners\n"), "{ran:?}");
    assert!(ran.stderr.contains("] scanner b: ok") && ran.stderr.contains("[3/3] scanner"), "{ran:?}");
    assert!(ran.stdout.find("scanner mine") < ran.stdout.find("scanner b"), "{ran:?}");
}
