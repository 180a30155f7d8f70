//! Anthropic's Message Batches.

use recall_core::Result;
use recall_store::archive::StoredBatch;
use serde_json::{Value, json};

use super::{BatchApi, Results, Search, listed_since, read_results};
use crate::http::{self, Client, Fault};
use crate::{Outcome, Question, Stop, wire};

pub(super) struct Anthropic;

impl BatchApi for Anthropic {
    fn upload(&self, _client: Client<'_>, _questions: &[&Question]) -> Outcome<Option<String>> {
        Ok(None)
    }

    fn create(&self, client: Client<'_>, _batch: &StoredBatch, questions: &[&Question]) -> Result<Value, Fault> {
        let request = |question: &&Question| json!({"custom_id": question.key, "params": wire::request(client.model, question, question.longest_answer)});
        let body = json!({"requests": questions.iter().map(request).collect::<Vec<_>>()});
        client.post_once(self.path(), "application/json", body.to_string().as_bytes())
    }

    /// A batch carries no label, so only its results can show that it is ours.
    fn find(&self, client: Client<'_>, batch: &StoredBatch) -> Outcome<Search> {
        let listed = listed_since(self, client, batch, "after_id", |other| other["created_at"].as_str()?.parse().ok())?;
        let size = |other: &Value| -> u64 {
            other["request_counts"].as_object().into_iter().flatten().filter_map(|(_, count)| count.as_u64()).sum()
        };
        let mut search = Search::Absent;
        for other in listed.iter().filter(|other| size(other) == batch.questions.len() as u64) {
            if !self.has_ended(other) {
                search = Search::Unsure;
            } else if self.results(client, batch, other)?.iter().any(|(key, _)| batch.questions.contains(key)) {
                return Ok(Search::Found(http::required(other, "id")?.to_owned()));
            }
        }
        Ok(search)
    }

    fn path(&self) -> &'static str {
        "messages/batches"
    }

    fn has_ended(&self, status: &Value) -> bool {
        status["processing_status"] == "ended"
    }

    /// The path is ours and not the status's `results_url`, so that the key goes to no other host.
    fn results(&self, client: Client<'_>, _batch: &StoredBatch, status: &Value) -> Result<Results, Fault> {
        let id = http::required(status, "id").map_err(|failure| Stop::Unavailable(failure.to_string()))?;
        read_results(&client.download(&format!("{}/{id}/results", self.path()))?, |item| {
            let result = &item["result"];
            match result["type"].as_str() {
                Some("succeeded") => Ok(wire::reply(client.model, &result["message"])),
                _ => Err(http::classify(client.model, 400, &result["error"]).into()),
            }
        })
    }

    fn clean_up(&self, client: Client<'_>, batch: &StoredBatch, _status: &Value) {
        batch.remote.iter().for_each(|id| client.delete(&format!("{}/{id}", self.path())));
    }
}
