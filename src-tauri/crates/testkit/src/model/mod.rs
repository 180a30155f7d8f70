//! A model server on loopback whose every answer comes from the test.
//!
//! Invariant: only a request that moves a chat on reaches the test. Titles and token counts are answered here.

mod chat_completions;
mod gemini;
mod messages;
mod responses;

use std::time::Duration;

use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

pub struct ScriptedModel {
    server: Server,
}

/// A request that waits for its answer.
pub struct ModelRequest {
    pub body: Value,
    /// How long the answer says that the request was.
    pub input_tokens: u64,
    protocol: &'static dyn Protocol,
    http: Request,
}

#[derive(Clone, Debug)]
pub enum Answer {
    Say(String),
    Call { tool: String, input: Value },
}

/// One provider's API.
trait Protocol: Sync {
    /// Whether the request is a step of the chat itself, rather than a title or the like.
    fn is_turn(&self, request: &ModelRequest) -> bool;
    fn encode(&self, request: &ModelRequest, answer: &Answer) -> Body;
}

enum Body {
    Json(Value),
    Events(String),
}

impl ScriptedModel {
    pub fn start() -> Self {
        Self { server: Server::http("127.0.0.1:0").unwrap() }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// The next step of a chat, unless the agent is quiet for `patience`.
    pub fn next_request(&self, patience: Duration) -> Option<ModelRequest> {
        loop {
            let mut http = self.server.recv_timeout(patience).unwrap()?;
            let body = serde_json::from_reader(http.as_reader()).unwrap_or(Value::Null);
            let path = http.url().split('?').next().unwrap_or_default();
            let protocol: &dyn Protocol = match path.rsplit(['/', ':']).next().unwrap_or_default() {
                "messages" => &messages::Messages,
                "responses" => &responses::Responses,
                "completions" => &chat_completions::ChatCompletions,
                "generateContent" | "streamGenerateContent" => &gemini::Gemini,
                "count_tokens" | "countTokens" => {
                    send(http, 200, Body::Json(json!({"input_tokens": 1000, "totalTokens": 1000})));
                    continue;
                }
                _ => {
                    send(http, 404, Body::Json(json!({"error": {"message": "not scripted"}})));
                    continue;
                }
            };
            let request = ModelRequest { body, input_tokens: 100, protocol, http };
            if protocol.is_turn(&request) {
                return Some(request);
            }
            request.answer(&Answer::Say(json!({"title": "Scripted chat"}).to_string()));
        }
    }
}

impl ModelRequest {
    pub fn answer(self, answer: &Answer) {
        let body = self.protocol.encode(&self, answer);
        send(self.http, 200, body);
    }

    /// Every string in the request, in order: all that the model gets to read.
    pub fn texts(&self) -> Vec<String> {
        fn read_through(text: &str) -> Vec<String> {
            // Some agents wrap a tool's result in JSON once more, which a model reads through.
            match text.parse() {
                Ok(inner @ Value::Object(_)) => strings(&inner).into_iter().flat_map(read_through).collect(),
                _ => vec![text.to_owned()],
            }
        }
        self.verbatim().into_iter().flat_map(read_through).collect()
    }

    /// As [`Self::texts`], but a text that is itself JSON stays whole.
    pub fn verbatim(&self) -> Vec<&str> {
        strings(&self.body)
    }

    fn offers_tools(&self) -> bool {
        !items(&self.body["tools"]).is_empty()
    }

    fn wants_stream(&self) -> bool {
        self.body["stream"] == true
    }
}

impl Answer {
    pub fn call(tool: impl Into<String>, input: Value) -> Self {
        Self::Call { tool: tool.into(), input }
    }
}

impl Body {
    /// Server-sent events, each named after its `type` if it has one. A string is sent bare.
    fn events(events: impl IntoIterator<Item = Value>) -> Self {
        let event = |data: Value| match (data.as_str(), data["type"].as_str()) {
            (Some(bare), _) => format!("data: {bare}\n\n"),
            (None, Some(name)) => format!("event: {name}\ndata: {data}\n\n"),
            (None, None) => format!("data: {data}\n\n"),
        };
        Self::Events(events.into_iter().map(event).collect())
    }
}

fn send(http: Request, status: u16, body: Body) {
    let (kind, text) = match body {
        Body::Json(value) => ("application/json", value.to_string()),
        Body::Events(text) => ("text/event-stream", text),
    };
    let header = Header::from_bytes("Content-Type", kind).unwrap();
    // An agent may hang up on a request that it no longer needs, such as one for a title.
    http.respond(Response::from_string(text).with_status_code(status).with_header(header)).ok();
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn new_id(prefix: &str) -> String {
    format!("{prefix}{:024x}", fastrand::u128(..1 << 96))
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
