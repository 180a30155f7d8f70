//! One chat's lines: showing them, committing them, taking them back and moving them to a worktree.
//!
//! Invariant: nothing is written until every file is known to be separable.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use recall_core::{ChatId, Context, Error, Result};
use recall_store::live::{KnownChat, LiveKey, Standing};

use crate::blame::Doer;
use crate::checkout::Checkout;
use crate::commit::{NewVersion, commit, unstage};
use crate::coordinator::{Coordinator, PATIENCE};
use crate::ledger::{Ledger, Tangle};
use crate::lines::{self, Text};
use crate::ownership::Seen;
use crate::views::{ChangesCommitted, ChangesUndone, ChatChanges, FileChange, LineOwner, NewWorktree};
use crate::{disk, git};

type Separation = fn(&Ledger, LiveKey, &Text, &Text) -> Result<Option<Vec<u8>>, Vec<Tangle>>;

impl Coordinator<'_> {
    pub fn changes(&self, chat: &KnownChat) -> Result<ChatChanges> {
        let files = self.files_of(chat)?.iter_mut().map(|seen| self.change_in(seen, chat)).collect();
        Ok(ChatChanges { chat_id: chat.id.clone(), files })
    }

    /// Makes one commit in each checkout where the chat has lines.
    pub fn commit_changes(&self, chat: &KnownChat, message: &str) -> Result<Vec<ChangesCommitted>> {
        if message.trim().is_empty() {
            return Err(Error::invalid("the commit message is empty"));
        }
        let mut files = self.versioned(self.files_of(chat)?)?;
        if files.is_empty() {
            return Err(nothing_open(chat, "that git could commit"));
        }
        let contents = self
            .separate(chat, &mut files, Ledger::only)
            .hint("commit the other's lines first, or commit both with git")?;
        let mut by_checkout = BTreeMap::<&Path, Vec<NewVersion>>::new();
        for (seen, content) in files.iter().zip(contents) {
            by_checkout.entry(&seen.file.checkout).or_default().push(new_version(seen, content));
        }
        let commit_in = |(root, versions): (&Path, Vec<NewVersion>)| {
            let sha = commit(&self.checkout_at(root), &versions, message, self.environment)?;
            Ok(ChangesCommitted {
                checkout: root.to_owned(),
                sha,
                files: versions.into_iter().map(|version| version.name).collect(),
            })
        };
        let commits = by_checkout.into_iter().map(commit_in).collect();
        self.catch_up()?;
        commits
    }

    pub fn undo_changes(&self, chat: &KnownChat) -> Result<ChangesUndone> {
        let mut files = self.files_of(chat)?;
        if files.is_empty() {
            return Err(nothing_open(chat, "to undo"));
        }
        let contents = self
            .separate(chat, &mut files, Ledger::without)
            .hint("undo the other's lines first, or edit these by hand")?;
        let snapshot = self.live.write(PATIENCE, || self.keep("recall changes undo", None, &mut files))?;
        self.rewrite(&files, &contents)?;
        Ok(ChangesUndone { files: files.into_iter().map(|seen| seen.file.path).collect(), snapshot })
    }

    /// Makes a worktree and a branch from HEAD, and moves the chat's open lines in that checkout there.
    pub fn move_to_worktree(&self, chat: &KnownChat, branch: Option<&str>) -> Result<NewWorktree> {
        let checkout = [&disk::resolve(&self.environment.folder), &chat.folder]
            .into_iter()
            .find_map(|folder| self.checkout_around(folder));
        let checkout = checkout.ok_or_else(|| {
            Error::failed("this folder is not in a git repository").hint("run it in the chat's checkout")
        })?;
        let mut files = self.versioned(self.files_of(chat)?)?;
        files.retain(|seen| seen.file.checkout == checkout.root);
        let hint = "commit the other's lines first, or go on here together";
        let moved = self.separate(chat, &mut files, Ledger::only).hint(hint)?;
        let left = self.separate(chat, &mut files, Ledger::without).hint(hint)?;

        let (folder, branch) = self.free_worktree(&checkout, &chat.id, branch)?;
        let mut add = checkout.git(self.environment).plain();
        git::run(add.args(["worktree", "add", "--quiet", "-b", &branch, "--"]).arg(&folder).arg("HEAD"), b"")
            .context("cannot make the worktree")?;
        let checkout = self.checkout_at(&folder);
        self.live.write(PATIENCE, || {
            for (seen, content) in files.iter().zip(&moved) {
                let path = checkout.root.join(&seen.file.name);
                disk::write(&path, content.as_deref(), disk::mode(&seen.file.path))?;
                self.look_after(&path, Doer::Chat(chat.key), None)?;
            }
            if files.is_empty() { Ok(()) } else { self.keep("recall worktree", None, &mut files).map(drop) }
        })?;
        self.rewrite(&files, &left)?;
        Ok(NewWorktree {
            chat_id: chat.id.clone(),
            folder,
            branch,
            files: files.into_iter().map(|seen| seen.file.name).collect(),
        })
    }

    /// The chat that runs this process: of those with a command running, the one that is `named` or the only one.
    pub fn calling_chat(&self, named: &[ChatId]) -> Result<KnownChat> {
        let running = self
            .commands_at(self.now.as_nanosecond() as i64)?
            .into_iter()
            .map(|(command, _)| command.chat)
            .collect_vec();
        let here = self.workplace(&disk::resolve(&self.environment.folder));
        let is_candidate = |chat: &KnownChat| match named {
            [] => self.workplace(&chat.folder).root == here.root && self.assess(chat.clone()).is_live,
            _ => named.contains(&chat.id),
        };
        let candidates =
            self.live.chats()?.into_iter().filter(is_candidate).max_set_by_key(|chat| running.contains(&chat.key));
        candidates.into_iter().exactly_one().map_err(|_| {
            Error::failed("cannot tell which chat is calling")
                .hint("name it with --chat; `recall status` lists the chats")
        })
    }

    /// Who wrote the uncommitted lines of a file.
    pub fn line_owners(&self, path: &Path) -> Result<Vec<LineOwner>> {
        let Some(seen) = self.live.write(PATIENCE, || self.look(&disk::resolve(path)))? else { return Ok(Vec::new()) };
        let lines = seen.ledger.written().map(|(chat, number, _)| (chat, number)).into_group_map().into_iter().sorted();
        lines.map(|(chat, lines)| Ok(LineOwner { chat_id: self.party(chat)?.chat.id.clone(), lines })).collect()
    }

    /// Against HEAD if the chat's lines stand alone, so that the diff shows no line of another's even as context.
    pub(crate) fn change_in(&self, seen: &mut Seen, chat: &KnownChat) -> FileChange {
        let base = self.base_of(seen);
        let (before, after) = match seen.ledger.only(chat.key, &seen.text, &base) {
            Ok(after) => (base.bytes().map(<[u8]>::to_vec), after),
            Err(_) => seen.ledger.before_and_after(chat.key, &seen.text, &base),
        };
        file_change(&chat.id, &seen.file.checkout, &seen.file.name, before.as_deref(), after.as_deref())
    }

    fn files_of(&self, chat: &KnownChat) -> Result<Vec<Seen>> {
        let held = self.live.holdings(Standing::Superseded)?.into_iter().filter(|holding| holding.chat == chat.key);
        let paths = held.map(|holding| holding.file.path).sorted().collect_vec();
        self.live.write(PATIENCE, || paths.iter().map(|path| self.look(path)).flatten_ok().collect())
    }

    /// Leaves out files that are outside git, or that git ignores.
    fn versioned(&self, mut files: Vec<Seen>) -> Result<Vec<Seen>> {
        files.retain(|seen| seen.checkout.has_git());
        let mut visible = Vec::new();
        for (root, new) in
            files.iter().filter(|seen| !seen.ledger.has_base()).into_group_map_by(|seen| &seen.file.checkout)
        {
            let names = new.iter().map(|seen| &*seen.file.name).collect_vec();
            let dirty = self.checkout_at(root).git(self.environment).dirty(&names, PATIENCE)?;
            visible.extend(dirty.into_iter().map(|file| root.join(file.name)));
        }
        files.retain(|seen| seen.ledger.has_base() || visible.contains(&seen.file.path));
        Ok(files)
    }

    fn separate(&self, chat: &KnownChat, files: &mut [Seen], separation: Separation) -> Result<Vec<Option<Vec<u8>>>> {
        let (mut contents, mut knots) = (Vec::new(), Vec::new());
        for seen in files {
            let base = self.base_of(seen);
            let tangles =
                separation(&seen.ledger, chat.key, &seen.text, &base).map(|content| contents.push(content)).err();
            for (with, tangles) in tangles.into_iter().flatten().into_group_map_by(|tangle| tangle.with) {
                let other = with.map_or(Ok("changes of no chat".to_owned()), |key| {
                    self.party(key).map(|other| other.chat.id.to_string())
                })?;
                knots.push(format!(
                    "{}:{} with {other}",
                    seen.file.name,
                    lines::spell(tangles.into_iter().map(|tangle| tangle.lines))
                ));
            }
        }
        if knots.is_empty() {
            return Ok(contents);
        }
        Err(Error::refused(format!("nothing was changed, because some lines of {} cannot be separated", chat.id))
            .cause(format!("it shares {}", knots.join("; "))))
    }

    fn rewrite(&self, files: &[Seen], contents: &[Option<Vec<u8>>]) -> Result<()> {
        self.live.write(PATIENCE, || {
            for seen in files {
                if disk::read(&seen.file.path)?.is_none_or(|now| now.text.bytes() != seen.text.bytes()) {
                    return Err(
                        Error::refused(format!("{} has just been changed again", seen.file.name)).hint("try again")
                    );
                }
            }
            files.iter().zip(contents).try_for_each(|(seen, content)| {
                disk::write(&seen.file.path, content.as_deref(), None)?;
                self.look_after(&seen.file.path, Doer::Recall, None).map(drop)
            })
        })?;
        for (seen, content) in files.iter().zip(contents).filter(|(seen, _)| seen.checkout.has_git()) {
            unstage(&seen.checkout, &seen.text, &new_version(seen, content.clone()), self.environment)
                .context("the lines have left the working files, but they are still staged")
                .hint("run `git reset` to unstage them")?;
        }
        Ok(())
    }

    /// A folder beside the repository and a branch, neither of which exists yet.
    fn free_worktree(&self, checkout: &Checkout, chat: &ChatId, branch: Option<&str>) -> Result<(PathBuf, String)> {
        // Some agents' ids begin with the time, so the end tells chats apart better.
        let letters = chat.native().chars().filter(char::is_ascii_alphanumeric).collect::<String>();
        let own = format!("{}-{}", chat.agent(), &letters[letters.len().saturating_sub(6)..]);
        let candidate = |number: u32| {
            let suffix = if number == 1 { String::new() } else { format!("-{number}") };
            let mut folder = checkout.repo().as_os_str().to_owned();
            folder.push(format!("-{}{suffix}", branch.map_or(own.clone(), |branch| branch.replace(['/', '\\'], "-"))));
            (PathBuf::from(folder), branch.map_or(format!("recall/{own}{suffix}"), str::to_owned))
        };
        let is_free = |(folder, name): &(PathBuf, String)| {
            !folder.exists()
                && (branch.is_some() || checkout.commit_id(&format!("refs/heads/{name}"), self.environment).is_none())
        };
        (1..100).map(candidate).find(is_free).ok_or_else(|| {
            Error::failed("this chat has too many worktrees").hint("remove some with `git worktree remove`")
        })
    }
}

fn new_version(seen: &Seen, content: Option<Vec<u8>>) -> NewVersion {
    let is_executable = disk::mode(&seen.file.path).is_some_and(|mode| mode & 0o100 != 0);
    NewVersion { name: seen.file.name.clone(), content, is_executable }
}

fn nothing_open(chat: &KnownChat, purpose: &str) -> Error {
    Error::not_found(format!("{} has no uncommitted lines {purpose}", chat.id))
        .hint("`recall status` lists each chat's files")
}

pub(crate) fn file_change(
    chat: &ChatId,
    checkout: &Path,
    name: &str,
    before: Option<&[u8]>,
    after: Option<&[u8]>,
) -> FileChange {
    let label =
        |side: &str, content: Option<&[u8]>| content.map_or("/dev/null".to_owned(), |_| format!("{side}/{name}"));
    let (from, to) = (label("a", before), label("b", after));
    let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
    let mut change = FileChange {
        chat_id: chat.clone(),
        checkout: checkout.to_owned(),
        file: name.to_owned(),
        added: 0,
        removed: 0,
        diff: String::new(),
    };
    if lines::is_binary(before) || lines::is_binary(after) {
        change.diff = format!("Binary files {from} and {to} differ\n");
        return change;
    }
    let diff = similar::TextDiff::from_lines(before, after);
    let count = |tag| diff.iter_all_changes().filter(|line| line.tag() == tag).count() as u32;
    (change.added, change.removed) = (count(similar::ChangeTag::Insert), count(similar::ChangeTag::Delete));
    change.diff = format!("--- {from}\n+++ {to}\n{}", diff.unified_diff());
    change
}
