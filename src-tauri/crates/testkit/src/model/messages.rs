//! Anthropic's Messages API.

use serde_json::json;

use super::{Answer, Body, ModelRequest, Protocol, new_id};
use crate::transcript::merged;

pub(super) struct Messages;

impl Protocol for Messages {
    fn is_turn(&self, request: &ModelRequest) -> bool {
        // Only its wording marks Claude Code's request for a summary.
        request.offers_tools() && !request.verbatim().iter().any(|text| text.contains("<summary> block"))
    }

    fn encode(&self, request: &ModelRequest, answer: &Answer) -> Body {
        let (opening, whole, delta, stop_reason) = match answer {
            Answer::Say(text) => (
                json!({"type": "text", "text": ""}),
                json!({"text": text}),
                json!({"type": "text_delta", "text": text}),
                "end_turn",
            ),
            Answer::Call { tool, input } => (
                json!({"type": "tool_use", "id": new_id("toolu_"), "name": tool, "input": {}}),
                json!({"input": input}),
                json!({"type": "input_json_delta", "partial_json": input.to_string()}),
                "tool_use",
            ),
        };
        let message = json!({
            "id": new_id("msg_"), "type": "message", "role": "assistant", "model": request.body["model"],
            "content": [], "stop_reason": null, "usage": {"input_tokens": request.input_tokens, "output_tokens": 20},
        });
        if !request.wants_stream() {
            return Body::Json(merged(
                message,
                json!({"content": [merged(opening, whole)], "stop_reason": stop_reason}),
            ));
        }
        Body::events([
            json!({"type": "message_start", "message": message}),
            json!({"type": "content_block_start", "index": 0, "content_block": opening}),
            json!({"type": "content_block_delta", "index": 0, "delta": delta}),
            json!({"type": "content_block_stop", "index": 0}),
            json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": 20}}),
            json!({"type": "message_stop"}),
        ])
    }
}
