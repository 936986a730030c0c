//! `sastmark diff`.

mod watch;

use std::num::NonZeroUsize;

use camino::{Utf8Path, Utf8PathBuf};

use super::{Exit, show, stored};
use crate::compare::diff::base::{self, Base, BaseRequest};
use crate::compare::diff::result::Diff;
use crate::compare::diff::{self, Side};
use crate::domain::target::Target;
use crate::error::{Error, Result};
use crate::parallel;
use crate::run::Lane;
use crate::suite::{code, repositories};
use crate::view;
use crate::view::diff::DiffFormat;
use crate::view::progress::ProgressDisplay;

#[derive(Debug, clap::Args)]
#[command(override_usage = "sastmark diff [OPTIONS] BEFORE AFTER
       sastmark diff [OPTIONS] --base REF --scanner FILE [--annotations DIR] [CODE]...")]
pub(super) struct Args {
    /// Two reports, run folders or RUN:SCANNER. With --base: the code to scan, each a folder or URL@COMMIT
    #[arg(value_name = "BEFORE AFTER | CODE")]
    inputs: Vec<String>,
    /// The code that two reports are of, as a folder or URL@COMMIT; give it twice where it differs
    #[arg(long, value_name = "CODE", conflicts_with = "base")]
    source: Vec<String>,
    /// Exit with 1 if a rule test newly fails
    #[arg(long)]
    gate: bool,
    /// The form of the result on standard output
    #[arg(long, value_enum, default_value_t)]
    format: DiffFormat,
    /// How many findings to show for each rule; JSON has them all
    #[arg(long, value_name = "N", default_value_t = 5)]
    limit: usize,
    #[command(flatten)]
    change: RuleChange,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Scanning with two versions of a scanner")]
struct RuleChange {
    /// Compare the working tree's scanner and rules with this commit's
    #[arg(long, value_name = "REF", requires = "scanner")]
    base: Option<String>,
    /// The scanner file, in a git repository
    #[arg(long, short, value_name = "FILE", requires = "base")]
    scanner: Option<String>,
    /// The folder of annotated test files
    #[arg(long, value_name = "DIR", requires = "base")]
    annotations: Option<Utf8PathBuf>,
    /// Also scan a list of repositories: python, javascript, php, java, go, or a file with one CODE to a line
    #[arg(long, value_name = "NAME|FILE", requires = "base", value_delimiter = ',')]
    repos: Vec<String>,
    /// Compare again whenever the scanner, a rule or a test is saved
    #[arg(long, requires = "base", conflicts_with = "gate")]
    watch: bool,
    /// Scan many targets with one start of the scanner, if its file says `per_file = true`
    #[arg(long, requires = "base")]
    fast: bool,
    /// How many scans run at once [default: the cores, up to 4]
    #[arg(long, short, value_name = "N", requires = "base")]
    jobs: Option<NonZeroUsize>,
    /// Where scanners run [default: docker for an image, else sandbox where it works, else local]
    #[arg(long, value_name = "LANE", requires = "base")]
    lane: Option<Lane>,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let Some((reference, scanner)) = args.change.base.clone().zip(args.change.scanner.clone()) else {
        return of_stored(&args);
    };
    show::say(&format!("comparing the working tree with {reference}"));
    let request = BaseRequest {
        targets: targets(&args, &scanner)?,
        reference,
        scanner,
        tests: args.change.annotations.clone(),
        lane: args.change.lane,
        fast: args.change.fast,
        jobs: args.change.jobs.map_or_else(super::scanning::default_jobs, NonZeroUsize::get),
    };
    let watched = (request.scanner.clone(), request.tests.clone());
    let base = Base::check_out(request)?;
    let compare = || base.diff(&ProgressDisplay::new())?.map(|diff| present(&diff, &args)).transpose();
    let exit = if args.change.watch { watch::repeat(&watched.0, watched.1.as_deref(), compare)? } else { compare()? };
    Ok(exit.unwrap_or_else(|| {
        show::say("interrupted");
        Exit::Incomplete
    }))
}

/// With neither tests nor code named, the built-in lists for the scanner's languages.
fn targets(args: &Args, scanner: &str) -> Result<Vec<Target>> {
    let mut lists = args.change.repos.clone();
    if lists.is_empty() && args.inputs.is_empty() && args.change.annotations.is_none() {
        lists = repositories::for_languages(&base::languages_of(scanner)?);
        if lists.is_empty() {
            let names = repositories::names().join(", ");
            return Err(Error::new("there is nothing to scan, and no built-in list is for the scanner's languages")
                .hint(format!("give --annotations DIR, a folder or URL@COMMIT, or --repos with one of {names}")));
        }
        show::say(&format!(
            "note: no code is named, so the built-in repositories are scanned: --repos {}",
            lists.join(",")
        ));
    }
    let mut entries = args.inputs.clone();
    for list in &lists {
        entries.extend(repositories::read(list)?);
    }
    code::targets(&entries)
}

fn of_stored(args: &Args) -> Result<Exit> {
    let [before, after] = args.inputs.as_slice() else {
        return Err(Error::new("diff takes two reports or runs, or else --base")
            .hint("write `sastmark diff BEFORE AFTER`, or `sastmark diff --base REF --scanner FILE`"));
    };
    if args.source.len() > 2 {
        return Err(Error::new("--source is given more than twice").hint("name the code before, then the code after"));
    }
    let open = |argument: &str, source: Option<&String>| {
        let source = source.map(|source| code::targets(std::slice::from_ref(source))).transpose()?;
        open_side(argument, source.as_ref().and_then(|targets| targets.first()))
    };
    let (before, after) = parallel::join(|| open(before, args.source.first()), || open(after, args.source.last()));
    // The process is about to end, and a million findings take a while to free.
    let [mut before, mut after] = [before?, after?].map(std::mem::ManuallyDrop::new);
    present(&diff::diff(&mut before, &mut after), args)
}

fn open_side(argument: &str, source: Option<&Target>) -> Result<Side> {
    let (path, scanner): (&Utf8Path, _) = stored::split(argument);
    match (path.is_dir(), scanner) {
        (true, _) if source.is_some() => {
            Err(Error::new("--source is for reports, and a run folder knows its own code")
                .file(path)
                .hint("leave it out"))
        }
        (true, _) => Side::of_run(path, scanner),
        (false, _) => Side::of_report(argument.into(), source),
    }
}

fn present(diff: &Diff, args: &Args) -> Result<Exit> {
    show::print(|out| view::diff::write(out, diff, args.format, args.limit))?;
    show::repeat_hidden_warnings(&diff.notices, args.format.into());
    if args.gate && diff.tests.is_none() {
        show::say("warning: --gate has no rule test to check; it needs --annotations, here or in both runs");
    }
    Ok(match (diff.failed.is_empty(), args.gate && diff.fails_gate()) {
        (false, _) => Exit::Incomplete,
        (true, true) => Exit::NotMet,
        (true, false) => Exit::Done,
    })
}
