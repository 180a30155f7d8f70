//! `recall.db`, the database of the Python package `recall-agents`.
//!
//! Invariant: it is never written, and no file appears beside it.

use std::io::Read;
use std::path::Path;

use flate2::read::ZlibDecoder;
use jiff::Timestamp;
use recall_core::{Error, Result};
use rusqlite::{Connection, OpenFlags};

use crate::columns::rows;
use crate::database;

/// A copy of a chat that unpacks to more is not read.
const LARGEST_COPY: u64 = 64 << 20;

pub struct PythonHistory(Connection);

impl PythonHistory {
    pub fn open(path: &Path) -> Result<Self> {
        let [_, log, _] = database::files(path);
        let mut name = path.to_string_lossy().replace('%', "%25").replace('?', "%3F").replace('#', "%23");
        // Even a reader leaves a log behind, unless it is promised that nobody writes.
        name.push_str(if log.exists() { "" } else { "?immutable=1" });
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let history = Self(Connection::open_with_flags(format!("file:{name}"), flags)?);
        if !history.has_table("chat_archive")? {
            return Err(Error::refused("this database is not the Python package's recall.db")
                .cause("it has no table `chat_archive`")
                .hint("to move this Recall's own history, use `recall export`"));
        }
        Ok(history)
    }

    /// The ids of its chats, oldest copy first.
    pub fn chats(&self) -> Result<Vec<String>> {
        rows(&self.0, "SELECT id FROM chat_archive WHERE id NOT NULL GROUP BY id ORDER BY min(rowid)", [], |row| {
            row.get(0)
        })
    }

    /// The JSON of each file that held the chat, or why it cannot be read.
    pub fn copies(&self, chat: &str) -> Result<Vec<Result<String>>> {
        let sql = "SELECT data FROM chat_archive WHERE id = ?1 ORDER BY rowid";
        rows(&self.0, sql, [chat], |row| Ok(unpack(row.get_ref(0)?.as_bytes().unwrap_or_default())))
    }

    /// The ids of the chats that were forgotten, with the time of that if it is known.
    pub fn forgotten(&self) -> Result<Vec<(String, Option<Timestamp>)>> {
        if !self.has_table("forgotten_chats")? {
            return Ok(Vec::new());
        }
        rows(&self.0, "SELECT * FROM forgotten_chats WHERE id NOT NULL", [], |row| {
            let at = row.get::<_, f64>("at").ok().and_then(|at| Timestamp::from_second(at as i64).ok());
            Ok((row.get("id")?, at))
        })
    }

    fn has_table(&self, name: &str) -> Result<bool> {
        Ok(self.0.prepare("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?1")?.exists([name])?)
    }
}

fn unpack(data: &[u8]) -> Result<String> {
    let mut json = Vec::new();
    if ZlibDecoder::new(data).take(LARGEST_COPY + 1).read_to_end(&mut json)? as u64 > LARGEST_COPY {
        return Err(Error::refused(format!("it unpacks to over {} MiB", LARGEST_COPY >> 20)));
    }
    Ok(String::from_utf8_lossy(&json).into_owned())
}
