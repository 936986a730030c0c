//! `sastmark plane`: the built-in model pipeline as a program of its own, so that it is metered like any other scanner.

use camino::Utf8PathBuf;

use super::{Exit, show};
use crate::domain::words::counted;
use crate::error::{Error, Result};
use crate::scanners::plane::{Plane, PlaneOptions, Summary};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    options: PlaneOptions,
    /// Write the JSON Lines report here, and not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<Utf8PathBuf>,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let plane = Plane::prepare(&args.options)?;
    let summary = match &args.output {
        Some(path) => std::fs::File::create(path)
            .and_then(|mut file| plane.scan(&mut file))
            .map_err(|error| Error::io("write", path, error))?,
        None => plane.scan(&mut std::io::stdout()).map_err(|error| Error::io("write to", "standard output", error))?,
    };
    let Summary { candidates, findings, tasks_completed, tasks_run, .. } = summary;
    let (candidates, findings) = (counted(candidates, "candidate"), counted(findings, "finding"));
    show::say(&if args.options.list {
        candidates
    } else {
        format!("{candidates}, {findings}; {tasks_completed} of {} completed", counted(tasks_run, "task"))
    });
    Ok(summary.failure.map_or(Exit::Done, |failure| {
        show::say(&format!("error: the scan failed: {failure}"));
        Exit::Incomplete
    }))
}
