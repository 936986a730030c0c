//! What the protocols with a confusion matrix share: outcomes, cited findings and unread files.

use foldhash::{HashSet, HashSetExt};

use super::Scan;
use super::matcher::Hit;
use super::tally::{Sum, Sums, Tally};
use crate::domain::Text;
use crate::domain::cwe::Cwe;
use crate::domain::edition::corrections::corrected;
use crate::domain::entry::{Entry, Truth};
use crate::domain::finding::Finding;
use crate::domain::languages;
use crate::domain::metric::Metric;
use crate::domain::metric::names::count;
use crate::domain::protocol::Outcome;
use crate::domain::scan::ScannerProfile;
use crate::domain::scorecard::{Cited, Notice};
use crate::domain::words::counted_as;
use crate::stats::interval::proportion;

pub(super) const CELLS: [(&str, Sum); 4] =
    [(count::TP, Sum::Tp), (count::FP, Sum::Fp), (count::FN, Sum::Fn), (count::TN, Sum::Tn)];

/// A verdict quotes no more findings than this; `explain` shows them all.
const MAX_CITED: usize = 3;

/// Counts an entry into its cell, and returns the cell.
pub(super) fn count(tally: &mut Tally, group: &Text, entry: &Entry, flagged: bool) -> Outcome {
    count_many(tally, group, entry.truth, flagged, 1.0)
}

pub(super) fn count_many(tally: &mut Tally, group: &Text, truth: Truth, flagged: bool, entries: f64) -> Outcome {
    let (outcome, cell) = match (truth.is_vulnerable(), flagged) {
        (true, true) => (Outcome::Tp, Sum::Tp),
        (true, false) => (Outcome::Fn, Sum::Fn),
        (false, true) => (Outcome::Fp, Sum::Fp),
        (false, false) => (Outcome::Tn, Sum::Tn),
    };
    tally.add(group, cell, entries);
    if truth == Truth::BrokenSanitizer {
        tally.add(group, Sum::BrokenSanitizers, entries);
        tally.add(group, Sum::BrokenSanitizersFound, if flagged { entries } else { 0.0 });
    }
    outcome
}

/// True positives, and all vulnerable cases.
pub(super) fn positives(sums: &Sums) -> (f64, f64) {
    (sums.get(Sum::Tp), sums.get(Sum::Tp) + sums.get(Sum::Fn))
}

/// False positives, and those with the true negatives.
pub(super) fn negatives(sums: &Sums) -> (f64, f64) {
    (sums.get(Sum::Fp), sums.get(Sum::Fp) + sums.get(Sum::Tn))
}

pub(super) fn precision(sums: &Sums) -> Metric {
    proportion(sums.get(Sum::Tp), sums.get(Sum::Tp) + sums.get(Sum::Fp))
}

pub(super) fn broken_sanitizer_recall(sums: &Sums) -> Metric {
    proportion(sums.get(Sum::BrokenSanitizersFound), sums.get(Sum::BrokenSanitizers))
}

pub(super) fn cite(hits: &[Hit], findings: &[Finding]) -> Box<[Cited]> {
    closest(hits, findings).iter().map(|hit| Cited::from(&findings[hit.finding])).collect()
}

/// The hits that a verdict quotes, in an order that the report's own can't change.
pub(super) fn closest(hits: &[Hit], findings: &[Finding]) -> Vec<Hit> {
    let mut closest = hits.to_vec();
    closest.sort_unstable_by_key(|hit| {
        let finding = &findings[hit.finding];
        let rest = (&finding.cwes, finding.severity, &finding.details().family);
        (hit.weakness_off, hit.lines_off, &finding.location, &finding.rule, &finding.message, rest)
    });
    closest.truncate(MAX_CITED);
    closest.shrink_to_fit();
    closest
}

pub(super) fn cwe_list(cwes: &[Cwe]) -> String {
    const MAX_LISTED: usize = 4;
    let listed: Vec<String> = cwes.iter().take(MAX_LISTED).map(Cwe::to_string).collect();
    match cwes.len() {
        0 => "no CWE".to_owned(),
        1..=MAX_LISTED => listed.join(", "),
        all => format!("{} and {} more", listed.join(", "), all - MAX_LISTED),
    }
}

/// Which of a key's files or cases a scan read.
pub(super) struct Reading<T> {
    absence: Option<Text>,
    unread: HashSet<T>,
    taken_up: Option<HashSet<T>>,
}

impl<T: std::hash::Hash + Eq> Reading<T> {
    /// `name` turns a reported path into what the key calls it.
    pub(super) fn new<'a>(scan: &'a Scan, name: impl Fn(&'a Text) -> Option<T>) -> Self {
        let mut reading = Self::of_listed(scan, &name);
        reading.add_flagged(scan.findings().iter().filter_map(|finding| name(finding.location.path.as_ref()?)));
        reading
    }

    /// From the report's lists of files alone. [`Self::add_flagged`] completes it.
    pub(super) fn of_listed<'a>(scan: &'a Scan, name: impl Fn(&'a Text) -> Option<T>) -> Self {
        let Some(report) = &scan.report else {
            return Self { absence: Some(scan.absence()), unread: HashSet::default(), taken_up: None };
        };
        let named = |files: &'a Vec<Text>| {
            let mut names = HashSet::with_capacity(files.len());
            names.extend(files.iter().filter_map(&name));
            names
        };
        Self {
            absence: None,
            unread: report.unread_files().into_iter().filter_map(&name).collect(),
            taken_up: report.files.as_ref().map(named),
        }
    }

    /// A finding shows that its file was read, whether or not the report lists it.
    pub(super) fn add_flagged(&mut self, files: impl IntoIterator<Item = T>) {
        if let Some(taken_up) = &mut self.taken_up {
            taken_up.extend(files);
        }
    }

    /// Why the scan says nothing of it; `None` if it was read, or may have been.
    pub(super) fn gap(&self, item: &T) -> Option<Text> {
        if self.unread.contains(item) {
            Some("the scanner could not read this file".into())
        } else if self.taken_up.as_ref().is_some_and(|taken_up| !taken_up.contains(item)) {
            Some("this file is not among those that the scanner read".into())
        } else {
            self.absence.clone()
        }
    }
}

/// The reason for a case whose code is all in languages that the scanner doesn't declare. It stays in every rate.
pub(super) fn not_covered<'a>(scanner: &ScannerProfile, files: impl IntoIterator<Item = &'a str>) -> Option<Text> {
    let declared = scanner.languages.as_ref()?;
    let written_in: Vec<&str> = files.into_iter().filter_map(languages::of_file).collect();
    // A header may be of either.
    let is_declared = |language: &&str| declared.contains(*language) || *language == "c" && declared.contains("cpp");
    let language = written_in.first().filter(|_| !written_in.iter().any(is_declared))?;
    corrected!("undeclared-languages");
    Some(format!("not covered: the scanner doesn't declare {language}").into())
}

pub(super) fn unanswered_notice(total: &Sums) -> Option<Notice> {
    let unanswered = total.get(Sum::Unanswered).round();
    (unanswered > 0.0).then(|| {
        Notice::warning(format!(
            "{} unanswered. Such a case lies in a file that the scanner did not read or does not cover, and counts as not flagged", counted_as(unanswered as usize, "case is", "cases are")
        ))
    })
}
