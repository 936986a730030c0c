//! The answer in words.

use super::Card;
use crate::domain::metric::names::{count, metric};
use crate::domain::metric::{Metric, display_name};
use crate::domain::protocol::Protocol;
use crate::domain::report::Status;
use crate::domain::scorecard::ScannerScore;
use crate::view::number;
use crate::view::text::some_of;

/// Scores that differ by less are equal but for the error of floating point.
const TIE: f64 = 1e-12;

impl Card<'_> {
    /// What sets the exit status comes first: a failed scan, or else a gate that is not met.
    pub(super) fn answer(&self) -> String {
        let has_gates = self.scanners.iter().any(|scanner| !scanner.gates.is_empty());
        let sentences = match (self.incompleteness(), self.gate_failure()) {
            (Some(failure), _) if has_gates => vec![failure, "It passes no gate.".into(), self.ranking()],
            (Some(failure), _) | (None, Some(failure)) => vec![failure, self.ranking()],
            (None, None) if has_gates => vec![self.ranking(), "Every gate is met.".into()],
            (None, None) => vec![self.ranking()],
        };
        sentences.join(" ")
    }

    fn ranking(&self) -> String {
        if self.scored().next().is_none() {
            return "No scanner has a score.".into();
        }
        if self.result.pool.is_some() {
            return self.catches_and_alarms();
        }
        let Some(by) = self.layout.rank_by else { return self.side_by_side() };
        if let [only] = self.scored().collect::<Vec<_>>()[..] {
            return self.on_its_own(only, by);
        }
        let ranked: Vec<(&ScannerScore, &Metric)> = self
            .scored()
            .filter_map(|scanner| Some((scanner, scanner.metrics.get(by).filter(|metric| metric.value.is_some())?)))
            .collect();
        let by = display_name(by);
        let Some(((leader, best), others)) = ranked.split_first() else {
            return format!("These cases leave {by} undefined, so nothing is ranked.");
        };
        let (name, score) = (&leader.profile.name, number::with_interval(best));
        let names_where = |holds: &dyn Fn(&Metric) -> bool| {
            some_of(others.iter().filter(|(_, other)| holds(other)).map(|(scanner, _)| &scanner.profile.name), 3)
        };
        let tied = names_where(&|other| other.value.zip(best.value).is_some_and(|(a, b)| (a - b).abs() < TIE));
        let close = names_where(&|other| other.high >= best.low);
        if others.is_empty() {
            format!("{name} scores {score} on {by}.")
        } else if !tied.is_empty() {
            format!("{name} ties with {tied} at {} on {by}.", number::value(best))
        } else if close.is_empty() {
            format!("{name} leads on {by} with {score}, clear of every other scanner's interval.")
        } else {
            format!(
                "{name} leads on {by} with {score}, but its interval overlaps with {close}: the lead may be chance."
            )
        }
    }

    /// What the only scanner found, and its score.
    fn on_its_own(&self, scanner: &ScannerScore, by: &str) -> String {
        let (name, shown) = (&scanner.profile.name, display_name(by));
        let found = self.hits_in_words(scanner).map(|hits| format!("{name} {hits}. ")).unwrap_or_default();
        let owner = if found.is_empty() { format!("{name}'s") } else { "Its".to_owned() };
        let Some(score) = scanner.metrics.get(by).filter(|score| score.value.is_some()) else {
            return format!("{found}These cases leave {shown} undefined.");
        };
        let chance = match (by, score.low, score.high) {
            (metric::YOUDEN_J, _, Some(..0.0)) => ", which is worse than guessing",
            (metric::YOUDEN_J, Some(..=0.0), _) => ", which may be no better than guessing",
            _ => "",
        };
        format!("{found}{owner} {shown} is {}{chance}.", number::with_interval(score))
    }

    fn hits_in_words(&self, scanner: &ScannerScore) -> Option<String> {
        let count = |name: &str| Some(scanner.counts.get(name)?.0);
        let share = |hits: f64, all: f64, noun: &str| format!("{} of {}", number::count(hits), amount(all, noun));
        let hits = match self.result.protocol {
            Protocol::Labelled => {
                let [tp, fp, missed, tn] = [count::TP, count::FP, count::FN, count::TN].map(count);
                let (vulnerable, safe) = (tp? + missed?, fp? + tn?);
                let (found, wrong) = (share(tp?, vulnerable, "vulnerable case"), share(fp?, safe, "safe one"));
                if safe > 0.0 { format!("flags {found} and {wrong}") } else { format!("flags {found}; none is safe") }
            }
            Protocol::Baseline => {
                let (tp, missed) = (count(count::TP)?, count(count::FN)?);
                let unjudged = count(count::UNJUDGED).map(|more| format!(" and {}", amount(more, "unjudged finding")));
                let (found, wrong) =
                    (share(tp, tp + missed, "known flaw"), amount(count(count::FP)?, "false positive"));
                format!("finds {found}, with {wrong}{}", unjudged.unwrap_or_default())
            }
            Protocol::Hunt => {
                let found = share(count(count::FOUND)?, count(count::TOTAL)?, "planted flaw");
                format!("finds {found}, with {}", amount(count(count::FP)?, "false positive"))
            }
            Protocol::Fixes => {
                let (recall, quiet) =
                    (scanner.metrics.get(metric::RECALL)?, scanner.metrics.get(metric::QUIET_RECALL)?);
                let found = share(recall.numerator?.0, recall.denominator?.0, "flaw");
                format!("detects {found}, and is also quiet after the fix on {}", number::count(quiet.numerator?.0))
            }
            // No one metric ranks their scanners, and each has a sentence of its own.
            Protocol::Chain | Protocol::Pushes | Protocol::Survey => return None,
        };
        Some(if scanner.repeats.len() > 1 { format!("{hits}, over {} repeats", scanner.repeats.len()) } else { hits })
    }

    /// For the triple, which may not be blended into a ranking: who is highest on each.
    fn side_by_side(&self) -> String {
        let is_alone = self.scored().count() == 1;
        let clauses = self.layout.headline.iter().map(|name| {
            let shown = display_name(name);
            let metrics = || self.scored().filter_map(|scanner| Some((scanner, scanner.metrics.get(*name)?)));
            let valued = metrics().filter_map(|(_, metric)| Some((metric, metric.value?)));
            let Some((best, _)) = valued.max_by(|a, b| a.1.total_cmp(&b.1)) else { return format!("no {shown}") };
            let highest = metrics().filter(|(_, metric)| metric.value == best.value);
            let who = format!(" ({})", some_of(highest.map(|(scanner, _)| &scanner.profile.name), 2));
            format!("{shown} {}{}", number::value(best), if is_alone { "" } else { &who })
        });
        let opening = match self.scored().next().filter(|_| is_alone) {
            Some(scanner) => format!("{} has", scanner.profile.name),
            None => "No one number ranks these scanners. The highest scores are".into(),
        };
        format!("{opening} {}. A chain score rests on the scored applications alone.", some_of(clauses, usize::MAX))
    }

    fn incompleteness(&self) -> Option<String> {
        let names = |has_only_overrun: bool| {
            let failed = self.scanners.iter().filter(|scanner| scanner.status == Status::Failed);
            let alike = failed.filter(|scanner| scanner.has_only_overrun() == has_only_overrun);
            Some(some_of(alike.map(|scanner| &scanner.profile.name), 3)).filter(|names| !names.is_empty())
        };
        let failed =
            names(false).map(|names| format!("The result is incomplete: scans by {names} failed or are missing."));
        failed.or_else(|| names(true).map(|names| format!("Model calls by {names} cost more than was reserved.")))
    }
}

/// A count that may be a mean over repeats, with its noun.
fn amount(count: f64, noun: &str) -> String {
    // A sum of two means may be whole but for the error of floating point.
    let count = (count * 100.0).round() / 100.0;
    format!("{} {noun}{}", number::count(count), if count == 1.0 { "" } else { "s" })
}
