//! Each set in `tests/stored/` holds files as an earlier sastmark wrote them. Every release must open them, so a set is
//! never edited. `v1` has the first release's formats, and each `make*.sh` says what its set adds.

mod editions;
mod first_release;
mod metered;
mod newer;
mod open;
mod options;

use serde_json::Value;

use crate::common::{Project, assert_close};

const POOL: &str = "pool/pool-p1.toml";

fn copy_of(set: &str) -> Project {
    let project = Project::new();
    project.copy_in(&format!("tests/stored/{set}"), ".");
    project
}

fn stored() -> Project {
    copy_of("v1")
}

/// Later releases may add fields.
fn assert_kept(place: &str, then: &Value, now: &Value) {
    match then {
        // The correction `benign-gate-without-pair` changes this one.
        Value::Object(gate) if gate.get("metric").is_some_and(|metric| metric == "benign_alerts") => {}
        Value::Object(fields) => {
            fields.iter().for_each(|(name, then)| assert_kept(&format!("{place}.{name}"), then, &now[name]));
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{place}");
            items.iter().enumerate().for_each(|(at, then)| assert_kept(place, then, &now[at]));
        }
        Value::Number(number) => assert_close(now, number.as_f64().unwrap(), 1e-12),
        _ => assert_eq!(now, then, "{place}"),
    }
}

/// `score --out` made it from the case `shards-as-repeats`.
#[test]
fn the_joined_files_of_one_scan_open() {
    let result = copy_of("joined").json(&["findings", "scan.zip"], 0);
    let findings = &result["reports"][0]["findings"];
    assert_eq!([&findings[0]["path"], &findings[1]["path"]], ["b.js", "a.py"]);
}

/// The first release made these runs with `score KEY report.csv --out RUN`.
#[test]
fn a_run_whose_key_is_now_refused_opens_with_a_warning() {
    let project = copy_of("refused-keys");
    for (run, key) in [("status", "status.csv"), ("quote", "quote.csv"), ("folder", "keys")] {
        let then = project.read_json(&format!("{run}/result.json"));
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
