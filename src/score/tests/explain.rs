//! What `explain` shows in the protocols whose entries are cases or lines.

use super::build::{entry, facts, finding, in_group, sole};
use super::read::{described, examined, listed, remarks};
use super::repeats::flagging;
use super::{baseline, chain, labelled, repeats};
use crate::domain::entry::Entry;
use crate::domain::entry::Truth::{BrokenSanitizer, Vulnerable};
use crate::domain::rule::{RuleSet, Weakness};
use crate::domain::target::SOLE_TARGET;

#[test]
fn a_labelled_case_shows_its_files_and_their_findings_with_those_that_count_first() {
    let mut fixture = labelled::fixture(&[entry("a", Vulnerable, "", &[79]), entry("b", Vulnerable, "", &[564])]);
    fixture.sources.insert(SOLE_TARGET.into(), facts(&["a.py", "b.py", "b/main.py"], &[], &[]));
    let report = [finding("b.py:1", &[89]), finding("a.py:1", &[564]), finding("b/main.py:2", &[564])];
    let trace = fixture.explain("b", &[sole(&report)]);
    assert_eq!(listed(&trace.sites), "b.py, b/main.py");
    assert_eq!(examined(&trace), ["b/main.py:2 +place +weakness", "b.py:1 +place -weakness"]);

    fixture.settings.matching.rules = Some(RuleSet::Owasp);
    assert_eq!(examined(&fixture.explain("b", &[sole(&report)])), ["b.py:1 +place +weakness"]);
}

#[test]
fn an_entry_is_described_by_what_the_key_gives() {
    let own = Entry { family: Some("injection".into()), ..entry("e", BrokenSanitizer, "a.py:3-5 b.py:7-7", &[16]) };
    let trace = baseline::fixture(&[in_group("sql", own)]).explain("e", &[sole(&[])]);
    let expected = [
        "truth: vulnerable, behind a broken sanitizer",
        "place: a.py:3-5, b.py:7",
        "weakness: CWE-16 (Configuration)",
        "family: injection",
        "category: sql",
    ];
    assert_eq!(described(&trace), expected);
    assert_eq!((&*trace.target, &*listed(&trace.scanned), trace.sites.len()), (SOLE_TARGET, SOLE_TARGET, 2));
    let bare = labelled::fixture(&[entry("e", Vulnerable, "", &[])]).explain("e", &[sole(&[])]);
    assert_eq!(described(&bare), ["truth: vulnerable"]);
}

#[test]
fn findings_in_an_entrys_file_are_held_against_each_condition_with_the_nearest_first() {
    let fixture =
        baseline::fixture(&[entry("e", Vulnerable, "a.py:10", &[89]), entry("f", Vulnerable, "a.py:14", &[89])]);
    let places = [("a.py", 89), ("b.py:10", 89), ("a.py:5", 89), ("a.py:12", 89), ("a.py:8", 943), ("a.py:10", 22)];
    let mut report = places.map(|(place, cwe)| finding(place, &[cwe])).to_vec();
    report.push(finding("a.py:9", &[89]));
    let trace = fixture.explain("e", &[sole(&report)]);
    let expected = [
        "a.py:9 +place +weakness +pairing",
        "a.py:10 +place -weakness",
        "a.py:8 +place +weakness -pairing",
        "a.py:12 +place +weakness -pairing",
        "a.py:5 -place +weakness",
        "a.py -place +weakness",
    ];
    assert_eq!(examined(&trace), expected);
    let (place, pairing) = (remarks(&trace, "place"), remarks(&trace, "pairing"));
    assert_eq!([place[1], place[4]], ["at the entry's place", "5 lines away; the match rule allows 2"]);
    assert_eq!(place[5], "in the file, with no line");
    assert_eq!(
        pairing[..2],
        ["it serves this entry", "a duplicate: another finding serves this entry, or the one on whose lines it lies"]
    );
    assert_eq!(pairing[2], "it serves `f`, and a finding serves only one entry");
}

#[test]
fn a_flow_is_explained_by_the_chains_own_rule() {
    let report = [finding("shop/api.py", &[22]), finding("", &[]).case_key("page")];
    let trace = chain::fixture(|_| {}).explain("page", &[sole(&report)]);
    assert_eq!(examined(&trace), ["(no file) +place +weakness +pairing", "shop/api.py +place +weakness -pairing"]);
}

#[test]
fn the_weakness_condition_says_what_was_compared() {
    let remark = |cwe, ours: &[u32], family: Option<&str>, theirs: &[u32]| {
        let own = Entry { family: family.map(Into::into), ..entry("e", Vulnerable, "a.py", ours) };
        let trace = baseline::fixture(&[own]).under(cwe).explain("e", &[sole(&[finding("a.py", theirs)])]);
        remarks(&trace, "weakness").concat()
    };
    assert_eq!(remark(Weakness::Exact, &[89], None, &[22]), "CWE-22; the key wants CWE-89");
    assert_eq!(remark(Weakness::Related, &[89], None, &[22]), "CWE-22; the key wants CWE-89 or a related one");
    assert_eq!(remark(Weakness::Family, &[89, 78], None, &[20]), "no family (CWE-20); the case is injection");
    assert_eq!(remark(Weakness::Exact, &[], Some("crypto"), &[22]), "path (CWE-22); the case is crypto");
    assert_eq!(remark(Weakness::Exact, &[], None, &[22]), "CWE-22; any weakness counts");
    assert_eq!(remark(Weakness::Any, &[89], None, &[22]), "CWE-22; any weakness counts");
    assert_eq!(
        remark(Weakness::Family, &[89], None, &[22, 79, 89]),
        "CWE-22, CWE-79, CWE-89; CWEs that span three or more families get credit in none"
    );
}

#[test]
fn an_entry_that_names_a_rule_says_that_rules_were_compared() {
    let own = Entry { rule: Some("shell".into()), ..entry("e", Vulnerable, "a.py", &[]) };
    let trace = baseline::fixture(&[own]).explain("e", &[sole(&[finding("a.py", &[78]).rule("eval")])]);
    assert_eq!(examined(&trace), ["a.py +place -weakness"]);
    assert_eq!(remarks(&trace, "weakness"), ["eval; the key wants the rule shell"]);
}

#[test]
fn a_case_is_found_in_its_own_target_and_shows_each_repeat() {
    let fixture = repeats::fixture(&[("api", &["a"]), ("web", &["b", "a"])]);
    let scans = [flagging("api", "1", &["a"]), flagging("web", "1", &["b"]), flagging("web", "2", &["a"])];
    let trace = fixture.explain("web/a", &scans);
    assert_eq!((&*trace.target, &*listed(&trace.sites)), ("web", "a"));
    assert_eq!(examined(&trace), ["repeat 2 a +place +weakness +pairing"]);
}
