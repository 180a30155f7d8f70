//! Compares work on one file across worktrees, clones and branches, by merging it in memory.
//!
//! Invariant: only a file that a chat has written to elsewhere costs a merge.

use std::rc::Rc;

use itertools::Itertools;
use recall_core::Result;
use recall_core::config::Situation;
use recall_store::live::{Holding, LiveKey, Standing};

use crate::checkout::Checkout;
use crate::coordinator::{Coordinator, DAY};
use crate::disk;
use crate::edit::Meeting;
use crate::lines::Text;
use crate::merge::{OnConflict, merge};
use crate::ownership::Seen;

const MOST_CHECKOUTS: usize = 32;

/// One version of a file, and the commit that it builds on.
pub(crate) struct Side {
    pub checkout: Rc<Checkout>,
    pub commit: String,
    pub text: Text,
    /// The text is a working file, and not the tip of a branch that is no longer checked out.
    pub is_checked_out: bool,
}

impl Coordinator<'_> {
    /// The chats whose work on this file, elsewhere, meets the version `after`.
    pub(crate) fn meetings_elsewhere(&self, chat: LiveKey, seen: &Seen, after: &Text) -> Result<Vec<Meeting>> {
        self.look_elsewhere(seen)?;
        let mut meetings = Vec::new();
        for holding in self.live.holdings_named(&seen.file.name)?.iter().filter(|holding| holding.chat != chat) {
            let is_here = holding.file.key == seen.file.key;
            if (is_here && !self.was_left_behind(holding))
                || !seen.checkout.is_related_to(&self.checkout_at(&holding.file.checkout))
            {
                continue;
            }
            let Some((commit, theirs)) = seen.checkout.commit_id("HEAD", self.environment).zip(self.side_of(holding))
            else {
                continue;
            };
            let ours = Side { checkout: seen.checkout.clone(), commit, text: after.clone(), is_checked_out: true };
            if let Some(situation) = self.compare(&seen.file.name, &ours, &theirs) {
                let folder = theirs.is_checked_out.then(|| self.environment.abbreviate(&theirs.checkout.root));
                let place = crate::notes::elsewhere(folder.as_deref(), holding.branch.as_deref());
                meetings.push(Meeting {
                    other: self.party(holding.chat)?,
                    situation,
                    file: seen.file.clone(),
                    place,
                    is_pending: false,
                });
            }
        }
        Ok(meetings)
    }

    /// A formatter or a chat without hooks may have changed the same file in another checkout, unseen so far.
    fn look_elsewhere(&self, seen: &Seen) -> Result<()> {
        let folders = self.live.folders_since(self.ago(DAY))?;
        let of_chats = folders.iter().filter_map(|folder| Some(self.checkout_around(folder)?.root.clone()));
        let others =
            seen.checkout.worktrees().into_iter().chain(of_chats).unique().filter(|root| *root != seen.checkout.root);
        for root in others.take(MOST_CHECKOUTS) {
            let path = root.join(&seen.file.name);
            let is_recent = i128::from(disk::changed_at(&path)) > self.ago(DAY).as_nanosecond();
            if is_recent
                && self.live.file(&path)?.is_none_or(|(file, _)| file.stamp != disk::stamp(&path))
                && seen.checkout.is_related_to(&self.checkout_at(&root))
                && !path.is_symlink()
            {
                self.look(&path)?;
            }
        }
        Ok(())
    }

    /// Where a chat's work on a file now is.
    pub(crate) fn side_of(&self, holding: &Holding) -> Option<Side> {
        let checkout = self.checkout_at(&holding.file.checkout);
        match holding.branch.as_ref().filter(|_| self.was_left_behind(holding)) {
            Some(branch) => {
                let commit = checkout.commit_id(&format!("refs/heads/{branch}"), self.environment)?;
                let text = checkout.version(&commit, &holding.file.name, self.environment);
                Some(Side { checkout, commit, text, is_checked_out: false })
            }
            None => {
                let commit = checkout.has_git().then(|| checkout.commit_id("HEAD", self.environment))??;
                Some(Side { checkout, commit, text: disk::read(&holding.file.path).ok()??.text, is_checked_out: true })
            }
        }
    }

    /// `None` unless both sides have changed the file since they parted, and neither has the other's work already.
    pub(crate) fn compare(&self, name: &str, ours: &Side, theirs: &Side) -> Option<Situation> {
        let base = self.common_version(name, ours, theirs)?;
        if ours.text.hashes == base.hashes || theirs.text.hashes == base.hashes {
            return None;
        }
        // A branch that was squashed or rebased into another shares no commit with it, and yet is merged.
        let holds = |side: &Side, other: &Side| {
            let committed = side.checkout.version(&side.commit, name, self.environment);
            merge(&base, &committed, &other.text, OnConflict::Fail)
                .is_some_and(|merged| merged.hashes == committed.hashes)
        };
        if ours.commit != theirs.commit && holds(ours, theirs) {
            return None;
        }
        let merges = merge(&base, &ours.text, &theirs.text, OnConflict::Fail).is_some();
        Some(if merges { Situation::Overlap } else { Situation::Conflict })
    }

    /// The file where the two sides parted.
    pub(crate) fn common_version(&self, name: &str, ours: &Side, theirs: &Side) -> Option<Text> {
        let base = ours.checkout.merge_base(&ours.commit, &theirs.checkout, &theirs.commit, self.environment)?;
        Some(ours.checkout.version(&base, name, self.environment))
    }

    /// Whether the chat committed on a branch that its checkout has since left.
    pub(crate) fn was_left_behind(&self, holding: &Holding) -> bool {
        holding.standing == Standing::Settled
            && holding.branch.is_some()
            && holding.branch != self.checkout_at(&holding.file.checkout).branch(self.environment)
    }
}
