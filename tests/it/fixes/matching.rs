//! The match clauses, and what a miss says.

use serde_json::json;

use super::shop::{IN_THE_SITE, SINK, Shop, assert_verdict, sarif, warns};

#[test]
fn each_clause_matches_alone_and_is_named_with_its_distance() {
    let shop = Shop::new();
    shop.declare(&["app.py::find"]);
    for (found, clauses, reason) in [
        (SINK, json!(["site", "hunk_window"]), "app.py:23 in Orders.find matches by a declared site, inside the hunk"),
        (IN_THE_SITE, json!(["site"]), "a declared site, 20 lines from the hunk"),
        (("helpers.py", 2, 78), json!(["function_name"]), "function name in a changed file, 28 lines from the hunk"),
        (("app.py", 33, 89), json!(["hunk_window"]), "the hunk window, 10 lines from the hunk"),
    ] {
        let case = shop.verdict(&[found], &[], &[]);
        assert_verdict(&case, "detected", reason);
        assert_eq!(case["details"]["matches"][0]["clauses"], clauses);
    }
}

#[test]
fn a_miss_names_its_nearest_finding() {
    let shop = Shop::new();
    for (found, reason) in [
        (&[][..], "no finding at all"),
        (&[("app.py", 34, 89)], "11 lines from the hunk: CWE-89 at app.py:34 in Orders.count"),
        (&[("app.py", 43, 89), ("app.py", 37, 89)], "14 lines from the hunk"),
        (&[("app.py", 43, 89)], "20 lines from the hunk: CWE-89 at app.py:43 in Users.find"),
        (&[("app.py", 34, 89), ("app.py", 23, 22)], "right line, other family: CWE-22 at app.py:23"),
        (&[("app.py", 3, 20)], "right function, other family: CWE-20 at app.py:3 in Orders.find has CWE-20, no family"),
        (&[("other.py", 2, 89)], "right family, other file"),
        (&[("other.py", 2, 22)], "no finding of this family"),
        (&[("tests/test_app.py", 1, 22)], "no finding of this family"),
        (&[("tests/test_app.py", 1, 22), ("app.py", 37, 89)], "14 lines from the hunk"),
    ] {
        assert_verdict(&shop.verdict(found, &[], &[]), "missed", reason);
    }
}

#[test]
fn flags_change_the_window_and_the_weakness() {
    let shop = Shop::new();
    assert_verdict(&shop.verdict(&[("app.py", 34, 89)], &[], &["--lines", "11"]), "detected", "11 lines");
    assert_verdict(&shop.verdict(&[("app.py", 23, 22)], &[], &["--cwe", "any"]), "detected", "a declared site");
    assert_verdict(&shop.verdict(&[("app.py", 23, 78)], &[], &["--cwe", "exact"]), "missed", "other weakness");
}

#[test]
fn the_cases_own_cwe_earns_no_credit_across_families() {
    let shop = Shop::new();
    shop.project.write("population.toml", shop.case("one", &["app.py::find"]).replace("CWE-89", "CWE-22"));
    assert_verdict(&shop.verdict(&[("app.py", 23, 22)], &[], &[]), "missed", "right line, other family");
}

#[test]
fn a_site_may_be_file_scope_a_line_a_file_or_in_an_unchanged_file() {
    let shop = Shop::new();
    for (site, resolved, inside, outside) in [
        ("app.py::<global>", "app.py::<global>", ("app.py", 45, 89), ("app.py", 99, 89)),
        ("app.py:43", "app.py::Users.find", ("app.py", 44, 89), IN_THE_SITE),
        ("app.py", "app.py::Orders.find", IN_THE_SITE, ("app.py", 43, 89)),
        ("other.py::find", "other.py::find", ("other.py", 5, 89), ("app.py", 45, 89)),
    ] {
        shop.declare(&[site]);
        let case = shop.verdict(&[inside], &[], &[]);
        assert_verdict(&case, "detected", "a declared site");
        assert_eq!(case["details"]["sites"], json!([resolved]));
        assert_eq!(shop.verdict(&[outside], &[], &[])["outcome"], "missed", "{site}");
    }
    shop.declare(&["other.py"]);
    assert_eq!(shop.verdict(&[("other.py", 5, 89)], &[], &[])["outcome"], "missed");
}

#[test]
fn the_fixed_side_has_its_own_hunks_and_follows_a_rename() {
    let shop = Shop::new();
    shop.declare(&["helpers.py::find"]);
    let clauses = |found| shop.verdict(&[], &[found], &[])["details"]["fixed_matches"][0]["clauses"].clone();
    assert_eq!(clauses(("support.py", 2, 89)), json!(["site"]));
    assert_eq!(clauses(("added.py", 1, 89)), json!(["hunk_window"]));
    // A renamed file is not one large hunk.
    assert_eq!(clauses(("support.py", 10, 89)), json!(null));
}

#[test]
fn a_verdict_that_rests_on_a_test_file_says_so_and_can_be_left_out() {
    let (shop, in_a_test) = (Shop::new(), ("tests/test_app.py", 1, 89));
    assert_verdict(&shop.verdict(&[in_a_test], &[], &[]), "detected", "this rests on a test file");
    assert!(warns(&shop.score(&[], 0), "rest on a finding in a test file: one"));
    assert_verdict(&shop.verdict(&[in_a_test], &[], &["--no-test-files"]), "missed", "in a test file");
    assert_eq!(shop.verdict(&[in_a_test, SINK], &[], &[])["details"]["rests_on_test_file"], false);
}

#[test]
fn a_test_that_shares_a_sites_name_can_be_left_out_too() {
    let (shop, in_a_test) = (Shop::new(), ("tests/test_app.py", 1, 89));
    shop.declare(&["app.py::<global>"]);
    let clauses = &shop.verdict(&[in_a_test], &[], &[])["details"]["matches"][0]["clauses"];
    assert_eq!(*clauses, json!(["function_name", "hunk_window"]));
    assert_verdict(&shop.verdict(&[in_a_test], &[], &["--no-test-files"]), "missed", "in a test file");
    shop.declare(&["tests/test_app.py::<global>"]);
    assert_verdict(&shop.verdict(&[in_a_test], &[], &["--no-test-files"]), "detected", "a declared site");
}

#[test]
fn a_finding_without_a_line_is_near_no_hunk_and_in_no_function() {
    let shop = Shop::new();
    shop.declare(&["app.py::<global>"]);
    shop.verdict(&[], &[], &[]);
    let mut report = sarif(&[SINK, ("README.md", 1, 89)]);
    for index in 0..2 {
        report["runs"][0]["results"][index]["locations"][0]["physicalLocation"]["region"].take();
    }
    ["vulnerable_a", "vulnerable_b"].iter().for_each(|pin| shop.report("one", pin, &report));
    assert_verdict(&shop.score(&[], 0)["cases"][0], "missed", "right file, but not at a site");
}

#[test]
fn a_site_that_names_nothing_is_warned_of() {
    let shop = Shop::new();
    shop.declare(&["app.py::fnid", "ap.py::find", "app.py::find"]);
    shop.verdict(&[], &[], &[]);
    assert!(warns(&shop.score(&[], 0), "at them: app.py::fnid (one), ap.py::find (one)"));
}

#[test]
fn explain_shows_a_finding_of_both_runs_once() {
    let shop = Shop::new();
    shop.declare(&["app.py::find"]);
    shop.verdict(&[SINK], &[], &["--out", "run"]);
    let shown = shop.project.run(&["explain", "run", "one"]).exits(0).says("[vulnerable_a, vulnerable_b]").stdout;
    assert_eq!(shown.matches("met: place").count(), 1, "{shown}");
    let listed = shop.project.json(&["explain", "run", "one"], 0)["scanners"][0]["findings"].take();
    assert_eq!(listed.as_array().unwrap().len(), 2);
}
