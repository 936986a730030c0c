//! `sastmark explain`.

use camino::Utf8Path;

use super::flags::{Output, Scoring};
use super::stored::{self, Reopened};
use super::{Exit, show};
use crate::error::{Error, Result};
use crate::evaluate::{Evaluator, explain};
use crate::{keys, store, view};

#[derive(Debug, clap::Args)]
#[command(override_usage = "sastmark explain [OPTIONS] [RUN] <CASE|FILE:LINE>")]
pub(super) struct Args {
    /// A run folder [default: sastmark.out]
    #[arg(value_name = "RUN")]
    first: String,
    /// A case's id, a part that only one id has, or the place of a finding or of a case
    #[arg(value_name = "CASE|FILE:LINE")]
    second: Option<String>,
    /// Show only this scanner
    #[arg(long, value_name = "NAME")]
    scanner: Vec<String>,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let (run, asked) = match &args.second {
        Some(asked) => (Utf8Path::new(&args.first), asked),
        None if store::is_run_folder(args.first.as_ref()) => {
            let hint = format!("sastmark explain {} CASE|FILE:LINE", args.first);
            return Err(Error::new("say what to explain in this run").file(&args.first).hint(hint));
        }
        None => (Utf8Path::new("sastmark.out"), &args.first),
    };
    let Reopened { mut evidence, is_intact, .. } = stored::reopen(run, args.scoring.request(None))?;
    if !is_intact {
        show::warn_of_altered(run);
    }
    let wanted: Vec<&str> = args.scanner.iter().map(String::as_str).collect();
    stored::keep_scanners(&mut evidence, &wanted).map_err(|error| error.file(run))?;
    let evaluator = Evaluator::new(&evidence, keys::of_run(&evidence)?)?;
    let explanation = explain(&evaluator, asked).map_err(|error| error.file(run))?;
    show::print(|out| view::explanation(out, &explanation, args.output.presentation()))?;
    Ok(Exit::Done)
}
