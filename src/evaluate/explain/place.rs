//! `explain FILE:LINE`: finds the case at a place, or else says what became of the findings there.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use indexmap::IndexMap;

use super::{CONTEXT, examine, of_case, set_aside};
use crate::domain::Text;
use crate::domain::explanation::{CodeLine, CodeListing, Condition, Examined, Explanation, ScannerVerdict};
use crate::domain::finding::Location;
use crate::domain::paths::normalise;
use crate::domain::protocol::Outcome;
use crate::domain::rule::Leftovers;
use crate::domain::scan::ScannerEvidence;
use crate::domain::scorecard::{Case, Cited, SCHEMA, ScannerScore};
use crate::domain::target::SOLE_TARGET;
use crate::domain::words::counted;
use crate::error::{Error, Result};
use crate::evaluate::Evaluator;
use crate::score::explain::place::{case_with_target, entries, entries_near, is_case_of};

const MAX_EXAMPLES: usize = 5;

/// A line in one target's file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    target: String,
    path: Text,
    line: u32,
}

/// What the user typed. The path may be any end of `target/path`.
struct Query {
    path: String,
    line: u32,
}

/// A finding at a place that fits the query.
struct Reported {
    place: Place,
    /// The repeat, where the target has several.
    scan: Option<String>,
    finding: Cited,
    /// Why it never reached the matcher.
    set_aside: Option<&'static str>,
}

/// `None` if `asked` is no `FILE:LINE`, or if neither the key nor a report has anything there.
pub(super) fn explain(evaluator: &Evaluator, scores: &[ScannerScore], asked: &str) -> Result<Option<Explanation>> {
    let Some(query) = Query::parse(asked) else { return Ok(None) };
    let scanners = &evaluator.evidence.scanners;
    let mut reported: Vec<Vec<Reported>> =
        scanners.iter().map(|scanner| reported_at(evaluator, scanner, &query)).collect::<Result<_>>()?;
    let mut places: BTreeSet<Place> = reported.iter().flatten().map(|it| it.place.clone()).collect();
    places.extend(places_in_key(evaluator, &query));
    // A whole path outranks the end of a longer one.
    if places.iter().any(|place| query.is_whole(place)) {
        places.retain(|place| query.is_whole(place));
    }
    let cases = scores.iter().map(|score| &score.cases[..]).max_by_key(|cases| cases.len()).unwrap_or_default();
    let answers = &evaluator.key.answers;

    let owners: BTreeSet<&str> = places.iter().filter_map(|place| case_with_target(answers, &place.target)).collect();
    if !owners.is_empty() {
        let owned = cases.iter().filter(|case| owners.contains(&*case.id)).collect();
        return the_only_case(evaluator, scores, asked, owned);
    }
    let place = match &Vec::from_iter(places)[..] {
        [] => return Ok(None),
        [only] => only.clone(),
        several => return Err(ambiguous(asked, "file", several.iter().map(Place::to_string))),
    };
    reported.iter_mut().for_each(|own| own.retain(|it| it.place == place));

    let case_of = |entry| cases.iter().find(|case| is_case_of(case, &place.target, entry));
    let near = entries_near(answers, &place.target, &place.path, place.line);
    let near: Vec<(u32, &Case)> = near.into_iter().filter_map(|(off, entry)| Some((off, case_of(entry)?))).collect();
    let has_stray = scores.iter().zip(&reported).any(|(score, own)| own.iter().any(|it| it.is_stray_of(score)));
    if !has_stray {
        let served =
            scores.iter().zip(&reported).flat_map(|(score, own)| own.iter().filter_map(move |it| it.case_in(score)));
        let covering = near.iter().filter(|(off, _)| *off == 0).map(|(_, case)| *case);
        let here: BTreeMap<_, _> = served.chain(covering).map(|case| (&case.id, case)).collect();
        if !here.is_empty() {
            return the_only_case(evaluator, scores, asked, here.into_values().collect());
        }
    }

    let nearest = near.first().copied();
    let mut verdicts = Vec::new();
    for ((scanner, score), own) in scanners.iter().zip(scores).zip(&reported) {
        verdicts.push(verdict(evaluator, scanner, score, &place, own, nearest.map(|(_, case)| case))?);
    }
    let mut entry = IndexMap::from([("place", place.to_string())]);
    entry.extend(nearest.map(|(off, case)| match off {
        0 => ("nearest case", format!("{}, on this line", case.id)),
        off => ("nearest case", format!("{}, {} away", case.id, counted(off as usize, "line"))),
    }));
    Ok(Some(Explanation {
        schema: SCHEMA,
        protocol: answers.protocol(),
        rule: evaluator.rule,
        case: place.to_string().into(),
        entry,
        code: listing(evaluator, &place).into_iter().collect(),
        scanners: verdicts,
    }))
}

fn the_only_case(
    evaluator: &Evaluator,
    scores: &[ScannerScore],
    asked: &str,
    cases: Vec<&Case>,
) -> Result<Option<Explanation>> {
    match cases[..] {
        [] => Ok(None),
        [case] => of_case(evaluator, scores, case).map(Some),
        _ => Err(ambiguous(asked, "case", cases.iter().map(|case| case.id.to_string()))),
    }
}

fn ambiguous(asked: &str, kind: &str, names: impl ExactSizeIterator<Item = String>) -> Error {
    let error = Error::new(format!("`{asked}` fits {}", counted(names.len(), kind)));
    error.hint(format!("name one, such as {}", Vec::from_iter(names.take(MAX_EXAMPLES)).join(", ")))
}

fn reported_at(evaluator: &Evaluator, scanner: &ScannerEvidence, query: &Query) -> Result<Vec<Reported>> {
    let raw = evaluator.read(scanner)?;
    let scored = (None, evaluator.prepare(raw.clone(), evaluator.rule).scans);
    let others = set_aside(evaluator, raw).into_iter().map(|(why, scans)| (Some(why), scans));
    let mut reported = Vec::new();
    for (set_aside, scans) in [scored].into_iter().chain(others) {
        for scan in &scans {
            for finding in scan.findings() {
                let Some(place) = query.place_at(&scan.target, &finding.location) else { continue };
                let has_repeats = scans.iter().filter(|other| other.target == scan.target).count() > 1;
                let scan = has_repeats.then(|| format!("repeat {}", scan.repeat));
                reported.push(Reported { place, scan, finding: Cited::from(finding), set_aside });
            }
        }
    }
    Ok(reported)
}

/// The places that fit the query, and that an entry of the key covers.
fn places_in_key(evaluator: &Evaluator, query: &Query) -> BTreeSet<Place> {
    let answers = &evaluator.key.answers;
    let mut places = BTreeSet::new();
    for target in evaluator.resolvers.keys() {
        let in_key = entries(answers, target).iter().flat_map(|entry| entry.paths());
        let in_source = evaluator.evidence.sources.get(target).into_iter().flat_map(|source| &source.files);
        let paths = in_key.chain(in_source.map(|file| &file.path));
        let place = |path: &Text| Place { target: target.clone(), path: path.clone(), line: query.line };
        places.extend(paths.filter(|path| query.fits(target, path)).map(place));
    }
    // A labelled case may be known by its file's name alone.
    if places.is_empty() {
        let place =
            |target: &String| Place { target: target.clone(), path: query.path.as_str().into(), line: query.line };
        places.extend(evaluator.resolvers.keys().map(place));
    }
    places.retain(|place| entries_near(answers, &place.target, &place.path, place.line).iter().any(|it| it.0 == 0));
    places
}

/// What became of one scanner's findings at the place. `nearest` is the case that they come closest to.
fn verdict(
    evaluator: &Evaluator,
    scanner: &ScannerEvidence,
    score: &ScannerScore,
    place: &Place,
    reported: &[Reported],
    nearest: Option<&Case>,
) -> Result<ScannerVerdict> {
    let served = reported.iter().find_map(|it| it.case_in(score));
    let traced = served.or(nearest).map(|case| examine(evaluator, scanner, case)).transpose()?.unwrap_or_default();
    let examined = |it: &Reported| {
        let known = traced.findings.iter().find(|known| known.finding == it.finding && known.scan == it.scan);
        let conditions = match (known, it.set_aside) {
            (Some(known), _) => known.conditions.clone(),
            (None, Some(why)) => vec![Condition::new("scored", false, why)],
            (None, None) => match it.case_in(score) {
                Some(case) => vec![Condition::new("key", true, format!("it counts for `{}`", case.id))],
                None => vec![Condition::new("key", false, "no entry is near it or like it")],
            },
        };
        Examined { scan: it.scan.clone(), finding: it.finding.clone(), conditions }
    };
    let scans = Vec::from_iter(score.scans.iter().filter(|scan| scan.target == place.target));
    let has_report = scans.iter().any(|scan| scan.findings.is_some());
    let (outcome, reason): (_, Text) = if reported.iter().any(|it| it.is_stray_of(score)) {
        (Some(Outcome::Fp), "a stray: this finding serves no entry of the key, so it is a false positive".into())
    } else if let Some(case) = served {
        (Some(case.outcome), format!("{}: {}", case.id, case.reason).into())
    } else if let Some(first) = reported.first() {
        (Some(Outcome::Found), format!("it is not counted: {}", why_uncounted(evaluator, first)).into())
    } else if has_report {
        (Some(Outcome::Quiet), "it reports nothing on this line".into())
    } else {
        (None, scans.iter().find_map(|scan| scan.reason.as_deref()).unwrap_or("it has no score").into())
    };
    Ok(ScannerVerdict {
        name: score.profile.name.clone(),
        outcome,
        reason,
        unanswered: !has_report,
        details: None,
        findings: reported.iter().map(examined).collect(),
        calls: Vec::new(),
    })
}

fn why_uncounted(evaluator: &Evaluator, reported: &Reported) -> &'static str {
    reported.set_aside.unwrap_or(match evaluator.rule.leftovers {
        Leftovers::Ignored => "the match rule ignores a finding that belongs to no case",
        Leftovers::Unjudged => "it is a duplicate, or the partial key says nothing of it",
        Leftovers::Charged | Leftovers::ChargedButDuplicates => {
            "it is a duplicate, or lies outside what the suite or the run covers"
        }
    })
}

fn listing(evaluator: &Evaluator, place: &Place) -> Option<CodeListing> {
    let stored = evaluator.evidence.sources.get(&place.target)?.excerpt(&place.path, place.line, CONTEXT);
    let line = |(number, text): (u32, &str)| {
        let near = entries_near(&evaluator.key.answers, &place.target, &place.path, number);
        let in_entry = near.first().is_some_and(|(off, _)| *off == 0);
        CodeLine { number, text: text.to_owned(), in_entry, flagged: number == place.line }
    };
    (!stored.is_empty())
        .then(|| CodeListing { path: place.path.clone(), lines: stored.into_iter().map(line).collect() })
}

impl Query {
    fn parse(asked: &str) -> Option<Self> {
        let (path, line) = asked.rsplit_once(':')?;
        Some(Self { path: normalise(path), line: line.parse().ok()? }).filter(|query| !query.path.is_empty())
    }

    fn fits(&self, target: &str, path: &str) -> bool {
        let whole = format!("{target}/{path}");
        whole.strip_suffix(&self.path).is_some_and(|before| before.is_empty() || before.ends_with('/'))
    }

    fn is_whole(&self, place: &Place) -> bool {
        *place.path == *self.path || format!("{}/{}", place.target, place.path) == self.path
    }

    fn place_at(&self, target: &str, location: &Location) -> Option<Place> {
        let path = location.path.as_ref().filter(|path| location.line == Some(self.line) && self.fits(target, path))?;
        Some(Place { target: target.to_owned(), path: path.clone(), line: self.line })
    }
}

impl Reported {
    fn is_stray_of(&self, score: &ScannerScore) -> bool {
        let is_own = |target: Option<&str>| target.is_none_or(|target| target == self.place.target);
        score.strays.iter().any(|stray| is_own(stray.target.as_deref()) && stray.finding == self.finding)
    }

    /// The case whose verdict rests on it.
    fn case_in<'a>(&self, score: &'a ScannerScore) -> Option<&'a Case> {
        // With one target, a case's `target` is absent, or is its application.
        let is_own =
            |target: Option<&str>| self.place.target == SOLE_TARGET || target.is_none_or(|it| it == self.place.target);
        score.cases.iter().find(|case| is_own(case.target.as_deref()) && case.findings.contains(&self.finding))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.target != SOLE_TARGET {
            write!(f, "{}/", self.target)?;
        }
        write!(f, "{}:{}", self.path, self.line)
    }
}
