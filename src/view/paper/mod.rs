//! Files for a paper: the tables as LaTeX, cases by scanners as CSV too, and each figure as SVG.

mod cases;
mod latex;

use std::io;

use super::card::Card;
use super::document::{Block, Section};
use super::html;
use crate::domain::scorecard::Scorecard;

/// Each file's name and content.
pub(crate) fn files(scorecard: &Scorecard) -> io::Result<Vec<(String, Vec<u8>)>> {
    let card = Card::new(scorecard);
    let mut files = vec![("cases.csv".to_owned(), cases::csv(&card)?)];
    let scores = card.leaderboard().map(|section| Section { title: "Scores".into(), ..section });
    let tables = [scores, card.groups(), cases::section(&card)];
    for section in tables.into_iter().flatten().chain(card.asked_for()).chain(card.further_tables()) {
        let tables =
            section.blocks.iter().filter_map(|block| if let Block::Table(table) = block { Some(table) } else { None });
        let text: String = tables.map(|table| latex::table(&section.title, table)).collect();
        files.push((unused_name(&section.title, "tex", &files), text.into_bytes()));
    }
    for (title, svg) in html::svg::figures(&card)? {
        files.push((unused_name(&title, "svg", &files), svg.into_bytes()));
    }
    Ok(files)
}

/// A title as a file name that is safe on any system, whatever a scanner is called.
fn unused_name(title: &str, extension: &str, files: &[(String, Vec<u8>)]) -> String {
    const MAX_WORDS: usize = 8;
    let title = title.replace('\'', "");
    let words = title.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let stem = words.take(MAX_WORDS).map(|word| format!("{word:.20}")).collect::<Vec<_>>().join("-").to_lowercase();
    let mut name = format!("{stem}.{extension}");
    for number in 2.. {
        if files.iter().all(|(taken, _)| *taken != name) {
            break;
        }
        name = format!("{stem}-{number}.{extension}");
    }
    name
}
