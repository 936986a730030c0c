//! Keys and settings are parsed whole, and the limits hold for them too.

use serde_json::json;

use super::{MIB, bomb, capped, entity_doctypes, nested};
use crate::common::{Project, Ran};

const FLAW: &str = r#"<flaw line="1" name="CWE-78"/>"#;
const ENTRY: &str = "[[entry]]\nfile = 'a.py'\nvulnerable = true\n";
const REALVULN: &str = r#"{"findings": [{"id": "a", "file": "a.py", "is_vulnerable": true, "#;

fn score(key: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    let project = Project::new();
    project.write("key", key).write("report", "[]");
    capped(&project, &[&["score", "key", "report", "--analysis", "off"], flags].concat())
}

fn juliet(path: &str, flaws: &str) -> String {
    format!(r#"<container><testcase><file path="{path}">{flaws}</file></testcase></container>"#)
}

#[test]
fn a_gzip_bomb_is_refused_before_it_is_held() {
    score(bomb("file,line\n", "a,1\n"), &[]).exits(2).says("raise --max-key-size");
}

#[test]
fn tiny_rows_and_cells_are_refused_before_they_are_held() {
    let header = "file,vulnerable\n";
    score(header.to_owned() + &"a\n".repeat(4_000_000), &[]).exits(2).says("line 4000001").says("raise --max-findings");
    score(header.to_owned() + &",".repeat(32 * MIB), &[]).exits(2).says("line 2").says("raise --max-line-length");
}

#[test]
fn each_limit_holds_until_it_is_raised() {
    let long = "a".repeat(MIB + 1);
    let in_json = |member: &str| format!("{REALVULN}\"note\": {member}}}]}}");
    for (key, flag, low, high) in [
        ("file,line,vulnerable\na,1,true\na,2,true\na,3,true\n".to_owned(), "--max-findings", "2", "4"),
        (juliet("a.c", &FLAW.repeat(3)), "--max-findings", "2", "3"),
        (format!("file,vulnerable,note\na,true,{long}\n"), "--max-line-length", "1", "2"),
        (format!("{ENTRY}note = '{long}'"), "--max-line-length", "1", "2"),
        (in_json(&format!("\"{long}\"")), "--max-line-length", "1", "2"),
        (juliet("a.c", &format!("{FLAW}<a b='{long}'/>")), "--max-line-length", "1", "2"),
        (in_json(&nested("[", "]")), "--max-nesting", "256", "300000"),
        (juliet("a.c", &format!("{FLAW}{}", nested("<a>", "</a>"))), "--max-nesting", "256", "300000"),
        (format!("{ENTRY}{}", "#\n".repeat(20_000)), "--max-key-size", "1", "2"),
        (format!("id: a\ngroundTruth: []\ntasks: [{}]", "a,".repeat(5000)), "--max-key-size", "1", "2"),
    ] {
        score(&key, &[flag, low]).exits(2).says("key: ").says(&format!("raise {flag}"));
        score(&key, &[flag, high]).exits(0);
    }
}

/// Each is under 16 MiB, and would take from 300 MiB to many gigabytes.
#[test]
fn a_small_key_cannot_grow_once_it_is_read() {
    let (long, many) = ("a".repeat(100_000), 10_000);
    let lines_of = |value: &str| format!("{}\n", value.repeat(1000)).repeat(2000);
    let aliases: String = (1..10).map(|n| format!("- &a{n} [{}]\n", format!("*a{},", n - 1).repeat(10))).collect();
    let case = json!({
        "properties": {"id": 1, "state": "bad"},
        "artifacts": vec![json!({"location": {"uri": "a.c"}}); many],
        "results": vec![json!({}); many],
    });
    let change = |n| format!("{{ kind = 'ordinary', base = 'a', head = 'b{n}' }},");
    let changes: String = (0..many).map(change).collect();
    let violations: String = (1..=many).map(|line| format!("<violation beginline='{line}'/>")).collect();
    let fix = "id = 'a'\nfamily = 'path'\nrepo = 'a'\nvulnerable = 'a'\nfixed = 'b'";
    for key in [
        format!("{ENTRY}cwe = [{}]", lines_of("{},")),
        format!("{REALVULN}\"acceptable_cwes\": [{}[]]}}]}}", lines_of("[],").repeat(2)),
        format!("id: a\ngroundTruth: []\ntasks:\n- &a0 a\n{aliases}"),
        format!("id: a\ngroundTruth: []\ntasks: [&a {long}, {}]", "*a,".repeat(many)),
        juliet(&long, &FLAW.repeat(many)),
        json!({"tool": "SARD - SAMATE", "runs": [case]}).to_string(),
        format!(r#"<pmd><file name="{long}">{violations}</file></pmd>"#),
        format!("[[repository]]\nid = '{long}'\nurl = 'a'\nchanges = [{changes}]"),
        format!("[[case]]\n{fix}\nsite_basis = '{long}'\nsites = [{}]", "'a',".repeat(many)),
    ] {
        score(key, &["--max-key-size", "16"]).exits(2).says("once read, it would take more than 16 MiB");
    }
}

#[test]
fn alike_entries_of_a_hunt_are_counted_without_being_held() {
    let entry = |n| format!("- {{id: {}{n}, severity: low, points: 1, matchKeywords: [a]}}\n", "a".repeat(500));
    let entries: String = (0..1000).map(entry).collect();
    score(format!("id: a\ngroundTruth:\n{entries}"), &[]).exits(0).says("can't tell at least 100000 pairs");
}

#[test]
fn points_whose_sum_would_be_infinite_are_refused() {
    let entry = |id| format!("- {{id: {id}, severity: low, points: 1.7e308, matchKeywords: [{id}]}}\n");
    score(format!("id: a\ngroundTruth:\n{}{}", entry("a"), entry("b")), &[]).exits(2).says("from 0 up to");
}

#[test]
fn more_repeats_than_can_be_planned_are_refused() {
    let project = Project::new();
    project.write("key", ENTRY).write("sastmark.toml", "key = 'key'\nrepeats = 4294967295");
    capped(&project, &["run", "--dry-run"]).exits(2).says("`repeats`: 4294967295 scans of each target are too many");
}

#[test]
fn deep_toml_and_yaml_are_refused() {
    let challenge = "id: a\ngroundTruth: []\ntarget:";
    for (key, levels) in [
        (format!("{ENTRY}cwe = {}", nested("[", "]")), 80),
        (format!("{ENTRY}cwe = {}", nested("{a=", "}")), 80),
        (format!("{ENTRY}{}a = 1", nested("a.", "")), 80),
        (format!("{challenge} {}", nested("[", "]")), 64),
        (format!("{challenge}\n{}a", nested("- ", "")), 64),
    ] {
        score(key, &[]).exits(2).says(&format!("key: it is nested more than {levels} levels deep"));
    }
}

#[test]
fn suite_files_scanner_files_and_tables_have_the_same_limits() {
    let project = Project::new();
    project.write("key", ENTRY).write("report", "[]").write("a.py", "x = 1\n");
    for (value, said) in [(nested("[", "]"), "nested more than 80"), ("{},".repeat(6 * MIB), "raise --max-key-size")] {
        project.write("a.toml", format!("key = 'key'\na = [{value}]"));
        for args in [
            &["score", "a.toml", "report"][..],
            &["run", "key", "--scanner", "a.toml"],
            &["score", "key", "report", "--table", "a.toml"],
        ] {
            capped(&project, args).exits(2).says("a.toml: ").says(said);
        }
    }
}

#[test]
fn xml_entities_are_neither_expanded_nor_loaded() {
    let project = Project::new();
    let score = |doctype: &str| {
        project.write("key", format!("<!DOCTYPE container {doctype}>{}", juliet("&e9;", FLAW))).write("report", "[]");
        capped(&project, &["score", "key", "report"]).exits(2)
    };
    for doctype in entity_doctypes(&project) {
        score(&doctype).says("declares XML entities");
    }
    // Had the DTD been loaded, the path would be read.
    score(r#"SYSTEM "private.dtd""#).says("cannot read this element's `path`");
}
