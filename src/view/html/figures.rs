//! Which plots a scorecard gets.

use super::plot::{Axis, Plot, Series};
use crate::domain::metric::names::{count, metric};
use crate::domain::metric::{Metric, Unit};
use crate::domain::protocol::Protocol;
use crate::domain::scorecard::ScannerScore;
use crate::view::card::Card;
use crate::view::number;

pub(super) fn plots(card: &Card) -> Vec<Plot> {
    let precision = || precision_against_recall(card);
    let label = |name| card.layout.metric(name).label;
    let plots = match card.result.protocol {
        Protocol::Labelled => {
            vec![against_chance(card, metric::TPR, label(metric::FPR), |it| named(it, metric::FPR))]
        }
        Protocol::Baseline => vec![precision()],
        Protocol::Chain => vec![against_chance(card, metric::SENSITIVITY, "safe flows flagged", unspecific)],
        Protocol::Hunt => vec![
            against_chance(card, metric::RECALL, label(metric::DECOY_FP_RATE), |it| named(it, metric::DECOY_FP_RATE)),
            precision(),
            findings_over_time(card),
        ],
        // It has a page of its own.
        Protocol::Survey => Vec::new(),
        Protocol::Pushes => vec![super::arms::catch_against_false_alarms(card)],
        Protocol::Fixes => vec![against_chance(card, metric::RECALL, "cases flagged after their fix", fixed_alerts)],
    };
    plots
        .into_iter()
        .chain([against_attempts(card), against_cost(card)])
        .filter(|plot| !plot.series.is_empty())
        .collect()
}

fn named(scanner: &ScannerScore, name: &str) -> Option<Metric> {
    scanner.metrics.get(name).cloned()
}

fn unspecific(scanner: &ScannerScore) -> Option<Metric> {
    let specificity = scanner.metrics.get(metric::SPECIFICITY)?;
    let [value, low, high] = [specificity.value, specificity.high, specificity.low].map(|it| it.map(|it| 1.0 - it));
    Some(Metric { value, low, high, ..Metric::default() })
}

fn fixed_alerts(scanner: &ScannerScore) -> Option<Metric> {
    let alerts = scanner.counts.get(count::FIXED_ALERTS)?.0;
    (!scanner.cases.is_empty()).then(|| Metric::plain(Some(alerts / scanner.cases.len() as f64), Unit::Fraction))
}

fn numbered<'a>(card: &Card<'a>) -> impl Iterator<Item = (usize, &'a ScannerScore)> {
    (1..).zip(card.scored())
}

fn against_chance(card: &Card, up: &str, across: &str, false_rate: fn(&ScannerScore) -> Option<Metric>) -> Plot {
    let series = numbered(card).filter_map(|(number, scanner)| {
        let (x, y) = (false_rate(scanner)?, scanner.metrics.get(up)?);
        let note = format!("{} true, {} false", number::value(y), number::value(&x));
        Series::with_arms(number, &scanner.profile.name, note, &x, y)
    });
    Plot {
        title: "True against false positives".into(),
        caption: "Top left is best. A scanner on the diagonal does no better than guessing. Arms are 95% intervals.",
        x: Axis::rate(across),
        y: Axis::rate("vulnerable cases flagged"),
        diagonal: Some("chance"),
        series: series.collect(),
    }
}

fn precision_against_recall(card: &Card) -> Plot {
    let series = numbered(card).filter_map(|(number, scanner)| {
        let (x, y) = (scanner.metrics.get(metric::RECALL)?, scanner.metrics.get(metric::PRECISION)?);
        let note = format!("precision {}, recall {}", number::value(y), number::value(x));
        Series::with_arms(number, &scanner.profile.name, note, x, y)
    });
    Plot {
        title: "Precision against recall".into(),
        caption: "Top right is best. Arms are 95% intervals. A scanner with no finding has no precision, and no mark.",
        x: Axis::rate("recall"),
        y: Axis::rate("precision"),
        diagonal: None,
        series: series.collect(),
    }
}

fn against_attempts(card: &Card) -> Plot {
    let curve = |(number, scanner): (usize, &ScannerScore)| {
        let points: Vec<_> = scanner.pass_at.iter().filter_map(|it| Some((it.k as f64, it.recall.value?))).collect();
        let (first, last) = (scanner.pass_at.first()?, scanner.pass_at.last()?);
        let note =
            format!("{} in one attempt, {} in {}", number::value(&first.recall), number::value(&last.recall), last.k);
        let attempts = Metric::plain(Some(last.k as f64), Unit::Number);
        let mut series = Series::with_arms(number, &scanner.profile.name, note, &attempts, &last.recall)?;
        series.dots = points.iter().map(|point| (*point, format!("pass@{}", point.0))).collect();
        series.lines.push(points);
        Some(series)
    };
    let series: Vec<_> = numbered(card).filter_map(curve).collect();
    Plot {
        title: "pass@k against k".into(),
        caption: "The share of vulnerable cases that at least one of k attempts finds. The arm is a 95% interval.",
        x: Axis::up_to("attempts (k)", series.iter().map(|series| series.mark.0).fold(0.0, f64::max), 1.0),
        y: Axis::rate("vulnerable cases found"),
        diagonal: None,
        series,
    }
}

fn against_cost(card: &Card) -> Plot {
    let series = numbered(card).filter_map(|(number, scanner)| {
        let (usd, found) = (scanner.metrics.get(metric::USD)?, scanner.metrics.get(card.layout.detection)?);
        let repeats =
            if scanner.repeats.len() > 1 { format!(" over {} repeats", scanner.repeats.len()) } else { String::new() };
        let note = format!("{} for {}{repeats}", number::value(found), number::value(usd));
        Series::with_arms(number, &scanner.profile.name, note, usd, found)
    });
    let series: Vec<_> = series.collect();
    Plot {
        title: "Detection against cost".into(),
        caption: "Top left is best, if the false positives are few. A scanner with no record of spend has no mark.",
        x: Axis::up_to("US dollars in all", series.iter().map(|series| series.mark.0).fold(0.0, f64::max), 0.001),
        y: Axis::rate("vulnerable cases flagged"),
        diagonal: None,
        series,
    }
}

fn findings_over_time(card: &Card) -> Plot {
    let series: Vec<Series> = numbered(card).filter_map(|(number, scanner)| staircase(number, scanner)).collect();
    let most = |of: fn(&Series) -> f64| series.iter().map(of).fold(0.0, f64::max);
    Plot {
        title: "Entries found over time".into(),
        caption: "Each step is the first finding of an entry, timed from the start of its own challenge. A scanner \
                  whose findings have no times has no line.",
        x: Axis::up_to("seconds", most(|series| series.mark.0), 0.01),
        y: Axis::up_to("entries found", most(|series| series.mark.1), 1.0),
        diagonal: None,
        series,
    }
}

fn staircase(number: usize, scanner: &ScannerScore) -> Option<Series> {
    let mut times: Vec<f64> = scanner.cases.iter().filter_map(|case| case.hunt_details()?.seconds).collect();
    times.sort_by(f64::total_cmp);
    let steps =
        times.iter().zip(0_u32..).flat_map(|(time, before)| [before, before + 1].map(|n| (*time, f64::from(n))));
    let line: Vec<_> = std::iter::once((0.0, 0.0)).chain(steps).collect();
    let last = *times.last()?;
    let note = format!("{} found by {}", times.len(), number::quantity(last, Unit::Seconds));
    Some(Series { lines: vec![line], ..Series::at(number, &scanner.profile.name, note, (last, times.len() as f64)) })
}
