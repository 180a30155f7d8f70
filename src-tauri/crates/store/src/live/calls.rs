//! Tool calls that were let through: edits that are about to be made, and shell commands with their times.

use std::path::PathBuf;

use jiff::Timestamp;
use recall_core::Result;
use rusqlite::params;

use super::{FileKey, Live, LiveKey, path_at};
use crate::columns::Time;

/// A chat, or one of its subagents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Caller {
    pub chat: LiveKey,
    pub subagent: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Intent {
    pub chat: LiveKey,
    pub call: Option<String>,
    pub at: Timestamp,
    /// The chat has moved on, so the edit stops nobody. It still explains the change, should that arrive.
    pub lapsed: bool,
    pub plan: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    pub key: i64,
    pub chat: LiveKey,
    /// Nanoseconds on the file system's clock.
    pub started: i64,
    pub ended: Option<i64>,
    /// The files that it changed have all been looked at.
    pub swept: bool,
    pub reach: Vec<u8>,
}

impl Live {
    pub fn add_intent(
        &self,
        file: FileKey,
        by: &Caller,
        call: Option<&str>,
        plan: &[u8],
        now: Timestamp,
    ) -> Result<()> {
        let values = params![file.0, by.chat.0, by.subagent, call, now.as_millisecond(), plan];
        self.run("INSERT INTO intents VALUES (NULL, ?1, ?2, ?3, ?4, ?5, 0, ?6)", values).map(drop)
    }

    /// Newest first.
    pub fn intents(&self, file: FileKey) -> Result<Vec<Intent>> {
        self.rows(
            "SELECT chat, call, at, lapsed, plan FROM intents WHERE file = ?1 ORDER BY key DESC",
            [file.0],
            |row| {
                Ok(Intent {
                    chat: LiveKey(row.get(0)?),
                    call: row.get(1)?,
                    at: row.get::<_, Time>(2)?.0,
                    lapsed: row.get(3)?,
                    plan: row.get(4)?,
                })
            },
        )
    }

    /// The files that some chat has set out to edit, with that chat.
    pub fn intended_files(&self) -> Result<Vec<(PathBuf, LiveKey)>> {
        let sql = "SELECT DISTINCT path, chat FROM intents JOIN files ON files.key = file";
        self.rows(sql, [], |row| Ok((path_at(row, 0)?, LiveKey(row.get(1)?))))
    }

    pub fn lapse_intents(&self, by: &Caller) -> Result<()> {
        let sql = "UPDATE intents SET lapsed = 1 WHERE chat = ?1 AND subagent IS ?2 AND NOT lapsed";
        self.run(sql, params![by.chat.0, by.subagent]).map(drop)
    }

    pub fn remove_intent(&self, file: FileKey, chat: LiveKey, call: Option<&str>) -> Result<()> {
        self.run("DELETE FROM intents WHERE file = ?1 AND chat = ?2 AND call IS ?3", params![file.0, chat.0, call])
            .map(drop)
    }

    pub fn remove_intents(&self, by: &Caller) -> Result<()> {
        self.run("DELETE FROM intents WHERE chat = ?1 AND subagent IS ?2", params![by.chat.0, by.subagent]).map(drop)
    }

    pub fn start_command(&self, by: &Caller, call: &str, started: i64, reach: &[u8]) -> Result<()> {
        let values = params![by.chat.0, by.subagent, call, started, reach];
        self.run("INSERT INTO commands VALUES (NULL, ?1, ?2, ?3, ?4, NULL, 0, ?5)", values).map(drop)
    }

    /// Ends the running command of that call, or with no call all of the caller's. Gives those that it ended.
    pub fn end_commands(&self, by: &Caller, call: Option<&str>, ended: i64) -> Result<Vec<Command>> {
        let sql = "UPDATE commands SET ended = ?4 WHERE chat = ?1 AND subagent IS ?2 AND ended IS NULL
                   AND (?3 IS NULL OR call = ?3) RETURNING key, chat, started, ended, swept, reach";
        self.rows(sql, params![by.chat.0, by.subagent, call, ended], read_command)
    }

    /// Removes commands that never ran, because the person declined them.
    pub fn remove_running_commands(&self, by: &Caller) -> Result<()> {
        let sql = "DELETE FROM commands WHERE chat = ?1 AND subagent IS ?2 AND ended IS NULL";
        self.run(sql, params![by.chat.0, by.subagent]).map(drop)
    }

    /// The commands that were running at a time on the file system's clock, and started after `earliest`.
    pub fn commands_at(&self, time: i64, earliest: i64) -> Result<Vec<Command>> {
        let sql = "SELECT key, chat, started, ended, swept, reach FROM commands
                   WHERE started < ?1 AND (ended >= ?1 OR (ended IS NULL AND started > ?2))";
        self.rows(sql, [time, earliest], read_command)
    }

    pub fn unswept_commands(&self) -> Result<Vec<Command>> {
        self.rows("SELECT key, chat, started, ended, swept, reach FROM commands WHERE NOT swept", [], read_command)
    }

    pub fn mark_swept(&self, command: &Command) -> Result<()> {
        self.run("UPDATE commands SET swept = 1 WHERE key = ?1", [command.key]).map(drop)
    }
}

fn read_command(row: &rusqlite::Row<'_>) -> rusqlite::Result<Command> {
    Ok(Command {
        key: row.get(0)?,
        chat: LiveKey(row.get(1)?),
        started: row.get(2)?,
        ended: row.get(3)?,
        swept: row.get(4)?,
        reach: row.get(5)?,
    })
}
