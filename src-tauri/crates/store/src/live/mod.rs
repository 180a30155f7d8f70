//! `live.db`: what running chats are doing now. Hooks write it, so it is small and quick to open.
//!
//! Invariant: every stored text names its chat, or lies in the ledger of a file that names it.

mod calls;
mod chats;
mod files;
mod mail;
mod queue;
mod receipts;
mod snapshots;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use recall_core::redact::redact;
use recall_core::{Context, Places, Result};
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use rusqlite::{Connection, Params, Row};

pub use self::calls::{Caller, Command, Intent};
pub use self::chats::{KnownChat, LiveKey};
pub use self::files::{FileKey, Holding, Standing, TrackedFile};
pub use self::mail::{Letter, LetterKind, NewLetter};
pub use self::queue::{HookTimes, MovedTranscript};
pub use self::receipts::{HandedItem, StoredReceipt};
pub use self::snapshots::{KeptFile, StoredSnapshot};
use crate::database::{self, Schema};

/// A hook changes a row in each of many tables, and the next one reads all those pages back from the log, so they are small.
const SCHEMA: Schema = Schema {
    name: "live.db",
    migrations: &[include_str!("schema.sql"), "ALTER TABLE snapshots ADD restored INTEGER NOT NULL DEFAULT 0"],
    page_size: 1024,
};

pub struct Live {
    connection: Connection,
}

/// Rows from before these times are of no more use.
#[derive(Clone, Copy, Debug)]
pub struct Expiry {
    /// Mail, tokens, commands, intents and copies.
    pub talk: Timestamp,
    /// Snapshots, and chats and files that have not moved.
    pub work: Timestamp,
    pub receipts: Timestamp,
}

impl Live {
    pub fn open(places: &Places) -> Result<Self> {
        Ok(Self { connection: database::open(&places.live(), &SCHEMA)? })
    }

    /// Opens the store only if something has made it.
    pub fn existing(places: &Places) -> Result<Option<Self>> {
        places.live().exists().then(|| Self::open(places)).transpose()
    }

    /// Removes a damaged store, so that coordination starts afresh.
    pub fn discard(places: &Places) -> Result<()> {
        let files = database::files(&places.live());
        Ok(files.iter().filter(|file| file.exists()).try_for_each(std::fs::remove_file)?)
    }

    /// Does `work` in one transaction, after waiting at most `patience` for the write lock.
    pub fn write<T>(&self, patience: Duration, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.begin(patience).context("cannot write live.db")?;
        let outcome = work().and_then(|value| database::commit(&self.connection).map(|()| value));
        if !self.connection.is_autocommit() {
            self.connection.execute_batch("ROLLBACK")?;
        }
        // The work is committed, so a log that stays long is no reason to lose its result.
        if let Err(error) = database::tidy(&self.connection) {
            tracing::warn!("cannot shorten the log of live.db: {error}");
        }
        outcome
    }

    /// SQLite's own waiting backs off to 100 ms, so among many hooks the one that waited longest would starve.
    fn begin(&self, patience: Duration) -> rusqlite::Result<()> {
        let started = Instant::now();
        self.connection.busy_timeout(Duration::ZERO)?;
        loop {
            match self.connection.execute_batch("BEGIN IMMEDIATE") {
                Err(error) if is_busy(&error) && started.elapsed() < patience => {
                    std::thread::sleep(Duration::from_millis(1));
                }
                outcome => return self.connection.busy_timeout(patience).and(outcome),
            }
        }
    }

    pub fn expire(&self, expiry: Expiry) -> Result<()> {
        let (talk, work) = (expiry.talk.as_millisecond(), expiry.work.as_millisecond());
        self.run("DELETE FROM receipts WHERE at < ?1", [expiry.receipts.as_millisecond()])?;
        self.connection.execute_batch(&format!(
            "DELETE FROM mail WHERE at < {talk};
             DELETE FROM tokens WHERE at < {talk};
             DELETE FROM introductions WHERE at < {talk};
             DELETE FROM intents WHERE at < {talk};
             DELETE FROM copies WHERE at < {talk};
             DELETE FROM followed WHERE modified < {talk};
             DELETE FROM commands WHERE started / 1000000 < {talk};
             DELETE FROM snapshots WHERE at < {work};
             DELETE FROM moved WHERE at < {work};
             DELETE FROM files WHERE key NOT IN (SELECT file FROM holdings) AND seen_at < {talk};
             DELETE FROM files WHERE seen_at < {work} AND key NOT IN (
                 SELECT file FROM holdings JOIN chats ON chats.key = chat WHERE standing > 0 AND chats.seen_at >= {work});
             DELETE FROM chats WHERE seen_at < {work} AND key NOT IN (SELECT chat FROM holdings)
                 AND key NOT IN (SELECT value FROM snapshot_files, json_each(owners))"
        ))?;
        Ok(())
    }

    /// Puts what chats were asked and handed, and what they wrote to each other, through today's redaction rules.
    pub fn redact_again(&self) -> Result<()> {
        self.write(Duration::from_secs(10), || {
            let receipts = [("receipts", "cue"), ("handed", "title"), ("handed", "text")];
            for (table, column) in [[("chats", "title"), ("chats", "task"), ("mail", "text")], receipts].concat() {
                let sql = format!("SELECT key, {column} FROM {table} WHERE {column} IS NOT NULL");
                let texts: Vec<(i64, String)> = self.rows(&sql, [], |row| row.try_into())?;
                for (key, text) in texts {
                    let sql = format!("UPDATE {table} SET {column} = ?2 WHERE key = ?1");
                    self.run(&sql, (key, redact(&text).into_owned()))?;
                }
            }
            Ok(())
        })?;
        self.scrub()
    }

    /// Leaves no byte of a deleted row on disk.
    pub fn scrub(&self) -> Result<()> {
        self.connection.busy_timeout(Duration::from_secs(10))?;
        database::vacuum(&self.connection)
    }

    fn run(&self, sql: &str, parameters: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(parameters)?)
    }

    fn rows<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        crate::columns::rows(&self.connection, sql, parameters, read)
    }

    fn value<T: FromSql>(&self, sql: &str, parameters: impl Params) -> Result<Option<T>> {
        Ok(self.rows(sql, parameters, |row| row.get(0))?.pop())
    }
}

fn is_busy(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseBusy)
}

fn path_at(row: &Row<'_>, column: usize) -> rusqlite::Result<PathBuf> {
    row.get::<_, String>(column).map(PathBuf::from)
}

fn spelled(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// An enum that is stored as its place in a list, which may therefore only grow at its end.
trait Listed: Copy + PartialEq + 'static {
    const LIST: &[Self];
}

struct Place<T>(T);

impl<T: Listed> ToSql for Place<T> {
    fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
        (T::LIST.iter().take_while(|each| **each != self.0).count() as i64).to_sql(assign)
    }
}

impl<T: Listed> FromSql for Place<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let place = value.as_i64()?;
        T::LIST.get(place as usize).copied().map(Self).ok_or(FromSqlError::OutOfRange(place))
    }
}
