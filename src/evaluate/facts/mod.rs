//! Completes a run's source facts once its reports are in, since only they say which files matter.

mod fixes;
mod issues;
mod needs;
mod pushes;
mod sizes;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::Evaluator;
use crate::domain::key::{Answers, Key};
use crate::domain::scan::{Ending, ScoringInput};
use crate::domain::source::SourceFacts;
use crate::domain::target::{Code, Target};
use crate::error::{Error, Result};
use crate::parallel;
use crate::reports;
use crate::run::facts::{Needs, add_code};
use crate::source::{Sources, check_cache_space};

type Targets<'a> = BTreeMap<&'a str, &'a Target>;

/// Gives the targets whose facts changed. Code that can't be reached is noted in its facts, and fails only its case.
pub(crate) fn complete(key: &Key, targets: &[Target], evidence: &mut ScoringInput) -> Result<Vec<String>> {
    let (sources, stored) = (Sources::new()?, evidence.sources.clone());
    let targets: Targets = targets.iter().map(|target| (target.id.as_str(), target)).collect();
    let changed = |now: &ScoringInput| {
        now.sources.iter().filter(|(id, it)| stored.get(*id) != Some(it)).map(|(id, _)| id.clone()).collect()
    };
    evidence.sources.values_mut().for_each(|facts| facts.failure = None);
    parse_reports(evidence);
    match &key.answers {
        Answers::Pushes(pool) => {
            return pushes::complete(&sources, pool, key, &targets, evidence)
                .and_then(|()| check_cache_space())
                .map(|()| changed(evidence));
        }
        Answers::Fixes(population) => fixes::add_files_and_diffs(&sources, population, &targets, evidence),
        Answers::Survey(_) => issues::add_files(&sources, &targets, evidence),
        // The run has listed their files already.
        Answers::Labelled(_) | Answers::Baseline(_) | Answers::Chain(_) | Answers::Hunt(_) => {}
    }
    if evidence.sources.is_empty() {
        return Ok(Vec::new());
    }
    issues::add_line_keys(&sources, key, &targets, evidence)?;
    for (id, facts) in &mut evidence.sources {
        facts.pin = targets.get(id.as_str()).and_then(|target| hosted_pin(target));
    }
    let needs = needs::of(&Evaluator::new(evidence, key.clone())?)?;
    add_all_code(&sources, &targets, &needs, &mut evidence.sources);
    if evidence.sources.values().any(|facts| facts.measured.is_some()) {
        sizes::add(&sources, key.answers.outline().cases(), &targets, evidence);
    }
    check_cache_space()?;
    Ok(changed(evidence))
}

/// Reads each report once, for finding out which facts it needs and for scoring it. A failure shows when it is scored.
fn parse_reports(evidence: &mut ScoringInput) {
    let setup = &evidence.setup;
    let scans = evidence.scanners.iter_mut().flat_map(|scanner| &mut scanner.scans);
    parallel::for_each(scans.filter(|scan| scan.ending == Ending::Finished), |scan| {
        scan.parsed = scan.report.as_deref().and_then(|file| reports::of_run(file, setup, false).ok()).map(Arc::new);
    });
}

/// Targets with the same files and the same needs, such as the two runs of a pin, are read once.
fn add_all_code(
    sources: &Sources,
    targets: &Targets,
    needs: &BTreeMap<String, Needs>,
    facts: &mut BTreeMap<String, SourceFacts>,
) {
    let mut twins: HashMap<(&Code, &Needs), Vec<&mut SourceFacts>> = HashMap::new();
    for (id, facts) in facts.iter_mut().filter(|(_, facts)| facts.failure.is_none()) {
        if let Some((target, needs)) = targets.get(id.as_str()).zip(needs.get(id)) {
            twins.entry((&target.code, needs)).or_default().push(facts);
        }
    }
    parallel::for_each(twins, |((code, needs), mut all)| {
        let Some((first, others)) = all.split_first_mut() else { return };
        let has_same_files: Vec<bool> = others.iter().map(|other| other.files == first.files).collect();
        first.failure = add_code(sources, code, needs, first).err().as_ref().map(in_brief);
        for (other, has_same_files) in others.iter_mut().zip(has_same_files) {
            if first.failure.is_none() && has_same_files {
                other.files.clone_from(&first.files);
                (other.functions, other.excerpts) = (first.functions.clone(), first.excerpts.clone());
                other.gathered_for.clone_from(&first.gathered_for);
            } else {
                other.failure = add_code(sources, code, needs, other).err().as_ref().map(in_brief);
            }
        }
    });
}

/// A private repository's address must not be stored, nor a path of this machine.
fn hosted_pin(target: &Target) -> Option<(String, String)> {
    let Code::Git { url, commit } = &target.code else { return None };
    let is_hosted = url.contains(':') && !url.starts_with("file:");
    (is_hosted && target.redactor.is_none()).then(|| (crate::source::without_password(url), commit.clone()))
}

/// Without the hint.
fn in_brief(error: &Error) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}
