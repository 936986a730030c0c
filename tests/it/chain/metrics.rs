//! Custom metrics. The score here has tp 2, fp 1, fn 1 and tn 2.

use super::{finding, metric, perfect, project};
use crate::common::Project;

const SCORE: [&str; 3] = ["score", "sastmark.toml", "r.sarif"];
const MATTHEWS: &str = "mcc = '(tp * tn - fp * fn) / sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))'";

fn suite(metrics: &str) -> Project {
    let project = project(&[&perfect()[..2], &[finding("other.py", 1, &[22], &[])]].concat());
    project.write("sastmark.toml", format!("version = 1\nkey = 'flows.csv'\n[metrics]\n{metrics}\n"));
    project
}

#[test]
fn expressions_compute_in_doubles() {
    let cases = [
        ("10 * fn + fp * 0.5", Some(10.5)),
        ("1 / 4 + fp / tp", Some(0.75)),
        ("-tp + double(fn)", Some(-1.0)),
        ("tp > 1 && !(fp == 0 || fn >= 2) ? sensitivity : 0", Some(0.6667)),
        ("math.sqrt(pow(tp, 4)) + abs(fp - tp) + min(tp, 1) + max(tp, 1) + log(exp(3))", Some(11.0)),
        ("chain_score * apps_scored / (apps_scored + apps_skipped) * completion", None),
        ("chain_score / 2", Some(0.5)),
        ("tp / (fp - fn)", None),
        ("max((fp - fn) / (fp - fn), 1)", None),
        ("usd > 1 ? 1 : 0", None),
    ];
    let lines: Vec<_> = cases.iter().enumerate().map(|(at, (source, _))| format!("m{at} = '{source}'")).collect();
    let score = suite(&format!("{MATTHEWS}\n{}", lines.join("\n"))).json(&SCORE, 0)["scanners"][0].take();
    assert_eq!(metric(&score, "mcc"), Some(0.3333));
    for (at, (source, expected)) in cases.into_iter().enumerate() {
        assert_eq!(metric(&score, &format!("m{at}")), expected, "{source}");
    }
}

#[test]
fn a_custom_metric_is_in_every_output_and_can_be_gated_on() {
    let project = suite(&format!("{MATTHEWS}\n[gates]\nmcc = {{ min = 0.3 }}"));
    project.run(&[&SCORE[..], &["--gate", "--out", "run"]].concat()).exits(0);
    assert!(project.read("run/report.html").contains("mcc"));
    let ungated = suite(MATTHEWS);
    for format in ["table", "markdown", "csv", "junit"] {
        ungated.run(&[&SCORE[..], &["--format", format]].concat()).exits(0).says("mcc").says("0.33");
    }
    suite("cost = '10 * fn + fp'\n[gates]\ncost = { max = 10 }").run(&[&SCORE[..], &["--gate"]].concat()).exits(1);
}

#[test]
fn a_bad_expression_is_refused_with_its_position() {
    for (source, message) in [
        ("tp + * fp", "column 6: syntax error"),
        ("tp + misses", "column 6: `misses` is no count or metric"),
        ("tp > 0 ? 1 : nope", "column 14: `nope` is no count"),
        ("tp +\n  nope", "line 2, column 3: `nope`"),
        ("tp > fp", "column 4: this is a condition"),
        ("tp ? 1 : 0", "column 1: this is a number"),
        ("1 + \"a\"", "column 5: this is no number"),
        ("1 + root(tp)", "column 9: `root` is no function"),
        ("pow(tp)", "column 4: `pow` takes 2 arguments"),
        ("", "column 1: syntax error"),
        ("youden_j + cwe_credit", "column 12: it mixes `youden_j` of layer 1 with `cwe_credit` of layer 2"),
        ("tp * apps_scored", "column 6: it mixes `tp` of layer 1 with `apps_scored` of layer 3"),
    ] {
        suite(&format!("m = '''{source}'''"))
            .run(&SCORE)
            .exits(2)
            .says(&format!("sastmark.toml: [metrics] m, {message}"));
    }
    suite("tp = '1'").run(&SCORE).exits(2).says("a built-in count or metric has this name");
    suite("a = 'youden_j'\nb = 'a + chain_score'").run(&SCORE).exits(2).says("`a` is no count or metric");
}

#[test]
fn no_expression_overflows_the_stack() {
    for (source, code) in [
        (format!("{}1{}", "(".repeat(400), ")".repeat(400)), 2),
        (format!("{}1", "1+".repeat(5000)), 2),
        (format!("{}1", "1+".repeat(30)), 0),
        (format!("{}1{}", "(".repeat(30), ")".repeat(30)), 0),
    ] {
        suite(&format!("m = '{source}'")).run(&SCORE).exits(code);
    }
}

#[cfg(unix)]
#[test]
fn a_bad_expression_is_refused_before_any_scan() {
    let project = suite("m = 'tp +'");
    project.write("s.toml", "name = 's'\ncommand = ['true']\n");
    project.run(&["run", "--scanner", "s.toml"]).exits(2).says("[metrics] m, column 5");
    assert!(!project.path("sastmark.out").exists());
}
