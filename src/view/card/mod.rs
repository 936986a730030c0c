//! What a scorecard says, for any protocol: its layout and the result's own numbers decide.

mod analysis;
mod arms;
mod gates;
mod glossary;
mod parts;
mod remarks;
mod rules;
mod setup;
mod spend;
mod splits;
mod summary;
mod tables;

pub(super) use self::gates::{gate_numbers, gate_state};
pub(super) use self::glossary::{STRAYS, leading, outcome_name};
pub(super) use self::remarks::remarks_on;
pub(super) use self::setup::{describe_key, facts, standing};
pub(super) use self::spend::{spend_figures, spend_shares};
pub(super) use self::tables::{cell, group_table, scanner_cell};
use super::document::{Block, Document, Section};
use super::number;
use crate::domain::protocol::Layout;
use crate::domain::report::Status;
use crate::domain::scorecard::{ScannerScore, Scorecard};

/// The cases whose spend a text output lists, for each scanner.
const MAX_SHARES: usize = 20;
/// The rows that are shown without `--details`.
const MAX_TARGETS: usize = 10;
const MAX_RULES_OF_ONE_SCANNER: usize = 3;
const MAX_RULES: usize = 6;

/// A scorecard with its scanners in the order that outputs show them.
pub(super) struct Card<'a> {
    pub(super) result: &'a Scorecard,
    pub(super) layout: Layout,
    /// Best first where the protocol ranks; those without a score come last.
    pub(super) scanners: Vec<&'a ScannerScore>,
}

impl<'a> Card<'a> {
    pub(super) fn new(result: &'a Scorecard) -> Self {
        let mut layout = result.protocol.layout_under(result.rule);
        if has_rule_tests(result) {
            layout.group = "rule";
        }
        let score = |scanner: &ScannerScore| scanner.metrics.get(layout.rank_by?)?.value;
        let mut scanners: Vec<_> = result.scanners.iter().collect();
        scanners.sort_by(|a, b| score(b).unwrap_or(f64::MIN).total_cmp(&score(a).unwrap_or(f64::MIN)));
        Self { result, layout, scanners }
    }

    /// The scanners that have numbers. The others appear in the leaderboard and the notices alone.
    pub(super) fn scored(&self) -> impl Iterator<Item = &'a ScannerScore> + Clone {
        self.scanners.iter().copied().filter(|scanner| is_scored(scanner))
    }

    /// The decimals for other values of a metric, such as those under another match rule.
    pub(super) fn places(&self, name: &str) -> usize {
        self.scored().filter_map(|scanner| scanner.metrics.get(name)).map(number::places).min().unwrap_or(0)
    }

    /// For the terminal and Markdown. Without `details`, long tables are cut short.
    pub(super) fn document(&self, details: bool) -> Document {
        let most_rules = if self.scored().count() == 1 { MAX_RULES_OF_ONE_SCANNER } else { MAX_RULES };
        let (most_targets, rules) = match details {
            true => (usize::MAX, self.all_rules()),
            false => (MAX_TARGETS, self.noisiest_rules(most_rules)),
        };
        let (by_target, by_group) = (self.by_target(most_targets), self.groups());
        // Where each case has code of its own, families stand in for targets.
        let are_groups_needed = self.layout.targets_are_versions || has_rule_tests(self.result);
        let by_group = if are_groups_needed { by_group } else { by_group.map(Section::minor) };

        let mut sections = self.lead();
        sections.extend(self.asked_for());
        sections.extend([by_target, by_group, rules].into_iter().flatten());
        sections.extend(self.further_tables().into_iter().map(Section::minor));
        sections.extend(self.spend_by_case(MAX_SHARES));
        sections.extend([self.analysis(), self.names_in_files()].into_iter().flatten().map(Section::minor));
        let closing = self.notes().into_iter().chain([Block::Facts(self.setup(details))]);
        sections.push(Section::new("", closing));
        Document { title: self.title(), sections }
    }

    /// The answer, the reasons to doubt it, the scores and the gates. Gates that are not met come before the scores.
    pub(super) fn lead(&self) -> Vec<Section> {
        let answer = Section::new("", [Block::Statement(self.answer())].into_iter().chain(self.doubts()));
        let mut tables = [self.leaderboard(), self.gates()];
        if !self.result.meets_gates() && !self.result.is_incomplete() {
            tables.reverse();
        }
        [answer].into_iter().chain(tables.into_iter().flatten()).collect()
    }

    /// Tables that exist only because of how the run was set up, and so are part of its answer.
    pub(super) fn asked_for(&self) -> Vec<Section> {
        let tables =
            [self.custom_metrics(), self.budgets(), self.held_out(), self.over_repeats(), self.cutoff(), self.spend()];
        tables.into_iter().flatten().collect()
    }

    /// Tables that few decisions need.
    pub(super) fn further_tables(&self) -> Vec<Section> {
        let mut sections = Vec::from_iter([self.counts(), self.other_metrics()].into_iter().flatten());
        sections.extend(self.splits());
        let others = [self.spread(), self.shadow(), self.group_gates(), self.spend_by_model()];
        sections.extend(others.into_iter().flatten());
        sections
    }
}

/// Whether the key was made of annotated tests. Those are matched and grouped by rule, and need no CWE.
fn has_rule_tests(result: &Scorecard) -> bool {
    result.key.format == "annotations"
}

/// Whether some scan gave it numbers.
fn is_scored(scanner: &ScannerScore) -> bool {
    scanner.status != Status::Failed
        || (!scanner.counts.is_empty() && scanner.scans.iter().any(|scan| scan.status != Status::Failed))
}
