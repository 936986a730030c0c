//! How scans are made, in every command that makes them.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;

use super::flags::ClusterFile;
use super::show;
use crate::error::Result;
use crate::holdout::pool::runs;
use crate::run::{self, Finished, Lane, Plan, RunOptions};
use crate::source;
use crate::suite::scanner::Scanner;
use crate::suite::{Suite, freeze};
use crate::view::progress::{ProgressDisplay, status_line};
use crate::view::{self, OutputFormat};

/// Scanners have threads of their own, so more scans at once than this must be asked for.
const MAX_DEFAULT_JOBS: usize = 4;

const MANY_TARGETS: usize = 20;

#[derive(Debug, clap::Args)]
pub(super) struct Scanning {
    /// The run folder
    #[arg(long, short, value_name = "DIR", default_value = "sastmark.out")]
    pub(super) out: Utf8PathBuf,
    /// How many scans run at once [default: the cores, up to 4; in a cluster, two for each worker node]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Where scanners run [default: docker for an image, else sandbox where it works, else local]
    #[arg(long, value_name = "LANE")]
    pub(super) lane: Option<Lane>,
    #[command(flatten)]
    cluster: ClusterFile,
    /// Go on with the run in the run folder, making only its missing and failed scans
    #[arg(long)]
    resume: bool,
    /// Stop scanning after this long, such as 8h, and score what is there
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    deadline: Option<Duration>,
    /// Answer model calls from the recordings in this run folder, offline and at no cost
    #[arg(long, value_name = "RUN")]
    replay: Option<Utf8PathBuf>,
    /// Print the plan, and start no scanner
    #[arg(long)]
    dry_run: bool,
    #[arg(skip)]
    ends_at: Option<Instant>,
}

impl Scanning {
    /// Call it before loading the suite, whose key may have to be fetched within the deadline too.
    pub(super) fn start_clock(&mut self) {
        self.ends_at = self.deadline.and_then(|deadline| Instant::now().checked_add(deadline));
        if let Some(end) = self.ends_at {
            source::stop_downloads_when(move || Instant::now() >= end);
        }
    }

    /// `None` for a dry run, which prints the plan in `format`.
    pub(super) fn scan(
        self,
        suite: &mut Suite,
        scanners: Vec<Scanner>,
        format: OutputFormat,
    ) -> Result<Option<Finished>> {
        let plan = Plan::new(suite, scanners.clone(), self.lane)?;
        if let Some(reason) = plan.scanners.iter().find_map(|scanner| scanner.fallback.as_ref()) {
            show::say(&format!(
                "note: scanners run in the local lane, within reach of the key and the network: {reason}"
            ));
        }
        if self.dry_run {
            crate::store::RunFolder::check(&self.out)?;
            let summary = plan.summary(suite);
            show::print(|out| match format {
                OutputFormat::Json => view::json(out, &summary),
                _ => view::progress::plan(out, &summary),
            })?;
            return Ok(None);
        }
        let cluster = self.cluster.with_in_flight(self.jobs.map(NonZeroUsize::get));
        freeze::register_run(suite, |suite| run::profiles(suite, scanners, self.lane, &cluster))?;
        let jobs =
            self.jobs.filter(|_| !self.lane.is_some_and(Lane::is_remote)).map_or_else(default_jobs, NonZeroUsize::get);
        let cluster = Arc::new(cluster);
        let deadline = self.ends_at.map(|end| end.saturating_duration_since(Instant::now())).or(self.deadline);
        let options = RunOptions { out: self.out, jobs, resume: self.resume, replay: self.replay, deadline, cluster };
        let finished = run::run(suite, plan, &options, &ProgressDisplay::new())?;
        // A log gets the line only where scoring takes long.
        if suite.targets.len() > MANY_TARGETS {
            show::begin("scoring")
        } else {
            status_line::spin("scoring")
        }
        if let Err(error) = freeze::remember(&suite.declared, &finished.evidence) {
            show::say(&format!("warning: a later retune may go unnoticed: {error}"));
        }
        if suite.declared.key.answers.pool().is_some()
            && let Err(error) = runs::enter(&suite.key, &finished.evidence)
        {
            show::say(&format!("warning: this use of the slice is not in the ledger: {error}"));
        }
        Ok(Some(finished))
    }
}

pub(super) fn default_jobs() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get).min(MAX_DEFAULT_JOBS)
}
