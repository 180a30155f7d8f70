//! Model calls, packed by chunk.
//!
//! Invariant: repeats are stored and only settled when read, so neither the order of indexing nor forgetting a chat
//! can change who owns a call.

use std::collections::hash_map::Entry;

use jiff::Timestamp;
use recall_core::Result;
use recall_core::event::{Event, EventKind, Tokens};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{ChatKey, Index};
use crate::columns::{Time, bounds, damage};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Calls {
    pub models: Vec<String>,
    /// In no particular order.
    pub calls: Vec<Call>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    /// The chat that made the call, and not a fork that repeats it.
    pub chat: ChatKey,
    /// The chat's last moment, where the agent records no times.
    pub at: Timestamp,
    /// A position in [`Calls::models`].
    pub model: usize,
    pub tokens: Tokens,
    pub fast: bool,
    pub us_only: bool,
}

#[derive(Serialize, Deserialize)]
struct Packed<'a> {
    #[serde(borrow)]
    models: Vec<&'a str>,
    calls: Vec<PackedCall>,
}

#[derive(Serialize, Deserialize)]
struct PackedCall {
    #[serde(with = "postcard::fixint::le")]
    identity: u64,
    at: Option<i64>,
    model: usize,
    tokens: Tokens,
    fast: bool,
    us_only: bool,
}

impl Index {
    /// Each model call of the period, once. Of its repeats, the largest counts.
    pub fn calls(&self, since: Option<Timestamp>, until: Option<Timestamp>) -> Result<Calls> {
        // An original comes before its forks, so it is the first to claim a call.
        let mut chats = self.connection.prepare_cached(
            "SELECT key, updated FROM chats WHERE updated >= ?1 ORDER BY forked_from IS NOT NULL, begun, id",
        )?;
        let (since, until) = bounds(since, until);
        let mut owners = FxHashMap::default();
        for (rank, chat) in
            chats.query_map([since], |row| Ok((row.get::<_, i64>(0)?, row.get::<_, Time>(1)?)))?.enumerate()
        {
            let (key, updated) = chat?;
            owners.insert(key, Owner { rank, key: ChatKey(key), updated: updated.0 });
        }

        let mut tally = Tally::default();
        let sql = "SELECT chat, packed FROM usage WHERE last_at IS NULL OR last_at >= ?1";
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut rows = statement.query([since])?;
        while let Some(row) = rows.next()? {
            if let Some(owner) = owners.get(&row.get::<_, i64>(0)?) {
                tally.add(owner, postcard::from_bytes(row.get_ref(1)?.as_blob()?).map_err(damage)?);
            }
        }
        tally.found.calls.retain(|call| (since..=until).contains(&call.at.as_millisecond()));
        Ok(tally.found)
    }
}

struct Owner {
    /// Of two chats that hold one call, the one with the lower rank made it.
    rank: usize,
    key: ChatKey,
    updated: Timestamp,
}

#[derive(Default)]
struct Tally {
    found: Calls,
    /// For each call, its position in `found` and its owner's rank.
    seen: FxHashMap<u64, (u32, u32)>,
}

impl Tally {
    fn add(&mut self, owner: &Owner, packed: Packed<'_>) {
        let models: Vec<usize> = packed.models.iter().map(|model| position(&mut self.found.models, model)).collect();
        for PackedCall { identity, at, model, tokens, fast, us_only } in packed.calls {
            let Some(&model) = models.get(model) else { continue };
            let at = at.and_then(|at| Timestamp::from_millisecond(at).ok()).unwrap_or(owner.updated);
            let call = Call { chat: owner.key, at, model, tokens, fast, us_only };
            match self.seen.entry(identity) {
                Entry::Vacant(unseen) => {
                    unseen.insert((self.found.calls.len() as u32, owner.rank as u32));
                    self.found.calls.push(call);
                }
                Entry::Occupied(mut seen) => {
                    let (place, rank) = seen.get_mut();
                    let kept = &mut self.found.calls[*place as usize];
                    let largest = std::cmp::max_by_key(kept.tokens, tokens, Tokens::total);
                    if (owner.rank as u32) < *rank {
                        (*kept, *rank) = (call, owner.rank as u32);
                    }
                    kept.tokens = largest;
                }
            }
        }
    }
}

/// The calls among `events`, and the time of the last unless one has none. `None` if there is no call.
pub fn pack(events: &[Event]) -> Result<Option<(Vec<u8>, Option<i64>)>> {
    let mut packed = Packed { models: Vec::new(), calls: Vec::new() };
    for event in events {
        if let EventKind::Usage(usage) = &event.kind {
            packed.calls.push(PackedCall {
                identity: xxh3_64(usage.call.as_bytes()),
                at: event.at.map(Timestamp::as_millisecond),
                model: position(&mut packed.models, &usage.model),
                tokens: usage.tokens,
                fast: usage.fast,
                us_only: usage.us_only,
            });
        }
    }
    if packed.calls.is_empty() {
        return Ok(None);
    }
    let last_at = packed.calls.iter().try_fold(i64::MIN, |last, call| Some(last.max(call.at?)));
    Ok(Some((postcard::to_stdvec(&packed)?, last_at)))
}

/// Where `model` is in `models`, to which it is added if need be.
fn position<'a, Name: AsRef<str> + From<&'a str>>(models: &mut Vec<Name>, model: &'a str) -> usize {
    models.iter().position(|known| known.as_ref() == model).unwrap_or_else(|| {
        models.push(model.into());
        models.len() - 1
    })
}
