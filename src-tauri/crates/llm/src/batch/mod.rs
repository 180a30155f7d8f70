//! Batch APIs, which answer within a day at half the price.
//!
//! Invariants: a batch is in the archive before it is sent and until its results are, so that a kill at any moment
//! costs nothing twice. A batch that is not known to be ours is never cancelled or deleted.

mod anthropic;
mod openai;

use std::time::Duration;

use recall_core::Result;
use recall_store::archive::{Archive, StoredBatch};
use serde_json::Value;

use crate::http::{Client, Fault};
use crate::model::Transport;
use crate::wire::Reply;
use crate::{Billing, Failure, Model, Outcome, Question, Stop};

/// After this long a batch is cancelled, and the rest is asked directly.
const PATIENCE: Duration = Duration::from_mins(20);

/// How long a cancelled batch is waited for. OpenAI takes up to ten minutes.
const CANCELLING: Duration = Duration::from_mins(12);

/// Each question's key, with what became of it.
pub(crate) type Results = Vec<(String, Outcome<Reply>)>;

pub(crate) trait BatchApi {
    /// Sends what must be with the provider before the batch, and returns its id.
    fn upload(&self, client: Client<'_>, questions: &[&Question]) -> Outcome<Option<String>>;

    fn create(&self, client: Client<'_>, batch: &StoredBatch, questions: &[&Question]) -> Result<Value, Fault>;

    /// Looks for a batch whose creation was never confirmed.
    fn find(&self, client: Client<'_>, batch: &StoredBatch) -> Outcome<Search>;

    /// The path of the list of batches.
    fn path(&self) -> &'static str;

    fn has_ended(&self, status: &Value) -> bool;

    fn results(&self, client: Client<'_>, batch: &StoredBatch, status: &Value) -> Result<Results, Fault>;

    /// Deletes the chat text that the provider holds for the batch.
    fn clean_up(&self, client: Client<'_>, batch: &StoredBatch, status: &Value);
}

pub(crate) enum Search {
    Found(String),
    /// A batch that may be ours is still running.
    Unsure,
    Absent,
}

/// A batch that has ended, or that the provider does not have.
#[derive(Default)]
pub(crate) struct Ended {
    pub results: Results,
    pub status: Value,
    pub was_cancelled: bool,
}

pub(crate) fn api(model: &Model) -> Option<&'static dyn BatchApi> {
    match (model.billing, model.transport) {
        (Billing::Tokens, Transport::Messages) => Some(&anthropic::Anthropic),
        (Billing::Tokens, Transport::Responses) => Some(&openai::OpenAi),
        _ => None,
    }
}

/// One batch on its way.
pub(crate) struct Batch<'a> {
    pub api: &'static dyn BatchApi,
    pub client: Client<'a>,
    pub archive: &'a Archive,
    pub stored: StoredBatch,
}

impl Batch<'_> {
    /// A failure means that the provider certainly does not have the batch.
    pub fn send(&mut self, questions: &[&Question]) -> Result<Outcome<()>> {
        self.stored.upload = match self.api.upload(self.client, questions) {
            Ok(upload) => upload,
            Err(failure) => return Ok(Err(failure)),
        };
        for question in questions {
            self.archive.add_question(&question.key, &question.chats, self.stored.created)?;
        }
        self.save()?;
        match self.api.create(self.client, &self.stored, questions) {
            Ok(created) => self.stored.remote = crate::http::required(&created, "id").ok().map(str::to_owned),
            // The provider's list may take a moment to show what it did receive.
            Err(fault) if fault.is_ambiguous() => _ = self.client.deadline.wait(Duration::from_secs(2)),
            Err(fault) => {
                self.archive.remove_batch(&self.stored)?;
                self.archive.commit()?;
                self.api.clean_up(self.client, &self.stored, &Value::Null);
                return Ok(Err(fault.failure));
            }
        }
        self.save().map(Ok)
    }

    /// Waits for the batch's end. After a failure it is still with the provider.
    pub fn wait(&mut self) -> Result<Outcome<Ended>> {
        let clock = self.client.deadline.clock;
        let (mut pause, mut cancelled) = (Duration::from_millis(250), None);
        loop {
            let is_overdue = clock.now() >= self.stored.created + PATIENCE;
            match self.look() {
                Ok(Some(ended)) => return Ok(Ok(Ended { was_cancelled: cancelled.is_some(), ..ended })),
                Ok(None) => self.save()?,
                Err(Failure::Stopped(Stop::Minutes)) => return Ok(Err(Stop::BatchPending.into())),
                Err(failure) => return Ok(Err(failure)),
            }
            match (&self.stored.remote, cancelled) {
                (Some(id), None) if is_overdue => {
                    // This fails for a batch that has just ended, which the next look shows.
                    let _ = self.client.post(&format!("{}/{id}/cancel", self.api.path()), &serde_json::json!({}));
                    (pause, cancelled) = (Duration::from_secs(1), Some(clock.now()));
                }
                (_, Some(at)) if clock.now() > at + CANCELLING => return Ok(Err(Stop::BatchPending.into())),
                (None, _) if is_overdue => return Ok(Err(Stop::BatchPending.into())),
                _ => {}
            }
            if self.client.deadline.wait(pause).is_err() {
                return Ok(Err(Stop::BatchPending.into()));
            }
            pause = (pause * 2).min(Duration::from_secs(30));
        }
    }

    fn look(&mut self) -> Outcome<Option<Ended>> {
        let id = match self.stored.remote.clone() {
            Some(id) => id,
            None => match self.api.find(self.client, &self.stored)? {
                Search::Found(id) => self.stored.remote.insert(id).clone(),
                Search::Unsure => return Ok(None),
                Search::Absent => return Ok(Some(Ended::default())),
            },
        };
        let ended = self.client.get(&format!("{}/{id}", self.api.path())).and_then(|status| {
            let results = self.api.has_ended(&status).then(|| self.api.results(self.client, &self.stored, &status));
            Ok(results.transpose()?.map(|results| Ended { results, status, was_cancelled: false }))
        });
        match ended {
            // Providers keep results for a month.
            Err(fault) if fault.status == Some(404) => Ok(Some(Ended::default())),
            ended => Ok(ended?),
        }
    }

    fn save(&self) -> Result<()> {
        self.archive.put_batch(&self.stored)?;
        self.archive.commit_durably()
    }
}

/// The provider's batches that were created around the time of ours or later. `after` is its parameter for paging.
fn listed_since(
    api: &dyn BatchApi,
    client: Client<'_>,
    batch: &StoredBatch,
    after: &str,
    created: fn(&Value) -> Option<jiff::Timestamp>,
) -> Outcome<Vec<Value>> {
    // The provider's clock and ours may differ.
    let earliest = batch.created - Duration::from_mins(10);
    let (mut listed, mut paging) = (Vec::new(), String::new());
    loop {
        let page = client.get(&format!("{}?limit=100{paging}", api.path()))?;
        let is_recent = |other: &&Value| created(other).is_none_or(|created| created >= earliest);
        listed.extend(crate::wire::items(&page["data"]).filter(is_recent).cloned());
        match crate::wire::items(&page["data"]).last().filter(is_recent) {
            Some(last) if page["has_more"] == true => {
                paging = format!("&{after}={}", crate::http::required(last, "id")?)
            }
            _ => return Ok(listed),
        }
    }
}

/// Reads a file of results. One that is cut short is an error, so that what was paid for is fetched again.
fn read_results(text: &str, outcome: impl Fn(&Value) -> Outcome<Reply>) -> Result<Results, Fault> {
    let read = |line: &str| {
        let item: Value = line.parse().map_err(|_| Stop::Unavailable("a batch's results are damaged".to_owned()))?;
        Ok((item["custom_id"].as_str().unwrap_or_default().to_owned(), outcome(&item)))
    };
    text.lines().filter(|line| !line.trim().is_empty()).map(read).collect()
}
