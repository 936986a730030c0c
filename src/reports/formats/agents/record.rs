//! What agents call the fields of a finding.

use serde_json::Value;

use super::places;
use crate::domain::edition::corrections::corrected;
use crate::input::table::fold;
use crate::reports::weakness_names;

// All names are folded.
const WEAKNESS: [&str; 10] = [
    "category",
    "vulnclass",
    "vulnerability",
    "vulnerabilitytype",
    "vulntype",
    "vulnerabilityname",
    "weakness",
    "issuetype",
    "findingtype",
    "type",
];
const OTHER_CLAIMS: [&str; 6] = ["cwe", "cweid", "cwes", "title", "rule", "ruleid"];
const OWN_PATH: [&str; 4] = ["path", "file", "filename", "filepath"];
const OWN_LINE: [&str; 6] = ["line", "startline", "linestart", "linenumber", "lineno", "lines"];
const OWN_TEXT: [&str; 4] = ["message", "issuetext", "description", "details"];
/// Members in which an agent gives its own second opinion of a finding.
const TRIAGE: [&str; 7] = ["status", "verdict", "triage", "triagestatus", "validation", "validationstatus", "validity"];
const DISMISSALS: [&str; 8] =
    ["invalid", "falsepositive", "fp", "rejected", "dismissed", "notvulnerable", "notexploitable", "refuted"];
/// Codex's priorities, from P0.
const SEVERITIES: [&str; 4] = ["critical", "high", "medium", "low"];

/// A record's members by folded name. Where a name is there twice, the first counts.
type Fields = Vec<(String, Value)>;

pub(super) fn names_a_flaw(names: &[String]) -> bool {
    names.iter().any(|name| WEAKNESS.contains(&name.as_str()) || OTHER_CLAIMS.contains(&name.as_str()))
}

/// Whether a triage status says that the finding is wrong.
pub(in crate::reports) fn is_dismissal(status: &str) -> bool {
    DISMISSALS.contains(&fold(status).as_str())
}

/// Adds what the record says under other names, as the plain form's fields.
pub(in crate::reports) fn add_plain_names(fields: &mut Fields) {
    let mut added = place(fields);
    added.extend(category(fields).map(|name| ("category", name.into())));
    if is_dismissed(fields) {
        added.push(("suppressed", true.into()));
    }
    if first(fields, &OWN_TEXT).is_none() {
        added.extend(first(fields, &["body", "explanation"]).map(|text| ("description", text.clone())));
    }
    if first(fields, &["confidence"]).is_none()
        && let Some(confidence) = first(fields, &["confidencescore"])
    {
        added.push(("confidence", confidence.clone()));
        // Other tools count their priorities differently, and only Codex has both members.
        let priority = first(fields, &["priority"]).filter(|_| first(fields, &["severity"]).is_none());
        let severity = priority.and_then(|priority| SEVERITIES.get(usize::try_from(priority.as_u64()?).ok()?));
        added.extend(severity.map(|severity| ("severity", (*severity).into())));
    }
    if !added.is_empty() {
        corrected!("agent-reports");
        fields.splice(..0, added.into_iter().map(|(name, value)| (name.to_owned(), value)));
    }
}

fn first<'a>(fields: &'a Fields, names: &[&str]) -> Option<&'a Value> {
    fields.iter().find(|(name, _)| names.contains(&name.as_str())).map(|(_, value)| value)
}

/// The nested place, for a record that has none of its own.
fn place(fields: &Fields) -> Vec<(&'static str, Value)> {
    let has_path = first(fields, &OWN_PATH).is_some();
    if has_path && first(fields, &OWN_LINE).is_some() {
        return Vec::new();
    }
    let mut added = Vec::new();
    // A location that is text is the plain form's own.
    let nested = fields.iter().filter(|(name, value)| name != "location" || !value.is_string());
    let mut lines = first(fields, &["linerange", "linenumbers", "range"]).and_then(places::lines);
    let own_path = first(fields, &OWN_PATH).and_then(Value::as_str);
    let places = places::all(nested.map(|(name, value)| (name, value)));
    if let Some(place) = places.iter().find(|place| own_path.is_none_or(|own| own == place.path)) {
        added.push(("path", place.path.into()));
        lines = place.line.map(|line| (line, place.end_line)).or(lines);
    } else if !has_path {
        added.extend(first(fields, &["absolutefilepath", "relativepath"]).map(|path| ("path", path.clone())));
    }
    if let Some((line, end_line)) = lines {
        added.push(("line", line.into()));
        added.extend(end_line.map(|line| ("endline", line.into())));
    }
    added
}

/// The member that names the weakness, unless the plain form reads that one anyway.
fn category(fields: &Fields) -> Option<&str> {
    let (plain_names, other_names) = WEAKNESS.split_at(2);
    first(fields, other_names)?;
    let text = |name: &&str| first(fields, &[*name])?.as_str();
    let is_known = |text: &&str| weakness_names::in_title(text).is_some();
    if plain_names.iter().filter_map(text).any(|own| is_known(&own)) {
        return None;
    }
    other_names.iter().filter_map(text).find(is_known)
}

fn is_dismissed(fields: &Fields) -> bool {
    fields.iter().any(|(name, value)| match name.as_str() {
        "valid" | "isvalid" => *value == false,
        "falsepositive" | "isfalsepositive" => *value == true,
        name => TRIAGE.contains(&name) && value.as_str().or(value["status"].as_str()).is_some_and(is_dismissal),
    })
}
