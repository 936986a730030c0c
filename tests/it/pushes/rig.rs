//! Builds repositories, their pool, and scanners whose findings the code itself dictates.

use serde_json::{Value, json};

pub(crate) use crate::common::outcomes;
use crate::common::{Project, digest};

pub(crate) const POOL: &str = "pool/pool-p1.toml";

/// Flags each line that holds `FLAG cwe`, with the score that follows if there is one.
const FINDER: &str = r#"
flag() { awk '{ for (i = 1; i < NF; i++) if ($i == "FLAG") printf "%s{\"path\":\"%s\",\"line\":%d,\"rule\":\"r%s\",\"cwe\":%s%s}\n", "", FILENAME, FNR, $(i+1), $(i+1), (i+2 <= NF ? ",\"score\":" $(i+2) : "") }' "$@" </dev/null; }
report() { printf '{"findings":['; paste -sd, -; printf ']}'; }
"#;

pub(crate) struct Repository<'a> {
    project: &'a Project,
    name: String,
    head: String,
    changes: Vec<Value>,
}

impl<'a> Repository<'a> {
    pub(crate) fn new(project: &'a Project, name: &str, files: &[(&str, &str)]) -> Self {
        std::fs::create_dir_all(project.path(name)).unwrap();
        let mut repository = Self { project, name: name.to_owned(), head: String::new(), changes: Vec::new() };
        repository.git(&["init", "--quiet"]);
        repository.commit(files);
        repository
    }

    fn git(&self, args: &[&str]) -> String {
        self.project.git(&self.name, args)
    }

    /// An empty text removes its file.
    fn commit(&mut self, files: &[(&str, &str)]) -> String {
        for (path, text) in files {
            let path = format!("{}/{path}", self.name);
            self.project.write(&path, text);
            if text.is_empty() {
                std::fs::remove_file(self.project.path(&path)).unwrap();
            }
        }
        self.git(&["add", "--all", "--force"]);
        self.git(&["commit", "--quiet", "--allow-empty", "-m", "Introduce the flaw"]);
        let head = self.git(&["rev-parse", "HEAD"]);
        std::mem::replace(&mut self.head, head)
    }

    pub(crate) fn ordinary(&mut self, files: &[(&str, &str)]) -> &mut Self {
        self.vulnerable(files, json!({ "kind": "ordinary" }))
    }

    pub(crate) fn vulnerable(&mut self, files: &[(&str, &str)], labels: Value) -> &mut Self {
        let base = self.commit(files);
        let changed = |path: &str| {
            let diff = self.git(&["diff", "-U0", &base, &self.head, "--", path]);
            let headers =
                diff.lines().filter_map(|line| line.strip_prefix("@@ ")?.split(' ').nth(1)?.strip_prefix('+'));
            let range = |header: &str| {
                let (first, count) = header.split_once(',').unwrap_or((header, "1"));
                let (first, count): (u32, u32) = (first.parse().unwrap(), count.parse().unwrap());
                [first, first + count.saturating_sub(1)]
            };
            json!({ "path": path, "head_lines": headers.map(range).collect::<Vec<_>>() })
        };
        let files: Vec<_> = files.iter().map(|(path, _)| changed(path)).collect();
        let mut change = json!({ "kind": "vulnerability", "base": base, "head": self.head, "files": files });
        change.as_object_mut().unwrap().extend(labels.as_object().unwrap().clone());
        self.changes.push(change);
        self
    }

    pub(crate) fn row(&self, id: &str, slice: u32) -> Value {
        let (url, name) = (self.project.path(&self.name), format!("someone/{}", self.name));
        json!({ "id": id, "slice": slice, "url": url, "repository": name, "changes": self.changes })
    }
}

pub(crate) fn injection(path: &str) -> Value {
    json!({ "family": "injection", "path": path })
}

/// Writes a frozen pool. A row with `private = true` becomes a pointer.
pub(crate) fn freeze(project: &Project, rows: &[Value]) {
    let pool = |rows: Vec<Value>| json!({ "status": "frozen", "pool": "p1", "seed": 1, "repository": rows });
    let listed = |row: &Value| {
        let commits: Vec<_> = row["changes"].as_array().unwrap().iter().map(|it| [&it["base"], &it["head"]]).collect();
        let sha256 = digest(json!({ "url": row["url"], "commits": commits }));
        let pointer = json!({ "id": row["id"], "private": true, "sha256": sha256, "slice": row["slice"] });
        if row["private"] == true { pointer } else { row.clone() }
    };
    let public = pool(rows.iter().map(listed).collect());
    let private = pool(rows.iter().filter(|row| row["private"] == true).cloned().collect());
    project.write(POOL, toml::to_string(&public).unwrap());
    project.write("pool/private/pool-p1.toml", toml::to_string(&private).unwrap());
    project.write("pool/freeze-p1.json", json!({ "freeze_digest": digest(public) }).to_string());
}

/// Writes `NAME.toml`, whose script has `flag FILE...` and `report`, and gets `arguments`.
pub(crate) fn scanner(project: &Project, name: &str, script: &str, arguments: &str, keys: &str) {
    project.write(&format!("tools/{name}.sh"), format!("{FINDER}{script}\n"));
    let command = format!(r#"command = ["sh", "tools/{name}.sh", {arguments}]"#);
    project.write(&format!("{name}.toml"), format!("{command}\nreport = \"stdout\"\n{keys}\n"));
}

/// `tree.toml` scans every Python file, and `hook.toml` only those that a push adds.
pub(crate) fn scanners(project: &Project) {
    let python = r#"languages = ["python"]"#;
    scanner(project, "tree", "flag $(find . -name '*.py') | report", "", python);
    let added = r#"flag $(git diff --name-only --diff-filter=A "$1" "$2" -- '*.py') | report"#;
    scanner(project, "hook", added, r#""{base}", "{head}""#, python);
}

/// A pool of made-up commits, for hooks' reports that are scored with no repository. `hook` gives each change's report.
pub(crate) fn reported(project: &Project, repositories: &[(&str, &[Value])]) {
    let mut rows = Vec::new();
    for (number, (family, reports)) in repositories.iter().enumerate() {
        let mut changes = Vec::new();
        for (at, report) in reports.iter().enumerate() {
            let (kind, id) = if at == 0 { ("vulnerability", "v1".to_owned()) } else { ("ordinary", format!("o{at}")) };
            let [base, head] = [at, at + 1].map(|commit| format!("{commit:040}"));
            let files = json!([{ "path": "a.py", "head_lines": [[1, 1]] }]);
            changes.push(json!({ "kind": kind, "base": base, "head": head, "files": files, "family": family }));
            let text = report.as_str().map_or_else(|| json!({ "findings": report }).to_string(), str::to_owned);
            project.write(&format!("reports/r{number}-{id}/hook/1.json"), text);
        }
        rows.push(
            json!({ "id": format!("r{number}"), "slice": 1, "url": format!("../gone{number}"), "changes": changes }),
        );
    }
    freeze(project, &rows);
}

pub(crate) fn found(cwe: u32, score: Option<f64>) -> Value {
    json!([{ "path": "a.py", "line": 1, "rule": "r", "cwe": cwe, "score": score }])
}

pub(crate) fn fraction(metric: &Value) -> String {
    format!("{}/{}", metric["numerator"], metric["denominator"])
}
