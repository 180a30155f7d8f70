//! Model calls, packed by chunk.
//!
//! Invariant: repeats are stored and only settled when read, so neither the order of indexing nor forgetting a chat
//! can change who owns a call.

use jiff::Timestamp;
use recall_core::Result;
use recall_core::event::{Event, EventKind, Tokens};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{ChatKey, Index};
use crate::columns::{Time, bounds, damage, rows};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    /// The chat that made the call, and not a fork that repeats it.
    pub chat: ChatKey,
    /// The chat's last moment, where the agent records no times.
    pub at: Timestamp,
    /// Equal for calls to the same model. Models are numbered from 0.
    pub model: usize,
    pub tokens: Tokens,
    pub fast: bool,
    pub us_only: bool,
}

/// The calls of one chunk.
pub struct UsageRow {
    /// The time of the last call, unless one has none.
    pub last_at: Option<i64>,
    pub identities: Vec<u8>,
    pub packed: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct Packed<'a> {
    #[serde(borrow)]
    models: Vec<&'a str>,
    calls: Vec<PackedCall>,
}

#[derive(Serialize, Deserialize)]
struct PackedCall {
    at: Option<i64>,
    model: usize,
    tokens: Tokens,
    fast: bool,
    us_only: bool,
}

impl Index {
    /// Gives `visit` each model call of the period, once, with its model's name. Of its repeats, the largest counts.
    ///
    /// The period's calls are held packed, at about 35 bytes each. Only the few that repeat are held unpacked.
    pub fn each_call(
        &self,
        since: Option<Timestamp>,
        until: Option<Timestamp>,
        visit: &mut dyn FnMut(&Call, &str),
    ) -> Result<()> {
        let _one_moment =
            self.connection.is_autocommit().then(|| self.connection.unchecked_transaction()).transpose()?;
        let (since, until) = bounds(since, until);
        let (owners, chunks) = (self.owners(since)?, self.usage_since(since)?);
        let repeated = repeated_calls(&chunks);
        let mut visit = |call: &Call, names: &[String]| {
            if (since..=until).contains(&call.at.as_millisecond()) {
                visit(call, &names[call.model]);
            }
        };
        let (mut names, mut claims) = (Vec::new(), FxHashMap::<u64, Claim>::default());
        for &(chat, ref row) in &chunks {
            let Some(owner) = owners.get(&chat) else { continue };
            let packed: Packed<'_> = postcard::from_bytes(&row.packed).map_err(damage)?;
            let models: Vec<usize> = packed.models.iter().map(|model| position(&mut names, model)).collect();
            for (identity, PackedCall { at, model, tokens, fast, us_only }) in row.identities().zip(packed.calls) {
                let Some(&model) = models.get(model) else { continue };
                let at = at.and_then(|at| Timestamp::from_millisecond(at).ok()).unwrap_or(owner.updated);
                let call = Call { chat, at, model, tokens, fast, us_only };
                if repeated.contains(&identity) {
                    let claim = Claim { rank: owner.rank, call };
                    claims.entry(identity).and_modify(|earlier| earlier.settle(claim)).or_insert(claim);
                } else {
                    visit(&call, &names);
                }
            }
        }
        claims.values().for_each(|claim| visit(&claim.call, &names));
        Ok(())
    }

    /// The chats of the period that have a reply, and no record of any call.
    pub fn keys_without_usage(&self, since: Option<Timestamp>, until: Option<Timestamp>) -> Result<Vec<ChatKey>> {
        let sql = "SELECT key FROM chats
                   WHERE messages > 1 AND updated >= ?1 AND started <= ?2 AND key NOT IN (SELECT chat FROM usage)";
        rows(&self.connection, sql, bounds(since, until), |row| row.get(0).map(ChatKey))
    }

    fn owners(&self, since: i64) -> Result<FxHashMap<ChatKey, Owner>> {
        // An original comes before its forks, so it is the first to claim a call.
        let mut chats = self.connection.prepare_cached(
            "SELECT key, updated FROM chats WHERE updated >= ?1 ORDER BY forked_from IS NOT NULL, begun, id",
        )?;
        let rows = chats.query_map([since], |row| Ok((ChatKey(row.get(0)?), row.get::<_, Time>(1)?.0)))?;
        let owner = |(rank, row): (usize, rusqlite::Result<(ChatKey, Timestamp)>)| {
            row.map(|(key, updated)| (key, Owner { rank, updated }))
        };
        Ok(rows.enumerate().map(owner).collect::<rusqlite::Result<_>>()?)
    }

    fn usage_since(&self, since: i64) -> Result<Vec<(ChatKey, UsageRow)>> {
        // The inner query has the rows read in the order in which they lie, so each page is read once.
        let sql = "SELECT chat, last_at, identities, packed FROM usage
                   WHERE chunk IN (SELECT chunk FROM usage WHERE last_at IS NULL OR last_at >= ?1)";
        rows(&self.connection, sql, [since], |row| {
            let usage = UsageRow { last_at: row.get(1)?, identities: row.get(2)?, packed: row.get(3)? };
            Ok((ChatKey(row.get(0)?), usage))
        })
    }
}

impl UsageRow {
    fn identities(&self) -> impl Iterator<Item = u64> {
        self.identities.as_chunks().0.iter().copied().map(u64::from_le_bytes)
    }
}

fn repeated_calls(chunks: &[(ChatKey, UsageRow)]) -> FxHashSet<u64> {
    let mut all: Vec<u64> = chunks.iter().flat_map(|(_, row)| row.identities()).collect();
    all.sort_unstable();
    all.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect()
}

struct Owner {
    rank: usize,
    updated: Timestamp,
}

/// One chat's copy of a call that repeats.
#[derive(Clone, Copy)]
struct Claim {
    /// Of two chats that hold one call, the one with the lower rank made it.
    rank: usize,
    call: Call,
}

impl Claim {
    fn settle(&mut self, other: Self) {
        let largest = std::cmp::max_by_key(self.call.tokens, other.call.tokens, Tokens::total);
        if other.rank < self.rank {
            *self = other;
        }
        self.call.tokens = largest;
    }
}

/// The calls among `events`, if there are any.
pub fn pack(events: &[Event]) -> Result<Option<UsageRow>> {
    let (mut packed, mut identities) = (Packed { models: Vec::new(), calls: Vec::new() }, Vec::new());
    for event in events {
        if let EventKind::Usage(usage) = &event.kind {
            identities.extend(xxh3_64(usage.call.as_bytes()).to_le_bytes());
            packed.calls.push(PackedCall {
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
    Ok(Some(UsageRow { last_at, identities, packed: postcard::to_stdvec(&packed)? }))
}

/// Where `model` is in `models`, to which it is added if need be.
fn position<'a, Name: AsRef<str> + From<&'a str>>(models: &mut Vec<Name>, model: &'a str) -> usize {
    models.iter().position(|known| known.as_ref() == model).unwrap_or_else(|| {
        models.push(model.into());
        models.len() - 1
    })
}
