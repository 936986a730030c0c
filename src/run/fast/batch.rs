//! Scans a batch of files with one start of the scanner, and with more where one file spoils it.

use std::sync::OnceLock;

use super::layout;
use super::spool::{ScanFile, Spool};
use super::{anchors, split};
use crate::domain::report::{ProblemKind, Report, ScanProblem};
use crate::domain::source::{SourceFacts, SourceFile};
use crate::error::Result;
use crate::lanes::process::ProcessEnd;
use crate::run::checks::{self, ScanFailure};
use crate::run::prepared::{PreparedScanner, RunContext, ScannerRules};
use crate::run::scan;
use crate::run::workspace::{DEFAULT_TIMEOUT, ScanParams, Workspace};
use crate::source;
use crate::store::Execution;

/// Halving a batch of 500 down to one bad file takes 10 failures. Far more, and the scanner itself is at fault.
const MAX_FAILURES_WITHOUT_SUCCESS: usize = 20;
const MAX_FAILURES: usize = 200;

/// Scans batches with one scanner.
pub(in crate::run) struct BatchScanner<'a> {
    prepared: &'a PreparedScanner,
    context: &'a RunContext,
    spool: &'a Spool<'a>,
    pub(super) rules: Option<&'a ScannerRules>,
    pub(in crate::run) has_prefixes: bool,
    /// The patterns of paths in its rules that a prefix would break.
    pub(in crate::run) anchored: Vec<String>,
    /// From the first batch that worked: its report without content, and how it was made.
    first: OnceLock<(Report, Execution)>,
}

/// What came of one batch.
#[derive(Debug)]
pub(in crate::run) struct Scanned {
    /// One for each file, unless the scanner doesn't work at all.
    pub(in crate::run) reports: Result<Vec<Report>, ScanFailure>,
    /// Over all starts.
    pub(in crate::run) seconds: f64,
}

/// One start of the scanner.
struct Attempt {
    scanned: Scanned,
    has_timed_out: bool,
}

impl<'a> BatchScanner<'a> {
    pub(in crate::run) fn new(prepared: &'a PreparedScanner, context: &'a RunContext, spool: &'a Spool<'a>) -> Self {
        let (rules, anchored) = (prepared.rules.as_ref(), anchors::patterns(prepared));
        Self { prepared, context, spool, rules, has_prefixes: anchored.is_empty(), anchored, first: OnceLock::new() }
    }

    /// Allows prefixes after all if no anchored pattern can match any of the files that will be scanned.
    pub(in crate::run) fn expect(&mut self, files: &[&ScanFile]) {
        self.anchored.retain(|pattern| anchors::may_match(pattern, files.iter().map(|file| &*file.path)));
        self.has_prefixes = self.anchored.is_empty();
    }

    /// The report and the record that each target's own start from.
    pub(in crate::run) fn template(&self) -> (Report, Execution) {
        self.first.get().cloned().unwrap_or_default()
    }

    /// `None` if the run was stopped meanwhile.
    pub(in crate::run) fn scan(&self, files: &[&ScanFile]) -> Result<Option<Scanned>> {
        let name = &self.prepared.scanner().name;
        let mut reports = vec![Report::default(); files.len()];
        let mut pending = vec![Vec::from_iter(0..files.len())];
        let (mut seconds, mut has_worked, mut failures) = (0.0, false, Vec::new());
        while let Some(part) = pending.pop() {
            let own: Vec<_> = part.iter().map(|at| files[*at]).collect();
            let Attempt { scanned, has_timed_out } = self.attempt(&own)?;
            if self.context.stop.reason().is_some() {
                return Ok(None);
            }
            seconds += scanned.seconds;
            let failure = match scanned.reports {
                Ok(parts) => {
                    has_worked = true;
                    for (at, report) in part.iter().zip(parts) {
                        // The time may have run out only because the other files kept the machine busy.
                        if part.len() > 1
                            && report.problems.iter().any(|it| it.kind == ProblemKind::Timeout && it.path.is_some())
                        {
                            tracing::debug!("{name}: {} ran out of time, and is scanned again alone", files[*at].path);
                            pending.push(vec![*at]);
                        }
                        reports[*at] = report;
                    }
                    continue;
                }
                // Some scanners fail where there is nothing for them to read.
                Err(_) if self.has_nothing_to_read(&own) => continue,
                Err(failure) => failure,
            };
            self.context.scratch.check_space()?;
            tracing::debug!("{name}: a batch of {} failed: {failure}", part.len());
            failures.push(failure.clone());
            if failures.len() > if has_worked { MAX_FAILURES } else { MAX_FAILURES_WITHOUT_SUCCESS } {
                return Ok(Some(Scanned { reports: Err(failures.swap_remove(0)), seconds }));
            }
            match part[..] {
                // Any other file has been in a larger part before.
                [_] if files.len() == 1 && failures.len() == 1 => pending.push(part),
                [at] => {
                    let kind = if has_timed_out { ProblemKind::Timeout } else { ProblemKind::Unparsed };
                    let problem = ScanProblem { kind, path: Some(files[at].path.clone()), message: failure };
                    reports[at] = Report { problems: vec![problem], ..Report::default() };
                }
                _ => pending.extend(part.chunks(part.len().div_ceil(2)).map(<[usize]>::to_vec)),
            }
        }
        // Only a scan that worked, here or before, shows that the files are at fault and the scanner isn't.
        let can_work = self.first.get().is_some() || self.prepared.scanner().file.canary.is_some();
        let failure = failures.into_iter().next().filter(|_| !can_work);
        Ok(Some(Scanned { reports: failure.map_or(Ok(reports), Err), seconds }))
    }

    fn has_nothing_to_read(&self, files: &[&ScanFile]) -> bool {
        let files = files.iter().map(|file| SourceFile { path: file.path.clone(), bytes: file.bytes, lines: 0 });
        let facts = SourceFacts { files: files.collect(), ..SourceFacts::default() };
        checks::offered(self.prepared.scanner(), &facts).is_some_and(|offered| offered.is_empty())
    }

    fn attempt(&self, files: &[&ScanFile]) -> Result<Attempt> {
        let Self { prepared, context, .. } = *self;
        let scanner = prepared.scanner();
        let workspace = Workspace::new(prepared, context)?;
        let root = workspace.source();
        let placed = layout::write(files, self.has_prefixes, self.spool, &root)
            .map_err(|error| context.scratch.write_error(&root, error))?;
        source::apply_transforms(&prepared.transforms(), &root)?;
        let time_limit = scanner.file.timeout.map_or(DEFAULT_TIMEOUT, |timeout| timeout.0);
        let params = ScanParams { rules: self.rules, time_limit, ..ScanParams::default() };
        let started = jiff::Timestamp::now();
        let result = workspace.run(&prepared.resolved.commands.steps, scanner.outlet(), params)?;
        let file = workspace.report(scanner.outlet());
        let reports = checks::exit(scanner, &result, time_limit)
            .map_err(|failure| checks::with_reported_error(failure, scanner, file.as_deref()))
            .and_then(|()| checks::readable_report(scanner, file.as_deref()))
            .and_then(without_own_failure)
            .and_then(|report| {
                // The logs tell of other targets' files.
                let execution = scan::execution(prepared, &result, started);
                let execution = Execution { stdout: String::new(), stderr: String::new(), ..execution };
                let parts = split::by_file(report, files, &placed, &result.root)?;
                self.first.get_or_init(|| (split::without_content(&parts[0]), execution));
                Ok(parts)
            })
            .map_err(|failure| checks::explained(failure, prepared, &result));
        let scanned = Scanned { reports, seconds: result.seen.elapsed.as_secs_f64() };
        Ok(Attempt { scanned, has_timed_out: result.end == ProcessEnd::TimedOut })
    }
}

/// A whole tree's scan fails if it could read no file. A batch may well hold none that is readable.
fn without_own_failure(report: Report) -> Result<Report, ScanFailure> {
    let Some(failure) = &report.failure else { return Ok(report) };
    let has_general_error = report.problems.iter().any(|it| it.path.is_none() && it.kind != ProblemKind::Warning);
    let unread = report.unread_files();
    let accounts_for_its_files = match &report.files {
        Some(files) => files.len() <= unread.len(),
        None => !unread.is_empty(),
    };
    if accounts_for_its_files && !has_general_error && report.findings.is_empty() {
        return Ok(report);
    }
    Err(format!("its report says that the scan failed: {failure}"))
}
