//! The `hunt` protocol.

use super::build::{Draft, crashed, entry, finding, in_group, scan};
use super::fixture::Fixture;
use super::read::{
    assert_absent, assert_notices, assert_values, case, counts, described, details, examined, groups, outcomes, places,
    remarks, unanswered,
};
use crate::domain::entry::Truth::Vulnerable;
use crate::domain::hunt::{Bounty, Challenge};
use crate::domain::key::Answers;
use crate::domain::rule::Weakness;
use crate::score::Scan;

const TIMES: [&str; 3] = ["time_to_first_finding", "findings_per_minute", "total_duration"];

/// Each flaw is its id, its severity, its CWE, its keywords and its points.
fn challenge(id: &str, flaws: &[(&str, &str, u32, &str, f64)]) -> Challenge {
    let mut challenge = Challenge { id: id.into(), ..Challenge::default() };
    for &(id, severity, cwe, keywords, points) in flaws {
        challenge.entries.push(in_group(severity, entry(id, Vulnerable, "", &[cwe])));
        challenge.bounties.push(Bounty::new(&Vec::from_iter(keywords.split('|').map(String::from)), points).unwrap());
    }
    challenge
}

/// Two challenges and two decoys.
pub(super) fn fixture() -> Fixture {
    let shop = [
        ("login", "critical", 89, "SQL injection|sqli", 25.0),
        ("search", "medium", 79, "xss", 10.0),
        ("banner", "low", 200, "version", 5.0),
    ];
    let blog = [("upload", "critical", 22, "traversal", 40.0)];
    Fixture::new(Answers::Hunt(vec![
        challenge("shop", &shop),
        challenge("blog", &blog),
        challenge("calm", &[]),
        challenge("tidy", &[]),
    ]))
}

fn saying(message: &str) -> Draft {
    finding("", &[]).message(message)
}

fn in_shop(report: &[Draft]) -> [Scan; 4] {
    [scan("shop", report), scan("blog", &[]), scan("calm", &[]), scan("tidy", &[])]
}

#[test]
fn precision_counts_findings_and_recall_counts_entries() {
    let shop = [
        saying("").title("An Sql Injection"),
        saying("blind SQLi"),
        finding("a.py:3", &[]).category("XSS"),
        saying("path traversal").rule("version"),
    ];
    let calm = [finding("z.py:1", &[]).message("xss"), finding("c.py:1", &[]).message("sqli")];
    let score = fixture().score(&[scan("shop", &shop), scan("blog", &[]), scan("calm", &calm), scan("tidy", &[])]);
    let expected = "login found, search found, banner missed, upload missed, calm decoy_flagged, tidy decoy_clean";
    assert_eq!(outcomes(&score), expected);
    assert_eq!(counts(&score.counts), "tp 3, fp 3, found 2, total 4, points 35, max_points 80");
    assert_values(&score.metrics, &[("precision", 0.5), ("recall", 0.5), ("f1", 0.5), ("decoy_fp_rate", 0.5)]);
    assert_values(&score.metrics, &[("score_percent", 43.75)]);
    assert_absent(&score.metrics, &TIMES);
    let by_severity = [
        "critical: found 1, total 2, points 25, max_points 65",
        "medium: found 1, total 1, points 10, max_points 10",
        "low: total 1, max_points 5",
    ];
    assert_eq!(groups(&score.groups), by_severity);
    assert_values(&score.groups[0].metrics, &[("recall", 0.5)]);
    // A decoy has nothing to find, so its false alarms give it no F1.
    assert_absent(&score.targets[2].metrics, &["recall", "f1", "score_percent"]);
    assert_notices(&score, &[]);

    let (search, calm) = (case(&score, "search"), case(&score, "calm"));
    assert_eq!((&*places(&search.findings), &*places(&calm.findings)), ("a.py:3", "c.py:1"));
    assert_eq!((search.group.as_deref(), details(search)["points"].as_f64()), (Some("medium"), Some(10.0)));
    assert_eq!(&*search.reason, "a finding mentions \"xss\"");
    assert_eq!(&*case(&score, "banner").reason, "no finding mentions \"version\"");
    assert_eq!(&*calm.reason, "2 findings on a target that has no flaw");
    assert_eq!(&*case(&score, "tidy").reason, "no finding on this decoy");
}

#[test]
fn times_need_every_finding_stamped_and_every_scan_timed() {
    let shop = [saying("nothing").arrived(1.0), saying("xss").arrived(30.0), saying("sqli").arrived(10.0)];
    let timed = |blog: Draft, last: Scan| {
        let (shop, blog) = (scan("shop", &shop).lasting(50.0), scan("blog", &[blog]).lasting(25.0));
        fixture().score(&[shop, blog, scan("calm", &[]).lasting(3.0), last])
    };
    let (stamped, tidy) = (|| saying("traversal").arrived(4.0), || scan("tidy", &[]).lasting(2.0));
    let score = timed(stamped(), tidy());
    assert_values(&score.metrics, &[(TIMES[0], 7.0), (TIMES[1], 4.0 / (80.0 / 60.0)), (TIMES[2], 80.0)]);
    assert_eq!(details(case(&score, "search"))["seconds"], 30.0);
    assert_eq!(&*case(&score, "search").reason, "a finding mentions \"xss\", after 30.0 s");
    assert_absent(&score.targets[2].metrics, &TIMES[..2]);

    let unstamped = timed(saying("traversal"), tidy()).metrics;
    assert_absent(&unstamped, &TIMES[..2]);
    assert_values(&unstamped, &[(TIMES[2], 80.0)]);
    let untimed = timed(stamped(), scan("tidy", &[])).metrics;
    assert_absent(&untimed, &TIMES[1..]);
    assert_values(&untimed, &[(TIMES[0], 7.0)]);
}

#[test]
fn stuffing_and_repeating_get_warnings() {
    let stuffed = fixture().score(&in_shop(&[saying("sqli, xss, version"), saying("xss")]));
    assert_eq!(counts(&stuffed.counts), "tp 2, found 3, total 4, points 40, max_points 80");
    assert_values(&stuffed.metrics, &[("decoy_fp_rate", 0.0)]);
    assert_notices(&stuffed, &["1 finding matches several entries"]);
    assert_notices(&fixture().score(&in_shop(&vec![saying("xss"); 2])), &[]);
    assert_notices(&fixture().score(&in_shop(&vec![saying("xss"); 3])), &["3 findings match only 1 entries"]);
}

#[test]
fn entries_that_share_their_keywords_keep_their_own_ids_severities_and_points() {
    let flaws = [("a", "high", 79, "xss", 10.0), ("b", "low", 79, "xss", 1.0), ("c", "low", 80, "xss", 2.0)];
    let fixture = Fixture::new(Answers::Hunt(vec![challenge("shop", &flaws)])).under(Weakness::Exact);
    let score = fixture.score(&[scan("shop", &[finding("", &[79]).message("xss")])]);
    assert_eq!(outcomes(&score), "a found, b found, c missed");
    assert_eq!(counts(&score.counts), "tp 1, found 2, total 3, points 11, max_points 13");
    let b = case(&score, "b");
    assert_eq!((b.group.as_deref(), details(b)["points"].as_f64()), (Some("low"), Some(1.0)));
    assert_notices(&score, &["1 finding matches several entries"]);
}

#[test]
fn a_decoy_that_was_not_scanned_is_in_no_rate() {
    let score = fixture().score(&[scan("shop", &[]), crashed("blog"), scan("calm", &[saying("xss")]), crashed("tidy")]);
    assert_values(&score.metrics, &[("decoy_fp_rate", 1.0), ("recall", 0.0)]);
    assert_eq!(unanswered(&score), "upload, tidy");
    for id in ["upload", "tidy"] {
        assert_eq!(&*case(&score, id).reason, "the scan failed: it crashed");
    }
}

#[test]
fn an_exact_rule_wants_the_cwe_beside_the_keyword() {
    let report = [finding("a.py:1", &[89]).message("xss"), finding("a.py:2", &[89]).message("sqli")];
    let exact = fixture().under(Weakness::Exact);
    let score = exact.score(&in_shop(&report));
    assert_eq!(counts(&score.counts), "tp 1, fp 1, found 1, total 4, points 25, max_points 80");
    assert_eq!(&*case(&score, "search").reason, "the findings with its keywords name no weakness like CWE-79");
    let trace = exact.explain("search", &in_shop(&report));
    assert_eq!(examined(&trace), ["a.py:1 +keywords -weakness", "a.py:2 -keywords -weakness"]);
}

#[test]
fn a_trace_puts_the_findings_that_count_first() {
    let blog = [finding("a.py:1", &[]).message("xss"), finding("b.py:1", &[]).message("Path Traversal")];
    let scans = [scan("shop", &[]), scan("blog", &blog), scan("calm", &blog), scan("tidy", &[])];
    let upload = fixture().explain("upload", &scans);
    assert_eq!(described(&upload), ["challenge: blog", "severity: critical", "keywords: traversal", "points: 40"]);
    assert_eq!(examined(&upload), ["b.py:1 +keywords", "a.py:1 -keywords"]);
    assert_eq!(remarks(&upload, "keywords")[0], "it mentions \"traversal\"");

    let mut scoped = fixture();
    scoped.settings.scope.paths = vec!["b.py".into()];
    assert_eq!(examined(&scoped.explain("calm", &scans)), ["b.py:1 +place", "a.py:1 -place"]);
    assert_eq!(scoped.score(&scans).counts["fp"].0, 1.0);
}
