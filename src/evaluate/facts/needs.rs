//! Which functions and which lines of each target's code a run must keep.
//!
//! For a verdict, findings of every family and severity count, so that the run can be scored again under other flags.

use std::collections::{BTreeMap, BTreeSet};

use crate::domain::Text;
use crate::domain::entry::Entry;
use crate::domain::finding::{Finding, Location};
use crate::domain::key::Answers;
use crate::domain::population::{FixCase, Pin};
use crate::domain::review::shown_flows;
use crate::domain::rule::Rule;
use crate::domain::source::{ChangeIndex, FileChange, Side, Spot};
use crate::domain::target::SOLE_TARGET;
use crate::error::Result;
use crate::evaluate::Evaluator;
use crate::evaluate::prepare::Prepared;
use crate::run::facts::Needs;
use crate::score::fixes::is_of_family;
use crate::score::identity::RuleAtLine;

const CONTEXT: u32 = 3;
/// A reviewer needs to see where a value comes from.
const CONTEXT_FOR_REVIEW: u32 = 12;

// Ranks of excerpts.
const TO_REVIEW: u8 = 0;
const OF_THE_KEY: u8 = 1;
const OTHER: u8 = 2;

type ByTarget = BTreeMap<String, Needs>;

pub(super) fn of(evaluator: &Evaluator) -> Result<ByTarget> {
    let mut needs = ByTarget::new();
    for scanner in &evaluator.evidence.scanners {
        let Prepared { scans, shadows, .. } =
            evaluator.prepare(evaluator.read(scanner)?, Rule { min_severity: None, ..evaluator.rule });
        let mut findings: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
        for (scan, shadows) in scans.iter().zip(&shadows).filter(|(scan, _)| scan.report.is_some()) {
            findings.entry(&scan.target).or_default().extend(scan.findings().iter().chain(shadows));
        }
        match &evaluator.key.answers {
            Answers::Fixes(population) => {
                let context = evaluator.context(evaluator.rule, &scanner.profile);
                for case in &population.cases {
                    of_case(evaluator, case, &findings, &is_of_family(case, &context), &mut needs);
                }
            }
            Answers::Labelled(_)
            | Answers::Baseline(_)
            | Answers::Chain(_)
            | Answers::Hunt(_)
            | Answers::Pushes(_)
            | Answers::Survey(_) => {
                for (target, findings) in findings {
                    add(&mut needs, target, OTHER, findings.iter().map(|finding| &finding.location));
                }
            }
        }
    }
    for (target, entries) in entries(&evaluator.key.answers) {
        add(&mut needs, target, OF_THE_KEY, entries.iter().flat_map(|entry| &entry.sites));
    }
    super::issues::add_needs(evaluator, &mut needs)?;
    Ok(needs)
}

fn entries(answers: &Answers) -> Vec<(&str, &[Entry])> {
    match answers {
        Answers::Labelled(keys) | Answers::Baseline(keys) => {
            keys.iter().map(|target_key| (target_key.target.as_str(), &target_key.entries[..])).collect()
        }
        Answers::Chain(key) => vec![(SOLE_TARGET, &key.flows)],
        Answers::Hunt(challenges) => challenges.iter().map(|it| (&*it.id, &it.entries[..])).collect(),
        Answers::Fixes(_) | Answers::Pushes(_) | Answers::Survey(_) => Vec::new(),
    }
}

fn add<'a>(needs: &mut ByTarget, target: &str, rank: u8, places: impl Iterator<Item = &'a Location>) {
    let mut lines = places.filter_map(|place| Some((rank, place.path.clone()?, place.line?))).peekable();
    if lines.peek().is_some() {
        needs
            .entry(target.to_owned())
            .or_insert_with(|| Needs { context: CONTEXT, ..Needs::default() })
            .lines
            .extend(lines);
    }
}

fn of_case(
    evaluator: &Evaluator,
    case: &FixCase,
    findings: &BTreeMap<&str, Vec<&Finding>>,
    is_of_family: &impl Fn(&Finding) -> bool,
    needs: &mut ByTarget,
) {
    let found = |pin| findings.get(case.target(pin).as_str()).map_or(&[][..], Vec::as_slice);
    for (pin, _) in case.pins() {
        let target = case.target(pin);
        let Some(facts) = evaluator.evidence.sources.get(&target) else { continue };
        let changes = facts.changes.as_deref().unwrap_or_default();
        let needs = needs.entry(target).or_insert_with(|| Needs { context: CONTEXT_FOR_REVIEW, ..Needs::default() });
        let side = if Pin::FIXED.contains(&pin) || pin == Pin::BenignTip { Side::New } else { Side::Old };
        let placed = found(pin).iter().filter_map(|it| Some((*it, it.location.path.as_ref()?, it.location.line?)));
        if Pin::BENIGN.contains(&pin) {
            let files = unsettled(found(Pin::BenignBase), found(Pin::BenignTip), changes);
            let alerts = placed.filter(|(it, path, _)| side == Side::New && files.contains(path) && is_of_family(it));
            needs.lines.extend(alerts.map(|(_, path, line)| (OTHER, path.clone(), line)));
            needs.functions.extend(files.into_iter().cloned());
            continue;
        }
        let (sites, changed) = (site_files(case, side, changes), ChangeIndex::new(changes, side));
        for (finding, path, line) in placed {
            let is_in_range = sites.contains(path) || changed.of(path).is_some();
            let is_to_review = side == Side::Old && is_of_family(finding);
            if is_in_range || is_to_review {
                needs.functions.insert(path.clone());
                needs.lines.insert((if is_to_review { TO_REVIEW } else { OTHER }, path.clone(), line));
            }
            if is_to_review {
                needs.whole_functions.entry(path.clone()).or_default().insert(line);
                let steps = shown_flows(&[finding]).flatten();
                needs.flow_steps.extend(steps.filter_map(|step| step.path.clone().zip(step.line)));
            }
        }
        for (path, change) in changes.iter().filter_map(|change| Some((change.path(side)?, change))) {
            let hunks = change.lines(side).filter(|_| sites.is_empty() || sites.contains(path));
            needs.lines.extend(hunks.map(|hunk| (OF_THE_KEY, path.clone(), hunk.start.max(1))));
        }
        for site in case.fix.sites.iter().filter(|_| side == Side::Old) {
            if let Spot::Line(line) = site.spot {
                needs.lines.insert((OF_THE_KEY, site.path.clone(), line));
            }
        }
        needs.functions.extend(sites.into_iter().cloned());
    }
}

fn site_files<'a>(case: &'a FixCase, side: Side, changes: &'a [FileChange]) -> BTreeSet<&'a Text> {
    let on_this_side =
        |path| FileChange::find(changes, Side::Old, Text::as_ref(path)).map_or(Some(path), |it| it.path(side));
    case.fix.sites.iter().filter_map(|site| on_this_side(&site.path)).collect()
}

/// The files, on both sides, where the tip may have an alert. An unchanged file with the same findings has none.
fn unsettled<'a>(base: &[&'a Finding], tip: &[&'a Finding], changes: &'a [FileChange]) -> BTreeSet<&'a Text> {
    let mark = |it: &&'a Finding| (RuleAtLine::of(it), it.severity, it.shadow);
    let known: BTreeSet<_> = base.iter().map(mark).collect();
    let (mut files, changed) = (BTreeSet::new(), ChangeIndex::new(changes, Side::New));
    for (finding, path) in tip.iter().filter_map(|finding| Some((finding, finding.location.path.as_ref()?))) {
        let change = changed.of(path);
        if change.is_some() || !known.contains(&mark(finding)) {
            files.extend([path].into_iter().chain(change.and_then(|change| change.old.as_ref())));
        }
    }
    files
}
