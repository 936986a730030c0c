//! Reports that would earn more than they found.

use serde_json::{Value, json};

use super::shop::{Found, PINS, SINK, Shop, sarif_of, warns};

fn gate<'a>(scanner: &'a Value, metric: &str) -> &'a Value {
    scanner["gates"].as_array().unwrap().iter().find(|gate| gate["metric"] == metric).unwrap()
}

#[test]
fn false_findings_that_move_stay_in_the_precision_pool_or_give_a_warning() {
    let shop = Shop::new();
    let noisy =
        |lines: [u32; 3]| -> Vec<Found> { lines.iter().map(|line| ("other.py", *line, 89)).chain([SINK]).collect() };
    for (moved, pooled, in_one_run) in [([11, 21, 31], 4, 0), ([19, 29, 39], 4, 0), ([50, 60, 70], 1, 6)] {
        shop.reports("one", [&noisy([10, 20, 30]), &noisy(moved), &[], &[], &[], &[]]);
        let scanner = shop.score(&[], 0);
        assert_eq!([&scanner["counts"]["pooled"], &scanner["counts"]["in_one_run"]], [pooled, in_one_run]);
        assert_eq!(warns(&scanner, "leaves out most findings"), in_one_run > 0);
    }
}

#[test]
fn three_families_earn_credit_only_in_one_that_is_stated() {
    let shop = Shop::new();
    let families = ["injection", "output_encoding", "prototype"];
    shop.project.write(
        "population.toml",
        families.map(|family| shop.case(family, &[]).replace("'injection'", &format!("'{family}'"))).concat(),
    );
    let prototype = [78, 79, 94, 400, 471, 915];
    for (tool, cwes, stated, detected, is_warned) in [
        ("mine", &prototype[..], None, "", true),
        ("mine", &[89, 79, 915], None, "", true),
        ("mine", &[89, 78, 79], None, "injection output_encoding", false),
        ("mine", &prototype, Some("injection"), "injection", false),
        ("CodeQL", &prototype, None, "prototype", false),
    ] {
        let finding =
            json!({"path": SINK.0, "line": SINK.1, "rule": "js/prototype-pollution", "cwe": cwes, "family": stated});
        for (family, pin) in families.iter().flat_map(|family| PINS.map(|pin| (family, pin))) {
            let findings = Vec::from_iter(pin.starts_with("vulnerable").then_some(&finding));
            shop.report(family, pin, &json!({"scan": {"tool": tool}, "findings": findings}));
        }
        let scanner = shop.score(&[], 0);
        let cases = scanner["cases"].as_array().unwrap().iter().filter(|case| case["outcome"] == "detected");
        assert_eq!(Vec::from_iter(cases.map(|case| case["id"].as_str().unwrap())).join(" "), detected);
        assert_eq!(warns(&scanner, "three or more families"), is_warned, "{cwes:?}");
    }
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

#[test]
fn no_benign_pair_meets_no_benign_gate_and_a_draft_gives_a_warning() {
    let shop = Shop::new();
    let case = shop.case("one", &[]);
    shop.project.write(
        "population.toml",
        format!("{}todo = ['sites: none was found']\n", &case[..case.find("benign =").unwrap()]),
    );
    PINS[..4].iter().for_each(|pin| shop.report("one", pin, &sarif_of(&[], &["app.py"])));
    let result = shop.project.json(&["score", "population.toml", "reports"], 0);
    let benign = gate(&result["scanners"][0], "benign_alerts");
    assert_eq!(json!([benign["state"], benign["value"]]), json!(["not_met", null]));
    assert!(warns(&result, "1 of 1 cases have an unsettled `todo`"), "{result:#}");
}

#[test]
fn neither_the_name_nor_the_order_of_a_scan_tells_its_pin() {
    let shop = Shop::new();
    let script = r#"echo "$SASTMARK_SCAN $(ls | grep -c helpers)" >> "$(dirname "$0")/log"; echo '{"findings": []}'"#;
    shop.project
        .write("tool/scan.sh", script)
        .write("tool/mine.toml", "command = ['sh', 'scan.sh']\nreport = 'stdout'");
    let mut orders = std::collections::BTreeSet::new();
    // Five scans have ten orders of the vulnerable two, so nine runs agree by chance once in 100 million times.
    for _ in 0..9 {
        shop.project.write("tool/log", "");
        shop.project
            .run(&["run", "population.toml", "-s", "tool/mine.toml", "--lane", "local", "--jobs", "1"])
            .exits(0);
        let log = shop.project.read("tool/log");
        let (names, order): (Vec<_>, String) = log.lines().map(|line| line.split_once(' ').unwrap()).unzip();
        assert!(names.iter().all(|name| name.rsplit('-').next().unwrap().len() > 16), "{names:?}");
        orders.insert(order);
        if orders.len() > 1 {
            return;
        }
    }
    panic!("the order was always {orders:?}");
}

#[test]
fn each_of_codeqls_queries_with_three_families_has_its_own() {
    let shop = Shop::new();
    let prototype = &[78, 79, 94, 400, 471, 915][..];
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
