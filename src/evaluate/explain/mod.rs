//! Gathers what `explain` shows of one case.

mod place;

use std::collections::{BTreeMap, BTreeSet};

use super::Evaluator;
use super::prepare::RawScans;
use crate::domain::Text;
use crate::domain::explanation::{CodeLine, CodeListing, Condition, Examined, Exchange, Explanation, ScannerVerdict};
use crate::domain::finding::{Finding, Location};
use crate::domain::paths::file_name;
use crate::domain::rule::Rule;
use crate::domain::scan::{ScannerEvidence, ScannerProfile};
use crate::domain::scorecard::{Case, SCHEMA, ScannerScore};
use crate::domain::source::SourceFacts;
use crate::error::{Error, Result};
use crate::meter;
use crate::score::Scan;
use crate::score::explain::{MatchTrace, match_trace};
use crate::score::matcher::lines::lines_off;

/// Lines of code shown on each side of an entry's place.
const CONTEXT: u32 = 6;
const MAX_LINES_OF_A_FILE: usize = 80;
const PLACES: &str = "`sastmark findings RUN` lists the FILE:LINE of each finding";

/// `asked` is a case's id, a `FILE:LINE`, or a part of an id.
pub(crate) fn explain(evaluator: &Evaluator, asked: &str) -> Result<Explanation> {
    let scores = evaluator.evidence.scanners.iter().map(|scanner| super::scanner::score(evaluator, scanner));
    let scores: Vec<ScannerScore> = scores.collect::<Result<_>>()?;
    let is_an_id = scores.iter().flat_map(|score| &score.cases).any(|case| *case.id == *asked);
    if !is_an_id && let Some(explanation) = place::explain(evaluator, &scores, asked)? {
        return Ok(explanation);
    }
    of_case(evaluator, &scores, find(&scores, asked)?)
}

fn of_case(evaluator: &Evaluator, scores: &[ScannerScore], case: &Case) -> Result<Explanation> {
    let mut shown = MatchTrace::default();
    let mut scanners = Vec::new();
    for (scanner, score) in evaluator.evidence.scanners.iter().zip(scores) {
        let mut trace = examine(evaluator, scanner, case)?;
        let calls = exchanges(evaluator, scanner, &trace)?;
        scanners.push(ScannerVerdict { calls, ..account(score, &case.id, std::mem::take(&mut trace.findings)) });
        if shown.sites.is_empty() {
            shown = trace;
        }
    }
    let in_target = scanners.iter().flat_map(|account| &account.findings);
    let in_target = in_target.filter(|examined| {
        examined.scan.as_ref().is_none_or(|scan| shown.scanned.len() == 1 || shown.target.ends_with(scan))
    });
    let flagged: BTreeSet<_> = in_target
        .filter_map(|examined| examined.finding.location.path.as_ref().zip(examined.finding.location.line))
        .collect();
    let code = evaluator
        .evidence
        .sources
        .get(&shown.target)
        .map(|source| listings(source, &shown.sites, &flagged))
        .unwrap_or_default();
    Ok(Explanation {
        schema: SCHEMA,
        protocol: evaluator.key.answers.protocol(),
        rule: evaluator.rule,
        case: case.id.clone(),
        entry: shown.entry,
        code,
        scanners,
    })
}

/// The case with this id, or else the only one whose id holds it.
fn find<'a>(scores: &'a [ScannerScore], asked: &str) -> Result<&'a Case> {
    let Some(cases) = scores.iter().map(|score| &score.cases).find(|cases| !cases.is_empty()) else {
        if scores.iter().any(|score| !score.counts.is_empty()) {
            return Err(Error::new(format!("the key has no case, and no finding is at `{asked}`")).hint(PLACES));
        }
        return Err(
            Error::new("no scanner of this run has a score, so there is no verdict").hint("`sastmark report` says why")
        );
    };
    let folded = asked.to_lowercase();
    // `app.py:1` asks for a line, and is no part of `app.py:10`.
    let has_line = folded.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok());
    let holds_it = |id: &str| {
        let goes_on = |at: usize| has_line && id[at + folded.len()..].starts_with(|next: char| next.is_ascii_digit());
        id.match_indices(&folded).any(|(at, _)| !goes_on(at))
    };
    let alike: Vec<&Case> = cases.iter().filter(|case| holds_it(&case.id.to_lowercase())).collect();
    let examples =
        |cases: &mut dyn Iterator<Item = &Case>| cases.take(5).map(|case| &*case.id).collect::<Vec<_>>().join(", ");
    match (alike.iter().find(|case| *case.id == *asked), alike.as_slice()) {
        (Some(case), _) | (None, [case]) => Ok(case),
        (None, []) => Err(Error::new(format!("this run has no case `{asked}`, and no finding there"))
            .hint(format!("its cases have ids such as {}; {PLACES}", examples(&mut cases.iter())))),
        (None, _) => Err(Error::new(format!("`{asked}` is part of {} ids", alike.len()))
            .hint(format!("name one, such as {}", examples(&mut alike.iter().copied())))),
    }
}

fn examine(evaluator: &Evaluator, scanner: &ScannerEvidence, case: &Case) -> Result<MatchTrace> {
    let raw = evaluator.read(scanner)?;
    let of = |scans: &[Scan], profile: &ScannerProfile| {
        match_trace(&evaluator.key.answers, case, scans, &evaluator.context(evaluator.rule, profile))
            .unwrap_or_default()
    };
    let mut all = of(&evaluator.prepare(raw.clone(), evaluator.rule).scans, &scanner.profile);
    for (why, scans) in set_aside(evaluator, raw) {
        for mut examined in of(&scans, &scanner.profile).findings {
            examined.conditions.retain(|condition| condition.name != "pairing");
            examined.conditions.push(Condition::new("scored", false, why));
            all.findings.push(examined);
        }
    }
    Ok(all)
}

/// The findings that never reach the matcher, as scans of their own, each with the reason.
fn set_aside(evaluator: &Evaluator, raw: RawScans) -> Vec<(&'static str, Vec<Scan>)> {
    let unfiltered = Rule { min_severity: None, ..evaluator.rule };
    let is_below =
        |finding: &Finding| finding.severity.zip(evaluator.rule.min_severity).is_some_and(|(own, least)| own < least);
    let mut below = evaluator.prepare(raw.clone(), unfiltered);
    let on_trial = below.shadow_scans();
    below.scans.iter_mut().filter_map(|scan| scan.report.as_mut()).for_each(|report| report.findings.retain(is_below));
    vec![
        ("its severity is below --min-severity", below.scans),
        ("it comes from a shadow rule", on_trial),
        ("the report marks it as suppressed", evaluator.prepare(raw.suppressed(evaluator.rule), unfiltered).scans),
    ]
}

fn account(score: &ScannerScore, id: &Text, findings: Vec<Examined>) -> ScannerVerdict {
    let case = score.cases.iter().find(|case| case.id == *id);
    let failure = || score.scans.iter().find_map(|scan| scan.reason.as_deref()).unwrap_or("it has no score").into();
    ScannerVerdict {
        name: score.profile.name.clone(),
        outcome: case.map(|case| case.outcome),
        reason: case.map_or_else(failure, |case| case.reason.clone()),
        unanswered: case.is_none_or(|case| case.unanswered),
        details: case.and_then(|case| case.details.clone()),
        findings,
        calls: Vec::new(),
    }
}

/// The recorded calls of the case's scans: those that name one of its files, or all if no call names any file.
fn exchanges(evaluator: &Evaluator, scanner: &ScannerEvidence, trace: &MatchTrace) -> Result<Vec<Exchange>> {
    let Some(run) = evaluator.evidence.folder.as_deref().filter(|_| scanner.profile.model.is_some()) else {
        return Ok(Vec::new());
    };
    let mut all = Vec::new();
    for scan in scanner.scans.iter().filter(|scan| trace.scanned.contains(&scan.target)) {
        all.extend(meter::calls(run, &scan.target, &scanner.profile.name, &scan.repeat)?.into_iter().map(|call| {
            Exchange {
                target: scan.target.clone(),
                repeat: scan.repeat.clone(),
                asked: call.asked(),
                said: call.said(),
                status: call.status,
                usd: call.spend.usd,
                pass: call.pass,
            }
        }));
    }
    let files: BTreeSet<&str> = trace.sites.iter().filter_map(|site| site.path.as_deref()).map(file_name).collect();
    let is_about_it = |call: &Exchange| call.asked.iter().any(|(_, text)| files.iter().any(|file| text.contains(file)));
    let source = evaluator.evidence.sources.get(&trace.target).into_iter().flat_map(|source| &source.files);
    let others: BTreeSet<&str> = source.map(|file| file_name(&file.path)).collect();
    let names_files =
        |call: &Exchange| call.asked.iter().any(|(_, text)| others.iter().any(|file| text.contains(file)));
    if !files.is_empty() && all.iter().any(names_files) {
        all.retain(is_about_it);
    }
    Ok(all)
}

fn listings(source: &SourceFacts, sites: &[Location], flagged: &BTreeSet<(&Text, u32)>) -> Vec<CodeListing> {
    let mut by_file: BTreeMap<&Text, Vec<&Location>> = BTreeMap::new();
    for site in sites {
        site.path.iter().for_each(|path| by_file.entry(path).or_default().push(site));
    }
    let listing = |(path, sites): (&Text, Vec<&Location>)| {
        let stored = source.excerpts.get(path)?.iter().flat_map(|excerpt| (excerpt.first..).zip(&excerpt.lines));
        let near = stored.filter(|(number, _)| sites.iter().any(|site| lines_off(site, *number) <= CONTEXT));
        let line = |(number, text): (u32, &String)| CodeLine {
            number,
            text: text.clone(),
            in_entry: sites.iter().any(|site| site.line.is_some() && lines_off(site, number) == 0),
            flagged: flagged.contains(&(path, number)),
        };
        Some(CodeListing { path: path.clone(), lines: near.take(MAX_LINES_OF_A_FILE).map(line).collect() })
    };
    by_file.into_iter().filter_map(listing).collect()
}
