//! What `verify` shows in the terminal.

use std::io::{self, Write};

use indexmap::IndexMap;

use super::document::{Block, Remark, Section, Tone};
use super::draw;
use super::text::{counted, some_of};
use crate::domain::verified::{Gravity, Verified};

/// A longer list is in the JSON.
const MAX_PROBLEMS: usize = 50;

pub(crate) fn write(out: &mut dyn Write, verified: &Verified) -> io::Result<()> {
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
