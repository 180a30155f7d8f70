//! Deletes Recall's own data.
//!
//! Invariant: `RECALL_HOME` can be any folder, so only names that Recall gives are deleted, never the folder's content
//! as such. The notes and the Python package's `recall.db` are the person's.

use std::fs;
use std::path::PathBuf;

use recall_core::{Context, Error, Result};

use crate::Api;
use crate::disk::is_locked;

impl Api {
    /// What [`Api::purge`] would delete.
    pub fn data_files(&self) -> Vec<PathBuf> {
        let is_ours = |path: &PathBuf| self.places.is_ours(path) && !self.places.notes.starts_with(path);
        let entries = fs::read_dir(&self.places.data).into_iter().flatten().flatten();
        let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(is_ours).collect();
        files.sort();
        files
    }

    pub fn purge(&self) -> Result<()> {
        if is_locked(&self.places.engine_lock()) {
            return Err(Error::refused("your data was not deleted")
                .cause("Recall is running")
                .hint("quit the app or `recall daemon`, then run this again"));
        }
        for path in self.data_files() {
            let removed = if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
            removed.with_context(|| format!("cannot delete {}", path.display()))?;
        }
        // It stays if anything else is in it.
        let _ = fs::remove_dir(&self.places.data);
        Ok(())
    }
}
