//! The files that chats edited and the commits that they made.

use jiff::Timestamp;
use recall_core::Result;

use super::{ChatKey, Index};
use crate::columns::Time;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EditedFile {
    pub chat: ChatKey,
    /// As the chat's edits spell it. Both ends of a move count as edited.
    pub path: String,
    pub last_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChatCommit {
    pub chat: ChatKey,
    pub seq: u32,
    /// As git printed it, so usually abbreviated.
    pub sha: String,
    pub branch: Option<String>,
    pub at: Option<Timestamp>,
}

impl Index {
    /// Every edited file whose last part is `file_name`, in whichever folder or checkout.
    pub fn editors(&self, file_name: &str) -> Result<Vec<EditedFile>> {
        self.edited_files("SELECT chat, path, last_at FROM files WHERE name = ?1 ORDER BY last_at, path", [file_name])
    }

    pub fn edited_paths(&self, chat: ChatKey) -> Result<Vec<EditedFile>> {
        self.edited_files("SELECT chat, path, last_at FROM files WHERE chat = ?1 ORDER BY path", [chat.0])
    }

    /// Every edited file in or under `folder`.
    pub fn edited_under(&self, folder: &str) -> Result<Vec<EditedFile>> {
        let sql =
            "SELECT chat, path, last_at FROM files WHERE substr(path, 1, length(?1) + 1) IN (?1 || '/', ?1 || '\\')";
        self.edited_files(sql, [folder])
    }

    /// The commits of all chats, oldest first.
    pub fn commits(&self) -> Result<Vec<ChatCommit>> {
        self.rows("SELECT chat, seq, sha, branch, at FROM commits ORDER BY at, sha", [], |row| {
            let at = row.get::<_, Option<Time>>(4)?.map(|at| at.0);
            Ok(ChatCommit { chat: ChatKey(row.get(0)?), seq: row.get(1)?, sha: row.get(2)?, branch: row.get(3)?, at })
        })
    }

    fn edited_files(&self, sql: &str, parameters: impl rusqlite::Params) -> Result<Vec<EditedFile>> {
        self.rows(sql, parameters, |row| {
            let last_at = row.get::<_, Option<Time>>(2)?.map(|at| at.0);
            Ok(EditedFile { chat: ChatKey(row.get(0)?), path: row.get(1)?, last_at })
        })
    }
}
