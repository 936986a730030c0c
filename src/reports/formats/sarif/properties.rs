//! What scanners put in the property bag of a result or a rule, under keys in any case and punctuation.

use std::fmt;

use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::domain::cwe::Cwe;
use crate::domain::finding::{Confidence, CweSource, Severity};
use crate::reports::cwes::{self, CweField};
use crate::reports::formats::agents;
use crate::reports::lenient::{self, Num, Str};

#[derive(Default)]
pub(super) struct Properties {
    tagged_cwes: Vec<Cwe>,
    stated_cwes: Vec<Cwe>,
    /// Written by our own converter, so that a CWE from prose or a table doesn't pass for a reported one.
    pub(super) cwe_source: Option<CweSource>,
    named_severity: Option<Severity>,
    scored_severity: Option<Severity>,
    pub(super) confidence: Option<Confidence>,
    pub(super) shadow: bool,
    /// The scanner's own triage found it to be wrong.
    pub(super) is_dismissed: bool,
    /// Boxed, since few scanners write any, and the parser moves the whole bag several times.
    pub(super) rare: Option<Box<RareProperties>>,
}

#[derive(Default)]
pub(super) struct RareProperties {
    pub(super) title: Str,
    pub(super) category: Str,
    pub(super) family: Str,
    pub(super) case_key: Str,
    pub(super) score: Num,
}

impl Properties {
    /// Tags come first, as in OWASP's scorer.
    pub(super) fn cwes(&self) -> impl Iterator<Item = Cwe> {
        self.tagged_cwes.iter().chain(&self.stated_cwes).copied()
    }

    pub(super) fn severity(&self) -> Option<Severity> {
        self.named_severity.or(self.scored_severity)
    }

    fn add_tags(&mut self, tags: &Value) {
        for tag in tags.as_array().map_or(std::slice::from_ref(tags), Vec::as_slice).iter().filter_map(Value::as_str) {
            self.tagged_cwes.extend(cwes::mentioned(tag));
            // Semgrep's spelling.
            if let Some(word) = tag.strip_suffix(" CONFIDENCE") {
                self.confidence = self.confidence.or(lenient::confidence(word));
            }
        }
    }

    fn set_severity(&mut self, value: &Str) {
        // SARIF's own levels say less than a score does.
        let is_level = ["error", "warning", "note"].iter().any(|level| value.is(level));
        if is_level {
            self.scored_severity = self.scored_severity.or(value.severity());
        } else {
            self.named_severity = value.severity().or(self.named_severity);
        }
    }

    /// GitHub's bands for a score from 0 to 10. Some scanners write a word instead.
    fn set_security_severity(&mut self, value: &Str) {
        let banded = value.get().and_then(|text| Num::from(text).get()).and_then(|score| match score {
            9.0.. => Some(Severity::Critical),
            7.0.. => Some(Severity::High),
            4.0.. => Some(Severity::Medium),
            _ => (score > 0.0).then_some(Severity::Low),
        });
        self.scored_severity = banded.or(value.severity()).or(self.scored_severity);
    }
}

impl<'de> Deserialize<'de> for Properties {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Properties {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object of properties")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    /// PHP writes an empty object as an empty list.
    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(key) = members.next_key::<Str>()? {
            // Longer than any key that is read.
            let mut folded = [0; 20];
            let letters = key.get().unwrap_or_default().bytes().filter(u8::is_ascii_alphanumeric);
            let length =
                folded.iter_mut().zip(letters).map(|(into, letter)| *into = letter.to_ascii_lowercase()).count();
            match &folded[..length] {
                b"tags" => self.add_tags(&members.next_value()?),
                b"cwe" | b"cwes" | b"cweid" | b"cweids" | b"issuecwe" => {
                    self.stated_cwes.extend(members.next_value::<CweField>()?.0);
                }
                b"cwesource" => self.cwe_source = CweSource::deserialize(members.next_value::<Value>()?).ok(),
                b"severity" | b"issueseverity" => self.set_severity(&members.next_value()?),
                b"securityseverity" => self.set_security_severity(&members.next_value()?),
                b"confidence" | b"issueconfidence" | b"precision" => {
                    self.confidence = members.next_value::<Str>()?.confidence().or(self.confidence);
                }
                b"shadow" => self.shadow |= members.next_value::<Str>()?.is("true"),
                b"status" => self.shadow |= members.next_value::<Str>()?.is("shadow"),
                b"metistriagestatus" | b"triagestatus" | b"validationstatus" | b"verdict" => {
                    self.is_dismissed |= members.next_value::<Str>()?.get().is_some_and(agents::is_dismissal);
                }
                b"title" => self.rare.get_or_insert_default().title = members.next_value()?,
                b"category" => self.rare.get_or_insert_default().category = members.next_value()?,
                b"family" => self.rare.get_or_insert_default().family = members.next_value()?,
                b"testcasekey" => self.rare.get_or_insert_default().case_key = members.next_value()?,
                b"score" => self.rare.get_or_insert_default().score = members.next_value()?,
                _ => drop(members.next_value::<IgnoredAny>()?),
            }
        }
        Ok(self)
    }
}
