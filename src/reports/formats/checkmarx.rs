//! Checkmarx CxSAST's XML.

use super::Format;
use crate::domain::finding::{Details, Finding, Severity};
use crate::error::Result;
use crate::reports::builder::ReportBuilder;
use crate::reports::cwes;
use crate::reports::interners::{Interners, boxed};
use crate::reports::lenient::Num;
use crate::reports::record::Record;
use crate::reports::shape::DocumentShape;
use crate::reports::source::Source;
use crate::reports::xml::Element;

pub(super) struct Checkmarx;

impl Format for Checkmarx {
    fn name(&self) -> &'static str {
        "checkmarx-xml"
    }

    fn description(&self) -> &'static str {
        "Checkmarx CxSAST (XML report)"
    }

    fn recognises(&self, shape: &DocumentShape) -> bool {
        shape.has("<CxXMLResults>")
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()> {
        let root = source.xml(|xml, query| {
            let shared = of_query(&query, &source.interners);
            while let Some(result) = xml.next_child(&query)? {
                if query.name == "Query" && result.name == "Result" {
                    builder.add(record(&shared, &xml.fill(result)?, &source.interners))?;
                }
            }
            Ok(())
        })?;
        builder.name_tool("Checkmarx CxSAST");
        builder.report.version = root.attribute("CheckmarxVersion").map(str::to_owned);
        builder.file_count = root.number("FilesScanned").index();
        Ok(())
    }
}

/// What all of a query's results share.
fn of_query(query: &Element, interners: &Interners) -> Finding {
    let name = query.attribute("name");
    Finding {
        rule: interners.text(name),
        cwes: interners.cwes(query.attribute("cweId").and_then(cwes::from_number)),
        severity: query.attribute("Severity").and_then(Severity::parse),
        message: interners.message(name.map(|name| name.replace('_', " ")).as_deref()),
        ..Finding::default()
    }
}

/// A result is placed at its source. Its sink, the last node, is kept as a further location.
fn record(shared: &Finding, result: &Element, interners: &Interners) -> Record {
    let location = interners.location(result.attribute("FileName"), result.number("Line"), Num::NONE);
    let step = |node: &Element| {
        let line = node.child_text("Line").map(Num::from).unwrap_or_default();
        interners.location(node.child_text("FileName"), line, Num::NONE)
    };
    let paths = result.children("Path").map(|path| path.children("PathNode").map(step).collect::<Vec<_>>());
    let flows: Vec<_> = paths.filter(|steps| steps.len() > 1).collect();
    let sinks = flows.iter().filter_map(|steps| steps.last()).filter(|sink| **sink != location && sink.path.is_some());
    let details = Details { other_locations: sinks.cloned().collect(), flows, ..Details::default() };
    let severity = result.attribute("Severity").map_or(shared.severity, Severity::parse);
    let finding = Finding { location, severity, details: boxed(details), ..shared.clone() };
    Record::finding(finding, result.is_true("FalsePositive") || result.attribute("state") == Some("1"))
}
