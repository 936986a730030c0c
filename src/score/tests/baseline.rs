//! The `baseline` protocol.

use super::build::{Draft, entry, finding, sole, target_key};
use super::fixture::Fixture;
use super::read::{assert_notices, assert_values, case, counts, groups, outcomes, places, strays, unanswered};
use crate::domain::cwe::Cwe;
use crate::domain::entry::Entry;
use crate::domain::entry::Truth::{Safe, Vulnerable};
use crate::domain::key::Answers;
use crate::domain::rule::Weakness;
use crate::domain::settings::Scope;
use crate::domain::target::SOLE_TARGET;

pub(super) fn fixture(entries: &[Entry]) -> Fixture {
    Fixture::new(Answers::Baseline(vec![target_key(SOLE_TARGET, entries)]))
}

/// No line is near two entries.
pub(super) fn shop() -> Fixture {
    fixture(&[
        entry("query", Vulnerable, "a.py:10-14", &[89]),
        entry("shell", Vulnerable, "a.py:30 b.py:5", &[78]),
        entry("page", Vulnerable, "a.py:50", &[79]),
        entry("input", Vulnerable, "c.py", &[20]),
        entry("key", Vulnerable, "d.py:1", &[798]),
        entry("bound", Safe, "a.py:70", &[89]),
        entry("escaped", Safe, "a.py:90", &[79]),
    ])
}

fn mixed_report() -> [Draft; 8] {
    [
        finding("a.py:16", &[943]).rule("B608"),
        finding("b.py:5", &[78]),
        finding("a.py:29", &[78]),
        finding("a.py:70", &[89]),
        finding("z.py:1", &[22, 79]),
        finding("a.py:50", &[22]),
        finding("a.py:87", &[79]).family("none"),
        finding("c.py:100", &[22]),
    ]
}

#[test]
fn unmatched_findings_and_flagged_safe_entries_are_false_positives_and_duplicates_are_apart() {
    let score = shop().score(&[sole(&mixed_report())]);
    assert_eq!(outcomes(&score), "query tp, shell tp, page fn, input fn, key fn, bound fp, escaped tn");
    assert_eq!(counts(&score.counts), "tp 2, fp 5, fn 3, tn 1, duplicates 1");
    assert_eq!(strays(&score), "a.py:50, a.py:87, c.py:100, z.py:1");
    assert_eq!(places(&case(&score, "shell").findings), "b.py:5");
    assert_eq!(case(&score, "shell").group.as_deref(), Some("injection"));
    let by_family = [
        "config_secrets: fn 1",
        "injection: tp 2, fp 1, duplicates 1",
        "other: fp 1, fn 1",
        "output_encoding: fp 1, fn 1, tn 1",
        "path: fp 2",
    ];
    assert_eq!(groups(&score.groups), by_family);
    assert_notices(&score, &[]);

    let (p, r) = (2.0 / 7.0, 2.0 / 5.0);
    let f = |beta: f64| (1.0 + beta * beta) * p * r / (beta * beta * p + r);
    assert_values(&score.metrics, &[("precision", p), ("recall", r), ("jaccard", 2.0 / 10.0)]);
    assert_values(&score.metrics, &[("f1", f(1.0)), ("f2", f(2.0)), ("f3", f(3.0))]);
    assert_values(&score.groups[1].metrics, &[("precision", 2.0 / 3.0), ("recall", 1.0), ("f1", 0.8)]);
}

/// Whether the finding serves the entry.
fn serves(fixture: Fixture, finding: Draft) -> bool {
    fixture.score(&[sole(&[finding])]).counts["tp"].0 == 1.0
}

#[test]
fn an_entry_covers_its_range_and_a_finding_only_its_first_line() {
    let range = || fixture(&[entry("e", Vulnerable, "a.py:10-14", &[89])]);
    for (place, is_hit) in [("a.py:7-20", false), ("a.py:8", true), ("a.py:16", true), ("a.py:17", false)] {
        assert_eq!(serves(range(), finding(place, &[89])), is_hit, "{place}");
    }
    assert!(!serves(range(), finding("a.py", &[89])) && !serves(range(), finding("b.py:10", &[89])));
    assert!(serves(range(), finding("b.py:1", &[89]).also_at("a.py:12")));
    assert!(serves(range(), finding("", &[89]).case_key("e")));
    for place in ["a.py", "a.py:900"] {
        assert!(serves(fixture(&[entry("e", Vulnerable, "a.py", &[89])]), finding(place, &[89])), "{place}");
    }
    let mut wider = range();
    wider.settings.matching.lines = Some(3);
    assert!(serves(wider, finding("a.py:17", &[89])));
}

#[test]
fn weaknesses_are_compared_only_where_both_sides_give_one() {
    let meets = |cwe, (ours, family): (&[u32], Option<&str>), finding: Draft| {
        let entry = Entry { family: family.map(Into::into), ..entry("e", Vulnerable, "a.py:1", ours) };
        serves(fixture(&[entry]).under(cwe), finding)
    };
    let naming = |cwes: &[u32]| finding("a.py:1", cwes);
    for cwe in [Weakness::Exact, Weakness::Related, Weakness::Family] {
        assert!(meets(cwe, (&[89], None), naming(&[])));
        assert!(meets(cwe, (&[], None), naming(&[22])));
        assert!(meets(cwe, (&[], Some("injection")), naming(&[78])));
        assert!(!meets(cwe, (&[], Some("injection")), naming(&[22])));
        assert!(meets(cwe, (&[89], None), naming(&[]).family("injection")));
        assert!(!meets(cwe, (&[89], None), naming(&[]).family("path")));
        assert!(meets(cwe, (&[89], None), naming(&[89]).family("path")));
        assert!(meets(cwe, (&[89], Some("path")), naming(&[89])));
        // Two stated families outrank an equal CWE only where families are what is compared.
        assert_eq!(meets(cwe, (&[89], Some("path")), naming(&[89]).family("crypto")), cwe != Weakness::Family);
        assert_eq!(meets(cwe, (&[89], Some("path")), naming(&[22])), cwe == Weakness::Family);
    }
}

#[test]
fn each_verdict_has_its_reason() {
    let reason = |sites: &str, report: &[Draft]| {
        fixture(&[entry("e", Vulnerable, sites, &[89])]).score(&[sole(report)]).cases[0].reason.to_string()
    };
    let at = |places: &[&str]| places.iter().map(|place| finding(place, &[22])).collect::<Vec<_>>();
    let hit = |place| [finding(place, &[943, 89]).rule("B608")];
    assert_eq!(reason("a.py:10", &hit("a.py:10")), "flagged by B608 (CWE-89, CWE-943) at a.py:10");
    assert_eq!(reason("a.py:10", &hit("a.py:8")), "flagged by B608 (CWE-89, CWE-943) at a.py:8, 2 lines off");
    assert_eq!(reason("a.py:10", &at(&["b.py:10"])), "no finding in this file");
    assert_eq!(reason("a.py:10", &at(&["a.py"])), "the findings in this file give no line");
    for (sites, found, lines) in [
        ("a.py:10", &["a.py", "a.py:13"][..], 3),
        ("a.py:10", &["a.py:1", "a.py:2", "a.py:6", "a.py:20", "a.py:30"], 4),
        ("a.py:10-20", &["a.py:1", "a.py:2", "a.py:25", "a.py:30"], 5),
        ("a.py:10 b.py:10 c.py:10", &["a.py", "b.py:30", "c.py:16"], 6),
    ] {
        assert_eq!(reason(sites, &at(found)), format!("the nearest finding is {lines} lines away"));
    }
    for (sites, found) in [("a.py:10", "a.py:12"), ("a.py:10", "a.py:10"), ("a.py", "a.py")] {
        let unlike = "the findings here serve other entries, or name no weakness like CWE-89";
        assert_eq!(reason(sites, &at(&[found])), unlike);
    }
}

#[test]
fn a_scope_limits_what_is_charged_and_not_what_is_credited() {
    let mut fixture = fixture(&[entry("e", Vulnerable, "lib/a.py:1", &[22])]);
    fixture.settings.scope = Scope { paths: vec!["./app/".into(), "main.py".into()], cwes: vec![Cwe(89)] };
    let score = fixture.score(&[sole(&[
        finding("lib/a.py:1", &[22]),
        finding("/src/app/deep/a.py:1", &[22, 943]),
        finding("main.py:1", &[]),
        finding("", &[89]),
        finding("app/a.py:1", &[22]),
        finding("myapp/a.py:1", &[89]),
    ])]);
    assert_eq!(counts(&score.counts), "tp 1, fp 3");
    assert_eq!(strays(&score), "(no file), /src/app/deep/a.py:1, main.py:1");
    assert_notices(&score, &["2 unmatched findings lie outside the suite's scope"]);
}

#[test]
fn under_only_leftovers_are_charged_in_the_chosen_files_alone() {
    let left_out = |id, place| Entry { left_out: true, ..entry(id, Vulnerable, place, &[89]) };
    let fixture =
        fixture(&[entry("a", Vulnerable, "a.py:1", &[89]), left_out("b", "a.py:20"), left_out("c", "c.py:1")]);
    let score = fixture.score(&[sole(&["a.py:20", "a.py:40", "c.py:40", ""].map(|place| finding(place, &[89])))]);
    assert_eq!((&*outcomes(&score), &*strays(&score)), ("a fn", "a.py:40"));
}

#[test]
fn an_entry_is_unanswered_if_none_of_its_files_was_read() {
    let report = [finding("d.py:1", &[798])];
    let score = shop().score(&[sole(&report).having_read(&["b.py"]).choking_on(&["d.py"])]);
    assert_eq!(unanswered(&score), "query, page, input, bound, escaped");
    assert_notices(&score, &["5 cases are unanswered"]);
}
