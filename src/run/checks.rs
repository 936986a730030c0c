//! The reasons not to believe a scan.

use std::collections::HashMap;
use std::time::Duration;

use camino::Utf8Path;

use super::prepared::PreparedScanner;
use super::workspace::CommandResult;
use crate::digest;
use crate::domain::report::{ProblemKind, Report};
use crate::domain::source::{SourceFacts, SourceFile};
use crate::domain::words::counted;
use crate::lanes::LaneKind;
use crate::lanes::environment;
use crate::lanes::process::ProcessEnd;
use crate::meter::CallSummary;
use crate::program;
use crate::reports;
use crate::score::identity::RuleAtLine;
use crate::suite::scanner::{ReportOutput, Scanner, languages};

/// Why a scan failed, as a clause about the scanner.
pub(crate) type ScanFailure = String;

/// What shells and interpreters print when a file is not there.
pub(crate) const MISSING_FILE_SIGNS: [&str; 4] = ["No such file", "not found", "No module named", "Cannot find module"];

/// Fails unless the commands ended well, and took at least the scanner's `min_duration`.
pub(super) fn ending(scanner: &Scanner, result: &CommandResult, time_limit: Duration) -> Result<(), ScanFailure> {
    exit(scanner, result, time_limit).and_then(|()| duration(scanner, result))
}

/// Fails unless the commands ended well.
pub(super) fn exit(scanner: &Scanner, result: &CommandResult, time_limit: Duration) -> Result<(), ScanFailure> {
    let signal = |number| signal_hook::low_level::signal_name(number).map_or(format!("signal {number}"), str::to_owned);
    let failure = match &result.end {
        ProcessEnd::Exited(status) if !result.ended_early && scanner.file.ok_exit.contains(status) => {
            return result.unconverted.clone().map_or(Ok(()), Err);
        }
        // A sandbox, a container or a shell passes a signal on as 128 plus its number.
        ProcessEnd::Exited(status @ 129..=159) => {
            format!("crashed with exit status {status} ({})", signal(status - 128))
        }
        ProcessEnd::Exited(status) if result.ended_early => format!("exited with status {status}"),
        ProcessEnd::Exited(status) => {
            format!("exited with status {status}, and `ok_exit` is {:?}", scanner.file.ok_exit)
        }
        ProcessEnd::Signalled(number) => format!("crashed with {}", signal(*number)),
        ProcessEnd::TimedOut => format!("timed out after {}", humantime::format_duration(time_limit)),
        ProcessEnd::OutOfMemory(limit) => format!("ran out of memory (`memory` is {limit})"),
        ProcessEnd::ReportTooLarge => format!("flooded its report (`max_report` is {})", scanner.file.max_report),
        ProcessEnd::NotStarted(cause) => format!("could not be started: {cause}"),
        ProcessEnd::Stopped => "was stopped".to_owned(),
    };
    Err(if result.ended_early { format!("step {} {failure}", result.commands.len()) } else { format!("it {failure}") })
}

/// A failed exit, with the first error that the report gives. Semgrep, for one, names a bad rule only there.
pub(super) fn with_reported_error(failure: ScanFailure, scanner: &Scanner, file: Option<&Utf8Path>) -> ScanFailure {
    let problems = readable_report(scanner, file).map(|report| report.problems).unwrap_or_default();
    let error = problems.iter().find(|problem| problem.kind != ProblemKind::Warning && problem.path.is_none());
    let Some(error) = error else { return failure };
    let redacted = environment::redact(scanner, error.message.clone());
    format!("{failure}; its report says: {:.300}", Vec::from_iter(redacted.split_whitespace()).join(" "))
}

fn duration(scanner: &Scanner, result: &CommandResult) -> Result<(), ScanFailure> {
    match scanner.file.min_duration.filter(|least| result.seen.elapsed < least.0) {
        Some(least) => Err(format!(
            "it ended implausibly fast, after {:.2}s (`min_duration` is {})",
            result.seen.elapsed.as_secs_f64(),
            humantime::format_duration(least.0)
        )),
        None => Ok(()),
    }
}

/// The report, if there is one, it can be read, and it doesn't itself tell of a failure.
pub(super) fn report(scanner: &Scanner, file: Option<&Utf8Path>) -> Result<Report, ScanFailure> {
    let report = readable_report(scanner, file)?;
    if let Some(failure) = &report.failure {
        return Err(format!("its report says that the scan failed: {failure}"));
    }
    match report.work {
        Some(work) if work.completed == 0 => Err(format!("it completed none of its {} questions", work.asked)),
        _ => Ok(report),
    }
}

/// The report, if there is one and it can be read.
pub(super) fn readable_report(scanner: &Scanner, file: Option<&Utf8Path>) -> Result<Report, ScanFailure> {
    let file = file.ok_or_else(|| match scanner.outlet() {
        ReportOutput::InSource(path) => format!("it wrote no report to {path}"),
        _ if scanner.names("{report}") => "it wrote no report".to_owned(),
        _ => r#"it wrote no report; name {report} in the command, or set report = "stdout""#.to_owned(),
    })?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > scanner.file.max_report.0) {
        return Err(format!("it flooded its report (`max_report` is {})", scanner.file.max_report));
    }
    reports::read(file).map_err(|error| format!("its report is unreadable: {}", error.cause()))
}

/// A model scanner that got no answer has judged nothing, whatever its report says.
pub(super) fn calls(calls: &CallSummary, warnings: &mut Vec<String>) -> Result<(), ScanFailure> {
    let CallSummary { asked, answered, unpriced, refused, cut_off, .. } = *calls;
    let refusal = calls.refusal.as_ref().map(|reason| format!("the meter refused a call: {reason}"));
    if calls.missed_replay {
        return Err(refusal.unwrap_or_default());
    }
    if asked > 0 && answered == 0 {
        let cause = refusal.or(calls.complaint.clone()).unwrap_or_else(|| "it hung up".to_owned());
        return Err(format!("it made {} and got no answer ({cause})", counted(asked as usize, "model call")));
    }
    let shortfalls = [(refused, "refused"), (cut_off, "cut off")].into_iter().filter(|(count, _)| *count > 0);
    let shortfalls: Vec<String> = shortfalls.map(|(count, what)| format!("{count} {what}")).collect();
    let advice = if cut_off > 0 { "; a thinking model may need a higher output limit" } else { "" };
    if calls.lacks_a_whole_reply() {
        let causes: Vec<String> = shortfalls.into_iter().chain(refusal).chain(calls.complaint.clone()).collect();
        let causes = if causes.is_empty() { "it hung up".to_owned() } else { causes.join("; ") };
        return Err(format!("its model gave no whole reply ({causes}){advice}"));
    }
    if !shortfalls.is_empty() {
        warnings
            .push(format!("not all of its model's {answered} replies were whole ({}){advice}", shortfalls.join(", ")));
    }
    warnings.extend(refusal);
    if asked == 0 {
        warnings.push("it made no call through the meter".to_owned());
    }
    if let Some(complaint) = &calls.complaint {
        warnings.push(format!("{} of its {asked} model calls failed, such as with {complaint}", asked - answered));
    }
    if unpriced > 0 {
        warnings.push(format!("{unpriced} of its model's replies gave no usage, and are charged their worst case"));
    }
    Ok(())
}

/// The files that a scanner should read: those in its languages, if it declares only known ones.
pub(super) fn offered<'a>(scanner: &Scanner, facts: &'a SourceFacts) -> Option<Vec<&'a SourceFile>> {
    let declared = scanner.file.languages.as_ref().filter(|all| all.iter().all(|it| languages::is_known(it)))?;
    let is_offered = |file: &&SourceFile| languages::of_file(&file.path).is_some_and(|it| declared.contains(it));
    Some(facts.files.iter().filter(is_offered).collect())
}

/// For a scanner that declares no languages: how many files are in the languages of those that it read.
pub(crate) fn offered_like_read(report: &Report, facts: &SourceFacts) -> Option<u64> {
    let read: foldhash::HashSet<&str> =
        report.files.as_ref()?.iter().filter_map(|path| languages::of_file(path)).collect();
    let is_offered = |file: &&SourceFile| languages::of_file(&file.path).is_some_and(|it| read.contains(it));
    Some(facts.files.iter().filter(is_offered).count() as u64)
}

/// How much of the code was read.
#[derive(Debug, Clone, Copy)]
pub(super) struct Coverage {
    pub(crate) files: u64,
    /// Of those files that can be told in the copy.
    pub(crate) bytes: u64,
}

/// `None` where the report doesn't say what was read.
pub(super) fn coverage(
    report: &Report,
    facts: &SourceFacts,
    offered: Option<&[&SourceFile]>,
    root: &Utf8Path,
) -> Result<Option<Coverage>, ScanFailure> {
    let unparsed = report.problems.iter().filter(|problem| problem.kind == ProblemKind::Unparsed);
    let unparsed: std::collections::HashSet<_> =
        unparsed.filter_map(|it| Some(relative(it.path.as_ref()?, root))).collect();
    let read_nothing = |detail: &str| Err(format!("it read no file of the code{detail}"));
    let Some(listed) = &report.files else {
        let is_all =
            offered.is_some_and(|files| !files.is_empty() && files.iter().all(|it| unparsed.contains(&*it.path)));
        return if is_all && report.findings.is_empty() { read_nothing(": none could be parsed") } else { Ok(None) };
    };
    let read: Vec<_> = listed.iter().map(|path| relative(path, root)).filter(|path| !unparsed.contains(path)).collect();
    if read.is_empty() && report.findings.is_empty() && !facts.files.is_empty() {
        return read_nothing(if listed.is_empty() { "" } else { ": none could be parsed" });
    }
    let sizes: HashMap<_, _> = facts.files.iter().map(|file| (&*file.path, file.bytes)).collect();
    Ok(Some(Coverage { files: read.len() as u64, bytes: read.iter().filter_map(|path| sizes.get(path)).sum() }))
}

/// Equal for two reports with the same findings, in any order and wherever the code lay.
pub(super) fn findings_digest(report: &Report, root: &Utf8Path) -> String {
    let within_the_code = |finding| {
        let RuleAtLine(path, line, rule) = RuleAtLine::of(finding);
        RuleAtLine(path.map(|path| relative(path, root)), line, rule)
    };
    let mut findings: Vec<_> = report.findings.iter().map(within_the_code).collect();
    findings.sort_unstable();
    digest::of_json(&findings)
}

fn relative<'a>(path: &'a str, root: &Utf8Path) -> &'a str {
    let path = path.strip_prefix("file://").unwrap_or(path);
    path.strip_prefix(root.as_str()).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path).trim_start_matches("./")
}

/// A failure with the end of the scanner's standard error, and the way out where the lane may be the cause.
pub(super) fn explained(failure: ScanFailure, prepared: &PreparedScanner, result: &CommandResult) -> ScanFailure {
    let redacted = |text| environment::redact(prepared.scanner(), text);
    let Some(stderr) = program::last_lines(&redacted(result.seen.stderr.text())) else { return redacted(failure) };
    let says =
        |signs: &[&str]| prepared.resolved.lane != LaneKind::Local && signs.iter().any(|sign| stderr.contains(sign));
    let advice = if says(&["Read-only file system"]) {
        " (in this lane it can write only to {source}, {scratch} and {report})"
    } else if says(&MISSING_FILE_SIGNS) {
        " (in this lane it sees only its own files; `read` in the scanner file shows it more)"
    } else if says(&["Network is unreachable", "Connection refused", "name resolution"])
        && !prepared.scanner().file.network
    {
        " (in this lane it has no network without `network = true`)"
    } else {
        ""
    };
    format!("{}; its standard error ends: {stderr}{advice}", redacted(failure))
}
