//! Keys as people keep them: a sheet, a Markdown table or a JSON list, under their own headers.

use serde_json::Value;

use super::cells;
use crate::common::{Project, Ran};
use crate::reports::workbook;

/// One right finding, one on the safe line, and one far from anything.
const REPORT: &str = "path,line,cwe\napp/db.py,14,89\napp/db.py,40,89\napp/db.py,300,89\n";
const RIGHT: [f64; 4] = [1.0, 2.0, 0.0, 0.0];

fn run(key: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    Project::new()
        .write("key", key)
        .write("report", REPORT)
        .run(&[&["score", "key", "report", "--format", "json"], flags].concat())
}

#[track_caller]
fn scored(key: impl AsRef<[u8]>, flags: &[&str]) -> Value {
    run(key, flags).exits(0).json()["scanners"][0].take()
}

#[test]
fn every_usual_header_and_spelling_gives_the_same_score() {
    for key in [
        "Vulnerable File,Line(s),Weakness,Triage\napp/db.py,line 14,CWE-89: SQLi,TP\napp/db.py,L40,CWE-89,FP (test code)",
        "#,Code Location,CWE ID,Is False Positive\n#1,\"app/db.py, line 14\",SQL injection (CWE‑89),\n#2,app/db.py#L40,89,x",
        "Component,CWE,Status\napp/db.py:12—15 (login),89 - SQL Injection,Risk accepted\napp/db.py(40),89,Not an issue",
        "Affected File,Location,CWE,Valid\napp/db.py,lines 13-14,89,✓\napp/db.py,line 40,89,✗",
        "URI,CWE,Verdict\nhttps://github.com/o/r/blob/main/app/db.py#L14,89,real\napp/db.py:40:7,89,benign",
        "# Audit\n\n| Severity | Count |\n|-|-|\n| High | 1 |\n\n## High\n\n| File | CWE | Exploitable |\n|---|---|---|\n\
         | **app/db.py:14** | [CWE-89](x) | yes |\n\n## Other\n\n| File | CWE | Exploitable |\n|---|---|---|\n| `app/db.py:40` | 89 | no |\n\nThe end.",
        r#"{"entries": [{"location": {"path": "app/db.py", "range": {"start": {"line": 14}}}, "cwe": {"id": 89}, "status": "confirmed"},
            {"location": {"path": "app/db.py", "range": {"start": {"line": 40}}}, "cwe": {"id": 89}, "status": "false_positive"}]}"#,
        "{\"file\": \"app/db.py\", \"line\": 14, \"cwe\": 89}\n{\"path\": \"app/db.py\", \"start_line\": 40, \"cwe\": [89], \"vulnerable\": false}",
    ] {
        let scanner = scored(key, &[]);
        assert_eq!(cells(&scanner), RIGHT, "{key}");
        assert_eq!(scanner["cases"].as_array().unwrap().len(), 2, "{key}");
    }
}

#[test]
fn what_would_need_a_guess_is_refused() {
    for (key, cause) in [
        ("File,Line,CWE,Status\na.py,1,89,Open\na.py,9,89,Fixed", "line 3: `Fixed` in `Status` doesn't say whether"),
        ("File,Line,CWE,Status\na.py,1,89,To verify", "unknown label `To verify`"),
        (
            "File,Line,CWE,Our view\na.py,1,89,\na.py,9,89,False positive",
            "line 3: `Our view` says that this row is no flaw",
        ),
        ("File,Line,CWE,Exploitable,Status\na.py,1,89,yes,False positive", "`Exploitable` and `Status` disagree"),
        ("Source File,Sink File,CWE\na.py,b.py,89", "each of the columns `Source File`, `Sink File`"),
        ("ID,Datei,Line,CWE,Vulnerable\n1,a.py,3,89,yes", "no column of the key names a file"),
        ("File,Line,CWE\na.py,\"120,135\",89", "could be one line or two"),
        ("File,Line,CWE\na.py:3,9,89", "the file's cell says line 3"),
        ("File,CWE\na.py:3a,89", "`a.py:3a` is no file and line"),
        ("File,Line,CWE\na.py,3,CWE-79 or CWE-8O", "is no CWE"),
        (
            "[{\"file\": \"a.py\", \"line\": 3},\n{\"file\": \"a.py\", \"line\": \"top\"}]",
            "line 2: `top` is no line number",
        ),
        (
            r#"{"vulnerable": [{"file": "a.py", "line": 1}], "safe": [{"file": "a.py", "line": 9}]}"#,
            "both `vulnerable` and `safe`",
        ),
        ("test name,category,real vulnerability,cwe\na,\"sqli,true,89\nb,sqli,true,89\n", "line 2: a quote that opens"),
    ] {
        run(key, &[]).exits(2).says(cause);
    }
}

#[test]
fn the_result_says_which_column_served_as_what() {
    let key = "Title,Affected File,Line No,CWE,Status\nLogin,app/db.py,14,89,Fixed";
    run(key, &["--column", "vulnerable="])
        .exits(0)
        .says("`Affected File` as file, `Line No` as line")
        .says("without `Title`, `Status`");
    run(key, &["--column", "vulnerable=Stauts"]).exits(2).says("it has no column `Stauts`");
}

#[test]
fn a_sheet_without_rows_gets_a_warning() {
    run("File,Line,CWE,Status\n", &[]).exits(0).says("lists no entry");
}

#[test]
fn a_markdown_table_keeps_the_underscores_of_a_name() {
    let scanner = scored("| File | Line |\n|---|---|\n| app/__init__.py | 3 |", &[]);
    assert_eq!(scanner["cases"][0]["id"], "app/__init__.py:3");
}

#[test]
fn a_workbooks_sheet_is_found_or_asked_for() {
    let findings = "File,Line,CWE,Vulnerable\napp/db.py,14,89,yes\napp/db.py,40,89,no";
    assert_eq!(cells(&scored(workbook::of_text(&[("Cover", "Audit,2026"), ("Findings", findings)]), &[])), RIGHT);
    let two = workbook::of_text(&[("Old", "File,Line,CWE,Vulnerable\nold.py,1,79,yes"), ("Retest", findings)]);
    run(&two, &[]).exits(2).says("both the sheets `Old` and `Retest`");
    run(&two, &["--sheet", "New"]).exits(2).says("it has no sheet `New`");
    assert_eq!(cells(&scored(&two, &["--sheet", "retest"])), RIGHT);
}

#[test]
fn a_run_folder_keeps_the_columns_for_its_key_and_its_reports() {
    let project = Project::new();
    project
        .write("key.csv", "Datei;Zeile;CWE;Echt\napp/db.py;14;89;ja\napp/db.py;40;89;nein")
        .write("report.xlsx", workbook::of_text(&[("Tabelle1", &REPORT.replace("path,line", "Datei,Zeile"))]))
        .write("sastmark.toml", "key = 'key.csv'\n[columns]\nfile = 'Datei'\nline = 'Zeile'");
    project.run(&["score", "sastmark.toml", "report.xlsx", "--column", "vulnerable=Echt", "--out", "run"]).exits(0);
    assert_eq!(cells(&project.json(&["report", "run"], 0)["scanners"][0]), RIGHT);
    project.run(&["verify", "run"]).exits(0);
}

#[test]
fn a_column_of_targets_makes_a_key_of_several() {
    let project = Project::new();
    project.write("key.csv", "target,file,line,cwe,vulnerable\nshop,app/db.py,14,89,true\nblog,app/db.py,90,89,true");
    project.write("reports/shop/tool.csv", REPORT).write("reports/blog/tool.csv", REPORT);
    assert_eq!(cells(&project.json(&["score", "key.csv", "reports"], 0)["scanners"][0]), [1.0, 5.0, 1.0, 0.0]);
}

#[test]
fn excels_windows_1252_reads_as_utf_8_does() {
    for name in ["café", "größe", "año", "søk", "ação", "prix€", "it’s", "élève_à_l’école", "Übersicht"]
    {
        let key = format!("file;line;cwe;vulnerable\r\n{name}.py;14;89;true\r\n");
        let scanner = scored(encoding_rs::WINDOWS_1252.encode(&key).0, &[]);
        assert_eq!(scanner["cases"][0]["id"], format!("{name}.py:14:CWE-89"));
    }
}
