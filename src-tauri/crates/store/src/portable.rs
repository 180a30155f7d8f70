//! What the archive holds, in the form in which it travels: to a bundle, or to another machine.
//!
//! Invariants: an item is one line of JSON and needs no key of the archive that it came from. None holds a secret's
//! hash. The names are part of the format, so a change that an older release would misread raises [`FORMAT_VERSION`].

use jiff::Timestamp;
use recall_core::ChatId;
use recall_core::digest::Digest;
use recall_core::policy::Policy;
use recall_core::project::ProjectKey;
use serde::{Deserialize, Serialize};

use crate::archive::ModelCall;

pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Item {
    Policy(PortablePolicy),
    Chunk(PortableChunk),
    Digest(Digest),
    Learning(Learning),
    ModelCall(ModelCall),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PortablePolicy {
    /// Where it was made.
    pub machine: String,
    #[serde(flatten)]
    pub policy: Policy,
}

/// A run of one chat's records, with what policies need to know of the chat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PortableChunk {
    pub chat: ChatId,
    pub root: String,
    pub folder: Option<String>,
    /// The repository that `folder` was in.
    pub project: Option<ProjectKey>,
    pub parent: Option<ChatId>,
    /// The time of the chat's first record that has one.
    pub begun: Option<Timestamp>,
    /// Where it was read, and its number there.
    pub machine: String,
    pub sequence: i64,
    /// When its source was last written.
    pub written: Timestamp,
    pub records: Vec<PortableRecord>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PortableRecord {
    /// Equal for the same record on every machine.
    #[serde(with = "hexadecimal")]
    pub id: u64,
    /// One line of JSON, kept as text so that it arrives byte for byte.
    pub json: String,
}

/// How far the nightly run has read a chat, so that the same part is not paid for twice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Learning {
    pub chat: ChatId,
    pub events: u32,
}

/// Many readers of JSON round a number of 64 bits.
mod hexadecimal {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(number: &u64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{number:016x}"))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
        u64::from_str_radix(&String::deserialize(deserializer)?, 16).map_err(D::Error::custom)
    }
}
