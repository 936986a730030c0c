//! Holds the findings in a push's files against it.

use indexmap::IndexMap;

use super::place::PushRegion;
use super::replay::{Scans, head_facts};
use crate::domain::entry::Entry;
use crate::domain::explanation::{Condition, Examined};
use crate::domain::finding::{Finding, Location};
use crate::domain::pool::{Pool, Push, Repository};
use crate::domain::scorecard::{Case, Cited};
use crate::domain::words::counted;
use crate::score::explain::{MatchTrace, weakness};
use crate::score::matcher::Matcher;
use crate::score::{Context, Scan};

pub(in crate::score) fn match_trace(pool: &Pool, case: &Case, scans: &[Scan], context: &Context) -> Option<MatchTrace> {
    let (repository, push) = pool.push_of(&case.id)?;
    let scans = Scans::new(scans);
    let (replayed, facts) = (scans.replay(push, context), head_facts(push, context));
    let matcher = Matcher::new(context.rule, context.families);
    let region = push.flaw.as_ref().map(|flaw| (flaw, PushRegion::new(push, flaw, facts, context.rule.lines)));
    let new: foldhash::HashSet<*const Finding> = replayed.findings.iter().map(|it| std::ptr::from_ref(*it)).collect();
    let examine = |finding: &Finding| {
        let is_new = new.contains(&std::ptr::from_ref(finding));
        let is_in_range = push.files.iter().any(|file| Some(&file.path) == finding.location.path.as_ref());
        let novelty = match (is_new, replayed.old) {
            (true, None) => "it was reported of this push",
            (true, Some(_)) => "the base doesn't have it",
            (false, None) => "the replay is not whole, so nothing says that it is new",
            (false, Some(_)) => "the base has it too, here or where it moved from",
        };
        let mut conditions = vec![Condition::new("new", is_new, novelty)];
        if let Some((flaw, region)) = &region {
            let (window, family) = (context.rule.lines, Some(flaw.family.clone()));
            let place = region.place(finding);
            let detail = format!(
                "{}; the match rule allows the vulnerable function, or {}",
                place.in_words(),
                counted(window as usize, "line")
            );
            conditions.push(Condition::new("place", place.counts(), detail));
            conditions.push(weakness(&matcher, &Entry { family, ..Entry::default() }, finding));
        }
        (is_new || is_in_range).then(|| Examined { scan: None, finding: Cited::from(finding), conditions })
    };
    let mut findings: Vec<Examined> = scans.reported(push).iter().filter_map(examine).collect();
    findings.sort_by_cached_key(|it| (Vec::from_iter(it.conditions.iter().map(|it| !it.met)), it.finding.clone()));

    let (whole, head) = (push.id.to_string(), push.head());
    let target = if context.sources.contains_key(&whole) { &whole } else { &head }.clone();
    let sites = sites(push, &replayed.findings);
    Some(MatchTrace {
        entry: entry(repository, push),
        target,
        sites,
        scanned: vec![push.base(), head, whole],
        findings,
    })
}

/// The lines that the key points to; for an ordinary change, those of the false alarms.
fn sites(push: &Push, new: &[&Finding]) -> Vec<Location> {
    let Some((path, ranges)) = push.labelled_lines() else {
        return new.iter().map(|finding| finding.location.clone()).collect();
    };
    let site =
        |[first, last]: &[u32; 2]| Location { path: Some(path.clone()), line: Some(*first), end_line: Some(*last) };
    ranges.iter().map(site).collect()
}

fn entry(repository: &Repository, push: &Push) -> IndexMap<&'static str, String> {
    const MAX_FILES: usize = 10;
    let origin = repository.origin.as_ref().filter(|_| !repository.is_private);
    let index = repository.pushes.iter().position(|other| other.id == push.id);
    let commits = origin.zip(index).map(|(origin, index)| origin.commits[index].join(".."));
    let mut files: Vec<&str> = push.files.iter().take(MAX_FILES).map(|file| &*file.path).collect();
    files.extend((push.files.len() > MAX_FILES).then_some("and more"));
    let flaw = push.flaw.as_ref();
    let site = flaw.map(|it| Vec::from_iter(it.path.iter().chain(&it.function).map(|part| &**part)).join("::"));
    let name = origin.and_then(|origin| origin.name.clone());
    let entry = [
        ("change", Some(if flaw.is_some() { "vulnerable" } else { "ordinary" }.to_owned())),
        ("repository", name.or_else(|| repository.is_private.then(|| "private".to_owned()))),
        ("commits", commits),
        ("method", push.method.clone()),
        ("family", flaw.map(|flaw| flaw.family.to_string())),
        ("site", site),
        ("advisory", flaw.and_then(|flaw| flaw.advisory.clone())),
        ("files", Some(files.join(", "))),
    ];
    entry.into_iter().filter_map(|(name, value)| Some((name, value.filter(|it| !it.is_empty())?))).collect()
}
