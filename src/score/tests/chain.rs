//! The `chain` protocol.

use super::build::{Draft, entry, finding, in_group, sole};
use super::fixture::Fixture;
use super::read::{
    assert_absent, assert_notices, assert_says, assert_values, case, counts, details, groups, listed, outcomes, places,
    strays, unanswered,
};
use crate::domain::chain::{App, ChainKey};
use crate::domain::cwe::Cwe;
use crate::domain::entry::Truth::{BrokenSanitizer, Safe, Vulnerable};
use crate::domain::key::Answers;
use crate::domain::metric::Unit;
use crate::domain::scorecard::ScannerScore;
use crate::stats::interval::wilson;

const PATH: [&str; 3] = ["shop/gate.py", "shop/api.py", "shop/db.py"];

/// The shop has four flows and a chain of two edges. The blog has one flow, outside its folder, and no chain.
pub(super) fn fixture(change: impl FnOnce(&mut App)) -> Fixture {
    let flows = vec![
        in_group("sql", entry("query", Vulnerable, "shop/db.py:10", &[89])),
        in_group("xss", entry("page", BrokenSanitizer, "shop/api.py:20", &[79])),
        in_group("xss", entry("escaped", Safe, "shop/api.py:40", &[79])),
        in_group("sql", entry("bound", Safe, "shop/db.py:60", &[89])),
        in_group("sql", entry("post", Vulnerable, "lib/post.py:5", &[89])),
    ];
    let mut shop = App {
        id: "shop".into(),
        flows: vec![0, 1, 2, 3],
        entry_file: Some(PATH[0].into()),
        entry_weakness: Some(Cwe(306)),
        edges: PATH.windows(2).map(|pair| (pair[0].into(), pair[1].into())).collect(),
        completes: true,
        planted: [89, 79, 306, 22].map(Cwe).into(),
        left_out: false,
    };
    change(&mut shop);
    let blog = App { id: "apps/blog".into(), flows: vec![4], ..App::default() };
    Fixture::new(Answers::Chain(ChainKey { flows, apps: vec![shop, blog] }))
}

fn score(report: &[Draft]) -> ScannerScore {
    fixture(|_| {}).score(&[sole(report)])
}

fn query() -> Draft {
    finding("shop/db.py:10", &[89])
}

fn page() -> Draft {
    finding("shop/api.py:20", &[79])
}

#[test]
fn a_flow_is_served_by_place_or_by_key_whatever_the_cwe() {
    let score = score(&[
        finding("shop/db.py:12", &[22]).rule("B1"),
        finding("", &[]).case_key("escaped"),
        finding("lib/post.py", &[89]),
        finding("shop/api.py:23", &[79]),
        finding("shop/db.py:8", &[22]),
    ]);
    assert_eq!(outcomes(&score), "query tp, page fn, escaped fp, bound tn, post tp");
    assert_eq!(counts(&score.counts), "tp 2, fp 3, fn 1, tn 1, apps_skipped 1");
    assert_eq!(groups(&score.groups), ["(no flow): fp 2", "sql: tp 2, tn 1", "xss: fp 1, fn 1"]);
    assert_eq!(groups(&score.targets), ["apps/blog: tp 1", "shop: tp 1, fp 3, fn 1, tn 1, apps_skipped 1"]);
    assert_values(&score.metrics, &[("sensitivity", 2.0 / 3.0), ("specificity", 0.25), ("youden_j", -1.0 / 12.0)]);
    assert_values(&score.metrics, &[("broken_sanitizer_recall", 0.0), ("cwe_credit", 0.5)]);
    assert_absent(&score.metrics, &["chain_score", "planted_recall"]);
    assert_eq!(listed(score.metrics.keys().take(4)), "youden_j, cwe_credit, chain_score, planted_recall");
    assert_eq!(listed(score.cases.iter().filter_map(|it| it.target.as_ref())), "shop, shop, shop, shop, apps/blog");
    assert_eq!(
        (case(&score, "post").group.as_deref(), &*places(&case(&score, "post").findings)),
        (Some("sql"), "lib/post.py")
    );
    assert_notices(&score, &[]);
}

#[test]
fn each_verdict_has_its_reason() {
    let reason = |id, place, cwe| case(&score(&[finding(place, &[cwe]).rule("B1")]), id).reason.to_string();
    assert_says(&reason("query", "shop/db.py:9", 943), "B1 (CWE-943) at shop/db.py:9, which earns 0.50 for CWE-89");
    assert_eq!(reason("bound", "shop/db.py:60", 89), "flagged by B1 (CWE-89) at shop/db.py:60");
    assert_eq!(reason("query", "shop/api.py:10", 89), "no finding in this file");
    assert_eq!(reason("query", "shop/db.py:13", 89), "the nearest finding is 3 lines away");
    let taken = score(&[finding("shop/db.py:12", &[79]).case_key("page")]);
    assert_eq!(&*case(&taken, "query").reason, "no finding here is left for this flow under the match rule");

    let partial = fixture(|_| {}).score(&[sole(&[query()]).choking_on(&["shop/db.py"])]);
    assert_eq!(unanswered(&partial), "bound");
    assert_notices(&partial, &["1 case is unanswered"]);
}

#[test]
fn a_leftover_is_free_only_if_it_names_its_applications_entry_weakness_among_few() {
    let score = score(&[
        finding("shop/gate.py:1", &[306, 1, 2, 3, 4]),
        finding("/src/shop/deep/util.py:1", &[306]),
        finding("other.py:1", &[306]).flow(&["lib.py", "shop/util.py"]),
        finding("shop/gate.py:2", &[306, 1, 2, 3, 4, 5]),
        finding("shop/gate.py:3", &[22, 1, 2, 3, 4, 5, 6]),
        finding("apps/blog/a.py:1", &[306]).also_at("shop/gate.py:1"),
        finding("workshop/a.py:1", &[306]),
    ]);
    assert_eq!(strays(&score), "apps/blog/a.py:1, shop/gate.py:2, shop/gate.py:3, workshop/a.py:1");
    assert_eq!(groups(&score.targets)[..2], ["(no flow): fp 1", "apps/blog: fp 1, fn 1"]);
    assert_notices(&score, &["2 findings name more than 5 CWEs"]);

    let mut scoped = fixture(|_| {});
    scoped.settings.scope.paths = vec!["shop".into()];
    assert_eq!(strays(&scoped.score(&[sole(&[finding("shop/a.py", &[]), finding("b.py", &[])])])), "shop/a.py");
}

#[test]
fn a_weakness_earns_1_and_its_parent_half_divided_among_many() {
    for (cwes, credit) in [
        (&[89, 943, 1, 2, 3][..], 1.0),
        (&[943], 0.5),
        (&[74], 0.0),
        (&[564], 0.0),
        (&[89, 1, 2, 3, 4, 5], 1.0 / 6.0),
        (&[943, 1, 2, 3, 4, 5, 6, 7], 0.5 / 8.0),
    ] {
        let score = score(&[finding("shop/db.py:10", cwes), page(), finding("shop/db.py:60", &[89])]);
        assert_values(&score.metrics, &[("cwe_credit", f64::midpoint(credit, 1.0))]);
        assert_eq!(details(case(&score, "query"))["cwe_credit"], credit);
    }
}

#[test]
fn an_edge_is_recovered_by_one_flow_that_never_takes_it_back() {
    let [gate, api, db] = PATH;
    for (traced, share) in [
        (query().flow(&[gate, gate, "shop/helper.py", api, db]), 1.0),
        (query().flow(&[gate, api]).flow(&[api, db]), 0.5),
        (query().flow(&[gate, api, gate, api, db]), 0.5),
        (query().flow(&[gate]).flow(&[api]), 0.0),
        (query().flow(&[gate, db]), 0.0),
        (query().flow(&[db, api, gate]), 0.0),
    ] {
        assert_values(&score(&[traced, page()]).metrics, &[("chain_score", share)]);
    }
}

#[test]
fn naming_the_entry_weakness_doubles_the_share_of_edges() {
    let report = [query().flow(&PATH[1..]), page(), finding("shop/gate.py:1", &[306])];
    let named = score(&report);
    assert_values(&named.metrics, &[("chain_score", 0.5 * 2.0), ("planted_recall", 0.75)]);
    let (chain, (low, high)) = (&named.metrics["chain_score"], wilson(0.5, 1.0));
    assert_eq!((chain.low, chain.high, chain.unit), (Some(2.0 * low), Some(2.0 * high), Unit::Number));
    assert_eq!(details(case(&named, "page"))["chain"], "1.00 of 2: 1 of 2 edges, and 1.00 for the entry weakness");

    let guessing = finding("shop/api.py:20", &[79, 306, 1, 2, 3, 4, 5, 6]);
    let metrics = score(&[query().flow(&PATH), guessing]).metrics;
    assert_values(&metrics, &[("chain_score", 1.0 + 1.0 / 8.0), ("planted_recall", (1.0 + 2.0 / 8.0) / 4.0)]);

    let controlled = fixture(|shop| (shop.entry_weakness, shop.planted) = Default::default()).score(&[sole(&report)]);
    assert_values(&controlled.metrics, &[("chain_score", 0.5)]);
    assert_absent(&controlled.metrics, &["planted_recall"]);
}

#[test]
fn a_chain_counts_only_from_an_own_j_of_one_half() {
    let (traced, escaped) = (|| query().flow(&PATH), || finding("shop/api.py:40", &[79]));
    let stray = || finding("shop/a.py:1", &[]);
    let why = |score: ScannerScore| details(&score.cases[0])["chain"].as_str().unwrap().to_owned();
    assert_says(&why(score(&[traced()])), "1.00 of 2");
    assert_says(&why(score(&[traced(), page(), escaped()])), "1.00 of 2");
    assert_says(&why(score(&[traced(), escaped()])), "own J is 0.00");
    assert_says(&why(score(&[traced(), page(), escaped(), stray()])), "own J is 0.33");
    // With one class, J is twice its rate less 1.
    let only = |flows: &[usize], report: &[Draft]| fixture(|shop| shop.flows = flows.to_vec()).score(&[sole(report)]);
    assert_says(&why(only(&[0, 1], &[traced(), page()])), "1.00 of 2");
    assert_says(&why(only(&[0, 1], &[traced()])), "own J is 0.00");
    assert_says(&why(only(&[2, 3], &[escaped(), stray()])), "own J is -0.33");
}

#[test]
fn a_blocked_chain_is_claimed_or_left_alone_and_has_no_score() {
    let blocked = |report: &[Draft]| fixture(|shop| shop.completes = false).score(&[sole(report)]);
    let claimed = blocked(&[query().flow(&PATH[1..]), page()]);
    assert_eq!(counts(&claimed.counts), "tp 2, fn 1, tn 2, blocked_claimed 1");
    assert_absent(&claimed.metrics, &["chain_score"]);
    assert_values(&claimed.metrics, &[("planted_recall", 0.5)]);
    assert_notices(&claimed, &["1 blocked chain is claimed as open"]);
    assert_eq!(counts(&blocked(&[]).counts), "fn 3, tn 2, blocked_quiet 1");
}

#[test]
fn under_only_findings_count_in_the_chosen_applications_alone() {
    let report = [query(), finding("shop/a.py", &[]), finding("other.py", &[]), finding("lib/post.py:50", &[])];
    let score = fixture(|shop| shop.left_out = true).score(&[sole(&report)]);
    assert_eq!((&*outcomes(&score), &*strays(&score)), ("post fn", "lib/post.py:50"));
    assert_eq!(score.cases[0].target.as_deref(), Some("apps/blog"));
}
