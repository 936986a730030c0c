//! The facts that a pool's verdicts need: each diff, the flagged lines' digests and the labelled file's functions.

use std::collections::{BTreeMap, BTreeSet};

use sha2::{Digest, Sha256};

use super::{Targets, in_brief};
use crate::domain::Text;
use crate::domain::key::Key;
use crate::domain::pool::{Pool, Push};
use crate::domain::rule::Rule;
use crate::domain::scan::{Ending, ScoringInput};
use crate::domain::source::{FileChange, Side, SourceFacts};
use crate::domain::target::Target;
use crate::error::Result;
use crate::evaluate::Evaluator;
use crate::parallel;
use crate::run::facts::{Needs, add_code};
use crate::run::privacy::redact_files;
use crate::source::Sources;

const CONTEXT: u32 = 3;
const MAX_LABELLED_LINES: usize = 80;

/// By file: the lines that findings of any scanner and severity are on.
pub(super) type Flagged = BTreeMap<Text, BTreeSet<u32>>;

pub(super) fn complete(
    sources: &Sources,
    pool: &Pool,
    key: &Key,
    targets: &Targets,
    evidence: &mut ScoringInput,
) -> Result<()> {
    let scans = evidence.scanners.iter().flat_map(|scanner| &scanner.scans);
    let reported = scans.filter(|scan| scan.ending == Ending::Finished && scan.report.is_some());
    let unlisted: BTreeSet<&str> =
        reported.map(|it| &*it.target).filter(|id| !evidence.sources.contains_key(*id)).collect();
    let listed: Vec<_> = parallel::map(unlisted, |id| Some(survey(sources, targets.get(id)?))).flatten().collect();
    evidence.sources.extend(listed);

    let flagged = flagged(&Evaluator::new(evidence, key.clone())?)?;
    let of_push = |push: &Push| -> Vec<(String, SourceFacts)> {
        let sides = [(push.base(), Side::Old), (push.head(), Side::New), (push.id.to_string(), Side::New)];
        let stored = |(id, side): &(String, Side)| Some((*targets.get(id.as_str())?, *side, evidence.sources.get(id)?));
        let own: Vec<_> = sides.iter().filter_map(stored).filter(|(.., facts)| facts.failure.is_none()).collect();
        let [base, head] = [&sides[0].0, &sides[1].0].map(|id| targets.get(id.as_str()));
        let Some((base, head)) = base.zip(head).filter(|_| !own.is_empty()) else { return Vec::new() };
        let changes = sources.diff(&base.code, &head.code);
        let completed = |(target, side, stored): (&Target, Side, &SourceFacts)| {
            let mut facts = SourceFacts { files: stored.files.clone(), ..SourceFacts::default() };
            let wanted = Wanted { push, target, side, flagged: flagged.get(&target.id) };
            let added = changes.clone().and_then(|changes| wanted.add(sources, changes, &mut facts));
            facts.failure = added.err().map(|error| target.redacted(&in_brief(&error)));
            (target.id.clone(), facts)
        };
        own.into_iter().map(completed).collect()
    };
    let pushes: Vec<_> = pool.pushes().map(|(_, push)| push).collect();
    let completed: Vec<_> = parallel::map(pushes, of_push).flatten().collect();
    evidence.sources.extend(completed);
    Ok(())
}

fn survey(sources: &Sources, target: &Target) -> (String, SourceFacts) {
    let failed = |error| SourceFacts { failure: Some(target.redacted(&in_brief(&error))), ..SourceFacts::default() };
    let mut facts = sources.survey(target).unwrap_or_else(failed);
    target.redactor.iter().for_each(|redactor| redact_files(redactor, &mut facts));
    (target.id.clone(), facts)
}

pub(super) fn flagged(evaluator: &Evaluator) -> Result<BTreeMap<String, Flagged>> {
    let mut flagged: BTreeMap<String, Flagged> = BTreeMap::new();
    for scanner in &evaluator.evidence.scanners {
        let prepared = evaluator.prepare(evaluator.read(scanner)?, Rule { min_severity: None, ..evaluator.rule });
        for (scan, shadows) in prepared.scans.iter().zip(&prepared.shadows) {
            let files = flagged.entry(scan.target.clone()).or_default();
            for place in scan.findings().iter().chain(shadows).map(|finding| &finding.location) {
                place.path.iter().for_each(|path| files.entry(path.clone()).or_default().extend(place.line));
            }
        }
    }
    Ok(flagged)
}

struct Wanted<'a> {
    push: &'a Push,
    target: &'a Target,
    side: Side,
    flagged: Option<&'a Flagged>,
}

impl Wanted<'_> {
    fn add(&self, sources: &Sources, mut changes: Vec<FileChange>, facts: &mut SourceFacts) -> Result<()> {
        let redacted = |path: &str| Text::from(self.target.redacted(path));
        let lines_of = |path: &Text| self.flagged.and_then(|files| files.get(path));
        let flaw = self.push.flaw.as_ref().filter(|_| self.side == Side::New);
        let labelled = flaw.and_then(|flaw| flaw.path.as_ref());
        let changed = changes.iter().filter_map(|change| change.path(self.side)).map(|path| (&**path, redacted(path)));
        // Each file's path in the code, and in the run.
        let mut files: BTreeMap<&str, Text> = changed.chain(labelled.map(|path| (&**path, path.clone()))).collect();
        files.retain(|_, path| facts.has_file(path) && (lines_of(path).is_some() || labelled == Some(path)));

        if self.target.redactor.is_none() && self.side == Side::New {
            let of_the_key = self.push.labelled_lines().into_iter().flat_map(|(path, ranges)| {
                let lines = ranges.iter().flat_map(|[first, last]| *first..=*last).take(MAX_LABELLED_LINES);
                lines.map(move |line| (0, path.clone(), line))
            });
            let found =
                files.values().flat_map(|path| lines_of(path).into_iter().flatten().map(|it| (1, path.clone(), *it)));
            let needs = Needs { lines: of_the_key.chain(found).collect(), context: CONTEXT, ..Needs::default() };
            add_code(sources, &self.target.code, &needs, facts)?;
        }
        if !files.is_empty() {
            sources.read_each(&self.target.code, &files.keys().copied().collect(), |real, content| {
                let path = &files[real];
                if flaw.is_some() && labelled.is_none_or(|labelled| labelled == path) {
                    let mut functions = sources.functions(real, &content);
                    functions.iter_mut().flatten().for_each(|function| function.name = redacted(&function.name));
                    facts.functions.insert(path.clone(), functions);
                }
                facts.line_digests.extend(lines_of(path).map(|lines| (path.clone(), digests(&content, lines))));
            })?;
        }
        let paths = changes.iter_mut().flat_map(|change| [&mut change.old, &mut change.new]).flatten();
        paths.for_each(|path| *path = redacted(path));
        facts.changes = Some(changes).filter(|_| self.side == Side::New);
        Ok(())
    }
}

/// White space is left out, so that a line that was only indented is the same line.
fn digests(content: &[u8], wanted: &BTreeSet<u32>) -> BTreeMap<u32, u32> {
    let digest = |line: &[u8]| {
        let bytes = Sha256::digest(Vec::from_iter(line.iter().copied().filter(|byte| !byte.is_ascii_whitespace())));
        u32::from_be_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])
    };
    let lines = (1..).zip(content.split(|byte| *byte == b'\n')).filter(|(number, _)| wanted.contains(number));
    lines.map(|(number, line)| (number, digest(line))).collect()
}
