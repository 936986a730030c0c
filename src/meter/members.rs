//! What the members of a request mean for its cost. The names come from the providers' Python clients.

use serde_json::Value;

/// Tools that the scanner runs itself, by the start of their type. The provider runs all others, at fees that no meter sees.
const CLIENT_TOOLS: [&str; 10] = [
    "function",
    "custom",
    "namespace",
    "local_shell",
    "apply_patch",
    "bash_",
    "text_editor_",
    "computer",
    "memory_",
    "wait_",
];
/// Members that start work which the reply's usage doesn't show, or which has another model's price.
const UNMETERED: [&str; 4] = ["background", "mcp_servers", "web_search_options", "fallbacks"];
/// Members that bring in input which is not in the request.
const STORED_INPUT: [&str; 4] = ["previous_response_id", "conversation", "prompt", "thread"];
/// Kinds of content whose tokens the request's size doesn't bound.
const REMOTE_CONTENT: [&str; 7] =
    ["image", "image_url", "input_image", "file", "input_file", "document", "item_reference"];

/// The other members of OpenAI's and Anthropic's APIs, then Gemini's, then the sampling settings of local servers.
const KNOWN: &str = "access_programs audio background_options best_of billing_policy cache_control compaction container \
    context_management diagnostics fallback_credit_token frequency_penalty function_call functions image include \
    inference_geo input instructions logit_bias logprobs max_completion_tokens max_output_tokens max_tokens max_tool_calls \
    messages metadata modalities model moderation multi_agent n output_config output_format parallel_tool_calls prediction \
    presence_penalty prompt_cache_key prompt_cache_options prompt_cache_retention reasoning reasoning_effort \
    response_format resumption safety_identifier seed server_timeout_minutes service_tier speed stop stop_sequences \
    storage_routing store stream stream_options system temperature text thinking tool_choice tools top_k top_logprobs \
    top_p truncation user verbosity \
    dimensions encoding_format \
    cachedContent content contents generateContentRequest generationConfig generation_config labels outputDimensionality \
    requests safetySettings systemInstruction system_instruction taskType title toolConfig \
    cache_prompt chat_template_kwargs grammar json_schema min_p n_predict repeat_penalty repetition_penalty";

/// The name of a feature of the request that the provider would run, if it has one.
pub(super) fn run_by_provider(request: &Value) -> Option<&str> {
    let has_subagents = request["multi_agent"]["enabled"] == true;
    let member = UNMETERED.into_iter().find(|member| is_set(&request[member]));
    let tool = || tools(request).into_iter().find(|tool| !is_client_tool(tool))?["type"].as_str();
    member.or(has_subagents.then_some("multi_agent")).or_else(tool)
}

pub(super) fn has_tools(request: &Value) -> bool {
    !tools(request).is_empty() || is_set(&request["functions"])
}

/// Whether the provider adds input that it has stored or fetches.
pub(super) fn has_outside_input(request: &Value) -> bool {
    // A reference to a stored item may leave out its `type`.
    let is_bare_reference = |item: &Value| item["type"].is_null() && item["role"].is_null() && item["id"].is_string();
    let is_remote = |part: &&Value| part["type"].as_str().is_some_and(|kind| REMOTE_CONTENT.contains(&kind));
    STORED_INPUT.iter().any(|member| is_set(&request[member]))
        || items(&request["input"]).any(is_bare_reference)
        || parts(request).iter().any(is_remote)
}

/// Whether the provider may first summarise the input, which is a second call of the model.
pub(super) fn may_compact(request: &Value) -> bool {
    let settings = &request["context_management"];
    let is_compaction = |edit: &Value| edit["type"].as_str().is_some_and(|kind| kind.starts_with("compact"));
    items(settings).chain(items(&settings["edits"])).any(is_compaction)
}

/// The members whose effect on the cost the meter doesn't know.
pub(super) fn unknown(request: &Value) -> impl Iterator<Item = &str> {
    let is_known = |name: &str| KNOWN.split(' ').chain(UNMETERED).chain(STORED_INPUT).any(|known| known == name);
    request.as_object().into_iter().flatten().map(|(name, _)| name.as_str()).filter(move |name| !is_known(name))
}

/// Every tool that the request offers: at its top, in the middle of the conversation, or in a namespace.
fn tools(request: &Value) -> Vec<&Value> {
    let mut tools = Vec::from_iter(items(&request["tools"]));
    for part in parts(request) {
        match part["type"].as_str() {
            Some("additional_tools" | "tool_search_output") => tools.extend(items(&part["tools"])),
            Some("tool_addition") => match part["tool"]["type"].as_str() {
                Some("tool_definition") => tools.push(&part["tool"]["definition"]),
                // It names a tool that is defined, and so checked, elsewhere in the request.
                Some("tool_reference") => {}
                _ => tools.push(&part["tool"]),
            },
            _ => {}
        }
    }
    let mut next = 0;
    while let Some(&tool) = tools.get(next) {
        tools.extend(items(&tool["tools"]));
        next += 1;
    }
    tools
}

fn is_client_tool(tool: &Value) -> bool {
    match tool["type"].as_str() {
        // Anthropic's plain tools need no type.
        None => true,
        Some("shell") => tool["environment"].is_null() || tool["environment"]["type"] == "local",
        Some("tool_search") => tool["execution"] == "client",
        Some(kind) => CLIENT_TOOLS.iter().any(|known| kind.starts_with(known)),
    }
}

/// The conversation's turns, and all the blocks within them.
fn parts(request: &Value) -> Vec<&Value> {
    let mut parts = vec![&request["system"], &request["messages"], &request["input"]];
    let mut next = 0;
    while let Some(&part) = parts.get(next) {
        parts.extend(items(part));
        parts.extend(["content", "output", "tool_changes"].iter().filter_map(|member| part.get(member)));
        next += 1;
    }
    parts
}

/// Nothing, if it is no list.
pub(super) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn is_set(value: &Value) -> bool {
    !(value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty))
}
