//! What `freeze` shows in the terminal.

use std::io::{self, Write};

use super::document::{Block, Cell, Remark, Section, Table, Tone};
use super::draw;
use crate::suite::freeze::Frozen;

pub(crate) fn write(out: &mut dyn Write, frozen: &Frozen) -> io::Result<()> {
    let record = &frozen.record;
    let title = match frozen.is_new {
        true => format!("Frozen. Commit {} before the first scan.", frozen.file),
        false => format!("Unchanged since {} was written at {}.", frozen.file, record.frozen_at),
    };
    let parts =
        record.scoring.parts().into_iter().chain([("the pins", &*record.pins), ("the record", &*record.digest)]);
    let mut facts: Vec<_> =
        parts.map(|(part, digest)| (part.trim_start_matches("the "), format!("{digest:.16}"))).collect();
    for scanner in &record.scanners {
        let (digest, version) = (scanner.digest.as_deref().unwrap_or_default(), scanner.version.as_deref());
        facts.push(("scanner", format!("{digest:.16} {} {}", scanner.name, version.unwrap_or_default())));
    }
    let remark = |label, text| Remark { label, tone: Tone::Doubtful, text };
    let mut remarks: Vec<_> =
        record.disqualified.values().map(|why| remark("warning", format!("runs will be exploratory: {why}"))).collect();
    remarks.extend(frozen.notices.iter().map(Remark::from));
    if record.scanners.is_empty() {
        let text = "no scanner is frozen, so each is held to its first result; --scanner names them beforehand";
        remarks.push(remark("note", text.into()));
    }
    let sites = record.sites.iter().map(|site| {
        let outcome =
            site.unresolved.as_ref().map_or_else(|| site.functions.join(", "), |why| format!("no site: {why}"));
        vec![Cell::text(&site.case), Cell::text(&site.path), Cell::text(outcome)]
    });
    let sites = Section::of_table("Sites that named only a file", Table::new(["case", "file", "resolved to"], sites));
    draw(out, title, [Section::new("", [Block::Facts(facts), Block::Notices(remarks)])].into_iter().chain(sites))
}
