//! A fast run gives a full run's verdicts, says what it can't know, and fetches little.

use serde_json::{Value, json};

use super::rig::{Cases, FIXED, FLAWED, outcomes};
use crate::common::Ran;

const UNTOUCHED: (&str, &str) = ("untouched.py", "old()  # FLAG\n");

fn three_cases() -> Cases {
    let mut cases = Cases::new();
    let long = |text: &str| format!("{text}{}", "pass\n".repeat(20));
    cases
        .add("alert", "app.py", [&[("app.py", FLAWED), UNTOUCHED], &[("app.py", FIXED)], &[("new.py", FLAWED)]])
        .add(
            "rename",
            "app.py",
            [
                &[("app.py", &long(FLAWED)), ("old.py", "def f():\n    g()  # FLAG\n"), UNTOUCHED],
                &[("app.py", ""), ("moved.py", &long(&FLAWED.replace("query", "ask")))],
                &[("old.py", ""), ("renamed.py", "def f():\n    g()  # FLAG\n")],
            ],
        )
        .add(
            "missed",
            "app.py",
            [
                &[("app.py", FIXED), UNTOUCHED, ("data.bin", "large")],
                &[("app.py", "pass\n")],
                &[("README.md", "two\n")],
            ],
        );
    cases
}

#[test]
fn alerts_renames_and_empty_pins_get_a_full_runs_verdicts_from_one_start() {
    let cases = three_cases();
    let fast = cases.run_both();
    assert_eq!(outcomes(&fast), "detected detected missed");
    let alerts =
        |name: &str| Vec::from_iter(fast["cases"].as_array().unwrap().iter().map(|it| it["details"][name] == true));
    assert_eq!((alerts("benign_alert"), alerts("fixed_alert")), (vec![true, false, false], vec![false, true, false]));
    assert_eq!(fast["status"], "complete");

    // The fixed `app.py` of one case is the vulnerable one of another, and is scanned once.
    let [files] = &cases.starts()[..] else { panic!("{:?}", cases.starts()) };
    assert_eq!(files.len(), 8, "{files:?}");
    assert!(files.iter().all(|file| file.starts_with("./p") && !file.contains("untouched")), "{files:?}");
    cases.project.run(&["verify", "sastmark.out"]).exits(0);
}

#[test]
fn what_needs_whole_trees_is_absent_and_meets_no_gate() {
    let cases = three_cases();
    let fast = cases.run(&["--fast", "--gate"], 1);
    for metrics in [&fast["metrics"], &fast["groups"][0]["metrics"]] {
        for name in ["precision", "stability", "completion"] {
            assert_eq!(
                (&metrics[name]["value"], &metrics[name]["note"]),
                (&Value::Null, &json!("unknown in a fast run"))
            );
        }
    }
    let state =
        |name: &str| &fast["gates"].as_array().unwrap().iter().find(|gate| gate["metric"] == name).unwrap()["state"];
    assert_eq!([state("precision"), state("completion")], ["not_met", "not_met"]);
    assert_eq!(fast["cases"][2]["reason"], "no finding in the files scanned");
    assert!(!fast.to_string().contains("pending"), "{fast:#}");
    assert!(!fast["notices"].to_string().contains("don't say what it read"), "{fast:#}");
    for format in ["table", "json", "markdown", "csv", "junit"] {
        cases.project.run(&["report", "--format", format]).exits(0).says("fast run");
    }
    assert!(cases.project.read("sastmark.out/report.html").contains("fast run"));
    Ran::from(&mut cases.command(&["--resume"])).exits(2).says("began with --fast");
}

#[test]
fn a_scanner_without_per_file_gets_whole_trees_in_the_same_run() {
    let cases = three_cases();
    cases.project.write("whole.toml", cases.project.read("finder.toml").replace("per_file = true", ""));
    let result =
        Ran::from(&mut cases.command(&["--fast", "-s", "whole.toml"])).exits(0).says("whole gets whole trees").json();
    let [fast, whole] = [&result["scanners"][0], &result["scanners"][1]];
    assert_eq!(super::rig::verdicts(fast), super::rig::verdicts(whole));
    assert_eq!(
        (&fast["metrics"]["completion"]["value"], &whole["metrics"]["completion"]["value"]),
        (&Value::Null, &json!(1.0))
    );
}

/// Whether any repository in the cache holds the file's content.
fn is_fetched(cases: &Cases, repository: &str, path: &str) -> bool {
    let blob = cases.project.git(repository, &["rev-parse", &format!("HEAD:{path}")]);
    let folders = std::fs::read_dir(cases.project.path("cache/git")).unwrap().map(|entry| entry.unwrap().path());
    folders.filter(|folder| folder.is_dir()).any(|folder| {
        let mut git = std::process::Command::new("git");
        git.env("GIT_DIR", folder).args(["cat-file", "-e", &blob]).output().unwrap().status.success()
    })
}

#[test]
fn run_score_and_verify_fetch_no_file_that_they_do_not_read() {
    let cases = three_cases();
    cases.run(&["--out", "full"], 0);
    let score = ["score", "population.toml", "full/reports", "--analysis", "off"];
    let commands = [
        cases.command(&["--fast"]),
        cases.project.command(&score),
        cases.project.command(&["verify", "population.toml"]),
    ];
    for mut command in commands {
        let _ = std::fs::remove_dir_all(cases.project.path("cache"));
        let ran = Ran::from(command.env("SASTMARK_CACHE", cases.project.path("cache")));
        assert!(matches!(ran.code, Some(0 | 1)), "{ran:?}");
        assert!(is_fetched(&cases, "missed", "app.py"), "{ran:?}");
        assert!(!is_fetched(&cases, "missed", "data.bin"), "{ran:?}");
    }
}

#[test]
fn an_absent_image_fails_no_case_and_absent_code_does() {
    let mut cases = Cases::new();
    let fix = [("app.py", FIXED), ("changed.png", "two")];
    let code = [("app.py", FLAWED), ("logo.png", "logo"), ("changed.png", "one")];
    cases.add("shop", "app.py", [&code, &fix, &[("README.md", "two\n")]]);
    cases.run(&["--out", "full"], 0);
    let remove = |file: &str| {
        let blob = cases.project.git("shop", &["rev-parse", &format!("HEAD:{file}")]);
        std::fs::remove_file(cases.project.path(&format!("shop/.git/objects/{}/{}", &blob[..2], &blob[2..]))).unwrap();
    };
    let outcome = |mut command: std::process::Command, code| {
        let _ = std::fs::remove_dir_all(cases.project.path("cache"));
        outcomes(
            &Ran::from(command.env("SASTMARK_CACHE", cases.project.path("cache"))).exits(code).json()["scanners"][0],
        )
    };
    let score = || cases.project.command(&["score", "population.toml", "full/reports", "--format", "json"]);
    ["logo.png", "changed.png"].into_iter().for_each(remove);
    assert_eq!([outcome(score(), 0), outcome(cases.command(&["--fast"]), 0)], ["detected", "detected"]);
    remove("app.py");
    assert_eq!([outcome(score(), 3), outcome(cases.command(&["--fast"]), 3)], ["failed", "failed"]);
}

#[test]
fn a_server_without_filters_sends_whole_commits() {
    let cases = three_cases();
    let root = cases.project.path("");
    let population = cases
        .project
        .read("population.toml")
        .replace("repo = \"", &format!("repo = \"ssh://server.invalid{}", root.display()));
    // The stand-in for ssh runs the server's command here.
    cases.project.write("population.toml", population).write("ssh.sh", "for last; do :; done; exec sh -c \"$last\"\n");
    let mut command = cases.command(&["--fast"]);
    command.env("GIT_SSH_COMMAND", format!("sh {}ssh.sh", root.display())).env("GIT_SSH_VARIANT", "ssh");
    let result = Ran::from(command.env("SASTMARK_CACHE", cases.project.path("cache"))).exits(0).json();
    assert_eq!(outcomes(&result["scanners"][0]), "detected detected missed");
    assert!(is_fetched(&cases, "missed", "data.bin"));
}

#[test]
fn score_finds_the_same_luck_as_a_full_run() {
    let cases = three_cases();
    let luck = |result: Value| result["analysis"]["scanners"][0]["luck"].clone();
    let of_run = luck(Ran::from(&mut cases.command(&[])).exits(0).json());
    assert!(of_run["mean"].is_f64(), "{of_run}");
    assert_eq!(luck(cases.project.json(&["score", "population.toml", "sastmark.out/reports"], 0)), of_run);
}

#[test]
fn score_places_findings_in_their_functions_without_the_analyses() {
    let flawed = format!("{FLAWED}{}", "    pass\n".repeat(30));
    let fixed = format!("{flawed}    check()\n");
    let mut cases = Cases::new();
    cases.add("far", "app.py", [&[("app.py", flawed.as_str())], &[("app.py", fixed.as_str())], &[("new.py", FLAWED)]]);
    let of_run = cases.run(&[], 0);
    assert_eq!(of_run["cases"][0]["details"]["matches"][0]["clauses"], json!(["site"]));
    let scored = cases.project.json(&["score", "population.toml", "sastmark.out/reports", "--analysis", "off"], 0);
    assert_eq!(super::rig::verdicts(&scored["scanners"][0]), super::rig::verdicts(&of_run));
}
