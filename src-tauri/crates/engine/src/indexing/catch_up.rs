//! What a reader does to have an up-to-date index when no engine runs.
//!
//! Invariant: as a rule it looks only at the transcripts that hooks have queued, and takes no lock.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use recall_core::{ErrorKind, Result};
use recall_store::archive::Archive;
use recall_store::database;
use recall_store::index::Index;
use recall_store::live::Live;

use super::{IndexProgress, IndexingLock, Scope, carry_on, scan, stores};
use crate::Api;

/// Agents without hooks tell nobody of their chats, so a reader scans if nobody has for this long.
const LONGEST_WITHOUT_SCAN: SignedDuration = SignedDuration::from_mins(5);

/// How long a reader waits for another process's run before it answers from what is there.
const READER_PATIENCE: Duration = Duration::from_secs(1);

/// An agent writes its transcript a little after its hook has run, so an entry is looked at for this long at least.
const LINGERING: SignedDuration = SignedDuration::from_mins(1);

impl Api {
    /// Call before reading chats. It costs next to nothing unless a hook has queued a transcript, a run was cut short,
    /// there is no index yet, or nobody has scanned for some minutes.
    pub fn catch_up(&self) -> Result<()> {
        self.catch_up_with(|_| {})
    }

    pub fn catch_up_with(&self, mut progress: impl FnMut(IndexProgress)) -> Result<()> {
        self.refresh(false, Timestamp::now(), &mut progress)
    }

    /// Whether there is an index that this release can read. If not, [`Self::catch_up`] takes a while.
    pub fn has_index(&self) -> bool {
        self.current_index().is_some()
    }

    /// The index as it is, if this release can read it. Nothing is caught up or mended, so a hook can afford it.
    pub(crate) fn current_index(&self) -> Option<Index> {
        stores::current_index(&self.places)
    }

    /// As [`Self::catch_up`], but it always scans every root.
    pub(crate) fn scan_briefly(&self, now: Timestamp) -> Result<()> {
        self.refresh(true, now, &mut |_| {})
    }

    fn refresh(&self, always_scan: bool, now: Timestamp, progress: &mut impl FnMut(IndexProgress)) -> Result<()> {
        let mut attempt = || -> Result<()> {
            let scope = match always_scan || self.needs_scan(now)? {
                true => Some(Scope::Everything { retry: false }),
                false => self.scope_of_changes(Vec::new(), now)?,
            };
            // There is no use in waiting a moment for a run that has posted its progress.
            if let Some(scope) = scope.filter(|_| self.index_progress().is_none())
                && let Some(lock) = IndexingLock::within(&self.places, READER_PATIENCE)?
            {
                self.run(&lock, &scope, now, &mut carry_on(progress))?;
            }
            Ok(())
        };
        match attempt() {
            // On a full disk, say, what is indexed already can still be read.
            Err(error) if error.kind != ErrorKind::Refused && self.has_index() => {
                tracing::warn!("cannot catch up: {error}");
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// Reads the index. If it turns out to be damaged, it is set aside and built again, and `read` gets another go.
    pub fn read_index<T>(&self, mut read: impl FnMut(&Index) -> Result<T>) -> Result<T> {
        match Index::open(&self.places).and_then(|index| read(&index)) {
            Err(error) if database::is_damage(&error) => {
                let lock = IndexingLock::wait(&self.places)?;
                stores::set_index_aside(&self.places, &lock, &error)?;
                self.run(&lock, &Scope::Paths(Vec::new()), Timestamp::now(), &mut |_| ControlFlow::Continue(()))?;
                read(&Index::open(&self.places)?)
            }
            outcome => outcome,
        }
    }

    fn needs_scan(&self, now: Timestamp) -> Result<bool> {
        let Some(archive) = Archive::read_only(&self.places)? else { return Ok(true) };
        let is_recent = |scan: Timestamp| now.duration_since(scan).abs() < LONGEST_WITHOUT_SCAN;
        Ok(!archive.scans()?.into_values().max().is_some_and(is_recent)
            // Whoever has no chat yet is about to try their first.
            || archive.extent()?.0 == 0
            || !archive.unfinished_erasures()?.is_empty()
            || !self.has_index()
            || (IndexingLock::is_unfinished(&self.places) && !self.is_indexing()))
    }

    /// The run that `paths` and the queued transcripts call for, if any of them changed.
    pub(crate) fn scope_of_changes(&self, mut paths: Vec<PathBuf>, now: Timestamp) -> Result<Option<Scope>> {
        // Trouble with live.db costs no chat, since a scan finds whatever the queue would have named.
        let live = Live::existing(&self.places).unwrap_or_default();
        let mut queued = live.as_ref().and_then(|live| live.moved_transcripts().ok()).unwrap_or_default();
        paths.extend(queued.iter().map(|moved| moved.path.clone()));
        let changed = scan::changed_among(self, paths)?;

        // An entry leaves only once its file is found to be read, so a run that is killed loses none.
        queued.retain(|moved| now.duration_since(moved.at) > LINGERING && !changed.contains(&moved.path));
        if let Some(live) = live.filter(|_| !queued.is_empty()) {
            // If a hook is writing just now, the entries wait for the next reader.
            let _ = live.write(Duration::ZERO, || live.remove_moved(&queued));
        }
        Ok((!changed.is_empty()).then_some(Scope::Paths(changed)))
    }
}
