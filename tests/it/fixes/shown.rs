//! Real fixes in `compare` and in the page.

use super::shop::{Found, PINS, SINK, Shop, sarif};
use crate::compare::outcome;
use crate::views::browser::Browser;

/// Eight cases. `tool` misses all of them; `loud` flags each before and after its fix, and the first one's benign tip.
fn scored(code: i32, alter: impl Fn(&Shop)) -> Shop {
    let shop = Shop::new();
    let ids: Vec<_> = (1..=8).map(|n| format!("c{n}")).collect();
    shop.project.write("population.toml", ids.iter().map(|id| shop.case(id, &[])).collect::<String>());
    for id in &ids {
        shop.reports(id, [&[]; 6]);
        let at_tip: &[Found] = if id == "c1" { &[SINK] } else { &[] };
        for (pin, found) in PINS.iter().zip([&[SINK][..], &[SINK], &[SINK], &[], &[], at_tip]) {
            shop.project.write(&format!("reports/{id}--{pin}/loud/1.sarif"), sarif(found).to_string());
        }
    }
    alter(&shop);
    shop.project.run(&["score", "--analysis=off", "population.toml", "reports", "--out", "run"]).exits(code);
    shop
}

#[test]
fn detections_that_outlive_their_fix_are_a_trade_off() {
    let project = scored(0, |_| {}).project;
    let result = project.json(&["compare", "run:tool", "--gate"], 1);
    assert_eq!(result["verdict"], "trade_off");
    let tests = ["tpr", "fixed_alerts", "benign_alerts"].map(|metric| outcome(&result, metric));
    assert_eq!(tests, [(8, 0, 2.0 / 256.0), (0, 8, 2.0 / 256.0), (0, 1, 1.0)]);
    project.run(&["report", "run", "--analysis=off", "--details"]).says("Gates by family");
}

#[test]
fn a_missing_scan_of_the_fix_is_no_quiet_one() {
    let shop = scored(3, |shop| std::fs::remove_dir_all(shop.project.path("reports/c2--fixed_a/tool")).unwrap());
    assert_eq!(outcome(&shop.project.json(&["compare", "run:tool"], 3), "fixed_alerts").1, 7);
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_shows_the_six_pins() {
    let project = scored(0, |_| {}).project;
    let mut browser = Browser::start();
    browser.check_page(&project.path("run/report.html"), "The six pins");
    let row = "c1|loud|● flagged|● flagged|▲ alert|○ quiet|○ quiet|▲ alert|detected";
    assert!(browser.texts("td").join("|").contains(row));
}
