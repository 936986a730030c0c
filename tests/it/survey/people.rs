//! People judge part of a sample, and a model all of it.

use serde_json::{Value, json};

use super::{issues, judge, sarif};
use crate::common::{Project, assert_close};

#[test]
fn the_estimates_rest_on_the_peoples_verdicts() {
    let survey = ["survey", "--report", "tool.sarif"];
    let partial = ["score", "key.csv", "tool.sarif", "--partial-key", "--out", "sastmark.out"];
    for command in [&survey[..], &partial] {
        let project = Project::new();
        project.write("key.csv", "file,line,cwe\na.py,9000,89\n");
        project.write("tool.sarif", sarif(&Vec::from_iter((1..=20).map(|n| ("a.py", 100 * n, "r", 78)))));
        let result = project.json(command, 0);
        let all_true = issues(&result).iter().map(|issue| format!("{},1\n", issue["id"].as_str().unwrap()));
        project.write("model.csv", format!("finding,verdict\n{}", String::from_iter(all_true)));
        project.run(&["review", "--import", "model.csv", "--model", "eager"]).exits(0);
        assert_eq!(project.json(&["report"], 0)["scanners"][0]["metrics"]["precision"]["value"], 1.0);

        // Two of eight are true. With the model's other twelve, it would be 14 of 20.
        let line = |issue: &Value| issue["line"].as_u64().unwrap();
        let judged = judge(&project, &result, |issue| (line(issue) <= 800).then_some(line(issue) <= 200));
        let score = &judged["scanners"][0];
        assert_close(&score["metrics"]["precision"]["value"], 0.25, 1e-9);
        assert_eq!(json!([score["counts"]["sampled"], score["counts"]["judged"]]), json!([20, 8]));
        assert!(judged["notices"].to_string().contains("agree with the people on 2 of 8"), "{}", judged["notices"]);
        project.run(&["verify", "sastmark.out"]).exits(0);
    }
}
