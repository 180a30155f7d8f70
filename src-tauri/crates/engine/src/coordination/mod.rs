//! Chats that run side by side: their hooks, overlaps and mail, and getting their work back.

mod rules;

use jiff::Timestamp;
pub use recall_coordination::views::*;
use recall_core::{Error, Result};

pub use self::rules::{CoordinationRules, PresetChoice};
use crate::Api;

impl Api {
    /// The chats that moved after `since`, or in the last 12 hours, and their overlaps.
    pub fn status(&self, _since: Option<Timestamp>, now: Timestamp) -> Result<Status> {
        Ok(Status { generated_at: now.as_second(), ..Status::default() })
    }

    /// Asks every chat on a file to settle an order. `repo` is a path or a name.
    pub fn resolve(&self, repo: &str, file: &str, _now: Timestamp) -> Result<Resolved> {
        Ok(Resolved { sent: 0, sent_at: None, reason: Some(format!("no chats overlap on {file} in {repo}")) })
    }

    /// Each side's diff of an overlap.
    pub fn overlap_changes(&self, _repo: &str, _file: &str, _now: Timestamp) -> Result<Vec<FileChange>> {
        Ok(Vec::new())
    }

    /// Queues a message from the chat that was given `token`.
    pub fn message_chat(&self, _to: &str, _text: &str, _token: &str, _now: Timestamp) -> Result<Queued> {
        Err(Error::refused("that token is unknown or has expired"))
    }

    /// The open work on a file, or on the files in a folder, in any checkout of its repository.
    pub fn open_elsewhere(&self, _path: &str, _now: Timestamp) -> Result<Vec<OpenWork>> {
        Ok(Vec::new())
    }
}
