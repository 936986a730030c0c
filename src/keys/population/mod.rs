//! The population file: the key of the `fixes` protocol.

mod case;
mod file;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use camino::Utf8Path;

use self::file::{CaseKeys, File};
use super::{Document, KeyFormat};
use crate::domain::key::Answers;
use crate::domain::population::Population;
use crate::domain::scorecard::Notice;
use crate::error::{Error, Result};
use crate::input::bounded_parse::SizeBudget;
use crate::input::versioned::Versioned;

const VERSION: u32 = 1;

pub(super) struct PopulationFile;

impl KeyFormat for PopulationFile {
    fn name(&self) -> &'static str {
        "population"
    }

    fn description(&self) -> &'static str {
        "real vulnerabilities as TOML, each with its code before and after the fix"
    }

    fn claims(&self, document: &Document) -> bool {
        document.opens_table("[[case]]")
    }

    fn read(&self, document: &Document) -> Result<Answers> {
        let (population, notices) = parse(&document.text, document.path.parent().unwrap_or(Utf8Path::new("")))?;
        notices.into_iter().for_each(|notice| document.notify(notice));
        Ok(Answers::Fixes(population))
    }
}

/// A `repo` that is a relative path starts in `folder`.
pub(crate) fn parse(text: &str, folder: &Utf8Path) -> Result<(Population, Vec<Notice>)> {
    let document = Versioned::up_to(VERSION).under("schema_version").toml_document(text)?;
    let case_keys: CaseKeys = document.clone().read()?;
    let file: File = document.read().map_err(|error| {
        let is_open = case_keys.has_todo() && error.cause().starts_with("missing field");
        if is_open { error.hint("this is still a draft: settle what the case's `todo` asks") } else { error }
    })?;
    let (mut cases, mut ids, mut budget) = (Vec::new(), BTreeSet::new(), SizeBudget::default());
    for declared in &file.case {
        let (start, declared) = (declared.span().start, declared.get_ref());
        let placed = |error: Error| {
            let line = text.bytes().take(start).filter(|byte| *byte == b'\n').count() + 1;
            error.place(format!("line {line}, case {:?}", declared.id))
        };
        // Ids name folders, and some file systems ignore case.
        if !ids.insert(declared.id.trim().to_lowercase()) {
            return Err(placed(Error::new("an earlier case has this id").hint("give each case its own")));
        }
        budget.take(declared.copied_bytes()).map_err(placed)?;
        cases.push(case::check(declared, file.code, folder).map_err(placed)?);
    }
    let unknown: BTreeSet<&str> = case_keys.unknown_keys().collect();
    let notice = (!unknown.is_empty()).then(|| {
        Notice::warning(format!(
            "the population's cases have keys that sastmark doesn't know, which play no part in the score: {}",
            Vec::from_iter(unknown).join(", ")
        ))
    });
    let drafts: Vec<_> = file.case.iter().map(|case| case.get_ref()).filter(|case| case.is_draft()).collect();
    let unsettled = drafts.first().map(|first| {
        Notice::warning(format!(
            "{} of {} cases have an unsettled `todo`, such as {}, and are scored as they stand. Settle each, and remove it",
            drafts.len(),
            cases.len(),
            first.id
        ))
    });
    let notices = notice.into_iter().chain(unsettled).chain(unread_fix_date(&file));
    Ok((Population { cases }, notices.collect()))
}

/// No error, since `fix_date` was once a free note.
fn unread_fix_date(file: &File) -> Option<Notice> {
    let mut cases = file.case.iter().map(|case| case.get_ref());
    let first = cases.find(|it| it.fix_date.as_ref().is_some_and(|value| case::day(value).is_none()))?;
    Some(Notice::note(format!("a `fix_date` that is no day such as 2024-01-31 is ignored, as that of {}", first.id)))
}
