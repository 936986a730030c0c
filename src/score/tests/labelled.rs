//! The `labelled` protocol.

use super::build::{Draft, crashed, ended, entry, finding, in_group, sole, target_key};
use super::fixture::Fixture;
use super::read::{assert_absent, assert_notices, assert_values, case, counts, groups, outcomes, places, unanswered};
use crate::domain::entry::Entry;
use crate::domain::entry::Truth::{BrokenSanitizer, Safe, Vulnerable};
use crate::domain::key::Answers;
use crate::domain::rule::Weakness;
use crate::domain::scan::Ending;
use crate::domain::target::SOLE_TARGET;
use crate::score::rescore::{Edit, Rescorer};

pub(super) fn fixture(entries: &[Entry]) -> Fixture {
    Fixture::new(Answers::Labelled(vec![target_key(SOLE_TARGET, entries)]))
}

/// Five cases of SQL injection, five of cross-site scripting, and a weak hash with no safe case.
pub(super) fn three_categories() -> Fixture {
    let sql = [("s1", Vulnerable), ("s2", Vulnerable), ("s3", BrokenSanitizer), ("s4", Safe), ("s5", Safe)];
    let xss = [("x1", Vulnerable), ("x2", Safe), ("x3", Safe), ("x4", Safe), ("x5", Safe)];
    let sql = sql.map(|(id, truth)| in_group("sql", entry(id, truth, "", &[89])));
    let xss = xss.map(|(id, truth)| in_group("xss", entry(id, truth, "", &[79])));
    fixture(&[&sql[..], &xss, &[in_group("hash", entry("h1", Vulnerable, "", &[328]))]].concat())
}

fn mixed_report() -> [Draft; 7] {
    [
        finding("src/s1.py:3", &[89]).rule("B608"),
        finding("src/s2.py:3", &[943, 78]),
        finding("src/s3/views.py", &[20, 89]),
        finding("src/s4.py:9", &[89]),
        finding("lib.py:1", &[79]).also_at("src/x2.py:4"),
        finding("src/h1.py:1", &[328]),
        finding("src/other.py:1", &[89]),
    ]
}

#[test]
fn a_case_is_flagged_by_a_finding_in_its_file_with_its_cwe() {
    let score = three_categories().score(&[sole(&mixed_report())]);
    assert_eq!(outcomes(&score), "s1 tp, s2 fn, s3 tp, s4 fp, s5 tn, x1 fn, x2 fp, x3 tn, x4 tn, x5 tn, h1 tp");
    assert_eq!(counts(&score.counts), "tp 3, fp 2, fn 2, tn 4");
    assert_eq!(groups(&score.groups), ["hash: tp 1", "sql: tp 2, fp 1, fn 1, tn 1", "xss: fp 1, fn 1, tn 3"]);
    assert_eq!(case(&score, "x2").group.as_deref(), Some("xss"));
    assert!(score.strays.is_empty() && score.targets.is_empty() && score.repeats.is_empty());
    assert_notices(&score, &[]);
}

#[test]
fn rates_are_means_over_the_categories_that_have_such_cases() {
    let score = three_categories().score(&[sole(&mixed_report())]);
    let (tpr, fpr) = ((2.0 / 3.0 + 0.0 + 1.0) / 3.0, (1.0 / 2.0 + 1.0 / 4.0) / 2.0);
    assert_values(&score.metrics, &[("tpr", tpr), ("fpr", fpr), ("youden_j", tpr - fpr), ("precision", 3.0 / 5.0)]);
    assert_values(&score.metrics, &[("pooled_tpr", 0.6), ("pooled_fpr", 2.0 / 6.0), ("pooled_youden_j", 4.0 / 15.0)]);
    assert_values(&score.metrics, &[("broken_sanitizer_recall", 1.0)]);

    let (hash, sql) = (&score.groups[0].metrics, &score.groups[1].metrics);
    assert_values(sql, &[("tpr", 2.0 / 3.0), ("fpr", 0.5), ("youden_j", 1.0 / 6.0), ("precision", 2.0 / 3.0)]);
    assert_absent(hash, &["fpr", "youden_j"]);
    assert!(sql.contains_key("broken_sanitizer_recall") && !hash.contains_key("broken_sanitizer_recall"));
}

#[test]
fn each_verdict_has_its_reason() {
    let mut report = mixed_report().to_vec();
    report.extend([finding("x3.py", &[]), finding("x4.py", &[1, 2, 3, 4, 5, 6, 7]), finding("x4.py", &[7])]);
    let score = three_categories().score(&[sole(&report)]);
    for (id, reason) in [
        ("s1", "flagged by B608 (CWE-89)"),
        ("s3", "flagged by a finding (CWE-20, CWE-89)"),
        ("s2", "the findings in this file name CWE-78, CWE-943, not CWE-89"),
        ("x1", "no finding in this file"),
        ("x3", "the findings in this file name no CWE, not CWE-79"),
        ("x4", "the findings in this file name CWE-1, CWE-2, CWE-3, CWE-4 and 3 more, not CWE-79"),
    ] {
        assert_eq!(&*case(&score, id).reason, reason);
    }
}

#[test]
fn a_verdict_cites_its_three_closest_findings_once_each() {
    let twice = finding("s1.py:5", &[89]).also_at("s1.py:6");
    let report = [finding("s1.py:1", &[943]), finding("s1.py:9", &[89]), twice, finding("s1.py:2", &[943])];
    let score = three_categories().under(Weakness::Related).score(&[sole(&report)]);
    assert_eq!(places(&case(&score, "s1").findings), "s1.py:5, s1.py:9, s1.py:1");
}

#[test]
fn past_twenty_thousand_cases_a_verdict_cites_its_closest_finding_alone() {
    for (cases, cited) in [(20_000, "a.py:1, a.py:2"), (20_001, "a.py:1")] {
        let mut entries = vec![Entry { left_out: true, ..Entry::default() }; cases];
        entries[0] = entry("a", Vulnerable, "", &[89]);
        let score = fixture(&entries).score(&[sole(&[finding("a.py:2", &[89]), finding("a.py:1", &[89])])]);
        assert_eq!(places(&score.cases[0].findings), cited);
    }
}

#[test]
fn true_positives_that_rest_only_on_broad_findings_get_a_warning() {
    let (five, six) = ([89, 1, 2, 3, 4], [89, 1, 2, 3, 4, 5]);
    let warns = |report: &[Draft], parts: &[&str]| assert_notices(&three_categories().score(&[sole(report)]), parts);
    warns(&[finding("s1.py", &five), finding("s2.py", &[89, 79])], &[]);
    warns(&[finding("s1.py", &six), finding("s2.py", &[89])], &["1 of 2 true positives rest only on"]);
    warns(&[finding("s1.py", &[89, 79, 328])], &["1 of 1 true positives rest only on"]);
    warns(&[finding("s1.py", &six), finding("s1.py", &[89]), finding("s4.py", &six)], &[]);
    assert_notices(&three_categories().under(Weakness::Any).score(&[sole(&[finding("s1.py", &six)])]), &[]);
}

#[test]
fn a_report_of_another_benchmark_gets_a_warning_and_a_clean_one_none() {
    assert_notices(&three_categories().score(&[sole(&[finding("other.py", &[89])])]), &["NO FINDING LANDS"]);
    assert_notices(&three_categories().score(&[sole(&[])]), &[]);
}

#[test]
fn a_case_in_an_unread_file_is_unanswered_and_not_flagged() {
    let fixture = fixture(&["a", "b", "c", "d", "e"].map(|id| entry(id, Vulnerable, "", &[89])));
    let report = [finding("d.py", &[89]), finding("e.py", &[79])];
    let score = fixture.score(&[sole(&report).having_read(&["a.py", "b.py"]).choking_on(&["b.py", "d.py"])]);
    assert_eq!((&*outcomes(&score), &*unanswered(&score)), ("a fn, b fn, c fn, d tp, e fn", "b, c"));
    assert_eq!(&*case(&score, "b").reason, "the scanner could not read this file");
    assert_eq!(&*case(&score, "c").reason, "this file is not among those that the scanner read");
    assert_notices(&score, &["2 cases are unanswered"]);
}

#[test]
fn without_a_report_every_case_is_unanswered_and_says_why() {
    for (scan, reason) in [
        (crashed(SOLE_TARGET), "the scan failed: it crashed"),
        (ended(SOLE_TARGET, Ending::Finished), "the scan left no report"),
        (ended(SOLE_TARGET, Ending::NotRun("no budget".into())), "not scanned: no budget"),
        (ended(SOLE_TARGET, Ending::NotCovered("no Go".into())), "not covered: no Go"),
    ] {
        let score = fixture(&[entry("a", Vulnerable, "", &[89])]).score(&[scan]);
        assert_eq!((&*unanswered(&score), &*score.cases[0].reason), ("a", reason));
    }
}

#[test]
fn a_case_outside_only_takes_its_findings_and_is_not_counted() {
    let left_out = Entry { left_out: true, ..entry("a", Vulnerable, "", &[89]) };
    let score = fixture(&[left_out, entry("b", Vulnerable, "", &[89])]).score(&[sole(&[finding("b/a.py", &[89])])]);
    assert_eq!((&*outcomes(&score), &*score.cases[0].reason), ("b fn", "no finding in this file"));
    assert_eq!(groups(&score.groups), ["other: fn 1"]);
}

#[test]
fn a_case_may_be_named_by_its_path_or_its_number() {
    let ids = ["web/cart", "v1.2/list", "shop/pay.php", "Case00012", "Case0013", "00014"];
    let fixture = fixture(&ids.map(|id| entry(id, Vulnerable, "", &[89])));
    for (path, owner) in [
        ("web/cart.php", Some(0)),
        ("/src/web/cart.php", Some(0)),
        ("/src/v1.2/list", Some(1)),
        ("/src/shop/pay.php", Some(2)),
        ("/src/myshop/pay.php", None),
        ("/src/web/cart.d/main", None),
        ("/src/case-00012_b.py", Some(3)),
        ("/src/case_00012/main.py", Some(3)),
        ("/src/case_0013.py", None),
        ("/src/00014_b.py", None),
    ] {
        let score = fixture.score(&[sole(&[finding(path, &[89])])]);
        assert_eq!(score.cases.iter().position(|case| case.outcome.is_right()), owner, "{path}");
    }
}

#[test]
fn the_analyses_count_as_the_score_does() {
    let in_login = |id, cwe| Entry { case_name: Some("login".into()), ..entry(id, Vulnerable, "", &[cwe]) };
    let two_cases_of_a_file = (
        fixture(&[in_login("login:89", 89), in_login("login:79", 79)]),
        vec![finding("src/login.py:1", &[89]), finding("src/login.py:2", &[79])],
    );
    let checkout_named_like_a_case = (
        fixture(&["shop", "cart", "pay"].map(|id| entry(id, Vulnerable, "", &[89]))),
        ["/shop/cart.py:1", "/shop/pay.py:1", "/shop/util.py:1"].map(|place| finding(place, &[89])).into(),
    );
    for (fixture, findings) in [two_cases_of_a_file, checkout_named_like_a_case] {
        let scans = [sole(&findings)];
        let keep_all = |_| vec![Edit::Keep; findings.len()];
        let again =
            fixture.with_context(|context| Rescorer::new(&fixture.answers, &scans, *context, &[]).numbers(&keep_all));
        assert_eq!(again.counts["tp"].0, 2.0);
        assert_eq!(again.counts, fixture.score(&scans).counts);
    }
}
