//! One row of a table, with the line on which it starts.

use crate::domain::edition::corrections::corrected;
use crate::domain::paths::composed;
use crate::error::{Error, Result};

/// Ends each cell. It is taken out of the cells' own text.
const END: char = '\0';

#[derive(Debug, Clone)]
pub(crate) struct TableRow {
    line: u64,
    /// Trimmed, and in one allocation, since a key may have millions of rows.
    cells: Box<str>,
}

impl TableRow {
    /// `None` if every cell is blank. `buffer` is only working space.
    pub(crate) fn new<'a>(line: u64, cells: impl IntoIterator<Item = &'a str>, buffer: &mut String) -> Option<Self> {
        buffer.clear();
        let mut is_blank = true;
        for cell in cells {
            let cell = cell.trim();
            is_blank &= cell.is_empty();
            if cell.as_bytes().contains(&0) {
                buffer.extend(cell.split(END));
            } else {
                buffer.push_str(cell);
            }
            buffer.push(END);
        }
        (!is_blank).then(|| Self { line, cells: buffer.as_str().into() })
    }

    pub(crate) fn line(&self) -> u64 {
        self.line
    }

    /// `None` for an empty cell, and for a column that the row or the table lacks.
    pub(crate) fn get(&self, column: Option<usize>) -> Option<&str> {
        Some(unquoted(self.cells().nth(column?)?)).filter(|cell| !cell.is_empty())
    }

    pub(crate) fn require(&self, column: Option<usize>, what: &str) -> Result<&str> {
        let missing =
            || Error::new(format!("this row has no {what}")).hint("fill it in, or start the row with `#` to skip it");
        self.get(column).ok_or_else(|| self.locate(missing()))
    }

    /// Places an error at this row.
    pub(crate) fn locate(&self, error: Error) -> Error {
        error.place(format!("line {}", self.line))
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        // Cells are too short for `split` to pay for its set-up.
        let mut start = 0;
        let ends = self.cells.bytes().enumerate().filter(|(_, byte)| *byte == END as u8);
        ends.map(move |(end, _)| &self.cells[std::mem::replace(&mut start, end + 1)..end])
    }

    pub(super) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    /// A comment, or the fence of a Markdown code block around the table. `names` are the header's, folded.
    pub(super) fn is_comment(&self, names: &[String]) -> bool {
        let Some(first) = self.filled().next() else { return false };
        // Under a header such as `#` or `ID`, `#12` numbers its row.
        let is_numbered = |number: &str| {
            let heading = names.first().map_or("", String::as_str);
            number.parse::<u32>().is_ok()
                && (matches!(heading, "" | "no" | "nr" | "issue" | "finding") || heading.ends_with("id"))
        };
        first.starts_with("```") || first.strip_prefix('#').is_some_and(|rest| !is_numbered(rest))
    }

    /// False for a row of dashes, a spreadsheet's sums, and the header again, as in files that were joined.
    pub(super) fn is_record(&self, names: &[String]) -> bool {
        let is_rule = self.cells.bytes().all(|byte| b"-: \0".contains(&byte)) && self.cells.contains("--");
        let first = self.filled().next().unwrap_or_default();
        // A case may be named `total` too, but then its row has a category and a label.
        let is_sum = matches!(folded(first).next(), Some('t' | 'g'))
            && ["total", "totals", "grandtotal"].iter().any(|word| folded(first).eq(word.chars()))
            && self.cells().filter(|cell| cell.contains(char::is_alphabetic)).count() <= 2;
        let is_count = first.starts_with("Total ") && !first.contains(['.', '/']) && self.filled().count() == 1;
        let mut cells = self.cells();
        let is_next = |name: &String| cells.next().is_some_and(|cell| folded(cell).eq(name.chars()));
        let is_header = names.iter().all(is_next) && cells.all(str::is_empty);
        !(is_rule || is_sum || is_count || is_header)
    }

    /// Whether a cell of several lines holds what looks like further rows: a line with a number in the same column.
    pub(super) fn encloses_rows(&self, delimiter: char) -> bool {
        const MIN_COLUMNS: usize = 3;
        if memchr::memchr2(b'\n', b'\r', self.cells.as_bytes()).is_none() {
            return false;
        }
        let own: Vec<&str> = self.cells().collect();
        let is_number = |cell: &str| cell.ends_with(|c: char| c.is_ascii_digit()) && !cell.trim().contains(' ');
        let looks_like_row = |line: &str| {
            let cells: Vec<&str> = line.split(delimiter).take(own.len() + 1).collect();
            cells.len() == own.len()
                && cells.iter().zip(&own).any(|(theirs, ours)| is_number(theirs) && is_number(ours))
        };
        own.len() >= MIN_COLUMNS && own.iter().any(|cell| cell.split(['\n', '\r']).skip(1).any(looks_like_row))
    }

    /// This row with its cells named by a header.
    pub(crate) fn under<'a>(&'a self, names: &'a [String]) -> NamedRow<'a> {
        NamedRow { names, row: self }
    }
}

/// A row whose cells are found by their columns' folded names.
pub(crate) struct NamedRow<'a> {
    names: &'a [String],
    row: &'a TableRow,
}

impl NamedRow<'_> {
    /// The name and the text of each cell that has any.
    pub(crate) fn cells(&self) -> impl Iterator<Item = (&str, &str)> {
        let texts = self.row.cells().map(unquoted);
        self.names.iter().map(String::as_str).zip(texts).filter(|(_, text)| !matches!(*text, "" | "-"))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.cells().find(|(column, _)| *column == name).map(|(_, text)| text)
    }

    /// Whether it ends before the header's last name.
    pub(crate) fn is_short(&self) -> bool {
        self.names.iter().skip(self.row.cells().count()).any(|name| !name.is_empty())
    }

    /// Text beyond the header's last column means that the cells have shifted.
    pub(crate) fn check_width(&self) -> Result<()> {
        if self.row.cells().skip(self.names.len()).all(str::is_empty) {
            return Ok(());
        }
        let (cells, columns) = (self.row.cells().count(), self.names.len());
        Err(Error::new(format!("this row has {cells} cells, and the header has {columns}"))
            .hint("put a cell that holds the delimiter in double quotes"))
    }
}

/// Takes off Markdown's backticks, and quotes that a space after the delimiter hid from the CSV parser.
fn unquoted(cell: &str) -> &str {
    let within = |mark: char| cell.strip_prefix(mark)?.strip_suffix(mark).filter(|inner| !inner.contains(mark));
    let in_backticks = || within('`').inspect(|_| corrected!("backticks"));
    within('"').or_else(in_backticks).map_or(cell, str::trim)
}

/// A column's name in lower case, with only its letters and digits.
pub(crate) fn fold(name: &str) -> String {
    folded(&composed(name)).collect()
}

fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}
