//! Veracode's static findings: the detailed XML report, the JSON of its findings API, and that of a pipeline scan.

use serde::Deserialize;

use super::Format;
use crate::domain::finding::{Finding, Severity};
use crate::error::Result;
use crate::reports::builder::ReportBuilder;
use crate::reports::cwes::{self, CweField};
use crate::reports::interners::Interners;
use crate::reports::json::Json;
use crate::reports::lenient::{Nullable, Num, Str};
use crate::reports::record::Record;
use crate::reports::shape::DocumentShape;
use crate::reports::source::Source;
use crate::reports::xml::Element;

pub(super) struct VeracodeXml;

impl Format for VeracodeXml {
    fn name(&self) -> &'static str {
        "veracode-xml"
    }

    fn description(&self) -> &'static str {
        "Veracode's detailed report"
    }

    fn recognises(&self, shape: &DocumentShape) -> bool {
        shape.has("<detailedreport>")
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()> {
        builder.name_tool("Veracode");
        source.xml_stream()?.each_element(|xml, element| match element.name.as_str() {
            "staticflaws" => xml.each_child(&element, |flaw| builder.add(of_flaw(&flaw, &source.interners))),
            _ => Ok(()),
        })
    }
}

fn of_flaw(flaw: &Element, interners: &Interners) -> Record {
    let folder = flaw.attribute("sourcefilepath").unwrap_or_default();
    let separator = if folder.is_empty() || folder.ends_with(['/', '\\']) { "" } else { "/" };
    let path = flaw.attribute("sourcefile").map(|name| format!("{folder}{separator}{name}"));
    let finding = Finding {
        rule: interners.text(flaw.attribute("categoryname")),
        location: interners.location(path.as_deref(), flaw.number("line"), Num::NONE),
        cwes: interners.cwes(flaw.attribute("cweid").and_then(cwes::from_number)),
        severity: severity(flaw.number("severity")),
        message: interners.message(flaw.attribute("description")),
        ..Finding::default()
    };
    let says = |name: &str, word: &str| flaw.attribute(name).is_some_and(|value| value.eq_ignore_ascii_case(word));
    Record::finding(finding, says("remediation_status", "fixed") || says("mitigation_status", "accepted"))
}

/// Veracode rates a finding from 0 to 5.
fn severity(rating: Num) -> Option<Severity> {
    Some(match rating.index()? {
        0 => Severity::Info,
        1 | 2 => Severity::Low,
        3 => Severity::Medium,
        4 => Severity::High,
        _ => Severity::Critical,
    })
}

pub(super) struct VeracodeJson;

impl Format for VeracodeJson {
    fn name(&self) -> &'static str {
        "veracode-json"
    }

    fn description(&self) -> &'static str {
        "Veracode's findings API and pipeline scan"
    }

    fn recognises(&self, shape: &DocumentShape) -> bool {
        shape.has_any(&["findings[].finding_details", "_embedded.findings[].finding_details"])
            || shape.has("findings[].files.source_file")
            || shape.has_all(&["scan_id", "scan_status", "findings"])
            || shape.has_all(&["_links", "page.total_elements"]) && shape.has_only(&["_links", "page"])
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()> {
        builder.name_tool("Veracode");
        let (mut held, mut page, mut status) = (0, Nullable::<Page>::default(), Str::default());
        let mut read_findings = |json: &mut Json<'_>| {
            let keep = |record: Option<Record>| {
                held += 1;
                builder.add_all(record)
            };
            json.records(|found: Found| found.record(&source.interners), keep).map(drop)
        };
        source.json_object(|json, key| match key {
            "findings" => read_findings(json),
            "_embedded" => json.member("findings", &mut read_findings),
            "page" => json.store(&mut page),
            "scan_status" => json.store(&mut status),
            _ => json.skip(),
        })?;
        if status.get().is_some() && !status.is("success") {
            builder.claim_failure("the report says that the scan failed");
        }
        builder.check_whole_export(held, page.total_elements);
        Ok(())
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Page {
    total_elements: Num,
}

/// The API fills the first four members, and a pipeline scan the others.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Found {
    scan_type: Str,
    description: Str,
    finding_status: Nullable<FindingStatus>,
    finding_details: Nullable<FindingDetails>,
    issue_type: Str,
    display_text: Str,
    severity: Num,
    cwe_id: CweField,
    files: Nullable<Files>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FindingStatus {
    status: Str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FindingDetails {
    severity: Num,
    cwe: CweField,
    file_path: Str,
    file_line_number: Num,
    finding_category: Nullable<Category>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Category {
    name: Str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Files {
    source_file: Nullable<SourceFile>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SourceFile {
    file: Str,
    line: Num,
}

impl Found {
    /// `None` for the findings of dynamic, manual and dependency scans.
    fn record(&self, interners: &Interners) -> Option<Record> {
        if self.scan_type.get().is_some() && !self.scan_type.is("static") {
            return None;
        }
        let (details, file) = (&self.finding_details, &self.files.source_file);
        let location = match details.file_path.get() {
            Some(path) => interners.location(Some(path), details.file_line_number, Num::NONE),
            None => interners.location(file.file.get(), file.line, Num::NONE),
        };
        let finding = Finding {
            rule: interners.text(details.finding_category.name.get().or(self.issue_type.get())),
            location,
            cwes: interners.cwes(details.cwe.0.iter().chain(&self.cwe_id.0).copied()),
            severity: severity(details.severity).or(severity(self.severity)),
            message: interners.message(self.description.get().or(self.display_text.get())),
            ..Finding::default()
        };
        Some(Record::finding(finding, self.finding_status.status.is("closed")))
    }
}
