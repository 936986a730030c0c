//! Reasons to distrust the numbers, and notes: failed scans first.

use indexmap::{IndexMap, IndexSet};

use super::{Card, has_rule_tests};
use crate::domain::report::Status;
use crate::domain::scorecard::{Level, Notice, ScanSummary, ScannerScore, Scorecard};
use crate::view::document::{Block, Remark, Section, Tone};
use crate::view::text::{counted, some_of};

/// Distinct reasons that are spelled out for one scanner; the JSON has them all.
const MAX_REASONS: usize = 5;
const FAILED: &str = "failed";
const WARNING: &str = "warning";

impl Card<'_> {
    pub(in crate::view) fn remarks(&self) -> Option<Section> {
        Some(Section::new("", [self.notices(|_| true)?]))
    }

    /// Failed scans, warnings, and why the run is exploratory.
    pub(super) fn doubts(&self) -> Option<Block> {
        self.notices(|remark| remark.tone != Tone::Plain)
    }

    pub(in crate::view) fn notes(&self) -> Option<Block> {
        self.notices(|remark| remark.tone == Tone::Plain)
    }

    /// Failed scans and warnings, as lines for standard error.
    pub(in crate::view) fn warnings(&self) -> Vec<String> {
        let line = |remark: Remark| match remark.label {
            FAILED => Some(format!("warning: a scan failed or is missing: {}", remark.text)),
            WARNING => Some(format!("warning: {}", remark.text)),
            _ => None,
        };
        self.merged_remarks().into_iter().filter_map(line).collect()
    }

    fn notices(&self, is_wanted: fn(&Remark) -> bool) -> Option<Block> {
        let remarks: Vec<_> = self.merged_remarks().into_iter().filter(is_wanted).collect();
        (!remarks.is_empty()).then_some(Block::Notices(remarks))
    }

    /// Each remark once, with the names of all the scanners that it is about.
    fn merged_remarks(&self) -> Vec<Remark> {
        let mut by_text: IndexMap<_, (Remark, IndexSet<&str>)> = IndexMap::new();
        let of_run = of_run(self.result).map(|remark| (remark, None));
        let of_scanners = self.scanners.iter().flat_map(|scanner| {
            of_scanner(self.result, scanner)
                .into_iter()
                .map(move |remark| (remark, Some(scanner.profile.name.as_str())))
        });
        for (remark, name) in of_run.chain(of_scanners) {
            let entry = by_text.entry((remark.label, remark.text.clone())).or_insert((remark, IndexSet::new()));
            entry.1.extend(name);
        }
        let named = |(remark, names): (Remark, IndexSet<&str>)| {
            let who = match names.len() {
                0 => return remark,
                all @ 3.. if all == self.scanners.len() => "each scanner".to_owned(),
                _ => Vec::from_iter(names).join(", "),
            };
            Remark { text: format!("{who}: {}", remark.text), ..remark }
        };
        gravest_first(by_text.into_values().map(named))
    }
}

/// All that bears on one scanner's numbers.
pub(in crate::view) fn remarks_on(card: &Scorecard, scanner: &ScannerScore) -> Vec<Remark> {
    gravest_first(of_run(card).chain(of_scanner(card, scanner)))
}

fn gravest_first(remarks: impl Iterator<Item = Remark>) -> Vec<Remark> {
    let mut remarks: Vec<_> = remarks.collect();
    remarks.sort_by_key(|remark| (remark.tone != Tone::Bad, remark.tone != Tone::Doubtful));
    remarks
}

fn of_run(card: &Scorecard) -> impl Iterator<Item = Remark> {
    let exploratory =
        card.exploratory.iter().map(|why| Remark { label: "exploratory", tone: Tone::Doubtful, text: why.clone() });
    exploratory.chain(card.notices.iter().map(Remark::from))
}

fn of_scanner(card: &Scorecard, scanner: &ScannerScore) -> Vec<Remark> {
    let failures = by_reason(scanner, |scan| {
        let reason = || scan.reason.as_deref().unwrap_or("no reason was recorded");
        (scan.status == Status::Failed).then(reason).into_iter().collect()
    });
    let doubts = by_reason(scanner, |scan| scan.facts.warnings.iter().map(String::as_str).collect());

    let mut remarks: Vec<_> = failures.map(|text| Remark { label: FAILED, tone: Tone::Bad, text }).collect();
    remarks.extend(doubts.map(Notice::warning).map(|notice| Remark::from(&notice)));
    remarks.extend(scanner.notices.iter().chain(&setup_notices(card, scanner)).map(Remark::from));
    remarks
}

/// Each distinct reason once, with the scans that it is given for.
fn by_reason<'a>(
    scanner: &'a ScannerScore,
    reasons_of: impl Fn(&'a ScanSummary) -> Vec<&'a str>,
) -> impl Iterator<Item = String> {
    let mut scans: IndexMap<&str, Vec<String>> = IndexMap::new();
    for scan in &scanner.scans {
        let name = format!("{}/{}", scan.target, scan.repeat).trim_matches('/').to_owned();
        reasons_of(scan).into_iter().for_each(|reason| scans.entry(reason).or_default().push(name.clone()));
    }
    let others: usize = scans.values().skip(MAX_REASONS).map(Vec::len).sum();
    let spelled = scans.into_iter().take(MAX_REASONS).map(|(reason, names)| match scanner.scans.len() {
        1 => reason.to_owned(),
        all => format!("{reason} ({} of {all} scans: {})", names.len(), some_of(names, 3)),
    });
    spelled.chain((others > 0).then(|| format!("{} for other reasons, which the JSON lists", counted(others, "scan"))))
}

fn setup_notices(card: &Scorecard, scanner: &ScannerScore) -> Vec<Notice> {
    let mut notices = Vec::new();
    if !scanner.unmapped_rules.is_empty() && !has_rule_tests(card) {
        let mut rules: Vec<_> = scanner.unmapped_rules.iter().collect();
        rules.sort_by_key(|(_, findings)| std::cmp::Reverse(**findings));
        notices.push(Notice::warning(format!(
            "{} from unmapped rules, with no CWE or family: {}",
            counted(scanner.unmapped_rules.values().sum(), "finding"),
            some_of(rules.iter().map(|(rule, findings)| format!("{rule} ({findings})")), 8),
        )));
    }
    if scanner.profile.hinted {
        notices.push(Notice::note("hinted: it was told each case's family"));
    }
    if scanner.profile.network {
        notices.push(Notice::note("it had the network while it scanned"));
    }
    notices
}

impl From<&Notice> for Remark {
    fn from(notice: &Notice) -> Self {
        let (label, tone) = match notice.level {
            Level::Note => ("note", Tone::Plain),
            Level::Warning => (WARNING, Tone::Doubtful),
        };
        Self { label, tone, text: notice.message.clone() }
    }
}
