//! `sastmark control`: the built-in control scanner as a program of its own, so that it runs like any other scanner.

use camino::Utf8PathBuf;

use super::{Exit, show};
use crate::error::Result;
use crate::scanners::control;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// The folder to scan
    #[arg(value_name = "DIR")]
    folder: Utf8PathBuf,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let report = control::scan(&args.folder)?;
    show::print(|out| report.write(out))?;
    Ok(Exit::Done)
}
