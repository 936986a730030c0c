//! How `import` chooses the fix, the sites, the benign pair and the licence.

use serde_json::{Value, json};

use super::fixture::{FLAWED, Repository, case_of, scan, write_scanner};
use crate::common::{Project, in_checkout};

const FIXED: &str = "def load(text):\n    return int(text)\n\n\ndef greet(name):\n    return name\n";

/// Commits both versions of each file, and gives the draft of that fix. It is also left in `draft.toml`.
fn draft_of(project: &Project, files: &[(&str, &str, &str)]) -> Value {
    let repository = Repository::new(project, "app");
    repository.commit(0, "Start", &Vec::from_iter(files.iter().map(|(path, old, _)| (*path, *old))));
    repository.commit(1, "Fix a code injection", &Vec::from_iter(files.iter().map(|(path, _, new)| (*path, *new))));
    project.json(&["import", "--repo", "repos/app", "--fix", "HEAD", "--out", "draft.toml"], 0)["cases"][0].clone()
}

fn offline(project: &Project, advisory: Value) -> Value {
    project.write("advisory.json", advisory.to_string());
    project.json(&["import", "--offline", "advisory.json"], 0)["cases"][0].clone()
}

#[test]
fn a_fix_link_outranks_a_range_and_a_release_is_never_the_fix() {
    let (project, [ranged, linked]) = (Project::new(), ["7a", "f1"].map(|digits| digits.repeat(20)));
    let range = |extra: Value| {
        let events = [json!({"fixed": ranged})];
        json!([{"ranges": [{"type": "GIT", "repo": "https://a.test/b", "events": events, "database_specific": extra}]}])
    };
    let link = |kind| json!([{"type": kind, "url": format!("https://a.test/b/commit/{linked}")}]);
    let release = json!({"extracted_events": [{"fixed": "2.4.1"}]});
    for (affected, references, fixed) in [
        (range(json!({})), link("FIX"), json!(linked)),
        (range(json!({})), link("WEB"), json!(ranged)),
        (range(release.clone()), link("WEB"), json!(linked)),
        (range(release), json!([]), Value::Null),
    ] {
        let draft = offline(&project, json!({"id": "A-1", "affected": affected, "references": references}));
        assert_eq!((&draft["fixed"], &draft["repo"]), (&fixed, &json!("https://a.test/b")), "{draft}");
    }
    let gitiles = json!([{"type": "FIX", "url": format!("https://go.googlesource.com/net/+/{linked}%5E%21/")}]);
    let draft = offline(&project, json!({"id": "GO-1", "references": gitiles}));
    assert_eq!(json!([draft["repo"], draft["fixed"]]), json!(["https://go.googlesource.com/net", linked]));
}

#[test]
fn gos_symbols_choose_among_the_changed_functions() {
    let project = Project::new();
    let code =
        |n| format!("package p\n\nfunc (r *Reader) Next() int {{ return {n} }}\n\nfunc Tidy() int {{ return {n} }}\n");
    let repository = Repository::new(&project, "app");
    repository.commit(0, "Start", &[("tar/a.go", &code(1)), ("zip/a.go", &code(1))]);
    let fixed = repository.commit(1, "Fix", &[("tar/a.go", &code(2)), ("zip/a.go", &code(2))]);
    let imports = json!([{"path": "a.test/app/v2/tar", "symbols": ["Reader.Next", "Untouched"]}]);
    let affected = json!([{"package": {"name": "a.test/app/v2"}, "ecosystem_specific": {"imports": imports}}]);
    let references = json!([{"type": "FIX", "url": format!("{}/commit/{fixed}", repository.url())}]);
    project.write("GO-1.json", json!({"id": "GO-1", "affected": affected, "references": references}).to_string());
    let draft = &project.json(&["import", "GO-1.json"], 0)["cases"][0];
    assert_eq!(json!([draft["sites"], draft["labelled_by"]]), json!([["tar/a.go::Reader.Next"], "people"]));
}

#[test]
fn layout_comments_bundles_and_versions_are_no_sites() {
    let bundle = |n| format!("function __webpack_require__(id) {{ return {n}; }}\n");
    let guarded = |indent| format!("def run(ok):\n    if ok:\n        log()\n{indent}start()\n");
    let draft = draft_of(
        &Project::new(),
        &[
            ("layout.js", "function a(x){return x}\n", "function a(x) {\n  // Why.\n  return x\n}\n"),
            ("public/app.js", &bundle(1), &bundle(2)),
            ("about.js", "function about() { return '1.2.3'; }\n", "function about() { return '1.2.4'; }\n"),
            ("version.py", "__version__ = '1.2'\n", "__version__ = '1.3'\n"),
            // These look like the above, and are real changes.
            ("indent.py", &guarded("    "), &guarded("        ")),
            ("space.js", "function bad(x) { return /[;]/.test(x); }\n", "function bad(x) { return /[; ]/.test(x); }\n"),
            ("bind.py", "def host():\n    return '0.0.0.0'\n", "def host():\n    return '127.0.0.1'\n"),
        ],
    );
    assert_eq!(draft["sites"], json!(["bind.py::host", "indent.py::run", "space.js::bad"]));

    let bump = draft_of(&Project::new(), &[("version.py", "__version__ = '1.2'\n", "__version__ = '1.3'\n")]);
    assert!(bump["sites"] == json!([]) && bump["todo"].to_string().contains("wrong commit"), "{bump}");
}

#[test]
fn a_method_of_a_prototype_object_is_a_site_that_verifies_and_matches() {
    let project = Project::new();
    let code =
        |call| format!("$.Redactor.prototype = {{\n  setEditor: function (html) {{\n    {call}(html);\n  }}\n}};\n");
    let draft = draft_of(&project, &[("a.js", &code("eval"), &code("show"))]);
    assert_eq!(draft["sites"], json!(["a.js::$.Redactor.setEditor"]));
    assert_eq!(project.json(&["verify", "draft.toml"], 0)["problems"].to_string().matches("site").count(), 0);
    write_scanner(&project);
    let details = &scan(&project, "draft.toml")["scanners"][0]["cases"][0]["details"];
    assert_eq!(details["matches"][0]["clauses"][0], "site");
}

#[test]
fn functions_that_macros_hide_are_found_by_their_layout() {
    let code = |n| {
        format!(
            "static void FORMAT(3, 0)\nreport(int code, const char *text)\n{{\n  log_it(code, {n});\n}}\n\n\
             int\nparse(FILE *f)\n{{\n#ifdef OLD\n  if (f) {{\n#else\n  if (!f) {{\n#endif\n    skip(f);\n  }}\n  \
             return {n};\n}}\n\nint after(void) {{\n  return {n};\n}}\n\nint limit = 8;\n"
        )
    };
    let project = Project::new();
    let draft = draft_of(&project, &[("a.c", &code(1), &code(2))]);
    assert_eq!(draft["sites"], json!(["a.c::after", "a.c::parse", "a.c::report"]));

    let repository = Repository::new(&project, "app");
    let [vulnerable, fixed] = ["vulnerable", "fixed"].map(|pin| draft[pin].as_str().unwrap());
    for (site, is_doubted) in [("a.c:17", false), ("a.c:24", true)] {
        project.write("line.toml", case_of("one", &repository, vulnerable, fixed, site));
        let problems = project.json(&["verify", "line.toml"], 0)["problems"].to_string();
        assert_eq!(problems.contains("unparsed_site"), is_doubted, "{problems}");
    }
}

#[test]
fn a_function_that_is_found_by_its_layout_keeps_its_namespace() {
    let code = |n| {
        format!(
            "namespace pdf {{\n\nint Key::make(int v)\n{{\n  if (v) {{\n#ifdef OLD\n    skip(v);\n  }}\n#else\n  }}\n\
             #endif\n  return {n};\n}}\n\n}}\n"
        )
    };
    let draft = draft_of(&Project::new(), &[("a.cpp", &code(1), &code(2))]);
    assert_eq!(draft["sites"], json!(["a.cpp::pdf.Key.make"]));
}

#[test]
fn a_commit_that_fixes_a_memory_error_is_not_benign() {
    let project = Project::new();
    let repository = Repository::new(&project, "app");
    repository.commit(0, "Start", &[("app.py", FLAWED)]);
    let fixed = repository.commit(1, "Fix", &[("app.py", FIXED)]);
    let messages =
        ["Fix heap overflows in parser.c", "Avoid a use-after-free", "Don't crash on short input", "Add colours"];
    for (day, message) in (50..).zip(messages) {
        repository.commit(day, message, &[(&format!("f{day}.py"), &"a = 1\n".repeat(6))]);
    }
    let draft = &project.json(&["import", "--repo", "repos/app", "--fix", &fixed], 0)["cases"][0];
    assert_eq!(draft["benign"]["subject"], "Add colours");
}

#[test]
fn licences_are_recognised_by_their_text_their_tag_or_a_manifest() {
    let [mit, apache] =
        ["LICENSE-MIT", "LICENSE-APACHE"].map(|name| std::fs::read_to_string(in_checkout(name)).unwrap());
    let closed = format!("\"Commons Clause\" License Condition v1.0\n\n{mit}");
    for (files, licence) in [
        (vec![("LICENSE-MIT", &*mit), ("LICENSE-APACHE", &*apache), ("license_check.py", "")], "Apache-2.0 AND MIT"),
        (vec![("COPYING", "SPDX-License-Identifier: MS-PL\n")], "MS-PL"),
        (vec![("Cargo.toml", "[package]\nlicense = 'MIT OR Apache-2.0'\n")], "MIT OR Apache-2.0"),
        (vec![("LICENSE", &*closed), ("package.json", r#"{"license": "MIT"}"#)], "unknown [verify before publishing]"),
    ] {
        let mut files: Vec<_> = files.into_iter().map(|(path, text)| (path, text, text)).collect();
        files.push(("app.py", FLAWED, FIXED));
        assert_eq!(draft_of(&Project::new(), &files)["license"], licence);
    }
}

#[test]
fn pysastbench_gives_the_labels_and_an_advisory_the_fix() {
    let project = Project::new();
    let repository = Repository::new(&project, "app");
    repository.commit(0, "Start", &[("src/app.py", FLAWED)]);
    let fixed = repository.commit(1, "Fix", &[("src/app.py", &FIXED.replace("return name", "return str(name)"))]);
    project.write(
        "set/RealworldDataset.csv",
        "\u{feff}CVE,CWE Type,Type,vul position,project\r\n\
         https://a.test/?name=CVE-2020-1,\"94;664,707\",code,src/app.py:load; src/app.py:gone,https://a.test/b\r\n\
         https://a.test/?id=CVE-2020-2,89;707,sql,db.py:Client:get,https://a.test/chttps://a.test/c\r\n",
    );
    let link = json!({"type": "FIX", "url": format!("{}/commit/{fixed}", repository.url())});
    project.write("set/a.json", json!({"id": "PYSEC-1", "aliases": ["CVE-2020-1"], "references": [link]}).to_string());
    let cases = project.json(&["import", "set"], 0)["cases"].clone();
    let facts = |case: &Value| json!(["fixed", "sites", "cwe", "site_basis", "labelled_by"].map(|key| &case[key]));
    assert_eq!(facts(&cases[0]), json!([fixed, ["src/app.py::load"], ["CWE-94"], "pysastbench", "people"]));
    assert_eq!(facts(&cases[1]), json!([null, ["db.py::Client.get"], ["CWE-89"], "pysastbench", "people"]));
    assert_eq!(json!([cases[0]["family"], cases[1]["repo"]]), json!(["injection", "https://a.test/c"]));
    assert!(cases[1]["todo"].to_string().contains("gives no commit"));

    project.write("set/b.json", json!({"id": "PYSEC-3", "aliases": ["CVE-2020-3"], "references": [link]}).to_string());
    let ids = |only: &str| -> Value {
        let drafts = project.json(&["import", "set", "--offline", "--only", only], 0);
        drafts["cases"].as_array().unwrap().iter().map(|case| case["id"].clone()).collect()
    };
    assert_eq!(ids("pysastbench"), json!(["CVE-2020-1", "CVE-2020-2"]));
    assert_eq!(ids("PYSEC-*"), json!(["CVE-2020-1", "CVE-2020-3"]));
    project.run(&["import", "set", "--only", "CVE-2021-*"]).exits(2).says("names no case");
}

#[test]
fn cwe_bench_java_is_pinned_at_the_fixs_parent() {
    let project = Project::new();
    let code = |n| format!("class Zip {{\n  int unzip() {{ return {n}; }}\n  int size() {{ return {n}; }}\n}}\n");
    let repository = Repository::new(&project, "app");
    let release = repository.commit(0, "Start", &[("src/Zip.java", &code(1))]);
    let parent = repository.commit(1, "Write", &[("README", "")]);
    let fixed = repository.commit(2, "Fix", &[("src/Zip.java", &code(2))]);
    let header = "id,project_slug,cve_id,cwe_id,github_url,advisory_id,buggy_commit_id,fix_commit_ids";
    project.write(
        "project_info.csv",
        format!("{header}\n1,zip,CVE-2020-1,CWE-022,{},,{release},{fixed}\n", repository.url()),
    );
    project.run(&["import", "project_info.csv"]).exits(2).says("keep CWE-Bench-Java's fix_info.csv beside");
    project.write(
        "fix_info.csv",
        "project_slug,file,class,method\nzip,src/Zip.java,Zip,unzip\nother,src/Zip.java,Zip,size\n",
    );
    let draft = &project.json(&["import", "project_info.csv"], 0)["cases"][0];
    assert_eq!(
        json!([draft["vulnerable"], draft["sites"], draft["family"]]),
        json!([parent, ["src/Zip.java::Zip.unzip"], "path"])
    );
    assert!(!draft["todo"].to_string().contains("linked as a fix"), "{draft}");

    let (table, later) = (project.read("project_info.csv"), repository.commit(3, "Fix more", &[("README", "a")]));
    for (other_fix, is_earlier) in [(&parent, true), (&release, true), (&later, false), (&"f".repeat(40), false)] {
        project.write("project_info.csv", table.replace(&fixed, &format!("{fixed};{other_fix}")));
        let draft = &project.json(&["import", "project_info.csv"], 0)["cases"][0];
        let doubt = format!("vulnerable: it holds {other_fix:.10}, which is linked as a fix too");
        assert_eq!(draft["todo"].to_string().contains(&doubt), is_earlier, "{draft}");
    }
}

#[test]
fn a_repositorys_own_fixes_are_listed_drafted_and_run() {
    let project = Project::new();
    let repository = Repository::new(&project, "app");
    let vulnerable = repository.commit(0, "Start", &[("app.py", FLAWED), ("SECURITY.md", "")]);
    let fixed = repository.commit(1, "Stop evaluating\n\nA code injection, cve-2020-77.", &[("app.py", FIXED)]);
    repository.commit(2, "Write a security policy", &[("SECURITY.md", "Mail us.\n")]);
    let other = repository.commit(3, "Use dependency injection", &[("app.py", &FIXED.replace("name", "who"))]);

    let listed = project.json(&["import", "--repo", "repos/app"], 0);
    let evidence = ["code injection", "cve-2020-77"];
    let fix = json!({"commit": fixed, "date": "2020-09-14", "subject": "Stop evaluating", "evidence": evidence, "family": "injection"});
    assert_eq!(listed["commits"], json!([fix]));
    project.run(&["import", "--repo", "repos/app"]).exits(0).says("Of 3 commits, 1 looks like a security fix");

    let cases =
        project.json(&["import", "--repo", "repos/app", "--fix", &fixed[..7], "HEAD", "HEAD~2"], 0)["cases"].clone();
    let facts = |case: &Value| json!(["id", "vulnerable", "family", "fix_date"].map(|key| &case[key]));
    assert_eq!(facts(&cases[0]), json!(["CVE-2020-77", vulnerable, "injection", "2020-09-14"]));
    assert_eq!(json!([cases[1]["id"], cases[1]["family"], cases[2]]), json!([format!("fix-{other:.10}"), null, null]));

    project.run(&["import", "--repo", "repos/app", "--fix", &fixed, "--out", "keys/own.toml"]).exits(0);
    write_scanner(&project);
    assert_eq!(scan(&project, "keys/own.toml")["scanners"][0]["cases"][0]["outcome"], "detected");
    project.run(&["import", "--repo", "repos/app", "--fix", "nope"]).exits(2).says("it has no commit `nope`");
    project.run(&["import", "--repo", "repos"]).exits(2).says("not the top of a git repository");
}

#[test]
fn a_commit_that_removes_a_dangerous_call_is_listed() {
    let project = Project::new();
    let repository = Repository::new(&project, "app");
    let messages = [
        "Start",
        "dropped eval from the search command",
        "Don't use shell=True",
        "Replace `yaml.load` with safe_load",
        "Avoid the use of innerHTML (#7)",
        "Remove eval script",
        "Remove evaluation from the loop",
        "Add eval to the prompt",
    ];
    for (day, message) in (0..).zip(messages) {
        repository.commit(day, message, &[("app.py", &format!("x = {day}\n"))]);
    }
    let listed = project.json(&["import", "--repo", "repos/app"], 0);
    let fixes = listed["commits"].as_array().unwrap().iter().rev();
    let expected = json!([
        [["dropped eval"], "injection"],
        [["don't use shell=true"], "injection"],
        [["replace yaml.load"], "deserialization"],
        [["avoid the use of innerhtml"], "output_encoding"],
    ]);
    assert_eq!(Value::from_iter(fixes.map(|fix| json!([fix["evidence"], fix["family"]]))), expected);
}

#[test]
fn a_short_id_or_a_branch_works_in_a_sha256_repository() {
    let project = Project::new();
    std::fs::create_dir_all(project.path("repos/app")).unwrap();
    project.git("repos/app", &["init", "--quiet", "--initial-branch=main", "--object-format=sha256"]);
    let repository = Repository::new(&project, "app");
    let vulnerable = repository.commit(0, "Start", &[("app.py", FLAWED)]);
    assert_eq!(repository.commit(1, "Fix", &[("app.py", FIXED)]).len(), 64);
    project.write("population.toml", case_of("one", &repository, &vulnerable[..9], "main", "app.py::load"));
    project.run(&["verify", "population.toml"]).exits(0);
    write_scanner(&project);
    assert_eq!(scan(&project, "population.toml")["scanners"][0]["cases"][0]["outcome"], "detected");
}
