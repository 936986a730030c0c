//! A key with all that scoring needs beside the scans.

use std::collections::BTreeMap;

use crate::domain::family::Families;
use crate::domain::key::Answers;
use crate::domain::review::Judgement;
use crate::domain::rule::Weakness;
use crate::domain::scan::ScannerProfile;
use crate::domain::scorecard::ScannerScore;
use crate::domain::settings::Settings;
use crate::domain::source::SourceFacts;
use crate::score::explain::{MatchTrace, match_trace};
use crate::score::{Context, Scan, ScopeTest, rule_in_force, score};

pub(super) struct Fixture {
    pub(super) answers: Answers,
    pub(super) settings: Settings,
    pub(super) sources: BTreeMap<String, SourceFacts>,
    pub(super) scanner: ScannerProfile,
    pub(super) judgements: Vec<Judgement>,
}

impl Fixture {
    pub(super) fn new(answers: Answers) -> Self {
        Self {
            answers,
            settings: Settings::default(),
            sources: BTreeMap::new(),
            scanner: ScannerProfile::default(),
            judgements: Vec::new(),
        }
    }

    pub(super) fn under(mut self, cwe: Weakness) -> Self {
        self.settings.matching.cwe = Some(cwe);
        self
    }

    pub(super) fn with_context<T>(&self, work: impl FnOnce(&Context) -> T) -> T {
        work(&Context {
            rule: rule_in_force(self.answers.protocol(), &self.settings.matching).unwrap(),
            families: &Families::new(&self.settings.families),
            settings: &self.settings,
            scope: &ScopeTest::new(&self.settings.scope).unwrap(),
            sources: &self.sources,
            scanner: &self.scanner,
            judgements: &self.judgements,
        })
    }

    pub(super) fn score(&self, scans: &[Scan]) -> ScannerScore {
        self.with_context(|context| score(&self.answers, scans, context))
    }

    pub(super) fn explain(&self, id: &str, scans: &[Scan]) -> MatchTrace {
        let score = self.score(scans);
        self.with_context(|context| match_trace(&self.answers, super::read::case(&score, id), scans, context)).unwrap()
    }
}
