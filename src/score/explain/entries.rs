//! What `explain` shows in the protocols whose entries are cases or lines in files.

use indexmap::IndexMap;

use super::{MatchTrace, repeats, weakness};
use crate::domain::entry::{Entry, Truth};
use crate::domain::explanation::{Condition, Examined};
use crate::domain::finding::{Finding, Location};
use crate::domain::rule::RuleSet;
use crate::domain::scorecard::Cited;
use crate::domain::words::counted;
use crate::score::matcher::Matcher;
use crate::score::matcher::case_names::CaseNames;
use crate::score::matcher::lines::{LineIndex, lines_off};
use crate::score::{Context, Scan, owasp};

/// One entry among those of its target.
pub(super) struct Placed<'a> {
    pub(super) target: &'a str,
    pub(super) entries: &'a [Entry],
    pub(super) at: usize,
}

impl Placed<'_> {
    pub(super) fn by_case_name(&self, scans: &[Scan], context: &Context) -> MatchTrace {
        let reports = repeats(scans, self.target).into_iter().filter_map(|(_, scan)| scan.report.as_ref());
        let paths = reports.flat_map(|report| report.paths());
        let (names, matcher) =
            (CaseNames::new(self.entries).among(paths), Matcher::new(context.rule, context.families));
        let is_owasp = context.rule.name == RuleSet::Owasp;
        let is_own = |path: &str| {
            Some(names.first_of_file(self.at)) == if is_owasp { names.of_file(path) } else { names.of(path) }
        };
        let mut trace = self.without_findings();
        let files = context.sources.get(self.target).into_iter().flat_map(|source| &source.files);
        trace.sites = files
            .filter(|file| is_own(&file.path))
            .map(|file| Location { path: Some(file.path.clone()), ..Location::default() })
            .collect();
        for (label, scan) in repeats(scans, self.target) {
            let entries = if is_owasp { owasp::widen(self.entries, scan) } else { self.entries.into() };
            let in_case =
                |finding: &&Finding| finding.locations().any(|place| place.path.as_deref().is_some_and(is_own));
            trace.findings.extend(scan.findings().iter().filter(in_case).map(|finding| Examined {
                scan: label.clone(),
                finding: Cited::from(finding),
                conditions: vec![
                    Condition::new("place", true, "in the case's file"),
                    weakness(&matcher, &entries[self.at], finding),
                ],
            }));
        }
        trace.findings.sort_by_key(|examined| (!examined.counts(), examined.finding.clone()));
        trace
    }

    pub(super) fn by_lines(&self, scans: &[Scan], matcher: &Matcher) -> MatchTrace {
        let entry = &self.entries[self.at];
        let mut ranked = Vec::new();
        for (label, scan) in repeats(scans, self.target) {
            let findings = scan.findings();
            let pairs = matcher.pair_by_lines(self.entries, findings);
            let near = LineIndex::new(findings.iter()).near(matcher, self.at, entry);
            for (at, finding) in findings.iter().enumerate() {
                let is_near = near.binary_search_by_key(&at, |near| near.finding).is_ok();
                let Some(off) = distance(entry, finding).or(is_near.then_some(Some(0))) else { continue };
                let place = match off {
                    None => "in the file, with no line".to_owned(),
                    Some(0) => "at the entry's place".to_owned(),
                    Some(off) => {
                        format!("{} away; the match rule allows {}", counted(off as usize, "line"), matcher.rule.lines)
                    }
                };
                let mut conditions = vec![Condition::new("place", is_near, place), weakness(matcher, entry, finding)];
                if conditions.iter().all(|condition| condition.met) {
                    let served =
                        (0..self.entries.len()).find(|entry| pairs.of(*entry).iter().any(|hit| hit.finding == at));
                    conditions.push(self.pairing(served));
                }
                let examined = Examined { scan: label.clone(), finding: Cited::from(finding), conditions };
                ranked.push(((!examined.counts(), off.unwrap_or(u32::MAX), examined.finding.clone()), examined));
            }
        }
        ranked.sort_by(|(a, _), (b, _)| a.cmp(b));
        MatchTrace { findings: ranked.into_iter().map(|(_, examined)| examined).collect(), ..self.without_findings() }
    }

    fn pairing(&self, served: Option<usize>) -> Condition {
        let detail = match served {
            Some(entry) if entry == self.at => "it serves this entry".to_owned(),
            Some(other) => format!("it serves `{}`, and a finding serves only one entry", self.entries[other].id),
            None => "a duplicate: another finding serves this entry, or the one on whose lines it lies".to_owned(),
        };
        Condition::new("pairing", served == Some(self.at), detail)
    }

    fn without_findings(&self) -> MatchTrace {
        let entry = &self.entries[self.at];
        let truth = match entry.truth {
            Truth::Vulnerable => "vulnerable",
            Truth::BrokenSanitizer => "vulnerable, behind a broken sanitizer",
            Truth::Safe => "safe",
        };
        let site = |site: &Location| match site.end_line.filter(|end| Some(*end) > site.line) {
            Some(end) => format!("{site}-{end}"),
            None => site.to_string(),
        };
        let mut facts = IndexMap::from([
            ("truth", truth.to_owned()),
            ("place", entry.sites.iter().map(site).collect::<Vec<_>>().join(", ")),
            (
                "weakness",
                entry
                    .cwes
                    .iter()
                    .map(|cwe| format!("{cwe}{}", cwe.name().map(|name| format!(" ({name})")).unwrap_or_default()))
                    .collect::<Vec<_>>()
                    .join(", "),
            ),
            ("family", entry.family.as_deref().unwrap_or_default().to_owned()),
            ("category", entry.group.as_deref().unwrap_or_default().to_owned()),
        ]);
        facts.retain(|_, value| !value.is_empty());
        let target = self.target.to_owned();
        MatchTrace {
            entry: facts,
            scanned: vec![target.clone()],
            target,
            sites: entry.sites.to_vec(),
            findings: Vec::new(),
        }
    }
}

/// How many lines a finding in one of the entry's files is off. `Some(None)` if it has no line.
fn distance(entry: &Entry, finding: &Finding) -> Option<Option<u32>> {
    let pairs = entry.sites.iter().flat_map(|site| finding.locations().map(move |place| (site, place)));
    let in_file = pairs.filter(|(site, place)| site.path == place.path);
    in_file.map(|(site, place)| place.line.map(|line| lines_off(site, line))).min_by_key(|off| off.unwrap_or(u32::MAX))
}
