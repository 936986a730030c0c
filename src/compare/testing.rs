//! From paired items to tests, and from tests to what they decide.

use std::collections::BTreeMap;

use super::items::Item;
use super::result::{CaseChange, ComparisonVerdict, Measure, PairedTest};
use crate::domain::Text;
use crate::domain::metric::{Metric, Unit};
use crate::stats::paired::{ALPHA, PairedCounts, design_effect, holm, sign_flip};

/// The highest chain score of one application.
const FULL_CHAIN_SCORE: f64 = 2.0;

/// By how much B does better than A.
fn advantage(measure: Measure, item: &Item) -> f64 {
    let [a, b] = item.values;
    if measure.more_is_better() { b - a } else { a - b }
}

/// Its `p_adjusted` and `verdict` await `decide`.
pub(super) fn test(pair: usize, measure: Measure, items: &[&Item]) -> PairedTest {
    let mut targets: BTreeMap<&Text, Vec<f64>> = BTreeMap::new();
    for item in items {
        item.cluster.iter().for_each(|target| targets.entry(target).or_default().push(advantage(measure, item)));
    }
    let targets: Vec<Vec<f64>> = targets.into_values().collect();
    let by_target = targets.iter().any(|cases| cases.len() > 1);
    let each = || items.iter().map(|item| advantage(measure, item));
    let advantages: Vec<f64> =
        if by_target { targets.iter().map(|cases| cases.iter().sum()).collect() } else { each().collect() };

    let (full, unit) = match measure {
        Measure::ChainScore => (FULL_CHAIN_SCORE, Unit::Number),
        Measure::Strays => (1.0, Unit::Number),
        _ => (1.0, Unit::Fraction),
    };
    // Strays are counted, since they have no denominator; all else is averaged.
    let cases = items.len() as f64;
    let divisor = if measure == Measure::Strays { 1.0 } else { cases };
    let [a, b] = [0, 1].map(|side| items.iter().fold(0.0, |sum, item| sum + item.values[side]) / divisor);
    let (mut agreement, weight) =
        (PairedCounts::default(), if by_target { 1.0 / design_effect(&targets) } else { 1.0 });
    items.iter().for_each(|item| agreement.add(item.values[0] / full, item.values[1] / full, weight));
    let (low, high) = (!items.is_empty()).then(|| agreement.interval()).unzip();
    let [low, high] = [low, high].map(|end| end.map(|end| end * full * cases / divisor));

    PairedTest {
        pair,
        metric: measure,
        group: None,
        cases: items.len(),
        gained: each().filter(|advantage| *advantage > 0.0).count(),
        lost: each().filter(|advantage| *advantage < 0.0).count(),
        a,
        b,
        difference: Metric { low, high, ..Metric::plain(Some(b - a), unit) },
        by_target,
        exact: false,
        p_value: sign_flip(&advantages),
        p_adjusted: 1.0,
        verdict: ComparisonVerdict::CannotTell,
        advantages,
    }
}

/// The test within each group, where there are several.
pub(super) fn group_tests(pair: usize, measure: Measure, items: &[Item]) -> Vec<PairedTest> {
    let mut groups: BTreeMap<&Text, Vec<&Item>> = BTreeMap::new();
    for item in items {
        item.group.iter().for_each(|group| groups.entry(group).or_default().push(item));
    }
    if groups.len() < 2 {
        return Vec::new();
    }
    groups
        .into_iter()
        .map(|(name, items)| PairedTest { group: Some(name.clone()), ..test(pair, measure, &items) })
        .collect()
}

/// Corrects a set of tests together, and gives each its verdict.
pub(super) fn decide(tests: &mut [PairedTest]) {
    let adjusted = holm(&tests.iter().map(|test| test.p_value).collect::<Vec<_>>());
    for (test, p_adjusted) in tests.iter_mut().zip(adjusted) {
        test.p_adjusted = p_adjusted;
        if p_adjusted <= ALPHA {
            test.verdict = if test.advantages.iter().sum::<f64>() > 0.0 {
                ComparisonVerdict::Better
            } else {
                ComparisonVerdict::Worse
            };
        }
    }
}

pub(super) fn changes(measures: Vec<(Measure, Vec<Item>)>) -> Vec<CaseChange> {
    let items = measures.into_iter().flat_map(|(metric, items)| items.into_iter().map(move |item| (metric, item)));
    let changed = items.filter(|(metric, item)| advantage(*metric, item) != 0.0).map(|(metric, item)| {
        let lost = advantage(metric, &item) < 0.0;
        let Item { id, target, group, values: [a, b], reason, .. } = item;
        CaseChange { metric, id, target, group, lost, a, b, reason }
    });
    let mut changes: Vec<_> = changed.collect();
    changes.sort_by_key(|change| !change.lost);
    changes
}
