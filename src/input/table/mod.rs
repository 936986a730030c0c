//! The one reader of tables, for keys, reports and review sheets. It takes them as people save them: delimited text,
//! Markdown or a workbook, with title rows and empty rows, and with columns in any order.

pub(crate) mod columns;
pub(super) mod delimited;
mod markdown;
mod row;
mod stream;
mod workbook;

use std::borrow::Cow;

use camino::Utf8Path;

pub(crate) use self::markdown::is_rule as is_markdown_rule;
pub(crate) use self::row::{NamedRow, TableRow, fold};
pub(crate) use self::stream::Header;
pub(crate) use self::workbook::{holds_workbook, is_workbook};
use super::Input;
use super::archive::Archive;
use super::bounded_parse::check_rows;
use crate::domain::table_options::TableOptions;
use crate::error::{Error, Result};

/// How far down a header may stand.
const MAX_TITLE_ROWS: usize = 30;

/// A table that is held whole.
#[derive(Debug, Default)]
pub(crate) struct Table {
    sections: Vec<Section>,
    /// Why rows were lost. It counts only once the text is known to be a table, and not TOML or prose.
    fault: Option<Error>,
}

/// A workbook's sheet, one table of a Markdown document, or all of a delimited file.
#[derive(Debug, Default)]
struct Section {
    sheet: Option<String>,
    /// The nearest heading above a Markdown table.
    heading: Option<String>,
    /// Without the empty ones.
    rows: Vec<TableRow>,
    /// The first row is the header, and no other is a title, a comment or a sum.
    has_only_records: bool,
}

/// A header row, and the rows below it.
#[derive(Debug)]
pub(crate) struct Body<'a> {
    /// The header's cells as they are written.
    titles: Vec<&'a str>,
    /// The same, folded.
    names: Vec<String>,
    /// The rows of each section that has this header.
    rows: Vec<&'a [TableRow]>,
    /// The headings of tables that were joined, each with its table's header.
    headings: Vec<(&'a str, &'a TableRow)>,
    has_only_records: bool,
    /// Why the rows can't be trusted to be the ones that are meant, and all of them.
    fault: Option<Error>,
}

impl Table {
    /// Reads a file that is meant to be a table.
    pub(crate) fn read(path: &Utf8Path, options: &TableOptions) -> Result<Self> {
        let read = || {
            let input = Input::open(path)?;
            if let Some(archive) = input.archive()?.filter(is_workbook) {
                return Self::of_workbook(archive, options);
            }
            let text = input.text()?;
            check_rows(&text)?;
            Ok(Self::parse(&text).unwrap_or_default())
        };
        read().map_err(|error| error.file(path))
    }

    pub(crate) fn of_workbook(archive: Archive<'_>, options: &TableOptions) -> Result<Self> {
        Ok(Self { sections: workbook::read(archive, options.sheet.as_deref())?, fault: None })
    }

    /// A header and then records that were made from something else, such as a JSON list. None of them is skipped.
    pub(crate) fn of_records(rows: Vec<TableRow>) -> Self {
        Self { sections: vec![Section { rows, has_only_records: true, ..Section::default() }], fault: None }
    }

    /// Reads Markdown or delimited text. `None` for JSON and XML.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let is_marked_up = text.trim_start().starts_with(['{', '[', '<']);
        // A README may start with a badge, a comment or a logo.
        if is_marked_up
            && !["[![", "<!--", "<h1", "<div", "<p ", "<img "].iter().any(|start| text.trim_start().starts_with(start))
        {
            return None;
        }
        let text = without_marks(text);
        let Self { sections, fault } = markdown::read(&text);
        // A delimited file may quote a Markdown table in one of its cells.
        let delimited = Self::of_delimited(&text).filter(|_| !is_marked_up);
        let quotes_markdown = |row: &TableRow| {
            row.cells().count() > 1
                && row.cells().any(|cell| cell.lines().skip(1).any(|it| markdown::is_rule(it.as_bytes())))
        };
        if sections.is_empty() || delimited.iter().flat_map(Self::all_rows).any(quotes_markdown) {
            return delimited;
        }
        Some(Self { sections, fault })
    }

    fn of_delimited(text: &str) -> Option<Self> {
        let lines = text.split(['\n', '\r']).filter(|line| !line.is_empty());
        let first_lines: Vec<&[u8]> = lines.take(2 * MAX_TITLE_ROWS).map(str::as_bytes).collect();
        let delimiter = delimited::delimiter(&first_lines);
        let (mut rows, mut fault) = (Vec::new(), None);
        let unfinished = delimited::read(text.as_bytes(), delimiter, 1, |row| {
            if fault.is_none() && row.encloses_rows(char::from(delimiter)) {
                let cause = "a quote that opens in this row is closed only some rows later, and hides those rows";
                fault = Some(row.locate(Error::new(cause).hint(QUOTE_HINT)));
            }
            rows.push(row);
            Ok(())
        });
        if let Some(row) = unfinished.ok()? {
            let cause = "a quote that opens in this row is never closed, or the file is truncated";
            fault.get_or_insert(row.locate(Error::new(cause).hint(QUOTE_HINT)));
            rows.push(row);
        }
        Some(Self { sections: vec![Section { rows, ..Section::default() }], fault })
    }

    /// Accepts a quote that hides later rows, which are then part of its cell.
    pub(crate) fn ignoring_bad_quotes(self) -> Self {
        Self { fault: None, ..self }
    }

    fn all_rows(&self) -> impl Iterator<Item = &TableRow> {
        self.sections.iter().flat_map(|section| &section.rows)
    }

    /// The first row near the top that has, for each of `columns`, one of its names. Names are given folded.
    pub(crate) fn with_header(&self, columns: &[&[&str]]) -> Option<Body<'_>> {
        self.find(|body| columns.iter().all(|names| body.column(names).is_some()))
    }

    /// The first row near the top that is the header which `fits` asks for, with the rows below it.
    /// The tables of a Markdown document are joined where they have the same header.
    pub(crate) fn find(&self, fits: impl Fn(&Body<'_>) -> bool) -> Option<Body<'_>> {
        let mut found = self.sections.iter().filter_map(|section| Some((section, section.find(&fits)?)));
        let (first, mut body) = found.next()?;
        body.fault.clone_from(&self.fault);
        for (section, other) in found {
            if let (Some(one), Some(another)) = (&first.sheet, &section.sheet) {
                let error = Error::new(format!("both the sheets `{one}` and `{another}` could be meant"));
                body.fault.get_or_insert(error.hint(format!("choose one, as in --sheet \"{one}\"")));
            } else if other.names == body.names {
                if body.rows.len() == 1 {
                    body.headings.extend(first.heading());
                }
                body.headings.extend(section.heading());
                body.rows.extend(other.rows);
            } else {
                let error = Error::new("this table and an earlier one with other columns could both be meant");
                let error = error.hint("keep one of them, or give both the same columns");
                body.fault.get_or_insert(section.rows[0].locate(error));
            }
        }
        Some(body)
    }

    /// The whole table, read as if it had this header.
    pub(crate) fn without_header<'a>(&'a self, titles: &[&'a str]) -> Body<'a> {
        let rows = self.sections.iter().take(1).map(|section| section.rows.as_slice()).collect();
        Body { fault: self.fault.clone(), rows, ..Body::new(titles.to_vec(), &[]) }
    }

    /// The likeliest header, for a message about a table in which none was found: the fullest row near the top.
    pub(crate) fn likely_header(&self) -> Option<Body<'_>> {
        let top = || self.sections.iter().flat_map(|section| section.rows.iter().take(MAX_TITLE_ROWS));
        let widest = top().map(|row| row.filled().count()).max().filter(|cells| *cells > 1)?;
        top().find(|row| row.filled().count() == widest).map(|row| Body::new(row.cells().collect(), &[]))
    }
}

const QUOTE_HINT: &str = "close the quote; a quote inside a quoted cell is written twice";

impl Section {
    fn find(&self, fits: impl Fn(&Body<'_>) -> bool) -> Option<Body<'_>> {
        let Self { rows, has_only_records, .. } = self;
        let candidates = rows.len().min(if *has_only_records { 1 } else { MAX_TITLE_ROWS });
        let fitting = |at: usize| {
            let body = Body::new(rows[at].cells().collect(), &rows[at + 1..]);
            Some(Body { has_only_records: *has_only_records, ..body }).filter(|body| fits(body))
        };
        let (at, body) = (0..candidates).find_map(|at| Some((at, fitting(at)?)))?;
        // Above the header, a row may name groups of columns, as `Location` above `File` and `Line`.
        let is_next_fuller = at + 1 < candidates && rows[at + 1].filled().count() > rows[at].filled().count();
        is_next_fuller.then(|| fitting(at + 1)).flatten().or(Some(body))
    }

    fn heading(&self) -> Option<(&str, &TableRow)> {
        self.heading.as_deref().zip(self.rows.first())
    }
}

impl<'a> Body<'a> {
    fn new(titles: Vec<&'a str>, rows: &'a [TableRow]) -> Self {
        Self {
            names: titles.iter().map(|title| fold(title)).collect(),
            titles,
            rows: vec![rows],
            headings: Vec::new(),
            has_only_records: false,
            fault: None,
        }
    }

    /// The header alone.
    pub(crate) fn header(&self) -> Self {
        Self::new(self.titles.clone(), &[])
    }

    /// Refuses a table that has lost rows to a quote, or that is one of several which could be meant.
    pub(crate) fn checked(self) -> Result<Self> {
        match self.fault {
            Some(fault) => Err(fault),
            None => Ok(self),
        }
    }

    /// The column with the earliest of these folded names.
    pub(crate) fn column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.names.iter().position(|known| known == name))
    }

    /// The header's cells, folded.
    pub(crate) fn names(&self) -> &[String] {
        &self.names
    }

    /// The header's cells as they are written.
    pub(crate) fn titles(&self) -> &[&'a str] {
        &self.titles
    }

    /// Where a document's tables were joined, the heading of each, with its header.
    pub(crate) fn headings(&self) -> &[(&'a str, &'a TableRow)] {
        &self.headings
    }

    /// The first row that is skipped for a `#` in another column, though it fills this one.
    pub(crate) fn filled_comment(&self, column: Option<usize>) -> Option<&'a TableRow> {
        let mut full = self.all_rows().filter(|row| !self.has_only_records && row.cells().count() == self.names.len());
        full.find(|row| row.is_comment(&self.names) && row.get(column).is_some_and(|cell| !cell.starts_with('#')))
    }

    /// The rows, without a title, comments, sums, or repeats of the header, which joined files have.
    pub(crate) fn rows(&self) -> impl Iterator<Item = &'a TableRow> {
        let is_title = |row: &&TableRow| {
            !self.has_only_records
                && self.names.len() > 1
                && matches!(row.filled().collect::<Vec<_>>()[..], [words] if words.contains(' '))
        };
        let is_record = |row: &&TableRow| !row.is_comment(&self.names) && row.is_record(&self.names);
        self.all_rows().filter(move |row| self.has_only_records || is_record(row)).skip_while(is_title)
    }

    fn all_rows(&self) -> impl Iterator<Item = &'a TableRow> {
        self.rows.iter().flat_map(|rows| rows.iter())
    }
}

/// Text that was pasted from a terminal or a fixed-width export carries marks that no editor shows.
fn without_marks(text: &str) -> Cow<'_, str> {
    if text.is_ascii() && memchr::memchr2(0, 0x1b, text.as_bytes()).is_none() {
        return text.into();
    }
    console::strip_ansi_codes(text).replace(['\0', '\u{200b}', '\u{feff}'], "").into()
}
