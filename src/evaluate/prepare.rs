//! Reads a scanner's reports, and makes them ready for a protocol.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};

use super::case_folder::{CaseFolder, file_of_two_cases};
use super::resolve::{PathProblems, PathReading, labelled_cases};
use super::{Evaluator, bare_names, protocols};
use crate::domain::edition::corrections::corrected;
use crate::domain::finding::Finding;
use crate::domain::key::Answers;
use crate::domain::report::Report;
use crate::domain::rule::{FindingPlace, Rule, RuleSet};
use crate::domain::scan::{Ending, ScannerEvidence, StoredScan};
use crate::domain::scorecard::Notice;
use crate::domain::words::counted_as;
use crate::error::{Error, Result};
use crate::parallel;
use crate::score::matcher::finding_place;
use crate::score::{self, Scan};
use crate::{keys, reports};

/// A scanner's scans as their reports give them: at least one for each target of the key.
#[derive(Debug, Clone)]
pub(crate) struct RawScans {
    scans: Vec<Scan>,
    roots: Vec<Option<String>>,
}

/// Scans that are ready to be scored under one rule.
#[derive(Debug)]
pub(crate) struct Prepared {
    pub(crate) scans: Vec<Scan>,
    /// For each scan, the findings of its shadow rules.
    pub(super) shadows: Vec<Vec<Finding>>,
    pub(super) notices: Vec<Notice>,
}

impl RawScans {
    /// The same scans, holding only the suppressed findings that the rule leaves out.
    pub(super) fn suppressed(mut self, rule: Rule) -> Self {
        for report in self.scans.iter_mut().filter_map(|scan| scan.report.as_mut()) {
            let suppressed = std::mem::take(&mut report.suppressed);
            report.findings = if rule.name == RuleSet::Owasp { Vec::new() } else { suppressed };
            report.passed.clear();
        }
        self
    }
}

impl Prepared {
    /// Takes out the shadow rules' findings, as scans of their own. There are none if no such rule fired.
    pub(super) fn shadow_scans(&mut self) -> Vec<Scan> {
        let shadows = std::mem::take(&mut self.shadows);
        if shadows.iter().all(Vec::is_empty) {
            return Vec::new();
        }
        if self.scans.iter().any(Scan::says_what_was_read) {
            corrected!("shadow-unread-files");
        }
        self.scans.iter().zip(shadows).map(|(scan, findings)| scan.with_some_findings(findings)).collect()
    }
}

impl Evaluator<'_> {
    pub(crate) fn read(&self, scanner: &ScannerEvidence) -> Result<RawScans> {
        let read = |file: &Utf8Path| reports::of_run(file, &self.evidence.setup, false);
        let stored: Vec<&StoredScan> =
            scanner.scans.iter().filter(|scan| self.resolvers.contains_key(&scan.target)).collect();
        let shared = scanner.scans.first().filter(|first| first.facts.shares_report);
        let shared = shared.map(|first| read_scan(first, &self.named, &read)).transpose()?;
        let mut scans = match shared.and_then(|whole| protocols::split_shared_report(&self.key.answers, whole, &stored))
        {
            Some(scans) => scans,
            None => {
                let scans: Vec<Result<Scan>> =
                    parallel::map(stored.iter(), |scan| read_scan(scan, &self.named, &read)).collect();
                scans.into_iter().collect::<Result<_>>()?
            }
        };
        for report in scans.iter_mut().filter_map(|scan| scan.report.as_mut()) {
            drop_skipped_rules(&mut report.findings, &scanner.profile.skip_rules);
        }
        let scanned: BTreeSet<&String> = stored.iter().map(|scan| &scan.target).collect();
        let is_lacking =
            |target: &&String| !scanned.contains(target) && self.key.answers.outline().is_owed(target, &scanned);
        scans.extend(self.resolvers.keys().filter(is_lacking).map(|target| Scan {
            target: target.clone(),
            ending: Ending::NotRun("there is no report for this target".into()),
            ..Scan::default()
        }));
        let roots =
            stored.iter().map(|scan| scan.root.clone()).chain(std::iter::repeat(None)).take(scans.len()).collect();
        Ok(RawScans { scans, roots })
    }

    pub(crate) fn prepare(&self, RawScans { mut scans, roots }: RawScans, rule: Rule) -> Prepared {
        let mut trouble = PathProblems::default();
        let mut shadows = Vec::new();
        let mut unrated = 0;
        for (scan, root) in scans.iter_mut().zip(&roots) {
            let (Some(report), Some(resolver)) = (&mut scan.report, self.resolvers.get(&scan.target)) else {
                shadows.push(Vec::new());
                continue;
            };
            if rule.tables {
                self.tables.apply(report);
            }
            score::apply_quirks(rule.name, report);
            if let Some(least) = rule.min_severity {
                report.findings.retain(|finding| finding.severity.is_none_or(|severity| severity >= least));
                unrated += report.findings.iter().filter(|finding| finding.severity.is_none()).count();
            }
            let prefixes = &self.evidence.setup.settings.matching.paths;
            let paths = PathReading {
                resolver,
                root: root.as_deref(),
                prefixes,
                exact: rule.name == RuleSet::Realvuln,
                cases: labelled_cases(&self.key.answers, &scan.target),
                counts_flows: rule.finding_place == FindingPlace::Flow,
            };
            paths.apply(report, &mut trouble);
            // OWASP's scorer goes by a file's own name alone.
            if let Some(cases) = paths.cases.filter(|_| rule.name != RuleSet::Owasp) {
                trouble.case_folder = trouble.case_folder.or_else(|| CaseFolder::of(report, cases));
                trouble.file_of_two_cases = trouble.file_of_two_cases.or_else(|| file_of_two_cases(report, cases));
            }
            finding_place::apply(rule.finding_place, &mut report.findings);
            reports::mark_skipped_files(report, || self.key.answers.outline().files(&scan.target));
            shadows.push(report.findings.extract_if(.., |finding| finding.shadow).collect());
        }
        let mut notices = trouble.notices();
        notices.extend(super::rule_keys::apply(&self.key.answers, &mut scans));
        notices.extend(scans.iter().find_map(|scan| bare_names::doubt(self.key.answers.entries(&scan.target), scan)));
        notices.extend(super::coverage::lack_of_places(&scans, rule));
        if unrated > 0 {
            let unrated = counted_as(unrated, "finding that has", "findings that have");
            notices.push(Notice::note(format!("--min-severity keeps {unrated} no severity")));
        }
        Prepared { scans, shadows, notices }
    }
}

/// Applies a scanner file's `skip_rules`.
pub(crate) fn drop_skipped_rules(findings: &mut Vec<Finding>, skipped: &BTreeSet<String>) {
    if !skipped.is_empty() {
        findings.retain(|finding| finding.rule.as_deref().is_none_or(|rule| !skipped.contains(rule)));
    }
}

/// Each target's part of a scanner's one report of them all, which only its first scan stores. Empty if the scanner has
/// a report for each scan.
pub(crate) fn shares_of_report(
    answers: &Answers,
    scanner: &ScannerEvidence,
    read_report: &dyn Fn(&Utf8Path) -> Result<Report>,
) -> Result<BTreeMap<String, Report>> {
    let shared = scanner.scans.first().filter(|first| first.facts.shares_report);
    let Some(file) = shared.and_then(|first| first.report.as_deref()) else { return Ok(BTreeMap::new()) };
    let whole = Scan { report: Some(read_report(file)?), ..Scan::default() };
    let scans = protocols::split_shared_report(answers, whole, &Vec::from_iter(&scanner.scans)).unwrap_or_default();
    Ok(scans.into_iter().filter_map(|scan| Some((scan.target, scan.report?))).collect())
}

fn read_scan(
    stored: &StoredScan,
    named: &[Utf8PathBuf],
    read_report: &dyn Fn(&Utf8Path) -> Result<Report>,
) -> Result<Scan> {
    let mut scan = Scan {
        target: stored.target.clone(),
        repeat: stored.repeat.clone(),
        ending: stored.ending.clone(),
        report: None,
        facts: stored.facts.clone(),
    };
    if stored.ending != Ending::Finished {
        return Ok(scan);
    }
    // A timed hunt may end before anything has arrived.
    let read = || stored.report.as_deref().map_or_else(|| Ok(Report::default()), read_report);
    let mut report = match stored.parsed.as_deref().cloned().map_or_else(read, Ok) {
        Ok(report) => report,
        Err(error) if stored.report.as_ref().is_some_and(|report| named.contains(report)) => {
            return Err(stored.report.as_deref().and_then(swapped).unwrap_or(error));
        }
        Err(error) => {
            return Ok(Scan { ending: Ending::Failed(format!("its report is unreadable: {}", error.cause())), ..scan });
        }
    };
    for (finding, seconds) in report.findings.iter_mut().zip(&stored.arrivals) {
        finding.details_mut().arrived = Some(*seconds);
    }
    if report.findings.iter().any(|finding| finding.is_note) {
        corrected!("scanner-notes");
        report.findings.retain(|finding| !finding.is_note);
    }
    if let Some(failure) = &report.failure {
        scan.ending = Ending::Failed(failure.clone());
    }
    // What a failed scan did find is scored; what it didn't is no clean result.
    scan.report = Some(report).filter(|report| report.failure.is_none() || !report.findings.is_empty());
    Ok(scan)
}

/// The error for an answer key in a report's place.
fn swapped(report: &Utf8Path) -> Option<Error> {
    let format = keys::format_of(report)?;
    let error = Error::new(format!("this is an answer key ({format}), not a report; key and report may be swapped"));
    Some(error.file(report).hint("give the key first: sastmark score KEY REPORT..."))
}
