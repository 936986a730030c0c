//! `sastmark score`.

use camino::Utf8PathBuf;
use jiff::civil::Date;

use super::flags::{Output, Scoring};
use super::{Exit, save, show};
use crate::error::Result;
use crate::evaluate::score_reports;
use crate::store;
use crate::suite::Request;
use crate::suite::scanner::last_day_of;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// The answer key: a file, a folder of keys, a suite file or a built-in suite
    key: String,
    /// A report, `-` for standard input, or a folder laid out as <target>/<scanner>/<repeat>.<ext>
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<Utf8PathBuf>,
    /// KEY is a folder of test files, whose own comments are the key, such as `# ruleid: ID`
    #[arg(long)]
    annotations: bool,
    /// Also write a run folder, with result.json and report.html
    #[arg(short, long, value_name = "DIR")]
    out: Option<Utf8PathBuf>,
    /// The last day or month of a model's training data, to score the flaws before and after it apart
    #[arg(long = "training-cutoff", value_name = "[SCANNER:]DATE", value_parser = training_cutoff)]
    training_cutoffs: Vec<(Option<String>, Date)>,
    /// Exit with 1 if a gate of the suite is not met
    #[arg(long)]
    gate: bool,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let request = Request {
        annotations: args.annotations,
        training_cutoffs: args.training_cutoffs,
        run_folder: args.out.clone(),
        ..args.scoring.request(Some(args.key))
    };
    // Scored first, so that bad input leaves an earlier run folder as it was.
    let scored = score_reports(&request, &args.reports, Vec::new())?;
    if let Some(out) = &args.out {
        store::import(out, &scored.evidence)?;
        save::result(&scored.scorecard, out)?;
    }
    // The process is about to end, and a million cases take a while to free.
    let scorecard = std::mem::ManuallyDrop::new(scored.scorecard);
    show::present(&scorecard, args.output.presentation(), args.out.as_deref(), args.gate)
}

fn training_cutoff(text: &str) -> Result<(Option<String>, Date), String> {
    let (scanner, date) =
        text.rsplit_once(':').map_or((None, text), |(scanner, date)| (Some(scanner.to_owned()), date));
    Ok((scanner, last_day_of(date)?))
}
