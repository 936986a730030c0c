//! A survey that runs its scanners.

use serde_json::{Value, json};

use super::{issues, judge, places, sarif, scanner, shop};
use crate::common::{Project, Ran};

const FLAW: &str = "<?php\nsystem(\"ls \" . $_GET[\"folder\"]);\n";

#[test]
fn with_no_scanner_named_the_installed_presets_that_fit_are_used() {
    let project = Project::new();
    project.write("shop/index.php", FLAW).write("shop/tool.py", "print(1)\n");
    let mut command = project.command(&["survey", "shop", "--lane", "local", "--format", "json"]);
    let ran = Ran::from(command.env("PATH", project.path("no-programs"))).exits(0).says("pipx install bandit");
    assert!(!ran.stderr.contains("gosec"), "{}", ran.stderr);
    assert_eq!(places(&ran.json()), ["index.php:2 quick"]);
}

#[test]
fn folders_commits_and_reports_join_in_one_run_that_resumes() {
    let project = Project::new();
    project.write("blog/index.php", FLAW).write("shop/pay.php", FLAW);
    let commit = crate::diff::rig::commit(&project, "shop");
    let shop = format!("file://{}@{commit}", project.path("shop").display());
    project.write("py.toml", "command = ['false']\nlanguages = ['python']\n");
    let survey = ["survey", "blog", &shop, "--lane", "local", "-s", "quick", "-s", "py.toml"];
    let result = project.json(&survey, 0);
    assert_eq!(places(&result), ["index.php:2 quick", "pay.php:2 quick"]);
    assert!(scanner(&result, "py")["scans"][0]["reason"].as_str().unwrap().starts_with("not covered"));
    project.run(&[&survey[..], &["--resume"]].concat()).exits(0).says("4 of 4 scans are done");

    project
        .write("reports/blog/vendor.sarif", sarif(&[]))
        .write("reports/shop/vendor.sarif", sarif(&[("/ci/pay.php", 1, "r", 78)]));
    let result = project.json(&[&survey[..], &["--report", "reports"]].concat(), 0);
    assert_eq!(places(&result), ["index.php:2 quick", "pay.php:1 quick+vendor"]);
    project.run(&["verify", "sastmark.out"]).exits(0);
}

#[test]
fn a_failed_scanner_has_no_numbers_and_stops_the_recommendation() {
    let project = Project::new();
    project.write("shop/index.php", FLAW).write("broken.toml", "command = ['false']\n");
    let result = project.json(&["survey", "shop", "--lane", "local", "-s", "quick", "-s", "broken.toml"], 3);
    assert_eq!(scanner(&result, "broken")["counts"], json!({}));
    assert_eq!(judge(&project, &result, |_| Some(true))["survey"]["targets"][0]["recommendation"], Value::Null);
    project.run(&["report"]).exits(3).says("scans by broken failed");
}

#[test]
fn the_recommended_scanner_file_runs_without_the_noisy_rule() {
    let project = shop();
    project.write("tools/loud.toml", "command = ['sh', 'scan.sh', '{here}/../reports/loud.sarif', '{report}']\n");
    project.write("tools/scan.sh", "cp \"$1\" \"$2\"\n");
    let result = project.json(&["survey", "shop", "--lane", "local", "-s", "tools/loud.toml"], 0);
    judge(&project, &result, |issue| Some(super::is_flaw(issue)));
    project.run(&["report"]).exits(0).says("loud's noise (60 issues; all 60 judged are false)");
    let file = "sastmark.out/recommended/shop/loud.toml";
    assert_eq!(
        issues(&project.json(&["survey", "shop", "--lane", "local", "-s", file, "--out", "after"], 0)).len(),
        10
    );
}

#[test]
fn a_run_on_code_without_a_case_of_the_key_points_to_the_survey() {
    let project = Project::new();
    project.write("shop/index.php", FLAW);
    for arguments in [&["run", "--source", "shop"][..], &["run", "shop"]] {
        project.run(arguments).exits(2).says("sastmark survey");
    }
    assert!(!project.path("sastmark.out").exists());
}

#[test]
fn a_run_that_replaces_a_survey_says_so_and_keeps_its_verdicts() {
    let project = Project::new();
    project.write("shop/index.php", FLAW);
    let survey = ["survey", "shop", "--lane", "local", "-s", "quick"];
    let run = ["run", "starter", "--lane", "local"];
    let warns = |arguments: &[&str]| {
        project.run(arguments).exits(0).stderr.contains("warning: this replaces the survey in sastmark.out")
    };
    let judged = judge(&project, &project.json(&survey, 0), |_| Some(true));
    assert!(!issues(&judged)[0]["verdict"].is_null());
    assert_eq!([warns(&survey), warns(&run), warns(&run)], [false, true, false]);
    assert_eq!(issues(&project.json(&survey, 0))[0]["verdict"], issues(&judged)[0]["verdict"]);
}
