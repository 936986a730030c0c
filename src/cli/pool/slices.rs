//! `sastmark pool status`, `record` and `adopt`: the commands on the slice ledger.

use camino::Utf8PathBuf;
use serde_json::json;

use super::warn;
use crate::cli::flags::PlainOutput;
use crate::cli::{Exit, show, stored};
use crate::compare::ComparedRun;
use crate::domain::scorecard::SCHEMA;
use crate::error::Result;
use crate::holdout::ledger::{Purpose, SliceLedger};
use crate::holdout::pool::{adopt, decisions, record, rotation};
use crate::suite::Request;
use crate::view;

#[derive(Debug, clap::Args)]
pub(super) struct Status {
    /// The pool file
    pool: Utf8PathBuf,
    #[command(flatten)]
    output: PlainOutput,
}

#[derive(Debug, clap::Args)]
pub(super) struct Record {
    /// The pool file
    pool: Utf8PathBuf,
    /// The run on the slice
    #[arg(value_name = "RUN[:SCANNER]", required_unless_present = "slice")]
    run: Option<String>,
    /// In place of a run: a slice that was used in another way, such as by reading its code
    #[arg(long, value_name = "N", conflicts_with = "run")]
    slice: Option<u32>,
    /// What it was used for
    #[arg(long = "as", value_name = "USE")]
    purpose: Use,
    /// The name of the change or the decision that it served
    #[arg(long, value_name = "NAME", value_parser = decision)]
    decision: String,
    #[command(flatten)]
    output: PlainOutput,
}

/// Only `adopt` can say that a slice qualifies.
#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Use {
    /// The first measure of today's scanner, on the first slice
    Baseline,
    /// A look that served no change
    Exploratory,
    /// It shaped the change
    Informed,
}

#[derive(Debug, clap::Args)]
pub(super) struct Adopt {
    /// The pool file
    pool: Utf8PathBuf,
    /// The current arm, as RUN or RUN:SCANNER. Without the two arms, a slice is drawn for them to replay
    #[arg(requires = "candidate")]
    current: Option<String>,
    /// The arm that would replace it
    candidate: Option<String>,
    /// The name of the change
    #[arg(long, value_name = "NAME", value_parser = decision)]
    decision: String,
    #[command(flatten)]
    output: PlainOutput,
}

pub(super) fn status(args: Status) -> Result<Exit> {
    let ledger = SliceLedger::open(&args.pool)?;
    let untouched = Vec::from_iter(ledger.untouched());
    let decisions = decisions::decisions(&ledger);
    let status = json!({
        "schema": SCHEMA,
        "freeze_digest": ledger.freeze_digest,
        "untouched": untouched,
        "uses": ledger.entries,
        "decisions": decisions,
    });
    args.output.print(&status, |out, _| view::pool::status(out, &ledger, &decisions))?;
    Ok(Exit::Done)
}

pub(super) fn record(args: Record) -> Result<Exit> {
    let mut ledger = SliceLedger::open(&args.pool)?;
    let run = args.run.as_deref().map(open).transpose()?;
    let replayed = run.as_ref().map(|run| record::slice_of(run, &ledger)).transpose()?;
    let purpose = match args.purpose {
        Use::Baseline => Purpose::Baseline,
        Use::Exploratory => Purpose::Exploratory,
        Use::Informed => Purpose::Informed,
    };
    let slice = replayed.or(args.slice).unwrap_or_default();
    let entered = record::enter(&mut ledger, slice, purpose, &args.decision, run.as_ref())?;
    run.iter().flat_map(|run| &run.card.exploratory).for_each(|why| warn(&format!("the run is exploratory: {why}")));
    args.output.print(&entered, view::pool::entered).map(|()| Exit::Done)
}

pub(super) fn adopt(args: Adopt) -> Result<Exit> {
    let mut ledger = SliceLedger::open(&args.pool)?;
    let Some((current, candidate)) = args.current.zip(args.candidate) else {
        let drawn = rotation::draw(&mut ledger, &args.decision)?;
        args.output.print(&drawn, view::pool::entered)?;
        let (pool, decision, slice) = (args.pool, args.decision, drawn.slice);
        show::say(&format!("next: sastmark run {pool} --slice {slice} -s CURRENT -s CANDIDATE --out RUN"));
        show::say(&format!("then: sastmark pool adopt {pool} RUN:CURRENT RUN:CANDIDATE --decision {decision}"));
        return Ok(Exit::Done);
    };
    let adoption = adopt::judge(&mut ledger, &args.decision, &open(&current)?, &open(&candidate)?)?;
    args.output.print(&adoption, view::pool::adoption)?;
    adoption.warnings.iter().for_each(|warning| warn(warning));
    Ok(if adoption.adopted { Exit::Done } else { Exit::NotMet })
}

/// Scored as it was run: a choice made after seeing the slice may not decide.
fn open(argument: &str) -> Result<ComparedRun> {
    stored::scored(argument, Request::default())
}

/// One spelling for a name, so that a slice that informed it can't slip through under another.
fn decision(name: &str) -> Result<String, &'static str> {
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'));
    is_plain.then(|| name.to_ascii_lowercase()).ok_or("use letters, digits, `-`, `_` and `.`")
}
