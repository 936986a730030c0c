//! The fields of a plain finding, under the names that people give them.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::values::{decimal, doubt_of_json_list, left_out, listed_lines};
use crate::domain::cwe::Cwe;
use crate::domain::edition::corrections::corrected;
use crate::domain::finding::{CweSource, Details, Finding, Location, Severity};
use crate::input::cells::{LineRange, line_range, phrases, split_place};
use crate::input::table::{columns, fold};
use crate::reports::cwes::CweField;
use crate::reports::formats::agents;
use crate::reports::interners::{Interners, boxed};
use crate::reports::lenient::{self, confidence};
use crate::reports::record::Record;

/// Folded names of one field, ours first.
type Names = &'static [&'static str];

const RULE: Names = columns::RULE.usual;
const PATH: Names = &["path", "file", "filename", "filepath", "location"];
/// Unlike in a key, `lines` comes last: beside a finding's own line, it is the region around it.
const LINE: Names = &["line", "startline", "linestart", "linenumber", "lineno", "lines"];
const END_LINE: Names = columns::END_LINE.usual;
const CWE: Names = columns::CWE.usual;
const TITLE: Names = &["title"];
const MESSAGE: Names = &["message", "issuetext"];
const DESCRIPTION: Names = &["description", "details"];
const SEVERITY: Names = &["severity", "issueseverity"];
const CATEGORY: Names = &["category", "vulnclass"];
const SNIPPET: Names = &["snippet", "codesnippet"];
const FAMILY: Names = &["family"];
const CASE: Names = &["case", "testcasekey"];

/// A status with which a record is no longer, or never was, a live finding.
const NOT_LIVE: Names = &[
    "fixed",
    "resolved",
    "closed",
    "dismissed",
    "ignored",
    "suppressed",
    "falsepositive",
    "notexploitable",
    "notanissue",
    "intentional",
];
/// Where such a status stands. Coverity calls it `classification`, and Fortify `analysis`.
const STATUS: Names = &["status", "state", "resultstate", "resolution", "classification", "analysis"];

/// Members that the first release did not read.
const ONCE_IGNORED: Names = &["cwenumber", "messageid", "falsepositive", "isfalsepositive"];

/// `location` says less than `file` does, and the others hold no single path.
const KEEP_THEIR_NAMES: Names = &["location", "locations", "files"];

/// Gives a field's own name to a column that holds it under a rarer one, such as `Affected File`.
fn with_usual_names(names: &mut [&mut String]) {
    for field in [columns::FILE, columns::LINE, columns::END_LINE, columns::CWE] {
        if names.iter().any(|name| field.usual.contains(&name.as_str())) {
            continue;
        }
        let mut fitting: Vec<_> =
            names.iter_mut().filter(|name| !KEEP_THEIR_NAMES.contains(&name.as_str()) && field.fits(name)).collect();
        // Of a source and a sink, the finding stands at the sink.
        fitting.sort_by_key(|name| !name.starts_with("sink"));
        if let Some(name) = fitting.first_mut() {
            corrected!("plain-reports");
            field.usual[0].clone_into(name);
        }
    }
}

/// Whether records with these folded names say where they are.
pub(super) fn have_a_place(names: &[String]) -> bool {
    names.iter().any(|name| columns::FILE.fits(name) && !KEEP_THEIR_NAMES[1..].contains(&name.as_str()))
}

/// Whether records with these folded names are findings: they have a place, or a title, and say something of it.
pub(super) fn describe_a_finding(names: &[String]) -> bool {
    let mut names = names.to_vec();
    with_usual_names(&mut Vec::from_iter(&mut names));
    let has_any = |fields: &[Names]| names.iter().any(|name| fields.iter().any(|field| field.contains(&name.as_str())));
    has_any(&[&PATH[..4], CASE]) && has_any(&[RULE, LINE, CWE, TITLE, FAMILY, SEVERITY])
        || has_any(&[PATH]) && has_any(&[RULE, CWE, FAMILY])
        || has_any(&[TITLE]) && has_any(&[DESCRIPTION, CWE, SEVERITY, CATEGORY])
        || names[..] == *TITLE
}

/// By folded name, without the blank ones.
pub(super) struct Fields(Vec<(String, Value)>);

impl Fields {
    /// The members of a `location` object count as the record's own, at any depth.
    pub(super) fn new(members: Map<String, Value>) -> Self {
        let mut fields = Vec::new();
        for (name, value) in members {
            match value {
                Value::Object(place) if name == "location" => add_nested("", place, &mut fields),
                Value::Object(place) if ["start", "end", "range", "region"].contains(&name.as_str()) => {
                    corrected!("plain-reports");
                    add_nested(&name, place, &mut fields);
                }
                value => fields.push((fold(&name), value)),
            }
        }
        fields.retain(|(_, value)| !value.is_null() && value.as_str().is_none_or(|text| !text.trim().is_empty()));
        with_usual_names(&mut Vec::from_iter(fields.iter_mut().map(|(name, _)| name)));
        if fields.iter().any(|(name, _)| ONCE_IGNORED.contains(&name.as_str())) {
            corrected!("plain-reports");
        }
        agents::add_plain_names(&mut fields);
        Self(fields)
    }

    fn value(&self, names: &[&str]) -> Option<&Value> {
        names.iter().find_map(|name| self.0.iter().find(|(known, _)| known == name)).map(|(_, value)| value)
    }

    /// Of a list, the first item's; of an object, its id, name or beginning.
    fn text(&self, names: &[&str]) -> Option<Cow<'_, str>> {
        let value = self.value(names)?;
        let inner = value.get(0).or_else(|| ["id", "name", "begin"].iter().find_map(|key| value.get(key)));
        Some(match inner.unwrap_or(value) {
            Value::String(text) => Cow::Borrowed(text.trim()),
            other => Cow::Owned(other.to_string()),
        })
    }

    fn flag(&self, names: Names) -> Option<bool> {
        match self.text(names)?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "y" | "1" => Some(true),
            "false" | "no" | "n" | "0" => Some(false),
            _ => None,
        }
    }

    pub(super) fn error(&self, interners: &Interners) -> Option<Record> {
        let message = self.text(&["error"]).filter(|_| self.flag(&["error"]) != Some(false))?;
        Some(Record::error(interners.text(self.text(PATH).as_deref()), "", &message))
    }

    /// The finding, with a remark for each value that made no sense. `None` where nothing names one.
    pub(super) fn finding(&self, interners: &Interners) -> Option<(Record, Vec<Record>)> {
        let text = |names: Names| interners.text(self.text(names).as_deref());
        let mut remarks = Vec::new();
        let mut places = self.locations(interners, &mut remarks).into_iter();
        let location = places.next().unwrap_or_default();
        let cwes = self.cwes(&mut remarks);
        let parts: Vec<_> = [MESSAGE, DESCRIPTION].into_iter().filter_map(|names| self.text(names)).collect();
        let source = self.value(&["cwesource"]).and_then(|source| CweSource::deserialize(source).ok());
        let finding = Finding {
            // Pylint names its rule `symbol`.
            rule: text(RULE).or_else(|| self.value(&["messageid"]).and_then(|_| text(&["symbol"]))),
            location,
            cwe_source: source.filter(|_| !cwes.is_empty()),
            cwes: interners.cwes(cwes),
            severity: self.parsed(SEVERITY, Severity::parse, &mut remarks),
            confidence: self.text(&["confidence"]).and_then(|word| confidence(&word)),
            message: interners.message(Some(&parts.join("\n"))),
            shadow: self.flag(&["shadow"]) == Some(true),
            details: boxed(Details {
                other_locations: places.collect(),
                title: text(TITLE),
                category: text(CATEGORY),
                family: text(FAMILY),
                function: text(&["function", "functionname"]),
                code: interners.keeps_code.then(|| interners.code(self.text(SNIPPET).as_deref())).flatten(),
                case_key: text(CASE),
                score: self.parsed(&["score"], decimal, &mut remarks).or_else(|| decimal(&self.text(&["confidence"])?)),
                ..Details::default()
            }),
            ..Finding::default()
        };
        if [PATH, RULE, TITLE, CASE].into_iter().all(|names| self.value(names).is_none()) && finding.cwes.is_empty() {
            return None;
        }
        let record = match self.flag(&["vulnerable", "isvulnerable"]) {
            Some(false) => Record::Passed(finding),
            _ => Record::finding(finding, self.is_waived()),
        };
        Some((record, remarks))
    }

    fn is_waived(&self) -> bool {
        let says_so = |name: &&'static str| {
            let word = self.0.iter().find(|(known, _)| known == name).and_then(|(_, value)| value.as_str());
            word.filter(|word| phrases(word).next().is_some_and(|phrase| NOT_LIVE.contains(&phrase.as_str())))
                .inspect(|_| corrected!("plain-reports"))
                .is_some()
        };
        self.flag(&["suppressed", "falsepositive", "isfalsepositive"]) == Some(true) || STATUS.iter().any(says_so)
    }

    fn cwes(&self, remarks: &mut Vec<Record>) -> Vec<Cwe> {
        let Some(value) = self.value(CWE) else {
            let unknown = self.0.iter().map(|(name, _)| name).find(|name| name.contains("cwe") && *name != "cwesource");
            let remark = |name: &String| Record::remark(None, &format!("`{name:.40}` is not read; name it `cwe`"));
            remarks.extend(unknown.map(remark));
            return Vec::new();
        };
        let cwes = CweField::deserialize(value).unwrap_or_default().0;
        if cwes.is_empty() {
            let text = self.text(CWE).filter(|text| !["0", "[]"].contains(&&**text));
            remarks.extend(text.map(|text| left_out(&text, "cwe")));
        }
        cwes
    }

    /// One for each line that is listed, and at least one. A path may end in its lines, as in `app.py:12` or
    /// `app.py#L12`, and a member for the line outranks those.
    fn locations(&self, interners: &Interners, remarks: &mut Vec<Record>) -> Vec<Location> {
        let place = self.text(PATH);
        let (path, after_path) = place.as_deref().map(split_place).unzip();
        let after_path = after_path.flatten();
        let mut ranges = self.lines(remarks);
        // The first release split only `path:lines`, and only without a member for the line.
        let was_split =
            |(path, lines): (&str, &str)| ranges.is_empty() && place.as_deref() == Some(&format!("{path}:{lines}"));
        if !path.zip(after_path).is_none_or(was_split) {
            corrected!("plain-reports");
        }
        let end_line = self.parsed(END_LINE, line_range, remarks);
        if let Some(((_, last), (end, _))) = ranges.first_mut().zip(end_line) {
            *last = Some(end);
        }
        if ranges.is_empty() {
            ranges = after_path.and_then(|text| listed_lines(text, remarks)).unwrap_or_default();
        }
        if ranges.is_empty() {
            return vec![Location { path: interners.text(path), ..Location::default() }];
        }
        let location = |range: LineRange| {
            let (line, end_line) = lenient::of_range(range);
            interners.location(path, line, end_line)
        };
        ranges.into_iter().map(location).collect()
    }

    /// The lines in the member for them. Where `line` holds the code, another member holds the number.
    fn lines(&self, remarks: &mut Vec<Record>) -> Vec<LineRange> {
        for name in LINE.chunks(1) {
            if let Some(ranges) = self.text(name).and_then(|text| listed_lines(&text, remarks)) {
                if self.value(name) != self.value(LINE) {
                    corrected!("plain-reports");
                }
                remarks.extend(self.value(name).and_then(doubt_of_json_list));
                return ranges;
            }
        }
        remarks.extend(self.text(LINE).map(|text| left_out(&text, "line")));
        Vec::new()
    }

    fn parsed<T>(&self, names: Names, parse: impl Fn(&str) -> Option<T>, remarks: &mut Vec<Record>) -> Option<T> {
        let text = self.text(names)?;
        let value = parse(&text);
        if value.is_none() {
            remarks.push(Record::remark(None, &format!("`{text:.40}` is no {}, and was left out", names[0])));
        }
        value
    }
}

/// Adds an object's members under their joined names, such as `rangestartline`.
fn add_nested(prefix: &str, members: Map<String, Value>, fields: &mut Vec<(String, Value)>) {
    const MAX_NAME_LENGTH: usize = 64;
    for (name, value) in members {
        let name = format!("{prefix}{}", fold(&name));
        match value {
            Value::Object(inner) if name.len() < MAX_NAME_LENGTH => {
                corrected!("plain-reports");
                add_nested(&name, inner, fields);
            }
            value => fields.push((name, value)),
        }
    }
}
