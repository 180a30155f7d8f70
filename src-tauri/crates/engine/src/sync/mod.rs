//! Sync between one person's machines: chats through a bucket or a shared folder, and notes through a git remote.
//!
//! [`remote`] moves bytes, [`vault`] encrypts them, [`layout`] says what they are, and an [`exchange`] decides what to
//! move. No database travels: each machine merges what it receives into its archive, and indexes that.
//!
//! Invariant: a sync can be killed at any moment, and the next one carries on.

mod exchange;
mod layout;
mod machines;
mod notes;
mod policies;
mod receive;
mod remote;
mod send;
mod setup;
mod vault;

use std::fs::File;

use jiff::ZonedDateTime;
use recall_core::config::SyncSettings;
use recall_core::{Context, Error, Result};
use recall_store::archive::Archive;
use recall_store::private;
use serde::Serialize;
use ts_rs::TS;

use self::exchange::{Exchange, Findings};
pub(crate) use self::machines::Origins;
pub use self::machines::{SyncMachine, SyncStatus};
pub use self::remote::Traffic;
pub use self::setup::SyncChoice;
use crate::Api;
use crate::disk::is_locked;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SyncOptions {
    /// Passes over pieces that are damaged or missing, for good.
    pub skip_damaged: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct SyncReport {
    /// The chats that began or grew, without subagents.
    pub sent_chats: u32,
    pub received_chats: u32,
    /// Chats that stay here, because they are private or under a retention limit.
    pub held_chats: u32,
    /// Pieces in the store that were overwritten with blank ones.
    pub erased_pieces: u32,
    pub skipped_pieces: u32,
    pub sent_notes: bool,
    pub received_notes: bool,
    #[serde(flatten)]
    pub traffic: Traffic,
    pub notices: Vec<String>,
    /// What was refused or failed, while the rest went on.
    pub problems: Vec<String>,
}

impl Api {
    /// Sends and receives whatever is new. If another process is syncing, this waits for it first.
    pub fn sync(
        &self,
        options: SyncOptions,
        now: &ZonedDateTime,
        progress: &mut dyn FnMut(&SyncReport),
    ) -> Result<SyncReport> {
        self.sync_with(&self.config()?.sync, options, now, progress)
    }

    fn sync_with(
        &self,
        settings: &SyncSettings,
        options: SyncOptions,
        now: &ZonedDateTime,
        progress: &mut dyn FnMut(&SyncReport),
    ) -> Result<SyncReport> {
        if !settings.is_on() {
            return Err(not_set_up());
        }
        let _lock = self.wait_for_sync()?;
        let (mut report, mut outcome) = (SyncReport::default(), Ok(()));
        if settings.store.is_some() {
            outcome = self.sync_chats(settings, options, now, &mut report, progress);
        }
        if let Some(remote) = &settings.notes
            && let Err(error) = self.sync_notes(remote, now, &mut report)
        {
            report.problems.push(error.context("the notes are not synced").to_string());
        }
        let problem = outcome.as_ref().err().map(ToString::to_string).or_else(|| report.problems.first().cloned());
        let archive = Archive::open(&self.places)?;
        archive.set_sync_problem(problem.as_deref())?;
        archive.commit()?;
        outcome.map(|()| report)
    }

    /// The engine's job. A first sync is long and can be cut off at any moment, so nothing waits for its thread.
    pub(crate) fn start_background_sync(&self, now: &ZonedDateTime) -> Result<()> {
        let (api, now, mut settings) = (self.clone(), now.clone(), self.config()?.sync);
        settings.notes.take_if(|_| self.is_editing_notes());
        if settings.is_on() && !self.is_syncing() {
            std::thread::Builder::new().name("sync".to_owned()).spawn(move || {
                let outcome = api.sync_with(&settings, SyncOptions::default(), &now, &mut |_| {});
                for problem in outcome.map_or_else(|error| vec![error.to_string()], |report| report.problems) {
                    tracing::warn!("sync: {problem}");
                }
            })?;
        }
        Ok(())
    }

    fn sync_chats(
        &self,
        settings: &SyncSettings,
        options: SyncOptions,
        now: &ZonedDateTime,
        report: &mut SyncReport,
        progress: &mut dyn FnMut(&SyncReport),
    ) -> Result<()> {
        let (vault, archive) = (&self.open_vault(settings)?, &Archive::open(&self.places)?);
        let (name, now, state) = (self.machine_name(settings), now.timestamp(), Findings::default());
        Exchange { api: self, vault, archive, options, now, report, progress, name, state }.run()?;
        report.traffic = vault.remote.traffic();
        Ok(())
    }

    fn wait_for_sync(&self) -> Result<File> {
        let file = private::open(&self.places.sync_lock())?;
        file.lock().context("cannot lock sync.lock")?;
        Ok(file)
    }

    fn is_syncing(&self) -> bool {
        is_locked(&self.places.sync_lock())
    }
}

fn not_set_up() -> Error {
    Error::not_found("sync is not set up")
        .hint("run `recall sync setup STORE` on your first machine, and `recall sync join STORE` on the others")
}
