//! `diff --base`, with a scanner that is a script.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use super::rig::{NONE, SCANNER, brief, commit, project};
use crate::common::{Project, Ran};

const DIFF: &[&str] = &["diff", "--base", "main", "--scanner", "grep.toml", "--annotations", "tests"];
const TESTS: &str =
    "# ruleid: shell\nsystem(a)\n# ok: shell\npopen(b)\n# ruleid: eval\neval(c)\n# ruleid: eval\nexec(d)\n";

/// Its last test fails from the start.
pub(super) fn repository() -> Project {
    let project = project("shell system\neval eval\n");
    project.write("tests/a.py", TESTS).write("shop/app.py", "system(x)\neval(y)\npopen(z)\n");
    commit(&project, ".");
    project
}

#[track_caller]
fn gate(project: &Project, code: i32) -> Value {
    project.json(&[DIFF, &["shop", "--gate"]].concat(), code)
}

#[test]
fn a_test_that_already_failed_does_not_fail_the_gate() {
    let diff = gate(&repository(), 0);
    assert_eq!(brief(&diff["tests"]["still_failing"]), ["eval a.py:8"]);
    assert_eq!((&diff["unchanged"], &diff["tests"]["passing"]), (&json!(2), &json!(3)));
}

#[test]
fn a_widened_and_a_deleted_rule_show_in_the_tests_and_in_the_code() {
    let project = repository();
    project.write("rules/all.txt", "shell system|popen\n");
    let diff = gate(&project, 1);
    assert_eq!(brief(&diff["tests"]["newly_failing"]), ["eval a.py:6", "shell a.py:4"]);
    assert_eq!(
        (brief(&diff["new"]), brief(&diff["gone"])),
        (vec!["shell app.py:3".into()], vec!["eval app.py:2".into()])
    );
    assert_eq!((&diff["new"][0]["target"], &diff["new"][0]["code"]), (&json!("shop"), &json!("popen(z)")));
    let comment = project.run(&[DIFF, &["shop", "--format", "markdown"]].concat()).exits(0).stdout;
    let first = "Tests: 2 newly failing, 1 still failing. Real code: 1 new finding and 1 gone, in 1 repository.\n";
    assert!(comment.starts_with(first), "{comment}");
}

#[test]
fn both_sides_are_held_to_the_new_tests() {
    let project = repository();
    project.write("rules/all.txt", "shell system|popen\n");
    project.write("tests/a.py", "import os\n# ruleid: shell\nsystem(a)\n# ruleid: shell\npopen(b)\n");
    let tests = &gate(&project, 0)["tests"];
    assert_eq!(
        (brief(&tests["added"]), brief(&tests["newly_passing"])),
        (vec!["shell a.py:5".into()], vec!["shell a.py:5".into()])
    );
    assert_eq!(brief(&tests["removed"]), ["eval a.py:6", "eval a.py:8", "shell a.py:4"]);
}

#[test]
fn a_failure_that_an_edit_of_the_tests_brings_is_new_though_the_base_fails_it_too() {
    let added = format!("{TESTS}# ruleid: shell\nspawn(e)\n");
    let unmarked = TESTS.replacen("# ruleid: shell\n", "", 1);
    for (tests, failing) in [(added, "shell a.py:10"), (unmarked, "shell a.py:1")] {
        let project = repository();
        project.write("tests/a.py", tests);
        assert_eq!(brief(&gate(&project, 1)["tests"]["newly_failing"]), [failing]);
    }
}

#[test]
fn the_bases_scans_and_the_version_are_kept_between_edits() {
    let project = repository();
    let starts = |rules: &str| {
        project.write("rules/all.txt", rules).write("log", "");
        let mut command = project.command(&[DIFF, &["shop", "--lane", "local", "--format", "json"]].concat());
        let diff = Ran::from(command.env("LOG", project.path("log"))).exits(0).json();
        (["version", "scan"].map(|word| project.read("log").matches(word).count()), brief(&diff["gone"]))
    };
    assert_eq!(starts("shell system\n"), ([1, 4], vec!["eval app.py:2".into()]));
    assert_eq!(starts("eval eval\n"), ([0, 2], vec!["shell app.py:1".into()]));
    project.write("shop/app.py", "\nsystem(x)\n");
    assert_eq!(starts("eval eval\n"), ([0, 3], vec!["shell app.py:2".into()]));
}

#[test]
fn fast_scans_share_the_scanners_starts_and_find_the_same() {
    let project = repository();
    project.write("blog/app.py", "\npopen(q)\n").write("grep.toml", format!("{SCANNER}per_file = true"));
    commit(&project, ".");
    project.write("rules/all.txt", "shell system|popen\n");
    let diff =
        |options: &[&str]| project.run(&[&DIFF[..5], &["shop", "blog", "--format", "json"], options].concat()).exits(0);
    let (apart, fast) = (diff(&[]), diff(&["--fast"]));
    assert_eq!([&apart, &fast].map(|ran| ran.stderr.matches("scanning with").count()), [4, 2]);
    assert_eq!(brief(&fast.json()["new"]), ["shell app.py:2", "shell app.py:3"]);
    assert_eq!(fast.json(), apart.json());
}

#[test]
fn the_scanners_own_code_comes_from_the_base_too() {
    let project = repository();
    project.write("scan.sh", project.read("scan.sh").replace("[ ! -e crash ]", "false"));
    let diff = gate(&project, 3);
    assert_eq!(brief(&diff["gone"]), NONE);
    let sides = diff["failed"].as_array().unwrap().iter().map(|it| json!([it["target"], it["side"]]));
    assert_eq!(Value::from_iter(sides), json!([["shop", "after"], ["the tests", "after"]]));
}

#[test]
fn a_list_names_repositories_and_one_that_is_missing_fails_alone() {
    let (project, other) = (repository(), Project::new());
    let pin = commit(other.write("lib/b.py", "popen(q)\n"), "lib");
    let url = other.path("lib").display().to_string();
    project.write("rules/all.txt", "shell system|popen\neval eval\n");
    project.write("list.txt", format!("# ours\r\n{url}@{pin} # pinned\r\n\r\nfile://{url}-lost@{pin}\r\n"));
    let diff = project.json(&[&DIFF[..5], &["--repos", "list.txt"]].concat(), 3);
    assert_eq!((&diff["new"][0]["target"], &diff["failed"][0]["target"]), (&json!("lib"), &json!("lib-lost")));
}

#[test]
fn each_built_in_list_is_pinned_and_is_the_default_for_its_language() {
    let project = repository();
    let pins = regex::Regex::new(r"(?m)^https://github\.com/[\w.-]+/[\w.-]+@[0-9a-f]{40} ").unwrap();
    for language in ["python", "javascript", "php", "java", "go"] {
        project.write("grep.toml", format!("{SCANNER}languages = ['{language}']"));
        let list =
            std::fs::read_to_string(crate::common::in_checkout(&format!("data/repositories/{language}.txt"))).unwrap();
        assert_eq!(pins.find_iter(&list).count() + 1, list.lines().count());
        // Git may use no protocol but `file`, so nothing is fetched.
        let mut command = project.command(&[&DIFF[..5], &["--format", "json"]].concat());
        let diff = Ran::from(command.env("GIT_ALLOW_PROTOCOL", "file")).exits(3).json();
        assert_eq!(diff["failed"].as_array().unwrap().len(), 2 * (list.lines().count() - 1));
    }
}

#[test]
fn a_scanner_file_that_is_not_committed_yet_runs_the_bases_rules() {
    let project = repository();
    project
        .write("new.toml", SCANNER.replace("\"rules\"", "[\"rules/*.txt\"]"))
        .write("rules/all.txt", "shell system\n");
    project
        .run(&["diff", "--base", "main", "-s", "new.toml", "shop"])
        .exits(0)
        .says("1 finding gone")
        .says("main has no new.toml");
    project.run(&["diff", "--base", "lost", "-s", "new.toml", "shop"]).exits(2).says("no commit `lost`");
    project.write("new.toml", SCANNER.replace("\"rules\"", "[\"rules/*.yaml\"]"));
    project.run(&["diff", "--base", "main", "-s", "new.toml", "shop"]).exits(2).says("`rules/*.yaml` fits no file");
}

#[test]
fn watching_compares_again_on_each_save_and_outlives_a_broken_file() {
    let project = repository();
    let mut child =
        project.command(&[DIFF, &["--watch"]].concat()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (sender, lines) = std::sync::mpsc::channel();
    let streams: [Box<dyn std::io::Read + Send>; 2] =
        [Box::new(child.stdout.take().unwrap()), Box::new(child.stderr.take().unwrap())];
    for stream in streams {
        let sender = sender.clone();
        std::thread::spawn(move || BufReader::new(stream).lines().try_for_each(|line| sender.send(line.unwrap())));
    }
    let sees = |text: &str| {
        let mut next = std::iter::from_fn(|| lines.recv_timeout(std::time::Duration::from_secs(60)).ok());
        next.any(|line| line.contains(text))
    };
    let edits = [
        ("rules/all.txt", "eval eval\n", "Tests: 1 newly failing"),
        ("grep.toml", "command = 1", "error: grep.toml"),
        ("grep.toml", SCANNER, "Tests: 1 newly failing"),
        ("tests/a.py", "# ruleid: eval\neval(c)\n", "Tests: all 1 pass"),
    ];
    let saw_all = sees("Tests: 1 still failing")
        && edits.iter().all(|(file, text, shown)| {
            project.write(file, text);
            sees(shown)
        });
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::INT).unwrap();
    child.wait().unwrap();
    assert!(saw_all);
}

#[test]
fn kept_results_go_after_a_month_without_use() {
    let project = repository();
    let memo = project.path("cache/memo");
    let diff_after = |days: u64, rules: &str| {
        let then = std::time::SystemTime::now() - std::time::Duration::from_secs(days * 24 * 3600);
        for file in std::fs::read_dir(&memo).into_iter().flatten() {
            std::fs::File::open(file.unwrap().path()).unwrap().set_modified(then).unwrap();
        }
        project.write("rules/all.txt", rules).write("log", "");
        let mut command = project.command(&[DIFF, &["shop", "--lane", "local"]].concat());
        Ran::from(command.env("LOG", project.path("log")).env("SASTMARK_CACHE", project.path("cache"))).exits(0);
        project.read("log").matches("scan").count()
    };
    assert_eq!(diff_after(0, "shell system\n"), 4);
    project.write("cache/memo/unused.json", "true");
    assert_eq!(diff_after(29, "eval eval\n"), 2);
    let ages = std::fs::read_dir(&memo).unwrap().map(|file| file.unwrap().metadata().unwrap().modified().unwrap());
    assert_eq!(ages.filter(|used| used.elapsed().is_ok_and(|age| age.as_secs() > 24 * 3600)).count(), 1);
    diff_after(31, "eval eval\n");
    assert!(!memo.join("unused.json").exists());
}

#[test]
fn tests_that_move_to_another_file_are_not_new() {
    let project = repository();
    std::fs::remove_file(project.path("tests/a.py")).unwrap();
    project.write("tests/python/b.py", TESTS);
    let tests = &gate(&project, 0)["tests"];
    assert_eq!(brief(&tests["still_failing"]), ["eval python/b.py:8"]);
    assert_eq!((&tests["added"], &tests["removed"]), (&json!([]), &json!([])));
}

#[test]
fn a_test_that_names_no_rule_is_listed_under_the_rule_that_changed_it() {
    let project = project("shell system\n");
    project.write("tests/a.py", "system(a) # BAD\npopen(b) # OK\n").write("shop/app.py", "x = 1\n");
    commit(&project, ".");
    project.write("rules/all.txt", "pipe popen\n");
    assert_eq!(brief(&gate(&project, 1)["tests"]["newly_failing"]), ["pipe a.py:2", "shell a.py:1"]);
}

#[test]
fn a_scan_that_fails_on_a_bad_rule_gives_the_error_in_its_report() {
    let project = repository();
    let error = json!({"level": "error", "type": "Rule parse error", "message": "Invalid pattern in rule shell"});
    let report = json!({"results": [], "errors": [error], "paths": {"scanned": []}});
    project.write("scan.sh", format!("[ $1 = scan ] || exit 0\necho '{report}' > \"$2\"\nexit 2\n"));
    let reason = gate(&project, 3)["failed"][0]["reason"].to_string();
    assert!(reason.contains("status 2") && reason.contains("Invalid pattern in rule shell"), "{reason}");
}

#[test]
fn a_newly_skipped_rule_loses_its_findings_and_its_tests() {
    let project = repository();
    project.write("grep.toml", format!("{SCANNER}skip_rules = ['eval']\n"));
    let diff = gate(&project, 1);
    assert_eq!([brief(&diff["gone"]), brief(&diff["tests"]["newly_failing"])], [["eval app.py:2"], ["eval a.py:6"]]);
}
