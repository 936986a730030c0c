//! A finding detects a CVE by its place. Whether it also describes the CVE is for a judge to say.

use std::collections::{BTreeMap, BTreeSet};

use super::Evaluator;
use crate::digest;
use crate::domain::Text;
use crate::domain::finding::Finding;
use crate::domain::metric::names::metric;
use crate::domain::population::Pin;
use crate::domain::protocol::Outcome;
use crate::domain::scorecard::{Case, Notice, ScannerScore, Scorecard};
use crate::error::Result;
use crate::score::Scan;
use crate::score::identity::RuleAtLine;
use crate::stats::interval::proportion;
use crate::store::MatchCheck;

/// Of one scanner's matches with one case.
const MAX_CHECKED: usize = 5;
const MAX_MESSAGE_LENGTH: usize = 4000;

/// A finding that matched a case, without its scanner and rule.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MatchedFinding {
    pub(crate) case: Text,
    pub(crate) path: Option<Text>,
    pub(crate) line: Option<u32>,
    pub(crate) message: String,
}

impl MatchedFinding {
    pub(crate) fn id(&self) -> String {
        digest::of_json(&(&self.case, &self.path, self.line, &self.message))
    }
}

/// The matches behind the detections of all scanners.
pub(crate) fn matched_findings(evaluator: &Evaluator, scorecard: &Scorecard) -> Result<BTreeSet<MatchedFinding>> {
    let mut all = BTreeSet::new();
    for scanner in &evaluator.evidence.scanners {
        let Some(score) = scorecard.scanners.iter().find(|score| score.profile.name == scanner.profile.name) else {
            continue;
        };
        let scans = evaluator.prepare(evaluator.read(scanner)?, evaluator.rule).scans;
        all.extend(score.cases.iter().flat_map(|case| matches_of(case, &scans)));
    }
    Ok(all)
}

fn matches_of(case: &Case, scans: &[Scan]) -> Vec<MatchedFinding> {
    let Some(details) = case.fix_details().filter(|_| case.outcome == Outcome::Detected) else { return Vec::new() };
    let is_own =
        |scan: &&Scan| details.pins.iter().any(|own| Pin::VULNERABLE.contains(&own.pin) && own.target == scan.target);
    let is_match = |finding: &&Finding| {
        let mut listed = details.matches.iter().map(|it| RuleAtLine(it.path.as_deref(), it.line, it.rule.as_deref()));
        listed.any(|listed| listed == RuleAtLine::of(finding))
    };
    let matched = |finding: &Finding| MatchedFinding {
        case: case.id.clone(),
        path: finding.location.path.clone(),
        line: finding.location.line,
        message: in_its_own_words(finding),
    };
    let distinct: BTreeSet<_> =
        scans.iter().filter(is_own).flat_map(Scan::findings).filter(is_match).map(matched).collect();
    distinct.into_iter().take(MAX_CHECKED).collect()
}

/// The title and the message: an agent may give either alone.
fn in_its_own_words(finding: &Finding) -> String {
    let title = finding.details().title.as_deref().filter(|title| !finding.message.contains(*title));
    let text = format!("{}\n{}", title.unwrap_or_default(), finding.message);
    text.trim().chars().take(MAX_MESSAGE_LENGTH).collect()
}

/// Adds `described` once a judge has checked some matches. It changes no outcome.
pub(super) fn add_described(evaluator: &Evaluator, scans: &[Scan], score: &mut ScannerScore) -> Result<()> {
    let checks = evaluator.evidence.folder.as_deref().map(MatchCheck::read_all).transpose()?.unwrap_or_default();
    if checks.is_empty() {
        return Ok(());
    }
    // A tie between judges counts against the finding.
    let mut votes: BTreeMap<&str, i32> = BTreeMap::new();
    checks.iter().for_each(|check| *votes.entry(&check.finding).or_default() += if check.describes { 1 } else { -1 });
    let (mut described, mut others, mut unchecked) = (0_u32, Vec::new(), 0);
    for case in &score.cases {
        let answers = Vec::from_iter(matches_of(case, scans).iter().map(|it| votes.get(&*it.id()).map(|sum| *sum > 0)));
        if answers.contains(&Some(true)) {
            described += 1;
        } else if answers.contains(&None) {
            unchecked += 1;
        } else if !answers.is_empty() {
            others.push(&*case.id);
        }
    }
    let checked = described + others.len() as u32;
    if checked == 0 {
        return Ok(());
    }
    let judges = Vec::from_iter(BTreeSet::from_iter(checks.iter().map(|check| check.judge.as_str()))).join(", ");
    let mut text =
        format!("{described} of {checked} checked detections describe their CVE (model-labelled, by {judges})");
    if !others.is_empty() {
        let more = if others.len() > 5 { " and others" } else { "" };
        text += &format!("; only the place is right in {}{more}", others[..others.len().min(5)].join(", "));
    }
    if unchecked > 0 {
        text += &format!("; not checked: {unchecked}");
    }
    score.metrics.entry(metric::DESCRIBED.into()).or_insert(proportion(described.into(), checked.into()));
    score.notices.push(Notice::note(text));
    Ok(())
}
