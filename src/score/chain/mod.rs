//! The `chain` protocol: was the flow judged, the weakness named, and the path connected? The three are never blended.

mod apps;
mod credit;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::apps::AppIndex;
use self::credit::{CHAIN, CWE, ENTRY, PLANTED};
use super::combine::{Judge, Verdicts, combine};
use super::confusion::{self, CELLS, Reading, negatives, positives};
use super::matcher::lines::LineIndex;
use super::matcher::weakness::MAX_CWES;
use super::matcher::{MatchStatus, Matcher, Pairs};
use super::tally::{Sum, Sums, Tally};
use super::{Context, Scan};
use crate::domain::Text;
use crate::domain::chain::{App, ChainKey};
use crate::domain::entry::Entry;
use crate::domain::finding::Finding;
use crate::domain::metric::names::{count, metric};
use crate::domain::metric::{Counts, Metrics};
use crate::domain::protocol::Outcome;
use crate::domain::scorecard::details::{CaseDetails, FlowDetails};
use crate::domain::scorecard::{Case, Cited, Notice, ScannerScore};
use crate::domain::target::SOLE_TARGET;
use crate::domain::words::counted_as;
use crate::stats::interval::{proportion, youden};

const APP_COUNTS: [(&str, Sum); 4] = [
    (count::APPS_SCORED, Sum::AppsScored),
    (count::APPS_SKIPPED, Sum::AppsSkipped),
    (count::BLOCKED_QUIET, Sum::BlockedQuiet),
    (count::BLOCKED_CLAIMED, Sum::BlockedClaimed),
];

/// The group of the false positives that lie on no declared flow.
const NO_FLOW: &str = "(no flow)";

/// Which layer a count or a metric belongs to; none for those of the scan, such as its cost.
pub(super) fn layer_of(name: &str) -> Option<u8> {
    let is_among = |counts: [(&str, Sum); 4]| counts.iter().any(|(count, _)| *count == name);
    match name {
        metric::MEAN_RECALL | metric::PASS_AT_K | metric::PASS_ALL_K => Some(1),
        metric::CWE_CREDIT => Some(2),
        metric::CHAIN_SCORE | metric::PLANTED_RECALL | metric::ENTRY_RECALL => Some(3),
        _ if is_among(APP_COUNTS) => Some(3),
        _ if is_among(CELLS) || layer_one(&Sums::default()).contains_key(name) => Some(1),
        _ => None,
    }
}

struct Chain<'a> {
    chains: &'a ChainKey,
    context: &'a Context<'a>,
}

pub(super) fn score(chains: &ChainKey, scans: &[Scan], context: &Context) -> ScannerScore {
    let mut score = combine(&Chain { chains, context }, scans);
    // All applications are one scan, yet each is a unit of its own in results and comparisons.
    let owners = chains.apps.iter().filter(|app| !app.left_out).flat_map(|app| app.flows.iter().map(|_| &app.id));
    score.cases.iter_mut().zip(owners).for_each(|(case, app)| case.target = Some(app.clone()));
    score
}

/// The matcher as this protocol sets it.
pub(super) fn matcher<'a>(context: &Context<'a>) -> Matcher<'a> {
    Matcher { forgives_no_line: true, ..Matcher::new(context.rule, context.families) }
}

/// One scan, paired with the flows.
struct Paired<'a> {
    findings: &'a [Finding],
    pairs: Pairs,
    lines: LineIndex<'a>,
    reading: Reading<&'a str>,
}

impl Judge for Chain<'_> {
    fn targets(&self) -> Vec<&str> {
        vec![SOLE_TARGET]
    }

    fn judge(&self, _target: usize, scan: &Scan) -> Verdicts {
        let (apps, findings) = (&self.chains.apps, scan.findings());
        let matcher = matcher(self.context);
        let paired = Paired {
            findings,
            pairs: matcher.pair_by_lines(&self.chains.flows, findings),
            lines: LineIndex::new(findings.iter()),
            reading: Reading::new(scan, |path| Some(&**path)),
        };
        let mut verdicts = Verdicts::default();
        let mut by_app: Vec<(Vec<&Finding>, Tally)> = vec![Default::default(); apps.len()];
        let (index, is_narrowed) = (AppIndex::new(self.chains), apps.iter().any(|app| app.left_out));
        let no_flow = Text::from(NO_FLOW);
        for (finding, status) in findings.iter().zip(&paired.pairs.statuses) {
            let at = index.of(finding);
            let app = at.map(|at| &apps[at]);
            if app.map_or(is_narrowed, |app| app.left_out) {
                continue;
            }
            at.into_iter().for_each(|at| by_app[at].0.push(finding));
            let tally = at.map_or(&mut verdicts.tally, |at| &mut by_app[at].1);
            tally.total.add(Sum::ManyCweFindings, f64::from(finding.cwes.len() > MAX_CWES));
            // A missing control has no flow to stand on, and layer three rewards it.
            // Naming every CWE must not make a false positive free.
            let is_entry = finding.cwes.len() <= MAX_CWES
                && app.and_then(|app| app.entry_weakness).is_some_and(|cwe| finding.cwes.contains(&cwe));
            if *status != MatchStatus::Served && !is_entry && self.context.scope.holds(finding) {
                tally.add(&no_flow, Sum::Fp, 1.0);
                verdicts.strays.push(Cited::from(finding));
            }
        }
        // So far it holds what lies in no application, which is a part of its own.
        verdicts.tally.parts = verdicts.tally.groups.clone();
        for (app, (inside, mut tally)) in apps.iter().zip(by_app).filter(|(app, _)| !app.left_out) {
            verdicts.cases.extend(self.judge_app(app, &inside, &paired, &mut tally));
            verdicts.tally.merge(&tally);
            verdicts.tally.parts.insert(app.id.clone(), tally.total);
        }
        verdicts
    }

    fn measure(&self, tally: &Tally) -> (Counts, Metrics) {
        all_layers(&tally.total)
    }

    fn measure_group(&self, sums: &Sums) -> (Counts, Metrics) {
        (sums.counts(&CELLS), layer_one(sums))
    }

    fn notices(&self, total: &Sums) -> Vec<Notice> {
        let warning = |name, [one, several]: [&str; 2], rest: &str| {
            let count = total.get(name).ceil();
            (count > 0.0).then(|| Notice::warning(format!("{} {rest}", counted_as(count as usize, one, several))))
        };
        let guessing = format!("more than {MAX_CWES} CWEs, which divides the credit by their number");
        let claimed = "claimed as open; that does not lower the chain score";
        let notices = [
            warning(Sum::ManyCweFindings, ["finding names", "findings name"], &guessing),
            warning(Sum::BlockedClaimed, ["blocked chain is", "blocked chains are"], claimed),
            confusion::unanswered_notice(total),
        ];
        notices.into_iter().flatten().collect()
    }
}

impl Chain<'_> {
    /// Judges an application's flows, and then its chain. `tally` comes with its false positives on no flow.
    fn judge_app(&self, app: &App, inside: &[&Finding], paired: &Paired, tally: &mut Tally) -> Vec<Case> {
        let judged: Vec<_> = app.flows.iter().map(|flow| self.judge_flow(*flow, paired, tally)).collect();
        let chain = apps::judge(app, inside, &mut tally.total);
        // Flows with the same credit share their details, which are most of a case's size.
        let mut by_credit: BTreeMap<Option<u64>, Arc<CaseDetails>> = BTreeMap::new();
        let with_details = |(case, cwe_credit): (Case, Option<f64>)| {
            let new = || Arc::new(CaseDetails::Chain(FlowDetails { chain: chain.clone(), cwe_credit }));
            let details = by_credit.entry(cwe_credit.map(f64::to_bits)).or_insert_with(new);
            Case { details: Some(details.clone()), ..case }
        };
        judged.into_iter().map(with_details).collect()
    }

    /// Layer one, and layer two's credit where the flow was rightly flagged.
    fn judge_flow(&self, at: usize, paired: &Paired, tally: &mut Tally) -> (Case, Option<f64>) {
        let (flow, hits) = (&self.chains.flows[at], paired.pairs.of(at));
        let served = hits.first().map(|hit| &paired.findings[hit.finding]);
        let outcome = confusion::count(tally, &flow.group.clone().unwrap_or_default(), flow, served.is_some());
        let catalogue = self.context.families.catalogue();
        let cwe_credit =
            served.filter(|_| outcome == Outcome::Tp).map(|finding| credit::for_cwe(flow, finding, catalogue));
        cwe_credit.into_iter().for_each(|credit| CWE.add(&mut tally.total, credit));
        let gap: Option<Text> = flow.paths().find_map(|path| paired.reading.gap(&&**path)).filter(|_| served.is_none());
        let unanswered = gap.is_some();
        tally.total.add(Sum::Unanswered, f64::from(unanswered));
        let reason = gap.unwrap_or_else(|| match served {
            Some(finding) => why_flagged(finding, flow, cwe_credit),
            None => why_quiet(paired.lines.nearest(flow), self.context.rule.lines),
        });
        let findings = confusion::cite(hits, paired.findings);
        (
            Case { unanswered, group: flow.group.clone(), findings, ..Case::new(flow.id.clone(), outcome, reason) },
            cwe_credit,
        )
    }
}

fn why_flagged(finding: &Finding, flow: &Entry, cwe_credit: Option<f64>) -> Text {
    let (rule, named) = (finding.rule.as_deref().unwrap_or("a finding"), confusion::cwe_list(&finding.sorted_cwes()));
    let credit = cwe_credit.map(|credit| format!(", which earns {credit:.2} for {}", confusion::cwe_list(&flow.cwes)));
    format!("flagged by {rule} ({named}) at {}{}", finding.location, credit.unwrap_or_default()).into()
}

fn why_quiet(nearest: Option<Option<u32>>, window: u32) -> Text {
    match nearest {
        None => "no finding in this file".into(),
        Some(Some(lines)) if lines > window => format!("the nearest finding is {lines} lines away").into(),
        Some(_) => "no finding here is left for this flow under the match rule".into(),
    }
}

fn layer_one(sums: &Sums) -> Metrics {
    let (found, alarms) = (positives(sums), negatives(sums));
    Metrics::from_iter([
        (metric::YOUDEN_J.into(), youden(&[found], &[alarms])),
        (metric::SENSITIVITY.into(), proportion(found.0, found.1)),
        (metric::SPECIFICITY.into(), proportion(sums.get(Sum::Tn), alarms.1)),
        (metric::BROKEN_SANITIZER_RECALL.into(), confusion::broken_sanitizer_recall(sums)),
    ])
}

fn all_layers(sums: &Sums) -> (Counts, Metrics) {
    let mut metrics = layer_one(sums);
    let means = [
        (metric::CWE_CREDIT, CWE),
        (metric::CHAIN_SCORE, CHAIN),
        (metric::PLANTED_RECALL, PLANTED),
        (metric::ENTRY_RECALL, ENTRY),
    ];
    for (at, (name, mean)) in means.into_iter().enumerate() {
        metrics.shift_insert(at + 1, name.into(), mean.measure(sums));
    }
    (sums.counts(&[CELLS, APP_COUNTS].concat()), metrics)
}
