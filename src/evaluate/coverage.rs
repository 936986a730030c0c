//! How much of its work each scan did: its status, the metric `completion`, and the warnings that go with them.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::domain::metric::Metric;
use crate::domain::metric::names::metric;
use crate::domain::report::{self, ProblemKind, Report, Status};
use crate::domain::rule::{Place, Rule};
use crate::domain::scan::Ending;
use crate::domain::scorecard::{Notice, ScanSummary, ScannerScore};
use crate::domain::words::counted;
use crate::score::Scan;
use crate::stats::interval::proportion;

/// Files that a scan read, and those that it should have read but didn't.
#[derive(Debug, Clone, Copy)]
struct Files {
    read: Option<usize>,
    unread: usize,
}

impl Files {
    fn of(scan: &Scan, report: &Report) -> Self {
        let troubled = report.unread_files();
        let offered = scan.facts.files_offered.map(|offered| offered as usize);
        let read = report
            .files
            .as_ref()
            .map(|files| files.iter().filter(|file| !troubled.contains(file)).collect::<HashSet<_>>().len());
        let skipped = offered.zip(read).map_or(0, |(offered, read)| offered.saturating_sub(read));
        Self { read, unread: troubled.len().max(skipped) }
    }
}

pub(super) fn summary(scan: &Scan) -> ScanSummary {
    let report = scan.report.as_ref();
    let files = report.map(|report| Files::of(scan, report));
    let unread = files.map_or(0, |files| files.unread);
    let (status, reason) = match &scan.ending {
        Ending::Finished if unread > 0 => (Status::Partial, None),
        Ending::Finished => (report.map_or(Status::Failed, Report::status), None),
        Ending::NotCovered(why) => (Status::Complete, Some(format!("not covered: {why}"))),
        Ending::Failed(why) | Ending::NotRun(why) => (Status::Failed, Some(why.clone())),
    };
    ScanSummary {
        target: scan.target.clone(),
        repeat: scan.repeat.clone(),
        status,
        reason,
        format: report.map(|report| report.format.to_owned()).filter(|format| !format.is_empty()),
        tool: report.and_then(|report| report.tool.clone()),
        findings: report.map(|report| report.findings.len()),
        files_read: files.and_then(|files| files.read),
        files_unread: unread,
        facts: scan.facts.clone(),
    }
}

/// Work done over work asked, in the scanner's own units or else in files. Absent where no report says.
pub(super) fn completion(scans: &[Scan], summaries: &[ScanSummary]) -> Metric {
    let (mut done, mut asked) = (0.0, 0.0);
    let (mut measured, mut lost) = (0.0, 0.0);
    for (scan, summary) in scans.iter().zip(summaries) {
        let work =
            scan.report.as_ref().and_then(|report| report.work).map(|work| (work.completed as f64, work.asked as f64));
        let files = summary.files_read.map(|read| (read as f64, (read + summary.files_unread) as f64));
        match work.or(files) {
            Some((completed, all)) => (done, asked, measured) = (done + completed, asked + all, measured + 1.0),
            None if summary.status == Status::Failed => lost += 1.0,
            None => {}
        }
    }
    // A scan that left nothing did none of its work, which is taken to be as much as the others'.
    let mut metric = proportion(done, if measured > 0.0 { (asked + lost * asked / measured).round() } else { 0.0 });
    metric.note = metric.value.is_none().then(|| "coverage unknown".to_owned());
    metric
}

pub(super) fn notices(scans: &[Scan], summaries: &[ScanSummary]) -> Vec<Notice> {
    let mut notices = Vec::new();
    let mut explained = 0;
    for (kind, what) in [
        (ProblemKind::Unparsed, "could not be parsed"),
        (ProblemKind::Timeout, "ran out of time"),
        (ProblemKind::Error, "met an error"),
    ] {
        let mut files = BTreeSet::new();
        let mut others = BTreeSet::new();
        for (at, report) in scans.iter().enumerate().filter_map(|(at, scan)| Some((at, scan.report.as_ref()?))) {
            for problem in report.problems.iter().filter(|problem| problem.kind == kind) {
                let message = problem.message.lines().next().unwrap_or_default();
                match &problem.path {
                    Some(path) => files.insert((path, at)),
                    None => others.insert(message),
                };
            }
        }
        explained += files.len();
        if let Some((first, _)) = files.first() {
            notices.push(format!("{} {what}, such as {first}", files_in_words(files.len(), scans.len())));
        }
        if let Some(first) = others.first() {
            notices
                .push(format!("the scanner reports {} of its own, such as: {first}", counted(others.len(), "problem")));
        }
    }
    let skipped = summaries.iter().map(|summary| summary.files_unread).sum::<usize>().saturating_sub(explained);
    if skipped > 0 {
        notices.push(format!("{} in the scanner's languages went unread", files_in_words(skipped, scans.len())));
    }
    notices.extend(repeats_of_two_tools(summaries));
    notices.into_iter().map(Notice::warning).chain(doubtful_values(scans)).chain(lesser_problems(scans)).collect()
}

/// A folder of several scanners' reports can be taken for one scanner's repeats.
fn repeats_of_two_tools(summaries: &[ScanSummary]) -> Option<String> {
    let mut tool_of: HashMap<&str, &str> = HashMap::default();
    summaries.iter().find_map(|scan| {
        let tool = scan.tool.as_deref()?;
        let first = *tool_of.entry(&scan.target).or_insert(tool);
        (!first.eq_ignore_ascii_case(tool)).then(|| {
            format!(
                "reports of both `{first}` and `{tool}` are averaged as its repeats. \
                 If they are two scanners, give the folder that holds them, or name each file"
            )
        })
    })
}

/// Findings that mostly lack what the rule goes by are a sign of a report that was misread.
pub(super) fn lack_of_places(scans: &[Scan], rule: Rule) -> Option<Notice> {
    let needs_line = match rule.place {
        Place::Keywords => return None,
        Place::Case => false,
        Place::Lines | Place::Change | Place::Push => true,
    };
    let lack = report::lack_of_places(scans.iter().flat_map(Scan::findings), needs_line)?;
    Some(Notice::warning(format!("{lack}, so they can hardly match. `sastmark findings` shows what was read")))
}

/// Lines and CWEs that the reader left out, or may have misread.
fn doubtful_values(scans: &[Scan]) -> Option<Notice> {
    let reports = scans.iter().filter_map(|scan| scan.report.as_ref());
    let doubts: BTreeSet<&String> = reports.flat_map(|report| &report.doubts).collect();
    let (first, values) = (doubts.first()?, counted(doubts.len(), "unclear value"));
    Some(Notice::warning(format!("its reports hold {values} that may change the score, such as: {first}")))
}

/// Other warnings that left nothing undone, such as an unknown severity.
fn lesser_problems(scans: &[Scan]) -> Option<Notice> {
    let lesser = scans.iter().filter_map(|scan| scan.report.as_ref()).flat_map(|report| {
        let warnings = report.problems.iter().filter(|problem| problem.kind == ProblemKind::Warning);
        warnings.filter(|problem| !report.doubts.contains(&problem.message))
    });
    let messages: BTreeSet<&str> = lesser.filter_map(|problem| problem.message.lines().next()).collect();
    let first = messages.first()?;
    Some(Notice::note(format!("its reports hold {}, such as: {first}", counted(messages.len(), "lesser warning"))))
}

fn files_in_words(files: usize, scans: usize) -> String {
    let over = if scans > 1 { " (over all scans)" } else { "" };
    format!("{}{over}", counted(files, "file"))
}

/// A gate on `completion` can't be met by a scanner that doesn't say what it read, which few agents do.
pub(super) fn unknown_completion(score: &ScannerScore) -> Option<Notice> {
    let is_unknown = score.gates.iter().any(|gate| gate.metric == metric::COMPLETION && gate.value.is_none());
    (is_unknown && score.status != Status::Failed).then(|| {
        Notice::note(
            r#"its completion is unknown, since its reports don't say what it read, so that gate is not met. Add "scan": {"files": [...]} to a JSON report, or "scan": {"asked": N, "completed": M} for work of another kind"#,
        )
    })
}
