//! What a comparison says: the verdict first, then the tests and the cases behind it.

mod exports;

use std::iter::once;

pub(super) use self::exports::{csv, junit};
use super::card::{STRAYS, cell, describe_key, leading};
use super::document::{Block, Cell, Document, NEXT, Remark, Section, Table, Tone};
use super::number;
use crate::compare::{CaseChange, Comparison, ComparisonVerdict, Measure, PairedTest, ScannerPair, p_value};
use crate::domain::metric::{Metric, Unit, display_name};
use crate::domain::protocol::Basis;
use crate::domain::scorecard::Level;
use crate::domain::settings::Regression;

/// Of the lost cases, and of the gained: without and with `--details`.
const MAX_CHANGES: usize = 10;
const MAX_CHANGES_IN_DETAIL: usize = 200;

const LEGEND: &str =
    "The difference is B less A, with its 95% interval. It counts where the adjusted p is at most 0.05.";
const EXACT_LEGEND: &str = "The difference is B less A.";
const EXACT: &str =
    "An exact difference rests on no sample, so it has no interval and no p. Other code may give another.";

/// A survey's p-values come from a normal approximation, which says little about smaller ones.
const MIN_SURVEY_P: f64 = 0.0001;

pub(super) fn document(comparison: &Comparison, details: bool, is_gated: bool) -> Document {
    let gate = &comparison.gate;
    let is_gate_first = is_gated && !gate.met;
    let remarks = |level| {
        let notices = comparison.notices.iter().filter(|notice| notice.level == level);
        Vec::from_iter(notices.map(Remark::from))
    };
    let mut answer = Vec::new();
    if is_gate_first {
        answer.push(Block::Statement(format!("The gate is not met: {}.", gate.reasons.join("; "))));
    }
    answer.extend(comparison.pairs.iter().map(|pair| Block::Statement(pair.summary.clone())));
    answer.push(Block::Notices(remarks(Level::Warning)));

    let mut sections = vec![Section::new("", answer)];
    for at in 0..comparison.pairs.len() {
        sections.extend(of_pair(comparison, at, details));
    }
    let mut facts = match comparison.protocol.layout().basis {
        Basis::Cases => vec![("key", describe_key(comparison.protocol, &comparison.key))],
        Basis::Issues => Vec::new(),
    };
    facts.extend(details.then(|| ("match rule", comparison.rule.to_string())));
    match (gate.met, is_gate_first) {
        (true, _) => facts.push(("gate", format!("met ({})", gate_name(comparison)))),
        (false, false) => facts.push(("gate", format!("not met: {}", gate.reasons.join("; ")))),
        (false, true) => {}
    }
    sections.push(Section::new("", [Block::Notices(remarks(Level::Note)), Block::Facts(facts)]));
    Document { title: format!("Comparison ({} protocol)", comparison.protocol.name()), sections }
}

fn of_pair(comparison: &Comparison, at: usize, details: bool) -> Vec<Section> {
    let pair = &comparison.pairs[at];
    let tests: Vec<_> = comparison.tests.iter().filter(|test| test.pair == at).collect();
    let title = format!("B = {}, against A = {}", pair.b.label, pair.a.label);
    let mut rates = Section::of_table(title, rates(&tests));
    if at + 1 == comparison.pairs.len() {
        rates = rates.map(|section| section.caption(legend(comparison)));
    }
    let mut sections = Vec::from_iter(rates.into_iter().chain(cost(pair)));
    // With many pairs the cases would bury the verdicts.
    if details || comparison.pairs.len() == 1 {
        let most = if details { MAX_CHANGES_IN_DETAIL } else { MAX_CHANGES };
        sections.extend(changes(pair, true, most));
        let decisions = Section::of_table("The tests", decisions(&tests)).map(|it| it.caption(method(comparison)));
        let minor = [changes(pair, false, most), decisions, headline(comparison, pair), groups(comparison, at)];
        sections.extend(minor.into_iter().flatten().map(Section::minor));
    }
    sections
}

/// The closing lines in the terminal.
pub(super) fn next_steps(comparison: &Comparison, details: bool) -> Vec<(&'static str, String)> {
    let arguments = match &comparison.pairs[..] {
        [pair] => {
            let is_askable = |change: &&CaseChange| change.metric != Measure::Strays && !change.id.starts_with('-');
            let change = pair.changes.iter().find(is_askable);
            change.map(|change| ["explain".to_owned(), pair.b.run.clone(), change.id.to_string()])
        }
        [ScannerPair { a, b, .. }, ..] => {
            Some(["compare".to_owned(), format!("{}:{}", a.run, a.scanner), format!("{}:{}", b.run, b.scanner)])
        }
        [] => None,
    };
    let command = arguments.and_then(|words| shlex::try_join(words.iter().map(String::as_str)).ok());
    let mut lines = Vec::from_iter(command.map(|command| (NEXT, format!("sastmark {command}"))));
    lines.extend((!details).then(|| ("more", "--details shows every test and the cases behind it".to_owned())));
    lines
}

fn cost(pair: &ScannerPair) -> Option<Section> {
    let cost = pair.cost.as_ref()?;
    let [a, b] = [cost.a, cost.b].map(|usd| Cell::number(number::quantity(usd, Unit::Usd)));
    let row = vec![Cell::text("one repeat"), a, b, Cell::metric(&cost.difference), Cell::number(p_value(cost.p_value))];
    let section = Section::of_table("", Table::new(["cost", "A", "B", "difference", "p"], [row]))?;
    Some(section.caption("Cost covers what both scanned, and has no part in the verdict."))
}

fn legend(comparison: &Comparison) -> String {
    let tests = &comparison.tests;
    let mut sentences = vec![if tests.iter().all(|test| test.exact) { EXACT_LEGEND } else { LEGEND }];
    sentences.extend(tests.iter().any(|test| test.exact).then_some(EXACT));
    sentences.extend(tests.iter().any(|test| test.metric == Measure::Strays).then_some(STRAYS));
    sentences.join(" ")
}

fn method(comparison: &Comparison) -> String {
    let method = match comparison.protocol.layout().basis {
        Basis::Cases => {
            "Gained and lost count the cases on which B does better and worse. p is exact and two-sided, and is adjusted \
             by Holm's method."
        }
        Basis::Issues if comparison.tests.iter().all(|test| test.exact) => {
            "Gained and lost count the true issues that only B, and only A, reports."
        }
        Basis::Issues => {
            "Gained and lost count the issues judged true that only B, and only A, reports. p follows from the \
             difference's interval, and is adjusted by Holm's method."
        }
    };
    match comparison.tests.iter().any(|test| test.by_target) {
        true => format!("{method} Whole targets are swapped in the test, not cases."),
        false => method.to_owned(),
    }
}

fn measure_name(measure: Measure) -> &'static str {
    match measure {
        // These are pooled over all cases, unlike a scorecard's rates of the same name.
        Measure::Tpr | Measure::Fpr => measure.subject(),
        _ => display_name(measure.name()),
    }
}

fn rates(tests: &[&PairedTest]) -> Table {
    let rows = tests.iter().map(|test| {
        let (unit, places) = (test.difference.unit, number::places_for(test.cases as f64));
        // An estimated number of issues supports no decimals.
        let rounded = |value: f64| if test.metric == Measure::TrueIssues { value.round() } else { value };
        let [a, b] = [test.a, test.b].map(|value| Cell::number(number::quantity_with(rounded(value), unit, places)));
        let mut difference = Metric { value: test.difference.value.map(rounded), ..test.difference.clone() };
        if test.exact {
            (difference.low, difference.high) = (None, None);
        }
        let (name, p) = (Cell::text(measure_name(test.metric)), Cell::number(shown_p(test, test.p_adjusted)));
        vec![name, a, b, Cell::metric_with(&difference, places), p, verdict(test)]
    });
    Table::new(["test", "A", "B", "difference", "adjusted p", "B is"], rows)
}

fn decisions(tests: &[&PairedTest]) -> Table {
    let rows = tests.iter().map(|test| once(Cell::text(measure_name(test.metric))).chain(decision(test)).collect());
    Table::new(once("test").chain(DECISION), rows)
}

const DECISION: [&str; 6] = ["cases", "gained", "lost", "p", "adjusted", "B is"];

fn decision(test: &PairedTest) -> impl Iterator<Item = Cell> {
    let counts = [test.cases, test.gained, test.lost].map(|count| Cell::count(count as f64));
    let p_values = [test.p_value, test.p_adjusted].map(|p| Cell::number(shown_p(test, p)));
    counts.into_iter().chain(p_values).chain([verdict(test)])
}

/// One of the test's two p-values.
fn shown_p(test: &PairedTest, p: f64) -> String {
    let is_of_survey = matches!(test.metric, Measure::Precision | Measure::RelativeRecall | Measure::TrueIssues);
    if test.exact {
        "exact".to_owned()
    } else if is_of_survey && p < MIN_SURVEY_P {
        format!("<{MIN_SURVEY_P}")
    } else {
        p_value(p)
    }
}

fn verdict(test: &PairedTest) -> Cell {
    match test.verdict {
        ComparisonVerdict::Better => Cell::text("better").toned(Tone::Good),
        ComparisonVerdict::Worse | ComparisonVerdict::TradeOff => Cell::text("worse").toned(Tone::Bad),
        ComparisonVerdict::CannotTell if test.exact => Cell::text("the same"),
        ComparisonVerdict::CannotTell if test.gained + test.lost == 0 && test.a == test.b => Cell::text("the same"),
        ComparisonVerdict::CannotTell => Cell::text("unclear"),
    }
}

fn headline(comparison: &Comparison, pair: &ScannerPair) -> Option<Section> {
    let rows = leading(comparison.protocol.layout_under(comparison.rule)).into_iter().map(|name| {
        once(Cell::text(display_name(name)))
            .chain([&pair.a, &pair.b].map(|it| cell(&it.counts, &it.metrics, name)))
            .collect()
    });
    Section::of_table("Each on its own scorecard", Table::new(["metric", "A", "B"], rows))
}

fn groups(comparison: &Comparison, pair: usize) -> Option<Section> {
    let group = comparison.protocol.layout().group;
    let rows =
        comparison.group_tests.iter().filter(|test| test.pair == pair && test.gained + test.lost > 0).map(|test| {
            let names = [test.group.as_deref().unwrap_or_default(), measure_name(test.metric)].map(Cell::text);
            names.into_iter().chain(decision(test)).collect()
        });
    let table = Table::new([group, "test"].into_iter().chain(DECISION), rows);
    Section::of_table(format!("By {group}, where they differ (outside the verdict)"), table)
}

fn changes(pair: &ScannerPair, lost: bool, most: usize) -> Option<Section> {
    let changes: Vec<_> = pair.changes.iter().filter(|change| change.lost == lost).collect();
    let rows = changes.iter().take(most).map(|change| {
        vec![
            Cell::text(change_name(change)),
            Cell::text(kind_of_case(change.metric)),
            Cell::text(change_reason(change)),
        ]
    });
    let title = format!(
        "{} ({})",
        if lost { "Lost: where B does worse" } else { "Gained: where B does better" },
        changes.len()
    );
    let section = Section::of_table(title, Table::new(["case", "kind", "in B"], rows))?;
    Some(match changes.len().saturating_sub(most) {
        0 => section,
        more => section.caption(format!("--format json and --format csv have {more} more.")),
    })
}

fn kind_of_case(measure: Measure) -> &'static str {
    match measure {
        Measure::Tpr => "vulnerable",
        Measure::Fpr => "safe",
        Measure::Strays => "stray",
        other => measure_name(other),
    }
}

fn change_name(change: &CaseChange) -> String {
    match change.target.as_ref().filter(|target| **target != change.id) {
        Some(target) => format!("{target}: {}", change.id),
        None => change.id.to_string(),
    }
}

fn change_reason(change: &CaseChange) -> String {
    const MAX_LENGTH: usize = 120;
    let reason = super::text::shortened(&change.reason, MAX_LENGTH);
    if change.a.fract() == 0.0 && change.b.fract() == 0.0 {
        reason.into_owned()
    } else {
        format!("from {:.2} to {:.2}; {reason}", change.a, change.b)
    }
}

fn gate_name(comparison: &Comparison) -> &'static str {
    match comparison.gate.regression {
        Regression::Significant => "no significant regression",
        Regression::AnyLostCase => "no lost case",
    }
}
