//! Our own plain form for home-made scanners, as JSON Lines, as a JSON list and as CSV.

mod fields;
#[cfg(test)]
mod tests;
mod values;

use serde::Deserialize;
use serde_json::{Map, Value};

use self::fields::Fields;
use super::{Format, semgrep};
use crate::domain::edition::corrections::corrected;
use crate::domain::report::Work;
use crate::domain::words::counted;
use crate::error::{Error, Result};
use crate::input::table::{columns, fold};
use crate::reports::builder::ReportBuilder;
use crate::reports::interners::Interners;
use crate::reports::json::Json;
use crate::reports::lenient::{Nullable, Num, Str};
use crate::reports::record::Record;
use crate::reports::shape::DocumentShape;
use crate::reports::source::Source;

/// Folded names that only an answer key has, in a header and in JSON.
const KEY_COLUMNS: [&str; 8] =
    ["vulnerable", "isvulnerable", "realvulnerability", "label", "truth", "safe", "expected", "chaincompletes"];
pub(super) const KEY_MEMBERS: [&str; 4] = ["acceptablecwes", "cweacceptable", "vulnlines", "groundtruth"];

const FINDING_LISTS: [&str; 4] = ["findings", "results", "issues", "vulnerabilities"];

/// What Code Climate's engines and RFC 7464 put between records.
const RECORD_SEPARATORS: [u8; 2] = [0, 0x1e];

pub(super) struct JsonLines;

impl Format for JsonLines {
    fn name(&self) -> &'static str {
        "jsonl"
    }

    fn description(&self) -> &'static str {
        "plain findings, one JSON object on each line"
    }

    fn is_plain(&self) -> bool {
        true
    }

    fn recognises(&self, shape: &DocumentShape) -> bool {
        describes_findings(shape, "")
            || shape.has("error") && (shape.has("path") || shape.has_only(&["error"]))
            || shape.has("scan") && shape.has_only(&["scan"])
    }

    fn is_one_record_per_line(&self) -> bool {
        true
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()> {
        let mut json = source.json_stream()?;
        let mut skipped_lines = Vec::new();
        while let Some(byte) = json.peek()? {
            if RECORD_SEPARATORS.contains(&byte) {
                corrected!("plain-reports");
                json.skip_byte();
                continue;
            }
            let line = json.position().line;
            let item = if byte == b'{' {
                Item::of(json.parse()?, &source.interners)
            } else {
                json.skip_line().map(|()| Item::Other)?
            };
            match item {
                Item::Other => skipped_lines.push(line),
                item => item.add_to(builder, &source.interners).map_err(|error| error.place(format!("line {line}")))?,
            }
            builder.check_room(skipped_lines.len())?;
        }
        let remark =
            |first| format!("passed over {} with no finding, first line {first}", counted(skipped_lines.len(), "line"));
        builder.add_all(skipped_lines.first().map(|first| Record::remark(None, &remark(first))))
    }
}

pub(super) struct JsonList;

impl Format for JsonList {
    fn name(&self) -> &'static str {
        "plain-json"
    }

    fn description(&self) -> &'static str {
        "plain findings, in a JSON list or under `findings`"
    }

    fn is_plain(&self) -> bool {
        true
    }

    fn recognises(&self, shape: &DocumentShape) -> bool {
        describes_findings(shape, "[].")
            || describes_findings(shape, "findings[].")
            || shape.is_empty_list()
            || shape.has_empty("findings")
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()> {
        let interners = &source.interners;
        source.json(|json| {
            if json.peek()? == Some(b'[') {
                return read_list(json, interners, builder);
            }
            json.object(|json, key| match key {
                "findings" => read_list(json, interners, builder),
                "scan" => Item::Scan(json.parse::<Nullable<Scan>>()?.0).add_to(builder, interners),
                "error" | "errors" => semgrep::read_errors(json, interners, builder),
                _ => json.skip(),
            })
            .map(drop)
        })
    }
}

pub(super) struct Csv;

impl Format for Csv {
    fn name(&self) -> &'static str {
        "plain-csv"
    }

    fn description(&self) -> &'static str {
        "plain findings, one on each row of a CSV file, a workbook or a Markdown table"
    }

    fn is_plain(&self) -> bool {
        true
    }

    fn recognises(&self, shape: &DocumentShape) -> bool {
        let names = shape.columns();
        fields::describe_a_finding(names) && !names.iter().any(|column| KEY_COLUMNS.contains(&column.as_str()))
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()> {
        source.rows(|row| {
            row.check_width()?;
            let cells = row.cells().map(|(name, text)| (name.to_owned(), Value::from(text.replace("\r\n", "\n"))));
            Item::of(cells.collect(), &source.interners).add_to(builder, &source.interners)
        })
    }
}

/// Reads one record of another format that has the plain form's fields.
pub(super) fn add_record(
    members: Map<String, Value>,
    builder: &mut ReportBuilder,
    interners: &Interners,
) -> Result<()> {
    Item::of(members, interners).add_to(builder, interners)
}

/// Whether a line of JSON Lines will be read as a live finding.
pub(crate) fn is_live_finding(line: &str) -> bool {
    let is_live = |item| matches!(item, Item::Finding(Record::Live(_), _));
    serde_json::from_str(line).is_ok_and(|members| is_live(Item::of(members, &Interners::default())))
}

fn describes_findings(shape: &DocumentShape, prefix: &str) -> bool {
    let names = member_names(shape, prefix);
    fields::describe_a_finding(&names)
        && nested_findings(shape, prefix, &names).is_none()
        && !is_a_summary(shape, prefix, &names)
        && !names.iter().any(|name| KEY_MEMBERS.contains(&name.as_str()))
}

/// Whether the names alone fit, which was all that the first release asked.
pub(in crate::reports) fn has_names_of_findings(shape: &DocumentShape, prefix: &str) -> bool {
    fields::describe_a_finding(&member_names(shape, prefix))
}

/// A document with a title, a file's name and many lists, such as MobSF's, is about a whole application.
fn is_a_summary(shape: &DocumentShape, prefix: &str, names: &[String]) -> bool {
    const MIN_LISTS: usize = 5;
    let lists = shape.keys("").filter(|key| shape.has(&format!("{key}[]")));
    let claims_a_flaw = |name: &String| {
        let fields = [columns::LINE, columns::CWE, columns::RULE];
        fields.iter().any(|field| field.fits(name)) || ["severity", "description", "message"].contains(&name.as_str())
    };
    prefix.is_empty() && lists.count() >= MIN_LISTS && !names.iter().any(claims_a_flaw)
}

/// The folded names in the objects at `prefix` and in their `location`.
fn member_names(shape: &DocumentShape, prefix: &str) -> Vec<String> {
    let place = format!("{prefix}location.");
    shape.keys(prefix).chain(shape.keys(&place)).map(fold).collect()
}

/// Where the objects at `prefix` list findings of their own, which makes each a whole document of some other kind.
fn nested_findings<'a>(shape: &'a DocumentShape, prefix: &'a str, names: &[String]) -> Option<&'a str> {
    let has_own_line = names.iter().any(|name| columns::LINE.fits(name));
    let has_own_place = fields::have_a_place(names);
    shape.below(prefix).find_map(|path| {
        let (holder, member) = path.rsplit_once('.').unwrap_or((path, ""));
        let (list, is_list) = holder.strip_suffix("[]").map_or((holder, false), |list| (list, true));
        let is_named_so = FINDING_LISTS.contains(&list.rsplit('.').next()?);
        let is_top_list = is_list && !list.contains('.');
        let holds_findings = is_named_so && (is_top_list || !has_own_line && !member.is_empty());
        let holds_the_places = is_top_list
            && !has_own_place
            && prefix.is_empty()
            && columns::FILE.usual.contains(&fold(member).as_str())
            && !names.iter().any(|name| columns::CWE.fits(name) || name == "severity");
        (holds_findings || holds_the_places).then_some(list)
    })
}

/// Why the JSON objects at `prefix` are not in the plain form.
pub(in crate::reports) fn what_json_lacks(shape: &DocumentShape, prefix: &str) -> String {
    let names = member_names(shape, prefix);
    match nested_findings(shape, prefix, &names) {
        Some(list) => format!("it lists something under `{list}`, but has no mark of a known scanner"),
        None if names.iter().any(|name| KEY_MEMBERS.contains(&name.as_str())) => "these are an answer key's".to_owned(),
        None => what_names_lack(&names).to_owned(),
    }
}

/// Why a table with these folded names is not in the plain form.
pub(in crate::reports) fn what_table_lacks(names: &[String]) -> &'static str {
    if names.iter().any(|name| KEY_COLUMNS.contains(&name.as_str())) {
        return "one of them is a label, which only an answer key has";
    }
    what_names_lack(names)
}

fn what_names_lack(names: &[String]) -> &'static str {
    if fields::have_a_place(names) { "none gives a line, a CWE or a rule" } else { "none gives a file" }
}

fn read_list(json: &mut Json<'_>, interners: &Interners, builder: &mut ReportBuilder) -> Result<()> {
    if !json.records(|members| Item::of(members, interners), |item| item.add_to(builder, interners))? {
        builder.lacks("findings");
    }
    Ok(())
}

/// What a scanner says about the scan as a whole.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Scan {
    tool: Str,
    version: Str,
    asked: Num,
    completed: Num,
    files: Option<Vec<Str>>,
    failure: Str,
}

/// One line, list item or row.
enum Item {
    /// With a remark for each value that made no sense.
    Finding(Record, Vec<Record>),
    Error(Record),
    Scan(Scan),
    Invalid(Error),
    Other,
}

impl Item {
    fn of(mut members: Map<String, Value>, interners: &Interners) -> Self {
        if let Some(scan) = members.remove("scan").filter(Value::is_object) {
            let invalid = |cause| Self::Invalid(Error::new(format!("`scan` is invalid: {cause}")));
            return Scan::deserialize(scan).map_or_else(invalid, Self::Scan);
        }
        let fields = Fields::new(members);
        if let Some(error) = fields.error(interners) {
            return Self::Error(error);
        }
        fields.finding(interners).map_or(Self::Other, |(finding, remarks)| Self::Finding(finding, remarks))
    }

    fn add_to(self, builder: &mut ReportBuilder, interners: &Interners) -> Result<()> {
        match self {
            Self::Finding(finding, remarks) => builder.add_all(remarks.into_iter().chain([finding])),
            Self::Error(error) => builder.add(error),
            Self::Invalid(error) => Err(error),
            Self::Other => {
                builder.add(Record::remark(None, "a record without a path, rule, CWE or title was passed over"))
            }
            Self::Scan(scan) => {
                let report = &mut builder.report;
                report.tool = scan.tool.owned().or(report.tool.take());
                report.version = scan.version.owned().or(report.version.take());
                report.failure = scan.failure.owned().or(report.failure.take());
                if let Some((asked, completed)) = scan.asked.index().zip(scan.completed.index()) {
                    report.work = Some(Work { asked: asked.into(), completed: completed.into() });
                }
                if let Some(files) = scan.files {
                    builder.add_files(files.iter().filter_map(|file| interners.text(file.get())));
                }
                Ok(())
            }
        }
    }
}
