//! No repository that development has touched gets into a pool.

use serde_json::json;

use super::rig::{MIT, POOL, WAIVE, advisories, build, fork, plain};
use crate::common::Project;

#[test]
fn every_used_source_is_checked_whatever_the_spelling() {
    let project = Project::new();
    for name in ["fresh", "paired", "noted"] {
        plain(&project, name, MIT);
    }
    project.write("corpus/deep/pairs.jsonl", r#"{"from": "https:\/\/forge.test\/Repos\/PAIRED.git\/"}"#);
    project.write("notes.md", "Tuned on git@forge.test:repos/noted.git last week.\n");
    let built = build(&project, &["--used", "corpus", "--used", "notes.md"]).exits(0).json();
    assert_eq!((&built["left_out"], &built["exploratory"]), (&json!({ "used": 2 }), &json!([])));
    assert_eq!(advisories(&project, POOL), ["OSV-fresh"]);
}

#[test]
fn a_fork_is_the_same_repository() {
    let project = Project::new();
    let (used, fix) = plain(&project, "used", MIT);
    fork(&project, &used, "renamed", &fix);
    let (twin, fix) = plain(&project, "twin", MIT);
    fork(&project, &twin, "other-twin", &fix);
    project.write("used.txt", format!("{}\n", used.url()));
    let built = build(&project, &["--used", "used.txt"]).exits(0).json();
    assert_eq!(built["left_out"], json!({ "used": 1, "fork_of_used": 1, "same_repository": 1 }));
    assert_eq!(built["repositories"], 1);
}

#[test]
fn a_reserved_population_and_its_forks_are_checked_through_digests_alone() {
    let project = Project::new();
    plain(&project, "fresh", MIT);
    let (held, fix) = plain(&project, "held", MIT);
    fork(&project, &held, "renamed", &fix);
    project.write("v3.toml", format!("[[case]]\nrepo = \"https://forge.test/repos/held\"\nfixed = \"{fix}\"\n"));
    let digests = project.run(&["guard", "v3.toml", "--digests"]).exits(0).stdout;
    assert!(!digests.contains(&fix));
    project.write("v3.json", digests);
    std::fs::remove_file(project.path("v3.toml")).unwrap();
    let ran = build(&project, &["--reserved", "v3.json"]).exits(0);
    assert_eq!(ran.json()["left_out"], json!({ "reserved": 2 }));
    assert!(!format!("{ran:?}").contains("held"));
    assert_eq!(advisories(&project, POOL), ["OSV-fresh"]);
}

#[test]
fn a_folder_of_populations_reserves_its_forks_too() {
    let project = Project::new();
    plain(&project, "fresh", MIT);
    let (held, fix) = plain(&project, "held", MIT);
    fork(&project, &held, "renamed", &fix);
    let pins = format!("vulnerable = '{}'\nfixed = '{fix}'", "1".repeat(40));
    let case = format!("[[case]]\nid = 'one'\nfamily = 'path'\nrepo = 'https://forge.test/repos/held'\n{pins}\n");
    project.write("reserved/python.toml", case);
    let built = build(&project, &["--reserved", "reserved"]).exits(0).json();
    assert_eq!(built["left_out"], json!({ "reserved": 2 }));
}

#[test]
fn eligibility_is_never_skipped_in_silence() {
    let project = Project::new();
    plain(&project, "fresh", MIT);
    build(&project, &[]).exits(2).says(WAIVE);
    build(&project, &["--used", "gone.toml"]).exits(2).says("gone.toml");
    project.write("empty.txt", "\n");
    build(&project, &["--used", "empty.txt"]).exits(2).says("names no repository");
    build(&project, &[WAIVE]).exits(0).says("eligibility was waived");
    assert!(project.read(POOL).contains("exploratory"));
}
