//! Which of the head's findings the base didn't have.

use foldhash::HashMap;

use crate::domain::Text;
use crate::domain::finding::Finding;
use crate::domain::source::{FileChange, Side, SourceFacts};
use crate::score::identity::Allegation;

/// Where a finding stands, in terms that both sides share: a file of the head, and a line's number or digest.
type Mark<'a> = (Option<&'a Text>, Option<u32>);

#[derive(Clone, Copy)]
enum Pass {
    /// On a line that the diff leaves alone, wherever that now is.
    Untouched,
    /// On a line of the same text in the same file.
    MovedInFile,
    /// On a line of the same text in another changed file.
    MovedAcrossFiles,
}

/// Each finding before the push cancels at most one after it, so a second copy of a flagged line is new.
pub(super) fn new_findings<'a>(
    [base, head]: [&'a [Finding]; 2],
    [before, after]: [Option<&SourceFacts>; 2],
    changes: &'a [FileChange],
) -> Vec<&'a Finding> {
    let by_old: HashMap<&Text, Renumbering> =
        changes.iter().filter_map(|it| Some((it.path(Side::Old)?, Renumbering::new(it)))).collect();
    let (mut old, mut new): (Vec<_>, Vec<_>) = (base.iter().collect(), head.iter().collect());
    for findings in [&mut old, &mut new] {
        // Among equals, the surest is the one that is left over.
        findings.sort_by(|a, b| {
            a.location
                .cmp(&b.location)
                .then(score(a).total_cmp(&score(b)))
                .then_with(|| (a.severity, &a.message).cmp(&(b.severity, &b.message)))
                .then_with(|| a.details().function.cmp(&b.details().function))
        });
    }
    for pass in [Pass::Untouched, Pass::MovedInFile, Pass::MovedAcrossFiles] {
        let mut waiting: HashMap<(Allegation, Mark), Vec<&Finding>> = HashMap::default();
        let mut unmarked = Vec::new();
        for finding in old.into_iter().rev() {
            let path = finding.location.path.as_ref();
            let change = path.and_then(|path| by_old.get(path));
            let path = change.map_or(path, |it| it.change.new.as_ref().or(path));
            let line = match change.zip(finding.location.line) {
                Some((change, line)) => change.line_after(line).map(Some),
                None => Some(finding.location.line),
            };
            match pass.mark(path, line, digest(finding, before)) {
                Some(mark) => waiting.entry((Allegation::of(finding), mark)).or_default().push(finding),
                None => unmarked.push(finding),
            }
        }
        new.retain(|finding| {
            let mark = pass.mark(finding.location.path.as_ref(), Some(finding.location.line), digest(finding, after));
            mark.and_then(|mark| waiting.get_mut(&(Allegation::of(finding), mark))?.pop()).is_none()
        });
        old = waiting.into_values().flatten().chain(unmarked).collect();
    }
    new
}

impl Pass {
    /// `line` is none where the change removed the line.
    fn mark<'a>(self, path: Option<&'a Text>, line: Option<Option<u32>>, digest: Option<u32>) -> Option<Mark<'a>> {
        match self {
            Self::Untouched => Some((path, line?)),
            Self::MovedInFile => Some((path, Some(digest?))),
            Self::MovedAcrossFiles => Some((None, Some(digest?))),
        }
    }
}

fn score(finding: &Finding) -> f64 {
    finding.details().score.unwrap_or(f64::INFINITY)
}

fn digest(finding: &Finding, facts: Option<&SourceFacts>) -> Option<u32> {
    facts?.line_digests.get(finding.location.path.as_ref()?)?.get(&finding.location.line?).copied()
}

/// How a change moves the lines of its file. Its hunks are in the order of their lines, as git gives them.
struct Renumbering<'a> {
    change: &'a FileChange,
    /// For each hunk: the lines that it and those before it add.
    shifts: Vec<i64>,
}

impl<'a> Renumbering<'a> {
    fn new(change: &'a FileChange) -> Self {
        let shifts = change.hunks.iter().scan(0, |shift, hunk| {
            *shift += i64::from(hunk.new.count) - i64::from(hunk.old.count);
            Some(*shift)
        });
        Self { change, shifts: shifts.collect() }
    }

    /// The number that a line of the base has at the head; none if the change removed or edited it.
    fn line_after(&self, line: u32) -> Option<u32> {
        self.change.new.as_ref()?;
        let passed = self.change.hunks.partition_point(|hunk| hunk.old.last() < line);
        if self.change.hunks.get(passed).is_some_and(|hunk| hunk.old.count > 0 && hunk.old.start <= line) {
            return None;
        }
        u32::try_from(i64::from(line) + passed.checked_sub(1).map_or(0, |last| self.shifts[last])).ok()
    }
}
