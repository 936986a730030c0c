//! The `fixes` protocol: is a real vulnerability seen before its fix, and not after?

mod benign;
mod details;
pub(crate) mod precision;
mod reason;
pub(crate) mod region;
mod runs;
pub(crate) mod splits;
mod totals;
mod trace;
mod verdict;

use std::collections::BTreeMap;

pub(crate) use self::region::is_of_family;
use self::runs::ScansByTarget;
pub(super) use self::trace::match_trace;
use self::verdict::Verdict;
use super::{Context, Scan};
use crate::domain::population::Population;
use crate::domain::protocol::Outcome;
use crate::domain::report::Status;
use crate::domain::scorecard::{Group, ScannerScore};

pub(super) fn score(population: &Population, scans: &[Scan], context: &Context) -> ScannerScore {
    let scans = ScansByTarget::new(scans, context);
    let sample = precision::Sample::draw_from(population, &scans, context);
    let verdicts: Vec<Verdict> = population.cases.iter().map(|case| Verdict::new(scans.of(case), context)).collect();
    let all: Vec<&Verdict> = verdicts.iter().collect();
    let mut by_family: BTreeMap<&str, Vec<&Verdict>> = BTreeMap::new();
    for verdict in &verdicts {
        by_family.entry(&verdict.runs.case.family).or_default().push(verdict);
    }
    let group = |(name, verdicts): (&str, Vec<&Verdict>)| Group {
        name: name.to_owned(),
        counts: totals::counts(&verdicts),
        metrics: totals::metrics(&verdicts),
        ..Group::default()
    };
    // Every scan may have finished, and a case still fail for want of its code.
    let has_failed = verdicts.iter().any(|verdict| verdict.outcome == Outcome::Failed);
    let mut score = ScannerScore {
        status: if has_failed { Status::Failed } else { Status::Complete },
        counts: totals::counts(&all),
        metrics: totals::metrics(&all),
        groups: by_family.into_iter().map(group).collect(),
        notices: totals::notices(&verdicts),
        cases: verdicts.iter().map(details::case).collect(),
        ..ScannerScore::default()
    };
    precision::fill(&mut score, &sample, context.judgements);
    score
}
