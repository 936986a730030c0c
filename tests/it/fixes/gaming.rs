//! Reports that would earn more than they found.

use serde_json::{Value, json};

use super::shop::{Found, PINS, SINK, Shop, sarif_of, warns};

fn gate<'a>(scanner: &'a Value, metric: &str) -> &'a Value {
    scanner["gates"].as_array().unwrap().iter().find(|gate| gate["metric"] == metric).unwrap()
}

/// The score of a true finding and three false ones, which lie this many lines further down in the second run.
fn with_false_findings_moved_by(distance: u32) -> Value {
    let shop = Shop::new();
    let noisy =
        |by: u32| -> Vec<Found> { [10, 20, 30].iter().map(|line| ("other.py", line + by, 89)).chain([SINK]).collect() };
    shop.reports("one", [&noisy(0), &noisy(distance), &[], &[], &[], &[]]);
    shop.score(&[], 0)
}

#[test]
fn false_findings_that_move_a_few_lines_stay_in_the_precision_pool() {
    for distance in [1, 9] {
        let scanner = with_false_findings_moved_by(distance);
        assert_eq!([&scanner["counts"]["pooled"], &scanner["counts"]["in_one_run"]], [4, 0]);
        assert!(!warns(&scanner, "leaves out most findings"));
    }
}

#[test]
fn a_precision_pool_without_most_findings_gives_a_warning() {
    let scanner = with_false_findings_moved_by(40);
    assert_eq!([&scanner["counts"]["pooled"], &scanner["counts"]["in_one_run"]], [1, 6]);
    assert!(warns(&scanner, "leaves out most findings"), "no warning: {}", scanner["notices"]);
}

const CWES_OF_PROTOTYPE_POLLUTION: [u32; 6] = [78, 79, 94, 400, 471, 915];

/// The families, out of three, in which one finding is a detection; and whether there is a warning about it.
fn detected_families(tool: &str, cwes: &[u32], stated: Option<&str>) -> (String, bool) {
    let shop = Shop::new();
    let families = ["injection", "output_encoding", "prototype"];
    shop.project.write(
        "population.toml",
        families.map(|family| shop.case(family, &[]).replace("'injection'", &format!("'{family}'"))).concat(),
    );
    let finding =
        json!({"path": SINK.0, "line": SINK.1, "rule": "js/prototype-pollution", "cwe": cwes, "family": stated});
    for (family, pin) in families.iter().flat_map(|family| PINS.map(|pin| (family, pin))) {
        let findings = Vec::from_iter(pin.starts_with("vulnerable").then_some(&finding));
        shop.report(family, pin, &json!({"scan": {"tool": tool}, "findings": findings}));
    }
    let scanner = shop.score(&[], 0);
    let cases = scanner["cases"].as_array().unwrap().iter().filter(|case| case["outcome"] == "detected");
    let detected = Vec::from_iter(cases.map(|case| case["id"].as_str().unwrap())).join(" ");
    (detected, warns(&scanner, "three or more families"))
}

#[test]
fn three_families_earn_credit_only_in_one_that_is_stated() {
    for (cwes, stated, detected, is_warned) in [
        (&CWES_OF_PROTOTYPE_POLLUTION[..], None, "", true),
        (&[89, 79, 915], None, "", true),
        (&[89, 78, 79], None, "injection output_encoding", false),
        (&CWES_OF_PROTOTYPE_POLLUTION, Some("injection"), "injection", false),
    ] {
        assert_eq!(detected_families("mine", cwes, stated), (detected.to_owned(), is_warned), "{cwes:?}");
    }
}

#[test]
fn codeqls_table_states_one_family_for_a_query_with_three() {
    assert_eq!(detected_families("CodeQL", &CWES_OF_PROTOTYPE_POLLUTION, None), ("prototype".to_owned(), false));
}

#[test]
fn a_report_that_lists_half_the_files_is_half_complete() {
    let shop = Shop::new();
    // Each pin has four or five Python files: 28 in all.
    PINS.iter().for_each(|pin| shop.report("one", pin, &sarif_of(&[], &["app.py", "tests/test_app.py"])));
    let scanner = shop.score(&[], 0);
    assert_eq!(
        [&scanner["metrics"]["completion"]["numerator"], &scanner["metrics"]["completion"]["denominator"]],
        [12, 28]
    );
}

/// The result for one case that has no benign pair, and these further keys.
fn without_a_benign_pair(keys: &str) -> Value {
    let shop = Shop::new();
    let case = shop.case("one", &[]);
    shop.project.write("population.toml", format!("{}{keys}", &case[..case.find("benign =").unwrap()]));
    PINS[..4].iter().for_each(|pin| shop.report("one", pin, &sarif_of(&[], &["app.py"])));
    shop.project.json(&["score", "population.toml", "reports"], 0)
}

#[test]
fn no_benign_pair_meets_no_benign_gate() {
    let result = without_a_benign_pair("");
    let benign = gate(&result["scanners"][0], "benign_alerts");
    assert_eq!(json!([benign["state"], benign["value"]]), json!(["not_met", null]));
}

#[test]
fn a_case_with_a_todo_gives_a_warning() {
    let result = without_a_benign_pair("todo = ['sites: none was found']\n");
    assert!(warns(&result, "1 of 1 cases have an unsettled `todo`"), "no warning: {}", result["notices"]);
}

/// Runs a scanner that prints `probe`, a word of shell, in each scan. Gives what it printed, in the order of the scans.
fn seen_by_each_scan(shop: &Shop, probe: &str) -> String {
    let script = format!(r#"echo "{probe}" >> "$(dirname "$0")/log"; echo '{{"findings": []}}'"#);
    shop.project
        .write("tool/scan.sh", script)
        .write("tool/mine.toml", "command = ['sh', 'scan.sh']\nreport = 'stdout'")
        .write("tool/log", "");
    shop.project.run(&["run", "population.toml", "-s", "tool/mine.toml", "--lane", "local", "--jobs", "1"]).exits(0);
    shop.project.read("tool/log")
}

#[test]
fn the_name_of_a_scan_does_not_tell_its_pin() {
    let names = seen_by_each_scan(&Shop::new(), "$SASTMARK_SCAN");
    let is_random = |name: &str| name.rsplit('-').next().unwrap().len() > 16;
    assert!(names.lines().count() == 5 && names.lines().all(is_random), "{names:?}");
}

#[test]
fn the_order_of_the_scans_does_not_tell_their_pins() {
    let shop = Shop::new();
    let order = || seen_by_each_scan(&shop, "$(ls | grep -c helpers)");
    let first = order();
    // Five scans have ten orders of the vulnerable two, so nine runs agree by chance once in 100 million times.
    assert!((0..8).any(|_| order() != first), "the order was always {first:?}");
}

#[test]
fn each_of_codeqls_queries_with_three_families_has_its_own() {
    let shop = Shop::new();
    let prototype = &CWES_OF_PROTOTYPE_POLLUTION[..];
    for (rule, cwes, family) in [
        ("js/prototype-polluting-assignment", prototype, "prototype"),
        ("js/prototype-pollution-utility", prototype, "prototype"),
        ("swift/unsafe-webview-fetch", &[79, 95, 749], "output_encoding"),
    ] {
        shop.project.write("population.toml", shop.case("one", &[]).replace("'injection'", &format!("'{family}'")));
        let finding = json!({"path": SINK.0, "line": SINK.1, "rule": rule, "cwe": cwes});
        for pin in PINS {
            shop.report("one", pin, &json!({"scan": {"tool": "CodeQL"}, "findings": [finding]}));
        }
        assert_eq!(shop.score(&[], 0)["cases"][0]["outcome"], "detected", "{rule}");
    }
}
