//! Checkstyle's XML, which many linters write. Only a rule's id may show which of them did.

use super::{Format, golangci};
use crate::domain::finding::{Finding, Severity};
use crate::error::Result;
use crate::reports::builder::ReportBuilder;
use crate::reports::lenient::Num;
use crate::reports::record::Record;
use crate::reports::shape::DocumentShape;
use crate::reports::source::Source;

/// ESLint puts this before the id that its other formats give.
const ESLINT_PREFIX: &str = "eslint.rules.";

pub(super) struct Checkstyle;

impl Format for Checkstyle {
    fn name(&self) -> &'static str {
        "checkstyle-xml"
    }

    fn description(&self) -> &'static str {
        "Checkstyle's XML, from any linter"
    }

    fn recognises(&self, shape: &DocumentShape) -> bool {
        shape.has("<checkstyle>")
    }

    fn read(&self, source: &Source, builder: &mut ReportBuilder) -> Result<()> {
        let interners = &source.interners;
        let root = source.xml(|xml, file| {
            let path = file.attribute("name");
            xml.each_child(&file, |element| match element.name.as_str() {
                "error" => {
                    let message = element.attribute("message").unwrap_or_default();
                    let mut rule = element.attribute("source");
                    if let Some((tool, own_id)) = rule.and_then(|source| known_rule(source, message)) {
                        builder.name_tool(tool);
                        rule = Some(own_id);
                    }
                    let finding = Finding {
                        rule: interners.text(rule),
                        location: interners.location(path, element.number("line"), Num::NONE),
                        severity: element.attribute("severity").and_then(Severity::parse),
                        message: interners.message(Some(message)),
                        ..Finding::default()
                    };
                    builder.add(Record::finding(finding, element.attribute("severity") == Some("ignore")))
                }
                "exception" => builder.add(Record::unparsed(interners.text(path), element.text().unwrap_or_default())),
                _ => Ok(()),
            })
        });
        root.map(drop)
    }
}

/// The scanner that an error shows, and its rule's id as that scanner's own format and its rule table give it.
fn known_rule<'a>(source: &'a str, message: &'a str) -> Option<(&'static str, &'a str)> {
    if let Some(id) = source.strip_prefix(ESLINT_PREFIX) {
        return Some(("ESLint", id));
    }
    golangci::split_gosec_id(source, message).map(|(id, _)| ("golangci-lint", id))
}
