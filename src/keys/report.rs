//! Any report as a baseline: each live finding is an expected one.

use foldhash::HashSet;

use super::target_keys::TargetKeyBuilder;
use super::{Document, KeyFormat, places};
use crate::domain::edition::corrections::corrected;
use crate::domain::entry::{Entry, Truth};
use crate::domain::finding::Finding;
use crate::domain::key::Answers;
use crate::domain::report::Status;
use crate::domain::scorecard::Notice;
use crate::error::{Error, ErrorKind, Result};
use crate::reports;
use crate::reports::tables::Tables;

pub(super) const NAME: &str = "report";

pub(super) struct AnyReport;

impl KeyFormat for AnyReport {
    fn name(&self) -> &'static str {
        NAME
    }

    fn description(&self) -> &'static str {
        "the expected findings: a report in any format, or a table or JSON list without labels"
    }

    fn claims(&self, _: &Document) -> bool {
        true
    }

    fn is_no_report(&self, _: &Document) -> bool {
        false
    }

    fn read(&self, document: &Document) -> Result<Answers> {
        let as_list = (!reports::is_in_a_scanners_format(&document.input)).then(|| places::read_unclaimed(document));
        if let Some(answers) = as_list.flatten() {
            return answers;
        }
        read_findings(document)
    }
}

pub(super) fn read_findings(document: &Document) -> Result<Answers> {
    let mut report = document.report().map_err(as_no_key)?;
    if let Some(failure) = &report.failure {
        return Err(Error::new(format!("the key is the report of a failed scan: {failure}"))
            .hint("use a reviewed report of a complete scan; the key comes first, then the reports"));
    }
    if report.status() == Status::Partial {
        document.notify(Notice::warning("the key is the report of a partial scan, so it may lack findings"));
    }
    // An entry without a CWE would accept a finding of any weakness.
    Tables::of_set(document.built_in).apply(&mut report);
    report.findings.retain(|finding| !finding.shadow && !finding.is_note);
    let names_no_file = report.findings.iter().all(|finding| finding.location.path.is_none());
    if names_no_file && !report.findings.is_empty() && !document.takes_any_place {
        return Err(Error::new("none of the key's findings names a file, so no finding could match")
            .hint("`sastmark findings` shows what is read in it"));
    }
    // Ids follow the place, so that they don't depend on the report's order.
    report.findings.sort_by(|a, b| (&a.location, &a.rule, &a.cwes).cmp(&(&b.location, &b.rule, &b.cwes)));
    // Identical findings count once in a report, so a second entry could never be served.
    let mut seen = HashSet::default();
    let mut target_key = TargetKeyBuilder::default();
    for finding in &report.findings {
        if seen.insert(finding.identity()) {
            target_key.add_unnamed(entry(finding, Truth::Vulnerable))?;
        } else {
            corrected!("identical-findings");
        }
    }
    report.files.iter().flatten().try_for_each(|file| target_key.add_file(file))?;
    Ok(Answers::Baseline(vec![target_key.finish()]))
}

pub(super) fn entry(finding: &Finding, truth: Truth) -> Entry {
    Entry {
        truth,
        sites: finding.locations().cloned().collect(),
        cwes: finding.cwes.clone(),
        family: finding.details().family.clone(),
        ..Entry::default()
    }
}

/// An unknown format may have been meant as any kind of key.
fn as_no_key(error: Error) -> Error {
    if !error.is(ErrorKind::UnknownFormat) {
        return error;
    }
    let what_it_is = error.cause().trim_start_matches("unknown report format");
    Error::new(format!("unknown format for an answer key{what_it_is}"))
        .hint("the simplest key is a CSV file with the header `file,line,cwe,vulnerable`; `sastmark list keys` shows the known formats")
}
