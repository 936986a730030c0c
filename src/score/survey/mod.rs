//! The `survey` protocol: findings merged into issues across scanners, a sample to judge, and estimates from its verdicts.
//!
//! A partial key uses the same pool for the findings that it doesn't list.

mod estimate;
mod explain;
mod merge;
mod paths;
mod people;
mod recommend;
mod review;
mod sample;
mod scanners;
#[cfg(test)]
mod simulation;
mod summary;
mod unread;
mod verdicts;

use std::collections::BTreeMap;

pub(crate) use self::estimate::Tallies;
pub(super) use self::scanners::score_alone;
use super::{Context, Scan};
use crate::domain::Text;
use crate::domain::family::Family;
use crate::domain::finding::Finding;
use crate::domain::review::{Claim, Judgement, Verdict};
use crate::domain::scan::ScannerProfile;
use crate::domain::source::{FileClass, SourceFacts};
use crate::domain::survey::{Issue, IssueFinding};

/// Indexes of scanners, in order.
type ScannerSet = Vec<usize>;

/// One scanner's part in a pool.
#[derive(Debug)]
pub(crate) struct ScannerScans<'a> {
    pub(crate) profile: &'a ScannerProfile,
    pub(crate) scans: Vec<Scan>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Sampling {
    pub(crate) size: usize,
    pub(crate) all_files: bool,
}

/// Every issue of a run, with its verdict and its place in the sample.
#[derive(Debug)]
pub(crate) struct IssuePool<'a> {
    scanners: &'a [ScannerScans<'a>],
    sources: &'a BTreeMap<String, SourceFacts>,
    all_files: bool,
    /// By target, path and line.
    issues: Vec<MergedIssue<'a>>,
    /// The issues in scope, in the order in which they are drawn.
    draws: Vec<usize>,
    /// The stored verdicts that belong to an issue, each under that issue's claim.
    judgements: Vec<Judgement>,
}

#[derive(Debug)]
struct MergedIssue<'a> {
    /// Names its target, path, line and weakness.
    claim: Claim,
    id: String,
    family: Option<Family>,
    class: FileClass,
    members: Vec<Member<'a>>,
    scanners: ScannerSet,
    is_sampled: bool,
    verdict: Option<Verdict>,
    /// Only models judged it, and the estimates rest on people's verdicts.
    is_set_aside: bool,
}

#[derive(Debug, Clone, Copy)]
struct Member<'a> {
    scanner: usize,
    /// Indexes that scanner's scans, so repeats differ in it.
    scan: usize,
    finding: &'a Finding,
}

impl<'a> IssuePool<'a> {
    pub(crate) fn new(scanners: &'a [ScannerScans<'a>], context: &Context<'a>, sampling: Sampling) -> Self {
        let mut issues = merge::issues(scanners, context);
        let judgements = verdicts::attach(&mut issues, context);
        let all_files = sampling.all_files;
        let mut pool = Self { scanners, sources: context.sources, all_files, issues, draws: Vec::new(), judgements };
        pool.draw(sampling.size, sample::SEED);
        pool.prefer_people();
        pool
    }

    fn covers(&self, class: FileClass) -> bool {
        self.all_files || class == FileClass::Own
    }

    fn name(&self, scanner: usize) -> &'a str {
        &self.scanners[scanner].profile.name
    }

    /// The issues as a result lists them.
    pub(crate) fn listed(&self) -> Vec<Issue> {
        let names: Vec<Text> = self.scanners.iter().map(|scanner| scanner.profile.name.as_str().into()).collect();
        let other = Family::from(OTHER);
        let finding = |member: &Member| IssueFinding {
            scanner: names[member.scanner].clone(),
            rule: member.finding.rule.clone(),
            line: member.finding.location.line,
            cwes: member.finding.cwes.clone(),
        };
        let listed = |issue: &MergedIssue| {
            let mut scanners: Vec<Text> = issue.scanners.iter().map(|scanner| names[*scanner].clone()).collect();
            scanners.sort();
            Issue {
                id: issue.id.clone(),
                target: issue.claim.case.clone(),
                path: issue.claim.path.clone(),
                line: issue.claim.line,
                family: issue.family.as_ref().unwrap_or(&other).clone(),
                class: issue.class,
                scanners,
                findings: issue.members.iter().map(finding).collect(),
                sampled: issue.is_sampled,
                verdict: issue.verdict,
            }
        };
        self.issues.iter().map(listed).collect()
    }

    /// One target's issues.
    fn issues_of(&self, target: &str) -> &[MergedIssue<'a>] {
        let start = self.issues.partition_point(|issue| *issue.claim.case < *target);
        let end = self.issues.partition_point(|issue| *issue.claim.case <= *target);
        &self.issues[start..end]
    }
}

/// The family that is shown for findings that have none.
const OTHER: &str = "other";

impl MergedIssue<'_> {
    fn is_true(&self) -> bool {
        self.verdict.is_some_and(Verdict::is_true)
    }

    /// Whether its verdict enters the estimates.
    fn is_evidence(&self) -> bool {
        self.is_sampled && self.verdict.is_some() && !self.is_set_aside
    }
}
