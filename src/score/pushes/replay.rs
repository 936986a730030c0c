//! What a scanner said of one push, whether it was given the push itself or its two sides.

use foldhash::HashMap;

use super::novelty;
use crate::domain::edition::corrections::corrected;
use crate::domain::finding::Finding;
use crate::domain::pool::Push;
use crate::domain::report::{Report, ScanProblem};
use crate::domain::scan::Ending;
use crate::domain::source::{ChangeIndex, Side, SourceFacts};
use crate::domain::{Text, languages};
use crate::score::confusion::Reading;
use crate::score::{Context, Scan};

/// One repeat: a scan for each target.
#[derive(Default)]
pub(super) struct Scans<'a>(HashMap<&'a str, &'a Scan>);

pub(super) struct Replayed<'a> {
    /// `NotCovered` also where the scan finished without reading what changed.
    pub(super) ending: Ending,
    /// Of the hook, or of the head.
    pub(super) report: Option<&'a Report>,
    /// What the pusher would be shown.
    pub(super) findings: Vec<&'a Finding>,
    /// For a whole-tree scanner: how many more the head has.
    pub(super) old: Option<usize>,
}

impl<'a> Scans<'a> {
    /// The first repeat, which the protocol's own rates rest on.
    pub(super) fn new(scans: &'a [Scan]) -> Self {
        Self::by_repeat(scans).into_iter().next().unwrap_or_default()
    }

    /// The nth holds each target's nth scan.
    pub(super) fn by_repeat(scans: &'a [Scan]) -> Vec<Self> {
        let mut ordered: Vec<&Scan> = scans.iter().collect();
        ordered.sort_by_key(|scan| (scan.repeat.len(), &scan.repeat));
        let (mut repeats, mut seen): (Vec<Self>, HashMap<&str, usize>) = Default::default();
        for scan in ordered {
            let earlier = seen.entry(&scan.target).or_default();
            if *earlier == repeats.len() {
                repeats.push(Self::default());
            }
            repeats[*earlier].0.insert(&scan.target, scan);
            *earlier += 1;
        }
        repeats
    }

    /// All that was reported of the code after a push, new or not.
    pub(super) fn reported(&self, push: &Push) -> &'a [Finding] {
        self.0.get(&*push.id).or_else(|| self.0.get(push.head().as_str())).map_or(&[], |scan| scan.findings())
    }

    pub(super) fn replay(&self, push: &Push, context: &Context<'a>) -> Replayed<'a> {
        let found = |target: &str| self.0.get(target).copied();
        let lacking = |ending| Replayed { ending, report: None, findings: Vec::new(), old: None };
        let (scan, new) = match (found(&push.id), found(&push.base()), found(&push.head())) {
            (Some(hook), ..) => (hook, lack(hook, "").map_or_else(|| Ok(hook.findings().iter().collect()), Err)),
            (None, Some(base), Some(head)) => (head, between(base, head, context)),
            _ => return lacking(Ending::NotRun("there is no report of this change".into())),
        };
        let findings: Vec<&Finding> = match new {
            Ok(findings) => findings,
            Err(ending) => return lacking(ending),
        };
        Replayed {
            ending: gap(push, scan, context).map_or(Ending::Finished, Ending::NotCovered),
            report: scan.report.as_ref(),
            old: (*scan.target != *push.id).then(|| scan.findings().len() - findings.len()),
            findings,
        }
    }
}

impl Replayed<'_> {
    /// A whole-tree scanner's trouble with files that the push leaves alone is not the push's.
    pub(super) fn skipped(&self, push: &Push) -> Vec<String> {
        let is_changed = |path: &Text| push.files.iter().any(|file| file.path == *path);
        let is_own = |problem: &&ScanProblem| self.old.is_none() || problem.path.as_ref().is_none_or(is_changed);
        let in_words = |problem: &ScanProblem| match &problem.path {
            Some(path) => format!("{path}: {}", problem.message),
            None => problem.message.clone(),
        };
        let mut skipped: Vec<_> = self.report.iter().flat_map(|it| &it.problems).filter(is_own).map(in_words).collect();
        skipped.sort_unstable();
        skipped
    }
}

/// The facts of the code after a push, from whichever of its targets has them.
pub(super) fn head_facts<'a>(push: &Push, context: &Context<'a>) -> Option<&'a SourceFacts> {
    let stored = [context.sources.get(&*push.id), context.sources.get(&push.head())];
    stored.into_iter().flatten().filter(|facts| facts.failure.is_none()).max_by_key(|facts| facts.changes.is_some())
}

fn lack(scan: &Scan, side: &str) -> Option<Ending> {
    match &scan.ending {
        Ending::Finished if scan.report.is_some() => None,
        Ending::Finished => Some(Ending::Failed(format!("{side}it left no report"))),
        Ending::Failed(why) => Some(Ending::Failed(format!("{side}{why}"))),
        Ending::NotRun(why) => Some(Ending::NotRun(format!("{side}{why}"))),
        Ending::NotCovered(_) => Some(scan.ending.clone()),
    }
}

/// Against a base that failed, every finding would be new. One with nothing to read truly has no finding.
fn between<'a>(base: &'a Scan, head: &'a Scan, context: &Context<'a>) -> Result<Vec<&'a Finding>, Ending> {
    let at_base = lack(base, "at the base, ").filter(|ending| !matches!(ending, Ending::NotCovered(_)));
    lack(head, "at the head, ").or(at_base).map_or(Ok(()), Err)?;
    let facts = [base, head].map(|scan| context.sources.get(&scan.target));
    if let Some(why) = facts.iter().flatten().find_map(|facts| facts.failure.as_ref()) {
        return Err(Ending::Failed(format!("its code could not be read: {why}")));
    }
    let changes = match facts[1].and_then(|facts| facts.changes.as_deref()) {
        Some(changes) => changes,
        None if head.findings().is_empty() => &[],
        None => return Err(Ending::NotRun("the run stopped before its diff was stored; --resume stores it".into())),
    };
    let mut new = novelty::new_findings([base.findings(), head.findings()], facts, changes);
    // In a file that the base's scan gave up on, only the change itself shows that a finding is new.
    let unread = base.report.as_ref().map(Report::unread_files).unwrap_or_default();
    let changed = ChangeIndex::new(if unread.is_empty() { &[] } else { changes }, Side::New);
    new.retain(|finding| {
        let Some(path) = &finding.location.path else { return true };
        let at_base = changed.of(path).map_or(Some(path), |change| change.old.as_ref());
        let distance = || changed.distance(path, finding.location.line?);
        at_base.is_none_or(|old| !unread.contains(old)) || distance().is_some_and(|it| it <= context.rule.lines)
    });
    Ok(new)
}

/// Why the scanner could not analyse the change. For a vulnerable one, the labelled file decides.
fn gap(push: &Push, scan: &Scan, context: &Context) -> Option<String> {
    let is_code = |path: &&Text| languages::of_file(path).is_some();
    let labelled = push.flaw.as_ref().and_then(|flaw| flaw.path.as_ref()).filter(is_code);
    let mut files: Vec<&Text> = labelled.map_or_else(|| push.files.iter().map(|it| &it.path).collect(), |it| vec![it]);
    let facts = head_facts(push, context);
    if files.is_empty() {
        let changes = facts.iter().flat_map(|facts| facts.changes.iter().flatten());
        files.extend(changes.filter_map(|change| change.new.as_ref().or(change.old.as_ref())));
    }
    if files.iter().any(is_code) {
        files.retain(is_code);
    }
    let first = *files.first()?;
    if let Some(read) = context.scanner.languages.as_ref().filter(|all| all.iter().all(|it| languages::is_known(it))) {
        let is_declared = |path: &&Text| languages::of_file(path).is_some_and(|language| read.contains(language));
        let is_cpp_header = |path: &&Text| read.contains("cpp") && languages::is_c_header(path);
        if files.iter().any(|path| is_cpp_header(path) && !is_declared(path)) {
            corrected!("cpp-headers");
        }
        files.retain(|path| is_declared(path) || is_cpp_header(path));
        if files.is_empty() {
            return Some(match languages::of_file(first) {
                Some(language) => format!("the scanner does not read {language}"),
                None => format!("no changed file is in the scanner's languages, such as {first}"),
            });
        }
    }
    // A second step reads only what its candidates point to.
    if context.scanner.second_step {
        return None;
    }
    let reading = Reading::new(scan, Some);
    let is_deleted = |path: &Text| is_code(&path) && facts.is_some_and(|facts| !facts.has_file(path));
    let gaps = files.iter().map(|path| Some(format!("{path}: {}", reading.gap(path).filter(|_| !is_deleted(path))?)));
    gaps.collect::<Option<Vec<_>>>()?.into_iter().next()
}
