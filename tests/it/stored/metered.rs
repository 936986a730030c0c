//! What `tests/stored/make-metered.sh` wrote: checked matches, the spend journal's later entries, and a run in a ledger.

use serde_json::json;

use super::copy_of;
use crate::agents::says;
use crate::common::assert_close;

#[test]
fn a_judged_run_and_its_published_copy_keep_their_checks_spend_and_warnings() {
    let project = copy_of("metered");
    for run in ["run", "published"] {
        let result = project.json(&["report", run], 3);
        let (cheap, dear) = (&result["scanners"][0], &result["scanners"][1]);
        let [described, precision] = ["described", "precision"].map(|name| &cheap["metrics"][name]["numerator"]);
        assert_eq!([described, precision], [1, 1], "{run}");
        let model = &cheap["model"]["by_model"][0];
        assert_eq!(json!([model["served"], model["spend"]["reasoning_tokens"]]), json!([["cheap-1"], 16]), "{run}");
        assert!(says(cheap, "warning", "mood") && says(cheap, "warning", "CVE-2021-1"), "{run}");
        assert_close(&dear["metrics"]["usd"]["value"], 2.0001, 1e-9);
        assert!(says(dear, "warning", "overrun"), "{run}");
        project.run(&["verify", run]).exits(0);
    }
}

#[test]
fn a_slice_that_was_run_stays_used() {
    let project = copy_of("metered");
    let status = project.json(&["pool", "status", "pool/pool-p1.toml"], 0);
    assert!(status.to_string().contains("(run)"), "{status}");
    project.run(&["pool", "adopt", "pool/pool-p1.toml", "--decision", "idea"]).exits(2).says("slice");
}
