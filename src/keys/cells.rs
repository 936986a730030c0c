//! The values in a key, as people type them. What is unclear is refused, and never read as "safe".

use std::sync::{Arc, LazyLock};

use indexmap::IndexSet;
use regex::Regex;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::domain::cwe::Cwe;
use crate::domain::entry::Truth;
use crate::error::{Error, Result};
use crate::input::cells::{DASHES, LineRange, could_be_two_lines, cwe_list, half_width, line_list, whole_number};

pub(super) type Cwes = Arc<[Cwe]>;

/// Folded names of the column that says whether a case is vulnerable.
pub(super) const LABEL_COLUMN: &[&str] = &["realvulnerability", "vulnerable", "isvulnerable", "label", "real"];

/// A word that starts as a CWE does, with any bare numbers that continue its list.
static NAMED_CWES: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?i)\bcwe(?:[-_ ]?id)?(?:[-_:/# ]*|\.mitre\.org/data/definitions/)([0-9]\w*(?: ?[,;/|] ?[0-9]\w*)*)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// What stands before a further bare number in `78 or 77` and in `78 (Shell), 77 (Command)`.
static BEFORE_NEXT_CWE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?:^((?:cwe)?[-: ]?[0-9]+) (?:or|and|&) |(\))[,/] ?)([0-9]+\b)").expect("the pattern is valid")
});

pub(super) fn yes_or_no(text: &str) -> Option<bool> {
    match whole_number(text).to_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "1" | "wahr" | "vrai" | "verdadero" | "ja" | "oui" | "sí" => Some(true),
        "false" | "f" | "no" | "n" | "0" | "falsch" | "faux" | "falso" | "nein" | "non" => Some(false),
        _ => None,
    }
}

/// Reads a label as whether the case is vulnerable.
pub(super) fn label(text: &str) -> Result<bool> {
    let in_words =
        || [("vulnerable", true), ("safe", false)].into_iter().find(|(word, _)| text.eq_ignore_ascii_case(word));
    yes_or_no(text).or_else(|| Some(in_words()?.1)).ok_or_else(|| {
        Error::new(format!("unknown label `{text}`"))
            .hint("write `true` for a vulnerable case, or `false` for a safe one")
    })
}

/// Reads a three-valued truth, and checks it against the label where there is one.
pub(super) fn truth(text: &str, vulnerable: Option<bool>) -> Result<Truth> {
    let truth = match text.to_lowercase().replace([' ', '-'], "_").as_str() {
        "unsanitized" => Truth::Vulnerable,
        "sanitized_broken" => Truth::BrokenSanitizer,
        "sanitized_effective" => Truth::Safe,
        _ => {
            return Err(Error::new(format!("unknown truth `{text}`"))
                .hint("write `unsanitized`, `sanitized_broken` or `sanitized_effective`"));
        }
    };
    match vulnerable {
        Some(vulnerable) if vulnerable != truth.is_vulnerable() => {
            Err(Error::new(format!("the truth `{text}` contradicts the label `{vulnerable}`"))
                .hint("correct one of the two"))
        }
        _ => Ok(truth),
    }
}

/// Reads one CWE or a list of them, such as `89`, `CWE-089`, `78;77` or `CWE-89 (SQL Injection)`.
pub(super) fn cwes(text: &str) -> Result<Cwes> {
    let listed = cwe_list(text).or_else(|| titled_cwes(&half_width(text).replace(DASHES, "-"))).unwrap_or_default();
    if listed.is_empty() {
        let hint = "write a number such as 89 or CWE-89; join several with `;`";
        return Err(Error::new(format!("`{text:.80}` is no CWE")).hint(hint));
    }
    Ok(listed.into_iter().collect::<IndexSet<_>>().into_iter().collect())
}

/// CWEs with their titles before or after them. `None` if anything that starts as a CWE is none.
fn titled_cwes(text: &str) -> Option<Vec<Cwe>> {
    let text = &*BEFORE_NEXT_CWE.replace_all(text, "${1}${2};${3}");
    let mut cwes = Vec::new();
    for part in
        text.split([';', '|', '\n']).map(str::trim).filter(|part| part.starts_with(|c: char| c.is_ascii_digit()))
    {
        let title = part.find(|c: char| !c.is_ascii_digit() && !", /".contains(c)).unwrap_or(part.len());
        let (numbers, title) = part.split_at(title);
        if !title.is_empty() && !title.starts_with(':') && !numbers.ends_with(' ') {
            return None;
        }
        cwes.extend(cwe_list(numbers)?);
    }
    for found in NAMED_CWES.captures_iter(text) {
        cwes.extend(cwe_list(&found[1])?);
    }
    Some(cwes)
}

/// Whether a cell says that its row has no weakness, as a safe one may.
pub(super) fn is_no_cwe(text: &str) -> bool {
    ["0", "cwe-0", "-", "none", "n/a"].iter().any(|word| whole_number(text).eq_ignore_ascii_case(word))
}

/// A target's name is also that of a folder of reports.
pub(super) fn target(name: &str) -> Result<&str> {
    if !name.is_empty() && !name.contains(['/', '\\']) && !name.starts_with('.') {
        return Ok(name);
    }
    Err(Error::new(format!("`{name:.80}` is no name for a target"))
        .hint("write a plain name; if a table's column doesn't name code bases, pass --column target="))
}

/// Reads a line number. 0 stands for none.
pub(super) fn line(text: &str) -> Result<Option<u32>> {
    match line_ranges(text)?[..] {
        [] => Ok(None),
        [(line, None)] => Ok(Some(line)),
        _ => Err(no_line_number(text)),
    }
}

/// Reads lines and ranges, such as `14`, `L14`, `12–15` or `14, 80`. 0 and `n/a` stand for none.
pub(super) fn line_ranges(text: &str) -> Result<Vec<LineRange>> {
    let text = text.trim();
    if text.eq_ignore_ascii_case("n/a") {
        return Ok(Vec::new());
    }
    if could_be_two_lines(text) {
        return Err(Error::new(format!("`{text}` could be one line or two"))
            .hint("write one number without a separator, or two with `;` between them"));
    }
    let mut ranges = line_list(text).ok_or_else(|| no_line_number(text))?;
    ranges.retain(|range| *range != (0, None));
    Ok(ranges.into_iter().map(|(first, last)| (first.max(1), last)).collect())
}

fn no_line_number(text: &str) -> Error {
    Error::new(format!("`{text:.80}` is no line number"))
        .hint("write a whole number or a range, or nothing for the whole file")
}

/// A label in JSON or TOML, typed or quoted.
pub(super) fn label_value<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    label(&as_text(&Value::deserialize(deserializer)?)).map_err(|error| D::Error::custom(error.cause()))
}

/// A line number in JSON or TOML, typed or quoted.
pub(super) fn line_value<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Null => Ok(None),
        value => line(&as_text(&value)).map_err(|error| D::Error::custom(error.cause())),
    }
}

/// One CWE or a list of them in JSON or TOML, typed or quoted.
pub(super) fn cwe_values<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Cwes, D::Error> {
    let values = match Value::deserialize(deserializer)? {
        Value::Null => Vec::new(),
        Value::Array(values) => values,
        value => vec![value],
    };
    let lists: Result<Vec<Cwes>> = values.iter().map(|value| cwes(&as_text(value))).collect();
    Ok(lists.map_err(|error| D::Error::custom(error.cause()))?.iter().flat_map(|list| list.iter().copied()).collect())
}

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned())
}
