//! A scanner whose rules are lines of `ID PATTERN`, and a repository to keep it in.

use serde_json::Value;

use crate::common::Project;

/// It notes each start in `$LOG`, and fails on code that holds a file named `crash`.
const SCRIPT: &str = r#"
[ -z "$LOG" ] || echo "$1" >> "$LOG"
[ "$1" != version ] || { echo 1.0; exit; }
[ ! -e crash ] || exit 9
echo rule,path,line > "$2"
find "$3" -type f | sort | xargs cat | while read -r id pattern; do
  grep -rnE -- "$pattern" . | sed -E "s|^\./([^:]*):([0-9]+):.*|$id,\1,\2|" >> "$2"
done
"#;

pub(super) const SCANNER: &str = r#"
command = ["sh", "scan.sh", "scan", "{report}", "{rules}"]
version = ["sh", "scan.sh", "version"]
extension = "csv"
rules = "rules"
pass_env = ["LOG"]
"#;

pub(super) fn project(rules: &str) -> Project {
    let project = Project::new();
    project.write("scan.sh", SCRIPT).write("grep.toml", SCANNER).write("rules/all.txt", rules);
    project
}

#[track_caller]
pub(crate) fn git(project: &Project, folder: &str, args: &[&str]) -> String {
    project.git(folder, args)
}

/// Commits all of a folder, and gives the commit.
pub(crate) fn commit(project: &Project, folder: &str) -> String {
    git(project, folder, &["init", "-q", "-b", "main"]);
    git(project, folder, &["add", "."]);
    git(project, folder, &["commit", "-q", "--allow-empty", "-m", "change"]);
    git(project, folder, &["rev-parse", "HEAD"])
}

/// Findings or tests, each as `rule path:line`.
#[track_caller]
pub(super) fn brief(list: &Value) -> Vec<String> {
    let one =
        |it: &Value| format!("{} {}:{}", it["rule"].as_str().unwrap_or("-"), it["path"].as_str().unwrap(), it["line"]);
    list.as_array().unwrap().iter().map(one).collect()
}

pub(super) const NONE: [&str; 0] = [];
