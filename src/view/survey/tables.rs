//! A survey's tables. Unless a column says otherwise, they count the issues in scope.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::once;

use super::SurveyCard;
use super::advice::percent;
use crate::domain::metric::names::{count, metric};
use crate::domain::metric::{Metric, Unit, display_name};
use crate::domain::scorecard::{Group, ScannerScore};
use crate::domain::source::FileClass;
use crate::domain::survey::{Issue, ScannerDifference};
use crate::view::card::{cell, scanner_cell};
use crate::view::document::{Bar, Cell, Section, Table, Tone};
use crate::view::number;
use crate::view::text::counted;

const MAX_OVERLAPS: usize = 8;
const MAX_DIFFERENCES: usize = 15;

fn counted_cell(count: usize) -> Cell {
    Cell::count(count as f64)
}

/// In whole percents, since a sample of this size supports no more digits.
fn estimate_cell(metric: &Metric, range: (f64, f64)) -> Cell {
    let Some((value, (low, high))) = metric.value.zip(metric.low.zip(metric.high)) else { return Cell::metric(metric) };
    if metric.unit == Unit::Number {
        let [value, low, high] = [value, low, high].map(|issues| number::count(issues.round()));
        return Cell::number(value).aside(Some(format!("[{low}, {high}]")));
    }
    Cell { bar: Bar::of(metric, range), ..Cell::number(percent(value)).aside(number::interval(metric, 0)) }
}

/// In percentage points.
fn difference_cell(metric: &Metric) -> Cell {
    let cell = estimate_cell(metric, (-1.0, 1.0));
    let Some(value) = metric.value else { return cell };
    Cell { text: number::signed(value, 0), ..cell }
}

fn time_cell(scanner: &ScannerScore) -> Cell {
    match scanner.metrics.get(metric::SECONDS).and_then(|metric| metric.value) {
        Some(seconds @ 10.0..) => Cell::number(format!("{seconds:.0} s")),
        Some(seconds) => Cell::number(format!("{seconds:.1} s")),
        None => Cell::number(number::ABSENT),
    }
}

fn issues_in(groups: &[Group], name: &str) -> Cell {
    let group = groups.iter().find(|group| group.name == name);
    Cell::count(group.and_then(|group| group.counts.get(count::IN_SCOPE)).map_or(0.0, |issues| issues.0))
}

fn true_of(judged_true: usize, judged: usize) -> Cell {
    Cell::number(if judged == 0 { String::new() } else { format!("{judged_true} of {judged}") })
}

impl SurveyCard<'_> {
    fn is_judged(&self) -> bool {
        self.summary.sample.judged > 0
    }

    fn in_scope(&self) -> impl Iterator<Item = &Issue> {
        self.issues.iter().filter(|issue| self.summary.sample.all_files || issue.class == FileClass::Own)
    }

    pub(in crate::view) fn scanners(&self) -> Option<Section> {
        let row = |scanner: &&ScannerScore| {
            let number = |name| cell(&scanner.counts, &scanner.metrics, name);
            let aside = scanner.counts.get(count::ISSUES).zip(scanner.counts.get(count::IN_SCOPE));
            let aside = aside.map_or(Cell::number(number::ABSENT), |(all, own)| Cell::count(all.0 - own.0));
            let [findings, issues, unique] = [count::FINDINGS, count::IN_SCOPE, count::UNIQUE_IN_SCOPE].map(number);
            vec![scanner_cell(scanner), findings, aside, issues, unique, time_cell(scanner)]
        };
        let header = ["scanner", "findings", "set aside", "issues", "found by no other", "time"];
        let section = Section::of_table("Scanners", Table::new(header, self.card.scanners.iter().map(row)))?;
        let repeats = self.summary.differences.iter().filter_map(|pair| {
            let (repeats, other, issues) = pair.repetition()?;
            Some(format!("{repeats} mostly repeats {other}, which has {} of its {issues} issues.", pair.both))
        });
        Some(section.caption(Vec::from_iter(repeats.take(6)).join(" ")))
    }

    pub(in crate::view) fn estimates(&self) -> Option<Section> {
        let names = [metric::PRECISION, metric::RELATIVE_RECALL, metric::TRUE_ISSUES];
        let repeated = [metric::MEAN_RECALL, metric::PASS_ALL_K].into_iter();
        let repeated = repeated.filter(|name| self.card.scored().any(|scanner| scanner.metrics.contains_key(*name)));
        let names: Vec<&str> = names.into_iter().chain(repeated).collect();
        let row = |scanner: &ScannerScore| {
            let estimate = |name: &&str| match scanner.metrics.get(*name) {
                Some(metric) => estimate_cell(metric, (0.0, 1.0)),
                None => Cell::number(number::ABSENT),
            };
            once(scanner_cell(scanner)).chain(names.iter().map(estimate)).collect()
        };
        let rows = self.card.scored().filter(|_| self.is_judged()).map(row);
        let section = Section::of_table(
            "Estimates",
            Table::new(once("scanner").chain(names.iter().copied().map(display_name)), rows),
        )?;
        Some(section.caption(self.card.legend()))
    }

    pub(in crate::view) fn differences(&self) -> Option<Section> {
        let row = |pair: &ScannerDifference| {
            let [precision, recall] = [&pair.precision, &pair.relative_recall].map(difference_cell);
            vec![Cell::text(format!("{} minus {}", pair.b, pair.a)), precision, recall]
        };
        let rows = self.summary.differences.iter().filter(|pair| self.is_judged() && pair.precision.value.is_some());
        let table = Table::new(
            ["scanners", metric::PRECISION, metric::RELATIVE_RECALL].map(display_name),
            rows.take(MAX_DIFFERENCES).map(row),
        );
        let section = Section::of_table("Paired differences", table)?;
        Some(section.caption("In percentage points. A difference whose interval holds 0 may be chance.").minor())
    }

    pub(in crate::view) fn overlap(&self) -> Option<Section> {
        let overlaps = &self.summary.overlaps;
        let most = overlaps.first().filter(|_| self.card.scanners.len() > 1)?.issues as f64;
        let rows = overlaps.iter().take(MAX_OVERLAPS).map(|overlap| {
            let name = match &overlap.scanners[..] {
                [only] => format!("{only} alone"),
                several => several.join(" + "),
            };
            let end = 100.0 * overlap.issues as f64 / most;
            let bar = Some(Bar { zero: 0.0, low: 0.0, value: end, high: end });
            let cells = [Cell::text(name), Cell { bar, ..counted_cell(overlap.issues) }];
            cells.into_iter().chain(self.is_judged().then(|| true_of(overlap.judged_true, overlap.judged))).collect()
        });
        let header = ["reported by", "issues"].into_iter().chain(self.is_judged().then_some("judged true"));
        let section = Section::of_table("Overlap", Table::new(header, rows))?;
        let rest: usize = overlaps.iter().skip(MAX_OVERLAPS).map(|overlap| overlap.issues).sum();
        let share = percent(rest as f64 / self.summary.sample.in_scope as f64);
        Some(section.caption(if rest > 0 {
            format!("Smaller sets of scanners hold the other {share}.")
        } else {
            String::new()
        }))
    }

    pub(in crate::view) fn by_target(&self, most: usize) -> Option<Section> {
        let targets = &self.summary.targets;
        let rows = targets.iter().take(most).map(|target| (target.name.as_str(), target.in_scope));
        // A scanner that didn't scan an application is not one that found nothing there.
        let cell = |scanner: &ScannerScore, name: &str| {
            if targets.iter().any(|target| target.name == name && target.failed.contains(&scanner.profile.name)) {
                Cell::number("failed").toned(Tone::Bad)
            } else if scanner.scans.iter().any(|scan| scan.target == name && scan.findings.is_some()) {
                issues_in(&scanner.targets, name)
            } else {
                Cell::number(number::ABSENT)
            }
        };
        let section = self.breakdown("application", &Vec::from_iter(rows), cell).filter(|_| targets.len() > 1)?;
        Some(match targets.len().saturating_sub(most) {
            0 => section,
            more => {
                section.caption(format!("`sastmark report --details` shows {}.", counted(more, "more application")))
            }
        })
    }

    pub(in crate::view) fn by_family(&self) -> Option<Section> {
        let mut families: BTreeMap<&str, usize> = BTreeMap::new();
        self.in_scope().for_each(|issue| *families.entry(&issue.family).or_default() += 1);
        let mut families = Vec::from_iter(families);
        families.sort_by_key(|(_, issues)| std::cmp::Reverse(*issues));
        self.breakdown("family", &families, |scanner, name| issues_in(&scanner.groups, name))
    }

    /// `rows` are the groups' names, each with its number of issues.
    fn breakdown(
        &self,
        kind: &str,
        rows: &[(&str, usize)],
        cell: impl Fn(&ScannerScore, &str) -> Cell,
    ) -> Option<Section> {
        let rows = rows.iter().map(|(name, issues)| {
            let own = self.card.scored().map(|scanner| cell(scanner, name));
            [Cell::text(*name), counted_cell(*issues)].into_iter().chain(own).collect()
        });
        let header = [kind, "all"].into_iter().chain(self.card.scored().map(|scanner| scanner.profile.name.as_str()));
        Section::of_table(format!("Issues by {kind}"), Table::new(header, rows))
    }

    pub(in crate::view) fn rules(&self, most: usize) -> Option<Section> {
        let rows = self.summary.rules.iter().take(most).map(|rule| {
            let counts = [rule.in_scope, rule.issues - rule.in_scope].map(counted_cell);
            let judged = self.is_judged().then(|| true_of(rule.judged_true, rule.judged));
            [Cell::text(&rule.rule), Cell::text(&rule.scanner)].into_iter().chain(counts).chain(judged).collect()
        });
        let header =
            ["rule", "scanner", "issues", "set aside"].into_iter().chain(self.is_judged().then_some("judged true"));
        Section::of_table("Noisiest rules", Table::new(header, rows))
    }

    /// The issues that were judged true, and then those without a verdict.
    pub(in crate::view) fn open_issues(&self, most: usize) -> Option<Section> {
        let mut open: Vec<&Issue> = self.in_scope().filter(|it| it.verdict.is_none_or(|it| it.is_true())).collect();
        open.sort_by_key(|issue| issue.verdict.is_none());
        let rows = open.iter().take(most).map(|issue| {
            let line = issue.line.map(|line| format!(":{line}")).unwrap_or_default();
            let place = format!("{}/{}{line}", issue.target, issue.path.as_deref().unwrap_or("(no file)"));
            let rules = BTreeSet::from_iter(issue.findings.iter().filter_map(|finding| finding.rule.as_deref()));
            let verdict = issue.verdict.map_or("", |verdict| verdict.name());
            let rules = Vec::from_iter(rules).join(", ");
            [&*place, &*issue.family, verdict, &*issue.scanners.join(", "), &*rules, &*issue.id].map(Cell::text).into()
        });
        let table = Table::new(["place", "family", "verdict", "scanners", "rules", "id"], rows);
        let section = Section::of_table(format!("Issues to fix or triage ({})", open.len()), table)?;
        Some(section.caption("`sastmark report --format csv` lists every issue, and `sastmark explain` shows one."))
    }
}
