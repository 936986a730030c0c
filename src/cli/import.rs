//! `sastmark import`.

use camino::{Utf8Path, Utf8PathBuf};

use super::flags::PlainOutput;
use super::{Exit, show};
use crate::corpus::import::{self, OwnRepository};
use crate::error::{Error, Result};
use crate::source::Sources;
use crate::store::write_atomically;
use crate::view;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// OSV advisories (JSON or YAML), files of the OpenSSF CVE Benchmark, CWE-Bench-Java or PySASTBench, or folders
    #[arg(required_unless_present = "repo", conflicts_with = "repo", value_name = "ADVISORY")]
    advisories: Vec<Utf8PathBuf>,
    /// A git repository of your own. Without --fix, list its commits that look like security fixes
    #[arg(long, value_name = "DIR", conflicts_with = "offline")]
    repo: Option<Utf8PathBuf>,
    /// Draft a case from each of these commits of --repo
    #[arg(long, value_name = "COMMIT", num_args = 1.., requires = "repo", conflicts_with = "advisories")]
    fix: Vec<String>,
    /// Write the drafted population to this new file [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    out: Option<Utf8PathBuf>,
    /// Only the cases whose id, alias or data set matches, such as 'CVE-2024-*' or pysastbench; may be repeated
    #[arg(long, value_name = "GLOB", conflicts_with = "repo")]
    only: Vec<String>,
    /// Fetch no repository, and draft only what the advisories say
    #[arg(long)]
    offline: bool,
    #[command(flatten)]
    output: PlainOutput,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    if let Some(out) = args.out.as_ref().filter(|out| out.exists()) {
        return Err(Error::new("it exists, and a draft replaces nothing").file(out).hint("name a new file"));
    }
    show::begin(if args.repo.is_some() { "reading the repository" } else { "reading the advisories" });
    let drafts = match &args.repo {
        Some(folder) if args.fix.is_empty() => return list_fixes(folder, &args),
        Some(folder) => import::from_fixes(&OwnRepository::open(folder)?, &args.fix, &Sources::new()?, show::say)?,
        None if args.offline => import::from_advisories(&args.advisories, &args.only, None, show::say)?,
        None => import::from_advisories(&args.advisories, &args.only, Some(&Sources::new()?), show::say)?,
    };
    let text = drafts.toml()?;
    if let Some(file) = &args.out {
        write_atomically(file, |out| out.write_all(text.as_bytes()))?;
    }
    show::print(|out| match (args.output.is_json(), &args.out) {
        (true, _) => view::json(out, &drafts),
        (false, None) => out.write_all(text.as_bytes()),
        (false, Some(_)) => Ok(()),
    })?;
    drafts.warnings.iter().for_each(|warning| show::say(&format!("warning: {warning}")));
    show::say(&view::import::summary(&drafts, args.out.as_deref()));
    Ok(if drafts.failed.is_empty() { Exit::Done } else { Exit::Incomplete })
}

fn list_fixes(folder: &Utf8Path, args: &Args) -> Result<Exit> {
    if args.out.is_some() {
        return Err(Error::new("--out needs --fix, since without it nothing is drafted")
            .hint("leave out --out to list the commits that look like security fixes"));
    }
    let fixes = OwnRepository::open(folder)?.likely_fixes()?;
    args.output.print(&fixes, |out, fixes| view::import::likely_fixes(out, fixes, folder))?;
    Ok(Exit::Done)
}
