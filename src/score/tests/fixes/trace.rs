//! What `explain` shows of a case.

use super::{SITE, after, before, edit, filled, fix, fixture, injection};
use crate::domain::cwe::Cwe;
use crate::domain::population::{FixCase, Pin};
use crate::domain::rule::Weakness;
use crate::domain::source::Excerpt;
use crate::score::tests::build::finding;
use crate::score::tests::read::{described, examined, listed, remarks};

#[test]
fn findings_in_the_fixs_files_are_shown_for_both_sides_with_the_best_first() {
    let own = FixCase { advisories: vec!["CVE-1".into()], ..fix("c", "injection", &[SITE]) };
    let fixture = fixture(&[fix("b", "path", &[]), own]);
    let report = [injection("app.py"), injection("util.py:10"), finding("lib.py:10", &[22]), injection("app.py:20")];
    let scans = [&before(&report)[..1], &after(&[injection("app.py:99")])[1..]].concat();
    let trace = fixture.explain("c", &filled(&fixture, &scans));
    assert_eq!(described(&trace), ["family: injection", "sites: app.py::find", "advisories: CVE-1"]);
    assert_eq!((&*trace.target, trace.scanned.len()), ("c--vulnerable_a", 6));
    let expected = [
        "vulnerable_a app.py:20 +place +weakness",
        "vulnerable_a lib.py:10 +place -weakness",
        "vulnerable_a app.py -place +weakness",
        "fixed_b app.py:99 +place +weakness",
    ];
    assert_eq!(examined(&trace), expected);
    let places = [
        "in Orders.find, a declared site; 50 lines from a hunk of the fix, and the match rule allows 10",
        "in find, which is named like a declared site; 80 lines from a hunk of the fix, and the match rule allows 10",
        "in an unknown function, which is no declared site; no hunk of the fix to measure from",
    ];
    assert_eq!(remarks(&trace, "place")[..3], places);
    assert_eq!(remarks(&trace, "weakness")[1], "path (CWE-22); the case is injection");
}

#[test]
fn the_cases_own_cwe_counts_only_under_a_rule_that_compares_cwes() {
    let fixture = fixture(&[FixCase { cwes: [Cwe(22)].into(), ..fix("c", "injection", &[SITE]) }]);
    let trace = fixture.explain("c", &filled(&fixture, &before(&[finding("app.py:20", &[22])])[..1]));
    assert_eq!(examined(&trace), ["vulnerable_a app.py:20 +place -weakness"]);

    let exact = fixture.under(Weakness::Exact);
    let trace = exact.explain("c", &filled(&exact, &before(&[injection("app.py:20")])[..1]));
    assert_eq!(remarks(&trace, "weakness"), ["CWE-89; the key wants CWE-22"]);
}

#[test]
fn the_code_shown_is_what_the_fix_changed_of_a_site_or_else_all_of_it() {
    let mut fixture = fixture(&[fix("c", "injection", &["app.py::save", "util.py::find"])]);
    edit(&mut fixture, &Pin::VULNERABLE, |facts| {
        for (path, first) in [("app.py", 69), ("util.py", 19)] {
            facts.excerpts.insert(path.into(), vec![Excerpt { first, lines: vec![String::new(); 4] }]);
        }
    });
    let sites = fixture.explain("c", &filled(&fixture, &[])).sites;
    assert_eq!(listed(sites), "app.py:70, app.py:71, util.py:19, util.py:20");
}
