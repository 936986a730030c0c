//! Every output of a scorecard, drawn from a made-up result.

use console::measure_text_width;
use serde_json::{Value, json};

use super::card::Card;
use super::terminal::Screen;
use super::{NextSteps, OutputFormat, Presentation, html, scorecard};
use crate::domain::scorecard::Scorecard;
use crate::stats::interval::{proportion, youden};

fn scanner(name: &str, tp: f64, fp: f64) -> Value {
    let counts = json!({"tp": tp, "fp": fp, "fn": 200.0 - tp, "tn": 200.0 - fp});
    let metrics = json!({
        "tpr": proportion(tp, 200.0), "fpr": proportion(fp, 200.0), "youden_j": youden(&[(tp, 200.0)], &[(fp, 200.0)]),
        "precision": proportion(tp, tp + fp),
    });
    let group = |name: &str| json!({"name": name, "counts": counts, "metrics": metrics});
    json!({
        "name": name, "status": "complete", "counts": counts, "metrics": metrics, "notices": [], "scans": [],
        "groups": [group("pathtraver"), group("sqli")], "repeats": [group("a"), group("b")], "shadow": group("shadow"),
        "gates": [{"metric": "tpr", "min": 0.499, "value": tp / 200.0, "state": if tp < 100.0 { "not_met" } else { "met" }}],
        "cases": [{"id": "one", "outcome": "tp", "reason": "hit"}, {"id": "two", "outcome": "fn", "reason": "none"},
                  {"id": "three", "outcome": "tn", "reason": "unread", "unanswered": true}],
        "strays": [],
    })
}

fn crashed() -> Value {
    json!({
        "name": "crashy", "status": "failed", "counts": {}, "metrics": {}, "groups": [], "gates": [], "notices": [],
        "scans": [{"target": "", "repeat": "a", "status": "failed", "reason": "exit status 139", "files_unread": 0}],
        "cases": [], "strays": [],
    })
}

fn result(scanners: &[Value]) -> Scorecard {
    serde_json::from_value(json!({
        "schema": 1, "protocol": "labelled", "sastmark": "0.1.0", "suite": "demo", "command": ["run"],
        "key": {"file": "key.csv", "format": "owasp-csv", "sha256": "00", "cases": 400, "targets": 1},
        "rule": {"name": "default", "place": "case", "lines": 0, "cwe": "exact", "pairing": "any",
                 "leftovers": "ignored", "tables": true},
        "exploratory": ["only some cases were run"], "notices": [], "scanners": scanners,
    }))
    .unwrap()
}

fn on_screen(card: &Scorecard, width: usize, colour: bool) -> String {
    let mut out = Vec::new();
    Screen { width, colour }.draw(&mut out, &Card::new(card).document(true)).unwrap();
    String::from_utf8(out).unwrap()
}

fn written(card: &Scorecard, format: OutputFormat) -> String {
    let mut out = Vec::new();
    scorecard(&mut out, card, Presentation { format, details: false }, NextSteps::None).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn the_best_scanner_comes_first_and_a_failed_one_has_no_number() {
    let text = on_screen(&result(&[crashed(), scanner("quiet", 0.0, 0.0), scanner("keen", 150.0, 20.0)]), 80, false);
    assert!(text.find("\nkeen") < text.find("\nquiet") && text.find("\nquiet") < text.find("\ncrashy"));
    assert!(text.contains("65%") && text.contains("n/a") && text.contains("failed: crashy: exit status 139"));
    let row = text.lines().find(|line| line.starts_with("crashy")).unwrap();
    assert!(row.contains("no score") && !row.contains(|c: char| c.is_ascii_digit()), "{row}");
}

#[test]
fn any_width_holds_every_line_and_loses_no_number() {
    let scanners: Vec<_> = (1..=9).map(|n| scanner(&"scanner-".repeat(n), 20.0 * n as f64, 1.0)).collect();
    for count in [1, 2, 9] {
        let card = result(&scanners[..count]);
        // The gate's bound, which each band repeats, is not among them.
        let percentages = |text: &str| text.matches('%').count() - text.matches("49.9%").count();
        let all = percentages(&on_screen(&card, 2000, false));
        for width in [30, 40, 60, 80, 120] {
            let text = on_screen(&card, width, false);
            assert!(text.lines().all(|line| measure_text_width(line) <= width), "{width}:\n{text}");
            assert_eq!(percentages(&text), all, "{width}:\n{text}");
        }
    }
}

#[test]
fn colour_changes_no_word() {
    let card = result(&[scanner("keen", 150.0, 20.0), crashed()]);
    let words = |text: &str| text.split_whitespace().map(String::from).collect::<Vec<_>>();
    let (coloured, bare) = (on_screen(&card, 80, true), on_screen(&card, 80, false));
    assert!(coloured.contains('\x1b') && !bare.contains('\x1b'));
    assert_eq!(words(&console::strip_ansi_codes(&coloured)), words(&bare));
}

#[test]
fn every_output_tells_of_failure_and_exploratory_status() {
    let card = result(&[scanner("keen", 150.0, 20.0), crashed()]);
    let mut page = Vec::new();
    html::write(&mut page, &card).unwrap();
    let formats =
        [OutputFormat::Table, OutputFormat::Json, OutputFormat::Markdown, OutputFormat::Csv, OutputFormat::Junit];
    for text in formats.map(|format| written(&card, format)).into_iter().chain(String::from_utf8(page)) {
        assert!(["exit status 139", "exploratory", "only some cases"].iter().all(|it| text.contains(it)), "{text}");
    }
}

#[test]
fn junit_keeps_wrong_unanswered_and_failed_apart() {
    let xml = written(&result(&[scanner("keen", 50.0, 20.0), crashed()]), OutputFormat::Junit);
    assert!(xml.contains(r#"<testsuite name="keen" tests="5" failures="2" errors="0" skipped="1">"#), "{xml}");
    assert!(xml.contains(r#"<testsuite name="crashy" tests="1" failures="0" errors="1" skipped="0">"#), "{xml}");
}

#[test]
fn csv_keeps_numbers_as_numbers_and_absent_ones_empty() {
    let csv = written(&result(&[scanner("-odd", 0.0, 0.0), scanner("loud", 0.0, 50.0)]), OutputFormat::Csv);
    assert!(csv.contains("\n'-odd,complete,exploratory,overall,,metric,precision,,,,0,0,,\n"), "{csv}");
    assert!(csv.contains("\nloud,complete,exploratory,overall,,metric,youden_j,-0.25,"), "{csv}");
}

#[test]
fn the_page_says_where_it_cuts_a_table_short() {
    let says_so = |targets: usize| {
        let mut keen = scanner("keen", 150.0, 20.0);
        keen["targets"] = (0..targets).map(|n| json!({"name": n.to_string(), "counts": {}, "metrics": {}})).collect();
        let mut page = Vec::new();
        html::write(&mut page, &result(&[keen])).unwrap();
        String::from_utf8(page).unwrap().contains("Only the first 500 rows")
    };
    assert_eq!([500, 501].map(says_so), [false, true]);
}
