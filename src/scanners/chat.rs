//! One question to an OpenAI-compatible Chat Completions endpoint, with retries.

use std::io::Read;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use reqwest::blocking::Response;
use reqwest::header::RETRY_AFTER;
use reqwest::{StatusCode, Url};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::error::{Error, Result, root_cause};

/// Tells the meter which pass a call belongs to.
const PASS_HEADER: &str = "X-Sastmark-Pass";
const RETRIES: u32 = 4;
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// A server that asks for a longer pause has a quota used up, not a busy moment.
const MAX_WAIT: Duration = Duration::from_secs(300);
const CALL_TIMEOUT: Duration = Duration::from_secs(600);
/// After this many calls in a row that no retry could save, the server is taken to be down.
const MAX_FAILURES_IN_A_ROW: u32 = 3;
const MAX_REPLY_SIZE: u64 = 8 << 20;

/// Which model is asked, and how.
pub(crate) struct ChatSettings {
    pub(crate) base_url: String,
    pub(crate) key: Option<String>,
    pub(crate) model: String,
    /// For one reply, with its reasoning.
    pub(crate) max_tokens: u32,
    /// Further members of each request, such as `reasoning_effort`.
    pub(crate) extra: Map<String, Value>,
}

impl ChatSettings {
    /// Refuses further members that would change the question, or the form of the reply.
    pub(crate) fn check_extra(extra: &Map<String, Value>) -> Result<(), String> {
        match ["model", "messages", "stream"].into_iter().find(|name| extra.contains_key(*name)) {
            Some(name) => Err(format!("`{name}` is set by sastmark")),
            None => Ok(()),
        }
    }
}

/// A conversation of one turn, whose answer is a JSON object.
pub(crate) struct Question<'a> {
    pub(crate) pass: &'a str,
    pub(crate) instructions: &'a str,
    /// The JSON Schema of the answer.
    pub(crate) schema: &'a str,
    pub(crate) text: &'a str,
}

pub(crate) struct ChatClient {
    http: reqwest::blocking::Client,
    url: Url,
    settings: ChatSettings,
    /// The server refused a JSON schema, as DeepSeek's does, and is asked for any JSON object.
    lacks_schemas: AtomicBool,
    /// The server refused `max_tokens`, as OpenAI's reasoning models do.
    renames_limit: AtomicBool,
    failures_in_a_row: AtomicU32,
    stopped: OnceLock<String>,
}

/// Why an attempt gave no reply, and what may follow.
enum AttemptError {
    /// Worth another try, after the server's own wait if it names one.
    Busy(String, Option<Duration>),
    /// The request was changed to suit the server.
    Adapted,
    Refused(String),
    /// No later call can do better.
    Final(String),
}

impl ChatClient {
    pub(crate) fn new(settings: ChatSettings) -> Result<Self> {
        let url = Url::parse(&format!("{}/chat/completions", settings.base_url.trim_end_matches('/'))).ok();
        let url = url
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| Error::new("the endpoint is no HTTP URL").hint("write it as in http://127.0.0.1:8080/v1"))?;
        crate::tls::install_provider();
        let mut http =
            reqwest::blocking::Client::builder().timeout(CALL_TIMEOUT).redirect(reqwest::redirect::Policy::none());
        if matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]")) {
            http = http.no_proxy();
        }
        if url.scheme() == "http" {
            // A sandbox or a container may have no root certificates to load.
            http = http.tls_certs_only([]);
        }
        Ok(Self {
            http: http.build().map_err(|error| Error::new(format!("cannot set up HTTP: {}", root_cause(&error))))?,
            url,
            settings,
            lacks_schemas: AtomicBool::default(),
            renames_limit: AtomicBool::default(),
            failures_in_a_row: AtomicU32::default(),
            stopped: OnceLock::new(),
        })
    }

    /// Why no more calls are made.
    pub(crate) fn stopped(&self) -> Option<&str> {
        self.stopped.get().map(String::as_str)
    }

    /// The model's answer, or why there is none. Each call is a conversation of its own.
    pub(crate) fn ask<T: DeserializeOwned>(&self, question: &Question) -> Result<T, String> {
        let mut retries = 0;
        loop {
            if let Some(cause) = self.stopped() {
                return Err(cause.to_owned());
            }
            match self.attempt(question) {
                Ok(reply) => {
                    self.failures_in_a_row.store(0, Relaxed);
                    return answer(&reply).map_err(|cause| format!("malformed reply: {cause:.200}"));
                }
                Err(AttemptError::Adapted) => {}
                Err(AttemptError::Busy(_, wait)) if retries < RETRIES && wait.is_none_or(|wait| wait <= MAX_WAIT) => {
                    std::thread::sleep(wait.unwrap_or(FIRST_WAIT * 2_u32.pow(retries)));
                    retries += 1;
                }
                Err(AttemptError::Busy(cause, _))
                    if self.failures_in_a_row.fetch_add(1, Relaxed) + 1 < MAX_FAILURES_IN_A_ROW =>
                {
                    return Err(cause);
                }
                Err(AttemptError::Refused(cause)) => return Err(cause),
                Err(AttemptError::Busy(cause, _) | AttemptError::Final(cause)) => {
                    return Err(self.stopped.get_or_init(|| cause).clone());
                }
            }
        }
    }

    fn attempt(&self, question: &Question) -> Result<Vec<u8>, AttemptError> {
        let (lacks_schemas, renames_limit) = (self.lacks_schemas.load(Relaxed), self.renames_limit.load(Relaxed));
        let schema: Value =
            serde_json::from_str(question.schema).map_err(|error| AttemptError::Final(error.to_string()))?;
        let mut body = json!({
            "model": self.settings.model,
            "messages": [{ "role": "system", "content": question.instructions }, { "role": "user", "content": question.text }],
            "response_format": if lacks_schemas {
                json!({ "type": "json_object" })
            } else {
                json!({ "type": "json_schema", "json_schema": { "name": "answer", "strict": true, "schema": schema } })
            },
        });
        body[if renames_limit { "max_completion_tokens" } else { "max_tokens" }] = self.settings.max_tokens.into();
        for (name, value) in &self.settings.extra {
            body[name] = value.clone();
        }
        let mut request = self.http.post(self.url.clone()).header(PASS_HEADER, question.pass).json(&body);
        if let Some(key) = &self.settings.key {
            request = request.bearer_auth(key);
        }
        let broken =
            |error: &dyn std::error::Error| AttemptError::Busy(format!("no reply: {}", root_cause(error)), None);
        let response = request.send().map_err(|error| broken(&error.without_url()))?;
        let (status, wait, mut reply) = (response.status(), retry_after(&response), Vec::new());
        response.take(MAX_REPLY_SIZE).read_to_end(&mut reply).map_err(|error| broken(&error))?;
        if status.is_success() {
            // DeepSeek tells of an overload with status 200.
            let parsed: Value = serde_json::from_slice(&reply).unwrap_or_default();
            if parsed["choices"][0]["finish_reason"] == "insufficient_system_resource" {
                return Err(AttemptError::Busy("the server broke off for lack of resources".into(), wait));
            }
            return Ok(reply);
        }
        let said = self.complaint(&reply);
        let cause = format!("HTTP {}: {said:.300}", status.as_u16());
        let adapt = |flag: &AtomicBool| {
            flag.store(true, Relaxed);
            AttemptError::Adapted
        };
        Err(match status {
            StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT => AttemptError::Busy(cause, wait),
            _ if status.is_server_error() => AttemptError::Busy(cause, wait),
            StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY | StatusCode::PAYLOAD_TOO_LARGE => {
                if !lacks_schemas && (said.contains("response_format") || said.contains("json_schema")) {
                    adapt(&self.lacks_schemas)
                } else if !renames_limit && said.contains("max_completion_tokens") {
                    adapt(&self.renames_limit)
                } else {
                    AttemptError::Refused(cause)
                }
            }
            _ => AttemptError::Final(cause),
        })
    }

    /// The server's own words, on one line. Some servers repeat the key in them.
    fn complaint(&self, reply: &[u8]) -> String {
        let parsed: Value = serde_json::from_slice(reply).unwrap_or_default();
        let text = parsed["error"]["message"].as_str().map_or_else(|| String::from_utf8_lossy(reply), Into::into);
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        self.settings.key.as_ref().map_or_else(|| text.clone(), |key| text.replace(key, "[key]"))
    }
}

/// `Retry-After` holds seconds or a date.
fn retry_after(response: &Response) -> Option<Duration> {
    let value = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    let until = |date| jiff::Timestamp::now().duration_until(date).as_secs_f64().max(0.0);
    let seconds = value
        .parse()
        .ok()
        .or_else(|| jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok().map(until))?;
    Duration::try_from_secs_f64(seconds).ok()
}

/// Reads the answer in a completion. Nothing is guessed from prose: only a Markdown fence around it is forgiven.
fn answer<T: DeserializeOwned>(reply: &[u8]) -> Result<T, String> {
    let reply: Value = serde_json::from_slice(reply).map_err(|_| "it is no JSON")?;
    let choice = &reply["choices"][0];
    if choice["finish_reason"] == "length" {
        return Err("it was cut off at the output limit, which reasoning counts against; raise --max-tokens, or a judge's max_output_tokens".into());
    }
    if let Some(refusal) = choice["message"]["refusal"].as_str().filter(|refusal| !refusal.is_empty()) {
        return Err(format!("the model refused: {refusal}"));
    }
    let content = choice["message"]["content"].as_str().ok_or("it has no content")?.trim();
    // Some servers leave a model's reasoning in its content.
    let after_reasoning = content.strip_prefix("<think>").and_then(|rest| rest.split_once("</think>"));
    let content = after_reasoning.map_or(content, |(_, answer)| answer.trim());
    let fenced = content.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let json = fenced.map_or(content, |inside| inside.trim_start_matches("json")).trim();
    // Serde would also read a list as the fields in order.
    if !json.starts_with('{') {
        return Err("its content is no JSON object".into());
    }
    serde_json::from_str(json).map_err(|error| error.to_string())
}
