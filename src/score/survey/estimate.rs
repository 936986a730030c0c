//! Precision, relative recall and their differences, from the verdicts on the sample.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{IssuePool, MergedIssue, ScannerSet};
use crate::domain::Text;
use crate::domain::edition::corrections::corrected;
use crate::domain::metric::names::note;
use crate::domain::metric::{Metric, Unit};
use crate::stats::stratified::{self, Part, Stratum};

/// With fewer true verdicts, a share of the true issues says too little.
pub(super) const MIN_TRUE: usize = 10;
/// A family gets a rate of its own if it has this many of a stratum's verdicts, and leaves as many to the rest.
const MIN_APART: usize = 5;

/// Some issues in scope and their verdicts, by the set of scanners that reports them.
#[derive(Debug)]
pub(crate) struct Tallies {
    pub(super) strata: BTreeMap<ScannerSet, Stratum>,
    /// The same strata, split by family. One scanner's families differ widely in how often they are true.
    splits: BTreeMap<ScannerSet, Split>,
    pub(super) all: Stratum,
    is_stratified: bool,
}

#[derive(Debug)]
struct Split {
    families: BTreeMap<Text, Stratum>,
    rest: Stratum,
}

impl Split {
    /// It depends on how many verdicts there are, and never on what they say.
    fn new(whole: Stratum, families: BTreeMap<&Text, Stratum>) -> Self {
        let mut split = Self { families: BTreeMap::new(), rest: whole };
        let mut families = Vec::from_iter(families);
        families.sort_by_key(|(_, family)| Reverse(family.judged));
        for (name, family) in families {
            if family.judged >= MIN_APART && split.rest.judged - family.judged >= MIN_APART {
                split.rest -= family;
                split.families.insert(name.clone(), family);
            }
        }
        split
    }
}

impl IssuePool<'_> {
    pub(crate) fn tallies(&self) -> Tallies {
        self.tallies_of(&self.issues)
    }

    pub(super) fn tallies_of(&self, issues: &[MergedIssue]) -> Tallies {
        let mut by_family: BTreeMap<&ScannerSet, BTreeMap<&Text, Stratum>> = BTreeMap::new();
        let mut all = Stratum::default();
        for issue in issues.iter().filter(|issue| self.covers(issue.class)) {
            let is_judged = issue.is_evidence();
            let own = Stratum { size: 1, judged: is_judged.into(), hits: (is_judged && issue.is_true()).into() };
            *by_family.entry(&issue.scanners).or_default().entry(&issue.claim.family).or_default() += own;
            all += own;
        }
        let (mut strata, mut splits) = (BTreeMap::new(), BTreeMap::new());
        for (scanners, families) in by_family {
            let mut whole = Stratum::default();
            families.values().for_each(|family| whole += *family);
            strata.insert(scanners.clone(), whole);
            splits.insert(scanners.clone(), Split::new(whole, families));
        }
        Tallies { strata, splits, all, is_stratified: self.is_stratified() }
    }
}

/// 1 if the scanner is in the set, and else 0.
fn has(scanners: &[usize], scanner: usize) -> f64 {
    f64::from(scanners.contains(&scanner))
}

impl Tallies {
    /// The strata, each with what a true issue of it adds to a sum.
    pub(super) fn parts(&self, weight: impl Fn(&[usize]) -> f64) -> Vec<Part> {
        let mut parts: Vec<Part> = Vec::new();
        for (scanners, stratum) in &self.strata {
            let weight = weight(scanners);
            if self.is_stratified {
                let Split { families, rest } = &self.splits[scanners];
                parts.extend(families.values().chain([rest]).map(|part| (weight, *part)));
                continue;
            }
            // In a plain random sample, the sets that weigh alike are sampled alike too.
            match parts.iter_mut().find(|(other, _)| *other == weight) {
                Some((_, joined)) => *joined += *stratum,
                None => parts.push((weight, *stratum)),
            }
        }
        parts
    }

    /// How many issues the verdict on this one stands for.
    pub(super) fn weight_of(&self, issue: &MergedIssue) -> f64 {
        let split = &self.splits[&issue.scanners];
        let own = split.families.get(&issue.claim.family).unwrap_or(&split.rest);
        let part = if self.is_stratified { own } else { &self.all };
        part.size as f64 / part.judged as f64
    }

    /// The strata for which `holds` is true, added up.
    pub(super) fn sum(&self, holds: impl Fn(&[usize]) -> bool) -> Stratum {
        let mut sum = Stratum::default();
        self.strata.iter().filter(|(scanners, _)| holds(scanners)).for_each(|(_, stratum)| sum += *stratum);
        sum
    }

    pub(super) fn of_scanner(&self, scanner: usize) -> Stratum {
        self.sum(|scanners| scanners.contains(&scanner))
    }

    /// How many of a scanner's issues are true.
    pub(super) fn true_issues(&self, scanner: usize) -> Metric {
        const ROUNDING: f64 = 1e-6;
        let total = or_pending(stratified::total(&self.parts(|set| has(set, scanner))));
        // The number is whole, so the interval needs no fraction beyond its last whole ones.
        let low = total.low.zip(total.value).map(|(low, value)| (low - ROUNDING).ceil().max(0.0).min(value) + 0.0);
        let high = total.high.zip(total.value).map(|(high, value)| (high + ROUNDING).floor().max(value));
        if low == high && total.low.zip(total.high).is_some_and(|(low, high)| high - low > ROUNDING) {
            // Some issues are unjudged, so the number must not look exact.
            corrected!("survey-interval-width");
            let low = total.low.map(|low| (low + ROUNDING).floor() + 0.0);
            return Metric { low, high: total.high.map(|high| (high - ROUNDING).ceil()), unit: Unit::Number, ..total };
        }
        Metric { low, high, unit: Unit::Number, ..total }
    }

    pub(crate) fn precision(&self, scanner: usize) -> Metric {
        match self.of_scanner(scanner).size {
            0 => Metric::default(),
            issues => rescaled(self.true_issues(scanner), |true_issues| true_issues / issues as f64),
        }
    }

    /// The scanner's share of the true issues that any scanner reports.
    pub(crate) fn relative_recall(&self, scanner: usize) -> Metric {
        self.share(|set| has(set, scanner))
    }

    pub(super) fn precision_difference(&self, a: usize, b: usize) -> Metric {
        let [of_a, of_b] = [a, b].map(|scanner| self.of_scanner(scanner));
        if of_a.size == 0 || of_b.size == 0 {
            return Metric::default();
        }
        if of_a.judged == 0 || of_b.judged == 0 {
            return or_pending(Metric::default());
        }
        or_pending(stratified::total(
            &self.parts(|set| has(set, b) / of_b.size as f64 - has(set, a) / of_a.size as f64),
        ))
    }

    pub(super) fn relative_recall_difference(&self, a: usize, b: usize) -> Metric {
        self.share(|set| has(set, b) - has(set, a))
    }

    fn share(&self, weight: impl Fn(&[usize]) -> f64) -> Metric {
        match self.all {
            Stratum { size: 0, .. } => Metric::default(),
            Stratum { judged: 0, .. } => or_pending(Metric::default()),
            Stratum { hits: ..MIN_TRUE, .. } => Metric { note: Some(note::WITHHELD.into()), ..Metric::default() },
            _ => stratified::share(&self.parts(weight)),
        }
    }
}

fn or_pending(metric: Metric) -> Metric {
    Metric { note: metric.value.is_none().then(|| note::PENDING.into()), ..metric }
}

/// A count with its interval, as a rate. `to_rate` must rise with the count.
pub(super) fn rescaled(count: Metric, to_rate: impl Fn(f64) -> f64) -> Metric {
    let [value, low, high] =
        [count.value, count.low, count.high].map(|end| end.map(|end| to_rate(end).clamp(0.0, 1.0)));
    Metric { value, low, high, note: count.note, ..Metric::default() }
}
