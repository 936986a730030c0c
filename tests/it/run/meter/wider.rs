//! Embeddings, token counts, compaction, the model list, Gemini, several providers, and replies that are no work.

use serde_json::{Value, json};

use super::rig::{API_KEY, CHAT, Line, Run, STREAM, Server, events, hello, http, lending, question, spend, with};

const NO_SMOKE: &str = "smoke_test = false";

/// The result of one scan in which `work` has the line. A scan that fails is tried twice.
fn scan(table: &str, code: i32, work: impl Fn(&Line)) -> Value {
    let project = lending(table);
    let mut run = Run::start(&project, &[]);
    run.scan(&work);
    if code == 3 {
        run.scan(&work);
    }
    let result = run.end().exits(code).json();
    project.run(&["verify", "sastmark.out"]).exits(0);
    result
}

#[test]
fn embeddings_and_compaction_are_charged_and_counting_is_free() {
    let server = Server::new(|asked| match asked.path.as_str() {
        "/v1/embeddings" => http(200, "", &json!({"data": [], "usage": {"prompt_tokens": 7, "total_tokens": 7}})),
        "/v1/responses/compact" => {
            http(200, "", &json!({"output": [], "usage": {"input_tokens": 5, "output_tokens": 2}}))
        }
        "/v1/messages/count_tokens" | "/v1/responses/input_tokens" => http(200, "", &json!({"input_tokens": 900})),
        _ => hello(asked),
    });
    let result = scan(&server.table(NO_SMOKE), 0, |line| {
        for path in
            ["/v1/embeddings", "/v1/responses/compact", "/v1/messages/count_tokens", "/v1/responses/input_tokens"]
        {
            assert_eq!(line.post(path, &json!({"model": "m", "input": "hi"})).0, 200, "{path}");
        }
        assert_eq!(line.ask(), 200);
    });
    let spent = spend(&result, 0);
    assert_eq!(json!([spent["usd"], spent["calls"], spent["estimated_calls"]]), json!([7.0 + 25.0 + 41.0, 5, 0]));
    assert!(server.asked()[..4].iter().all(|asked| asked.body == json!({"model": "m", "input": "hi"})));
}

#[test]
fn gemini_is_bounded_and_charged_with_its_thoughts() {
    let usage = json!({"promptTokenCount": 30, "cachedContentTokenCount": 10, "candidatesTokenCount": 2, "thoughtsTokenCount": 3});
    let text = |text| json!({"role": "model", "parts": [{"text": text}]});
    let first = json!({"candidates": [{"content": text("hel")}], "usageMetadata": {"promptTokenCount": 30}});
    let last = json!({"candidates": [{"content": text("lo"), "finishReason": "STOP"}], "usageMetadata": usage, "modelVersion": "g-001"});
    let server = Server::new(move |asked| {
        if asked.path.ends_with("alt=sse") {
            format!("{STREAM}{}", events(&[first.clone(), last.clone()]))
        } else {
            http(200, "", &last)
        }
    });
    let request = json!({"contents": [{"role": "user", "parts": [{"text": "hi"}]}]});
    let table = server.table("smoke_test = false\napi_key_env = 'OPENAI_API_KEY'").replace("/v1'", "'");
    let result = scan(&table, 0, |line| {
        assert_eq!(line.post("/v1beta/models/g:generateContent", &request).0, 200);
        assert!(line.post("/v1beta/models/g:streamGenerateContent?alt=sse", &request).1.contains("STOP"));
        let searching = with(request.clone(), json!({"tools": [{"googleSearch": {}}]}));
        assert_eq!(line.post("/v1beta/models/g:generateContent", &searching).0, 400);
        assert_eq!(line.post("/v1beta/models/..%2Ffiles:generateContent", &request).0, 404);
    });
    let asked = server.asked();
    let paths = Vec::from_iter(asked.iter().map(|asked| &asked.path));
    assert_eq!(paths, ["/v1beta/models/g:generateContent", "/v1beta/models/g:streamGenerateContent?alt=sse"]);
    assert_eq!(asked[0].body, with(request, json!({"generationConfig": {"maxOutputTokens": 4096}})));
    assert!(asked[0].headers.contains(&format!("x-goog-api-key: {API_KEY}")));
    let model = &result["scanners"][0]["model"]["by_model"][0];
    assert_eq!(json!([model["name"], model["served"], model["spend"]["reasoning_tokens"]]), json!(["g", ["g-001"], 6]));
    assert_eq!(spend(&result, 0)["usd"], 2.0 * (20.0 + 1.0 + 50.0));
}

#[test]
fn each_model_goes_to_its_own_provider_and_no_key_to_another() {
    let (first, second) = (Server::new(hello), Server::new(hello));
    let other = format!("base_url = '{}'\napi_key_env = ''\nprices.cheap = {{ input = 0, output = 1e6 }}", second.url);
    let result = scan(&first.table(&format!("{NO_SMOKE}\nname = 'm'\n[model.providers.local]\n{other}")), 0, |line| {
        assert_eq!([line.ask(), line.post(CHAT, &with(question(), json!({"model": "cheap"}))).0], [200, 200]);
        let client = reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let listed: Value =
            client.get(format!("{}/v1/models", line.address)).bearer_auth(&line.token).send().unwrap().json().unwrap();
        assert_eq!([&listed["data"][0]["id"], &listed["data"][1]["id"]], ["cheap", "m"]);
    });
    let has_key = |server: &Server| Vec::from_iter(server.asked().iter().map(|asked| asked.headers.contains(API_KEY)));
    assert_eq!([has_key(&first), has_key(&second)], [[true], [false]]);
    let models = &result["scanners"][0]["model"]["by_model"];
    assert_eq!([&models[0]["spend"]["usd"], &models[1]["spend"]["usd"]], [2.0, 41.0]);
}

#[test]
fn a_scan_whose_replies_were_all_refused_or_cut_off_has_failed() {
    let replies = [
        (CHAT, json!({"choices": [{"finish_reason": "length", "message": {"content": ""}}]})),
        (CHAT, json!({"choices": [{"finish_reason": "stop", "message": {"refusal": "No."}}]})),
        ("/v1/messages", json!({"stop_reason": "refusal"})),
        ("/v1/responses", json!({"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}})),
        ("/v1/models/m:generateContent", json!({"promptFeedback": {"blockReason": "SAFETY"}})),
    ];
    let server =
        Server::new(|asked| asked.body.get("reply").map_or_else(|| hello(asked), |reply| http(200, "", reply)));
    let ask_all = |line: &Line| {
        for (path, reply) in &replies {
            assert_eq!(line.post(path, &with(question(), json!({"reply": reply}))).0, 200, "{path}");
        }
    };
    let result = scan(&server.table(NO_SMOKE), 3, ask_all);
    assert!(
        result["scanners"][0]["scans"][0]["reason"].as_str().unwrap().contains("no whole reply (3 refused; 2 cut off)")
    );

    let result = scan(&server.table(NO_SMOKE), 0, |line| {
        ask_all(line);
        assert_eq!(line.ask(), 200);
    });
    assert!(
        result["scanners"][0]["scans"][0]["warnings"]
            .to_string()
            .contains("6 replies were whole (3 refused, 2 cut off)")
    );
    assert!(crate::agents::says(&result["scanners"][0], "warning", "refused or cut off"));
}

#[test]
fn a_scan_whose_calls_all_went_to_unknown_endpoints_has_failed() {
    let server = Server::new(|_| http(200, "", &json!({"input_tokens": 9})));
    let result = scan(&server.table(NO_SMOKE), 3, |line| {
        assert_eq!(line.post("/v1/messages/count_tokens", &question()).0, 200);
        assert_eq!(line.post("/v1/completions", &question()).0, 404);
    });
    assert!(result["scanners"][0]["scans"][0]["reason"].as_str().unwrap().contains("no endpoint /v1/completions"));
}
