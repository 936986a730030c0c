//! The dispatcher of all remote lanes: it turns scans into tasks, and result bundles into records.

use std::collections::HashMap;
use std::fs;
use std::sync::OnceLock;

use camino::{Utf8Path, Utf8PathBuf};

use super::input_bundle::{BlindTarget, Packer, ScanSpec};
use super::public::Public;
use super::result_bundle::Outcome;
use super::scanner_bundle::ScannerBundle;
use super::semaphore::Semaphore;
use super::settings::{ClusterSettings, TaskSpec};
use super::task_runner;
use super::task_runner::{TaskRequest, TaskResult, TaskRunner};
use super::worker::CANNOT_FETCH;
use super::{checkup, fallback};
use crate::digest;
use crate::domain::scan::Ending;
use crate::domain::target::Code;
use crate::domain::words::counted;
use crate::error::{Error, Result};
use crate::lanes::LaneKind;
use crate::parallel;
use crate::run::Observer;
use crate::run::checks::{MISSING_FILE_SIGNS, ScanFailure};
use crate::run::executor::{EarlierRun, Executor, RemoteLanes};
use crate::run::prepared::{PreparedScanner, RunContext};
use crate::run::scan::{CompletedScan, ScanJob};
use crate::run::workspace::Workspace;
use crate::source::Sources;
use crate::store::{Dispatched, ScanRecord};

/// Scanners are heavy, so a worker node takes two at a time.
const PER_WORKER: usize = 2;
const EXTENSIONS: [&str; 6] = ["json", "jsonl", "sarif", "xml", "csv", "txt"];

/// What the command line says about the cluster.
#[derive(Debug, Clone, Default)]
pub(crate) struct Cluster {
    pub(crate) file: Option<Utf8PathBuf>,
    pub(crate) in_flight: Option<usize>,
}

impl RemoteLanes for Cluster {
    fn connect<'a>(
        &self,
        earlier: EarlierRun,
        scanners: &mut [PreparedScanner],
        context: &'a RunContext,
        observer: &'a dyn Observer,
    ) -> Result<Option<Box<dyn Executor + 'a>>> {
        let Some(dispatcher) = Dispatcher::open(self, earlier, scanners, context, observer)? else { return Ok(None) };
        Ok(Some(Box::new(dispatcher)))
    }

    fn check_lane(&self, lane: LaneKind, context: &RunContext) -> Vec<(&'static str, Result<String>)> {
        checkup::lane(lane, self.file.as_deref(), context)
    }
}

struct Dispatcher<'a> {
    /// The most tasks at one time.
    in_flight: usize,
    runner: TaskRunner<'a>,
    /// By name.
    scanners: HashMap<String, RemoteScanner>,
    public: Public,
    falling_back: Semaphore,
    context: &'a RunContext,
}

/// A scanner that has answered from the cluster.
struct RemoteScanner {
    bundle: ScannerBundle,
    spec: TaskSpec,
    canary_failure: Option<ScanFailure>,
    fallback: OnceLock<Result<PreparedScanner, ScanFailure>>,
}

impl<'a> Dispatcher<'a> {
    fn open(
        cluster: &Cluster,
        EarlierRun { id: earlier, is_resumed }: EarlierRun,
        scanners: &mut [PreparedScanner],
        context: &'a RunContext,
        observer: &'a dyn Observer,
    ) -> Result<Option<Self>> {
        let remote: Vec<_> = scanners.iter_mut().filter(|it| it.resolved.lane.is_remote()).collect();
        let Some(lane) = remote.first().map(|it| it.resolved.lane) else { return Ok(None) };
        let settings = ClusterSettings::read(cluster.file.as_deref())?;
        let specs: Vec<_> = remote.iter().map(|it| settings.spec(it.scanner())).collect::<Result<_>>()?;
        // It comes from a file, and goes into a selector.
        let earlier = earlier.filter(|run| !run.is_empty() && run.bytes().all(|it| it.is_ascii_hexdigit()));
        let run = earlier.clone().filter(|_| is_resumed).map_or_else(task_runner::new_run, Ok)?;
        let runner = TaskRunner::open(lane, settings, run, context, observer)?;
        earlier.iter().filter(|_| !is_resumed).for_each(|run| runner.sweep(run));

        let asked = cluster.in_flight.or(runner.settings.in_flight.map(usize::from));
        let in_flight = asked.map_or_else(|| runner.workers().map(|it| PER_WORKER * it.unwrap_or(1).max(1)), Ok)?;
        runner.notice(&format!("dispatching to the {} lane, {} at a time", lane.name(), counted(in_flight, "task")));
        let probed = parallel::map(remote.into_iter().zip(specs), |(it, spec)| probe(&runner, it, spec, context));
        let scanners = probed.collect::<Result<_>>()?;
        Ok(Some(Self {
            in_flight,
            runner,
            scanners,
            public: Public::default(),
            falling_back: Semaphore::new(),
            context,
        }))
    }

    fn fall_back(
        &self,
        scan: ScanJob,
        remote: &RemoteScanner,
        deaths: Vec<String>,
        sources: &Sources,
        workspace: Workspace,
        keep: &dyn Fn(CompletedScan) -> Result<()>,
    ) -> Result<()> {
        let last = deaths.last().map_or("", String::as_str);
        let died = format!("its task died twice in the {} lane ({last})", scan.prepared.resolved.lane.name());
        let find = || fallback::prepare(scan.prepared, self.runner.settings.fallback, self.context);
        let mut dispatched = Dispatched { task: None, deaths, network_isolated: false };
        let mut completed = match remote.fallback.get_or_init(find) {
            Ok(prepared) => {
                let make = || ScanJob { prepared, ..scan }.make(sources, self.context);
                let Some(mut completed) = self.falling_back.take(make)? else { return Ok(()) };
                dispatched.network_isolated = prepared.resolved.lane.is_isolated() && !prepared.scanner().file.network;
                completed.record.facts.warnings.push(format!("{died}, so it ran in {}", prepared.resolved.lane.name()));
                completed
            }
            Err(_) if self.context.stop.reason().is_some() => return Ok(()),
            Err(why) => {
                let record =
                    ScanRecord::new(Ending::Failed(format!("{died}, and it can't run on this machine: {why}")));
                CompletedScan { record, report: None, facts: None, _workspace: workspace }
            }
        };
        completed.record.dispatched = Some(dispatched);
        keep(completed)
    }
}

impl Executor for Dispatcher<'_> {
    fn run_id(&self) -> &str {
        &self.runner.run
    }

    fn max_in_flight(&self) -> usize {
        self.in_flight
    }

    fn canary_failure(&self, prepared: &PreparedScanner) -> Option<ScanFailure> {
        self.scanners.get(&prepared.scanner().name)?.canary_failure.clone()
    }

    fn is_under_way(&self, key: &str) -> bool {
        self.runner.inherited(key).is_some()
    }

    fn scan(
        &self,
        scan: ScanJob,
        key: &str,
        sources: &Sources,
        keep: &dyn Fn(CompletedScan) -> Result<()>,
    ) -> Result<()> {
        let (prepared, scanner) = (scan.prepared, scan.prepared.scanner());
        let remote = self.scanners.get(&scanner.name).ok_or_else(|| Error::new("the scanner was not probed"))?;
        let workspace = Workspace::new(prepared, self.context)?;
        let report = workspace.source().join("report");
        fs::create_dir_all(workspace.source()).map_err(|error| self.context.scratch.write_error(&report, error))?;
        let pack = |folder: &Utf8Path, deaths: &[String]| {
            if let Code::Git { url, .. } = &scan.target.code
                && deaths.iter().any(|death| death.contains(CANNOT_FETCH))
            {
                self.public.mark_unreachable(url);
            }
            let mut packer = Packer::new(folder);
            let is_public = |url: &str| self.runner.settings.fetch_public && self.public.has(url);
            let subject = packer.subject(scan, sources, is_public)?;
            packer.finish(&remote.bundle, &scan_spec(key, prepared, &remote.bundle, Some(subject)))
        };
        let label = &format!("{} on {}", scanner.name, scan.target.id);
        let request = TaskRequest {
            key,
            label,
            redactor: scan.target.redactor.as_ref(),
            spec: &remote.spec,
            report: (&report, scanner.file.max_report.0),
            pack: &pack,
        };
        let Some(TaskResult { answer, deaths }) = self.runner.run_task(&request)? else { return Ok(()) };
        let Some((task, Outcome::Scanned { mut record, facts, extension, .. })) = answer else {
            return self.fall_back(scan, remote, deaths, sources, workspace, keep);
        };

        if let Some(execution) = &mut record.execution {
            record.facts.lane = Some(prepared.resolved.lane.name().to_owned());
            execution.image = Some(remote.spec.image.clone());
            execution.digests.scanner = prepared.digest.clone();
        }
        if let Ending::Failed(reason) = &mut record.ending {
            advise(reason);
        }
        record.dispatched = Some(Dispatched { task: Some(task.clone()), deaths, network_isolated: false });
        let extension = extension.map(|it| EXTENSIONS.into_iter().find(|known| *known == it).unwrap_or("txt"));
        keep(CompletedScan {
            record: *record,
            report: extension.map(|it| (report, it)),
            facts: facts.map(|facts| *facts),
            _workspace: workspace,
        })?;
        self.runner.release(&task);
        Ok(())
    }

    fn close(&self) {
        self.runner.sweep(&self.runner.run);
    }
}

/// One task shows that the image, the limits and the store work, before the run sends many.
fn probe(
    runner: &TaskRunner,
    prepared: &mut PreparedScanner,
    spec: TaskSpec,
    context: &RunContext,
) -> Result<(String, RemoteScanner)> {
    prepared.installation.clone_from(&spec.image);
    let (bundle, dir) = (ScannerBundle::gather(prepared, &context.hidden)?, context.scratch.new_dir()?);
    let (name, key) = (prepared.scanner().name.clone(), digest::of_json(&("probe", prepared.identity())));
    let pack = |folder: &Utf8Path, _: &[String]| {
        Packer::new(folder).finish(&bundle, &scan_spec(&key, prepared, &bundle, None))
    };
    let request = TaskRequest {
        key: &key,
        label: &name,
        redactor: None,
        spec: &spec,
        report: (&dir.path.join("report"), 0),
        pack: &pack,
    };
    let task_result =
        runner.run_task(&request)?.ok_or_else(|| Error::new("the run was stopped before its first scan"))?;
    let Some((task, Outcome::Probed { version, mut doubt, .. })) = task_result.answer else {
        let why = task_result.deaths.last().map_or("it gave the wrong answer", String::as_str);
        return Err(Error::new(format!("the scanner `{name}` doesn't run in the cluster: {why}"))
            .hint("its image must hold this version of sastmark and the scanner, and tasks must reach the store"));
    };
    runner.release(&task);
    doubt.iter_mut().for_each(advise);
    prepared.version = version;
    Ok((name, RemoteScanner { bundle, spec, canary_failure: doubt, fallback: OnceLock::new() }))
}

fn advise(failure: &mut ScanFailure) {
    if MISSING_FILE_SIGNS.iter().any(|sign| failure.contains(sign)) {
        failure
            .push_str(" (in this lane it has its image, its script, and the `rules` and `files` of its scanner file)");
    }
}

fn scan_spec(key: &str, prepared: &PreparedScanner, bundle: &ScannerBundle, subject: Option<BlindTarget>) -> ScanSpec {
    let name = prepared.scanner().name.clone();
    ScanSpec { key: key.to_owned(), origin: format!("scanner `{name}`"), name, file: bundle.file.clone(), subject }
}
