//! The built-in suite `corpus`, and populations that are a folder of files.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::common::{Project, in_checkout};

/// Of version 1. A released version never changes.
const DIGEST: &str = "7d544a9a0de1055d18e5909890b9318e8bfee72cefb8c6b922bb26919142591e";
const COVERS_NOTHING: &str = "name = 'never'\ncommand = ['true', '{report}']\nlanguages = ['kotlin']\n";

#[derive(Deserialize)]
struct File {
    case: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    id: String,
    advisory: Vec<String>,
    published: String,
    fix_date: String,
    source: String,
    repo: String,
    license: String,
    language: String,
    family_basis: String,
    vulnerable: String,
    fixed: String,
    sites: Vec<String>,
    site_basis: String,
    labelled_by: String,
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for entry in std::fs::read_dir(in_checkout("data/suites/corpus/cases")).unwrap() {
        let path = entry.unwrap().path();
        let file: File = toml::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
        assert!(file.case.iter().all(|case| path.ends_with(format!("{}.toml", case.language))), "{}", path.display());
        cases.extend(file.case);
    }
    cases
}

fn count_by(cases: &[Case], group: impl Fn(&Case) -> String) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for case in cases {
        *counts.entry(group(case)).or_default() += 1;
    }
    counts
}

#[test]
fn the_corpus_is_large_varied_and_recent() {
    let cases = cases();
    assert!(cases.len() >= 1000);
    assert!(count_by(&cases, |case| case.language.clone()).values().filter(|count| **count >= 30).count() >= 8);
    assert!(cases.iter().filter(|case| case.published.as_str() >= "2025").count() >= 200);
    assert!(cases.iter().filter(|case| case.labelled_by == "people").count() >= 250);
    assert!(count_by(&cases, |case| case.repo.to_lowercase()).values().all(|count| *count <= 10));
}

#[test]
fn no_fix_or_advisory_counts_twice() {
    let mut seen = BTreeSet::new();
    for case in cases() {
        for name in case.advisory.into_iter().chain([case.fixed]) {
            assert!(seen.insert(name.clone()), "{name}");
        }
    }
}

#[test]
fn each_case_is_pinned_and_credits_its_sources() {
    let credits = std::fs::read_to_string(in_checkout("data/suites/corpus/CREDITS.md")).unwrap();
    for case in cases() {
        let id = &case.id;
        assert!(case.source.split("; ").all(|source| credits.contains(&format!("| `{source}` |"))), "{id}");
        assert!([&case.vulnerable, &case.fixed].iter().all(|commit| commit.len() == 40), "{id}");
        assert!([&case.published, &case.fix_date].iter().all(|day| day.parse::<jiff::civil::Date>().is_ok()), "{id}");
        assert!(!case.sites.is_empty() && !case.license.is_empty() && !case.family_basis.is_empty(), "{id}");
        let is_from_a_data_set = case.source.split("; ").any(|source| source == case.site_basis);
        assert!(case.labelled_by == "model" || case.labelled_by == "people" && is_from_a_data_set, "{id}");
    }
}

#[test]
fn the_corpus_runs_by_name_and_has_its_released_digest() {
    let project = Project::new();
    project.write("never.toml", COVERS_NOTHING);
    let result = project.json(&["run", "corpus", "--scanner", "never.toml", "--only", "CVE-2025-*"], 0);
    assert_eq!(result["key"]["sha256"], DIGEST);
    let expected = cases().iter().filter(|case| case.id.starts_with("CVE-2025-")).count();
    assert!(result["scanners"][0]["counts"]["not_covered"].as_u64().unwrap() >= expected as u64);
    assert_eq!(project.json(&["report", "sastmark.out"], 0)["key"], result["key"]);
}

#[test]
fn an_id_may_not_repeat_across_a_folder_of_populations() {
    let project = Project::new();
    let case = |id: &str| {
        let (vulnerable, fixed) = ("1".repeat(40), "2".repeat(40));
        format!(
            "[[case]]\nid = '{id}'\nfamily = 'path'\nrepo = 'gone'\nvulnerable = '{vulnerable}'\nfixed = '{fixed}'\n"
        )
    };
    project.write("never.toml", COVERS_NOTHING);
    project.write("cases/a.toml", case("one"));
    project.write("cases/b.toml", case("ONE"));
    let ran = project.run(&["run", "cases", "--scanner", "never.toml"]);
    ran.exits(2).says("b.toml").says("an earlier file has a case with the id \"ONE\"");
}
