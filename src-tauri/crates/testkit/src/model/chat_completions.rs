//! OpenAI's Chat Completions API, which OpenCode and Pi speak.

use serde_json::{Value, json};

use super::{Answer, Body, ModelRequest, Protocol, new_id};

pub(super) struct ChatCompletions;

impl Protocol for ChatCompletions {
    fn is_turn(&self, request: &ModelRequest) -> bool {
        request.offers_tools()
    }

    fn encode(&self, request: &ModelRequest, answer: &Answer) -> Body {
        let (message, finish_reason) = match answer {
            Answer::Say(text) => (json!({"role": "assistant", "content": text}), "stop"),
            Answer::Call { tool, input } => {
                let function = json!({"name": tool, "arguments": input.to_string()});
                let call = json!({"index": 0, "id": new_id("call_"), "type": "function", "function": function});
                (json!({"role": "assistant", "content": null, "tool_calls": [call]}), "tool_calls")
            }
        };
        let completion = |object: &str, message_key: &str| -> Value {
            json!({
                "id": new_id("chatcmpl-"), "object": object, "created": 0, "model": request.body["model"],
                "choices": [{"index": 0, message_key: message, "finish_reason": finish_reason}],
                "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
            })
        };
        if request.wants_stream() {
            Body::events([completion("chat.completion.chunk", "delta"), json!("[DONE]")])
        } else {
            Body::Json(completion("chat.completion", "message"))
        }
    }
}
