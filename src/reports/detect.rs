//! Tells a report's format by its content, and finds where it starts.

use std::io::Read;

use super::formats::{self, Format, plain};
use super::json::{self, Json};
use super::shape::DocumentShape;
use super::source::{Rows, Source, Start};
use super::xml::{self, Xml};
use crate::domain::edition::corrections::corrected;
use crate::domain::table_options::TableOptions;
use crate::error::{Error, ErrorKind, Result};
use crate::input::position::Position;
use crate::input::table::{self, Header, Table, columns};
use crate::input::{Decoded, Input, empty_file, read_failure};

/// A report must start within this many bytes, and nearly all can be told by them.
const HEAD: usize = 256 * 1024;

/// These formats show in this many bytes, and nothing later in a file makes it another's. For a small report, taking
/// the shape of all of it costs as much as reading it.
const TOLD_EARLY: (usize, [&str; 3]) = (1024, ["sarif", "semgrep-json", "bandit-json"]);

/// How many log lines that look like JSON may stand before a report.
const MAX_TRIES: usize = 200;

type Detected<'a> = (&'static dyn Format, Source<'a>);

/// Names the format of a text that has this shape.
type ChooseFormat = fn(&DocumentShape) -> Option<&'static dyn Format>;

/// How one release tells formats apart.
#[derive(Clone, Copy)]
pub(super) struct Detection {
    pub(super) format_of: ChooseFormat,
    /// If not, a Markdown table is text with `|` between its cells.
    pub(super) knows_markdown: bool,
}

impl Detection {
    pub(super) const CURRENT: Self = Self { format_of, knows_markdown: true };
}

pub(super) fn detect<'a>(input: &'a Input, options: &TableOptions, detection: Detection) -> Result<Detected<'a>> {
    match in_archive(input, options)? {
        Some((format, rows)) => Ok((format, Source::new(input, Start::OF_FILE, rows))),
        None => in_text(input, options, detection),
    }
}

fn in_archive(input: &Input, options: &TableOptions) -> Result<Option<(&'static dyn Format, Rows)>> {
    let Some(archive) = input.archive()? else { return Ok(None) };
    if table::is_workbook(&archive) {
        return in_table(&Table::of_workbook(archive, options)?, options).map(Some);
    }
    Ok(format_of(&DocumentShape::of_archive(archive.names())).map(|format| (format, Rows::None)))
}

fn in_table(table: &Table, options: &TableOptions) -> Result<(&'static dyn Format, Rows)> {
    let format_for = |names: &[String]| format_of(&DocumentShape::of_columns(&columns::renamed(options, names)));
    let found = table.find(|body| format_for(body.names()).is_some());
    let Some((format, body)) = found.and_then(|body| Some((format_for(body.names())?, body))) else {
        return Err(unknown_table(table));
    };
    corrected!("plain-reports");
    let body = body.checked()?;
    Ok((format, Rows::Held(columns::renamed(options, body.names()), body.rows().cloned().collect())))
}

fn in_text<'a>(input: &'a Input, options: &TableOptions, detection: Detection) -> Result<Detected<'a>> {
    let Detection { format_of, knows_markdown } = detection;
    let mut head = Vec::new();
    input.decoded()?.take(HEAD as u64).read_to_end(&mut head).map_err(read_failure)?;
    let (mut first_failure, mut first_object, mut tries) = (None, None, 0);
    for (start, line) in lines(&head) {
        let indent = &line[..line.len() - line.trim_ascii_start().len()];
        let at_text = Start { offset: start.offset + indent.len(), position: start.position.after(indent) };
        let text = &head[at_text.offset..];
        let shape_with = if json::starts_document(text) {
            Attempt::json
        } else if xml::starts_document(line.trim_ascii_start()) {
            Attempt::xml
        } else {
            let header = Header::of(line, options);
            let Some(format) = format_of(&DocumentShape::of_columns(&header.names)) else { continue };
            let next_line = lines(&head[start.offset + line.len()..]).next();
            let (format, rows) = if knows_markdown && next_line.is_some_and(|(_, line)| table::is_markdown_rule(line)) {
                in_table(&Table::parse(&input.text()?).unwrap_or_default(), options)?
            } else {
                (format, Rows::Streamed(header))
            };
            return Ok((format, Source::new(input, start, rows)));
        };
        let (length, names) = TOLD_EARLY;
        let early =
            text.get(..length).and_then(|start| format_of(&shape_with(Box::new(start), at_text.position).shape));
        if let Some(format) = early.filter(|format| names.contains(&format.name())) {
            return Ok((format, Source::new(input, at_text, Rows::None)));
        }
        let mut attempt = shape_with(Box::new(text), at_text.position);
        if format_of(&attempt.shape).is_none() && attempt.outcome.is_err() && head.len() == HEAD {
            attempt = shape_with(at_text.stream(input)?, at_text.position);
        }
        tries += 1;
        if let Some(format) = format_of(&attempt.shape) {
            let start = first_object.filter(|_| format.is_one_record_per_line()).unwrap_or(at_text);
            return Ok((format, Source::new(input, start, Rows::None)));
        }
        // Going on inside a longer document would misread a part of it.
        if !attempt.may_be_log_line || tries == MAX_TRIES {
            return Err(attempt.failure());
        }
        first_object = first_object.or(text.starts_with(b"{").then_some(at_text));
        first_failure.get_or_insert_with(|| attempt.failure());
    }
    if head.trim_ascii().is_empty() && is_blank(input)? {
        return Err(empty_file());
    }
    Err(first_failure
        .unwrap_or_else(|| unknown_table(&Table::parse(&String::from_utf8_lossy(&head)).unwrap_or_default())))
}

fn is_blank(input: &Input) -> Result<bool> {
    Ok(Json::new(input.decoded()?, Position::START).peek()?.is_none())
}

fn format_of(shape: &DocumentShape) -> Option<&'static dyn Format> {
    formats::ALL.iter().copied().find(|format| format.recognises(shape))
}

/// The lines that aren't blank. Progress bars end theirs with a carriage return.
fn lines(head: &[u8]) -> impl Iterator<Item = (Start, &[u8])> {
    let mut next = Start::OF_FILE;
    head.split_inclusive(|byte| b"\r\n".contains(byte)).filter_map(move |line| {
        let start = next;
        next = Start { offset: start.offset + line.len(), position: start.position.after(line) };
        (!line.trim_ascii().is_empty()).then_some((start, line))
    })
}

/// A try at reading the shape of a document from one starting point.
struct Attempt {
    shape: DocumentShape,
    outcome: Result<()>,
    may_be_log_line: bool,
    /// What it is, in a few words.
    seen: String,
}

impl Attempt {
    fn json(stream: Decoded<'_>, start: Position) -> Self {
        let (mut json, mut shape) = (Json::new(stream, start), DocumentShape::default());
        let outcome = shape.add_json(&mut json);
        let listed = |prefix| shape.keys(prefix).take(8).collect::<Vec<_>>().join(", ");
        let seen = match (listed(""), listed("[].")) {
            (keys, _) if !keys.is_empty() => {
                format!("a JSON object with the keys {keys}: {}", plain::what_json_lacks(&shape, ""))
            }
            (_, keys) if !keys.is_empty() => {
                format!("a JSON list of objects with the keys {keys}: {}", plain::what_json_lacks(&shape, "[]."))
            }
            _ if shape.has("[]") => "a JSON list".to_owned(),
            _ => {
                "an empty JSON object, which doesn't show that a scan ran; with Bearer, use --format jsonv2".to_owned()
            }
        };
        // A broken line that could be a finding must not be passed over.
        let may_be_log_line = json.position().line == start.line && (outcome.is_ok() || shape.has("[]"));
        Self { shape, outcome, may_be_log_line, seen }
    }

    fn xml(stream: Decoded<'_>, start: Position) -> Self {
        let mut shape = DocumentShape::default();
        let outcome = shape.add_xml(&mut Xml::new(stream, start));
        let seen = format!("XML with the root {}", shape.keys("").next().unwrap_or_default());
        Self { shape, outcome, may_be_log_line: false, seen }
    }

    fn failure(self) -> Error {
        self.outcome.err().unwrap_or_else(|| unknown(&format!(" ({})", self.seen)))
    }
}

fn unknown_table(table: &Table) -> Error {
    let Some(header) = table.likely_header() else { return unknown(" (it is no JSON, XML or table)") };
    let titles: Vec<String> = header.titles().iter().take(12).map(|title| format!("`{title:.40}`")).collect();
    let error = unknown(&format!(
        " (a table with the columns {}: {})",
        titles.join(", "),
        plain::what_table_lacks(header.names())
    ));
    error.hint(format!("name its columns, as in --column file=HEADER --column line=HEADER, or {PLAIN_FORM}"))
}

const PLAIN_FORM: &str = r#"convert it to the plain form, with a line such as {"path": "app.py", "line": 42, "cwe": 89} for each finding; `sastmark list formats` shows the known formats"#;

fn unknown(seen: &str) -> Error {
    Error::new(format!("unknown report format{seen}")).kind(ErrorKind::UnknownFormat).hint(PLAIN_FORM)
}
