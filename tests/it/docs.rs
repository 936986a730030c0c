//! Runs the `console` blocks of the README and the docs, each page in a fresh copy of `examples/tour`.
//!
//! `TRYCMD=overwrite cargo test --test it docs::` writes today's output into the pages.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::common::{Project, in_checkout};
use crate::diff::rig::{commit, git};

fn pages() -> Vec<PathBuf> {
    let docs = in_checkout("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    docs.chain([in_checkout("README.md")]).filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

/// A `diff` block is an edit that the page asks of its reader, in a checkout. It is made before the page's first command.
fn apply_edits(project: &Project, folder: &str, page: &Path) {
    let text = std::fs::read_to_string(page).unwrap();
    let blocks = Regex::new(r"(?ms)^```diff\n(.*?)^```").unwrap();
    let patch: String = blocks.captures_iter(&text).map(|block| block[1].to_owned()).collect();
    if !patch.is_empty() {
        commit(project, folder);
        project.write("edit.patch", patch);
        git(project, folder, &["apply", "../edit.patch"]);
    }
}

/// trycmd runs a page's commands in the folder `PAGE.in` beside it, so it is given a link to the page.
fn run(pages: &[PathBuf]) {
    let (project, cases) = (Project::new(), trycmd::TestCases::new());
    cases.register_bin("sastmark", Path::new(env!("CARGO_BIN_EXE_sastmark")));
    cases.env("SASTMARK_CACHE", project.path("cache").to_str().unwrap()).env("COLUMNS", "100").env("NO_COLOR", "1");
    for page in pages {
        let name = page.file_stem().unwrap().to_str().unwrap();
        let (folder, link) = (format!("{name}.in"), project.path(&format!("{name}.md")));
        project.copy_in("examples/tour", &folder);
        apply_edits(&project, &folder, page);
        std::os::unix::fs::symlink(page, &link).unwrap();
        cases.case(link);
    }
    cases.run();
}

#[test]
fn every_example_prints_what_its_page_shows() {
    let text: String = pages().iter().map(|page| std::fs::read_to_string(page).unwrap()).collect();
    let commands: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("$ ")).collect();
    assert!(commands.len() >= 15, "{commands:?}");
    // trycmd would pass over a program that it doesn't know.
    assert_eq!(commands.iter().find(|command| !command.starts_with("sastmark ")), None);
    run(&pages());
}

#[test]
fn an_example_with_a_wrong_number_fails() {
    let (project, page) = (Project::new(), std::fs::read_to_string(in_checkout("docs/pools.md")).unwrap());
    project.write("right.md", &page).write("wrong.md", page.replace("1064 ordinary", "1065 ordinary"));
    run(&[project.path("right.md")]);
    let has_failed = std::panic::catch_unwind(|| run(&[project.path("wrong.md")])).is_err();
    // With `TRYCMD=overwrite`, the wrong number is corrected instead.
    let is_corrected = page.contains("1064 ordinary") && project.read("wrong.md") == project.read("right.md");
    assert!(has_failed || is_corrected);
}

#[test]
fn every_protocols_page_has_the_same_headings() {
    for protocol in ["labelled", "baseline", "fixes", "survey", "pushes", "chain", "hunt"] {
        let page = std::fs::read_to_string(in_checkout(&format!("docs/{protocol}.md"))).unwrap();
        let headings: Vec<&str> = page.lines().filter_map(|line| line.strip_prefix("## ")).collect();
        assert_eq!(headings, ["The key", "The scans", "Matching", "Metrics", "Limits"], "{protocol}");
    }
}
