//! The agreement rule, and replies that are no answer.

use serde_json::json;

use super::server::{Server, agrees, http, says, verdict};
use super::{KEY, app, plane, records, scored};

/// A server whose passes a, b and c say yes (`y`), say no (`n`) or ramble (`?`).
fn voting(votes: &str) -> Server {
    let votes: Vec<char> = votes.chars().collect();
    Server::new(move |call| match "abc".find(call.pass()).map(|at| votes[at]) {
        None => agrees(call),
        Some('y') => verdict(true, 90),
        Some('n') => verdict(false, 30),
        Some(_) => says("It looks fine to me."),
    })
}

#[test]
fn every_combination_of_a_b_and_c_follows_the_rule() {
    for votes in (0..27).map(|n: usize| [n / 9, n / 3 % 3, n % 3].map(|at| ["y", "n", "?"][at]).concat()) {
        let (project, server) = (app(), voting(&votes));
        plane(&project, &server, &[]).exits(0);
        let is_disputed = votes.starts_with("yn") || votes.starts_with("ny");
        let heard = if is_disputed { &votes } else { &votes[..2] };
        let (outcome, score) = match heard {
            "yy" => ("tp", Some(0.9)),
            "yny" | "nyy" => ("tp", Some(0.7)),
            "ynn" | "nyn" => ("fn", Some(0.5)),
            "nn" => ("fn", Some(0.3)),
            _ => ("fn", None),
        };
        assert_eq!(server.passes(), if is_disputed { "triage a b c" } else { "triage a b" }, "{votes}");
        let records = records(&project);
        let tasks = [heard.len() + 1, heard.replace('?', "").len() + 1];
        assert_eq!([&records[1]["scan"]["asked"], &records[1]["scan"]["completed"]], tasks, "{votes}");
        assert_eq!(records[0].get("error").is_some(), score.is_none(), "{votes}");
        if let Some(score) = score {
            assert_eq!(records[0]["score"], score, "{votes}");
            assert_eq!(scored(&project, 0)["cases"][0]["outcome"], outcome, "{votes}");
        }
    }
}

#[test]
fn a_finding_stands_at_its_candidates_anchor() {
    let project = app();
    plane(&project, &Server::new(agrees), &[]).exits(0).says("1 finding; 3 of 3 tasks");
    let found = &records(&project)[0];
    let shown = ["path", "line", "function", "cwe", "family", "description"].map(|name| &found[name]);
    assert_eq!(json!(shown), json!(["app.py", 4, "run", [78], "injection", "because"]));
    assert_eq!(scored(&project, 0)["status"], "complete");

    let elsewhere = r#"{"reason": "r", "vulnerable": true, "probability": 80, "other_file": "views.py", "keep": true}"#;
    plane(&project, &Server::new(move |_| says(elsewhere)), &[]).exits(0);
    let found = &records(&project)[0];
    assert_eq!(json!([found["path"], found["line"], found["function"]]), json!(["app.py", 0, "run"]));
}

#[test]
fn each_pass_is_a_fresh_conversation_that_asks_for_a_schema() {
    let (project, server) = (app(), voting("yny"));
    plane(&project, &server, &[]).exits(0);
    let calls = server.calls();
    for call in &calls {
        assert_eq!((&*call.path, &call.headers["authorization"]), ("/v1/chat/completions", &format!("Bearer {KEY}")));
        assert_eq!(call.body["messages"].as_array().unwrap().len(), 2);
        assert_eq!(
            json!([call.body["model"], call.body["response_format"]["json_schema"]["strict"]]),
            json!(["m", true])
        );
        assert!(
            call.question().contains("File: app.py") && call.question().contains(">4     os.system("),
            "{}",
            call.question()
        );
    }
    assert_eq!([calls[2].question(), calls[3].question()], [calls[1].question(); 2]);
    assert_ne!(calls[1].body["messages"][0], calls[2].body["messages"][0]);
    plane(&project, &server, &[]).exits(0);
    assert_eq!(server.passes(), "triage a b c triage a b c");
}

#[test]
fn triage_can_drop_a_candidate_but_its_failure_cannot() {
    let (project, dropping) = (app(), Server::new(|_| says("```json\n{\"keep\": false}\n```")));
    plane(&project, &dropping, &[]).exits(0);
    assert_eq!((&*dropping.passes(), &scored(&project, 0)["status"]), ("triage", &json!("complete")));

    let rambling = Server::new(|call| if call.pass() == "triage" { says("{}") } else { agrees(call) });
    plane(&project, &rambling, &[]).exits(0);
    let score = scored(&project, 0);
    assert_eq!([&score["status"], &score["cases"][0]["outcome"]], ["partial", "tp"]);
    assert_eq!(score["metrics"]["completion"]["value"], 2.0 / 3.0);
}

#[test]
fn a_malformed_reply_leaves_the_case_unanswered() {
    let completion = |choice| http(200, "", &json!({ "choices": [choice] }).to_string());
    let whole = r#"{"vulnerable": false, "probability": 5}"#;
    for (reply, cause) in [
        (says("   "), "no JSON object"),
        (says(r#"["r", false, 5, ""]"#), "no JSON object"),
        (says(r#"{"probability": 5}"#), "missing field `vulnerable`"),
        (says(r#"{"vulnerable": "no", "probability": 5}"#), "expected a boolean"),
        (says(r#"{"vulnerable": false, "probability": 0.9}"#), "no whole number"),
        (says(&format!("{whole} On second thought, yes.")), "trailing characters"),
        (completion(json!({ "message": { "content": whole }, "finish_reason": "length" })), "cut off"),
        (completion(json!({ "message": { "content": null, "refusal": "I can't." } })), "refused"),
        (http(200, "", "<html>"), "no JSON"),
        (http(200, "", "{}"), "no content"),
    ] {
        let project = app();
        project.write("code/other.py", "x = 1\n");
        plane(&project, &Server::new(move |call| if call.pass() == "b" { reply.clone() } else { agrees(call) }), &[])
            .exits(0);
        let error = records(&project)[0]["error"].to_string();
        assert!(error.contains("pass b: malformed reply") && error.contains(cause), "{error}");
        let score = scored(&project, 0);
        assert_eq!(json!([score["status"], score["cases"][0]["unanswered"]]), json!(["partial", true]), "{cause}");
    }
}

#[test]
fn a_scan_that_completes_no_task_has_failed() {
    let project = app();
    plane(&project, &Server::new(|_| says("Hello!")), &[]).exits(3).says("it completed no task");
    assert_eq!(scored(&project, 3)["status"], "failed");
}
