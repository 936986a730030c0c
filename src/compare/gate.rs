//! What `compare --gate` checks.

use super::result::{GateResult, Measure, PairedTest, ScannerPair};
use crate::domain::settings::Regression;
use crate::domain::words::counted;

/// So many new strays fail the gate even where they fall in too few targets to be significant.
const FLOOD: f64 = 100.0;

/// `dropped` are the scanners that only the first run has.
pub(super) fn check(pairs: &[ScannerPair], tests: &[PairedTest], dropped: &[&str], is_strict: bool) -> GateResult {
    let failure = |(at, pair): (usize, &ScannerPair)| {
        let (b, lost) = (&pair.b.label, pair.changes.iter().filter(|change| change.lost).count());
        if pair.lacks_scans() {
            Some(format!("scans of {} or {b} failed or are missing", pair.a.label))
        } else if pair.is_incomplete() {
            Some(format!("model calls of {} or {b} cost more than was reserved", pair.a.label))
        } else if pair.verdict.is_regression() {
            Some(format!("{b} has a significant regression"))
        } else if let Some(flood) = tests.iter().find(|test| test.pair == at && is_flood(test)) {
            Some(format!(
                "{b} has {:.0} more {}, and hardly fewer in any target",
                flood.b - flood.a,
                flood.metric.subject()
            ))
        } else {
            (is_strict && lost > 0).then(|| format!("{b} loses {}", counted(lost, "case")))
        }
    };
    let lacking = dropped.iter().map(|name| format!("the second run lacks {name}"));
    let reasons: Vec<_> = pairs.iter().enumerate().filter_map(failure).chain(lacking).collect();
    let regression = if is_strict { Regression::AnyLostCase } else { Regression::Significant };
    GateResult { regression, met: reasons.is_empty(), reasons }
}

fn is_flood(test: &PairedTest) -> bool {
    let (added, removed) = (test.b - test.a, test.advantages.iter().filter(|it| **it > 0.0).sum::<f64>());
    // A few strays less in another target don't excuse it.
    test.metric == Measure::Strays && added >= FLOOD && removed <= added / 4.0
}
