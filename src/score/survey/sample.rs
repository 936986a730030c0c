//! Draws the sample. A stratum is the issues that one set of scanners reports.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::IssuePool;
use crate::stats::stratified::order_of_draws;

pub(super) const SEED: u64 = 1;
/// More scanners have too many sets for each to get a verdict.
const MAX_STRATIFIED: usize = 5;

impl IssuePool<'_> {
    pub(super) fn is_stratified(&self) -> bool {
        self.scanners.len() <= MAX_STRATIFIED
    }

    /// Samples the first `size` draws, and as many further ones as are judged without a gap.
    pub(super) fn draw(&mut self, size: usize, seed: u64) {
        self.draws = self.order(seed);
        let further = self.draws.iter().skip(size).take_while(|at| self.issues[**at].verdict.is_some()).count();
        for (nth, at) in self.draws.iter().enumerate() {
            self.issues[*at].is_sampled = nth < size.saturating_add(further);
        }
    }

    fn order(&self, seed: u64) -> Vec<usize> {
        let mut strata: BTreeMap<&[usize], Vec<(u64, usize)>> = BTreeMap::new();
        let mut issue_counts = vec![0.0_f64; self.scanners.len()];
        for (at, issue) in self.issues.iter().enumerate().filter(|(_, issue)| self.covers(issue.class)) {
            let stratum = if self.is_stratified() { &issue.scanners[..] } else { &[] };
            strata.entry(stratum).or_default().push((rank(&issue.id, seed), at));
            issue.scanners.iter().for_each(|scanner| issue_counts[*scanner] += 1.0);
        }
        let mut strata = Vec::from_iter(strata);
        for (_, issues) in &mut strata {
            issues.sort_unstable();
            if self.is_stratified() {
                self.spread_families(issues, seed);
            }
            // The last is drawn first.
            issues.reverse();
        }
        // So that equal weights don't go by the order of the scanners.
        strata.sort_by_key(|(_, issues)| issues.last().copied());
        // How much a stratum weighs in the precision of its scanners.
        let size_and_weight = |(scanners, issues): &(&[usize], Vec<(u64, usize)>)| {
            let squares: f64 = scanners.iter().map(|scanner| issue_counts[*scanner].powi(-2)).sum();
            (issues.len(), issues.len() as f64 * squares.sqrt())
        };
        let order = order_of_draws(&Vec::from_iter(strata.iter().map(size_and_weight)));
        order.into_iter().filter_map(|stratum| strata[stratum].1.pop()).map(|(_, at)| at).collect()
    }

    /// Spaces each family's issues evenly over a stratum's order, so that a sample of any size has its share of them.
    fn spread_families(&self, issues: &mut [(u64, usize)], seed: u64) {
        let mut families: HashMap<&str, Vec<(u64, usize)>> = HashMap::default();
        for &(hash, at) in &*issues {
            families.entry(&self.issues[at].claim.family).or_default().push((hash, at));
        }
        let mut spread = Vec::with_capacity(issues.len());
        for family in families.into_values() {
            // A random start gives a small family its fair chance of an early draw.
            let start = rank(&self.issues[family[0].1].id, !seed) as f64 / u64::MAX as f64;
            let size = family.len() as f64;
            spread.extend(family.into_iter().enumerate().map(|(nth, issue)| ((nth as f64 + start) / size, issue)));
        }
        spread.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        for (place, (_, issue)) in issues.iter_mut().zip(spread) {
            *place = issue;
        }
    }
}

/// A seeded hash of an id, by SplitMix64's mixer. It must never change, or old samples would.
fn rank(id: &str, seed: u64) -> u64 {
    let number = u64::from_str_radix(id, 16).unwrap_or_default();
    let mut mixed = number.wrapping_add(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}
