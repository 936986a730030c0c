//! The first release's runs open with keys and reports that a new run would refuse or decode differently.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::common::Project;
use crate::scoring::cells;

const KEY: &str = "file,line,cwe\ncafé.py,3,89\nb.py,9,79\n";
const REPORT: &str = "file,line,cwe\ncafé.py,3,89\nc.py,4,22\n";

/// One of that release's runs, with these files in place of its own and with their digests.
fn old_run(key: &[u8], report: &[u8]) -> Project {
    const RECORDS: [&str; 4] = ["scans/source/report/1.json", "sastmark-run.json", "digests.json", "result.json"];
    let project = Project::new();
    project.copy_in("tests/stored/refused-keys/status", "run");
    let digest = |name: &str| hex::encode(Sha256::digest(std::fs::read(project.path(&format!("run/{name}"))).unwrap()));
    let mut changed = Vec::new();
    for (name, content) in [("key/status.csv", key), ("reports/source/report/1.csv", report)] {
        let before = digest(name);
        project.write(&format!("run/{name}"), content);
        changed.push((before, digest(name)));
    }
    for name in RECORDS {
        let (before, path) = (digest(name), format!("run/{name}"));
        project.write(&path, changed.iter().fold(project.read(&path), |text, (old, new)| text.replace(old, new)));
        changed.push((before, digest(name)));
    }
    project
}

/// Each pair of files has one flaw that is found, one that is missed, and one false finding.
#[track_caller]
fn assert_opens(key: &[u8], report: &[u8]) -> Value {
    let project = old_run(key, report);
    let result = project.json(&["report", "run"], 0);
    let counts = &result["scanners"][0]["counts"];
    assert_eq!([&counts["tp"], &counts["fp"], &counts["fn"]], [1, 1, 1], "{result}");
    project.run(&["verify", "run"]).exits(0);
    project.run(&["compare", "run", "run"]).exits(0);
    project.run(&["diff", "run", "run"]).exits(0);
    project.run(&["explain", "run", result["scanners"][0]["cases"][0]["id"].as_str().unwrap()]).exits(0);
    let published = project.json(&["report", "run", "--publish", "--out", "public"], 0);
    assert_eq!(published["scanners"][0]["counts"], *counts);
    project.run(&["verify", "public"]).exits(0);
    result
}

fn unmarked_utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn utf_16_without_a_byte_order_mark() {
    let as_gitlab = |path: &str, line: u32| json!({"location": {"file": path, "start_line": line}, "identifiers": []});
    let reviewed = json!({"vulnerabilities": [as_gitlab("café.py", 3), as_gitlab("b.py", 9)]}).to_string();
    assert_opens(&unmarked_utf16(KEY, u16::to_le_bytes), &unmarked_utf16(REPORT, u16::to_be_bytes));
    assert_opens(&unmarked_utf16(&reviewed, u16::to_le_bytes), REPORT.as_bytes());
}

#[test]
fn the_encoding_that_xml_declares() {
    let xml = r#"<?xml version="1.0" encoding="KOI8-R"?><pmd><file name="я.py"><violation beginline="3" rule="a"/></file>
        <file name="c.py"><violation beginline="4" rule="a"/></file></pmd>"#;
    assert_opens(KEY.replace("café", "я").as_bytes(), &encoding_rs::KOI8_R.encode(xml).0);
}

#[test]
fn windows_1252_amid_utf_8() {
    let report = [b"file,line,cwe,message\nc.py,4,22,d\xe9j\xe0\n".as_slice(), "café.py,3,89,\n".as_bytes()].concat();
    assert_opens(KEY.as_bytes(), &report);
}

#[test]
fn a_report_of_a_shape_that_is_now_refused() {
    let report = json!({"vulnerabilities": [{"location": {"file": "c.py"}}]}).to_string();
    let project = old_run(KEY.as_bytes(), report.as_bytes());
    project.run(&["findings", "run/reports/source/report/1.csv"]).exits(2);
    let scanner = project.json(&["report", "run"], 0)["scanners"][0].take();
    assert_eq!([&scanner["counts"]["fp"], &scanner["counts"]["fn"]], [1, 2]);
    assert!(scanner["notices"].to_string().contains("A new run would refuse it"), "{scanner}");
    project.run(&["verify", "run"]).exits(0);
}

#[test]
fn a_key_with_a_place_that_is_now_refused() {
    for header in ["file,line,cwe,vulnerable", "file,line,cwe,Exploitable"] {
        let key = format!("{header}\ncafé.py,3,89,yes\nN/A,9,79,yes\n");
        let result = assert_opens(key.as_bytes(), REPORT.as_bytes());
        assert!(result["notices"].to_string().contains("A new run would refuse the key"), "{result}");
    }
}

#[test]
fn a_key_with_columns_that_it_did_not_read() {
    for (columns, first, second) in [
        ("line,cwe,target", "3,89,web", "9,79,api"),
        ("line,cwe,target", "3,89,http://a/b", "9,79,"),
        ("line,cwe,rule", "3,89,sql", "9,79,xss"),
        ("line,Weakness", "3,CWE-79", "9,xss"),
        ("Source Line,Sink Line,cwe", "1,3,89", "7,9,79"),
    ] {
        let key = format!("file,vulnerable,{columns}\ncafé.py,true,{first}\nb.py,true,{second}\n");
        let result = old_run(key.as_bytes(), REPORT.as_bytes()).json(&["report", "run"], 0);
        assert_eq!(cells(&result["scanners"][0]), [1.0, 1.0, 1.0, 0.0], "{key}");
    }
}

#[test]
fn a_key_whose_entries_name_no_file() {
    for key in ["title,cwe\nSQL injection,89\n", "file,line,cwe,vulnerable\n-,3,89,true\n"] {
        let result = old_run(key.as_bytes(), REPORT.as_bytes()).json(&["report", "run"], 0);
        assert_eq!(cells(&result["scanners"][0]), [0.0, 2.0, 1.0, 0.0], "{key}");
        assert!(result["notices"].to_string().contains("A new run would refuse the key"), "{result}");
    }
}

#[test]
fn labelled_cases_with_a_column_of_places_keep_their_protocol() {
    for (column, cell) in [("line", "3"), ("location", "z.py:3"), ("component", "z.py")] {
        let key = format!("name,vulnerable,cwe,{column}\ncafé,true,89,{cell}\n");
        let result = old_run(key.as_bytes(), REPORT.as_bytes()).json(&["report", "run"], 0);
        assert_eq!(result["protocol"], "labelled", "{key}");
        assert_eq!(cells(&result["scanners"][0]), [1.0, 0.0, 0.0, 0.0], "{key}");
    }
}

#[test]
fn a_markdown_report_with_an_empty_line_in_its_table() {
    assert_opens(KEY.as_bytes(), "|file|line|cwe|\n|---|---|---|\n|café.py|3|89|\n\n|c.py|4|22|\n".as_bytes());
}

/// The first release read another place or CWE in each of these, so `verify` must be able to name the correction.
#[test]
fn verify_names_the_correction_of_a_plain_report() {
    for (record, correction) in [
        (json!({"path": "café.py", "line": "3, 14", "cwe": 89}), "plain-reports"),
        (json!({"path": "café.py", "line": "３", "cwe": 89}), "full-width-digits"),
        (json!({"path": "café.py", "line": 3, "cwe": "CWE\u{2011}89"}), "cwe-dashes"),
        (json!({"path": "café.py:3", "line": 3, "cwe": 89}), "plain-reports"),
        (json!({"path": "café.py", "start": {"line": 3}, "cwe": 89}), "plain-reports"),
        (json!({"path": "café.py", "line": "run(query)", "line_number": 3, "cwe": 89}), "plain-reports"),
        (json!({"path": "café.py", "line": 3, "cwe_number": 89}), "plain-reports"),
    ] {
        let project = old_run(KEY.as_bytes(), record.to_string().as_bytes());
        project.run(&["verify", "run"]).exits(0).says(&format!("`{correction}`"));
    }
}
