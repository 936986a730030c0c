//! One row of a key of places.

use super::columns::Columns;
use super::place;
use crate::domain::entry::{Entry, Truth};
use crate::error::{Error, Result};
use crate::input::table::TableRow;
use crate::keys::cells;

pub(super) struct KeyRow<'a> {
    /// Without its id.
    pub(super) entry: Entry,
    pub(super) line: u64,
    pub(super) id: Option<&'a str>,
    pub(super) target: Option<&'a str>,
    pub(super) rule: Option<&'a str>,
    pub(super) prose: Vec<&'a str>,
}

impl<'a> KeyRow<'a> {
    /// `None` for a row that a reviewed report leaves out.
    pub(super) fn read(row: &'a TableRow, columns: &Columns) -> Result<Option<Self>> {
        if let Some(extra) = row.get(Some(columns.width)) {
            let hint = "join several CWEs with `;`, and put a cell that holds the delimiter in double quotes, with no space before them";
            return Err(Error::new(format!("`{extra}` stands beyond the last column")).hint(hint));
        }
        let cell =
            |columns: &[usize]| columns.iter().find_map(|column| row.get(Some(*column)).filter(|cell| *cell != "-"));
        if columns.left_out.iter().any(|column| cell(&[*column]).and_then(cells::yes_or_no) == Some(true)) {
            return Ok(None);
        }
        let dash = row.get(columns.file.first().copied()).filter(|_| columns.takes_any_place);
        let file = cell(&columns.file).or(dash).map_or_else(|| row.require(None, "file"), Ok)?;
        let label = columns.label.as_ref().map(|label| label.read(row)).transpose()?;
        let rule = cell(&columns.rule);
        let cwes = cell(&columns.cwe).filter(|cwe| label == Some(true) || !cells::is_no_cwe(cwe));
        let (lines, end_line) = (cell(&columns.line), cell(&columns.end_line));
        let sites = match place::sites(file, lines, end_line) {
            Err(_) if columns.takes_any_place => vec![place::as_written(file, lines, end_line)?],
            sites => sites?,
        };
        let entry = Entry {
            truth: Truth::of(label.unwrap_or(true)),
            sites: sites.into(),
            cwes: cwes.map(cells::cwes).transpose()?.unwrap_or_default(),
            family: cell(columns.family.as_slice()).map(|family| family.to_lowercase().into()),
            rule: rule.filter(|_| columns.binds_rule).map(Into::into),
            ..Entry::default()
        };
        let target =
            columns.target.map(|column| row.require(Some(column), "target").and_then(cells::target)).transpose()?;
        let prose = columns.prose.iter().filter_map(|column| row.get(Some(*column))).collect();
        Ok(Some(Self { entry, line: row.line(), id: cell(columns.id.as_slice()), target, rule, prose }))
    }

    /// Rows that agree in all this are one. Where a finding has an id, its text may go on over several rows.
    pub(super) fn identity(&self) -> impl Ord {
        let prose = self.id.is_none().then_some(&self.prose);
        (&self.entry.sites, self.rule, &self.entry.cwes, &self.entry.family, self.id, prose)
    }
}
