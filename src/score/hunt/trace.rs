//! Holds a challenge's findings against one entry's keywords.

use indexmap::IndexMap;

use crate::domain::explanation::{Condition, Examined};
use crate::domain::hunt::Challenge;
use crate::domain::rule::Weakness;
use crate::domain::scorecard::{Case, Cited};
use crate::score::explain::{MatchTrace, position, repeats, weakness};
use crate::score::matcher::Matcher;
use crate::score::matcher::keywords::searched_texts;
use crate::score::{Context, Scan};

pub(in crate::score) fn match_trace(
    challenges: &[Challenge],
    case: &Case,
    scans: &[Scan],
    context: &Context,
) -> Option<MatchTrace> {
    let challenge =
        challenges.iter().find(|challenge| case.target.as_ref().is_none_or(|target| challenge.id == *target))?;
    let sought = position(&challenge.entries, case).map(|at| (&challenge.entries[at], &challenge.bounties[at]));
    let mut entry = IndexMap::from([("challenge", challenge.id.to_string())]);
    match sought {
        Some((own, bounty)) => entry.extend([
            ("severity", own.group.as_deref().unwrap_or_default().to_owned()),
            ("keywords", bounty.keywords().join(", ")),
            ("points", bounty.points.to_string()),
        ]),
        None => entry.extend([("truth", "a decoy: it has no flaw".to_owned())]),
    }
    let matcher = Matcher::new(context.rule, context.families);
    let mut findings = Vec::new();
    for (label, scan) in repeats(scans, &challenge.id) {
        findings.extend(scan.findings().iter().map(|finding| {
            let keywords = match sought.map(|(_, bounty)| bounty.keyword_in(&searched_texts(finding))) {
                Some(Some(keyword)) => Condition::new("keywords", true, format!("it mentions \"{keyword}\"")),
                Some(None) => Condition::new("keywords", false, "its title, description and category mention none"),
                None => Condition::new("place", context.scope.holds(finding), "any finding in scope flags a decoy"),
            };
            let tested =
                sought.filter(|_| context.rule.cwe != Weakness::Any).map(|(own, _)| weakness(&matcher, own, finding));
            Examined {
                scan: label.clone(),
                finding: Cited::from(finding),
                conditions: [keywords].into_iter().chain(tested).collect(),
            }
        }));
    }
    findings.sort_by_key(|examined| !examined.counts());
    let sites = sought.map(|(own, _)| own.sites.to_vec()).unwrap_or_default();
    Some(MatchTrace {
        entry,
        target: challenge.id.to_string(),
        sites,
        scanned: vec![challenge.id.to_string()],
        findings,
    })
}
