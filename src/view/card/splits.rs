//! The tables of a result by language, year and the like.

use std::iter::once;

use super::{Card, cell};
use crate::domain::metric::display_name;
use crate::domain::metric::names::count;
use crate::domain::scorecard::{Group, ScannerScore};
use crate::view::document::{Cell, Section, Table};
use crate::view::text::capitalised;

impl Card<'_> {
    /// One section for each split that divides the cases.
    pub(super) fn splits(&self) -> Vec<Section> {
        let all = self.scored().next().into_iter().flat_map(|first| &first.splits);
        let dividing = all.filter(|(_, groups)| groups.len() > 1);
        dividing.filter_map(|(split, groups)| self.split(split, groups)).collect()
    }

    /// One scanner's metrics in full; several scanners side by side on the leading one.
    fn split(&self, split: &str, groups: &[Group]) -> Option<Section> {
        let metrics = self.layout.group_metrics;
        let lead = metrics.first()?;
        let kind = if split == "labelled_by" { "labeller" } else { split };
        let table = if self.scored().count() == 1 {
            let columns = || once(count::CASES).chain(metrics.iter().copied());
            let row = |group: &Group| {
                let numbers = columns().map(|name| cell(&group.counts, &group.metrics, name));
                once(Cell::text(&group.name)).chain(numbers).collect()
            };
            Table::new(once(kind).chain(columns().map(display_name)), groups.iter().map(row))
        } else {
            let row = |(at, group): (usize, &Group)| {
                let of_scanner = |scanner: &ScannerScore| {
                    let own = scanner.splits.get(split).and_then(|groups| groups.get(at));
                    own.map_or_else(Cell::default, |own| cell(&own.counts, &own.metrics, lead))
                };
                once(Cell::text(&group.name)).chain(self.scored().map(of_scanner)).collect()
            };
            self.by_scanner(kind, groups.iter().enumerate().map(row))
        };
        Section::of_table(format!("{} by {kind}", capitalised(display_name(lead))), table)
    }
}
