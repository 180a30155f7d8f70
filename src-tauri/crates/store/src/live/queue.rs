//! What hooks leave for others to pick up: transcripts to index, and their own times.

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use recall_core::{Agent, Result};
use rusqlite::params;

use super::{Live, path_at, spelled};
use crate::columns::{Parsed, Time};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MovedTranscript {
    pub path: PathBuf,
    pub agent: Agent,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HookTimes {
    pub agent: Agent,
    pub calls: u32,
    pub total: Duration,
    pub slowest: Duration,
    pub last_at: Timestamp,
}

impl Live {
    pub fn queue_transcript(&self, path: &Path, agent: Agent, now: Timestamp) -> Result<()> {
        let values = params![spelled(path), agent.id(), now.as_millisecond()];
        self.run("INSERT OR REPLACE INTO moved VALUES (?1, ?2, ?3)", values).map(drop)
    }

    pub fn moved_transcripts(&self) -> Result<Vec<MovedTranscript>> {
        self.rows("SELECT path, agent, at FROM moved", [], |row| {
            let (agent, at) = (row.get::<_, Parsed<_>>(1)?.0, row.get::<_, Time>(2)?.0);
            Ok(MovedTranscript { path: path_at(row, 0)?, agent, at })
        })
    }

    /// Takes transcripts off the queue, except those that have moved again since they were listed.
    pub fn remove_moved(&self, read: &[MovedTranscript]) -> Result<()> {
        read.iter().try_for_each(|moved| {
            let values = params![spelled(&moved.path), moved.at.as_millisecond()];
            self.run("DELETE FROM moved WHERE path = ?1 AND at = ?2", values).map(drop)
        })
    }

    pub fn is_followed(&self, source: &Path, modified: Timestamp) -> Result<bool> {
        let seen = self.value("SELECT modified FROM followed WHERE source = ?1", [source_key(source)])?;
        Ok(seen == Some(modified.as_millisecond()))
    }

    pub fn mark_followed(&self, source: &Path, modified: Timestamp) -> Result<()> {
        self.run("INSERT OR REPLACE INTO followed VALUES (?1, ?2)", [source_key(source), modified.as_millisecond()])
            .map(drop)
    }

    pub fn count_hook(&self, agent: Agent, took: Duration, now: Timestamp) -> Result<()> {
        self.run(
            "INSERT INTO hook_times VALUES (?1, 1, ?2, ?2, ?3) ON CONFLICT DO UPDATE SET calls = calls + 1,
             total_micros = total_micros + ?2, slowest_micros = max(slowest_micros, ?2), last_at = ?3",
            params![agent.id(), took.as_micros() as i64, now.as_millisecond()],
        )
        .map(drop)
    }

    pub fn hook_times(&self) -> Result<Vec<HookTimes>> {
        self.rows("SELECT * FROM hook_times", [], |row| {
            let duration = |column| row.get::<_, i64>(column).map(|micros| Duration::from_micros(micros as u64));
            Ok(HookTimes {
                agent: row.get::<_, Parsed<_>>(0)?.0,
                calls: row.get(1)?,
                total: duration(2)?,
                slowest: duration(3)?,
                last_at: row.get::<_, Time>(4)?.0,
            })
        })
    }
}

/// A transcript's path has its chat's id in it, which must not outlast the chat.
fn source_key(source: &Path) -> i64 {
    xxhash_rust::xxh3::xxh3_64(source.as_os_str().as_encoded_bytes()) as i64
}
