//! Redacts what a scan of a private repository leaves, before any of it is stored or shown.

use camino::Utf8Path;

use super::scan::CompletedScan;
use crate::domain::Text;
use crate::domain::redactor::Redactor;
use crate::domain::report::Report;
use crate::domain::scan::Ending;
use crate::domain::source::SourceFacts;
use crate::error::{Error, Result};
use crate::input::read_text;
use crate::reports;
use crate::reports::tables::Tables;

pub(super) fn redact_scan(redactor: &Redactor, completed: &mut CompletedScan) {
    if let Some((file, _)) = &mut completed.report {
        let redacted = file.with_extension("redacted");
        match redact_report(redactor, file, &redacted) {
            Ok(()) => *file = redacted,
            Err(error) if completed.record.ending == Ending::Finished => {
                (completed.record.ending, completed.report) = (Ending::Failed(error.cause().to_owned()), None);
            }
            Err(_) => completed.report = None,
        }
    }
    let record = &mut completed.record;
    let reason = match &mut record.ending {
        Ending::Finished => None,
        Ending::Failed(why) | Ending::NotRun(why) | Ending::NotCovered(why) => Some(why),
    };
    let logs = record
        .execution
        .iter_mut()
        .flat_map(|it| [&mut it.stdout, &mut it.stderr].into_iter().chain(&mut it.first_attempt));
    let texts = reason.into_iter().chain(logs).chain(&mut record.root).chain(&mut record.facts.warnings);
    texts.for_each(|text| *text = redactor.text(text));
    completed.facts.iter_mut().for_each(|facts| redact_files(redactor, facts));
}

/// Writes a new file `to`. A report that would then say anything else of its findings is refused.
pub(crate) fn redact_report(redactor: &Redactor, from: &Utf8Path, to: &Utf8Path) -> Result<()> {
    let content = match reports::scan_files::rewrite(from, |text| redactor.text(text))? {
        Some(joined) => joined,
        None => redactor.text(&read_text(from)?).into_bytes(),
    };
    // The scanner could have left a link there.
    let _ = std::fs::remove_file(to);
    std::fs::write(to, content).map_err(|error| Error::io("write", to, error))?;
    let claims = |mut report: Report| -> Vec<_> {
        // Tables go by the names of tools and rules.
        Tables::builtin().apply(&mut report);
        let findings = report.findings.into_iter();
        findings
            .map(|it| (it.details().family.clone(), it.details().score, it.location.line, it.cwes, it.severity))
            .collect()
    };
    if reports::read(from).map(claims).ok() == reports::read(to).map(claims).ok() {
        return Ok(());
    }
    Err(Error::new("the private repository's name can't be taken out of its report without changing the findings"))
}

pub(crate) fn redact_files(redactor: &Redactor, facts: &mut SourceFacts) {
    facts.files.iter_mut().for_each(|file| file.path = Text::from(redactor.text(&file.path)));
    facts.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
}
