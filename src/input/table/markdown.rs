//! The tables of a Markdown document, with their cells' formatting taken off.

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::row::TableRow;
use super::{Section, Table};
use crate::domain::paths::file_name;
use crate::error::Error;
use crate::input::cells::{split_place, without_forge_address};

/// Whether a line is the row of dashes under a Markdown table's header.
pub(crate) fn is_rule(line: &[u8]) -> bool {
    line.contains(&b'|') && line.contains(&b'-') && line.iter().all(|byte| b"|-: \t\r\n".contains(byte))
}

pub(super) fn read(text: &str) -> Table {
    let mut table = Table::default();
    if !text.contains('|') || !text.lines().any(|line| is_rule(line.as_bytes())) {
        return table;
    }
    let (mut cells, mut heading): (Vec<String>, Option<String>) = (Vec::new(), None);
    let (mut is_in_cell, mut link) = (false, None);
    let (mut counted, mut line) = (0, 1);
    let mut line_at = |offset: usize| {
        line += text.get(counted..offset).unwrap_or_default().matches('\n').count() as u64;
        counted = offset;
        line
    };
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        let source = &text[range.clone()];
        match event {
            Event::Start(Tag::Heading { .. }) => heading = Some(source.trim_matches(['#', ' ', '\r', '\n']).to_owned()),
            Event::Start(Tag::Table(_)) => {
                table.sections.push(Section { heading: heading.take(), ..Section::default() })
            }
            Event::Start(Tag::Paragraph) if source.starts_with('|') && !table.sections.is_empty() => {
                let place = format!("line {}", line_at(range.start));
                table.fault.get_or_insert_with(|| stray_row().place(place));
            }
            Event::Start(Tag::TableCell) => {
                is_in_cell = true;
                cells.push(String::new());
            }
            Event::End(TagEnd::TableCell) => is_in_cell = false,
            Event::Start(Tag::Link { dest_url, .. }) if is_in_cell => {
                link = Some((cells.last().map_or(0, String::len), dest_url));
            }
            Event::End(TagEnd::Link) => {
                if let Some((cell, (start, address))) = cells.last_mut().zip(link.take()) {
                    complete_place(cell, start, &address);
                }
            }
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => {
                let row = TableRow::new(line_at(range.start), cells.iter().map(String::as_str), &mut String::new());
                if let Some(section) = table.sections.last_mut() {
                    section.rows.extend(row);
                }
                cells.clear();
            }
            event => {
                if let Some(cell) = cells.last_mut().filter(|_| is_in_cell) {
                    cell.push_str(plain_text(&event, source));
                }
            }
        }
    }
    table
}

fn stray_row() -> Error {
    Error::new("this row belongs to no table, since an empty line or other text ends the one above it")
        .hint("remove what stands between them")
}

/// In `[db.py](app/db.py#L14)`, only the address has the folder and the line. The link's text begins at `start`.
fn complete_place(cell: &mut String, start: usize, address: &str) {
    let path = address.split(['?', '#']).next().unwrap_or_default();
    let path =
        if path.contains("://") { without_forge_address(path) } else { percent_decode_str(path).decode_utf8_lossy() };
    let (name, _) = split_place(&cell[start..]);
    if let Some(folder) = path.strip_suffix(name).filter(|_| name == file_name(&path) && !path.contains("://")) {
        cell.insert_str(start, folder.trim_start_matches("./").trim_start_matches("../"));
    }
    if let Some((_, lines)) = address.split_once("#L").filter(|_| cell.ends_with(file_name(&path))) {
        cell.push_str("#L");
        cell.push_str(lines);
    }
}

/// What an event inside a cell adds to its text. `source` is the event as it is written.
fn plain_text<'a>(event: &'a Event<'_>, source: &str) -> &'a str {
    match event {
        Event::InlineHtml(tag) if tag.starts_with("<br") => "\n",
        Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => text,
        // Underscores are far likelier to be part of a name, as in `__init__.py`.
        Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if source.starts_with('_') => "__",
        Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if source.starts_with('_') => "_",
        _ => "",
    }
}
