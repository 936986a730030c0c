//! When two findings are "the same". Each answer is a key to compare by, and each says why it can't be another.
//!
//! The message is left out where it can be, since it may quote a line number or be worded anew by a model in each scan.
//!
//! Two answers lie in `domain/`, since layers below this one need them: `Finding::identity`, for a finding that was
//! written twice, and `Claim`, for what a review judges.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use serde::Serialize;

use crate::domain::Text;
use crate::domain::cwe::Cwe;
use crate::domain::family::{Families, Family};
use crate::domain::finding::{Finding, Location};

/// The usual answer, for scans of the same code: a file, a first line and a rule.
///
/// Run folders store a digest of these, so the order of the fields must stay.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub(crate) struct RuleAtLine<'a>(pub(crate) Option<&'a str>, pub(crate) Option<u32>, pub(crate) Option<&'a str>);

impl<'a> RuleAtLine<'a> {
    pub(crate) fn new(location: &'a Location, rule: Option<&'a str>) -> Self {
        Self(location.path.as_deref(), location.line, rule)
    }

    pub(crate) fn of(finding: &'a Finding) -> Self {
        Self::new(&finding.location, finding.rule.as_deref())
    }
}

/// For listing findings: as [`RuleAtLine`], but two regions that start on one line and end on different ones stay two.
pub(crate) fn rule_at_region(finding: &Finding) -> (&Location, Option<&str>) {
    (&finding.location, finding.rule.as_deref())
}

/// For joining the reports of two scanners, which share no rules.
pub(crate) fn cwes_at_region(finding: &Finding) -> (&Location, &[Cwe]) {
    (&finding.location, &finding.cwes)
}

/// For the agreement of two runs in `fixes`. A model names the same flaw by another rule or CWE each time.
pub(crate) fn families_at_line<'a>(
    finding: &'a Finding,
    families: &Families,
) -> (Option<&'a str>, Option<u32>, BTreeSet<Family>) {
    (finding.location.path.as_deref(), finding.location.line, families.of_finding(finding).into_iter().collect())
}

/// For scans of different code, as in `pushes`: all but the place, which the caller follows through the change.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Allegation<'a> {
    rule: Option<&'a Text>,
    cwes: Vec<Cwe>,
    family: Option<&'a Family>,
}

impl<'a> Allegation<'a> {
    pub(crate) fn of(finding: &'a Finding) -> Self {
        Self { rule: finding.rule.as_ref(), cwes: finding.sorted_cwes(), family: finding.details().family.as_ref() }
    }
}

/// For `diff`, where a finding may have moved: its rule, and the text of its line without white space.
pub(crate) fn rule_on_code(finding: &Finding) -> (Option<&str>, String) {
    (finding.rule.as_deref(), finding.code().unwrap_or_default().split_whitespace().collect())
}

/// For `diff`, where a report quotes no code: the message is all that is left. Its digits may be line numbers.
pub(crate) fn rule_with_message(finding: &Finding) -> (Option<&str>, String) {
    (finding.rule.as_deref(), finding.message.replace(|letter: char| letter.is_ascii_digit(), ""))
}

/// For the matcher: orders findings by all that a match rule can see, so equal ones can stand in for each other.
pub(crate) fn compare_as_matched(a: &Finding, b: &Finding) -> Ordering {
    let (ours, theirs) = (a.details(), b.details());
    (&a.location, &a.cwes, &ours.other_locations, &ours.family, &ours.case_key).cmp(&(
        &b.location,
        &b.cwes,
        &theirs.other_locations,
        &theirs.family,
        &theirs.case_key,
    ))
}
