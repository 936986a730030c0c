//! `sastmark findings`: what sastmark reads in reports, shown or converted.

use camino::{Utf8Path, Utf8PathBuf};

use super::Exit;
use super::flags::TableFlags;
use super::show::{print, say};
use crate::domain::report::{self, Report, Status};
use crate::domain::table_options::TableOptions;
use crate::error::{Error, Result};
use crate::keys;
use crate::parallel;
use crate::reports::tables::Tables;
use crate::view::OutputFormat;
use crate::view::findings::{self, Form, Named};
use crate::{input, reports};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// Reports in any known format: files, folders of them, or - for standard input
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<Utf8PathBuf>,
    /// The form of what goes to standard output
    #[arg(long, value_enum, default_value = "table")]
    format: Form,
    /// Add a rule-to-CWE table of your own
    #[arg(long = "table", value_name = "FILE")]
    tables: Vec<Utf8PathBuf>,
    /// Use no rule-to-CWE table
    #[arg(long, conflicts_with = "tables")]
    no_tables: bool,
    #[command(flatten)]
    table: TableFlags,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let tables = args.tables.iter().try_fold(Tables::builtin(), |tables, file| tables.with_file(file))?;
    let files = args.reports.iter().map(|path| input::report_files(path)).collect::<Result<Vec<_>>>()?.concat();
    if files.iter().filter(|file| *file == "-").count() > 1 {
        return Err(Error::new("standard input can be read only once").hint("name - once"));
    }
    if args.format == Form::Gitlab && files.len() > 1 {
        return Err(Error::new(format!("GitLab's format holds one scan, and there are {} reports", files.len()))
            .hint("convert them one by one, or use --format sarif"));
    }
    let read: Vec<Result<Named>> = parallel::map(files.iter(), |file| {
        let mut report = read(file, &args.table.options())?;
        if !args.no_tables {
            tables.apply(&mut report);
        }
        Ok(Named { file: file.to_string(), report })
    })
    .collect();
    let read = read.into_iter().collect::<Result<Vec<_>>>()?;
    print(|out| findings::write(out, &read, args.format))?;
    // A table shows the status itself.
    if args.format != Form::Shown(OutputFormat::Table) {
        read.iter().filter_map(warning).for_each(|warning| say(&warning));
    }
    read.iter().filter_map(lack_of_places).for_each(|warning| say(&warning));
    Ok(if read.iter().any(|named| named.report.failure.is_some()) { Exit::Incomplete } else { Exit::Done })
}

fn read(file: &Utf8Path, options: &TableOptions) -> Result<Report> {
    if file == "-" {
        return reports::read_stdin(options);
    }
    // Asking again would wait for ever on a pipe.
    reports::read_with(file, options).map_err(|error| match file.is_file().then(|| keys::format_of(file)).flatten() {
        Some(format) => Error::new(format!("this is an answer key ({format}), not a report"))
            .file(file)
            .hint("score a report against it with: sastmark score KEY REPORT..."),
        None => error,
    })
}

fn warning(Named { file, report }: &Named) -> Option<String> {
    match (&report.failure, report.status(), report.unread_files().len()) {
        (Some(reason), ..) => Some(format!("warning: {file}: the scan failed: {reason}")),
        (None, Status::Complete, _) => {
            let (first, count) = (report.problems.first()?, report.problems.len());
            Some(format!("note: {file}: {count} remark(s), such as: {:.200}", first.message))
        }
        (None, _, 0) => Some(format!("warning: {file}: the scan is partial")),
        (None, _, unread) => {
            Some(format!("warning: {file}: the scan is partial: {unread} file(s) were not read in full"))
        }
    }
}

fn lack_of_places(Named { file, report }: &Named) -> Option<String> {
    report::lack_of_places(&report.findings, false).map(|lack| format!("warning: {file}: {lack}"))
}
