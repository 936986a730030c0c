//! Scores again under other reasonable rules, and says whether the order of scanners holds.

use super::Subject;
use crate::domain::analysis::{Robustness, Variant};
use crate::domain::edition::corrections::corrected;
use crate::domain::protocol::Protocol;
use crate::domain::rule::{FindingPlace, Place, Rule, RuleSet, Weakness};
use crate::domain::settings::Matching;
use crate::parallel;
use crate::score::{can_stand_at, rule_in_force, score};

/// Scores that differ by less are equal but for rounding.
const TIE: f64 = 1e-12;

pub(super) fn vary(subjects: &[Subject]) -> Option<Robustness> {
    let evaluator = subjects.first()?.evaluator;
    let rules = other_rules(evaluator.rule, evaluator.key.answers.protocol());
    if rules.is_empty() {
        return None;
    }
    let name = |subject: &Subject| subject.score.profile.name.clone();
    let in_force: Vec<Option<f64>> = subjects.iter().map(|subject| subject.value(subject.score)).collect();
    let variant = |label: &str, values: Vec<Option<f64>>| {
        let is_ahead =
            |values: &[Option<f64>], a: usize, b: usize| values[a].zip(values[b]).is_some_and(|(a, b)| a > b + TIE);
        let pairs = (0..subjects.len()).flat_map(|a| (0..subjects.len()).map(move |b| (a, b)));
        let reversed = pairs.filter(|&(a, b)| is_ahead(&values, a, b) && is_ahead(&in_force, b, a));
        let reversals = reversed.map(|(a, b)| (name(&subjects[a]), name(&subjects[b]))).collect();
        Variant { name: label.to_owned(), values: subjects.iter().map(name).zip(values).collect(), reversals }
    };
    let mut variants = vec![variant("in force", in_force.clone())];
    for (label, rule) in rules {
        variants.push(variant(&label, parallel::map(subjects.iter(), |subject| value_under(subject, rule)).collect()));
    }
    Some(Robustness { holds: variants.iter().all(|variant| variant.reversals.is_empty()), variants })
}

fn value_under(subject: &Subject, rule: Rule) -> Option<f64> {
    let evaluator = subject.evaluator;
    let scans = evaluator.prepare(subject.raw.clone(), rule).scans;
    subject.value(&score(&evaluator.key.answers, &scans, &evaluator.context(rule, &subject.score.profile)))
}

/// Each differs from the rule in force in one choice.
fn other_rules(rule: Rule, protocol: Protocol) -> Vec<(String, Rule)> {
    let mut rules = Vec::new();
    if rule.place != Place::Keywords {
        for (name, cwe) in [("exact", Weakness::Exact), ("related", Weakness::Related), ("family", Weakness::Family)] {
            if protocol.layout().matches_cwes {
                rules.push((format!("--cwe {name}"), Rule { cwe, ..rule }));
            }
        }
        let tables = if rule.tables { "--no-tables" } else { "with rule tables" };
        rules.push((tables.to_owned(), Rule { tables: !rule.tables, ..rule }));
    }
    if matches!(rule.place, Place::Lines | Place::Change | Place::Push) {
        rules.extend([0, 5, 10].map(|lines| (format!("--lines {lines}"), Rule { lines, ..rule })));
    }
    if rule.place == Place::Lines {
        corrected!("place-variants");
        let places = [FindingPlace::Start, FindingPlace::Region, FindingPlace::Flow].into_iter();
        let places = places.filter(|place| can_stand_at(rule, *place));
        rules.extend(places.map(|place| (format!("--place {}", place.name()), Rule { finding_place: place, ..rule })));
    }
    for name in [RuleSet::Default, RuleSet::Owasp].into_iter().filter(|name| *name != rule.name) {
        let matching = Matching { rules: Some(name), min_severity: rule.min_severity, ..Matching::default() };
        rules.extend(rule_in_force(protocol, &matching).ok().map(|rule| (format!("--rules {}", name.name()), rule)));
    }
    rules.retain(|(_, other)| *other != rule);
    rules
}
