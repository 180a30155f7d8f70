//! A model provider on loopback that speaks Anthropic's, OpenAI's and Ollama's APIs, batches included.
//!
//! Every answered call uses 1,000 tokens of input and 100 of output.

mod batches;

use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

pub use self::batches::BatchEnding;

pub struct MockProvider {
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

/// One call to the model.
#[derive(Clone, Debug)]
pub struct Asked {
    pub path: String,
    pub body: Value,
    /// From either of the headers that carry one.
    pub key: Option<String>,
    pub in_batch: bool,
}

#[derive(Clone, Debug)]
pub enum Said {
    Text(String),
    Refusal,
    CutOff,
    /// Any response at all.
    Raw {
        status: u16,
        body: Value,
        headers: Vec<(&'static str, String)>,
    },
}

pub struct State {
    /// Every call that reached the model, in order.
    pub calls: Vec<Asked>,
    pub batch_ending: BatchEnding,
    /// A batch is created, and the reply to that is an error.
    pub loses_batch_replies: bool,
    /// The model that answers, if it is not the one asked for.
    pub serves: Option<String>,
    pub batches: Vec<batches::Batch>,
    files: std::collections::BTreeMap<String, String>,
    model: Box<dyn FnMut(&Asked) -> Said + Send>,
}

impl Asked {
    /// What the model is asked about, without its instructions.
    pub fn prompt(&self) -> &str {
        let last_message = self.body["messages"].as_array().and_then(|messages| messages.last());
        last_message.map_or(&self.body["input"], |message| &message["content"]).as_str().unwrap()
    }
}

impl Said {
    pub fn json(value: Value) -> Self {
        Self::Text(value.to_string())
    }

    pub fn error(status: u16, error: Value) -> Self {
        Self::Raw { status, body: json!({"type": "error", "error": error}), headers: Vec::new() }
    }
}

impl MockProvider {
    pub fn start(model: impl FnMut(&Asked) -> Said + Send + 'static) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let (calls, batches, files) = Default::default();
        let (batch_ending, model) = (BatchEnding::Complete, Box::new(model));
        let state = State { calls, batch_ending, loses_batch_replies: false, serves: None, batches, files, model };
        let provider = Self { server: server.clone(), state: Arc::new(Mutex::new(state)) };
        let state = provider.state.clone();
        thread::spawn(move || server.incoming_requests().for_each(|request| serve(&state, request)));
        provider
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn calls(&self) -> Vec<Asked> {
        self.state().calls.clone()
    }
}

impl Drop for MockProvider {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn serve(state: &Mutex<State>, mut request: tiny_http::Request) {
    let body = std::io::read_to_string(request.as_reader()).unwrap_or_default();
    let mut headers = request.headers().iter();
    let key = headers.find(|header| header.field.equiv("x-api-key") || header.field.equiv("authorization"));
    let key = key.map(|header| header.value.as_str().trim_start_matches("Bearer ").to_owned());
    let (method, path, mut state) = (request.method().to_string(), request.url().to_owned(), state.lock().unwrap());
    let (status, text, headers) = match path.as_str() {
        "/v1/messages" | "/v1/responses" | "/v1/chat/completions" | "/api/chat" => {
            let (status, body, headers) = state.call(Asked { path, body: body.parse().unwrap(), key, in_batch: false });
            (status, body.to_string(), headers)
        }
        _ => state
            .batch_api(&method, &path, &body)
            .map_or((404, String::new(), Vec::new()), |(status, text)| (status, text, Vec::new())),
    };
    drop(state);
    let mut response = Response::from_string(text).with_status_code(status);
    headers.iter().for_each(|(name, value)| response.add_header(Header::from_bytes(*name, value.as_str()).unwrap()));
    // The caller may have been killed.
    request.respond(response).ok();
}

impl State {
    fn call(&mut self, asked: Asked) -> (u16, Value, Vec<(&'static str, String)>) {
        self.calls.push(asked.clone());
        let (text, ending) = match (self.model)(&asked) {
            Said::Raw { status, body, headers } => return (status, body, headers),
            Said::Text(text) => (text, 0),
            Said::Refusal => (String::new(), 1),
            Said::CutOff => ("{}".to_owned(), 2),
        };
        let (usage, refusal) = (json!({"input_tokens": 1000, "output_tokens": 100}), (ending == 1).then_some("No."));
        let mut body = match asked.path.as_str() {
            "/v1/messages" => json!({
                "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}],
                "stop_reason": (["end_turn", "refusal", "max_tokens"][ending]), "usage": usage,
            }),
            "/v1/responses" => {
                let part =
                    json!({"type": refusal.map_or("output_text", |_| "refusal"), "text": text, "refusal": refusal});
                let output = json!([{"type": "reasoning", "summary": []}, {"type": "message", "content": [part]}]);
                json!({"status": (["completed", "completed", "incomplete"][ending]), "output": output, "usage": usage})
            }
            "/api/chat" => json!({
                "message": {"content": text}, "done_reason": (["stop", "stop", "length"][ending]),
                "prompt_eval_count": 1000, "eval_count": 100,
            }),
            _ => json!({
                "choices": [{"message": {"content": text, "refusal": refusal}, "finish_reason": (["stop", "stop", "length"][ending])}],
                "usage": {"prompt_tokens": 1000, "completion_tokens": 100},
            }),
        };
        body["model"] = self.serves.as_deref().map_or_else(|| asked.body["model"].clone(), Value::from);
        (200, body, Vec::new())
    }
}
