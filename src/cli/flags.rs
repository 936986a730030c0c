//! Flags that several commands share.

use std::io::{self, Write};

use camino::Utf8PathBuf;
use serde::Serialize;

use super::show;
use crate::cluster::Cluster;
use crate::domain::analysis::AnalysisMode;
use crate::domain::arm::PushSettings;
use crate::domain::finding::Severity;
use crate::domain::rule::{FindingPlace, RuleSet, Weakness};
use crate::domain::settings::Matching;
use crate::domain::table_options::{ColumnField, TableOptions};
use crate::error::Result;
use crate::suite::Request;
use crate::suite::file::MAX_REPEATS;
use crate::view::{self, OutputFormat, Presentation};

/// What is to be scanned.
#[derive(Debug, clap::Args)]
pub(super) struct Subject {
    /// A suite file, its folder, a key or a built-in suite [default: ./sastmark.toml, else starter]
    suite: Option<String>,
    /// The code to scan, in place of the suite's
    #[arg(long, value_name = "DIR")]
    source: Option<Utf8PathBuf>,
    /// Scan each target this often, which adds mean_recall, pass_at_k and pass_all_k [default: the suite's, else 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_REPEATS)))]
    repeats: Option<u32>,
    /// Take comments, documents, tests and the suite's giveaway words out of the scanners' copies
    #[arg(long)]
    no_hints: bool,
    /// The suite is a folder of test files, whose own comments are the key, such as `# ruleid: ID`
    #[arg(long, conflicts_with = "source")]
    annotations: bool,
}

impl Subject {
    pub(super) fn request(self, scoring: &Scoring) -> Request {
        Request {
            source: self.source,
            repeats: self.repeats,
            no_hints: self.no_hints,
            annotations: self.annotations,
            ..scoring.request(self.suite)
        }
    }
}

#[derive(Debug, clap::Args)]
pub(super) struct ClusterFile {
    /// The settings of the kubernetes and ax lanes [default: ./sastmark-cluster.toml]
    #[arg(long, value_name = "FILE")]
    cluster: Option<Utf8PathBuf>,
}

impl ClusterFile {
    pub(super) fn with_in_flight(self, in_flight: Option<usize>) -> Cluster {
        Cluster { file: self.cluster, in_flight }
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Scoring")]
pub(super) struct Scoring {
    /// Use a published scorer's match rule, quirks included
    #[arg(long, value_name = "NAME", ignore_case = true)]
    rules: Option<RuleSet>,
    /// How a finding's weakness must agree with the key's
    #[arg(long, value_name = "HOW", ignore_case = true)]
    cwe: Option<Weakness>,
    /// How many lines a finding may be off
    #[arg(long, value_name = "N")]
    lines: Option<u32>,
    /// Where a finding stands [default: start]
    #[arg(long, value_name = "WHERE", ignore_case = true)]
    place: Option<FindingPlace>,
    /// Leave out findings below this severity
    #[arg(long, value_name = "SEVERITY", ignore_case = true)]
    min_severity: Option<Severity>,
    /// Read the reports' path prefix FROM as the key's prefix TO; either may be empty
    #[arg(long, value_name = "FROM=TO", value_parser = prefix_pair)]
    map_path: Vec<(String, String)>,
    /// Add a rule-to-CWE table of your own
    #[arg(long = "table", value_name = "FILE")]
    tables: Vec<Utf8PathBuf>,
    /// Use no rule-to-CWE table
    #[arg(long, conflicts_with = "tables")]
    no_tables: bool,
    /// Let no finding in a test file match a fix, unless it is at a declared site
    #[arg(long)]
    no_test_files: bool,
    /// The key lists only some flaws: count other findings as unjudged, and not as false
    #[arg(long)]
    partial_key: bool,
    /// The slice of a pool [default: its first]
    #[arg(long, value_name = "N")]
    slice: Option<u32>,
    /// For a pool: the score threshold that was chosen elsewhere for a false-alarm budget of 1, 5 or 10 percent
    #[arg(long = "threshold", value_name = "[SCANNER:]BUDGET=SCORE", value_parser = named_number)]
    thresholds: Vec<(String, f64)>,
    /// For a pool: your own score on held-out folds, to stand beside the unseen one
    #[arg(long, value_name = "[SCANNER:]METRIC=VALUE", value_parser = named_number)]
    held_out: Vec<(String, f64)>,
    /// When to score again by other match rules, against luck, by rule and in pairs of scanners [default: auto]
    #[arg(long, value_name = "WHEN")]
    analysis: Option<AnalysisMode>,
    #[command(flatten)]
    table: TableFlags,
}

impl Scoring {
    fn matching(&self) -> Matching {
        Matching {
            rules: self.rules,
            cwe: self.cwe,
            lines: self.lines,
            place: self.place,
            min_severity: self.min_severity,
            tables: self.no_tables.then_some(false),
            test_files: self.no_test_files.then_some(false),
            partial_key: self.partial_key.then_some(true),
            paths: self.map_path.iter().cloned().collect(),
        }
    }

    /// A request for a suite, scored as these flags say.
    pub(super) fn request(&self, suite: Option<String>) -> Request {
        Request {
            suite,
            matching: self.matching(),
            pushes: PushSettings {
                slice: self.slice,
                thresholds: self.thresholds.iter().cloned().collect(),
                held_out: self.held_out.iter().cloned().collect(),
            },
            tables: self.tables.clone(),
            analysis: self.analysis,
            table_options: self.table.options(),
            ..Request::default()
        }
    }
}

/// For commands that read a key, a report or a review sheet, any of which may be a table.
#[derive(Debug, clap::Args)]
pub(super) struct TableFlags {
    /// Say which column of a table holds FIELD: file, line, cwe, vulnerable, id, rule or target
    #[arg(long = "column", value_name = "FIELD=HEADER", value_parser = column_pair)]
    columns: Vec<(ColumnField, String)>,
    /// The sheet to read in an .xlsx workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl TableFlags {
    pub(super) fn options(&self) -> TableOptions {
        TableOptions { columns: self.columns.iter().cloned().collect(), sheet: self.sheet.clone() }
    }
}

fn column_pair(text: &str) -> Result<(ColumnField, String), &'static str> {
    let pair = text.split_once('=').and_then(|(field, header)| {
        Some((<ColumnField as clap::ValueEnum>::from_str(field.trim(), true).ok()?, header.trim().to_owned()))
    });
    pair.ok_or("write FIELD=HEADER, such as file=Datei; FIELD is file, line, cwe, vulnerable, id, rule or target")
}

fn named_number(text: &str) -> Result<(String, f64), &'static str> {
    let pair = text.rsplit_once('=').and_then(|(name, value)| Some((name, value.trim().parse().ok()?)));
    pair.map(|(name, value)| (name.trim().trim_end_matches('%').to_owned(), value))
        .ok_or("write a name, `=` and a number, such as 5=0.7 or catch_rate=0.62")
}

fn prefix_pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(from, to)| (from.to_owned(), to.to_owned()))
        .ok_or("write FROM=TO, such as /build/out=src")
}

/// For commands that show results.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Output {
    /// The form of the result on standard output
    #[arg(long, value_enum, default_value_t)]
    pub(super) format: OutputFormat,
    /// Show every table and row, and not only those that a decision needs
    #[arg(long)]
    details: bool,
}

impl Output {
    pub(super) fn presentation(&self) -> Presentation {
        Presentation { format: self.format, details: self.details }
    }
}

/// For commands that show no results.
#[derive(Debug, clap::Args)]
pub(super) struct PlainOutput {
    /// The form of what goes to standard output
    #[arg(long, value_enum, default_value_t)]
    format: ListFormat,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum ListFormat {
    #[default]
    Table,
    Json,
}

impl PlainOutput {
    /// Prints the value as JSON, or else with `table`.
    pub(super) fn print<T: Serialize>(
        &self,
        value: &T,
        table: impl FnOnce(&mut dyn Write, &T) -> io::Result<()>,
    ) -> Result<()> {
        show::print(|out| if self.is_json() { view::json(out, value) } else { table(out, value) })
    }

    pub(super) fn is_json(&self) -> bool {
        self.format == ListFormat::Json
    }
}
