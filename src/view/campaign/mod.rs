//! What freezing, verifying, guarding and reviewing show in the terminal.

pub(crate) mod key;
pub(crate) mod pool;
pub(crate) mod review;

use std::io::{self, Write};

use indexmap::IndexMap;

use super::document::{Block, Cell, Document, Remark, Section, Table, Tone};
use super::terminal::Screen;
use super::text::{counted, plain, some_of};
use crate::domain::verified::{Gravity, Verified};
use crate::holdout::guard::GuardSearch;
use crate::suite::freeze::Frozen;

/// A longer list is in the JSON.
const MAX_PROBLEMS: usize = 50;

fn draw(out: &mut dyn Write, title: String, sections: impl IntoIterator<Item = Section>) -> io::Result<()> {
    Screen::stdout().draw(out, &Document { title, sections: sections.into_iter().collect() })
}

pub(crate) fn guard(out: &mut dyn Write, search: &GuardSearch) -> io::Result<()> {
    for mention in &search.mentions {
        let line = mention.line.map(|line| format!(":{line}")).unwrap_or_default();
        writeln!(out, "{}{line}: names the reserved repository {}", plain(&mention.path), mention.repository)?;
    }
    let (mentions, files) = (counted(search.mentions.len(), "mention"), counted(search.files, "file"));
    writeln!(out, "{mentions} in {files}; repositories reserved: {}", search.repositories)
}

pub(crate) fn frozen(out: &mut dyn Write, frozen: &Frozen) -> io::Result<()> {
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

pub(crate) fn verified(out: &mut dyn Write, verified: &Verified) -> io::Result<()> {
    // Many cases may share one cause, such as a repository that can't be reached.
    let mut by_cause: IndexMap<(&'static str, &str), (Tone, Vec<&String>)> = IndexMap::new();
    for problem in &verified.problems {
        let (label, tone) = match problem.gravity {
            Gravity::Fault => ("fault", Tone::Bad),
            Gravity::Unchecked => ("unchecked", Tone::Bad),
            Gravity::Doubt => ("doubt", Tone::Doubtful),
        };
        by_cause.entry((label, &problem.message)).or_insert((tone, Vec::new())).1.push(&problem.subject);
    }
    let causes = by_cause.len();
    let remarks = by_cause.into_iter().take(MAX_PROBLEMS).map(|((label, message), (tone, subjects))| Remark {
        label,
        tone,
        text: format!("{}: {message}", some_of(subjects, MAX_PROBLEMS)),
    });
    let mut blocks = vec![Block::Notices(remarks.collect())];
    if let more @ 1.. = causes.saturating_sub(MAX_PROBLEMS) {
        blocks.push(Block::Caption(format!("and {more} more, which --format json lists")));
    }
    let mut tally = vec![counted(verified.count(Gravity::Fault), "fault")];
    tally.extend(Some(verified.count(Gravity::Doubt)).filter(|count| *count > 0).map(|count| counted(count, "doubt")));
    tally.extend(
        Some(verified.count(Gravity::Unchecked)).filter(|count| *count > 0).map(|it| format!("{it} unchecked")),
    );
    blocks.push(Block::Statement(format!("Checked {}: {}.", verified.checked, tally.join(", "))));
    draw(out, String::new(), [Section::new("", blocks)])
}
