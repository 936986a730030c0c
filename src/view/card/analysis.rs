//! The analyses in a few sentences: robustness, luck, the costliest rule and the best union.

use super::Card;
use crate::domain::analysis::{Analysis, Luck, Robustness, ScannerAnalysis};
use crate::domain::metric::display_name;
use crate::view::document::{Block, Section};
use crate::view::number::{self, percent};
use crate::view::text::{counted, some_of};

/// Half a point. A smaller gain is not worth a sentence; the page's tables have it.
const MIN_GAIN: f64 = 0.005;

impl Card<'_> {
    pub(in crate::view) fn analysis(&self) -> Option<Section> {
        let analysis = self.result.analysis.as_ref()?;
        let (metric, places) = (display_name(&analysis.metric), self.places(&analysis.metric));
        let answers = [
            ("match rule", analysis.robustness.as_ref().and_then(|it| robustness(it, metric, places))),
            ("luck", luck(&analysis.scanners, places)),
            ("to fix", costliest_rule(analysis, places)),
            ("to combine", self.best_union(analysis)),
        ];
        let answers: Vec<_> = answers.into_iter().filter_map(|(topic, answer)| Some((topic, answer?))).collect();
        (!answers.is_empty()).then(|| Section::new("Scored again in other ways", [Block::Facts(answers)]))
    }

    fn best_union(&self, analysis: &Analysis) -> Option<String> {
        let metric = &analysis.metric;
        let unions = analysis.pairs.iter().filter_map(|pair| Some((pair, pair.union.get(metric)?.value?)));
        let (pair, joined) = unions.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let alone = self.scored().filter_map(|scanner| scanner.metrics.get(metric)?.value).reduce(f64::max)?;
        let (metric, places) = (display_name(metric), self.places(metric));
        Some(if joined - alone < MIN_GAIN {
            format!("No two scanners together gain half a point on {metric} over the best one alone.")
        } else {
            let (joined, alone) = (percent(joined, places), percent(alone, places));
            format!(
                "{} and {} together score {joined} on {metric}; the best alone scores {alone}.",
                pair.first, pair.second
            )
        })
    }
}

fn robustness(robustness: &Robustness, metric: &str, places: usize) -> Option<String> {
    let (in_force, others) = robustness.variants.split_first().filter(|(_, others)| !others.is_empty())?;
    let rules = counted(others.len(), "other match rule");
    // A score that is undefined can't stay or move, whatever another match rule would make of it.
    let scored: Vec<&String> = in_force.values.iter().filter(|(_, value)| value.is_some()).map(|it| it.0).collect();
    if let [only] = scored[..] {
        let values: Vec<f64> = robustness.variants.iter().filter_map(|variant| *variant.values.get(only)?).collect();
        let (low, high) = (values.iter().copied().reduce(f64::min)?, values.iter().copied().reduce(f64::max)?);
        let (low, high) = (percent(low, places), percent(high, places));
        let moves = if low == high { format!("stays {low}") } else { format!("runs from {low} to {high}") };
        let undefined = match robustness.variants.len() - values.len() {
            0 => String::new(),
            some => format!(", except that it is undefined under {some}"),
        };
        return Some(format!("{only}'s {metric} {moves} under {rules}{undefined}."));
    }
    if scored.is_empty() {
        return None;
    }
    let reversed: Vec<_> = others.iter().filter_map(|variant| Some((variant, variant.reversals.first()?))).collect();
    Some(match reversed.first() {
        None => format!("The order on {metric} holds under {rules}."),
        Some((variant, (ahead, passed))) => format!(
            "The order on {metric} changes under {} of {rules}: with {}, {ahead} passes {passed}.",
            reversed.len(),
            variant.name
        ),
    })
}

fn luck(scanners: &[ScannerAnalysis], places: usize) -> Option<String> {
    let studied: Vec<(&String, &Luck)> = scanners.iter().filter_map(|it| Some((&it.name, it.luck.as_ref()?))).collect();
    let names = |beaten: bool| some_of(studied.iter().filter(|it| it.1.beaten == beaten).map(|it| it.0), 3);
    Some(match studied[..] {
        [] => return None,
        [(name, luck)] => format!(
            "{name} is {}significantly better than its own findings scattered at random: {} on {} against {}.",
            if luck.beaten { "" } else { "not " },
            percent(luck.actual, places),
            display_name(&luck.metric),
            percent(luck.mean, places),
        ),
        _ if names(true).is_empty() => {
            format!("Not significantly better than their own findings scattered at random: {}.", names(false))
        }
        _ if names(false).is_empty() => format!("Better than their own findings scattered at random: {}.", names(true)),
        _ => {
            format!(
                "Better than their own findings scattered at random: {}. Not significantly: {}.",
                names(true),
                names(false)
            )
        }
    })
}

fn costliest_rule(analysis: &Analysis, places: usize) -> Option<String> {
    let rules = analysis.scanners.iter().flat_map(|scanner| scanner.rules.iter().map(move |rule| (scanner, rule)));
    let gains =
        rules.filter_map(|(scanner, rule)| Some((scanner, rule, rule.change.filter(|gain| *gain >= MIN_GAIN)?)));
    let (scanner, rule, gain) = gains.max_by(|a, b| a.2.total_cmp(&b.2))?;
    Some(format!(
        "Without its rule {} ({} true and {} false hits), {} would gain {} on {}.",
        rule.rule,
        number::count(rule.true_hits),
        number::count(rule.false_hits),
        scanner.name,
        number::points(gain, places).trim_start_matches('+'),
        display_name(&analysis.metric),
    ))
}
