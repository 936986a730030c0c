//! How numbers are written for people. JSON and CSV keep them unrounded.
//!
//! A percentage gets the decimals that its sample supports, and more only where rounding would change what it says.

use crate::domain::metric::{Metric, Unit};

pub(super) const ABSENT: &str = "n/a";

const MAX_PLACES: usize = 4;
/// A percentage is never rounded to one of these, since "0%" says none and "100%" says all.
const EXTREMES: [f64; 3] = [-100.0, 0.0, 100.0];
/// Percentages that differ by less are equal but for the error of floating point.
const NOISE: f64 = 1e-9;

/// The decimals that a share of this many cases supports.
pub(super) fn places_for(cases: f64) -> usize {
    // At 400 cases a 95% interval is at most 10 points wide, and at 40,000 at most 1.
    match cases {
        ..400.0 => 0,
        ..40_000.0 => 1,
        _ => 2,
    }
}

/// The decimals that a rate supports: by its denominator, or else by the width of its interval.
pub(super) fn places(metric: &Metric) -> usize {
    if let Some(cases) = metric.denominator {
        return places_for(cases.0);
    }
    // At an end of its scale, a value has a narrow interval on few cases too.
    if metric.value == metric.low || metric.value == metric.high {
        return 0;
    }
    let width = metric.low.zip(metric.high).and_then(|(low, high)| in_percent(high - low, metric.unit));
    match width {
        Some(..1.0) => 2,
        Some(..10.0) => 1,
        _ => 0,
    }
}

fn in_percent(value: f64, unit: Unit) -> Option<f64> {
    match unit {
        Unit::Fraction => Some(value * 100.0),
        Unit::Percent => Some(value),
        Unit::Seconds | Unit::Usd | Unit::Number => None,
    }
}

/// At least `places` decimals, and as many more as keep it on its own side of each mark.
fn rounded(percent: f64, places: usize, marks: &[f64]) -> String {
    let round = |places: usize| (percent * 10_f64.powi(places as i32)).round() / 10_f64.powi(places as i32);
    let side = |value: f64, mark: f64| ((value - mark).abs() > NOISE).then_some(value > mark);
    let is_faithful =
        |places: &usize| marks.iter().chain(&EXTREMES).all(|mark| side(round(*places), *mark) == side(percent, *mark));
    let places = (places..MAX_PLACES).find(is_faithful).unwrap_or(MAX_PLACES);
    decimals(round(places), places)
}

/// A fraction as a percentage.
pub(super) fn percent(share: f64, places: usize) -> String {
    quantity_with(share, Unit::Fraction, places)
}

/// A value with its unit. `places` is for percentages.
pub(super) fn quantity_with(value: f64, unit: Unit, places: usize) -> String {
    beside_bounds(value, unit, places, &[])
}

/// As [`quantity_with`], but never rounded onto a gate's bound or across it.
pub(super) fn beside_bounds(value: f64, unit: Unit, places: usize, bounds: &[f64]) -> String {
    let marks: Vec<f64> = bounds.iter().filter_map(|bound| in_percent(*bound, unit)).collect();
    match in_percent(value, unit) {
        Some(percent) => format!("{}%", rounded(percent, places, &marks)),
        None => quantity(value, unit),
    }
}

/// A number that the user chose, with the decimals that it has.
pub(super) fn as_given(value: f64, unit: Unit) -> String {
    beside_bounds(value, unit, 0, &[value])
}

/// A value with its unit, and a fixed number of decimals.
pub(super) fn quantity(value: f64, unit: Unit) -> String {
    let digits = bare(value, unit);
    match unit {
        Unit::Fraction | Unit::Percent => format!("{digits}%"),
        Unit::Seconds => format!("{digits} s"),
        Unit::Usd => format!("${digits}"),
        Unit::Number => digits,
    }
}

fn bare(value: f64, unit: Unit) -> String {
    match unit {
        Unit::Fraction => decimals(value * 100.0, 2),
        Unit::Percent | Unit::Seconds => decimals(value, 2),
        Unit::Usd => decimals(value, if value.abs() < 1.0 { 4 } else { 2 }),
        Unit::Number if value.fract() == 0.0 => decimals(value, 0),
        Unit::Number => decimals(value, 3),
    }
}

fn decimals(value: f64, places: usize) -> String {
    let text = format!("{value:.places$}");
    match text.strip_prefix('-') {
        Some(zero) if zero.chars().all(|c| matches!(c, '0' | '.')) => zero.to_owned(),
        _ => text,
    }
}

pub(super) fn count(value: f64) -> String {
    decimals(value, if value.fract() == 0.0 { 0 } else { 2 })
}

/// The metric's value, or the word that stands for it.
pub(super) fn value(metric: &Metric) -> String {
    value_with(metric, places(metric))
}

pub(super) fn value_with(metric: &Metric, places: usize) -> String {
    match metric.value.and_then(|value| in_percent(value, metric.unit)) {
        Some(percent) => format!("{}%", rounded(percent, places, &[])),
        None => metric.value.filter(|_| is_rough_count(metric)).map_or_else(|| fixed_value(metric), count),
    }
}

/// Whether it is a count whose interval is too wide for decimals. No score on a small scale has such an interval.
fn is_rough_count(metric: &Metric) -> bool {
    metric.unit == Unit::Number && metric.low.zip(metric.high).is_some_and(|(low, high)| high - low > 4.0)
}

fn fixed_value(metric: &Metric) -> String {
    match metric.value {
        Some(value) if metric.unit == Unit::Number && metric.low.is_some() => decimals(value, 2),
        Some(value) => quantity(value, metric.unit),
        None => metric.note.as_deref().unwrap_or(ABSENT).to_owned(),
    }
}

pub(super) fn interval(metric: &Metric, places: usize) -> Option<String> {
    let end = |end: f64| match in_percent(end, metric.unit) {
        Some(percent) => rounded(percent, places, &[]),
        None if is_rough_count(metric) && end.abs() >= 1.0 => decimals(end, 0),
        None => fixed_end(end, metric.unit),
    };
    Some(format!("[{}, {}]", end(metric.low?), end(metric.high?)))
}

fn fixed_end(end: f64, unit: Unit) -> String {
    if unit == Unit::Number { decimals(end, 2) } else { bare(end, unit) }
}

/// The counts behind a proportion.
pub(super) fn fraction(metric: &Metric) -> Option<String> {
    metric.value?;
    Some(format!("{}/{}", count(metric.numerator?.0), count(metric.denominator?.0)))
}

pub(super) fn with_interval(metric: &Metric) -> String {
    match interval(metric, places(metric)) {
        Some(interval) => format!("{} {interval}", value(metric)),
        None => value(metric),
    }
}

/// With a fixed number of decimals, for programs to read.
pub(super) fn fixed_with_interval(metric: &Metric) -> String {
    let (value, unit) = (fixed_value(metric), metric.unit);
    match metric.low.zip(metric.high) {
        Some((low, high)) => format!("{value} [{}, {}]", fixed_end(low, unit), fixed_end(high, unit)),
        None => value,
    }
}

/// A change in a rate, as a bare number of percentage points with its sign.
pub(super) fn signed(change: f64, places: usize) -> String {
    let sign = if change * 100.0 > NOISE { "+" } else { "" };
    format!("{sign}{}", rounded(change * 100.0, places, &[]))
}

/// As [`signed`], with its unit.
pub(super) fn points(change: f64, places: usize) -> String {
    let digits = signed(change, places);
    format!("{digits} {}", if digits.trim_start_matches(['+', '-']) == "1" { "point" } else { "points" })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::interval::proportion;

    #[test]
    fn a_larger_sample_gets_more_decimals() {
        let shown = [(7.0, 17.0), (700.0, 1700.0), (70_000.0, 170_000.0)].map(|(n, of)| value(&proportion(n, of)));
        assert_eq!(shown, ["41%", "41.2%", "41.18%"]);
        assert_eq!(with_interval(&proportion(5.0, 8.0)), "63% [31, 86]");
    }

    #[test]
    fn some_is_never_rounded_to_none_or_all() {
        let shown = [0.0, 1.0, 299.0, 300.0].map(|n| value(&proportion(n, 300.0)));
        assert_eq!(shown, ["0%", "0.3%", "99.7%", "100%"]);
        assert_eq!([0.002, -0.01, 1e-17].map(|change| points(change, 0)), ["+0.2 points", "-1 point", "0 points"]);
    }

    #[test]
    fn a_value_stays_on_its_side_of_a_gates_bound() {
        let beside = |value, bound| beside_bounds(value, Unit::Fraction, 0, &[bound]);
        assert_eq!([beside(0.896, 0.9), beside(0.496, 0.499), beside(0.9, 0.9)], ["89.6%", "49.6%", "90%"]);
        assert_eq!([0.95, 0.499].map(|bound| as_given(bound, Unit::Fraction)), ["95%", "49.9%"]);
    }
}
