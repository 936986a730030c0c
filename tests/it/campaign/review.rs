//! Precision and `sastmark review`.

use serde_json::{Value, json};

use super::fixture::{Repository, case_of, edit, labelled, scan, scanned, write_scanner};
use crate::common::{Project, Ran, assert_close};

pub(super) fn walk(project: &Project, judge: [&str; 2], keys: &str) -> Ran {
    project.write("keys", keys);
    let keys = std::fs::File::open(project.path("keys")).unwrap();
    Ran::from(project.command(&["review", judge[0], judge[1]]).stdin(keys))
}

const ADA: [&str; 2] = ["--judge", "ada"];

/// From the stored result, which a review keeps up to date.
fn precision(project: &Project) -> (Value, Value) {
    let result: Value = serde_json::from_str(&project.read("sastmark.out/result.json")).unwrap();
    let scanner = &result["scanners"][0];
    let gate = scanner["gates"].as_array().unwrap().iter().find(|gate| gate["metric"] == "precision").unwrap();
    (scanner["metrics"]["precision"].clone(), gate["state"].clone())
}

fn sampled_lines(project: &Project) -> Vec<String> {
    let status = project.json(&["review"], 0);
    let place = |it: &Value| format!("{}:{}", it["path"].as_str().unwrap().trim_start_matches("one_"), it["line"]);
    status["findings"].as_array().unwrap().iter().map(place).collect()
}

#[test]
fn a_pool_of_fifteen_is_judged_whole_and_of_a_larger_one_every_third() {
    assert_eq!(sampled_lines(&scanned(15)).len(), 15);
    // In text order the pool is app.py:2, then lines 10 to 15, 1, and 2 to 9 of more.py.
    assert_eq!(
        sampled_lines(&scanned(16)),
        ["app.py:2", "more.py:3", "more.py:6", "more.py:9", "more.py:12", "more.py:15"]
    );
}

#[test]
fn precision_is_pending_until_the_sample_is_judged_and_survives_a_new_run() {
    let project = scanned(3);
    let is_pending =
        |(metric, gate): (Value, Value)| metric["value"].is_null() && metric["note"] == "pending" && gate == "pending";
    assert!(is_pending(precision(&project)));
    walk(&project, ADA, "1\nreachable\n2\n\nq\n").exits(0).says("2 of 3 sampled findings judged");
    assert!(is_pending(precision(&project)));
    walk(&project, ADA, "3\n").exits(0).says("Finding 3 of 3");
    project.run(&["verify", "sastmark.out"]).exits(0);
    scan(&project, "population.toml");
    let (metric, gate) = precision(&project);
    assert_eq!((&metric["numerator"], &metric["denominator"], gate), (&json!(2), &json!(3), json!("not_met")));
    assert_close(&metric["low"], 0.2077, 1e-4);
    assert_eq!(project.json(&["review"], 0)["findings"][0]["verdicts"][0]["note"], "reachable");
    assert_eq!(project.json(&["report"], 0)["scanners"][0]["groups"][0]["metrics"]["precision"], metric);
}

#[test]
fn a_verdict_holds_only_for_the_code_that_was_judged() {
    let project = scanned(1);
    walk(&project, ADA, "1\n").exits(0);
    assert_eq!(precision(&project).1, "met");
    let status = project.json(&["review"], 0);
    let id = status["findings"][0]["id"].as_str().unwrap();
    let files = std::fs::read_dir(project.path("sastmark.out/review")).unwrap();
    let file = files.map(|file| file.unwrap().file_name().into_string().unwrap()).find(|name| name.starts_with(id));
    edit(&project, &format!("sastmark.out/review/{}", file.unwrap()), "\"pin\": \"", "\"pin\": \"0");
    assert_eq!(project.json(&["review"], 0)["judged"], 0);
}

#[test]
fn the_walk_shows_the_code_and_the_meaning_but_not_the_scanner() {
    let project = scanned(1);
    let ran =
        walk(&project, ADA, "").exits(0).says("> 2 | return eval(text)").says("What a match means").says("in load");
    assert!(!(ran.stdout + &ran.stderr).to_lowercase().contains("telltale"));
    walk(&project, ADA, "maybe\n").exits(2).says("`maybe` is no verdict");
}

#[test]
fn two_judges_get_kappa_and_a_split_counts_as_false() {
    let project = scanned(4);
    walk(&project, ADA, "1\n\n1\n\n3\n\n3\n\n").exits(0);
    walk(&project, ["--judge", "bob"], "1\n\n2\n\n3\n\n1\n\n").exits(0).says("Cohen's kappa");
    let agreement = &project.json(&["review"], 0)["agreement"][0];
    // They agree on 2 of 4, and by chance on (2×2 + 2×1) of 16.
    assert_close(&agreement["kappa"], 0.2, 1e-12);
    assert_close(&agreement["kappa_true_false"], 0.5, 1e-12);
    assert_eq!(precision(&project).0["value"], 0.5);
    project.run(&["report"]).exits(0).says("the judges are split");
}

#[test]
fn a_models_verdicts_are_called_so_and_yield_to_a_persons() {
    let project = scanned(1);
    walk(&project, ["--model", "m-1"], "1\n").exits(0);
    project.run(&["report"]).exits(0).says("model-labelled").says("m-1 (model)");
    walk(&project, ADA, "4\n").exits(0);
    assert_eq!(precision(&project).0["value"], 0.0);
}

#[test]
fn a_sheet_goes_out_inert_and_comes_back_unchanged() {
    let project = scanned(2);
    walk(&project, ADA, "2\n=cmd|'/c calc'!A1;@SUM(1), \"ü\"\n").exits(0);
    project.run(&["review", "--export", "sheet.csv"]).exits(0);
    let sheet = project.read("sheet.csv");
    assert!(sheet.contains("\"'=cmd|'/c calc'!A1;'@SUM(1)") && sheet.contains(";'-1"), "{sheet}");
    project
        .run(&["review", "--import", "sheet.csv"])
        .exits(0)
        .says("saved 0 verdicts; 1 already known; 1 row without a verdict");
    project.run(&["review", "--export", "sheet.csv"]).exits(2).says("this file exists");
    assert!(!project.run(&["review", "--export", "-", "--judge", "bob"]).exits(0).stdout.contains("privileged"));
}

#[test]
fn a_sheet_is_read_as_a_spreadsheet_saves_it_or_not_at_all() {
    let project = scanned(2);
    let status = project.json(&["review"], 0);
    let [a, b] = [0, 1].map(|at| status["findings"][at]["id"].as_str().unwrap().to_owned());
    let import = |text: String| project.write("in.csv", text).run(&["review", "--import", "in.csv"]);
    import(format!("finding,verdict,judge\n{a},True,ada\n{b},False,ada\n"))
        .exits(2)
        .says("line 3: `False` is no verdict");
    import(format!("finding,verdict\n{a},True\n")).exits(2).says("doesn't say who judged");
    import(format!("finding,verdict,judge\n{a},1,ada\n{a},3,ada\n")).exits(2).says("another verdict");
    import("finding,verdict,judge\nf0,1,ada\n".into()).exits(2).says("none of its findings");
    assert_eq!(project.json(&["review"], 0)["judged"], 0);
    let saved = format!(
        "\u{feff}My review;;\r\n\r\nVerdict;Judge;Finding\r\nTRUE;ada;{a}\r\n;;\r\nfalse - guarded;ada;{b}\r\n1;ada;f0\r\n"
    );
    import(saved).exits(0).says("saved 2 verdicts").says("such as line 7");
    assert_eq!(precision(&project).0["value"], 0.5);
}

#[test]
fn other_protocols_have_nothing_to_review() {
    let project = labelled();
    scan(&project, "suite");
    project.run(&["review"]).exits(2).says("protocol is `labelled`");
}

#[test]
fn a_judge_of_fixes_gets_the_whole_function_and_the_flow() {
    let project = Project::new();
    let code = |call| {
        format!("def load(text):\n{0}    text = {call}(text)\n{0}{1}", "    step()\n".repeat(60), "\n".repeat(40))
    };
    let repository = Repository::new(&project, "long");
    let vulnerable = repository.commit(0, "Start", &[("app.py", &code("eval")), ("web.py", "load(request.text)\n")]);
    let fixed = repository.commit(1, "Mend", &[("app.py", &code("int"))]);
    project.write("population.toml", case_of("long", &repository, &vulnerable, &fixed, "app.py::load"));
    let at =
        |path, line| json!({"physicalLocation": {"artifactLocation": {"uri": path}, "region": {"startLine": line}}});
    let steps = [json!({"location": at("web.py", 1)}), json!({"location": at("app.py", 62)})];
    let result = json!({
        "ruleId": "eval", "properties": {"cwe": 95}, "locations": [at("app.py", 62)],
        "codeFlows": [{"threadFlows": [{"locations": steps}]}],
    });
    let report = json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "tool"}}, "results": [result]}]});
    write_scanner(&project);
    project.write("tool/scan.sh", format!("echo '{report}' > \"$1\"\n"));
    scan(&project, "population.toml");
    let item = &project.json(&["review"], 0)["findings"][0];
    let lines = item["code"].as_array().unwrap();
    assert_eq!((&lines[0], &lines[lines.len() - 1]), (&json!([1, "def load(text):"]), &json!([122, "    step()"])));
    let shown = Value::from_iter(item["flows"][0].as_array().unwrap().iter().map(|step| step["code"].clone()));
    assert_eq!(shown, json!(["load(request.text)", "    text = eval(text)"]));
    walk(&project, ADA, "").exits(0).says("web.py:1 > app.py:62");
}
