//! What can go wrong in a batch: a crash, a time-out, rules that go by paths, and a kill.

use std::process::Stdio;

use super::rig::{Cases, FIXED, FLAWED, Files, outcomes, verdicts};
use crate::common::{Ran, wait_until};

/// Two cases. The second one's fix also changes `extra.py`, which holds `mark` after it.
fn two_cases(site: &str, mark: &str) -> Cases {
    let mut cases = Cases::new();
    let benign = [("README.md", "two\n")];
    cases.add("one", site, [&[(site, FLAWED)], &[(site, FIXED)], &benign]);
    let flawed = format!("{FLAWED}two()\n");
    cases.add("two", site, [&[(site, &flawed)], &[(site, FIXED), ("extra.py", mark)], &benign]);
    cases
}

#[test]
fn a_file_that_crashes_the_scanner_is_alone_unread() {
    let cases = two_cases("app.py", "CRASH\n");
    cases.scanner("grep -q CRASH $files /dev/null && exit 9", "");
    let fast = cases.run(&["--fast"], 0);
    assert_eq!(outcomes(&fast), "detected detected");
    let partial = fast["scans"].as_array().unwrap().iter().filter(|scan| scan["status"] == "partial");
    assert_eq!(Vec::from_iter(partial.map(|scan| &scan["target"])), ["two--fixed_a", "two--fixed_b"]);
    assert!(fast["notices"].to_string().contains("could not be parsed, such as extra.py"), "{fast:#}");
}

#[test]
fn a_scanner_that_always_crashes_fails_its_scans() {
    let cases = two_cases("app.py", "pass\n");
    cases.scanner("exit 9", "");
    assert_eq!(outcomes(&cases.run(&["--fast"], 3)), "failed failed");
}

#[test]
fn a_time_out_is_retried_alone_and_never_kept() {
    let cases = two_cases("app.py", "SLOW\n");
    let time_out = r#"for slow in $(grep -l SLOW $files /dev/null); do
      test $(echo $files | wc -w) = 1 -a -e "$(dirname "$0")/calm" || echo "{\"path\":\"$slow\",\"error\":\"timeout\"}" >> "$1"
    done"#;
    cases.scanner(time_out, "");
    assert_eq!(cases.run(&["--fast"], 0)["status"], "partial");
    assert_eq!(cases.starts()[1], ["./p0/extra.py"]);
    cases.project.write("calm", "");
    assert_eq!(cases.run(&["--fast", "--resume"], 0)["status"], "complete");
    assert_eq!(cases.starts().len(), 2);
    cases.run(&["--fast", "--resume"], 0);
    assert_eq!(cases.starts().len(), 0);
}

#[test]
fn rules_with_anchored_paths_see_each_file_at_its_own_path() {
    let cases = two_cases("src/app.py", "pass\n");
    cases.project.write("rules.yaml", "rules:\n- id: r\n  paths: {include: [/src/]}\n");
    for keys in ["rules = 'rules.yaml'", "anchored_paths = true"] {
        cases.scanner("files=$(find ./src -name '*.py')", keys);
        assert_eq!(outcomes(&cases.run_both()), "detected detected");
        assert_eq!(cases.starts().len(), 3, "one for each version of the file");
    }
    cases.project.write("rules.yaml", "rules:\n- id: r\n  paths: {include: ['plugins/**/*.php']}\n");
    cases.scanner("", "rules = 'rules.yaml'");
    cases.run(&["--fast"], 0);
    assert_eq!(cases.starts().len(), 1, "no file can match, so prefixes are safe");
}

#[test]
fn packages_keep_their_markers_and_the_ignore_steps_hold() {
    let mut cases = Cases::new();
    let marker = ("shop/__init__.py", "start()  # FLAG\n");
    let benign = [(".finderignore", "*\n")];
    cases.add("package", "shop/app.py", [&[("shop/app.py", FLAWED), marker], &[("shop/app.py", FIXED)], &benign]);
    cases.add("script", "shop/app.py", [&[("shop/app.py", FLAWED)], &[("shop/app.py", "# nofind\n")], &benign]);
    let in_packages = r#"test -z "$(find . -name .finderignore)$(grep -r nofind .)" || exit 9
        files=$(for file in $files; do test -e "$(dirname $file)/__init__.py" && echo $file; done)"#;
    cases.scanner(in_packages, "ignore = { files = ['.finderignore'], words = ['nofind'] }");
    let fast = cases.run(&["--fast"], 0);
    assert_eq!(outcomes(&fast), "detected unanswered");
    assert_eq!(cases.starts().len(), 1);
    assert!(!cases.project.read("sastmark.out/reports/package--vulnerable_a/finder/1.json").contains("__init__"));
}

#[test]
fn a_run_that_is_killed_in_a_batch_resumes_with_the_unfinished_targets_alone() {
    let cases = two_cases("app.py", "pass\n");
    // Without prefixes there are three batches, and the last one waits.
    let hold = r#"here=$(dirname "$0"); if test -e "$here/hold" -a $(wc -l < "$here/starts") = 3; then sleep 600; fi"#;
    cases.scanner(hold, "anchored_paths = true");
    let unbroken = cases.run(&["--fast", "--out", "unbroken"], 0);
    std::fs::remove_file(cases.project.path("starts")).unwrap();
    cases.project.write("hold", "");
    let mut run =
        cases.command(&["--fast", "--jobs", "1"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the third batch starts", || cases.starts().len() >= 3);
    run.kill().and_then(|()| run.wait()).unwrap();
    std::fs::remove_file(cases.project.path("hold")).unwrap();
    let resumed = cases.run(&["--fast", "--resume"], 0);
    assert_eq!(verdicts(&resumed), verdicts(&unbroken));
    assert!((1..3).contains(&cases.starts().len()), "{:?}", cases.starts());
}

#[test]
fn doctor_holds_a_per_file_claim_against_a_whole_tree() {
    let cases = Cases::new();
    let doctor = || Ran::from(&mut cases.project.command(&["doctor", "-s", "finder.toml", "--lane", "local"]));
    let flag = r#"for file in $(echo "$files" | grep shell); do CONDITION echo "{\"path\":\"$file\",\"line\":5,\"cwe\":78}" >> "$1"; done"#;
    cases.scanner(&flag.replace("CONDITION", ""), "");
    doctor().exits(0).says("`per_file` holds");
    cases.scanner(&flag.replace("CONDITION", "grep -q request $files &&"), "");
    doctor().exits(1).says("src/shell.py:5 only in the whole tree");
}

#[test]
fn a_scanner_that_crashes_on_purpose_learns_no_side_from_the_order() {
    const CASES: usize = 20;
    let mut cases = Cases::new();
    for number in 0..CASES {
        let site = format!("app{number}.py");
        let commits: [Files; 3] = [&[(&site, FLAWED)], &[(&site, FIXED)], &[("README.md", "two\n")]];
        cases.add(&format!("case{number}"), &site, commits);
    }
    let one_at_a_time = r#"test $(echo $files | wc -w) -le 1 || exit 9
        grep -Hc FLAG $files </dev/null >> "$(dirname "$0")/order""#;
    cases.scanner(one_at_a_time, "");
    cases.run(&["--fast", "--jobs", "1"], 0);
    let order = cases.project.read("order");
    let is_flawed_first = |number: &usize| {
        let first = order.lines().find(|line| line.contains(&format!("/app{number}.py:")));
        first.unwrap().ends_with(":1")
    };
    // Chance fails this twice in a million runs.
    assert!((1..CASES).contains(&(0..CASES).filter(is_flawed_first).count()), "{order}");
}

#[test]
fn a_secret_in_a_batchs_report_gives_a_warning() {
    let cases = two_cases("app.py", "pass\n");
    let tell =
        r#"for file in $files; do echo "{\"path\":\"$file\",\"line\":1,\"message\":\"$API_KEY\"}" >> "$1"; done"#;
    cases.scanner(tell, "env.API_KEY = 'made-up-key'");
    let fast = cases.run(&["--fast"], 0);
    assert_eq!(fast["scans"][0]["secrets_in_report"][0], "API_KEY");
    assert!(crate::agents::says(&fast, "warning", "API_KEY"));
}
