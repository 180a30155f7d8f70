//! Decides who changed a file since it was last seen.
//!
//! What a chat is known to have written counts first: an edit that it announced, work that has come back, the end of
//! its transcript. The rest is the chat's whose command alone was running when the file changed, or else the person's.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use itertools::Itertools;
use recall_core::Result;
use recall_store::live::{Command, LiveKey};

use crate::coordinator::{Coordinator, HOUR};
use crate::disk;
use crate::edit::Plan;
use crate::ledger::{Author, Credit};
use crate::lines::{self, Text};
use crate::ownership::Seen;
use crate::shell::Reach;

/// A command whose end was never reported is taken to have ended after this many nanoseconds.
const LONGEST_COMMAND: i64 = 30 * 60 * 1_000_000_000;

/// What the caller knows about who changed a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doer {
    Unknown,
    /// This chat's edit has just finished.
    Chat(LiveKey),
    /// Recall wrote the file, for the person.
    Recall,
}

/// How closely a command is tied to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    Above,
    SameCheckout,
    /// Git, which it ran there, may have rewritten the file. Such a command is short, so it is the likelier cause.
    CheckedOut,
    Named,
}

impl Coordinator<'_> {
    /// Moves the ledger onto the file's text, reports what that destroyed, and gives the chats that wrote something.
    pub(crate) fn account_for(
        &self,
        seen: &mut Seen,
        mut credit: Credit,
        doer: Doer,
        changed: i64,
    ) -> Result<HashSet<LiveKey>> {
        let version = lines::version(&seen.ledger.present());
        let copy = self.live.copy(seen.file.key, version)?.map(|bytes| Text::new(Some(bytes)));
        let mut texts = HashMap::new();
        if let Some(copy) = &copy {
            texts.extend(seen.ledger.uncommitted().map(|number| (copy.hashes[number], copy.line(number).to_vec())));
        }
        let mut has_landed = false;
        for intent in self.live.intents(seen.file.key)? {
            let plan: Plan = postcard::from_bytes(&intent.plan).unwrap_or_default();
            has_landed |= credit.expect(intent.chat, &plan.evidence()) && doer == Doer::Chat(intent.chat);
            texts.extend(plan.replaced);
        }
        self.credit_returned_work(seen, &mut credit)?;
        let culprit = match doer {
            Doer::Recall => None,
            Doer::Chat(chat) if !has_landed => {
                credit.assume(chat);
                Some(chat)
            }
            _ if credit.is_complete() => None,
            _ => self.credit_others(seen, &mut credit, changed)?,
        };

        let before = copy.map(|text| Seen {
            text,
            ledger: seen.ledger.clone(),
            file: seen.file.clone(),
            checkout: seen.checkout.clone(),
        });
        let losses = seen.ledger.advance(&credit, &texts, self.now);
        self.live.remove_copy(seen.file.key)?;
        if doer != Doer::Recall {
            self.report_losses(seen, before, version, &losses, culprit)?;
        }
        Ok(credit.authors())
    }

    /// Work comes back to its file after `git stash pop`, and to a new file when the person renames one.
    fn credit_returned_work(&self, seen: &Seen, credit: &mut Credit) -> Result<()> {
        let mut work = seen.ledger.lost_work().into_iter().collect_vec();
        if !credit.is_complete() && seen.ledger.present().is_empty() {
            let vanished = self
                .live
                .files()?
                .into_iter()
                .filter(|other| other.checkout == seen.file.checkout && !other.path.exists());
            for other in vanished {
                let Some(Seen { ledger, .. }) = self.look(&other.path)? else { continue };
                work.extend(ledger.lost_work());
            }
        }
        for (chat, evidence) in work {
            credit.recognise(chat, &evidence);
        }
        Ok(())
    }

    /// Credits a command or a chat without hooks. Gives the chat whose command it was, even if that owns nothing.
    fn credit_others(&self, seen: &Seen, credit: &mut Credit, changed: i64) -> Result<Author> {
        let closest = self.closest_command(&seen.file.path, &seen.file.checkout, changed)?;
        let is_recent = i128::from(changed) > self.ago(HOUR).as_nanosecond();
        if is_recent && !matches!(closest, Some((Tie::Named, _))) {
            self.credit_unhooked(&seen.file.path, changed, credit)?;
        }
        if let Some((Tie::Above | Tie::SameCheckout | Tie::Named, chat)) = closest {
            credit.assume(chat);
        }
        Ok(closest.map(|(_, chat)| chat))
    }

    /// The chat whose command last wrote a file that has no ledger.
    pub(crate) fn last_writer(&self, path: &Path, checkout: &Path) -> Result<Author> {
        let closest = self.closest_command(path, checkout, disk::changed_at(path))?;
        Ok(closest.filter(|(tie, _)| *tie != Tie::CheckedOut).map(|(_, chat)| chat))
    }

    /// Of the chats with a command running when the file changed, the one that is tied to it more closely than any other.
    fn closest_command(&self, path: &Path, checkout: &Path, changed: i64) -> Result<Option<(Tie, LiveKey)>> {
        let commands = self.commands_at(changed)?;
        let ties =
            commands.iter().filter_map(|(command, reach)| Some((self.tie(reach, path, checkout)?, command.chat)));
        Ok(ties.max_set_by_key(|(tie, _)| *tie).into_iter().all_equal_value().ok())
    }

    pub(crate) fn commands_at(&self, time: i64) -> Result<Vec<(Command, Reach)>> {
        let commands = self.live.commands_at(time, time.saturating_sub(LONGEST_COMMAND))?;
        Ok(commands.into_iter().map(with_reach).collect())
    }

    fn tie(&self, reach: &Reach, path: &Path, checkout: &Path) -> Option<Tie> {
        if reach.named.iter().any(|named| path.starts_with(named)) {
            return Some(Tie::Named);
        }
        let roots = reach.folders.iter().map(|folder| self.workplace(folder).root.clone()).collect_vec();
        let is_same = roots.iter().any(|root| root == checkout);
        // A worktree that lies inside another checkout is nobody's business there, but a submodule is.
        let is_worktree = self.checkout_at(checkout).repo() != checkout;
        match is_same || (!is_worktree && roots.iter().any(|root| path.starts_with(root))) {
            true if reach.checks_out => Some(Tie::CheckedOut),
            true if reach.writes_anything => Some(if is_same { Tie::SameCheckout } else { Tie::Above }),
            _ => None,
        }
    }
}

pub(crate) fn with_reach(command: Command) -> (Command, Reach) {
    let reach = postcard::from_bytes(&command.reach).unwrap_or_default();
    (command, reach)
}
