//! What only `fixes` needs: completion and gates for each family, and its sample to review.

use std::collections::{BTreeMap, BTreeSet};

use crate::domain::edition::corrections::corrected;
use crate::domain::finding::Finding;
use crate::domain::metric::names::count;
use crate::domain::metric::names::metric;
use crate::domain::population::{FixCase, Pin, Population};
use crate::domain::protocol::Outcome;
use crate::domain::review::{Claim, MAX_REACH, ReviewItem};
use crate::domain::scorecard::{Gate, GateState, ScannerScore};
use crate::domain::target::Code;
use crate::error::Result;
use crate::evaluate::{Evaluator, coverage};
use crate::run::checks::offered_like_read;
use crate::score::fixes::is_of_family;
use crate::score::fixes::precision::{Pooled, Sample};
use crate::score::{Scan, gates};

/// Each scan belongs to one family, so each family has a completion of its own.
pub(super) fn add_completion_and_gates(
    evaluator: &Evaluator,
    population: &Population,
    scans: &[Scan],
    score: &mut ScannerScore,
) {
    let families: Vec<_> =
        scans.iter().map(|scan| population.case_of(&scan.target).map(|case| &*case.family)).collect();
    for group in &mut score.groups {
        let own = scans.iter().zip(&score.scans).zip(&families).filter(|(_, family)| **family == Some(&group.name));
        let (scans, summaries): (Vec<_>, Vec<_>) =
            own.map(|((scan, summary), _)| (scan.clone(), summary.clone())).unzip();
        group.metrics.insert(metric::COMPLETION.into(), coverage::completion(&scans, &summaries));
        if score.profile.fast {
            crate::evaluate::fast::withhold_metrics(&mut group.metrics);
        }
        let is_lacking = |outcome: Outcome| group.counts.get(outcome.name()).is_some_and(|cases| cases.0 > 0.0);
        let has_failed = is_lacking(Outcome::Failed) || is_lacking(Outcome::NotRun);
        group.gates =
            gates::check_numbers(&evaluator.evidence.setup.settings.gates, &group.counts, &group.metrics, has_failed);
        // A gate on spend or on a custom metric may have no number for a family.
        group.gates.retain(|gate| group.metrics.contains_key(&gate.metric) || group.counts.contains_key(&gate.metric));
        check_benign_gate(&mut group.gates, population.cases.iter().filter(|case| *case.family == group.name));
    }
    check_benign_gate(&mut score.gates, population.cases.iter());
}

/// Without a benign pair, no alert could be raised, so their absence shows nothing.
fn check_benign_gate<'a>(gates: &mut [Gate], mut cases: impl Iterator<Item = &'a FixCase>) {
    let Some(gate) = gates.iter_mut().find(|gate| gate.metric == count::BENIGN_ALERTS) else { return };
    if cases.all(|case| case.benign.is_none()) {
        corrected!("benign-gate-without-pair");
        (gate.value, gate.state) = (None, GateState::NotMet);
    }
}

/// Gives a report that was made elsewhere the number of files that `run` would have expected it to read.
pub(super) fn add_files_offered(evaluator: &Evaluator, scans: &mut [Scan]) {
    for scan in scans.iter_mut().filter(|scan| scan.facts.lane.is_none() && scan.facts.files_offered.is_none()) {
        let Some((report, facts)) = scan.report.as_ref().zip(evaluator.evidence.sources.get(&scan.target)) else {
            continue;
        };
        let listed = report.files.as_ref().map_or(0, |files| BTreeSet::from_iter(files).len() as u64);
        if let Some(offered) = offered_like_read(report, facts).filter(|offered| *offered > listed) {
            corrected!("completion-of-given-reports");
            scan.facts.files_offered = Some(offered);
        }
    }
}

/// Each scanner's sample, in the order of the evidence.
pub(super) fn samples(evaluator: &Evaluator, population: &Population) -> Result<Vec<Sample>> {
    let sample = |scanner| {
        let scans = evaluator.prepare(evaluator.read(scanner)?, evaluator.rule).scans;
        Ok(Sample::draw(population, &scans, &evaluator.context(evaluator.rule, &scanner.profile)))
    };
    evaluator.evidence.scanners.iter().map(sample).collect()
}

pub(super) fn review_sample(evaluator: &Evaluator, population: &Population) -> Result<Vec<ReviewItem>> {
    let mut distinct: BTreeMap<Claim, (Pooled, Vec<Finding>)> = BTreeMap::new();
    for scanner in &evaluator.evidence.scanners {
        let scans = evaluator.prepare(evaluator.read(scanner)?, evaluator.rule).scans;
        let context = evaluator.context(evaluator.rule, &scanner.profile);
        for pooled in Sample::draw(population, &scans, &context).drawn {
            let claim = pooled.claim.clone();
            let Some(case) = population.cases.iter().find(|case| case.id == claim.case) else { continue };
            let (target, is_of_family) = (case.target(Pin::VulnerableA), is_of_family(case, &context));
            let findings = scans.iter().filter(|scan| scan.target == target).flat_map(Scan::findings);
            let on_its_line = findings.filter(|it| it.location.path == claim.path && it.location.line == claim.line);
            let own: Vec<Finding> = on_its_line.filter(|finding| is_of_family(finding)).cloned().collect();
            distinct.entry(claim).or_insert((pooled, Vec::new())).1.extend(own);
        }
    }
    Ok(distinct.into_values().map(|(pooled, findings)| review_item(pooled, &findings, evaluator, population)).collect())
}

fn review_item(pooled: Pooled, findings: &[Finding], evaluator: &Evaluator, population: &Population) -> ReviewItem {
    let Pooled { claim, function } = pooled;
    let case = population.cases.iter().find(|case| case.id == claim.case);
    let origin = match case.map(|case| &case.fix.vulnerable) {
        Some(Code::Git { url, .. }) => url.clone(),
        Some(Code::Release { name, version, .. }) => format!("{name} {version}"),
        _ => String::new(),
    };
    let facts = case.and_then(|case| evaluator.evidence.sources.get(&case.target(Pin::VulnerableA)));
    let excerpt = || Some(facts?.excerpt(claim.path.as_deref()?, claim.line?, MAX_REACH));
    let code = excerpt().into_iter().flatten().map(|(number, text)| (number, text.to_owned())).collect();
    let id = claim.id();
    let mut item = ReviewItem { function, origin, code, ..ReviewItem::new(claim, id) };
    item.describe(&Vec::from_iter(findings), facts);
    item
}
