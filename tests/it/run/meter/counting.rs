//! Tokens and dollars.

use std::io::{Read, Write};
use std::sync::{Mutex, mpsc};

use serde_json::{Value, json};

use super::rig::{CHAT, Line, RESERVE, Run, STREAM, Server, events, hello, http, lending, question, spend, with};
use crate::common::assert_close;
use crate::run::rig::{assert_failed, project};

/// Makes one scan without a smoke test, and gives the result.
pub(super) fn one_scan(server: &Server, keys: &str, work: impl FnOnce(&Line)) -> Value {
    let project = lending(&server.table(&format!("smoke_test = false\n{keys}")));
    let mut run = Run::start(&project, &[]);
    run.scan(work);
    run.end().exits(0).json()
}

#[test]
fn each_api_is_counted_as_its_provider_defines_it_streamed_or_not() {
    let server = Server::new(hello);
    let result = one_scan(&server, "", |line| {
        for path in [CHAT, "/v1/responses", "/v1/messages"] {
            for stream in [false, true] {
                let (status, body) = line.post(path, &with(question(), json!({"stream": stream})));
                assert!(status == 200 && body.contains("hel"), "{path}: {status} {body}");
            }
        }
    });
    let expected = json!({"usd": 246.0, "calls": 6, "estimated_calls": 0, "input_tokens": 180, "cached_tokens": 60, "output_tokens": 12});
    assert_eq!(*spend(&result, 0), expected);
    assert_close(&result["scanners"][0]["metrics"]["usd"]["value"], 246.0, 1e-9);
}

#[test]
fn deepseeks_cache_hits_and_anthropics_cache_writes_have_their_prices() {
    let deepseek = json!({"prompt_tokens": 30, "prompt_cache_hit_tokens": 20, "prompt_cache_miss_tokens": 10, "completion_tokens": 1});
    let anthropic = json!({
        "input_tokens": 1, "output_tokens": 1, "cache_creation_input_tokens": 12,
        "cache_creation": {"ephemeral_5m_input_tokens": 8, "ephemeral_1h_input_tokens": 4},
    });
    for (path, usage, usd) in
        [(CHAT, deepseek, 10.0 + 2.0 + 10.0), ("/v1/messages", anthropic, 1.0 + 10.0 + 8.0 + 10.0)]
    {
        let server = Server::new(move |_| http(200, "", &json!({"usage": usage})));
        let result = one_scan(&server, "", |line| assert_eq!(line.post(path, &question()).0, 200));
        assert_close(&spend(&result, 0)["usd"], usd, 1e-9);
    }
}

#[test]
fn a_stream_shows_its_usage_only_to_a_scanner_that_asked() {
    one_scan(&Server::new(hello), "", |line| {
        let stream = |options| line.post(CHAT, &with(question(), json!({"stream": true, "stream_options": options}))).1;
        assert!(!stream(Value::Null).contains("prompt_tokens"));
        assert!(stream(json!({"include_usage": true})).contains("prompt_tokens"));
    });
}

#[test]
fn a_stream_is_passed_on_as_it_comes() {
    let (go_on, wait) = mpsc::channel::<()>();
    let wait = Mutex::new(wait);
    let server = Server::talking(move |asked, stream| {
        let reply = hello(asked);
        let (first, rest) = reply.split_at(reply.find("\"lo\"").unwrap());
        stream.write_all(first.as_bytes()).unwrap();
        wait.lock().unwrap().recv().unwrap();
        stream.write_all(rest.as_bytes()).unwrap();
    });
    let result = one_scan(&server, "", |line| {
        let mut response = line.send(CHAT, "", &with(question(), json!({"stream": true}))).unwrap();
        response.read_exact(&mut [0; 20]).unwrap();
        go_on.send(()).unwrap();
        assert!(std::io::read_to_string(response).unwrap().contains("\"lo\""));
    });
    assert_eq!(spend(&result, 0)["usd"], 41.0);
}

#[test]
fn what_is_not_known_is_charged_its_reserve_and_what_was_turned_away_is_free() {
    let running =
        json!({"choices": [{"delta": {"content": "he"}}], "usage": {"prompt_tokens": 1, "completion_tokens": 1}});
    let replies = [
        (http(200, "", &json!({"choices": []})), RESERVE),
        (http(200, "", &json!({"usage": {"prompt_tokens": 0, "completion_tokens": 0}})), RESERVE),
        ("HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n{\"usage\":".to_owned(), RESERVE),
        (format!("{STREAM}{}", events(&[running])), RESERVE),
        (String::new(), RESERVE),
        (http(500, "", &json!({"error": {"message": "oops"}})), RESERVE),
        (http(429, "Retry-After: 7\r\n", &json!({"error": {"message": "slow down"}})), 0.0),
    ];
    for (reply, usd) in replies {
        let is_limited = usd == 0.0;
        let server = Server::new(move |asked| if asked.body["model"] == "m" { reply.clone() } else { hello(asked) });
        let result = one_scan(&server, "", |line| {
            let response = line.send(CHAT, "", &question());
            assert_eq!(response.as_ref().is_ok_and(|it| it.headers().contains_key("retry-after")), is_limited);
            drop(response.and_then(reqwest::blocking::Response::text));
            assert_eq!(line.post(CHAT, &with(question(), json!({"model": "other"}))).0, 200);
        });
        assert_close(&spend(&result, 0)["usd"], usd + 41.0, 1e-9);
        assert_eq!(spend(&result, 0)["estimated_calls"], u64::from(!is_limited));
        assert!(result["scanners"][0]["scans"][0]["warnings"][0].is_string(), "{result:#}");
    }
}

#[test]
fn a_request_without_an_output_limit_gets_one() {
    let server = Server::new(hello);
    one_scan(&server, "max_output_tokens = 77", |line| {
        for (path, limit) in [(CHAT, Value::Null), (CHAT, json!(-1)), ("/v1/responses", Value::Null), (CHAT, json!(9))]
        {
            line.post(path, &with(question(), json!({"max_tokens": limit})));
        }
    });
    let limits =
        server.asked().into_iter().map(|it| it.body["max_tokens"].as_u64().or(it.body["max_output_tokens"].as_u64()));
    assert_eq!(Vec::from_iter(limits), [Some(77), Some(77), Some(77), Some(9)]);
}

#[test]
fn what_has_no_price_is_not_forwarded() {
    let server = Server::new(hello);
    let result = one_scan(&server, "name = 'm'\nprices.small = { input = 0, output = 0 }", |line| {
        for (members, expected) in [
            (json!({"model": "large"}), "the model `large` has no price"),
            (json!({"tools": [{"type": "web_search"}]}), "`web_search` runs at the provider"),
            (json!({"background": true}), "`background` runs at the provider"),
            (json!({"model": "small", "tools": [{"type": "function"}]}), "hello"),
        ] {
            let (_, body) = line.post(CHAT, &with(question(), members));
            assert!(body.contains(expected), "{body}");
        }
    });
    assert_eq!((server.asked().len(), &spend(&result, 0)["usd"]), (1, &json!(0.0)));
}

#[test]
fn the_smoke_test_is_charged_and_its_failure_saves_the_run() {
    let server = Server::new(hello);
    let project = lending(&server.table("training_cutoff = '2024-02'"));
    let mut run = Run::start(&project, &[]);
    run.scan(Line::ask);
    run.scan(|line| [line.ask(), line.ask()]);
    let scanner = &run.end().exits(0).json()["scanners"][0];
    assert_eq!((&scanner["model"]["smoke_test"]["usd"], &scanner["scans"][0]["usd"]), (&json!(41.0), &json!(82.0)));
    assert_eq!(scanner["metrics"]["usd"]["value"], 123.0);
    assert_eq!(scanner["model"]["training_cutoff"], "2024-02-29");

    let locked = Server::new(|_| http(401, "", &json!({"error": {"message": "wrong key"}})));
    let project = lending(&locked.table(""));
    let mut run = Run::start(&project, &[]);
    run.scan(Line::ask);
    assert_failed(
        &run.end().exits(3).json()["scanners"][0],
        "in its smoke test, it made 1 model call and got no answer (HTTP 401: wrong key)",
    );
}

#[test]
fn a_report_without_one_answer_from_the_model_is_not_believed() {
    let server = Server::new(|_| http(429, "", &json!({"error": {"message": "slow down"}})));
    let project = lending(&server.table("smoke_test = false"));
    let mut run = Run::start(&project, &[]);
    assert_eq!([run.scan(Line::ask), run.scan(Line::ask)], [429, 429]);
    assert_failed(&run.end().exits(3).json()["scanners"][0], "slow down");
}

#[test]
fn mistakes_in_the_model_table_are_refused() {
    let (url, price) = ("base_url = 'http://127.0.0.1:1'", "usd_per_million = { input = 1, output = 1 }");
    for (table, message) in [
        (url.to_owned(), "the model has no price"),
        (format!("{url}\nname = 'a'\nprices.b = {{ input = 1, output = 1 }}"), "the model has no price"),
        (price.to_owned(), "`model.base_url`: it is missing"),
        (format!("base_url = 'localhost:8080'\n{price}"), "no http or https address"),
        (format!("base_url = 'http://me:word@127.0.0.1:1'\n{price}"), "it holds a credential"),
        (format!("{url}\n{price}\nbudget_usd.total = -1"), "-1 is no amount of dollars"),
        (format!("{url}\n{price}\nbudget_usd.totl = 1"), "unknown field `totl`"),
        (format!("{url}\n{price}\ntraining_cutoff = 'June'"), "`June` is no date"),
        (format!("{url}\n{price}\napi_key_env = 'NOT_SET_ANYWHERE'"), "no variable of that name is set"),
    ] {
        project("", &format!("[model]\n{table}")).run(&["run", "--lane", "local"]).exits(2).says(message);
    }
    let dated = project("", &format!("[model]\n{url}\n{price}\ntraining_cutoff = 2025-06-30"));
    dated.run(&["run", "--lane", "local", "--dry-run"]).exits(0);
}
