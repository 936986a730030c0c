//! Real reports, against the values that a separate reader computed for them.

use serde_json::{Value, json};

use super::{assert_reads_the_same_however_saved, findings, read};
use crate::common::{Project, shared, shared_json};

fn expectations() -> Vec<(String, Value)> {
    let expected = shared_json("data/reports/expected.json");
    let with_path =
        |entry: &Value| (shared(&format!("data/reports/{}", entry["file"].as_str().unwrap())), entry.clone());
    let all: Vec<_> = expected.as_array().unwrap().iter().map(with_path).collect();
    assert!(all.len() >= 90);
    all
}

fn size(file: &str) -> u64 {
    std::fs::metadata(file).unwrap().len()
}

#[test]
#[ignore = "needs ../shared"]
fn every_reference_report_gives_its_values() {
    let project = Project::new();
    let mut wrong = Vec::new();
    for (file, expected) in expectations() {
        let report = read(&project, &[&file, "--no-tables"]);
        let count = |has: fn(&Value) -> bool| findings(&report).iter().filter(|finding| has(finding)).count();
        let mut actual = json!({
            "findings": count(|_| true),
            "with_cwe": count(|finding| finding["cwe_source"] == "report"),
            "with_flow": count(|finding| finding["flows"].is_array()),
            "without_path": count(|finding| finding["path"].is_null()),
            "without_line": count(|finding| finding["line"].is_null()),
            "errors": report["problems"].as_array().unwrap().len(),
        });
        for name in ["format", "tool", "suppressed", "not_findings"] {
            actual[name] = report[name].clone();
        }
        let mut first = report["findings"][0].clone();
        if first.is_object() && first["cwe_source"] != "report" {
            first["cwes_in_text"] = std::mem::replace(&mut first["cwes"], json!([]));
        }
        let of_report = actual.as_object().unwrap().iter().map(|(name, value)| (&**name, value, expected.get(name)));
        let of_first = ["rule", "path", "line", "cwes", "cwes_in_text"]
            .map(|name| (name, &first[name], expected["first"].get(name)));
        for (name, value, wanted) in of_report.chain(of_first) {
            if let Some(wanted) = wanted.filter(|wanted| *wanted != value) {
                wrong.push(format!("{file}: {name} is {value}, not {wanted}"));
            }
        }
        // We also look in a rule's link and a GitLab label.
        if (count(|finding| finding["cwe_source"] == "text") as u64)
            < expected["with_cwe_in_text_only"].as_u64().unwrap()
        {
            wrong.push(format!("{file}: a CWE in prose was missed"));
        }
        // The reference goes by `executionSuccessful`, which SpotBugs sets to false whenever it finds a bug.
        let has_failed = expected["failed"] == true && !file.ends_with("sarif/spotbugs.sarif");
        if has_failed && report["status"] == "complete" {
            wrong.push(format!("{file}: a failed scan is complete"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs ../shared"]
fn every_report_in_a_companys_format_gives_its_values() {
    let project = Project::new();
    let expectations = shared_json("data/more-reports/expected.json");
    assert!(expectations.as_array().unwrap().len() >= 17);
    for expected in expectations.as_array().unwrap() {
        let file = expected["file"].as_str().unwrap();
        let report = read(&project, &[&shared(&format!("data/more-reports/{file}")), "--no-tables"]);
        let first = &report["findings"][0];
        let cwes = if first["cwe_source"] == "report" { first["cwes"].clone() } else { json!([]) };
        let first = json!({"path": first["path"], "line": first["line"], "cwes": cwes});
        assert_eq!(json!({"file": file, "findings": findings(&report).len(), "first": first}), *expected);
        assert_eq!(report["status"], "complete", "{file}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn tables_change_no_reported_cwe() {
    let project = Project::new();
    for (file, expected) in expectations() {
        let report = read(&project, &[&file]);
        let reported = findings(&report).iter().filter(|finding| finding["cwe_source"] == "report").count();
        assert_eq!(reported, expected["with_cwe"], "{file}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_owasp_report_gives_its_format_and_count() {
    let project = Project::new();
    let reports = shared_json("data/owasp/expected.json")["reports"].take();
    assert_eq!(reports.as_array().unwrap().len(), 17);
    for expected in reports.as_array().unwrap() {
        let file = expected["report"].as_str().unwrap();
        let report = read(&project, &[&shared(&format!("data/owasp/{file}"))]);
        assert_eq!(report["format"], expected["format"], "{file}");
        assert_eq!(findings(&report).len(), expected["findings_in_report"], "{file}");
        if file.contains("partial") {
            let problems = report["problems"].as_array().unwrap();
            assert_eq!(report["status"], "partial");
            assert_eq!(problems.iter().filter(|problem| problem["kind"] == "unparsed").count(), 461);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn conversions_pass_the_official_schemas_and_keep_the_findings() {
    let project = Project::new();
    for (format, schema) in [("sarif", "sarif-schema-2.1.0"), ("gitlab", "gitlab-sast-report-15.0.6")] {
        let schema = shared_json(&format!("data/reports/schemas/{schema}.json"));
        let validator = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
        // The few larger reports would take most of the time, and add no new shape.
        for (file, _) in expectations().into_iter().filter(|(file, _)| size(file) < 100_000) {
            let converted = project.run(&["findings", &file, "--format", format]);
            let json = converted.json();
            let errors: Vec<_> =
                validator.iter_errors(&json).map(|error| format!("{:.300}", error.to_string())).collect();
            assert!(errors.is_empty(), "{file} as {format}: {errors:?}");

            let (before, after) =
                (read(&project, &[&file]), read(project.write("again", &converted.stdout), &["again"]));
            let essence = |finding: &Value| {
                let path = finding["path"].as_str().map(|path| path.replace('\\', "/"));
                json!([finding["rule"].as_str().unwrap_or("unnamed"), path, finding["line"], finding["cwes"]])
            };
            for (before, after) in findings(&before).iter().zip(findings(&after)) {
                assert_eq!(essence(before), essence(after), "{file} as {format}");
            }
            assert_eq!(findings(&before).len(), findings(&after).len(), "{file} as {format}");
            assert_eq!(before["status"] == "failed", after["status"] == "failed", "{file} as {format}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn openultrasasts_two_outputs_agree() {
    let project = Project::new();
    let [native, sarif] = ["quick-findings.json", "quick-report.sarif"].map(|name| {
        let report = read(&project, &[&shared(&format!("data/origins/openultrasast/{name}"))]);
        let essence = |finding: &Value| ["rule", "path", "line", "cwes", "severity"].map(|name| finding[name].clone());
        findings(&report).iter().map(essence).collect::<Vec<_>>()
    });
    assert_eq!(native, sarif);
    assert_eq!(native[0][3], json!([78]));
}

#[test]
#[ignore = "needs ../shared"]
fn the_smallest_report_of_each_format_reads_the_same_however_it_was_saved() {
    let project = Project::new();
    let mut samples = expectations();
    samples.retain(|(file, expected)| expected["findings"] != 0 && !file.contains("/small/"));
    samples.sort_by_key(|(file, expected)| (expected["format"].to_string(), size(file)));
    samples.dedup_by_key(|(_, expected)| expected["format"].clone());
    assert_eq!(samples.len(), 17);
    for (file, _) in samples {
        let text = std::fs::read_to_string(&file).unwrap();
        assert_reads_the_same_however_saved(&project, text.trim_start_matches('\u{feff}'));
    }
}
