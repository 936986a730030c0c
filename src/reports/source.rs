//! A report whose start has been found, ready to be read in its syntax.

use std::io::{self, Read};

use super::interners::Interners;
use super::json::Json;
use super::xml::{Element, Xml};
use crate::error::{Error, Result};
use crate::input::archive::Archive;
use crate::input::position::Position;
use crate::input::table::{Header, NamedRow, TableRow};
use crate::input::{Decoded, Input, read_failure, truncated};

/// Where a report begins, after any log lines.
#[derive(Debug, Clone, Copy)]
pub(super) struct Start {
    pub(super) offset: usize,
    pub(super) position: Position,
}

impl Start {
    pub(super) const OF_FILE: Self = Self { offset: 0, position: Position::START };

    pub(super) fn stream(self, input: &Input) -> Result<Decoded<'_>> {
        let mut stream = input.decoded()?;
        io::copy(&mut stream.by_ref().take(self.offset as u64), &mut io::sink()).map_err(read_failure)?;
        Ok(stream)
    }
}

/// The rows of a report that is a table.
#[derive(Default)]
pub(super) enum Rows {
    #[default]
    None,
    /// Delimited text, from its header on.
    Streamed(Header),
    /// Of a workbook or a Markdown document, with their columns' folded names.
    Held(Vec<String>, Vec<TableRow>),
}

pub(super) struct Source<'a> {
    input: &'a Input,
    start: Start,
    rows: Rows,
    pub(super) interners: Interners,
}

impl<'a> Source<'a> {
    pub(super) fn new(input: &'a Input, start: Start, rows: Rows) -> Self {
        Self { input, start, rows, interners: Interners::default() }
    }

    /// For a format whose JSON is not one document.
    pub(super) fn json_stream(&self) -> Result<Json<'_>> {
        Ok(Json::new(self.start.stream(self.input)?, self.start.position))
    }

    /// Reads one JSON document. Log lines may follow it, but not a second document, which would go unread.
    pub(super) fn json<T>(&self, read: impl FnOnce(&mut Json<'_>) -> Result<T>) -> Result<T> {
        let mut json = self.json_stream()?;
        let value = read(&mut json)?;
        if json.seek_document()? { Err(second_document("JSON", json.position())) } else { Ok(value) }
    }

    /// Reads a JSON document that is an object, calling `member` as [`Json::object`] does.
    pub(super) fn json_object(&self, member: impl FnMut(&mut Json<'_>, &str) -> Result<()>) -> Result<()> {
        self.json(|json| json.object(member)).map(drop)
    }

    /// For a format that looks deeper than the root's children.
    pub(super) fn xml_stream(&self) -> Result<Xml<'_>> {
        Ok(Xml::new(self.start.stream(self.input)?, self.start.position))
    }

    pub(super) fn archive(&self) -> Result<Archive<'_>> {
        self.input.archive()?.ok_or_else(|| Error::new("it is no zip archive"))
    }

    /// Reads one XML document, calling `child` at each child of its root. Returns the root.
    pub(super) fn xml(&self, mut child: impl FnMut(&mut Xml<'_>, Element) -> Result<()>) -> Result<Element> {
        let mut xml = self.xml_stream()?;
        let root = xml.root()?.ok_or_else(|| truncated("its XML"))?;
        while let Some(element) = xml.next_child(&root)? {
            child(&mut xml, element)?;
        }
        if xml.root()?.is_some() { Err(second_document("XML", xml.position())) } else { Ok(root) }
    }

    pub(super) fn rows(&self, mut keep: impl FnMut(&NamedRow<'_>) -> Result<()>) -> Result<()> {
        match &self.rows {
            Rows::None => Ok(()),
            Rows::Streamed(header) => header.read_rows(self.start.stream(self.input)?, self.start.position.line, keep),
            Rows::Held(names, rows) => {
                rows.iter().try_for_each(|row| keep(&row.under(names)).map_err(|error| row.locate(error)))
            }
        }
    }
}

fn second_document(syntax: &str, at: Position) -> Error {
    Error::new(format!("a second {syntax} document starts here")).place(at).hint("give each report a file of its own")
}
