//! One side of a diff: what a scanner found in each target, read from a report or a run folder.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use foldhash::{HashMap, HashSet};

use super::paths;
use crate::domain::Text;
use crate::domain::annotation::Annotations;
use crate::domain::finding::{Finding, quoted_line};
use crate::domain::report::{ProblemKind, Report};
use crate::domain::scan::{Ending, ScannerEvidence, ScoringInput, Setup, StoredScan};
use crate::domain::source::SourceFacts;
use crate::domain::target::{Code, SOLE_TARGET, Target};
use crate::error::{Error, Result};
use crate::evaluate::{drop_skipped_rules, shares_of_report};
use crate::source::Sources;
use crate::store::{self, ScanId};
use crate::{keys, parallel, reports};

#[derive(Debug, Default)]
pub(crate) struct Side {
    pub(super) name: String,
    pub(super) targets: BTreeMap<String, TargetFindings>,
    /// For a run with `--annotations`, whose only target is the tests.
    pub(super) annotations: Option<Annotations>,
    pub(super) warnings: Vec<String>,
}

#[derive(Debug, Default)]
pub(super) struct TargetFindings {
    pub(super) repeats: Vec<Vec<Finding>>,
    /// Why the findings are not all there.
    pub(super) failure: Option<String>,
    /// Files that the scanner took up and did not finish.
    pub(super) unread: BTreeSet<Text>,
    /// Something that it left undone, in no file that it names.
    pub(super) general_problem: Option<String>,
    /// Every file of the code, where that is known.
    pub(super) files: Option<HashSet<Text>>,
    /// Equal on both sides only if they scanned the same code.
    pub(super) code_identity: Option<String>,
    /// Where the code came from, for links.
    pub(super) origin: Code,
}

impl Side {
    /// `source` is the code that the report is of, if the user names it.
    pub(crate) fn of_report(file: &Utf8Path, source: Option<&Target>) -> Result<Self> {
        let mut report = reports::read_with_code(file)?;
        let mut found = TargetFindings::default();
        let mut warnings = Vec::new();
        if let Some(source) = source {
            let sources = Sources::new()?;
            let exported = sources.survey(source)?;
            let root = if let Code::Folder(folder) = &source.code { Some(folder.as_str()) } else { None };
            paths::resolve(&mut report, root, &BTreeMap::new(), Some(&exported));
            let lands = |finding: &Finding| finding.location.path.as_ref().is_some_and(|path| exported.has_file(path));
            if !report.findings.is_empty() && !report.findings.iter().any(lands) {
                warnings.push(format!("no finding of {file} is in a file of --source"));
            }
            add_code(&sources, &source.code, &mut report.findings)?;
            found.files = Some(file_set(&exported));
            (found.code_identity, found.origin) = (Some(sources.identity(source)?), source.code.clone());
        } else {
            paths::resolve(&mut report, None, &BTreeMap::new(), None);
        }
        found.add_repeat(report);
        let target = source.map_or(SOLE_TARGET, |source| &source.id).to_owned();
        Ok(Self { name: file.to_string(), targets: BTreeMap::from([(target, found)]), annotations: None, warnings })
    }

    /// `scanner` may be left out for a run of one.
    pub(crate) fn of_run(folder: &Utf8Path, scanner: Option<&str>) -> Result<Self> {
        let (run, is_intact) = store::open_checked(folder)?;
        let chosen = choose_scanner(&run, scanner).map_err(|error| error.file(folder))?;
        let key = keys::of_run(&run)?;
        let mut origins: HashMap<String, Code> =
            key.answers.outline().targets().into_iter().map(|target| (target.id, target.code)).collect();
        let mut by_target: BTreeMap<&str, Vec<&StoredScan>> = BTreeMap::new();
        chosen.scans.iter().for_each(|scan| by_target.entry(&scan.target).or_default().push(scan));
        let shares = shares_of_report(&key.answers, chosen, &|file| reports::of_run(file, &run.setup, true))?;
        let read = parallel::map(by_target, |(target, scans)| {
            let (share, facts) = (shares.get(target), run.sources.get(target));
            (target.to_owned(), of_stored_scans(folder, &run.setup, chosen, &scans, share, facts))
        });
        let mut targets = BTreeMap::from_iter(read);
        for (id, found) in &mut targets {
            let pin = run.sources.get(id).and_then(|facts| facts.pin.clone());
            let pinned = pin.map(|(url, commit)| Code::Git { url, commit });
            found.origin = pinned.or_else(|| origins.remove(id)).unwrap_or_default();
        }
        let altered =
            (!is_intact).then(|| format!("a stored file changed after the run; see `sastmark verify {folder}`"));
        Ok(Self {
            name: scanner.map_or_else(|| folder.to_string(), |scanner| format!("{folder}:{scanner}")),
            targets,
            annotations: key.answers.annotations(SOLE_TARGET).cloned(),
            warnings: Vec::from_iter(altered),
        })
    }
}

impl TargetFindings {
    pub(super) fn failed(reason: String) -> Self {
        Self { failure: Some(reason), ..Self::default() }
    }

    fn add_repeat(&mut self, mut report: Report) {
        report.findings.retain(|finding| !finding.is_note);
        self.general_problem = self.general_problem.take().or(general_problem(&report));
        self.unread.extend(report.unread_files().into_iter().cloned());
        let undone = report.work.filter(|work| work.completed < work.asked);
        let undone = undone.map(|work| format!("it completed only {} of its {} questions", work.completed, work.asked));
        self.failure = self.failure.take().or(report.failure).or(undone);
        self.repeats.push(report.findings);
    }
}

pub(super) fn general_problem(report: &Report) -> Option<String> {
    let problem = report.problems.iter().find(|it| it.path.is_none() && it.kind != ProblemKind::Warning)?;
    Some(problem.message.clone())
}

/// Gives each finding the text of its line.
pub(super) fn add_code(sources: &Sources, code: &Code, findings: &mut [Finding]) -> Result<()> {
    let mut by_path: HashMap<Text, Vec<&mut Finding>> = HashMap::default();
    for finding in findings {
        if let Some(path) = finding.location.path.clone() {
            by_path.entry(path).or_default().push(finding);
        }
    }
    let paths: Vec<Text> = by_path.keys().cloned().collect();
    if paths.is_empty() {
        return Ok(());
    }
    sources.read_each(code, &paths.iter().map(|path| &**path).collect(), |path, content| {
        quote_lines(&content, by_path.remove(path).into_iter().flatten());
    })
}

pub(super) fn quote_lines<'a>(content: &[u8], findings: impl Iterator<Item = &'a mut Finding>) {
    let lines: Vec<&[u8]> = content.split(|byte| *byte == b'\n').collect();
    for finding in findings {
        if let Some(text) = finding.location.line.and_then(|line| lines.get((line as usize).checked_sub(1)?)) {
            // A minified line may be megabytes long, and hold thousands of findings.
            let start = &text.trim_ascii()[..text.trim_ascii().len().min(1024)];
            finding.details_mut().code = Some(quoted_line(&String::from_utf8_lossy(start)));
        }
    }
}

fn choose_scanner<'a>(run: &'a ScoringInput, name: Option<&str>) -> Result<&'a ScannerEvidence> {
    let found = match (name, run.scanners.as_slice()) {
        (None, [only]) => Some(only),
        (None, _) => None,
        (Some(name), all) => all.iter().find(|scanner| scanner.profile.name == name),
    };
    found.ok_or_else(|| {
        let names: Vec<&str> = run.scanners.iter().map(|scanner| scanner.profile.name.as_str()).collect();
        let cause =
            name.map_or_else(|| "it has several scanners".to_owned(), |name| format!("it has no scanner `{name}`"));
        Error::new(cause).hint(format!("write RUN:SCANNER, with one of {}", names.join(", ")))
    })
}

/// `share` is the target's part of a report of all targets.
fn of_stored_scans(
    folder: &Utf8Path,
    setup: &Setup,
    scanner: &ScannerEvidence,
    scans: &[&StoredScan],
    share: Option<&Report>,
    facts: Option<&SourceFacts>,
) -> TargetFindings {
    let mut found = TargetFindings { files: facts.map(file_set), ..TargetFindings::default() };
    for scan in scans {
        let report = match (&scan.ending, share, &scan.report) {
            (Ending::Failed(reason) | Ending::NotRun(reason), ..) => return TargetFindings::failed(reason.clone()),
            (Ending::NotCovered(_), ..) | (Ending::Finished, None, None) => Ok(Report::default()),
            (Ending::Finished, Some(share), _) => Ok(share.clone()),
            (Ending::Finished, None, Some(file)) => reports::of_run(file, setup, true),
        };
        let mut report = match report {
            Ok(report) => report,
            Err(error) => return TargetFindings::failed(format!("its report is unreadable: {}", error.cause())),
        };
        drop_skipped_rules(&mut report.findings, &scanner.profile.skip_rules);
        paths::resolve(&mut report, scan.root.as_deref(), &setup.settings.matching.paths, facts);
        facts.into_iter().for_each(|facts| add_stored_code(facts, &mut report.findings));
        found.add_repeat(report);
        let id =
            ScanId { target: scan.target.clone(), scanner: scanner.profile.name.clone(), repeat: scan.repeat.clone() };
        let execution = store::record(folder, &id).ok().flatten().and_then(|record| record.execution);
        found.code_identity = execution.map(|execution| execution.digests.code).filter(|code| !code.is_empty());
    }
    found
}

/// The run's own excerpts outrank what the report quotes, which may be only part of a line.
fn add_stored_code(facts: &SourceFacts, findings: &mut [Finding]) {
    for finding in findings {
        let (Some(path), Some(line)) = (&finding.location.path, finding.location.line) else { continue };
        if let Some((_, text)) = facts.excerpt(path, line, 0).first() {
            finding.details_mut().code = Some(quoted_line(text));
        }
    }
}

fn file_set(facts: &SourceFacts) -> HashSet<Text> {
    facts.files.iter().map(|file| file.path.clone()).collect()
}
