//! What the metrics and outcomes mean, and which numbers stand together.

use crate::domain::metric::names::{count, metric};
use crate::domain::protocol::{Layout, Outcome, Protocol};
use crate::domain::rule::{Leftovers, Rule};

pub(in crate::view) const STRAYS: &str = "A stray is a false positive that belongs to no case of the key.";

/// How to read the leaderboard.
pub(super) fn legend(protocol: Protocol, rule: Rule) -> &'static str {
    match protocol {
        Protocol::Labelled => {
            "The rates are means over categories. Youden's J is the first less the second, so guessing scores 0%."
        }
        Protocol::Survey => {
            "Precision is the share of a scanner's issues that are true, and relative recall its share of the true issues \
             that any scanner found."
        }
        Protocol::Baseline if rule.leftovers == Leftovers::Unjudged => {
            "Recall is the share of the known flaws that were found. Precision needs a review of the findings that the key \
             doesn't list."
        }
        Protocol::Baseline => {
            "Precision is the share of findings that were expected, recall the share of expected ones that were found, \
             and F1 their harmonic mean."
        }
        Protocol::Chain => {
            "Three answers that are never averaged: Youden's J for judging flows, CWE credit for naming the weakness, \
             and the chain score (from 0 to 2) for connecting the path."
        }
        Protocol::Hunt => {
            "Precision is the share of findings that match a planted flaw, recall the share of flaws found, and F1 their \
             harmonic mean. A decoy is a target with no flaw."
        }
        Protocol::Pushes => {
            "The catch rate is the share of vulnerable changes caught, the false-alarm rate that of ordinary changes with \
             any finding, and coverage that of all changes that the scanner could analyse."
        }
        Protocol::Fixes => {
            "Recall is the share of cases detected before the fix; quiet recall counts only those that are also silent \
             after it. Precision comes from a reviewed sample."
        }
    }
}

/// How to read a metric whose name would mislead.
pub(super) fn gloss(name: &str) -> Option<&'static str> {
    match name {
        metric::STABILITY => Some("Stability is the share of findings that only one of two runs gave, so 0% is best."),
        _ => None,
    }
}

/// The headline metrics, each with the numbers without which it would mislead.
pub(in crate::view) fn leading(layout: Layout) -> Vec<&'static str> {
    let with_companions = |name: &&'static str| match *name {
        metric::CHAIN_SCORE => {
            vec![*name, metric::ENTRY_RECALL, metric::PLANTED_RECALL, count::APPS_SCORED, count::APPS_SKIPPED]
        }
        name => vec![name],
    };
    layout.headline.iter().flat_map(with_companions).collect()
}

/// The counts that the leaderboard adds, where its rates don't show how much noise there is.
pub(super) fn leading_counts(protocol: Protocol, rule: Rule) -> &'static [&'static str] {
    match protocol {
        Protocol::Baseline if rule.leftovers == Leftovers::Unjudged => &[count::UNJUDGED],
        Protocol::Baseline => &[count::FP],
        Protocol::Fixes => &[count::FIXED_ALERTS, count::BENIGN_ALERTS],
        Protocol::Labelled | Protocol::Chain | Protocol::Hunt | Protocol::Pushes | Protocol::Survey => &[],
    }
}

pub(in crate::view) fn outcome_name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Tp => "true positive",
        Outcome::Fp => "false positive",
        Outcome::Fn => "false negative",
        Outcome::Tn => "true negative",
        Outcome::DecoyClean => "decoy left alone",
        Outcome::DecoyFlagged => "decoy flagged",
        Outcome::FalseAlarm => "false alarm",
        Outcome::NotCovered => "not covered",
        Outcome::NotRun => "not run",
        other => other.name(),
    }
}
