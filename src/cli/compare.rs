//! `sastmark compare`.

use super::flags::{Output, Scoring};
use super::{Exit, show, stored};
use crate::compare::compare;
use crate::error::{Error, Result};
use crate::parallel;
use crate::view;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// The run to compare against; RUN:SCANNER chooses one of its scanners
    #[arg(value_name = "RUN_A", default_value = "sastmark.out")]
    a: String,
    /// The run under test. Without it, the other scanners of RUN_A are tested against its first or chosen one
    #[arg(value_name = "RUN_B")]
    b: Option<String>,
    /// Exit with 1 if B is worse than A, or a trade-off
    #[arg(long)]
    gate: bool,
    /// As --gate, and also if B loses a single case
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let is_report = |argument: &&String| stored::split(argument).0.is_file();
    if let Some(report) = [&args.a].into_iter().chain(&args.b).find(is_report) {
        let after = args.b.as_deref().unwrap_or("AFTER");
        return Err(Error::new("it is not a run folder, and compare needs two runs on one answer key")
            .file(report)
            .hint(format!("for the findings that differ between two reports: sastmark diff {} {after}", args.a)));
    }
    let open = |argument: &str| stored::scored(argument, args.scoring.request(None));
    let (a, b) = parallel::join(|| open(&args.a), || args.b.as_deref().map(open));
    let comparison = compare(&a?, b.transpose()?.as_ref(), args.strict)?;
    let is_gated = args.gate || args.strict;
    show::print(|out| view::comparison(out, &comparison, args.output.presentation(), is_gated))?;
    show::repeat_hidden_warnings(&comparison.notices, args.output.format);
    Ok(match (comparison.is_incomplete(), is_gated && !comparison.gate.met) {
        (true, _) => Exit::Incomplete,
        (false, true) => Exit::NotMet,
        (false, false) => Exit::Done,
    })
}
