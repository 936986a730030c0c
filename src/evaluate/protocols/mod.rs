//! Where evaluation differs by protocol. Each match names every protocol, so a new one must decide on each.

mod fixes;
mod hunt;
mod open_cases;
mod open_key;
mod publish;
mod survey;

use std::collections::BTreeMap;

use camino::Utf8Path;
use jiff::civil::Date;

pub(crate) use self::publish::publish;
pub(crate) use self::survey::RECOMMENDED;
use super::Evaluator;
use crate::domain::edition::corrections::corrected;
use crate::domain::explanation::Explanation;
use crate::domain::key::Answers;
use crate::domain::population::{FixCase, Pin};
use crate::domain::review::ReviewSample;
use crate::domain::scan::StoredScan;
use crate::domain::scorecard::{ScannerScore, Scorecard};
use crate::domain::table_options::TableOptions;
use crate::error::{Error, Result};
use crate::reports;
use crate::score::Scan;
use crate::score::fixes::splits;
use crate::score::survey::Sampling;

/// Refuses one report for several targets, unless the protocol can tell which target each finding is of.
pub(super) fn check_shared_report(
    answers: &Answers,
    report: &Utf8Path,
    options: &TableOptions,
    targets: usize,
) -> Result<()> {
    const LAYOUT: &str = "give a folder laid out as <target>/<scanner>/<repeat>.<ext>";
    match answers {
        Answers::Hunt(challenges) => {
            hunt::check_shared_report(challenges, &reports::read_with(report, options)?, LAYOUT)
        }
        Answers::Survey(_) => {
            Err(Error::new(format!("there are {targets} applications, and one report can't be of them all"))
                .hint("give a folder laid out as <application>/<scanner>.<ext>"))
        }
        Answers::Labelled(_) | Answers::Baseline(_) | Answers::Chain(_) | Answers::Fixes(_) | Answers::Pushes(_) => {
            let error = Error::new(format!("the key has {targets} targets, and one report can't be of them all"));
            Err(error.hint(format!("{LAYOUT}, or one target's key")))
        }
    }
}

/// Splits a report of several targets into a scan for each. `None` if the protocol has no such reports.
pub(super) fn split_shared_report(answers: &Answers, whole: Scan, stored: &[&StoredScan]) -> Option<Vec<Scan>> {
    match answers {
        Answers::Hunt(challenges) => Some(hunt::split_report(whole, stored, challenges)),
        Answers::Labelled(_)
        | Answers::Baseline(_)
        | Answers::Chain(_)
        | Answers::Fixes(_)
        | Answers::Pushes(_)
        | Answers::Survey(_) => None,
    }
}

/// Adds to a scanner's scans what only the source facts tell.
pub(super) fn complete_scans(evaluator: &Evaluator, scans: &mut [Scan]) {
    match &evaluator.key.answers {
        Answers::Fixes(_) => fixes::add_files_offered(evaluator, scans),
        Answers::Labelled(_)
        | Answers::Baseline(_)
        | Answers::Chain(_)
        | Answers::Hunt(_)
        | Answers::Pushes(_)
        | Answers::Survey(_) => {}
    }
}

/// Adds what needs both a scanner's score and the summaries of its scans.
pub(super) fn finish_score(evaluator: &Evaluator, scans: &[Scan], score: &mut ScannerScore) {
    match &evaluator.key.answers {
        Answers::Fixes(population) => {
            splits::add(population, score);
            fixes::add_completion_and_gates(evaluator, population, scans, score);
        }
        Answers::Labelled(_)
        | Answers::Baseline(_)
        | Answers::Chain(_)
        | Answers::Hunt(_)
        | Answers::Pushes(_)
        | Answers::Survey(_) => {}
    }
}

/// Gives the score of a scanner's shadow rules the same kind of intervals as its own.
pub(super) fn finish_shadow_score(answers: &Answers, shadow: &mut ScannerScore) {
    match answers {
        Answers::Fixes(population) => splits::add(population, shadow),
        Answers::Labelled(_)
        | Answers::Baseline(_)
        | Answers::Chain(_)
        | Answers::Hunt(_)
        | Answers::Pushes(_)
        | Answers::Survey(_) => {}
    }
}

/// The day on which each case's flaw became public: that of its fix or of its advisory, whichever came first.
pub(super) fn publication_dates<'a>(evaluator: &'a Evaluator, cutoff: Date) -> BTreeMap<&'a str, Date> {
    match &evaluator.key.answers {
        Answers::Fixes(population) => {
            let date = |case: &'a FixCase| {
                let facts = evaluator.evidence.sources.get(&case.target(Pin::VulnerableA));
                let of_commit = facts.and_then(|facts| facts.fix_date);
                let first = case.published.into_iter().chain(of_commit.or(case.fix_date)).min()?;
                if of_commit.is_none() && first <= cutoff && case.published.is_none_or(|day| day > cutoff) {
                    corrected!("fix-date-in-key");
                }
                // Without an advisory's date, a later fix doesn't show that the flaw was unknown at the cut-off.
                (case.published.is_some() || first <= cutoff).then_some((&*case.id, first))
            };
            population.cases.iter().filter_map(date).collect()
        }
        Answers::Pushes(pool) => {
            pool.pushes().filter_map(|(_, push)| Some((&*push.id, push.flaw.as_ref()?.public_since?))).collect()
        }
        Answers::Labelled(_) | Answers::Baseline(_) | Answers::Chain(_) | Answers::Hunt(_) | Answers::Survey(_) => {
            BTreeMap::new()
        }
    }
}

/// The advisories of the case that a target belongs to.
pub(super) fn advisories_of<'a>(answers: &'a Answers, target: &str) -> Vec<&'a str> {
    match answers {
        Answers::Fixes(population) => population.case_of(target).map(FixCase::advisory_ids).unwrap_or_default(),
        Answers::Pushes(pool) => {
            Vec::from_iter(pool.push_of(target).and_then(|(_, push)| push.flaw.as_ref()?.advisory.as_deref()))
        }
        Answers::Labelled(_) | Answers::Baseline(_) | Answers::Chain(_) | Answers::Hunt(_) | Answers::Survey(_) => {
            Vec::new()
        }
    }
}

/// Adds what needs the scores of all scanners.
pub(super) fn finish_scorecard(evaluator: &Evaluator, scorecard: &mut Scorecard) -> Result<()> {
    match (&evaluator.key.answers, evaluator.sampling()) {
        (Answers::Survey(key), Some(sampling)) => survey::finish(evaluator, key, sampling, scorecard),
        (Answers::Baseline(_), Some(sampling)) => {
            survey::finish_partial(evaluator, sampling, scorecard)?;
            super::analysis::add(evaluator, scorecard)
        }
        (
            Answers::Labelled(_)
            | Answers::Baseline(_)
            | Answers::Chain(_)
            | Answers::Hunt(_)
            | Answers::Fixes(_)
            | Answers::Pushes(_)
            | Answers::Survey(_),
            _,
        ) => super::analysis::add(evaluator, scorecard),
    }
}

/// Why a case got its verdicts, or what is known of a survey's issue.
pub(crate) fn explain(evaluator: &Evaluator, asked: &str) -> Result<Explanation> {
    match (&evaluator.key.answers, evaluator.sampling()) {
        (Answers::Survey(_), Some(sampling)) => {
            evaluator.with_issues(sampling, |pool| pool.explain(asked, evaluator.rule))?
        }
        (
            Answers::Labelled(_)
            | Answers::Baseline(_)
            | Answers::Chain(_)
            | Answers::Hunt(_)
            | Answers::Fixes(_)
            | Answers::Pushes(_)
            | Answers::Survey(_),
            _,
        ) => super::explain::explain(evaluator, asked),
    }
}

/// The findings that a review judges, over all scanners. `size` stands in for the size of the run's own sample.
pub(crate) fn review_sample(evaluator: &Evaluator, size: Option<usize>) -> Result<ReviewSample> {
    if let Some(sampling) = evaluator.sampling() {
        let sampling = Sampling { size: size.unwrap_or(sampling.size), ..sampling };
        return evaluator.with_issues(sampling, |pool| pool.review_sample());
    }
    match &evaluator.key.answers {
        Answers::Fixes(_) if size.is_some() => {
            Err(Error::new("the `fixes` protocol sets the size of its sample").hint("leave out --sample"))
        }
        Answers::Fixes(population) => {
            let items = fixes::review_sample(evaluator, population)?;
            Ok(ReviewSample { items, others: Vec::new(), judgements: evaluator.judgements.clone() })
        }
        Answers::Labelled(_)
        | Answers::Baseline(_)
        | Answers::Chain(_)
        | Answers::Hunt(_)
        | Answers::Pushes(_)
        | Answers::Survey(_) => {
            let protocol = evaluator.key.answers.protocol().name();
            Err(Error::new(format!("this run's protocol is `{protocol}`, whose key already decides every finding"))
                .hint("only a survey, a run with --partial-key and a run on CVE fixes have a sample to judge"))
        }
    }
}
