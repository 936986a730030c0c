//! Which column of a key holds what.

use super::label::{self, LabelColumn};
use super::place::looks_like_a_file;
use crate::domain::table_options::{ColumnField, TableOptions};
use crate::error::{Error, Result};
use crate::input::cells::{line_range, split_place};
use crate::input::table::columns::{self as names, Names};
use crate::input::table::{Body, Table, fold};
use crate::keys::cells::{self, LABEL_COLUMN};

const ID: &[&str] = &["id", "findingid", "issueid", "vulnid", "vulnerabilityid", "ref", "nr"];
const PROSE: &[&str] = &["title", "message", "issuetext", "description", "details"];
/// Names that mean a file only where the cells look like paths.
const VAGUE_FILE: &[&str] = &["component", "source", "sink", "where", "place", "module", "asset", "code"];
/// Names that mean a line only where the cells look like lines.
const VAGUE_LINE: &[&str] = &["start", "from", "lineapprox", "approxline", "position"];
/// A column with such a name makes a table a key of labelled cases.
const CASE_NAME: &[&str] = &["testname", "testcase"];

/// Indexes into the header. Where a field has several, a row's first filled one counts.
pub(super) struct Columns {
    pub(super) file: Vec<usize>,
    pub(super) line: Vec<usize>,
    pub(super) end_line: Vec<usize>,
    pub(super) cwe: Vec<usize>,
    pub(super) family: Option<usize>,
    pub(super) label: Option<LabelColumn>,
    pub(super) id: Option<usize>,
    pub(super) rule: Vec<usize>,
    pub(super) target: Option<usize>,
    pub(super) prose: Vec<usize>,
    /// `shadow` and `suppressed`, by which a reviewed report leaves a row out.
    pub(super) left_out: Vec<usize>,
    pub(super) width: usize,
    /// Only the findings of a row's rule count for it.
    pub(super) binds_rule: bool,
    /// The column is our own `id`, whose values must be distinct.
    pub(super) has_own_ids: bool,
    pub(super) is_target_chosen: bool,
    /// A place that makes no sense is kept as it is written, for a run of the first release.
    pub(super) takes_any_place: bool,
    /// Headers that `--column` names and the key lacks. They may be a report's.
    pub(super) absent: Vec<String>,
    /// `--column vulnerable=` says that every row is a flaw.
    pub(super) has_no_label_by_choice: bool,
}

/// The header of a table of places. A `line` column without a file shows one too, which is then refused.
pub(super) fn header<'a>(table: &'a Table, options: &TableOptions) -> Option<Body<'a>> {
    let is_more = |body: &Body| body.names().iter().filter(|name| !name.is_empty()).count() > 1;
    let has_line = |body: &Body| !names::LINE.find(body.names()).is_empty() && body.column(CASE_NAME).is_none();
    // A labelled case of the category `path` is no header: it has a CWE's number.
    let has_number = |body: &Body| body.names().iter().any(|name| name.ends_with(|c: char| c.is_ascii_digit()));
    let is_a_case = |body: &Body| {
        has_number(body) && !has_line(body) && names::CWE.find(body.names()).is_empty() && options.columns.is_empty()
    };
    let has_file = |body: &Body| !file_columns(body, options).is_empty() && !is_a_case(body);
    let says_more = |body: &Body| {
        let is_named =
            |field: &ColumnField| *field != ColumnField::File && names::named(options, *field, body.names()).is_some();
        let has_weakness = [names::CWE, names::RULE].iter().any(|field| !field.find(body.names()).is_empty());
        has_line(body) || has_weakness || label::has_column(body, options) || options.columns.keys().any(is_named)
    };
    // A title row may hold the word `File` too, and so may the header of a summary.
    table
        .find(|body| has_file(body) && says_more(body))
        .or_else(|| table.find(|body| has_file(body) && is_more(body)))
        .or_else(|| table.find(|body| has_line(body) && is_more(body)))
}

fn file_columns(body: &Body, options: &TableOptions) -> Vec<usize> {
    if let Some(column) = names::named(options, ColumnField::File, body.names()) {
        return vec![column];
    }
    let holds_files = |column: &usize| first_cell(body, *column).is_some_and(looks_like_a_file);
    let mut usual = names::FILE.usual_in(body.names());
    if !usual.is_empty() || body.column(CASE_NAME).is_some() {
        // Beside `File Name`, a `Path` may hold only the folder.
        usual.sort_by_key(|column| !holds_files(column));
        return usual;
    }
    let mut found = names::FILE.find(body.names());
    // Beside `Affected File`, a `Location` says where in the file.
    if found.len() > 1 {
        found.retain(|column| body.names()[*column] != "location");
    }
    if found.is_empty() {
        let vague = VAGUE_FILE.iter().filter_map(|name| body.column(&[name, &format!("affected{name}")]));
        found.extend(vague.filter(holds_files));
    }
    found
}

fn first_cell<'a>(body: &Body<'a>, column: usize) -> Option<&'a str> {
    body.rows().find_map(|row| row.get(Some(column)))
}

pub(super) fn no_place(header: Option<Body<'_>>) -> Error {
    let titles = header.map(|header| quoted(header.titles().iter().copied())).unwrap_or_default();
    Error::new(format!("no column of the key names a file, so no finding could match; its columns are {titles}")).hint(
        "add a column `file`, or say which one it is with --column file=HEADER; `sastmark list keys` shows the other formats",
    )
}

pub(super) fn quoted<'a>(titles: impl Iterator<Item = &'a str>) -> String {
    const MAX_LISTED: usize = 20;
    let titles = titles.filter(|title| !title.is_empty()).take(MAX_LISTED);
    titles.map(|title| format!("`{title:.60}`")).collect::<Vec<_>>().join(", ")
}

impl Columns {
    /// In JSON, a record may leave out a label that all others give as "safe".
    pub(super) fn find(body: &Body, options: &TableOptions, is_json: bool) -> Result<Self> {
        let finder = Finder { body, options };
        let file = finder.only_one(ColumnField::File, &names::FILE, file_columns(body, options))?;
        if file.is_empty() {
            return Err(no_place(Some(body.header())));
        }
        let mut line = finder.by_name(ColumnField::Line, &names::LINE)?;
        line.retain(|column| !file.contains(column));
        if line.is_empty() && !finder.is_declined(ColumnField::Line) {
            let holds_lines = |cell: &str| line_range(cell).is_some() || split_place(cell).1.is_some();
            let may_hold_lines = |name: &str| names::FILE.fits(name) || VAGUE_LINE.contains(&name);
            let others = (0..body.names().len()).filter(|at| !file.contains(at) && may_hold_lines(&body.names()[*at]));
            line.extend(others.filter(|column| first_cell(body, *column).is_some_and(holds_lines)).take(1));
        }
        if line.is_empty() && is_json && !finder.is_declined(ColumnField::Line) {
            check_for_nested_lines(body)?;
        }
        let cwe = finder.by_name(ColumnField::Cwe, &names::CWE)?;
        let cwe = if cwe.is_empty() && !finder.is_declined(ColumnField::Cwe) { columns_of_cwes(body) } else { cwe };
        let rule = finder.by_name(ColumnField::Rule, &names::RULE)?;
        let (family, label) = (body.column(&["family"]), LabelColumn::find(body, options, is_json));
        let is_own_key = label.as_ref().is_some_and(|label| body.names()[label.column] == "vulnerable");
        let has_own_rule = is_own_key && rule.first().is_some_and(|column| body.names()[*column] == "rule");
        let id = finder.one_of(ColumnField::Id, ID);
        let mut end_line = names::END_LINE.find(body.names());
        if end_line.is_empty() && line.first().is_some_and(|at| VAGUE_LINE.contains(&body.names()[*at].as_str())) {
            end_line.extend(body.column(&["end", "to"]));
        }
        let columns = Self {
            binds_rule: finder.named(ColumnField::Rule).is_some() || has_own_rule || cwe.is_empty() && family.is_none(),
            has_own_ids: id.is_some_and(|column| body.names()[column] == "id"),
            is_target_chosen: finder.named(ColumnField::Target).is_some(),
            takes_any_place: false,
            has_no_label_by_choice: finder.is_declined(ColumnField::Vulnerable),
            target: finder.one_of(ColumnField::Target, &["target"]),
            prose: PROSE.iter().filter_map(|name| body.column(&[name])).collect(),
            left_out: ["shadow", "suppressed"]
                .iter()
                .filter(|_| !is_own_key)
                .filter_map(|name| body.column(&[name]))
                .collect(),
            width: body.names().len(),
            absent: Vec::new(),
            file,
            line,
            end_line,
            cwe,
            family,
            label,
            id,
            rule,
        };
        Ok(Self { absent: finder.absent_headers(&columns)?, ..columns })
    }

    /// The first release knew no column of targets, and none of rules beside labels. Its runs keep their numbers.
    pub(super) fn ignore_later_fields(&mut self, body: &Body, options: &TableOptions) {
        self.target = self.target.filter(|_| self.is_target_chosen);
        if body.column(LABEL_COLUMN).is_some() && !options.columns.contains_key(&ColumnField::Rule) {
            self.binds_rule = false;
        }
    }
}

/// A record for each file, with its flaws in a list, would be one entry for the whole file.
fn check_for_nested_lines(body: &Body) -> Result<()> {
    let is_nested_line = |title: &&&str| title.rsplit_once('.').is_some_and(|(_, last)| names::LINE.fits(&fold(last)));
    let Some(title) = body.titles().iter().find(is_nested_line) else { return Ok(()) };
    Err(Error::new(format!("its lines are in `{title:.60}`, and a record may hold several flaws there")).hint(format!(
        "give each flaw a record of its own; if each record is one flaw, pass --column \"line={title:.60}\""
    )))
}

/// A column such as `Weakness` or `Category`, whose cells name CWEs.
fn columns_of_cwes(body: &Body) -> Vec<usize> {
    let is_prose =
        |column: &usize| PROSE.contains(&body.names()[*column].as_str()) || names::RULE.fits(&body.names()[*column]);
    let holds_cwes = |column: &usize| {
        let starts_so = |cell: &str| cell.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("cwe-"));
        let name = body.names()[*column].as_str();
        let takes_bare_numbers = name.contains("cwe") || name == "weakness";
        let names_cwes = |cell: &str| (takes_bare_numbers || starts_so(cell)) && cells::cwes(cell).is_ok();
        first_cell(body, *column).is_some_and(names_cwes)
    };
    (0..body.names().len()).filter(|column| !is_prose(column)).filter(holds_cwes).take(1).collect()
}

struct Finder<'a> {
    body: &'a Body<'a>,
    options: &'a TableOptions,
}

impl Finder<'_> {
    fn named(&self, field: ColumnField) -> Option<usize> {
        names::named(self.options, field, self.body.names())
    }

    fn is_declined(&self, field: ColumnField) -> bool {
        self.options.columns.get(&field).is_some_and(String::is_empty)
    }

    fn one_of(&self, field: ColumnField, usual: &[&str]) -> Option<usize> {
        self.named(field).or_else(|| self.body.column(usual).filter(|_| !self.is_declined(field)))
    }

    fn by_name(&self, field: ColumnField, names: &Names) -> Result<Vec<usize>> {
        match self.named(field) {
            Some(column) => Ok(vec![column]),
            None if self.is_declined(field) => Ok(Vec::new()),
            None => self.only_one(field, names, names.find(self.body.names())),
        }
    }

    /// The usual names have an order. Among others, such as `Source File` and `Sink File`, the user must choose.
    fn only_one(&self, field: ColumnField, names: &Names, found: Vec<usize>) -> Result<Vec<usize>> {
        let is_usual = |column: &usize| names.usual.contains(&self.body.names()[*column].as_str());
        if found.len() < 2 || found.iter().all(is_usual) {
            return Ok(found);
        }
        let (field, titles) = (field.name(), self.body.titles());
        Err(Error::new(format!(
            "each of the columns {} could be the {field}",
            quoted(found.iter().map(|at| titles[*at]))
        ))
        .hint(format!("choose one, as in --column \"{field}={}\"", titles[found[0]])))
    }

    /// A header that `--column` names may be a report's, but only if the key has that field under another.
    fn absent_headers(&self, columns: &Columns) -> Result<Vec<String>> {
        let mut absent = Vec::new();
        for (field, header) in &self.options.columns {
            if header.is_empty() || self.named(*field).is_some() {
                continue;
            }
            let may_be_a_reports = match field {
                ColumnField::File | ColumnField::Rule => true,
                ColumnField::Line => !columns.line.is_empty(),
                ColumnField::Cwe => !columns.cwe.is_empty(),
                ColumnField::Vulnerable | ColumnField::Id | ColumnField::Target => false,
            };
            if !may_be_a_reports {
                return Err(Error::new(format!(
                    "it has no column `{header}`, which --column names as {}",
                    field.name()
                ))
                .hint(format!("its columns are {}", quoted(self.body.titles().iter().copied()))));
            }
            absent.push(header.clone());
        }
        Ok(absent)
    }
}
