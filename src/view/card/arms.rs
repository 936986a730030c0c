//! What only a pool's scorecard has: its conclusion, and the arms at equal noise.

use super::Card;
use crate::domain::arm::{Budget, EXPLORATORY};
use crate::domain::metric::names::metric;
use crate::domain::metric::{Unit, display_name};
use crate::domain::scorecard::ScannerScore;
use crate::view::document::{Cell, Section, Table, Tone};
use crate::view::number;
use crate::view::text::some_of;

/// These have a table of their own.
pub(super) const METRICS: [&str; 3] = [metric::CATCH_AT_1, metric::CATCH_AT_5, metric::CATCH_AT_10];

/// The scanners that the answer names. The table has all.
const MAX_IN_WORDS: usize = 4;

impl Card<'_> {
    /// Catches mean little without their false alarms, so neither ranks the arms alone.
    pub(super) fn catches_and_alarms(&self) -> String {
        let is_void = |scanner: &&ScannerScore| scanner.arm.as_ref().is_some_and(|arm| arm.is_void);
        let (void, rated): (Vec<_>, Vec<_>) = self.scored().partition(is_void);
        let mut sentences = Vec::new();
        if !void.is_empty() {
            let names = some_of(void.iter().map(|scanner| &scanner.profile.name), MAX_IN_WORDS);
            sentences.push(format!("The slice is void for {names}."));
        }
        for (at, scanner) in rated.iter().take(MAX_IN_WORDS).enumerate() {
            let rate = |name: &str| {
                let metric = scanner.metrics.get(name).filter(|metric| metric.value.is_some());
                let counts = metric.and_then(|metric| metric.numerator.zip(metric.denominator));
                counts.map_or(number::ABSENT.into(), |(some, all)| {
                    format!("{} of {}", number::count(some.0), number::count(all.0))
                })
            };
            let (name, caught, alarms) =
                (&scanner.profile.name, rate(metric::CATCH_RATE), rate(metric::FALSE_ALARM_RATE));
            sentences.push(match at {
                0 => format!(
                    "Of the vulnerable changes {name} catches {caught}, and of the ordinary ones it flags {alarms}."
                ),
                _ => format!("{name} catches {caught} and flags {alarms}."),
            });
        }
        sentences.join(" ")
    }

    pub(in crate::view) fn budgets(&self) -> Option<Section> {
        let arms = || self.scored().filter_map(|scanner| Some((scanner, scanner.arm.as_ref()?)));
        let row = |scanner: &ScannerScore, has_scores: bool, budget: &Budget| {
            let threshold = match budget.threshold {
                Some(score) if budget.is_exceeded() => {
                    Cell::number(score.to_string()).toned(Tone::Doubtful).aside(Some("(over budget)".to_owned()))
                }
                Some(score) => Cell::number(score.to_string()),
                None if budget.is_exceeded() => Cell::number("over budget").toned(Tone::Doubtful),
                None if has_scores => Cell::number("above all"),
                None => Cell::number("no scores"),
            };
            let threshold = match budget.exploratory {
                true => threshold.toned(Tone::Doubtful).aside(Some(format!("({EXPLORATORY})"))),
                false => threshold,
            };
            let (caught, alarms) = (Cell::metric(&budget.catch_rate), Cell::metric(&budget.false_alarm_rate));
            vec![
                Cell::text(&scanner.profile.name),
                Cell::number(format!("{}%", budget.percent)),
                threshold,
                caught,
                alarms,
            ]
        };
        let rows =
            arms().flat_map(|(scanner, arm)| arm.budgets.iter().map(|budget| row(scanner, arm.has_scores, budget)));
        let table = Table::new(["scanner", "budget", "threshold", "caught", "false alarms"], rows);
        let section = Section::of_table("Catch at a false-alarm budget", table)?;
        // Without scores there is no threshold to choose, so the table mostly repeats the leaderboard.
        Some(if arms().any(|(_, arm)| arm.has_scores) { section } else { section.minor() })
    }

    pub(super) fn held_out(&self) -> Option<Section> {
        let rows = self.scored().flat_map(|scanner| {
            scanner.arm.iter().flat_map(|arm| &arm.held_out).filter_map(|(metric, value)| {
                let (unseen, theirs) = (scanner.metrics.get(metric)?, number::as_given(*value, Unit::Fraction));
                Some(vec![
                    Cell::text(&scanner.profile.name),
                    Cell::text(display_name(metric)),
                    Cell::metric(unseen),
                    Cell::number(theirs),
                ])
            })
        });
        let table = Table::new(["scanner", "metric", "unseen", "held-out folds"], rows);
        Some(
            Section::of_table("Unseen against held-out", table)?
                .caption("The held-out figures are as the user gave them."),
        )
    }
}
