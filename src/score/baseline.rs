//! The `baseline` protocol: does the report equal the expected findings?

use foldhash::HashSet;

use super::combine::{Judge, Verdicts};
use super::confusion::{self, Reading, positives};
use super::matcher::lines::LineIndex;
use super::matcher::{Hit, MatchStatus, Matcher};
use super::tally::{Sum, Sums, Tally};
use super::{Context, Scan};
use crate::domain::Text;
use crate::domain::annotation::Relevance;
use crate::domain::entry::{Entry, TargetKey};
use crate::domain::family::NO_FAMILY;
use crate::domain::finding::Finding;
use crate::domain::metric::names::{count, metric, note};
use crate::domain::metric::{Counts, Metric, Metrics};
use crate::domain::rule::{Leftovers, RuleSet};
use crate::domain::scorecard::{Case, Cited, Notice};
use crate::domain::words::{counted, counted_as};
use crate::stats::interval::{f_score, proportion};

pub(super) struct Baseline<'a> {
    pub(super) sheets: &'a [TargetKey],
    pub(super) context: &'a Context<'a>,
}

/// The matcher as this protocol sets it.
pub(super) fn matcher<'a>(context: &Context<'a>) -> Matcher<'a> {
    let is_realvuln = context.rule.name == RuleSet::Realvuln;
    Matcher {
        forgives_no_weakness: !is_realvuln,
        forgives_no_line: is_realvuln,
        ..Matcher::new(context.rule, context.families)
    }
}

impl Baseline<'_> {
    fn is_partial(&self) -> bool {
        self.context.rule.leftovers == Leftovers::Unjudged
    }
}

impl Judge for Baseline<'_> {
    fn targets(&self) -> Vec<&str> {
        self.sheets.iter().map(|target_key| target_key.target.as_str()).collect()
    }

    fn judge(&self, target: usize, scan: &Scan) -> Verdicts {
        let (entries, findings) = (&self.sheets[target].entries, scan.findings());
        let matcher = matcher(self.context);
        let pairs = matcher.pair_by_lines(entries, findings);
        let index = LineIndex::new(findings.iter());
        let reading = Reading::new(scan, |path| Some(&**path));
        let no_family = Text::from("other");
        // Rule tests are grouped by rule.
        let annotations = self.sheets[target].annotations.as_ref();
        let mut verdicts = Verdicts::default();
        for (at, entry) in entries.iter().enumerate().filter(|(_, entry)| !entry.left_out) {
            let hits = pairs.of(at);
            let tested_rule = annotations.and(entry.rule.as_ref());
            let group = tested_rule.or_else(|| matcher.families_of(entry).next()).unwrap_or(&no_family);
            let outcome = confusion::count(&mut verdicts.tally, group, entry, !hits.is_empty());
            let gaps: Option<Vec<Text>> = entry.paths().map(|path| reading.gap(&&**path)).collect();
            let uncovered = confusion::not_covered(self.context.scanner, entry.paths().map(|path| &**path));
            let gap = uncovered.or_else(|| gaps?.into_iter().next()).filter(|_| hits.is_empty());
            let unanswered = gap.is_some();
            verdicts.tally.total.add(Sum::Unanswered, f64::from(unanswered));
            let reason = gap.unwrap_or_else(|| match hits.first() {
                Some(hit) => why_flagged(hit, &findings[hit.finding]),
                None => why_quiet(&matcher, &index, entry),
            });
            let case = Case::new(entry.id.clone(), outcome, reason);
            verdicts.cases.push(Case {
                unanswered,
                group: Some(group.clone()),
                findings: confusion::cite(hits, findings),
                ..case
            });
        }
        for (finding, status) in leftovers(entries, findings, &pairs.statuses) {
            let families = self.context.families.of_finding(finding).into_iter();
            let group = match annotations.map(|annotations| annotations.relevance(finding)) {
                Some(Relevance::Tested(rule)) => rule.unwrap_or(&no_family).clone(),
                _ => families.filter(|family| &**family != NO_FAMILY).min().unwrap_or_else(|| no_family.clone()),
            };
            if status == MatchStatus::Duplicate && self.context.rule.leftovers != Leftovers::Charged {
                verdicts.tally.add(&group, Sum::Duplicates, 1.0);
            } else if self.is_partial() && self.context.scope.holds(finding) {
                verdicts.tally.add(&group, Sum::Unjudged, 1.0);
            } else if self.context.scope.holds(finding) {
                verdicts.tally.add(&group, Sum::Fp, 1.0);
                verdicts.strays.push(Cited::from(finding));
            } else {
                verdicts.tally.total.add(Sum::OutOfScope, 1.0);
            }
        }
        verdicts
    }

    fn measure(&self, tally: &Tally) -> (Counts, Metrics) {
        self.measure_group(&tally.total)
    }

    fn measure_group(&self, sums: &Sums) -> (Counts, Metrics) {
        let (tp, fp, missed) = (sums.get(Sum::Tp), sums.get(Sum::Fp), sums.get(Sum::Fn));
        let metrics = Metrics::from_iter([
            (metric::PRECISION.into(), confusion::precision(sums)),
            (metric::RECALL.into(), proportion(tp, positives(sums).1)),
            (metric::F1.into(), f_score(tp, fp, missed, 1.0)),
            (metric::F2.into(), f_score(tp, fp, missed, 2.0)),
            (metric::F3.into(), f_score(tp, fp, missed, 3.0)),
            (metric::JACCARD.into(), proportion(tp, tp + fp + missed)),
        ]);
        let mut counts = sums.counts(&confusion::CELLS);
        counts.extend(sums.counts(&[(count::DUPLICATES, Sum::Duplicates)]));
        if !self.is_partial() {
            return (counts, metrics);
        }
        counts.extend(sums.counts(&[(count::UNJUDGED, Sum::Unjudged)]));
        let pending = Metric { note: Some(note::PENDING.into()), ..Metric::default() };
        let precision = if sums.get(Sum::Unjudged) > 0.0 { pending } else { confusion::precision(sums) };
        let recall = proportion(tp, positives(sums).1);
        (counts, Metrics::from_iter([(metric::RECALL.into(), recall), (metric::PRECISION.into(), precision)]))
    }

    fn notices(&self, total: &Sums) -> Vec<Notice> {
        let outside = total.get(Sum::OutOfScope).round();
        let uncharged = (outside > 0.0).then(|| {
            let findings = counted_as(outside as usize, "unmatched finding lies", "unmatched findings lie");
            Notice::note(format!("{findings} outside the suite's scope, where nothing is charged"))
        });
        uncharged.into_iter().chain(confusion::unanswered_notice(total)).collect()
    }

    fn rounds_means(&self) -> bool {
        self.context.rule.name == RuleSet::Realvuln
    }
}

/// The scan with only the findings that a partial key says nothing of.
pub(super) fn unjudged(entries: &[Entry], scan: &Scan, context: &Context) -> Scan {
    let pairs = matcher(context).pair_by_lines(entries, scan.findings());
    let open = leftovers(entries, scan.findings(), &pairs.statuses)
        .filter(|(finding, status)| *status != MatchStatus::Duplicate && context.scope.holds(finding));
    scan.with_findings(open.map(|(finding, _)| finding.clone()).collect())
}

/// The findings that serve no entry, and that count.
fn leftovers<'a>(
    entries: &'a [Entry],
    findings: &'a [Finding],
    statuses: &'a [MatchStatus],
) -> impl Iterator<Item = (&'a Finding, MatchStatus)> {
    let asked = files_asked_for(entries);
    let is_asked_for = move |finding: &Finding| {
        asked.as_ref().is_none_or(|asked| finding.location.path.as_ref().is_some_and(|path| asked.contains(path)))
    };
    let with_status = findings.iter().zip(statuses.iter().copied());
    with_status.filter(move |(finding, status)| *status != MatchStatus::Served && is_asked_for(finding))
}

/// Under `--only`, leftovers are charged in the chosen entries' files alone.
fn files_asked_for(entries: &[Entry]) -> Option<HashSet<&Text>> {
    let chosen = entries.iter().filter(|entry| !entry.left_out);
    entries.iter().any(|entry| entry.left_out).then(|| chosen.flat_map(Entry::paths).collect())
}

fn why_flagged(hit: &Hit, finding: &Finding) -> Text {
    let rule = finding.rule.as_deref().unwrap_or("a finding");
    let off = match hit.lines_off {
        0 | u32::MAX => String::new(),
        lines => format!(", {} off", counted(lines as usize, "line")),
    };
    format!("flagged by {rule} ({}) at {}{off}", confusion::cwe_list(&finding.sorted_cwes()), finding.location).into()
}

fn why_quiet(matcher: &Matcher, index: &LineIndex, entry: &Entry) -> Text {
    match index.nearest(entry) {
        None => "no finding in this file".into(),
        Some(None) => "the findings in this file give no line".into(),
        Some(Some(lines)) if lines > matcher.rule.lines => format!("the nearest finding is {lines} lines away").into(),
        Some(Some(_)) if entry.rule.is_some() => "the findings here are of other rules, or serve other entries".into(),
        Some(Some(_)) => format!(
            "the findings here serve other entries, or name no weakness like {}",
            confusion::cwe_list(&entry.cwes)
        )
        .into(),
    }
}
