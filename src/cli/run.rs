//! `sastmark run`.

use std::num::NonZeroUsize;

use camino::Utf8PathBuf;

use super::flags::{Output, Scoring, Subject};
use super::scanning::Scanning;
use super::{Exit, save, show};
use crate::error::Result;
use crate::evaluate::{check_key_lies_in_code, evaluate_run, second_step};
use crate::run;
use crate::scanners;
use crate::suite::{Request, Suite};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    subject: Subject,
    /// A preset or a scanner file; may be repeated [default: the suite's, else quick]
    #[arg(long = "scanner", short, value_name = "NAME|FILE")]
    scanners: Vec<String>,
    #[command(flatten)]
    scanning: Scanning,
    /// Only the cases that match; may be repeated, and makes the run exploratory
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// Only this many cases, always the same ones, balanced over languages and families
    #[arg(long, value_name = "N")]
    subset: Option<NonZeroUsize>,
    /// Give scanners with `per_file = true` only the files that can change a verdict
    #[arg(long)]
    fast: bool,
    /// For a pool: make the scanners a second step over the findings that this run stored
    #[arg(long, value_name = "RUN[:SCANNER]")]
    over: Option<String>,
    /// Exit with 1 if a gate of the suite is not met
    #[arg(long)]
    gate: bool,
    /// How a run starts the process that cleans up after it if it is killed.
    #[arg(long, hide = true, exclusive = true)]
    sweep: Option<Utf8PathBuf>,
    /// How an isolated scanner that calls a model is started.
    #[arg(long, hide = true, exclusive = true)]
    relay: Option<String>,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(mut args: Args) -> Result<Exit> {
    if let Some(scratch) = &args.sweep {
        return run::sweep(scratch).map(|()| Exit::Done);
    }
    if let Some(command) = &args.relay {
        #[expect(clippy::exit, reason = "the relay passes on the scanner's own exit status")]
        std::process::exit(run::relay(command)?);
    }
    show::begin("preparing the scans");
    args.scanning.start_clock();
    let mut request = Request { only: args.only, subset: args.subset, ..args.subject.request(&args.scoring) };
    let first_step = args.over.as_deref().map(super::stored::split);
    let first_step =
        first_step.map(|(folder, scanner)| second_step::FirstStepRun::open(folder, scanner)).transpose()?;
    request.pushes.slice = request.pushes.slice.or_else(|| first_step.as_ref()?.slice());
    let mut suite = Suite::load(&request).inspect_err(|_| suggest_survey(&request))?;
    suite.setup.fast |= args.fast;
    let default = vec![scanners::DEFAULT.to_owned()];
    let names = [&args.scanners, &suite.scanners].into_iter().find(|names| !names.is_empty()).unwrap_or(&default);
    let mut scanners = scanners::load_all(names)?;
    first_step.iter().try_for_each(|stored| stored.feed(&mut suite, &mut scanners, &args.scanning.out))?;
    check_key_lies_in_code(&suite)?;
    let out = args.scanning.out.clone();
    let Some(mut finished) = args.scanning.scan(&mut suite, scanners, args.output.format)? else {
        return Ok(Exit::Done);
    };
    let scorecard = evaluate_run(&mut finished, &suite.targets)?;
    save::result(&scorecard, &out)?;
    show::present(&scorecard, args.output.presentation(), Some(&out), args.gate)
}

/// A folder that fails to load as a suite or as keys may simply be code.
fn suggest_survey(request: &Request) {
    let folder = request.suite.as_deref().map(camino::Utf8Path::new).filter(|folder| folder.is_dir());
    if let Some(folder) = folder.filter(|folder| !folder.join(crate::suite::file::FILE_NAME).exists()) {
        show::say(&format!("note: if {folder} is code without an answer key, run `sastmark survey {folder}`"));
    }
}
