//! `sastmark guard`.

use camino::Utf8PathBuf;

use super::flags::PlainOutput;
use super::{Exit, show};
use crate::domain::words::counted;
use crate::error::Result;
use crate::holdout::guard;
use crate::holdout::guard::Reserved;
use crate::view;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// A population, a pool, a suite, or a file written by --digests [default: ./sastmark.toml]
    population: Option<String>,
    /// The source tree to look through
    #[arg(default_value = ".")]
    tree: Utf8PathBuf,
    /// Leave out the paths that match; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Print the digests of the reserved names as JSON, and look through nothing
    #[arg(long, conflicts_with_all = ["tree", "exclude"])]
    digests: bool,
    #[command(flatten)]
    output: PlainOutput,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let reserved = Reserved::load(args.population.as_deref())?;
    if reserved.unread > 0 {
        show::say(&format!(
            "warning: cannot read {} under `also_reserved`, whose repositories are therefore not guarded",
            counted(reserved.unread, "file")
        ));
    }
    if args.digests {
        return show::print(|out| view::json(out, &reserved)).map(|()| Exit::Done);
    }
    let search = guard::search(&reserved, &args.tree, &args.exclude)?;
    args.output.print(&search, view::guard::write)?;
    Ok(if search.mentions.is_empty() { Exit::Done } else { Exit::NotMet })
}
