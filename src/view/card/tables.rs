//! The scorecard's tables of counts and metrics.

use std::iter::once;

use indexmap::IndexSet;

use super::{Card, glossary, is_scored};
use crate::domain::metric::names::metric;
use crate::domain::metric::{Counts, Metric, Metrics, display_name, is_custom_metric};
use crate::domain::report::Status;
use crate::domain::scorecard::{Group, ScannerScore};
use crate::view::document::{Bar, Block, Cell, Section, Table, Tone};
use crate::view::number;
use crate::view::text::{counted, some_of};

const MAX_COUNTS_SIDE_BY_SIDE: usize = 6;
const REPEAT_METRICS: [&str; 3] = [metric::MEAN_RECALL, metric::PASS_AT_K, metric::PASS_ALL_K];

impl<'a> Card<'a> {
    pub(in crate::view) fn leaderboard(&self) -> Option<Section> {
        let mut columns = glossary::leading(self.layout);
        columns.extend(glossary::leading_counts(self.result.protocol, self.result.rule));
        let rows = self.scanners.iter().map(|scanner| {
            let cells = columns.iter().map(|name| match is_scored(scanner) {
                true => Cell { bar: self.bar(scanner, name), ..cell(&scanner.counts, &scanner.metrics, name) },
                false => Cell::number("no score"),
            });
            once(scanner_cell(scanner)).chain(cells).collect()
        });
        let section = Section::of_table("", Table::new(header("scanner", &columns), rows))?;
        Some(section.caption(self.legend()))
    }

    pub(in crate::view) fn legend(&self) -> String {
        format!("{} Brackets hold 95% intervals.", glossary::legend(self.result.protocol, self.result.rule))
    }

    /// Every scanner's bar of a metric has the same track, which reaches below 0 only if some interval does.
    fn bar(&self, scanner: &ScannerScore, name: &'static str) -> Option<Bar> {
        let lowest = self.scored().filter_map(|other| other.metrics.get(name)?.low).fold(0.0, f64::min);
        Bar::of(scanner.metrics.get(name)?, (lowest, self.layout.metric(name).range.1))
    }

    pub(in crate::view) fn counts(&self) -> Option<Section> {
        let names = names(self.scored().flat_map(|scanner| scanner.counts.keys()));
        let count = |scanner: &ScannerScore, name: &str| cell(&scanner.counts, &Metrics::new(), name);
        let table = if names.len() <= MAX_COUNTS_SIDE_BY_SIDE {
            let rows = self.scored().map(|scanner| {
                once(Cell::text(&scanner.profile.name)).chain(names.iter().map(|name| count(scanner, name))).collect()
            });
            Table::new(header("scanner", &names), rows)
        } else {
            let rows = names.iter().map(|name| {
                once(Cell::text(display_name(name))).chain(self.scored().map(|scanner| count(scanner, name))).collect()
            });
            self.by_scanner("count", rows)
        };
        let section = Section::of_table("Counts", table)?;
        let strays = self.scored().filter(|scanner| !scanner.strays.is_empty());
        let strays =
            strays.map(|scanner| format!("{} has {}", scanner.profile.name, counted(scanner.strays.len(), "stray")));
        Some(match some_of(strays, 4) {
            strays if strays.is_empty() => section,
            strays => section.caption(format!("Over all scans, {strays}. {}", glossary::STRAYS)),
        })
    }

    pub(in crate::view) fn other_metrics(&self) -> Option<Section> {
        let leading = glossary::leading(self.layout);
        let shown_elsewhere =
            [&leading[..], &REPEAT_METRICS[..], &super::spend::METRICS[..], &super::arms::METRICS[..]].concat();
        self.metrics_table("Other metrics", |name| !shown_elsewhere.contains(&name) && !is_custom_metric(name))
    }

    pub(super) fn custom_metrics(&self) -> Option<Section> {
        self.metrics_table("Your metrics", is_custom_metric)
    }

    fn metrics_table(&self, title: &str, is_wanted: impl Fn(&str) -> bool) -> Option<Section> {
        let mut names = names(self.scored().flat_map(|scanner| scanner.metrics.keys()));
        names.retain(|name| is_wanted(name));
        let rows = names.iter().map(|name| {
            let cells = self.scored().map(|scanner| cell(&Counts::new(), &scanner.metrics, name));
            once(Cell::text(display_name(name))).chain(cells).collect()
        });
        let glosses: Vec<_> = names.iter().filter_map(|name| glossary::gloss(name)).collect();
        Some(Section::of_table(title, self.by_scanner("metric", rows))?.caption(glosses.join(" ")))
    }

    /// For those who go on to write a gate, or to read the JSON.
    pub(in crate::view) fn names_in_files(&self) -> Option<Section> {
        let all = names(self.scored().flat_map(|scanner| scanner.metrics.keys().chain(scanner.counts.keys())));
        let pairs = all.iter().filter(|name| display_name(name) != **name);
        let pairs: Vec<_> = pairs.map(|name| format!("{}: {name}", display_name(name))).collect();
        let caption = Block::Caption(format!("{}.", pairs.join("; ")));
        (!pairs.is_empty()).then(|| Section::new("Names in gates, JSON and CSV", [caption]))
    }

    pub(super) fn over_repeats(&self) -> Option<Section> {
        let has_any = |scanner: &&ScannerScore| REPEAT_METRICS.iter().any(|name| scanner.metrics.contains_key(*name));
        let rows = self.scored().filter(has_any).map(|scanner| {
            let attempts = scanner.cases.iter().map(|case| case.repeats.len()).max().unwrap_or(0);
            let cells = REPEAT_METRICS.map(|name| cell(&scanner.counts, &scanner.metrics, name));
            [Cell::text(&scanner.profile.name), Cell::count(attempts as f64)].into_iter().chain(cells).collect()
        });
        let table = Table::new(["scanner", "k"].into_iter().chain(REPEAT_METRICS.map(display_name)), rows);
        Some(Section::of_table("Over repeats", table)?.caption(
            "Of the vulnerable cases, mean recall is the share that one attempt finds, pass@k the share that any of \
             the k attempts finds, and pass^k the share that all of them find.",
        ))
    }

    pub(super) fn spread(&self) -> Option<Section> {
        let rows = self.scored().filter(|scanner| scanner.repeats.len() > 1).map(|scanner| {
            let ranges = self.layout.headline.iter().map(|name| range(&scanner.repeats, name));
            [Cell::text(&scanner.profile.name), Cell::count(scanner.repeats.len() as f64)]
                .into_iter()
                .chain(ranges)
                .collect()
        });
        let header = once("scanner").chain(header("repeats", self.layout.headline));
        let section = Section::of_table("Spread over repeats, lowest to highest", Table::new(header, rows))?;
        let caveat = "Each repeat is charged with the targets that it lacks, so the score may lie above this range.";
        let is_uneven = self.scored().any(|it| it.scans.len() < it.repeats.len() * self.result.key.targets);
        Some(section.caption(if is_uneven || self.result.is_incomplete() { caveat } else { "" }))
    }

    pub(super) fn shadow(&self) -> Option<Section> {
        let rows = self.scanners.iter().filter_map(|scanner| {
            let shadow = scanner.shadow.as_ref()?;
            let cells = self.layout.headline.iter().map(|name| cell(&shadow.counts, &shadow.metrics, name));
            Some(once(Cell::text(&scanner.profile.name)).chain(cells).collect())
        });
        let header = header("scanner", self.layout.headline);
        Section::of_table("Shadow rules alone (exploratory, outside every gate)", Table::new(header, rows))
    }

    /// Rows of a name and a cell for each scanner. Many scanners' names fit better down the side.
    pub(super) fn by_scanner(&self, corner: &str, rows: impl Iterator<Item = Vec<Cell>>) -> Table {
        const MAX_SIDE_BY_SIDE: usize = 4;
        let names = || self.scored().map(|scanner| scanner.profile.name.as_str());
        if names().count() <= MAX_SIDE_BY_SIDE {
            return Table::new(once(corner).chain(names()), rows);
        }
        let rows: Vec<_> = rows.collect();
        let turned = names()
            .zip(1..)
            .map(|(name, at)| once(Cell::text(name)).chain(rows.iter().map(|row| row[at].clone())).collect());
        Table::new(once("scanner").chain(rows.iter().map(|row| row[0].text.as_str())), turned)
    }
}

/// Groups with their counts and the given metrics. A count that is 0 in every group is left out of a wide table.
pub(in crate::view) fn group_table(corner: &str, groups: &[Group], metrics: &[&str]) -> Table {
    let mut counts = names(groups.iter().flat_map(|group| group.counts.keys()));
    if counts.len() > 5 {
        counts.retain(|name| groups.iter().any(|group| group.counts.get(*name).is_some_and(|count| count.0 != 0.0)));
    }
    let columns = || counts.iter().chain(metrics).copied();
    let rows = groups.iter().map(|group| {
        once(Cell::text(&group.name)).chain(columns().map(|name| cell(&group.counts, &group.metrics, name))).collect()
    });
    Table::new(once(corner).chain(columns().map(display_name)), rows)
}

/// A table's corner, and then the display names of its counts and metrics.
pub(super) fn header<'a, 'n: 'a>(corner: &'n str, names: impl IntoIterator<Item = &'a &'n str>) -> Vec<&'n str> {
    once(corner).chain(names.into_iter().copied().map(display_name)).collect()
}

fn names<'a>(all: impl Iterator<Item = &'a String>) -> IndexSet<&'a str> {
    all.map(String::as_str).collect()
}

pub(in crate::view) fn scanner_cell(scanner: &ScannerScore) -> Cell {
    let (tone, status) = match scanner.status {
        Status::Complete => return Cell::text(&scanner.profile.name),
        Status::Partial => (Tone::Doubtful, "(partial)"),
        Status::Failed if scanner.has_only_overrun() => (Tone::Bad, "(overran)"),
        Status::Failed if is_scored(scanner) => (Tone::Bad, "(some scans failed)"),
        Status::Failed => (Tone::Bad, "(failed)"),
    };
    Cell::text(&scanner.profile.name).toned(tone).aside(Some(status.to_owned()))
}

/// A metric or a count; never a zero for one that is absent.
pub(in crate::view) fn cell(counts: &Counts, metrics: &Metrics, name: &str) -> Cell {
    match (metrics.get(name), counts.get(name)) {
        (Some(metric), _) => Cell::metric(metric),
        (None, Some(count)) => Cell::count(count.0),
        (None, None) => Cell::number(number::ABSENT),
    }
}

fn range(repeats: &[Group], name: &str) -> Cell {
    let metrics = repeats.iter().filter_map(|repeat| repeat.metrics.get(name));
    let values: Vec<(f64, &Metric)> = metrics.filter_map(|metric| Some((metric.value?, metric))).collect();
    let order = |a: &&(f64, &Metric), b: &&(f64, &Metric)| a.0.total_cmp(&b.0);
    Cell::number(match values.iter().min_by(order).zip(values.iter().max_by(order)) {
        Some(((_, low), (_, high))) => format!("{} to {}", number::value(low), number::value(high)),
        None => number::ABSENT.into(),
    })
}
