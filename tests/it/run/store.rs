//! The run folder.

use serde_json::json;

use super::rig::{REPORT, assert_right, project, record, run, sarif};
use crate::common::{Project, Ran};

#[test]
fn a_record_holds_what_happened() {
    let project =
        project(&format!("echo out; echo err >&2; sleep 0.5; {REPORT}"), "version = ['echo', 'mytool v1.2.3,']");
    assert_eq!(run(&project, 0)["version"], "1.2.3");
    let record = record(&project);
    let execution = &record["execution"];
    assert_eq!(execution["commands"][0][0], "sh");
    assert_eq!(
        [&execution["exit_status"], &execution["stdout"], &execution["stderr"]],
        [&json!(0), &json!("out\n"), &json!("err\n")]
    );
    assert!(record["facts"]["seconds"].as_f64().unwrap() >= 0.25);
    assert_eq!(execution["digests"]["scanner"].as_str().unwrap().len(), 64);
}

#[test]
fn a_record_names_each_secret_in_a_long_report() {
    let keys = r#"env = { A_KEY = 'made-up', B_KEY = 'made-up-longer', C_KEY = 'made"up"too', D_KEY = 'not-there' }"#;
    let project = project(REPORT, keys);
    let report = sarif("case1.py").replace("a shell", r#"made-up-longer made\"up\"too"#);
    // The first two lie across the end of the first 64 KiB.
    let padding = " ".repeat((64 << 10) - report.find("made-up").unwrap() - 3);
    run(project.write("right.sarif", padding + &report), 0);
    assert_eq!(record(&project)["facts"]["secrets_in_report"], json!(["A_KEY", "B_KEY", "C_KEY"]));
}

#[test]
fn a_moved_run_folder_is_scored_again_with_nothing_else() {
    let (project, elsewhere) = (project(REPORT, ""), Project::new());
    let before = run(&project, 0);
    std::fs::rename(project.path("sastmark.out"), elsewhere.path("moved")).unwrap();
    drop(project);
    assert_eq!(elsewhere.json(&["report", "moved"], 0)["scanners"][0], before);
}

#[test]
fn a_folder_of_the_users_is_never_written_to() {
    let project = project(REPORT, "");
    project.write("mine/result.json", "precious");
    for args in
        [&["run", "--lane", "local"][..], &["run", "--lane", "local", "--resume"], &["score", "key.csv", "right.sarif"]]
    {
        for out in ["mine", "mine/result.json"] {
            project.run(&[args, &["--out", out]].concat()).exits(2).says("it is not a run folder");
        }
    }
    assert_eq!(
        (project.read("mine/result.json"), project.path("mine").read_dir().unwrap().count()),
        ("precious".into(), 1)
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_read_only_working_folder_leads_to_another_run_folder() {
    let (project, elsewhere) = (project(REPORT, ""), Project::new());
    let read_only = |flags: &[&str]| {
        let mut command = std::process::Command::new("bwrap");
        command.args(["--dev-bind", "/", "/", "--ro-bind"]).args([project.path(""), project.path("")]);
        command.args([env!("CARGO_BIN_EXE_sastmark"), "run", "--lane", "local"]).args(flags);
        Ran::from(command.current_dir(project.path("")).env("SASTMARK_CACHE", elsewhere.path("cache")))
    };
    read_only(&[]).exits(2).says("hint: give a folder that you can write to with --out");
    run(&project, 0);
    read_only(&[]).exits(2).says("hint: give a folder that you can write to with --out");
    read_only(&["--out", elsewhere.path("out").to_str().unwrap()]).exits(0);
}

#[test]
fn a_new_run_keeps_the_review_folder_and_notes_but_no_old_scan() {
    let project = project(REPORT, "");
    run(&project, 0);
    project.write("sastmark.out/review/sample.csv", "judged").write("sastmark.out/NOTES", "noted");
    project.run(&["run", "--lane", "local", "--scanner", "quick"]).exits(0);
    assert_eq!(project.read("sastmark.out/review/sample.csv") + &project.read("sastmark.out/NOTES"), "judgednoted");
    assert!(!project.path("sastmark.out/reports/source/mine").exists());
}

#[test]
fn a_run_folders_own_files_can_be_scored_into_it() {
    let project = project(REPORT, "");
    run(&project, 0);
    let args =
        ["score", "sastmark.out/key/key.csv", "sastmark.out/reports/source/mine/1.sarif", "--out", "sastmark.out"];
    assert_right(&project.json(&args, 0)["scanners"][0]);
    assert_right(&project.json(&["report", "sastmark.out"], 0)["scanners"][0]);
    project.run(&["run", "--lane", "local", "--resume"]).exits(2).says("not a run");
}

#[test]
fn a_scanners_name_cannot_lead_out_of_the_folder() {
    let project = project(REPORT, "name = '../../../out'");
    assert_right(&run(&project, 0));
    assert_eq!(project.read("sastmark.out/reports/source/%2E.%2F..%2F..%2Fout/1.sarif"), sarif("case1.py"));
}

#[test]
fn newer_and_forged_files_are_refused_by_name() {
    let project = project(REPORT, "");
    run(&project, 0);
    for (file, from, to, message) in [
        ("sastmark-run.json", "\"version\": 1", "\"version\": 2", "sastmark-run.json: it has format version 2"),
        ("scans/source/mine/1.json", "\"version\": 1", "\"version\": 7", "1.json: it has format version 7"),
        ("sastmark-run.json", "key/key.csv", "../key.csv", "lies outside the run folder"),
    ] {
        let file = format!("sastmark.out/{file}");
        let text = project.read(&file);
        project.write(&file, text.replace(from, to)).run(&["report", "sastmark.out"]).exits(2).says(message);
        project.write(&file, text);
    }
}
