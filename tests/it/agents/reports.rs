//! Reports in the shapes of agents, beyond the examples in the reference cases.

use serde_json::{Value, json};

use super::shop;

/// The first scanner's score for a report, whose exit status is checked.
#[track_caller]
fn scored(report: &Value, code: i32) -> Value {
    let project = shop();
    project.write("report.json", report.to_string());
    project.json(&["score", "key.csv", "report.json"], code)["scanners"][0].take()
}

#[track_caller]
fn assert_counts(report: Value, tp: u32, fp: u32) {
    let counts = scored(&report, 0)["counts"].take();
    assert_eq!([&counts["tp"], &counts["fp"]], [tp, fp], "{report}");
}

#[test]
fn nested_places_are_read() {
    for place in [
        json!({"code_location": {"absolute_file_path": "/work/app.py", "line_range": {"start": 2, "end": 3}}}),
        json!({"location": {"file": "app.py", "range": {"start": {"line": 2}, "end": {"line": 3}}}}),
        json!({"locations": [{"path": "other.py", "line": 9}, {"path": "app.py", "lines": "2-3"}]}),
        json!({"sourceLocation": {"file": null}, "sinkLocation": {"file": "app.py", "startLine": "2"}}),
        json!({"locations": ["app.py:2"]}),
        json!({"file": "app.py", "line_range": [2, 4]}),
    ] {
        let mut finding = place;
        finding["cwe"] = 89.into();
        assert_counts(json!({ "vulnerabilities": [finding] }), 1, 0);
        assert_counts(json!([finding]), 1, 0);
    }
}

#[test]
fn a_name_gives_the_weakness_unless_it_is_ambiguous_or_a_number_is_given() {
    let named = |members: Value| {
        let mut finding = json!({"file": "app.py", "line": 2});
        finding.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
        scored(&json!({ "results": [finding] }), 0)["cases"][0]["findings"][0]["cwes"].take()
    };
    for members in [
        json!({"type": "SQLi"}),
        json!({"category": "Security", "vulnerability_type": "SQL-Injection"}),
        json!({"title": "Blind SQL injection in the search form"}),
        json!({"rule": "sqlInjection"}),
        json!({"category": "xss", "cwe": 89}),
    ] {
        assert_eq!(named(members.clone()), json!([89]), "{members}");
    }
    for members in
        [json!({"title": "SQL injection or XSS"}), json!({"type": "injection"}), json!({"title": "Slow SQL"})]
    {
        assert_ne!(named(members.clone()), json!([89]), "{members}");
    }
}

#[test]
fn a_finding_that_the_agent_dismisses_is_not_live() {
    for (name, value, fp) in [
        ("status", json!("False Positive"), 0),
        ("valid", json!(false), 0),
        ("verdict", json!("Not Exploitable"), 0),
        ("triage", json!({"status": "rejected"}), 0),
        ("status", json!("confirmed"), 1),
    ] {
        let findings =
            json!([{"file": "app.py", "line": 2, "cwe": 89}, {"file": "app.py", "line": 40, "cwe": 89, name: value}]);
        assert_counts(json!({ "issues": findings }), 1, fp);
        assert_counts(findings, 1, fp);
    }
}

#[test]
fn an_unfinished_review_has_failed_and_an_empty_one_has_not() {
    for report in [
        json!({"results": [], "status": "timeout"}),
        json!({"findings": [], "status": "Timed out"}),
        json!({"findings": [], "success": false}),
        json!({"findings": [{"path": "app.py", "line": 2, "cwe": 89}], "completed": false}),
        json!({"vulnerabilities": [], "error": "rate limit"}),
        json!({"findings": [], "overall_correctness": "", "overall_explanation": "I cannot"}),
        json!({"type": "result", "subtype": "error_max_turns", "is_error": true}),
        json!({"type": "result", "subtype": "success", "is_error": false, "result": "I will not help with that."}),
        json!({"session_id": "s", "error": {"type": "Error", "message": "quota"}}),
    ] {
        assert_eq!(scored(&report, 3)["status"], "failed", "{report}");
    }
    assert_counts(json!({"vulnerabilities": [], "summary": "nothing found"}), 0, 0);
    assert_counts(json!({"findings": [], "status": "ok", "success": true}), 0, 0);
}

#[test]
fn the_report_is_found_in_an_agents_final_answer() {
    let report = json!({"findings": [{"path": "app.py", "line": 2, "cwe": 89}]});
    assert_counts(json!({"type": "result", "is_error": false, "result": "", "structured_output": report}), 1, 0);
    assert_counts(json!({"response": format!("Here it is:\n```json\n{report:#}\n```\n"), "stats": {}}), 1, 0);
}

#[test]
fn a_gate_on_unknown_completion_says_how_to_supply_it() {
    let project = shop();
    project.write("sastmark.toml", "key = 'key.csv'\n[gates]\ncompletion = { min = 0.9 }\n");
    project
        .write("silent.json", r#"{"findings": []}"#)
        .write("told.json", r#"{"results": [], "scan": {"files": ["app.py"]}}"#);
    project.run(&["score", "sastmark.toml", "silent.json", "--gate"]).exits(1).says(r#"Add "scan": {"files": [...]}"#);
    project.run(&["score", "sastmark.toml", "told.json", "--gate"]).exits(0);
}
