//! The XML of Fortify's ReportGenerator. It lists only the findings that its template asks for.

use foldhash::HashSet;

use super::is_no_issue;
use crate::domain::finding::{Details, Finding, Location, Severity};
use crate::error::Result;
use crate::reports::builder::ReportBuilder;
use crate::reports::formats::Format;
use crate::reports::interners::{Interners, boxed};
use crate::reports::lenient::Num;
use crate::reports::record::Record;
use crate::reports::shape::DocumentShape;
use crate::reports::source::Source;
use crate::reports::xml::Element;

pub(in crate::reports::formats) struct XmlReport;

impl Format for XmlReport {
    fn name(&self) -> &'static str {
        "fortify-xml"
    }

    fn description(&self) -> &'static str {
        "Fortify's XML report"
    }

    fn recognises(&self, shape: &DocumentShape) -> bool {
        shape.has("<ReportDefinition>")
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()> {
        builder.name_tool("Fortify");
        // Several sections may list one finding.
        let mut listed = HashSet::default();
        let (mut counted_in_chart, mut counted) = (0_u64, 0);
        source.xml_stream()?.each_element(|xml, element| {
            match element.name.as_str() {
                "Chart" => counted_in_chart = 0,
                "GroupingSection" => {
                    counted_in_chart += u64::from(element.number("count").index().unwrap_or_default());
                    counted = counted.max(counted_in_chart);
                }
                "Issue" if element.attribute("iid").is_none_or(|id| listed.insert(id.to_owned())) => {
                    builder.add(record(&xml.fill(element)?, &source.interners))?;
                }
                _ => {}
            }
            Ok(())
        })?;
        let held = builder.finding_count();
        if (held as u64) < counted {
            builder.report.failure = Some(format!(
                "the report's template lists only {held} of the scan's {counted} findings; give the FPR file in its place"
            ));
        }
        Ok(())
    }
}

fn record(issue: &Element, interners: &Interners) -> Record {
    let place = |name: &str| -> Option<Location> {
        let at = issue.at(&[name])?;
        let line = at.child_text("LineStart").map(Num::from).unwrap_or_default();
        Some(interners.location(at.child_text("FilePath").or(at.child_text("FileName")), line, Num::NONE))
    };
    let location = place("Primary").unwrap_or_default();
    let details = Details {
        flows: Vec::from_iter(place("Source").map(|source| vec![source, location.clone()])),
        category: interners.text(issue.child_text("Kingdom")),
        ..Details::default()
    };
    let finding = Finding {
        rule: interners.text(issue.child_text("Category")),
        location,
        severity: issue.child_text("Friority").and_then(Severity::parse),
        message: interners.message(issue.child_text("Abstract")),
        details: boxed(details),
        ..Finding::default()
    };
    Record::finding(finding, is_no_issue(issue))
}
