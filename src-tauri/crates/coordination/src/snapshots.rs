//! Keeps files before a chat's open lines in them are destroyed, and merges them back.
//!
//! Invariant: a restore never replaces newer work unless it is forced, and then keeps that work in a snapshot too.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::Timestamp;
use recall_core::config::{Rule, Situation};
use recall_core::{Error, Result};
use recall_store::live::{KeptFile, KnownChat, LetterKind, LiveKey, Standing, StoredSnapshot, TrackedFile};

use crate::blame::Doer;
use crate::coordinator::{Coordinator, HOUR, PATIENCE, WEEK};
use crate::ledger::{Author, Loss};
use crate::lines::{self, Text};
use crate::merge::{OnConflict, merge};
use crate::ownership::Seen;
use crate::views::{RestoreOptions, RestoreOutcome, Restored, RestoredFile, Snapshot};
use crate::{disk, notes};

const LARGEST_SNAPSHOT: usize = 32 << 20;
/// For all snapshots together, compressed. The oldest make way.
const ROOM: i64 = 256 << 20;
/// A formatter can change hundreds of files, and a chat hears of only this many.
const MOST_REPORTS: usize = 6;
/// Each is unpacked and merged to learn whether its work is still missing.
const MOST_COMPARED: usize = 20;

/// What has been kept and said so far about the harm that one chat's command did.
#[derive(Default)]
pub(crate) struct Damage {
    snapshot: Option<i64>,
    /// How many files each owner has heard of.
    told: BTreeMap<LiveKey, usize>,
}

impl Coordinator<'_> {
    /// Newest first.
    pub fn snapshots(&self) -> Result<Vec<Snapshot>> {
        Ok(self.live.snapshots(self.ago(WEEK))?.into_iter().map(|stored| self.snapshot(stored)).collect())
    }

    /// The snapshots after `since` with work that a chat removed, and whose lines nobody has restored or rewritten.
    pub fn lost_work(&self, since: Timestamp) -> Result<Vec<Snapshot>> {
        let is_gone = |kept| matches!(merge_back(kept), Ok((.., RestoreOutcome::Restored | RestoreOutcome::Merged)));
        let recent = self.live.snapshots(since.max(self.ago(WEEK)))?.into_iter();
        let mut lost = Vec::new();
        for stored in recent.filter(|stored| stored.culprit.is_some() && !stored.was_restored).take(MOST_COMPARED) {
            if self.live.kept_files(stored.key)?.into_iter().any(is_gone) {
                lost.push(self.snapshot(stored));
            }
        }
        Ok(lost)
    }

    fn snapshot(&self, StoredSnapshot { key, at, cause, culprit, files, .. }: StoredSnapshot) -> Snapshot {
        let id_of = |key: &LiveKey| self.party(*key).ok().map(|party| party.chat.id.clone());
        Snapshot {
            id: key,
            taken_at: at.as_second(),
            expires_at: at.as_second() + WEEK.as_secs(),
            cause,
            by: culprit.as_ref().and_then(id_of),
            chats: files.iter().flat_map(|(_, owners)| owners).unique().filter_map(id_of).collect(),
            files: files.into_iter().map(|(path, _)| path).collect(),
        }
    }

    /// Merges a snapshot into the files as they are now. Either every file is written or, on a refusal, none.
    pub fn restore(&self, id: i64, options: RestoreOptions) -> Result<Restored> {
        if self.live.snapshots(self.ago(WEEK))?.iter().all(|snapshot| snapshot.key != id) {
            return Err(Error::not_found(format!("there is no snapshot {id}"))
                .hint("`recall snapshots` lists those of the last 7 days"));
        }
        let merged: Vec<_> = self.live.kept_files(id)?.into_iter().map(merge_back).try_collect()?;
        let files = merged
            .iter()
            .map(|(kept, _, outcome)| RestoredFile { path: kept.path.clone(), outcome: *outcome })
            .collect_vec();
        let clashes =
            files.iter().filter(|file| file.outcome == RestoreOutcome::Replaces).map(|file| &file.path).collect_vec();
        if options.dry_run {
            return Ok(Restored { id, files, replaced_in: None });
        }
        if !clashes.is_empty() && !options.force {
            let clashes = clashes.iter().map(|path| self.environment.abbreviate(path)).join(", ");
            return Err(Error::refused("nothing was restored")
                .cause(format!("there is newer work on the same lines of {clashes}"))
                .hint("add --force to replace it; it is then kept in a snapshot of its own"));
        }
        let replaced_in = self.live.write(PATIENCE, || {
            merged.iter().try_for_each(|(kept, ..)| self.look(&kept.path).map(drop))?;
            let mut newer: Vec<_> = clashes.iter().map(|path| self.look(path)).flatten_ok().try_collect()?;
            (!newer.is_empty()).then(|| self.keep("recall snapshots restore --force", None, &mut newer)).transpose()
        })?;
        let changes = merged.iter().filter(|(.., outcome)| *outcome != RestoreOutcome::Unchanged);
        self.live.write(PATIENCE, || {
            changes.into_iter().try_for_each(|(kept, text, _)| {
                disk::write(&kept.path, text.bytes(), kept.mode)?;
                self.look_after(&kept.path, Doer::Recall, None).map(drop)
            })?;
            self.live.mark_restored(id)
        })?;
        Ok(Restored { id, files, replaced_in })
    }

    pub(crate) fn keep(&self, cause: &str, culprit: Author, files: &mut [Seen]) -> Result<i64> {
        let size: usize = files.iter().filter_map(|seen| seen.text.bytes()).map(<[u8]>::len).sum();
        if size > LARGEST_SNAPSHOT {
            return Err(Error::refused(format!(
                "the files are over the cap of {} MB for one snapshot",
                LARGEST_SNAPSHOT >> 20
            )));
        }
        let files = files.iter_mut().map(|seen| self.kept_file(seen)).collect_vec();
        self.live.add_snapshot(cause, culprit, &files, ROOM, self.now)
    }

    fn kept_file(&self, seen: &mut Seen) -> KeptFile {
        let owners = seen.ledger.claims().iter().map(|claim| claim.chat).unique().collect();
        let base = self.base_of(seen).bytes().map(<[u8]>::to_vec).or_else(|| seen.ledger.before_chats(&seen.text));
        let (path, content) = (seen.file.path.clone(), seen.text.bytes().map(<[u8]>::to_vec));
        KeptFile { mode: disk::mode(&path), path, version: seen.version(), owners, content, base }
    }

    /// Adds a file to the one snapshot of all that `culprit`'s command turns out to have changed.
    fn keep_afterwards(&self, culprit: LiveKey, before: Option<Seen>) -> Result<i64, String> {
        let mut before = before.ok_or("the change came without warning")?;
        let snapshot = self.damage.borrow().get(&culprit).and_then(|damage| damage.snapshot);
        let id = match snapshot {
            Some(id) => self
                .live
                .add_to_snapshot(id, &self.kept_file(&mut before))
                .map(|()| id)
                .map_err(|error| error.to_string())?,
            None => self.try_to_keep("a command", culprit, &mut [before])?,
        };
        self.damage.borrow_mut().entry(culprit).or_default().snapshot = Some(id);
        Ok(id)
    }

    /// Keeps files whose owners' lines `culprit` is about to destroy, and tells those owners.
    /// Gives what the culprit must hear, which is something only if that failed.
    pub(crate) fn keep_and_tell(
        &self,
        culprit: &KnownChat,
        cause: &str,
        doomed: Vec<(Seen, Vec<LiveKey>)>,
        is_worth_telling: impl Fn(&TrackedFile) -> bool,
    ) -> Result<Option<String>> {
        if doomed.is_empty() {
            return Ok(None);
        }
        let (mut files, owners): (Vec<_>, Vec<_>) = doomed.into_iter().unzip();
        let kept = self.try_to_keep(cause, culprit.key, &mut files);
        let mut lost = BTreeMap::<LiveKey, Vec<&str>>::new();
        for (seen, owners) in files.iter().zip(owners).filter(|(seen, _)| is_worth_telling(&seen.file)) {
            owners.into_iter().for_each(|owner| lost.entry(owner).or_default().push(&seen.file.name));
        }
        for (owner, names) in lost {
            self.introduce(culprit.key, &*self.party(owner)?)?;
            self.post(
                LetterKind::Report,
                Some(culprit.key),
                owner,
                None,
                notes::doomed(&self.named(culprit), cause, &names, &kept),
            )?;
        }
        Ok(kept.err().map(|why| notes::not_kept(&why)))
    }

    /// Tells both sides of losses that no hook foresaw. `before` is the file at `version`, if a copy of it was kept.
    pub(crate) fn report_losses(
        &self,
        seen: &Seen,
        mut before: Option<Seen>,
        version: i64,
        losses: &[Loss],
        runner: Author,
    ) -> Result<()> {
        let blamed = losses.iter().filter_map(|loss| Some(((loss.by.or(runner)?, loss.owner), loss.lines.clone())));
        let mut kept = None;
        for ((culprit, owner), lines) in blamed.into_group_map().into_iter().sorted_by_key(|(pair, _)| *pair) {
            let is_known = kept.is_none() && self.live.was_kept(&seen.file.path, version, culprit, self.ago(HOUR))?;
            if culprit == owner || is_known || !self.party(owner)?.is_live {
                continue;
            }
            let kept = kept.get_or_insert_with(|| self.keep_afterwards(culprit, before.take()));
            if self.rule(Situation::Shell, &seen.file) != Rule::Off {
                self.tell_of_damage(culprit, owner, notes::place(&seen.file.name, &lines::spell(lines)), kept)?;
            }
        }
        Ok(())
    }

    fn tell_of_damage(
        &self,
        culprit: LiveKey,
        owner: LiveKey,
        place: String,
        kept: &Result<i64, String>,
    ) -> Result<()> {
        let place = {
            let mut damage = self.damage.borrow_mut();
            let told = damage.entry(culprit).or_default().told.entry(owner).or_default();
            *told += 1;
            match (*told).cmp(&MOST_REPORTS) {
                Ordering::Less => place,
                Ordering::Equal => format!("{place}, and perhaps further files"),
                Ordering::Greater => return Ok(()),
            }
        };
        let (by, of) = (self.party(culprit)?, self.party(owner)?);
        if by.chat.hooked {
            self.introduce(culprit, &of)?;
        }
        self.post(LetterKind::Report, Some(culprit), owner, None, notes::lost(&self.named(&by.chat), &place, kept))?;
        self.post(
            LetterKind::Postponed,
            Some(owner),
            culprit,
            None,
            notes::damaged(&self.named(&of.chat), &place, kept),
        )
    }

    /// Holds a copy of the file for as long as it stays as it is, in case a command turns out to destroy it.
    pub(crate) fn keep_copy(&self, seen: &Seen) -> Result<()> {
        match seen.text.bytes() {
            Some(bytes) if !self.live.copied_files()?.contains(&seen.file.key) => {
                self.live.save_copy(seen.file.key, seen.version(), bytes, self.now)
            }
            _ => Ok(()),
        }
    }

    /// Holds copies of the files in which live chats other than `chat` have open lines.
    pub(crate) fn keep_copies(&self, chat: LiveKey, wanted: impl Fn(&TrackedFile) -> bool) -> Result<()> {
        let copied = self.live.copied_files()?;
        let started = std::time::Instant::now();
        for holding in self.live.holdings(Standing::Open)?.iter().take_while(|_| started.elapsed().as_millis() < 200) {
            let is_needed = holding.chat != chat && !copied.contains(&holding.file.key) && wanted(&holding.file);
            if is_needed && holding.file.path.exists() && self.party(holding.chat)?.is_live {
                self.look(&holding.file.path)?.map_or(Ok(()), |seen| self.keep_copy(&seen))?;
            }
        }
        Ok(())
    }

    fn try_to_keep(&self, cause: &str, culprit: LiveKey, files: &mut [Seen]) -> Result<i64, String> {
        self.keep(cause, Some(culprit), files).map_err(|error| {
            tracing::warn!("cannot take a snapshot: {error}");
            error.to_string()
        })
    }
}

fn merge_back(kept: KeptFile) -> Result<(KeptFile, Text, RestoreOutcome)> {
    let unusable =
        || Error::refused(format!("{} is no longer a file", kept.path.display())).hint("move it away and try again");
    let current = disk::read(&kept.path)?.filter(|_| !kept.path.is_symlink()).ok_or_else(unusable)?.text;
    let (base, snapshot) = (Text::new(kept.base.clone()), Text::new(kept.content.clone()));
    let (text, outcome) = match merge(&base, &current, &snapshot, OnConflict::Fail) {
        // Bringing back a file that is gone replaces nothing.
        _ if current.bytes().is_none() && snapshot.bytes().is_some() => (snapshot, RestoreOutcome::Restored),
        Some(merged) if merged.bytes() == current.bytes() => (merged, RestoreOutcome::Unchanged),
        Some(merged) if merged.bytes() == snapshot.bytes() => (merged, RestoreOutcome::Restored),
        Some(merged) => (merged, RestoreOutcome::Merged),
        None => {
            (merge(&base, &current, &snapshot, OnConflict::TakeTheirs).unwrap_or(snapshot), RestoreOutcome::Replaces)
        }
    };
    Ok((kept, text, outcome))
}
