//! Finds changes that no hook named: those of a formatter, a script, or a chat without hooks.
//!
//! Invariant: git scans the tree while the write lock is free, and never for a harmless command.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use recall_core::{ChatId, Result};
use recall_store::live::Command;

use crate::blame::with_reach;
use crate::checkout::Checkout;
use crate::coordinator::{Coordinator, HOUR, PATIENCE, RECENT};
use crate::disk;

/// Hooks wait while files are looked at, so the lock is given up after this many.
const FILES_AT_ONCE: usize = 25;
/// A command that changed more files than this installed or generated them.
const MOST_SWEPT: usize = 2000;
const SCAN_PATIENCE: Duration = Duration::from_secs(10);
/// What a turn's end gives to each of scanning, waiting for the lock and looking.
const TURN_END_PATIENCE: Duration = Duration::from_millis(250);

impl Coordinator<'_> {
    /// Brings everything up to date for a person's request. It writes nothing if nothing has changed.
    pub fn catch_up(&self) -> Result<()> {
        let stale = [self.stale_files(|_| true)?, self.stale_released_files(|_| true)?].concat();
        let mut paths = stale.into_iter().map(|file| file.path).collect_vec();
        let intended = self.live.intended_files()?.into_iter().map(|(path, _)| path);
        paths.extend(intended.filter(|path| {
            self.live.file(path).ok().flatten().is_none_or(|(file, _)| file.stamp != disk::stamp(path))
        }));
        paths.extend(self.follow_unhooked()?);
        let ended = self.live.unswept_commands()?.into_iter().filter(|command| command.ended.is_some()).collect_vec();
        paths.extend(self.changed_by(&ended, SCAN_PATIENCE).into_iter().flatten().flatten());

        for paths in paths.into_iter().unique().collect_vec().chunks(FILES_AT_ONCE) {
            self.live.write(PATIENCE, || paths.iter().try_for_each(|path| self.look(path).map(drop)))?;
            std::thread::yield_now();
        }
        if !ended.is_empty() {
            self.live.write(PATIENCE, || ended.iter().try_for_each(|command| self.live.mark_swept(command)))?;
        }
        Ok(())
    }

    /// Looks at what the chat's commands changed, before the person's next save hides who did it. What there is no
    /// time for is left to [`Self::catch_up`].
    pub(crate) fn sweep_after_turn(&self, chat: &ChatId) -> Result<()> {
        let Some(chat) = self.live.chat_by_id(chat)? else { return Ok(()) };
        let mut ended = self.live.unswept_commands()?;
        ended.retain(|command| command.chat == chat.key && command.ended.is_some());
        let scans = self.changed_by(&ended, TURN_END_PATIENCE);
        if scans.is_empty() {
            return Ok(());
        }
        let paths = scans.into_iter().collect::<Result<Vec<_>>>()?.concat();
        self.live.write(TURN_END_PATIENCE, || {
            let started = Instant::now();
            for path in &paths {
                if started.elapsed() > TURN_END_PATIENCE {
                    return Ok(());
                }
                self.look(path)?;
            }
            ended.iter().try_for_each(|command| self.live.mark_swept(command))
        })
    }

    /// Stores the chats whose transcripts have moved, and gives the files that they have just edited.
    fn follow_unhooked(&self) -> Result<Vec<PathBuf>> {
        let mut edited = Vec::new();
        for transcript in self.unhooked_transcripts(self.ago(RECENT))? {
            if self.live.is_followed(&transcript.path, transcript.modified)? {
                continue;
            }
            let sighting = self.sight(transcript);
            let chat = self.live.write(PATIENCE, || {
                self.live.mark_followed(&transcript.path, transcript.modified)?;
                sighting.as_ref().map_or(Ok(None), |sighting| self.register(sighting))
            })?;
            if chat.is_some() && transcript.modified > self.ago(HOUR) {
                edited.extend(
                    sighting.into_iter().flat_map(|sighting| sighting.edits.into_keys()).filter(|path| path.exists()),
                );
            }
        }
        Ok(edited)
    }

    /// For each checkout that they could write to, the files that changed while these commands ran.
    fn changed_by(&self, commands: &[Command], patience: Duration) -> Vec<Result<Vec<PathBuf>>> {
        let writers = commands
            .iter()
            .cloned()
            .map(with_reach)
            .filter(|(_, reach)| reach.writes_anything || !reach.renames.is_empty())
            .collect_vec();
        let ran_at =
            |time: i64| writers.iter().any(|(command, _)| command.started < time && Some(time) <= command.ended);
        let checkouts =
            writers.iter().flat_map(|(_, reach)| &reach.folders).filter_map(|folder| self.checkout_around(folder));
        let started = Instant::now();
        let scan = |checkout: Rc<Checkout>| -> Result<Vec<PathBuf>> {
            let dirty = checkout.git(self.environment).dirty(&[], patience.saturating_sub(started.elapsed()))?;
            let paths = dirty.into_iter().map(|file| checkout.root.join(file.name));
            Ok(paths.filter(|path| ran_at(disk::changed_at(path)) && !path.is_symlink()).take(MOST_SWEPT).collect())
        };
        checkouts.unique_by(|checkout| checkout.root.clone()).map(scan).collect()
    }
}
