//! `sastmark freeze`.

use super::Exit;
use super::flags::{ClusterFile, PlainOutput, Scoring, Subject};
use crate::error::Result;
use crate::run::{self, Lane};
use crate::suite::Suite;
use crate::suite::freeze::{self, Frozen};
use crate::{scanners, view};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    subject: Subject,
    /// A preset or a scanner file; may be repeated [default: the suite's]
    #[arg(long = "scanner", short, value_name = "NAME|FILE")]
    scanners: Vec<String>,
    /// Where scanners are asked for their versions [default: as for run]
    #[arg(long, value_name = "LANE")]
    lane: Option<Lane>,
    #[command(flatten)]
    cluster: ClusterFile,
    #[command(flatten)]
    output: PlainOutput,
    #[command(flatten)]
    scoring: Scoring,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let mut suite = Suite::load(&args.subject.request(&args.scoring))?;
    let names = if args.scanners.is_empty() { &suite.scanners } else { &args.scanners };
    let scanners = scanners::load_all(names)?;
    let notices = run::uncovered(&suite, scanners.clone(), args.lane)?;
    let profiles = run::profiles(&suite, scanners, args.lane, &args.cluster.with_in_flight(None))?;
    let frozen = Frozen { notices, ..freeze::freeze(&mut suite, &profiles)? };
    args.output.print(&frozen, view::freeze::write)?;
    Ok(Exit::Done)
}
