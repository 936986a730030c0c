//! What only `hunt` needs: one report may hold the findings of all its challenges.

use foldhash::HashMap;

use crate::domain::finding::Finding;
use crate::domain::hunt::{self, Challenge};
use crate::domain::report::Report;
use crate::domain::scan::StoredScan;
use crate::error::{Error, Result};
use crate::score::Scan;

/// Each finding must name its challenge. `layout` says how to give a report for each challenge instead.
pub(super) fn check_shared_report(challenges: &[Challenge], report: &Report, layout: &str) -> Result<()> {
    let challenge_of = hunt::challenge_of(challenges);
    let Some(at) = report.findings.iter().position(|finding| challenge_of(finding).is_none()) else { return Ok(()) };
    let error = Error::new(format!("it names none of the key's {} challenges", challenges.len()));
    let hint = format!("give each finding its challenge's id as `case`, or as a folder of its path; or {layout}");
    Err(error.place(format!("finding {}", at + 1)).hint(hint))
}

/// Gives each challenge its own findings of one report of them all.
pub(super) fn split_report(mut whole: Scan, stored: &[&StoredScan], challenges: &[Challenge]) -> Vec<Scan> {
    let challenge_of = hunt::challenge_of(challenges);
    let mut by_challenge: HashMap<Option<&str>, [Vec<Finding>; 3]> = HashMap::default();
    if let Some(report) = &mut whole.report {
        for (kind, findings) in
            [&mut report.findings, &mut report.suppressed, &mut report.passed].into_iter().enumerate()
        {
            for finding in findings.drain(..) {
                by_challenge.entry(challenge_of(&finding)).or_default()[kind].push(finding);
            }
        }
    }
    let share = |stored: &&StoredScan| {
        let [findings, suppressed, passed] = by_challenge.get(&Some(&*stored.target)).cloned().unwrap_or_default();
        let report = whole.report.clone().map(|report| Report { findings, suppressed, passed, ..report });
        Scan {
            target: stored.target.clone(),
            report,
            ending: whole.ending.clone(),
            repeat: stored.repeat.clone(),
            facts: stored.facts.clone(),
        }
    };
    stored.iter().map(share).collect()
}
