//! What a hook's report makes of one change.

use super::{changed, fixture, flaw, injection, one_push, replay, verdict};
use crate::domain::protocol::Outcome::{Caught, Failed, FalseAlarm, Missed, NotCovered, NotRun, Quiet};
use crate::domain::scan::Ending;
use crate::score::tests::build::{Draft, crashed, ended, facts, finding, scan};
use crate::score::tests::fixture::Fixture;
use crate::score::tests::read::{assert_notices, places};

fn catches(fixture: &Fixture, finding: Draft) -> bool {
    verdict(fixture, &[scan("r-v1", &[finding])]).outcome == Caught
}

#[test]
fn a_catch_is_of_the_family_and_in_the_function_or_within_ten_lines_of_the_change() {
    let fixture = one_push(|push| push.files = changed(&["app.py", "lib.py"]));
    for (places, is_caught) in [
        (&["app.py:40", "app.py:62", "app.py:100", "app.py:120", "lib.py:51"][..], true),
        (&["app.py:39", "app.py:63", "app.py:99", "app.py:121", "lib.py:110", "util.py:51", "app.py", ""], false),
    ] {
        places.iter().for_each(|place| assert_eq!(catches(&fixture, injection(place)), is_caught, "{place}"));
    }
    assert!(catches(&fixture, finding("app.py:51", &[78])));
    assert!(!catches(&fixture, finding("app.py:51", &[22])) && !catches(&fixture, finding("app.py:51", &[])));
}

#[test]
fn the_function_is_also_known_by_its_name() {
    let mut unlined = one_push(|push| flaw(push).function_lines = None);
    assert!(catches(&unlined, injection("app.py").function("Client::install")));
    unlined.sources.insert("r-v1".into(), facts(&["app.py"], &[("app.py", "install", 150, 160)], &[]));
    assert!(catches(&unlined, injection("app.py:150")) && !catches(&unlined, injection("app.py:161")));

    let global = one_push(|push| flaw(push).function = Some("<global>".into()));
    assert!(!catches(&global, injection("app.py:1").function("<module>")));
    // With no labelled file, the function is sought in the changed ones.
    let unplaced = one_push(|push| flaw(push).path = None);
    assert!(catches(&unplaced, injection("app.py:110")) && !catches(&unplaced, injection("util.py:110")));
}

#[test]
fn a_secret_goes_by_lines_alone() {
    let fixture = one_push(|push| flaw(push).family = "config_secrets".into());
    assert!(catches(&fixture, finding("app.py:62", &[798])) && !catches(&fixture, finding("app.py:110", &[798])));
}

#[test]
fn the_reason_names_the_finding_that_came_closest() {
    let closest_first = [
        (injection("app.py:110"), "B608 at app.py:110 is in the vulnerable function"),
        (injection("app.py:52"), "B608 at app.py:52 is on a changed line"),
        (injection("app.py:47"), "B608 at app.py:47 is 3 lines from a changed line"),
        (
            finding("app.py:51", &[22]),
            "the nearest new finding, a finding at app.py:51, is on a changed line, and is not of the family injection",
        ),
        (injection("app.py:70"), "the nearest new finding, B608 at app.py:70, is 18 lines from a changed line"),
        (injection("a.py:51"), "the nearest new finding, B608 at a.py:51, is near no changed line"),
    ];
    let cited =
        ["app.py:110, app.py:52, app.py:47", "app.py:52, app.py:47", "app.py:47", "app.py:51", "app.py:70", "a.py:51"];
    for (at, (_, reason)) in closest_first.iter().enumerate() {
        let report: Vec<Draft> = closest_first[at..].iter().rev().map(|(finding, _)| finding.clone()).collect();
        let case = verdict(&fixture(1, 0), &[scan("r-v1", &report)]);
        assert_eq!((&*case.reason, &*places(&case.findings)), (*reason, cited[at]));
    }
}

#[test]
fn any_finding_on_an_ordinary_change_is_a_false_alarm() {
    let case = verdict(&fixture(0, 1), &[scan("r-o1", &[injection("z.py:1"), finding("notes.txt", &[])])]);
    assert_eq!(
        (case.outcome, &*case.reason),
        (FalseAlarm, "2 new findings on an ordinary change, such as a finding at notes.txt")
    );
    assert_eq!((case.group.as_deref(), case.target.as_deref()), (Some("injection"), Some("r")));
    let details = replay(&case);
    assert_eq!((details.vulnerable, details.new_findings, details.old_findings), (false, 2, None));

    let quiet = verdict(&fixture(0, 1), &[scan("r-o1", &[])]);
    assert_eq!((quiet.outcome, &*quiet.reason), (Quiet, "no finding"));
}

#[test]
fn a_scan_that_did_not_finish_gives_its_own_outcome() {
    let stopped = |ending: fn(String) -> Ending| ended("r-v1", ending("why".into()));
    for (scan, outcome, reason) in [
        (crashed("r-v1"), Failed, "the replay failed: it crashed"),
        (ended("r-v1", Ending::Finished), Failed, "the replay failed: it left no report"),
        (stopped(Ending::NotRun), NotRun, "not replayed: why"),
        (stopped(Ending::NotCovered), NotCovered, "not covered: why"),
        (scan("r-v1--head", &[]), NotRun, "not replayed: there is no report of this change"),
        (scan("r-v1", &[]), Missed, "no finding"),
    ] {
        let case = verdict(&fixture(1, 0), &[scan]);
        assert_eq!((case.outcome, &*case.reason), (outcome, reason));
    }
}

#[test]
fn only_the_first_repeat_is_scored() {
    let repeat = |label, report: &[Draft]| scan("r-v1", report).in_repeat(label);
    let score =
        fixture(1, 0).score(&[repeat("10", &[]), repeat("2", &[injection("app.py:51").score(1.0)]), repeat("3", &[])]);
    assert_eq!(score.cases[0].outcome, Caught);
    assert_notices(&score, &["were chosen on this slice", "rates use the first repeat"]);
}
