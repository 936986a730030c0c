//! The spellings of a CWE in fields, tags, rule ids and prose.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::domain::cwe::Cwe;
use crate::domain::edition::corrections::corrected;
use crate::input::cells::cwe_list;

/// MITRE's ids are far below this. Higher numbers are years (`cwe2022-top25`) or stand for "none" (9999).
const FIRST_IMPLAUSIBLE: u32 = 2000;

static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)(?:^|\b|_)cwe(?:[-_ ]?id)?(?:[-_:/=#]| ?(?:-|(?u:[\u{2010}-\u{2015}\u{2212}])) ?|:? #?|\.mitre\.org/data/definitions/)?([0-9]+)",
    )
});
static RULE_PREFIX: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)^(?:cwe[-_]?[0-9]+(?:, ?cwe[-_]?[0-9]+)*|taint:([0-9]+)$)"));

/// Compiles a pattern that is written in the source.
pub(super) fn pattern(source: &'static str) -> Regex {
    Regex::new(source).expect("a pattern in the source is valid")
}

/// A bare number that can be a CWE's.
pub(super) fn from_number(text: &str) -> Option<Cwe> {
    let id: u32 = text.trim().parse().ok()?;
    (1..FIRST_IMPLAUSIBLE).contains(&id).then_some(Cwe(id))
}

fn mentions(text: &str) -> impl Iterator<Item = Captures<'_>> {
    MENTION.captures_iter(text).inspect(|found| {
        if !found[0].is_ascii() {
            corrected!("cwe-dashes");
        }
    })
}

/// Each CWE that a tag or prose names, as in `external/cwe/cwe-079`, `CWE:614` or `CWE-119!/CWE-120`.
pub(super) fn mentioned(text: &str) -> Vec<Cwe> {
    mentions(text).filter_map(|found| from_number(&found[1])).collect()
}

/// The CWEs that a finding's own prose claims: those that it names, less those that it denies, as in `not CWE-89`.
pub(super) fn claimed(text: &str) -> Vec<Cwe> {
    const DENIALS: [&str; 8] = ["not", "no", "nor", "neither", "isn't", "isn’t", "than", "unlike"];
    const FILLERS: [&str; 6] = ["a", "an", "of", "case", "really", "actually"];
    let (mut cwes, mut searched, mut is_denied) = (Vec::new(), 0, false);
    for found in mentions(text) {
        let Some(whole) = found.get(0) else { continue };
        let mut before = text[searched..whole.start()].split_whitespace().rev().map(str::to_lowercase);
        is_denied = match before.find(|word| !FILLERS.contains(&word.as_str())) {
            Some(word) if word == "or" => is_denied && before.next().is_none(),
            Some(word) => word == "instead" || DENIALS.contains(&word.trim_matches(['(', '*', '_'])),
            None => false,
        };
        if is_denied {
            corrected!("plain-reports");
        }
        searched = whole.end();
        cwes.extend(from_number(&found[1]).filter(|_| !is_denied));
    }
    cwes
}

/// The CWEs in a field that is meant for them, where bare numbers count too: `79`, `79, 80` or `79: Title`.
pub(super) fn in_field(text: &str) -> Vec<Cwe> {
    let mut cwes = cwe_list(text).unwrap_or_else(|| mentioned(text));
    if cwes.is_empty() {
        cwes.extend(text.split_once(':').and_then(|(number, _)| from_number(number)));
    }
    cwes.retain(|cwe| cwe.0 < FIRST_IMPLAUSIBLE);
    cwes
}

/// The CWEs that a rule id starts with: `CWE-89-sqli`, bentoo's `CWE-77,CWE-78:rule` or BenchProctor's `taint:89`.
pub(super) fn in_rule_id(id: &str) -> Vec<Cwe> {
    if !id.starts_with(['c', 'C', 't']) {
        return Vec::new();
    }
    RULE_PREFIX.captures(id).map_or_else(Vec::new, |found| match found.get(1) {
        Some(number) => Vec::from_iter(from_number(number.as_str())),
        None => mentioned(&found[0]),
    })
}

/// A JSON field that is meant for CWEs: a number, a string, an object with an id, or a list of those.
#[derive(Debug, Clone, Default)]
pub(super) struct CweField(pub(super) Vec<Cwe>);

impl<'de> Deserialize<'de> for CweField {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(|value| Self(in_value(&value)))
    }
}

fn in_value(value: &Value) -> Vec<Cwe> {
    match value {
        Value::Number(number) => Vec::from_iter(number.as_f64().and_then(|id| from_number(&id.to_string()))),
        Value::String(text) => in_field(text),
        Value::Array(items) => items.iter().flat_map(in_value).collect(),
        Value::Object(members) => {
            ["id", "ID", "value", "name"].iter().find_map(|key| members.get(*key)).map_or_else(Vec::new, in_value)
        }
        Value::Null | Value::Bool(_) => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(cwes: Vec<Cwe>) -> Vec<u32> {
        cwes.into_iter().map(|cwe| cwe.0).collect()
    }

    #[test]
    fn tags_name_a_cwe_only_with_its_number() {
        for tag in ["external/cwe/cwe-079", "CWE:79", "CWE-79: Title", "CWE_79", "cwe79", "CWE ID 79", "cwe/79"] {
            assert_eq!(ids(mentioned(tag)), [79], "{tag}");
        }
        for tag in ["cwe", "cwe2022-top25", "CWE Top 25", "CWE-0", "CWE-noinfo", "79", "xcwe-79"] {
            assert_eq!(mentioned(tag), [], "{tag}");
        }
    }

    #[test]
    fn fields_take_bare_numbers_but_not_those_of_a_title() {
        assert_eq!(ids(in_field("120, 20")), [120, 20]);
        assert_eq!(ids(in_field("CWE-119!/CWE-120")), [119, 120]);
        assert_eq!(ids(in_field("CWE-89; 564")), [89, 564]);
        assert_eq!(ids(in_field("CWE-193: Off by 1 Error")), [193]);
        assert_eq!(ids(in_field("193: Off by 1 Error")), [193]);
        assert_eq!(ids(in_field("80.0")), [80]);
        assert_eq!(ids(in_field("1,333")), [1333]);
        assert_eq!(in_field("-1"), []);
    }

    #[test]
    fn a_rule_id_gives_only_the_cwes_that_it_starts_with() {
        assert_eq!(ids(in_rule_id("CWE-77,CWE-78:not-CWE-20")), [77, 78]);
        assert_eq!(ids(in_rule_id("CWE-089-sqli")), [89]);
        assert_eq!(ids(in_rule_id("taint:22")), [22]);
        for id in ["B608", "608", "check-CWE-89", "taint:22x"] {
            assert_eq!(in_rule_id(id), [], "{id}");
        }
    }
}
