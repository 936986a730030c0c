//! What was read from one report: its findings, and what it says about the scan itself.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Text;
use super::finding::Finding;
use crate::error::{Error, Result};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Report {
    /// The reader's name, such as `sarif` or `bandit-json`.
    pub(crate) format: &'static str,
    pub(crate) tool: Option<String>,
    pub(crate) version: Option<String>,
    /// Live findings, in file order.
    pub(crate) findings: Vec<Finding>,
    pub(crate) suppressed: Vec<Finding>,
    /// Records that claim no fault, such as SARIF's `kind: pass`.
    pub(crate) passed: Vec<Finding>,
    /// Every file that the scanner took up, read or not. `None` where the report doesn't say.
    pub(crate) files: Option<Vec<Text>>,
    pub(crate) problems: Vec<ScanProblem>,
    /// The messages of those problems that tell of a line or a CWE which the reader could not be sure of.
    pub(crate) doubts: BTreeSet<String>,
    /// Why the scan as a whole failed, where the report says or shows so.
    pub(crate) failure: Option<String>,
    /// Completion in the scanner's own units, such as questions or tasks.
    pub(crate) work: Option<Work>,
    /// The runs or scanners that it holds. Empty where the format has neither, and names no root.
    pub(crate) parts: Vec<ReportPart>,
}

/// One run or scanner of a report.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct ReportPart {
    pub(crate) tool: Option<String>,
    /// The absolute folders in which its relative paths start, where it says.
    pub(crate) roots: Vec<Text>,
}

/// An error or warning of the scanner's own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Problem")]
pub(crate) struct ScanProblem {
    pub(crate) kind: ProblemKind,
    pub(crate) path: Option<Text>,
    pub(crate) message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ProblemKind {
    /// A file could not be read or parsed.
    Unparsed,
    /// A rule or a file ran out of time.
    Timeout,
    /// Something else was left undone.
    Error,
    /// Nothing was left undone.
    Warning,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Work {
    pub(crate) asked: u64,
    pub(crate) completed: u64,
}

/// Ordered from best to worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    #[default]
    Complete,
    Partial,
    Failed,
}

impl Status {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Complete => "complete",
            Self::Partial => "partial",
            Self::Failed => "failed",
        }
    }
}

impl Report {
    pub(crate) fn status(&self) -> Status {
        let has_gaps = self.problems.iter().any(|problem| problem.kind != ProblemKind::Warning)
            || self.work.is_some_and(|work| work.completed < work.asked);
        match (&self.failure, has_gaps) {
            (Some(_), _) => Status::Failed,
            (None, true) => Status::Partial,
            (None, false) => Status::Complete,
        }
    }

    /// The paths of the findings, the files taken up and the problems, with repeats.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Text> {
        let found = self.findings.iter().flat_map(Finding::locations).filter_map(|location| location.path.as_ref());
        let troubled = self.problems.iter().filter_map(|problem| problem.path.as_ref());
        found.chain(self.files.iter().flatten()).chain(troubled)
    }

    /// The listed files, and any that a finding shows to have been read. `None` where the report lists none.
    pub(crate) fn files_with_flagged(&self) -> Option<impl Iterator<Item = &Text>> {
        let flagged = self.findings.iter().filter_map(|finding| finding.location.path.as_ref());
        self.files.as_ref().map(|files| files.iter().chain(flagged))
    }

    /// Visits every path that scoring looks at, code flows included.
    pub(crate) fn change_paths(&mut self, mut change: impl FnMut(&mut Text)) {
        self.change_paths_by_part(|_, path| change(path));
    }

    /// The same, with the part of a finding's path. The paths of files and problems have none.
    pub(crate) fn change_paths_by_part(&mut self, mut change: impl FnMut(Option<usize>, &mut Text)) {
        for finding in &mut self.findings {
            let part = usize::from(finding.part);
            finding.paths_mut().for_each(|path| change(Some(part), path));
        }
        let troubled = self.problems.iter_mut().filter_map(|problem| problem.path.as_mut());
        self.files.iter_mut().flatten().chain(troubled).for_each(|path| change(None, path));
    }

    /// Gives the new part's index.
    pub(crate) fn add_part(&mut self, part: ReportPart) -> Result<u16> {
        let too_many = |_| Error::new(format!("it holds more than {} runs or scanners", u16::MAX)).hint("split it");
        let index = u16::try_from(self.parts.len()).map_err(too_many)?;
        self.parts.push(part);
        Ok(index)
    }

    /// The scanner of each part. An only part's is the report's own.
    pub(crate) fn tools(&self) -> Vec<Option<String>> {
        match &self.parts[..] {
            [] | [_] => vec![self.tool.clone()],
            parts => parts.iter().map(|part| part.tool.clone().or_else(|| self.tool.clone())).collect(),
        }
    }

    /// Takes in another file of the same scan. If either failed, the scan did.
    pub(crate) fn join(&mut self, mut other: Self) -> Result<()> {
        for report in [&mut *self, &mut other] {
            let tools = report.tools();
            report.parts.resize(tools.len(), ReportPart::default());
            report.parts.iter_mut().zip(tools).for_each(|(part, tool)| part.tool = tool);
        }
        let indexes: Vec<u16> = other.parts.into_iter().map(|part| self.add_part(part)).collect::<Result<_>>()?;
        let moved = |findings: Vec<Finding>| {
            findings.into_iter().map(|finding| Finding { part: indexes[usize::from(finding.part)], ..finding })
        };
        self.findings.extend(moved(other.findings));
        self.suppressed.extend(moved(other.suppressed));
        self.passed.extend(moved(other.passed));
        self.problems.extend(other.problems);
        self.doubts.extend(other.doubts);
        self.files = self.files.take().zip(other.files).map(|(ours, theirs)| [ours, theirs].concat());
        self.failure = self.failure.take().or(other.failure);
        self.work = self.work.zip(other.work).map(|(ours, theirs)| Work {
            asked: ours.asked.saturating_add(theirs.asked),
            completed: ours.completed.saturating_add(theirs.completed),
        });
        Ok(())
    }

    /// The files that the scanner took up and did not finish.
    pub(crate) fn unread_files(&self) -> BTreeSet<&Text> {
        self.problems
            .iter()
            .filter(|problem| problem.kind != ProblemKind::Warning)
            .filter_map(|problem| problem.path.as_ref())
            .collect()
    }
}

/// Says so if most findings lack a file, or a line where one is needed. That is a sign of a report that was misread.
pub(crate) fn lack_of_places<'a>(findings: impl IntoIterator<Item = &'a Finding>, needs_line: bool) -> Option<String> {
    let (mut all, mut without_file, mut without_line) = (0, 0, 0);
    for finding in findings.into_iter().filter(|finding| !finding.is_note) {
        let names_no_case = finding.details().case_key.is_none();
        all += 1;
        without_file += usize::from(names_no_case && finding.location.path.is_none());
        without_line += usize::from(names_no_case && needs_line && finding.location.line.is_none());
    }
    let (lacking, what) =
        [(without_file, "file"), (without_line, "line")].into_iter().find(|(count, _)| 2 * count > all)?;
    Some(format!("no {what} is given in {lacking} of its {all} findings"))
}
