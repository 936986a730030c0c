//! What a scanner can see, and what it can't.

use std::net::TcpListener;

use super::rig::{KEY, Lane, REPORT, assert_right, in_each_lane, make_executable, project, record, run};
use crate::common::{Project, Ran};

in_each_lane!(gets_only_the_variables_that_it_is_passed, gets_its_rules);

fn printed(project: &Project) -> String {
    record(project)["execution"]["stdout"].as_str().unwrap().to_owned()
}

fn gets_only_the_variables_that_it_is_passed(lane: &Lane) {
    let keys = "pass_env = ['MODE', 'API_TOKEN']\nenv = { PLACE = '{source}/x' }";
    let project = lane.project(&format!("env; {REPORT}"), keys);
    let variables = [("MODE", "deep"), ("API_TOKEN", "made-up-value"), ("PRIVATE", "not for scanners")];
    Ran::from(project.command(&["run", "--lane", lane.name]).envs(variables)).exits(0);
    let seen = printed(&project);
    assert!(
        seen.contains("MODE=deep\n") && seen.contains("/src/x\n") && seen.contains("API_TOKEN=[API_TOKEN]"),
        "{seen}"
    );
    assert!(!seen.contains("PRIVATE") && !seen.contains("SASTMARK_CACHE"), "{seen}");
}

fn gets_its_rules(lane: &Lane) {
    let project = lane.project(r#"cat "$RULES/deep/rule" > "$1""#, "rules = 'rules'\nenv.RULES = '{rules}'");
    project.write("rules/deep/rule", project.read("right.sarif"));
    assert_right(&lane.run(&project, 0));
}

#[test]
fn the_copy_holds_no_key_no_history_and_no_run_folder() {
    let project = project(&format!("find . -type f | sort; {REPORT}"), "");
    project.write("src/answers.csv", KEY).write("src/.git/HEAD", "x");
    let args = ["run", "src/answers.csv", "--source", "src", "--scanner", "mine.toml", "--lane", "local", "--out"];
    for out in ["src/earlier", "src/out[1]"] {
        project.run(&[&args[..], &[out]].concat()).exits(0);
        let record = project.read(&format!("{out}/scans/source/mine/1.json"));
        assert!(record.contains(r#""stdout": "./case1.py\n./case2.py\n""#), "{record}");
    }
}

/// A scanner that seeks the test's own key, code and run folders, and calls the test's own server.
fn prying(lane: &Lane, keys: &str, crowd: usize) -> (String, bool) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let project = lane.project(REPORT, keys);
    project.run(&["run", "--lane", lane.name, "--out", "results/earlier"]).exits(0);
    project.write(".git/packed", KEY);
    for number in 0..crowd {
        project.write(&format!("note{number}"), "");
    }
    let (home, port) = (project.path(""), server.local_addr().unwrap().port());
    let script = format!(
        "grep -rl -e 'cmdi,tru[e]' -e 'os[.]system' '{}' /scan 2>/dev/null
        timeout 5 busybox nc -w 1 127.0.0.1 {port} < /dev/null
        {REPORT}",
        home.display()
    );
    project.write("scan.sh", script);
    assert_right(&lane.run(&project, 0));
    (printed(&project).replace(home.to_str().unwrap(), ""), server.accept().is_ok())
}

fn assert_isolated(lane: &Lane) {
    // A crowded folder is hidden from in another way.
    for crowd in [0, 300] {
        assert_eq!(prying(lane, "", crowd), ("/scan/src/case1.py\n".to_owned(), false));
    }
}

#[test]
#[ignore = "needs busybox-static"]
fn without_isolation_the_prying_scanner_finds_the_key_and_the_server() {
    let (found, connected) = prying(&Lane::new("local"), "", 0);
    for file in ["key.csv", "src/case1.py", "sastmark.out/key/key.csv", "results/earlier/key/key.csv", ".git/packed"] {
        assert!(found.lines().any(|line| line.trim_start_matches('/') == file), "{file} is not in {found}");
    }
    assert!(connected);
}

#[test]
#[ignore = "needs bubblewrap and busybox-static"]
fn the_sandbox_hides_the_key_and_the_network() {
    let lane = Lane::new("sandbox");
    assert_isolated(&lane);
    assert_eq!(prying(&lane, "network = true", 0), ("/scan/src/case1.py\n".to_owned(), true));
}

/// The files that a sandboxed scanner sees in a folder that `report` wrote beside its script.
fn seen_of_a_written_report(flags: &[&str]) -> String {
    let project = project(&format!(r#"ls "$(dirname "$0")/shown" 2>/dev/null; {REPORT}"#), "");
    project.run(&["run", "--lane", "local", "--out", "earlier"]).exits(0);
    project.run(&[&["report", "earlier", "--out", "shown"], flags].concat()).exits(0);
    assert!(project.path("shown/result.json").is_file());
    assert_right(&Lane::new("sandbox").run(&project, 0));
    printed(&project)
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_sandbox_hides_what_report_wrote() {
    assert_eq!(seen_of_a_written_report(&[]), "");
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_sandbox_hides_what_was_published() {
    assert_eq!(seen_of_a_written_report(&["--publish"]), "");
}

#[test]
#[ignore = "needs Docker and busybox-static"]
fn a_container_hides_the_key_and_the_network() {
    assert_isolated(&Lane::new("docker"));
}

#[test]
#[ignore = "needs bubblewrap"]
fn naming_the_key_in_the_command_does_not_show_it_but_naming_another_file_does() {
    let (project, elsewhere) = (project("", ""), Project::new());
    elsewhere.write("canned.sarif", project.read("right.sarif"));
    let [key, code, canned] = [project.path("key.csv"), project.path("src/case1.py"), elsewhere.path("canned.sarif")];
    let script =
        format!("test ! -e {} && test ! -e {} && cp {} {{report}}", key.display(), code.display(), canned.display());
    project.write("mine.toml", format!("command = ['sh', '-c', '{script}']"));
    let scanner = &project.json(&["run"], 0)["scanners"][0];
    assert_right(scanner);
    assert_eq!(scanner["scans"][0]["lane"], "sandbox");
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn the_sandbox_runs_a_virtualenv_and_the_modules_beside_a_script() {
    let (project, tools) = (project("", ""), Project::new());
    Ran::from(std::process::Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(tools.path("env")))
        .exits(0);
    let packages = tools.path("env/lib").read_dir().unwrap().next().unwrap().unwrap().path().join("site-packages");
    std::fs::write(packages.join("editable.pth"), tools.path("checkout").to_str().unwrap()).unwrap();
    tools.write("checkout/engine.py", format!("REPORT = {:?}\n", project.read("right.sarif")));
    tools.write(
        "env/bin/mytool",
        format!("#!{}\nimport engine\nprint(engine.REPORT)\n", tools.path("env/bin/python").display()),
    );
    make_executable(&tools.path("env/bin/mytool"));
    project.write("helper.py", "from engine import REPORT\n").write("scan.py", "import helper\nprint(helper.REPORT)\n");

    let path = format!("{}:{}", tools.path("env/bin").display(), std::env::var("PATH").unwrap());
    for command in ["['mytool']", "['python', '-u', 'scan.py']", "['sh', '-c', 'mytool']"] {
        project.write("mine.toml", format!("command = {command}\nreport = 'stdout'"));
        let ran = Ran::from(project.command(&["run", "--lane", "sandbox", "--format", "json"]).env("PATH", &path));
        assert_right(&ran.exits(0).json()["scanners"][0]);
    }
}

#[test]
fn without_bubblewrap_only_a_run_that_asked_for_no_lane_goes_on() {
    let project = project("", "");
    project.write("mine.toml", "preset = 'quick'");
    let bare = |args: &[&str]| Ran::from(project.command(args).env("PATH", project.path("nowhere")));
    bare(&["run", "--lane", "sandbox"]).exits(2).says("the sandbox lane can't be used");
    let ran = bare(&["run", "--format", "json"]).exits(0).says("scanners run in the local lane");
    assert_eq!(ran.json()["scanners"][0]["scans"][0]["lane"], "local");

    project.write("mine.toml", "preset = 'quick'\nimage = 'any'");
    Ran::from(project.command(&["run"]).env("SASTMARK_DOCKER", "no-such-engine"))
        .exits(2)
        .says("docker lane can't be used");
}

#[test]
fn the_targets_own_settings_are_switched_off_unless_they_are_wanted() {
    let keys = "[ignore]\nargs = ['--strict']\nfiles = ['.mytool']\nwords = ['mytool-ignore']";
    let project = project(&format!("echo \"$2\"; cat deep/.mytool case2.py; {REPORT}"), "");
    project.write("src/deep/.mytool", "skip all\n").write("src/case2.py", "# mytool-ignore\n");
    for (obeys, expected) in [(false, "--strict\n# _ytool-ignore\n"), (true, "\nskip all\n# mytool-ignore\n")] {
        let command = "command = ['sh', 'scan.sh', '{report}', '{options}']";
        run(project.write("mine.toml", format!("{command}\nobey_target = {obeys}\n{keys}")), 0);
        assert_eq!(printed(&project), expected);
        assert_eq!(record(&project)["execution"]["ignored_target_settings"], !obeys);
    }
}
