//! A server that is busy, down, out of budget, or of another dialect.

use std::time::{Duration, Instant};

use serde_json::json;

use super::server::{Server, agrees, http};
use super::{APP, KEY, app, plane, records, scored};
use crate::common::{Project, Ran};

fn apps(count: usize) -> Project {
    let project = app();
    for number in 1..count {
        project.write(&format!("code/more{number}.py"), APP);
    }
    project
}

#[test]
fn busy_answers_and_dropped_connections_are_retried_with_growing_waits() {
    let server = Server::new(|call| match call.number {
        0 => http(500, "", "oops"),
        1 => String::new(),
        2 => http(429, "Retry-After: 3\r\n", "slow down"),
        _ => agrees(call),
    });
    plane(&app(), &server, &[]).exits(0).says("3 of 3 tasks");
    let times: Vec<Instant> = server.calls().iter().map(|call| call.at).collect();
    for (at, least) in [500, 1000, 3000].into_iter().enumerate() {
        assert!(times[at + 1] - times[at] >= Duration::from_millis(least), "wait {at}");
    }
}

#[test]
fn retry_after_may_be_a_date() {
    let server = Server::new(|call| {
        let date = (jiff::Timestamp::now() + Duration::from_secs(3)).strftime("%a, %d %b %Y %H:%M:%S GMT");
        if call.number == 0 { http(503, &format!("Retry-After: {date}\r\n"), "") } else { agrees(call) }
    });
    plane(&app(), &server, &[]).exits(0);
    assert!(server.calls()[1].at - server.calls()[0].at >= Duration::from_secs(2));
}

#[test]
fn a_wait_of_hours_or_a_refused_request_costs_only_its_task() {
    for refusal in [http(429, "Retry-After: 86400\r\n", ""), http(400, "", "the context is too long")] {
        let server = Server::new(move |call| if call.number == 1 { refusal.clone() } else { agrees(call) });
        plane(&apps(2), &server, &[]).exits(0).says("1 finding; 5 of 6 tasks");
        assert_eq!(server.calls().len(), 6);
    }
}

#[test]
fn a_server_that_stays_down_is_given_up_on() {
    let (project, server) = (apps(20), Server::new(|_| http(503, "Retry-After: 0\r\n", "down")));
    plane(&project, &server, &[]).exits(3).says("stopped by HTTP 503: down");
    assert_eq!(server.calls().len(), 3 * 5);
}

#[test]
fn a_ceiling_stops_the_scan_and_keeps_what_was_found() {
    let ceiling = json!({ "error": { "message": "the budget is spent" } }).to_string();
    let server = Server::new(move |call| if call.number < 3 { agrees(call) } else { http(402, "", &ceiling) });
    let project = apps(3);
    plane(&project, &server, &["--jobs", "1"]).exits(3).says("HTTP 402: the budget is spent").says("3 of 5 tasks");
    assert_eq!(server.calls().len(), 4);
    let score = scored(&project, 3);
    assert_eq!([&score["status"], &score["cases"][0]["outcome"]], ["failed", "tp"]);
}

#[test]
fn a_refused_key_is_not_retried_or_written_down() {
    let (project, server) = (apps(3), Server::new(|_| http(401, "", &format!("bad key {KEY}"))));
    let ran = plane(&project, &server, &[]).exits(3).says("HTTP 401: bad key [key]");
    assert_eq!(server.calls().len(), 1);
    assert!(!ran.stderr.contains(KEY) && !project.read("r.jsonl").contains(KEY));
}

#[test]
fn a_servers_dialect_is_learnt_once() {
    let server = Server::new(|call| match (&call.body["response_format"]["type"], call.body.get("max_tokens")) {
        (kind, _) if kind != "json_object" => http(400, "", "This response_format type is unavailable now"),
        (_, Some(_)) => http(400, "", "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        _ => agrees(call),
    });
    let project = apps(9);
    plane(&project, &server, &["--max-tokens", "77"]).exits(0).says("9 findings; 27 of 27 tasks");
    assert_eq!((server.calls().len(), records(&project).len()), (2 + 27, 9 + 1));
    assert_eq!(server.calls()[28].body["max_completion_tokens"], 77);
}

#[test]
fn no_endpoint_is_assumed() {
    let project = app();
    let mut command = project.command(&["plane", "code"]);
    Ran::from(command.env_remove("OPENAI_BASE_URL")).exits(2).says("plane has no endpoint");
}

/// A completion that ends for this reason, before any answer.
fn ends_with(reason: &str) -> String {
    http(200, "", &json!({"choices": [{"message": {"content": ""}, "finish_reason": reason}]}).to_string())
}

#[test]
fn deepseeks_lack_of_resources_is_retried_although_its_status_is_200() {
    let server =
        Server::new(|call| if call.number == 1 { ends_with("insufficient_system_resource") } else { agrees(call) });
    plane(&app(), &server, &[]).exits(0).says("1 finding; 3 of 3 tasks");
    let calls = server.calls();
    assert_eq!((calls.len(), &calls[1].body), (4, &calls[2].body));
}

#[test]
fn a_model_that_thinks_for_8000_tokens_has_room_to_answer() {
    let server =
        Server::new(
            |call| {
                if call.body["max_tokens"].as_u64() > Some(8000) { agrees(call) } else { ends_with("length") }
            },
        );
    plane(&app(), &server, &[]).exits(0).says("1 finding; 3 of 3 tasks");
    let project = app();
    plane(&project, &server, &["--max-tokens", "2048"]).exits(3);
    assert!(project.read("r.jsonl").contains("raise --max-tokens"));
}

#[test]
fn further_members_go_into_every_request_but_cannot_replace_the_question() {
    let server = Server::new(agrees);
    let members = json!({"reasoning_effort": "low", "thinking": {"type": "enabled"}});
    plane(&app(), &server, &["--request", &members.to_string()]).exits(0);
    for refused in [r#"{"messages": []}"#, r#"{"stream": true}"#, "[1]"] {
        plane(&app(), &server, &["--request", refused]).exits(2);
    }
    let sent = |call: &super::server::Call| json!({"reasoning_effort": call.body["reasoning_effort"], "thinking": call.body["thinking"]});
    assert_eq!(Vec::from_iter(server.calls().iter().map(sent)), vec![members; 3]);
}
