//! Outputs. A view selects, sorts and rounds what a result holds, and decides no score or verdict.

mod card;
mod ci_log;
mod comparison;
mod csv;
pub(crate) mod diff;
mod document;
mod explanation;
pub(crate) mod findings;
pub(crate) mod freeze;
pub(crate) mod guard;
pub(crate) mod html;
pub(crate) mod import;
mod json_style;
mod junit;
mod markdown;
mod next_steps;
mod number;
pub(crate) mod paper;
pub(crate) mod pool;
pub(crate) mod progress;
pub(crate) mod review;
mod survey;
mod terminal;
#[cfg(test)]
mod tests;
pub(crate) mod text;
pub(crate) mod verify;

use std::io::{self, BufWriter, Write};

use serde::Serialize;

use self::card::Card;
pub(crate) use self::ci_log::NoCommands;
use self::document::{Block, Cell, Document, Section, Table};
pub(crate) use self::next_steps::NextSteps;
use self::survey::SurveyCard;
use self::terminal::Screen;
use crate::compare::Comparison;
use crate::domain::explanation::Explanation;
use crate::domain::protocol::Basis;
use crate::domain::scorecard::Scorecard;

/// The formats of a command that shows results.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum OutputFormat {
    #[default]
    Table,
    Json,
    Markdown,
    Csv,
    Junit,
}

/// How a result is shown.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Presentation {
    pub(crate) format: OutputFormat,
    /// The terminal also shows the minor sections, and Markdown doesn't fold them.
    pub(crate) details: bool,
}

pub(crate) fn scorecard(out: &mut dyn Write, card: &Scorecard, how: Presentation, next: NextSteps) -> io::Result<()> {
    let survey = match card.protocol.layout().basis {
        Basis::Cases => None,
        Basis::Issues => SurveyCard::new(card),
    };
    let document = || match &survey {
        Some(survey) => survey.document(how.details),
        None => Card::new(card).document(how.details),
    };
    match how.format {
        OutputFormat::Table => {
            let steps = next_steps::lines(&Card::new(card), next, how.details);
            on_screen(out, document().ending_with(steps), how.details)
        }
        OutputFormat::Json => json(out, card),
        OutputFormat::Markdown => as_markdown(out, document(), how.details),
        OutputFormat::Csv => match &survey {
            Some(survey) => survey.csv(out),
            None => csv::scorecard(out, card),
        },
        OutputFormat::Junit => buffered(out, |out| junit::scorecard(out, card)),
    }
}

/// The failed scans and warnings of a scorecard, each once.
pub(crate) fn warnings(card: &Scorecard) -> Vec<String> {
    Card::new(card).warnings()
}

/// `is_gated` says whether the gate sets the exit status.
pub(crate) fn comparison(
    out: &mut dyn Write,
    result: &Comparison,
    how: Presentation,
    is_gated: bool,
) -> io::Result<()> {
    let document = || comparison::document(result, how.details, is_gated);
    match how.format {
        OutputFormat::Table => {
            on_screen(out, document().ending_with(comparison::next_steps(result, how.details)), how.details)
        }
        OutputFormat::Json => json(out, result),
        OutputFormat::Markdown => as_markdown(out, document(), how.details),
        OutputFormat::Csv => comparison::csv(out, result),
        OutputFormat::Junit => buffered(out, |out| comparison::junit(out, result)),
    }
}

pub(crate) fn explanation(out: &mut dyn Write, result: &Explanation, how: Presentation) -> io::Result<()> {
    match how.format {
        OutputFormat::Table => on_screen(out, explanation::document(result, how.details), how.details),
        OutputFormat::Json => json(out, result),
        OutputFormat::Markdown => as_markdown(out, explanation::document(result, how.details), how.details),
        OutputFormat::Csv => explanation::csv(out, result),
        OutputFormat::Junit => buffered(out, |out| explanation::junit(out, result)),
    }
}

/// The title is left out, so that the first line is the answer.
fn on_screen(out: &mut dyn Write, mut document: Document, details: bool) -> io::Result<()> {
    document.title.clear();
    document.sections.retain(|section| details || !section.minor);
    buffered(out, |out| Screen::stdout().draw(out, &document))
}

fn as_markdown(out: &mut dyn Write, mut document: Document, details: bool) -> io::Result<()> {
    document.sections.iter_mut().for_each(|section| section.minor &= !details);
    buffered(out, |out| markdown::draw(out, &document))
}

/// Indented JSON, streamed.
pub(crate) fn json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    buffered(out, |out| {
        json_style::Style::readable().write(out, value)?;
        writeln!(out)
    })
}

/// A table of text, fitted to the terminal. The title may be empty.
pub(crate) fn listing(out: &mut dyn Write, title: &str, header: &[&str], rows: &[Vec<String>]) -> io::Result<()> {
    let table = Table::new(header.iter().copied(), rows.iter().map(|row| row.iter().map(Cell::text).collect()));
    draw(out, title.to_owned(), [Section::new("", [Block::Table(table)])])
}

/// Draws sections for the terminal. The title may be empty.
fn draw(out: &mut dyn Write, title: String, sections: impl IntoIterator<Item = Section>) -> io::Result<()> {
    let document = Document { title, sections: sections.into_iter().collect() };
    buffered(out, |out| Screen::stdout().draw(out, &document))
}

fn buffered(
    out: &mut dyn Write,
    write: impl FnOnce(&mut BufWriter<&mut dyn Write>) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffer = BufWriter::with_capacity(1 << 16, out);
    write(&mut buffer)?;
    buffer.flush()
}
