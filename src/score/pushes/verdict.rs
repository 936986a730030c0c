//! The verdict on one push.

use super::place::PushRegion;
use super::replay::{Replayed, head_facts};
use crate::domain::arm::Replay;
use crate::domain::entry::Entry;
use crate::domain::family::Family;
use crate::domain::finding::Finding;
use crate::domain::pool::{Flaw, Push, Repository};
use crate::domain::protocol::Outcome;
use crate::domain::scan::Ending;
use crate::domain::scorecard::details::CaseDetails;
use crate::domain::scorecard::{Case, Cited};
use crate::domain::words::counted;
use crate::score::Context;
use crate::score::matcher::Matcher;

const MAX_CITED: usize = 20;

pub(super) struct Verdict<'a> {
    pub(super) repository: &'a Repository,
    pub(super) push: &'a Push,
    pub(super) replayed: Replayed<'a>,
    pub(super) outcome: Outcome,
    /// The findings that catch it, or that are false alarms.
    flags: Vec<&'a Finding>,
    /// For a miss: the finding that came closest.
    nearest: Option<&'a Finding>,
    reason: String,
}

impl<'a> Verdict<'a> {
    pub(super) fn new(repository: &'a Repository, push: &'a Push, replayed: Replayed<'a>, context: &Context) -> Self {
        let (outcome, reason) = match (&replayed.ending, &push.flaw) {
            (Ending::Failed(why), _) => (Outcome::Failed, format!("the replay failed: {}", first_line(why))),
            (Ending::NotRun(why), _) => (Outcome::NotRun, format!("not replayed: {why}")),
            (Ending::NotCovered(why), _) => (Outcome::NotCovered, format!("not covered: {why}")),
            (Ending::Finished, Some(_)) => (Outcome::Missed, nothing_new(&replayed, context)),
            (Ending::Finished, None) => (Outcome::Quiet, nothing_new(&replayed, context)),
        };
        let mut verdict = Self { repository, push, replayed, outcome, flags: Vec::new(), nearest: None, reason };
        verdict.replayed.findings.sort_by_cached_key(|finding| Cited::from(*finding));
        match (&push.flaw, &verdict.replayed.findings[..]) {
            (Some(flaw), _) => verdict.judge_flaw(flaw, context),
            (None, []) => {}
            (None, all @ [first, ..]) => {
                verdict.reason =
                    format!("{} on an ordinary change, such as {}", counted(all.len(), "new finding"), named(first));
                (verdict.outcome, verdict.flags) = (Outcome::FalseAlarm, all.to_vec());
            }
        }
        verdict
    }

    fn judge_flaw(&mut self, flaw: &Flaw, context: &Context) {
        let is_of_family = is_of_family(&flaw.family, context);
        let region = PushRegion::new(self.push, flaw, head_facts(self.push, context), context.rule.lines);
        let candidate = |finding: &&'a Finding| {
            let place = region.place(finding);
            ((!place.counts(), !is_of_family(finding), place), *finding)
        };
        let mut candidates: Vec<_> = self.replayed.findings.iter().map(candidate).collect();
        candidates.sort_by_key(|(rank, _)| *rank);
        self.flags =
            candidates.iter().filter(|((is_off, is_other, _), _)| !is_off && !is_other).map(|it| it.1).collect();
        let family = &flaw.family;
        let has_no_rules = context.scanner.families.as_ref().is_some_and(|known| !known.contains(family));
        match candidates.first() {
            Some(&((_, _, place), finding)) if !self.flags.is_empty() => {
                (self.outcome, self.reason) = (Outcome::Caught, format!("{} is {}", named(finding), place.in_words()));
            }
            _ if self.outcome != Outcome::Missed => {}
            _ if has_no_rules => {
                self.outcome = Outcome::NotCovered;
                self.reason = format!("not covered: the scanner has no rules for {family}");
            }
            Some(&((_, is_other, place), finding)) => {
                let other = if is_other { format!(", and is not of the family {family}") } else { String::new() };
                self.reason = format!("the nearest new finding, {}, is {}{other}", named(finding), place.in_words());
                self.nearest = Some(finding);
            }
            None => {}
        }
    }

    /// A replay that failed or is missing is in no rate.
    pub(super) fn is_usable(&self) -> bool {
        !matches!(self.outcome, Outcome::Failed | Outcome::NotRun)
    }

    pub(super) fn is_vulnerable(&self) -> bool {
        self.push.flaw.is_some()
    }

    pub(super) fn is_flagged(&self) -> bool {
        !self.flags.is_empty()
    }

    pub(super) fn is_covered(&self) -> bool {
        self.replayed.ending == Ending::Finished || self.is_flagged()
    }

    /// The highest threshold that still flags it. No threshold holds back a finding that has no score.
    pub(super) fn score(&self) -> Option<f64> {
        self.flags.iter().map(|finding| finding.details().score.unwrap_or(f64::INFINITY)).reduce(f64::max)
    }

    pub(super) fn family(&self) -> Option<&'a Family> {
        self.push.flaw.as_ref().map(|flaw| &flaw.family).or(self.repository.family.as_ref())
    }

    pub(super) fn case(&self, flagged_at: Vec<u32>) -> Case {
        let details = Replay {
            repository: self.repository.id.clone(),
            vulnerable: self.is_vulnerable(),
            covered: self.is_covered(),
            score: self.score().filter(|score| score.is_finite()),
            flagged_at,
            new_findings: self.replayed.findings.len(),
            old_findings: self.replayed.old,
            skipped: self.replayed.skipped(self.push),
            method: self.push.method.clone(),
            post_cutoff: self.push.flaw.as_ref().and_then(|flaw| flaw.post_cutoff),
        };
        Case {
            group: self.family().cloned(),
            target: Some(self.repository.id.clone()),
            findings: self.flags.iter().chain(&self.nearest).take(MAX_CITED).map(|it| Cited::from(*it)).collect(),
            details: Some(CaseDetails::Pushes(Box::new(details)).into()),
            ..Case::new(self.push.id.clone(), self.outcome, self.reason.as_str().into())
        }
    }
}

/// The weakness test of a family, under the rule in force.
pub(super) fn is_of_family<'a>(family: &Family, context: &Context<'a>) -> impl Fn(&Finding) -> bool + use<'a> {
    let entry = Entry { family: Some(family.clone()), ..Entry::default() };
    let matcher = Matcher::new(context.rule, context.families);
    move |finding| matcher.weakness_off(&entry, finding).is_some()
}

fn nothing_new(replayed: &Replayed, context: &Context) -> String {
    let scope = if context.scanner.fast { " in the files scanned" } else { "" };
    match replayed.old {
        Some(old @ 1..) => format!("no new finding{scope}; the head's {old} were at the base too"),
        _ => format!("no finding{scope}"),
    }
}

fn named(finding: &Finding) -> String {
    format!("{} at {}", finding.rule.as_deref().unwrap_or("a finding"), finding.location)
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}
