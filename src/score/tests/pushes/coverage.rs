//! Whether the scanner could analyse a change.

use super::{changed, fixture, flaw, injection, one_push, replay, verdict};
use crate::domain::protocol::Outcome::{Caught, Missed, NotCovered};
use crate::score::Scan;
use crate::score::tests::build::{change, facts, scan};
use crate::score::tests::fixture::Fixture;

fn ordinary(files: &[&str]) -> Fixture {
    one_push(|push| (push.flaw, push.files) = (None, changed(files)))
}

/// Why the change is not covered; empty if it is.
fn gap(fixture: &Fixture, scan: Scan) -> String {
    let case = verdict(fixture, &[scan]);
    assert_eq!(replay(&case).covered, case.outcome != NotCovered);
    case.reason.strip_prefix("not covered: ").unwrap_or_default().to_owned()
}

fn quiet() -> Scan {
    scan("r-o1", &[])
}

#[test]
fn a_changed_file_must_be_in_the_scanners_languages() {
    assert_eq!(gap(&ordinary(&["a.go", "b.py"]), quiet()), "");
    assert_eq!(gap(&ordinary(&["NEWS.md", "a.go"]), quiet()), "the scanner does not read go");
    let mut documents = ordinary(&["NEWS.md"]);
    assert_eq!(gap(&documents, quiet()), "no changed file is in the scanner's languages, such as NEWS.md");
    // Nothing says which files are in an unknown language.
    for languages in [None, Some(["python".into(), "cobol".into()].into())] {
        documents.scanner.languages = languages;
        assert_eq!(gap(&documents, quiet()), "");
    }
}

#[test]
fn a_header_may_be_of_c_or_of_cpp() {
    for (file, language, expected) in
        [("a.h", "c", ""), ("a.h", "cpp", ""), ("a.c", "cpp", "the scanner does not read c")]
    {
        let mut fixture = ordinary(&[file]);
        fixture.scanner.languages = Some([language.into()].into());
        assert_eq!(gap(&fixture, quiet()), expected, "{file} {language}");
    }
}

#[test]
fn a_changed_file_must_have_been_read() {
    let mut fixture = ordinary(&["a.py", "b.py"]);
    assert_eq!(gap(&fixture, quiet().choking_on(&["a.py"])), "");
    let unread = || quiet().having_read(&["c.py"]).choking_on(&["a.py"]);
    assert_eq!(gap(&fixture, unread()), "a.py: the scanner could not read this file");
    fixture.sources.insert("r-o1".into(), facts(&["a.py", "b.py"], &[], &[]));
    assert_eq!(gap(&fixture, unread()), "a.py: the scanner could not read this file");
    fixture.scanner.second_step = true;
    assert_eq!(gap(&fixture, unread()), "");
}

#[test]
fn a_deleted_file_of_code_needs_no_reading() {
    for (file, is_covered) in [("a.py", true), ("NEWS.md", false)] {
        let mut fixture = ordinary(&[file]);
        fixture.scanner.languages = None;
        fixture.sources.insert("r-o1".into(), facts(&["c.py"], &[], &[]));
        assert_eq!(gap(&fixture, quiet().having_read(&["c.py"])).is_empty(), is_covered, "{file}");
    }
}

#[test]
fn the_diff_stands_in_where_the_pool_lists_no_files() {
    let mut fixture = ordinary(&[]);
    assert_eq!(gap(&fixture, quiet()), "");
    fixture.sources.insert("r-o1".into(), facts(&["a.go"], &[], &[change("a.py", "a.go", &[])]));
    assert_eq!(gap(&fixture, quiet()), "the scanner does not read go");
}

#[test]
fn for_a_vulnerable_change_the_labelled_file_decides_if_it_is_code() {
    let labelled = |path: &str| one_push(|push| flaw(push).path = Some(path.into()));
    assert_eq!(gap(&labelled("a.go"), scan("r-v1", &[injection("util.py:1")])), "the scanner does not read go");
    assert_eq!(gap(&labelled("page.html"), scan("r-v1", &[])), "");
    let caught = verdict(&labelled("a.go"), &[scan("r-v1", &[injection("app.py:51")])]);
    assert_eq!((caught.outcome, replay(&caught).covered), (Caught, true));
}

#[test]
fn a_scanner_without_rules_for_the_family_has_not_covered_what_it_missed() {
    let mut fixture = fixture(1, 0);
    for (family, place, outcome) in
        [("path", "app.py:1", NotCovered), ("path", "app.py:51", Caught), ("injection", "app.py:1", Missed)]
    {
        fixture.scanner.families = Some([family.into()].into());
        assert_eq!(verdict(&fixture, &[scan("r-v1", &[injection(place)])]).outcome, outcome, "{family} {place}");
    }
}

#[test]
fn what_was_skipped_stays_with_the_change() {
    let troubled = |target| scan(target, &[]).choking_on(&["z.py", "app.py", ""]);
    let skipped = |scans: &[Scan]| replay(&verdict(&fixture(0, 1), scans)).skipped;
    assert_eq!(skipped(&[troubled("r-o1")]), ["app.py: unparsed", "unparsed", "z.py: unparsed"]);
    // A whole-tree scanner's trouble with other files is not this change's.
    assert_eq!(skipped(&[scan("r-o1--base", &[]), troubled("r-o1--head")]), ["app.py: unparsed", "unparsed"]);
}
