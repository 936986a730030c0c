//! Scans without a suite or a run folder, for `diff --base`. What a scanner was asked before is not asked again.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::checks::ScanFailure;
use super::fast::together::SharedScans;
use super::prepared::{PreparedScanner, ResolvedScanner, RunContext, ScannerRules};
use super::scan::{CompletedScan, ScanJob};
use super::{Event, Observer, fast, fingerprint, probe, schedule};
use crate::domain::report::Report;
use crate::domain::scan::Ending;
use crate::domain::source::SourceFacts;
use crate::domain::target::Target;
use crate::error::Result;
use crate::lanes::{Hidden, LaneKind, environment};
use crate::source::Sources;
use crate::store::{Memo, ScanId};
use crate::suite::scanner::Scanner;
use crate::{digest, reports};

/// An upgrade behind a version manager's shim changes no file that we see, so a version is not believed for ever.
const VERSION_LIFETIME: jiff::SignedDuration = jiff::SignedDuration::from_hours(1);

pub(crate) struct DirectRun<'a> {
    pub(crate) sources: &'a Sources,
    pub(crate) memo: Memo,
    pub(crate) observer: &'a dyn Observer,
    context: RunContext,
    lane: Option<LaneKind>,
    jobs: usize,
}

/// One scan to make.
pub(crate) struct DirectJob<'a> {
    /// What the progress calls the scanner.
    pub(crate) label: &'a str,
    pub(crate) scanner: &'a PreparedScanner,
    pub(crate) target: &'a Target,
    /// The scanner has only some of its rules, which may rightly fit no file.
    pub(crate) may_read_nothing: bool,
    /// It may share the scanner's starts with other jobs, as `--fast` has it.
    pub(crate) is_fast: bool,
}

#[derive(Debug, Default)]
pub(crate) struct DirectScan {
    pub(crate) report: Report,
    /// Where the scanner saw the code.
    pub(crate) root: Option<String>,
    pub(crate) facts: SourceFacts,
    /// The identity of the code as it was copied; `None` if no scanner was started.
    pub(crate) code: Option<String>,
}

type Outcome = OnceLock<Result<DirectScan, ScanFailure>>;

#[derive(Serialize, Deserialize)]
struct KnownVersion {
    version: Option<String>,
    asked: jiff::Timestamp,
}

impl<'a> DirectRun<'a> {
    pub(crate) fn new(
        sources: &'a Sources,
        mut hidden: Hidden,
        lane: Option<LaneKind>,
        jobs: usize,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        // A folder that appeared later could not be hidden.
        let _ = std::fs::create_dir_all(sources.cache());
        hidden.add(sources.cache());
        let context = RunContext::new(hidden, None)?;
        let memo = Memo::in_cache(sources.cache());
        memo.prune();
        Ok(Self { sources, memo, observer, context, lane, jobs })
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.context.stop.reason().is_some()
    }

    /// Each file of the scanner's rules, with its path among them.
    pub(crate) fn rule_files(&self, scanner: &Scanner) -> Result<Vec<(camino::Utf8PathBuf, camino::Utf8PathBuf)>> {
        fingerprint::rule_files(scanner, &self.context.hidden)
    }

    /// Makes a scanner ready. `rules` is the text of a rule file that stands in for its own.
    pub(crate) fn prepare(&self, scanner: &Scanner, rules: Option<&str>) -> Result<PreparedScanner> {
        let resolve = || ResolvedScanner::new(scanner.clone(), self.lane);
        let mut resolved = resolve()?;
        let has_version_command = resolved.commands.version.take().is_some();
        let mut prepared = probe::prepare(resolved, &self.context)?;
        if has_version_command {
            let key = version_key(&prepared);
            let now = jiff::Timestamp::now();
            let known =
                self.memo.get::<KnownVersion>(&key).filter(|it| now.duration_since(it.asked) < VERSION_LIFETIME);
            prepared.version = match known {
                Some(known) => known.version,
                None => {
                    let version = probe::prepare(resolve()?, &self.context)?.version;
                    if !self.is_interrupted() {
                        self.memo.put(&key, &KnownVersion { version: version.clone(), asked: now });
                    }
                    version
                }
            };
            prepared.installation = digest::of_json(&(&prepared.installation, &prepared.version));
        }
        if let Some(text) = rules {
            prepared.rules = Some(ScannerRules::from_yaml(text, &self.context)?);
        }
        Ok(prepared)
    }

    /// Why the scanner can't be believed, if it misses its canary. One that has flagged it is not tried again.
    pub(crate) fn canary(&self, scanner: &PreparedScanner) -> Result<Option<ScanFailure>> {
        let key = format!("canary {}", scanner.identity());
        if scanner.scanner().file.canary.is_none() || self.memo.get::<bool>(&key).is_some() {
            return Ok(None);
        }
        let failure = probe::canary(scanner, &self.context)?;
        if failure.is_none() {
            self.memo.put(&key, &true);
        }
        Ok(failure)
    }

    /// Equal for scanners that give the same findings; `None` if something that is not hashed may decide them.
    /// `commit` holds all the scanner's own files, where they are not the working tree's.
    pub(crate) fn lasting_identity(scanner: &PreparedScanner, commit: Option<&str>) -> Option<String> {
        let file = &scanner.scanner().file;
        let passed: Vec<_> = environment::passed(scanner.scanner()).collect();
        let pinned = commit.filter(|_| !file.network && file.read.is_empty());
        let pinned = pinned.map(|commit| digest::of_json(&(scanner.identity(), commit, passed)));
        scanner.is_certain().then(|| scanner.identity()).or(pinned)
    }

    /// Why `--fast` can't be used with a scanner, if it can't.
    pub(crate) fn needs_whole_trees(scanner: &PreparedScanner) -> Option<&'static str> {
        fast::needs_whole_trees(scanner.scanner(), scanner.resolved.lane, &[])
    }

    /// One outcome for each job, in their order.
    pub(crate) fn scan(&self, jobs: &[DirectJob]) -> Result<Vec<Result<DirectScan, ScanFailure>>> {
        let outcomes: Vec<Outcome> = jobs.iter().map(|_| OnceLock::new()).collect();
        let caps = jobs.iter().filter_map(|job| job.scanner.scanner().file.jobs).map(|cap| cap.get() as usize);
        let at_once = caps.fold(self.jobs, usize::min);
        let (mut fast, whole): (Vec<_>, Vec<_>) = jobs.iter().zip(&outcomes).partition(|(job, _)| job.is_fast);
        self.scan_apart(whole, at_once)?;
        while let Some((first, _)) = fast.first().copied() {
            let alike = fast.extract_if(.., |(job, _)| std::ptr::eq(job.scanner, first.scanner));
            self.scan_together(first, &Vec::from_iter(alike), at_once)?;
        }
        let stopped = || Err("the scan was interrupted".to_owned());
        Ok(outcomes.into_iter().map(|outcome| outcome.into_inner().unwrap_or_else(stopped)).collect())
    }

    fn scan_together(&self, first: &DirectJob, jobs: &[(&DirectJob, &Outcome)], at_once: usize) -> Result<()> {
        let Self { context, sources, observer, .. } = self;
        let shared = SharedScans {
            label: first.label,
            prepared: first.scanner,
            context,
            sources,
            observer: *observer,
            jobs: at_once,
        };
        let targets: Vec<Target> = jobs.iter().map(|(job, _)| job.target.clone()).collect();
        for ((job, outcome), report) in jobs.iter().zip(shared.scan(&targets)?) {
            let code = Some(sources.identity(job.target).unwrap_or_default());
            outcome.get_or_init(|| report.map(|report| DirectScan { report, code, ..DirectScan::default() }));
        }
        Ok(())
    }

    fn scan_apart(&self, jobs: Vec<(&DirectJob, &Outcome)>, at_once: usize) -> Result<()> {
        self.observer.tell(Event::Planned(jobs.len()));
        schedule::run(
            jobs.into_iter().map(|task| (0, task)),
            &[at_once],
            at_once,
            &self.context.stop,
            |(job, outcome)| {
                let id = ScanId { target: job.target.id.clone(), scanner: job.label.to_owned(), repeat: "1".into() };
                self.observer.tell(Event::Started(&id));
                let scan = ScanJob { prepared: job.scanner, target: job.target, account: None, is_sole_target: false };
                if let Some(completed) = scan.make(self.sources, &self.context)? {
                    let seconds = completed.record.facts.seconds;
                    let read = outcome.get_or_init(|| read(completed, job.may_read_nothing));
                    let ending = read.as_ref().err().cloned().map_or(Ending::Finished, Ending::Failed);
                    self.observer.tell(Event::Ended(&id, &ending, seconds));
                }
                Ok(())
            },
        )
    }
}

/// Covers the version command and all that it starts, and not the rules.
fn version_key(prepared: &PreparedScanner) -> String {
    let ResolvedScanner { scanner, commands, lane, .. } = &prepared.resolved;
    let installed = commands.programs.iter().filter(|program| !commands.scripts.contains(program));
    let installed: Vec<_> = installed.map(|program| program.metadata().and_then(|it| it.modified()).ok()).collect();
    let scripts: Vec<_> = commands.scripts.iter().map(|script| crate::store::sha256(script).ok()).collect();
    let machine = (environment::search_path(), Vec::from_iter(environment::toolchain()), lane.name());
    let command = (&scanner.file.version, &scanner.file.env);
    format!("version {}", digest::of_json(&(command, &prepared.installation, installed, scripts, machine)))
}

fn read(completed: CompletedScan, may_read_nothing: bool) -> Result<DirectScan, ScanFailure> {
    let record = &completed.record;
    let report = completed.report.as_ref().map(|(file, _)| reports::read(file));
    let report = match (&record.ending, report) {
        (Ending::Finished, Some(report)) => report.map_err(|error| error.cause().to_owned())?,
        (Ending::Finished | Ending::NotCovered(_), _) => Report::default(),
        (Ending::Failed(_), Some(Ok(report))) if may_read_nothing && found_no_file(&report, &completed) => {
            Report::default()
        }
        (Ending::Failed(reason) | Ending::NotRun(reason), _) => return Err(reason.clone()),
    };
    let code = record.execution.as_ref().map(|execution| execution.digests.code.clone());
    Ok(DirectScan { report, root: record.root.clone(), facts: completed.facts.clone().unwrap_or_default(), code })
}

/// The scanner worked, and says that it had no file to read.
fn found_no_file(report: &Report, completed: &CompletedScan) -> bool {
    let exit_status = completed.record.execution.as_ref().and_then(|execution| execution.exit_status);
    exit_status == Some(0) && report.problems.is_empty() && report.files.as_ref().is_some_and(Vec::is_empty)
}
