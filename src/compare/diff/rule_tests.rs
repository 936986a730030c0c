//! Which rule tests pass on each side, and what became of each.

use std::collections::{BTreeMap, BTreeSet};

use super::result::{RuleTest, TestDiff};
use crate::domain::Text;
use crate::domain::annotation::{Annotations, Expectation, Relevance};
use crate::domain::finding::Finding;

/// What a test is known by when its file is edited: its file, rule, expectation and code, and which of its kind it is.
type TestId = (Text, Option<Text>, Expectation, Text, usize);

/// Tests, each with whether it passes. An unannotated line is here only if it is flagged, and so fails.
pub(super) struct Outcomes(BTreeMap<TestId, (RuleTest, bool)>);

impl Outcomes {
    pub(super) fn new(annotations: &Annotations, findings: &[Finding]) -> Self {
        // By place and by the rule that the file's annotations know it as.
        let mut flagged: BTreeMap<(&Text, u32, Option<&Text>), &Finding> = BTreeMap::new();
        for finding in findings {
            if let (Relevance::Tested(rule), Some(path)) = (annotations.relevance(finding), &finding.location.path) {
                flagged.insert((path, finding.location.line.unwrap_or(0), rule), finding);
            }
        }
        let mut outcomes = Self(BTreeMap::new());
        let mut counts = BTreeMap::new();
        for (path, annotation) in annotations.iter().filter(|(_, it)| it.expects != Expectation::Either) {
            let finding = flagged.remove(&(path, annotation.line, annotation.rule.as_ref()));
            let test = RuleTest {
                path: path.clone(),
                line: annotation.line,
                rule: annotation.rule.clone(),
                expects: annotation.expects,
                annotated: true,
                code: Some(annotation.code.clone()),
            };
            let passes = finding.is_some() == (annotation.expects == Expectation::Finding);
            let listed = outcomes.add(test, passes, &mut counts);
            // An annotation that names no rule is listed under the one that flags its line.
            listed.rule = annotation.rule.clone().or_else(|| finding?.rule.clone());
        }
        for ((path, line, rule), finding) in flagged {
            let (rule, code) = (rule.or(finding.rule.as_ref()).cloned(), finding.details().code.clone());
            let test =
                RuleTest { path: path.clone(), line, rule, expects: Expectation::NoFinding, annotated: false, code };
            outcomes.add(test, false, &mut counts);
        }
        outcomes
    }

    fn add(&mut self, test: RuleTest, passes: bool, counts: &mut BTreeMap<TestId, usize>) -> &mut RuleTest {
        let mut id = id_of(&test);
        let earlier = counts.entry(id.clone()).or_default();
        id.4 = *earlier;
        *earlier += 1;
        &mut self.0.entry(id).or_insert((test, passes)).0
    }

    fn annotated(&self) -> impl Iterator<Item = (&TestId, &RuleTest)> {
        self.0.iter().filter(|(_, (test, _))| test.annotated).map(|(id, (test, _))| (id, test))
    }
}

fn id_of(test: &RuleTest) -> TestId {
    let code = test.code.clone().unwrap_or_else(|| test.line.to_string().into());
    // Unannotated lines are counted apart, so that flagging one renumbers no annotated test.
    let expects = if test.annotated { test.expects } else { Expectation::Either };
    (test.path.clone(), test.rule.clone(), expects, code, 0)
}

/// `earlier_tests` are the tests as they were before the change. `had_line` says whether an unannotated line was
/// there, and unannotated, too.
pub(super) fn compare(
    [before, after]: [&Outcomes; 2],
    earlier_tests: &Outcomes,
    had_line: impl Fn(&RuleTest) -> bool,
) -> TestDiff {
    let mut diff = TestDiff { ran: true, ..TestDiff::default() };
    let earlier: BTreeSet<&TestId> = earlier_tests.annotated().map(|(id, _)| id).collect();
    let mut removed = Vec::from_iter(earlier_tests.annotated().filter(|(id, _)| !after.0.contains_key(*id)));
    for (id, (test, passes)) in &after.0 {
        let failed_before = before.0.get(id).is_some_and(|(_, passed)| !passed);
        let is_new =
            if test.annotated { !earlier.contains(id) && !take_moved(&mut removed, id) } else { !had_line(test) };
        let rule = test.rule.clone().or_else(|| before.0.get(id)?.0.rule.clone());
        let test = &RuleTest { rule, ..test.clone() };
        if is_new && test.annotated {
            diff.added.push(test.clone());
        }
        *if *passes { &mut diff.passing } else { &mut diff.failing } += 1;
        match (passes, failed_before) {
            (true, false) => {}
            (true, true) => diff.newly_passing.push(test.clone()),
            (false, true) if !is_new => diff.still_failing.push(test.clone()),
            (false, _) => diff.newly_failing.push(test.clone()),
        }
    }
    let no_longer_flagged = before.0.iter().filter(|(id, (test, _))| !test.annotated && !after.0.contains_key(*id));
    diff.newly_passing.extend(no_longer_flagged.map(|(_, (test, _))| test.clone()));
    diff.removed.extend(removed.into_iter().map(|(_, test)| test.clone()));
    let TestDiff { newly_failing, newly_passing, still_failing, added, removed, .. } = &mut diff;
    for tests in [newly_failing, newly_passing, still_failing, added, removed] {
        tests.sort_by(|a, b| (&a.rule, &a.path, a.line).cmp(&(&b.rule, &b.path, b.line)));
    }
    diff
}

/// Whether one of the `removed` tests is this one in another file. It is then no longer listed.
fn take_moved(removed: &mut Vec<(&TestId, &RuleTest)>, (_, rule, expects, code, _): &TestId) -> bool {
    let at = removed.iter().position(|(other, _)| (&other.1, &other.2, &other.3) == (rule, expects, code));
    at.map(|at| removed.remove(at)).is_some()
}
