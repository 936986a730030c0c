//! What `explain` shows of an issue.

use indexmap::IndexMap;

use super::{IssuePool, MergedIssue, OTHER};
use crate::domain::explanation::{CodeLine, CodeListing, Condition, Examined, Explanation, ScannerVerdict};
use crate::domain::finding::Location;
use crate::domain::protocol::{Outcome, Protocol};
use crate::domain::rule::Rule;
use crate::domain::scorecard::{Cited, SCHEMA};
use crate::domain::words::counted;
use crate::error::{Error, Result};

const CONTEXT: u32 = 12;

impl MergedIssue<'_> {
    fn place(&self) -> String {
        let location = Location { path: self.claim.path.clone(), line: self.claim.line, end_line: None };
        format!("{}/{location}", self.claim.case)
    }
}

impl<'a> IssuePool<'a> {
    /// `asked` is an issue's id, or the end of its `target/path:line`.
    pub(crate) fn explain(&self, asked: &str, rule: Rule) -> Result<Explanation> {
        let issue = self.find(asked)?;
        let given = self.judgements.iter().filter(|given| given.claim == issue.claim);
        let said = given.map(|given| format!("{}: {}. {}", given.judge, given.verdict.name(), given.note));
        let said = Vec::from_iter(said).join(" ");
        let entry = IndexMap::from([
            ("place", issue.place()),
            ("family", issue.family.as_deref().unwrap_or(OTHER).to_owned()),
            ("class", issue.class.name().to_owned()),
            ("sampled", if issue.is_sampled { "yes" } else { "no" }.to_owned()),
            ("verdicts", if said.is_empty() { "none yet".to_owned() } else { said.trim_end().to_owned() }),
        ]);
        Ok(Explanation {
            schema: SCHEMA,
            protocol: Protocol::Survey,
            rule,
            case: issue.id.as_str().into(),
            entry,
            code: self.listing(issue).into_iter().collect(),
            scanners: (0..self.scanners.len()).map(|scanner| self.part_of(scanner, issue)).collect(),
        })
    }

    fn find(&self, asked: &str) -> Result<&MergedIssue<'a>> {
        let is_meant = |issue: &&MergedIssue| {
            let place = issue.place();
            let before = place.strip_suffix(asked);
            issue.id.starts_with(asked) || before.is_some_and(|before| before.is_empty() || before.ends_with('/'))
        };
        let meant: Vec<_> = self.issues.iter().filter(is_meant).collect();
        match meant[..] {
            [issue] => Ok(issue),
            [] => Err(Error::new(format!("this survey has no issue `{asked}`"))
                .hint("give an issue's id, or its PATH:LINE; `sastmark report --format csv` lists them")),
            _ => {
                let some = meant.iter().take(5).map(|issue| format!("{} ({})", issue.id, issue.claim.family));
                Err(Error::new(format!("`{asked}` fits {} issues", meant.len()))
                    .hint(format!("name one, such as {}", Vec::from_iter(some).join(", "))))
            }
        }
    }

    fn listing(&self, issue: &MergedIssue) -> Option<CodeListing> {
        let path = issue.claim.path.clone()?;
        let stored = self.sources.get(&*issue.claim.case)?.excerpt(&path, issue.claim.line?, CONTEXT);
        let line = |(number, text): (u32, &str)| CodeLine {
            number,
            text: text.to_owned(),
            in_entry: false,
            flagged: issue.members.iter().any(|member| member.finding.location.line == Some(number)),
        };
        (!stored.is_empty()).then(|| CodeListing { path: path.clone(), lines: stored.into_iter().map(line).collect() })
    }

    fn part_of(&self, scanner: usize, issue: &MergedIssue) -> ScannerVerdict {
        let scans = Vec::from_iter(self.scanners[scanner].scans.iter().filter(|it| it.target == *issue.claim.case));
        let mut findings = Vec::new();
        for member in issue.members.iter().filter(|member| member.scanner == scanner) {
            let off = member.finding.location.line.zip(issue.claim.line).map_or(0, |(own, line)| own.abs_diff(line));
            let place = match off {
                0 => "on the issue's line".to_owned(),
                lines => format!("{} from the issue's line", counted(lines as usize, "line")),
            };
            findings.push(Examined {
                scan: (scans.len() > 1).then(|| format!("repeat {}", self.scanners[scanner].scans[member.scan].repeat)),
                finding: Cited::from(member.finding),
                conditions: vec![Condition::new("place", true, place)],
            });
        }
        let (outcome, reason) = match (findings.is_empty(), issue.verdict.map(|verdict| verdict.is_true())) {
            (false, None) => (Outcome::Found, "it reports this issue, which has no verdict yet"),
            (false, Some(true)) => (Outcome::Tp, "it reports this issue, which was judged true"),
            (false, Some(false)) => (Outcome::Fp, "it reports this issue, which was judged false"),
            (true, None) => (Outcome::Quiet, "it doesn't report this issue, which has no verdict yet"),
            (true, Some(true)) => (Outcome::Fn, "it doesn't report this issue, which was judged true"),
            (true, Some(false)) => (Outcome::Tn, "it doesn't report this issue, which was judged false"),
        };
        let absent = scans.first().filter(|_| scans.iter().all(|scan| scan.report.is_none()));
        ScannerVerdict {
            name: self.name(scanner).to_owned(),
            outcome: absent.is_none().then_some(outcome),
            reason: absent.map_or_else(|| reason.into(), |scan| scan.absence()),
            unanswered: absent.is_some(),
            details: None,
            findings,
            calls: Vec::new(),
        }
    }
}
