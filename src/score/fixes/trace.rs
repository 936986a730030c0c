//! Holds the findings in a fix's files against the case, on both sides of the fix.

use indexmap::IndexMap;

use super::region::{Candidate, FixRegion};
use super::runs::ScansByTarget;
use crate::domain::entry::Entry;
use crate::domain::explanation::{Condition, Examined};
use crate::domain::finding::Location;
use crate::domain::population::{Pin, Population};
use crate::domain::scorecard::details::Clause;
use crate::domain::scorecard::{Case, Cited};
use crate::domain::source::{FileChange, Function, Side};
use crate::domain::words::counted;
use crate::score::explain::{MatchTrace, weakness};
use crate::score::matcher::Matcher;
use crate::score::{Context, Scan};

pub(in crate::score) fn match_trace(
    population: &Population,
    case: &Case,
    scans: &[Scan],
    context: &Context,
) -> Option<MatchTrace> {
    let declared = population.cases.iter().find(|declared| declared.id == case.id)?;
    let own: Vec<String> = declared.pins().map(|(pin, _)| declared.target(pin)).collect();
    let scans = ScansByTarget::new(scans.iter().filter(|scan| own.contains(&scan.target)), context);
    let runs = scans.of(declared);
    let wanted = Entry { cwes: declared.cwes.clone(), family: Some(declared.family.clone()), ..Entry::default() };
    let matcher = Matcher::new(context.rule, context.families);
    let mut findings = Vec::new();
    for (side, pins) in [(Side::Old, Pin::VULNERABLE), (Side::New, Pin::FIXED)] {
        let region = FixRegion::new(&runs, side, context);
        let mut candidates: Vec<Candidate> = runs
            .at(&pins)
            .into_iter()
            .flat_map(|run| region.candidates(run, context))
            .filter(|candidate| candidate.is_in_range)
            .collect();
        candidates.sort_by(|a, b| a.rank().cmp(&b.rank()));
        findings.extend(candidates.iter().map(|candidate| Examined {
            scan: Some(candidate.pin.name().to_owned()),
            finding: Cited::from(candidate.finding),
            conditions: vec![
                place(candidate, context),
                Condition { met: candidate.is_of_family, ..weakness(&matcher, &wanted, candidate.finding) },
            ],
        }));
    }

    let facts = runs.facts(&Pin::VULNERABLE, context);
    let mut sites = Vec::new();
    for (path, name) in FixRegion::new(&runs, Side::Old, context).sites {
        let Some((facts, path)) = facts.zip(path) else { continue };
        let functions = facts.functions_of(&path).unwrap_or_default();
        let change = facts.changes.as_deref().and_then(|changes| FileChange::find(changes, Side::Old, &path));
        let hunks: Vec<_> = change.into_iter().flat_map(|change| change.lines(Side::Old)).collect();
        // The lines of the site that the fix changed; without a diff, the whole site.
        let stored = facts
            .excerpts
            .get(&path)
            .into_iter()
            .flatten()
            .flat_map(|excerpt| (excerpt.first..).take(excerpt.lines.len()));
        let in_site = stored.filter(|line| Function::means(&name, Function::name_at(functions, *line)));
        let shown = in_site.filter(|line| hunks.is_empty() || hunks.iter().any(|hunk| hunk.distance(*line) == 0));
        sites.extend(shown.map(|line| Location { path: Some(path.clone()), line: Some(line), end_line: None }));
    }
    let mut entry = IndexMap::from([
        ("family", declared.family.to_string()),
        ("sites", declared.fix.sites.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")),
        ("advisories", declared.advisories.join(", ")),
        ("repository", declared.repo.clone().unwrap_or_default()),
    ]);
    entry.retain(|_, value| !value.is_empty());
    Some(MatchTrace { entry, target: declared.target(Pin::VulnerableA), sites, scanned: own, findings })
}

fn place(candidate: &Candidate, context: &Context) -> Condition {
    let function = candidate.function.as_deref().unwrap_or("an unknown function");
    let site = match candidate.clauses.first() {
        Some(Clause::Site) => "a declared site",
        Some(Clause::FunctionName) => "which is named like a declared site",
        _ => "which is no declared site",
    };
    let hunk = match candidate.distance {
        Some(lines) => format!(
            "{} from a hunk of the fix, and the match rule allows {}",
            counted(lines as usize, "line"),
            context.rule.lines
        ),
        None => "no hunk of the fix to measure from".to_owned(),
    };
    Condition::new("place", !candidate.clauses.is_empty(), format!("in {function}, {site}; {hunk}"))
}
