//! How far the nightly run has come: the chats that it has read, and what waits to go into the notes.

use std::collections::HashMap;

use jiff::Timestamp;
use recall_core::{ChatId, Result};
use rusqlite::params;

use super::Archive;
use crate::columns::Parsed;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// This many of the chat's events have been learned from.
    pub done: u32,
    /// Where the part ends that a model was asked about. Asking about the same part again finds its answer.
    pub planned: Option<u32>,
    /// Unusable answers in a row, from the model `failed_with`.
    pub failures: u32,
    pub failed_with: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredCandidate {
    pub key: i64,
    pub chat: ChatId,
    pub json: String,
    /// It is in a question whose answer has not been taken in.
    pub sent: bool,
    pub failures: u32,
    pub failed_with: String,
}

impl Archive {
    pub fn readings(&self) -> Result<HashMap<ChatId, Reading>> {
        let read = |row: &rusqlite::Row<'_>| {
            let (Parsed(chat), done, planned, failures, failed_with) = row.try_into()?;
            Ok((chat, Reading { done, planned, failures, failed_with }))
        };
        let rows = self.rows("SELECT chat, done, planned, failures, failed_with FROM readings", [], read)?;
        Ok(rows.into_iter().collect())
    }

    /// Nothing is stored for a chat that has been erased meanwhile.
    pub fn put_reading(&self, chat: &ChatId, reading: &Reading) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO readings SELECT id, ?2, ?3, ?4, ?5 FROM chats WHERE id = ?1";
        self.change(
            sql,
            params![chat.to_string(), reading.done, reading.planned, reading.failures, reading.failed_with],
        )
    }

    /// Nothing is stored for a chat that has been erased meanwhile.
    pub fn add_candidate(&self, chat: &ChatId, json: &str) -> Result<()> {
        let sql = "INSERT INTO candidates (chat, candidate) SELECT id, ?2 FROM chats WHERE id = ?1";
        self.change(sql, (chat.to_string(), json))
    }

    /// In the order that they were found.
    pub fn candidates(&self) -> Result<Vec<StoredCandidate>> {
        self.rows("SELECT key, chat, candidate, sent, failures, failed_with FROM candidates ORDER BY key", [], |row| {
            let (key, Parsed(chat), json, sent, failures, failed_with) = row.try_into()?;
            Ok(StoredCandidate { key, chat, json, sent, failures, failed_with })
        })
    }

    pub fn update_candidate(&self, candidate: &StoredCandidate) -> Result<()> {
        let sql = "UPDATE candidates SET sent = ?2, failures = ?3, failed_with = ?4 WHERE key = ?1";
        self.change(sql, params![candidate.key, candidate.sent, candidate.failures, candidate.failed_with])
    }

    pub fn remove_candidate(&self, key: i64) -> Result<()> {
        self.change("DELETE FROM candidates WHERE key = ?1", [key])
    }

    pub fn record_dream(&self, started: Timestamp, report: &str) -> Result<()> {
        self.change("INSERT INTO dreams VALUES (?1, ?2)", (started.as_millisecond(), report))
    }

    /// The reports of the latest runs, newest first.
    pub fn dreams(&self, limit: u32) -> Result<Vec<String>> {
        self.rows("SELECT report FROM dreams ORDER BY rowid DESC LIMIT ?1", [limit], |row| row.get(0))
    }
}
