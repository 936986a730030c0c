//! The plain form, as programs write it and as people type it.

use serde_json::json;

use super::is_live_finding;
use crate::domain::report::{Status, Work};
use crate::reports::testing::{briefs, read, refusal};

#[test]
fn every_syntax_gives_the_same_finding() {
    let record = json!({
        "rule": "r", "path": "a b.py", "line": 1234, "cwe": [89, "CWE-564"], "severity": "High", "title": "T",
        "description": "one, \"two\"", "family": "injection", "function": "f", "score": 0.5,
    });
    let expected = read(&record).findings;
    assert_eq!(briefs(&expected), ["r a b.py:1234 [89, 564]"]);
    assert_eq!((&*expected[0].message, expected[0].details().score), ("one, \"two\"", Some(0.5)));
    for text in [
        format!("{record:#}"),
        format!("[{record}]"),
        format!("Here you are:\n```json\n{{\"findings\": [{record:#}]}}\n```\n"),
        "rule,path,line,cwe,severity,title,description,family,function,score\n\
         r,a b.py,1234,89 564,high,T,\"one, \"\"two\"\"\",injection,f,0.5"
            .into(),
        "My scan\r\n\r\nScore;Function;Family;Details;Title;Severity;CWE ID;Line Number;File;Rule ID;\r\n;;;\r\n\
         0,5;f;injection;\"one, \"\"two\"\"\";T;HIGH;CWE-089, CWE-564;1.234;a b.py;r;\r\n# done\r\n"
            .into(),
    ] {
        assert_eq!(read(&text).findings, expected, "{text}");
    }
}

#[test]
fn a_place_may_be_one_string_or_an_object() {
    for place in [json!("a.py:3-5"), json!({"file": "a.py", "start_line": "L3", "end_line": 5.0})] {
        let report = read(json!({"rule": "r", "location": place}));
        assert_eq!(briefs(&report.findings), ["r a.py:3 []"]);
        assert_eq!(report.findings[0].location.end_line, Some(5));
    }
}

#[test]
fn lines_tell_of_the_scan_and_its_errors() {
    let lines = [
        r#"{"scan": {"tool": "mine", "files": ["a.py", "b.py"]}}"#,
        r#"{"title": "SQL injection in login"}"#,
        r#"{"error": "syntax error", "path": "b.py"}"#,
        "retrying...",
        r#"{"path": "a.py", "line": 1, "suppressed": true}"#,
        r#"{"scan": {"asked": 2, "completed": 1}}"#,
    ];
    let report = read(lines.join("\n"));
    assert_eq!(lines.map(is_live_finding), [false, true, false, false, false, false]);
    assert_eq!((report.findings.len(), report.suppressed.len(), report.unread_files().len()), (1, 1, 1));
    assert_eq!((report.status(), report.work), (Status::Partial, Some(Work { asked: 2, completed: 1 })));
    assert!(report.problems[1].message.contains("first line 4"));
}

#[test]
fn a_value_that_makes_no_sense_is_left_out_with_a_remark() {
    let report = read("path,line,cwe\na.py,near the top,sqli");
    assert_eq!(briefs(&report.findings), ["- a.py []"]);
    let remarks: Vec<_> = report.problems.iter().map(|problem| &*problem.message).collect();
    assert_eq!(remarks, ["`near the top` is no line, and was left out", "`sqli` is no cwe, and was left out"]);
}

#[test]
fn a_broken_line_or_row_is_refused_at_its_place() {
    let line = r#"{"path": "a.py", "line": 1}"#;
    assert!(refusal(format!("{line}\n{{'path': 'b.py'}}\n{line}")).contains("line 2, column 2: invalid JSON"));
    assert!(refusal(format!("{line}\n{}", &line[..12])).contains("truncated"));
    assert!(refusal("path,line\r\n\r\na,1\r\nb,c,2\r\n").contains("line 4: this row has 3 cells"));
    assert!(refusal("path,line,message\na,1,x\nb,2,\"cut\noff").contains("truncated"));
}

#[test]
fn an_answer_key_is_not_taken_for_findings() {
    let traps = json!({"findings": [{"file": "a.py", "severity": "low", "acceptable_cwes": ["CWE-89"]}]}).to_string();
    for key in ["file,line,cwe,vulnerable\na.py,1,89,false", &traps] {
        assert!(refusal(key).contains("unknown report format"), "{key}");
    }
}

#[test]
fn no_record_is_lost_for_standing_first() {
    let after = |first: &str| read(format!("{first}\n{}", json!({"path": "b.py", "line": 1})));
    assert_eq!(after(r#"{"error": "x", "path": "a.py", "score": 0.9}"#).unread_files().len(), 1);
    assert_eq!(after(r#"{"error": "x", "code": 429}"#).status(), Status::Partial);
    assert_eq!(briefs(&after(r#"{"cwe": 89}"#).findings), ["- (no file) [89]", "- b.py:1 []"]);
}

#[test]
fn a_spreadsheets_extra_rows_are_no_findings() {
    let report = read("```\npath,line,cwe\n-,(number),-\na.py,3.0,80.0\nTotal,3,80\n```\n");
    assert_eq!(briefs(&report.findings), ["- a.py:3 [80]"]);
}

#[test]
fn a_cwe_under_another_name_is_read_or_noted() {
    let bandit = "filename,test_id,issue_cwe,line_number\na.py,B602,https://cwe.mitre.org/data/definitions/78.html,3";
    assert_eq!(briefs(&read(bandit).findings), ["B602 a.py:3 [78]"]);
    assert!(read("path,line,our CWE\na.py,3,78").problems[0].message.contains("`ourcwe` is not read"));
}

#[test]
fn a_findings_own_line_outranks_the_lines_around_it() {
    assert_eq!(briefs(&read("file,lines,line_number\na.py,1-90,3").findings), ["- a.py:3 []"]);
}
