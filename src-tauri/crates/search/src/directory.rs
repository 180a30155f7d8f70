//! The folder of the index, with private files and commits that seldom wait for the disk.
//!
//! Invariant: a file is either synced when it is closed, or small enough that [`crate::Writer::open`] checks it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use recall_store::private;
use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    AntiCallToken, DirectoryLock, FileHandle, Lock, MmapDirectory, TerminatingWrite, WatchCallback, WatchHandle,
    WritePtr,
};
use tantivy::{Directory, TantivyError};

pub const LARGEST_UNSYNCED_FILE: u64 = 128 << 10;

/// Tantivy's list of the files that it may collect. Here that list is the folder itself, which saves a write for each
/// new file and means that nothing left by a crash outlives the next commit.
const MANAGED: &str = ".managed.json";

#[derive(Clone, Debug)]
pub struct PrivateDirectory {
    folder: PathBuf,
    mapped: MmapDirectory,
}

impl PrivateDirectory {
    pub fn open(folder: &Path) -> Result<Self, TantivyError> {
        Ok(Self { folder: folder.to_owned(), mapped: MmapDirectory::open(folder)? })
    }

    fn listing(&self) -> io::Result<Vec<u8>> {
        let names = fs::read_dir(&self.folder)?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        Ok(serde_json::to_vec(&names.filter(|name| !name.starts_with('.')).collect::<Vec<_>>())?)
    }

    fn create(&self, path: &Path) -> io::Result<File> {
        private::open(&self.folder.join(path)).map_err(io::Error::other)
    }
}

impl Directory for PrivateDirectory {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        self.mapped.get_file_handle(path)
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        self.mapped.delete(path)
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        self.mapped.exists(path)
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        // A commit that was killed may have left a file of this name.
        let _ = self.delete(path);
        let file = self.create(path).map_err(|error| OpenWriteError::wrap_io_error(error, path.to_owned()))?;
        Ok(BufWriter::with_capacity(64 << 10, Box::new(SegmentFile(file))))
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        if path == Path::new(MANAGED) {
            return self.listing().map_err(|error| OpenReadError::wrap_io_error(error, self.folder.clone()));
        }
        self.mapped.atomic_read(path)
    }

    fn atomic_write(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        if path == Path::new(MANAGED) {
            return Ok(());
        }
        let mut draft = tempfile::NamedTempFile::with_prefix_in("draft-", &self.folder)?;
        draft.write_all(data)?;
        draft.persist(self.folder.join(path))?;
        Ok(())
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn acquire_lock(&self, lock: &Lock) -> Result<DirectoryLock, LockError> {
        self.create(&lock.filepath).map_err(LockError::wrap_io_error)?;
        self.mapped.acquire_lock(lock)
    }

    fn watch(&self, callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        self.mapped.watch(callback)
    }
}

struct SegmentFile(File);

impl Write for SegmentFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl TerminatingWrite for SegmentFile {
    fn terminate_ref(&mut self, _: AntiCallToken) -> io::Result<()> {
        if self.0.metadata()?.len() > LARGEST_UNSYNCED_FILE { self.0.sync_data() } else { Ok(()) }
    }
}
