//! Runs with a scanner, and what the run folder keeps of the code.

use serde_json::{Value, json};

use super::shop::{Shop, assert_verdict};

/// Flags each line that adds a request's value to a string.
const SCRIPT: &str = r#"results=$(grep -rn "' + request" . | while IFS=: read -r path line _; do
  printf '{"ruleId":"CWE-89","message":{"text":"flaw"},"locations":[{"physicalLocation":{"artifactLocation":{"uri":"%s"},"region":{"startLine":%s}}}]}' "$PWD/$path" "$line"
done)
printf '{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"grep"}},"results":[%s]}]}' "$results" > "$1"
"#;

fn run(shop: &Shop, settings: &str, flags: &[&str], code: i32) -> Value {
    let command = json!(["sh", "-c", SCRIPT, "sh", "{report}"]);
    shop.project.write("grep.toml", format!("name = 'grep'\ncommand = {command}\n{settings}"));
    shop.project.json(&[&["run", "population.toml", "--scanner", "grep.toml"], flags].concat(), code)["scanners"][0]
        .take()
}

fn facts(shop: &Shop, pin: &str) -> Value {
    let stored: Value =
        serde_json::from_str(&shop.project.read(&format!("sastmark.out/sources/one--{pin}.json"))).unwrap();
    stored["facts"].clone()
}

#[test]
fn a_run_is_scored_again_without_the_repository() {
    let shop = Shop::new();
    let score = run(&shop, "", &[], 0);
    assert_verdict(&score["cases"][0], "detected", "quiet after the fix");
    assert!(score["metrics"]["seconds"]["value"].as_f64().unwrap() > 0.0);

    let kept = facts(&shop, "vulnerable_a");
    assert_eq!(kept["functions"].as_object().unwrap().keys().collect::<Vec<_>>(), ["app.py"]);
    // The finding is on line 23, and a judge is shown its whole function.
    assert_eq!(kept["excerpts"]["app.py"][0]["first"], 2);
    assert!(kept["excerpts"]["app.py"][0]["lines"][21].as_str().unwrap().contains("' + request"));

    std::fs::remove_dir_all(shop.project.path("shop")).unwrap();
    let mut report = shop.project.command(&["report", "--format", "json"]);
    let again = crate::common::Ran::from(report.env("SASTMARK_CACHE", shop.project.path("empty"))).exits(0).json();
    assert_eq!(again["scanners"][0], score);
}

#[test]
fn a_scanner_without_the_family_or_the_language_has_not_covered_the_case() {
    let shop = Shop::new();
    for (settings, reason) in
        [("families = ['path']", "no rules for injection"), ("languages = ['php']", "does not read python")]
    {
        let score = run(&shop, settings, &[], 0);
        assert_verdict(&score["cases"][0], "not_covered", reason);
        assert_eq!((&score["metrics"]["recall"]["value"], &score["counts"]["not_covered"]), (&json!(0.0), &json!(1)));
    }
}

#[test]
fn a_missing_commit_fails_its_case_alone_by_name() {
    let shop = Shop::new();
    let broken = shop
        .case("broken", &[])
        .replace(&format!("fixed = {:?}", shop.commits[1]), &format!("fixed = '{}'", "e".repeat(40)));
    shop.project.write("population.toml", broken + &shop.case("one", &[]));
    let score = run(&shop, "", &[], 3);
    assert_verdict(&score["cases"][0], "failed", "it has no commit eeee");
    assert_eq!(
        (&score["cases"][1]["outcome"], &score["metrics"]["recall"]["value"]),
        (&json!("detected"), &json!(0.5))
    );
    assert_eq!(run(&shop, "", &["--only", "on*"], 0)["metrics"]["recall"]["value"], 1.0);
}

#[test]
fn reused_scans_do_not_bring_the_hunks_of_another_fix() {
    let shop = Shop::new();
    shop.declare(&[]);
    assert_eq!(run(&shop, "deterministic = true", &[], 0)["cases"][0]["outcome"], "detected");
    let [_, fixed, tip] = &shop.commits;
    let renames = |pin| facts(&shop, pin)["changes"].to_string().matches("renamed.py").count();
    assert_eq!((renames("vulnerable_a"), renames("fixed_a"), renames("benign_base")), (0, 0, 1));
    let later = shop.case("one", &[]).replace(&format!("fixed = {fixed:?}"), &format!("fixed = {tip:?}"));
    shop.project.write("population.toml", later);
    run(&shop, "deterministic = true", &[], 0);
    assert_eq!((renames("vulnerable_a"), renames("fixed_a"), renames("benign_base")), (1, 1, 1));
}

#[test]
fn every_protocol_keeps_the_code_around_its_findings() {
    let project = crate::common::Project::new();
    project.run(&["run"]).exits(0);
    let stored: Value = serde_json::from_str(&project.read("sastmark.out/sources/source.json")).unwrap();
    let result: Value = serde_json::from_str(&project.read("sastmark.out/result.json")).unwrap();
    let cases = result["scanners"][0]["cases"].as_array().unwrap();
    let cited: Vec<_> = cases.iter().filter_map(|case| case["findings"][0]["path"].as_str()).collect();
    assert!(!cited.is_empty() && cited.iter().all(|path| stored["facts"]["excerpts"][path].is_array()));
}
