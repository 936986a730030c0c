//! `--help`, and the manual's reference of commands, which is made of it.
//!
//! `TRYCMD=overwrite cargo test --test it views::help` writes `docs/commands.md` anew.

use crate::common::{Project, Ran, in_checkout};

const INTRODUCTION: &str = "\
# Commands

<!-- Generated from the program's help by `TRYCMD=overwrite cargo test --test it views::help`. -->

This page is the program's own help. `-h` prints it for a command, and `--help` adds what each value of a flag means.
The flags for [scoring](#scoring-flags) and the [limits on input](#limits-on-input) are given once, at the end.
";

fn help(project: &Project, command: &[&str], flag: &str) -> String {
    let ran = Ran::from(project.command(command).arg(flag).env("COLUMNS", "100").env("NO_COLOR", "1")).exits(0);
    Vec::from_iter(ran.stdout.lines().map(str::trim_end)).join("\n")
}

/// A heading of the help, with the indented lines under it.
fn part(help: &str, heading: &str) -> Option<String> {
    let mut lines = help.lines().skip_while(|line| *line != heading);
    let first = lines.next()?;
    let body = lines.take_while(|line| line.is_empty() || line.starts_with(' '));
    Some(Vec::from_iter([first].into_iter().chain(body)).join("\n").trim_end().to_owned())
}

/// The commands that a help lists.
fn listed(help: &str) -> Vec<String> {
    let rows = help.lines().take_while(|line| *line != "Options:").filter_map(|line| line.strip_prefix("  "));
    let names = rows.filter(|row| row.starts_with(char::is_lowercase)).map(|row| row.split(' ').next().unwrap());
    names.filter(|name| *name != "help").map(str::to_owned).collect()
}

/// Each command's words and short help, subcommands included.
fn all_helps(project: &Project, command: &[&str]) -> Vec<(String, String)> {
    let own = help(project, command, "-h");
    let inner = listed(&own).into_iter().flat_map(|name| all_helps(project, &[command, &[name.as_str()]].concat()));
    let inner: Vec<_> = inner.collect();
    [(command.join(" "), own)].into_iter().chain(inner).collect()
}

#[test]
fn each_help_ends_with_an_example_and_only_the_long_one_has_the_limits() {
    let project = Project::new();
    let helps = all_helps(&project, &[]);
    assert!(helps.len() > 25 && helps[0].1.contains("Choose scanners for your code:\n  survey"), "{helps:?}");
    for (command, short) in helps {
        let long = help(&project, &Vec::from_iter(command.split_whitespace()), "--help");
        assert!(!short.contains("--max-nesting") && long.contains("--max-nesting"), "{command}");
        for text in [short, long] {
            assert!(text.lines().last().unwrap().starts_with("  sastmark "), "{text}");
        }
    }
}

#[test]
fn the_reference_of_commands_is_the_programs_help() {
    let project = Project::new();
    let mut page = INTRODUCTION.to_owned();
    let mut add = |title: &str, text: &str| page.push_str(&format!("\n## {title}\n\n```text\n{text}\n```\n"));
    for (command, mut text) in all_helps(&project, &[]) {
        if let Some(scoring) = part(&text, "Scoring:") {
            text = text.replace(&scoring, "Scoring:\n  See \"Scoring flags\" below.");
        }
        add(format!("sastmark {command}").trim_end(), &text);
    }
    let long = help(&project, &["report"], "--help");
    add("Scoring flags", &part(&long, "Scoring:").unwrap());
    add("Limits on input", &part(&long, "Limits on input:").unwrap());

    let file = in_checkout("docs/commands.md");
    if std::env::var_os("TRYCMD").is_some_and(|mode| mode == "overwrite") {
        std::fs::write(&file, &page).unwrap();
    }
    let is_current = std::fs::read_to_string(file).unwrap() == page;
    assert!(is_current, "docs/commands.md is out of date; run this test with TRYCMD=overwrite");
}
