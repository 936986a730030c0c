//! `sastmark guard`.

use std::io::Write;

use serde_json::{Value, json};

use crate::common::Project;

const POPULATION: &str = "[[case]]\nid = \"secret-case\"\nrepo = \"https://github.com/Hush-Org/quiet.js\"\n";

fn project() -> Project {
    let project = Project::new();
    project.write("held/population.toml", POPULATION).write("held/notes.md", "see Hush-Org/quiet.js\n");
    project
}

fn places(search: &Value) -> Vec<String> {
    let mentions = search["mentions"].as_array().unwrap();
    mentions.iter().map(|it| format!("{}:{}", it["path"].as_str().unwrap(), it["line"])).collect()
}

#[test]
fn every_spelling_is_found_and_none_is_printed() {
    let spellings = [
        "https://github.com/Hush-Org/quiet.js",
        "git clone http://www.github.com/hush-org/QUIET.JS.git/",
        "git@github.com:Hush-Org/quiet.js.git",
        "git+ssh://git@github.com:22/Hush-Org/quiet.js#main",
        "https://raw.githubusercontent.com/Hush-Org/quiet.js/main/a.js",
        "https://api.github.com/repos/Hush-Org/quiet.js/commits",
        r#"{"url": "https:\/\/github.com\/Hush-Org\/quiet.js"}"#,
        "?next=https%3A%2F%2Fgithub.com%2FHush-Org%2Fquiet.js",
        r"github\.com/Hush-Org/quiet\.js",
        "As seen in Hush-Org/quiet.js.",
        "uses: github:Hush-Org/quiet.js@v1",
    ];
    let project = project();
    project.write("src/list.txt", spellings.join("\r\n"));
    let expected: Vec<_> = (1..=spellings.len()).map(|line| format!("src/list.txt:{line}")).collect();
    assert_eq!(places(&project.json(&["guard", "held/population.toml"], 1)), expected);
    let ran = project.run(&["guard", "held/population.toml"]).exits(1).says("src/list.txt:3");
    let said = (ran.stdout + &ran.stderr).to_lowercase();
    assert!(!said.contains("hush") && !said.contains("quiet") && !said.contains("secret-case"), "{said}");
}

#[test]
fn the_populations_folder_and_other_repositories_pass() {
    let project = project();
    project
        .write("a.txt", "github.com/Hush-Org/quiet.js-docs github.com/not-Hush-Org/quiet.js Hush-Org/loud quiet.js\n");
    project.write(".git/config", "url = https://github.com/Hush-Org/quiet.js\n");
    project.run(&["guard", "held/population.toml"]).exits(0).says("0 mentions in 1 file");
}

#[test]
fn paths_packed_files_and_utf_16_are_searched_and_paths_are_starred_out() {
    let name = "x\nHush-Org/quiet.js\n";
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(name.as_bytes()).unwrap();
    let project = project();
    project
        .write("a.gz", packed.finish().unwrap())
        .write("b.txt", name.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .write("tests/test_quiet.js_case.py", name)
        .write("vendor/hush-org/quiet.js/index.js", "");
    let found = places(&project.json(&["guard", "held/population.toml"], 1));
    assert_eq!(found, ["a.gz:2", "b.txt:2", "tests/***:2", "vendor/***/***/index.js:null"]);
    let narrowed = ["guard", "held/population.toml", "--exclude", "vendor", "--exclude", "*.{gz,txt,py}"];
    project.run(&narrowed).exits(0);
}

#[test]
fn a_population_at_the_root_exempts_only_itself() {
    let project = Project::new();
    project.write("population.toml", POPULATION).write("test.py", "# Hush-Org/quiet.js\n");
    assert_eq!(places(&project.json(&["guard", "population.toml"], 1)), ["test.py:1"]);
}

#[test]
fn digests_stand_in_for_the_population_and_those_it_also_reserves() {
    let project = project();
    project.write("held/population.toml", format!("also_reserved = [\"old.toml\", \"gone.toml\"]\n{POPULATION}"));
    project.write("held/old.toml", "also_reserved = [\"population.toml\"]\nrepo = \"git@git.test:team/older.git\"\n");
    let digests = project.run(&["guard", "held/population.toml", "--digests"]).exits(0).says("1 file under").stdout;
    assert!(!digests.contains("quiet") && !digests.contains("older"));
    project.write("digests.json", digests).write("tree/a", "https://git.test/team/older\n");
    let search = project.json(&["guard", "digests.json", "tree"], 1);
    assert_eq!((places(&search), &search["repositories"]), (vec!["a:1".to_owned()], &json!(2)));
}

#[test]
fn a_guard_with_nothing_to_guard_is_refused_without_a_name() {
    let project = project();
    project.run(&["guard", "starter"]).exits(2).says("nothing to guard");
    project.write("broken.toml", format!("{POPULATION}repo = quiet.js\n"));
    assert!(!project.run(&["guard", "broken.toml"]).exits(2).stderr.contains("quiet"));
}
