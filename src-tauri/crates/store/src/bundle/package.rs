//! The files of a zip or a folder that somebody else made.
//!
//! Invariants: nothing is ever unpacked to a path, no name leads out of the package, and no entry gives more bytes than
//! the zip declared, which is in turn bounded by the zip's own size.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use recall_core::text::quoted;
use recall_core::{Context, Error, Result};
use walkdir::WalkDir;
use zip::ZipArchive;

const MOST_FILES: usize = 1_000_000;
/// Chats shrink to between a fifth and a twentieth. A zip that grows more than this, and past the size below, is a bomb.
const LARGEST_GROWTH: u64 = 100;
const HARMLESS_BYTES: u64 = 16 << 20;

pub struct Package {
    /// By name, with `/` between its parts. A folder's links and hidden files are left out, and so is what macOS
    /// adds to a zip.
    files: BTreeMap<String, Entry>,
    content: Content,
}

#[derive(Clone, Copy)]
struct Entry {
    index: usize,
    bytes: u64,
    packed_bytes: u64,
}

enum Content {
    Folder(PathBuf),
    Zip(Box<ZipArchive<BufReader<File>>>),
}

impl Package {
    pub fn folder(path: &Path) -> Result<Self> {
        let is_wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || name == ".recall" || !(name.starts_with('.') || name == "node_modules")
        };
        let mut files = BTreeMap::new();
        for (index, entry) in WalkDir::new(path).into_iter().filter_entry(is_wanted).enumerate() {
            let entry = entry?;
            check_count(index)?;
            if entry.file_type().is_file() {
                let parts: Vec<_> = entry.path().strip_prefix(path)?.iter().map(|it| it.to_string_lossy()).collect();
                let bytes = entry.metadata()?.len();
                files.insert(parts.join("/"), Entry { index, bytes, packed_bytes: bytes });
            }
        }
        Ok(Self { files, content: Content::Folder(path.to_owned()) })
    }

    pub fn zip(file: File) -> Result<Self> {
        let packed_bytes = file.metadata()?.len();
        Self::zip_that_took(file, packed_bytes)
    }

    /// A zip inside this package.
    pub fn inner_zip(&mut self, name: &str) -> Result<Self> {
        if let Content::Folder(folder) = &self.content {
            return Self::zip(File::open(folder.join(name))?);
        }
        let (mut copy, packed_bytes) = (tempfile::tempfile()?, self.entry(name)?.packed_bytes);
        io::copy(&mut self.open(name)?, &mut copy)?;
        Self::zip_that_took(copy, packed_bytes)
    }

    fn zip_that_took(file: File, packed_bytes: u64) -> Result<Self> {
        let zip = ZipArchive::new(BufReader::new(file)).map_err(|cause| {
            Error::refused("the zip is cut off or damaged").cause(cause).hint("copy or download it again")
        })?;
        check_count(zip.len())?;
        if zip.has_duplicate_names() {
            return Err(Error::refused("the zip has two files of one name"));
        }
        let (mut files, mut total) = (BTreeMap::new(), 0_u64);
        for index in 0..zip.len() {
            let file = zip.by_index_data(index)?;
            // Some Windows programs write their own separator.
            let name = file.name()?.replace('\\', "/");
            let name = name.trim_start_matches("./");
            if file.is_symlink() || leads_outside(name) {
                return Err(points_outside(name));
            }
            total = total.saturating_add(file.size());
            if !(name.is_empty() || name.ends_with('/') || is_macos_metadata(name)) {
                let packed_bytes = file.compressed_size().min(packed_bytes);
                files.insert(name.to_owned(), Entry { index, bytes: file.size(), packed_bytes });
            }
        }
        if total > HARMLESS_BYTES.max(packed_bytes.saturating_mul(LARGEST_GROWTH)) {
            return Err(Error::refused("it looks like a zip bomb")
                .cause(format!("{} KB would unpack to {} MB", packed_bytes >> 10, total >> 20))
                .hint("if you trust it, unpack it yourself and import the folder"));
        }
        Ok(Self { files, content: Content::Zip(Box::new(zip)) })
    }

    /// In alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// `None` if there is no such file.
    pub fn size_of(&self, name: &str) -> Option<u64> {
        self.files.get(name).map(|entry| entry.bytes)
    }

    pub fn open(&mut self, name: &str) -> Result<Box<dyn Read + '_>> {
        let Entry { index, bytes, .. } = self.entry(name)?;
        let file: Box<dyn Read + '_> = match &mut self.content {
            Content::Folder(folder) => Box::new(File::open(folder.join(name))?),
            Content::Zip(zip) => Box::new(zip.by_index(index)?),
        };
        Ok(Box::new(Declared { file, left: bytes }))
    }

    /// A whole file of at most `limit` bytes.
    pub fn read(&mut self, name: &str, limit: u64) -> Result<Vec<u8>> {
        if self.entry(name)?.bytes > limit {
            return Err(Error::refused(format!("{} is larger than {} KB", quoted(name), limit >> 10)));
        }
        let mut bytes = Vec::new();
        self.open(name)?.read_to_end(&mut bytes).with_context(|| format!("cannot read {}", quoted(name)))?;
        Ok(bytes)
    }

    fn entry(&self, name: &str) -> Result<Entry> {
        let missing = || match self.names().find(|other| other.trim_end().eq_ignore_ascii_case(name)) {
            Some(other) => Error::refused(format!("{} was renamed to {other:?}", quoted(name))),
            None => Error::refused(format!("{} is missing", quoted(name))),
        };
        self.files.get(name).copied().ok_or_else(missing)
    }
}

/// A file that fails once it gives more than its declared size.
struct Declared<R> {
    file: R,
    left: u64,
}

impl<R: Read> Read for Declared<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(buffer)?;
        let left = self.left.checked_sub(length as u64);
        self.left = left.ok_or_else(|| io::Error::other("it is larger than it claims, as a zip bomb is"))?;
        Ok(length)
    }
}

fn is_macos_metadata(name: &str) -> bool {
    name.split('/').any(|part| part == "__MACOSX" || part.starts_with("._"))
}

/// On any system.
pub(super) fn leads_outside(name: &str) -> bool {
    let has_drive = |part: &str| matches!(part.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    name.starts_with(['/', '\\']) || name.split(['/', '\\']).any(|part| part.trim_end() == ".." || has_drive(part))
}

pub(super) fn points_outside(name: &str) -> Error {
    Error::refused(format!("the entry {} points outside the folder", quoted(name)))
}

fn check_count(files: usize) -> Result<()> {
    if files > MOST_FILES { Err(Error::refused(format!("it holds over {MOST_FILES} files"))) } else { Ok(()) }
}
