//! Takes a context bank back through its versions in git.
//!
//! Invariant: an undo is a commit like any other, so nothing is lost by it, and the next one goes further back.

use std::path::{Path, PathBuf};

use git2::{Commit, Repository};
use jiff::Timestamp;
use recall_core::{Error, Result};

use super::book::BANKS;
use super::{Note, OpenNotebook, history};
use crate::wording;

const MESSAGE: &str = "Undo a change to a context bank";

impl OpenNotebook {
    /// Puts the bank called `name` back as it was before its last change, which may be its deletion. Returns its id.
    pub fn undo_bank(&mut self, name: &str, now: Timestamp) -> Result<String> {
        let missing = || Error::not_found(format!("there is no bank `{name}`")).hint("see `recall context list`");
        // An edit of the file is a change too.
        self.commit("Keep the notes as they are", now)?;
        let repository = history::existing(self.folder())?.ok_or_else(missing)?;
        let commits: Vec<Commit<'_>> =
            std::iter::successors(Some(repository.head()?.peel_to_commit()?), |commit| commit.parent(0).ok()).collect();
        let path = match self.bank(name) {
            Some(bank) => self.path_of(bank).strip_prefix(self.folder())?.to_owned(),
            None => commits.iter().find_map(|commit| file_of(name, commit, &repository)).ok_or_else(missing)?,
        };
        let mut versions: Vec<Option<Note>> = Vec::new();
        let mut last_blob = None;
        for commit in commits.iter().rev() {
            let blob = commit.tree()?.get_path(&path).ok().map(|entry| entry.id());
            if std::mem::replace(&mut last_blob, blob) == blob {
                continue;
            }
            let version = blob.and_then(|blob| history::note_in(&repository, blob, &path, commit));
            let is_undo = commit.summary_bytes() == Some(MESSAGE.as_bytes());
            match versions.as_slice() {
                [.., earlier, _] if is_undo && *earlier == version => drop(versions.pop()),
                [.., last] if *last == version => {}
                _ => versions.push(version),
            }
        }
        let [.., Some(earlier), _] = versions.as_slice() else {
            return Err(Error::refused(format!("`{name}` is as it was made, so there is nothing to undo"))
                .hint("`recall context delete` removes it"));
        };
        self.delete(&earlier.id);
        self.insert(earlier.clone());
        self.commit(MESSAGE, now).map(|_| earlier.id.clone())
    }
}

/// The file that a bank with this name or id had in `commit`.
fn file_of(name: &str, commit: &Commit<'_>, repository: &Repository) -> Option<PathBuf> {
    let banks = repository.find_tree(commit.tree().ok()?.get_name(BANKS)?.id()).ok()?;
    let slug = wording::slug(name);
    banks.iter().find_map(|entry| {
        let file = String::from_utf8_lossy(entry.name_bytes()).into_owned();
        let id = file.strip_suffix(".md")?;
        let is_it = id == name.trim() || id.rsplit_once('-').is_some_and(|(start, _)| start == slug);
        is_it.then(|| Path::new(BANKS).join(&file))
    })
}
