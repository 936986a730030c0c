//! The protocol's place: where a finding must be, on one side of a fix.

use std::borrow::Cow;
use std::collections::BTreeSet;

use foldhash::HashMap;

use super::runs::{Run, Runs};
use crate::domain::Text;
use crate::domain::edition::corrections::corrected;
use crate::domain::entry::Entry;
use crate::domain::finding::Finding;
use crate::domain::population::{FixCase, Pin};
use crate::domain::rule::Weakness;
use crate::domain::scorecard::details::Clause;
use crate::domain::source::{ChangeIndex, FileChange, Function, Side, Spot, is_test_file};
use crate::score::Context;
use crate::score::matcher::Matcher;

/// The places on one side of a fix where a finding matches the case.
pub(super) struct FixRegion<'a> {
    case: &'a FixCase,
    side: Side,
    changes: &'a [FileChange],
    by_path: ChangeIndex<'a>,
    /// Each site's path on this side, and its function. A site in a deleted file has no path.
    pub(super) sites: Vec<(Option<Text>, Text)>,
}

/// A finding, and where it lies relative to the fix.
pub(super) struct Candidate<'a> {
    pub(super) pin: Pin,
    pub(super) finding: &'a Finding,
    pub(super) function: Option<Text>,
    pub(super) is_of_family: bool,
    /// The clauses that its place meets.
    pub(super) clauses: Vec<Clause>,
    /// The lines to the nearest hunk of its file.
    pub(super) distance: Option<u32>,
    /// Its file holds a site, or the fix changes it.
    pub(super) is_in_range: bool,
}

impl<'a> FixRegion<'a> {
    pub(super) fn new(runs: &Runs<'a>, side: Side, context: &Context<'a>) -> Self {
        let (old, new) = (runs.facts(&Pin::VULNERABLE, context), runs.facts(&Pin::FIXED, context));
        let changes = old.or(new).and_then(|facts| facts.changes.as_deref()).unwrap_or_default();
        let mut sites = Vec::new();
        for site in runs.case.fix.sites.iter().filter(|site| old.is_some() || matches!(site.spot, Spot::Function(_))) {
            let later = FileChange::find(changes, Side::Old, &site.path).map_or(Some(&site.path), |it| it.new.as_ref());
            let before = old.and_then(|facts| facts.functions_of(&site.path)).unwrap_or_default();
            let after = new.zip(later).and_then(|(facts, path)| facts.functions_of(path)).unwrap_or_default();
            let path = if side == Side::Old { Some(&site.path) } else { later };
            sites.extend(site.resolve(changes, before, after).into_iter().map(|name| (path.cloned(), name)));
        }
        Self { case: runs.case, side, changes, by_path: ChangeIndex::new(changes, side), sites }
    }

    /// The files that hold a site or that the fix changes.
    pub(super) fn files(&self) -> BTreeSet<&Text> {
        self.changes.iter().filter_map(|change| change.path(self.side)).chain(self.site_files()).collect()
    }

    pub(super) fn site_files(&self) -> impl Iterator<Item = &Text> {
        self.sites.iter().filter_map(|(path, _)| path.as_ref())
    }

    /// What a file of this side is called after the fix.
    pub(super) fn after_the_fix<'p>(&'p self, path: &'p Text) -> Option<&'p Text> {
        self.by_path.of(path).map_or(Some(path), |change| change.new.as_ref())
    }

    pub(super) fn candidates(&self, run: Run<'a>, context: &Context) -> Vec<Candidate<'a>> {
        let (files, is_of_family) = (self.files(), is_of_family(self.case, context));
        let mut site_files: HashMap<&str, Vec<Option<&Text>>> = HashMap::default();
        self.sites.iter().for_each(|(path, name)| site_files.entry(name).or_default().push(path.as_ref()));
        let candidate = |finding: &'a Finding| {
            let path = finding.location.path.as_ref().filter(|path| files.contains(path));
            let function = run.functions.of(finding);
            let place = |path| {
                let names = function.iter().flat_map(|full| Function::spellings(full));
                let namesakes: Vec<_> =
                    names.filter_map(|name| sites_named(&site_files, name)).flatten().copied().collect();
                self.place(path, finding.location.line, &namesakes, context)
            };
            let (clauses, distance) = path.map(place).unwrap_or_default();
            let (is_of_family, is_in_range) = (is_of_family(finding), path.is_some());
            Candidate { pin: run.pin, finding, function, is_of_family, clauses, distance, is_in_range }
        };
        run.scan.findings().iter().map(candidate).collect()
    }

    /// `namesakes` holds the files of the sites that have the same name as the finding's function.
    fn place(
        &self,
        path: &Text,
        line: Option<u32>,
        namesakes: &[Option<&Text>],
        context: &Context,
    ) -> (Vec<Clause>, Option<u32>) {
        let distance = line.and_then(|line| self.by_path.distance(path, line));
        let is_site = namesakes.contains(&Some(path));
        let is_left_out = context.settings.matching.test_files == Some(false) && is_test_file(path);
        let has_site_name = !is_site && self.by_path.of(path).is_some() && !namesakes.is_empty();
        if has_site_name && is_left_out {
            corrected!("function-names-in-tests");
        }
        let clauses = [
            (Clause::Site, is_site),
            (Clause::FunctionName, !is_left_out && has_site_name),
            (Clause::HunkWindow, !is_left_out && distance.is_some_and(|lines| lines <= context.rule.lines)),
        ];
        (clauses.into_iter().filter_map(|(clause, holds)| holds.then_some(clause)).collect(), distance)
    }
}

impl Candidate<'_> {
    pub(super) fn is_match(&self) -> bool {
        self.is_of_family && !self.clauses.is_empty()
    }

    /// Whether it counts only because the fix also changed a test.
    pub(super) fn rests_on_a_test(&self) -> bool {
        !self.clauses.contains(&Clause::Site) && self.finding.location.path.as_deref().is_some_and(is_test_file)
    }

    /// The best first, in an order that the report's own can't change.
    pub(super) fn rank(&self) -> impl Ord {
        let miss = match (self.clauses.is_empty(), self.is_in_range, self.is_of_family) {
            (false, _, true) => 0,
            // Tests are full of unrelated findings, which say nothing of why the flaw was missed.
            (_, _, false) if self.rests_on_a_test() => 5,
            (false, _, false) => 1,
            (true, true, true) => 2,
            (true, true, false) => 3,
            (true, false, true) => 4,
            (true, false, false) => 5,
        };
        let Finding { location, rule, message, cwes, severity, .. } = self.finding;
        let closeness =
            (miss, self.rests_on_a_test(), self.clauses.first().copied(), self.distance.unwrap_or(u32::MAX));
        (closeness, location, rule, message, cwes, severity, &self.finding.details().family, &self.function, self.pin)
    }
}

/// The weakness test of a case, under the rule in force.
pub(crate) fn is_of_family<'a>(case: &FixCase, context: &Context<'a>) -> impl Fn(&Finding) -> bool + use<'a> {
    // The matcher lets an equal CWE pass under any rule, and that would be credit across families.
    let cwes = if context.rule.cwe == Weakness::Family { [].into() } else { case.cwes.clone() };
    let entry = Entry { cwes, family: Some(case.family.clone()), ..Entry::default() };
    let matcher = Matcher::new(context.rule, context.families);
    move |finding| matcher.weakness_off(&entry, finding).is_some()
}

fn sites_named<'a, T>(by_name: &'a HashMap<&str, T>, name: Cow<str>) -> Option<&'a T> {
    let sites = by_name.get(&*name)?;
    // The name is owned only where a `prototype` was taken out of it.
    if matches!(name, Cow::Owned(_)) {
        corrected!("prototype-object-methods");
    }
    Some(sites)
}
