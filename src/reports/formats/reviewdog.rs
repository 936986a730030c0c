//! reviewdog's diagnostic format: one document (rdjson), or one diagnostic on each line (rdjsonl).

use serde::Deserialize;

use super::Format;
use crate::domain::finding::Finding;
use crate::error::Result;
use crate::reports::builder::ReportBuilder;
use crate::reports::interners::Interners;
use crate::reports::lenient::{List, Nullable, Num, OrText, Str};
use crate::reports::record::Record;
use crate::reports::shape::DocumentShape;
use crate::reports::source::Source;

pub(super) struct Reviewdog;

impl Format for Reviewdog {
    fn name(&self) -> &'static str {
        "reviewdog"
    }

    fn description(&self) -> &'static str {
        "reviewdog's rdjson and rdjsonl"
    }

    fn recognises(&self, shape: &DocumentShape) -> bool {
        let is_diagnostic = shape.has_all(&["message", "location.path", "location.range.start.line"])
            && shape.has_only(&[
                "message",
                "location",
                "severity",
                "source",
                "code",
                "suggestions",
                "original_output",
                "related_locations",
            ]);
        is_diagnostic
            || shape.has_all(&["diagnostics[].message", "diagnostics[].location.path"])
            || shape.has("source.name") && shape.has_empty("diagnostics")
            // Protocol Buffers' JSON leaves out an empty list.
            || shape.has("source.name") && shape.has_only(&["source", "severity"])
    }

    fn is_one_record_per_line(&self) -> bool {
        true
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()> {
        let mut json = source.json_stream()?;
        while json.seek_document()? {
            let document: Diagnostic = json.parse()?;
            let listed = document.diagnostics.as_ref().map_or(std::slice::from_ref(&document), |list| list.as_slice());
            for diagnostic in listed.iter().filter(|diagnostic| !diagnostic.is_empty()) {
                let tool = diagnostic.source.0.name.get().or(document.source.0.name.get());
                builder.add_of_tool(diagnostic.record(&document, &source.interners), tool)?;
            }
        }
        Ok(())
    }
}

/// Also the document around a list of them, whose source and severity are their defaults.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Diagnostic {
    message: Str,
    location: Nullable<Place>,
    severity: Str,
    source: OrText<Tool>,
    code: OrText<Code>,
    #[serde(deserialize_with = "present")]
    diagnostics: Option<List<Diagnostic>>,
}

/// Tells a list that is null from one that is missing.
fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<List<Diagnostic>>, D::Error> {
    List::deserialize(deserializer).map(Some)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tool {
    name: Str,
}

impl From<Str> for Tool {
    fn from(name: Str) -> Self {
        Self { name }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Code {
    value: Str,
}

impl From<Str> for Code {
    fn from(value: Str) -> Self {
        Self { value }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Place {
    path: Str,
    range: Nullable<Range>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Range {
    start: Nullable<Point>,
    end: Nullable<Point>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Point {
    line: Num,
}

impl Diagnostic {
    fn is_empty(&self) -> bool {
        [&self.message, &self.location.path, &self.code.0.value].iter().all(|text| text.get().is_none())
    }

    fn record(&self, document: &Self, interners: &Interners) -> Record {
        let place = &self.location;
        Record::Live(Finding {
            rule: interners.text(self.code.0.value.get()),
            location: interners.location(place.path.get(), place.range.start.line, place.range.end.line),
            severity: self.severity.severity().or(document.severity.severity()),
            message: interners.message(self.message.get()),
            ..Finding::default()
        })
    }
}
