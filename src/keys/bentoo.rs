//! bentoo's `truth.sarif`: a result of kind `fail` is vulnerable, and one of kind `pass` is safe.

use std::collections::BTreeSet;

use super::report::entry;
use super::target_keys::TargetKeyBuilder;
use super::{Document, KeyFormat};
use crate::domain::entry::{Entry, Truth};
use crate::domain::key::Answers;
use crate::error::Result;

pub(super) struct Bentoo;

impl KeyFormat for Bentoo {
    fn name(&self) -> &'static str {
        "bentoo"
    }

    fn description(&self) -> &'static str {
        "bentoo's truth.sarif: results of kind fail or pass, with CWEs as rule ids"
    }

    /// Every result has a CWE for its rule, and some state their kind.
    fn claims(&self, document: &Document) -> bool {
        let rules: Vec<&str> = values(&document.text, "\"ruleId\"").collect();
        let mut kinds = values(&document.text, "\"kind\"")
            .filter(|kind| kind.starts_with("\"fail\"") || kind.starts_with("\"pass\""));
        !rules.is_empty() && rules.iter().all(|rule| rule.starts_with("\"CWE-")) && kinds.next().is_some()
    }

    fn read(&self, document: &Document) -> Result<Answers> {
        let report = document.report()?;
        let vulnerable = report.findings.iter().map(|result| (result, Truth::Vulnerable));
        let results: Vec<_> = vulnerable.chain(report.passed.iter().map(|result| (result, Truth::Safe))).collect();
        // The messages are ids, such as a CVE's, in keys that have any.
        let is_id = |message: &&str| !message.is_empty() && !message.contains(char::is_whitespace);
        let ids: BTreeSet<&str> = results.iter().map(|(result, _)| &*result.message).filter(is_id).collect();
        let mut target_key = TargetKeyBuilder::default();
        for (number, (result, truth)) in (1..).zip(&results) {
            if ids.len() == results.len() {
                target_key.add(Entry { id: result.message.clone(), ..entry(result, *truth) }, "result", number)?;
            } else {
                target_key.add_unnamed(entry(result, *truth))?;
            }
        }
        Ok(Answers::Baseline(vec![target_key.finish()]))
    }
}

/// The text from each value of a JSON field on.
fn values<'a>(text: &'a str, field: &'a str) -> impl Iterator<Item = &'a str> {
    text.match_indices(field)
        .filter_map(move |(at, _)| Some(text[at + field.len()..].trim_start().strip_prefix(':')?.trim_start()))
}
