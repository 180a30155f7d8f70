//! A chat's events, packed by chunk. The output of a tool call is here only if the call went wrong.

use jiff::Timestamp;
use recall_core::Result;
use recall_core::event::{Event, EventKind};
use recall_key::MasterKey;

use super::{ChatKey, ChunkKey, Index};
use crate::columns::{compress, damage, decompress};

/// The events that one chunk of the archive completes.
#[derive(Clone, Debug, PartialEq)]
pub struct Chunk {
    pub key: ChunkKey,
    pub chat: ChatKey,
    /// The place of the first event in its chat, counted from 0.
    pub first_seq: u32,
    pub events: Vec<Event>,
}

impl Index {
    /// Every event of a chat. An event's position is its `seq`.
    pub fn events(&self, _: MasterKey, chat: ChatKey) -> Result<Vec<Event>> {
        let sql = "SELECT (SELECT packed FROM events WHERE chunk = key) FROM chunks WHERE chat = ?1 ORDER BY key";
        let mut events = Vec::new();
        for packed in self.rows(sql, [chat.0], |row| row.get::<_, Vec<u8>>(0))? {
            events.append(&mut unpack(&packed)?);
        }
        Ok(events)
    }

    /// A chat's chunks, in order.
    pub fn chunks(&self, chat: ChatKey) -> Result<Vec<ChunkKey>> {
        self.rows("SELECT key FROM chunks WHERE chat = ?1 ORDER BY key", [chat.0], |row| row.get(0).map(ChunkKey))
    }

    /// A chat's chunks, from the one that holds the event `seq`.
    pub fn chunks_from(&self, chat: ChatKey, seq: u32) -> Result<Vec<ChunkKey>> {
        let sql = "SELECT key FROM chunks WHERE chat = ?1
            AND first_seq >= (SELECT max(first_seq) FROM chunks WHERE chat = ?1 AND first_seq <= ?2) ORDER BY key";
        self.rows(sql, (chat.0, seq), |row| row.get(0).map(ChunkKey))
    }

    /// The chunks of all chats that came after `key`, in order.
    pub fn chunks_after(&self, key: ChunkKey) -> Result<Vec<ChunkKey>> {
        self.rows("SELECT key FROM chunks WHERE key > ?1 ORDER BY key", [key.0], |row| row.get(0).map(ChunkKey))
    }

    pub fn chunk(&self, _: MasterKey, key: ChunkKey) -> Result<Option<Chunk>> {
        let sql = "SELECT chat, first_seq, (SELECT packed FROM events WHERE chunk = key) FROM chunks WHERE key = ?1";
        let row = self.rows(sql, [key.0], |row| Ok((row.get(0)?, row.get(1)?, row.get::<_, Vec<u8>>(2)?)))?.pop();
        row.map(|(chat, first_seq, packed)| Ok(Chunk { key, chat: ChatKey(chat), first_seq, events: unpack(&packed)? }))
            .transpose()
    }
}

pub fn pack(events: &[Event]) -> Result<Vec<u8>> {
    let plain: Vec<_> = events.iter().map(|event| (event.at.map(Timestamp::as_microsecond), &event.kind)).collect();
    compress(&postcard::to_stdvec(&plain)?)
}

fn unpack(packed: &[u8]) -> Result<Vec<Event>> {
    let plain: Vec<(Option<i64>, EventKind)> = postcard::from_bytes(&decompress(packed)?).map_err(damage)?;
    let time = |at: i64| Timestamp::from_microsecond(at).ok();
    Ok(plain.into_iter().map(|(at, kind)| Event { at: at.and_then(time), kind }).collect())
}
