//! Fortify's three outputs: the FPR archive, the FVDL inside it, and the XML report.

mod fvdl;
mod xml_report;

use foldhash::HashSet;

pub(super) use self::fvdl::Fvdl;
pub(super) use self::xml_report::XmlReport;
use super::Format;
use crate::error::Result;
use crate::input::position::Position;
use crate::reports::builder::ReportBuilder;
use crate::reports::shape::DocumentShape;
use crate::reports::source::Source;
use crate::reports::xml::{Element, Xml};

const FINDINGS: &str = "audit.fvdl";
const AUDIT: &str = "audit.xml";

pub(super) struct Fpr;

impl Format for Fpr {
    fn name(&self) -> &'static str {
        "fortify-fpr"
    }

    fn description(&self) -> &'static str {
        "Fortify's FPR archive, with its audit"
    }

    fn recognises(&self, shape: &DocumentShape) -> bool {
        shape.has_member(FINDINGS)
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()> {
        let mut archive = source.archive()?;
        let mut waived = HashSet::default();
        if archive.has(AUDIT) {
            let audit = archive.member(AUDIT)?;
            waived = waived_instances(Xml::new(audit.decoded()?, Position::START))?;
        }
        let findings = archive.member(FINDINGS)?;
        fvdl::read(Xml::new(findings.decoded()?, Position::START), &waived, &source.interners, builder)
    }
}

/// The ids of the findings that an auditor suppressed, or analysed as no issue.
fn waived_instances(mut xml: Xml<'_>) -> Result<HashSet<String>> {
    let mut waived = HashSet::default();
    xml.each_element(|xml, element| {
        if element.name != "Issue" {
            return Ok(());
        }
        let issue = xml.fill(element)?;
        if issue.is_true("suppressed") || is_no_issue(&issue) {
            waived.extend(issue.attribute("instanceId").map(str::to_owned));
        }
        Ok(())
    })?;
    Ok(waived)
}

fn is_no_issue(issue: &Element) -> bool {
    let mut analyses = issue.children("Tag").filter_map(|tag| tag.child_text("Value"));
    analyses.any(|analysis| analysis.eq_ignore_ascii_case("Not an Issue"))
}
