//! A comparison for other programs: CSV and JUnit.

use std::io::{self, Write};

use super::{change_name, change_reason, gate_name, shown_p};
use crate::compare::{Comparison, ComparisonVerdict, PairedTest, ScannerPair};
use crate::domain::settings::Regression;
use crate::view::csv::{CsvWriter, Field};
use crate::view::junit::{self, Suite, TestResult};

#[rustfmt::skip]
const HEADER: [&str; 17] = [
    "a", "b", "kind", "metric", "group", "name", "outcome", "reason",
    "value_a", "value_b", "difference", "low", "high", "gained", "lost", "p_value", "p_adjusted",
];

/// A row for each pair's verdict, each test and each changed case, then the notices and the gate.
pub(in crate::view) fn csv(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    let mut sheet = CsvWriter::new(out, &HEADER)?;
    let mut row = |pair: Option<&ScannerPair>, texts: [&str; 6], numbers: &[Option<f64>]| {
        let labels = pair.map_or(["", ""], |pair| [&pair.a.label, &pair.b.label]);
        let numbers = numbers.iter().copied().chain(std::iter::repeat(None)).map(Field::Number);
        sheet.row(labels.into_iter().chain(texts).map(Field::Text).chain(numbers).take(HEADER.len()))
    };
    for (at, pair) in comparison.pairs.iter().enumerate() {
        row(Some(pair), ["verdict", "", "", "", pair.verdict.name(), &pair.summary], &[])?;
        for test in comparison.tests.iter().chain(&comparison.group_tests).filter(|test| test.pair == at) {
            let (group, difference) = (test.group.as_deref().unwrap_or_default(), &test.difference);
            let rates = [Some(test.a), Some(test.b), difference.value, difference.low, difference.high];
            let decision = [test.gained as f64, test.lost as f64, test.p_value, test.p_adjusted].map(Some);
            row(
                Some(pair),
                ["test", test.metric.name(), group, "", test.verdict.name(), ""],
                &[&rates[..], &decision].concat(),
            )?;
        }
        for change in &pair.changes {
            let (group, outcome) =
                (change.group.as_deref().unwrap_or_default(), if change.lost { "lost" } else { "gained" });
            let texts = ["case", change.metric.name(), group, &change_name(change), outcome, &change.reason];
            row(Some(pair), texts, &[Some(change.a), Some(change.b)])?;
        }
    }
    comparison.notices.iter().try_for_each(|notice| row(None, ["notice", "", "", "", "", &notice.message], &[]))?;
    let state = if comparison.gate.met { "met" } else { "not met" };
    row(None, ["gate", "", "", gate_name(comparison), state, &comparison.gate.reasons.join("; ")], &[])?;
    sheet.finish()
}

/// Something fails here just when the gate does.
pub(in crate::view) fn junit(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    let mut suites: Vec<_> = (0..comparison.pairs.len()).map(|at| suite(comparison, at)).collect();
    let result = if comparison.gate.met { TestResult::Passed } else { TestResult::Failure };
    let message = comparison.gate.reasons.join("; ");
    suites.push(Suite {
        name: "gate".into(),
        properties: comparison.notices.iter().map(|notice| ("notice".into(), notice.message.clone())).collect(),
        tests: vec![junit::Test { class: "gate".into(), name: gate_name(comparison).into(), result, message }],
    });
    junit::write(out, &suites)
}

fn suite(comparison: &Comparison, at: usize) -> Suite {
    let pair = &comparison.pairs[at];
    let name = format!("{} against {}", pair.b.label, pair.a.label);
    let failure_if = |fails: bool| if fails { TestResult::Failure } else { TestResult::Passed };
    let test = |title: String, result, message| junit::Test { class: name.clone(), name: title, result, message };

    let result = if pair.is_incomplete() { TestResult::Error } else { failure_if(pair.verdict.is_regression()) };
    let mut tests = vec![test("verdict".into(), result, pair.summary.clone())];
    tests.extend(comparison.tests.iter().filter(|it| it.pair == at).map(|it @ PairedTest { gained, lost, .. }| {
        let [p, adjusted] = [it.p_value, it.p_adjusted].map(|p| shown_p(it, p));
        let certainty = if it.exact { "exact for this code".to_owned() } else { format!("p {p}, adjusted {adjusted}") };
        let message = format!("{gained} gained, {lost} lost; {certainty}");
        test(it.metric.name().into(), failure_if(it.verdict == ComparisonVerdict::Worse), message)
    }));
    if comparison.gate.regression == Regression::AnyLostCase {
        tests.extend(pair.changes.iter().filter(|change| change.lost).map(|change| {
            test(
                format!("{}: {}", change.metric.name(), change_name(change)),
                TestResult::Failure,
                change_reason(change),
            )
        }));
    }
    Suite { name, properties: vec![("verdict".into(), pair.verdict.name().into())], tests }
}
