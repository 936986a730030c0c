//! Keys and suite files as people type and save them.

use crate::common::Project;

const KEY: &str = "[[entry]]\nid = ''\nfile = 'a.py'\nline = 3\ncwe = 89\nvulnerable = true\n";

fn project() -> Project {
    let project = Project::new();
    project.write("key", KEY).write("report", "path,line,cwe\na.py,3,89\n");
    project
}

#[test]
fn a_blank_id_is_no_id() {
    assert_eq!(project().json(&["score", "key", "report"], 0)["scanners"][0]["cases"][0]["id"], "a.py:3:CWE-89");
}

#[test]
fn a_tables_header_may_be_spaced_in_any_way() {
    let project = project();
    project.write("key", KEY.replace("[[entry]]", "# [[case]]\n\t[[\tentry ]]"));
    assert_eq!(project.json(&["score", "key", "report"], 0)["key"]["format"], "sastmark-toml");
}

#[test]
fn a_suite_files_extension_may_be_in_capitals() {
    let project = project();
    project.write("SUITE.TOML", "name = 'mine'\nkey = 'key'");
    assert_eq!(project.json(&["score", "SUITE.TOML", "report"], 0)["suite"], "mine");
}

#[test]
fn toml_with_bare_carriage_returns_is_refused_for_them() {
    let project = project();
    for text in [KEY, "key = 'key'\n"] {
        project.write("a.toml", format!("version = 1\n{text}").replace('\n', "\r"));
        project.run(&["score", "a.toml", "report"]).exits(2).says("carriage return");
    }
}

#[test]
fn a_diff_reads_a_runs_reports_with_the_runs_columns() {
    let project = project();
    project.write("german", "Datei,Zeile,cwe\na.py,3,89\n");
    let columns = ["--column", "file=Datei", "--column", "line=Zeile"];
    project.run(&[&["score", "key", "german", "--out", "run"][..], &columns].concat()).exits(0);
    assert_eq!(project.json(&["diff", "run", "run"], 0)["unchanged"], 1);
}
