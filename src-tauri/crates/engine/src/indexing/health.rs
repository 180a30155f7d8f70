//! What `doctor` reports of the stores. Nothing here indexes or creates a file.

use std::path::PathBuf;

use jiff::Timestamp;
use recall_core::{Error, Result, text};
use recall_store::archive::Archive;
use recall_store::index::Index;

use super::{IndexingLock, mend, stores};
use crate::Api;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RootSummary {
    pub root: String,
    /// Without subagents.
    pub chats: u32,
    /// When it was last scanned in full.
    pub indexed_at: Option<Timestamp>,
    /// The transcripts that are there now. Some files and no chats means a format that this release cannot read.
    pub files: u32,
    pub skipped_lines: u32,
    pub unknown_records: u32,
    pub unreadable: Vec<UnreadableFile>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnreadableFile {
    pub path: PathBuf,
    pub reason: String,
}

impl Api {
    /// One summary for each root that was ever scanned.
    pub fn root_summaries(&self) -> Result<Vec<RootSummary>> {
        let Some(archive) = Archive::read_only(&self.places)? else { return Ok(Vec::new()) };
        let chats = Index::open(&self.places)?.count_by_root()?;
        let summarise = |(root, scanned): (String, Timestamp)| {
            let totals = archive.source_totals(&root)?;
            Ok(RootSummary {
                chats: chats.get(&root).copied().unwrap_or(0),
                root,
                indexed_at: Some(scanned),
                files: totals.files,
                skipped_lines: totals.skipped,
                unknown_records: totals.unknown,
                unreadable: totals.failures.into_iter().map(|(path, reason)| UnreadableFile { path, reason }).collect(),
            })
        };
        archive.scans()?.into_iter().map(summarise).collect()
    }

    /// What is wrong with the archive and the index, each with its remedy. It reads both through.
    pub fn store_problems(&self) -> Vec<Error> {
        let mut problems = Vec::from_iter(stores::check_archive(&self.places).err());
        if let Err(error) = Index::open(&self.places).and_then(|index| index.check()) {
            problems.push(error.context("the index cannot be read").hint("run `recall index --rebuild`"));
        }
        if IndexingLock::is_unfinished(&self.places) && !self.is_indexing() {
            problems.push(Error::failed("the last indexing did not finish").hint("run `recall index`"));
        }
        let Ok(Some(archive)) = Archive::read_only(&self.places) else { return problems };
        if let Ok(chunks @ [(chat, _), ..]) = mend::find_damage(&archive).as_deref() {
            let message =
                format!("the archive has {}, the first in {chat}", text::count(chunks.len(), "damaged chunk"));
            problems
                .push(Error::failed(message).hint("`recall index --rebuild` mends those that your agents still have"));
        }
        if let Ok(chats @ [_, ..]) = archive.unfinished_erasures().as_deref() {
            let message = format!("erasing {} did not finish", text::count(chats.len(), "chat"));
            problems.push(Error::failed(message).hint("run `recall index`"));
        }
        problems
    }
}
