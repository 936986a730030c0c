//! The command line. Each command has a file that parses, calls and prints.

mod compare;
mod completions;
mod control;
mod diff;
mod doctor;
mod explain;
mod findings;
mod flags;
mod freeze;
mod guard;
mod help;
mod import;
mod init;
mod list;
mod plane;
mod pool;
mod quick;
mod report;
mod review;
mod run;
mod save;
mod scanning;
mod schema;
mod score;
mod show;
mod stored;
mod survey;
#[cfg(test)]
mod tests;
mod verify;
mod worker;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::error::Result;
use crate::input::limits::Limits;
use crate::source::ArchiveLimit;
use crate::view::progress::status_line;

#[derive(Debug, Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print each git call, command and decision on standard error
    #[arg(long, global = true, display_order = 900)]
    verbose: bool,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    archive_limit: ArchiveLimit,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Run scanners on a suite and score them
    Run(run::Args),
    /// Choose scanners on your own code, with no answer key
    Survey(survey::Args),
    /// Score reports that already exist against an answer key
    Score(score::Args),
    /// Score a stored run again, and show it
    Report(report::Args),
    /// List the findings in a report or a run, or convert them
    Findings(findings::Args),
    /// Show why a case or a finding got its verdict
    Explain(explain::Args),
    /// Test whether one run or scanner is better than another
    Compare(compare::Args),
    /// Show which findings and rule tests a change adds or removes
    Diff(diff::Args),
    /// Judge a sample of findings, for precision
    Review(review::Args),
    /// Record a suite and its scanners before the first scan
    Freeze(freeze::Args),
    /// Check a suite's ground truth, or recompute a run
    Verify(verify::Args),
    /// Check that no reserved repository is named in a source tree
    Guard(guard::Args),
    /// Draft cases from advisories, or from your own fixes
    Import(import::Args),
    /// Size and build a pool of pushes, and decide on its slices
    Pool(pool::Args),
    /// Check git, the lanes and the scanners
    Doctor(doctor::Args),
    /// Write a commented sastmark.toml, with a small example
    Init(init::Args),
    /// Show the built-in suites, scanners and formats
    List(list::Args),
    /// Print the JSON Schema of a result, a suite file or a scanner file
    Schema(schema::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Scan a folder with the built-in pattern rules
    Quick(quick::Args),
    /// Scan a folder with the built-in model pipeline
    Plane(plane::Args),
    /// Scan by names and comments alone, to see what a suite gives away
    Control(control::Args),
    /// Do one stage of a task in a cluster
    #[command(hide = true)]
    Worker(worker::Args),
}

/// How a command ended, short of bad input. An error exits with 2.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done = 0,
    /// A gate or a check was not met.
    NotMet = 1,
    /// A scan failed, is missing or was stopped.
    Incomplete = 3,
}

/// Runs the `sastmark` program on the process's arguments.
pub fn main() -> ExitCode {
    let cli = Cli::from_arg_matches(&program().get_matches()).unwrap_or_else(|error| error.exit());
    if cli.verbose {
        crate::verbose::install();
    }
    cli.limits.install();
    cli.archive_limit.install();
    if std::env::var_os("TMPDIR").is_none() {
        // A container that holds only this program has no /tmp. If it can't be made, its first use says so.
        let _ = std::fs::create_dir(std::env::temp_dir());
    }
    activity(&cli.command).into_iter().for_each(status_line::spin);
    let ended = dispatch(cli.command);
    status_line::clear();
    match ended {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            show::say(&format!("error: {error}"));
            ExitCode::from(2)
        }
    }
}

/// The command line with its whole help.
fn program() -> clap::Command {
    help::complete(Cli::command())
}

/// What the spinner says of a command that may take a while.
fn activity(command: &Command) -> Option<&'static str> {
    match command {
        Command::Score(_) | Command::Report(_) | Command::Explain(_) => Some("scoring"),
        Command::Findings(_) => Some("reading"),
        Command::Compare(_) | Command::Diff(_) => Some("comparing"),
        Command::Freeze(_) => Some("freezing"),
        Command::Verify(_) | Command::Doctor(_) | Command::Guard(_) => Some("checking"),
        Command::Import(_) => Some("importing"),
        Command::Pool(_) | Command::Review(_) => Some("working"),
        Command::Quick(_) | Command::Control(_) | Command::Plane(_) => Some("scanning"),
        // They name their own steps.
        Command::Run(_) | Command::Survey(_) => None,
        Command::Init(_) | Command::List(_) | Command::Schema(_) | Command::Completions(_) | Command::Worker(_) => None,
    }
}

fn dispatch(command: Command) -> Result<Exit> {
    match command {
        Command::Run(args) => run::run(args),
        Command::Survey(args) => survey::run(args),
        Command::Score(args) => score::run(args),
        Command::Report(args) => report::run(args),
        Command::Findings(args) => findings::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Review(args) => review::run(args),
        Command::Freeze(args) => freeze::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Guard(args) => guard::run(args),
        Command::Import(args) => import::run(args),
        Command::Pool(args) => pool::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Init(args) => init::run(args),
        Command::List(args) => list::run(args),
        Command::Schema(args) => schema::run(args),
        Command::Completions(args) => completions::run(args),
        Command::Quick(args) => quick::run(args),
        Command::Plane(args) => plane::run(args),
        Command::Control(args) => control::run(args),
        Command::Worker(args) => worker::run(args),
    }
}
