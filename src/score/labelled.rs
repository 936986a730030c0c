//! The `labelled` protocol: is each case vulnerable or safe?

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use super::combine::{Judge, Verdicts};
use super::confusion::{self, CELLS, Reading, negatives, positives};
use super::matcher::case_names::CaseNames;
use super::matcher::{Matcher, Near};
use super::tally::{Sum, Sums, Tally};
use super::{Context, Scan, owasp};
use crate::domain::Text;
use crate::domain::cwe::Cwe;
use crate::domain::entry::{Entry, TargetKey};
use crate::domain::finding::Finding;
use crate::domain::metric::names::metric;
use crate::domain::metric::{Counts, Metrics};
use crate::domain::protocol::Outcome;
use crate::domain::rule::{RuleSet, Weakness};
use crate::domain::scorecard::{Case, Cited, Notice};
use crate::parallel;
use crate::stats::interval::{mean_of_proportions, proportion, youden};

/// A finding is broad if it lists more CWEs than this, or this many of the key's own.
const MAX_CWES: usize = 5;
const MANY_OF_THE_KEYS_CWES: usize = 3;

/// In a key with more cases than this, a verdict quotes only its closest finding.
const LARGE_KEY: usize = 20_000;

/// The category of a case that the key gives none.
pub(super) const UNGROUPED: &str = "other";

pub(super) struct Labelled<'a> {
    pub(super) sheets: &'a [TargetKey],
    pub(super) context: &'a Context<'a>,
}

impl Judge for Labelled<'_> {
    fn targets(&self) -> Vec<&str> {
        self.sheets.iter().map(|target_key| target_key.target.as_str()).collect()
    }

    fn judge(&self, target: usize, scan: &Scan) -> Verdicts {
        let entries = if self.is_owasp() {
            owasp::widen(&self.sheets[target].entries, scan)
        } else {
            (&self.sheets[target].entries).into()
        };
        let (entries, findings) = (&*entries, scan.findings());
        let names = CaseNames::new(entries).among(scan.report.iter().flat_map(|report| report.paths()));
        let (near, reading) = self.place(&names, scan);
        let placed = Placed {
            entries,
            findings,
            uncovered: self.uncovered(&self.sheets[target].target, entries, &names),
            names,
            near,
            reading,
            matcher: Matcher::new(self.context.rule, self.context.families),
            key_cwes: entries.iter().flat_map(|entry| entry.cwes.iter().copied()).collect(),
        };
        let mut verdicts = Verdicts { cases: Vec::with_capacity(entries.len()), ..Verdicts::default() };
        verdicts.tally.total.add(Sum::Findings, findings.len() as f64);
        verdicts.tally.total.add(Sum::FindingsInCases, placed.near.len() as f64);
        for mut part in parallel::map(parts(entries.len()), |cases| placed.judge(cases)) {
            verdicts.cases.append(&mut part.cases);
            verdicts.tally.merge(&part.tally);
        }
        verdicts
    }

    fn measure(&self, tally: &Tally) -> (Counts, Metrics) {
        let rates = |rate: fn(&Sums) -> (f64, f64)| -> Vec<(f64, f64)> {
            let rates = tally.groups.values().map(rate);
            if self.is_owasp() { rates.map(owasp::empty_as_zero).collect() } else { rates.collect() }
        };
        let (vulnerable, safe) = (positives(&tally.total), negatives(&tally.total));
        let mut metrics = Metrics::from_iter([
            (metric::YOUDEN_J.into(), youden(&rates(positives), &rates(negatives))),
            (metric::TPR.into(), mean_of_proportions(&rates(positives))),
            (metric::FPR.into(), mean_of_proportions(&rates(negatives))),
            (metric::POOLED_YOUDEN_J.into(), youden(&[vulnerable], &[safe])),
            (metric::POOLED_TPR.into(), proportion(vulnerable.0, vulnerable.1)),
            (metric::POOLED_FPR.into(), proportion(safe.0, safe.1)),
            (metric::PRECISION.into(), confusion::precision(&tally.total)),
        ]);
        add_broken_sanitizers(&mut metrics, &tally.total);
        (tally.total.counts(&CELLS), metrics)
    }

    fn measure_group(&self, sums: &Sums) -> (Counts, Metrics) {
        let (vulnerable, safe) = (positives(sums), negatives(sums));
        let mut metrics = Metrics::from_iter([
            (metric::YOUDEN_J.into(), youden(&[vulnerable], &[safe])),
            (metric::TPR.into(), proportion(vulnerable.0, vulnerable.1)),
            (metric::FPR.into(), proportion(safe.0, safe.1)),
            (metric::PRECISION.into(), confusion::precision(sums)),
        ]);
        add_broken_sanitizers(&mut metrics, sums);
        (sums.counts(&CELLS), metrics)
    }

    fn notices(&self, total: &Sums) -> Vec<Notice> {
        let broad = total.get(Sum::TpByBroadFindings).round();
        let flattered = (broad > 0.0 && self.context.rule.cwe != Weakness::Any).then(|| {
            Notice::warning(format!(
                "{broad} of {} true positives rest only on findings that list many CWEs each. Every CWE of a finding \
                 counts, so this flatters the score; `--rules owasp` counts only the first",
                total.get(Sum::Tp).round()
            ))
        });
        let lost = (total.get(Sum::Findings) > 0.0 && total.get(Sum::FindingsInCases) == 0.0).then(|| {
            Notice::warning(
                "NO FINDING LANDS on a case of the key, so the score may say nothing of the scanner. A finding belongs to \
                 the case that its file is named after: check that the report is of this benchmark",
            )
        });
        lost.into_iter().chain(flattered).chain(confusion::unanswered_notice(total)).collect()
    }
}

impl Labelled<'_> {
    fn is_owasp(&self) -> bool {
        self.context.rule.name == RuleSet::Owasp
    }

    /// Why the scanner has not covered a case, for those whose files are all in languages that it doesn't declare.
    fn uncovered(&self, target: &str, entries: &[Entry], names: &CaseNames) -> HashMap<usize, Text> {
        let scanner = self.context.scanner;
        if scanner.languages.is_none() {
            return HashMap::new();
        }
        let mut files: HashMap<usize, Vec<&str>> = HashMap::new();
        match self.context.sources.get(target) {
            Some(source) => {
                let of_cases = source.files.iter().filter_map(|file| Some((names.of(&file.path)?, &*file.path)));
                of_cases.for_each(|(case, path)| files.entry(case).or_default().push(path));
            }
            None => files.extend(entries.iter().enumerate().map(|(at, entry)| (at, vec![&*entry.id]))),
        }
        files.into_iter().filter_map(|(case, files)| Some((case, confusion::not_covered(scanner, files)?))).collect()
    }

    /// Each case with each finding in it, in order, and which cases were read.
    fn place(&self, names: &CaseNames, scan: &Scan) -> (Vec<[u32; 2]>, Reading<usize>) {
        let findings = scan.findings();
        let place_part = |part: Range<usize>| {
            let (mut near, mut flagged) = (Vec::with_capacity(part.len()), Vec::new());
            let mut last: Option<(&Text, Option<usize>)> = None;
            for finding in part {
                for (nth, location) in findings[finding].locations().enumerate() {
                    let Some(path) = &location.path else { continue };
                    // Reports mostly list a file's findings together.
                    let known = last.filter(|(known, _)| *known == path);
                    let case = known.map_or_else(|| self.case_of(names, path), |(_, case)| case);
                    last = Some((path, case));
                    let Some(first) = case else { continue };
                    near.extend(names.cases_of_file(first).map(|entry| [entry as u32, finding as u32]));
                    if nth == 0 && flagged.last() != Some(&first) {
                        flagged.push(first);
                    }
                }
            }
            (near, flagged)
        };
        let (placed, mut reading) = parallel::join(
            || parallel::map(parts(findings.len()), place_part),
            || Reading::of_listed(scan, |path| self.case_of(names, path)),
        );
        let mut near = Vec::with_capacity(findings.len());
        for (in_part, flagged) in placed {
            near.extend(in_part);
            reading.add_flagged(flagged);
        }
        near.sort_unstable();
        near.dedup();
        (near, reading)
    }

    fn case_of(&self, names: &CaseNames, path: &str) -> Option<usize> {
        if self.is_owasp() { names.of_file(path) } else { names.of(path) }
    }
}

/// Splits many cases or findings into shares for threads.
fn parts(count: usize) -> impl Iterator<Item = Range<usize>> {
    const PART: usize = 4096;
    (0..count).step_by(PART).map(move |start| start..count.min(start + PART))
}

/// A key's cases, with the findings of one scan placed in them.
struct Placed<'a> {
    entries: &'a [Entry],
    findings: &'a [Finding],
    names: CaseNames<'a>,
    /// Each case with each finding in it, in order.
    near: Vec<[u32; 2]>,
    reading: Reading<usize>,
    uncovered: HashMap<usize, Text>,
    matcher: Matcher<'a>,
    key_cwes: BTreeSet<Cwe>,
}

impl Placed<'_> {
    fn judge(&self, cases: Range<usize>) -> Verdicts {
        let (entries, findings) = (self.entries, self.findings);
        let most_cited = if entries.len() > LARGE_KEY { 1 } else { usize::MAX };
        let mut reasons = Reasons::default();
        let mut verdicts = Verdicts { cases: Vec::with_capacity(cases.len()), ..Verdicts::default() };
        let ungrouped = Text::from(UNGROUPED);
        let mut near = &self.near[self.near.partition_point(|[entry, _]| (*entry as usize) < cases.start)..];
        for at in cases {
            let in_file;
            (in_file, near) = near.split_at(near.iter().take_while(|[entry, _]| *entry as usize == at).count());
            let entry = &entries[at];
            if entry.left_out {
                continue;
            }
            let in_file = in_file.iter().map(|[_, finding]| *finding as usize);
            let candidates = in_file.clone().map(|finding| Near { entry: at, finding, lines_off: 0 });
            let hits = self.matcher.hits(entries, findings, candidates);
            let group = entry.group.as_ref().unwrap_or(&ungrouped);
            let outcome = confusion::count(&mut verdicts.tally, group, entry, !hits.is_empty());
            if outcome == Outcome::Tp && hits.iter().all(|hit| is_broad(&findings[hit.finding], &self.key_cwes)) {
                verdicts.tally.total.add(Sum::TpByBroadFindings, 1.0);
            }
            let gap = if hits.is_empty() { self.gap(at) } else { None };
            let unanswered = gap.is_some();
            verdicts.tally.total.add(Sum::Unanswered, f64::from(unanswered));
            let closest = confusion::closest(&hits, findings).into_iter().take(most_cited);
            let cited: Box<[_]> = closest.map(|hit| Cited::from(&findings[hit.finding])).collect();
            let reason = gap.unwrap_or_else(|| match cited.first() {
                Some(first) => reasons.flagged(first.rule.as_ref(), &first.cwes),
                None => reasons.quiet(entry, in_file.map(|finding| &findings[finding])),
            });
            let case = Case::new(entry.id.clone(), outcome, reason);
            verdicts.cases.push(Case { unanswered, group: Some(group.clone()), findings: cited, ..case });
        }
        verdicts
    }

    /// Why the scan says nothing of this case.
    fn gap(&self, case: usize) -> Option<Text> {
        let file = self.names.first_of_file(case);
        self.uncovered.get(&file).cloned().or_else(|| self.reading.gap(&file))
    }
}

fn add_broken_sanitizers(metrics: &mut Metrics, sums: &Sums) {
    if sums.get(Sum::BrokenSanitizers) > 0.0 {
        metrics.insert(metric::BROKEN_SANITIZER_RECALL.into(), confusion::broken_sanitizer_recall(sums));
    }
}

fn is_broad(finding: &Finding, key_cwes: &BTreeSet<Cwe>) -> bool {
    finding.cwes.len() > MAX_CWES
        || finding.cwes.iter().filter(|cwe| key_cwes.contains(cwe)).count() >= MANY_OF_THE_KEYS_CWES
}

/// Reasons repeat by the thousand, so each is worded once.
#[derive(Default)]
struct Reasons {
    /// By the finding's rule and CWEs.
    flagged: HashMap<(Option<Text>, Cwes), Text>,
    /// By the CWEs named, those wanted, and whether the file has no finding.
    quiet: HashMap<(Vec<Cwe>, Cwes, bool), Text>,
}

type Cwes = Arc<[Cwe]>;

impl Reasons {
    fn flagged(&mut self, rule: Option<&Text>, cwes: &Arc<[Cwe]>) -> Text {
        let word =
            || format!("flagged by {} ({})", rule.map_or("a finding", |rule| rule), confusion::cwe_list(cwes)).into();
        self.flagged.entry((rule.cloned(), cwes.clone())).or_insert_with(word).clone()
    }

    fn quiet<'f>(&mut self, entry: &Entry, in_file: impl ExactSizeIterator<Item = &'f Finding>) -> Text {
        let is_empty = in_file.len() == 0;
        let mut named: Vec<Cwe> = in_file.flat_map(|finding| finding.cwes.iter().copied()).collect();
        named.sort_unstable();
        named.dedup();
        let word = |(named, wanted, _): &(Vec<Cwe>, Arc<[Cwe]>, bool)| match is_empty {
            true => "no finding in this file".into(),
            false => format!(
                "the findings in this file name {}, not {}",
                confusion::cwe_list(named),
                confusion::cwe_list(wanted)
            )
            .into(),
        };
        self.quiet.entry((named, entry.cwes.clone(), is_empty)).or_insert_with_key(word).clone()
    }
}
