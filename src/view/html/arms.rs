//! The plot of catch against false alarms.

use super::plot::{Axis, Plot, Point, Series};
use crate::domain::arm::{Arm, EXPLORATORY};
use crate::domain::metric::names::metric;
use crate::domain::scorecard::ScannerScore;
use crate::view::card::Card;
use crate::view::number;

pub(super) fn catch_against_false_alarms(card: &Card) -> Plot {
    let series: Vec<Series> = (1..).zip(card.scored()).filter_map(|(number, it)| series(number, it)).collect();
    let points = series.iter().flat_map(|series| series.lines.iter().flatten().chain([&series.mark]));
    Plot {
        title: "Catch against false alarms".into(),
        caption: "Top left is best. A mark counts every finding, and its arms are 95% intervals. For findings with \
                  scores, the steps follow the threshold, and the dots are the budgets of 1%, 5% and 10%.",
        x: Axis::rate_up_to("ordinary changes flagged", points.map(|point| point.0).fold(0.1, f64::max)),
        y: Axis::rate("vulnerable changes caught"),
        diagonal: None,
        series,
    }
}

fn series(number: usize, scanner: &ScannerScore) -> Option<Series> {
    let (alarms, caught) = (scanner.metrics.get(metric::FALSE_ALARM_RATE)?, scanner.metrics.get(metric::CATCH_RATE)?);
    let note = format!("{} caught, {} false alarms", number::value(caught), number::value(alarms));
    let mut series = Series::with_arms(number, &scanner.profile.name, note, alarms, caught)?;
    if let Some(arm) = scanner.arm.as_ref().filter(|arm| arm.has_scores) {
        series.lines.push(steps(arm, alarms.denominator?.0, caught.denominator?.0));
        series.dots.extend(arm.budgets.iter().filter_map(|budget| {
            let standing = if budget.exploratory { format!(" ({EXPLORATORY})") } else { String::new() };
            let label = format!("{}% budget: {} caught{standing}", budget.percent, number::value(&budget.catch_rate));
            Some(((budget.false_alarm_rate.value?, budget.catch_rate.value?), label))
        }));
    }
    Some(series)
}

/// Draws each step horizontally first: changes with equal scores are flagged together.
fn steps(arm: &Arm, ordinary: f64, vulnerable: f64) -> Vec<Point> {
    let mut line = vec![(0.0, 0.0)];
    for point in &arm.curve {
        let (x, below) = (point.false_alarms as f64 / ordinary, line[line.len() - 1].1);
        line.extend([(x, below), (x, point.caught as f64 / vulnerable)]);
    }
    line
}
