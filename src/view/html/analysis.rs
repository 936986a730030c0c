//! The analyses in full: their tables, and the threshold curves.

use std::iter::once;

use super::plot::{Axis, Plot, Series};
use crate::compare::p_value;
use crate::domain::Text;
use crate::domain::analysis::{Analysis, Robustness, ScannerAnalysis, Threshold};
use crate::domain::metric::{Metric, Metrics, display_name};
use crate::view::card::Card;
use crate::view::document::{Cell, Section, Table, Tone};
use crate::view::number;
use crate::view::text::{capitalised, counted, some_of};

pub(super) fn sections(card: &Card) -> Vec<Section> {
    let Some(analysis) = &card.result.analysis else { return Vec::new() };
    let headline = card.layout.headline;
    let tables = [
        card.all_rules(),
        analysis.robustness.as_ref().and_then(|it| robustness(card, it, &analysis.metric)),
        luck(card, analysis),
        pairs(analysis, headline),
    ];
    tables.into_iter().chain(analysis.scanners.iter().map(|it| thresholds(it, headline))).flatten().collect()
}

fn percent(value: Option<f64>, places: usize) -> Cell {
    Cell::number(value.map_or_else(|| number::ABSENT.into(), |value| number::percent(value, places)))
}

fn metrics<'a>(metrics: &'a Metrics, names: &'a [&str]) -> impl Iterator<Item = Cell> {
    names.iter().map(|name| metrics.get(*name).map_or_else(|| Cell::number(number::ABSENT), Cell::metric))
}

fn robustness(card: &Card, robustness: &Robustness, metric: &str) -> Option<Section> {
    let names = || card.scored().map(|scanner| scanner.profile.name.as_str());
    let places = card.places(metric);
    let rows = robustness.variants.iter().map(|variant| {
        let cells = names().map(|name| {
            let passed = some_of(variant.reversals.iter().filter(|it| it.0 == name).map(|it| &it.1), 1);
            let cell = percent(variant.values.get(name).copied().flatten(), places);
            if passed.is_empty() { cell } else { cell.toned(Tone::Doubtful).aside(Some(format!("passes {passed}"))) }
        });
        once(Cell::text(&variant.name)).chain(cells).collect()
    });
    let title = format!("{} under other match rules", capitalised(display_name(metric)));
    Section::of_table(title, Table::new(once("match rule").chain(names()), rows))
}

fn luck(card: &Card, analysis: &Analysis) -> Option<Section> {
    let rows = analysis.scanners.iter().filter_map(|scanner| {
        let luck = scanner.luck.as_ref()?;
        let places = card.places(&luck.metric);
        let (low, high) = (Some(luck.low), Some(luck.high));
        let at_random = Metric { value: Some(luck.mean), low, high, ..Metric::default() };
        Some(vec![
            Cell::text(&scanner.name),
            Cell::text(display_name(&luck.metric)),
            percent(Some(luck.actual), places),
            Cell::metric_with(&at_random, places),
            Cell::number(p_value(luck.p_value)),
            if luck.beaten { Cell::text("yes").toned(Tone::Good) } else { Cell::text("no").toned(Tone::Bad) },
            Cell::text(format!("{}, {}", luck.over, counted(luck.draws, "draw"))),
        ])
    });
    let header = ["scanner", "metric", "its score", "at random", "p", "beats luck", "scattered over"];
    Some(Section::of_table("Against luck", Table::new(header, rows))?.caption("Brackets hold the middle 95% of draws."))
}

fn pairs(analysis: &Analysis, headline: &[&str]) -> Option<Section> {
    let alone = |ids: &[Text]| Cell::text(ids.len().to_string()).aside(ids.first().map(|id| format!("such as {id}")));
    let rows = analysis.pairs.iter().map(|pair| {
        let names = [&pair.first, &pair.second].map(Cell::text);
        let found = [alone(&pair.only_first), alone(&pair.only_second), Cell::count(pair.both as f64)];
        names.into_iter().chain(found).chain(metrics(&pair.union, headline)).collect()
    });
    let header = ["first", "second", "only the first", "only the second", "both"]
        .iter()
        .chain(headline)
        .copied()
        .map(display_name);
    let caption = "The vulnerable cases that each finds, and the score of the two reports joined.";
    Some(Section::of_table("Two scanners together", Table::new(header, rows))?.caption(caption))
}

fn thresholds(scanner: &ScannerAnalysis, headline: &[&str]) -> Option<Section> {
    let rows = scanner.thresholds.iter().map(|level| {
        let counts = [level.findings as f64, level.true_hits, level.false_hits].map(Cell::count);
        once(Cell::text(level_name(level))).chain(counts).chain(metrics(&level.metrics, headline)).collect()
    });
    let header = ["threshold", "findings", "true hits", "false hits"].iter().chain(headline).copied().map(display_name);
    Section::of_table(format!("{} by threshold", scanner.name), Table::new(header, rows))
}

fn level_name(level: &Threshold) -> String {
    format!("{} {} and above", level.by, level.least)
}

/// A plot for severity and one for confidence, of the scanners whose score moves with it.
pub(super) fn curves(card: &Card) -> impl Iterator<Item = Plot> {
    ["severity", "confidence"].into_iter().filter_map(|by| {
        let studies = &card.result.analysis.as_ref()?.scanners;
        let series = (1..).zip(card.scored()).filter_map(|(number, scanner)| {
            curve(number, studies.iter().find(|study| study.name == scanner.profile.name)?, by)
        });
        let series: Vec<_> = series.collect();
        let most =
            |of: fn(&(f64, f64)) -> f64| series.iter().flat_map(|it| &it.dots).map(|dot| of(&dot.0)).reduce(f64::max);
        Some(Plot {
            title: format!("Raising the {by} threshold"),
            caption: "The large dot is the lowest level; each small one leaves out one more. Top left is best.",
            x: Axis::up_to("false hits", most(|point| point.0)?, 1.0),
            y: Axis::up_to("true hits", most(|point| point.1)?, 1.0),
            diagonal: None,
            series,
        })
    })
}

fn curve(number: usize, scanner: &ScannerAnalysis, by: &str) -> Option<Series> {
    let mut levels: Vec<_> = scanner.thresholds.iter().filter(|level| level.by == by).collect();
    levels.sort_by_key(|level| std::cmp::Reverse(level.findings));
    let point = |level: &&Threshold| (level.false_hits, level.true_hits);
    let lowest = levels.first().filter(|lowest| levels.iter().any(|level| point(level) != point(lowest)))?;
    let note = levels.iter().map(|level| level.least.as_str()).collect::<Vec<_>>().join(" → ");
    Some(Series {
        lines: vec![levels.iter().map(point).collect()],
        dots: levels.iter().map(|level| (point(level), level_name(level))).collect(),
        ..Series::at(number, &scanner.name, note, point(lowest))
    })
}
