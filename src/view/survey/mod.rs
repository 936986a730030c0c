//! What a survey says: the recommendation first, then the tables behind it.

mod advice;
mod tables;

use std::io::{self, Write};

pub(super) use self::advice::percent;
use super::card::Card;
use super::csv::{CsvWriter, Field};
use super::document::{Document, Section};
use crate::domain::scorecard::Scorecard;
use crate::domain::survey::{Issue, SurveySummary};

/// The rows that are shown without `--details`.
pub(super) const MAX_TARGETS: usize = 30;
const MAX_RULES: usize = 5;

/// A scorecard that is a survey's.
pub(super) struct SurveyCard<'a> {
    pub(super) card: Card<'a>,
    pub(super) summary: &'a SurveySummary,
    pub(super) issues: &'a [Issue],
}

impl<'a> SurveyCard<'a> {
    pub(super) fn new(result: &'a Scorecard) -> Option<Self> {
        Some(Self { summary: result.survey.as_ref()?, issues: result.issues.as_deref()?, card: Card::new(result) })
    }

    pub(super) fn title(&self) -> String {
        self.names().map_or_else(|| "Survey".to_owned(), |names| format!("Survey of {names}"))
    }

    /// For the terminal and Markdown. Without `details`, long tables are cut short.
    pub(super) fn document(&self, details: bool) -> Document {
        let (max_targets, max_rules) = if details { (usize::MAX, usize::MAX) } else { (MAX_TARGETS, MAX_RULES) };
        let tables = [self.estimates(), self.scanners(), self.by_target(max_targets), self.rules(max_rules)];
        let minor = [self.overlap(), self.differences(), self.by_family(), self.card.spend()];
        let minor = minor.into_iter().flatten().map(Section::minor);
        let sections = self.advice().into_iter().chain(tables.into_iter().flatten()).chain(minor);
        Document { title: self.title(), sections: sections.chain(self.card.remarks()).collect() }
    }

    /// A row for each issue.
    pub(super) fn csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let header =
            ["finding", "target", "path", "line", "family", "class", "scanners", "rules", "sampled", "verdict"];
        let mut writer = CsvWriter::new(out, &header)?;
        for issue in self.issues {
            let mut rules: Vec<&str> = issue.findings.iter().filter_map(|finding| finding.rule.as_deref()).collect();
            rules.sort_unstable();
            rules.dedup();
            writer.row([
                Field::Text(&issue.id),
                Field::Text(&issue.target),
                Field::Text(issue.path.as_deref().unwrap_or_default()),
                Field::Number(issue.line.map(f64::from)),
                Field::Text(&issue.family),
                Field::Text(issue.class.name()),
                Field::Text(&issue.scanners.join(" ")),
                Field::Text(&rules.join(" ")),
                Field::Text(if issue.sampled { "yes" } else { "no" }),
                Field::Text(issue.verdict.map_or("", |verdict| verdict.name())),
            ])?;
        }
        writer.finish()
    }
}
