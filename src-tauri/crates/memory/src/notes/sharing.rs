//! The notes as machines share them: one commit with no parent, which each machine replaces in turn.
//!
//! Each machine keeps its own history, so forgetting can rewrite it without the others bringing the old one back.
//!
//! Invariant: only Markdown files, `projects.yaml` and the register are taken from a remote, and only inside the folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path};

use git2::build::TreeUpdateBuilder;
use git2::{Commit, FileMode, Oid, Repository, TreeWalkMode, TreeWalkResult};
use jiff::Timestamp;
use recall_core::{Context, Error, Result};
use recall_store::private;
use walkdir::WalkDir;

use super::book::LARGEST_NOTE;
use super::merge::{Files, PROJECTS, merge, register_of};
use super::{OpenNotebook, deleted, history, indexes};

/// Where a fetch puts the remote's commit.
pub const FETCHED: &str = "refs/recall/fetched";

/// The remote's commit when this machine last merged or replaced it.
const AGREED: &str = "refs/recall/agreed";

/// A commit that the remote has, or had.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shared {
    pub commit: String,
    tree: Oid,
    /// Each commit passes it on to the one that replaces it, so a remote that was started afresh has another.
    message: String,
}

impl Shared {
    fn of(commit: &Commit<'_>) -> Self {
        let message = String::from_utf8_lossy(commit.message_bytes()).into_owned();
        Self { commit: commit.id().to_string(), tree: commit.tree_id(), message }
    }
}

pub fn agreed(folder: &Path) -> Result<Option<Shared>> {
    Ok(commit_at(&repository(folder)?, AGREED).as_ref().map(Shared::of))
}

/// Notes that the remote has taken `commit`.
pub fn agree(folder: &Path, commit: &str) -> Result<()> {
    let repository = repository(folder)?;
    let commit = repository.revparse_single(commit)?.id();
    Ok(repository.reference(AGREED, commit, true, "sync").map(drop)?)
}

impl OpenNotebook {
    /// Merges the fetched commit into the notes, and commits them. Gives that commit, and whether any file changed.
    pub fn merge_fetched(&mut self, now: Timestamp) -> Result<(Shared, bool)> {
        self.commit("Keep the notes as they are", now)?;
        let repository = repository(self.folder())?;
        let fetched = commit_at(&repository, FETCHED).ok_or_else(|| Error::failed("git fetched nothing"))?;
        let base = commit_at(&repository, AGREED).filter(|base| base.message_bytes() == fetched.message_bytes());
        let base = base.map_or(Ok(Files::new()), |base| files_in(&repository, &base))?;
        let (shared, ours, theirs) =
            (Shared::of(&fetched), files_on_disk(self.folder())?, files_in(&repository, &fetched)?);
        let changed = replace_files(self.folder(), &ours, &merge([&base, &ours, &theirs], self.today())?)?;

        let their_register = register_of(&theirs);
        self.read_again();
        self.register_mut().rejected.extend(their_register.rejected);
        self.commit("Merge the notes of another machine", now)?;
        self.forget_as_elsewhere(&their_register.forgotten, now)?;

        // Forgetting may have rewritten the fetched commit, and has then replaced the repository's objects.
        let repository = self::repository(self.folder())?;
        let mut fetched = repository.find_reference(FETCHED)?;
        fetched.rename(AGREED, true, "sync")?;
        Ok((shared, changed))
    }

    /// A commit of the notes to replace `theirs` with, unless that holds the same.
    pub fn snapshot(&self, theirs: Option<&Shared>, now: Timestamp) -> Result<Option<String>> {
        let repository = repository(self.folder())?;
        let mut files = TreeUpdateBuilder::new();
        for (path, bytes) in files_on_disk(self.folder())? {
            files.upsert(path, repository.blob(&bytes)?, FileMode::Blob);
        }
        let empty = repository.find_tree(repository.treebuilder(None)?.write()?)?;
        let tree = repository.find_tree(files.create_updated(&repository, &empty)?)?;
        if theirs.is_some_and(|theirs| theirs.tree == tree.id()) {
            return Ok(None);
        }
        let message = theirs.map_or_else(|| format!("Notes, shared since {now}\n"), |theirs| theirs.message.clone());
        let author = history::author(now)?;
        Ok(Some(repository.commit(None, &author, &author, &message, &tree, &[])?.to_string()))
    }
}

fn repository(folder: &Path) -> Result<Repository> {
    history::existing(folder)?.ok_or_else(|| Error::not_found("the notes have no git repository"))
}

fn commit_at<'repository>(repository: &'repository Repository, name: &str) -> Option<Commit<'repository>> {
    repository.find_reference(name).and_then(|reference| reference.peel_to_commit()).ok()
}

fn is_shared(path: &str) -> bool {
    let is_plain = |name: &str| {
        let is_one_part = matches!(Path::new(name).components().collect::<Vec<_>>()[..], [Component::Normal(_)]);
        is_one_part && !name.starts_with('.') && !name.contains('\\') && name != indexes::FILE
    };
    let is_markdown = Path::new(path).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
    path == deleted::FILE || path == PROJECTS || (is_markdown && path.split('/').all(is_plain))
}

fn is_too_large(path: &str, bytes: u64) -> bool {
    path != deleted::FILE && bytes > LARGEST_NOTE
}

/// A file that is too large or cannot be read is an error, since its absence would delete it on the other machines.
fn files_on_disk(folder: &Path) -> Result<Files> {
    let mut files = Files::new();
    for entry in WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != ".git") {
        let path = entry?.into_path();
        let name = path.strip_prefix(folder)?.iter().map(|part| part.to_str()).collect::<Option<Vec<_>>>();
        let size = path.metadata().ok().filter(fs::Metadata::is_file).map(|file| file.len());
        if let Some((name, size)) = name.map(|parts| parts.join("/")).zip(size)
            && is_shared(&name)
        {
            if is_too_large(&name, size) {
                return Err(Error::refused(format!("{} is larger than 1 MB", path.display()))
                    .hint("shorten it, or move it out of the notes folder"));
            }
            files.insert(name, fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?);
        }
    }
    Ok(files)
}

fn files_in(repository: &Repository, commit: &Commit<'_>) -> Result<Files> {
    let mut blobs = Vec::new();
    commit.tree()?.walk(TreeWalkMode::PreOrder, |folder, entry| {
        if [FileMode::Blob, FileMode::BlobExecutable].map(i32::from).contains(&entry.filemode()) {
            blobs.push((format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes())), entry.id()));
        }
        TreeWalkResult::Ok
    })?;
    let (objects, mut files) = (repository.odb()?, Files::new());
    for (path, blob) in blobs {
        if is_shared(&path) && !is_too_large(&path, objects.read_header(blob)?.0 as u64) {
            files.insert(path, repository.find_blob(blob)?.content().to_vec());
        }
    }
    Ok(files)
}

/// Says whether any file changed. New files come before old ones go, so that a kill loses no note that is moving.
fn replace_files(folder: &Path, before: &Files, after: &Files) -> Result<bool> {
    let written: Vec<_> = after.iter().filter(|(path, bytes)| before.get(*path) != Some(*bytes)).collect();
    if let Some((path, _)) = written.iter().find(|(path, _)| !before.contains_key(*path) && folder.join(path).exists())
    {
        return Err(Error::refused(format!("{path} is in the way of another machine's file")).hint("rename it"));
    }
    written.iter().try_for_each(|(path, bytes)| private::write(&folder.join(path), bytes))?;
    let gone: BTreeSet<_> = before.keys().filter(|path| *path != deleted::FILE && !after.contains_key(*path)).collect();
    for path in &gone {
        fs::remove_file(folder.join(path)).with_context(|| format!("cannot remove {path}"))?;
    }
    Ok(!written.is_empty() || !gone.is_empty())
}
