//! The vulnerable and the ordinary changes of a built pool.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::rig::{MIT, POOL, WAIVE, advise, advisories, build, ordinary, plain, rows, start};
use crate::campaign::fixture::{FLAWED, MENDED, Repository};
use crate::common::Project;

/// The vulnerable change of a repository that commits these texts of `app.py`, and the commits, with the first before.
fn traced(texts: &[&str]) -> (Value, Vec<String>) {
    let project = Project::new();
    let repository = start(&project, "one", MIT);
    let mut commits = vec![ordinary(&repository, 1, 1)];
    commits.extend((2..).zip(texts).map(|(day, text)| repository.commit(day, "Work", &[("app.py", text)])));
    advise(&project, "one", &repository.url(), commits.last().unwrap(), "2020-06-01");
    build(&project, &[WAIVE, "--ordinary", "1"]).exits(0);
    (rows(&project, POOL)[0]["changes"][0].clone(), commits)
}

#[test]
fn the_introducing_commit_is_found_through_a_reindent_and_a_rename() {
    let project = Project::new();
    let repository = start(&project, "one", MIT);
    let base = ordinary(&repository, 1, 1);
    let head = repository.commit(2, "Load", &[("old.py", &format!("import os\n{FLAWED}"))]);
    let indented = |text: &str| format!("import os\n{}", text.replace("    ", "  "));
    repository.commit(3, "Indent", &[("old.py", &indented(FLAWED))]);
    repository.git(&["mv", "old.py", "app.py"], 4);
    repository.commit(4, "Rename", &[]);
    let fix = repository.commit(50, "Mend", &[("app.py", &indented(MENDED))]);
    advise(&project, "one", &repository.url(), &fix, "2020-06-01");
    build(&project, &[WAIVE, "--ordinary", "1"]).exits(0);
    let change = &rows(&project, POOL)[0]["changes"][0];
    let fields = ["method", "base", "head", "family", "path", "function", "function_lines"].map(|key| &change[key]);
    assert_eq!(json!(fields), json!(["introducing", base, head, "injection", "old.py", "load", [2, 3]]));
    assert_eq!(change["files"], json!([{ "path": "old.py", "head_lines": [[1, 7]] }]));
    assert_ne!(change["traces"]["blame"], change["traces"]["pickaxe"]);
}

#[test]
fn an_unclear_history_gives_the_fixs_parent_against_a_base_without_the_flaw() {
    let later = format!("{FLAWED}\n\ndef more():\n    return 2\n");
    let guarded = later.replace("    return eval", "    check(text)\n    return eval");
    let two_lines = FLAWED.replace("    return eval", "    exec(text)\n    return eval");
    for (texts, reason) in
        [([FLAWED, &later, &guarded], "no_removed_line"), ([FLAWED, &two_lines, MENDED], "several_commits")]
    {
        let (change, commits) = traced(&texts);
        let fields = ["method", "base", "head", "function"].map(|key| &change[key]);
        assert_eq!(json!(fields), json!(["fix_parent", commits[0], commits[2], "load"]));
        assert_eq!(change["fallback_reasons"], json!({ reason: 1 }));
    }
}

#[test]
fn a_finding_in_another_file_of_a_long_range_is_no_catch() {
    let project = Project::new();
    let repository = start(&project, "one", MIT);
    ordinary(&repository, 1, 1);
    repository.commit(2, "Load", &[("app.py", &FLAWED.replace("eval", "run"))]);
    repository.commit(3, "Unrelated work", &[("other.py", FLAWED)]);
    let guarded = FLAWED.replace("    return eval", "    check(text)\n    return run");
    let fix = repository.commit(50, "Mend", &[("app.py", &guarded)]);
    advise(&project, "one", &repository.url(), &fix, "2020-06-01");
    build(&project, &[WAIVE, "--ordinary", "1"]).exits(0);
    let case = &project.json(&["run", POOL, "--only", "*-v1"], 0)["scanners"][0]["cases"][0];
    assert_eq!(json!([case["details"]["method"], case["outcome"]]), json!(["fix_parent", "missed"]));
    assert!(case["reason"].as_str().unwrap().contains("other.py:2"), "{case}");
}

#[test]
fn a_line_that_came_back_is_not_blamed_on_its_return_alone() {
    let (change, commits) = traced(&[FLAWED, &FLAWED.replace("eval(text)", "eval(text, {})"), FLAWED, MENDED]);
    let fields = ["method", "base", "head", "fallback_reasons"].map(|key| &change[key]);
    assert_eq!(json!(fields), json!(["fix_parent", commits[0], commits[3], { "tracers_disagree": 1 }]));
}

#[test]
fn a_flaw_that_no_push_brought_is_left_out() {
    let project = Project::new();
    let repository = Repository::new(&project, "one");
    repository.commit(0, "Start", &[("app.py", FLAWED)]);
    ordinary(&repository, 1, 1);
    let fix = repository.commit(50, "Mend", &[("app.py", MENDED)]);
    advise(&project, "one", &repository.url(), &fix, "2020-06-01");
    build(&project, &[WAIVE, "--ordinary", "1"]).exits(2).says("the flaw is in the first commit");
}

#[test]
fn a_labels_file_supplies_the_fix_and_the_family() {
    let project = Project::new();
    let (repository, fix) = plain(&project, "one", MIT);
    project.write("osv/one.json", r#"{"id": "OSV-one", "aliases": ["CVE-2020-1"]}"#);
    build(&project, &[WAIVE]).exits(2).says("no fix is linked");
    let label = format!("[[case]]\nid = \"CVE-2020-1\"\nrepo = \"{}\"\nfixed = \"{fix}\"\n", repository.url());
    let build_with = |more: &str| {
        project.write("labels.toml", format!("{label}{more}"));
        build(&project, &[WAIVE, "--labels", "labels.toml"])
    };
    build_with("").exits(2).says("no single family");
    build_with("family = \"injektion\"").exits(2).says("labels.toml: case `CVE-2020-1`: `injektion` is no family");
    build_with("family = \"deserialization\"").exits(0);
    assert_eq!(rows(&project, POOL)[0]["changes"][0]["family"], "deserialization");
}

#[test]
fn a_labels_files_sites_outrank_the_advisorys_symbols() {
    let project = Project::new();
    let (repository, _) = plain(&project, "one", MIT);
    let code = |call: &str| format!("def first(x):\n    return {call}(x)\n\ndef second(y):\n    return {call}(y)\n");
    repository.commit(60, "Add two", &[("two.py", &code("eval"))]);
    let fix = repository.commit(61, "Mend", &[("two.py", &code("int"))]);
    let affected = json!([{"ecosystem_specific": {"imports": [{"symbols": ["first"]}]}}]);
    project.write("osv/one.json", json!({"id": "OSV-one", "affected": affected}).to_string());
    let label = format!("id = 'OSV-one'\nrepo = '{}'\nfixed = '{fix}'\nfamily = 'injection'", repository.url());
    project.write("labels.toml", format!("[[case]]\n{label}\nsites = ['two.py::second']\n"));
    build(&project, &[WAIVE, "--labels", "labels.toml"]).exits(0);
    assert_eq!(rows(&project, POOL)[0]["changes"][0]["function"], "second");
}

#[test]
fn advisories_after_the_cutoff_are_preferred_and_flagged() {
    let project = Project::new();
    plain(&project, "early", MIT);
    plain(&project, "earlier", MIT);
    let (late, fix) = plain(&project, "late", MIT);
    advise(&project, "late", &late.url(), &fix, "2025-02-01");
    let built = build(&project, &[WAIVE, "--cutoff", "2025-01-31", "--repositories", "1"]).exits(0).json();
    assert_eq!((&built["post_cutoff"], &built["left_out"]), (&json!(1), &json!({ "pool_full": 2 })));
    assert_eq!(advisories(&project, POOL), ["OSV-late"]);
    assert_eq!(rows(&project, POOL)[0]["changes"][0]["post_cutoff"], true);
}

#[test]
fn fixes_reverts_advisory_links_and_silent_follow_ups_are_never_ordinary() {
    let project = Project::new();
    let (repository, fix) = plain(&project, "one", MIT);
    let messages = ["Fix an XSS", "Revert \"Add\"", "See https://osv.dev/x", &format!("Finish {fix:.8}")];
    for (day, message) in (200..).zip(messages) {
        repository.commit(day, message, &[(&format!("day{day}.py"), "A = 2\n")]);
    }
    repository.commit(400, "Tidy", &[("app.py", &format!("{MENDED}\n\ndef check(text):\n    return text\n"))]);
    repository.commit(401, "Explain", &[("README.md", "Words\n")]);
    repository.commit(402, "Add more", &[("more.py", FLAWED)]);
    let silent_fix = repository.commit(500, "Use numbers", &[("more.py", MENDED)]);
    let silent =
        json!({ "id": "OSV-two", "references": [{ "url": format!("{}/commit/{silent_fix}", repository.url()) }] });
    project.write("osv/two.json", silent.to_string());
    ordinary(&repository, 600, 2);
    build(&project, &[WAIVE, "--min-ordinary", "5"]).exits(2).says("too few ordinary changes");
    build(&project, &[WAIVE]).exits(0);
    let row = &rows(&project, POOL)[0];
    let ordinary = &row["changes"].as_array().unwrap()[1..];
    let paths: BTreeSet<_> = ordinary.iter().map(|change| change["files"][0]["path"].as_str().unwrap()).collect();
    assert_eq!(Vec::from_iter(paths), ["day1.py", "day2.py", "day3.py", "day600.py"]);
    assert!(ordinary.iter().any(|it| it["files"] == json!([{ "path": "day600.py", "head_lines": [[1, 2]] }])));
}

#[test]
fn ordinary_changes_spread_over_time_and_size_as_the_seed_says() {
    let project = Project::new();
    let (repository, _) = plain(&project, "one", MIT);
    for (day, lines) in (200..228).zip([2, 30, 150].into_iter().cycle()) {
        ordinary(&repository, day, lines);
    }
    let drawn = |name: &str, seed: &str| {
        let out = format!("{name}/pool-p1.toml");
        build(&project, &[WAIVE, "--ordinary", "9", "--seed", seed, "--out", &out]).exits(0);
        rows(&project, &out)[0]["changes"].as_array().unwrap()[1..].to_vec()
    };
    let first = drawn("a", "1");
    let cells: BTreeSet<_> = first.iter().map(|it| (it["time_third"].as_u64(), it["size_bucket"].as_u64())).collect();
    assert_eq!(cells.len(), 9);
    assert_eq!(drawn("b", "1"), first);
    assert_eq!(project.read("a/freeze-p1.json"), project.read("b/freeze-p1.json"));
    assert_ne!(drawn("c", "2"), first);
}
