//! A result starts with its answer, shows what a decision needs, and says each thing once.

use std::fs::File;

use super::{flagging, labelled_key, scored};
use crate::common::{Project, Ran, in_checkout};
use crate::scoring::sarif;

fn first_line(ran: &Ran) -> &str {
    ran.stdout.lines().next().unwrap()
}

fn times(ran: &Ran, text: &str) -> usize {
    let words: Vec<_> = ran.stdout.split_whitespace().chain(ran.stderr.split_whitespace()).collect();
    words.join(" ").matches(text).count()
}

/// Runs the command that a result ends with.
#[track_caller]
fn follow(project: &Project, ran: &Ran) -> Ran {
    let command = ran.stdout.lines().find_map(|line| line.strip_prefix("next ")).expect("no next command");
    let words = shlex::split(command).unwrap();
    project.run(&Vec::from_iter(words[1..].iter().map(String::as_str)))
}

#[test]
fn the_starter_suites_scorecard_fits_in_25_lines() {
    let project = Project::new();
    let ran = Ran::from(project.command(&["run"]).env("COLUMNS", "80")).exits(0);
    assert!(ran.stdout.lines().count() <= 25, "{}", ran.stdout);
    assert!(ran.stdout.lines().all(|line| line.chars().count() <= 80), "{}", ran.stdout);
    assert!(first_line(&ran).starts_with("quick flags 15 of 36 vulnerable cases and 14 of 36 safe ones."));
    assert!(!ran.stdout.contains("youden_j") && !ran.stdout.contains("match rule"), "{}", ran.stdout);
    follow(&project, &ran).exits(0).says("for quick.");
    ran.says("Youden's J").says("Rules with false hits").says("model-labelled").says("in-sample");
    project.run(&["report", "--details"]).exits(0).says("By category").says("match rule").says("Youden's J: youden_j");
}

#[test]
fn every_command_that_shows_a_result_takes_details() {
    let project = scored(8);
    project.write("code/a.py", "eval(input())\n");
    for command in [
        &["run", "--out", "starter"][..],
        &["score", "key.csv", "keen.sarif"],
        &["report", "out"],
        &["compare", "out"],
        &["survey", "code", "--scanner", "quick", "--out", "survey"],
    ] {
        project.run(command).exits(0).says("--details");
        assert_eq!(times(&project.run(&[command, &["--details"]].concat()).exits(0), "--details"), 0, "{command:?}");
    }
    let markdown = |flags: &[&str]| project.run(&[&["report", "out", "--format", "markdown"], flags].concat()).stdout;
    assert!(markdown(&[]).contains("<summary>Counts") && markdown(&["--details"]).contains("### Counts"));
}

#[test]
fn several_scanners_lead_to_their_comparison() {
    let project = scored(40);
    let ran = project.run(&["report", "out"]).exits(0);
    assert!(first_line(&ran).starts_with("keen leads on Youden's J with 100%"), "{ran:?}");
    follow(&project, &ran).exits(0).says("meek is worse than keen");
}

#[test]
fn a_match_rule_is_shown_where_it_is_not_the_protocols_own() {
    scored(4)
        .run(&["report", "out", "--cwe", "any"])
        .exits(0)
        .says("match rule default: the case's file, any weakness");
}

#[test]
fn a_failed_gate_is_the_headline_and_is_named_once() {
    let project = Project::new();
    project.write("key.csv", labelled_key(1000)).write("tool.sarif", flagging((1..=1000).step_by(2).skip(51)));
    project.write("sastmark.toml", "key = 'key.csv'\n[gates]\npooled_tpr = { min = 0.9 }\nfp = { max = 0 }\n");
    let ran = project.run(&["score", ".", "tool.sarif", "--gate", "--analysis=off"]).exits(1);
    assert!(first_line(&ran).starts_with("tool fails 1 of 2 gates."), "{ran:?}");
    assert_eq!(times(&ran, "pooled true-positive rate"), 1);
    ran.says("pooled true-positive rate at least 90% not met (89.8%)");
}

#[test]
fn a_comparisons_failed_gate_is_its_headline() {
    let project = Project::new();
    project.write("key.csv", labelled_key(100)).write("old.sarif", flagging([1, 3])).write("new.sarif", flagging([1]));
    project.run(&["score", "key.csv", "old.sarif", "new.sarif", "--out", "run"]).exits(0);
    let strict = project.run(&["compare", "run", "--strict"]).exits(1);
    assert_eq!(first_line(&strict), "The gate is not met: new loses 1 case.");
    assert_eq!(times(&strict, "not met"), 1);
    follow(&project, &strict).exits(0).says("Case3: true positive for old; false negative for new.");
    assert!(first_line(&project.run(&["compare", "run", "--gate"]).exits(0)).starts_with("Cannot tell new from old"));
}

#[test]
fn a_key_without_cases_is_not_said_to_need_more() {
    let project = Project::new();
    project.write("key.sarif", sarif(&[])).write("old.sarif", sarif(&[]));
    project.write("new.sarif", sarif(&[("a.py", 1, &[89])]));
    project.run(&["score", "key.sarif", "old.sarif", "new.sarif", "--out", "run"]).exits(0);
    assert!(project.json(&["compare", "run"], 0)["pairs"][0]["cases_needed"].is_null());
    project.run(&["compare", "run"]).says("the difference may be chance.").says("A stray is a false positive that");
}

#[test]
fn a_score_that_is_undefined_does_not_hold_under_other_match_rules() {
    let project = Project::new();
    project.write("key.csv", labelled_key(1)).write("tool.sarif", flagging([1]));
    let ran = project.run(&["score", "key.csv", "tool.sarif", "--details"]).exits(0);
    assert_eq!([times(&ran, "stays"), times(&ran, "other match rule")], [0, 0], "{ran:?}");
    ran.says("These cases leave Youden's J undefined.");
}

#[test]
fn a_warning_is_printed_once_and_also_reaches_whoever_saves_the_result() {
    const WARNING: &str = "NO FINDING LANDS";
    let project = Project::new();
    project.write("key.csv", labelled_key(4)).write("one.sarif", flagging([9])).write("two.sarif", flagging([9]));
    let score = ["score", "key.csv", "one.sarif", "two.sarif", "--out", "run"];
    assert_eq!(times(&project.run(&score).exits(0), WARNING), 1);
    assert_eq!(times(&project.run(&["compare", "run"]).exits(0), WARNING), 1);
    assert_eq!(project.run(&[&score[..], &["--format", "json"]].concat()).stderr.matches(WARNING).count(), 1);

    let saved = Ran::from(project.command(&score).stdout(File::create(project.path("saved")).unwrap()));
    assert_eq!(times(&saved, WARNING), 1);
    let log = File::create(project.path("log")).unwrap();
    Ran::from(project.command(&score).stdout(log.try_clone().unwrap()).stderr(log)).exits(0);
    assert_eq!(project.read("log").matches(WARNING).count(), 1);
}

#[test]
fn a_git_error_is_printed_once_and_the_run_says_how_to_go_on() {
    let project = Project::new();
    let source = format!("[source]\ngit = '{}'\ncommit = '{}'\n", project.path("gone").display(), "a".repeat(40));
    project.write("key.csv", labelled_key(2)).write("sastmark.toml", format!("key = 'key.csv'\n{source}"));
    let run = ["run", "-s", "quick", "-s", "control", "--repeats", "2"];
    let ran = project.run(&run).exits(3);
    assert!(first_line(&ran).starts_with("The result is incomplete"), "{ran:?}");
    assert_eq!(times(&ran, "does not appear to be a git repository"), 1, "{ran:?}");
    ran.says(&format!("sastmark {} --resume", run.join(" ")));
}

#[test]
fn a_git_error_that_many_cases_share_is_printed_once() {
    let project = Project::new();
    let (repository, [vulnerable, fixed]) = (project.path("gone"), ["a", "b"].map(|digit| digit.repeat(40)));
    let case = |id: &str| {
        format!(
            "[[case]]\nid = '{id}'\nrepo = '{}'\nlicense = 'MIT'\nlanguage = 'python'\nfamily = 'injection'\n\
             vulnerable = '{vulnerable}'\nfixed = '{fixed}'\nsites = ['app.py::load']\n",
            repository.display()
        )
    };
    project.write("population.toml", format!("schema_version = 1\n{}{}", case("one"), case("two")));
    for command in ["verify", "run"] {
        let ran = project.run(&[command, "population.toml"]).exits(3);
        assert_eq!(times(&ran, "does not appear to be a git repository"), 1, "{ran:?}");
    }
}

#[test]
fn no_message_has_a_plural_in_brackets() {
    let plural = regex::Regex::new(r#""[^"]*[a-z]\((s|es)\)[ ,.;:"]"#).unwrap();
    let files = walkdir::WalkDir::new(in_checkout("src")).into_iter().map(Result::unwrap);
    for file in files.filter(|file| file.path().extension().is_some_and(|it| it == "rs")) {
        let text = std::fs::read_to_string(file.path()).unwrap();
        assert_eq!(text.lines().find(|line| plural.is_match(line)), None, "{:?}: use `counted`", file.path());
    }
}

#[test]
fn a_command_that_scans_nothing_is_not_offered_for_resuming() {
    let project = Project::new();
    let crashed = r#"{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "t"}}, "results": [],
        "invocations": [{"executionSuccessful": false}]}]}"#;
    project.write("key.csv", labelled_key(2)).write("crashed.sarif", crashed);
    let ran = project.run(&["score", "key.csv", "crashed.sarif", "--out", "run"]).exits(3);
    assert!(!ran.stdout.contains("--resume"), "{ran:?}");
}

#[test]
fn findings_as_markdown_start_with_no_empty_heading() {
    let project = Project::new();
    project.write("tool.csv", "rule,path,line\nshell,a.py,1\n");
    let ran = project.run(&["findings", "tool.csv", "--format", "markdown"]).exits(0);
    assert!(ran.stdout.trim_start().starts_with("### tool.csv\n"), "{ran:?}");
}
