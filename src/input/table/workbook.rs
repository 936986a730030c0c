//! The sheets of an `.xlsx` workbook, with each cell as the text that its CSV twin would hold.

use std::collections::BTreeMap;

use calamine::{DataRef, Dimensions, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use camino::Utf8Path;

use super::Section;
use super::row::TableRow;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::input::archive::Archive;
use crate::input::bounded_parse::SizeBudget;
use crate::input::limits::Limits;

/// Excel's own limit.
const MAX_COLUMNS: usize = 16_384;
/// Shared strings take several times their XML once they are parsed.
const XML_WEIGHT: u64 = 4;

pub(crate) fn is_workbook(archive: &Archive<'_>) -> bool {
    archive.has("xl/workbook.xml")
}

/// Whether a file is a workbook, or the joined files of a scan with one among them.
pub(crate) fn holds_workbook(path: &Utf8Path) -> bool {
    let has_one =
        |archive: Archive<'_>| is_workbook(&archive) || archive.names().iter().any(|it| it.ends_with(".xlsx"));
    // Opening a pipe again would wait for ever.
    path.is_file() && Input::open(path).and_then(|input| Ok(input.archive()?.is_some_and(has_one))).unwrap_or(false)
}

/// The sheet that is `wanted`, or else every visible one. A workbook's only sheet is read whatever its name.
pub(super) fn read(mut archive: Archive<'_>, wanted: Option<&str>) -> Result<Vec<Section>> {
    archive.check_size(|_| true, |limits: &Limits, bytes| limits.check_text_size(bytes.saturating_mul(XML_WEIGHT)))?;
    let mut workbook = Xlsx::new(archive.into_bytes()).map_err(damaged)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let all_names: Vec<String> = sheets.iter().map(|sheet| format!("`{}`", sheet.name)).collect();
    match wanted.filter(|_| sheets.len() > 1) {
        Some(wanted) => {
            sheets.retain(|sheet| sheet.name.trim().to_lowercase() == wanted.trim().to_lowercase());
            if sheets.is_empty() {
                return Err(Error::new(format!("it has no sheet `{wanted}`"))
                    .hint(format!("give --sheet one of {}", all_names.join(", "))));
            }
        }
        None => sheets.retain(|sheet| sheet.visible == SheetVisible::Visible),
    }
    let mut budget = SizeBudget::default();
    let mut sections = Vec::new();
    for sheet in sheets {
        let mut rows = SheetRows::new(workbook.merge_cells_by_sheet_name(&sheet.name).map_err(damaged)?);
        let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(damaged)?;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
            let text = match cell.value {
                // A script may write a formula and leave it to a spreadsheet to work out. It must not pass for empty.
                DataRef::Empty if cell.formula.is_some() => "(a formula without a saved value)".to_owned(),
                value => text_of(&value),
            };
            rows.add(cell.pos, text, &mut budget)?;
        }
        rows.end_row(&mut budget)?;
        sections.push(Section { sheet: Some(sheet.name), rows: rows.rows, ..Section::default() });
    }
    Ok(sections)
}

/// Collects cells, which come row by row.
#[derive(Default)]
struct SheetRows {
    rows: Vec<TableRow>,
    current_row: u32,
    cells: Vec<String>,
    /// The last row of each range of merged cells, by its first cell. Only that one holds the value.
    merged: BTreeMap<(u32, u32), u32>,
    /// By column: a value that goes on in the rows below, with the last of them.
    continued: BTreeMap<u32, (String, u32)>,
}

impl SheetRows {
    fn new(merged: Vec<Dimensions>) -> Self {
        Self { merged: merged.into_iter().map(|range| (range.start, range.end.0)).collect(), ..Self::default() }
    }

    fn add(&mut self, (row, column): (u32, u32), text: String, budget: &mut SizeBudget) -> Result<()> {
        if row != self.current_row {
            self.end_row(budget)?;
            self.current_row = row;
        }
        if text.is_empty() || column as usize >= MAX_COLUMNS {
            return Ok(());
        }
        if let Some(last_row) = self.merged.get(&(row, column)).filter(|last_row| **last_row > row) {
            self.continued.insert(column, (text.clone(), *last_row));
        }
        self.set(column as usize, text, budget)
    }

    fn set(&mut self, column: usize, text: String, budget: &mut SizeBudget) -> Result<()> {
        // One shared string may fill any number of cells.
        let new_cells = (column + 1).saturating_sub(self.cells.len());
        budget.take(text.len() + new_cells * size_of::<String>())?;
        budget.check_entries(self.rows.len())?;
        self.cells.resize(self.cells.len() + new_cells, String::new());
        self.cells[column] = text;
        Ok(())
    }

    fn end_row(&mut self, budget: &mut SizeBudget) -> Result<()> {
        if self.cells.is_empty() {
            return Ok(());
        }
        let mut continued = std::mem::take(&mut self.continued);
        continued.retain(|_, (_, last_row)| *last_row >= self.current_row);
        for (column, (text, _)) in &continued {
            self.set(*column as usize, text.clone(), budget)?;
        }
        self.continued = continued;
        let line = u64::from(self.current_row) + 1;
        self.rows.extend(TableRow::new(line, self.cells.iter().map(String::as_str), &mut String::new()));
        self.cells.clear();
        Ok(())
    }
}

fn text_of(value: &DataRef<'_>) -> String {
    match value {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        // Excel turns a typed `12-15` into a date, whose serial number must not pass for a line.
        DataRef::DateTime(_) => "(a date)".to_owned(),
        DataRef::Error(error) => format!("(the error {error})"),
        DataRef::Empty => String::new(),
    }
}

fn damaged(cause: XlsxError) -> Error {
    Error::new(format!("the workbook is damaged: {:.200}", cause.to_string())).hint("save it again, as .xlsx or CSV")
}
