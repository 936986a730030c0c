//! The spellings of places, labels and weaknesses that people type, and the shapes in which exports arrive.

use serde_json::{Value, json};

use super::cells;
use crate::common::{Project, Ran};
use crate::reports::workbook;

const KEY: &str = "file,line,cwe,vulnerable\napp/db.py,14,89,true\napp/db.py,40,89,false\napp/db.py,70,79,true\n";
/// It finds the first flaw, flags the safe line, and names a wrong weakness at the second flaw.
const REPORT: &str = "path,line,cwe\napp/db.py,14,89\napp/db.py,40,89\napp/db.py,70,22\n";
const RIGHT: [f64; 4] = [1.0, 2.0, 1.0, 0.0];

fn score(key: impl AsRef<[u8]>, report: impl AsRef<[u8]>) -> Ran {
    Project::new().write("key", key).write("report", report).run(&["score", "key", "report", "--format", "json"])
}

#[track_caller]
fn counts(key: impl AsRef<[u8]>, report: impl AsRef<[u8]>) -> [f64; 4] {
    cells(&score(key, report).exits(0).json()["scanners"][0])
}

/// The key under other headers, with each row made from its line, its CWE and whether it is a flaw.
fn sheet(header: &str, row: impl Fn(&str, &str, bool) -> String) -> String {
    [header.to_owned(), row("14", "89", true), row("40", "89", false), row("70", "79", true)].join("\n")
}

#[test]
fn places_are_read_as_people_write_them() {
    for spelling in [
        "app/db.py at line @",
        "app/db.py – Line @",
        "app/db.py:line @",
        "app/db.py\nLine @",
        "app/db.py [@]",
        "app/db.py#@",
        "app/db.py#L@C5-L@C9",
        "app/db.py:@.",
        "app/db.py:@, login()",
        "`app/db.py` line @",
        "- app/db.py:@",
        "app/in.py:1@ and app/db.py:@",
        "app/in.py:1@ -> app/db.py:@",
        "app/in.py:1@ app/db.py:@",
        "Sink: app/db.py:@",
        "Source: app/in.py:1@\nSink: app/db.py:@",
        "https://forge.invalid/o/r/blob/main/app/d%62.py?plain=1#L@",
        "https://bitbucket.org/o/r/src/abc123/app/db.py#lines-@",
        "file:///app/d%62.py#L@",
    ] {
        let key =
            sheet("Location,CWE,Valid", |line, cwe, flaw| format!("\"{}\",{cwe},{flaw}", spelling.replace('@', line)));
        assert_eq!(counts(&key, REPORT), RIGHT, "{key}");
    }
}

#[test]
fn a_path_may_hold_spaces_and_words() {
    for path in [
        "ASP.NET Core/Q and A.cs",
        "docs/a (1).py",
        "app/[id]/page.js",
        "Dockerfile",
        "node_modules/@a/b.js",
        "api/[...nextauth].ts",
        "app/[[...slug]]/page.tsx",
        "routes/[feed.xml].ts",
        "Demo.C#/a.cs",
    ] {
        let (key, report) = (format!("file,line,cwe\n{path},3,89"), format!("path,line,cwe\n{path},3,89"));
        assert_eq!(counts(key, report), [1.0, 0.0, 0.0, 0.0], "{path}");
    }
}

#[test]
fn a_row_without_a_file_that_could_match_is_refused() {
    for (place, cause) in [
        ("N/A", "names no single file"),
        ("Multiple", "names no single file"),
        ("same as above", "names no single file"),
        ("app/*.py", "names no single file"),
        ("app/", "names no single file"),
        ("app/.../db.py:14", "names no single file"),
        ("app/db.py#login", "is no file and line"),
        ("Handler: app/db.py:14", "is no file and line"),
        ("https://forge.invalid/o/p/_git/r?path=/app/db.py&line=14", "Azure DevOps is not read"),
        ("app/db.py 14", "is no file and line"),
        ("app/db.py@14", "is no file and line"),
        ("line 14 of app/db.py", "is no file and line"),
        ("login() in app/db.py:14", "is no file and line"),
    ] {
        score(format!("Location,CWE\napp/db.py:3,89\n{place},89"), REPORT).exits(2).says("line 3").says(cause);
    }
}

#[test]
fn lines_and_weaknesses_may_have_remarks() {
    for (lines, cwes) in [("#@", "611 or @"), ("@ (login)", "611 (XXE), @ (Other)"), ("2@ (source), @ (sink)", "@")] {
        let row = |line: &str, cwe: &str, flaw| {
            format!("app/db.py,\"{}\",\"{}\",{flaw}", lines.replace('@', line), cwes.replace('@', cwe))
        };
        assert_eq!(counts(sheet("File,Line,CWE,Valid", row), REPORT), RIGHT, "{lines}");
    }
}

#[test]
fn labels_are_found_under_any_header_that_holds_only_verdicts() {
    for (header, flaw, safe) in [
        ("Status", "Open - confirmed", "Closed - False Positive"),
        ("Status", "Closed (risk accepted)", "Resolved: not a bug"),
        ("Exploitable (Y/N)", "Y", "N"),
        ("Vulnerable", "✅ Yes", "❌ No"),
        ("Final Verdict", "TP", "FP"),
        ("Analysis", "Exploitable", "Not an Issue"),
        ("active,false_p", "True,False", "False,True"),
        ("Status,Resolution", "Open,", "Resolved,False-Positive"),
    ] {
        let row =
            |line: &str, cwe: &str, is_flaw| format!("app/db.py,{line},{cwe},{}", if is_flaw { flaw } else { safe });
        assert_eq!(counts(sheet(&format!("File,Line,CWE,{header}"), row), REPORT), RIGHT, "{header}");
    }
}

#[test]
fn a_label_in_doubt_is_refused() {
    for label in ["Yes?", "Open (likely FP)", "Yes - false positive", "Fixed - verified"] {
        score(format!("File,Line,CWE,Status\na.py,1,89,{label}"), REPORT).exits(2).says(label);
    }
}

#[test]
fn columns_with_vague_names_count_where_their_cells_fit() {
    for (header, cells) in [
        ("Affected Code,Line (approx.),MITRE CWE", "app/db.py,@"),
        ("File,Start,End,Weakness", "app/db.py,@,@"),
        ("Path,File Name,Line,CWE Category", "app,db.py,@"),
    ] {
        let key =
            sheet(&format!("{header},Valid"), |line, cwe, flaw| format!("{},{cwe},{flaw}", cells.replace('@', line)));
        assert_eq!(counts(key + "\nTotal findings: 3", REPORT), RIGHT, "{header}");
    }
}

#[test]
fn flaws_that_are_listed_inside_a_files_record_are_not_one_entry() {
    let key = json!([{"file": "app/db.py", "flaws": [{"line": 14, "cwe": 89}, {"line": 70, "cwe": 79}]}]);
    score(key.to_string(), REPORT).exits(2).says("its lines are in `flaws.line`");
}

#[test]
fn a_sheet_of_several_repositories_gets_a_warning() {
    score("Repository,File,Line,CWE\nshop,app/db.py,14,89\nblog,a.py,1,89", REPORT).exits(0).says("target=Repository");
}

#[test]
fn merged_cells_hold_for_each_of_their_rows() {
    let rows = workbook::rows("Location,,CWE,Status\nFile,Line,,\napp/db.py,40,89,FP\n,14,,Open\n,70,79,");
    let ranges = ["A1:B1", "C1:C2", "D1:D2", "A3:A5", "C3:C4", "D4:D5"].map(|it| format!(r#"<mergeCell ref="{it}"/>"#));
    let key = workbook::of_xml(&[("Findings", format!("{rows}<mergeCells>{}</mergeCells>", ranges.concat()))]);
    assert_eq!(counts(key, REPORT), RIGHT);
}

#[test]
fn a_formula_counts_only_with_its_saved_value() {
    let with_line = |cell: &str| {
        let rows = workbook::rows(KEY).replace("<v>14</v>", cell);
        workbook::of_xml(&[("Findings", rows)])
    };
    assert_eq!(counts(with_line("<f>10+4</f><v>14</v>"), REPORT), RIGHT);
    score(with_line("<f>10+4</f><v></v>"), REPORT).exits(2).says("a formula without a saved value");
}

#[test]
fn markdown_loses_no_row_and_no_heading_in_silence() {
    let header = "| File | CWE |\n|---|---|\n";
    let broken = format!("{header}| app/db.py:14 | 89 |\n\n| app/db.py:70 | 79 |\n");
    score(broken, REPORT).exits(2).says("line 5: this row belongs to no table");
    let under = |heading: &str| {
        format!("## High\n{header}| app/db.py:14 | 89 |\n\n## {heading}\n{header}| app/db.py:40 | 89 |\n")
    };
    score(under("False positives"), REPORT).exits(2).says("stands under `False positives`");
    assert_eq!(counts(under("Low"), REPORT), [2.0, 1.0, 0.0, 0.0]);
    let linked = format!("<h1>Audit</h1>\n\n{header}| [db.py](app/db.py#L300) | 89 |\n");
    assert_eq!(counts(linked, REPORT), [0.0, 3.0, 1.0, 0.0]);
}

#[test]
fn a_markdown_link_gives_the_folder_that_its_text_leaves_out() {
    let report = |line| format!("path,line,cwe\napp/db.py,{line},89\napp/web.py,3,79\n");
    for link in [
        "[db.py:14](app/db.py)",
        "[`db.py`](../app/db.py#L14)",
        "[db.py](https://forge.invalid/o/r/blob/main/app/db.py#L14)",
        "[db.py](https://forge.invalid/o/r/-/blob/main/app/d%62.py?ref_type=heads#L14)",
        "[db.py](app/d%62.py?plain=1#L14)",
        "[app/db.py:14](https://wiki.invalid/db.py)",
    ] {
        let key = format!("| File | CWE |\n|---|---|\n| {link} | 89 |\n| app/web.py:3 | 79 |\n");
        assert_eq!(counts(&key, report(14)), [2.0, 0.0, 0.0, 0.0], "{link}");
        assert_eq!(counts(&key, report(90)), [1.0, 1.0, 1.0, 0.0], "{link}");
    }
}

#[test]
fn records_may_be_separated_by_control_characters() {
    let record = |line| format!(r#"{{"path": "app/db.py", "line": {line}, "cwe": 89}}"#);
    assert_eq!(counts(KEY, format!("{}\0{}\0", record(14), record(40))), [1.0, 1.0, 1.0, 0.0]);
}

#[test]
fn a_clean_rdjson_may_leave_out_its_list() {
    assert_eq!(counts(KEY, r#"{"source": {"name": "lint"}}"#), [0.0, 0.0, 2.0, 1.0]);
}

#[test]
fn a_reports_dismissed_rows_and_notes_are_not_scored() {
    for report in [
        "File,Line,CWE,Status\napp/db.py,14,89,New\napp/db.py,40,89,Closed - False Positive",
        "Query,SrcFileName,Line,Result State\nq,app/db.py,14,To Verify\nq,app/db.py,40,Not Exploitable",
        "File,Line,CWE,Status,Classification\napp/db.py,14,89,Triaged,Bug\napp/db.py,40,89,Triaged,Intentional",
        "File,Line Number,CWE,Analysis\napp/db.py,14,89,Exploitable\napp/db.py,40,89,Not an Issue",
        "Rule Name,CWE,Status,Line Of Code Url\nq,89,Open,https://forge.invalid/o/r/blob/a1/app/db.py#L14\n\
         q,89,Ignored,https://forge.invalid/o/r/blob/a1/app/db.py#L40",
        r#"[{"path": "app/db.py", "line": 14, "symbol": "eval-used", "message-id": "W0123"},
            {"path": "app/db.py", "line": 70, "symbol": "syntax-error", "message-id": "E0001"}]"#,
        r#"<checkstyle><file name="app/db.py"><error line="14" source="sql"/>
            <error line="70" source="" message="Parsing error: Unexpected token"/></file></checkstyle>"#,
        "path,line,cwe\nfile:///src/app/d%62.py,14,89",
    ] {
        assert_eq!(counts(KEY, report), [1.0, 0.0, 1.0, 1.0], "{report}");
    }
}

#[test]
fn veracodes_failed_pipeline_scan_is_no_clean_one() {
    score(KEY, json!({"findings": [], "scan_id": "1", "scan_status": "FAILURE"}).to_string()).exits(3);
    score(KEY, json!({"findings": [], "scan_id": "1", "scan_status": "SUCCESS"}).to_string()).exits(0);
}

#[test]
fn a_document_about_an_application_is_no_finding() {
    let report = json!({"title": "Static analysis", "file_name": "shop.apk",
        "activities": [], "services": [], "receivers": [], "providers": [], "urls": []});
    score(KEY, report.to_string()).exits(2).says("unknown report format");
}

#[test]
fn githubs_alerts_are_read_however_they_were_fetched() {
    let alert = |line: u32| {
        json!({"state": "open", "rule": {"id": "sql", "tags": ["external/cwe/cwe-089"]},
            "most_recent_instance": {"location": {"path": "app/db.py", "start_line": line}}})
    };
    let (first, second) = (alert(14), alert(40));
    for report in [format!("[{first}][{second}]"), format!("[[{first}],[{second}]]"), format!("{first}\n{second}\n")] {
        assert_eq!(counts(KEY, &report), [1.0, 1.0, 1.0, 0.0], "{report}");
    }
    score(KEY, format!("[{first}]\n{}", json!({"message": "API rate limit exceeded"}))).exits(3);
}

fn sarif(path: &str, line: u32, mut run: Value) -> String {
    let place = json!({"artifactLocation": {"uri": path, "uriBaseId": "SRC"}, "region": {"startLine": line}});
    run["results"] = json!([{"ruleId": "r", "locations": [{"physicalLocation": place}]}]);
    run["tool"] = json!({"driver": {"name": "tool"}});
    json!({"version": "2.1.0", "runs": [run]}).to_string()
}

#[test]
fn a_windows_base_names_its_module_in_any_case() {
    let key = "file,line,cwe,vulnerable\napi/main.py,3,89,true\nworker/main.py,3,89,false";
    let report = sarif("main.py", 3, json!({"originalUriBaseIds": {"SRC": {"uri": "file:///C:/CI/Api/"}}}));
    assert_eq!(counts(key, report), [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn one_scans_languages_are_joined_or_pointed_out() {
    let project = Project::new();
    let score_with = |details: fn(&str) -> Value| {
        for (language, line) in [("python", 14), ("java", 70)] {
            project.write(&format!("reports/tool/{language}.sarif"), sarif("app/db.py", line, details(language)));
        }
        project.write("key", KEY).run(&["score", "key", "reports", "--format", "json"]).exits(0)
    };
    let joined = score_with(|language| json!({"automationDetails": {"id": format!("/language:{language}")}}));
    assert_eq!(cells(&joined.json()["scanners"][0])[0], 2.0);
    score_with(|_| json!({})).says("named after languages");
}

#[test]
fn one_scans_languages_are_joined_beside_another_scanners_report() {
    let project = Project::new();
    for (language, line) in [("python", 14), ("java", 70)] {
        let run = json!({"automationDetails": {"id": format!("/language:{language}/")}});
        project.write(&format!("reports/{language}.sarif"), sarif("app/db.py", line, run));
    }
    project.write("reports/grep.csv", REPORT).write("key", KEY);
    let result = project.json(&["score", "key", "reports", "--out", "run"], 0);
    let found = |at: usize| (result["scanners"][at]["name"].as_str().unwrap(), cells(&result["scanners"][at])[0]);
    assert_eq!([found(0), found(1)], [("grep", 1.0), ("java-python", 2.0)]);
    assert_eq!(result["scanners"].as_array().unwrap().len(), 2);
}

#[test]
fn two_tools_that_are_taken_for_repeats_are_pointed_out() {
    let project = Project::new();
    let report = sarif("app/db.py", 14, json!({}));
    project.write("key", KEY).write("reports/shop/one.sarif", &report).write("reports/shop/two.sarif", &report);
    assert!(!project.run(&["score", "key", "reports"]).exits(0).stdout.contains("averaged as its"));
    project.write("reports/shop/two.sarif", report.replace(r#""name":"tool""#, r#""name":"other""#));
    project.run(&["score", "key", "reports"]).exits(0).says("both `tool` and `other` are averaged as its repeats");
}

#[test]
fn spotbugs_source_files_show_their_module() {
    let key = "file,line,cwe,vulnerable\na/src/com/x/Dao.java,10,89,true\nb/src/com/x/Dao.java,10,89,false";
    let report = r#"<BugCollection><Project><SrcDir>/w/a/src/com/x/Dao.java</SrcDir></Project>
        <BugInstance type="SQL" cweid="89"><SourceLine start="10" sourcepath="com/x/Dao.java"/></BugInstance>
        </BugCollection>"#;
    assert_eq!(counts(key, report), [1.0, 0.0, 0.0, 1.0]);
}
