//! The diff of two run folders, or of two scanners of one.

use serde_json::json;

use super::rig::{NONE, SCANNER, brief, commit, project};
use crate::common::{Project, Ran};

const KEY: &str = "file,line,cwe,vulnerable\na.py,1,78,true\n";

fn run(project: &Project, out: &str, code: i32) {
    project.run(&["run", "sastmark.toml", "-s", "grep.toml", "--out", out]).exits(code);
}

#[test]
fn a_finding_is_followed_to_another_line_and_another_file() {
    let project = project("shell system\n");
    project.write("key.csv", KEY).write("sastmark.toml", "key = 'key.csv'\nsource.path = 'src'");
    project.write("src/a.py", "system(a)\nsystem(b)\n").write("src/old.py", "system(c)\n");
    run(&project, "before", 0);
    std::fs::remove_file(project.path("src/old.py")).unwrap();
    project.write("src/a.py", "\n\nsystem(d)\nif x:\n    system(a)\n").write("src/new.py", "\nsystem(c)\n");
    run(&project, "after", 0);
    let diff = project.json(&["diff", "before", "after"], 0);
    assert_eq!((brief(&diff["new"]), brief(&diff["gone"])), (vec!["shell a.py:3".into()], vec!["shell a.py:2".into()]));
    assert_eq!((&diff["gone"][0]["code"], &diff["moved"]), (&json!("system(b)"), &json!(2)));
}

#[test]
fn a_target_that_failed_is_listed_apart() {
    let project = project("shell system\n");
    project
        .write("keys/one.csv", KEY)
        .write("keys/two.csv", KEY)
        .write("sastmark.toml", "key = 'keys'\nsource.path = 'src'");
    project.write("src/one/a.py", "system(a)\neval(b)\n").write("src/two/a.py", "system(a)\n");
    run(&project, "before", 0);
    project.write("src/two/crash", "x").write("rules/more.txt", "eval eval\n");
    run(&project, "after", 3);
    let diff = project.json(&["diff", "before", "after"], 3);
    assert_eq!((brief(&diff["new"]), brief(&diff["gone"]).len()), (vec!["eval a.py:2".into()], 0));
    assert_eq!((&diff["failed"][0]["target"], &diff["unchanged"]), (&json!("two"), &json!(1)));
    project.run(&["diff", "before", "after"]).says("1 new finding, in 1 target; 1 more could not be compared.");
}

#[test]
fn repeats_show_how_a_scanner_differs_from_itself() {
    let project = Project::new();
    let repeats = [("old", ["a b", "a", "a"]), ("new", ["a c", "a c d", "a"])];
    for (scanner, repeats) in repeats {
        for (number, files) in repeats.iter().enumerate() {
            let rows: String = files.split(' ').map(|file| format!("r,{file}.py,1\n")).collect();
            project.write(&format!("reports/source/{scanner}/{number}.csv"), format!("rule,path,line\n{rows}"));
        }
    }
    project.write("key.csv", KEY).run(&["score", "key.csv", "reports", "--out", "run"]).exits(0);
    let diff = project.json(&["diff", "run:old", "run:new"], 0);
    assert_eq!(brief(&diff["new"]), ["r c.py:1"]);
    assert_eq!(brief(&diff["gone"]), NONE);
    assert_eq!(diff["unstable"], 2);
    project.run(&["diff", "run:old", "run:new"]).says("run:new differs from itself in 2 of 3 findings, over 3 scans");
    project.run(&["diff", "run", "run:new"]).exits(2).says("RUN:SCANNER");
}

#[test]
fn a_hosted_repository_gives_permalinks_without_the_password() {
    let project = project("none nothing\n");
    project.write("shop/a.py", "x\n").write("shop/my app/b (1).py", "\nsystem(a)\n").write("key.csv", KEY);
    let pin = commit(&project, "shop");
    let hosts = [
        ("https://me:secret@github.example.invalid/o/shop.git", "https://github.example.invalid/o/shop/blob"),
        ("git@gitlab.example.invalid:g/o/shop.git", "https://gitlab.example.invalid/g/o/shop/-/blob"),
    ];
    for (url, page) in hosts {
        project.write("sastmark.toml", format!("key = 'key.csv'\nsource = {{ git = '{url}', commit = '{pin}' }}"));
        for (out, rules) in [("before", "none nothing\n"), ("after", "shell system\n")] {
            let mut command = project.write("rules/all.txt", rules).command(&["run", "-s", "grep.toml", "--out", out]);
            let local_copy = format!("url.{}.insteadOf", project.path("shop").display());
            command.envs([("GIT_CONFIG_COUNT", "1"), ("GIT_CONFIG_KEY_0", &local_copy), ("GIT_CONFIG_VALUE_0", url)]);
            Ran::from(&mut command).exits(0);
        }
        let diff = project.json(&["diff", "before", "after"], 0);
        assert_eq!(diff["new"][0]["url"], format!("{page}/{pin}/my%20app/b%20%281%29.py#L2"));
    }
}

#[test]
fn two_runs_on_annotations_are_gated_on_their_tests() {
    let project = project("shell system\n");
    project.write("tests/a.py", "# ruleid: shell\nsystem(a)\n");
    project.run(&["run", "tests", "--annotations", "-s", "grep.toml", "--out", "before"]).exits(0);
    project.write("rules/all.txt", "shell popen\n");
    project.run(&["run", "tests", "--annotations", "-s", "grep.toml", "--out", "after"]).exits(0);
    assert_eq!(
        brief(&project.json(&["diff", "before", "after", "--gate"], 1)["tests"]["newly_failing"]),
        ["shell a.py:2"]
    );
    project.run(&["diff", "before", "after"]).exits(0);
    project.run(&["diff", "after", "before", "--gate"]).exits(0).says("1 newly passing");
}

#[test]
fn the_findings_of_a_rule_that_the_second_run_skips_are_gone() {
    let project = project("shell system\neval eval\n");
    project.write("key.csv", KEY).write("sastmark.toml", "key = 'key.csv'\nsource.path = 'src'");
    project.write("src/a.py", "system(a)\neval(b)\n");
    run(&project, "before", 0);
    project.write("grep.toml", format!("{SCANNER}skip_rules = ['eval']\n"));
    run(&project, "after", 0);
    assert_eq!(brief(&project.json(&["diff", "before", "after"], 0)["gone"]), ["eval a.py:2"]);
}

#[test]
fn a_table_is_read_by_the_columns_that_its_run_was_given() {
    let project = Project::new();
    project.write("key.csv", KEY);
    for (name, path) in [("before", "a.py"), ("after", "b.py")] {
        project.write("tool.csv", format!("Wo,line,rule,cwe\n{path},1,shell,78\n"));
        project.run(&["score", "key.csv", "tool.csv", "--column", "file=Wo", "--out", name]).exits(0);
    }
    let diff = project.json(&["diff", "before", "after"], 0);
    assert_eq!([brief(&diff["gone"]), brief(&diff["new"])], [["shell a.py:1"], ["shell b.py:1"]]);
}

#[test]
fn a_runs_own_path_prefixes_apply() {
    let project = Project::new();
    project.write("key.csv", KEY);
    for (run, folder) in [("before", "old"), ("after", "new")] {
        project.write("r.csv", format!("rule,path,line\nr,{folder}/a.py,1\n"));
        project.run(&["score", "key.csv", "r.csv", "--map-path", &format!("{folder}="), "--out", run]).exits(0);
    }
    let diff = project.json(&["diff", "before", "after"], 0);
    assert_eq!((brief(&diff["new"]).len(), brief(&diff["gone"]).len(), &diff["unchanged"]), (0, 0, &json!(1)));
}

#[test]
fn a_finding_in_a_report_of_all_challenges_is_of_its_own_challenge() {
    let project = Project::new();
    project.write("key.yaml", "id: one\ngroundTruth: []\n---\nid: two\ngroundTruth: []\n");
    for (run, more) in [("before", ""), ("after", "s,two/b.py,2\n")] {
        project.write("r.csv", format!("rule,path,line\nr,one/a.py,1\n{more}"));
        project.run(&["score", "key.yaml", "r.csv", "--out", run]).exits(0);
    }
    let diff = project.json(&["diff", "before", "after"], 0);
    assert_eq!(brief(&diff["new"]), ["s two/b.py:2"]);
    assert_eq!((&diff["new"][0]["target"], &diff["unchanged"]), (&json!("two"), &json!(1)));
}
