//! OpenAI's Responses API, as Codex uses it.

use serde_json::{Value, json};

use super::{Answer, Body, ModelRequest, Protocol, new_id};

pub(super) struct Responses;

impl Protocol for Responses {
    fn is_turn(&self, request: &ModelRequest) -> bool {
        let header = request.http.headers().iter().find(|header| header.field.equiv("x-codex-turn-metadata"));
        let about: Value = header.and_then(|header| header.value.as_str().parse().ok()).unwrap_or_default();
        about["request_kind"].as_str().is_none_or(|kind| kind == "turn") && about["thread_source"] != "thread_title"
    }

    fn encode(&self, request: &ModelRequest, answer: &Answer) -> Body {
        let item = match answer {
            Answer::Say(text) => json!({
                "type": "message", "id": new_id("msg_"), "role": "assistant", "phase": "final_answer",
                "content": [{"type": "output_text", "text": text}],
            }),
            Answer::Call { tool, input: Value::String(input) } => json!({
                "type": "custom_tool_call", "id": new_id("ctc_"), "call_id": new_id("call_"), "status": "completed",
                "name": tool, "input": input,
            }),
            Answer::Call { tool, input } => json!({
                "type": "function_call", "id": new_id("fc_"), "call_id": new_id("call_"),
                "name": tool, "arguments": input.to_string(),
            }),
        };
        let id = new_id("resp_");
        let usage = json!({"input_tokens": request.input_tokens, "output_tokens": 20, "total_tokens": request.input_tokens + 20});
        Body::events([
            json!({"type": "response.created", "response": {"id": id}}),
            json!({"type": "response.output_item.done", "output_index": 0, "item": item}),
            json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
        ])
    }
}
