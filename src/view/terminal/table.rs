//! Fits a table to the screen. As room runs out, the counts behind rates go, headers take two lines, intervals move below
//! their values, text wraps, and at last the columns continue in further bands that repeat the first.

use std::io::{self, Write};

use console::{Style, measure_text_width};

use super::{Screen, style};
use crate::view::document::{Cell, Table};
use crate::view::text::{plain, wrap};

const GAP: &str = "  ";
/// Text is not wrapped narrower than this for the sake of other columns.
const MIN_TEXT: usize = 16;

struct Column<'a> {
    header: &'a str,
    cells: Vec<Option<&'a Cell>>,
    is_numeric: bool,
    /// The widest text, then the widest of each aside.
    parts: Vec<usize>,
    /// Whether asides go below the text.
    stacked: bool,
    width: usize,
}

pub(super) fn draw(out: &mut dyn Write, table: &Table, screen: Screen) -> io::Result<()> {
    let mut in_full = table.clone();
    in_full.rows.iter_mut().flatten().for_each(|cell| cell.asides.extend(cell.fraction.take()));
    let mut columns = columns_of(if span(&columns_of(&in_full)) <= screen.width { &in_full } else { table });
    fit(&mut columns, screen.width);
    let Some((first, mut rest)) = columns.split_first() else { return Ok(()) };
    loop {
        let fits = |count: &usize| span(std::iter::once(first).chain(&rest[..*count])) <= screen.width;
        let count = (2..=rest.len()).take_while(fits).last().unwrap_or(rest.len().min(1));
        let band: Vec<_> = std::iter::once(first).chain(&rest[..count]).collect();
        draw_band(out, &band, table.rows.len(), screen)?;
        rest = &rest[count..];
        if rest.is_empty() {
            return Ok(());
        }
        writeln!(out)?;
    }
}

fn columns_of(table: &Table) -> Vec<Column<'_>> {
    (0..table.header.len()).map(|index| Column::new(table, index)).collect()
}

fn span<'a>(columns: impl IntoIterator<Item = &'a Column<'a>>) -> usize {
    columns.into_iter().map(|column| column.width + GAP.len()).sum::<usize>().saturating_sub(GAP.len())
}

fn fit(columns: &mut [Column], width: usize) {
    while span(&*columns) > width {
        let roomy = columns.iter_mut().filter(|column| column.width > column.width_with_wrapped_header());
        let Some(widest) = roomy.max_by_key(|column| column.width - column.width_with_wrapped_header()) else { break };
        widest.width = widest.width_with_wrapped_header();
    }
    if span(&*columns) > width {
        columns.iter_mut().for_each(Column::stack);
    }
    // Wrapping every name is worth it only if that saves a band.
    let tightest: usize = columns.iter().map(|column| column.width.min(column.least_width()) + GAP.len()).sum();
    if tightest > width + GAP.len() {
        columns.iter_mut().for_each(|column| column.width = column.width.min(column.least_width().max(width * 2 / 5)));
    }
    while tightest <= width + GAP.len() && span(&*columns) > width {
        let wrappable = columns.iter_mut().filter(|column| column.width > column.least_width());
        let Some(widest) = wrappable.max_by_key(|column| column.width) else { break };
        widest.width -= 1;
    }
    // A band holds at least the first column and one other.
    if let [first, rest @ ..] = columns {
        let widest = rest.iter().map(|column| column.width + GAP.len()).max().unwrap_or(0);
        first.width = first.width.min(width.saturating_sub(widest).max(width / 3));
        rest.iter_mut().for_each(|column| column.width = column.width.min(width - first.width - GAP.len()));
    }
}

fn draw_band(out: &mut dyn Write, band: &[&Column], rows: usize, screen: Screen) -> io::Result<()> {
    draw_row(out, band, |column| column.header_lines(screen))?;
    draw_row(out, band, |column| vec![screen.paint(&"─".repeat(column.width), &Style::new().dim())])?;
    (0..rows).try_for_each(|row| draw_row(out, band, |column| column.cell_lines(row, screen)))
}

fn draw_row(out: &mut dyn Write, band: &[&Column], lines_of: impl Fn(&Column) -> Vec<String>) -> io::Result<()> {
    let cells: Vec<_> = band.iter().map(|column| lines_of(column)).collect();
    for index in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
        let pieces = band
            .iter()
            .zip(&cells)
            .map(|(column, lines)| pad(lines.get(index).map_or("", String::as_str), column.width, column.is_numeric));
        writeln!(out, "{}", pieces.collect::<Vec<_>>().join(GAP).trim_end())?;
    }
    Ok(())
}

fn pad(text: &str, width: usize, to_the_right: bool) -> String {
    let space = " ".repeat(width.saturating_sub(measure_text_width(text)));
    if to_the_right { space + text } else { format!("{text}{space}") }
}

fn width_of(text: &str) -> usize {
    measure_text_width(&plain(text))
}

fn side_by_side(parts: &[usize]) -> usize {
    parts.iter().sum::<usize>() + parts.len().saturating_sub(1)
}

impl<'a> Column<'a> {
    fn new(table: &'a Table, index: usize) -> Self {
        let mut parts = Vec::new();
        for cell in table.column(index) {
            parts.resize(parts.len().max(1 + cell.asides.len()), 0);
            for (widest, text) in parts.iter_mut().zip(std::iter::once(&cell.text).chain(&cell.asides)) {
                *widest = width_of(text).max(*widest);
            }
        }
        let header = &table.header[index];
        let width = side_by_side(&parts).max(width_of(header));
        let cells = table.rows.iter().map(|row| row.get(index)).collect();
        Self { header, cells, is_numeric: table.is_numeric(index), parts, stacked: false, width }
    }

    fn widest_part(&self) -> usize {
        self.parts.iter().copied().max().unwrap_or(0)
    }

    fn stack(&mut self) {
        self.stacked = true;
        self.width = self.widest_part().max(self.width_of_wrapped_header());
    }

    fn width_with_wrapped_header(&self) -> usize {
        side_by_side(&self.parts).max(self.width_of_wrapped_header())
    }

    /// On two lines at most: broken at a space, or for lack of one after a hyphen.
    fn width_of_wrapped_header(&self) -> usize {
        let separator = if self.header.contains(' ') { ' ' } else { '-' };
        let broken_at = |(at, _): (usize, &str)| {
            let (first, second) = self.header.split_at(at + 1);
            width_of(first.trim_end()).max(width_of(second))
        };
        self.header.match_indices(separator).map(broken_at).min().unwrap_or_else(|| width_of(self.header))
    }

    /// A header may wrap; a number may not.
    fn least_width(&self) -> usize {
        if self.is_numeric { self.widest_part().max(MIN_TEXT + 8) } else { MIN_TEXT }
    }

    fn header_lines(&self, screen: Screen) -> Vec<String> {
        wrap(&plain(self.header), self.width).iter().map(|line| screen.paint(line, &Style::new().bold())).collect()
    }

    fn cell_lines(&self, row: usize, screen: Screen) -> Vec<String> {
        let Some(cell) = self.cells[row] else { return Vec::new() };
        let asides = cell.asides.iter().map(|aside| (aside, Style::new().dim()));
        let parts = std::iter::once((&cell.text, style(cell.tone))).chain(asides);
        if self.stacked {
            let lines = parts.flat_map(|(text, style)| {
                wrap(&plain(text), self.width).into_iter().map(move |line| screen.paint(&line, &style))
            });
            return lines.collect();
        }
        let mut painted = parts.map(|(text, style)| screen.paint(&plain(text), &style));
        let aligned = self.parts.iter().map(|width| pad(&painted.next().unwrap_or_default(), *width, self.is_numeric));
        vec![aligned.collect::<Vec<_>>().join(" ")]
    }
}
