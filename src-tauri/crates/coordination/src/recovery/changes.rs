//! One chat's open lines: showing them, committing them and taking them back.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use recall_core::{Context, Error, Result};
use recall_store::contents::State;
use recall_store::live::{Call, Caller, KnownChat, LiveKey, Owner, Phase, Standing};
use recall_store::private;

use super::commit::{NewVersion, Proposal, refuse_while_merging, unstage};
use super::diff::{file_change, mode_of, spelled};
use super::rewrite::Rewrite;
use crate::coordinator::Coordinator;
use crate::files::Seen;
use crate::ledger::{Credit, Ledger, Sign, Tangle};
use crate::lines::{self, Text};
use crate::look::{Doing, Look, Witness};
use crate::shell::Reach;
use crate::views::{ChangesCommitted, ChangesUndone, ChatChanges, CommitOptions, FileChange, LineOwner, Unsure};
use crate::{disk, notes};

/// A commit starts again this often when somebody else's gets in first.
const ATTEMPTS: usize = 5;

pub(super) type Separation = fn(&Ledger, Owner, &Text, &Text) -> Result<Option<Vec<u8>>, Vec<Tangle>>;

impl Coordinator<'_> {
    /// Each chat's open work.
    pub fn all_changes(&self) -> Result<Vec<ChatChanges>> {
        let chats =
            self.live.holdings(Standing::Superseded)?.into_iter().sorted_by_key(|held| std::cmp::Reverse(held.at));
        chats.map(|held| held.chat).unique().map(|chat| self.changes(&self.party(chat)?.chat)).collect()
    }

    pub fn changes(&self, chat: &KnownChat) -> Result<ChatChanges> {
        let files = self.files_of(chat)?.iter().map(|seen| self.change_in(seen, chat)).try_collect()?;
        Ok(ChatChanges { chat_id: chat.id.clone(), title: self.title(&*self.party(chat.key)?), turns: None, files })
    }

    /// Makes one commit in each checkout where the chat has lines.
    pub fn commit_changes(&self, chat: &KnownChat, options: &CommitOptions) -> Result<Vec<ChangesCommitted>> {
        if options.message.trim().is_empty() {
            return Err(Error::invalid("the commit message is empty"));
        }
        let turn = private::open(&self.places.commit_lock())?;
        turn.lock().context("cannot wait for other commits")?;
        let mut commits = Vec::new();
        for _ in 0..ATTEMPTS {
            let roots = self.files_of(chat)?.into_iter().filter(is_versioned).map(|seen| seen.file.checkout).unique();
            self.look_at_roots(&roots.collect_vec());
            let files = self.decided_files(chat, options.unsure, is_versioned)?;
            if commits.is_empty() && files.iter().all(|seen| seen.file.state == seen.file.base) {
                return Err(nothing_open(chat, "that git could commit"));
            }
            let contents = self
                .separate(chat, &files, Ledger::only)
                .hint("commit the other's lines first, or commit both with git")?;
            let mut by_checkout = BTreeMap::<&Path, Vec<NewVersion<'_>>>::new();
            for (seen, content) in files.iter().zip(contents) {
                by_checkout.entry(&seen.file.checkout).or_default().push(NewVersion { seen, content });
            }
            let mut is_overtaken = false;
            for (root, versions) in by_checkout {
                let proposal = Proposal { chat, checkout: &self.checkout_at(root), versions: &versions, options };
                let started = std::time::Instant::now();
                let made = self.commit(&proposal);
                self.look_after_hooks(chat, &versions, started.elapsed())?;
                let Some(sha) = made? else {
                    is_overtaken = true;
                    continue;
                };
                let files = versions.iter().map(|version| version.seen.file.name.clone()).collect();
                commits.push(ChangesCommitted { checkout: spelled(root), sha, files });
                for version in &versions {
                    self.amend(
                        &version.seen.file.path,
                        |ledger| ledger.drop_replaced(Owner::sure(chat.key)),
                        || Ok(()),
                    )?;
                }
                for version in &versions {
                    self.seen(&version.seen.file.path)?.map_or(Ok(()), |mut seen| self.mend_base(&mut seen))?;
                }
            }
            if !is_overtaken {
                return Ok(commits);
            }
        }
        Err(Error::refused("not all was committed").cause("other commits keep getting in first").hint("try again"))
    }

    /// What git's hooks changed in the chat's files while they ran for `lasted` is the chat's, as after its own commit.
    fn look_after_hooks(
        &self,
        chat: &KnownChat,
        versions: &[NewVersion<'_>],
        lasted: std::time::Duration,
    ) -> Result<()> {
        let (roots, mentioned): (Vec<_>, _) =
            versions.iter().map(|it| (it.seen.file.checkout.clone(), it.seen.file.path.clone())).unzip();
        let doing =
            Doing { reach: Reach { mentioned, ..Reach::default() }, cause: "a commit".to_owned(), ..Doing::default() };
        let (by, reach) = (Caller { chat: chat.key, subagent: None }, postcard::to_stdvec(&doing)?);
        let (turn, started) = (chat.turn.max(1), self.now.checked_sub(lasted)?);
        let ending = Some(Call { key: 0, by, id: String::new(), turn, started, phase: Phase::Running, reach });
        Look::new(self, Witness { ending, ..Witness::default() }).at_folders(&roots[..1], &[], false).map(drop)
    }

    pub fn undo_changes(&self, chat: &KnownChat, unsure: Option<Unsure>) -> Result<ChangesUndone> {
        let files = self.decided_files(chat, unsure, |_| true)?;
        if files.is_empty() {
            return Err(nothing_open(chat, "to undo"));
        }
        let rewrites = self.without(chat, &files).hint("undo the other's lines first, or edit these by hand")?;
        let since: BTreeMap<_, _> =
            self.holdings_of(chat.key)?.into_iter().map(|held| (held.file.path, held.at)).collect();
        let deeds = self
            .live
            .deeds(chat.key)?
            .into_iter()
            .filter(|version| since.get(&version.path).is_some_and(|at| version.at >= *at));
        self.undo("recall changes undo", &rewrites, deeds.map(|version| version.key).collect())
    }

    /// Who wrote the uncommitted lines of a file.
    pub fn line_owners(&self, path: &Path) -> Result<Vec<LineOwner>> {
        let path = disk::resolve(path);
        Look::new(self, Witness::default()).at_files(std::slice::from_ref(&path))?;
        let Some(seen) = self.seen(&path)? else { return Ok(Vec::new()) };
        let lines =
            seen.ledger.written().map(|(owner, number, _)| ((owner.chat, !owner.is_sure()), number)).into_group_map();
        let owner =
            |((chat, unsure), lines)| Ok(LineOwner { chat_id: self.party(chat)?.chat.id.clone(), unsure, lines });
        lines.into_iter().sorted().map(owner).collect()
    }

    /// Against HEAD if the chat's lines stand alone, so that the diff shows no line of another's even as context.
    pub(crate) fn change_in(&self, seen: &Seen, chat: &KnownChat) -> Result<FileChange> {
        let (base, own, mut ledger) =
            (self.text_or_stand_in(seen.file.base)?, Owner::sure(chat.key), seen.ledger.clone());
        doubts_in(seen, chat.key).into_iter().for_each(|owner| ledger.hand_over(owner, Some(own)));
        let (before, after) = match ledger.only(own, &seen.text, &base) {
            _ if !is_in_step(seen, &base) => (base.bytes().map(<[u8]>::to_vec), seen.text.bytes().map(<[u8]>::to_vec)),
            Ok(after) => (base.bytes().map(<[u8]>::to_vec), after),
            Err(_) => ledger.before_and_after(own, &seen.text, &base),
        };
        // A mode has no owner, unless it came with the file.
        let mode = mode_of(seen.file.base.or(seen.file.state));
        let [before, after] = [&before, &after].map(|bytes| (bytes.as_deref(), mode));
        let change = file_change(&chat.id, &seen.file.checkout, &seen.file.name, before, after);
        Ok(FileChange { unsure: unsure_lines(seen, chat.key), left_out: !is_versioned(seen), ..change })
    }

    /// Writes an undo, which takes back the versions `deeds`.
    pub(super) fn undo(&self, cause: &str, rewrites: &[Rewrite], deeds: Vec<i64>) -> Result<ChangesUndone> {
        let mark = |snapshot: Option<i64>| {
            deeds.iter().try_for_each(|deed| self.live.mark_undone(*deed, snapshot.unwrap_or_default()))
        };
        let mut checkouts =
            rewrites.iter().map(|rewrite| &rewrite.before.checkout).unique_by(|checkout| &checkout.root);
        checkouts.try_for_each(|checkout| refuse_while_merging(checkout, "nothing was changed"))?;
        let snapshot = self.rewrite(Some(cause), rewrites, mark)?.unwrap_or_default();
        unstage(rewrites, self.environment)
            .context("the lines have left the working files, but they are still staged")
            .hint("run `git reset` to unstage them")?;
        Ok(ChangesUndone {
            files: rewrites.iter().map(|rewrite| spelled(&rewrite.after.file.path)).collect(),
            snapshot,
        })
    }

    /// The files with the chat's lines taken back.
    pub(super) fn without(&self, chat: &KnownChat, files: &[Seen]) -> Result<Vec<Rewrite>> {
        let rewrite = |(seen, content): (&Seen, Option<Vec<u8>>)| {
            let (mut text, mut state) = (Text::new(content), seen.file.state);
            if state.is_none() {
                state = self
                    .live
                    .versions_of(&seen.file.path)?
                    .into_iter()
                    .find_map(|it| it.deed.and_then(|deed| deed.before).or(it.state));
                text = text.ended_like(&self.text_or_stand_in(state)?);
            }
            // The chat may have put a link in a file's place, or the other way round.
            let is_base = self.text(seen.file.base)?.is_some_and(|base| base.hashes == text.hashes);
            let is_other_kind =
                |base: &State| is_base && state.is_none_or(|it| (it.mode == State::LINK) != (base.mode == State::LINK));
            let mode = seen.file.base.filter(is_other_kind).or(state).map_or(State::PLAIN, |state| state.mode);
            let mut credit = Credit::new(&seen.ledger, &text);
            credit.assume(Some(Owner::sure(chat.key)), Sign::Assumed);
            Ok(Rewrite { before: seen.clone(), after: self.stepped(seen, text, mode, &credit)? })
        };
        // A file that it renamed goes back to its old name with everybody else's lines.
        let origin = |seen: &Seen| {
            let is_it = |old: &Seen| {
                Some(&old.file.name) == seen.file.former_name.as_ref()
                    && old.file.checkout == seen.file.checkout
                    && old.file.state.is_none()
            };
            files.iter().position(is_it).filter(|_| seen.ledger.renamer() == Some(Owner::sure(chat.key)))
        };
        let origins = files.iter().map(origin).collect_vec();
        let in_place = files.iter().zip(&origins).map(|(seen, origin)| match origin {
            Some(_) => Seen { ledger: seen.ledger.without_renamer(), ..seen.clone() },
            None => seen.clone(),
        });
        let in_place = in_place.collect_vec();
        let mut rewrites: Vec<_> = in_place
            .iter()
            .zip(self.separate(chat, &in_place, Ledger::without)?)
            .map(rewrite)
            .collect::<Result<_>>()?;
        for (new, old) in origins.into_iter().enumerate().filter_map(|(new, old)| Some((new, old?))) {
            rewrites[old].after = self.replaced_by(&files[old], &rewrites[new].after)?;
            rewrites[new] = Rewrite { before: files[new].clone(), after: self.emptied(&files[new])? };
        }
        Ok(rewrites)
    }

    /// The `wanted` files with the chat's lines, once it is known whose the unsure ones are.
    pub(super) fn decided_files(
        &self,
        chat: &KnownChat,
        unsure: Option<Unsure>,
        wanted: impl Fn(&Seen) -> bool,
    ) -> Result<Vec<Seen>> {
        let mended = || -> Result<Vec<Seen>> {
            let mut files = self.files_of(chat)?.into_iter().filter(&wanted).collect_vec();
            files.iter_mut().try_for_each(|seen| self.mend_base(seen))?;
            files.retain(|seen| seen.ledger.authors().iter().flatten().any(|owner| owner.chat == chat.key));
            Ok(files)
        };
        Look::new(self, Witness::default())
            .at_files(&self.holdings_of(chat.key)?.into_iter().map(|held| held.file.path).collect_vec())?;
        let files = mended()?;
        let doubts = files
            .iter()
            .flat_map(|seen| doubts_in(seen, chat.key).into_iter().map(move |owner| (seen, owner)))
            .collect_vec();
        match unsure {
            _ if doubts.is_empty() => Ok(files),
            None => Err(undecided(
                chat,
                files.iter().map(|seen| (seen.file.name.clone(), unsure_lines(seen, chat.key))).collect(),
            )),
            Some(answer) => {
                doubts
                    .iter()
                    .try_for_each(|(seen, owner)| self.settle(&seen.file.path, *owner, answer == Unsure::Take))?;
                mended()
            }
        }
    }

    pub(super) fn separate(
        &self,
        chat: &KnownChat,
        files: &[Seen],
        separation: Separation,
    ) -> Result<Vec<Option<Vec<u8>>>> {
        let (mut contents, mut knots) = (Vec::new(), Vec::new());
        for seen in files {
            let base =
                self.text(seen.file.base)?.filter(|base| self.is_kept(seen.file.state) && is_in_step(seen, base));
            let base = base.ok_or_else(|| {
                Error::refused("nothing was changed")
                    .cause(format!("Recall has no copy of {}, which may be too large", seen.file.name))
                    .hint("use git for that file first")
            })?;
            let tangles = separation(&seen.ledger, Owner::sure(chat.key), &seen.text, &base)
                .map(|content| contents.push(content))
                .err();
            for (with, tangles) in tangles.into_iter().flatten().into_group_map_by(|tangle| tangle.with) {
                let other = with.map(|owner| self.party(owner.chat)).transpose()?;
                let other = other.map_or("the user's changes".to_owned(), |other| other.chat.id.to_string());
                knots.push(format!(
                    "{}:{} with {other}",
                    seen.file.name,
                    lines::spell(tangles.into_iter().map(|tangle| tangle.lines))
                ));
            }
        }
        if knots.is_empty() { Ok(contents) } else { Err(inseparable(chat, &knots)) }
    }

    fn holdings_of(&self, chat: LiveKey) -> Result<Vec<recall_store::live::Holding>> {
        Ok(self.live.holdings(Standing::Superseded)?.into_iter().filter(|holding| holding.chat == chat).collect())
    }

    fn files_of(&self, chat: &KnownChat) -> Result<Vec<Seen>> {
        let files = self.holdings_of(chat.key)?.into_iter().map(|holding| holding.file);
        files.sorted_by(|one, other| one.path.cmp(&other.path)).map(|file| self.load(file)).collect()
    }
}

/// Whether the file is in git and not ignored.
pub(super) fn is_versioned(seen: &Seen) -> bool {
    seen.checkout.has_git() && !seen.file.sort.is_ignored()
}

/// Whether the ledger describes these two texts. It does not where one of them is a stand-in.
fn is_in_step(seen: &Seen, base: &Text) -> bool {
    seen.ledger.present() == seen.text.hashes && seen.ledger.base() == base.hashes
}

fn doubts_in(seen: &Seen, chat: LiveKey) -> Vec<Owner> {
    seen.ledger.authors().into_iter().flatten().filter(|owner| owner.chat == chat && !owner.is_sure()).collect()
}

fn unsure_lines(seen: &Seen, chat: LiveKey) -> String {
    let lines = seen.lines_where(|owner| owner.chat == chat && !owner.is_sure());
    if lines.is_empty() && !doubts_in(seen, chat).is_empty() { "1".to_owned() } else { lines }
}

fn nothing_open(chat: &KnownChat, purpose: &str) -> Error {
    Error::not_found(format!("{} has no uncommitted lines {purpose}", chat.id))
        .hint("`recall changes` lists each chat's files")
}

pub(super) fn inseparable(chat: &KnownChat, knots: &[String]) -> Error {
    Error::refused(format!("nothing was changed, because some lines of {} cannot be separated", chat.id))
        .cause(format!("it shares {}", notes::list(knots)))
}

/// `places` are files, each with its unsure lines if it has any.
pub(super) fn undecided(chat: &KnownChat, places: Vec<(String, String)>) -> Error {
    let places = places
        .iter()
        .filter(|(_, lines)| !lines.is_empty())
        .map(|(name, lines)| format!("{name}:{lines}"))
        .collect_vec();
    Error::refused(format!("nothing was changed, because it is unsure whether {} wrote some lines", chat.id))
        .cause(format!(
            "{} changed while one of its commands ran, and somebody else may have done that",
            notes::list(&places)
        ))
        .hint("add `--unsure take` if they are the chat's, or `--unsure leave` if not")
}
