//! The verdict as one sentence, and the doubts that stand beside it.

use indexmap::{IndexMap, IndexSet};

use super::ComparedRun;
use super::items::PairedItems;
use super::pairing::Side;
use super::result::{ComparedScanner, ComparisonVerdict, PairedTest, ScannerPair};
use crate::domain::report::Status;
use crate::domain::scorecard::{Level, Notice};
use crate::domain::words::{counted, counted_as, grouped};
use crate::stats::paired::{ALPHA, growth_needed, least_units, mcnemar};

/// Three significant digits.
pub(crate) fn p_value(p: f64) -> String {
    match p {
        1.0.. => "1".into(),
        1e-4.. => {
            format!("{p:.*}", (2.0 - p.log10().floor()) as usize).trim_end_matches('0').trim_end_matches('.').into()
        }
        1e-300.. => format!("{p:.2e}"),
        _ => "<1e-300".into(),
    }
}

/// The size of a key like this one at which the clearest difference would likely show, to two digits.
pub(super) fn cases_needed(tests: &[&PairedTest], all_tests: usize, cases: usize) -> Option<u64> {
    // No multiple of a key without cases has any.
    if cases == 0 {
        return None;
    }
    let growths = tests.iter().filter_map(|test| growth_needed(&test.advantages, all_tests));
    let needed = (growths.min_by(f64::total_cmp)? * cases as f64).max(cases as f64 + 1.0);
    let step = 10_f64.powf((needed.log10().floor() - 1.0).max(0.0));
    Some(((needed / step).ceil() * step) as u64)
}

pub(super) fn summary(pair: &ScannerPair, tests: &[&PairedTest], cases: usize) -> String {
    let (a, b) = (&pair.a.label, &pair.b.label);
    let clauses = |verdict| {
        tests.iter().filter(|test| test.verdict == verdict).map(|test| clause(test)).collect::<Vec<_>>().join(" and ")
    };
    let (gains, losses) = (clauses(ComparisonVerdict::Better), clauses(ComparisonVerdict::Worse));
    let scope = if pair.lacks_scans() { "On the scans that finished, " } else { "" };
    let why_not = match (pair.verdict, pair.cases_needed) {
        (ComparisonVerdict::Better, _) => return format!("{scope}{b} is better than {a}: {gains}."),
        (ComparisonVerdict::Worse, _) => return format!("{scope}{b} is worse than {a}: {losses}."),
        (ComparisonVerdict::TradeOff, _) => {
            return format!("{scope}{b} is a trade-off against {a}: {gains}, but {losses}.");
        }
        _ if pair.lacks_scans() => "scans failed or are missing".into(),
        _ if pair.changes.is_empty() => "they agree on every case".into(),
        (_, None) if cases == 0 => "the difference may be chance".into(),
        (_, None) => "gains and losses cancel".into(),
        (_, Some(needed)) => {
            let (needed, cases) = (counted(needed as usize, "case"), grouped(cases));
            format!("the difference may be chance, and about {needed} would tell, where this key has {cases}")
        }
    };
    format!("Cannot tell {b} from {a}: {why_not}.")
}

/// Such as "fewer vulnerable cases flagged (0 gained, 12 lost; adjusted p = 0.000977)".
fn clause(test: &PairedTest) -> String {
    let direction = if test.b > test.a { "more" } else { "fewer" };
    let p = p_value(test.p_adjusted);
    let p = if p.starts_with('<') { p } else { format!("= {p}") };
    format!("{direction} {} ({} gained, {} lost; adjusted p {p})", test.metric.subject(), test.gained, test.lost)
}

/// What the scanners' own scorecards warn of bears on the comparison too. A doubt that several share is given once.
pub(super) fn doubts_on(sides: &[(Side, String)]) -> Vec<Notice> {
    let mut doubts: IndexMap<String, IndexSet<&str>> = IndexMap::new();
    for (side, label) in sides {
        for doubt in doubts_on_scanner(*side) {
            doubts.entry(doubt).or_default().insert(label);
        }
    }
    let own = doubts.into_iter().map(|(doubt, labels)| format!("{}: {doubt}", Vec::from_iter(labels).join(", ")));
    own.chain(sides.iter().flat_map(|(side, _)| doubts_on_run(side.run))).map(Notice::warning).collect()
}

fn doubts_on_scanner(side: Side<'_>) -> impl Iterator<Item = String> {
    let failed: Vec<_> = side.score.scans.iter().filter(|scan| scan.status == Status::Failed).collect();
    let failure = failed.first().map(|first| {
        let reason =
            first.reason.as_deref().and_then(|reason| reason.lines().next()).unwrap_or("no reason was recorded");
        match (failed.len(), side.score.scans.len()) {
            (_, 1) => format!("its scan failed or is missing: {reason}"),
            (1, all) => format!("1 of {all} scans failed or is missing: {reason}"),
            (some, all) => format!("{some} of {all} scans failed or are missing, the first with: {reason}"),
        }
    });
    let warnings = side.score.notices.iter().filter(|it| it.level == Level::Warning).map(|it| it.message.clone());
    let hinted = side.score.profile.hinted.then(|| "hinted: it was told each case's family".to_owned());
    failure.into_iter().chain(warnings).chain(hinted)
}

fn doubts_on_run(run: &ComparedRun) -> impl Iterator<Item = String> {
    let exploratory = run.card.exploratory.iter().map(|why| format!("{} is exploratory: {why}", run.name));
    let rerun = run.card.run_number.filter(|number| *number > 1);
    exploratory.chain(rerun.map(|number| format!("{} has run_number {number}: its freeze was run before", run.name)))
}

pub(super) fn doubts_on_lineup(lineup: &PairedItems, [a, b]: [&ComparedScanner; 2]) -> Vec<Notice> {
    let about = format!("{} against {}", b.label, a.label);
    let left_out = (lineup.left_out > 0).then(|| {
        let cases = counted_as(lineup.left_out, "case is", "cases are");
        Notice::warning(format!("{about}: {cases} left out, for want of a scan on one side"))
    });
    let spare = lineup.has_spare_repeats.then(|| {
        Notice::note(format!("{about}: one has more repeats, so the tests use as many of its first as the other has"))
    });
    left_out.into_iter().chain(spare).collect()
}

/// A gate that can't fail must say so.
pub(super) fn too_few_targets(tests: &[PairedTest], targets: usize) -> Option<Notice> {
    let least = least_units(tests.len());
    (tests.iter().any(|test| test.by_target) && (targets as f64) < least).then(|| {
        Notice::warning(format!(
            "whole targets are swapped in the tests, and {targets} are too few for any difference to be significant: \
             that takes {least}. To gate on this key, use --strict"
        ))
    })
}

/// Losses that the verdict doesn't count, and that a reader would want to know of.
pub(super) fn hidden_losses(pair: &ScannerPair, tests: &[&PairedTest], group_tests: &[&PairedTest]) -> Vec<Notice> {
    let b = &pair.b.label;
    let concentrated = tests.iter().filter(|test| {
        let would_decide = mcnemar(test.gained as u64, test.lost as u64) * tests.len() as f64 <= ALPHA;
        test.by_target && test.verdict == ComparisonVerdict::CannotTell && test.lost > test.gained && would_decide
    });
    let concentrated = concentrated.map(|test| {
        let targets = |sign: f64| test.advantages.iter().filter(|advantage| **advantage * sign > 0.0).count();
        format!(
            "{b} loses {} and gains {} on {}, but is behind in {} and ahead in {}, which may be chance. \
             --strict fails the gate on any loss",
            test.lost,
            test.gained,
            test.metric.subject(),
            counted(targets(-1.0), "target"),
            targets(1.0),
        )
    });
    let is_counted =
        |metric| tests.iter().any(|test| test.metric == metric && test.verdict == ComparisonVerdict::Worse);
    let local = group_tests.iter().filter(|test| test.verdict == ComparisonVerdict::Worse && !is_counted(test.metric));
    let local =
        local.map(|test| format!("{b} is worse in {}: {}", test.group.as_deref().unwrap_or_default(), clause(test)));
    concentrated.chain(local).map(Notice::warning).collect()
}
