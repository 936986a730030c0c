//! The pool of findings, the sample that is judged, and the rate.

use super::{SITE, before, filled, fix, fixture, injection, one_case, reports, score};
use crate::domain::key::Answers;
use crate::domain::population::Pin;
use crate::domain::review::JudgeKind::{self, Model, Person};
use crate::domain::review::{Claim, Judge, Judgement, Verdict};
use crate::score::Scan;
use crate::score::fixes::precision::Sample;
use crate::score::tests::build::{Draft, finding};
use crate::score::tests::fixture::Fixture;
use crate::score::tests::read::{assert_absent, assert_notices, assert_values, counts, listed};

fn sample(fixture: &Fixture, scans: &[Scan]) -> Sample {
    let Answers::Fixes(population) = &fixture.answers else { unreachable!() };
    fixture.with_context(|context| Sample::draw(population, &filled(fixture, scans), context))
}

fn on_lines(lines: impl IntoIterator<Item = u32>) -> Vec<Draft> {
    lines.into_iter().map(|line| injection(&format!("util.py:{line}"))).collect()
}

fn drawn_lines(scans: &[Scan]) -> String {
    listed(sample(&one_case(), scans).drawn.iter().map(|pooled| pooled.claim.line.unwrap()))
}

fn judgement((case, family): (&str, &str), line: u32, (name, kind): (&str, JudgeKind), verdict: Verdict) -> Judgement {
    let (case, family, path) = (case.into(), family.into(), Some("util.py".into()));
    let claim = Claim { case, pin: "aa".into(), family, path, line: Some(line), text: None };
    let judge = Judge { name: name.into(), kind };
    Judgement { claim, verdict, note: String::new(), judge, at: jiff::Timestamp::UNIX_EPOCH }
}

#[test]
fn the_pool_holds_the_lines_of_the_family_that_both_runs_flag_at_most_ten_lines_apart() {
    let shared = [on_lines([7, 7]), vec![finding("util.py:8", &[22])]].concat();
    let a = reports("c", &[Pin::VulnerableA], &[shared.clone(), on_lines([1])].concat());
    let scans = [a, reports("c", &[Pin::VulnerableB], &[shared, on_lines([2, 3])].concat())].concat();
    assert_eq!(counts(&score(&one_case(), &scans).counts), "missed 1, pooled 2, sampled 2, in_one_run 1");
    assert_eq!(sample(&one_case(), &scans).drawn[1].function.as_deref(), Some("find"));
}

#[test]
fn up_to_fifteen_are_all_judged_and_of_more_every_third_in_the_order_of_their_text() {
    assert_eq!(drawn_lines(&before(&on_lines(11..=25))), listed(11..=25));
    // As text, the sites run from 10 to 16, and then from 1 to 9, since a colon follows the line.
    assert_eq!(drawn_lines(&before(&on_lines(1..=16))), "10, 13, 16, 3, 6, 9");
}

#[test]
fn precision_is_pending_until_the_whole_sample_is_judged() {
    let (c, d) = (("c", "injection"), ("d", "path"));
    let mut fixture = fixture(&[fix(c.0, c.1, &[SITE]), fix(d.0, d.1, &[SITE])]);
    let scans = [before(&on_lines(1..=3)), reports("d", &Pin::VULNERABLE, &[finding("util.py:1", &[22])])].concat();
    fixture.judgements = vec![
        judgement(c, 1, ("m", Model), Verdict::True),
        judgement(c, 2, ("m", Model), Verdict::TruePrivileged),
        judgement(c, 3, ("m", Model), Verdict::FalseGuarded),
        judgement(c, 99, ("elsewhere", Person), Verdict::True),
    ];
    let partly = score(&fixture, &scans);
    assert_absent(&partly.metrics, &["precision"]);
    assert_eq!((partly.metrics["precision"].note.as_deref(), partly.counts["judged"].0), (Some("pending"), 3.0));
    assert_values(&partly.groups[0].metrics, &[("precision", 2.0 / 3.0)]);
    assert_notices(&partly, &["Precision is pending: verdicts cover 3 of 4"]);

    fixture.judgements.push(judgement(d, 1, ("m", Model), Verdict::True));
    let whole = score(&fixture, &scans);
    assert_values(&whole.metrics, &[("precision", 3.0 / 4.0)]);
    assert_notices(&whole, &["Precision is model-labelled, and rests on 4 of 4 pooled findings, judged by m (model)."]);

    let split = [("a", Verdict::True), ("b", Verdict::FalseNotAttacker)];
    fixture.judgements.extend(split.map(|(name, verdict)| judgement(c, 1, (name, Person), verdict)));
    let tied = score(&fixture, &scans);
    assert_values(&tied.metrics, &[("precision", 0.0)]);
    assert_notices(
        &tied,
        &["the 1 of 4 sampled findings that people judged", "counts 1 finding as false on which the judges are split"],
    );
}
