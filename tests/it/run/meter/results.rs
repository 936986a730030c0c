//! Spend, the training cut-off and recorded calls, as results show them.

use serde_json::json;

use super::rig::{Run, Server, hello, lending};
use crate::common::Project;
use crate::diff::rig::commit;
use crate::views::browser::Browser;

/// A smoke test of one call; `old`, detected at one call a pin; and `recent`, missed at two. A call costs $41.
fn metered() -> Project {
    let project = lending(&Server::new(hello).table("training_cutoff = '2024-06-30'"));
    let case = |(id, family, published): (&str, &str, &str)| {
        let [vulnerable, fixed] =
            ["a", "b"].map(|side| commit(project.write("repo/case1.py", format!("{id}_{side}()\n")), "repo"));
        format!(
            "[[case]]\nid = '{id}'\nrepo = 'repo'\nfamily = '{family}'\npublished = {published}\n\
             vulnerable = '{vulnerable}'\nfixed = '{fixed}'\nsites = ['case1.py::<global>']\n"
        )
    };
    let cases = [("old", "injection", "2024-06-30"), ("recent", "path", "2024-07-01")].map(case);
    project.write("population.toml", cases.concat());
    project.write("sastmark.toml", "key = 'population.toml'\nscanners = ['mine.toml']\n");
    let mut run = Run::start(&project, &[]);
    for calls in [1, 1, 1, 1, 1, 2, 2, 2, 2] {
        run.scan(|line| (0..calls).for_each(|_| assert_eq!(line.ask(), 200)));
    }
    run.end().exits(0);
    project
}

#[test]
fn spend_is_given_in_all_by_case_and_per_true_finding() {
    let project = metered();
    let score = project.json(&["report"], 0)["scanners"][0].take();
    let totals = ["usd", "usd_per_true_finding", "calls", "input_tokens", "cached_tokens", "output_tokens"];
    assert_eq!(totals.map(|name| &score["metrics"][name]["value"]), [533.0, 533.0, 13.0, 390.0, 130.0, 26.0]);
    assert_eq!([0, 1].map(|at| &score["cases"][at]["spend"]["usd"]), [164.0, 328.0]);
    project.run(&["report", "--details"]).says("recent $328.00 8 240 80 16 old $164.00 4 120 40 8");
    project.run(&["report", "--format", "csv"]).says(",case,recent,spend,usd,328,");
}

#[test]
fn an_advisory_on_the_day_of_the_cut_off_counts_as_before_it() {
    let project = metered();
    let sides = project.json(&["report"], 0)["scanners"][0]["cutoff"].take();
    let sides = sides.as_array().unwrap().iter().map(|side| json!([side["name"], side["counts"]]));
    let expected = [("after the cut-off", 0), ("before the cut-off", 1)];
    assert_eq!(Vec::from_iter(sides), expected.map(|(name, found)| json!([name, {"detected": found, "cases": 1}])));
    project.run(&["report"]).says("2024-06-30 before the cut-off 1 100%");
    project.run(&["report", "--format", "csv"]).says(",cutoff,after the cut-off,metric,recall,0,");
}

#[test]
fn explain_shows_what_the_model_was_asked_and_said_of_the_case() {
    let project = metered();
    let calls = project.json(&["explain", "sastmark.out", "old"], 0)["scanners"][0]["calls"].take();
    let calls = calls.as_array().unwrap();
    assert!(
        calls.len() == 4 && calls.iter().all(|call| call["target"].as_str().unwrap().starts_with("old--")),
        "{calls:?}"
    );
    project.run(&["explain", "sastmark.out", "old"]).says("user: hi the model (HTTP 200, $41.0000): hello");
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_plots_detection_against_cost() {
    let project = metered();
    let mut browser = Browser::start();
    browser.check_page(&project.path("sastmark.out/report.html"), "Detection against cost");
    assert!(browser.texts(".legend small").contains(&"50% for $533.00".to_owned()));
    assert!(browser.texts("summary").contains(&"Spend of mine by case, dearest first".to_owned()));
}
