//! Working files as the file system has them, and the clock that it stamps them with.

use std::fs::{self, File, Metadata};
use std::io::{ErrorKind, Write};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use recall_core::{Context, Error, Places, Result};
use recall_store::private;
use xxhash_rust::xxh3::xxh3_64;

use crate::lines::Text;

/// Larger files are not followed: a hook could not read and compare them in its time.
pub const LARGEST_FILE: u64 = 8 << 20;

/// The longest tick of a common kernel's clock for files.
const TICK: Duration = Duration::from_millis(10);

pub struct OnDisk {
    pub text: Text,
    /// Changes whenever the content may have.
    pub stamp: i64,
    /// Nanoseconds on the file system's clock.
    pub changed: i64,
}

/// Reads a file, which may be missing. `None` means that the path is a folder, a device or the like.
pub fn read(path: &Path) -> Result<Option<OnDisk>> {
    let metadata = match path.metadata() {
        Ok(metadata) => metadata,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Some(OnDisk { text: Text::default(), stamp: 0, changed: changed_at(path) }));
        }
        Err(error) => return Err(error.into()),
    };
    if !metadata.is_file() {
        return Ok(None);
    }
    if metadata.len() > LARGEST_FILE {
        let sizes = format!("{} MB, over the limit of {} MB", metadata.len() >> 20, LARGEST_FILE >> 20);
        return Err(Error::refused(format!("the file is too large ({sizes})")));
    }
    let changed = change_time(&metadata);
    // Within one tick the file could change again and keep its stamp, so that stamp is not trusted.
    let is_settled = nanoseconds(SystemTime::now()) - changed > TICK.as_nanos() as i64;
    let stamp = if is_settled { stamp_of(&metadata) } else { 1 };
    Ok(Some(OnDisk { text: Text::new(Some(fs::read(path)?)), stamp, changed }))
}

pub fn is_too_large(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > LARGEST_FILE)
}

pub fn stamp(path: &Path) -> i64 {
    path.metadata().map_or(0, |metadata| stamp_of(&metadata))
}

fn stamp_of(metadata: &Metadata) -> i64 {
    xxh3_64([change_time(metadata).to_le_bytes(), metadata.len().to_le_bytes()].as_flattened()) as i64
}

/// When a file last changed. For one that is gone, when the nearest folder above it did.
pub fn changed_at(path: &Path) -> i64 {
    path.ancestors().find_map(|path| path.metadata().ok()).map_or(0, |metadata| change_time(&metadata))
}

/// `mv` and `cp -p` keep a file's modification time, but nothing can set this one.
#[cfg(unix)]
fn change_time(metadata: &Metadata) -> i64 {
    use std::os::unix::fs::MetadataExt;

    metadata.ctime().saturating_mul(1_000_000_000).saturating_add(metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn change_time(metadata: &Metadata) -> i64 {
    metadata.modified().map_or(0, nanoseconds)
}

pub fn nanoseconds(time: SystemTime) -> i64 {
    time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64)
}

/// An absolute path with its links and `..` resolved, as far as it exists.
pub fn resolve(path: &Path) -> PathBuf {
    let resolved = |existing: &Path| Some((dunce::canonicalize(existing).ok()?, path.strip_prefix(existing).ok()?));
    let Some((mut real, rest)) = path.ancestors().find_map(resolved) else { return path.to_owned() };
    for part in rest.components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            _ => real.push(part),
        }
    }
    real
}

/// Like [`resolve`], but a link at the end stays a link, as it does for `rm` and for git.
pub fn resolve_folders(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolve(parent).join(name),
        _ => resolve(path),
    }
}

/// Writes a working file in place, or removes it. `mode` is for a file that has to be made anew.
pub fn write(path: &Path, content: Option<&[u8]>, mode: Option<u32>) -> Result<()> {
    let existed = path.exists();
    let write = || -> std::io::Result<()> {
        let Some(content) = content else { return if existed { fs::remove_file(path) } else { Ok(()) } };
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, content)?;
        mode.filter(|_| !existed).map_or(Ok(()), |mode| set_mode(path, mode))
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(unix)]
pub fn mode(path: &Path) -> Option<u32> {
    Some(std::os::unix::fs::MetadataExt::mode(&path.metadata().ok()?) & 0o777)
}

#[cfg(unix)]
fn set_mode(path: &Path, mode: u32) -> std::io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
pub fn mode(_: &Path) -> Option<u32> {
    None
}

#[cfg(not(unix))]
fn set_mode(_: &Path, _: u32) -> std::io::Result<()> {
    Ok(())
}

/// A moment on the clock that stamps files, which lags the real one by up to a tick.
pub struct FileClock {
    file: File,
    /// No file that changed before this was made has a later time.
    pub time: i64,
}

impl FileClock {
    pub fn read(places: &Places) -> Result<Self> {
        let mut clock = Self { file: private::open(&places.data.join("clock"))?, time: 0 };
        clock.time = clock.touch()?;
        Ok(clock)
    }

    /// Returns once every file that changes will have a later time than this one. Mostly that is so already.
    pub fn let_pass(mut self) {
        let started = Instant::now();
        while self.touch().is_ok_and(|time| time <= self.time) && started.elapsed() < TICK {
            std::thread::sleep(Duration::from_micros(200));
        }
    }

    fn touch(&mut self) -> std::io::Result<i64> {
        // Asking for the time first makes newer kernels stamp the next change finely.
        if self.file.metadata()?.len() >= 4096 {
            self.file.set_len(0).ok();
        }
        self.file.write_all(b".")?;
        Ok(change_time(&self.file.metadata()?))
    }
}
