//! One record of a report: a finding, live or not, or a problem of the scanner's own.

use crate::domain::Text;
use crate::domain::finding::Finding;
use crate::domain::report::{ProblemKind, ScanProblem};

#[derive(Debug)]
pub(super) enum Record {
    Live(Finding),
    Suppressed(Finding),
    Passed(Finding),
    Problem(ScanProblem),
    /// A problem that the scanner ranks below an error: it leaves a gap, and never fails the scan.
    LesserProblem(ScanProblem),
    /// A value that the score depends on, and that the reader could not be sure of.
    Doubt(String),
}

impl Record {
    pub(super) fn finding(finding: Finding, is_suppressed: bool) -> Self {
        if is_suppressed { Self::Suppressed(finding) } else { Self::Live(finding) }
    }

    /// A file that the scanner gave up on, in whole or in part, while it went on with the others.
    pub(super) fn unparsed(path: Option<Text>, message: &str) -> Self {
        Self::LesserProblem(problem(ProblemKind::Unparsed, path, "", message))
    }

    /// Something worth knowing that left nothing undone.
    pub(super) fn remark(path: Option<Text>, message: &str) -> Self {
        Self::LesserProblem(problem(ProblemKind::Warning, path, "", message))
    }

    /// An error of the scanner's own. `about` is its type or id, if it has one.
    pub(super) fn error(path: Option<Text>, about: &str, message: &str) -> Self {
        let kind = gap(path.is_some(), about, message).unwrap_or(ProblemKind::Error);
        Self::Problem(problem(kind, path, about, message))
    }

    /// A warning of the scanner's own, which leaves a gap only if it tells of one in a file.
    pub(super) fn warning(path: Option<Text>, about: &str, message: &str) -> Self {
        let kind = path.as_ref().and_then(|_| gap(true, about, message)).unwrap_or(ProblemKind::Warning);
        Self::LesserProblem(problem(kind, path, about, message))
    }
}

fn problem(kind: ProblemKind, path: Option<Text>, about: &str, message: &str) -> ScanProblem {
    let message = [message.trim(), about].into_iter().find(|text| !text.is_empty()).unwrap_or("no reason given");
    ScanProblem { kind, path, message: message.to_owned() }
}

/// Tells the kind of gap by the scanner's words: its type first, since a message may quote a file's name or code.
fn gap(is_in_file: bool, about: &str, message: &str) -> Option<ProblemKind> {
    const TIMEOUT: [&str; 3] = ["timeout", "timed out", "time limit"];
    const UNPARSED: [&str; 8] = ["parse", "parsing", "syntax", "lexical", "decode", "permission", "no such", "unread"];
    [about, message.lines().next().unwrap_or_default()].into_iter().find_map(|text| {
        let text = text.to_ascii_lowercase();
        let says = |words: &[&str]| words.iter().any(|word| text.contains(word));
        if is_in_file && says(&UNPARSED) {
            Some(ProblemKind::Unparsed)
        } else if says(&TIMEOUT) {
            Some(ProblemKind::Timeout)
        } else {
            (is_in_file && says(&["out of memory", "stack overflow", "fatal"])).then_some(ProblemKind::Error)
        }
    })
}
