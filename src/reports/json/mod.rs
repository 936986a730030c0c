//! A cursor over a JSON stream. It walks the outer structure, and hands serde_json one record at a time.

mod cut;
mod parse;
mod records;
#[cfg(test)]
mod tests;

use std::io::Read;

use serde::de::{DeserializeOwned, IgnoredAny};

use self::cut::{count_commas, cut};
use self::parse::{parse, truncated};
use crate::error::{Error, Result};
use crate::input::limits::{Limits, VALUE_WEIGHT};
use crate::input::position::Position;
use crate::input::{Decoded, read_failure};

const CHUNK: usize = 256 * 1024;

pub(super) struct Json<'a> {
    stream: Decoded<'a>,
    buffer: Vec<u8>,
    /// The next byte of `buffer` to read.
    at: usize,
    /// A byte of `buffer`, at or before `at`, and its position in the file.
    mark: (usize, Position),
    /// How often the buffer was filled.
    fills: u64,
    depth: usize,
    /// The innermost list or object has had no item yet.
    is_first: bool,
    limits: Limits,
}

/// Whether text starts as a report in JSON does, unlike a log line such as `[main] INFO`.
pub(super) fn starts_document(text: &[u8]) -> bool {
    let mut marks = text.iter().filter(|byte| !byte.is_ascii_whitespace());
    match (marks.next(), marks.next()) {
        (Some(b'{'), Some(b'"' | b'}') | None) | (Some(b'['), Some(b'{' | b']') | None) => true,
        (Some(b'['), Some(b'[')) => marks.next() == Some(&b'{'),
        _ => false,
    }
}

/// Where the cutter ends the value with which `text` starts.
#[cfg(any(test, fuzzing))]
pub(crate) fn value_length(text: &[u8]) -> Option<usize> {
    cut(text).length
}

impl<'a> Json<'a> {
    pub(super) fn new(stream: Decoded<'a>, start: Position) -> Self {
        let limits = Limits::in_force();
        Self { stream, buffer: Vec::new(), at: 0, mark: (0, start), fills: 0, depth: 0, is_first: false, limits }
    }

    /// Calls `member` at the value of each key, which it must read or skip. Says `false` for null.
    pub(super) fn object(&mut self, mut member: impl FnMut(&mut Self, &str) -> Result<()>) -> Result<bool> {
        self.walk(b'{', |json| json.key().and_then(|key| member(json, &key)))
    }

    /// Reads one member of an object, and skips the others.
    pub(super) fn member(&mut self, name: &str, mut read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.object(|json, key| if key == name { read(json) } else { json.skip() }).map(drop)
    }

    /// Calls `item` at each item, which it must read or skip. Says `false` for null.
    pub(super) fn list(&mut self, item: impl FnMut(&mut Self) -> Result<()>) -> Result<bool> {
        self.walk(b'[', item)
    }

    fn walk(&mut self, opener: u8, mut each: impl FnMut(&mut Self) -> Result<()>) -> Result<bool> {
        let is_open = self.open(opener)?;
        let mut count = 0;
        while is_open && self.has_more(closer(opener))? {
            count += 1;
            self.limits.check_findings(count).map_err(|error| error.place(self.position()))?;
            each(self)?;
        }
        Ok(is_open)
    }

    /// Reads the next value whole.
    pub(super) fn parse<T: DeserializeOwned>(&mut self) -> Result<T> {
        let length = self.value_length()?;
        let value = parse(&self.rest()[..length], || self.uncounted_position())?;
        self.at += length;
        Ok(value)
    }

    /// Reads the next value into `place`.
    pub(super) fn store<T: DeserializeOwned>(&mut self, place: &mut T) -> Result<()> {
        self.parse().map(|value| *place = value)
    }

    /// Checks and drops the next value, however large it is.
    pub(super) fn skip(&mut self) -> Result<()> {
        let mut closers = Vec::new();
        // Once a value has run past the buffer, so may each one inside it, and cutting them all would be quadratic.
        let mut overran_at = None;
        loop {
            match self.peek()? {
                Some(opener @ (b'{' | b'[')) if overran_at == Some(self.fills) || cut(self.rest()).length.is_none() => {
                    overran_at = Some(self.fills);
                    self.open(opener)?;
                    closers.push(closer(opener));
                }
                _ => drop(self.parse::<IgnoredAny>()?),
            }
            loop {
                let Some(&closer) = closers.last() else { return Ok(()) };
                if !self.has_more(closer)? {
                    closers.pop();
                    continue;
                }
                if closer == b'}' {
                    self.key()?;
                }
                break;
            }
        }
    }

    /// The next byte that isn't white space, or `None` at the end.
    pub(super) fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            self.at = self.buffer.len() - self.rest().trim_ascii_start().len();
            if let Some(byte) = self.rest().first() {
                return Ok(Some(*byte));
            }
            if !self.fill()? {
                return Ok(None);
            }
        }
    }

    /// Skips log lines, and says whether another document follows.
    pub(super) fn seek_document(&mut self) -> Result<bool> {
        while let Some(byte) = self.peek()? {
            if self.rest().len() < 1024 {
                self.fill()?;
            }
            if starts_document(self.rest()) {
                return Ok(true);
            }
            if b",]}\"".contains(&byte) {
                return Err(self.error("invalid JSON: more of it follows the end of the document"));
            }
            self.skip_line()?;
        }
        Ok(false)
    }

    /// Skips the byte that [`Self::peek`] gave.
    pub(super) fn skip_byte(&mut self) {
        self.at += 1;
    }

    pub(super) fn skip_line(&mut self) -> Result<()> {
        loop {
            let length = memchr::memchr2(b'\n', b'\r', self.rest());
            self.at += length.unwrap_or(self.rest().len());
            if length.is_some() || !self.fill()? {
                return Ok(());
            }
        }
    }

    /// An error at the cursor.
    pub(super) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(cause).place(self.uncounted_position())
    }

    pub(super) fn position(&mut self) -> Position {
        self.mark = (self.at, self.uncounted_position());
        self.mark.1
    }

    fn uncounted_position(&self) -> Position {
        self.mark.1.after(&self.buffer[self.mark.0..self.at])
    }

    fn rest(&self) -> &[u8] {
        &self.buffer[self.at..]
    }

    /// Drops what was read, and at least doubles what is left. Says `false` at the end of the stream.
    fn fill(&mut self) -> Result<bool> {
        self.mark = (0, self.position());
        self.buffer.drain(..self.at);
        self.at = 0;
        self.fills += 1;
        let wanted = CHUNK.max(self.buffer.len());
        self.buffer.reserve_exact(wanted);
        let length = self.stream.by_ref().take(wanted as u64).read_to_end(&mut self.buffer).map_err(read_failure)?;
        Ok(length > 0)
    }

    fn expect_more(&mut self) -> Result<u8> {
        self.peek()?.ok_or_else(|| truncated(self.position()))
    }

    /// Enters a list or an object. Says `false` for null.
    fn open(&mut self, opener: u8) -> Result<bool> {
        match self.expect_more()? {
            b'n' => self.parse::<()>().map(|()| false),
            byte if byte == opener => {
                self.depth += 1;
                self.limits.check_nesting(self.depth).map_err(|error| error.place(self.position()))?;
                self.at += 1;
                self.is_first = true;
                Ok(true)
            }
            _ => Err(self.error(if opener == b'[' { "expected a list here" } else { "expected an object here" })),
        }
    }

    /// Moves to the next item of the innermost list or object, or leaves it.
    fn has_more(&mut self, closer: u8) -> Result<bool> {
        let is_first = std::mem::take(&mut self.is_first);
        match self.expect_more()? {
            byte if byte == closer => {
                self.at += 1;
                self.depth -= 1;
                Ok(false)
            }
            _ if is_first => Ok(true),
            b',' => {
                self.at += 1;
                Ok(true)
            }
            _ => Err(self.error(format!("invalid JSON: expected `,` or `{}`", char::from(closer)))),
        }
    }

    fn key(&mut self) -> Result<String> {
        if self.expect_more()? != b'"' {
            return Err(self.error("invalid JSON: expected a key in double quotes"));
        }
        let key = self.parse()?;
        if self.expect_more()? != b':' {
            return Err(self.error("invalid JSON: expected `:`"));
        }
        self.at += 1;
        Ok(key)
    }

    /// Brings the whole of the next value into the buffer.
    fn value_length(&mut self) -> Result<usize> {
        self.expect_more()?;
        loop {
            let cut = cut(self.rest());
            let length = cut.length.unwrap_or(self.rest().len());
            let values = if length > CHUNK { count_commas(&self.rest()[..length]) } else { 0 };
            self.limits
                .check_nesting(self.depth + cut.depth)
                .and_then(|()| self.limits.check_length(length + values * VALUE_WEIGHT))
                .map_err(|error| error.place(self.position()))?;
            // At the end of the stream, serde_json tells a truncated value from a malformed one.
            if cut.length.is_some() || !self.fill()? {
                return Ok(length);
            }
        }
    }
}

fn closer(opener: u8) -> u8 {
    if opener == b'{' { b'}' } else { b']' }
}
