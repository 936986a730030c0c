//! What a recorded reply says of itself: how it ended, and which model gave it.

use serde_json::Value;

use super::members::items;
use super::routes::Work;
use crate::store::Call;

const CUT_OFF: [&str; 7] = [
    "length",
    "max_tokens",
    "max_output_tokens",
    "model_context_window_exceeded",
    "insufficient_system_resource",
    "MAX_TOKENS",
    "error",
];
const REFUSED: [&str; 7] =
    ["content_filter", "refusal", "SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII"];
const MAX_NAME_LENGTH: usize = 128;

/// What a call that the provider answered was good for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ReplyKind {
    Whole,
    CutOff,
    Refusal,
    /// No judgement was asked for: an embedding, a summary of the conversation, or a probe of one token.
    Aside,
}

impl Call {
    /// Only what the API marks as a refusal is one. A model that declines in prose has given a whole reply.
    pub(super) fn reply_kind(&self) -> ReplyKind {
        let limits = ["max_tokens", "max_completion_tokens"].map(|name| self.request[name].as_u64());
        if self.endpoint.work() != Work::Answer || limits.iter().flatten().any(|limit| *limit == 1) {
            return ReplyKind::Aside;
        }
        self.reply_parts().iter().map(|part| kind_of(reply_in(part))).max().unwrap_or(ReplyKind::Whole)
    }

    /// The model that the reply says it came from, which may be a dated version of the one that was asked for.
    pub(super) fn served_model(&self) -> Option<String> {
        let named = |part: &Value| {
            let reply = reply_in(part);
            let name = reply["model"].as_str().or(reply["modelVersion"].as_str()).filter(|name| !name.is_empty())?;
            Some(name.chars().filter(|it| !it.is_control()).take(MAX_NAME_LENGTH).collect())
        };
        self.reply_parts().iter().rev().find_map(named)
    }
}

/// An event of Responses or Messages may wrap the reply.
fn reply_in(part: &Value) -> &Value {
    ["response", "message"].iter().map(|member| &part[member]).find(|inner| inner.is_object()).unwrap_or(part)
}

fn kind_of(reply: &Value) -> ReplyKind {
    let of_reason = |reason: &Value| match reason.as_str() {
        Some(reason) if REFUSED.contains(&reason) => ReplyKind::Refusal,
        Some(reason) if CUT_OFF.contains(&reason) => ReplyKind::CutOff,
        _ => ReplyKind::Whole,
    };
    let has_text = |text: &Value| text.as_str().is_some_and(|text| !text.is_empty());
    let of_choice = |choice: &Value| {
        if has_text(&choice["message"]["refusal"]) || has_text(&choice["delta"]["refusal"]) {
            return ReplyKind::Refusal;
        }
        of_reason(&choice["finish_reason"]).max(of_reason(&choice["finishReason"]))
    };
    let mut contents = items(&reply["output"]).flat_map(|item| items(&item["content"]));
    if contents.any(|content| content["type"] == "refusal") || has_text(&reply["promptFeedback"]["blockReason"]) {
        return ReplyKind::Refusal;
    }
    // One good choice is enough.
    let best_choice = items(&reply["choices"]).chain(items(&reply["candidates"])).map(of_choice).min();
    let reasons = [&reply["stop_reason"], &reply["delta"]["stop_reason"], &reply["incomplete_details"]["reason"]];
    let has_failed = reply["status"] == "failed" || reply["error"].is_object();
    let kinds = reasons.into_iter().map(of_reason).chain(best_choice).chain(has_failed.then_some(ReplyKind::CutOff));
    kinds.max().unwrap_or(ReplyKind::Whole)
}
