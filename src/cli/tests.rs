//! Every command line and flag that the docs show must exist. `tests/it/docs.rs` runs those that need nothing else.

use std::collections::BTreeSet;
use std::path::Path;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use regex::Regex;

use super::{Cli, help, program};

/// Flags of other programs that the docs name on their own.
const FOREIGN_FLAGS: [&str; 5] = ["--build-arg", "--earlier", "--keep", "--kube-api-qps", "--output-format"];

/// Each page's name and text.
fn pages() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain([root.join("README.md")]).filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages.map(|path| (path.display().to_string(), std::fs::read_to_string(path).unwrap())).collect()
}

/// The first group of each match, with its page.
fn shown(pattern: &str) -> Vec<(String, String)> {
    let pattern = Regex::new(pattern).unwrap();
    let of_page = |(page, text): (String, String)| {
        Vec::from_iter(pattern.captures_iter(&text).map(|found| (page.clone(), found[1].to_owned())))
    };
    pages().into_iter().flat_map(of_page).collect()
}

/// Optional parts are taken, and the first of `a|b`. The line ends at a pipe, a redirection or a comment.
fn parse(line: &str) -> Result<Cli, clap::Error> {
    let words = shlex::split(&line.replace(['[', ']'], "")).unwrap();
    let own = words.iter().take_while(|word| !["|", ">", "&&"].contains(&word.as_str()));
    Cli::try_parse_from(own.map(|word| word.split('|').next().unwrap()))
}

#[test]
fn every_command_line_in_a_code_block_parses() {
    let command = Regex::new(r"(?m)^ *(?:[A-Z_]+=\S+ |.* \| )?(sastmark .*)$").unwrap();
    let of_block = |(page, block): (String, String)| {
        Vec::from_iter(command.captures_iter(&block).map(|found| (page.clone(), found[1].to_owned())))
    };
    let lines: Vec<_> = shown(r"(?ms)^ *```sh\n(.*?)^ *```").into_iter().flat_map(of_block).collect();
    assert!(lines.len() > 30, "{lines:?}");
    for (page, line) in lines {
        assert_eq!(parse(&line).err().map(|error| error.to_string()), None, "{page}: {line}");
    }
}

#[test]
fn every_command_line_in_running_text_parses_but_for_what_it_leaves_out() {
    let lines = shown(r"`(sastmark [^`]+)`");
    assert!(lines.len() > 20, "{lines:?}");
    for (page, line) in lines {
        let error = parse(&line).err().filter(|error| error.kind() != ErrorKind::MissingRequiredArgument);
        assert_eq!(error.map(|error| error.to_string()), None, "{page}: {line}");
    }
}

#[test]
fn every_flag_that_is_named_on_its_own_exists() {
    fn flags(command: &clap::Command) -> BTreeSet<String> {
        let own = command.get_arguments().filter_map(|argument| Some(format!("--{}", argument.get_long()?)));
        own.chain(command.get_subcommands().flat_map(flags)).collect()
    }
    // Building adds `--help`.
    let mut command = Cli::command();
    command.build();
    let (known, named) = (flags(&command), shown(r"`(--[a-z][a-z-]*)"));
    assert!(named.len() > 100, "{named:?}");
    for (page, flag) in named {
        assert!(known.contains(&flag) || FOREIGN_FLAGS.contains(&flag.as_str()), "{page}: {flag}");
    }
}

#[test]
fn every_command_belongs_to_one_job() {
    let mut in_jobs: Vec<&str> = help::JOBS.iter().flat_map(|(_, names)| names.iter().copied()).collect();
    let program = program();
    let mut shown: Vec<&str> =
        program.get_subcommands().filter(|it| !it.is_hide_set()).map(|it| it.get_name()).collect();
    in_jobs.sort_unstable();
    shown.sort_unstable();
    assert_eq!(in_jobs, shown);
}

#[test]
fn every_command_has_examples_that_parse() {
    fn check(command: &clap::Command) {
        let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let lines: Vec<&str> = text.lines().skip(1).map(str::trim).collect();
        assert!(lines.iter().any(|line| line.contains(command.get_name())), "{}: {text}", command.get_name());
        for line in lines {
            assert_eq!(parse(line).err().map(|error| error.to_string()), None, "{line}");
        }
        command.get_subcommands().filter(|it| !it.is_hide_set()).for_each(check);
    }
    check(&program());
}
