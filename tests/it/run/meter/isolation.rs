//! The API key stays in sastmark, and the meter leads nowhere but to the model.

use serde_json::json;

use super::rig::{API_KEY, CHAT, Line, Run, Server, command, hello, http, lending, question, spend};
use crate::common::Ran;
use crate::run::rig::{Lane, REPORT, SUITE, assert_failed, assert_right, record};

/// A line of shell that asks the model, and prints its reply.
const ASK: &str =
    r#"busybox wget -q -O - --header "Authorization: Bearer $OPENAI_API_KEY" --post-data '{"model": "m"}'"#;

fn reaches_the_meter_alone_and_never_sees_the_key(lane: &Lane) {
    let server = Server::new(|asked| hello(asked).replace("\"hello\"", "\"hallo\""));
    let script = format!(
        r#"env; {ASK} "$OPENAI_BASE_URL/chat/completions" || exit 9; echo; {ASK} {}/chat/completions; {REPORT}; exit 7"#,
        server.url
    );
    let keys = format!("pass_env = ['OPENAI_API_KEY', 'OTHER_NAME']\nok_exit = [7]\n{}", server.table(""));
    let project = lane.project(&script, &keys);
    // A socket's path may be only so long.
    let deep = project.path(&"deep".repeat(30));
    std::fs::create_dir(&deep).unwrap();
    let ran =
        Ran::from(command(&project, &["--lane", lane.name]).env("OTHER_NAME", API_KEY).env("TMPDIR", deep)).exits(0);
    assert_right(&ran.json()["scanners"][0]);
    assert_eq!(spend(&ran.json(), 0)["usd"], 41.0);

    let printed = record(&project)["execution"]["stdout"].as_str().unwrap().to_owned();
    assert!(printed.contains("hallo") && printed.contains("OTHER_NAME=sastmark-"), "{printed}");
    let (metered, direct): (Vec<_>, Vec<_>) = server.asked().into_iter().partition(|it| it.headers.contains(API_KEY));
    assert_eq!((metered.len(), direct.len()), (2, if lane.name == "local" { 2 } else { 0 }));
    assert!(!(ran.stdout + &ran.stderr).contains(API_KEY));
    Ran::from(std::process::Command::new("grep").args(["-r", API_KEY]).arg(project.path("sastmark.out"))).exits(1);
}

#[test]
#[ignore = "needs busybox-static"]
fn in_the_local_lane() {
    reaches_the_meter_alone_and_never_sees_the_key(&Lane::new("local"));
}

#[test]
#[ignore = "needs bubblewrap and busybox-static"]
fn in_the_sandbox() {
    reaches_the_meter_alone_and_never_sees_the_key(&Lane::new("sandbox"));
}

#[test]
#[ignore = "needs Docker and busybox-static"]
fn in_a_container_without_a_c_library() {
    reaches_the_meter_alone_and_never_sees_the_key(&Lane::new("docker"));
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_relay_passes_a_crash_on() {
    let lane = Lane::new("sandbox");
    let project = lane.project("kill -SEGV $$", &Server::new(hello).table("smoke_test = false"));
    assert_failed(&lane.run(&project, 3), "SIGSEGV");
}

#[test]
fn a_key_that_the_server_quotes_reaches_neither_the_scanner_nor_the_store() {
    let server = Server::new(|asked| match asked.path.as_str() {
        CHAT => hello(asked),
        _ => http(401, &format!("X-Request-Id: {API_KEY}\r\n"), &json!({"error": {"message": asked.headers}})),
    });
    let project = lending(&server.table("smoke_test = false"));
    let mut run = Run::start(&project, &[]);
    run.scan(|line| {
        assert_eq!(line.ask(), 200);
        for (path, header) in
            [("/v1/messages", "x-api-key: [API key]"), ("/v1/responses", "authorization: bearer [API key]")]
        {
            let response = line.send(path, "", &question()).unwrap();
            assert_eq!(response.headers()["x-request-id"], "[API key]");
            let body = response.text().unwrap();
            assert!(body.contains(header) && !body.contains(&line.token) && !body.contains("sastmark-pass"), "{body}");
        }
    });
    run.end().exits(0);
    Ran::from(std::process::Command::new("grep").args(["-r", API_KEY]).arg(project.path(""))).exits(1);
}

#[test]
fn a_token_is_good_for_its_own_scan_alone() {
    let server = Server::new(hello);
    let project = lending(&server.table("smoke_test = false"));
    let mut run = Run::start(project.write("sastmark.toml", format!("repeats = 2\n{SUITE}")), &[]);
    let first = run.scan(Line::clone);
    run.scan(|line| {
        assert_eq!(Line { token: first.token.clone(), ..line.clone() }.ask(), 401);
        assert_eq!(Line { token: API_KEY.into(), ..line.clone() }.ask(), 401);
        assert_eq!(line.ask(), 200);
    });
    run.end().exits(0).says("it made no call through the meter");
    assert_eq!(server.asked().len(), 1);
}

#[test]
fn only_known_endpoints_are_forwarded_and_no_redirect_is_followed() {
    let elsewhere = Server::new(hello);
    let location = format!("Location: {}/chat/completions\r\n", elsewhere.url);
    let server =
        Server::new(move |asked| if asked.path == CHAT { hello(asked) } else { http(307, &location, &json!({})) });
    let project = lending(&server.table("smoke_test = false"));
    let mut run = Run::start(&project, &[]);
    run.scan(|line| {
        for path in [
            "/v1/files",
            "/v1/completions",
            "/v1/responses/r/cancel",
            "/v1/messages/batches",
            "/v1/chat/completions/..%2Ffiles",
        ] {
            assert_eq!(line.post(path, &question()).0, 404, "{path}");
        }
        assert_eq!(line.post("/v1/responses", &question()).0, 307);
        assert_eq!(line.post("/chat/completions?next=/files", &question()).0, 200);
    });
    run.end().exits(0);
    assert_eq!(Vec::from_iter(server.asked().into_iter().map(|asked| asked.path)), ["/v1/responses", CHAT]);
    assert!(elsewhere.asked().is_empty());
}
