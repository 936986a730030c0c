//! The CSV key of the OWASP Benchmark and of BenchProctor's standalone cases.

use std::sync::Arc;

use foldhash::HashMap;

use super::cells::{self, LABEL_COLUMN};
use super::places::label_column;
use super::target_keys::TargetKeyBuilder;
use super::{Document, KeyFormat};
use crate::domain::Text;
use crate::domain::cwe::Cwe;
use crate::domain::entry::{Entry, Truth};
use crate::domain::key::Answers;
use crate::domain::table_options::{ColumnField, TableOptions};
use crate::error::{Error, Result};
use crate::input::table::{Body, Table, TableRow, columns as names};

const NAME_COLUMN: &[&str] = &["testname", "testcase", "test", "case", "name", "key", "id"];
const USUAL_HEADER: [&str; 4] = ["test name", "category", "real vulnerability", "cwe"];

pub(super) struct LabelledCsv;

impl KeyFormat for LabelledCsv {
    fn name(&self) -> &'static str {
        "labelled-csv"
    }

    fn description(&self) -> &'static str {
        "OWASP Benchmark and BenchProctor: test name, category, real vulnerability, cwe"
    }

    fn claims(&self, document: &Document) -> bool {
        document.table().and_then(|table| body(table, document.options)).is_some()
    }

    fn read(&self, document: &Document) -> Result<Answers> {
        let no_cases =
            || Error::new("the key lists no case").hint("add rows such as `BenchmarkTest00001,sqli,true,89`");
        let body = document.table().and_then(|table| body(table, document.options)).ok_or_else(no_cases)?.checked()?;
        let mut columns = Columns::new(&body, document.options)?;
        let rows: Vec<&TableRow> = body.rows().collect();
        let mut target_key = TargetKeyBuilder::with_capacity(rows.len());
        for row in rows {
            let entry = columns.entry(row).map_err(|error| row.locate(error))?;
            target_key.add(with_distinct_id(entry, &target_key), "line", row.line())?;
        }
        target_key.repeats_notice().into_iter().for_each(|notice| document.notify(notice));
        let target_key = target_key.finish();
        if target_key.entries.is_empty() { Err(no_cases()) } else { Ok(Answers::Labelled(vec![target_key])) }
    }
}

/// One file that is listed under two categories, each with its own weakness, is two cases.
fn with_distinct_id(entry: Entry, key: &TargetKeyBuilder) -> Entry {
    let is_another_case =
        |first: &Entry| first.group != entry.group && !first.cwes.iter().any(|cwe| entry.cwes.contains(cwe));
    if !key.get(&entry.id).is_some_and(is_another_case) {
        return entry;
    }
    let id = format!("{}:{}", entry.id, entry.group.as_deref().unwrap_or_default());
    Entry { id: id.into(), case_name: Some(entry.id.clone()), ..entry }
}

fn name_column(body: &Body, options: &TableOptions) -> Option<usize> {
    names::named(options, ColumnField::Id, body.names()).or_else(|| body.column(NAME_COLUMN))
}

fn cwe_column(body: &Body, options: &TableOptions) -> Option<usize> {
    names::named(options, ColumnField::Cwe, body.names()).or_else(|| names::CWE.find(body.names()).first().copied())
}

/// The header may be missing, since upstream treats it as a comment.
fn body<'a>(table: &'a Table, options: &TableOptions) -> Option<Body<'a>> {
    let is_labelled = |body: &Body| {
        body.column(LABEL_COLUMN).is_some()
            || options.columns.contains_key(&ColumnField::Vulnerable) && label_column(body, options).is_some()
    };
    let has_test_names = |body: &Body| body.column(&NAME_COLUMN[..1]).is_some() && cwe_column(body, options).is_some();
    let headed = table
        .find(|body| name_column(body, options).is_some() && is_labelled(body))
        .or_else(|| table.find(has_test_names));
    headed.or_else(|| {
        let body = table.without_header(&USUAL_HEADER);
        let first = body.rows().next()?;
        (cells::label(first.get(Some(2))?).is_ok() && cells::cwes(first.get(Some(3))?).is_ok()).then_some(body)
    })
}

struct Columns {
    name: Option<usize>,
    category: Option<usize>,
    label: Option<usize>,
    cwe: Option<usize>,
    truth: Option<usize>,
    /// Categories and CWEs repeat, so rows share them.
    categories: HashMap<String, Text>,
    spellings: HashMap<String, Text>,
    cwes: HashMap<String, Arc<[Cwe]>>,
}

impl Columns {
    fn new(body: &Body, options: &TableOptions) -> Result<Self> {
        let required = |column: Option<usize>, title: &str| {
            let missing = || {
                Error::new(format!("no `{title}` column"))
                    .place("header")
                    .hint(format!("name the columns {}, or say which is which with --column", USUAL_HEADER.join(", ")))
            };
            column.ok_or_else(missing).map(Some)
        };
        Ok(Self {
            name: name_column(body, options),
            category: body.column(&["category", "group"]),
            label: required(label_column(body, options), "real vulnerability")?,
            cwe: required(cwe_column(body, options), "cwe")?,
            truth: body.column(&["truth"]),
            categories: HashMap::default(),
            spellings: HashMap::default(),
            cwes: HashMap::default(),
        })
    }

    fn entry(&mut self, row: &TableRow) -> Result<Entry> {
        let id = row.require(self.name, "test name")?.into();
        let vulnerable = cells::label(row.require(self.label, "label")?)?;
        let truth =
            row.get(self.truth).map_or(Ok(Truth::of(vulnerable)), |text| cells::truth(text, Some(vulnerable)))?;
        let cwe = row.require(self.cwe, "CWE")?;
        let has_none = !vulnerable && cells::is_no_cwe(cwe);
        let cwes = if has_none { Arc::default() } else { shared(&mut self.cwes, cwe, || cells::cwes(cwe))? };
        let group = match self.category {
            Some(_) => {
                let category = row.require(self.category, "category")?;
                shared(&mut self.spellings, category, || {
                    // A category in another case would be averaged as one of its own.
                    let folded = category.to_lowercase().replace([' ', '_', '-', '.'], "");
                    shared(&mut self.categories, &folded, || Ok(category.into()))
                })?
            }
            None => shared(&mut self.categories, cwe, || {
                Ok(cwes.first().map_or_else(|| "other".into(), |cwe| cwe.to_string().into()))
            })?,
        };
        Ok(Entry { id, truth, cwes, group: Some(group), ..Entry::default() })
    }
}

fn shared<T: Clone>(known: &mut HashMap<String, T>, text: &str, make: impl FnOnce() -> Result<T>) -> Result<T> {
    if let Some(value) = known.get(text) {
        return Ok(value.clone());
    }
    Ok(known.entry(text.to_owned()).or_insert(make()?).clone())
}
