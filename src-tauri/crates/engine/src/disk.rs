//! Questions to the file system.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

/// Resolves the links in as much of `path` as exists. A chat can outlive the folder that it ran in.
pub fn without_links(path: &Path) -> PathBuf {
    let resolve = |ancestor: &Path| {
        let rest = path.strip_prefix(ancestor).ok()?;
        Some(dunce::canonicalize(ancestor).ok()?.iter().chain(rest).collect())
    };
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
}

/// Whether somebody holds the lock on this file just now. A missing file is not created.
pub fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
}
