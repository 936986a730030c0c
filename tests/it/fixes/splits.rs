//! Results by language, year and who labelled the sites, and what cases of one repository share.

use serde_json::{Value, json};

use crate::campaign::fixture::{Repository, write_scanner};
use crate::common::Project;

/// Each repository has three cases. The scanner finds all those of the even ones, which people labelled in 2024.
fn project(repositories: usize) -> Project {
    let project = Project::new();
    write_scanner(&project);
    let mut population = String::new();
    for number in 0..repositories {
        let repository = Repository::new(&project, &format!("r{number}"));
        let (call, who, year) = if number % 2 == 0 { ("eval", "people", 2024) } else { ("exec", "model", 2025) };
        let vulnerable = repository.commit(0, "Start", &[("a.py", &format!("def f(x):\n    {call}(x)\n"))]);
        let fixed = repository.commit(1, "Fix", &[("a.py", "def f(x):\n    int(x)\n")]);
        for (case, ending) in ["", "/", "/"].into_iter().enumerate() {
            population += &format!(
                "[[case]]\nid = 'r{number}-{case}'\nrepo = '{}{ending}'\nlanguage = 'python'\nfamily = 'injection'\n\
                 published = '{year}-03-01'\nfix_date = '{year}-02-01'\nlabelled_by = '{who}'\n\
                 vulnerable = '{vulnerable}'\nfixed = '{fixed}'\nsites = ['a.py::f']\n",
                repository.url()
            );
        }
    }
    project.write("population.toml", population);
    project
}

fn run(project: &Project, more: &[&str], code: i32) -> Value {
    let args = ["run", "population.toml", "--scanner", "tool/scanner.toml", "--lane", "local"];
    project.json(&[&args, more].concat(), code)
}

fn detected(groups: &Value) -> Value {
    let row = |group: &Value| json!([group["name"], group["counts"]["detected"], group["counts"]["cases"]]);
    groups.as_array().unwrap().iter().map(row).collect()
}

#[test]
fn results_are_split_and_their_intervals_count_repositories() {
    let project = project(4);
    let result = run(&project, &[], 0);
    assert!(!result["notices"].to_string().contains("doesn't know"), "{}", result["notices"]);
    let scanner = &result["scanners"][0];
    assert_eq!(detected(&scanner["splits"]["year"]), json!([["2024", 6, 6], ["2025", 0, 6]]));
    assert_eq!(detected(&scanner["splits"]["labelled_by"]), json!([["model", 0, 6], ["people", 6, 6]]));
    assert_eq!(detected(&scanner["splits"]["language"]), json!([["python", 6, 12]]));
    // Wilson's interval for 6 of 12 is 25% to 75%, but one draw of four repositories in 16 has no hit.
    for group in [scanner, &scanner["groups"][0], &scanner["splits"]["language"][0]] {
        let recall = &group["metrics"]["recall"];
        assert_eq!(json!([recall["low"], recall["value"], recall["high"]]), json!([0.0, 0.5, 1.0]));
    }
    let shown = project.run(&["report", "sastmark.out", "--details"]).exits(0).says("Quiet recall by labeller");
    assert!(!shown.stdout.contains("by language"));
    project.run(&["report", "sastmark.out", "--format", "csv"]).exits(0).says(",year,2024,");
}

#[test]
fn the_intervals_of_shadow_rules_count_repositories_too() {
    let project = project(4);
    let script = project.read("tool/scan.sh").replace(r#""properties":{"#, r#""properties":{"shadow":true,"#);
    project.write("tool/scan.sh", script);
    let recall = &run(&project, &[], 0)["scanners"][0]["shadow"]["metrics"]["recall"];
    assert_eq!(json!([recall["low"], recall["value"], recall["high"]]), json!([0.0, 0.5, 1.0]));
}

#[test]
fn verify_takes_a_subset_and_shows_its_progress() {
    project(9).run(&["verify", "population.toml", "--subset", "25"]).exits(0).says("checked 25 of 25 cases");
}

#[test]
fn only_selects_by_year_and_by_who_labelled() {
    let project = project(3);
    for (only, cases) in
        [("2024", 6), ("year=202[5-9]", 3), ("people", 6), ("labelled_by=model", 3), ("language=py*", 9)]
    {
        let out = format!("out-{}", only.len());
        assert_eq!(run(&project, &["--only", only, "--out", &out], 0)["key"]["cases"], cases, "{only}");
    }
    project.run(&["run", "population.toml", "--only", "*024"]).exits(2).says("names no case").says("labelled_by=");
    project.run(&["run", "population.toml", "--only", "year=2023"]).exits(2).says("`year` is one of 2024, 2025");
}

#[test]
fn a_repository_that_has_gone_fails_only_its_own_cases() {
    let project = project(3);
    std::fs::remove_dir_all(project.path("repos/r0")).unwrap();
    let counts = &run(&project, &[], 3)["scanners"][0]["counts"];
    assert_eq!(json!([counts["failed"], counts["detected"], counts["missed"]]), json!([3, 3, 3]));
    let problems = project.json(&["verify", "population.toml"], 3)["problems"].clone();
    let subjects: Vec<&Value> = problems.as_array().unwrap().iter().map(|problem| &problem["subject"]).collect();
    assert_eq!(json!(subjects), json!(["r0-0", "r0-1", "r0-2"]));
}

#[test]
fn compare_swaps_whole_repositories() {
    let project = project(10);
    let nothing = r#"{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "idle"}}, "results": []}]}"#;
    project.write("tool/nothing.sarif", nothing);
    project.write("tool/idle.toml", "command = ['cp', '{here}/nothing.sarif', '{report}']");
    run(&project, &["--scanner", "tool/idle.toml"], 0);
    let test = &project.json(&["compare", "sastmark.out"], 0)["tests"][0];
    // Fifteen cases differ, but only five repositories: 2 in 2^5.
    assert_eq!(json!([test["by_target"], test["p_value"]]), json!([true, 0.0625]));
}
