//! The recommendation for one target. Where the verdicts are too few to support one, there is none.

use std::collections::BTreeSet;

use super::estimate::MIN_TRUE;
use super::{IssuePool, Member, MergedIssue, Tallies};
use crate::domain::metric::Metric;
use crate::domain::survey::{Advice, RuleIssues};
use crate::stats::stratified;

/// The share of the true issues that the chosen scanners are estimated to keep, at least.
const KEEP: f64 = 0.9;
/// The lower end of that share's interval must be above this: they keep most, whatever chance did.
const SURELY_KEEP: f64 = 0.5;
const MIN_TRUE_IN_TARGET: usize = 3;
/// With no true verdict among this many, the 95% interval of a rule's precision ends below one in three.
const MIN_FALSE: usize = 8;
/// Every set of up to this many scanners is tried.
const MAX_SEARCHED: usize = 12;
/// Of the sets of one size, this many get an interval.
const MAX_WEIGHED: usize = 30;

impl IssuePool<'_> {
    /// `tallies` are of the target's `issues`, and `whole` of all targets.
    pub(super) fn recommend(&self, issues: &[MergedIssue], tallies: &Tallies, whole: &Tallies) -> Option<Advice> {
        let is_judged_whole = tallies.all.judged == tallies.all.size;
        if !is_judged_whole && (whole.all.hits < MIN_TRUE || tallies.all.hits < MIN_TRUE_IN_TARGET) {
            return None;
        }
        let (chosen, keeps) = self.smallest_set(tallies)?;
        let mut scanners: Vec<String> = chosen.iter().map(|scanner| self.name(*scanner).into()).collect();
        scanners.sort();
        let mut switch_off = self.always_false(issues);
        switch_off.retain(|rule| scanners.contains(&rule.scanner));
        let stays = |member: &Member| {
            let is_own = |rule: &RuleIssues| {
                rule.scanner == self.name(member.scanner) && member.finding.rule.as_deref() == Some(&rule.rule)
            };
            chosen.contains(&member.scanner) && !switch_off.iter().any(is_own)
        };
        let open = issues.iter().filter(|issue| self.covers(issue.class) && issue.verdict.is_none());
        Some(Advice {
            scanners,
            keeps,
            to_fix: issues.iter().filter(|issue| issue.is_true()).count(),
            to_triage: open.filter(|issue| issue.members.iter().any(stays)).count(),
            switch_off,
            scanner_files: Vec::new(),
        })
    }

    /// The rules that many verdicts in scope call false, and that no verdict calls true, in scope or outside it.
    pub(super) fn always_false(&self, issues: &[MergedIssue]) -> Vec<RuleIssues> {
        let true_issues = issues.iter().filter(|issue| issue.is_true() && !issue.is_set_aside);
        let true_rules: BTreeSet<(&str, &str)> = true_issues
            .flat_map(|issue| &issue.members)
            .filter_map(|member| Some((self.name(member.scanner), member.finding.rule.as_deref()?)))
            .collect();
        let mut rules = self.rules(issues);
        rules.retain(|rule| rule.judged >= MIN_FALSE && !true_rules.contains(&(&*rule.scanner, &*rule.rule)));
        rules
    }

    /// Of equally small sets that keep enough, the one that surely keeps most, and then the one with the fewest issues.
    fn smallest_set(&self, tallies: &Tallies) -> Option<(Vec<usize>, Metric)> {
        let mut active: Vec<usize> = (0..self.scanners.len()).filter(|at| tallies.of_scanner(*at).size > 0).collect();
        let all = active.clone();
        active.sort_by_key(|at| (std::cmp::Reverse(tallies.of_scanner(*at).hits), self.name(*at)));
        active.truncate(MAX_SEARCHED);
        let subset = |bits: u32| -> Vec<usize> {
            active.iter().enumerate().filter(|(nth, _)| bits & (1 << nth) != 0).map(|(_, at)| *at).collect()
        };
        let finds = |set: &[usize], stratum: &[usize]| stratum.iter().any(|scanner| set.contains(scanner));
        let parts = |set: &[usize]| tallies.parts(|stratum| f64::from(finds(set, stratum)));
        let mut candidates = Vec::new();
        for set in (1..1_u32 << active.len()).map(subset).chain([all]) {
            let keeps = stratified::share_estimate(&parts(&set))?;
            if keeps >= KEEP - 1e-9 {
                candidates.push((keeps, tallies.sum(|stratum| finds(&set, stratum)).size, set));
            }
        }
        candidates.sort_by(|a, b| a.2.len().cmp(&b.2.len()).then(b.0.total_cmp(&a.0)).then(a.1.cmp(&b.1)));
        candidates.chunk_by(|a, b| a.2.len() == b.2.len()).find_map(|equally_small| {
            let best_first = equally_small.iter().take(MAX_WEIGHED);
            let weighed = best_first.map(|(.., set)| (set.clone(), stratified::share(&parts(set))));
            let sure = weighed.filter(|(_, keeps)| keeps.low > Some(SURELY_KEEP));
            sure.reduce(|best, other| if other.1.low > best.1.low { other } else { best })
        })
    }
}
