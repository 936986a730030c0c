//! Each scanner's counts and metrics.

use std::collections::{BTreeMap, BTreeSet};

use super::estimate::{MIN_TRUE, rescaled};
use super::{IssuePool, MergedIssue, OTHER, Tallies};
use crate::domain::metric::names::{count, metric, note};
use crate::domain::metric::{Count, Counts, Metric, Metrics, Unit};
use crate::domain::scorecard::{Group, ScannerScore};
use crate::domain::survey::SurveyKey;
use crate::score::Scan;
use crate::stats::interval::proportion;

/// The true and the false positives that a partial key itself gives.
fn decided_by_key(counts: &Counts) -> [f64; 2] {
    [count::TP, count::FP].map(|name| counts.get(name).map_or(0.0, |count| count.0))
}

/// A partial key's sample estimates a scanner's precision as a whole, so no review will give that of a group.
fn settle_precision(group: &mut Group, issues_to_judge: usize) {
    let [tp, fp] = decided_by_key(&group.counts);
    let Some(precision) = group.metrics.get_mut(metric::PRECISION) else { return };
    if precision.note.as_deref() == Some(note::PENDING) {
        *precision = if issues_to_judge == 0 { proportion(tp, tp + fp) } else { Metric::default() };
    }
}

/// All that can be said of one scanner without the others. [`IssuePool::fill_score`] sets the rest.
pub(crate) fn score_alone(scans: &[Scan]) -> ScannerScore {
    let findings = scans.iter().map(|scan| scan.findings().len()).sum();
    let seconds = scans.iter().filter_map(|scan| scan.facts.seconds).reduce(|sum, seconds| sum + seconds);
    ScannerScore {
        counts: IssueCounts { findings, ..IssueCounts::default() }.named(),
        metrics: Metrics::from_iter([
            (metric::PRECISION.into(), Metric::default()),
            (metric::RELATIVE_RECALL.into(), Metric::default()),
            (metric::TRUE_ISSUES.into(), Metric::plain(None, Unit::Number)),
            (metric::SECONDS.into(), Metric::plain(seconds, Unit::Seconds)),
        ]),
        ..ScannerScore::default()
    }
}

#[derive(Default)]
struct IssueCounts {
    findings: usize,
    issues: usize,
    unique: usize,
    in_scope: usize,
    unique_in_scope: usize,
    sampled: usize,
    judged: usize,
    judged_true: usize,
}

impl IssueCounts {
    fn named(&self) -> Counts {
        let counts = [
            (count::FINDINGS, self.findings),
            (count::ISSUES, self.issues),
            (count::UNIQUE, self.unique),
            (count::IN_SCOPE, self.in_scope),
            (count::UNIQUE_IN_SCOPE, self.unique_in_scope),
            (count::SAMPLED, self.sampled),
            (count::JUDGED, self.judged),
            (count::JUDGED_TRUE, self.judged_true),
        ];
        counts.into_iter().map(|(name, count)| (name.to_owned(), Count(count as f64))).collect()
    }
}

impl IssuePool<'_> {
    fn count<'i>(&self, scanner: usize, issues: impl Iterator<Item = &'i MergedIssue<'i>>) -> IssueCounts {
        let mut counts = IssueCounts::default();
        for issue in issues.filter(|issue| issue.scanners.contains(&scanner)) {
            let (is_unique, is_in_scope) = (issue.scanners.len() == 1, self.covers(issue.class));
            counts.findings += issue.members.iter().filter(|member| member.scanner == scanner).count();
            counts.issues += 1;
            counts.unique += usize::from(is_unique);
            counts.in_scope += usize::from(is_in_scope);
            counts.unique_in_scope += usize::from(is_unique && is_in_scope);
            counts.sampled += usize::from(issue.is_sampled);
            counts.judged += usize::from(issue.is_evidence());
            counts.judged_true += usize::from(issue.is_evidence() && issue.is_true());
        }
        counts
    }

    /// Sets a scanner's counts and estimates: in all, by family and by target.
    pub(crate) fn fill_score(&self, scanner: usize, key: &SurveyKey, tallies: &Tallies, score: &mut ScannerScore) {
        score.counts = self.count(scanner, self.issues.iter()).named();
        score.metrics.extend([
            (metric::PRECISION.to_owned(), tallies.precision(scanner)),
            (metric::RELATIVE_RECALL.to_owned(), tallies.relative_recall(scanner)),
            (metric::TRUE_ISSUES.to_owned(), tallies.true_issues(scanner)),
        ]);
        score.metrics.extend(self.over_repeats(scanner, tallies));
        let mut by_family: BTreeMap<&str, Vec<&MergedIssue>> = BTreeMap::new();
        for issue in self.issues.iter().filter(|issue| issue.scanners.contains(&scanner)) {
            by_family.entry(issue.family.as_deref().unwrap_or(OTHER)).or_default().push(issue);
        }
        let of_family = |(name, issues): (&str, Vec<&MergedIssue>)| Group {
            name: name.to_owned(),
            counts: self.count(scanner, issues.into_iter()).named(),
            ..Group::default()
        };
        score.groups = by_family.into_iter().map(of_family).collect();
        for target in key.targets.iter().filter(|_| key.targets.len() > 1) {
            let issues = self.issues_of(&target.id);
            score.targets.push(Group {
                name: target.id.clone(),
                counts: self.count(scanner, issues.iter()).named(),
                metrics: Metrics::from_iter([(metric::PRECISION.into(), self.tallies_of(issues).precision(scanner))]),
                ..Group::default()
            });
        }
    }

    /// Under a partial key: the key's own `tp` and `fp`, together with the sampled verdicts on the other findings.
    pub(crate) fn fill_partial_score(&self, scanner: usize, tallies: &Tallies, score: &mut ScannerScore) {
        let counts = self.count(scanner, self.issues.iter());
        for (name, count) in [(count::SAMPLED, counts.sampled), (count::JUDGED, counts.judged)] {
            score.counts.insert(name.into(), Count(count as f64));
        }
        let [tp, fp] = decided_by_key(&score.counts);
        let own = self.issues.iter().filter(|issue| self.covers(issue.class));
        // The key's counts are means over repeats, so the issues must be too.
        let issues: f64 = own.map(|issue| self.share_of_repeats(scanner, issue)).sum();
        let precision = match counts.in_scope {
            0 => proportion(tp, tp + fp),
            all => {
                rescaled(tallies.true_issues(scanner), |hits| (tp + hits * issues / all as f64) / (tp + fp + issues))
            }
        };
        if precision.value.is_some() {
            for group in score.targets.iter_mut().chain(&mut score.groups).chain(&mut score.repeats) {
                settle_precision(group, counts.in_scope);
            }
        }
        score.metrics.insert(metric::PRECISION.into(), precision);
    }

    /// The share of the scanner's scans of the issue's target that report it.
    fn share_of_repeats(&self, scanner: usize, issue: &MergedIssue) -> f64 {
        let own = issue.members.iter().filter(|member| member.scanner == scanner);
        let reporting: BTreeSet<usize> = own.map(|member| member.scan).collect();
        if reporting.is_empty() {
            return 0.0;
        }
        let scans = self.scanners[scanner].scans.iter();
        let made = scans.filter(|scan| scan.report.is_some() && scan.target == *issue.claim.case).count();
        reporting.len() as f64 / made as f64
    }

    /// Relative recall in the mean repeat, in any and in all. Empty for a scanner that scanned each target once.
    fn over_repeats(&self, scanner: usize, tallies: &Tallies) -> Metrics {
        let made = self.scanners[scanner].scans.iter().filter(|scan| scan.report.is_some());
        let mut targets = BTreeSet::new();
        if made.map(|scan| &scan.target).all(|target| targets.insert(target)) {
            return Metrics::new();
        }
        let in_any = tallies.relative_recall(scanner);
        let weighted = |issue: &MergedIssue| (tallies.weight_of(issue), self.share_of_repeats(scanner, issue));
        let found: Vec<_> = self.issues.iter().filter(|it| it.is_evidence() && it.is_true()).map(weighted).collect();
        let mean_of = |value: fn(f64) -> f64| {
            if found.len() < MIN_TRUE {
                return in_any.clone();
            }
            let total: f64 = found.iter().map(|(weight, _)| weight).sum();
            let mean = found.iter().map(|(weight, share)| weight * value(*share)).sum::<f64>() / total;
            // Kish's effective size of a weighted sample.
            let size = total * total / found.iter().map(|(weight, _)| weight * weight).sum::<f64>();
            Metric { numerator: None, denominator: None, ..proportion(mean * size, size) }
        };
        Metrics::from_iter([
            (metric::MEAN_RECALL.into(), mean_of(|share| share)),
            (metric::PASS_AT_K.into(), in_any.clone()),
            (metric::PASS_ALL_K.into(), mean_of(f64::floor)),
        ])
    }
}
