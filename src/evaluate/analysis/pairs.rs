//! For each pair of scanners: what each alone finds, and the score of the two together.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::Subject;
use crate::domain::Text;
use crate::domain::analysis::ScannerOverlap;
use crate::domain::report::{Report, ScanProblem};
use crate::domain::scan::ScannerProfile;
use crate::parallel;
use crate::score::identity::cwes_at_region;
use crate::score::{Scan, score};

/// Pairs are made of the best this many scanners.
const MAX_PAIRED: usize = 8;

pub(super) fn join(subjects: &[Subject]) -> Vec<ScannerOverlap> {
    let value = |subject: &Subject| subject.value(subject.score).unwrap_or(f64::NEG_INFINITY);
    let mut best: Vec<&Subject> = subjects.iter().collect();
    best.sort_by(|a, b| value(b).total_cmp(&value(a)));
    best.truncate(MAX_PAIRED);
    let pairs: Vec<_> = best
        .iter()
        .enumerate()
        .flat_map(|(at, first)| best[at + 1..].iter().map(move |second| (*first, *second)))
        .collect();
    parallel::map(pairs.iter(), |(first, second)| pair(first, second)).collect()
}

fn pair(first: &Subject, second: &Subject) -> ScannerOverlap {
    let found = |subject: &Subject| -> BTreeSet<Text> {
        let cases = subject.score.cases.iter().filter(|case| case.outcome.is_vulnerable() && case.outcome.is_right());
        cases.map(|case| case.id.clone()).collect()
    };
    let (ours, theirs) = (found(first), found(second));
    let evaluator = first.evaluator;
    let (scans, profile) = (joined(&first.scans, &second.scans), ScannerProfile::default());
    let union = score(&evaluator.key.answers, &scans, &evaluator.context(evaluator.rule, &profile));
    ScannerOverlap {
        first: first.score.profile.name.clone(),
        second: second.score.profile.name.clone(),
        only_first: ours.difference(&theirs).cloned().collect(),
        only_second: theirs.difference(&ours).cloned().collect(),
        both: ours.intersection(&theirs).count(),
        union: first.headline(&union),
    }
}

/// Joins each target's repeats in turn. Where one scanner has fewer, they are used again.
fn joined(first: &[Scan], second: &[Scan]) -> Vec<Scan> {
    let mut by_target: BTreeMap<&str, [Vec<&Scan>; 2]> = BTreeMap::new();
    for (side, scans) in [first, second].into_iter().enumerate() {
        for scan in scans.iter().filter(|scan| scan.report.is_some()) {
            by_target.entry(&scan.target).or_default()[side].push(scan);
        }
    }
    let mut scans: Vec<Scan> =
        first.iter().filter(|scan| !by_target.contains_key(scan.target.as_str())).cloned().collect();
    for [ours, theirs] in by_target.values() {
        let (more, fewer) = if ours.len() >= theirs.len() { (ours, theirs) } else { (theirs, ours) };
        for (at, scan) in more.iter().enumerate() {
            scans.push(match fewer.get(at % fewer.len().max(1)) {
                Some(other) => joined_scan(scan, other),
                None => (*scan).clone(),
            });
        }
    }
    scans
}

/// The findings of both. A file is unread only if neither read it.
fn joined_scan(first: &Scan, second: &Scan) -> Scan {
    let own: HashSet<_> = first.findings().iter().map(cwes_at_region).collect();
    let new = second.findings().iter().filter(|finding| !own.contains(&cwes_at_region(finding)));
    let mut scan = first.with_findings(first.findings().iter().chain(new).cloned().collect());
    if let (Some(joined), Some(first), Some(second)) = (&mut scan.report, &first.report, &second.report) {
        let files = first.files_with_flagged().zip(second.files_with_flagged());
        joined.files = files.map(|(ours, theirs)| ours.chain(theirs).cloned().collect());
        joined.problems =
            [problems_in_files_unread_by(first, second), problems_in_files_unread_by(second, first)].concat();
    }
    scan
}

fn problems_in_files_unread_by(report: &Report, other: &Report) -> Vec<ScanProblem> {
    let failed_on = other.unread_files();
    let listed: Option<HashSet<&Text>> = other.files_with_flagged().map(HashSet::from_iter);
    let is_unread =
        |path: &Text| failed_on.contains(path) || listed.as_ref().is_some_and(|files| !files.contains(path));
    report.problems.iter().filter(|problem| problem.path.as_ref().is_some_and(is_unread)).cloned().collect()
}
