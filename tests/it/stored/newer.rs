//! A file of a newer format version is refused by name.

use regex::Regex;

use super::{POOL, copy_of, stored};
use crate::common::in_checkout;

const RUN_LABELLED: &[&str] = &["run", "labelled", "--scanner", "grep.toml"];

/// The commands that must refuse a stored file, by its path.
fn readers(path: &str) -> Vec<Vec<&str>> {
    let run = path.match_indices('/').nth(1).map(|(end, _)| &path[..end]).unwrap_or_default();
    match Vec::from_iter(path.split('/'))[..] {
        // `report` writes it anew.
        ["runs", _, "result.json"] => vec![vec!["verify", run]],
        ["runs", _, "calls", ..] => vec![vec!["explain", run, "found"]],
        ["runs", _, "key", "sastmark.freeze.json"] => vec![vec!["verify", run]],
        ["runs", ..] => vec![vec!["report", run], vec!["verify", run]],
        ["labelled", _] => vec![RUN_LABELLED.to_vec()],
        // Only a run would read it, which needs the repository. `labelled` has the same format.
        ["fixes", "population.results.jsonl"] => vec![],
        ["fixes", _] => vec![vec!["freeze", "fixes/population.toml"]],
        ["pool", ..] => vec![vec!["pool", "status", POOL]],
        ["key.toml"] => vec![vec!["score", path, "runs/baseline/reports"]],
        ["reserved.json"] => vec![vec!["guard", path, "labelled"]],
        _ => panic!("no command is listed for {path}"),
    }
}

#[test]
fn every_stored_file_that_has_a_version_is_refused_at_the_next() {
    let version = Regex::new(r#"(?m)^(\{.*?| {0,2})("?(?:version|schema|schema_version)"?(?:: ?| = ))1\b"#).unwrap();
    let (project, root) = (stored(), in_checkout("tests/stored/v1"));
    project.write("labelled/code/found.py", "eval(text)\n");
    let (mut tried, mut accepted) = (0, Vec::new());
    for file in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap).filter(|it| it.path().is_file()) {
        let path = file.path().strip_prefix(&root).unwrap().to_str().unwrap();
        let text = project.read(path);
        if !version.is_match(&text) {
            continue;
        }
        project.write(path, &*version.replace(&text, "${1}${2}2"));
        for command in readers(path) {
            let ran = project.run(&command);
            let is_named = ran.stderr.contains(file.file_name().to_str().unwrap());
            tried += 1;
            if ran.code != Some(2) || !is_named || !["version 2", "schema 2"].iter().any(|it| ran.stderr.contains(it)) {
                accepted.push(format!("{path}, by {}: {:?} {:.200}", command[0], ran.code, ran.stderr));
            }
        }
        project.write(path, text);
    }
    assert!(tried > 100, "{tried}");
    assert!(accepted.is_empty(), "{}", accepted.join("\n"));
}

#[test]
fn so_is_each_file_that_the_first_release_did_not_have() {
    let version = Regex::new(r#"("(?:version|sastmark_\w+)": ?)[12]\b"#).unwrap();
    for (set, folder, command) in [
        ("fast", "sources/trees", &["report", "."][..]),
        ("fast", "reports/shop--fixed_a/fast", &["findings", "reports/shop--fixed_a/fast"]),
        ("metered", "run/review/matches", &["report", "run"]),
        ("metered", "pool/records-p1", &["pool", "status", POOL]),
        ("options", "runs/annotations/key", &["report", "runs/annotations"]),
        ("options", "runs/survey/key", &["report", "runs/survey"]),
    ] {
        let project = copy_of(set);
        let name = project.path(folder).read_dir().unwrap().next().unwrap().unwrap().file_name();
        let name = name.to_str().unwrap();
        let path = format!("{folder}/{name}");
        project.write(&path, &*version.replace(&project.read(&path), "${1}9"));
        project.run(command).exits(2).says(name).says("version 9");
    }
}

#[test]
fn so_is_a_cluster_file() {
    let project = stored();
    project.write("sastmark-cluster.toml", "version = 2\nshape = 'new'\n");
    project.run(&["run", "--lane", "kubernetes"]).exits(2).says("sastmark-cluster.toml").says("version 2");
}
