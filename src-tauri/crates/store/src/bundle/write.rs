//! Writes a bundle.
//!
//! Invariants: nothing that exists is overwritten, the manifest comes last, and a bundle that fails is removed.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use recall_core::{Context, Error, Result};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{FORMAT, Listed, MANIFEST, Manifest, Origin};
use crate::portable::{FORMAT_VERSION, Item};
use crate::private;

pub struct BundleWriter {
    path: PathBuf,
    target: Target,
    files: Vec<Listed>,
}

enum Target {
    Folder(Draft),
    Zip(Box<ZipWriter<BufWriter<NamedTempFile>>>),
}

/// The files of an unfinished folder, which go when it is dropped.
struct Draft(Vec<PathBuf>);

impl Drop for Draft {
    fn drop(&mut self) {
        // What cannot be removed has no manifest, so it is never taken for a backup.
        self.0.iter().for_each(|path| _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)));
    }
}

impl BundleWriter {
    /// `path` is a file that ends in `.zip`, or else a folder that is empty or new.
    pub fn create(path: &Path) -> Result<Self> {
        let is_zip = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
        let is_empty_folder = fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none());
        if path.symlink_metadata().is_ok() && (is_zip || !is_empty_folder) {
            return Err(Error::refused(format!("{} exists already", path.display()))
                .hint("it is unchanged; name a new file or an empty folder"));
        }
        let target = if is_zip {
            let folder = path.parent().unwrap_or(Path::new("."));
            private::create_folder(folder)?;
            let draft =
                NamedTempFile::new_in(folder).with_context(|| format!("cannot write in {}", folder.display()))?;
            Target::Zip(Box::new(ZipWriter::new(BufWriter::new(draft))))
        } else {
            Target::Folder(Draft(Vec::new()))
        };
        Ok(Self { path: path.to_owned(), target, files: Vec::new() })
    }

    pub fn add_items(&mut self, name: &str, items: impl IntoIterator<Item = Item>) -> Result<()> {
        let mut lines = Vec::new();
        for item in items {
            serde_json::to_writer(&mut lines, &item)?;
            lines.push(b'\n');
        }
        self.add(name, &lines)
    }

    pub fn add(&mut self, name: &str, contents: &[u8]) -> Result<()> {
        let sha256 = hex::encode(Sha256::digest(contents));
        self.files.push(Listed { path: name.to_owned(), bytes: contents.len() as u64, sha256 });
        self.write(name, contents).with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Gives the size of the zip, or of the folder's files.
    pub fn finish(mut self, origin: Origin) -> Result<u64> {
        let files = std::mem::take(&mut self.files);
        let unpacked: u64 = files.iter().map(|file| file.bytes).sum();
        let manifest = Manifest { format: FORMAT.to_owned(), version: FORMAT_VERSION, origin, files };
        let (manifest, path) = (serde_json::to_string_pretty(&manifest)? + "\n", self.path.clone());
        let finish = || -> Result<u64> {
            self.write(MANIFEST, manifest.as_bytes())?;
            match self.target {
                Target::Folder(mut draft) => {
                    draft.0.clear();
                    Ok(unpacked + manifest.len() as u64)
                }
                Target::Zip(zip) => {
                    let draft = zip.finish()?.into_inner().map_err(|error| error.into_error())?;
                    draft.as_file().sync_all()?;
                    Ok(draft.persist_noclobber(&self.path)?.metadata()?.len())
                }
            }
        };
        finish().with_context(|| format!("cannot write {}", path.display()))
    }

    fn write(&mut self, name: &str, contents: &[u8]) -> Result<()> {
        match &mut self.target {
            Target::Folder(draft) => {
                let top = self.path.join(name.split('/').next().unwrap_or(name));
                if !draft.0.contains(&top) {
                    draft.0.push(top);
                }
                private::open(&self.path.join(name))?.write_all(contents)?;
            }
            Target::Zip(zip) => {
                let options = SimpleFileOptions::default()
                    .compression_method(CompressionMethod::Deflated)
                    .unix_permissions(0o600)
                    .large_file(contents.len() as u64 >= zip::ZIP64_BYTES_THR);
                zip.start_file(name, options)?;
                zip.write_all(contents)?;
            }
        }
        Ok(())
    }
}
