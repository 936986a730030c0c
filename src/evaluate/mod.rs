//! From stored reports to a result: read, resolve paths, map rules, score, apply gates.

mod analysis;
mod bare_names;
mod case_folder;
pub(crate) mod comparable;
mod contamination;
mod coverage;
pub(crate) mod evaluator;
mod explain;
mod facts;
mod fast;
mod gaming;
mod gather;
mod given;
mod key_in_code;
mod key_paths;
mod matches;
mod prepare;
mod protocols;
mod repeats;
mod resolve;
mod roots;
mod rule_keys;
mod scanner;
pub(crate) mod second_step;
mod several_roots;
mod spend;
mod stored_reports;
pub(crate) mod verify;

pub(crate) use self::evaluator::Evaluator;
pub(crate) use self::gather::gather;
pub(crate) use self::given::score_reports;
pub(crate) use self::key_in_code::check_key_lies_in_code;
pub(crate) use self::matches::{MatchedFinding, matched_findings};
pub(crate) use self::prepare::{drop_skipped_rules, shares_of_report};
pub(crate) use self::protocols::{RECOMMENDED, explain, publish, review_sample};
pub(crate) use self::stored_reports::stored_reports;
use crate::domain::scan::ScoringInput;
use crate::domain::scorecard::Scorecard;
use crate::domain::target::Target;
use crate::error::Result;
use crate::parallel;
use crate::run::Finished;

pub(crate) fn evaluate(evidence: &ScoringInput) -> Result<Scorecard> {
    evaluate_on(&Evaluator::new(evidence, crate::keys::of_run(evidence)?)?)
}

/// Completes the source facts of a run that has just ended, and scores it.
pub(crate) fn evaluate_run(finished: &mut Finished, targets: &[Target]) -> Result<Scorecard> {
    let key = crate::keys::of_run(&finished.evidence)?;
    let completed = facts::complete(&key, targets, &mut finished.evidence)?;
    finished.store_sources(&completed)?;
    evaluate_on(&Evaluator::new(&finished.evidence, key)?)
}

pub(crate) fn evaluate_on(evaluator: &Evaluator) -> Result<Scorecard> {
    let scores: Vec<Result<_>> =
        parallel::map(evaluator.evidence.scanners.iter(), |scanner| scanner::score(evaluator, scanner)).collect();
    let mut scorecard = evaluator.scorecard(scores.into_iter().collect::<Result<_>>()?);
    contamination::compare_with_control(scorecard.protocol.layout_under(scorecard.rule), &mut scorecard.scanners);
    protocols::finish_scorecard(evaluator, &mut scorecard)?;
    Ok(scorecard)
}
