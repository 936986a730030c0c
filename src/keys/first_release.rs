//! Keys that the first release accepted and that are now refused. A run that holds one must still open.

use std::cell::OnceCell;

use camino::Utf8Path;

use super::{Document, FORMATS, read_document, report};
use crate::domain::edition::TableSet;
use crate::domain::key::Key;
use crate::domain::scorecard::Notice;
use crate::domain::table_options::TableOptions;
use crate::error::Result;
use crate::input::table::Table;

/// A refusal becomes a warning, if the first release could read the file.
pub(super) fn read_file(path: &Utf8Path, options: &TableOptions, built_in: &'static TableSet) -> Result<Key> {
    let document = Document { built_in, ..Document::open_with(path, options, true)? };
    let refusal = match read_document(&document) {
        Ok(key) => return Ok(key),
        Err(refusal) => refusal,
    };
    let warning = format!(
        "This run's key is read as the release that made the run read it, so its numbers may be wrong. \
         A new run would refuse the key: {}",
        refusal.cause()
    );
    let key = as_report(&document).or_else(|| as_lax_table(document)).ok_or(refusal)?;
    Ok(Key { files: vec![path.to_owned()], notices: vec![Notice::warning(warning)], ..key })
}

/// A table without a label column was read as a report of the expected findings.
fn as_report(document: &Document) -> Option<Key> {
    if FORMATS.iter().find(|format| format.claims(document))?.is_no_report(document) && has_own_labels(document) {
        return None;
    }
    let answers = report::read_findings(document).ok()?;
    Some(Key { format: report::NAME, sha256: String::new(), files: Vec::new(), notices: Vec::new(), answers })
}

/// A column such as `Verdict` was none of labels then.
fn has_own_labels(document: &Document) -> bool {
    document.table().is_none_or(|table| table.with_header(&[super::cells::LABEL_COLUMN]).is_some())
}

/// Any text was a path, and a quote that was not closed in its row took in the later rows.
fn as_lax_table(document: Document) -> Option<Key> {
    let table = Table::parse(&document.text)?.ignoring_bad_quotes();
    read_document(&Document { takes_any_place: true, table: OnceCell::from(Some(table)), ..document }).ok()
}
