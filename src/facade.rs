//! The library's public face: score reports against a key, with metrics of your own.

use std::fmt;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use camino::Utf8PathBuf;

use crate::domain::metric::Counts as RawCounts;
use crate::domain::report::Status;
use crate::domain::scorecard::{ScannerScore, Scorecard as RawScorecard};
use crate::error::{Error, Result};
use crate::evaluate::score_reports;
use crate::score::custom::Callback;
use crate::suite::Request;
use crate::view;

/// Scores reports as `sastmark score` does.
///
/// ```no_run
/// let scorecard = sastmark::Scoring::new("key.csv")
///     .report("bandit.sarif")
///     .metric("cost", |counts| Some(5.0 * counts.get("fn")? + counts.get("fp")?))
///     .score()?;
/// for scanner in scorecard.scanners() {
///     println!("{}: {:?}", scanner.name(), scanner.metric("cost"));
/// }
/// # Ok::<(), sastmark::Error>(())
/// ```
pub struct Scoring {
    key: PathBuf,
    reports: Vec<PathBuf>,
    callbacks: Vec<Callback>,
}

impl Scoring {
    /// `key` is an answer key, or a suite file, whose match rule, metrics and gates then apply.
    pub fn new(key: impl AsRef<Path>) -> Self {
        Self { key: key.as_ref().to_owned(), reports: Vec::new(), callbacks: Vec::new() }
    }

    /// Adds one scanner's report, or a folder laid out as `<target>/<scanner>/<repeat>.<ext>`.
    #[must_use]
    pub fn report(mut self, report: impl AsRef<Path>) -> Self {
        self.reports.push(report.as_ref().to_owned());
        self
    }

    /// Adds a metric over a scanner's counts. The suite's gates may name it. `None` makes it absent.
    #[must_use]
    pub fn metric(
        mut self,
        name: impl Into<String>,
        compute: impl Fn(&Counts) -> Option<f64> + Send + Sync + 'static,
    ) -> Self {
        let compute = Box::new(move |counts: &RawCounts| compute(&Counts(counts.clone())));
        self.callbacks.push(Callback { name: name.into(), compute });
        self
    }

    /// Fails on bad input. A failed scan is no error: see [`Scorecard::is_complete`].
    pub fn score(self) -> Result<Scorecard> {
        let utf8 = |path: PathBuf| Utf8PathBuf::try_from(path).map_err(Error::new);
        let reports: Vec<Utf8PathBuf> = self.reports.into_iter().map(utf8).collect::<Result<_>>()?;
        if reports.is_empty() {
            return Err(Error::new("there is no report to score").hint("call `report` before `score`"));
        }
        let request = Request {
            suite: Some(utf8(self.key)?.into_string()),
            callback_metrics: self.callbacks.iter().map(|callback| callback.name.clone()).collect(),
            ..Request::default()
        };
        let mut scored = score_reports(&request, &reports, self.callbacks)?;
        // The program's arguments are the caller's, and reproduce nothing.
        scored.scorecard.command.clear();
        Ok(Scorecard(scored.scorecard))
    }
}

impl fmt::Debug for Scoring {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scoring").field("key", &self.key).field("reports", &self.reports).finish_non_exhaustive()
    }
}

/// A scanner's counts, under the names that results give them.
#[derive(Debug, Clone)]
pub struct Counts(RawCounts);

impl Counts {
    /// `None` if the protocol has no such count. A mean over repeats may be fractional.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.get(name).map(|count| count.0)
    }
}

/// A form of the result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Text, fitted to the terminal of standard output.
    Table,
    /// What `result.json` holds.
    Json,
    /// For a comment on a merge request.
    Markdown,
    /// One long table.
    Csv,
    /// JUnit XML.
    Junit,
    /// What `report.html` holds.
    Html,
}

/// The result of scoring.
#[derive(Debug, Clone)]
pub struct Scorecard(RawScorecard);

impl Scorecard {
    /// In the order of the reports.
    pub fn scanners(&self) -> impl Iterator<Item = Score<'_>> {
        self.0.scanners.iter().map(Score)
    }

    /// Whether no scan failed or is missing.
    pub fn is_complete(&self) -> bool {
        !self.0.is_incomplete()
    }

    /// Whether the result is complete, and every scanner meets the suite's gates.
    pub fn meets_gates(&self) -> bool {
        self.0.meets_gates()
    }

    /// Writes the whole result, as the program would.
    pub fn write(&self, mut out: impl Write, format: Format) -> io::Result<()> {
        let format = match format {
            Format::Html => return view::html::write(&mut out, &self.0),
            Format::Table => view::OutputFormat::Table,
            Format::Json => view::OutputFormat::Json,
            Format::Markdown => view::OutputFormat::Markdown,
            Format::Csv => view::OutputFormat::Csv,
            Format::Junit => view::OutputFormat::Junit,
        };
        // The library has no flag for the details, and Markdown folds them.
        let details = format == view::OutputFormat::Table;
        view::scorecard(&mut out, &self.0, view::Presentation { format, details }, view::NextSteps::None)
    }
}

/// One scanner's part of a [`Scorecard`].
#[derive(Debug, Clone, Copy)]
pub struct Score<'a>(&'a ScannerScore);

impl<'a> Score<'a> {
    /// The name of its report or folder.
    pub fn name(self) -> &'a str {
        &self.0.profile.name
    }

    /// Whether one of its scans failed or is missing.
    pub fn has_failed(self) -> bool {
        self.0.status == Status::Failed
    }

    /// Empty for a scanner that left no usable report.
    pub fn counts(self) -> Counts {
        Counts(self.0.counts.clone())
    }

    /// `None` where there is no such metric, or its denominator is empty.
    pub fn metric(self, name: &str) -> Option<f64> {
        self.0.metrics.get(name)?.value
    }

    /// A metric's 95% interval, if it has one.
    pub fn interval(self, name: &str) -> Option<(f64, f64)> {
        let metric = self.0.metrics.get(name)?;
        metric.low.zip(metric.high)
    }
}
