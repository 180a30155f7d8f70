//! Chats that run side by side: their hooks, overlaps and mail, and getting their work back.

mod hook;
mod raise;
mod rules;
mod status;
mod status_line;
mod surroundings;

use std::path::Path;

use jiff::Timestamp;
pub use recall_coordination::views::*;
use recall_coordination::{Coordinator, RECENT};
use recall_core::{ChatId, Error, Result};
use recall_store::database;
use recall_store::live::Live;

pub use self::hook::{hook_failed, silent_hook_reply};
pub use self::raise::RaisedChat;
pub use self::rules::{CoordinationRules, PresetChoice};
pub use self::status_line::{PlanLimit, StatusLine};
use self::surroundings::{Home, Roots};
use crate::Api;

impl Api {
    /// Asks every chat on a file to settle an order. `repo` is a path or a name.
    pub fn resolve(&self, repo: &str, file: &str, now: Timestamp) -> Result<Resolved> {
        self.caught_up(now, |coordinator| coordinator.resolve(repo, file))
    }

    /// Each side's diff of an overlap.
    pub fn overlap_changes(&self, repo: &str, file: &str, now: Timestamp) -> Result<Vec<FileChange>> {
        self.caught_up(now, |coordinator| coordinator.overlap_changes(repo, file))
    }

    /// Queues a message from the chat that was given `token`.
    pub fn message_chat(&self, to: &str, text: &str, token: &str, now: Timestamp) -> Result<Queued> {
        self.coordinate(Roots::InUse, now, |coordinator, _| coordinator.message_chat(to, text, token))
    }

    /// The open work on a file, or on the files in a folder, in any checkout of its repository.
    pub fn open_elsewhere(&self, path: &str, now: Timestamp) -> Result<Vec<OpenWork>> {
        self.caught_up(now, |coordinator| coordinator.open_work(&self.environment.expand(path.trim())))
    }

    /// The diff of one chat alone.
    pub fn changes(&self, chat: &str, now: Timestamp) -> Result<ChatChanges> {
        self.caught_up(now, |coordinator| coordinator.changes(&coordinator.find_chat(chat)?))
    }

    pub fn commit_changes(&self, chat: &str, message: &str, now: Timestamp) -> Result<Vec<ChangesCommitted>> {
        self.caught_up(now, |coordinator| coordinator.commit_changes(&coordinator.find_chat(chat)?, message))
    }

    pub fn undo_changes(&self, chat: &str, now: Timestamp) -> Result<ChangesUndone> {
        self.caught_up(now, |coordinator| coordinator.undo_changes(&coordinator.find_chat(chat)?))
    }

    /// Moves a chat's open lines to a new worktree. With no `chat`, it is the one whose shell runs this process.
    pub fn move_to_worktree(&self, chat: Option<&str>, branch: Option<&str>, now: Timestamp) -> Result<NewWorktree> {
        self.caught_up(now, |coordinator| {
            let calling = || coordinator.calling_chat(&recall_agents::chats::calling_from_shell(&self.environment));
            coordinator.move_to_worktree(&chat.map_or_else(calling, |chat| coordinator.find_chat(chat))?, branch)
        })
    }

    /// Newest first.
    pub fn snapshots(&self, now: Timestamp) -> Result<Vec<Snapshot>> {
        self.caught_up(now, |coordinator| coordinator.snapshots())
    }

    /// The snapshots of the time that `status` covers whose work is still missing from its files.
    pub fn lost_work(&self, since: Option<Timestamp>, now: Timestamp) -> Result<Vec<Snapshot>> {
        let since = since.map_or_else(|| now.checked_sub(RECENT), Ok)?;
        self.coordinate(Roots::InUse, now, |coordinator, _| coordinator.lost_work(since))
    }

    pub fn restore_snapshot(&self, id: i64, options: RestoreOptions, now: Timestamp) -> Result<Restored> {
        self.coordinate(Roots::InUse, now, |coordinator, _| coordinator.restore(id, options))
    }

    /// The chats that wrote the uncommitted lines of a file.
    pub fn line_owners(&self, path: &Path, now: Timestamp) -> Result<Vec<LineOwner>> {
        self.coordinate(Roots::All, now, |coordinator, _| coordinator.line_owners(&self.environment.expand(path)))
    }

    /// Removes every byte of these chats from `live.db`, snapshots included.
    pub(crate) fn erase_from_live(&self, chats: &[ChatId]) -> Result<()> {
        if !self.places.live().exists() {
            return Ok(());
        }
        self.coordinate(Roots::InUse, Timestamp::now(), |coordinator, _| coordinator.erase(chats))
    }

    /// Removes expired mail and snapshots.
    pub(crate) fn tidy_live(&self, now: Timestamp) -> Result<()> {
        self.coordinate(Roots::InUse, now, |coordinator, _| coordinator.tidy())
    }

    fn caught_up<T>(&self, now: Timestamp, work: impl Fn(&Coordinator<'_>) -> Result<T>) -> Result<T> {
        self.coordinate(Roots::All, now, |coordinator, _| coordinator.catch_up().and_then(|()| work(coordinator)))
    }

    /// A wrong line in the config never stops coordination, and a damaged `live.db` is replaced by an empty one.
    fn coordinate<T>(
        &self,
        roots: Roots,
        now: Timestamp,
        work: impl Fn(&Coordinator<'_>, &Home<'_>) -> Result<T>,
    ) -> Result<T> {
        let (rules, home) = (self.config_and_problems().0.coordination, Home::new(self, roots, now));
        let attempt = || {
            let live = Live::open(&self.places)?;
            work(&Coordinator::new(&live, &self.places, &self.environment, &rules, &home, now), &home)
        };
        attempt().or_else(|error: Error| {
            if !database::is_damage(&error) {
                return Err(error);
            }
            tracing::warn!("live.db is corrupt, so coordination starts afresh: {error}");
            Live::discard(&self.places)?;
            attempt()
        })
    }
}
