//! The verdict on one case.

use std::collections::BTreeSet;

use super::region::{Candidate, FixRegion};
use super::runs::{Run, Runs};
use super::{benign, reason};
use crate::domain::edition::corrections::corrected;
use crate::domain::population::{FixCase, Pin};
use crate::domain::protocol::Outcome;
use crate::domain::scorecard::details::RunAgreement;
use crate::domain::source::{Function, GLOBAL, Side};
use crate::domain::{Text, languages};
use crate::score::Context;
use crate::score::confusion::Reading;

pub(super) struct Verdict<'a> {
    pub(super) runs: Runs<'a>,
    pub(super) outcome: Outcome,
    pub(super) reason: String,
    /// One for each of `runs.all`.
    pub(super) states: Vec<State>,
    /// The matches on both sides and the benign alerts, the best first.
    pub(super) flagged: Vec<Candidate<'a>>,
    /// Where nothing matched: what came closest.
    pub(super) nearest: Option<Candidate<'a>>,
    /// Detected, and the fixed runs read the same files and found nothing.
    pub(super) is_quiet: bool,
    /// No vulnerable run read a site's file.
    pub(super) sites_went_unread: bool,
    /// As `path::function`, with lines and files resolved.
    pub(super) sites: Vec<String>,
    /// Sites that name nothing at the vulnerable pin.
    pub(super) void_sites: Vec<String>,
    /// Of the vulnerable and of the fixed runs.
    pub(super) agreement: [Option<RunAgreement>; 2],
}

/// What one run says of the case.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum State {
    Flagged,
    Quiet,
    /// With the reason.
    Silent(Outcome, String),
}

impl<'a> Verdict<'a> {
    pub(super) fn new(runs: Runs<'a>, context: &Context<'a>) -> Self {
        let (before, after) = (FixRegion::new(&runs, Side::Old, context), FixRegion::new(&runs, Side::New, context));
        let (mut states, mut flagged, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for &run in &runs.all {
            let (state, matches, rest) = judge(&runs, run, [&before, &after], context);
            states.push(state);
            flagged.extend(matches);
            others.extend(rest.into_iter().filter(|candidate| Pin::VULNERABLE.contains(&candidate.pin)));
        }
        flagged.sort_by(|a, b| a.rank().cmp(&b.rank()));
        let site_files: BTreeSet<&Text> = before.site_files().collect();
        let mut verdict = Self {
            outcome: Outcome::Missed,
            reason: String::new(),
            nearest: others.into_iter().min_by(|a, b| a.rank().cmp(&b.rank())),
            is_quiet: false,
            sites_went_unread: runs
                .at(&Pin::VULNERABLE)
                .iter()
                .all(|run| run.is_whole() && unread(*run, runs.case, &site_files).is_some()),
            sites: before.sites.iter().filter_map(|(path, name)| Some(format!("{}::{name}", path.as_ref()?))).collect(),
            void_sites: void_sites(&runs, &before, context),
            agreement: [Pin::VULNERABLE, Pin::FIXED]
                .map(|pins| runs.agreement(&pins, context).filter(|_| !context.scanner.fast)),
            states,
            flagged,
            runs,
        };
        verdict.outcome = verdict.settle(context);
        verdict.nearest.take_if(|_| verdict.outcome != Outcome::Missed);
        let unread_after = verdict.unread_after_the_fix(&before, context);
        verdict.is_quiet = verdict.outcome == Outcome::Detected && !verdict.has(&Pin::FIXED) && unread_after.is_none();
        verdict.reason = reason::of(&verdict, unread_after.as_deref(), context);
        verdict
    }

    pub(super) fn flagged_at(&self, pins: &[Pin]) -> impl Iterator<Item = &Candidate<'a>> {
        self.flagged.iter().filter(|candidate| pins.contains(&candidate.pin))
    }

    pub(super) fn has(&self, pins: &[Pin]) -> bool {
        self.flagged_at(pins).next().is_some()
    }

    pub(super) fn states_at(&self, pins: &[Pin]) -> impl Iterator<Item = (Pin, &State)> {
        self.runs.all.iter().map(|run| run.pin).zip(&self.states).filter(|(pin, _)| pins.contains(pin))
    }

    /// Whether the detection or the fixed-side alert would be lost without the findings in test files.
    pub(super) fn rests_on_a_test(&self) -> bool {
        let only_tests = |pins: &[Pin]| self.has(pins) && self.flagged_at(pins).all(Candidate::rests_on_a_test);
        only_tests(&[Pin::VulnerableA]) || only_tests(&[Pin::VulnerableB]) || only_tests(&Pin::FIXED)
    }

    /// A case that lacks any of its scans is not detected, whatever the others found.
    fn settle(&self, context: &Context) -> Outcome {
        let is = |state: &State, outcome| matches!(state, State::Silent(own, _) if *own == outcome);
        let lacks = [Outcome::Failed, Outcome::NotRun, Outcome::NotCovered];
        if let Some(outcome) = lacks.into_iter().find(|outcome| self.states.iter().any(|state| is(state, *outcome))) {
            return outcome;
        }
        let vulnerable = || self.states_at(&Pin::VULNERABLE).map(|(_, state)| state);
        let declared = context.scanner.families.as_ref();
        if self.has(&Pin::VULNERABLE) {
            if vulnerable().all(|state| *state == State::Flagged) { Outcome::Detected } else { Outcome::Unstable }
        } else if declared.is_some_and(|families| !families.contains(&self.runs.case.family)) {
            Outcome::NotCovered
        } else if vulnerable().all(|state| is(state, Outcome::Unanswered)) {
            Outcome::Unanswered
        } else {
            Outcome::Missed
        }
    }

    /// A file that was flagged before the fix, and that no fixed run read: its silence proves nothing.
    fn unread_after_the_fix(&self, region: &FixRegion, context: &Context) -> Option<String> {
        let (fixed, facts) = (self.runs.at(&Pin::FIXED), self.runs.facts(&Pin::FIXED, context)?);
        let paths = self.flagged_at(&Pin::VULNERABLE).filter_map(|candidate| candidate.finding.location.path.as_ref());
        let paths: BTreeSet<&Text> = paths.filter_map(|path| region.after_the_fix(path)).collect();
        let is_unread = |path: &&Text| fixed.iter().all(|run| unread(*run, self.runs.case, &[*path].into()).is_some());
        paths.into_iter().filter(|path| facts.has_file(path)).find(is_unread).map(|path| path.to_string())
    }
}

/// A run's state, the findings that make it so, and its other findings.
fn judge<'a>(
    runs: &Runs<'a>,
    run: Run<'a>,
    [before, after]: [&FixRegion<'a>; 2],
    context: &Context,
) -> (State, Vec<Candidate<'a>>, Vec<Candidate<'a>>) {
    if let Some((outcome, why)) = run.lack(runs.case, context) {
        return (State::Silent(outcome, why), Vec::new(), Vec::new());
    }
    let judge_in = |region: &FixRegion<'a>| {
        let candidates = region.candidates(run, context);
        (candidates.into_iter().partition(Candidate::is_match), unread(run, runs.case, &region.files()))
    };
    let ((matches, rest), gap) = match run.pin {
        Pin::VulnerableA | Pin::VulnerableB => judge_in(before),
        Pin::FixedA | Pin::FixedB => judge_in(after),
        Pin::BenignBase => Default::default(),
        Pin::BenignTip => match benign::alerts(runs, run, context) {
            Some(alerts) => ((alerts, Vec::new()), None),
            None => (Default::default(), Some("there is no scan of the base to compare with".to_owned())),
        },
    };
    let quiet = gap.map_or(State::Quiet, |why| State::Silent(Outcome::Unanswered, why));
    (if matches.is_empty() { quiet } else { State::Flagged }, matches, rest)
}

/// Why the run read none of the files; none if it read one, or may have.
fn unread(run: Run, case: &FixCase, files: &BTreeSet<&Text>) -> Option<String> {
    let (report, reading) = (run.scan.report.as_ref()?, Reading::new(run.scan, Some));
    let gaps: Vec<_> = files.iter().filter_map(|path| Some((*path, reading.gap(path)?))).collect();
    // A scanner that lists no files may have read the other ones, but hardly a changelog beside the code it choked on.
    let extension = |path: &'_ Text| path.rsplit_once('.').map(|(_, extension)| extension.to_owned());
    let counts = |path: &Text| report.files.is_some() || gaps.iter().any(|(gap, _)| extension(gap) == extension(path));
    if files.iter().any(|path| reading.gap(path).is_none() && counts(path)) {
        return None;
    }
    let troubled = report.unread_files();
    let (path, why) = gaps.iter().min_by_key(|(path, _)| !troubled.contains(path))?;
    // An error in a stub, or in a file of another language, says nothing of the case's own code.
    if files.iter().any(|path| reading.gap(path).is_none() && is_in_the_language_of(case, path)) {
        corrected!("errors-in-other-files");
        return None;
    }
    Some(format!("{path}: {why}"))
}

/// A case that states no language has those of its sites.
fn is_in_the_language_of(case: &FixCase, path: &str) -> bool {
    let Some(language) = languages::of_file(path) else { return false };
    match &case.language {
        Some(stated) => languages::canonical(stated) == language,
        None => case.fix.sites.iter().any(|site| languages::of_file(&site.path) == Some(language)),
    }
}

fn void_sites(runs: &Runs, region: &FixRegion, context: &Context) -> Vec<String> {
    let Some(facts) = runs.facts(&Pin::VULNERABLE, context) else { return Vec::new() };
    let mut names = BTreeSet::new();
    for path in BTreeSet::from_iter(region.site_files()) {
        let functions = facts.functions_of(path).into_iter().flatten();
        names.extend(
            functions.flat_map(|it| Function::spellings(&it.name)).chain([GLOBAL.into()]).map(|name| (path, name)),
        );
    }
    let is_void = |path: &Text, name: &Text| {
        !facts.has_file(path) || facts.functions_of(path).is_some() && !names.contains(&(path, (&**name).into()))
    };
    let sites = region.sites.iter().filter_map(|(path, name)| Some((path.as_ref()?, name)));
    sites.filter(|(path, name)| is_void(path, name)).map(|(path, name)| format!("{path}::{name}")).collect()
}
