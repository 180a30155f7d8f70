//! The stored chats, as they come through a [`Door`].
//!
//! Invariant: a chat that is denied is not there, and one that is screened has stand-ins for its held passages.

mod family;
mod find;
mod origins;
mod work;

use std::cell::RefCell;
use std::ops::{Deref, Range};

use recall_agents::transcript::reader;
use recall_coordination::links::{Writing, writings};
use recall_core::access::{Access, Purpose};
use recall_core::digest::Card;
use recall_core::event::{Event, EventKind, Outcome};
use recall_core::{ChatId, Error, Result};
use recall_key::MasterKey;
use recall_store::database::is_damage;
use recall_store::index::{ChatFilter, ChatKey, Chunk, ChunkKey, Index, IndexedChat, Labels, StoredLessons};
use rustc_hash::FxHashMap;

pub use self::family::{DEEPEST_SUBAGENT, Family};
pub use self::find::find;
pub use self::origins::{Origins, origins};
use crate::{Door, Request, indexing};

/// It derefs to the index for whatever holds no text, such as keys, usage and commits.
pub struct Chats<'a> {
    pub door: Door<'a>,
    index: Source<'a>,
    /// For each chat whose text was asked for, its id and whether it is screened. `None` if it is denied.
    judged: RefCell<FxHashMap<ChatKey, Option<(ChatId, bool)>>>,
    last_chunk: RefCell<Option<Chunk>>,
}

enum Source<'a> {
    File(Index),
    Draft(&'a Index),
}

/// Reads the chats for whoever asks. See [`Chats::read`].
pub fn read_chats<T>(request: &Request, read: impl FnMut(&Chats<'_>) -> Result<T>) -> Result<T> {
    Chats::read(Door::to_asker(request, Purpose::Answer)?, read)
}

impl<'a> Chats<'a> {
    /// The index as it is. Nothing is caught up or mended.
    pub fn open(door: Door<'a>) -> Result<Self> {
        let index = match door.request.draft_index().get() {
            Some((draft, _)) => Source::Draft(draft),
            None => Source::File(Index::open(door.request.places())?),
        };
        Ok(Self { door, index, judged: RefCell::default(), last_chunk: RefCell::default() })
    }

    /// The same, if there is an index that this release can read. A hook can afford it.
    pub fn if_indexed(door: Door<'a>) -> Option<Self> {
        let index = Source::File(indexing::readable_index(door.request)?);
        Some(Self { door, index, judged: RefCell::default(), last_chunk: RefCell::default() })
    }

    /// If the index turns out to be damaged, it is set aside and built again, and `read` gets another go.
    pub fn read<T>(door: Door<'a>, mut read: impl FnMut(&Self) -> Result<T>) -> Result<T> {
        indexing::mending(door.request, || read(&Self::open(door.clone())?))
    }

    pub fn chat(&self, key: ChatKey) -> Result<Option<IndexedChat>> {
        Ok(self.pass(self.deref().chat(MasterKey, key)?)?.pop())
    }

    pub fn chat_by_id(&self, id: &ChatId) -> Result<Option<IndexedChat>> {
        Ok(self.pass(self.deref().chat_by_id(MasterKey, id)?)?.pop())
    }

    /// Newest first.
    pub fn chats(&self, filter: &ChatFilter) -> Result<Vec<IndexedChat>> {
        self.pass(self.deref().chats(MasterKey, filter)?)
    }

    /// The chats that `typed` may mean: the one with that very id, or else all whose id starts with it.
    pub fn chats_called(&self, typed: &str) -> Result<Vec<IndexedChat>> {
        let mut chats = self.pass(self.deref().chats_starting_with(MasterKey, typed)?)?;
        let is_exact = |chat: &IndexedChat| chat.id.native() == typed || chat.id.to_string() == typed;
        if chats.iter().any(is_exact) {
            chats.retain(is_exact);
        }
        Ok(chats)
    }

    pub fn subagents(&self, parent: &ChatId) -> Result<Vec<IndexedChat>> {
        self.pass(self.deref().subagents(MasterKey, parent)?)
    }

    /// The chat that the person ran, and then each subagent on the way down to `chat`.
    pub fn line_to(&self, chat: IndexedChat) -> Result<Vec<IndexedChat>> {
        let mut line = vec![chat];
        while let Some(parent) = line[0].parent.as_ref().filter(|_| line.len() < DEEPEST_SUBAGENT)
            && let Some(parent) = self.chat_by_id(parent)?
        {
            line.insert(0, parent);
        }
        Ok(line)
    }

    pub fn typed_subagents(&self) -> Result<Vec<IndexedChat>> {
        self.pass(self.deref().typed_subagents(MasterKey)?)
    }

    pub fn chats_without_cards(&self) -> Result<Vec<IndexedChat>> {
        self.pass(self.deref().chats_without_cards(MasterKey)?)
    }

    /// The keys of the chats that started where this door is closed, as far as their folders tell.
    pub fn keys_of_other_contexts(&self, folder: &std::path::Path) -> Result<Vec<ChatKey>> {
        let (own, mut folders) = (self.door.reach_of(Some(folder)), self.starting_folders()?);
        folders.retain(|(_, folder)| self.door.reach_of(folder.as_deref().map(AsRef::as_ref)) != own);
        Ok(folders.into_iter().map(|(key, _)| key).collect())
    }

    /// Every event of a chat. The output of a tool call is there only if the call went wrong.
    pub fn events(&self, chat: ChatKey) -> Result<Vec<Event>> {
        Ok(self.pass_events(chat, self.deref().events(MasterKey, chat)?)?.collect())
    }

    /// The same [`without_bulk`], which is all that a digest reads.
    pub fn events_in_short(&self, chat: ChatKey) -> Result<Vec<Event>> {
        let mut events = self.deref().events(MasterKey, chat)?;
        events.iter_mut().for_each(without_bulk);
        Ok(self.pass_events(chat, events)?.collect())
    }

    /// Every event of a chat with the output of all its tool calls, decoded from the archive.
    pub fn full_events(&self, chat: &IndexedChat) -> Result<Vec<Event>> {
        let Some(archive) = self.door.request.archive()? else { return Ok(Vec::new()) };
        let (mut decoder, mut events) = (reader(chat.id.agent()).decoder(&chat.id, None)?, Vec::new());
        for chunk in archive.chunks(chat.key, 0)? {
            let records = archive.records(MasterKey, chunk.number).map_err(|error| match is_damage(&error) {
                true => Error::failed(format!("part of {} is damaged in the archive", chat.id))
                    .hint("`recall index --rebuild` reads it again if the agent still has the file"),
                false => error,
            })?;
            records.iter().for_each(|(_, json)| decoder.decode(json, &mut events));
        }
        if let Source::Draft(draft) = self.index {
            events.extend(draft.events(MasterKey, chat.key)?.into_iter().skip(events.len()));
        }
        Ok(self.pass_events(chat.key, events)?.collect())
    }

    /// The events of a chunk from `seq` on. Each is screened only when it is asked for.
    pub fn events_in(&self, chunk: ChunkKey, seq: u32) -> Result<impl DoubleEndedIterator<Item = Event>> {
        let (chat, events) = match self.deref().chunk(MasterKey, chunk)? {
            Some(it) => (it.chat, it.events.into_iter().skip(seq.saturating_sub(it.first_seq) as usize).collect()),
            None => (ChatKey(0), Vec::new()),
        };
        self.pass_events(chat, events)
    }

    /// One event of a chunk. Unpacking is most of the work, so the last chunk is kept for the next call.
    pub fn event_at(&self, key: ChunkKey, seq: u32) -> Result<Option<Event>> {
        let mut last = self.last_chunk.borrow_mut();
        if last.as_ref().is_none_or(|chunk| chunk.key != key) {
            *last = self.deref().chunk(MasterKey, key)?;
        }
        let Some(chunk) = &*last else { return Ok(None) };
        let event = chunk.events.get(seq.saturating_sub(chunk.first_seq) as usize);
        Ok(self.pass_events(chunk.chat, Vec::from_iter(event.cloned()))?.next())
    }

    /// The wanted events among `seqs`, each with its `seq`. No more than a chunk of the others is in memory at once.
    pub fn events_among(
        &self,
        chat: ChatKey,
        seqs: Range<u32>,
        is_wanted: impl Fn(&Event) -> bool,
    ) -> Result<Vec<(u32, Event)>> {
        let mut wanted = Vec::new();
        for key in self.chunks_from(chat, seqs.start)? {
            let chunk = self.deref().chunk(MasterKey, key)?;
            let numbered = chunk.into_iter().flat_map(|chunk| (chunk.first_seq..).zip(chunk.events));
            wanted.extend(numbered.filter(|(seq, event)| seqs.contains(seq) && is_wanted(event)));
        }
        let (seqs, events): (Vec<_>, _) = wanted.into_iter().unzip();
        Ok(seqs.into_iter().zip(self.pass_events(chat, events)?).collect())
    }

    /// The chunks that a read-only data folder kept from the full text, each with its chat and its first `seq`.
    pub fn unsearchable_chunks(&self) -> Result<Vec<(ChunkKey, ChatKey, u32)>> {
        let Some((draft, last)) = self.door.request.draft_index().get() else { return Ok(Vec::new()) };
        let chunks = draft.chunks_after(*last)?.into_iter().filter_map(|key| draft.chunk(MasterKey, key).transpose());
        chunks.map(|chunk| chunk.map(|chunk| (chunk.key, chunk.chat, chunk.first_seq))).collect()
    }

    /// The fingerprints of what a chat's edits wrote. They hold no text, and are the same for everyone.
    pub fn writings(&self, chat: &IndexedChat) -> Result<Vec<Writing>> {
        Ok(writings(&self.deref().events(MasterKey, chat.key)?, chat.started))
    }

    /// The person's title for a chat and what a model wrote about it, without what is held.
    pub fn labels(&self, chat: ChatKey) -> Result<Labels> {
        let Labels { name, headline, prose } = self.deref().labels(MasterKey, chat)?.unwrap_or_default();
        let [name, headline, prose] = [name, headline, prose].map(|text| self.pass_text(chat, text));
        Ok(Labels { name: name?, headline: headline?, prose: prose? })
    }

    /// The title that its agent gave it, unless that is held.
    pub fn own_title(&self, chat: ChatKey) -> Result<Option<String>> {
        self.pass_text(chat, self.deref().own_title(MasterKey, chat)?)
    }

    /// The card that was made of the chat as it is now, from screened events.
    pub fn extracted_card(&self, chat: &IndexedChat) -> Result<Option<Card>> {
        let is_denied = self.door.access(&self.door.origin_of_indexed(chat)?).is_denied();
        Ok(self.deref().extracted_card(MasterKey, chat.key, chat.events)?.filter(|_| !is_denied))
    }

    /// What the person's own prompts were found to teach.
    pub fn lessons(&self, chat: &IndexedChat) -> Result<Option<StoredLessons>> {
        let is_denied = self.door.access(&self.door.origin_of_indexed(chat)?).is_denied();
        Ok(self.deref().lessons(MasterKey, chat.key)?.filter(|_| !is_denied))
    }

    fn pass(&self, chats: impl IntoIterator<Item = IndexedChat>) -> Result<Vec<IndexedChat>> {
        let mut passed = Vec::new();
        for mut chat in chats {
            match self.door.access(&self.door.origin_of_indexed(&chat)?) {
                Access::Denied(_) => continue,
                Access::Whole => {}
                Access::Screened => {
                    let brief = chat.first_prompt.as_mut().filter(|_| chat.parent.is_some());
                    chat.title.iter_mut().chain(brief).for_each(|text| self.door.screen(&chat.id, text));
                }
            }
            passed.push(chat);
        }
        Ok(passed)
    }

    fn pass_events(&self, chat: ChatKey, events: Vec<Event>) -> Result<impl DoubleEndedIterator<Item = Event>> {
        let judged = self.judge(chat)?;
        Ok(events.into_iter().filter_map(move |mut event| {
            if let (id, true) = judged.as_ref()? {
                self.door.policies().withhold(id, &mut event);
            }
            Some(event)
        }))
    }

    fn pass_text(&self, chat: ChatKey, text: Option<String>) -> Result<Option<String>> {
        let Some((id, is_screened)) = self.judge(chat)? else { return Ok(None) };
        Ok(text.filter(|text| !is_screened || self.door.policies().stand_in_for(&id, text).is_none()))
    }

    fn judge(&self, key: ChatKey) -> Result<Option<(ChatId, bool)>> {
        if let Some(judged) = self.judged.borrow().get(&key) {
            return Ok(judged.clone());
        }
        let Some(chat) = self.deref().chat(MasterKey, key)? else { return Ok(None) };
        let access = self.door.access(&self.door.origin_of_indexed(&chat)?);
        let judged = (!access.is_denied()).then_some((chat.id, access == Access::Screened));
        self.judged.borrow_mut().insert(key, judged.clone());
        Ok(judged)
    }
}

/// Drops an event's diff, and the output of a call that did not fail.
pub fn without_bulk(event: &mut Event) {
    match &mut event.kind {
        EventKind::Edit(edit) => edit.hunks.clear(),
        EventKind::Tool(call) if !matches!(call.outcome, Outcome::Failed { .. }) => call.output.clear(),
        _ => {}
    }
}

impl Deref for Chats<'_> {
    type Target = Index;

    fn deref(&self) -> &Index {
        match &self.index {
            Source::File(index) => index,
            Source::Draft(index) => index,
        }
    }
}
