//! Warnings about reports that earn less than they seem to, or that hold more than they should.

use std::collections::BTreeSet;

use super::Evaluator;
use crate::domain::finding::Finding;
use crate::domain::protocol::Protocol;
use crate::domain::scorecard::Notice;
use crate::score::Scan;
use crate::score::matcher::Matcher;

pub(super) fn warnings(evaluator: &Evaluator, scans: &[Scan]) -> impl Iterator<Item = Notice> {
    let warnings = [too_many_families(evaluator, scans), leaked_secrets(scans), lost_replies(scans)];
    warnings.into_iter().flatten().map(Notice::warning)
}

fn too_many_families(evaluator: &Evaluator, scans: &[Scan]) -> Option<String> {
    let matcher = Matcher::new(evaluator.rule, &evaluator.families);
    let by_family = match evaluator.key.answers.protocol() {
        Protocol::Fixes | Protocol::Pushes => true,
        Protocol::Labelled | Protocol::Baseline | Protocol::Chain | Protocol::Hunt => false,
        // Such a finding becomes an issue like any other, and a judge decides on it.
        Protocol::Survey => return None,
    };
    let is_refused =
        |finding: &&Finding| matcher.names_too_many(finding, by_family) && finding.details().family.is_none();
    let refused: Vec<&Finding> = scans.iter().flat_map(Scan::findings).filter(is_refused).collect();
    if refused.is_empty() {
        return None;
    }
    let rule = refused.iter().filter_map(|finding| finding.rule.as_deref()).min();
    let example = rule.map(|rule| format!(", such as those of the rule {rule}")).unwrap_or_default();
    Some(format!(
        "findings whose CWEs span three or more families get credit in none: {} in all{example}. \
         State the rule's family in the report or in a rule table",
        refused.len()
    ))
}

fn leaked_secrets(scans: &[Scan]) -> Option<String> {
    let names: BTreeSet<&str> =
        scans.iter().flat_map(|scan| &scan.facts.secrets_in_report).map(String::as_str).collect();
    let list = Vec::from_iter(names).join(", ");
    (!list.is_empty())
        .then(|| format!("a report holds the secret in {list}, so don't share the run folder or this result"))
}

fn lost_replies(scans: &[Scan]) -> Option<String> {
    let count = scans.iter().filter(|scan| scan.facts.lost_replies).count();
    let all = scans.len();
    (count > 0).then(|| {
        format!("in {count} of {all} scans some model calls were refused or cut off, so it may have missed flaws")
    })
}
