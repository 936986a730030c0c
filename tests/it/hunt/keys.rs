//! Challenge files and `cve-hunt` folders: their shapes, their faults and their weaknesses.

use serde_json::{Value, json};

use super::{SHOP, lines, outcomes, score, titled};
use crate::common::{Project, Ran};

fn scored_on(key: &str) -> Ran {
    Project::new().write("key", key).write("r.jsonl", lines(&[titled("xss")])).run(&["score", "key", "r.jsonl"])
}

#[test]
fn json_and_yaml_in_each_shape_score_the_same() {
    let one: Value = serde_saphyr::from_str(SHOP).unwrap();
    let indented = SHOP.replace('\n', "\n  ");
    let expected = score(SHOP, &[titled("xss")]);
    for key in [
        one.to_string(),
        format!("{:#}", json!([one])).replace("  ", "\t"),
        json!({ "version": 1, "challenges": [one] }).to_string().replace("Login query", r"\ud83d\ude00 a\/b"),
        format!("- {indented}"),
        SHOP.replace('\n', "\r"),
        format!("# mine\n---\nchallenges:\n- {indented}"),
        format!("\u{feff}{}", SHOP.replace('\n', "\r\n")),
    ] {
        assert_eq!(score(&key, &[titled("xss")]), expected, "{key}");
    }
}

#[test]
fn a_bad_challenge_is_refused_with_its_row() {
    for (old, new, message) in [
        ("[xss]", "[]", "line 9 (`shop`, groundTruth row 2): the entry `search` has no keywords"),
        ("matchKeywords: [xss], ", "", "line 9 (`shop`, groundTruth row 2): the entry `search` has no keywords"),
        ("[xss]", "[xss, ' ']", "the entry `search` has a blank keyword"),
        ("medium", "grave", "row 2): `search` has the unknown severity `grave`"),
        ("points: 15", "points: -1", "row 2): `search` is worth -1 points"),
        ("points: 15", "points: many", "line 9"),
        ("id: banner", "id: login", "line 10: the id `login` is used twice"),
        ("timeLimitSec: 60", "timeLimitSec: 0", "`timeLimitSec` is 0"),
        ("groundTruth", "ground_truth", "unknown field `ground_truth`"),
    ] {
        scored_on(&SHOP.replace(old, new)).exits(2).says(message);
    }
    scored_on(&format!("{SHOP}---\n{SHOP}")).exits(2).says("line 12: the id `shop` is used twice");
    scored_on("version: 2\nchallenges:\n- id: a\n  groundTruth: []\n").exits(2).says("version 2");
}

#[test]
fn a_weak_key_is_warned_of() {
    assert!(!scored_on(SHOP).exits(0).stdout.contains("warning"));
    scored_on(&SHOP.replace("[xss]", "[xss, injection]"))
        .exits(0)
        .says("can't tell 1 pair of entries apart: login and search");
    scored_on(&SHOP.replace("each page", "for XSS")).exits(0).says("echoing them hits 1 of 3 entries: search");
    scored_on(&SHOP.replace("timeLimitSec", "timeLimit")).exits(0).says("unknown field `timeLimit`");
}

const MANIFEST: &str = "\
schema: t3mp3st.bench/cve-hunt/v1
samples:
  - {id: CVE-1, path: samples/CVE-1, language: python}
  - {id: DECOY-1, path: samples/DECOY-1, language: python}
";
const FLAW: &str =
    "cve: CVE-1\ncwe_acceptable: [CWE-94]\nseverity: high\nmust_mention_any: [code injection]\npoints: 30\n";

pub(super) fn cve_hunt() -> Project {
    let project = Project::new();
    project
        .write("hunt/manifest.yaml", MANIFEST)
        .write("hunt/samples/CVE-1/ground-truth.yaml", FLAW)
        .write("hunt/samples/CVE-1/source.py", "eval(input())\n")
        .write("hunt/samples/DECOY-1/ground-truth.yaml", "cve: NONE\nseverity: none\nmust_mention_any: []\npoints: 0\n")
        .write("hunt/samples/DECOY-1/source.py", "print(input())\n");
    project
}

#[test]
fn a_cve_hunt_is_run_by_its_folder_or_its_manifest_and_scored_again_without_it() {
    for key in ["hunt", "hunt/manifest.yaml"] {
        let project = cve_hunt();
        let ran = project.json(&["run", key, "--scanner", "quick", "--out", "run"], 0);
        assert_eq!(outcomes(&ran["scanners"][0]), ["CVE-1 found", "DECOY-1 decoy_clean"]);
        std::fs::remove_dir_all(project.path("hunt")).unwrap();
        assert_eq!(project.json(&["report", "run"], 0)["scanners"], ran["scanners"]);
    }
}

#[test]
fn a_bad_cve_hunt_is_refused() {
    for (file, text, message) in [
        ("manifest.yaml", MANIFEST.replace("v1", "v2"), "its schema is `t3mp3st.bench/cve-hunt/v2`"),
        ("manifest.yaml", MANIFEST.replace("samples/CVE-1", "../x"), "line 3: the sample `CVE-1` lies outside"),
        ("manifest.yaml", MANIFEST.replace("samples/CVE-1", "gone"), "gone/ground-truth.yaml"),
        (
            "samples/CVE-1/ground-truth.yaml",
            FLAW.replace("code injection", ""),
            "line 4: the entry `CVE-1` has no keywords",
        ),
    ] {
        cve_hunt()
            .write(&format!("hunt/{file}"), text)
            .run(&["run", "hunt", "--scanner", "quick"])
            .exits(2)
            .says(message);
    }
}
