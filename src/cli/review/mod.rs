//! `sastmark review`.

mod judge;
mod walk;
mod web;

use camino::{Utf8Path, Utf8PathBuf};

use super::flags::PlainOutput;
use super::{Exit, save, show};
use crate::domain::review::{Judge, JudgeKind};
use crate::error::{Error, Result};
use crate::evaluate::evaluate;
use crate::review::{Imported, Review};
use crate::store;
use crate::view;
use crate::view::text::counted;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// A run folder
    #[arg(default_value = "sastmark.out")]
    run: Utf8PathBuf,
    /// The person who judges [default for the walk: $USER]
    #[arg(long, value_name = "NAME", value_parser = name)]
    judge: Option<String>,
    /// The model that judges, in place of a person
    #[arg(long, value_name = "NAME", value_parser = name, conflicts_with = "judge")]
    model: Option<String>,
    /// Have a model judge the sample: a TOML file with a [model] table and a budget
    #[arg(long, value_name = "FILE", group = "action", conflicts_with_all = ["judge", "model"])]
    with: Option<Utf8PathBuf>,
    /// Write the sample and its verdicts as CSV, to a file or `-`
    #[arg(long, value_name = "FILE", group = "action")]
    export: Option<Utf8PathBuf>,
    /// Save the verdicts of a CSV file or a workbook
    #[arg(long, value_name = "FILE", group = "action")]
    import: Option<Utf8PathBuf>,
    /// Judge in a browser, on a page that only this machine can reach
    #[arg(long, group = "action")]
    web: bool,
    /// The port for --web [default: any free one]
    #[arg(long, value_name = "N", requires = "web")]
    port: Option<u16>,
    /// Write the verdicts as a key for --partial-key: TOML for a `.toml` file, else CSV
    #[arg(long, value_name = "FILE", group = "action")]
    export_key: Option<Utf8PathBuf>,
    /// For a survey or a partial key: judge a sample of this size
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// Only show how far the review is, and how well the judges agree
    #[arg(long, group = "action")]
    status: bool,
    /// Also walk through the findings that you have judged
    #[arg(long, group = "action")]
    again: bool,
    #[command(flatten)]
    table: super::flags::TableFlags,
    #[command(flatten)]
    output: PlainOutput,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let (evidence, is_intact) = store::open_checked(&args.run)?;
    if !is_intact {
        show::warn_of_altered(&args.run);
    }
    let mut review = Review::open(&evidence, &args.run, args.sample)?;
    if review.items.is_empty() && evidence.scanners.iter().any(|scanner| scanner.profile.fast) {
        show::say("note: a fast run has no sample to judge; for precision, run it without --fast");
    }
    let person = args.judge.map(|name| Judge { name, kind: JudgeKind::Person });
    let judge = person.or(args.model.map(|name| Judge { name, kind: JudgeKind::Model }));
    if let Some(file) = &args.export {
        return export(&review, judge.as_ref(), file).map(|()| Exit::Done);
    }
    if let Some(file) = &args.export_key {
        return export_key(&review, file).map(|()| Exit::Done);
    }
    let by_model = args.with.as_ref().map(|file| judge::run(file, &mut review, &evidence)).transpose()?;
    let has_changed = match &args.import {
        Some(file) => {
            let imported = review.import(file, &args.table.options(), judge.as_ref())?;
            // The sheet may be of a larger sample.
            review = Review::open(&evidence, &args.run, args.sample)?;
            say_imported(&imported)
        }
        None if args.web && !review.items.is_empty() => {
            web::serve(review, judge.map_or_else(logged_in, Ok)?, args.port.unwrap_or(0))?;
            review = Review::open(&evidence, &args.run, args.sample)?;
            true
        }
        None if args.with.is_some() => by_model.as_ref().is_some_and(|outcome| outcome.verdicts + outcome.matches > 0),
        None if args.status || args.output.is_json() => false,
        None => walk::walk(&mut review, &judge.map_or_else(logged_in, Ok)?, args.again)?,
    };
    if has_changed && is_intact {
        save::result(&evaluate(&evidence)?, &args.run)?;
    }
    args.output.print(&review.progress(), view::review::progress)?;
    Ok(if by_model.is_some_and(|outcome| !outcome.unanswered.is_empty()) { Exit::Incomplete } else { Exit::Done })
}

fn name(text: &str) -> Result<String, &'static str> {
    let name = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if name.is_empty() { Err("give a name") } else { Ok(name) }
}

fn logged_in() -> Result<Judge> {
    let login = ["USER", "LOGNAME"].into_iter().find_map(|variable| name(&std::env::var(variable).ok()?).ok());
    let name = login.ok_or_else(|| Error::new("a verdict needs its judge's name").hint("pass --judge NAME"))?;
    Ok(Judge { name, kind: JudgeKind::Person })
}

fn export(review: &Review, judge: Option<&Judge>, file: &Utf8Path) -> Result<()> {
    let rows = review.rows(judge);
    if file == "-" {
        return show::print(|out| view::review::sheet(out, &rows));
    }
    if file.exists() {
        return Err(Error::new("this file exists, and may hold verdicts that were never imported")
            .file(file)
            .hint("remove it, or name a new one"));
    }
    store::write_atomically(file, |out| view::review::sheet(out, &rows))?;
    let columns = if judge.is_some() { "`verdict`" } else { "`verdict` and `judge`" };
    show::say(&format!("wrote {} to {file}; fill in {columns}, then pass it to --import", counted(rows.len(), "row")));
    Ok(())
}

fn export_key(review: &Review, file: &Utf8Path) -> Result<()> {
    let rows = review.key_rows();
    if rows.is_empty() {
        return Err(
            Error::new("there is no verdict to make a key of").hint("judge some findings with `sastmark review`")
        );
    }
    let write = if file.extension() == Some("toml") { view::review::key::toml } else { view::review::key::csv };
    if file == "-" {
        return show::print(|out| write(out, &rows));
    }
    if file.exists() {
        return Err(Error::new("this file exists").file(file).hint("remove it, or name a new one"));
    }
    store::write_atomically(file, |out| write(out, &rows))?;
    show::say(&format!("wrote the verdicts to {file}\nnext: sastmark score {file} REPORT --partial-key"));
    Ok(())
}

/// Says what an import did, and gives whether it saved anything.
fn say_imported(imported: &Imported) -> bool {
    let Imported { saved, unchanged, blank, unknown_rows } = imported;
    let mut parts = vec![format!("saved {}", counted(*saved, "verdict"))];
    parts.extend((*unchanged > 0).then(|| format!("{unchanged} already known")));
    parts.extend((*blank > 0).then(|| format!("{} without a verdict", counted(*blank, "row"))));
    show::say(&parts.join("; "));
    if let Some(line) = unknown_rows.first() {
        let rows = counted(unknown_rows.len(), "row");
        show::say(&format!("warning: left out {rows} whose finding is not in the sample, such as line {line}"));
    }
    *saved > 0
}
