//! Brings the work of a snapshot, or a whole version, back into the files as they are now.
//!
//! Invariant: a restore never replaces newer work unless it is forced, and then keeps that work in a snapshot too.

use std::path::Path;

use itertools::Itertools;
use recall_core::{Error, Result};
use recall_store::contents::State;
use recall_store::live::{KeptFile, SnapshotKind, StoredSnapshot};

use super::diff::{mode_of, spelled, unified};
use super::rewrite::Rewrite;
use crate::coordinator::Coordinator;
use crate::files::Seen;
use crate::ledger::{Credit, Sign};
use crate::lines::{self, Text};
use crate::look::{Look, Witness};
use crate::reapply::reapply;
use crate::views::{KeptId, RestoreOptions, RestoreOutcome, Restored, RestoredFile, SnapshotDiff};

/// What a restore would make of one file.
struct Step {
    seen: Seen,
    text: Text,
    mode: u32,
    outcome: RestoreOutcome,
    kept: Vec<KeptFile>,
    /// It takes out uncommitted lines, which then go into a snapshot of their own.
    displaces: bool,
}

impl Coordinator<'_> {
    /// The diff that a restore would apply.
    pub fn restore_diff(&self, id: KeptId, file: Option<&Path>) -> Result<Vec<SnapshotDiff>> {
        let diff = |step: &Step| {
            let now = (step.seen.text.bytes(), mode_of(step.seen.file.state));
            let diff = unified(&step.seen.file.name, now, (step.text.bytes(), step.mode));
            SnapshotDiff { file: step.view(), diff }
        };
        Ok(self.steps(id, file)?.1.iter().map(diff).collect())
    }

    /// Either every file is written or, on a refusal, none.
    pub fn restore(&self, id: KeptId, options: &RestoreOptions) -> Result<Restored> {
        let (snapshot, steps) = self.steps(id, options.file.as_deref())?;
        let is_elsewhere = |branch: &String| {
            steps.iter().any(|step| step.seen.checkout.branch(self.environment).is_some_and(|now| now != *branch))
        };
        let taken_on = snapshot.as_ref().and_then(|snapshot| snapshot.branch.clone()).filter(is_elsewhere);
        let mut restored = Restored { id, files: steps.iter().map(Step::view).collect(), replaced_in: None, taken_on };
        if options.dry_run {
            return Ok(restored);
        }
        let clashes = steps.iter().filter(|step| step.outcome == RestoreOutcome::Replaces).collect_vec();
        if !clashes.is_empty() && !options.force {
            let clashes = clashes.iter().map(|step| self.environment.abbreviate(&step.seen.file.path)).collect_vec();
            return Err(Error::refused("nothing was restored")
                .cause(format!("there is newer work on the same lines of {}", crate::notes::list(&clashes)))
                .hint("add --force to replace it; it is then kept in a snapshot of its own"));
        }
        let cause = if clashes.is_empty() { "recall snapshots restore" } else { "recall snapshots restore --force" };
        let cause = steps.iter().any(|step| step.displaces).then_some(cause);
        let changes =
            steps.iter().filter(|step| !matches!(step.outcome, RestoreOutcome::Unchanged | RestoreOutcome::NotKept));
        let rewrites: Vec<_> = changes.map(|step| self.with_owners(step)).try_collect()?;
        restored.replaced_in = self.rewrite(cause, &rewrites, |_| {
            let Some(snapshot) = &snapshot else { return Ok(()) };
            rewrites.iter().try_for_each(|rewrite| self.live.mark_redone(&rewrite.after.file.path, snapshot.key))?;
            if options.file.is_none() { self.live.close_snapshot(snapshot.key) } else { Ok(()) }
        })?;
        Ok(restored)
    }

    fn steps(&self, id: KeptId, file: Option<&Path>) -> Result<(Option<StoredSnapshot>, Vec<Step>)> {
        let (snapshot, mut files) = match id {
            KeptId::Snapshot(key) => (Some(self.stored_snapshot(key)?), self.live.kept_files(key)?),
            KeptId::Version(key) => {
                let missing = || {
                    Error::not_found(format!("there is no version {id}"))
                        .hint("`recall snapshots --file PATH` lists a file's")
                };
                let version = self.live.version(key)?.ok_or_else(missing)?;
                (
                    None,
                    vec![KeptFile {
                        path: version.path,
                        state: version.state,
                        base: None,
                        owners: version.owners,
                        ledger: None,
                    }],
                )
            }
        };
        if let Some(file) = file {
            let path = self.file_meant(file)?;
            // A listing in JSON cannot spell every name.
            files.retain(|kept| kept.path == path || spelled(&kept.path) == path);
            if files.is_empty() {
                return Err(Error::not_found(format!("{id} does not have {}", file.display()))
                    .hint(format!("`recall snapshots show {id}` shows what it has")));
            }
        }
        let files = files
            .into_iter()
            .into_group_map_by(|kept| kept.path.clone())
            .into_iter()
            .sorted_by(|one, other| one.0.cmp(&other.0))
            .collect_vec();
        Look::new(self, Witness::default()).at_files(&files.iter().map(|(path, _)| path.clone()).collect_vec())?;
        let kind = snapshot.as_ref().map(|snapshot| snapshot.kind);
        Ok((snapshot, files.into_iter().map(|(path, kept)| self.step(&path, kept, kind)).try_collect()?))
    }

    /// `kind` is that of the snapshot. A version has none, and replaces the whole file.
    fn step(&self, path: &Path, mut kept: Vec<KeptFile>, kind: Option<SnapshotKind>) -> Result<Step> {
        let seen =
            self.seen(path)?.ok_or_else(|| Error::refused(format!("Recall does not write to {}", path.display())))?;
        let (mut text, mut mode) = (seen.text.clone(), mode_of(seen.file.state));
        let (mut clashes, mut is_exact) = (false, false);
        for file in &mut kept {
            if kind.is_none() {
                file.base = seen.file.state;
            }
            let Some(work) = self.text(file.state)? else {
                return Ok(Step {
                    text: seen.text.clone(),
                    seen,
                    mode,
                    outcome: RestoreOutcome::NotKept,
                    kept,
                    displaces: false,
                });
            };
            let modes = [file.state, file.base].map(|state| state.map(|state| state.mode));
            if let Some(own) = modes[0]
                .filter(|own| text.bytes().is_none() || modes[0] != modes[1] || [*own, mode].contains(&State::LINK))
            {
                mode = own;
            }
            // Bringing back a file that is gone replaces nothing.
            // One that was removed and has been checked out again starts from what HEAD has.
            let base = if text.bytes().is_none() {
                None
            } else {
                file.base.or(seen.file.base.filter(|_| kind != Some(SnapshotKind::Rewrite)))
            };
            let base = self.text_or_stand_in(base)?;
            let again = reapply(&base, &work, &text);
            (clashes, is_exact, text) =
                (clashes || !again.clashes.is_empty(), again.text.bytes() == work.bytes(), again.text);
        }
        let hunks = lines::hunks(&seen.text.hashes, &text.hashes);
        let is_removed = |number: &usize| {
            hunks
                .get(hunks.partition_point(|hunk| hunk.before.end <= *number))
                .is_some_and(|hunk| hunk.before.contains(number))
        };
        let removes_work =
            seen.ledger.uncommitted().filter(is_removed).any(|number| seen.text.hashes[number].is_telling());
        // What destroyed the work, or what an undo put back in its place, is no newer work.
        let replaces_work = || removes_work && !matches!(kind, Some(SnapshotKind::Loss | SnapshotKind::Rewrite));
        let outcome = match text.bytes() {
            bytes if bytes == seen.text.bytes() && seen.file.state.is_none_or(|state| state.mode == mode) => {
                RestoreOutcome::Unchanged
            }
            _ if clashes || replaces_work() => RestoreOutcome::Replaces,
            _ if is_exact => RestoreOutcome::Restored,
            _ => RestoreOutcome::Merged,
        };
        let displaces = outcome == RestoreOutcome::Replaces || (removes_work && kind == Some(SnapshotKind::Loss));
        Ok(Step { seen, text, mode, outcome, kept, displaces })
    }

    fn with_owners(&self, Step { seen, text, mode, kept, .. }: &Step) -> Result<Rewrite> {
        let mut credit = Credit::new(&seen.ledger, text);
        if kept.iter().all(|file| file.ledger.is_none()) {
            for (owner, evidence) in seen.ledger.lost_work() {
                credit.recognise(owner, Sign::Returned, &evidence);
            }
        }
        for file in kept {
            credit.inherit(&self.kept_ledger(file)?, true);
        }
        let mut after = self.stepped(seen, text.clone(), *mode, &credit)?;
        // The file's own ledger from that time also knows what a rename brought.
        for ledger in kept
            .iter()
            .filter(|file| file.ledger.is_some() && seen.text.bytes().is_none())
            .map(|file| self.kept_ledger(file))
        {
            let ledger = ledger?;
            if ledger.present() == after.text.hashes && ledger.base() == after.ledger.base() {
                after.ledger = ledger;
            }
        }
        Ok(Rewrite { before: seen.clone(), after })
    }
}

impl Step {
    fn view(&self) -> RestoredFile {
        let deletes = self.text.bytes().is_none() && self.seen.text.bytes().is_some();
        RestoredFile { path: spelled(&self.seen.file.path), outcome: self.outcome, deletes }
    }
}
