//! Repositories with an advisory to build pools from, and made-up pools with scored reports.

use serde_json::{Value, json};

use crate::campaign::fixture::{FLAWED, MENDED, Repository};
pub(super) use crate::common::digest;
use crate::common::{Project, Ran};

pub(super) const POOL: &str = "pool/pool-p1.toml";
pub(super) const LEDGER: &str = "pool/usage-p1.jsonl";
pub(super) const WAIVE: &str = "--waive-eligibility";
pub(super) const MIT: &str = "Permission is hereby granted, free of charge, to deal in it without restriction";
pub(super) const GPL: &str = "GNU General Public License, Version 3";

pub(super) fn start<'a>(project: &'a Project, name: &str, licence: &str) -> Repository<'a> {
    let repository = Repository::new(project, name);
    repository.commit(0, &format!("Start {name}"), &[("LICENSE", licence), ("base.py", "A = 0\n")]);
    repository
}

/// A commit that adds a file of so many lines.
pub(super) fn ordinary(repository: &Repository, day: u32, lines: usize) -> String {
    repository.commit(day, "Add constants", &[(&format!("day{day}.py"), &"A = 1\n".repeat(lines))])
}

/// Three ordinary commits, a flaw, its fix, and the advisory `OSV-<name>`. Gives the fix too.
pub(super) fn plain<'a>(project: &'a Project, name: &str, licence: &str) -> (Repository<'a>, String) {
    let repository = start(project, name, licence);
    for day in 1..=3 {
        ordinary(&repository, day, 1);
    }
    repository.commit(10, "Load", &[("app.py", FLAWED)]);
    let fix = repository.commit(100, "Mend", &[("app.py", MENDED)]);
    advise(project, name, &repository.url(), &fix, "2020-06-01");
    (repository, fix)
}

pub(super) fn advise(project: &Project, name: &str, url: &str, fix: &str, day: &str) {
    let advisory = json!({
        "id": format!("OSV-{name}"),
        "published": format!("{day}T10:00:00Z"),
        "affected": [{ "ranges": [{ "type": "GIT", "repo": url, "events": [{ "fixed": fix }] }] }],
        "database_specific": { "cwe_ids": ["CWE-95"] },
    });
    project.write(&format!("osv/{name}.json"), advisory.to_string());
}

/// A clone under another name, with an advisory of its own.
pub(super) fn fork(project: &Project, origin: &Repository, name: &str, fix: &str) -> String {
    let url = project.path(&format!("forks/{name}")).to_str().unwrap().to_owned();
    origin.git(&["clone", "--quiet", ".", &url], 0);
    advise(project, name, &url, fix, "2020-06-01");
    url
}

pub(super) fn build(project: &Project, flags: &[&str]) -> Ran {
    project.run(&[&["pool", "build", "osv", "--format", "json"], flags].concat())
}

pub(super) fn rows(project: &Project, file: &str) -> Vec<Value> {
    toml::from_str::<Value>(&project.read(file)).unwrap()["repository"].as_array().unwrap().clone()
}

/// The advisories of the public rows, sorted.
pub(super) fn advisories(project: &Project, file: &str) -> Vec<String> {
    let mut ids: Vec<_> =
        rows(project, file).iter().filter_map(|row| row["advisory"].as_str().map(String::from)).collect();
    ids.sort();
    ids
}

/// Three slices of ten repositories, each with a vulnerable and an ordinary change between made-up commits.
pub(super) fn made_up() -> Project {
    let change = |kind: &str, at: u32| {
        let [base, head] = [at, at + 1].map(|commit| format!("{commit:040}"));
        let files = json!([{ "path": "a.py", "head_lines": [[1, 1]] }]);
        json!({ "kind": kind, "base": base, "head": head, "files": files, "family": "injection" })
    };
    let changes = [change("vulnerability", 0), change("ordinary", 1)];
    let row = |at: u32| json!({ "id": format!("r{at}"), "slice": at / 10 + 1, "url": format!("../gone{at}"), "changes": changes });
    let pool = json!({ "status": "frozen", "pool": "p1", "repository": Vec::from_iter((0..30).map(row)) });
    let project = Project::new();
    project.write(POOL, toml::to_string(&pool).unwrap());
    project.write("pool/freeze-p1.json", json!({ "freeze_digest": digest(pool) }).to_string());
    project
}

/// Writes a hook's reports on a slice of the made-up pool. Each text has a sign for each of its changes: `x` for a
/// finding, a digit for a finding with that score, `!` for a broken report, and `.` for none.
pub(super) fn report(project: &Project, slice: usize, scanner: &str, vulnerable: &str, ordinary: &str) {
    for (kind, signs) in [("v1", vulnerable), ("o1", ordinary)] {
        for (at, sign) in signs.chars().enumerate() {
            let finding = json!({ "path": "a.py", "line": 1, "rule": "r", "cwe": 89, "score": sign.to_digit(10) });
            let text = match sign {
                '!' => "{\"findings\": [".to_owned(),
                '.' => json!({ "findings": [] }).to_string(),
                _ => json!({ "findings": [finding] }).to_string(),
            };
            project.write(&format!("reports{slice}/r{}-{kind}/{scanner}/1.json", slice * 10 - 10 + at), text);
        }
    }
}

/// Scores a slice's reports into `run<slice>`.
pub(super) fn score(project: &Project, slice: usize, flags: &[&str]) -> Ran {
    let (reports, out, slice) = (format!("reports{slice}"), format!("run{slice}"), slice.to_string());
    let _ = std::fs::remove_dir_all(project.path(&out));
    project.run(&[&["score", POOL, &reports, "--slice", &slice, "--out", &out], flags].concat())
}
