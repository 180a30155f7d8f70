//! Held text: passages that look planted, which stay in the archive but reach no agent and no model.
//!
//! Invariant: a passage is judged when it is served and not when it is stored, so better detection reaches old chats.
//! What the person typed is never held.

use std::collections::HashSet;
use std::num::NonZero;

use jiff::{Timestamp, ZonedDateTime};
use recall_core::event::{Event, EventKind, Hunk, Speaker};
use recall_core::held::{Reason, inspect};
use recall_core::policy::{Effect, Policy, Selector};
use recall_core::{ChatId, Error, Result, text};
use recall_store::archive::{Archive, PolicyKind};
use recall_store::index::{ChatFilter, IndexedChat};
use serde::Serialize;
use ts_rs::TS;
use xxhash_rust::xxh3::xxh3_64;

use crate::chats::ChatQuery;
use crate::{Api, threads};

/// Stands between chats and agents. It knows which passages the person has released.
pub(crate) struct Screen {
    released: HashSet<(ChatId, String)>,
}

/// A held part of an event.
pub(crate) struct Passage {
    /// The same for the same text.
    id: String,
    pub reason: Reason,
    text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct HeldPassage {
    pub chat_id: ChatId,
    pub title: String,
    /// With the chat's id, this names the passage.
    pub seq: u32,
    pub reason: Reason,
    /// Characters that cannot be seen are written out, as in `<U+200B>`.
    pub text: String,
}

impl Screen {
    /// Replaces each held passage with a note that it is held. Call it on whatever goes to an agent or a model.
    pub fn withhold(&self, chat: &ChatId, events: &mut [Event]) {
        for event in events {
            each_text(event, |text| self.stand_in_for(chat, text));
        }
    }

    /// The same for what a chat is listed by.
    pub fn withhold_heading(&self, chat: &mut IndexedChat) {
        let brief = chat.first_prompt.as_mut().filter(|_| chat.parent.is_some());
        for text in chat.title.iter_mut().chain(brief) {
            if let Some(stand_in) = self.stand_in_for(&chat.id, text) {
                *text = stand_in;
            }
        }
    }

    /// [`IndexedChat::heading`], or the note that it is held.
    pub fn heading(&self, chat: &IndexedChat) -> String {
        let mut chat = chat.clone();
        self.withhold_heading(&mut chat);
        chat.heading()
    }

    /// Why a text of `chat` that the person did not type is held, if it is.
    pub fn reason(&self, chat: &ChatId, text: &str) -> Option<Reason> {
        inspect(text).filter(|_| !self.released.contains(&(chat.clone(), passage_id(text))))
    }

    /// The note that takes the place of such a text, if it is held.
    pub fn stand_in_for(&self, chat: &ChatId, text: &str) -> Option<String> {
        self.reason(chat, text).map(stand_in)
    }

    /// The held parts of an event, which is left as it is.
    pub(crate) fn passages(&self, chat: &ChatId, event: &mut Event) -> Vec<Passage> {
        let mut passages = Vec::new();
        each_text(event, |text| {
            passages.push(Passage { reason: self.reason(chat, text)?, id: passage_id(text), text: text.to_owned() });
            None
        });
        passages
    }
}

impl Api {
    pub(crate) fn screen(&self) -> Result<Screen> {
        let released = self.policies(PolicyKind::Released)?.into_iter().filter_map(|policy| match policy {
            Policy { selector: Selector::Chat(chat), effect: Effect::Released { passage }, .. } => {
                Some((chat, passage))
            }
            _ => None,
        });
        Ok(Screen { released: released.collect() })
    }

    /// The screen, if an agent's shell runs this process.
    pub(crate) fn screen_for_caller(&self) -> Result<Option<Screen>> {
        self.is_called_by_agent().then(|| self.screen()).transpose()
    }

    /// Withholds what these chats are listed by, where that is held and an agent's shell runs this process.
    pub(crate) fn screen_headings(&self, chats: &mut [IndexedChat]) -> Result<()> {
        if let Some(screen) = self.screen_for_caller()? {
            chats.iter_mut().for_each(|chat| screen.withhold_heading(chat));
        }
        Ok(())
    }

    /// Whether this process runs in an agent's shell, so that what it prints reaches a model.
    pub fn is_called_by_agent(&self) -> bool {
        !self.chats_calling_from_shell().is_empty()
    }

    /// Several if agents are nested.
    pub fn chats_calling_from_shell(&self) -> Vec<ChatId> {
        recall_agents::chats::calling_from_shell(&self.environment)
    }

    /// The held passages of the chats that `query` selects, newest chat first. It decodes each of them in full.
    pub fn held_passages(&self, query: &ChatQuery, now: &ZonedDateTime) -> Result<Vec<HeldPassage>> {
        self.refuse_agents()?;
        let filter = ChatFilter { subagents: true, ..self.chat_filter(query, now)? };
        self.catch_up()?;
        let (chats, screen) = (self.read_index(|index| index.chats(&filter))?, self.screen()?);
        let share = chats.len().div_ceil(std::thread::available_parallelism().map_or(1, NonZero::get)).max(1);
        let inspect_all =
            |chats: &[IndexedChat]| chats.iter().map(|chat| self.held_in(&screen, chat)).collect::<Result<Vec<_>>>();
        std::thread::scope(|scope| {
            let threads: Vec<_> = chats.chunks(share).map(|chats| scope.spawn(|| inspect_all(chats))).collect();
            let mut held = Vec::new();
            for thread in threads {
                held.extend(threads::join(thread)?.concat());
            }
            Ok(held)
        })
    }

    /// Lets the held passage at `seq` reach agents, or with no `seq` all of the chat's. Gives how many there were.
    pub fn release_held(&self, typed: &str, seq: Option<u32>, now: Timestamp) -> Result<u32> {
        self.refuse_agents()?;
        let (chat, screen) = (self.find_chat(typed)?, self.screen()?);
        let mut ids = HashSet::new();
        for (_, mut event) in (0..).zip(self.full_events(&chat)?).filter(|(at, _)| seq.is_none_or(|seq| seq == *at)) {
            ids.extend(screen.passages(&chat.id, &mut event).into_iter().map(|passage| passage.id));
        }
        if ids.is_empty() {
            let place = seq.map(|seq| format!(" at {seq}")).unwrap_or_default();
            return Err(Error::not_found(format!("nothing is held in {}{place}", chat.id))
                .hint("`recall memory held` lists what is"));
        }
        let (archive, released) = (Archive::open(&self.places)?, ids.len() as u32);
        for passage in ids {
            let (selector, effect) = (Selector::Chat(chat.id.clone()), Effect::Released { passage });
            archive.add_policy(&Policy { selector, effect, since: now, until: None })?;
        }
        archive.commit_durably().map(|()| released)
    }

    fn held_in(&self, screen: &Screen, chat: &IndexedChat) -> Result<Vec<HeldPassage>> {
        let mut held = Vec::new();
        for (seq, mut event) in (0..).zip(self.full_events(chat)?) {
            held.extend(screen.passages(&chat.id, &mut event).into_iter().map(|Passage { reason, text, .. }| {
                HeldPassage { chat_id: chat.id.clone(), title: chat.heading(), seq, reason, text: revealed(&text) }
            }));
        }
        Ok(held)
    }

    pub(crate) fn refuse_agents(&self) -> Result<()> {
        if self.is_called_by_agent() {
            return Err(Error::refused("held text is not for agents to read or release")
                .hint("run this in a terminal of your own"));
        }
        Ok(())
    }
}

/// Shows `judge` each text of an event that the person did not type, and puts what it answers in that text's place.
fn each_text(event: &mut Event, mut judge: impl FnMut(&str) -> Option<String>) {
    let texts = match &mut event.kind {
        EventKind::Said(said) if said.by != Speaker::Person => vec![&mut said.text],
        EventKind::Tool(call) => vec![&mut call.subject, &mut call.output],
        EventKind::Edit(edit) => {
            for lines in edit.hunks.iter_mut().flat_map(|Hunk { removed, added, .. }| [removed, added]) {
                if let Some(replacement) = judge(&lines.join("\n")) {
                    *lines = vec![replacement];
                }
            }
            vec![&mut edit.path]
        }
        _ => Vec::new(),
    };
    for text in texts {
        if let Some(replacement) = judge(text) {
            *text = replacement;
        }
    }
}

fn stand_in(reason: Reason) -> String {
    format!("[held back until the person releases it: {reason}]")
}

fn passage_id(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}

fn revealed(passage: &str) -> String {
    let reveal = |character: char| match unicode_width::UnicodeWidthChar::width(character) {
        Some(0) => format!("<U+{:04X}>", u32::from(character)),
        _ => character.to_string(),
    };
    text::printable(&passage.chars().map(reveal).collect::<String>()).into_owned()
}
