//! A key of places in files, as a table or a JSON list, with or without a column of labels.
//!
//! Every such key is read here, and strictly: what can't be understood is refused, and never left out.

mod columns;
mod json;
mod label;
mod notices;
mod place;
mod row;

use std::collections::{BTreeMap, BTreeSet};

use self::columns::Columns;
pub(super) use self::label::strong_column as label_column;
use self::row::KeyRow;
use super::cells::LABEL_COLUMN;
use super::target_keys::{TargetKeyBuilder, finish_all};
use super::{Document, KeyFormat, own};
use crate::domain::edition::corrections::corrected;
use crate::domain::entry::{Entry, TargetKey};
use crate::domain::finding::Finding;
use crate::domain::key::Answers;
use crate::domain::scorecard::Notice;
use crate::domain::target::SOLE_TARGET;
use crate::error::{Error, Result};
use crate::input::table::{Body, Table};
use crate::reports;
use crate::reports::tables::Tables;

pub(super) struct PlacesTable;

impl KeyFormat for PlacesTable {
    fn name(&self) -> &'static str {
        "sastmark-csv"
    }

    fn description(&self) -> &'static str {
        "CSV, .xlsx or Markdown with the columns file, line, cwe or family, and vulnerable"
    }

    fn claims(&self, document: &Document) -> bool {
        let is_labelled = |body: Body| label::has_column(&body, document.options);
        document.table().and_then(|table| columns::header(table, document.options)).is_some_and(is_labelled)
    }

    fn is_no_report(&self, document: &Document) -> bool {
        let header = document.table().and_then(|table| columns::header(table, document.options));
        header.is_some_and(|body| label_column(&body, document.options).is_some())
    }

    fn read(&self, document: &Document) -> Result<Answers> {
        read(document)
    }
}

pub(super) struct PlacesJson;

impl KeyFormat for PlacesJson {
    fn name(&self) -> &'static str {
        "sastmark-json"
    }

    fn description(&self) -> &'static str {
        "a JSON list or JSON Lines with the members file, line, cwe or family, and vulnerable"
    }

    fn claims(&self, document: &Document) -> bool {
        let is_labelled = |table: Table| {
            columns::header(&table, document.options).is_some_and(|body| label::has_column(&body, document.options))
        };
        json::may_be_list(&document.text)
            && !reports::is_in_a_scanners_format(&document.input)
            && json::table(document).is_ok_and(|table| table.is_some_and(is_labelled))
    }

    /// A plain report's records may say `vulnerable` too.
    fn is_no_report(&self, _: &Document) -> bool {
        false
    }

    fn read(&self, document: &Document) -> Result<Answers> {
        read(document)
    }
}

/// Reads a key that no other format claims. `None` if it is neither a table nor a JSON list of records.
pub(super) fn read_unclaimed(document: &Document) -> Option<Result<Answers>> {
    let is_table = match document.table() {
        Some(table) if !json::may_be_list(&document.text) => {
            table.likely_header().is_some() || columns::header(table, document.options).is_some()
        }
        _ => !matches!(json::table(document), Ok(None)),
    };
    is_table.then(|| read(document))
}

fn read(document: &Document) -> Result<Answers> {
    let from_json = json::table(document)?;
    let no_table = || Error::new("it holds no table");
    let table = from_json.as_ref().or(document.table()).ok_or_else(no_table)?;
    let body =
        columns::header(table, document.options).ok_or_else(|| columns::no_place(table.likely_header()))?.checked()?;
    let mut columns = Columns::find(&body, document.options, from_json.is_some())?;
    columns.takes_any_place = document.takes_any_place;
    if document.is_of_first_release {
        columns.ignore_later_fields(&body, document.options);
    }
    let mut rows = Vec::new();
    for row in body.rows() {
        rows.extend(KeyRow::read(row, &columns).map_err(|error| row.locate(error))?);
    }
    if rows.is_empty() && columns.label.is_some() {
        return Err(Error::new("the key lists no entry").hint("add rows such as `app.py,12,89,true`"));
    }
    // The first release read only these as strictly.
    if from_json.is_some()
        || body.column(LABEL_COLUMN).is_none()
        || rows.iter().any(|row| row.entry.rule.is_some())
        || columns.line.is_empty()
        || body
            .rows()
            .any(|row| row.get(columns.file.first().copied()).is_some_and(|file| file.contains([' ', ':', '#'])))
    {
        corrected!("key-columns");
    }
    if columns.label.is_none() {
        imply_weaknesses(&mut rows, &Tables::of_set(document.built_in));
    }
    columns.notices(&body, &rows)?.into_iter().for_each(|notice| document.notify(notice));
    let paths = rows.iter().flat_map(|row| &row.entry.sites).filter_map(|site| site.path.as_deref());
    if let Some(doubt) = document.input.doubt_of_encoding(paths)? {
        document.notify(Notice::note(format!("the key: {doubt}")));
    }
    target_keys(rows, &columns, document).map(Answers::Baseline)
}

/// A key without labels may be a reviewed report, whose rules and messages give CWEs where no column does.
fn imply_weaknesses(rows: &mut [KeyRow<'_>], tables: &Tables) {
    let mut lacking: Vec<&mut KeyRow> = rows.iter_mut().filter(|row| row.entry.cwes.is_empty()).collect();
    let as_finding = |row: &&mut KeyRow| Finding {
        rule: row.rule.map(Into::into),
        message: row.prose.join("\n").into(),
        ..Finding::default()
    };
    let mut report = reports::of_findings(lacking.iter().map(as_finding).collect());
    tables.apply(&mut report);
    for (row, finding) in lacking.iter_mut().zip(report.findings) {
        row.entry.family = row.entry.family.take().or(finding.details().family.clone());
        row.entry.cwes = finding.cwes;
    }
}

/// In the order of their targets.
fn target_keys(rows: Vec<KeyRow<'_>>, columns: &Columns, document: &Document) -> Result<Vec<TargetKey>> {
    let mut by_target: BTreeMap<&str, Vec<KeyRow>> = BTreeMap::new();
    for row in rows {
        by_target.entry(row.target.unwrap_or(SOLE_TARGET)).or_default().push(row);
    }
    let mut keys = BTreeMap::new();
    for (target, rows) in by_target {
        keys.insert(
            target.to_owned(),
            if columns.label.is_some() { labelled(rows, columns)? } else { unlabelled(rows)? },
        );
    }
    Ok(finish_all(keys, columns.is_target_chosen, document))
}

fn labelled(rows: Vec<KeyRow<'_>>, columns: &Columns) -> Result<TargetKeyBuilder> {
    // A sheet may give one finding's number to a row for each of its places.
    let uses_ids = columns.has_own_ids || have_distinct_ids(&rows);
    let mut key = TargetKeyBuilder::default();
    for row in rows {
        let id = row.id.filter(|_| uses_ids).map_or_else(|| own::default_id(&row.entry), str::to_owned);
        key.add(Entry { id: id.into(), ..row.entry }, "line", row.line)?;
    }
    Ok(key)
}

fn unlabelled(mut rows: Vec<KeyRow<'_>>) -> Result<TargetKeyBuilder> {
    // Ids that are made from places then don't depend on the rows' order.
    rows.sort_by(|a, b| a.identity().cmp(&b.identity()));
    let mut key = TargetKeyBuilder::default();
    rows.dedup_by(|later, first| {
        let is_repeat = later.identity() == first.identity();
        if is_repeat {
            key.count_repeat(later.line);
        }
        is_repeat
    });
    let uses_ids = have_distinct_ids(&rows);
    for row in rows {
        match row.id.filter(|_| uses_ids) {
            Some(id) => key.add(Entry { id: id.into(), ..row.entry }, "line", row.line)?,
            None => key.add_unnamed(row.entry)?,
        }
    }
    Ok(key)
}

fn have_distinct_ids(rows: &[KeyRow<'_>]) -> bool {
    let mut seen = BTreeSet::new();
    rows.iter().all(|row| row.id.is_some_and(|id| seen.insert(id)))
}
