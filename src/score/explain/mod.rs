//! Holds each finding near a case against the match rule, condition by condition.

mod entries;
pub(crate) mod place;

use indexmap::IndexMap;

use super::matcher::Matcher;
use super::{Context, Scan, baseline, chain, confusion, fixes, hunt, pushes};
use crate::domain::entry::{Entry, TargetKey};
use crate::domain::explanation::{Condition, Examined};
use crate::domain::finding::{Finding, Location};
use crate::domain::key::Answers;
use crate::domain::rule::Weakness;
use crate::domain::scorecard::Case;
use crate::domain::target::SOLE_TARGET;

/// What a protocol knows of one case and one scanner.
#[derive(Debug, Default)]
pub(crate) struct MatchTrace {
    pub(crate) entry: IndexMap<&'static str, String>,
    /// The target whose code is shown, and the places in it.
    pub(crate) target: String,
    pub(crate) sites: Vec<Location>,
    /// Every target that the verdict rests on.
    pub(crate) scanned: Vec<String>,
    pub(crate) findings: Vec<Examined>,
}

/// The key's entry for a case, and one scanner's findings near it. `None` if the key has no such case.
pub(crate) fn match_trace(answers: &Answers, case: &Case, scans: &[Scan], context: &Context) -> Option<MatchTrace> {
    match answers {
        Answers::Labelled(keys) => Some(placed(keys, case)?.by_case_name(scans, context)),
        Answers::Baseline(keys) => Some(placed(keys, case)?.by_lines(scans, &baseline::matcher(context))),
        Answers::Chain(key) => {
            let place = entries::Placed { target: SOLE_TARGET, entries: &key.flows, at: position(&key.flows, case)? };
            Some(place.by_lines(scans, &chain::matcher(context)))
        }
        Answers::Hunt(challenges) => hunt::match_trace(challenges, case, scans, context),
        Answers::Fixes(population) => fixes::match_trace(population, case, scans, context),
        Answers::Pushes(pool) => pushes::match_trace(pool, case, scans, context),
        // It has issues in place of cases, and they belong to all scanners together.
        Answers::Survey(_) => None,
    }
}

fn placed<'a>(keys: &'a [TargetKey], case: &Case) -> Option<entries::Placed<'a>> {
    let key = keys.iter().find(|key| case.target.as_deref().is_none_or(|target| key.target == target))?;
    Some(entries::Placed { target: &key.target, entries: &key.entries, at: position(&key.entries, case)? })
}

/// The case's entry. Its id has the target in front where targets share ids.
pub(super) fn position(entries: &[Entry], case: &Case) -> Option<usize> {
    let bare = case.target.as_deref().and_then(|target| case.id.strip_prefix(target)?.strip_prefix('/'));
    let named = |id: &str| entries.iter().position(|entry| *entry.id == *id);
    bare.and_then(named).or_else(|| named(&case.id))
}

/// A target's scans, each with its repeat's label if there are several.
pub(super) fn repeats<'s>(scans: &'s [Scan], target: &str) -> Vec<(Option<String>, &'s Scan)> {
    let own: Vec<&Scan> = scans.iter().filter(|scan| scan.target == target).collect();
    own.iter().map(|scan| ((own.len() > 1).then(|| format!("repeat {}", scan.repeat)), *scan)).collect()
}

pub(super) fn weakness(matcher: &Matcher, entry: &Entry, finding: &Finding) -> Condition {
    let is_met = matcher.weakness_off(entry, finding).is_some();
    let by_family = matcher.rule.cwe == Weakness::Family || entry.cwes.is_empty();
    let list = |names: Vec<&str>| if names.is_empty() { "no family".to_owned() } else { names.join(" or ") };
    let cwes = confusion::cwe_list(&finding.sorted_cwes());
    let detail = if let Some(wanted) = &entry.rule {
        format!("{}; the key wants the rule {wanted}", finding.rule.as_deref().unwrap_or("no rule"))
    } else if matcher.rule.cwe == Weakness::Any || entry.cwes.is_empty() && entry.family.is_none() {
        format!("{cwes}; any weakness counts")
    } else if !is_met && finding.details().family.is_none() && matcher.names_too_many(finding, entry.family.is_some()) {
        format!("{cwes}; CWEs that span three or more families get credit in none")
    } else if by_family {
        let families = matcher.families.of_finding(finding);
        let mut wanted: Vec<&str> = matcher.families_of(entry).map(|family| &**family).collect();
        wanted.dedup();
        format!("{} ({cwes}); the case is {}", list(families.iter().map(|family| &**family).collect()), list(wanted))
    } else {
        let related = if matcher.rule.cwe == Weakness::Related { " or a related one" } else { "" };
        format!("{cwes}; the key wants {}{related}", confusion::cwe_list(&entry.cwes))
    };
    Condition::new("weakness", is_met, detail)
}
