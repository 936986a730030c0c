//! One scanner's whole result: the protocol's score, and what stands around it in every protocol.

use std::collections::BTreeMap;

use super::prepare::Prepared;
use super::{Evaluator, contamination, coverage, protocols, repeats, spend};
use crate::domain::metric::Metric;
use crate::domain::metric::names::{count, metric};
use crate::domain::report::Status;
use crate::domain::rule::Weakness;
use crate::domain::scan::{ScannerEvidence, ScannerProfile};
use crate::domain::scorecard::{Group, Notice, ScannerScore};
use crate::error::Result;
use crate::score::{self, Scan, custom, gates};

pub(super) fn score(evaluator: &Evaluator, scanner: &ScannerEvidence) -> Result<ScannerScore> {
    let mut prepared = evaluator.prepare(evaluator.read(scanner)?, evaluator.rule);
    let on_trial = prepared.shadow_scans();
    let Prepared { mut scans, mut notices, .. } = prepared;
    protocols::complete_scans(evaluator, &mut scans);
    let context = evaluator.context(evaluator.rule, &scanner.profile);
    let mut score = score::score(&evaluator.key.answers, &scans, &context);
    score.profile = profile(&scanner.profile, &scans);
    score.scans = scans.iter().map(coverage::summary).collect();
    score.status = score.scans.iter().map(|scan| scan.status).max().unwrap_or(Status::Failed).max(score.status);
    super::matches::add_described(evaluator, &scans, &mut score)?;
    repeats::add(&mut score);
    if score.status == Status::Failed && scans.iter().all(|scan| scan.report.is_none()) {
        withhold_numbers(&mut score);
    }
    score.metrics.entry(metric::COMPLETION.into()).or_insert_with(|| coverage::completion(&scans, &score.scans));
    spend::add_spend(evaluator, &scans, &mut score);
    contamination::split_at_cutoff(evaluator, &mut score);
    if evaluator.rule.cwe != Weakness::Any {
        score.unmapped_rules = unmapped_rules(&scans);
    }
    notices.extend(coverage::notices(&scans, &score.scans));
    notices.extend(super::gaming::warnings(evaluator, &scans));
    notices.extend(contamination::named_advisories(evaluator, &scans, &score)?);
    notices.extend(score.profile.model.as_ref().filter(|_| score.profile.extracted).map(|model| {
        let name = model.name.as_deref().unwrap_or_default();
        Notice::note(format!("its findings were extracted from prose by {name}, so the score also rests on that step"))
    }));
    notices.append(&mut score.notices);
    score.notices = notices;
    super::fast::withhold(evaluator.key.answers.protocol(), &mut score);
    custom::apply(&evaluator.evidence.setup.settings, &evaluator.callbacks, &mut score);
    score.gates = gates::check(&evaluator.evidence.setup.settings.gates, &score);
    if !super::fast::saw_only_some_files(evaluator.key.answers.protocol(), score.profile.fast) {
        score.notices.extend(coverage::unknown_completion(&score));
    }
    protocols::finish_score(evaluator, &scans, &mut score);

    if on_trial.iter().any(|scan| !scan.findings().is_empty()) {
        // Shadow rules may reach families that the scanner doesn't declare.
        let profile = ScannerProfile { families: None, ..scanner.profile.clone() };
        let mut shadow = score::score(&evaluator.key.answers, &on_trial, &evaluator.context(evaluator.rule, &profile));
        protocols::finish_shadow_score(&evaluator.key.answers, &mut shadow);
        score.shadow = Some(Group {
            name: "shadow rules".into(),
            counts: shadow.counts,
            metrics: shadow.metrics,
            gates: Vec::new(),
        });
    }
    // Freeing a million findings takes a while, and nothing waits for it.
    rayon::spawn(move || drop(scans));
    Ok(score)
}

fn profile(declared: &ScannerProfile, scans: &[Scan]) -> ScannerProfile {
    let reported = || scans.iter().find_map(|scan| scan.report.as_ref()?.version.clone());
    ScannerProfile { version: declared.version.clone().or_else(reported), ..declared.clone() }
}

/// With no report at all there is no score: zeros would read as a clean scan.
fn withhold_numbers(score: &mut ScannerScore) {
    score.metrics.values_mut().for_each(|metric| *metric = Metric::plain(None, metric.unit));
    score.groups.clear();
    score.pass_at.clear();
    score.targets.clear();
    score.notices.clear();
    // A protocol with an outcome for failure names each case by it; a confusion matrix has none.
    if !score.counts.contains_key(count::FAILED) {
        score.counts.clear();
        score.cases.clear();
    }
}

fn unmapped_rules(scans: &[Scan]) -> BTreeMap<String, usize> {
    let mut rules: BTreeMap<&str, usize> = BTreeMap::new();
    for finding in scans.iter().flat_map(Scan::findings) {
        if finding.cwes.is_empty() && finding.details().family.is_none() {
            *rules.entry(finding.rule.as_deref().unwrap_or("(no rule)")).or_default() += 1;
        }
    }
    rules.into_iter().map(|(rule, findings)| (rule.to_owned(), findings)).collect()
}
