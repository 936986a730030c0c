//! What each rule adds, and what each threshold of severity or confidence would give.

use std::collections::{BTreeMap, BTreeSet};

use super::Subject;
use crate::domain::analysis::{RuleEffect, Threshold};
use crate::domain::finding::{Confidence, Finding, Severity};
use crate::parallel;
use crate::score::rescore::Rescorer;

/// The effects of the commonest rules, and the number of the others.
pub(super) fn effects(subject: &Subject, rescorer: &Rescorer) -> (Vec<RuleEffect>, usize) {
    let mut counts: BTreeMap<Option<&str>, usize> = BTreeMap::new();
    for finding in subject.findings() {
        *counts.entry(finding.rule.as_deref()).or_default() += 1;
    }
    let mut rules: Vec<_> = counts.into_iter().collect();
    rules.sort_by_key(|(_, findings)| std::cmp::Reverse(*findings));
    let others = rules.split_off(rules.len().min(subject.affordable(10, 60))).len();
    let effect = |&(rule, findings): &(Option<&str>, usize)| {
        let alone = subject.score_keeping(rescorer, &|finding| finding.rule.as_deref() == rule);
        let (true_hits, false_hits) = subject.hits(&alone);
        let without = subject.value(&subject.score_keeping(rescorer, &|finding| finding.rule.as_deref() != rule));
        let change = without.zip(subject.value(subject.score)).map(|(without, with)| without - with);
        RuleEffect { rule: rule.unwrap_or("(no rule)").to_owned(), findings, true_hits, false_hits, change }
    };
    let mut effects: Vec<RuleEffect> = parallel::map(rules.iter(), effect).collect();
    effects.sort_by(|a, b| {
        b.change.unwrap_or(0.0).total_cmp(&a.change.unwrap_or(0.0)).then(b.false_hits.total_cmp(&a.false_hits))
    });
    (effects, others)
}

pub(super) fn thresholds(subject: &Subject, rescorer: &Rescorer) -> Vec<Threshold> {
    let mut thresholds = curve(subject, rescorer, "severity", |finding| finding.severity, Severity::name);
    thresholds.extend(curve(subject, rescorer, "confidence", |finding| finding.confidence, Confidence::name));
    thresholds
}

/// One point for each level that findings have; none if they all have the same. Unrated findings stay in.
fn curve<L: Ord + Copy>(
    subject: &Subject,
    rescorer: &Rescorer,
    by: &str,
    level: fn(&Finding) -> Option<L>,
    name: fn(L) -> &'static str,
) -> Vec<Threshold> {
    let levels: BTreeSet<L> = subject.findings().filter_map(level).collect();
    let point = |least: &L| {
        let keeps = |finding: &Finding| level(finding).is_none_or(|own| own >= *least);
        let score = subject.score_keeping(rescorer, &keeps);
        let (true_hits, false_hits) = subject.hits(&score);
        let findings = subject.findings().filter(|finding| keeps(finding)).count();
        Threshold {
            by: by.into(),
            least: name(*least).into(),
            findings,
            true_hits,
            false_hits,
            metrics: subject.headline(&score),
        }
    };
    levels.iter().filter(|_| levels.len() > 1).map(point).collect()
}
