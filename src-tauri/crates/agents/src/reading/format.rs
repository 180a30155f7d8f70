//! What sets one agent's storage apart, and the [`Reader`] that follows from it.
//!
//! Invariant: only a regular file is a source. Links are followed; pipes, devices and link loops are passed over.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use recall_core::redact::Redactor;
use recall_core::{ChatId, Context, Environment, Result, Root};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::intake::Intake;
use super::trim::{self, Shape};
use super::{Decoder, Folder, Reader, Reading, Sink, Source, imported};

pub struct Format {
    /// Goes up when a reader starts to keep what it left out before. Every source is then read again from its start,
    /// and the archive takes the records whose identity is new to it.
    pub edition: u64,
    pub folders: fn(&Root, &Environment) -> Vec<Folder>,
    /// What a file in one of those folders holds, judged without opening it.
    pub holds: fn(&Path) -> Option<Holds>,
    /// Hands in the records after a position, and returns the next position. It is empty if each read is whole.
    pub read: fn(&mut Intake<'_>, Option<&str>) -> Result<String>,
    pub shape: &'static Shape,
    pub decoder: fn(&ChatId, Option<&str>) -> Decoding,
}

pub type Decoding = Result<Box<dyn Decoder>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Messages,
    /// Additions to chats that are kept elsewhere.
    Extras,
    /// Messages in SQLite, where a change may so far be only in the write-ahead log.
    Database,
}

impl Folder {
    pub(crate) fn new(path: impl Into<PathBuf>, depth: usize) -> Self {
        Self { path: path.into(), depth }
    }

    /// One database, whatever its name. It counts as a folder of depth 0.
    pub(crate) fn database(path: PathBuf) -> Self {
        Self::new(path, 0)
    }

    fn reaches(&self, path: &Path) -> bool {
        path.strip_prefix(&self.path).is_ok_and(|rest| rest.components().count() <= self.depth)
    }
}

/// The name of the file at `path`, or of the folder that many `levels` above it.
pub fn name(path: &Path, levels: usize) -> &str {
    path.iter().nth_back(levels).and_then(|name| name.to_str()).unwrap_or_default()
}

impl Format {
    fn holds_in(&self, folder: &Folder, path: &Path) -> Option<Holds> {
        if folder.depth == 0 { Some(Holds::Database) } else { (self.holds)(path) }
    }

    /// Hooks wait for this. A folder's entry tells of its file without the whole path being looked up again, which
    /// is most of a scan, but on Windows what it tells lags behind a file that is open.
    fn gather(&self, folder: &Path, depth: usize, followed: &mut Followed, sources: &mut Vec<Source>) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, Ok(kind)) = (entry.path(), entry.file_type()) else { continue };
            if kind.is_dir() || (kind.is_symlink() && path.is_dir()) {
                if depth > 1 && (!kind.is_symlink() || followed.leads_on(&path, depth)) {
                    self.gather(&path, depth - 1, followed, sources);
                }
            } else if let Some(holds) = (self.holds)(&path) {
                let file = if kind.is_symlink() || cfg!(windows) { fs::metadata(&path) } else { entry.metadata() };
                sources.extend(file.ok().and_then(|file| source(path, file, holds, self.edition)));
            }
        }
    }
}

impl Reader for Format {
    fn folders(&self, root: &Root, environment: &Environment) -> Vec<Folder> {
        let watched = |folder: Folder| match folder.path.parent() {
            Some(parent) if folder.depth == 0 => Folder::new(parent, 1),
            _ => folder,
        };
        (self.folders)(root, environment).into_iter().map(watched).collect()
    }

    fn sources(&self, root: &Root, environment: &Environment) -> Vec<Source> {
        let mut sources = Vec::new();
        for folder in (self.folders)(root, environment) {
            match folder.depth {
                0 => sources.extend(source_at(folder.path, Holds::Database, self.edition)),
                depth => self.gather(&folder.path, depth, &mut Followed::default(), &mut sources),
            }
        }
        sources
    }

    fn source_at(&self, root: &Root, environment: &Environment, path: &Path) -> Option<Source> {
        let path = path.to_str().and_then(|path| path.strip_suffix("-wal")).map_or(path, Path::new);
        let folders = (self.folders)(root, environment);
        let holds =
            folders.iter().filter(|folder| folder.reaches(path)).find_map(|folder| self.holds_in(folder, path))?;
        source_at(path.to_owned(), holds, self.edition)
    }

    fn read(&self, source: &Source, position: Option<&str>, sink: &mut dyn Sink) -> Result<Reading> {
        let mut intake = Intake::new(&source.path, self.shape, sink);
        let mark = if self.edition == 0 { String::new() } else { format!("{}:", self.edition) };
        let position = position.and_then(|position| position.strip_prefix(&mark));
        if position.is_none_or(str::is_empty) {
            intake.start_afresh();
        }
        let position =
            (self.read)(&mut intake, position).with_context(|| format!("cannot read {}", source.path.display()))?;
        Ok(intake.finish(mark + &position))
    }

    fn decoder(&self, chat: &ChatId, saved: Option<&str>) -> Decoding {
        (self.decoder)(chat, saved)
    }

    fn redact_again(&self, record: &str, redactor: &mut Redactor) -> String {
        let shape = if imported::is_imported(record) { &imported::SHAPE } else { self.shape };
        trim::redact_again(record, shape, redactor)
    }
}

/// Where the links of one scan have led, each with the depth that was left to scan.
#[derive(Default)]
struct Followed(HashSet<(PathBuf, usize)>);

impl Followed {
    /// False if `link` leads back to a folder above it, or where another has led.
    fn leads_on(&mut self, link: &Path, depth: usize) -> bool {
        let Ok(target) = fs::canonicalize(link) else { return false };
        let is_above = link.ancestors().skip(1).any(|above| fs::canonicalize(above).is_ok_and(|it| it == target));
        !is_above && self.0.insert((target, depth))
    }
}

fn source_at(path: PathBuf, holds: Holds, edition: u64) -> Option<Source> {
    fs::metadata(&path).ok().and_then(|file| source(path, file, holds, edition))
}

fn source(path: PathBuf, file: Metadata, holds: Holds, edition: u64) -> Option<Source> {
    let file = Some(file).filter(Metadata::is_file)?;
    let log = (holds == Holds::Database).then(|| {
        let mut log = path.clone().into_os_string();
        log.push("-wal");
        // Merely opening a database leaves an empty log.
        fs::metadata(log).ok().filter(|log| log.len() > 0)
    });
    let (mut stamp, mut size, mut modified) = (edition, 0, Timestamp::UNIX_EPOCH);
    for part in std::iter::once(file).chain(log.flatten()) {
        let time = part.modified().ok().and_then(|time| Timestamp::try_from(time).ok()).unwrap_or_default();
        stamp = xxh3_64_with_seed(&time.as_nanosecond().to_le_bytes(), stamp ^ part.len());
        size += part.len();
        modified = modified.max(time);
    }
    Some(Source { path, stamp, size, modified, holds_messages: holds != Holds::Extras })
}
