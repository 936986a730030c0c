//! Merges findings into issues: those of one file that share a weakness and lie close, the nearest first.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::{Member, MergedIssue, OTHER, ScannerScans, paths};
use crate::domain::Text;
use crate::domain::family::{Families, NO_FAMILY};
use crate::domain::finding::Finding;
use crate::domain::review::Claim;
use crate::domain::source::{FileClass, SourceFacts};
use crate::score::Context;

/// A scanner, and one of its scans.
type ScanIndex = (usize, usize);

/// By target, path and line.
pub(super) fn issues<'a>(scanners: &'a [ScannerScans<'a>], context: &Context) -> Vec<MergedIssue<'a>> {
    let mut by_target: BTreeMap<&str, Vec<ScanIndex>> = BTreeMap::new();
    for (scanner, own) in scanners.iter().enumerate() {
        for (at, scan) in own.scans.iter().enumerate() {
            by_target.entry(&scan.target).or_default().push((scanner, at));
        }
    }
    let mut issues = Vec::new();
    for (target, scans) in by_target {
        let source = context.sources.get(target).filter(|source| !source.files.is_empty());
        let target = Text::from(target);
        for (path, mut members) in by_file(scanners, &scans, source.is_some()) {
            // An order that neither the reports' nor the scanners' order can change.
            members.sort_unstable_by_key(|member| {
                let finding = member.finding;
                let scanner = &scanners[member.scanner].profile.name;
                (finding.location.line, scanner, member.scan, &finding.rule, &finding.cwes, &finding.message)
            });
            let class = path.as_deref().map_or(FileClass::Own, |path| FileClass::of(path, source));
            let file = File { target: &target, path, class, source, families: context.families };
            let start = issues.len();
            issues.extend(clusters(&members, context).into_iter().filter_map(|members| file.issue(members)));
            issues[start..].sort_by(|a, b| (a.claim.line, &a.claim.family).cmp(&(b.claim.line, &b.claim.family)));
        }
    }
    issues
}

/// The findings of one target's scans. With the source at hand, their paths are resolved already.
fn by_file<'a>(
    scanners: &'a [ScannerScans<'a>],
    scans: &[ScanIndex],
    are_resolved: bool,
) -> BTreeMap<Option<Text>, Vec<Member<'a>>> {
    let findings = |&(scanner, scan): &ScanIndex| scanners[scanner].scans[scan].findings();
    let paths_of = |scan: &ScanIndex| -> BTreeSet<&'a Text> {
        findings(scan).iter().filter_map(|finding| finding.location.path.as_ref()).collect()
    };
    let spellings = match are_resolved {
        true => Vec::new(),
        false => paths::common_spellings(&Vec::from_iter(scans.iter().map(paths_of))),
    };
    let mut files: HashMap<Option<Text>, Vec<Member>> = HashMap::default();
    for (at, &(scanner, scan)) in scans.iter().enumerate() {
        for finding in findings(&(scanner, scan)) {
            let spelt = |path: &Text| spellings.get(at).and_then(|own| own.get(&**path)).unwrap_or(path).clone();
            files.entry(finding.location.path.as_ref().map(spelt)).or_default().push(Member { scanner, scan, finding });
        }
    }
    files.into_iter().collect()
}

/// What a finding must share with another to join it: its families, or else its CWEs, or else its rule.
pub(super) fn weaknesses(finding: &Finding, families: &Families) -> Vec<Text> {
    let own = real_families(finding, families);
    if !own.is_empty() {
        own
    } else if !finding.cwes.is_empty() {
        finding.cwes.iter().map(|cwe| cwe.to_string().into()).collect()
    } else {
        vec![finding.rule.as_ref().map_or_else(|| OTHER.into(), |rule| format!("rule {rule}").into())]
    }
}

fn real_families(finding: &Finding, families: &Families) -> Vec<Text> {
    let mut own = families.of_finding(finding);
    own.retain(|family| &**family != NO_FAMILY);
    own
}

/// Groups one file's findings, which are in the order of their lines.
fn clusters<'a>(members: &[Member<'a>], context: &Context) -> Vec<Vec<Member<'a>>> {
    let line = |at: usize| members[at].finding.location.line;
    let mut clusters = Clusters::new(members);
    // By weakness: the first finding on each line. The others on that line join it at once.
    let mut firsts: BTreeMap<Text, Vec<usize>> = BTreeMap::new();
    for (at, member) in members.iter().enumerate() {
        for weakness in weaknesses(member.finding, context.families) {
            let firsts = firsts.entry(weakness).or_default();
            match firsts.last().filter(|first| line(**first) == line(at)) {
                Some(first) => clusters.join(*first, at),
                None => firsts.push(at),
            }
        }
    }
    let mut pairs = Vec::new();
    for firsts in firsts.values() {
        for (nth, &one) in firsts.iter().enumerate() {
            let with_distance = |&other: &usize| Some((line(other)? - line(one)?, one, other));
            let below = firsts[nth + 1..].iter().map_while(with_distance);
            pairs.extend(below.take_while(|(distance, ..)| *distance <= context.rule.lines));
        }
    }
    pairs.sort_unstable();
    for (_, one, other) in pairs {
        clusters.join(one, other);
    }
    let mut groups: Vec<Vec<Member>> = vec![Vec::new(); members.len()];
    for (at, member) in members.iter().enumerate() {
        groups[clusters.root(at)].push(*member);
    }
    groups
}

/// A union-find over findings that never puts two lines of one scan together.
struct Clusters {
    parents: Vec<usize>,
    /// At each root: the line that each scan has in the cluster.
    lines: Vec<Vec<(ScanIndex, Option<u32>)>>,
}

impl Clusters {
    fn new(members: &[Member]) -> Self {
        let line = |member: &Member| vec![((member.scanner, member.scan), member.finding.location.line)];
        Self { parents: (0..members.len()).collect(), lines: members.iter().map(line).collect() }
    }

    fn root(&mut self, mut at: usize) -> usize {
        while self.parents[at] != at {
            self.parents[at] = self.parents[self.parents[at]];
            at = self.parents[at];
        }
        at
    }

    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.root(one), self.root(other));
        let clashes = |(scan, line): &(_, _)| self.lines[other].iter().any(|own| own.0 == *scan && own.1 != *line);
        if one == other || self.lines[one].iter().any(clashes) {
            return;
        }
        self.parents[other] = one;
        for line in std::mem::take(&mut self.lines[other]) {
            if !self.lines[one].contains(&line) {
                self.lines[one].push(line);
            }
        }
    }
}

struct File<'a> {
    target: &'a Text,
    path: Option<Text>,
    class: FileClass,
    source: Option<&'a SourceFacts>,
    families: &'a Families,
}

impl File<'_> {
    /// An issue has the commonest weakness of its findings, and stands on the commonest line of those that have it.
    fn issue<'a>(&self, mut members: Vec<Member<'a>>) -> Option<MergedIssue<'a>> {
        let all: Vec<Vec<Text>> = members.iter().map(|member| weaknesses(member.finding, self.families)).collect();
        let weakness = commonest(all.iter().flatten())?.clone();
        let having = || members.iter().zip(&all).filter(|(_, own)| own.contains(&weakness)).map(|(member, _)| member);
        let line = commonest(having().map(|member| member.finding.location.line))?;
        let is_family = !real_families(having().next()?.finding, self.families).is_empty();
        let text = self.source.and_then(|source| source.line_key(self.path.as_deref()?, line?));
        let claim = Claim {
            case: self.target.clone(),
            pin: String::new(),
            family: weakness.clone(),
            path: self.path.clone(),
            line,
            text,
        };
        let scanners: BTreeSet<usize> = members.iter().map(|member| member.scanner).collect();
        members.shrink_to_fit();
        Some(MergedIssue {
            id: claim.id(),
            claim,
            family: is_family.then_some(weakness),
            class: self.class,
            members,
            scanners: scanners.into_iter().collect(),
            is_sampled: false,
            verdict: None,
            is_set_aside: false,
        })
    }
}

/// Of equally common items, the least.
fn commonest<T: Ord + Copy>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.chunk_by(|a, b| a == b).rev().max_by_key(|equal| equal.len()).map(|equal| equal[0])
}
