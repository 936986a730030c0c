//! One scan: a fresh copy of the code, the scanner's commands, the checks, and once more if that fails.

use camino::{Utf8Path, Utf8PathBuf};

use super::checks::{self, ScanFailure};
use super::prepared::{PreparedScanner, RunContext};
use super::workspace::{CommandResult, DEFAULT_TIMEOUT, ScanParams, Workspace};
use super::{cutoff, fingerprint, replay};
use crate::domain::report::{ProblemKind, Report};
use crate::domain::scan::Ending;
use crate::domain::source::SourceFacts;
use crate::domain::target::{Code, Target};
use crate::error::{Error, Result};
use crate::lanes::environment;
use crate::lanes::process::ProcessEnd;
use crate::meter::ScanAccount;
use crate::source::{Exported, Sources};
use crate::store::{Execution, ScanRecord};
use crate::suite::scanner::languages;

#[derive(Debug, Clone, Copy)]
pub(crate) struct ScanJob<'a> {
    pub(crate) prepared: &'a PreparedScanner,
    pub(crate) target: &'a Target,
    pub(crate) account: Option<&'a ScanAccount<'a>>,
    /// With no other target, code in none of the scanner's languages leaves nothing to score.
    pub(crate) is_sole_target: bool,
}

/// A scan that was not stopped.
#[derive(Debug)]
pub(crate) struct CompletedScan<'a> {
    pub(crate) record: ScanRecord,
    /// The report and the extension to store it under.
    pub(crate) report: Option<(Utf8PathBuf, &'static str)>,
    pub(crate) facts: Option<SourceFacts>,
    /// Holds the report.
    pub(crate) _workspace: Workspace<'a>,
}

impl<'a> ScanJob<'a> {
    /// `None` if the run was stopped meanwhile.
    pub(crate) fn make(self, sources: &Sources, context: &'a RunContext) -> Result<Option<CompletedScan<'a>>> {
        let first = self.attempt(sources, context)?;
        let Some(Ending::Failed(reason)) = first.as_ref().map(|completed| completed.record.ending.clone()) else {
            return Ok(first);
        };
        if first.as_ref().is_some_and(|completed| completed.record.execution.is_none()) {
            return Ok(first);
        }
        drop(first);
        tracing::debug!("{} on {}: trying once more, since {reason}", self.prepared.scanner().name, self.target.id);
        let mut second = self.attempt(sources, context)?;
        if let Some(CompletedScan { record, .. }) = &mut second {
            if record.ending == Ending::Finished {
                record.facts.warnings.push(format!("the first attempt failed: {reason}"));
            }
            record.execution.iter_mut().for_each(|execution| execution.first_attempt = Some(reason.clone()));
        }
        Ok(second)
    }

    fn attempt(self, sources: &Sources, context: &'a RunContext) -> Result<Option<CompletedScan<'a>>> {
        let workspace = Workspace::new(self.prepared, context)?;
        if let Some(ending) = replay::settled(self.target).or_else(|| self.account?.stopped().map(Ending::NotRun)) {
            return Ok(Some(CompletedScan {
                record: ScanRecord::new(ending),
                report: None,
                facts: None,
                _workspace: workspace,
            }));
        }
        let (record, report, facts) = match self.export(sources, &workspace) {
            Err(error) => (ScanRecord::new(Ending::Failed(no_code(&error))), None, None),
            Ok(exported) => match self.nothing_to_read(&exported.facts) {
                Some(ending) => (ScanRecord::new(ending), None, Some(exported.facts)),
                None => {
                    let (record, report) = self.run(&workspace, &exported.facts, exported.digest)?;
                    (record, report, Some(exported.facts))
                }
            },
        };
        if matches!(record.ending, Ending::Failed(_)) {
            if context.stop.reason().is_some() {
                return Ok(None);
            }
            context.scratch.check_space()?;
        }
        Ok(Some(CompletedScan { record, report, facts, _workspace: workspace }))
    }

    /// Copies the code into the workspace. A hook also gets the code before the push.
    fn export(self, sources: &Sources, workspace: &Workspace) -> Result<Exported> {
        let transforms = self.prepared.transforms();
        if let Some(base) = self.target.base().filter(|_| self.prepared.scanner().is_hook()) {
            sources.export_for(&base, &transforms, &workspace.base())?;
        }
        sources.export_for(self.target, &transforms, &workspace.source())
    }

    /// Most scanners exit with 0 on a folder with nothing for them in it.
    pub(super) fn nothing_to_read(self, facts: &SourceFacts) -> Option<Ending> {
        let scanner = self.prepared.scanner();
        if self.target.code != Code::None && facts.files.is_empty() {
            let reason = "the code holds no file, so the scanner would read nothing".to_owned();
            // A repository's first push may start from nothing.
            return Some(if self.target.part.is_some() { Ending::NotCovered(reason) } else { Ending::Failed(reason) });
        }
        checks::offered(scanner, facts).filter(|files| files.is_empty() && self.target.language.is_none())?;
        let languages: Vec<_> = scanner.file.languages.iter().flatten().map(String::as_str).collect();
        let reason = format!("the code holds no {} file, so the scanner would read nothing", languages.join(" or "));
        Some(if self.is_sole_target { Ending::Failed(reason) } else { Ending::NotCovered(reason) })
    }

    fn run(
        self,
        workspace: &Workspace,
        facts: &SourceFacts,
        code: String,
    ) -> Result<(ScanRecord, Option<(Utf8PathBuf, &'static str)>)> {
        let Self { prepared, target, .. } = self;
        let scanner = prepared.scanner();
        let mut record = ScanRecord::new(Ending::Finished);
        let language = self.language(facts, &mut record.facts.warnings);
        let timeout = scanner.file.timeout.map(|timeout| timeout.0);
        let candidates = replay::candidates(target, facts);
        let params = ScanParams {
            candidates: candidates.as_deref(),
            family: target.family.as_deref(),
            language: language.as_deref(),
            challenge: target.brief.as_ref(),
            rules: prepared.rules.as_ref(),
            account: self.account,
            time_limit: timeout.into_iter().chain(target.time_limit).min().unwrap_or(DEFAULT_TIMEOUT),
            is_timed: target.time_limit.is_some() || target.brief.is_some(),
        };
        let started = jiff::Timestamp::now();
        let result = workspace.run(&prepared.resolved.commands.steps, scanner.outlet(), params)?;
        let mut file = workspace.report(scanner.outlet());

        let is_cut_off = result.end == ProcessEnd::TimedOut && target.time_limit == Some(params.time_limit);
        let report = if let Some(arrivals) = result.arrivals.as_ref().filter(|_| is_cut_off) {
            cutoff::what_arrived(scanner, arrivals, &mut file, &mut record.facts.warnings)
        } else {
            let ending = checks::ending(scanner, &result, params.time_limit);
            ending.map_err(|failure| checks::with_reported_error(failure, scanner, file.as_deref())).and_then(|()| {
                // A hunter that opened its report and appended nothing has found nothing.
                let is_blank = file.take_if(|file| params.is_timed && size(file) == 0).is_some();
                if is_blank { Ok(Report::default()) } else { checks::report(scanner, file.as_deref()) }
            })
        };
        let of_the_push = replay::own_files(target, facts);
        let offered = checks::offered(scanner, of_the_push.as_ref().unwrap_or(facts));
        let mut execution = execution(prepared, &result, started);
        execution.digests.code = code;
        execution.bytes_offered = match &offered {
            Some(files) => files.iter().map(|file| file.bytes).sum(),
            None => facts.files.iter().map(|file| file.bytes).sum(),
        };
        let mut extension = scanner.file.extension.unwrap_or_default().name();
        let calls = result.calls.iter().try_for_each(|calls| checks::calls(calls, &mut record.facts.warnings));
        let mut like_read = None;
        let checked = calls.and(report).and_then(|report| {
            like_read = checks::offered_like_read(&report, facts).filter(|_| of_the_push.is_none());
            // A hook may rightly read nothing of a push, which then counts against its coverage.
            let coverage = checks::coverage(&report, facts, offered.as_deref(), &result.root)
                .or_else(|failure| if of_the_push.is_some() { Ok(None) } else { Err(failure) })?;
            (execution.files_read, execution.bytes_read) = coverage.map(|read| (read.files, read.bytes)).unzip();
            // A scan that was cut short or left work undone may rightly differ from its twin.
            let is_whole = !is_cut_off && !report.problems.iter().any(|it| it.kind == ProblemKind::Timeout);
            execution.digests.findings = is_whole.then(|| checks::findings_digest(&report, &result.root));
            extension = extension_of(report.format).unwrap_or(extension);
            if report.format == cutoff::STREAMED {
                record.arrivals = result.arrivals.as_ref().map(|arrivals| arrivals.stamps.clone()).unwrap_or_default();
            }
            Ok(())
        });
        if let Some(reason) = result.calls.as_ref().and_then(|calls| calls.stopped.clone()) {
            (record.ending, execution.digests.findings) = (Ending::NotRun(reason), None);
        } else if let Err(failure) = checked {
            record.ending = Ending::Failed(checks::explained(failure, prepared, &result));
        }
        if let Some(calls) = result.calls.as_ref().filter(|_| record.ending == Ending::Finished) {
            record.facts.lost_replies = calls.refused + calls.cut_off > 0 || calls.refusal.is_some();
        }
        record.root = Some(result.root.to_string());
        record.facts.seconds = Some(if is_cut_off { params.time_limit } else { result.seen.elapsed }.as_secs_f64());
        record.facts.lane = Some(prepared.resolved.lane.name().to_owned());
        record.facts.files_offered = offered.map(|files| files.len() as u64).or(like_read);
        record.facts.warnings.iter_mut().for_each(|text| *text = environment::redact(scanner, std::mem::take(text)));
        record.execution = Some(execution);
        Ok((record, file.map(|file| (file, extension))))
    }

    /// What `{language}` says: the target's language, or else the scanner's language that has the most files.
    fn language(self, facts: &SourceFacts, warnings: &mut Vec<String>) -> Option<String> {
        let scanner = Some(self.prepared.scanner()).filter(|scanner| scanner.names("{language}"))?;
        if let Some(language) = &self.target.language {
            return Some(languages::canonical(language));
        }
        let mut present = languages::by_share(facts.files.iter().map(|file| &*file.path));
        present.retain(|language| scanner.file.languages.as_ref().is_none_or(|read| read.contains(*language)));
        let (main, others) = present.split_first()?;
        if !others.is_empty() {
            warnings.push(format!("it was told to scan {main}, but the code also holds {}", others.join(" and ")));
        }
        Some((*main).to_owned())
    }
}

/// The record of how the commands ran.
pub(super) fn execution(prepared: &PreparedScanner, result: &CommandResult, started: jiff::Timestamp) -> Execution {
    let scanner = prepared.scanner();
    let stored = |command: &Vec<String>| command.iter().map(|word| fingerprint::stored_text(scanner, word)).collect();
    let mut execution = Execution {
        started: Some(started),
        commands: result.commands.iter().map(stored).collect(),
        peak_memory_bytes: result.seen.peak_memory,
        scanner_version: prepared.version.clone(),
        image: prepared.lane.image().map(|image| image.digest().to_owned()),
        ignored_target_settings: scanner.ignores_target(),
        stdout: environment::redact(scanner, result.seen.stdout.text()),
        stderr: environment::redact(scanner, result.seen.stderr.text()),
        ..Execution::default()
    };
    execution.digests.scanner = prepared.digest.clone();
    match result.end {
        ProcessEnd::Exited(status) => execution.exit_status = Some(status),
        ProcessEnd::Signalled(signal) => execution.signal = Some(signal),
        _ => {}
    }
    execution
}

pub(super) fn no_code(error: &Error) -> ScanFailure {
    format!("the code can't be had: {}", error.split_hint().0)
}

/// The extension that a format's name shows, such as `xml` in `cppcheck-xml`.
fn extension_of(format: &str) -> Option<&'static str> {
    ["sarif", "jsonl", "xml", "csv"].into_iter().find(|extension| format.ends_with(extension))
}

fn size(file: &Utf8Path) -> u64 {
    file.metadata().map_or(0, |metadata| metadata.len())
}
