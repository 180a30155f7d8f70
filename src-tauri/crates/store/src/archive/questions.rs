//! Recall's own model calls: what they cost, what they answered, and the batches that are still out.

use jiff::Timestamp;
use recall_core::event::Tokens;
use recall_core::{ChatId, Result};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::Archive;
use crate::columns::{Json, Time, bounds};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelCall {
    pub at: Timestamp,
    pub model: String,
    /// What the call was for, such as `extract`.
    pub purpose: String,
    pub tokens: Tokens,
    /// What it cost, or on a plan would have cost. Absent for a model with no price.
    pub usd: Option<f64>,
    /// It was paid by the token, and not by a plan or on the person's own machine.
    pub billed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum QuestionState {
    InBatch,
    Answered(String),
    /// It was paid for, and the answer is of no use for this reason.
    Unusable(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredBatch {
    /// Our own random name for it.
    pub name: String,
    /// The model's spec.
    pub model: String,
    pub base_url: String,
    pub purpose: String,
    pub created: Timestamp,
    /// The keys of its questions.
    pub questions: Vec<String>,
    /// The provider's id for the uploaded requests.
    pub upload: Option<String>,
    /// The provider's id for the batch.
    pub remote: Option<String>,
}

impl Archive {
    pub fn record_model_call(&self, call: &ModelCall) -> Result<()> {
        let (at, tokens) = (call.at.as_millisecond(), serde_json::to_string(&call.tokens)?);
        let sql = "INSERT INTO model_calls VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
        self.change(sql, params![at, call.model, call.purpose, tokens, call.usd, call.billed])
    }

    /// Oldest first.
    pub fn model_calls(&self, since: Option<Timestamp>, until: Option<Timestamp>) -> Result<Vec<ModelCall>> {
        let sql =
            "SELECT at, model, purpose, tokens, usd, billed FROM model_calls WHERE at BETWEEN ?1 AND ?2 ORDER BY at";
        self.rows(sql, bounds(since, until), |row| {
            let (Time(at), model, purpose, Json(tokens), usd, billed) = row.try_into()?;
            Ok(ModelCall { at, model, purpose, tokens, usd, billed })
        })
    }

    pub fn question(&self, key: &str) -> Result<Option<QuestionState>> {
        let read = |row: &rusqlite::Row<'_>| {
            Ok(match row.try_into()? {
                (Some(answer), _) => QuestionState::Answered(answer),
                (None, Some(problem)) => QuestionState::Unusable(problem),
                (None, None) => QuestionState::InBatch,
            })
        };
        Ok(self.rows("SELECT answer, problem FROM questions WHERE key = ?1", [key], read)?.pop())
    }

    /// Notes a question about `chats`, unless one of them has been forgotten meanwhile.
    pub fn add_question(&self, key: &str, chats: &[ChatId], asked: Timestamp) -> Result<()> {
        self.change("INSERT OR IGNORE INTO questions (key, asked) VALUES (?1, ?2)", (key, asked.as_millisecond()))?;
        for chat in chats {
            if self.is_forgotten(chat)? {
                return self.remove_question(key);
            }
            self.change("INSERT OR IGNORE INTO question_chats VALUES (?1, ?2)", (chat.to_string(), key))?;
        }
        Ok(())
    }

    /// Stores the answer, or why it is of no use. If the question went with a forgotten chat, nothing is stored.
    pub fn answer_question(&self, key: &str, answer: Result<&str, &str>) -> Result<()> {
        self.change("UPDATE questions SET answer = ?2, problem = ?3 WHERE key = ?1", (key, answer.ok(), answer.err()))
    }

    pub fn remove_question(&self, key: &str) -> Result<()> {
        self.change("DELETE FROM questions WHERE key = ?1", [key])
    }

    pub fn remove_questions_before(&self, asked: Timestamp) -> Result<()> {
        self.change("DELETE FROM questions WHERE asked < ?1", [asked.as_millisecond()])
    }

    pub fn put_batch(&self, batch: &StoredBatch) -> Result<()> {
        let StoredBatch { name, model, base_url, purpose, created, questions, upload, remote } = batch;
        let (created, questions) = (created.as_millisecond(), serde_json::to_string(questions)?);
        let sql = "INSERT OR REPLACE INTO batches VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)";
        self.change(sql, params![name, model, base_url, purpose, created, questions, upload, remote])
    }

    /// Oldest first.
    pub fn batches(&self) -> Result<Vec<StoredBatch>> {
        let sql =
            "SELECT name, model, base_url, purpose, created, upload, remote, questions FROM batches ORDER BY created";
        self.rows(sql, [], |row| {
            let (name, model, base_url, purpose, Time(created), upload, remote, Json(questions)) = row.try_into()?;
            Ok(StoredBatch { name, model, base_url, purpose, created, questions, upload, remote })
        })
    }

    /// Removes a batch, and those of its questions that it left unanswered.
    pub fn remove_batch(&self, batch: &StoredBatch) -> Result<()> {
        for key in &batch.questions {
            self.change("DELETE FROM questions WHERE key = ?1 AND answer IS NULL AND problem IS NULL", [key])?;
        }
        self.change("DELETE FROM batches WHERE name = ?1", [&batch.name])
    }
}
