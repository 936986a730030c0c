//! `sastmark report`.

use camino::{Utf8Path, Utf8PathBuf};

use super::flags::{Output, Scoring};
use super::stored::{self, Reopened};
use super::{Exit, save, show};
use crate::domain::scan::ScoringInput;
use crate::domain::scorecard::Scorecard;
use crate::error::{Error, Result};
use crate::evaluate::{evaluate, publish};
use crate::store;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// A run folder
    #[arg(default_value = "sastmark.out")]
    run: Utf8PathBuf,
    /// Write result.json and report.html into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<Utf8PathBuf>,
    /// Write LaTeX tables, the table of cases by scanners, and each figure as SVG into this folder
    #[arg(long, value_name = "DIR")]
    paper: Option<Utf8PathBuf>,
    /// Exit with 1 if a gate of the suite is not met
    #[arg(long)]
    gate: bool,
    /// Withhold the cases whose licence is unverified or restricted; with --out, write a run folder of the others
    #[arg(long)]
    publish: bool,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let Reopened { evidence, is_as_stored, .. } = stored::reopen(&args.run, args.scoring.request(None))?;
    if args.publish {
        let scorecard = publish_run(&evidence, args.out.as_deref())?;
        args.paper.iter().try_for_each(|folder| write_for_paper(&scorecard, folder))?;
        return show::present(&scorecard, args.output.presentation(), args.out.as_deref(), args.gate);
    }
    let scorecard = evaluate(&evidence)?;
    if let Some(folder) = &args.paper {
        write_for_paper(&scorecard, folder)?;
    }
    // The run folder's own result always follows from its stored settings.
    if let Some(out) = &args.out {
        save::result_apart(&scorecard, out)?;
    } else if is_as_stored && let Err(error) = save::result(&scorecard, &args.run) {
        show::say(&format!("warning: {error}"));
    }
    let run = is_as_stored.then_some(args.run.as_path());
    show::present(&scorecard, args.output.presentation(), run, args.gate)
}

/// The result is that of the published folder, so that the two can't differ.
fn publish_run(run: &ScoringInput, out: Option<&Utf8Path>) -> Result<Scorecard> {
    let (_scratch, scratch) = crate::source::scratch()?;
    let folder = out.unwrap_or(&scratch);
    save::check_empty(folder)?;
    publish(run, folder)?;
    let scorecard = evaluate(&store::open(folder)?)?;
    out.map_or(Ok(()), |out| save::result(&scorecard, out))?;
    Ok(scorecard)
}

fn write_for_paper(scorecard: &Scorecard, folder: &Utf8Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|error| Error::io("create", folder, error))?;
    let files = crate::view::paper::files(scorecard).map_err(|error| Error::io("write in", folder, error))?;
    for (name, content) in &files {
        crate::store::write_atomically(&folder.join(name), |out| out.write_all(content))?;
    }
    let names: Vec<&str> = files.iter().map(|(name, _)| name.as_str()).collect();
    show::say(&format!("wrote into {folder}: {}", names.join(", ")));
    Ok(())
}
