//! What each machine keeps in the store, and under which names.
//!
//! Invariants: a machine numbers its pieces from 1 with no gap, and its head counts only those that are there. A piece
//! is only ever replaced by a blank one. A missing piece has therefore not arrived, and is never taken for an erased one.

use std::collections::BTreeMap;

use jiff::Timestamp;
use recall_core::ChatId;
use recall_core::digest::Digest;
use recall_store::archive::Claim;
use recall_store::portable::{PortableChunk, PortablePolicy};
use serde::{Deserialize, Serialize};

use super::vault::is_id;

pub(super) const HEADS: &str = "machines";

/// What a machine says about itself. It is written last.
#[derive(Serialize, Deserialize)]
pub(super) struct Head {
    pub name: String,
    /// Goes up with each write, so that a machine notices a copy of itself.
    pub number: i64,
    pub synced: Timestamp,
    pub pieces: i64,
    /// The hash of its [`Policies`].
    pub policies: String,
    /// For each other machine, a piece of it that could not be read here and should be sent again.
    pub wanted: BTreeMap<String, i64>,
}

/// Every ban, mute and release that a machine knows of, whichever machine made it.
#[derive(Serialize, Deserialize)]
pub(super) struct Policies {
    pub standing: Vec<PortablePolicy>,
    pub lifted: Vec<PortablePolicy>,
}

/// Chunks and digests of one chat. The default is blank.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Piece {
    pub chat: Option<ChatId>,
    /// It holds the start of the chat.
    pub opens: bool,
    /// Its machine never had the transcript.
    #[serde(default)]
    pub imported: bool,
    /// The pieces of other machines that hold earlier parts of the chat, and so must be taken in first.
    pub after: BTreeMap<String, i64>,
    pub chunks: Vec<PortableChunk>,
    pub digests: Vec<Digest>,
}

impl Piece {
    pub(super) fn claim(&self) -> Claim {
        match (self.opens, self.imported) {
            (false, _) => Claim::None,
            (true, false) => Claim::Transcript,
            (true, true) => Claim::Import,
        }
    }
}

pub(super) fn head(machine: &str) -> String {
    format!("{HEADS}/{machine}.age")
}

/// `None` for anything else in that folder, such as the copies that a file-syncing service makes.
pub(super) fn machine_of_head(name: &str) -> Option<&str> {
    name.strip_prefix(HEADS)?.strip_prefix('/')?.strip_suffix(".age").filter(|machine| is_id(machine))
}

pub(super) fn policies(machine: &str) -> String {
    format!("policies/{machine}.age")
}

pub(super) fn pieces(machine: &str) -> String {
    format!("chats/{machine}")
}

/// Names sort as their numbers do.
pub(super) fn piece(machine: &str, number: i64) -> String {
    format!("{}/{number:010}.age", pieces(machine))
}
