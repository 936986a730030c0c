//! Readers for scanners' reports. The format is told by content, and large files are streamed.

mod builder;
mod cwes;
#[cfg(test)]
mod damage;
mod detect;
pub(crate) mod first_release;
mod formats;
mod interners;
mod json;
mod lenient;
pub(crate) mod mapped;
mod notes;
mod record;
pub(crate) mod scan_files;
mod shape;
mod source;
pub(crate) mod tables;
#[cfg(test)]
pub(crate) mod testing;
pub(crate) mod weakness_names;
mod xml;

use camino::Utf8Path;

use self::builder::ReportBuilder;
use self::detect::Detection;
pub(crate) use self::formats::bearer::mark_skipped_files;
pub(crate) use self::formats::joined::to_json as joined_json;
pub(crate) use self::formats::plain::is_live_finding;
pub(crate) use self::formats::sarif::ScanLabel;
#[cfg(any(test, fuzzing))]
pub(crate) use self::json::value_length as json_value_length;
use self::record::Record;
use crate::domain::edition::corrections::corrected;
use crate::domain::finding::Finding;
use crate::domain::report::Report;
use crate::domain::scan::Setup;
use crate::domain::table_options::TableOptions;
use crate::error::Result;
use crate::input::{self, Input};

/// In SARIF that we write, starts a notification's id, which ends in a kind of problem or in `failure`.
pub(crate) const OWN_NOTIFICATION: &str = "sastmark/";
/// The URI that our SARIF gives a finding without a file, and that reads back as none.
pub(crate) const NO_FILE: &str = "sastmark-no-file";

/// Reads a report of any known format, as its scanner wrote it: no rule table is applied.
pub(crate) fn read(path: &Utf8Path) -> Result<Report> {
    read_with(path, &TableOptions::default())
}

/// The same, with the user's word on the columns and the sheet of a report that is a table.
pub(crate) fn read_with(path: &Utf8Path, options: &TableOptions) -> Result<Report> {
    Input::open(path).and_then(|input| read_input(&input, options, false)).map_err(|error| error.file(path))
}

/// As [`read`], and with the line of code that the report quotes for each finding, which costs memory.
pub(crate) fn read_with_code(path: &Utf8Path) -> Result<Report> {
    let report = Input::open(path).and_then(|input| read_input(&input, &TableOptions::default(), true));
    report.map_err(|error| error.file(path))
}

/// Reads one of a run's reports, as the run's settings and release say. For `keeps_code`, see [`read_with_code`].
pub(crate) fn of_run(path: &Utf8Path, setup: &Setup, keeps_code: bool) -> Result<Report> {
    let options = &setup.settings.table_options;
    let report = if setup.edition.has_first_release_files() {
        input::first_release::open(path).and_then(|input| first_release::read(&input, options, keeps_code))
    } else {
        Input::open(path).and_then(|input| read_input(&input, options, keeps_code))
    };
    report.map_err(|error| error.file(path))
}

/// Reads a report from standard input, as [`read_with`] does from a file.
pub(crate) fn read_stdin(options: &TableOptions) -> Result<Report> {
    let input = Input::spool(std::io::stdin().lock());
    input.and_then(|input| read_input(&input, options, false)).map_err(|error| error.file("standard input"))
}

/// Reads a report that is open already. For `keeps_code`, see [`read_with_code`].
pub(crate) fn read_input(input: &Input, options: &TableOptions, keeps_code: bool) -> Result<Report> {
    if let Some(archive) = input.archive()?.filter(scan_files::is_joined) {
        return scan_files::read(archive, options);
    }
    read_one(input, options, Detection::CURRENT, keeps_code)
}

fn read_one(input: &Input, options: &TableOptions, detection: Detection, keeps_code: bool) -> Result<Report> {
    let (format, mut source) = detect::detect(input, options, detection)?;
    source.interners.keeps_code = keeps_code;
    if !formats::is_of_first_release(format) {
        corrected!("company-formats");
    }
    let mut builder = ReportBuilder::new(format.name());
    format.read(&source, &mut builder)?;
    // It was complete when it was stored, and a target may rightly have no file in it.
    if format.name() == formats::joined::NAME {
        return Ok(builder.report);
    }
    let paths = builder.report.findings.iter().filter_map(|finding| finding.location.path.as_deref());
    let doubt = input.doubt_of_encoding(paths)?;
    builder.add_all(doubt.map(Record::Doubt))?;
    Ok(builder.finish(&source.interners))
}

/// Whether a file is in a scanner's own format, as against the plain form or none that is known.
pub(crate) fn is_in_a_scanners_format(input: &Input) -> bool {
    detect::detect(input, &TableOptions::default(), Detection::CURRENT).is_ok_and(|(format, _)| !format.is_plain())
}

/// What a SARIF file calls its scan. `None` for another format, and for a file that can't be read.
pub(crate) fn scan_label(path: &Utf8Path) -> Option<ScanLabel> {
    let input = Input::open(path).ok()?;
    // A folder may hold thousands of small reports, and this is far quicker than telling their formats.
    if matches!(input, Input::Small(_)) && input.text().is_ok_and(|text| !text.contains("\"runs\"")) {
        return None;
    }
    let (format, source) = detect::detect(&input, &TableOptions::default(), Detection::CURRENT).ok()?;
    (format.name() == formats::sarif::NAME).then(|| ScanLabel::read(&source).ok()).flatten()
}

/// A report of findings that were read elsewhere, with the CWEs that their rules' ids and their prose give.
pub(crate) fn of_findings(findings: Vec<Finding>) -> Report {
    let mut builder = ReportBuilder::new("");
    builder.add_live(findings);
    builder.finish(&interners::Interners::default())
}

/// The name and a one-line description of each format that [`read`] knows.
pub(crate) fn formats() -> impl Iterator<Item = (&'static str, &'static str)> {
    formats::ALL.iter().map(|format| (format.name(), format.description()))
}
