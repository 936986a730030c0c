//! The rule in force, the checks of a suite's settings, and gates.

use super::build::entry;
use super::fixture::Fixture;
use super::read::assert_says;
use super::{baseline, fixes, hunt, labelled, pushes};
use crate::domain::entry::Entry;
use crate::domain::entry::Truth::Vulnerable;
use crate::domain::finding::Severity;
use crate::domain::metric::{Count, Metric, Unit};
use crate::domain::protocol::Protocol;
use crate::domain::report::Status;
use crate::domain::rule::{FindingPlace, RuleSet, Weakness};
use crate::domain::scorecard::GateState::{self, Met, NotMet, Pending};
use crate::domain::scorecard::ScannerScore;
use crate::domain::settings::{Bounds, Matching};
use crate::score::{check_settings, gates, ignored_choices, rule_in_force};

/// Why the settings are refused; empty if they are not.
pub(super) fn refusal(fixture: &Fixture, callbacks: &[&str]) -> String {
    let callbacks: Vec<String> = callbacks.iter().map(ToString::to_string).collect();
    check_settings(&fixture.answers, &fixture.settings, &callbacks).err().map(|it| it.to_string()).unwrap_or_default()
}

#[test]
fn a_published_rule_set_scores_its_own_protocol_alone() {
    let rule = |protocol, rules| rule_in_force(protocol, &Matching { rules: Some(rules), ..Matching::default() });
    assert_eq!(
        rule(Protocol::Labelled, RuleSet::Owasp).unwrap().to_string(),
        "owasp: the case's file, exact CWE; other findings are ignored; no rule tables"
    );
    assert_eq!(
        rule(Protocol::Baseline, RuleSet::Realvuln).unwrap().to_string(),
        "realvuln: same file, lines within 10, exact CWE, greedy in file order; \
         other findings and duplicates are false positives; no rule tables"
    );
    assert_says(rule(Protocol::Baseline, RuleSet::Owasp).unwrap_err().cause(), "can't score a `baseline` key");
    assert_says(rule(Protocol::Chain, RuleSet::Realvuln).unwrap_err().cause(), "can't score a `chain` key");
}

#[test]
fn flags_depart_from_the_protocols_rule() {
    let (cwe, min_severity) = (Some(Weakness::Any), Some(Severity::High));
    let matching = Matching { cwe, min_severity, lines: Some(7), tables: Some(false), ..Matching::default() };
    let rule = rule_in_force(Protocol::Baseline, &matching).unwrap();
    assert_eq!((Some(rule.cwe), rule.min_severity, rule.lines, rule.tables), (cwe, min_severity, 7, false));
}

#[test]
fn a_flag_is_called_ignored_just_where_it_changes_nothing() {
    let exact = Matching { cwe: Some(Weakness::Exact), ..Matching::default() };
    let without_tests = Matching { test_files: Some(false), ..Matching::default() };
    let by_region = Matching { place: Some(FindingPlace::Region), ..Matching::default() };
    for (protocol, matching, is_ignored) in [
        (Protocol::Hunt, &exact, false),
        (Protocol::Fixes, &without_tests, false),
        (Protocol::Pushes, &without_tests, true),
        (Protocol::Baseline, &by_region, false),
        (Protocol::Survey, &by_region, true),
    ] {
        let warnings = ignored_choices(rule_in_force(protocol, matching).unwrap(), matching);
        assert_eq!(warnings.len(), usize::from(is_ignored), "{protocol:?}: {warnings:?}");
    }
}

#[test]
fn a_gate_names_a_number_of_its_key_and_a_fraction_stays_below_1() {
    let gated = |name: &str, min, max| {
        let mut fixture = hunt::fixture();
        fixture.settings.gates.insert(name.into(), Bounds { min, max });
        refusal(&fixture, &[])
    };
    for (name, min) in [("recall", 1.0), ("completion", 0.9), ("score_percent", 90.0), ("fp", 5.0), ("usd", 5.0)] {
        assert_eq!(gated(name, Some(min), None), "", "{name}");
    }
    assert_says(&gated("recall", Some(90.0), None), "write 0.9 for 90%");
    assert_says(&gated("completion", None, Some(5.0)), "`completion` is a fraction");
    assert_says(&gated("youden_j", Some(0.5), None), "`youden_j` is no metric or count of a `hunt` key");
}

#[test]
fn a_gate_may_name_any_rate_that_the_key_gives_and_a_custom_metric() {
    let mut fixture = labelled::three_categories();
    fixture.settings.metrics.insert("cost".into(), "fp".into());
    for name in ["broken_sanitizer_recall", "cost", "mine"] {
        fixture.settings.gates.insert(name.into(), Bounds::default());
    }
    assert_eq!(refusal(&fixture, &["mine"]), "");
    assert_says(&refusal(&fixture, &[]), "`mine` is no metric");
    assert_says(&refusal(&hunt::fixture(), &["recall"]), "another count or metric has this name");
    assert_says(&refusal(&hunt::fixture(), &["mine", "mine"]), "another count or metric has this name");
}

#[test]
fn a_family_that_no_finding_could_have_is_refused() {
    let of_entry = |family: &str, cwes| {
        baseline::fixture(&[Entry { family: Some(family.into()), ..entry("e", Vulnerable, "a.py", cwes) }])
    };
    let of_fix = |family| fixes::fixture(&[fixes::fix("c", family, &[])]);
    let of_push = |family| pushes::pool(&[pushes::repository("r", family, 1, 1)]);
    for mut fixture in [of_entry("xml", &[]), of_fix("xml"), of_push("xml")] {
        assert_says(&refusal(&fixture, &[]), "unknown family `xml`");
        fixture.settings.families.insert("xml".into(), Vec::new());
        assert_eq!(refusal(&fixture, &[]), "");
    }
    for fixture in [of_entry("xml", &[611]), of_fix("unknown"), of_push("unknown")] {
        assert_eq!(refusal(&fixture, &[]), "");
    }
}

#[test]
fn settings_for_a_pool_are_refused_for_other_keys() {
    let sliced = |mut fixture: Fixture| {
        fixture.settings.pushes.slice = Some(1);
        refusal(&fixture, &[])
    };
    assert_says(&sliced(hunt::fixture()), "are for a pool of pushes");
    assert_eq!(sliced(pushes::fixture(1, 1)), "");
}

fn state(value: Option<f64>, note: Option<&str>, status: Status) -> GateState {
    let metric = Metric { note: note.map(Into::into), ..Metric::plain(value, Unit::Fraction) };
    let score = ScannerScore { status, metrics: [("m".to_owned(), metric)].into(), ..ScannerScore::default() };
    gates::check(&[("m".to_owned(), Bounds { min: Some(0.3), max: Some(0.6) })].into(), &score)[0].state
}

#[test]
fn a_gate_includes_its_ends_whatever_the_rounding() {
    // In floating point, 0.7 - 0.4 is below 0.3, and 0.2 + 0.4 above 0.6.
    for (value, expected) in [(0.2999, NotMet), (0.7 - 0.4, Met), (0.5, Met), (0.2 + 0.4, Met), (0.6001, NotMet)] {
        assert_eq!(state(Some(value), None, Status::Partial), expected, "{value}");
    }
    let score = ScannerScore { counts: [("fp".to_owned(), Count(0.0))].into(), ..ScannerScore::default() };
    let gate = &gates::check(&[("fp".to_owned(), Bounds { min: None, max: Some(0.0) })].into(), &score)[0];
    assert_eq!((gate.value, gate.state), (Some(0.0), Met));
}

#[test]
fn no_gate_is_met_by_a_failed_scan_or_an_absent_or_exploratory_value() {
    assert_eq!(state(Some(0.5), None, Status::Failed), NotMet);
    assert_eq!(state(Some(0.5), Some("exploratory"), Status::Complete), NotMet);
    assert_eq!(state(None, Some("void"), Status::Complete), NotMet);
    assert_eq!(state(None, Some("pending"), Status::Complete), Pending);
    assert_eq!(state(None, Some("pending"), Status::Failed), NotMet);
}
