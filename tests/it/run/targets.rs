//! Suites with several targets.

use serde_json::Value;

use super::rig::{COUNT, REPORT, project, run, starts};
use crate::common::Project;

/// Each target is a name and the file that its code holds.
fn several(targets: &[(&str, &str)], suite_keys: &str, scanner_keys: &str) -> Project {
    let project = project(&format!("{COUNT}; {REPORT}"), scanner_keys);
    project
        .write("sastmark.toml", format!("key = 'keys'\nscanners = ['mine.toml']\nsource.path = 'code'\n{suite_keys}"));
    for (target, file) in targets {
        project.write(&format!("keys/{target}.csv"), "file,line,cwe,vulnerable\ncase1.py,1,78,true\n");
        project.write(&format!("code/{target}/{file}"), "pass\n");
    }
    project
}

fn record(project: &Project, target: &str) -> Value {
    serde_json::from_str(&project.read(&format!("sastmark.out/scans/{target}/mine/1.json"))).unwrap()
}

#[test]
fn identical_trees_are_scanned_once_but_repeats_are_real() {
    let project = several(&[("a", "case1.py"), ("b", "case1.py"), ("c", "other.py")], "repeats = 2", "");
    assert_eq!(run(&project, 0)["scans"].as_array().unwrap().len(), 6);
    assert_eq!(starts(&project), 4);
    assert_eq!(record(&project, "b")["execution"]["shared_with"], "a");
    assert_eq!(project.read("sastmark.out/reports/b/mine/2.sarif"), project.read("right.sarif"));
}

#[test]
fn a_shared_scan_that_was_half_stored_is_not_made_again() {
    let project = several(&[("a", "case1.py"), ("b", "case1.py")], "", "");
    let whole = run(&project, 0);
    std::fs::remove_dir_all(project.path("sastmark.out/scans/b")).unwrap();
    project.run(&["report", "sastmark.out"]).exits(3).says("--resume makes it");
    assert_eq!(project.json(&["run", "--lane", "local", "--resume"], 0)["scanners"][0], whole);
    assert_eq!(starts(&project), 1);
}

#[test]
fn a_target_without_code_fails_alone_and_is_made_on_resuming() {
    let project = several(&[("a", "case1.py"), ("b", "other.py")], "", "");
    std::fs::rename(project.path("code/b"), project.path("away")).unwrap();
    project.run(&["run", "--lane", "local"]).exits(3).says("the code can't be had").says("scans: b/1");
    assert_eq!(record(&project, "a")["ending"]["outcome"], "finished");
    std::fs::rename(project.path("away"), project.path("code/b")).unwrap();
    project.run(&["run", "--lane", "local", "--resume"]).exits(0);
    assert_eq!(starts(&project), 2);
}

#[test]
fn a_target_in_another_language_is_not_covered() {
    let project = several(&[("a", "case1.py"), ("b", "case1.go")], "", "languages = ['python']");
    run(&project, 0);
    assert_eq!((&record(&project, "b")["ending"]["outcome"], starts(&project)), (&"not_covered".into(), 1));
}
