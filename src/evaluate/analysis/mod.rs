//! Is the ranking robust, is it better than luck, and what should be fixed or combined?
//!
//! Each answer comes from changing the findings or the rule and scoring again, so it holds for every protocol.

mod luck;
mod pairs;
mod robustness;
mod rules;

pub(super) use self::luck::extension;
use super::Evaluator;
use super::prepare::RawScans;
use crate::domain::Text;
use crate::domain::analysis::{Analysis, AnalysisMode, ScannerAnalysis};
use crate::domain::edition::corrections::corrected;
use crate::domain::finding::Finding;
use crate::domain::metric::Metrics;
use crate::domain::protocol::Layout;
use crate::domain::scorecard::{Notice, ScannerScore, Scorecard};
use crate::error::Result;
use crate::parallel;
use crate::score::rescore::{Edit, Rescorer};
use crate::score::{self, Scan};

// In cases and findings, over all scanners. Beside a run's scans a second is nothing; `score` should answer at once.
const MAX_RUN_UNASKED: usize = 50_000;
const MAX_SCORE_UNASKED: usize = 5_000;
/// Even an empty scan costs as much to score as this many findings.
const SIZE_OF_A_SCAN: usize = 10;

/// One scanner under study.
struct Subject<'a> {
    evaluator: &'a Evaluator<'a>,
    score: &'a ScannerScore,
    raw: RawScans,
    scans: Vec<Scan>,
}

pub(super) fn add(evaluator: &Evaluator, scorecard: &mut Scorecard) -> Result<()> {
    let size = scorecard.scanners.iter().map(size).sum::<usize>();
    let was_scanned = scorecard.scanners.iter().flat_map(|score| &score.scans).any(|scan| scan.facts.lane.is_some());
    let mode = evaluator.evidence.setup.analysis;
    if is_made(mode, size, was_scanned) {
        scorecard.analysis = analyse(evaluator, &scorecard.scanners)?;
    } else if mode == AnalysisMode::Auto {
        scorecard.notices.push(Notice::note(
            "This result is large, so the analyses of robustness, luck, rules and pairs are left out. `--analysis on` makes them.",
        ));
    }
    Ok(())
}

/// `size` is the cases of all scanners, and the sizes of their scans.
pub(super) fn is_made(mode: AnalysisMode, size: usize, was_scanned: bool) -> bool {
    match mode {
        AnalysisMode::Off => false,
        AnalysisMode::Auto => size <= if was_scanned { MAX_RUN_UNASKED } else { MAX_SCORE_UNASKED },
        AnalysisMode::On => true,
    }
}

pub(super) fn size_of_scan(findings: usize) -> usize {
    SIZE_OF_A_SCAN + findings
}

fn analyse(evaluator: &Evaluator, scores: &[ScannerScore]) -> Result<Option<Analysis>> {
    let mut subjects = Vec::new();
    for (scanner, score) in evaluator.evidence.scanners.iter().zip(scores) {
        if score.scans.iter().any(|scan| scan.findings.is_some()) {
            let raw = evaluator.read(scanner)?;
            let scans = evaluator.prepare(raw.clone(), evaluator.rule).scans;
            let scans =
                score::judged(&evaluator.key.answers, scans, &evaluator.context(evaluator.rule, &score.profile));
            subjects.push(Subject { evaluator, score, scans, raw });
        }
    }
    let Some(first) = subjects.first() else { return Ok(None) };
    if subjects.iter().flat_map(|subject| &subject.scans).any(Scan::says_what_was_read) {
        corrected!("analysis-unread-files");
    }
    let study = |subject: &Subject| {
        let rescorer = subject.rescorer(&[]);
        let (rules, other_rules) = rules::effects(subject, &rescorer);
        let name = subject.score.profile.name.clone();
        ScannerAnalysis {
            name,
            luck: luck::scatter(subject),
            rules,
            other_rules,
            thresholds: rules::thresholds(subject, &rescorer),
        }
    };
    Ok(Some(Analysis {
        metric: first.metric().to_owned(),
        robustness: robustness::vary(&subjects),
        scanners: parallel::map(subjects.iter(), study).collect(),
        pairs: pairs::join(&subjects),
    }))
}

fn size(score: &ScannerScore) -> usize {
    let scans = score.scans.iter().map(|scan| size_of_scan(scan.findings.unwrap_or(0)));
    score.cases.len() + scans.sum::<usize>()
}

impl Subject<'_> {
    fn layout(&self) -> Layout {
        self.evaluator.key.answers.protocol().layout_under(self.evaluator.rule)
    }

    fn metric(&self) -> &'static str {
        self.layout().headline[0]
    }

    fn value(&self, score: &ScannerScore) -> Option<f64> {
        score.metrics.get(self.metric())?.value
    }

    fn headline(&self, score: &ScannerScore) -> Metrics {
        let named = self.layout().headline.iter();
        named.filter_map(|name| Some(((*name).to_owned(), score.metrics.get(*name)?.clone()))).collect()
    }

    /// True hits, and false ones.
    fn hits(&self, score: &ScannerScore) -> (f64, f64) {
        let sum = |names: &[&str]| {
            names.iter().filter_map(|name| score.counts.get(*name)).fold(0.0, |sum, count| sum + count.0)
        };
        let layout = self.layout();
        (sum(&[layout.true_hits]), sum(layout.false_hits))
    }

    fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.scans.iter().flat_map(Scan::findings)
    }

    /// How many times scoring again is affordable: `most`, and fewer for a large run.
    fn affordable(&self, least: usize, most: usize) -> usize {
        let cases_and_findings =
            if self.evaluator.evidence.setup.analysis == AnalysisMode::On { 5_000_000 } else { 100_000 };
        (cases_and_findings / size(self.score).max(1)).clamp(least, most)
    }

    /// `destinations` has the files that each scan's findings may move to.
    fn rescorer<'b>(&'b self, destinations: &'b [&'b [Text]]) -> Rescorer<'b> {
        let context = self.evaluator.context(self.evaluator.rule, &self.score.profile);
        Rescorer::new(&self.evaluator.key.answers, &self.scans, context, destinations)
    }

    fn score_keeping(&self, rescorer: &Rescorer, keep: &dyn Fn(&Finding) -> bool) -> ScannerScore {
        let edit = |finding: &Finding| if keep(finding) { Edit::Keep } else { Edit::Remove };
        rescorer.numbers(&|scan| self.scans[scan].findings().iter().map(edit).collect())
    }
}
