//! Gates: each bound, the value, and whether it was met.

use std::iter::once;

use super::Card;
use crate::domain::metric::{Unit, display_name};
use crate::domain::scorecard::{Gate, GateState, ScannerScore};
use crate::domain::settings::Bounds;
use crate::view::document::{Cell, Section, Table, Tone};
use crate::view::number;
use crate::view::text::{counted, some_of};

pub(in crate::view) fn gate_state(gate: &Gate) -> (&'static str, Tone) {
    match gate.state {
        GateState::Met => ("met", Tone::Good),
        GateState::NotMet => ("not met", Tone::Bad),
        GateState::Pending => ("pending", Tone::Doubtful),
    }
}

/// The value and the bounds with a fixed number of decimals, for programs to read.
pub(in crate::view) fn gate_numbers(gate: &Gate, scanner: &ScannerScore) -> (String, String) {
    let show = |value: f64| number::quantity(value, unit_of(gate, scanner));
    (gate.value.map_or_else(|| number::ABSENT.into(), show), bounds_in_words(gate.bounds, show))
}

fn unit_of(gate: &Gate, scanner: &ScannerScore) -> Unit {
    scanner.metrics.get(&gate.metric).map_or(Unit::Number, |metric| metric.unit)
}

fn bounds_in_words(bounds: Bounds, show: impl Fn(f64) -> String) -> String {
    match (bounds.min, bounds.max) {
        (Some(min), Some(max)) => format!("from {} to {}", show(min), show(max)),
        (Some(min), None) => format!("at least {}", show(min)),
        (None, Some(max)) => format!("at most {}", show(max)),
        (None, None) => "any value".into(),
    }
}

fn state_cell(gate: &Gate) -> Cell {
    let (state, tone) = gate_state(gate);
    Cell::text(state).toned(tone)
}

fn shown_value(gate: &Gate, scanner: &ScannerScore) -> Option<String> {
    let Some(value) = gate.value else { return (gate.state != GateState::Pending).then(|| number::ABSENT.into()) };
    let places = scanner.metrics.get(&gate.metric).map_or(0, number::places);
    let bounds: Vec<f64> = gate.bounds.min.into_iter().chain(gate.bounds.max).collect();
    Some(number::beside_bounds(value, unit_of(gate, scanner), places, &bounds))
}

impl Card<'_> {
    /// Every scanner has the suite's gates, in one order.
    pub(in crate::view) fn gates(&self) -> Option<Section> {
        let first = self.scored().next()?;
        let rows = first.gates.iter().enumerate().map(|(at, gate)| {
            let cells = self.scored().map(|scanner| match scanner.gates.get(at) {
                Some(own) => state_cell(own).aside(shown_value(own, scanner).map(|value| format!("({value})"))),
                None => Cell::text(number::ABSENT),
            });
            let bounds = bounds_in_words(gate.bounds, |bound| number::as_given(bound, unit_of(gate, first)));
            once(Cell::text(format!("{} {bounds}", display_name(&gate.metric)))).chain(cells).collect()
        });
        let rows: Vec<_> = rows.collect();
        if rows.is_empty() {
            return None;
        }
        Section::of_table("", self.by_scanner("gate", rows.into_iter()))
    }

    /// A row for each group and scanner, and a column for each gate.
    pub(super) fn group_gates(&self) -> Option<Section> {
        let gates = &self.scored().flat_map(|scanner| &scanner.groups).find(|group| !group.gates.is_empty())?.gates;
        let mut rows = Vec::new();
        for scanner in self.scored() {
            for group in scanner.groups.iter().filter(|group| !group.gates.is_empty()) {
                let state = |gate: &Gate| {
                    let own = group.gates.iter().find(|own| own.metric == gate.metric);
                    own.map_or_else(|| Cell::text(number::ABSENT), state_cell)
                };
                let names = [&group.name, &scanner.profile.name].map(Cell::text);
                rows.push(names.into_iter().chain(gates.iter().map(state)).collect());
            }
        }
        let names = gates.iter().map(|gate| display_name(&gate.metric));
        let table = Table::new([self.layout.group, "scanner"].into_iter().chain(names), rows);
        Section::of_table(format!("Gates by {} (outside --gate)", self.layout.group), table)
    }

    /// Who fails the gates. Their table says which.
    pub(super) fn gate_failure(&self) -> Option<String> {
        let with = |scanner: &ScannerScore, state| scanner.gates.iter().filter(|gate| gate.state == state).count();
        match &Vec::from_iter(self.scored().filter(|scanner| with(scanner, GateState::NotMet) > 0))[..] {
            [] => {}
            [only] if only.gates.len() == 1 => return Some(format!("{} fails the gate.", only.profile.name)),
            [only] => {
                let (name, failed, all) = (&only.profile.name, with(only, GateState::NotMet), only.gates.len());
                return Some(format!("{name} fails {failed} of {all} gates."));
            }
            several if several.len() == self.scanners.len() => return Some("No scanner meets every gate.".into()),
            several => {
                let names = some_of(several.iter().map(|scanner| &scanner.profile.name), 4);
                return Some(format!("{names} each fail a gate or more."));
            }
        }
        let pending = self.scored().map(|scanner| with(scanner, GateState::Pending)).max()?;
        (pending > 0).then(|| format!("A review is needed to settle {}.", counted(pending, "gate")))
    }
}
