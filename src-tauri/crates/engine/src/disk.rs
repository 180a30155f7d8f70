//! Questions to the file system.

use std::fs::{File, TryLockError};
use std::path::Path;

pub use recall_coordination::without_links;

/// Whether somebody holds the lock on this file just now. A missing file is not created.
pub fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
}
