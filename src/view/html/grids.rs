//! Tables that only the page has room for: the heat map, the six pins, and every group and target in full.

use std::iter::once;

use indexmap::IndexSet;

use crate::domain::metric::display_name;
use crate::domain::metric::names::metric;
use crate::domain::population::Pin;
use crate::domain::protocol::{Outcome, Protocol};
use crate::domain::scorecard::details::PinState;
use crate::domain::scorecard::{Case, Group, ScannerScore};
use crate::view::card::{Card, group_table, leading, outcome_name};
use crate::view::document::{Block, Cell, Section, Table, Tone};
use crate::view::number;
use crate::view::text::capitalised;

/// A longer table is left to the case table and the JSON.
const MAX_ROWS: usize = 500;
const MAX_UNFOLDED_ROWS: usize = 30;

const SHADES: &str = "A deeper shade is a higher score. Brackets hold 95% intervals, which are wide for few cases.";

pub(super) fn heat_map(card: &Card) -> Option<Section> {
    let lead = card.layout.group_metrics.first()?;
    let table = shaded(card, card.layout.group, lead, |scanner| &scanner.groups);
    let section = Section::of_table(format!("{} by {}", capitalised(display_name(lead)), card.layout.group), table)?;
    Some(with_note_if_cut(section).caption(SHADES))
}

pub(super) fn by_target(card: &Card) -> Option<Section> {
    let (kind, lead, caption) = match card.result.protocol {
        Protocol::Chain => (
            "application",
            metric::CHAIN_SCORE,
            "From 0 to 2. An application is skipped (n/a) where its flows were judged too poorly.",
        ),
        Protocol::Labelled
        | Protocol::Baseline
        | Protocol::Hunt
        | Protocol::Fixes
        | Protocol::Pushes
        | Protocol::Survey => ("target", *card.layout.headline.first()?, SHADES),
    };
    let table = shaded(card, kind, lead, |scanner| &scanner.targets);
    let is_long = table.rows.len() > MAX_UNFOLDED_ROWS;
    let section = Section::of_table(format!("{} by {kind}", capitalised(display_name(lead))), table)?;
    let section = with_note_if_cut(section).caption(caption);
    Some(if is_long { section.minor() } else { section })
}

/// Cuts the section's table to [`MAX_ROWS`], and says so.
fn with_note_if_cut(mut section: Section) -> Section {
    match section.blocks.first_mut() {
        Some(Block::Table(table)) if table.rows.len() > MAX_ROWS => table.rows.truncate(MAX_ROWS),
        _ => return section,
    }
    section.caption(format!("Only the first {MAX_ROWS} rows are shown; result.json has the rest."))
}

/// A metric for each part of the key and each scanner.
fn shaded(card: &Card, corner: &str, which: &'static str, parts: fn(&ScannerScore) -> &[Group]) -> Table {
    let (_, best) = card.layout.metric(which).range;
    let names: IndexSet<_> = card.scored().flat_map(parts).map(|part| &part.name).collect();
    let rows = names.into_iter().take(MAX_ROWS + 1).map(|name| {
        let cells = card.scored().map(|scanner| {
            match parts(scanner).iter().find(|part| part.name == *name).and_then(|part| part.metrics.get(which)) {
                Some(metric) => Cell { shade: metric.value.map(|value| value / best), ..Cell::metric(metric) },
                None => Cell::number(number::ABSENT),
            }
        });
        once(Cell::text(name)).chain(cells).collect()
    });
    Table::new(once(corner).chain(card.scored().map(|scanner| scanner.profile.name.as_str())), rows)
}

/// Only a case of `fixes` has pins.
pub(super) fn pins(card: &Card) -> Option<Section> {
    const PINS: [Pin; 6] =
        [Pin::VulnerableA, Pin::VulnerableB, Pin::FixedA, Pin::FixedB, Pin::BenignBase, Pin::BenignTip];
    const HEADER: [&str; 9] = [
        "case",
        "scanner",
        "vulnerable a",
        "vulnerable b",
        "fixed a",
        "fixed b",
        "benign base",
        "benign tip",
        "outcome",
    ];
    let cases = card.scored().map(|scanner| scanner.cases.len()).max()?;
    let verdicts = (0..cases).flat_map(|at| card.scored().filter_map(move |it| Some((it, it.cases.get(at)?))));
    let rows = verdicts
        .filter(|(_, case)| case.fix_details().is_some() && case.outcome != Outcome::NotCovered)
        .take(MAX_ROWS + 1)
        .map(|(scanner, case)| {
            let names = [Cell::text(&*case.id), Cell::text(&scanner.profile.name)];
            let outcome = Cell::text(outcome_name(case.outcome)).toned(super::cases::tone(case.outcome));
            names.into_iter().chain(PINS.map(|pin| pin_cell(case, pin))).chain([outcome]).collect()
        });
    let caption = "A scanner should flag the vulnerable code both times, be quiet once it is fixed, and add nothing \
                   between the benign base and its tip. Cases that a scanner doesn't cover are left out.";
    Some(with_note_if_cut(Section::of_table("The six pins", Table::new(HEADER, rows))?).caption(caption))
}

fn pin_cell(case: &Case, pin: Pin) -> Cell {
    let scans = case.fix_details().into_iter().flat_map(|details| &details.pins);
    // A pin that was scanned several times may have several states.
    let states: IndexSet<PinState> = scans.filter(|scan| scan.pin == pin).map(|scan| scan.state).collect();
    match (&Vec::from_iter(states)[..], Pin::VULNERABLE.contains(&pin)) {
        ([], _) => Cell::text("no pin"),
        ([PinState::Flagged], true) => Cell::text("● flagged").toned(Tone::Good),
        ([PinState::Flagged], false) => Cell::text("▲ alert").toned(Tone::Bad),
        ([PinState::Quiet], true) => Cell::text("○ missed").toned(Tone::Bad),
        ([PinState::Quiet], false) => Cell::text("○ quiet"),
        (states, _) => {
            let labels: Vec<&str> = states.iter().copied().map(state_label).collect();
            Cell::text(labels.join(", ")).toned(Tone::Doubtful)
        }
    }
}

fn state_label(state: PinState) -> &'static str {
    match state {
        PinState::Flagged => "flagged",
        PinState::Quiet => "quiet",
        PinState::Unanswered => "unanswered",
        PinState::NotCovered => "not covered",
        PinState::NotRun => "not run",
        PinState::Failed => "failed",
    }
}

/// Each scanner's groups, targets and repeats with their counts.
pub(super) fn in_full(card: &Card) -> Vec<Section> {
    let (layout, headline) = (card.layout, leading(card.layout));
    let sections = card.scored().flat_map(|scanner| {
        let parts = [
            (layout.group, &scanner.groups, layout.group_metrics),
            ("target", &scanner.targets, layout.headline),
            ("repeat", &scanner.repeats, &headline[..]),
        ];
        parts.into_iter().filter(|(_, groups, _)| groups.len() <= MAX_ROWS).filter_map(|(kind, groups, metrics)| {
            Section::of_table(format!("{} by {kind}", scanner.profile.name), group_table(kind, groups, metrics))
        })
    });
    sections.chain(card.spend_by_case(MAX_ROWS)).collect()
}
