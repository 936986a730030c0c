//! The `hunt` protocol: what was found, how fast, and were the decoys left alone?

mod catch;
mod trace;

use std::cmp::Reverse;

use self::catch::{Catch, Keyword, earliest};
pub(super) use self::trace::match_trace;
use super::combine::{Judge, Verdicts, combine};
use super::confusion;
use super::matcher::{Hit, MatchStatus, Matcher};
use super::tally::{Sum, Sums, Tally};
use super::{Context, Scan};
use crate::domain::Text;
use crate::domain::entry::Entry;
use crate::domain::finding::Severity;
use crate::domain::hunt::{Bounty, Challenge};
use crate::domain::metric::names::{count, metric};
use crate::domain::metric::{Counts, Metric, Metrics, Unit};
use crate::domain::protocol::Outcome;
use crate::domain::scorecard::details::{CaseDetails, HuntDetails};
use crate::domain::scorecard::{Case, Cited, Notice, ScannerScore};
use crate::domain::words::{counted, counted_as};
use crate::stats::interval::{f1_of, proportion};

const ENTRY_COUNTS: [(&str, Sum); 4] = [
    (count::FOUND, Sum::Found),
    (count::TOTAL, Sum::Entries),
    (count::POINTS, Sum::Points),
    (count::MAX_POINTS, Sum::MaxPoints),
];

struct Hunt<'a> {
    challenges: &'a [Challenge],
    context: &'a Context<'a>,
}

pub(super) fn score(challenges: &[Challenge], scans: &[Scan], context: &Context) -> ScannerScore {
    let mut score = combine(&Hunt { challenges, context }, scans);
    score.groups.sort_by_key(|group| Reverse(Severity::parse(&group.name)));
    score
}

impl Judge for Hunt<'_> {
    fn targets(&self) -> Vec<&str> {
        self.challenges.iter().map(|challenge| &*challenge.id).collect()
    }

    fn judge(&self, target: usize, scan: &Scan) -> Verdicts {
        let (challenge, findings) = (&self.challenges[target], scan.findings());
        let catch = Catch::new(challenge, findings, &Matcher::new(self.context.rule, self.context.families));
        let mut verdicts = Verdicts::default();
        for (at, (entry, bounty)) in challenge.entries.iter().zip(&challenge.bounties).enumerate() {
            let case = entry_case(entry, bounty, &Vec::from_iter(catch.of(at)), scan);
            let (group, found) = (entry.group.clone().unwrap_or_default(), f64::from(case.outcome == Outcome::Found));
            verdicts.tally.add(&group, Sum::Entries, 1.0);
            verdicts.tally.add(&group, Sum::Found, found);
            verdicts.tally.add(&group, Sum::MaxPoints, bounty.points);
            verdicts.tally.add(&group, Sum::Points, bounty.points * found);
            verdicts.cases.push(case);
        }
        let with_status = |wanted| {
            findings.iter().zip(&catch.statuses).filter(move |(_, status)| **status == wanted).map(|(it, _)| it)
        };
        verdicts.strays =
            with_status(MatchStatus::Leftover).filter(|it| self.context.scope.holds(it)).map(Cited::from).collect();
        verdicts.strays.sort_unstable();
        let total = &mut verdicts.tally.total;
        total.add(Sum::Tp, with_status(MatchStatus::Served).count() as f64);
        total.add(Sum::Fp, verdicts.strays.len() as f64);
        total.add(Sum::MultiEntryFindings, catch.sweeping as f64);
        count_times(total, scan, earliest(with_status(MatchStatus::Served)));
        if challenge.entries.is_empty() {
            total.add(Sum::Decoys, f64::from(scan.report.is_some()));
            total.add(Sum::DecoysFlagged, f64::from(!verdicts.strays.is_empty()));
            verdicts.cases.push(decoy_case(challenge, &verdicts.strays, scan));
        }
        verdicts
    }

    fn measure(&self, tally: &Tally) -> (Counts, Metrics) {
        let sum = |name| tally.total.get(name);
        let ratio = |above: f64, below: f64| (below > 0.0).then(|| above / below);
        let (precision, recall) = ((sum(Sum::Tp), sum(Sum::Tp) + sum(Sum::Fp)), (sum(Sum::Found), sum(Sum::Entries)));
        let has_times = sum(Sum::TimedFindings) > 0.0 && sum(Sum::UntimedFindings) == 0.0;
        let duration = (sum(Sum::UntimedScans) == 0.0).then(|| sum(Sum::Seconds));
        let first = ratio(sum(Sum::FirstSeconds), sum(Sum::FirstFindings)).filter(|_| has_times);
        let pace = duration.and_then(|seconds| ratio(sum(Sum::TimedFindings) * 60.0, seconds)).filter(|_| has_times);
        let metrics = Metrics::from_iter([
            (metric::PRECISION.into(), proportion(precision.0, precision.1)),
            (metric::RECALL.into(), proportion(recall.0, recall.1)),
            (metric::F1.into(), if recall.1 > 0.0 { f1_of(precision, recall) } else { Metric::default() }),
            (
                metric::SCORE_PERCENT.into(),
                Metric::plain(ratio(100.0 * sum(Sum::Points), sum(Sum::MaxPoints)), Unit::Percent),
            ),
            (metric::DECOY_FP_RATE.into(), proportion(sum(Sum::DecoysFlagged), sum(Sum::Decoys))),
            (metric::TIME_TO_FIRST_FINDING.into(), Metric::plain(first, Unit::Seconds)),
            (metric::FINDINGS_PER_MINUTE.into(), Metric::plain(pace, Unit::Number)),
            (metric::TOTAL_DURATION.into(), Metric::plain(duration, Unit::Seconds)),
        ]);
        (tally.total.counts(&[&[(count::TP, Sum::Tp), (count::FP, Sum::Fp)][..], &ENTRY_COUNTS].concat()), metrics)
    }

    fn measure_group(&self, sums: &Sums) -> (Counts, Metrics) {
        let recall = proportion(sums.get(Sum::Found), sums.get(Sum::Entries));
        (sums.counts(&ENTRY_COUNTS), Metrics::from_iter([(metric::RECALL.into(), recall)]))
    }

    fn notices(&self, total: &Sums) -> Vec<Notice> {
        let (sweeping, tp, found) =
            (total.get(Sum::MultiEntryFindings).ceil(), total.get(Sum::Tp), total.get(Sum::Found));
        let stuffing = (sweeping > 0.0).then(|| {
            let findings = counted_as(sweeping as usize, "finding matches", "findings each match");
            format!("{findings} several entries, which may be keyword stuffing; it raises recall and points")
        });
        let repetition = (tp > 2.0 * found).then(|| {
            format!(
                "{tp:.0} findings match only {found:.0} entries; each counts as a true positive, which raises precision"
            )
        });
        stuffing.into_iter().chain(repetition).map(Notice::warning).collect()
    }
}

fn count_times(total: &mut Sums, scan: &Scan, first_valid: Option<f64>) {
    for finding in scan.findings() {
        total.add(if finding.details().arrived.is_some() { Sum::TimedFindings } else { Sum::UntimedFindings }, 1.0);
    }
    match scan.facts.seconds {
        Some(seconds) => total.add(Sum::Seconds, seconds),
        None => total.add(Sum::UntimedScans, 1.0),
    }
    if let Some(seconds) = first_valid {
        total.add(Sum::FirstFindings, 1.0);
        total.add(Sum::FirstSeconds, seconds);
    }
}

fn entry_case(entry: &Entry, bounty: &Bounty, keywords: &[&Keyword], scan: &Scan) -> Case {
    let seconds = keywords.iter().filter_map(|keyword| keyword.seconds).reduce(f64::min);
    let (outcome, reason): (_, Text) = match keywords.iter().find(|keyword| !keyword.closest.is_empty()) {
        Some(keyword) => {
            let when = seconds.map(|seconds| format!(", after {seconds:.1} s")).unwrap_or_default();
            (Outcome::Found, format!("a finding mentions \"{}\"{when}", keyword.text).into())
        }
        None if scan.report.is_none() => (Outcome::Missed, scan.absence()),
        None if keywords.iter().any(|keyword| keyword.is_mentioned) => (
            Outcome::Missed,
            format!("the findings with its keywords name no weakness like {}", confusion::cwe_list(&entry.cwes)).into(),
        ),
        None => (Outcome::Missed, format!("no finding mentions \"{}\"", bounty.keywords().join("\" or \"")).into()),
    };
    let details = CaseDetails::Hunt(HuntDetails { points: bounty.points, seconds });
    let mut hits: Vec<Hit> = keywords.iter().flat_map(|keyword| &keyword.closest).copied().collect();
    hits.sort_unstable_by_key(|hit| hit.finding);
    hits.dedup_by_key(|hit| hit.finding);
    Case {
        unanswered: scan.report.is_none(),
        group: entry.group.clone(),
        findings: confusion::cite(&hits, scan.findings()),
        details: Some(details.into()),
        ..Case::new(entry.id.clone(), outcome, reason)
    }
}

fn decoy_case(challenge: &Challenge, strays: &[Cited], scan: &Scan) -> Case {
    let (outcome, reason) = match strays.len() {
        0 if scan.report.is_none() => (Outcome::DecoyClean, scan.absence()),
        0 => (Outcome::DecoyClean, "no finding on this decoy".into()),
        findings => {
            (Outcome::DecoyFlagged, format!("{} on a target that has no flaw", counted(findings, "finding")).into())
        }
    };
    Case {
        unanswered: scan.report.is_none(),
        findings: strays.first().into_iter().cloned().collect(),
        ..Case::new(challenge.id.clone(), outcome, reason)
    }
}
