//! What the `pool` commands show in the terminal.

use std::io::{self, Write};

use super::draw;
use crate::compare::p_value;
use crate::holdout::ledger::SliceLedger;
use crate::holdout::pool::BuiltPool;
use crate::holdout::pool::adopt::{Adoption, AdoptionTest};
use crate::holdout::pool::decisions::{Decision, DecisionVerdict, replayed_slices};
use crate::holdout::pool::record::RecordedUse;
use crate::holdout::pool::size::{PoolSize, RequiredSize, SlicePrecision};
use crate::view::document::{Block, Cell, Section, Table, Tone};
use crate::view::text::{counted, some_of};

fn row<const N: usize>(cells: [String; N]) -> Vec<Cell> {
    cells.into_iter().map(Cell::text).collect()
}

fn points(width: f64) -> String {
    format!("±{:.1} points", 100.0 * width)
}

pub(crate) fn size(out: &mut dyn Write, size: &PoolSize) -> io::Result<()> {
    let need = |rate: &str, kind: &str, need: &RequiredSize| {
        row([rate.into(), format!("{:.1}%", 100.0 * need.rate), points(need.width), format!("{} {kind}", need.changes)])
    };
    let rows = [need("catch", "vulnerable", &size.catch), need("false alarm", "ordinary", &size.false_alarm)];
    let title = format!(
        "A slice needs {} repositories, each with 1 vulnerable change and {} ordinary.",
        size.catch.changes, size.ordinary_per_repository
    );
    draw(out, title, Section::of_table("", Table::new(["rate", "assumed", "95% interval", "changes"], rows)))
}

pub(crate) fn built(out: &mut dyn Write, built: &BuiltPool) -> io::Result<()> {
    let title = match &built.freeze_digest {
        Some(digest) => format!("Frozen as {digest:.16}. Commit {} before the first replay.", built.pool),
        None => "Not frozen yet.".to_owned(),
    };
    let methods: Vec<_> = built.methods.iter().map(|(method, count)| format!("{count} {method}")).collect();
    let facts = vec![
        ("repositories", format!("{}, of which {} private", built.repositories, built.private)),
        ("after the cut-off", built.post_cutoff.to_string()),
        ("methods", methods.join(", ")),
    ];
    let slice = |it: &SlicePrecision| {
        let (vulnerable, ordinary) = (it.vulnerable.to_string(), it.ordinary.to_string());
        row([it.slice.to_string(), vulnerable, ordinary, points(it.catch_width), points(it.false_alarm_width)])
    };
    let header = ["slice", "vulnerable", "ordinary", "catch", "false alarm"];
    let slices =
        Section::of_table("Slices, and their widest intervals", Table::new(header, built.slices.iter().map(slice)));
    let reasons = built.left_out.iter().map(|(reason, count)| row([count.to_string(), reason.meaning().into()]));
    let left_out = Section::of_table("Left out", Table::new(["advisories", "why"], reasons));
    draw(out, title, [Section::new("", [Block::Facts(facts)])].into_iter().chain(slices).chain(left_out))
}

pub(crate) fn status(out: &mut dyn Write, ledger: &SliceLedger, decisions: &[Decision]) -> io::Result<()> {
    let slices = |slices: &[u32]| {
        let noun = if slices.len() == 1 { "slice" } else { "slices" };
        format!("{noun} {}", some_of(slices.iter().map(u32::to_string), usize::MAX))
    };
    let title = match &Vec::from_iter(ledger.untouched())[..] {
        [] => "Every slice has been used, so a new decision needs a new pool.".to_owned(),
        untouched => format!("A new decision can still be judged on {}.", slices(untouched)),
    };
    let rows = decisions.iter().map(|decision| {
        let uses = decision.uses.iter().map(|it| format!("{} ({})", it.slice, it.purpose.name()));
        let [name, uses, date] = [&decision.name, &Vec::from_iter(uses).join(", "), &decision.date].map(Cell::text);
        vec![name, verdict(decision), uses, date]
    });
    let table = Section::of_table("", Table::new(["decision", "verdict", "slices", "date"], rows));
    let replayed = match &replayed_slices(ledger)[..] {
        [] => String::new(),
        replayed => format!("Runs have replayed {}. ", slices(replayed)),
    };
    let chain = format!("The ledger {} is intact: {}.", ledger.path, counted(ledger.entries.len(), "row"));
    draw(out, title, [table.unwrap_or_default().caption(replayed + &chain)])
}

fn verdict(decision: &Decision) -> Cell {
    let (text, tone) = match decision.verdict {
        None => ("none sought", Tone::Plain),
        Some(DecisionVerdict::Pending) => ("not judged yet", Tone::Doubtful),
        Some(DecisionVerdict::Adopted) => ("adopted", Tone::Good),
        Some(DecisionVerdict::NotAdopted) => ("not adopted", Tone::Bad),
        Some(DecisionVerdict::Unknown) => ("its record is missing", Tone::Doubtful),
    };
    Cell::text(text).toned(tone).aside(decision.exploratory.then(|| "(exploratory)".to_owned()))
}

pub(crate) fn entered(out: &mut dyn Write, entered: &RecordedUse) -> io::Result<()> {
    let RecordedUse { slice, purpose, decision, ledger, record, .. } = entered;
    writeln!(out, "Slice {slice} is entered in {ledger} for `{decision}`: {}.", purpose.name())?;
    record.iter().try_for_each(|record| writeln!(out, "Commit the ledger and {record}."))
}

pub(crate) fn adoption(out: &mut dyn Write, adoption: &Adoption) -> io::Result<()> {
    let (decision, slice) = (&adoption.decision, adoption.slice);
    let title = match (adoption.adopted, adoption.too_small) {
        (true, false) => format!("Adopt `{decision}`: no significant regression on slice {slice}."),
        (true, true) => format!("The rule adopts `{decision}`, but slice {slice} was too small to show a regression."),
        (false, _) if adoption.over_budget => {
            format!("Do not adopt `{decision}`: its threshold overruns the false-alarm budget on slice {slice}.")
        }
        (false, _) => format!("Do not adopt `{decision}`: a significant regression on slice {slice}."),
    };
    let test = |name: &str, test: &AdoptionTest| {
        let [current, candidate] = [test.current, test.candidate].map(|count| format!("{count}/{}", test.changes));
        let (worse, better) = (test.worse.to_string(), test.better.to_string());
        let verdict = if test.regression { "regression" } else { "passes" };
        row([name.into(), current, candidate, worse, better, p_value(test.p_value), verdict.into()])
    };
    let alarms = adoption.false_alarm.iter().map(|it| test("false alarms", it));
    let rows = [test("catches", &adoption.catch)].into_iter().chain(alarms);
    let header = ["test", "current", "candidate", "worse on", "better on", "p", "result"];
    draw(out, title, Section::of_table("", Table::new(header, rows)))?;
    adoption.record.iter().try_for_each(|record| writeln!(out, "Commit the ledger and {record}."))
}
