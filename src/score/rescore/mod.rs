//! Scores the same scans many times over, with findings removed or moved, for the analyses.

mod labelled;

use self::labelled::LabelledIndex;
use super::{Context, Scan};
use crate::domain::Text;
use crate::domain::finding::{Finding, Location};
use crate::domain::key::Answers;
use crate::domain::rule::RuleSet;
use crate::domain::scorecard::ScannerScore;

/// What is done to a finding before it is scored again.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Edit {
    Keep,
    Remove,
    /// `file` is an index into the destinations of the finding's scan.
    Move {
        file: usize,
        line: u32,
    },
}

/// Gives one edit for each finding of the scan with this index.
pub(crate) type Edits<'a> = &'a dyn Fn(usize) -> Vec<Edit>;

pub(crate) struct Rescorer<'a> {
    answers: &'a Answers,
    scans: &'a [Scan],
    context: Context<'a>,
    /// For each scan, the files that its findings may move to. Empty if none moves.
    destinations: &'a [&'a [Text]],
    /// Labelled keys are by far the largest, so they have a quicker way.
    index: Option<LabelledIndex<'a>>,
}

impl<'a> Rescorer<'a> {
    pub(crate) fn new(
        answers: &'a Answers,
        scans: &'a [Scan],
        context: Context<'a>,
        destinations: &'a [&'a [Text]],
    ) -> Self {
        let index = match answers {
            // OWASP's rules change the key to suit each report.
            Answers::Labelled(_) if context.rule.name == RuleSet::Owasp => None,
            Answers::Labelled(keys) => Some(LabelledIndex::new(keys, scans, context, destinations)),
            Answers::Baseline(_)
            | Answers::Chain(_)
            | Answers::Hunt(_)
            | Answers::Fixes(_)
            | Answers::Pushes(_)
            | Answers::Survey(_) => None,
        };
        Self { answers, scans, context, destinations, index }
    }

    /// The counts and metrics that [`super::score`] gives for the edited scans. The other fields may be empty.
    pub(crate) fn numbers(&self, edits: Edits) -> ScannerScore {
        match &self.index {
            Some(index) => index.numbers(edits),
            None => super::score(self.answers, &self.edited_scans(edits), &self.context),
        }
    }

    pub(super) fn edited_scans(&self, edits: Edits) -> Vec<Scan> {
        let edited_scan = |(at, scan): (usize, &Scan)| {
            let edited = |(finding, edit): (&Finding, Edit)| match edit {
                Edit::Keep => Some(finding.clone()),
                Edit::Remove => None,
                Edit::Move { file, line } => Some(moved(finding, &self.destinations[at][file], line)),
            };
            let findings = scan.findings().iter().zip(edits(at)).filter_map(edited).collect();
            // Findings that move may land in any file, so every file counts as read.
            if self.destinations.is_empty() { scan.with_some_findings(findings) } else { scan.with_findings(findings) }
        };
        self.scans.iter().enumerate().map(edited_scan).collect()
    }
}

/// The finding keeps its weakness, and loses all that ties it to its old place.
fn moved(finding: &Finding, path: &Text, line: u32) -> Finding {
    let location = Location { path: Some(path.clone()), line: Some(line), end_line: None };
    let mut moved = Finding { location, details: None, ..finding.clone() };
    if let Some(family) = &finding.details().family {
        moved.details_mut().family = Some(family.clone());
    }
    moved
}
