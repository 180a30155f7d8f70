//! OpenAI's Batch API, whose requests and results travel as files.

use std::io::Read;

use jiff::Timestamp;
use recall_core::Result;
use recall_store::archive::StoredBatch;
use serde_json::{Value, json};
use ureq::unversioned::multipart::{Form, Part};

use super::{BatchApi, Results, Search, listed_since, read_results};
use crate::http::{self, Client, Fault};
use crate::{Outcome, Question, Stop, wire};

const ENDPOINT: &str = "/v1/responses";

pub(super) struct OpenAi;

impl BatchApi for OpenAi {
    fn upload(&self, client: Client<'_>, questions: &[&Question]) -> Outcome<Option<String>> {
        let line = |question: &&Question| {
            let body = wire::request(client.model, question, question.longest_answer);
            json!({"custom_id": question.key, "method": "POST", "url": ENDPOINT, "body": body}).to_string() + "\n"
        };
        let lines: String = questions.iter().map(line).collect();
        let file = Part::bytes(lines.as_bytes()).file_name("recall.jsonl");
        let (mut form, mut body) = (Form::new().text("purpose", "batch").part("file", file), Vec::new());
        form.read_to_end(&mut body).map_err(|error| Stop::Unavailable(error.to_string()))?;
        let uploaded =
            client.post_once("files", &format!("multipart/form-data; boundary={}", form.boundary()), &body)?;
        Ok(Some(http::required(&uploaded, "id")?.to_owned()))
    }

    fn create(&self, client: Client<'_>, batch: &StoredBatch, _questions: &[&Question]) -> Result<Value, Fault> {
        let body = json!({
            "input_file_id": batch.upload, "endpoint": ENDPOINT, "completion_window": "24h",
            "metadata": {"recall": batch.name},
        });
        client.post_once(self.path(), "application/json", body.to_string().as_bytes())
    }

    fn find(&self, client: Client<'_>, batch: &StoredBatch) -> Outcome<Search> {
        let created = |other: &Value| Timestamp::from_second(other["created_at"].as_i64()?).ok();
        let listed = listed_since(self, client, batch, "after", created)?;
        Ok(match listed.iter().find(|other| other["metadata"]["recall"] == *batch.name) {
            Some(ours) => Search::Found(http::required(ours, "id")?.to_owned()),
            None => Search::Absent,
        })
    }

    fn path(&self) -> &'static str {
        "batches"
    }

    fn has_ended(&self, status: &Value) -> bool {
        matches!(status["status"].as_str(), Some("completed" | "failed" | "expired" | "cancelled"))
    }

    fn results(&self, client: Client<'_>, batch: &StoredBatch, status: &Value) -> Result<Results, Fault> {
        let mut results = Results::new();
        // A batch that failed as a whole has one error for all its questions.
        if let Some(error) = wire::items(&status["errors"]["data"]).next() {
            let failure = http::classify(client.model, 400, &json!({"error": error})).failure;
            results.extend(batch.questions.iter().map(|key| (key.clone(), Err(failure.clone()))));
        }
        for file in result_files(status) {
            results.extend(read_results(&client.download(&format!("files/{file}/content"))?, |item| {
                let response = &item["response"];
                match response["status_code"].as_u64().and_then(|status| u16::try_from(status).ok()) {
                    Some(200) => Ok(wire::reply(client.model, &response["body"])),
                    Some(status) => Err(http::classify(client.model, status, &response["body"]).into()),
                    None => Err(http::classify(client.model, 400, item).into()),
                }
            })?);
        }
        Ok(results)
    }

    fn clean_up(&self, client: Client<'_>, batch: &StoredBatch, status: &Value) {
        let files = batch.upload.as_deref().into_iter().chain(result_files(status));
        files.for_each(|file| client.delete(&format!("files/{file}")));
    }
}

fn result_files(status: &Value) -> impl Iterator<Item = &str> {
    ["output_file_id", "error_file_id"].into_iter().filter_map(|field| http::required(status, field).ok())
}
