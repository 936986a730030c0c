//! Field types that take what scanners really write: numbers as strings, strings as numbers, and null for anything.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use compact_str::{CompactString, format_compact};
use serde::de::value::MapAccessDeserializer;
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::domain::finding::{Confidence, Severity, meaning};
use crate::input::cells::{LineRange, line_range};

/// A string, number or boolean, as text. Anything else is no text.
#[derive(Debug, Clone, Default)]
pub(super) struct Str(CompactString);

impl Str {
    /// `None` where it is missing or blank.
    pub(super) fn get(&self) -> Option<&str> {
        Some(self.0.as_str()).filter(|text| !is_blank(text))
    }

    pub(super) fn owned(&self) -> Option<String> {
        self.get().map(str::to_owned)
    }

    pub(super) fn is(&self, word: &str) -> bool {
        self.0.len() >= word.len() && self.0.trim().eq_ignore_ascii_case(word)
    }

    pub(super) fn severity(&self) -> Option<Severity> {
        self.get().and_then(Severity::parse)
    }

    pub(super) fn confidence(&self) -> Option<Confidence> {
        self.get().and_then(confidence)
    }
}

impl From<&str> for Str {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

#[inline]
pub(super) fn is_blank(text: &str) -> bool {
    text.chars().all(char::is_whitespace)
}

/// Reads the words that scanners use for confidence or precision, in any case.
pub(super) fn confidence(word: &str) -> Option<Confidence> {
    const WORDS: [(&[&str], Confidence); 3] = [
        (&["low", "weak", "experimental", "tentative"], Confidence::Low),
        (&["medium", "moderate", "firm"], Confidence::Medium),
        (&["high", "very-high", "confirmed", "certain"], Confidence::High),
    ];
    meaning(word, &WORDS)
}

/// A number, or text that starts with one, such as `"36-39"`.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Num(Option<f64>);

impl Num {
    pub(super) const NONE: Self = Self(None);

    pub(super) fn get(self) -> Option<f64> {
        self.0.filter(|number| number.is_finite())
    }

    /// A count or an index; SARIF writes -1 for none.
    pub(super) fn index(self) -> Option<u32> {
        self.get().filter(|number| (0.0..=f64::from(u32::MAX)).contains(number)).map(|number| number as u32)
    }

    /// Scanners write 0 or -1 for no line.
    pub(super) fn line(self) -> Option<u32> {
        self.index().filter(|line| *line > 0)
    }
}

impl From<&str> for Num {
    fn from(text: &str) -> Self {
        let text = text.trim();
        let digits = text.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
        Self(text.parse().or_else(|_| digits.parse()).ok())
    }
}

/// A line or a range of lines, as people and spreadsheets write them: `12`, `12.0`, `1,234`, `L12` or `12-14`.
pub(super) fn lines(text: &str) -> Option<(Num, Num)> {
    line_range(text).map(of_range)
}

pub(super) fn of_range((first, last): LineRange) -> (Num, Num) {
    (Num::from(f64::from(first)), Num(last.map(f64::from)))
}

impl From<f64> for Num {
    fn from(number: f64) -> Self {
        Self(Some(number))
    }
}

impl From<f64> for Str {
    fn from(number: f64) -> Self {
        Self(format_compact!("{number}"))
    }
}

struct Scalar<T>(PhantomData<T>);

impl<'de, T: Default + From<f64> + for<'a> From<&'a str>> Visitor<'de> for Scalar<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_str<E>(self, text: &str) -> Result<T, E> {
        Ok(text.into())
    }

    fn visit_bool<E>(self, flag: bool) -> Result<T, E> {
        Ok(if flag { "true" } else { "false" }.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<T, E> {
        // A long id would lose digits as a float.
        Ok(u32::try_from(number).map_or_else(|_| number.to_string().as_str().into(), |small| f64::from(small).into()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<T, E> {
        Ok(number.to_string().as_str().into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<T, E> {
        Ok(number.into())
    }

    fn visit_unit<E>(self) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<T, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| T::default())
    }

    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<T, A::Error> {
        IgnoredAny.visit_map(members).map(|_| T::default())
    }
}

impl<'de> Deserialize<'de> for Str {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Scalar(PhantomData))
    }
}

impl<'de> Deserialize<'de> for Num {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Scalar(PhantomData))
    }
}

/// A list or an object that may be null, which reads as empty.
#[derive(Debug, Clone, Default)]
pub(super) struct Nullable<T>(pub(super) T);

pub(super) type List<T> = Nullable<Vec<T>>;

impl<T> Deref for Nullable<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<'de, T: Default + Deserialize<'de>> Deserialize<'de> for Nullable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Option::deserialize(deserializer).map(|value| Self(value.unwrap_or_default()))
    }
}

/// An object that some scanners shorten to a bare string.
#[derive(Debug, Clone, Default)]
pub(super) struct OrText<T>(pub(super) T);

impl<'de, T: Default + Deserialize<'de> + From<Str>> Deserialize<'de> for OrText<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default()).map(Self)
    }
}

impl<'de, T: Default + Deserialize<'de> + From<Str>> Visitor<'de> for OrText<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or a string")
    }

    fn visit_str<E>(self, text: &str) -> Result<T, E> {
        Ok(Str::from(text).into())
    }

    fn visit_unit<E>(self) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(members))
    }
}
