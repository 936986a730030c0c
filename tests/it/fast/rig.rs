//! Populations whose findings the code itself dictates, and a scanner that keeps a log of its starts.

use std::process::Command;

use serde_json::{Value, json};

pub(super) use crate::common::outcomes;
use crate::common::{Project, Ran};

/// Flags each line of a Python file that holds `FLAG`, and lists the files that it read. `BEFORE` may end it early.
const SCRIPT: &str = r#"files=$(find . -name '*.py' | sort)
echo $files >> "$(dirname "$0")/starts"
BEFORE
{ printf '{"scan":{"tool":"finder","files":[%s]}}\n' "$(printf '"%s"\n' $files | grep -v '""' | paste -sd, -)"
  grep -Hn FLAG $files /dev/null | awk -F: '{ printf "{\"path\":\"%s\",\"line\":%d,\"rule\":\"r\",\"cwe\":89}\n", $1, $2 }'
} >> "$1"
"#;

/// Path and text. An empty text removes the file.
pub(super) type Files<'a> = &'a [(&'a str, &'a str)];

pub(super) const FLAWED: &str = "def find(name):\n    query(name)  # FLAG\n";
pub(super) const FIXED: &str = "def find(name):\n    query(quote(name))\n";

pub(super) struct Cases {
    pub(super) project: Project,
    population: String,
}

impl Cases {
    pub(super) fn new() -> Self {
        let cases = Self { project: Project::new(), population: String::new() };
        cases.scanner("", "");
        cases
    }

    /// `before` is shell that runs once `$files` is known, and `keys` go into the scanner file.
    pub(super) fn scanner(&self, before: &str, keys: &str) {
        self.project.write("scan.sh", SCRIPT.replace("BEFORE", before));
        let file =
            format!("command = ['sh', 'scan.sh', '{{report}}']\nper_file = true\nlanguages = ['python']\n{keys}");
        self.project.write("finder.toml", file);
    }

    /// A case in a repository of its own: the code, the fix, and then the benign change. Its site is `site::find`.
    pub(super) fn add(&mut self, id: &str, site: &str, commits: [Files; 3]) -> &mut Self {
        std::fs::create_dir_all(self.project.path(id)).unwrap();
        self.project.git(id, &["init", "--quiet"]);
        let [vulnerable, fixed, tip] = commits.map(|files| self.commit(id, files));
        self.population += &format!(
            "[[case]]\nid = {id:?}\nrepo = {id:?}\nlanguage = 'python'\nfamily = 'injection'\nvulnerable = {vulnerable:?}\n\
             fixed = {fixed:?}\nsites = ['{site}::find']\nbenign = {{ base = {fixed:?}, tip = {tip:?} }}\n"
        );
        self.project.write("population.toml", &self.population);
        self
    }

    fn commit(&self, repository: &str, files: Files) -> String {
        for (path, text) in files {
            let path = format!("{repository}/{path}");
            self.project.write(&path, text);
            if text.is_empty() {
                std::fs::remove_file(self.project.path(&path)).unwrap();
            }
        }
        self.project.git(repository, &["add", "--all"]);
        self.project.git(repository, &["commit", "--quiet", "--message=change"]);
        self.project.git(repository, &["rev-parse", "HEAD"])
    }

    pub(super) fn command(&self, flags: &[&str]) -> Command {
        let run = ["run", "population.toml", "-s", "finder.toml", "--lane", "local", "--format", "json"];
        self.project.command(&[&run, flags].concat())
    }

    #[track_caller]
    pub(super) fn run(&self, flags: &[&str], code: i32) -> Value {
        let _ = std::fs::remove_file(self.project.path("starts"));
        Ran::from(&mut self.command(flags)).exits(code).json()["scanners"][0].take()
    }

    /// Runs in full and then with `--fast`, checks that the verdicts agree, and gives the fast result.
    #[track_caller]
    pub(super) fn run_both(&self) -> Value {
        let full = self.run(&[], 0);
        let fast = self.run(&["--fast"], 0);
        assert_eq!(verdicts(&fast), verdicts(&full));
        fast
    }

    /// The files of each start of the scanner in the last run.
    pub(super) fn starts(&self) -> Vec<Vec<String>> {
        let log = std::fs::read_to_string(self.project.path("starts")).unwrap_or_default();
        log.lines().map(|line| line.split_whitespace().map(str::to_owned).collect()).collect()
    }
}

/// All of a result that a fast run must get right.
pub(super) fn verdicts(scanner: &Value) -> Vec<Value> {
    let names = ["quiet", "fixed_alert", "benign_alert", "matches", "fixed_matches", "benign_findings", "pins"];
    let of_case = |case: &Value| json!([case["id"], case["outcome"], names.map(|name| &case["details"][name])]);
    scanner["cases"].as_array().unwrap().iter().map(of_case).collect()
}
