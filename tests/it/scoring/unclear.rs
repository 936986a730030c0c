//! Keys and reports that can be read in several ways get the right score, or a warning that names the cause.

use serde_json::{Value, json};

use super::{cells, sarif};
use crate::common::Project;
use crate::reports::workbook;

const KEY: &str = "file,line,cwe,vulnerable\napp/x.py,14,89,true\napp/y.py,14,89,true\n";
const CASES: &str = "test name,category,real vulnerability,cwe\nupload,sqli,true,89\nsearch,sqli,true,89\n";

/// The tp, fp, fn and tn, and all warnings.
#[track_caller]
fn score(key: impl AsRef<[u8]>, report: impl AsRef<[u8]>, flags: &[&str]) -> ([f64; 4], String) {
    let project = Project::new();
    project.write("key", key).write("report", report);
    let result = project.json(&[&["score", "key", "report"], flags].concat(), 0);
    let scanner = &result["scanners"][0];
    let notices = [&result, scanner].into_iter().flat_map(|owner| owner["notices"].as_array().unwrap());
    let warnings = notices.filter(|notice| notice["level"] == "warning");
    (cells(scanner), warnings.map(|notice| notice["message"].as_str().unwrap()).collect())
}

fn quietly(tp: u8, fp: u8, missed: u8) -> ([f64; 4], String) {
    ([tp, fp, missed, 0].map(f64::from), String::new())
}

#[track_caller]
fn assert_warns((_, warnings): ([f64; 4], String), text: &str) {
    assert!(warnings.contains(text), "`{text}` is not among the warnings: {warnings}");
}

fn at(paths: &[&str]) -> String {
    sarif(&Vec::from_iter(paths.iter().map(|path| (*path, 14, &[89][..]))))
}

fn under_base(base: &str, path: &str) -> String {
    let mut report: Value = serde_json::from_str(&at(&[path])).unwrap();
    let run = &mut report["runs"][0];
    run["originalUriBaseIds"] = json!({"ROOT": {"uri": base}});
    run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uriBaseId"] = "ROOT".into();
    report.to_string()
}

#[test]
fn a_folder_that_may_be_a_case_or_the_checkout() {
    for report in [under_base("file:///ci/upload/", "lib/db.py"), at(&["/ci/upload/lib/db.py"])] {
        assert_warns(score(CASES, &report, &[]), "`/ci/upload`, which was taken for the folder of the case `upload`");
        assert_eq!(score(CASES, &report, &["--map-path", "/ci/="]), quietly(1, 0, 1));
        assert_eq!(score(CASES, &report, &["--map-path", "/ci/upload="]).0, [0.0, 0.0, 2.0, 0.0]);
    }
    assert_eq!(score(CASES, at(&["/ci/upload/db.py", "/ci/search/db.py"]), &[]), quietly(2, 0, 0));
    assert_eq!(score(CASES, at(&["/ci/upload/upload.py"]), &[]), quietly(1, 0, 1));
}

#[test]
fn paths_that_no_one_root_fits() {
    let report = at(&["/app/app/x.py", "/app/y.py"]);
    assert_warns(score(KEY, &report, &[]), "`/app/app/x.py` was taken for `app/x.py`, and its `/app/y.py` for");
    assert_eq!(score(KEY, &report, &["--map-path", "/app="]), quietly(1, 1, 1));
    let (key, report) = (KEY.replace("y.py", "lib/y.py"), report.replace("y.py", "lib/y.py"));
    assert_warns(score(key, report, &["--map-path", "/app="]), "no one root fits both");
    assert_eq!(score(KEY, at(&["/one/app/x.py", "/two/app/y.py"]), &[]), quietly(2, 0, 0));
}

#[test]
fn a_false_finding_under_two_roots_counts_once() {
    for paths in [
        &["/one/app/x.py", "/one/app/z.py", "/two/app/x.py", "/two/app/z.py"][..],
        &["/one/app/x.py", "/two/app/z.py", "/one/app/z.py"],
        &["app/x.py", "app/z.py", "/ci/app/z.py"],
    ] {
        assert_eq!(score(KEY, at(paths), &[]), quietly(1, 1, 1), "{paths:?}");
    }
    assert_eq!(score(KEY, at(&["/ci/app/x.py", "/ci/app/z.py", "/ci/lib/app/z.py"]), &[]), quietly(1, 2, 1));
    let on_other_lines = sarif(&[("app/x.py", 14, &[89]), ("app/z.py", 1, &[89]), ("/ci/app/z.py", 2, &[89])]);
    assert_eq!(score(KEY, on_other_lines, &[]), quietly(1, 2, 1));
}

#[test]
fn a_finding_stands_at_each_line_that_it_lists() {
    for row in ["app/x.py,\"3, 14\"", "app/x.py,3:1; 14:7", "app/x.py,L3-5 and L14", "\"app/x.py:3,14\","] {
        assert_eq!(score(KEY, format!("path,line,cwe\n{row},89\n"), &["--lines", "0"]), quietly(1, 0, 1), "{row}");
    }
}

#[test]
fn full_width_digits_are_digits() {
    for row in ["app/x.py,１４,８９", "app/x.py,３、１４,ＣＷＥ－８９", "app/x.py,１４～１６,89", "app/x.py:１４,,89"]
    {
        let table = format!("file,line,cwe\n{row}\n");
        assert_eq!(score(KEY, &table, &["--lines", "0"]), quietly(1, 0, 1), "{row}");
        assert_eq!(score(&table, at(&["app/x.py"]), &["--lines", "0"]), quietly(1, 0, 0), "{row}");
    }
}

#[test]
fn an_unclear_line_or_cwe_gets_a_warning() {
    let with = |line: Value, cwe: &str| {
        let unclear = json!({"path": "app/x.py", "line": line, "cwe": cwe});
        score(KEY, json!([unclear, {"path": "app/y.py", "line": 14, "cwe": 89}]).to_string(), &[])
    };
    assert_warns(with(json!("十四"), "89"), "`十四` is no line");
    assert_warns(with(json!("14,140"), "89"), "could be one line or two");
    assert_warns(with(json!([3, 14]), "89"), "of the lines `[3,14]`, only the first counts");
    assert_warns(with(json!(14), "eighty-nine"), "`eighty-nine` is no cwe");
    assert_eq!(with(json!([14, 15]), "89"), quietly(2, 0, 0));
    assert!(!with(json!(14), "N/A").1.contains("unclear"));
}

#[test]
fn a_rule_in_checkstyles_xml_gets_the_cwe_that_its_own_format_would() {
    for (source, message, cwe) in [
        ("eslint.rules.security/detect-child-process", "m", 78),
        ("eslint.rules.no-eval", "m", 95),
        ("gosec", "G204: Subprocess launched with variable", 78),
    ] {
        let error = format!(r#"<error line="14" source="{source}" message="{message}"/>"#);
        let report = format!(r#"<checkstyle><file name="app/x.py">{error}</file></checkstyle>"#);
        assert_eq!(score(KEY.replace("89", &cwe.to_string()), report, &[]), quietly(1, 0, 1), "{source}");
    }
}

#[test]
fn a_key_without_entries_gets_a_warning() {
    for key in ["[]", r#"{"findings": []}"#, &at(&[]), r#"{"repo_id": "a", "commit_sha": "b", "findings": []}"#] {
        assert_warns(score(key, at(&["app/x.py"]), &[]), "the key `key` lists no entry");
    }
}

#[test]
fn a_sheet_without_a_workbook_gets_a_warning() {
    const REPORT: &str = "path,line,cwe\napp/x.py,14,89\n";
    let (flags, in_workbook) = (["--sheet", "Final"], |text| workbook::of_text(&[("Draft", "a,b"), ("Final", text)]));
    assert_warns(score(KEY, REPORT, &flags), "`--sheet Final` is ignored");
    assert_eq!(score(in_workbook(KEY), REPORT, &flags), quietly(1, 0, 1));
    assert_eq!(score(KEY, in_workbook(REPORT), &flags), quietly(1, 0, 1));
}

#[test]
fn findings_warns_of_a_sheet_that_no_report_has() {
    let project = Project::new();
    project.write("r.csv", "rule,path,line\nr,a.py,1\n");
    project.run(&["findings", "r.csv", "--sheet", "Final"]).exits(0).says("`--sheet Final` is ignored");
    assert_eq!(project.run(&["findings", "r.csv"]).exits(0).stderr, "");
}

#[test]
fn a_markdown_key_in_a_folder_of_keys_is_named() {
    let project = Project::new();
    project.write("keys/one.csv", "file,line,cwe\na.py,1,78\n").write("keys/README.md", "# Keys\n\nOne for each.\n");
    project.write("reports/one/grep.csv", "rule,path,line,cwe\nr,a.py,1,78\n");
    let shown = project.run(&["score", "keys", "reports"]).exits(0).stdout;
    assert!(!shown.contains("Markdown"), "{shown}");
    for name in ["two/key.md", "two.md"] {
        project.write(&format!("keys/{name}"), "| file | line | cwe |\n|---|---|---|\n| b.py | 1 | 78 |\n");
        project.run(&["score", "keys", "reports"]).exits(0).says(&format!("`{name}` looks like a key"));
        std::fs::remove_file(project.path(&format!("keys/{name}"))).unwrap();
    }
}

#[test]
fn a_path_that_rests_on_a_guessed_encoding_is_pointed_out() {
    let key = "file,line,cwe\napp/größe.py,14,89\n";
    let report = "path,line,cwe,message\napp/größe.py,14,89,caf".as_bytes();
    assert_eq!(score(key, report, &[]), quietly(1, 0, 0));
    assert_warns(score(key, [report, b"\xe9\n"].concat(), &[]), "it is not valid UTF-8");
    assert_eq!(score(KEY, b"path,line,cwe,message\napp/x.py,14,89,caf\xe9\n", &[]), quietly(1, 0, 1));

    let project = Project::new();
    project.write("key", b"file,line,cwe\napp/gr\xf6\xdfe.py,14,89\n").write("report", report);
    project.run(&["score", "key", "report"]).exits(0).says("windows-1252");
}

#[test]
fn a_bare_name_among_full_paths_is_pointed_out() {
    let key = "file,line,cwe\nx.py,14,89\napp/y.py,14,89\n";
    assert_warns(score(key, at(&["app/x.py", "app/y.py"]), &[]), "the finding at `app/x.py:14` doesn't match it");
    assert_eq!(score(key, at(&["x.py", "app/x.py", "app/y.py"]), &[]), quietly(2, 1, 0));
    assert_eq!(score(key, at(&["tests/x.py", "app/y.py"]), &[]), quietly(1, 1, 1));
}

#[test]
fn a_copy_under_tests_is_another_file_once_one_path_shows_the_root() {
    assert_eq!(score(KEY, at(&["/src/tests/app/x.py", "/src/app/y.py"]), &[]), quietly(1, 1, 1));
}

#[test]
fn rows_that_an_unread_column_calls_fixed_are_pointed_out() {
    let key = "File,Line,CWE,Retest result\napp/x.py,14,89,Open\napp/y.py,14,89,Fixed\n";
    assert_warns(score(key, at(&["app/x.py"]), &[]), "`Retest result` calls some rows fixed, such as line 3");
    assert_eq!(score(key, at(&["app/x.py"]), &["--column", "vulnerable="]), quietly(1, 0, 1));
}

#[test]
fn a_page_of_checkmarx_ones_results_is_pointed_out() {
    let page = |total: u32| {
        let data = json!({"queryName": "SQL_Injection", "nodes": [{"fileName": "/app/x.py", "line": 14}]});
        let results = json!([{"type": "sast", "data": data, "vulnerabilityDetails": {"cweId": 89}}, {"type": "sca"}]);
        json!({"results": results, "totalCount": total}).to_string()
    };
    assert_warns(score(KEY, page(50), &[]), "it holds 2 of 50 results");
    assert_eq!(score(KEY, page(2), &[]), quietly(1, 0, 1));
}

#[test]
fn coveritys_nested_events_are_steps_of_the_flow() {
    let event = |path: &str, inner: Value| json!({"filePathname": path, "lineNumber": 14, "events": inner});
    let issue = json!({
        "checkerName": "SQLI", "mainEventFilePathname": "lib/db.py", "mainEventLineNumber": 14,
        "checkerProperties": {"cweCategory": "89"},
        "events": [event("lib/call.py", json!([event("app/x.py", Value::Null)])), event("lib/db.py", Value::Null)],
    });
    let report = json!({"type": "Coverity issues", "issues": [issue]}).to_string();
    assert_eq!(score(KEY, &report, &["--place", "flow"]), quietly(1, 0, 1));
    assert_warns(score(KEY, &report, &[]), "NO FINDING LANDS");
}

#[test]
fn a_file_of_one_case_in_the_folder_of_another_is_pointed_out() {
    let report = at(&["cases/upload/search.py"]);
    assert_warns(score(CASES, &report, &[]), "counts for the case `search`, though it lies in the folder of `upload`");
    let by_path = "test name,category,real vulnerability,cwe\ncases/upload,sqli,true,89\ncases/search,sqli,false,89\n";
    assert_eq!(score(by_path, &report, &[]), ([1.0, 0.0, 0.0, 1.0], String::new()));
}

#[test]
fn a_base_that_names_another_module_is_pointed_out() {
    let report = under_base("file:///ci/worker/", "x.py");
    assert_warns(score(KEY, &report, &[]), "taken for `app/x.py`, though the report's paths start in `/ci/worker`");
    assert_eq!(score(KEY, &report, &["--map-path", "=app/"]), quietly(1, 0, 1));
    assert_eq!(score(KEY, &report, &["--map-path", "/ci/="]).0, [0.0, 1.0, 2.0, 0.0]);
}
