//! What the person keeps out of Recall or away from agents: private spans, forgotten chats and held text.

mod forget;
mod held;
mod private;
mod secrets;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use recall_core::policy::{Policy, Subject};
use recall_core::{ChatId, Result};
use recall_store::archive::{Archive, PolicyKind};
use recall_store::index::IndexedChat;

pub use self::forget::*;
pub use self::held::HeldPassage;
pub(crate) use self::held::Screen;
pub use self::private::*;
pub use self::secrets::*;
use crate::Api;
use crate::disk::without_links;

impl Api {
    /// Oldest first. There are none before there is an archive.
    pub(crate) fn policies(&self, kind: PolicyKind) -> Result<Vec<Policy>> {
        Archive::read_only(&self.places)?.map_or(Ok(Vec::new()), |archive| archive.policies(kind))
    }
}

/// A chat as policies see it. The archive knows the ancestors above `parent`.
pub(crate) fn subject(
    archive: &Archive,
    chat: &ChatId,
    parent: Option<&ChatId>,
    folder: Option<&Path>,
) -> Result<Subject> {
    let (mut lineage, mut next) = (vec![chat.clone()], parent.cloned());
    while let Some(ancestor) = next.filter(|ancestor| !lineage.contains(ancestor)) {
        next = archive.chat(&ancestor)?.and_then(|(_, archived)| archived.parent);
        lineage.push(ancestor);
    }
    Ok(Subject { lineage, folder: folder.map(without_links) })
}

/// The folders that a project's chats started in. One that started in the home folder or above it belongs to the project
/// by its words, and its folder holds every other project too.
fn starting_folders(chats: &[IndexedChat], home: &Path) -> BTreeSet<String> {
    chats.iter().filter_map(|chat| chat.folder.clone()).filter(|folder| !home.starts_with(folder)).collect()
}

/// The Markdown files of the notes folder, each with its text.
fn notes(folder: &Path) -> impl Iterator<Item = (PathBuf, String)> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let files = entries.filter_entry(|entry| entry.file_name() != ".git").flatten().map(walkdir::DirEntry::into_path);
    let is_note = |path: &PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md")) && path.is_file();
    files.filter(is_note).filter_map(|path| {
        let text = encoding_rs::UTF_8.decode(&std::fs::read(&path).ok()?).0.into_owned();
        Some((path, text))
    })
}
