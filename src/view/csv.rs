//! CSV that a spreadsheet can open safely.

use std::io::{self, Write};

use super::text::plain;
use crate::domain::metric::{Count, Counts, Metrics};
use crate::domain::scorecard::{ScannerScore, Scorecard};
use crate::input::cells::looks_like_formula;

#[rustfmt::skip]
const SCORECARD_HEADER: [&str; 14] = [
    "scanner", "status", "standing", "scope", "group", "kind", "name",
    "value", "low", "high", "numerator", "denominator", "outcome", "reason",
];

#[derive(Clone, Copy)]
pub(super) enum Field<'a> {
    Text(&'a str),
    Number(Option<f64>),
}

pub(super) struct CsvWriter<'a> {
    writer: csv::Writer<&'a mut dyn Write>,
}

impl<'a> CsvWriter<'a> {
    pub(super) fn new(out: &'a mut dyn Write, header: &[&str]) -> io::Result<Self> {
        let mut sheet = Self { writer: csv::Writer::from_writer(out) };
        sheet.row(header.iter().map(|name| Field::Text(name)))?;
        Ok(sheet)
    }

    pub(super) fn row<'f>(&mut self, fields: impl IntoIterator<Item = Field<'f>>) -> io::Result<()> {
        let fields = fields.into_iter().map(|field| match field {
            Field::Text(text) => inert(text),
            Field::Number(number) => number.map(|number| number.to_string()).unwrap_or_default(),
        });
        // The crate's own conversion would hide a closed pipe.
        self.writer.write_record(fields).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Text that no spreadsheet takes for a formula: an apostrophe goes before a sign that would start one. Where the list
/// separator is a semicolon, a cell also starts after each of those.
fn inert(text: &str) -> String {
    let guard = |piece: &str| if looks_like_formula(piece) { format!("'{piece}") } else { piece.to_owned() };
    plain(text).split_inclusive(';').map(guard).collect()
}

/// One long table: a row for each count, metric, gate, case and notice.
pub(super) fn scorecard(out: &mut dyn Write, card: &Scorecard) -> io::Result<()> {
    let mut sheet = CsvWriter::new(out, &SCORECARD_HEADER)?;
    for scanner in &card.scanners {
        let mut rows = Rows { sheet: &mut sheet, scanner, standing: super::card::standing(card) };
        if let Some(number) = card.run_number {
            rows.row(["overall", "", "run", "run_number"], [Some(number.into()), None, None, None, None], ["", ""])?;
        }
        rows.numbers(["overall", ""], &scanner.counts, &scanner.metrics)?;
        let scopes = [
            (card.protocol.layout().group, &scanner.groups[..]),
            ("target", &scanner.targets),
            ("repeat", &scanner.repeats),
            ("cutoff", &scanner.cutoff),
            ("shadow", scanner.shadow.as_slice()),
        ];
        let splits = scanner.splits.iter().map(|(split, groups)| (split.as_str(), groups.as_slice()));
        for (scope, groups) in scopes.into_iter().chain(splits) {
            groups.iter().try_for_each(|group| rows.numbers([scope, &group.name], &group.counts, &group.metrics))?;
        }
        rows.spend()?;
        rows.verdicts(card)?;
    }
    sheet.finish()
}

struct Rows<'a, 'out> {
    sheet: &'a mut CsvWriter<'out>,
    scanner: &'a ScannerScore,
    standing: &'static str,
}

impl Rows<'_, '_> {
    fn row(&mut self, what: [&str; 4], numbers: [Option<f64>; 5], verdict: [&str; 2]) -> io::Result<()> {
        let standing = if what[0] == "shadow" { "exploratory" } else { self.standing };
        let who = [&self.scanner.profile.name, self.scanner.status.name(), standing];
        let texts = who.into_iter().chain(what).map(Field::Text);
        self.sheet.row(texts.chain(numbers.map(Field::Number)).chain(verdict.map(Field::Text)))
    }

    fn numbers(&mut self, [scope, group]: [&str; 2], counts: &Counts, metrics: &Metrics) -> io::Result<()> {
        for (name, count) in counts {
            self.row([scope, group, "count", name], [Some(count.0), None, None, None, None], ["", ""])?;
        }
        for (name, metric) in metrics {
            let [above, below] = [metric.numerator, metric.denominator].map(|count| count.map(|Count(count)| count));
            let numbers = [metric.value, metric.low, metric.high, above, below];
            self.row([scope, group, "metric", name], numbers, ["", metric.note.as_deref().unwrap_or_default()])?;
        }
        Ok(())
    }

    fn spend(&mut self) -> io::Result<()> {
        let (scope, shares) = super::card::spend_shares(self.scanner);
        for (owner, spend) in shares {
            for (name, value) in super::card::spend_figures(&spend) {
                self.row([scope, owner, "spend", name], [Some(value), None, None, None, None], ["", ""])?;
            }
        }
        Ok(())
    }

    fn verdicts(&mut self, card: &Scorecard) -> io::Result<()> {
        let scanner = self.scanner;
        let in_groups = scanner.groups.iter().map(|group| ([card.protocol.layout().group, &group.name], &group.gates));
        for ([scope, group], gates) in std::iter::once((["overall", ""], &scanner.gates)).chain(in_groups) {
            for gate in gates {
                let numbers = [gate.value, gate.bounds.min, gate.bounds.max, None, None];
                self.row([scope, group, "gate", &gate.metric], numbers, [super::card::gate_state(gate).0, ""])?;
            }
        }
        for remark in super::card::remarks_on(card, scanner) {
            self.row(["overall", "", "notice", remark.label], [None; 5], ["", &remark.text])?;
        }
        for case in &scanner.cases {
            let what = [card.protocol.layout().group, case.group.as_deref().unwrap_or_default(), "case", &case.id];
            self.row(what, [None; 5], [case.outcome.name(), &case.reason])?;
        }
        Ok(())
    }
}
