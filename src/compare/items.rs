//! Lines up what two scanners did on the same things: cases, strays and applications.

use std::collections::{BTreeMap, BTreeSet};

use super::result::Measure;
use crate::domain::Text;
use crate::domain::metric::names::metric;
use crate::domain::population::Pin;
use crate::domain::protocol::{Outcome, Protocol};
use crate::domain::report::Status;
use crate::domain::rule::Leftovers;
use crate::domain::scorecard::details::PinState;
use crate::domain::scorecard::{Case, ScannerScore, Scorecard};
use crate::error::{Error, Result};
use crate::score::identity::RuleAtLine;

/// With fewer, swapping whole repositories is seldom significant, so the test is by case, and of those alone.
const MIN_REPOSITORIES: usize = 10;

/// One thing that both scanners could have flagged.
pub(super) struct Item {
    pub(super) id: Text,
    pub(super) target: Option<Text>,
    /// Items of one cluster are not independent, so the test swaps them together.
    pub(super) cluster: Option<Text>,
    pub(super) group: Option<Text>,
    /// For A and B: the share of repeats that flagged it, or its credit.
    pub(super) values: [f64; 2],
    pub(super) reason: Text,
}

pub(super) struct PairedItems {
    pub(super) measures: Vec<(Measure, Vec<Item>)>,
    /// Cases that a failed or missing scan leaves without a pair.
    pub(super) left_out: usize,
    /// Whether one scanner has repeats that the other lacks.
    pub(super) has_spare_repeats: bool,
}

/// How a protocol's cases are paired.
#[derive(Clone, Copy)]
struct PairingFacts {
    /// Whole targets are swapped in a test. Pushes are tested one by one, as their protocol asks.
    by_target: bool,
    /// A case has scans of its own, so its outcome says whether they failed and covers all its repeats.
    has_own_scans: bool,
}

impl PairingFacts {
    fn of(protocol: Protocol) -> Self {
        match protocol {
            Protocol::Labelled | Protocol::Baseline | Protocol::Chain | Protocol::Hunt | Protocol::Survey => {
                Self { by_target: true, has_own_scans: false }
            }
            Protocol::Fixes => Self { by_target: true, has_own_scans: true },
            Protocol::Pushes => Self { by_target: false, has_own_scans: true },
        }
    }
}

/// The labels of each target's scored repeats, in order. A key with one target has it under `None`.
type Repeats<'a> = BTreeMap<Option<&'a str>, Vec<&'a str>>;

pub(super) fn line_up(card: &Scorecard, scores: [&ScannerScore; 2]) -> Result<PairedItems> {
    let [a, b] = scores;
    if a.cases.is_empty() || b.cases.is_empty() {
        if scores.iter().any(|score| score.status == Status::Failed) {
            return Ok(PairedItems { measures: Vec::new(), left_out: card.key.cases, has_spare_repeats: false });
        }
    } else if !a.cases.iter().map(|case| &case.id).eq(b.cases.iter().map(|case| &case.id)) {
        return Err(Error::new("the two runs don't hold the same cases").hint("run or score both against one key"));
    }
    let facts = PairingFacts::of(card.protocol);
    let both = Both { facts, scores, repeats: scores.map(|score| repeats(card, score)), card };
    let cases: Vec<[&Case; 2]> =
        a.cases.iter().zip(&b.cases).map(|(a, b)| [a, b]).filter(|pair| both.have_answered(*pair)).collect();
    let by_repository = repositories(b).len() >= MIN_REPOSITORIES;
    let of_pairs = |values: &dyn Fn([&Case; 2]) -> Option<[f64; 2]>| -> Vec<Item> {
        let item = |[a, b]: &[&Case; 2]| {
            let target = b.target.clone().filter(|_| card.key.targets > 1 && facts.by_target);
            let (id, group) = (b.id.clone(), b.group.clone());
            let repository = b.fix_details().and_then(|details| details.repository.clone()).filter(|_| by_repository);
            let cluster = repository.or_else(|| target.clone());
            Some(Item { id, target, cluster, group, values: values([a, b])?, reason: b.reason.clone() })
        };
        cases.iter().filter_map(item).collect()
    };
    let of_cases = |value: &dyn Fn(&Case) -> Option<f64>| of_pairs(&|[a, b]| Some([value(a)?, value(b)?]));

    let mut measures = vec![
        (Measure::Tpr, of_pairs(&|pair| shares_flagged(pair).filter(|_| pair.iter().all(|case| case.is_vulnerable())))),
        (
            Measure::Fpr,
            of_pairs(&|pair| shares_flagged(pair).filter(|_| pair.iter().all(|case| !case.is_vulnerable()))),
        ),
    ];
    match card.protocol {
        Protocol::Labelled | Protocol::Baseline | Protocol::Hunt | Protocol::Survey => {}
        Protocol::Pushes if scores.iter().all(|score| has_given_threshold(score)) => {
            let caught = |case: &Case| {
                case.push_details().filter(|it| it.vulnerable).map(|it| it.flagged_at.contains(&5).into())
            };
            measures.push((Measure::CatchAt5, of_cases(&caught)));
        }
        Protocol::Pushes => {}
        Protocol::Chain => measures.extend([
            (Measure::CweCredit, of_cases(&|case| case.flow_details()?.cwe_credit)),
            (Measure::ChainScore, both.applications()),
        ]),
        Protocol::Fixes => measures.extend([
            (Measure::FixedAlerts, of_pairs(&|pair| alerts(pair, Pin::FIXED, &Pin::FIXED))),
            (Measure::BenignAlerts, of_pairs(&|pair| alerts(pair, Pin::BENIGN, &[Pin::BenignTip]))),
        ]),
    }
    measures.retain(|(_, items)| !items.is_empty());
    if !matches!(card.rule.leftovers, Leftovers::Ignored | Leftovers::Unjudged) {
        measures.push((Measure::Strays, both.strays()));
    }
    let [ours, theirs] = &both.repeats;
    let has_spare_repeats =
        ours.iter().any(|(target, labels)| theirs.get(target).is_some_and(|other| other.len() != labels.len()));
    Ok(PairedItems { measures, left_out: a.cases.len() - cases.len(), has_spare_repeats })
}

fn repositories(score: &ScannerScore) -> BTreeSet<&Text> {
    score.cases.iter().filter_map(|case| case.fix_details()?.repository.as_ref()).collect()
}

fn repeats<'a>(card: &Scorecard, score: &'a ScannerScore) -> Repeats<'a> {
    let mut repeats = Repeats::new();
    for scan in score.scans.iter().filter(|scan| scan.status != Status::Failed) {
        repeats.entry(scanned(card, Some(&scan.target))).or_default().push(&scan.repeat);
    }
    repeats
}

/// The target that was scanned. The applications of a chain key are called targets too, but share one scan.
fn scanned<'a>(card: &Scorecard, target: Option<&'a str>) -> Option<&'a str> {
    target.filter(|_| card.key.targets > 1)
}

/// A threshold that was chosen on the same slice can decide nothing.
fn has_given_threshold(score: &ScannerScore) -> bool {
    let mut budgets = score.arm.iter().filter(|arm| arm.has_scores).flat_map(|arm| &arm.budgets);
    budgets.any(|budget| budget.percent == 5 && !budget.exploratory)
}

/// Each scanner's share of the attempts that flagged the case. Only equally many can be swapped, as the test does.
fn shares_flagged(pair: [&Case; 2]) -> Option<[f64; 2]> {
    if pair.iter().all(|case| case.fix_details().is_some()) && pair.iter().any(|case| case.repeats.is_empty()) {
        // With one repeat, the protocol's own rule holds: both scans must flag the case.
        return Some(pair.map(|case| f64::from(case.flags().iter().take(2).all(|flag| *flag))));
    }
    shares(pair.map(Case::flags))
}

fn shares(flags: [Vec<bool>; 2]) -> Option<[f64; 2]> {
    let shared = flags[0].len().min(flags[1].len());
    (shared > 0).then(|| flags.map(|flags| flags[..shared].iter().filter(|flag| **flag).count() as f64 / shared as f64))
}

/// Each scanner's share of the repeats with an alert on one of `alerting`; `None` unless all `needed` were scanned.
fn alerts(pair: [&Case; 2], needed: [Pin; 2], alerting: &[Pin]) -> Option<[f64; 2]> {
    let by_repeat = |case: &Case| {
        let scans = &case.fix_details()?.pins;
        if scans.iter().any(|it| needed.contains(&it.pin) && matches!(it.state, PinState::Failed | PinState::NotRun)) {
            return None;
        }
        let mut alerts: Vec<bool> = Vec::new();
        for pin in alerting {
            for (repeat, scan) in scans.iter().filter(|scan| scan.pin == *pin).enumerate() {
                alerts.resize(alerts.len().max(repeat + 1), false);
                alerts[repeat] |= scan.state == PinState::Flagged;
            }
        }
        Some(alerts)
    };
    shares([by_repeat(pair[0])?, by_repeat(pair[1])?])
}

/// The two scanners of a pair, with the repeats that each has.
struct Both<'a> {
    facts: PairingFacts,
    scores: [&'a ScannerScore; 2],
    repeats: [Repeats<'a>; 2],
    card: &'a Scorecard,
}

impl Both<'_> {
    /// How many repeats of a target are compared. Only equally many can be swapped, as the test does.
    fn shared_repeats(&self, target: Option<&str>) -> usize {
        let target = scanned(self.card, target);
        self.repeats.iter().map(|repeats| repeats.get(&target).map_or(0, Vec::len)).min().unwrap_or(0)
    }

    /// A failed scan is no miss, and no clean result either.
    fn have_answered(&self, pair: [&Case; 2]) -> bool {
        if self.scores.iter().any(|score| score.arm.as_ref().is_some_and(|arm| arm.is_void)) {
            false
        } else if self.facts.has_own_scans {
            pair.iter().all(|case| !matches!(case.outcome, Outcome::Failed | Outcome::NotRun))
        } else {
            self.shared_repeats(pair[0].target.as_deref()) > 0
        }
    }

    /// Paired by target, file, rule and line. A second stray that agrees in all four pairs with a second one.
    fn strays(&self) -> Vec<Item> {
        let mut items = BTreeMap::new();
        for (side, (score, repeats)) in self.scores.iter().zip(&self.repeats).enumerate() {
            let mut seen = BTreeMap::new();
            for stray in &score.strays {
                let (target, finding) = (scanned(self.card, stray.target.as_deref()), &stray.finding);
                let shared = repeats.get(&target).map_or(&[][..], |labels| &labels[..self.shared_repeats(target)]);
                if shared.is_empty() || stray.repeat.as_deref().is_some_and(|repeat| !shared.contains(&repeat)) {
                    continue;
                }
                let place = (target, RuleAtLine::new(&finding.location, finding.rule.as_deref()));
                let nth: &mut usize = seen.entry((place, &stray.repeat)).or_default();
                *nth += 1;
                items.entry((place, *nth)).or_insert((stray, shared.len() as f64, [0.0; 2])).2[side] += 1.0;
            }
        }
        let items = items.into_values().map(|(stray, repeats, times)| {
            let finding = &stray.finding;
            let target = stray.target.clone().filter(|_| self.card.key.targets > 1);
            Item {
                id: format!("{} {}", finding.location, finding.rule.as_deref().unwrap_or_default()).trim_end().into(),
                cluster: target.clone(),
                target,
                group: None,
                values: times.map(|times| times / repeats),
                reason: finding.message.clone(),
            }
        });
        items.collect()
    }

    /// An application that only one scanner earned a chain score on counts as 0 for the other.
    fn applications(&self) -> Vec<Item> {
        let [ours, theirs] = self.scores.map(|score| -> BTreeMap<&str, f64> {
            score
                .targets
                .iter()
                .filter_map(|app| Some((app.name.as_str(), app.metrics.get(metric::CHAIN_SCORE)?.value?)))
                .collect()
        });
        let names: BTreeSet<&str> = ours.keys().chain(theirs.keys()).copied().collect();
        let items = names.into_iter().map(|name| {
            let [a, b] = [&ours, &theirs].map(|scores| scores.get(name).copied());
            let reason =
                b.map_or_else(|| "it was skipped".into(), |score| format!("its chain scores {score:.2}").into());
            Item {
                id: name.into(),
                target: None,
                cluster: None,
                group: None,
                values: [a, b].map(Option::unwrap_or_default),
                reason,
            }
        });
        items.collect()
    }
}
