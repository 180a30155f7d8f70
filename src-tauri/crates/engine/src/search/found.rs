//! Turns matching chats into results, with each subagent's hits under the chat that started it.

use recall_core::{Result, text, time};
use recall_store::index::IndexedChat;

use super::{FoundChat, Search, SearchHit};

pub const MOST_HITS: usize = 3;
const MOST_FOLLOWED_UP: usize = 10;

impl Search<'_> {
    /// The chat under which a match in `chat` is listed, unless the search excludes one on the way up.
    pub(super) fn listed_under(&self, chat: &IndexedChat) -> Result<Option<IndexedChat>> {
        let line = self.index.line_to(chat.clone())?;
        let mut excluded = self.asked.exclude.iter().map(|id| id.trim()).filter(|id| !id.is_empty());
        let is_excluded = excluded.any(|id| line.iter().any(|chat| chat.id.starts_with(id)));
        Ok(line.into_iter().next().filter(|_| !is_excluded))
    }

    /// A result with no match in it yet.
    pub(super) fn found(&self, chat: &IndexedChat) -> FoundChat {
        FoundChat {
            chat_id: chat.id.clone(),
            agent: chat.id.agent(),
            title: chat.heading(),
            project: chat.project.clone(),
            branch: chat.branch.clone(),
            machine: self.origins.of(&chat.id),
            updated: time::local(chat.updated, self.request.zone()),
            updated_at: chat.updated.as_second(),
            messages: chat.messages,
            matches: 0,
            snippet: String::new(),
            hits: Vec::new(),
            fate: None,
        }
    }

    /// Says of the best results what has become of their work.
    pub(super) fn follow_up(&self, chats: &mut [FoundChat]) -> Result<()> {
        let (mut best, mut indexed) = (Vec::new(), Vec::new());
        for found in chats.iter_mut().take(MOST_FOLLOWED_UP) {
            if let Some(chat) = self.index.chat_by_id(&found.chat_id)? {
                best.push(found);
                indexed.push(chat);
            }
        }
        for (found, fate) in best.into_iter().zip(self.index.fates(&indexed, &self.request.environment().folder)?) {
            found.fate = fate;
        }
        Ok(())
    }

    /// The result for `top` in `chats`. It is added if it is new and the limit leaves room.
    pub(super) fn entry<'list>(
        &self,
        chats: &'list mut Vec<FoundChat>,
        top: &IndexedChat,
    ) -> Option<&'list mut FoundChat> {
        let place = chats.iter().position(|found| found.chat_id == top.id).unwrap_or(chats.len());
        if place == chats.len() && place < self.asked.limit() {
            chats.push(self.found(top));
        }
        chats.get_mut(place)
    }
}

impl FoundChat {
    /// `shop (main) · 2026-12-25 14:30 · 12 messages`
    pub fn details(&self) -> String {
        let branch = self.branch.as_ref().map(|branch| format!(" ({branch})")).unwrap_or_default();
        let place = self.project.as_ref().map(|project| format!("{project}{branch} · ")).unwrap_or_default();
        let machine = self.machine.as_ref().map(|machine| format!("on {machine} · ")).unwrap_or_default();
        text::one_line(&format!(
            "{place}{machine}{} · {}",
            self.updated,
            text::count(self.messages as usize, "message")
        ))
    }

    /// Takes hits until it has enough, and never one that would read the same as another.
    pub(super) fn add(&mut self, matches: usize, hits: impl IntoIterator<Item = SearchHit>) {
        self.matches += matches;
        for hit in hits {
            if self.hits.len() < MOST_HITS && !self.hits.iter().any(|other| other.snippet == hit.snippet) {
                self.hits.push(hit);
            }
        }
        if let Some(best) = self.hits.first() {
            self.snippet.clone_from(&best.snippet);
        }
    }
}
