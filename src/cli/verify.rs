//! `sastmark verify`.

use std::num::NonZeroUsize;

use camino::{Utf8Path, Utf8PathBuf};

use super::flags::PlainOutput;
use super::{Exit, show};
use crate::domain::scorecard::Scorecard;
use crate::domain::verified::Gravity;
use crate::error::{Error, Result};
use crate::run::{Event, Observer};
use crate::source::Sources;
use crate::suite::{Request, Suite};
use crate::view::progress::ProgressDisplay;
use crate::{corpus, evaluate, view};

/// Either tells a run folder, so that one with the other removed is still checked as a run.
const RUN_FILES: [&str; 2] = ["sastmark-run.json", "result.json"];

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// A run folder, or a suite as `run` takes it [default: ./sastmark.toml, else starter]
    #[arg(value_name = "SUITE|RUN")]
    subject: Option<String>,
    /// The code that the key describes, in place of the suite's
    #[arg(long, value_name = "DIR")]
    source: Option<Utf8PathBuf>,
    /// Only the suite's cases that match
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// Only this many cases, the same ones as in `run --subset`
    #[arg(long, value_name = "N")]
    subset: Option<NonZeroUsize>,
    /// The slice of a pool [default: its first]
    #[arg(long, value_name = "N")]
    slice: Option<u32>,
    #[command(flatten)]
    output: PlainOutput,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let is_partial = !args.only.is_empty() || args.subset.is_some() || args.slice.is_some();
    let verified = match args.subject.as_deref().map(Utf8Path::new).filter(|folder| is_run(folder)) {
        Some(run) if args.source.is_some() || is_partial => {
            let hint = "leave out --source, --only, --subset and --slice";
            return Err(Error::new("a run is verified whole").file(run).hint(hint));
        }
        Some(run) => evaluate::verify::run(run, page, |out, scorecard| view::json(out, scorecard))?,
        None => {
            show::begin("checking the key against its code");
            let mut request =
                Request { suite: args.subject, source: args.source, only: args.only, ..Request::default() };
            request.subset = args.subset;
            request.pushes.slice = args.slice;
            let suite = Suite::load(&request)?;
            fetch_commits(&suite)?;
            corpus::verify::suite(&suite, say_progress)?
        }
    };
    args.output.print(&verified, view::verify::write)?;
    Ok(match (verified.count(Gravity::Unchecked), verified.count(Gravity::Fault)) {
        (0, 0) => Exit::Done,
        (0, _) => Exit::NotMet,
        _ => Exit::Incomplete,
    })
}

fn say_progress(done: usize, all: usize) {
    if done.is_multiple_of(25) {
        show::say(&format!("checked {done} of {all} cases"));
    }
}

fn is_run(folder: &Utf8Path) -> bool {
    let [manifest, result] = RUN_FILES.map(|file| folder.join(file).is_file());
    manifest || result && folder.join("key").is_dir()
}

fn page(scorecard: &Scorecard) -> Vec<u8> {
    let mut page = Vec::new();
    // Writing to memory doesn't fail, and a page cut short would differ anyway.
    let _ = view::html::write(&mut page, scorecard);
    page
}

/// Fetching is most of the wait, so it comes first and shows its progress.
fn fetch_commits(suite: &Suite) -> Result<()> {
    if suite.declared.key.answers.protocol().layout().targets_are_versions {
        let display = ProgressDisplay::new();
        let codes = Vec::from_iter(suite.targets.iter().map(|target| &target.code));
        Sources::new()?.prefetch(&codes, &|done, all| display.tell(Event::Fetched(done, all)));
    }
    Ok(())
}
