//! Google's Gemini API.

use serde_json::json;

use super::{Answer, Body, ModelRequest, Protocol, items, new_id};

pub(super) struct Gemini;

impl Protocol for Gemini {
    fn is_turn(&self, request: &ModelRequest) -> bool {
        items(&request.body["tools"]).iter().any(|group| !items(&group["functionDeclarations"]).is_empty())
    }

    fn encode(&self, request: &ModelRequest, answer: &Answer) -> Body {
        let part = match answer {
            Answer::Say(text) => json!({"text": text}),
            Answer::Call { tool, input } => json!({"functionCall": {"name": tool, "args": input}}),
        };
        let response = json!({
            "responseId": new_id(""),
            "candidates": [{"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120},
        });
        if request.http.url().contains(":stream") { Body::events([response]) } else { Body::Json(response) }
    }
}
