//! Digests: recap cards, titles, handoffs and exploration reports.
//!
//! Invariants: a digest is made from [`cleared`] events, is screened again when it is served, and goes with its chat,
//! also from the files outside the stores.

mod explorations;
mod handed;
mod handoffs;
mod index_file;
mod moments;
mod recaps;
mod replay;
mod saved;
mod written;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use recall_coordination::git::Git;
use recall_core::digest::Digest;
use recall_core::event::{Event, EventKind, Outcome};
use recall_core::{ChatId, Error, Result};
use recall_store::archive::Archive;
use recall_store::index::{ChatFilter, IndexedChat};

pub use self::explorations::{ExplorationSummary, ExplorationsKept};
pub use self::handed::Handed;
pub use self::handoffs::HandoffView;
pub use self::moments::Occasion;
pub use self::recaps::{Recap, RecapsMade, Renamed, UnfinishedChat};
pub use self::replay::ExplorationReplay;
pub use self::saved::{SavedFile, SavedRecaps, SavedText};
pub use self::written::CardsWritten;
use crate::Api;
use crate::privacy::Screen;

pub use recall_memory::digest::markdown::parts as card_parts;

/// How far back in a checkout's own record of HEAD a commit is looked for.
const REFLOG_ENTRIES: &str = "--max-count=2000";

impl Api {
    /// The chat that `typed` names. With none it is the one whose shell runs this process, or else this folder's latest.
    pub fn chat_or_current(&self, typed: Option<&str>) -> Result<IndexedChat> {
        if let Some(typed) = typed {
            return self.find_chat(typed);
        }
        if let Some(chat) = self.calling_chat()? {
            return Ok(chat);
        }
        let folder = self.environment.folder.display().to_string();
        let filter = ChatFilter { project: Some(folder), limit: Some(1), ..ChatFilter::default() };
        self.read_index(|index| index.chats(&filter))?.pop().ok_or_else(|| {
            Error::not_found("no chat has worked in this folder").hint("name one by its id, from `recall recent`")
        })
    }

    /// Of nested agents, the one that moved last is calling.
    fn calling_chat(&self) -> Result<Option<IndexedChat>> {
        let calling = self.chats_calling_from_shell();
        if calling.is_empty() {
            self.catch_up()?
        } else {
            self.scan_briefly(Timestamp::now())?
        }
        let known =
            self.read_index(|index| calling.iter().map(|id| index.chat_by_id(id)).collect::<Result<Vec<_>>>())?;
        Ok(known.into_iter().flatten().max_by_key(|chat| chat.updated))
    }

    /// Removes what the files outside the stores say about these chats. The archive must still know them.
    pub(crate) fn erase_digests(&self, archive: &Archive, chats: &[ChatId]) -> Result<()> {
        self.erase_from_index_file(chats)?;
        let mut folders = std::collections::BTreeSet::new();
        for chat in chats {
            let folder = archive.chat(chat)?.and_then(|(_, archived)| archived.folder).map(PathBuf::from);
            folders.extend(folder.iter().flat_map(|folder| folder.ancestors()).map(Path::to_owned));
        }
        for folder in folders {
            // A project that cannot be written to must not keep the chat in Recall's own stores.
            if let Err(error) = saved::erase(&folder, chats) {
                tracing::warn!("a forgotten chat may still be in a saved recap: {error}");
            }
        }
        Ok(())
    }

    fn cleared_events(&self, chat: &IndexedChat, screen: &Screen) -> Result<Vec<Event>> {
        Ok(cleared(&chat.id, self.read_index(|index| index.events(chat.key))?, screen))
    }

    /// What was checked out in the chat's folder when it last moved.
    fn commit_seen_by(&self, chat: &IndexedChat) -> Option<String> {
        let folder = chat.folder.as_deref().map(Path::new).filter(|folder| folder.is_absolute() && folder.is_dir())?;
        let (git, at) = (Git::new(folder, &self.environment), chat.updated.as_second());
        let moves = git.read_line(&["log", "--walk-reflogs", REFLOG_ENTRIES, "--date=unix", "--format=%H %gd"]).ok()?;
        let before = |line: &str| {
            let (sha, moved) = line.split_once(" HEAD@{")?;
            (moved.trim_end_matches('}').parse::<i64>().ok()? <= at).then(|| sha.to_owned())
        };
        let by_date = || git.read_line(&["rev-list", "-1", "--first-parent", &format!("--min-age={at}"), "HEAD"]).ok();
        moves.lines().find_map(before).or_else(by_date).filter(|sha| !sha.is_empty())
    }
}

/// Events with nothing held in them. Diffs and the output of calls that went well are dropped, since no digest reads them.
fn cleared(chat: &ChatId, mut events: Vec<Event>, screen: &Screen) -> Vec<Event> {
    for event in &mut events {
        match &mut event.kind {
            EventKind::Edit(edit) => edit.hunks.clear(),
            EventKind::Tool(call) if !matches!(call.outcome, Outcome::Failed { .. }) => call.output.clear(),
            _ => {}
        }
    }
    screen.withhold(chat, &mut events);
    events
}

/// Whether a stored digest has text that today's detection holds. It may come from another machine or release.
fn is_held(digest: &mut Digest, screen: &Screen) -> bool {
    let chat = digest.chat.clone();
    digest.texts_mut().into_iter().any(|text| screen.reason(&chat, text).is_some())
}
