//! The `pushes` protocol: are bad pushes caught, and ordinary ones left alone?

mod budgets;
mod novelty;
mod place;
mod replay;
mod totals;
mod trace;
mod verdict;

use std::collections::BTreeMap;

use self::budgets::Scores;
use self::replay::Scans;
pub(super) use self::trace::match_trace;
use self::verdict::{Verdict, is_of_family};
use super::{Context, Scan};
use crate::domain::arm::Arm;
use crate::domain::family::Family;
use crate::domain::metric::Metric;
use crate::domain::metric::names::{metric, note};
use crate::domain::pool::{Pool, Push};
use crate::domain::report::{Report, Status};
use crate::domain::scorecard::{Case, Group, Notice, ScannerScore};
use crate::stats::interval::proportion;

pub(super) fn score(pool: &Pool, scans: &[Scan], context: &Context) -> ScannerScore {
    let repeats = Scans::by_repeat(scans);
    let no_scans = Scans::default();
    let first = repeats.first().unwrap_or(&no_scans);
    let judge = |(repository, push)| Verdict::new(repository, push, first.replay(push, context), context);
    let verdicts: Vec<Verdict> = pool.pushes().map(judge).collect();
    let all: Vec<&Verdict> = verdicts.iter().collect();
    let usable: Vec<&Verdict> = verdicts.iter().filter(|verdict| verdict.is_usable()).collect();
    let scores = Scores::new(&usable);
    let cuts = scores.cuts(context);
    let mut arm = scores.arm(&cuts, context);
    let mut metrics = totals::metrics(&all);
    metrics.extend(totals::of_arm(&arm));
    let mut groups = groups(&all, context);
    if totals::is_void(&all) {
        let rates = metrics.values_mut().chain(groups.iter_mut().flat_map(|group| group.metrics.values_mut()));
        rates.for_each(|metric| *metric = Metric { note: Some(note::VOID.into()), ..Metric::default() });
        arm = Arm { is_void: true, has_scores: arm.has_scores, ..Arm::default() };
    }
    let mut notices = totals::notices(&all, &arm, context);
    if repeats.len() > 1 {
        notices.push(Notice::note(
            "a hook sees a change once, so the protocol's rates use the first repeat; mean_recall, pass_at_k and \
             pass_all_k use them all",
        ));
    }
    let flagged_at = |it: &Verdict| cuts.iter().filter(|cut| cut.flags(it.score())).map(|cut| cut.percent).collect();
    let case = |verdict: &Verdict| {
        let outcome = |scans: &Scans| {
            Verdict::new(verdict.repository, verdict.push, scans.replay(verdict.push, context), context).outcome
        };
        let outcomes = if repeats.len() > 1 { repeats.iter().map(outcome).collect() } else { Box::default() };
        Case { repeats: outcomes, ..verdict.case(flagged_at(verdict)) }
    };
    ScannerScore {
        status: if usable.len() < all.len() { Status::Failed } else { Status::Complete },
        counts: totals::counts(&all),
        metrics,
        groups,
        notices,
        arm: Some(arm),
        cases: verdicts.iter().map(case).collect(),
        ..ScannerScore::default()
    }
}

/// An ordinary change is in the family of its repository's vulnerability.
fn groups(all: &[&Verdict], context: &Context) -> Vec<Group> {
    let mut by_family: BTreeMap<&Family, Vec<&Verdict>> = BTreeMap::new();
    for (family, verdict) in all.iter().filter_map(|verdict| Some((verdict.family()?, *verdict))) {
        by_family.entry(family).or_default().push(verdict);
    }
    let ordinary: Vec<_> = all.iter().filter(|verdict| verdict.is_usable() && !verdict.is_vulnerable()).collect();
    let group = |(family, verdicts): (&Family, Vec<&Verdict>)| {
        let is_own = is_of_family(family, context);
        let alarms = ordinary.iter().filter(|it| it.replayed.findings.iter().any(|finding| is_own(finding))).count();
        let mut metrics = totals::metrics(&verdicts);
        metrics.insert(metric::FAMILY_ALARM_RATE.into(), proportion(alarms as f64, ordinary.len() as f64));
        Group { name: family.to_string(), counts: totals::counts(&verdicts), metrics, ..Group::default() }
    };
    by_family.into_iter().map(group).collect()
}

/// One scan for each push, as a hook would have made it: with the new findings alone.
pub(crate) fn as_hook_scans(pool: &Pool, scans: &[Scan], context: &Context) -> Vec<Scan> {
    let first = Scans::new(scans);
    let scan = |push: &Push| {
        let replayed = first.replay(push, context);
        let findings: Vec<_> = replayed.findings.into_iter().cloned().collect();
        let ending = if findings.is_empty() { replayed.ending } else { Default::default() };
        let report = replayed.report.map(|it| Report { format: it.format, findings, ..Report::default() });
        Scan { target: push.id.to_string(), repeat: "1".into(), ending, report, ..Scan::default() }
    };
    pool.pushes().map(|(_, push)| scan(push)).collect()
}
