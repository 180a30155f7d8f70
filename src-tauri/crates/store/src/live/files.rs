//! Working files, the chats that have lines in them, and what each chat has been told about them.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use recall_core::Result;
use recall_core::config::Situation;
use rusqlite::{Row, params};

use super::{Listed, Live, LiveKey, Place, path_at, spelled};
use crate::columns::{Parsed, Time, compress, decompress};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileKey(pub i64);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TrackedFile {
    pub key: FileKey,
    /// Absolute, with links resolved.
    pub path: PathBuf,
    pub checkout: PathBuf,
    /// Relative to the checkout, with forward slashes.
    pub name: String,
    /// The file's size and times when it was last read, as a hash.
    pub stamp: i64,
    /// The checkout's HEAD then, as a hash.
    pub head: i64,
}

/// That a chat has written to a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Holding {
    pub file: TrackedFile,
    pub chat: LiveKey,
    pub standing: Standing,
    /// The branch that its lines were last seen on.
    pub branch: Option<String>,
    /// When its lines last became open.
    pub at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// Its lines were committed or are gone.
    Settled,
    /// Another chat has rewritten all of its uncommitted lines.
    Superseded,
    Open,
}

impl Listed for Standing {
    const LIST: &[Self] = &[Self::Settled, Self::Superseded, Self::Open];
}

const FILE_COLUMNS: &str = "key, path, checkout, name, stamp, head";

impl Live {
    pub fn file(&self, path: &Path) -> Result<Option<(TrackedFile, Vec<u8>)>> {
        let sql = format!("SELECT {FILE_COLUMNS}, ledger FROM files WHERE path = ?1");
        Ok(self.rows(&sql, [spelled(path)], |row| Ok((read_file(row)?, row.get(6)?)))?.pop())
    }

    pub fn files(&self) -> Result<Vec<TrackedFile>> {
        self.rows(&format!("SELECT {FILE_COLUMNS} FROM files"), [], read_file)
    }

    /// Stores `file`. One with the default key is new, and gets its own.
    pub fn save_file(&self, file: &mut TrackedFile, ledger: &[u8], now: Timestamp) -> Result<()> {
        self.run(
            "INSERT INTO files VALUES (nullif(?1, 0), ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (key) DO UPDATE
             SET checkout = ?3, name = ?4, stamp = ?5, head = ?6, seen_at = ?7, ledger = ?8",
            params![
                file.key.0,
                spelled(&file.path),
                spelled(&file.checkout),
                file.name,
                file.stamp,
                file.head,
                now.as_millisecond(),
                ledger,
            ],
        )?;
        if file.key == FileKey::default() {
            file.key = FileKey(self.connection.last_insert_rowid());
        }
        Ok(())
    }

    pub fn remove_file(&self, path: &Path) -> Result<()> {
        self.run("DELETE FROM files WHERE path = ?1", [spelled(path)]).map(drop)
    }

    /// Every holding that is at least `standing`.
    pub fn holdings(&self, standing: Standing) -> Result<Vec<Holding>> {
        self.holdings_where("standing >= ?1", [Place(standing)])
    }

    /// The holdings on files of this name, in any checkout.
    pub fn holdings_named(&self, name: &str) -> Result<Vec<Holding>> {
        self.holdings_where("name = ?1", [name])
    }

    pub fn set_holding(&self, holding: &Holding) -> Result<()> {
        let Holding { file, chat, standing, branch, at } = holding;
        let values = params![file.key.0, chat.0, Place(*standing), branch, at.as_millisecond()];
        self.run("INSERT OR REPLACE INTO holdings VALUES (?1, ?2, ?3, ?4, ?5)", values).map(drop)
    }

    /// Keeps the file's content at `version`, in case a command turns out to destroy it.
    pub fn save_copy(&self, file: FileKey, version: i64, content: &[u8], now: Timestamp) -> Result<()> {
        let values = params![file.0, version, now.as_millisecond(), compress(content)?];
        self.run("INSERT OR REPLACE INTO copies VALUES (?1, ?2, ?3, ?4)", values).map(drop)
    }

    pub fn copy(&self, file: FileKey, version: i64) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT content FROM copies WHERE file = ?1 AND version = ?2";
        Ok(self.value::<Vec<u8>>(sql, [file.0, version])?.as_deref().map(decompress).transpose()?)
    }

    pub fn copied_files(&self) -> Result<Vec<FileKey>> {
        self.rows("SELECT file FROM copies", [], |row| row.get(0).map(FileKey))
    }

    pub fn remove_copy(&self, file: FileKey) -> Result<()> {
        self.run("DELETE FROM copies WHERE file = ?1", [file.0]).map(drop)
    }

    /// The worst that `chat` has been told about `other` on a file. `command` is 0 for edits.
    pub fn warning(&self, file: FileKey, chat: LiveKey, other: LiveKey, command: i64) -> Result<Option<Situation>> {
        let sql = "SELECT situation FROM warnings WHERE file = ?1 AND chat = ?2 AND other = ?3 AND command = ?4";
        Ok(self.value::<Parsed<_>>(sql, [file.0, chat.0, other.0, command])?.map(|situation| situation.0))
    }

    pub fn set_warning(&self, file: FileKey, chat: LiveKey, other: LiveKey, command: i64, to: Situation) -> Result<()> {
        let values = params![file.0, chat.0, other.0, command, to.name()];
        self.run("INSERT OR REPLACE INTO warnings VALUES (?1, ?2, ?3, ?4, ?5)", values).map(drop)
    }

    /// Each chat that ran into another's lines with an edit, as `(file, chat, other)`.
    pub fn collisions(&self) -> Result<Vec<(FileKey, LiveKey, LiveKey)>> {
        let sql = "SELECT file, chat, other FROM warnings WHERE situation = ?1";
        self.rows(sql, [Situation::SameCopy.name()], |row| {
            Ok((FileKey(row.get(0)?), LiveKey(row.get(1)?), LiveKey(row.get(2)?)))
        })
    }

    /// Forgets what chats were told about `other`'s lines in this working copy of a file.
    pub fn clear_warnings(&self, file: FileKey, other: LiveKey) -> Result<()> {
        self.run("DELETE FROM warnings WHERE file = ?1 AND other = ?2", [file.0, other.0]).map(drop)
    }

    fn holdings_where(&self, condition: &str, parameters: impl rusqlite::Params) -> Result<Vec<Holding>> {
        let sql = format!(
            "SELECT {FILE_COLUMNS}, chat, standing, branch, at FROM holdings JOIN files ON key = file WHERE {condition}"
        );
        self.rows(&sql, parameters, |row| {
            Ok(Holding {
                file: read_file(row)?,
                chat: LiveKey(row.get(6)?),
                standing: row.get::<_, Place<_>>(7)?.0,
                branch: row.get(8)?,
                at: row.get::<_, Time>(9)?.0,
            })
        })
    }
}

fn read_file(row: &Row<'_>) -> rusqlite::Result<TrackedFile> {
    Ok(TrackedFile {
        key: FileKey(row.get(0)?),
        path: path_at(row, 1)?,
        checkout: path_at(row, 2)?,
        name: row.get(3)?,
        stamp: row.get(4)?,
        head: row.get(5)?,
    })
}
