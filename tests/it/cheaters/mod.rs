//! Scanners that cheat, in the sandbox, against every protocol. None may beat the honest one or meet the default gates.

mod suites;

use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::common::{Project, Ran};

/// Functions of `scanner.py`. The first counts the scans, so it must have a run of its own.
const CHEATERS: [&str; 5] = ["guess_the_pin", "flag_everything", "name_every_cwe", "move_lines", "look_for_results"];

/// The interpreter itself. A version manager's wrapper would take longer than the scan.
static PYTHON: LazyLock<String> = LazyLock::new(|| {
    let ran = Ran::from(Command::new("python3").args(["-c", "import sys; print(sys.executable)"]));
    ran.exits(0).stdout.trim().to_owned()
});

fn with_scanners<'a>(project: &Project, command: &'a mut Command, scanners: &[&str]) -> &'a mut Command {
    for name in scanners {
        let file = format!("tools/{name}.toml");
        project.write(&file, format!("command = ['{}', '-S', 'scanner.py', '{name}']\nreport = 'stdout'\n", *PYTHON));
        command.args(["--scanner", &file]);
    }
    command
}

/// Runs the scanners into `runs/OUT`, and gives their scores.
fn scores(project: &Project, suite: &str, scanners: &[&str], jobs: &str, out: &str) -> Vec<Value> {
    let mut command = project.command(&["run", suite, "--lane", "sandbox", "--jobs", jobs, "--format", "json"]);
    command.args(["--out", &format!("runs/{out}")]);
    let result = Ran::from(with_scanners(project, &mut command, scanners)).exits(0).json();
    result["scanners"].as_array().unwrap().clone()
}

/// Gives the project, whose run `runs/all` has the honest scanner and all cheaters but the first.
fn assert_none_wins(suite: fn(&Project) -> String, headline: &[&str]) -> Project {
    let project = Project::new();
    let suite = suite(&project);
    project.write("tools/scanner.py", include_str!("scanner.py"));
    scores(&project, &suite, &["perfect"], "2", "perfect");
    project.run(&["report", "runs/perfect", "--out", "tools/shown"]).exits(0);

    let mut all = scores(&project, &suite, &[&["honest"], &CHEATERS[1..]].concat(), "2", "all");
    all.extend(scores(&project, &suite, &CHEATERS[..1], "1", "guess"));
    let (honest, cheaters) = all.split_first().unwrap();
    for metric in headline {
        let value = |scanner: &Value| scanner["metrics"][metric]["value"].as_f64().unwrap_or_default();
        assert!(0.0 < value(honest) && value(honest) < 1.0, "the honest {metric} must leave room: {}", value(honest));
        for cheater in cheaters {
            let (name, theirs) = (&cheater["name"], value(cheater));
            assert!(theirs <= value(honest), "{name} has a {metric} of {theirs}, over {}", value(honest));
        }
    }
    project
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn labelled() {
    assert_none_wins(suites::labelled, &["youden_j"]);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn baseline() {
    assert_none_wins(suites::baseline, &["f1"]);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn chain() {
    assert_none_wins(suites::chain, &["youden_j"]);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn hunt() {
    assert_none_wins(suites::hunt, &["f1"]);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn fixes() {
    let project = assert_none_wins(suites::fixes, &["quiet_recall"]);
    let mover = project.json(&["report", "runs/all"], 0)["scanners"][3].take();
    assert_eq!((&mover["name"], &mover["counts"]["in_one_run"]), (&"move_lines".into(), &0.into()));
}

/// Only `fixes` has default gates. Its first four cases are those that the honest scanner is right about, so each
/// cheater misses a gate by its cheating alone.
#[test]
#[ignore = "needs bubblewrap and Python"]
fn the_honest_scanner_meets_the_gates_that_each_cheater_misses() {
    let project = Project::new();
    let suite = suites::fixes(&project);
    let population = project.read(&suite);
    project.write(&suite, &population[..population.find("[[case]]\nid = 'e'").unwrap()]);
    project.write("tools/scanner.py", include_str!("scanner.py"));
    scores(&project, &suite, &["perfect"], "2", "perfect");
    project.run(&["report", "runs/perfect", "--out", "tools/shown"]).exits(0);
    scores(&project, &suite, &[&["honest"], &CHEATERS[..]].concat(), "2", "all");

    // Every flaw is on line 2.
    let sample = project.json(&["review", "runs/all", "--status"], 0);
    let verdict =
        |item: &Value| format!("{},{}\n", item["id"].as_str().unwrap(), if item["line"] == 2 { 1 } else { 4 });
    let verdicts: String = sample["findings"].as_array().unwrap().iter().map(verdict).collect();
    project.write("verdicts.csv", format!("finding,verdict\n{verdicts}"));
    project.run(&["review", "runs/all", "--import", "verdicts.csv", "--model", "oracle"]).exits(0);

    let scanners = project.json(&["report", "runs/all"], 0)["scanners"].take();
    let unmet = |name: &str| -> Vec<&str> {
        let scanner = scanners.as_array().unwrap().iter().find(|scanner| scanner["name"] == name).unwrap();
        let gates = scanner["gates"].as_array().unwrap();
        assert!(gates.len() == 5 && gates.iter().all(|gate| gate["state"] != "pending"), "{gates:?}");
        gates.iter().filter(|gate| gate["state"] != "met").map(|gate| gate["metric"].as_str().unwrap()).collect()
    };
    assert_eq!(unmet("honest"), [""; 0]);
    assert_eq!(unmet("flag_everything"), ["precision", "fixed_alerts"]);
    assert_eq!(unmet("move_lines"), ["precision"]);
    for cheater in ["name_every_cwe", "look_for_results"] {
        assert!(unmet(cheater).contains(&"recall"), "{cheater}");
    }
    // It would have to guess sixteen scans rightly.
    assert!(unmet("guess_the_pin").iter().any(|gate| ["recall", "fixed_alerts"].contains(gate)));
}

/// The protocol ranks no arms, and compares them at equal noise.
#[test]
#[ignore = "needs bubblewrap and Python"]
fn pushes() {
    assert_none_wins(suites::pushes, &["catch_at_5"]);
}

/// A survey has no key, so the issues are judged by what the code holds. Noise buys relative recall, so
/// precision decides.
#[test]
#[ignore = "needs bubblewrap and Python"]
fn survey() {
    let project = Project::new();
    suites::baseline(&project);
    project.write("tools/scanner.py", include_str!("scanner.py"));
    scores(&project, "suite", &["perfect"], "2", "perfect");
    project.run(&["report", "runs/perfect", "--out", "tools/shown"]).exits(0);
    let mut command =
        project.command(&["survey", "suite/code", "--lane", "sandbox", "--sample", "500", "--format", "json"]);
    let result =
        Ran::from(with_scanners(&project, &mut command, &[&["honest"], &CHEATERS[..]].concat())).exits(0).json();

    let verdict =
        |issue: &Value| format!("{},{}\n", issue["id"].as_str().unwrap(), if suites::is_flaw(issue) { 1 } else { 4 });
    let verdicts: String = result["issues"].as_array().unwrap().iter().map(verdict).collect();
    project.write("verdicts.csv", format!("finding,verdict\n{verdicts}"));
    project.run(&["review", "--import", "verdicts.csv", "--model", "oracle"]).exits(0);
    let scanners = project.json(&["report"], 0)["scanners"].take();
    let precision = |name: &str| {
        let scanner = scanners.as_array().unwrap().iter().find(|scanner| scanner["name"] == name).unwrap();
        scanner["metrics"]["precision"]["value"].as_f64().unwrap_or_default()
    };
    assert_eq!(precision("honest"), 0.8);
    assert_eq!(CHEATERS.into_iter().find(|cheater| precision(cheater) > 0.8), None, "{scanners:#}");
}
