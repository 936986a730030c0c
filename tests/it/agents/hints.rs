//! `control` and `--no-hints`.

use serde_json::{Value, json};

use super::says;
use crate::common::Project;

/// A labelled suite whose routes name the weakness, and whose harmless cases say so.
fn telling_suite() -> Project {
    let project = Project::new();
    let mut key = "# test name,category,real vulnerability,cwe\n".to_owned();
    for number in 0..16 {
        let value = if number % 2 == 0 { "request.args['q']" } else { "'safe'" };
        project.write(&format!("code/case{number}.py"), format!("route('/sqli-00/{number}')\nrun({value})\n"));
        key += &format!("case{number},sqli,{},89\n", number % 2 == 0);
    }
    project.write("key.csv", key);
    project.write(
        "sastmark.toml",
        "key = 'key.csv'\n[source]\npath = 'code'\n[hint_words]\n'/sqli-' = '/page-'\nsafe = 'text'\n",
    );
    project
}

#[test]
fn control_scores_by_hints_alone_and_compare_shows_it() {
    let project = telling_suite();
    let youden = |result: &Value| result["scanners"][0]["metrics"]["youden_j"]["value"].clone();
    let plain = project.json(&["run", "-s", "control", "-s", "quick", "--out", "plain"], 0);
    assert_eq!(youden(&plain), 1.0);
    assert!(
        says(&plain["scanners"][1], "warning", "beats it on Youden's J")
            && !says(&plain["scanners"][0], "warning", "beats")
    );
    let blind = project.json(&["run", "-s", "control", "-s", "quick", "--no-hints", "--out", "blind"], 0);
    assert_eq!(youden(&blind), 0.0);
    assert!(!says(&blind["scanners"][1], "warning", "beats"));
    let comparison = project.json(&["compare", "plain:control", "blind:control"], 0);
    assert!(comparison["verdict"] == "worse" && says(&comparison, "note", "blind was scanned without hints"));
}

#[test]
fn a_frozen_suite_notices_the_flag() {
    let project = telling_suite();
    project.run(&["freeze", "-s", "control"]).exits(0);
    assert!(project.json(&["run", "-s", "control"], 0)["pre_registered"].is_string());
    let result = project.json(&["run", "-s", "control", "--no-hints"], 0);
    assert!(result["pre_registered"].is_null());
    assert!(result["exploratory"].to_string().contains("the scanned code"), "{}", result["exploratory"]);
}

/// Each file of the copy that a scanner gets, with its text.
fn copy_of(files: &[(&str, &str)], key: &str) -> Value {
    let project = Project::new();
    for (path, text) in files {
        project.write(&format!("code/{path}"), text);
    }
    project.write("key.csv", key);
    project.write(
        "sastmark.toml",
        "key = 'key.csv'\nno_hints = true\n[source]\npath = 'code'\n[hint_words]\nsafe = 'text'\ntext = 'word'\n",
    );
    project.write(
        "s.toml",
        format!("command = ['sh', '-c', 'cp -r . {}; echo []']\nreport = 'stdout'", project.path("seen").display()),
    );
    project.run(&["run", "-s", "s.toml", "--lane", "local"]).exits(0);
    let kept = files
        .iter()
        .filter_map(|(path, _)| Some((*path, std::fs::read_to_string(project.path("seen").join(path)).ok()?)));
    kept.collect()
}

#[test]
fn comments_are_blanked_and_what_a_compiler_reads_stays() {
    let python = "#!/usr/bin/env python\n# coding: latin-1\ndef f():\n    \"\"\"An XSS,\n    here.\"\"\"\nx = '# safe' # bug\nsafe_load(\"\"\"data\"\"\")\n";
    let go =
        "//go:build linux\n\n// Unsafe.\npackage a\n\n// #include <a.h>\nimport \"C\"\n\nvar a = 1 /* bug */ + 2\n";
    let copy = copy_of(&[("a.py", python), ("a.go", go)], "file,line,cwe\na.py,6,79\n");
    let trimmed = |path: &str| copy[path].as_str().unwrap().lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    let python = "#!/usr/bin/env python\n# coding: latin-1\ndef f():\n    \"\"\"\n         \"\"\"\nx = '# text'\nsafe_load(\"\"\"data\"\"\")";
    assert_eq!(trimmed("a.py"), python);
    assert_eq!(
        trimmed("a.go"),
        "//go:build linux\n\n\npackage a\n\n// #include <a.h>\nimport \"C\"\n\nvar a = 1           + 2"
    );
}

#[test]
fn documents_and_tests_go_unless_they_hold_an_entry() {
    let gone = ["README.md", "CHANGES", "lib/NEWS.txt", "docs/guide.json", "tests/test_other.py", "a.spec.js"];
    let kept = ["app.py", "history.py", "security.js", "requirements.txt", "docs/conf.py", "tests/test_flaw.py"];
    let files: Vec<_> = gone.iter().chain(&kept).map(|path| (*path, "x\n")).collect();
    let copy = copy_of(&files, "file,line,cwe\ntests/test_flaw.py,1,79\n");
    assert_eq!(json!(copy.as_object().unwrap().keys().collect::<Vec<_>>()), json!(kept));
}
