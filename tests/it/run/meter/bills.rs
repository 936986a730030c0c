//! What a provider bills is what the meter records, and a run can't spend its budget twice.

use serde_json::{Value, json};

use super::counting::one_scan;
use super::rig::{CHAT, Line, Run, STREAM, Server, events, hello, http, lending, question, spend, with};
use crate::common::{Project, assert_close};
use crate::run::rig::{assert_right, wait_until};

const RESPONSES: &str = "/v1/responses";
const MESSAGES: &str = "/v1/messages";

fn warnings(result: &Value) -> Vec<&str> {
    let notices = result["scanners"][0]["notices"].as_array().unwrap().iter();
    notices.filter(|notice| notice["level"] == "warning").map(|notice| notice["message"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_charged(path: &str, model: &str, usage: &Value, usd: f64) {
    let reply = http(200, "", &json!({"usage": usage}));
    let server = Server::new(move |_| reply.clone());
    let result = one_scan(&server, "", |line| drop(line.post(path, &with(question(), json!({"model": model})))));
    assert_close(&spend(&result, 0)["usd"], usd, 1e-9);
}

#[test]
fn reasoning_that_shows_only_in_the_total_is_charged() {
    assert_charged(CHAT, "grok", &json!({"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 14}), 50.0);
    assert_charged(RESPONSES, "grok", &json!({"input_tokens": 10, "output_tokens": 1, "total_tokens": 14}), 50.0);
}

#[test]
fn a_compaction_is_charged() {
    let iteration = |kind, input| json!({"type": kind, "input_tokens": input, "output_tokens": 1});
    let compacted = json!({"input_tokens": 5, "output_tokens": 1, "iterations": [iteration("compaction", 40), iteration("message", 5)]});
    let only_compacted = json!({"input_tokens": 0, "output_tokens": 0, "iterations": [iteration("compaction", 40)]});
    assert_charged(MESSAGES, "claude", &compacted, 65.0);
    assert_charged(MESSAGES, "claude", &only_compacted, 50.0);

    let stream = [json!({"type": "message_delta", "usage": compacted}), json!({"type": "message_stop"})];
    let server = Server::new(move |_| format!("{STREAM}{}", events(&stream)));
    let result = one_scan(&server, "", |line| drop(line.post(MESSAGES, &with(question(), json!({"stream": true})))));
    assert_close(&spend(&result, 0)["usd"], 65.0, 1e-9);
}

#[test]
fn cache_writes_cost_more_from_gpt_5_6_on() {
    let usage = json!({"input_tokens": 20, "output_tokens": 1, "input_tokens_details": {"cache_write_tokens": 16}});
    for (model, usd) in [("gpt-5.6-mini", 34.0), ("gpt-6", 34.0), ("gpt-5.5", 30.0)] {
        assert_charged(RESPONSES, model, &usage, usd);
    }
}

fn forwarded_max_tokens(path: &str, request: &Value) -> Value {
    let server = Server::new(hello);
    one_scan(&server, "", |line| drop(line.post(path, request)));
    server.asked()[0].body["max_tokens"].clone()
}

#[test]
fn the_output_limit_arrives_under_a_name_that_the_server_obeys() {
    assert_eq!(forwarded_max_tokens(CHAT, &json!({"model": "m", "max_completion_tokens": 7})), 7);
}

#[test]
fn anthropic_gets_an_output_limit_of_zero_unchanged() {
    assert_eq!(forwarded_max_tokens(MESSAGES, &with(question(), json!({"max_tokens": 0}))), 0);
}

#[track_caller]
fn assert_reserves_the_whole_context(path: &str, members: Value) {
    let project = lending(&Server::new(hello).table("smoke_test = false\nbudget_usd.total = 100000"));
    let mut run = Run::start(&project, &[]);
    assert_eq!(run.scan(|line| [line.ask(), line.post(path, &with(question(), members)).0]), [200, 402]);
    run.end().exits(3);
}

#[test]
fn a_thread_reserves_the_whole_context() {
    assert_reserves_the_whole_context(MESSAGES, json!({"thread": {"type": "continue", "previous_message_id": "m"}}));
}

#[test]
fn an_item_reference_without_a_type_reserves_the_whole_context() {
    assert_reserves_the_whole_context(RESPONSES, json!({"input": [{"id": "msg_1"}]}));
    assert_reserves_the_whole_context(RESPONSES, json!({"input": [{"id": "msg_1", "type": null}]}));
}

/// Each request is the usual question with further members, and must get its HTTP status.
fn assert_statuses(path: &str, requests: &[(Value, u16)]) {
    one_scan(&Server::new(hello), "", |line| {
        for (members, status) in requests {
            assert_eq!(line.post(path, &with(question(), members.clone())).0, *status, "{members}");
        }
    });
}

#[test]
fn fallbacks_are_refused() {
    assert_statuses(MESSAGES, &[(json!({"fallbacks": "default"}), 400), (json!({"fallbacks": []}), 200)]);
}

#[test]
fn additional_tools_get_through_only_if_the_scanner_runs_them() {
    let added = |kind| json!({"input": [{"type": "additional_tools", "role": "developer", "tools": [{"type": kind}]}]});
    assert_statuses(RESPONSES, &[(added("web_search"), 400), (added("function"), 200)]);
}

#[test]
fn a_tool_addition_gets_through_only_if_the_scanner_runs_it() {
    let addition = |kind: &str| json!({"type": "tool_addition", "tool": {"type": "tool_definition", "definition": {"type": kind}}});
    let turn = |block: Value| json!({"messages": [{"role": "system", "content": [block]}]});
    let requests = [
        (turn(addition("web_search_20250305")), 400),
        (turn(json!({"type": "compaction", "tool_changes": [addition("advisor_20260301")]})), 400),
        (turn(addition("bash_20250124")), 200),
    ];
    assert_statuses(MESSAGES, &requests);
}

#[test]
fn a_shell_gets_through_only_if_it_is_local() {
    let shell = |place: &str| json!({"tools": [{"type": "shell", "environment": {"type": place}}]});
    assert_statuses(RESPONSES, &[(shell("container_auto"), 400), (shell("local"), 200)]);
}

#[test]
fn an_unknown_member_is_named_once() {
    let result = one_scan(&Server::new(hello), "", |line| {
        for _ in 0..3 {
            assert_eq!(line.post(CHAT, &with(question(), json!({"turbo": true, "temperature": 0}))).0, 200);
        }
    });
    assert_eq!(warnings(&result), ["its requests have members whose cost the meter doesn't know: turbo"]);
}

#[test]
fn an_overrun_on_the_last_call_is_recorded_in_full_and_exits_3() {
    let server = Server::new(|_| http(200, "", &json!({"usage": {"prompt_tokens": 10, "completion_tokens": 900}})));
    let project = lending(&server.table("smoke_test = false\nbudget_usd.total = 250"));
    let mut run = Run::start(&project, &[]);
    assert_eq!(run.scan(Line::ask), 200);
    let result = run.end().exits(3).json();
    assert_eq!(spend(&result, 0)["usd"], 9010.0);
    assert!(warnings(&result)[0].contains("spent $9010.0000, over its ceiling of $250"), "{result:#}");
    project.run(&["report"]).exits(3).says("the budget was overrun");
}

/// It ignores the output limit, and so bills $410 for a question that reserves $186.
fn wordy() -> Server {
    Server::new(|_| http(200, "", &json!({"usage": {"prompt_tokens": 10, "completion_tokens": 40}})))
}

#[test]
fn an_overrun_of_a_reserve_exits_3_even_under_the_ceiling() {
    for ceiling in ["budget_usd.total = 5000", ""] {
        let project = lending(&wordy().table(&format!("smoke_test = false\n{ceiling}")));
        let mut run = Run::start(&project, &[]);
        assert_eq!(run.scan(Line::ask), 200);
        let result = run.end().exits(3).json();
        assert_eq!(spend(&result, 0)["usd"], 410.0);
        assert!(warnings(&result)[0].starts_with("1 of its model calls cost more than the worst case"), "{result:#}");
        assert_right(&result["scanners"][0]);
        let shown = project.run(&["report"]).exits(3).says("Model calls by mine cost more than was reserved.").stdout;
        assert!(!shown.contains("failed") && !shown.contains("--resume"), "{shown}");
        let compared = project.run(&["compare", "sastmark.out", "sastmark.out", "--gate"]).exits(3);
        let shown = compared.says("cost more than was reserved").stdout;
        assert!(!shown.contains("are missing"), "{shown}");
        project.run(&["verify", "sastmark.out"]).exits(0);
    }
}

#[test]
fn reserves_that_grew_after_an_overrun_stay_so_in_a_resumed_run() {
    let project = lending(&wordy().table("smoke_test = false\nbudget_usd.total = 700"));
    let mut run = Run::start(&project, &[]);
    let pid = rustix::process::Pid::from_child(&run.child);
    run.scan(|line| {
        assert_eq!(line.ask(), 200);
        rustix::process::kill_process(pid, rustix::process::Signal::KILL).unwrap();
    });
    assert_eq!(run.end().code, None);
    let mut run = Run::start(&project, &["--resume"]);
    assert_eq!(run.scan(Line::ask), 402);
    assert_eq!(spend(&run.end().exits(3).json(), 0)["usd"], 410.0);
}

/// A run that has paid for two calls, and that its ceiling stopped.
fn stopped(server: &Server) -> Project {
    let project = lending(&server.table("smoke_test = false\nbudget_calls.total = 2"));
    let mut run = Run::start(&project, &[]);
    assert_eq!(run.scan(|line| [line.ask(), line.ask(), line.ask()]), [200, 200, 402]);
    run.end().exits(3);
    project
}

const JOURNAL: &str = "sastmark.out/spend/mine.jsonl";

#[track_caller]
fn assert_not_resumed(project: &Project, server: &Server, cause: &str) {
    let mut run = Run::start(project, &["--resume"]);
    wait_until("the run ends or scans", || run.child.try_wait().unwrap().is_some() || project.path("line").exists());
    assert!(std::fs::remove_file(project.path("line")).is_err(), "the run was resumed");
    run.end().exits(2).says(cause);
    assert_eq!(server.asked().len(), 2);
}

#[test]
fn a_run_with_a_missing_journal_is_not_resumed() {
    let server = Server::new(hello);
    let project = stopped(&server);
    std::fs::remove_file(project.path(JOURNAL)).unwrap();
    assert_not_resumed(&project, &server, "is missing");
}

#[test]
fn a_run_with_a_cut_journal_is_not_resumed() {
    let server = Server::new(hello);
    let project = stopped(&server);
    let journal = project.read(JOURNAL);
    let first = |lines| journal.split_inclusive('\n').take(lines).collect::<String>();
    assert_not_resumed(project.write(JOURNAL, first(5)), &server, "changed after the run stopped");
    // A run that was killed has no digests.
    std::fs::remove_file(project.path("sastmark.out/digests.json")).unwrap();
    assert_not_resumed(project.write(JOURNAL, first(3)), &server, "lacks call 2");
}

#[test]
fn replacing_an_unfinished_paid_run_is_announced_before_the_first_scan() {
    let project = stopped(&Server::new(hello));
    let mut run = Run::start(&project, &[]);
    let said = run.scan(|_| project.read("stderr"));
    assert!(said.contains("warning: this replaces an unfinished run in sastmark.out that has spent $82"), "{said}");
    run.end().exits(0);
}
