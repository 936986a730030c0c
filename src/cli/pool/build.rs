//! `sastmark pool build`.

use std::num::NonZeroUsize;

use camino::Utf8PathBuf;

use super::warn;
use crate::cli::flags::PlainOutput;
use crate::cli::{Exit, show};
use crate::error::{Error, Result};
use crate::holdout::pool::{PoolSpec, build};
use crate::view;

/// The fewest changes that count as several.
const SEVERAL: usize = 3;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// OSV advisories (JSON or YAML), or folders of them
    #[arg(required = true, value_name = "ADVISORY")]
    advisories: Vec<Utf8PathBuf>,
    /// The pool file to write, in a folder of its own
    #[arg(long, short, value_name = "FILE", default_value = "pool/pool-p1.toml")]
    out: Utf8PathBuf,
    /// A TOML file whose [[case]] rows give an advisory's repo, fixed, family or sites
    #[arg(long, value_name = "FILE")]
    labels: Option<Utf8PathBuf>,
    /// A corpus, population or record that development has used, as a file or a folder; may be repeated
    #[arg(long, value_name = "PATH")]
    used: Vec<Utf8PathBuf>,
    /// A reserved population, as written by `sastmark guard --digests`; may be repeated
    #[arg(long, value_name = "FILE")]
    reserved: Vec<Utf8PathBuf>,
    /// Check no eligibility; every result on the pool is then exploratory
    #[arg(long, conflicts_with_all = ["used", "reserved"])]
    waive_eligibility: bool,
    /// Prefer and flag advisories published after this day, such as 2025-01-31
    #[arg(long, value_name = "DATE")]
    cutoff: Option<jiff::civil::Date>,
    /// Decides the repositories, their ordinary changes and their slices
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// Stop at this many repositories [default: all that are eligible]
    #[arg(long, value_name = "N")]
    repositories: Option<NonZeroUsize>,
    /// How many slices to deal them into
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    slices: u32,
    /// How many ordinary changes to take from each repository
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = clap::value_parser!(u16).range(1..))]
    ordinary: u16,
    /// Leave out a repository that has fewer [default: 3]
    #[arg(long, value_name = "N")]
    min_ordinary: Option<NonZeroUsize>,
    /// Freeze the pool without the repositories on which git fails
    #[arg(long)]
    skip_failed: bool,
    #[command(flatten)]
    output: PlainOutput,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    if args.used.is_empty() && args.reserved.is_empty() && !args.waive_eligibility {
        return Err(Error::new("nothing says which repositories development has touched")
            .hint("list each corpus with --used or --reserved, or give --waive-eligibility for an exploratory pool"));
    }
    let ordinary = usize::from(args.ordinary);
    let min_ordinary = args.min_ordinary.map_or(SEVERAL.min(ordinary), NonZeroUsize::get);
    if min_ordinary > ordinary {
        return Err(Error::new("--min-ordinary is more than --ordinary").hint("raise --ordinary"));
    }
    let recipe = PoolSpec {
        advisories: args.advisories,
        labels: args.labels,
        out: if args.out.extension() == Some("toml") { args.out } else { args.out.join("pool-p1.toml") },
        used: args.used,
        reserved: args.reserved,
        seed: args.seed,
        cutoff: args.cutoff.map(|date| date.to_string()),
        repositories: args.repositories.map(NonZeroUsize::get),
        slices: args.slices,
        ordinary,
        min_ordinary,
        skip_failed: args.skip_failed,
    };
    show::begin("reading the advisories, and their repositories");
    let built = build(&recipe, |done, all| show::say(&format!("looked at {done} of {all} repositories")))?;
    args.output.print(&built, view::pool::built)?;
    built.warnings.iter().chain(&built.exploratory).for_each(|warning| warn(warning));
    if !built.left_out.is_empty() {
        show::say(&format!("note: {} names what was left out", built.details));
    }
    if built.freeze_digest.is_none() {
        warn("git failed on some repositories; the same command goes on from here, and --skip-failed leaves them out");
        return Ok(Exit::Incomplete);
    }
    if built.slices.len() < recipe.slices as usize {
        warn(&format!("there are repositories for only {} of the {} slices", built.slices.len(), recipe.slices));
    }
    for reach in built.slices.iter().filter(|reach| reach.too_small) {
        let [catch, alarms] = [reach.catch_width, reach.false_alarm_width].map(|width| 100.0 * width);
        warn(&format!(
            "slice {} is too small: its intervals will be up to ±{catch:.1} points for catches and ±{alarms:.1} for \
             false alarms; see `sastmark pool size`",
            reach.slice
        ));
    }
    Ok(Exit::Done)
}
