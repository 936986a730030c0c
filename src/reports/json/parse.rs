//! Parses one value that was cut from a larger document, and places its errors in that document.

use std::fmt;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserializer;
use serde::de::{DeserializeOwned, SeqAccess, Visitor};
use serde_json::error::Category;

use crate::error::{Error, Result};
use crate::input;
use crate::input::position::Position;
use crate::reports::cwes::pattern;

static ESCAPE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})"));

/// `start` says where the bytes begin, and is asked only after an error.
pub(super) fn parse<T: DeserializeOwned>(bytes: &[u8], start: impl FnOnce() -> Position) -> Result<T> {
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
    serde_json::from_str(&text)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(&text)))
        .map_err(|error| explain(&error, text.as_bytes(), start()))
}

/// Hands on each item of a list as soon as it is parsed. Says `false` at any fault, even one that [`parse`] would mend.
pub(super) fn parse_items<T: DeserializeOwned>(list: &[u8], each: &mut dyn FnMut(T)) -> bool {
    let Ok(text) = str::from_utf8(list) else { return false };
    let mut json = serde_json::Deserializer::from_str(text);
    json.deserialize_seq(EachItem(each)).is_ok() && json.end().is_ok()
}

struct EachItem<'a, T>(&'a mut dyn FnMut(T));

impl<'de, T: DeserializeOwned> Visitor<'de> for EachItem<'_, T> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            (self.0)(item);
        }
        Ok(())
    }
}

/// Python escapes a byte that isn't UTF-8 as half a surrogate pair, and JavaScript may cut a pair in two.
fn without_lone_surrogates(text: &str) -> String {
    let replace = |found: &Captures<'_>| found.get(1).map_or(&found[0], |_| r"\ufffd").to_owned();
    ESCAPE.replace_all(text, replace).into_owned()
}

fn explain(error: &serde_json::Error, text: &[u8], start: Position) -> Error {
    if error.classify() == Category::Eof {
        return truncated(start.after(text));
    }
    let line_start = error.line().checked_sub(2).and_then(|breaks| memchr::memchr_iter(b'\n', text).nth(breaks));
    let offset = line_start.map_or(0, |at| at + 1) + error.column().saturating_sub(1);
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let cause = match cause.split_once(", expected struct ") {
        Some((found, _)) => format!("{found:.200}, expected an object"),
        None if error.is_data() => format!("{cause:.200}"),
        None => format!("invalid JSON: {cause}"),
    };
    Error::new(cause).place(start.after(&text[..offset.min(text.len())]))
}

pub(super) fn truncated(end: Position) -> Error {
    input::truncated("its JSON").place(end)
}
