//! The two batch APIs. Results come back in reverse order, and lists in pages of one.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Asked, State};

/// How the batches that are still running will end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BatchEnding {
    Complete,
    /// With the first call answered.
    Expire,
    /// With no call answered.
    Fail,
    /// Only by being cancelled, with the first call answered.
    Never,
}

pub struct Batch {
    id: String,
    /// Each with its `custom_id`.
    requests: Vec<(Value, Asked)>,
    metadata: Value,
    /// OpenAI's word for the state.
    pub status: &'static str,
    is_deleted: bool,
}

impl State {
    /// Whether the provider still has anything of a batch that can be deleted.
    pub fn holds_chat_text(&self) -> bool {
        let is_anthropic = |batch: &&Batch| batch.id.starts_with("msgbatch");
        !self.files.is_empty() || self.batches.iter().filter(is_anthropic).any(|batch| !batch.is_deleted)
    }

    pub(super) fn batch_api(&mut self, method: &str, url: &str, body: &str) -> Option<(u16, String)> {
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        let parts: Vec<&str> = path.trim_start_matches("/v1/").trim_start_matches("messages/").split('/').collect();
        let position =
            self.batches.iter().position(|batch| parts.get(1) == Some(&batch.id.as_str()) && !batch.is_deleted);
        let reply = match (method, parts.as_slice()) {
            ("POST", ["files"]) => {
                let id = format!("file-{}", fastrand::u32(..));
                self.files.insert(
                    id.clone(),
                    body.lines().filter(|line| line.starts_with('{')).collect::<Vec<_>>().join("\n"),
                );
                json!({"id": id})
            }
            ("GET", ["files", id, "content"]) => return Some((200, self.files.get(*id)?.clone())),
            ("DELETE", ["files", id]) => self.files.remove(*id).map(|_| json!({}))?,
            ("POST", ["batches"]) => {
                self.create(&body.parse().unwrap());
                if self.loses_batch_replies {
                    return Some((504, String::new()));
                }
                self.describe(self.batches.len() - 1)
            }
            ("GET", ["batches"]) => {
                let after =
                    self.batches.iter().position(|batch| query.ends_with(&batch.id)).unwrap_or(self.batches.len());
                let page: Vec<Value> =
                    after.checked_sub(1).map(|position| self.look_at(position)).into_iter().collect();
                json!({"data": page, "has_more": after > 1})
            }
            ("GET", ["batches", _]) => self.look_at(position?),
            ("POST", ["batches", _, "cancel"]) => {
                self.batches[position?].status = "cancelling";
                self.describe(position?)
            }
            ("GET", ["batches", id, "results"]) => {
                return Some((200, self.files.get(&format!("{id}-output"))?.clone()));
            }
            ("DELETE", ["batches", id]) => {
                self.batches[position?].is_deleted = true;
                self.files.remove(&format!("{id}-output")).map(|_| json!({}))?
            }
            _ => return None,
        };
        Some((200, reply.to_string()))
    }

    fn create(&mut self, body: &Value) {
        let (prefix, path, field, items) = match body["input_file_id"].as_str() {
            Some(file) => {
                ("batch", "/v1/responses", "body", self.files[file].lines().map(|line| line.parse().unwrap()).collect())
            }
            None => ("msgbatch", "/v1/messages", "params", body["requests"].as_array().unwrap().clone()),
        };
        let asked =
            |item: &Value| Asked { path: path.to_owned(), body: item[field].clone(), key: None, in_batch: true };
        let requests = items.iter().map(|item| (item["custom_id"].clone(), asked(item))).collect();
        let (id, metadata) = (format!("{prefix}_{}", self.batches.len()), body["metadata"].clone());
        self.batches.push(Batch { id, requests, metadata, status: "in_progress", is_deleted: false });
    }

    /// A batch ends when somebody looks at it.
    fn look_at(&mut self, position: usize) -> Value {
        match (self.batches[position].status, self.batch_ending) {
            ("cancelling", _) => self.end(position, "cancelled", 1),
            ("in_progress", BatchEnding::Complete) => self.end(position, "completed", usize::MAX),
            ("in_progress", BatchEnding::Expire) => self.end(position, "expired", 1),
            ("in_progress", BatchEnding::Fail) => self.end(position, "failed", 0),
            _ => {}
        }
        self.describe(position)
    }

    fn end(&mut self, position: usize, status: &'static str, answered: usize) {
        self.batches[position].status = status;
        let id = self.batches[position].id.clone();
        for (number, (key, asked)) in self.batches[position].requests.clone().into_iter().enumerate().rev() {
            let outcome = (number < answered).then(|| self.call(asked)).map(|(status, body, _)| (status, body));
            let (file, mut line) = match (id.starts_with("msgbatch"), outcome) {
                (true, Some((200, message))) => {
                    ("output", json!({"result": {"type": "succeeded", "message": message}}))
                }
                (true, Some((_, error))) => ("output", json!({"result": {"type": "errored", "error": error}})),
                (true, None) => {
                    ("output", json!({"result": {"type": if status == "cancelled" { "canceled" } else { "expired" }}}))
                }
                (false, None) if status == "failed" => continue,
                (false, None) => ("errors", json!({"response": null, "error": {"code": format!("batch_{status}")}})),
                (false, Some((status, body))) => (
                    if status == 200 { "output" } else { "errors" },
                    json!({"response": {"status_code": status, "body": body}}),
                ),
            };
            line["custom_id"] = key;
            *self.files.entry(format!("{id}-{file}")).or_default() += &format!("{line}\n");
        }
    }

    fn describe(&self, position: usize) -> Value {
        let Batch { id, requests, metadata, status, .. } = &self.batches[position];
        if id.starts_with("msgbatch") {
            let status = if matches!(*status, "in_progress" | "cancelling") { "in_progress" } else { "ended" };
            let counts = json!({"processing": requests.len(), "succeeded": 0});
            return json!({"id": id, "processing_status": status, "request_counts": counts, "created_at": Timestamp::now().to_string()});
        }
        let file = |kind: &str| Some(format!("{id}-{kind}")).filter(|file| self.files.contains_key(file));
        let errors =
            (*status == "failed").then(|| json!({"data": [{"code": "token_limit_exceeded", "message": "Too many."}]}));
        json!({
            "id": id, "status": status, "metadata": metadata, "created_at": Timestamp::now().as_second(),
            "output_file_id": file("output"), "error_file_id": file("errors"), "errors": errors,
        })
    }
}
