//! What a result says, apart from how it is drawn: the terminal, Markdown and HTML each draw a document.
//! Its text is raw; each of them escapes it in its own way.

use super::number;
use crate::domain::arm::EXPLORATORY;
use crate::domain::metric::Metric;

/// The name of the fact that is a command to run. It stays on one line, so that it can be copied.
pub(super) const NEXT: &str = "next";

#[derive(Debug, Default)]
pub(super) struct Document {
    pub(super) title: String,
    pub(super) sections: Vec<Section>,
}

#[derive(Debug, Default)]
pub(super) struct Section {
    /// Empty where the section needs none.
    pub(super) title: String,
    pub(super) blocks: Vec<Block>,
    /// Detail, which the page and Markdown fold, and the terminal shows only with `--details`.
    pub(super) minor: bool,
}

#[derive(Debug)]
pub(super) enum Block {
    /// Names with their values.
    Facts(Vec<(&'static str, String)>),
    /// A sentence that matters.
    Statement(String),
    /// Small print on how to read what is above.
    Caption(String),
    /// Lines that keep their indentation.
    Code(Vec<String>),
    Notices(Vec<Remark>),
    Table(Table),
}

/// A line led by a word such as "warning".
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Remark {
    pub(super) label: &'static str,
    pub(super) tone: Tone,
    pub(super) text: String,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Table {
    pub(super) header: Vec<String>,
    pub(super) rows: Vec<Vec<Cell>>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Cell {
    pub(super) text: String,
    /// Small print beside the text, such as an interval.
    pub(super) asides: Vec<String>,
    /// The counts behind a rate, shown where there is room.
    pub(super) fraction: Option<String>,
    pub(super) is_number: bool,
    pub(super) tone: Tone,
    /// For outputs that can draw: the interval as a bar.
    pub(super) bar: Option<Bar>,
    /// For outputs that can draw: how deeply to shade the cell, from -1 to 1.
    pub(super) shade: Option<f64>,
}

/// Places along a track, from 0 to 100.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bar {
    pub(super) zero: f64,
    pub(super) low: f64,
    pub(super) value: f64,
    pub(super) high: f64,
}

/// Only ever repeats what the words say, so that nothing relies on colour.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Tone {
    #[default]
    Plain,
    Good,
    Doubtful,
    Bad,
}

impl Document {
    /// Adds facts at the end, lined up with any that close the document.
    pub(super) fn ending_with(mut self, more: Vec<(&'static str, String)>) -> Self {
        let last = self.sections.last_mut().filter(|section| section.title.is_empty());
        match last.and_then(|section| section.blocks.last_mut()) {
            Some(Block::Facts(facts)) => facts.extend(more),
            _ if more.is_empty() => {}
            _ => self.sections.push(Section::new("", [Block::Facts(more)])),
        }
        self
    }
}

impl Section {
    pub(super) fn new(title: impl Into<String>, blocks: impl IntoIterator<Item = Block>) -> Self {
        Self { title: title.into(), blocks: blocks.into_iter().collect(), minor: false }
    }

    /// A section of one table, unless that is empty.
    pub(super) fn of_table(title: impl Into<String>, table: Table) -> Option<Self> {
        (!table.rows.is_empty() && table.header.len() > 1).then(|| Self::new(title, [Block::Table(table)]))
    }

    pub(super) fn caption(mut self, text: impl Into<String>) -> Self {
        self.blocks.extend(Some(text.into()).filter(|text| !text.is_empty()).map(Block::Caption));
        self
    }

    pub(super) fn minor(self) -> Self {
        Self { minor: true, ..self }
    }
}

impl Table {
    pub(super) fn new(
        header: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        Self { header: header.into_iter().map(Into::into).collect(), rows: rows.into_iter().collect() }
    }

    pub(super) fn column(&self, index: usize) -> impl Iterator<Item = &Cell> {
        self.rows.iter().filter_map(move |row| row.get(index))
    }

    pub(super) fn is_numeric(&self, index: usize) -> bool {
        self.column(index).any(|cell| cell.is_number)
    }
}

impl Bar {
    /// A metric's interval on a track from `start` to `end`.
    pub(super) fn of(metric: &Metric, (start, end): (f64, f64)) -> Option<Self> {
        let [zero, low, value, high] =
            [0.0, metric.low?, metric.value?, metric.high?].map(|at| 100.0 * (at - start) / (end - start));
        Some(Self { zero, low, value, high })
    }
}

impl Cell {
    pub(super) fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub(super) fn number(text: impl Into<String>) -> Self {
        Self { is_number: true, ..Self::text(text) }
    }

    pub(super) fn count(value: f64) -> Self {
        Self::number(number::count(value))
    }

    /// A value with its interval.
    pub(super) fn metric(metric: &Metric) -> Self {
        Self::metric_with(metric, number::places(metric))
    }

    /// `places` are the decimals of a percentage.
    pub(super) fn metric_with(metric: &Metric, places: usize) -> Self {
        let doubt = metric.note.as_ref().filter(|note| *note == EXPLORATORY).map(|note| format!("({note})"));
        Self {
            fraction: number::fraction(metric),
            ..Self::number(number::value_with(metric, places)).aside(number::interval(metric, places)).aside(doubt)
        }
    }

    pub(super) fn aside(mut self, aside: Option<String>) -> Self {
        self.asides.extend(aside);
        self
    }

    pub(super) fn toned(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }
}
