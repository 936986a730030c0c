//! `tests/stored/v1` holds what version 1 of each format looks like. Every release must open it, so it is never edited.

mod editions;
mod first_release;
mod metered;
mod newer;
mod open;

use crate::common::Project;

const POOL: &str = "pool/pool-p1.toml";

fn stored() -> Project {
    let project = Project::new();
    project.copy_in("tests/stored/v1", ".");
    project
}

/// `score --out` made it from the case `shards-as-repeats`.
#[test]
fn the_joined_files_of_one_scan_open() {
    let project = Project::new();
    let result = project.copy_in("tests/stored/joined", ".").json(&["findings", "scan.zip"], 0);
    let findings = &result["reports"][0]["findings"];
    assert_eq!([&findings[0]["path"], &findings[1]["path"]], ["b.js", "a.py"]);
}

/// The first release made these runs with `score KEY report.csv --out RUN`.
#[test]
fn a_run_whose_key_is_now_refused_opens_with_a_warning() {
    let project = Project::new();
    project.copy_in("tests/stored/refused-keys", ".");
    for (run, key) in [("status", "status.csv"), ("quote", "quote.csv"), ("folder", "keys")] {
        let then: serde_json::Value = serde_json::from_str(&project.read(&format!("{run}/result.json"))).unwrap();
        project.run(&["verify", run]).exits(0);
        let now = project.json(&["report", run], 0);
        // A correction leaves out the row marked `Fixed`, which changes `fn`.
        for count in ["tp", "fp", "tn"] {
            assert_eq!(now["scanners"][0]["counts"][count], then["scanners"][0]["counts"][count], "{run}: {count}");
        }
        assert!(now["notices"].to_string().contains("A new run would refuse the key"), "{now}");
        project.run(&["score", &format!("{run}/key/{key}"), &format!("{run}/reports")]).exits(2);
    }
}
