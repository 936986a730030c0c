//! What was scored, and under which conditions.

use super::Card;
use crate::domain::protocol::Protocol;
use crate::domain::scorecard::{KeySummary, Scorecard};
use crate::domain::settings::Matching;
use crate::score::rule_in_force;
use crate::view::text::counted;

pub(in crate::view) fn standing(card: &Scorecard) -> &'static str {
    match (card.exploratory.is_empty(), &card.pre_registered) {
        (false, _) => "exploratory",
        (true, Some(_)) => "pre-registered",
        (true, None) => "",
    }
}

pub(in crate::view) fn describe_key(protocol: Protocol, key: &KeySummary) -> String {
    // Versions of a case's code would read as more code bases than cases.
    let has_targets = key.targets > 1 && !protocol.layout().targets_are_versions;
    let targets = if has_targets { format!(" in {}", counted(key.targets, "target")) } else { String::new() };
    format!("{} ({}, {}{targets})", key.file, key.format, counted(key.cases, "case"))
}

/// Under the names of JUnit's properties.
pub(in crate::view) fn facts(card: &Scorecard) -> Vec<(&'static str, String)> {
    let mut facts = match &card.pool {
        None => vec![("key", describe_key(card.protocol, &card.key))],
        Some(pool) => {
            let (slice, repositories, private) = (pool.slice, pool.repositories, pool.private);
            let changes = counted(card.key.cases, "change");
            vec![
                ("key", format!("{} ({}, freeze digest {:.12})", card.key.file, card.key.format, pool.freeze_digest)),
                ("slice", format!("{slice}, with {changes} (repositories: {repositories}, private: {private})")),
            ]
        }
    };
    facts.push(("rule", card.rule.to_string()));
    match (standing(card), &card.pre_registered) {
        ("", _) => {}
        (word, Some(digest)) if card.exploratory.is_empty() => {
            facts.push(("status", format!("{word} (freeze record {digest:.12})")));
        }
        (word, _) => facts.push(("status", word.to_owned())),
    }
    facts.extend(card.run_number.map(|number| ("run_number", number.to_string())));
    facts
}

impl Card<'_> {
    pub(in crate::view) fn title(&self) -> String {
        match &self.result.suite {
            Some(suite) => format!("Scorecard for {suite} ({} protocol)", self.layout.name),
            None => format!("Scorecard ({} protocol)", self.layout.name),
        }
    }

    /// The facts for people. The protocol's own match rule is a detail; any other is not.
    pub(in crate::view) fn setup(&self, details: bool) -> Vec<(&'static str, String)> {
        let result = self.result;
        let is_own_rule = rule_in_force(result.protocol, &Matching::default()).is_ok_and(|own| own == result.rule);
        let suite = result.suite.as_ref().map(|suite| format!(" of {suite}")).unwrap_or_default();
        let shown = |(name, value): (&'static str, String)| match name {
            "key" => Some((name, format!("{value}{suite}, {} protocol", self.layout.name))),
            "rule" => (details || !is_own_rule).then_some(("match rule", value)),
            // The reasons for it stand under the answer.
            "status" if !result.exploratory.is_empty() => None,
            _ => Some((name, value)),
        };
        facts(result).into_iter().filter_map(shown).collect()
    }
}
