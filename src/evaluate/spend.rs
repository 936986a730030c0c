//! What a scanner's model calls cost.

use std::collections::{BTreeMap, BTreeSet};

use super::Evaluator;
use crate::domain::edition::corrections::corrected;
use crate::domain::metric::names::metric;
use crate::domain::metric::{Metric, Unit};
use crate::domain::population::Pin;
use crate::domain::report::Status;
use crate::domain::scan::Spend;
use crate::domain::scorecard::{Case, Notice, ScannerScore};
use crate::domain::words::counted;
use crate::score::Scan;

pub(super) fn add_spend(evaluator: &Evaluator, scans: &[Scan], score: &mut ScannerScore) {
    add_doubts(score);
    let smoke_test = score.profile.model.as_ref().and_then(|model| model.smoke_test);
    let metered = sum(scans.iter().filter_map(|scan| scan.facts.spend).chain(smoke_test));
    // Reports made elsewhere may state dollars alone.
    let stated = || scans.iter().filter_map(|scan| scan.facts.usd).reduce(|sum, usd| sum + usd);
    let Some(usd) = metered.map(|spend| spend.usd).or_else(stated) else { return };
    let one_repeat = usd_of_one_repeat(scans) + smoke_test.map_or(0.0, |spend| spend.usd);
    let hits = score
        .counts
        .get(evaluator.key.answers.protocol().layout().true_hits)
        .map(|hits| hits.0)
        .filter(|hits| *hits > 0.0);
    score.metrics.insert(metric::USD.into(), Metric::plain(Some(usd), Unit::Usd));
    score
        .metrics
        .insert(metric::USD_PER_TRUE_FINDING.into(), Metric::plain(hits.map(|hits| one_repeat / hits), Unit::Usd));
    let per_case = usd_per_case(scans, &score.cases);
    score.metrics.insert(metric::USD_PER_CASE.into(), Metric::plain(per_case, Unit::Usd));
    let Some(spend) = metered else { return };
    for (name, count) in [
        (metric::CALLS, spend.calls),
        (metric::INPUT_TOKENS, spend.input_tokens),
        (metric::CACHED_TOKENS, spend.cached_tokens),
        (metric::OUTPUT_TOKENS, spend.output_tokens),
    ] {
        score.metrics.insert(name.into(), Metric::plain(Some(count as f64), Unit::Number));
    }
    for model in score.profile.model.iter().flat_map(|model| &model.by_model).filter(|model| model.served.len() > 1) {
        let served = Vec::from_iter(model.served.iter().map(String::as_str)).join(", ");
        score
            .notices
            .push(Notice::warning(format!("the calls to {} were answered by several models: {served}", model.name)));
    }
    if spend.estimated_calls > 0 {
        score.notices.push(Notice::note(format!(
            "{} gave no usage; such a call is charged its worst case and adds no tokens",
            counted(spend.estimated_calls as usize, "call")
        )));
    }
    share_out(evaluator, scans, &mut score.cases);
}

/// After an overrun the meter can't vouch for the budget, so the run counts as incomplete.
fn add_doubts(score: &mut ScannerScore) {
    let Some(doubts) = score.profile.model.as_ref().map(|model| &model.doubts) else { return };
    let mut warn = |message: String| score.notices.push(Notice::warning(message));
    if let Some(overrun) = &doubts.overrun {
        warn(format!("the budget was overrun: {overrun}. All of it is recorded"));
        score.status = Status::Failed;
    }
    if let calls @ 1.. = doubts.calls_over_reserve {
        warn(format!(
            "{calls} of its model calls cost more than the worst case that was reserved, so a ceiling can be overrun. \
             The server ignores the output limit, or bills work that the request doesn't show"
        ));
        if doubts.overrun.is_none() {
            corrected!("overrun-of-reserve");
        }
        score.status = Status::Failed;
    }
    if !doubts.unknown_members.is_empty() {
        let names = doubts.unknown_members.join(", ");
        warn(format!("its requests have members whose cost the meter doesn't know: {names}"));
    }
}

/// What it costs to look at one case once, without the smoke test. For a CVE, that is one scan of its vulnerable code.
fn usd_per_case(scans: &[Scan], cases: &[Case]) -> Option<f64> {
    let pins = cases.iter().filter_map(Case::fix_details).flat_map(|details| &details.pins);
    let vulnerable: BTreeSet<&str> =
        pins.filter(|scan| Pin::VULNERABLE.contains(&scan.pin)).map(|scan| scan.target.as_str()).collect();
    if vulnerable.is_empty() {
        return (!cases.is_empty()).then(|| usd_of_one_repeat(scans) / cases.len() as f64);
    }
    let own = scans.iter().filter(|scan| vulnerable.contains(scan.target.as_str()));
    // A scan that was never made, or that shares another's, costs nothing and says nothing of the price.
    let made = own.filter(|scan| scan.report.is_some() && scan.facts.spend.is_none_or(|spend| spend.calls > 0));
    let costs: Vec<f64> = made.filter_map(|scan| scan.facts.usd).collect();
    (!costs.is_empty()).then(|| costs.iter().sum::<f64>() / costs.len() as f64)
}

/// The mean over each target's repeats, as the hits are. A scan with no record of spend was not free, and is left out.
fn usd_of_one_repeat(scans: &[Scan]) -> f64 {
    let mut by_target: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
    for scan in scans {
        scan.facts.usd.into_iter().for_each(|usd| by_target.entry(&scan.target).or_default().push(usd));
    }
    by_target.values().map(|repeats| repeats.iter().sum::<f64>() / repeats.len() as f64).sum()
}

/// Gives each case the spend of its own scans. A scan of many cases can't be split among them.
fn share_out(evaluator: &Evaluator, scans: &[Scan], cases: &mut [Case]) {
    let targets = evaluator.key.answers.outline().targets();
    let owners: BTreeMap<&str, &str> =
        targets.iter().map(|target| (target.id.as_str(), target.case.as_deref().unwrap_or(&target.id))).collect();
    let mut by_owner: BTreeMap<&str, Spend> = BTreeMap::new();
    for (owner, spend) in scans.iter().filter_map(|scan| owners.get(scan.target.as_str()).zip(scan.facts.spend)) {
        *by_owner.entry(owner).or_default() += spend;
    }
    // A hunt's decoy is named after its target, as no other case of the hunt is.
    let ids: BTreeSet<&str> = owners.values().copied().collect();
    if !cases.iter().all(|case| ids.contains(&*case.id)) {
        return;
    }
    for case in cases {
        case.spend = by_owner.get(&*case.id).copied().map(Box::new);
    }
}

fn sum(spends: impl Iterator<Item = Spend>) -> Option<Spend> {
    spends.reduce(|mut sum, more| {
        sum += more;
        sum
    })
}

#[cfg(test)]
mod tests {
    use super::{Scan, usd_of_one_repeat};
    use crate::domain::scan::ScanFacts;

    #[test]
    fn a_repeat_with_no_record_of_spend_does_not_lower_the_cost() {
        let scan = |(target, usd): (&str, Option<f64>)| Scan {
            target: target.into(),
            facts: ScanFacts { usd, ..ScanFacts::default() },
            ..Scan::default()
        };
        let scans = [("a", Some(1.0)), ("a", Some(3.0)), ("b", Some(5.0)), ("b", None)].map(scan);
        assert_eq!(usd_of_one_repeat(&scans), 7.0);
    }
}
