//! Custom metrics.

use super::fixture::Fixture;
use super::read::{assert_says, listed};
use super::settings::refusal;
use super::{baseline, chain};
use crate::domain::metric::{Count, Counts, Metric, Unit};
use crate::domain::scorecard::ScannerScore;
use crate::domain::settings::Settings;
use crate::score::custom::{Callback, apply};

fn sample() -> ScannerScore {
    let counts = [("tp", 6.0), ("fp", 2.0), ("tn", 0.0), ("apps_scored", 1.0), ("other", 1.0)];
    let metrics = [("recall", Some(0.75)), ("precision", None)];
    ScannerScore {
        counts: counts.map(|(name, count)| (name.to_owned(), Count(count))).into(),
        metrics: metrics.map(|(name, value)| (name.to_owned(), Metric::plain(value, Unit::Fraction))).into(),
        ..ScannerScore::default()
    }
}

fn value(source: &str) -> Option<f64> {
    let (mut score, mut settings) = (sample(), Settings::default());
    settings.metrics.insert("m".into(), source.into());
    apply(&settings, &[], &mut score);
    score.metrics["m"].value
}

fn fault_in(mut fixture: Fixture, name: &str, source: &str) -> String {
    fixture.settings.metrics.insert(name.into(), source.into());
    refusal(&fixture, &[])
}

fn fault(source: &str) -> String {
    fault_in(baseline::fixture(&[]), "m", source)
}

#[test]
fn every_number_is_a_double() {
    for (source, expected) in [
        ("1 / 4 + 2u * recall", 1.75),
        ("math.sqrt(tp - fp) + abs(-tp) + pow(fp, 3) + log(exp(0))", 16.0),
        ("min(tp, fp) + 10 * min(fp, tp)", 22.0),
        ("max(tp, fp) + 10 * max(fp, tp)", 66.0),
        ("tp > fp && !false ? 1 : 2", 1.0),
    ] {
        assert_eq!(value(source), Some(expected), "{source}");
    }
}

#[test]
fn a_value_is_absent_if_a_part_is_or_if_it_is_not_finite() {
    for source in ["precision + 1", "tp / tn", "min(tn / tn, 1)", "min(1, tn / tn)", "max(tn / tn, 1)"] {
        assert_eq!(value(source), None, "{source}");
    }
}

#[test]
fn a_fault_is_shown_at_its_column() {
    let expected =
        "[metrics] m, column 6: `misses` is no count or metric of a `baseline` key\n  | 10 * misses\n  |      ^\n";
    assert_says(&fault("10 * misses"), expected);
    assert_says(&fault("tp +\n  fp +\n   misses"), "m, line 3, column 4: `misses`");
    assert_says(&fault("tp +\n misses"), "\n  |  misses\n  |  ^\n");
    assert_says(&fault("tp + * fp"), "column 6: syntax error");
}

#[test]
fn types_and_functions_are_checked_on_every_branch() {
    for (source, cause) in [
        ("tp > 1", "this is a condition, and a number is needed"),
        ("tp ? 1 : 2", "this is a number, and a condition is needed"),
        ("true ? 1 : 'a'", "this is no number"),
        ("tp % 2", "`%` is no function or operator here"),
        ("size(tp)", "`size` is no function"),
        ("tp.sqrt(1)", "`sqrt` is no function"),
        ("tp.pow(1, 2)", "`pow` is no function"),
        ("sqrt(1, 2)", "`sqrt` takes 1 argument"),
        ("pow(1)", "`pow` takes 2 arguments"),
    ] {
        assert_says(&fault(source), cause);
    }
    assert_eq!(fault(&format!("{:1000}", "usd")), "");
    assert_says(&fault(&format!("{:1001}", "usd")), "longer than 1000 characters");
}

#[test]
fn a_metric_needs_a_plain_name_of_its_own() {
    let named = |name| fault_in(baseline::fixture(&[]), name, "1");
    assert_eq!(named("cost_2-b"), "");
    for name in ["tp", "recall", "completion"] {
        assert_says(&named(name), "a built-in count or metric has this name");
    }
    for name in ["", "a b"] {
        assert_says(&named(name), "holds only letters, digits");
    }
}

#[test]
fn a_chains_layers_are_never_blended() {
    let of_chain = |source| fault_in(chain::fixture(|_| {}), "m", source);
    for source in ["tp + specificity + usd", "cwe_credit / usd", "chain_score + planted_recall + apps_skipped"] {
        assert_eq!(of_chain(source), "", "{source}");
    }
    assert_says(&of_chain("tp + cwe_credit"), "mixes `tp` of layer 1 with `cwe_credit` of layer 2");
    assert_says(&of_chain("chain_score + youden_j"), "mixes `chain_score` of layer 3 with `youden_j` of layer 1");
    assert_says(&of_chain("cwe_credit + apps_scored"), "with `apps_scored` of layer 3");
}

#[test]
fn a_callback_gets_the_counts_but_those_of_a_chains_later_layers() {
    let called = |mut score: ScannerScore, value: f64| {
        let compute = move |counts: &Counts| {
            assert_eq!(listed(counts.keys()), "tp, fp, tn, other");
            Some(value)
        };
        apply(&Settings::default(), &[Callback { name: "m".into(), compute: Box::new(compute) }], &mut score);
        score.metrics["m"].value
    };
    assert_eq!(called(sample(), 3.0), Some(3.0));
    assert_eq!(called(sample(), f64::INFINITY), None);
    assert_eq!(called(ScannerScore::default(), 3.0), None);
}
