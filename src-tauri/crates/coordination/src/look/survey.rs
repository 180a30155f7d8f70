//! The names and stamps of all files in a checkout, which show what has changed without asking git.
//!
//! Starting git for every hook would take more than a look may. So git is asked about new names alone, and for its whole
//! status only after many changes or a change to its own files.
//!
//! Invariant: a survey is saved only after every change that it shows has been recorded, so losing one costs only time.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use itertools::{EitherOrBoth, Itertools};
use recall_core::{Places, Result};
use recall_store::private;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::checkout::Checkout;
use crate::disk;

/// Fewer folders are listed sooner than a thread starts.
const FOLDERS_FOR_A_THREAD: usize = 16;

/// A path relative to the root, as bytes.
type Name = Vec<u8>;

/// A folder's entries by name, each with its stamp unless it is a folder.
type Listing = Vec<(Name, Stamp)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Stamp {
    File(#[serde(with = "postcard::fixint::le")] i64),
    Folder,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Survey {
    /// The state of `live.db` and of git's own files that it holds for.
    pub epoch: i64,
    pub git: i64,
    /// Not all of its files can be kept.
    pub has_too_many: bool,
    listings: BTreeMap<Name, Listing>,
    /// Files and folders.
    ignored: BTreeSet<Name>,
    nested: Vec<Name>,
}

/// How two surveys differ.
#[derive(Default)]
pub(super) struct Changes {
    /// Changed, new and gone.
    pub files: Vec<PathBuf>,
    /// Files and folders. Only git can say whether they are ignored.
    pub new_names: Vec<PathBuf>,
    /// What git makes of the old names may have changed.
    pub has_new_rules: bool,
}

/// What git makes of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Zone {
    Open,
    Ignored,
    InIgnoredFolder,
}

impl Survey {
    pub fn file(places: &Places, root: &Path) -> PathBuf {
        places.surveys().join(format!("{:016x}", xxh3_64(root.as_os_str().as_encoded_bytes())))
    }

    pub fn load(places: &Places, root: &Path) -> Option<Self> {
        postcard::from_bytes(&fs::read(Self::file(places, root)).ok()?).ok()
    }

    pub fn save(&self, places: &Places, root: &Path) -> Result<()> {
        private::create_folder(&places.surveys())?;
        let mut draft = tempfile::NamedTempFile::new_in(places.surveys())?;
        draft.write_all(&postcard::to_stdvec(self)?)?;
        Ok(draft.persist(Self::file(places, root)).map(drop)?)
    }

    /// The same folders as they are now. `began` is when the look did.
    pub fn again(&self, root: &Path, began: i64) -> Self {
        let folders = self.listings.keys().collect_vec();
        let list_all = |folders: &[&Name]| {
            folders.iter().map(|&folder| (folder.clone(), list(&path_of(root, folder), began))).collect_vec()
        };
        let listings = if folders.len() < 2 * FOLDERS_FOR_A_THREAD {
            list_all(&folders).into_iter().collect()
        } else {
            let threads = std::thread::available_parallelism().map_or(1, usize::from);
            let mut shares = folders.chunks(folders.len().div_ceil(threads).max(FOLDERS_FOR_A_THREAD));
            std::thread::scope(|scope| {
                let own = shares.next().unwrap_or_default();
                let others = shares.map(|share| scope.spawn(|| list_all(share))).collect_vec();
                let others = others.into_iter().flat_map(|thread| thread.join().unwrap_or_default());
                list_all(own).into_iter().chain(others).collect()
            })
        };
        Self { listings, ignored: self.ignored.clone(), nested: self.nested.clone(), ..*self }
    }

    /// Takes in the folders that are new and drops those that are gone, ignored or `is_skipped`. It gives up, and is then
    /// empty, past `most` files.
    pub fn complete<'a>(
        &mut self,
        root: &Path,
        began: i64,
        ignored: impl Iterator<Item = &'a PathBuf>,
        is_skipped: impl Fn(&Path) -> bool,
        most: usize,
    ) {
        self.ignored = ignored.filter_map(|path| name_in(root, path)).collect();
        let (mut known, mut pending, mut count) = (std::mem::take(&mut self.listings), vec![Name::new()], 0);
        self.nested.clear();
        while let Some(folder) = pending.pop() {
            let path = path_of(root, &folder);
            if self.ignored.contains(&folder) || (!folder.is_empty() && is_skipped(&path)) {
                self.ignored.insert(folder);
                continue;
            }
            let listing = known.remove(&folder).unwrap_or_else(|| list(&path, began));
            if !folder.is_empty() && find(&listing, b".git").is_some() && Checkout::at(&path).has_git() {
                self.nested.push(folder);
                continue;
            }
            count += listing.len();
            if count > most {
                return *self = Self { epoch: self.epoch, has_too_many: true, ..Self::default() };
            }
            let inner = listing.iter().filter(|(name, stamp)| *stamp == Stamp::Folder && name != b".git");
            pending.extend(inner.filter_map(|(name, _)| name_in(root, &path_of(&path, name))));
            self.listings.insert(folder, listing);
        }
    }

    pub fn changes_since(&self, old: &Self, root: &Path) -> Changes {
        let (mut changes, none) = (Changes::default(), Listing::new());
        for pair in old.listings.iter().merge_join_by(&self.listings, |old, new| old.0.cmp(new.0)) {
            let (old, new) = pair.left_and_right();
            let Some((folder, _)) = old.or(new) else { continue };
            let [old, new] = [old, new].map(|side| side.map_or(&none, |(_, listing)| listing));
            for pair in old.iter().merge_join_by(new, |old, new| old.0.cmp(&new.0)) {
                let (name, is_new, is_file) = match pair {
                    EitherOrBoth::Both((_, Stamp::Folder), (_, Stamp::Folder)) => continue,
                    EitherOrBoth::Both((_, Stamp::File(old)), (_, Stamp::File(new))) if disk::is_same(*old, *new) => {
                        continue;
                    }
                    EitherOrBoth::Both((name, old), (_, new)) => (name, [old, new].contains(&&Stamp::Folder), true),
                    EitherOrBoth::Left((name, stamp)) => (name, false, *stamp != Stamp::Folder),
                    EitherOrBoth::Right((name, stamp)) => (name, true, *stamp != Stamp::Folder),
                };
                let path = path_of(&path_of(root, folder), name);
                changes.has_new_rules |= name == b".gitignore" || name == b".git";
                changes.new_names.extend(is_new.then(|| path.clone()));
                changes.files.extend((is_file && name != b".git").then_some(path));
            }
        }
        changes
    }

    /// The file's stamp at the time, which is 0 if it was not there.
    pub fn stamp(&self, root: &Path, path: &Path) -> i64 {
        let entry = || find(self.listings.get(&name_in(root, path.parent()?)?)?, path.file_name()?.as_encoded_bytes());
        if let Some(Stamp::File(stamp)) = entry() { stamp } else { 0 }
    }

    /// `None` for a path in a folder that it knows nothing of.
    pub fn zone(&self, root: &Path, path: &Path) -> Option<Zone> {
        let is_ignored = |path: &Path| name_in(root, path).is_some_and(|name| self.ignored.contains(&name));
        if self.listings.contains_key(&name_in(root, path.parent()?)?) {
            return Some(if is_ignored(path) { Zone::Ignored } else { Zone::Open });
        }
        path.ancestors().any(is_ignored).then_some(Zone::InIgnoredFolder)
    }

    pub fn ignored(&self, root: &Path) -> impl Iterator<Item = PathBuf> {
        self.ignored.iter().map(move |name| path_of(root, name))
    }

    pub fn folders(&self, root: &Path) -> impl Iterator<Item = PathBuf> {
        self.listings.keys().map(move |folder| path_of(root, folder))
    }

    /// The checkouts inside this one.
    pub fn nested(&self, root: &Path) -> impl Iterator<Item = PathBuf> {
        self.nested.iter().map(move |folder| path_of(root, folder))
    }

    pub fn size(&self) -> usize {
        self.listings.values().map(Vec::len).sum()
    }
}

fn list(folder: &Path, began: i64) -> Listing {
    let entry = |entry: fs::DirEntry| {
        let is_folder = entry.file_type().ok()?.is_dir();
        let stamp = if is_folder { Stamp::Folder } else { Stamp::File(disk::stamp_of(&entry.metadata().ok()?, began)) };
        Some((entry.file_name().into_encoded_bytes(), stamp))
    };
    let mut listing = folder.read_dir().into_iter().flatten().flatten().filter_map(entry).collect_vec();
    listing.sort_unstable_by(|one, other| one.0.cmp(&other.0));
    listing
}

fn find(listing: &Listing, name: &[u8]) -> Option<Stamp> {
    Some(listing[listing.binary_search_by(|entry| entry.0[..].cmp(name)).ok()?].1)
}

fn path_of(root: &Path, name: &[u8]) -> PathBuf {
    if name.is_empty() { root.to_owned() } else { root.join(name.to_path_lossy()) }
}

fn name_in(root: &Path, path: &Path) -> Option<Name> {
    Some(path.strip_prefix(root).ok()?.as_os_str().as_encoded_bytes().to_vec())
}
