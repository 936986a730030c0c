//! `sastmark findings`: what sastmark reads in reports, shown or converted.

use camino::{Utf8Path, Utf8PathBuf};

use super::Exit;
use super::flags::TableFlags;
use super::show::{self, print, say};
use super::stored::{self, Reopened};
use crate::domain::report::{self, Report, Status};
use crate::domain::settings::Matching;
use crate::domain::table_options::TableOptions;
use crate::domain::words::{counted, counted_as};
use crate::error::{Error, Result};
use crate::evaluate::stored_reports;
use crate::input::table::holds_workbook;
use crate::keys;
use crate::parallel;
use crate::reports::tables::Tables;
use crate::suite::Request;
use crate::view::OutputFormat;
use crate::view::findings::{self, Form, Named};
use crate::{input, reports, store};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// Reports in any known format, folders of them, - for standard input, a run folder, or RUN:SCANNER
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
    if args.reports.iter().filter(|file| *file == "-").count() > 1 {
        return Err(Error::new("standard input can be read only once").hint("name - once"));
    }
    let mut read = Vec::new();
    for argument in &args.reports {
        match stored::split(argument.as_str()) {
            (folder, scanner) if store::is_run_folder(folder.as_std_path()) => {
                read.extend(of_run(folder, scanner, &args)?)
            }
            _ => read.extend(of_files(argument, &tables, &args)?),
        }
    }
    if args.format == Form::Gitlab && read.len() > 1 {
        return Err(Error::new(format!("GitLab's format holds one scan, and there are {} reports", read.len()))
            .hint("convert them one by one, or use --format sarif"));
    }
    print(|out| findings::write(out, &read, args.format))?;
    // A table shows the status itself.
    if args.format != Form::Shown(OutputFormat::Table) {
        read.iter().filter_map(warning).for_each(|warning| say(&warning));
    }
    ignored_sheet(&args, &read).inspect(|warning| say(warning));
    read.iter().filter_map(lack_of_places).for_each(|warning| say(&warning));
    Ok(if read.iter().any(|named| named.report.failure.is_some()) { Exit::Incomplete } else { Exit::Done })
}

fn of_files(path: &Utf8Path, tables: &Tables, args: &Args) -> Result<Vec<Named>> {
    let files = input::report_files(path)?;
    let read: Vec<Result<Named>> = parallel::map(files.iter(), |file| {
        let mut report = read(file, &args.table.options())?;
        if !args.no_tables {
            tables.apply(&mut report);
        }
        Ok(Named { file: file.to_string(), report })
    })
    .collect();
    read.into_iter().collect()
}

fn of_run(folder: &Utf8Path, scanner: Option<&str>, args: &Args) -> Result<Vec<Named>> {
    let flags = Request {
        matching: Matching { tables: args.no_tables.then_some(false), ..Matching::default() },
        tables: args.tables.clone(),
        table_options: args.table.options(),
        ..Request::default()
    };
    let Reopened { mut evidence, is_intact, .. } = stored::reopen(folder, flags)?;
    if !is_intact {
        show::warn_of_altered(folder);
    }
    stored::keep_scanners(&mut evidence, scanner.as_slice()).map_err(|error| error.file(folder))?;
    Ok(stored_reports(&evidence)?.into_iter().map(|(file, report)| Named { file, report }).collect())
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
            let (first, count) = (report.problems.first()?, counted(report.problems.len(), "remark"));
            Some(format!("note: {file}: {count}, such as: {:.200}", first.message))
        }
        (None, _, 0) => Some(format!("warning: {file}: the scan is partial")),
        (None, _, unread) => {
            let files = counted_as(unread, "file was", "files were");
            Some(format!("warning: {file}: the scan is partial: {files} not read in full"))
        }
    }
}

fn lack_of_places(Named { file, report }: &Named) -> Option<String> {
    report::lack_of_places(&report.findings, false).map(|lack| format!("warning: {file}: {lack}"))
}

/// Of a pipe or a run's scan, the name doesn't lead to the file, so it may have been a workbook.
fn ignored_sheet(args: &Args, read: &[Named]) -> Option<String> {
    let sheet = args.table.options().sheet?;
    let is_no_workbook = |file: &Utf8Path| file.is_file() && !holds_workbook(file);
    let is_ignored = read.iter().all(|named| is_no_workbook(Utf8Path::new(&named.file)));
    is_ignored.then(|| format!("warning: `--sheet {sheet}` is ignored, since no report is an .xlsx workbook"))
}
