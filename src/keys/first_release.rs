//! Keys that the first release accepted and that are now refused. A run that holds one must still open.

use std::cell::OnceCell;

use camino::Utf8Path;

use super::cells::LABEL_COLUMN;
use super::labelled_csv::LabelledCsv;
use super::places::PlacesTable;
use super::{Document, KeyFormat, read_as, read_document, report};
use crate::domain::edition::TableSet;
use crate::domain::key::Key;
use crate::domain::scorecard::Notice;
use crate::domain::table_options::{ColumnField, TableOptions};
use crate::error::Result;
use crate::input::table::{Body, Table, columns};

/// The folded names of a column of CWEs in that release.
const CWE_COLUMN: &[&str] = &["cwe", "cwes", "cweid", "cweids", "cwenumber"];

/// A refusal becomes a warning, if the first release could read the file.
pub(super) fn read_file(path: &Utf8Path, options: &TableOptions, built_in: &'static TableSet) -> Result<Key> {
    let document = Document { built_in, ..Document::open_with(path, options, true)? };
    let with_warning = |key: Key, today: &str| {
        let warning = format!(
            "This run's key is read as the release that made the run read it, so its numbers may be wrong. {today}"
        );
        Key { files: vec![path.to_owned()], notices: vec![Notice::warning(warning)], ..key }
    };
    if let Some(key) = as_labelled_cases(&document) {
        return Ok(with_warning(key, "A new run would take it for a key of places"));
    }
    let refusal = match read_document(&document) {
        Ok(key) => return Ok(key),
        Err(refusal) => refusal,
    };
    let today = format!("A new run would refuse the key: {}", refusal.cause());
    let document = Document { takes_any_place: true, ..document };
    let key = as_report(&document).or_else(|| as_lax_table(document)).ok_or(refusal)?;
    Ok(with_warning(key, &today))
}

/// The header that made a table a key of places then.
fn header_of_places(table: &Table) -> Option<Body<'_>> {
    table.with_header(&[columns::FILE.usual, LABEL_COLUMN])
}

/// A column such as `Location` or `Line` was ignored beside the names of cases. A run must keep its protocol.
fn as_labelled_cases(document: &Document) -> Option<Key> {
    let was_labelled = document.options.is_empty()
        && document.format().name() == PlacesTable.name()
        && header_of_places(document.table()?).is_none()
        && LabelledCsv.claims(document);
    was_labelled.then(|| read_as(&LabelledCsv, document).ok()).flatten()
}

/// A table without a label column was read as a report of the expected findings.
fn as_report(document: &Document) -> Option<Key> {
    if document.format().is_no_report(document) && has_own_labels(document) {
        return None;
    }
    let answers = report::read_findings(document).ok()?;
    Some(Key { format: report::NAME, sha256: String::new(), files: Vec::new(), notices: Vec::new(), answers })
}

/// A column such as `Verdict` was none of labels then.
fn has_own_labels(document: &Document) -> bool {
    document.table().is_none_or(|table| table.with_header(&[LABEL_COLUMN]).is_some())
}

/// Any text was a path, only the usual headers were read, and a quote that was not closed took in the later rows.
fn as_lax_table(document: Document) -> Option<Key> {
    let table = Table::parse(&document.text)?.ignoring_bad_quotes();
    let mut options = document.options.clone();
    if let Some(header) = header_of_places(&table) {
        for (field, names) in [(ColumnField::Line, columns::LINE.usual), (ColumnField::Cwe, CWE_COLUMN)] {
            if header.column(names).is_none() {
                // An empty header says that no column holds the field.
                options.columns.entry(field).or_default();
            }
        }
    }
    read_document(&Document { options: &options, table: OnceCell::from(Some(table)), ..document }).ok()
}
