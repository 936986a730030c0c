//! `sastmark completions`.

use camino::{Utf8Path, Utf8PathBuf};
use clap_complete::Shell;

use super::flags::PlainOutput;
use super::{Exit, program};
use crate::domain::scorecard::SCHEMA;
use crate::error::{Error, Result};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[arg(required_unless_present = "man")]
    shell: Option<Shell>,
    /// Write the manual pages into this folder instead
    #[arg(long, value_name = "DIR", conflicts_with = "shell")]
    man: Option<Utf8PathBuf>,
    #[command(flatten)]
    output: PlainOutput,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let Some(shell) = args.shell else {
        args.man.as_deref().map(write_manual).transpose()?;
        return Ok(Exit::Done);
    };
    // The generator panics when it can't write, so it never gets the real output.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program(), "sastmark", &mut script);
    let json = serde_json::json!({"schema": SCHEMA, "script": String::from_utf8_lossy(&script)});
    args.output.print(&json, |out, _| out.write_all(&script))?;
    Ok(Exit::Done)
}

fn write_manual(folder: &Utf8Path) -> Result<()> {
    let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(program(), folder));
    written.map_err(|error| Error::io("write in", folder, error))
}
