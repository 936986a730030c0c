//! `sastmark doctor`.

use std::sync::atomic::{AtomicUsize, Ordering};

use camino::Utf8Path;
use serde_json::json;

use super::flags::{ClusterFile, PlainOutput};
use super::{Exit, show};
use crate::domain::scorecard::SCHEMA;
use crate::error::Result;
use crate::run::Lane;
use crate::run::checkup::{Check, CheckState, checkup};
use crate::suite::file::{FILE_NAME, SuiteFile};
use crate::view;
use crate::view::progress::status_line;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// A preset or a scanner file that must work; may be repeated [default: those of ./sastmark.toml, else every preset that is installed]
    #[arg(long = "scanner", short, value_name = "NAME|FILE")]
    scanners: Vec<String>,
    /// A lane that must work, and that the scanners are tried in
    #[arg(long, value_name = "LANE")]
    lane: Option<Lane>,
    #[command(flatten)]
    cluster: ClusterFile,
    #[command(flatten)]
    output: PlainOutput,
}

pub(super) fn run(mut args: Args) -> Result<Exit> {
    let suite = Utf8Path::new(FILE_NAME);
    if args.scanners.is_empty() && suite.is_file() {
        args.scanners = SuiteFile::read(suite)?.scanners;
    }
    show::begin("checking git, the lanes and the scanners");
    let ended = AtomicUsize::new(0);
    let progress = |check: &Check, total| say_progress(check, ended.fetch_add(1, Ordering::Relaxed) + 1, total);
    let checks = checkup(&args.scanners, args.lane, &args.cluster.with_in_flight(None), progress)?;
    args.output.print(&json!({"schema": SCHEMA, "checks": checks}), |out, _| {
        view::listing(out, "", &["check", "state", "detail"], &Vec::from_iter(checks.iter().map(row)))
    })?;
    Ok(if checks.iter().any(|check| check.state == CheckState::Failed) { Exit::NotMet } else { Exit::Done })
}

fn say_progress(check: &Check, ended: usize, total: usize) {
    if status_line::is_available() {
        status_line::update(format!("checking the scanners: {ended} of {total} done"));
    } else if check.state != CheckState::Absent {
        show::say(&format!("[{ended}/{total}] {}: {}", check.name, check.state.name()));
    }
}

fn row(check: &Check) -> Vec<String> {
    let hint = check.hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default();
    vec![check.name.clone(), check.state.name().to_owned(), format!("{}{hint}", check.detail)]
}
