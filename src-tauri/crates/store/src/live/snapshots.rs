//! Exact copies of working files, taken before they were destroyed. They are never searched or sent.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use recall_core::Result;
use rusqlite::params;

use super::{Live, LiveKey, path_at, spelled};
use crate::columns::{Time, compress, decompress};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredSnapshot {
    pub key: i64,
    pub at: Timestamp,
    pub cause: String,
    pub culprit: Option<LiveKey>,
    pub was_restored: bool,
    /// Each with the chats that had lines in it.
    pub files: Vec<(PathBuf, Vec<LiveKey>)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeptFile {
    pub path: PathBuf,
    /// A hash of the content.
    pub version: i64,
    pub owners: Vec<LiveKey>,
    /// Unix permissions.
    pub mode: Option<u32>,
    /// Absent if the work was to delete the file.
    pub content: Option<Vec<u8>>,
    /// What the file was before that work, if it existed.
    pub base: Option<Vec<u8>>,
}

impl Live {
    /// Stores all of the files or none. Then the oldest snapshots go, until the rest take at most `room` bytes.
    pub fn add_snapshot(
        &self,
        cause: &str,
        culprit: Option<LiveKey>,
        files: &[KeptFile],
        room: i64,
        now: Timestamp,
    ) -> Result<i64> {
        self.connection.execute_batch("SAVEPOINT snapshot")?;
        let insert = || -> Result<i64> {
            let values = params![now.as_millisecond(), cause, culprit.map(|key| key.0)];
            self.run("INSERT INTO snapshots VALUES (NULL, ?1, ?2, ?3, 0)", values)?;
            let key = self.connection.last_insert_rowid();
            files.iter().try_for_each(|file| self.add_to_snapshot(key, file))?;
            self.run(
                "DELETE FROM snapshots WHERE key < ?2 AND key IN (SELECT snapshot FROM (
                     SELECT snapshot, sum(ifnull(length(content), 0) + ifnull(length(base), 0))
                         OVER (ORDER BY snapshot DESC) AS size
                     FROM snapshot_files) WHERE size > ?1)",
                [room, key],
            )?;
            Ok(key)
        };
        let outcome = insert();
        let end = if outcome.is_ok() { "RELEASE snapshot" } else { "ROLLBACK TO snapshot; RELEASE snapshot" };
        self.connection.execute_batch(end)?;
        outcome
    }

    pub fn add_to_snapshot(&self, snapshot: i64, file: &KeptFile) -> Result<()> {
        let packed = |bytes: &Option<Vec<u8>>| bytes.as_deref().map(compress).transpose();
        let owners = serde_json::to_string(&file.owners)?;
        self.run(
            "INSERT INTO snapshot_files VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
            params![
                snapshot,
                spelled(&file.path),
                file.version,
                owners,
                file.mode,
                packed(&file.content)?,
                packed(&file.base)?
            ],
        )
        .map(drop)
    }

    /// Newest first.
    pub fn snapshots(&self, since: Timestamp) -> Result<Vec<StoredSnapshot>> {
        let sql = "SELECT * FROM snapshots WHERE at >= ?1 ORDER BY key DESC";
        let mut snapshots = self.rows(sql, [since.as_millisecond()], |row| {
            Ok(StoredSnapshot {
                key: row.get(0)?,
                at: row.get::<_, Time>(1)?.0,
                cause: row.get(2)?,
                culprit: row.get::<_, Option<_>>(3)?.map(LiveKey),
                was_restored: row.get(4)?,
                files: Vec::new(),
            })
        })?;
        let sql = "SELECT snapshot, path, owners FROM snapshot_files";
        let files =
            self.rows(sql, [], |row| Ok((row.get::<_, i64>(0)?, path_at(row, 1)?, row.get::<_, String>(2)?)))?;
        for (key, path, owners) in files {
            if let Some(snapshot) = snapshots.iter_mut().find(|snapshot| snapshot.key == key) {
                snapshot.files.push((path, serde_json::from_str(&owners)?));
            }
        }
        Ok(snapshots)
    }

    pub fn mark_restored(&self, snapshot: i64) -> Result<()> {
        self.run("UPDATE snapshots SET restored = 1 WHERE key = ?1", [snapshot]).map(drop)
    }

    pub fn kept_files(&self, snapshot: i64) -> Result<Vec<KeptFile>> {
        let sql = "SELECT path, version, owners, mode, content, base FROM snapshot_files WHERE snapshot = ?1";
        let mut statement = self.connection.prepare(sql)?;
        let files = statement.query_and_then([snapshot], |row| {
            let unpacked = |column| -> Result<_> {
                Ok(row.get::<_, Option<Vec<u8>>>(column)?.as_deref().map(decompress).transpose()?)
            };
            Ok(KeptFile {
                path: path_at(row, 0)?,
                version: row.get(1)?,
                owners: serde_json::from_str(&row.get::<_, String>(2)?)?,
                mode: row.get(3)?,
                content: unpacked(4)?,
                base: unpacked(5)?,
            })
        })?;
        files.collect()
    }

    /// Whether this version of a file was kept on account of `culprit`, after `since`.
    pub fn was_kept(&self, path: &Path, version: i64, culprit: LiveKey, since: Timestamp) -> Result<bool> {
        let sql = "SELECT 1 FROM snapshot_files JOIN snapshots ON key = snapshot
                   WHERE path = ?1 AND version = ?2 AND culprit = ?3 AND at >= ?4";
        Ok(self.value::<i64>(sql, params![spelled(path), version, culprit.0, since.as_millisecond()])?.is_some())
    }
}

#[cfg(test)]
mod tests {
    use recall_core::{Environment, Places};

    use super::*;
    use crate::database::{self, Schema};
    use crate::live::SCHEMA;

    #[test]
    fn a_snapshot_from_the_first_format_is_kept_as_not_restored() {
        let home = tempfile::tempdir().unwrap();
        let places = Places::new(&Environment::in_home(home.path()));
        let first = database::open(&places.live(), &Schema { migrations: &SCHEMA.migrations[..1], ..SCHEMA }).unwrap();
        first.execute("INSERT INTO snapshots VALUES (1, 0, 'rm', NULL)", []).unwrap();

        let kept = Live::open(&places).unwrap().snapshots(Timestamp::UNIX_EPOCH).unwrap();
        assert_eq!((kept[0].cause.as_str(), kept[0].was_restored), ("rm", false));
    }

    #[test]
    fn the_oldest_snapshots_make_way_but_never_the_newest() {
        let home = tempfile::tempdir().unwrap();
        let live = Live::open(&Places::new(&Environment::in_home(home.path()))).unwrap();
        let content = b"limit = 1".to_vec();
        let size = compress(&content).unwrap().len() as i64;
        let files = [KeptFile {
            path: "cart.py".into(),
            version: 1,
            owners: Vec::new(),
            mode: None,
            content: Some(content),
            base: None,
        }];
        let left_after_adding = |room: i64| -> Vec<i64> {
            live.add_snapshot("rm", None, &files, room, Timestamp::UNIX_EPOCH).unwrap();
            live.snapshots(Timestamp::UNIX_EPOCH).unwrap().iter().map(|snapshot| snapshot.key).collect()
        };
        assert_eq!(left_after_adding(2 * size), [1]);
        assert_eq!(left_after_adding(2 * size), [2, 1]);
        assert_eq!(left_after_adding(2 * size), [3, 2]);
        assert_eq!(left_after_adding(0), [4]);
    }
}
