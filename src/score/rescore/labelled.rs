//! Counts the verdicts of a labelled key again, without wording them.
//!
//! Paths, weaknesses and categories are numbered once, so that each further count compares no text.

use std::hash::Hash;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::{Edit, Edits};
use crate::domain::Text;
use crate::domain::entry::{Entry, TargetKey, Truth};
use crate::domain::metric::{Counts, Metrics};
use crate::domain::scorecard::{Notice, ScannerScore};
use crate::score::combine::{self, Judge, Verdicts};
use crate::score::labelled::{Labelled, UNGROUPED};
use crate::score::matcher::Matcher;
use crate::score::matcher::case_names::CaseNames;
use crate::score::tally::{Sums, Tally};
use crate::score::{Context, Scan, confusion};

pub(super) struct LabelledIndex<'a> {
    keys: &'a [TargetKey],
    scans: &'a [Scan],
    context: Context<'a>,
    /// One for each of `keys`.
    cases: Vec<CaseIndex>,
    /// One for each of `scans`. `None` if the key lacks its target.
    findings: Vec<Option<FindingIndex<'a>>>,
}

/// The cases of one target.
struct CaseIndex {
    /// The distinct pairs of category and truth.
    classes: Vec<(Text, Truth)>,
    /// By case. `None` for one that is left out.
    class: Vec<Option<usize>>,
    /// By case. Cases with the same number accept the same findings.
    weakness: Vec<u32>,
}

/// The findings of one scan.
struct FindingIndex<'a> {
    names: CaseNames<'a>,
    /// Each finding with each case that it flags from its own place.
    hits: Vec<(usize, usize)>,
    /// By finding. Findings with the same number name the same weakness.
    weakness: Vec<u32>,
    /// By destination: the first case of that file.
    destinations: Vec<Option<usize>>,
}

impl<'a> LabelledIndex<'a> {
    pub(super) fn new(keys: &'a [TargetKey], scans: &'a [Scan], context: Context<'a>, files: &[&[Text]]) -> Self {
        let matcher = Matcher::new(context.rule, context.families);
        let entries: HashMap<&str, &[Entry]> = keys.iter().map(|key| (&*key.target, &*key.entries)).collect();
        let index = |(at, scan): (usize, &Scan)| {
            let destinations = files.get(at).copied().unwrap_or_default();
            Some(FindingIndex::new(entries.get(&*scan.target)?, scan, &matcher, destinations))
        };
        let findings = scans.iter().enumerate().map(index).collect();
        Self { keys, scans, context, cases: keys.iter().map(|key| CaseIndex::new(&key.entries)).collect(), findings }
    }

    pub(super) fn numbers(&self, edits: Edits) -> ScannerScore {
        let protocol = Labelled { sheets: self.keys, context: &self.context };
        combine::combine(&Recount { index: self, protocol, edits }, self.scans)
    }

    /// By case: whether the edited findings of this scan flag it.
    fn flags(&self, target: usize, scan: &Scan, edits: Edits) -> Vec<bool> {
        let (entries, cases) = (&self.keys[target].entries, &self.cases[target]);
        let mut is_flagged = vec![false; entries.len()];
        // A target without a scan is judged on an empty one, which is not among ours.
        let Some(at) = self.scans.element_offset(scan) else { return is_flagged };
        let Some(findings) = &self.findings[at] else { return is_flagged };
        let edits = edits(at);
        for &(finding, case) in &findings.hits {
            is_flagged[case] |= matches!(edits[finding], Edit::Keep);
        }
        let matcher = Matcher::new(self.context.rule, self.context.families);
        let mut agreements: HashMap<(u32, u32), bool> = HashMap::default();
        for (finding, edit) in edits.into_iter().enumerate() {
            let Edit::Move { file, .. } = edit else { continue };
            let Some(first) = findings.destinations[file] else { continue };
            for case in findings.names.cases_of_file(first) {
                let agrees = || matcher.weakness_off(&entries[case], &scan.findings()[finding]).is_some();
                let weaknesses = (cases.weakness[case], findings.weakness[finding]);
                is_flagged[case] |= *agreements.entry(weaknesses).or_insert_with(agrees);
            }
        }
        is_flagged
    }
}

impl CaseIndex {
    fn new(entries: &[Entry]) -> Self {
        let mut classes: IndexSet<(&str, Truth), foldhash::fast::RandomState> = IndexSet::default();
        let mut class = Vec::with_capacity(entries.len());
        for entry in entries {
            let group = entry.group.as_deref().unwrap_or(UNGROUPED);
            class.push((!entry.left_out).then(|| classes.insert_full((group, entry.truth)).0));
        }
        Self {
            classes: classes.into_iter().map(|(group, truth)| (group.into(), truth)).collect(),
            class,
            weakness: number_distinct(entries.iter().map(|entry| (&entry.rule, &entry.cwes, &entry.family))),
        }
    }

    fn tally(&self, is_flagged: &[bool]) -> Tally {
        let mut sizes = vec![[0_u32; 2]; self.classes.len()];
        for (class, is_flagged) in self.class.iter().zip(is_flagged) {
            if let Some(class) = class {
                sizes[*class][usize::from(*is_flagged)] += 1;
            }
        }
        let mut tally = Tally::default();
        for ((group, truth), [quiet, flagged]) in self.classes.iter().zip(sizes) {
            confusion::count_many(&mut tally, group, *truth, false, quiet.into());
            confusion::count_many(&mut tally, group, *truth, true, flagged.into());
        }
        tally
    }
}

impl<'a> FindingIndex<'a> {
    fn new(entries: &'a [Entry], scan: &Scan, matcher: &Matcher, destinations: &[Text]) -> Self {
        let names = CaseNames::new(entries).among(scan.report.iter().flat_map(|report| report.paths()));
        let mut hits = Vec::new();
        for (at, finding) in scan.findings().iter().enumerate() {
            let files = finding.locations().filter_map(|location| names.of(location.path.as_ref()?));
            let cases = files.flat_map(|first| names.cases_of_file(first));
            let flagged = cases.filter(|case| matcher.weakness_off(&entries[*case], finding).is_some());
            hits.extend(flagged.map(|case| (at, case)));
        }
        let weaknesses = scan.findings().iter().map(|it| (&it.rule, &it.cwes, &it.details().family));
        let destinations = destinations.iter().map(|path| names.of(path)).collect();
        Self { names, hits, weakness: number_distinct(weaknesses), destinations }
    }
}

/// A number for each value, which equal values share.
fn number_distinct<T: Hash + Eq>(values: impl Iterator<Item = T>) -> Vec<u32> {
    let mut distinct: IndexSet<T, foldhash::fast::RandomState> = IndexSet::default();
    values.map(|value| distinct.insert_full(value).0 as u32).collect()
}

/// The protocol's own measures, on counts from the index.
struct Recount<'a> {
    index: &'a LabelledIndex<'a>,
    protocol: Labelled<'a>,
    edits: Edits<'a>,
}

impl Judge for Recount<'_> {
    fn targets(&self) -> Vec<&str> {
        self.protocol.targets()
    }

    fn judge(&self, target: usize, scan: &Scan) -> Verdicts {
        let is_flagged = self.index.flags(target, scan, self.edits);
        Verdicts { tally: self.index.cases[target].tally(&is_flagged), ..Verdicts::default() }
    }

    fn measure(&self, tally: &Tally) -> (Counts, Metrics) {
        self.protocol.measure(tally)
    }

    /// No analysis reads a category's numbers.
    fn measure_group(&self, _: &Sums) -> (Counts, Metrics) {
        Default::default()
    }

    fn notices(&self, _: &Sums) -> Vec<Notice> {
        Vec::new()
    }
}
