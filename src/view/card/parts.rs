//! The scores in the parts of a key: its targets, and its categories or families.

use std::iter::once;

use indexmap::IndexSet;

use super::{Card, cell};
use crate::domain::metric::display_name;
use crate::domain::scorecard::{Group, ScannerScore};
use crate::view::document::{Cell, Section, Table};
use crate::view::number;
use crate::view::text::{capitalised, counted};

/// A scanner's numbers in each part.
type Parts = fn(&ScannerScore) -> &[Group];

impl Card<'_> {
    pub(in crate::view) fn by_target(&self, most: usize) -> Option<Section> {
        self.by_part("target", |scanner| &scanner.targets, self.layout.headline, most)
    }

    pub(in crate::view) fn groups(&self) -> Option<Section> {
        self.by_part(self.layout.group, |scanner| &scanner.groups, self.layout.group_metrics, usize::MAX)
    }

    /// All of `metrics` for one scanner; several scanners side by side on the first.
    fn by_part(&self, kind: &str, parts: Parts, metrics: &[&str], most: usize) -> Option<Section> {
        let lead = metrics.first()?;
        let names: IndexSet<&str> = self.scored().flat_map(parts).map(|part| part.name.as_str()).collect();
        if names.is_empty() {
            return None;
        }
        let section = if let [only] = self.scored().collect::<Vec<_>>()[..] {
            let rows = parts(only).iter().take(most).map(|part| {
                let cells = metrics.iter().map(|name| cell(&part.counts, &part.metrics, name));
                once(Cell::text(&part.name)).chain(cells).collect()
            });
            let header = once(kind).chain(metrics.iter().map(|name| display_name(name)));
            Section::of_table(format!("By {kind}"), Table::new(header, rows))?
        } else {
            let rows = names.iter().take(most).map(|name| {
                let cells = self.scored().map(|scanner| match parts(scanner).iter().find(|part| part.name == *name) {
                    Some(part) => cell(&part.counts, &part.metrics, lead),
                    None => Cell::number(number::ABSENT),
                });
                once(Cell::text(*name)).chain(cells).collect()
            });
            Section::of_table(format!("{} by {kind}", capitalised(display_name(lead))), self.by_scanner(kind, rows))?
        };
        Some(match names.len().saturating_sub(most) {
            0 => section,
            more => section.caption(format!("--details shows {}.", counted(more, &format!("more {kind}")))),
        })
    }
}
