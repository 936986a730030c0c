//! The matcher, and one file per protocol. Nothing here does I/O.

mod baseline;
mod chain;
mod combine;
mod confusion;
pub(crate) mod custom;
pub(crate) mod explain;
pub(crate) mod fixes;
pub(crate) mod gates;
mod hunt;
pub(crate) mod identity;
mod labelled;
pub(crate) mod matcher;
mod owasp;
pub(crate) mod pushes;
mod realvuln;
pub(crate) mod rescore;
mod rules;
mod scope;
mod settings;
pub(crate) mod survey;
mod tally;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub(crate) use rules::{can_stand_at, ignored_choices, rule_in_force};
pub(crate) use scope::ScopeTest;
pub(crate) use settings::check_settings;

use crate::domain::Text;
use crate::domain::family::Families;
use crate::domain::finding::Finding;
use crate::domain::key::Answers;
use crate::domain::report::Report;
use crate::domain::review::Judgement;
use crate::domain::rule::{Rule, RuleSet};
use crate::domain::scan::{Ending, ScanFacts, ScannerProfile};
use crate::domain::scorecard::ScannerScore;
use crate::domain::settings::Settings;
use crate::domain::source::SourceFacts;

/// One scan, read and ready: its paths resolved, its rules mapped, its shadow findings set aside.
#[derive(Debug, Clone, Default)]
pub(crate) struct Scan {
    pub(crate) target: String,
    pub(crate) repeat: String,
    pub(crate) ending: Ending,
    /// Absent unless the scan left something that can be scored.
    pub(crate) report: Option<Report>,
    pub(crate) facts: ScanFacts,
}

impl Scan {
    pub(crate) fn findings(&self) -> &[Finding] {
        self.report.as_ref().map_or(&[], |report| &report.findings)
    }

    /// The same scan with other findings. Its lists of files and problems are left behind, so every file counts as read.
    pub(crate) fn with_findings(&self, findings: Vec<Finding>) -> Self {
        let report = |report: &Report| Report {
            format: report.format,
            tool: report.tool.clone(),
            findings,
            ..Report::default()
        };
        Self {
            target: self.target.clone(),
            repeat: self.repeat.clone(),
            ending: self.ending.clone(),
            report: self.report.as_ref().map(report),
            facts: self.facts.clone(),
        }
    }

    /// The same scan with some of its findings, as if the other rules were off. The same files count as read.
    pub(crate) fn with_some_findings(&self, findings: Vec<Finding>) -> Self {
        let mut scan = self.with_findings(findings);
        if let Some((part, whole)) = scan.report.as_mut().zip(self.report.as_ref()) {
            part.files = whole.files_with_flagged().map(|files| files.cloned().collect());
            part.problems.clone_from(&whole.problems);
        }
        scan
    }

    /// Whether its report lists the files read, or names one that was not.
    pub(crate) fn says_what_was_read(&self) -> bool {
        self.report.as_ref().is_some_and(|report| report.files.is_some() || !report.unread_files().is_empty())
    }

    /// Why there is nothing to score, in words for a verdict.
    pub(crate) fn absence(&self) -> Text {
        match &self.ending {
            Ending::Finished => "the scan left no report".into(),
            Ending::Failed(why) => format!("the scan failed: {}", why.lines().next().unwrap_or_default()).into(),
            Ending::NotRun(why) => format!("not scanned: {why}").into(),
            Ending::NotCovered(why) => format!("not covered: {why}").into(),
        }
    }
}

/// All that a protocol needs beside the key and the scans.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) rule: Rule,
    pub(crate) families: &'a Families,
    pub(crate) settings: &'a Settings,
    pub(crate) scope: &'a ScopeTest,
    /// By target. Empty where only reports were given.
    pub(crate) sources: &'a BTreeMap<String, SourceFacts>,
    pub(crate) scanner: &'a ScannerProfile,
    /// The verdicts stored with the run.
    pub(crate) judgements: &'a [Judgement],
}

/// Scores one scanner, which has at least one scan for each target. It fills the counts, metrics, groups, cases,
/// strays and notices; the rest is the caller's.
pub(crate) fn score(answers: &Answers, scans: &[Scan], context: &Context) -> ScannerScore {
    match answers {
        Answers::Labelled(sheets) => combine::combine(&labelled::Labelled { sheets, context }, scans),
        Answers::Baseline(sheets) => combine::combine(&baseline::Baseline { sheets, context }, scans),
        Answers::Chain(key) => chain::score(key, scans, context),
        Answers::Hunt(key) => hunt::score(key, scans, context),
        Answers::Fixes(key) => fixes::score(key, scans, context),
        Answers::Survey(_) => survey::score_alone(scans),
        Answers::Pushes(key) => pushes::score(key, scans, context),
    }
}

/// The scans with only the findings that the protocol judges: for a pool, the new ones.
pub(crate) fn judged(answers: &Answers, scans: Vec<Scan>, context: &Context) -> Vec<Scan> {
    match answers {
        Answers::Pushes(pool) => pushes::as_hook_scans(pool, &scans, context),
        Answers::Labelled(_)
        | Answers::Baseline(_)
        | Answers::Chain(_)
        | Answers::Hunt(_)
        | Answers::Fixes(_)
        | Answers::Survey(_) => scans,
    }
}

/// The scans with only the findings that a review may judge.
pub(crate) fn unjudged(answers: &Answers, scans: Vec<Scan>, context: &Context) -> Vec<Scan> {
    match answers {
        Answers::Survey(_) => scans,
        Answers::Baseline(_) => {
            scans.iter().map(|scan| baseline::unjudged(answers.entries(&scan.target), scan, context)).collect()
        }
        Answers::Labelled(_) | Answers::Chain(_) | Answers::Hunt(_) | Answers::Fixes(_) | Answers::Pushes(_) => {
            Vec::new()
        }
    }
}

/// Makes a report what a published scorer would have seen of it.
pub(crate) fn apply_quirks(rules: RuleSet, report: &mut Report) {
    match rules {
        RuleSet::Default => {}
        RuleSet::Owasp => owasp::as_its_readers_see(report),
        RuleSet::Realvuln => realvuln::as_its_reader_sees(report),
    }
}
