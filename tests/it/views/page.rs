//! `report.html` in a real browser, worked by keyboard.

use serde_json::json;

use super::browser::Browser;
use super::scored;
use crate::common::Project;

const IDS: &str = "#case-table .opener";

#[test]
#[ignore = "needs Chromium"]
fn cases_are_filtered_sorted_and_opened() {
    let project = scored(120);
    let mut browser = Browser::start();
    browser.open(&project.path("out/report.html"), 1200);
    assert!(browser.texts(".statement")[0].starts_with("keen leads on Youden's J with 100%"));
    assert_eq!(browser.texts("#shown"), ["1 to 50 of 120"]);
    browser.press("#next", "\r\r\r");
    assert_eq!(browser.texts("#shown"), ["101 to 120 of 120"]);

    browser.press("#case-table th button", "\r");
    assert_eq!(browser.texts(IDS)[8..10], ["Case9", "Case10"]);
    browser.press("#case-table th button", "\r");
    assert_eq!(browser.texts(IDS)[0], "Case120");

    browser.press("[name=disagree]", " ");
    assert_eq!(browser.texts("#shown"), ["1 to 50 of 60"]);
    browser.press("[name=group]", "s");
    assert_eq!(browser.texts("#shown"), ["1 to 30 of 30"]);
    browser.press("[name=search]", "case2");
    assert_eq!(browser.texts(IDS), ["Case29", "Case27", "Case25", "Case23", "Case21", "Case2"]);
    browser.press("[name=outcome]", "false p");
    assert_eq!(browser.texts(IDS), ["Case2"]);

    browser.press(IDS, "\r");
    let evidence = browser.texts(".evidence td > div");
    assert!(evidence[0].contains("keen ✓ true negative: no finding in this file"), "{evidence:?}");
    assert!(evidence[1].contains("Case2.py:1") && evidence[1].contains("CWE-89"), "{evidence:?}");
    browser.press(IDS, "\r");
    assert!(browser.texts(".evidence").is_empty());

    browser.press("[name=scanner]", "k");
    assert_eq!(browser.texts("#shown"), ["No case matches."]);
    browser.assert_quiet();
}

#[test]
#[ignore = "needs Chromium"]
fn themes_follow_the_system_and_the_switch_and_print_is_light() {
    let project = scored(4);
    let mut browser = Browser::start();
    browser
        .call("Emulation.setEmulatedMedia", json!({"features": [{"name": "prefers-color-scheme", "value": "dark"}]}));
    browser.open(&project.path("out/report.html"), 1200);
    let is_light =
        |browser: &mut Browser| browser.eval("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)";
    assert!(!is_light(&mut browser));
    browser.press("#theme", "\r");
    assert!(is_light(&mut browser));
    browser.press("#theme", "\r");
    assert!(!is_light(&mut browser));

    browser.eval("addEventListener('beforeprint', () => window.folded = document.querySelectorAll('details:not([open])').length)");
    browser.call("Page.printToPDF", json!({"transferMode": "ReturnAsStream"}));
    assert_eq!(browser.eval("window.folded"), 0);
    browser.call("Emulation.setEmulatedMedia", json!({"media": "print"}));
    assert!(is_light(&mut browser));
    browser.assert_quiet();
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_of_100_000_cases_draws_few_and_searches_all() {
    let project = scored(100_000);
    let mut browser = Browser::start();
    browser.open(&project.path("out/report.html"), 1200);
    assert!(browser.eval("document.querySelectorAll('*').length").as_u64().unwrap() < 2000);
    browser.press("[name=search]", "99999");
    assert_eq!(browser.texts(IDS), ["Case99999"]);
    browser.assert_quiet();
}

#[test]
#[ignore = "needs Chromium"]
fn the_watch_for_errors_and_requests_sees_them() {
    let project = Project::new();
    project.write("asks.html", "<link rel=stylesheet href=a.css>").write("a.css", "");
    project.write("throws.html", "<script>missing()</script>");
    let mut browser = Browser::start();
    for (page, method) in [("asks.html", "Network.requestWillBeSent"), ("throws.html", "Runtime.exceptionThrown")] {
        browser.open(&project.path(page), 800);
        assert_eq!(browser.noise()[0]["method"], method);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn each_starter_suites_page_has_its_figure_and_fits_a_phone() {
    let (project, mut browser) = (Project::new(), Browser::start());
    for (suite, heading) in [
        ("starter", "True against false positives"),
        ("starter-chain", "Chain score by application"),
        ("starter-hunt", "Precision against recall"),
    ] {
        project.run(&["run", suite, "--scanner", "quick", "--lane", "local", "--out", suite]).exits(0);
        browser.check_page(&project.path(&format!("{suite}/report.html")), heading);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn four_scanners_fit_1200_pixels_and_equal_scores_have_one_place_in_a_plot() {
    let (project, mut browser) = (Project::new(), Browser::start());
    let names = ["semgrep-community-rules", "semgrep-own-rules", "bandit-1.9.4", "claude-code-review"];
    let files = names.map(|name| format!("{name}.toml"));
    for (name, file) in names.iter().zip(&files) {
        project.write(file, format!("preset = 'quick'\nname = '{name}'\n"));
    }
    let scanners: Vec<&str> = files.iter().flat_map(|file| ["--scanner", file]).collect();
    for suite in ["starter", "starter-chain", "starter-hunt"] {
        project.run(&[&["run", suite, "--lane", "local", "--out", suite], &scanners[..]].concat()).exits(0);
        browser.open(&project.path(&format!("{suite}/report.html")), 1200);
        browser.eval("document.querySelectorAll('details').forEach(folded => folded.open = true)");
        let too_wide = "[...document.querySelectorAll('.scroll')].filter(it => it.scrollWidth > it.clientWidth)";
        assert_eq!(browser.eval(&format!("{too_wide}.map(it => it.querySelector('tr').textContent)")), json!([]));

        let places = |selector: &str| {
            let drawn = format!("[...document.querySelector('svg').querySelectorAll('{selector}')]");
            format!("new Set({drawn}.map(it => JSON.stringify(it.getBoundingClientRect()))).size")
        };
        assert_eq!([browser.eval(&places(".mark")), browser.eval(&places(".series text"))], [1, 4], "{suite}");
    }
}
