//! Streaming: long documents, log lines around them, and where an error is said to be.

use crate::reports::testing::{briefs, read, refusal};

fn issue(line: usize) -> String {
    format!(r#"{{"test_id": "B1", "filename": "é.py", "line_number": {line}, "code": "{}"}}"#, "]\\\"".repeat(40))
}

/// One issue on each line from the second on, after more padding than the head of a file holds.
fn long_report(issues: impl Iterator<Item = String>) -> String {
    let padding = vec![r#"{"a": [1, "}"]}"#; 30_000].join(",");
    format!("{{\"padding\": [{padding}], \"results\": [\n{}\n]}}", issues.collect::<Vec<_>>().join(",\n"))
}

#[test]
fn records_keep_their_order_across_batches() {
    let report = read(long_report((1..=40_000).map(issue)));
    assert!(report.findings.iter().map(|finding| finding.location.line).eq((1..=40_000).map(Some)));
}

#[test]
fn an_error_far_into_a_report_is_placed() {
    let broken = |line| if line == 9_000 { r#"{"filename": "é.py" 1}"#.to_owned() } else { issue(line) };
    let message = refusal(long_report((1..=10_000).map(broken)));
    assert!(message.contains("line 9001, column 21: invalid JSON"), "{message}");
}

#[test]
fn a_report_cut_anywhere_is_called_truncated() {
    let whole = format!(r#"{{"errors": [], "n": -1.5, "ok": true, "results": [{}, {}]}}"#, issue(1), issue(2));
    for length in 1..whole.len() {
        let message = refusal(&whole.as_bytes()[..length]);
        assert!(message.contains("truncated"), "{length}: {message}");
    }
}

#[test]
fn log_lines_around_a_report_are_passed_over() {
    let report = format!("{{\"results\": [\n{}]}}", issue(7));
    for log in ["[main]\tINFO running\n", "10%\r100%\r", "{\"level\": \"info\"}\n", "[2026-01-01 10:00] start\r\n"] {
        assert_eq!(briefs(&read(format!("{log}{report}\nDone: 1 finding\n")).findings), ["B1 é.py:7 []"]);
    }
}

#[test]
fn a_second_report_in_one_file_is_not_dropped_in_silence() {
    let report = format!("{{\"results\": [{}]}}", issue(7));
    assert!(refusal(format!("{report}\nagain\n{report}")).contains("line 3, column 1: a second JSON document"));
}

#[test]
fn half_a_surrogate_pair_does_not_lose_the_report() {
    let report = read(r#"{"results": [{"test_id": "B1", "filename": "\udc80\ud83d\ude00\\udc80"}]}"#);
    assert_eq!(briefs(&report.findings), ["B1 \u{fffd}😀\\udc80 []"]);
}

#[test]
fn a_mended_record_leaves_its_neighbours_once_each() {
    let odd = |line| issue(line).replace('é', if line % 700 == 0 { r"\udc80" } else { "é" });
    let report = read(long_report((1..=3_000).map(odd)));
    assert!(report.findings.iter().map(|finding| finding.location.line).eq((1..=3_000).map(Some)));
}

#[test]
fn the_first_of_several_faults_is_named_whichever_thread_meets_it() {
    let broken = |line| match line {
        20_000 => r#"{"filename": 1 2}"#.to_owned(),
        20_900 | 25_000 => "{} {}".to_owned(),
        _ => issue(line),
    };
    let message = refusal(long_report((1..=40_000).map(broken)));
    assert!(message.contains("line 20001, column 16: invalid JSON"), "{message}");
}

#[test]
fn an_error_in_an_indented_record_is_placed_as_an_editor_shows_it() {
    let indent = " ".repeat(40);
    let record =
        |fault: &str| format!("{{\n{indent}\"test_id\": \"B1\"{fault},\n{indent}\"code\": \"{indent:200}\"\n}}");
    let records = (1..=3_000).map(|number| record(if number == 2_000 { " 1" } else { "" }));
    let message = refusal(long_report(records));
    assert!(message.contains("line 7999, column 57: invalid JSON"), "{message}");
}
