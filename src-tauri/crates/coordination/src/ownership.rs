//! Keeps each file's ledger up with the disk and with HEAD. Whoever looks first does the work.
//!
//! Invariant: only what is on disk is ever owned, so an edit that failed or was declined owns nothing.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use itertools::Itertools;
use recall_core::Result;
use recall_store::live::{FileKey, Holding, LiveKey, Standing, TrackedFile};

use crate::blame::Doer;
use crate::checkout::Checkout;
use crate::coordinator::{Coordinator, WEEK};
use crate::disk::{self, OnDisk};
use crate::ledger::{Claim, Credit, Ledger};
use crate::lines::{self, Text};

/// Each is read again whenever HEAD moves, so only this many released files are watched.
const MOST_RELEASED: usize = 200;

/// A file as it is now, with its ledger.
pub(crate) struct Seen {
    pub file: TrackedFile,
    pub checkout: Rc<Checkout>,
    pub text: Text,
    pub ledger: Ledger,
}

impl Seen {
    /// The open lines of each chat, without those that others have rewritten.
    pub fn open_claims(&self) -> BTreeMap<LiveKey, Vec<Claim>> {
        let claims = self.ledger.claims().into_iter().filter(|claim| !claim.superseded);
        claims.into_group_map_by(|claim| claim.chat).into_iter().collect()
    }

    pub fn lines_of(&self, chat: LiveKey) -> String {
        lines::spell(self.ledger.claims().into_iter().filter(|claim| claim.chat == chat).map(|claim| claim.lines))
    }

    pub fn version(&self) -> i64 {
        lines::version(&self.text.hashes)
    }
}

impl Coordinator<'_> {
    /// Brings the ledger of a resolved path up to date. `None` means that the path cannot be followed.
    pub(crate) fn look(&self, path: &Path) -> Result<Option<Seen>> {
        self.look_after(path, Doer::Unknown, None)
    }

    /// Like [`Self::look`], for a caller that knows who changed the file. Outside git, names are relative to `folder`.
    pub(crate) fn look_after(&self, path: &Path, doer: Doer, folder: Option<&Path>) -> Result<Option<Seen>> {
        let Some(OnDisk { text, stamp, changed }) = self.read(path)? else { return Ok(None) };
        let stored = self.stored(path)?;
        let checkout = self.checkout_of(path, stored.as_ref().map(|(file, _)| &*file.checkout).or(folder));
        let (key, name, head) =
            (stored.as_ref().map(|(file, _)| file.key), checkout.name_of(path), checkout.head_stamp());
        let file = TrackedFile {
            key: key.unwrap_or_default(),
            path: path.into(),
            checkout: checkout.root.clone(),
            name,
            stamp,
            head,
        };
        let base = || checkout.version("HEAD", &file.name, self.environment);
        let (before, ledger) =
            stored.map_or_else(|| (None, Ledger::new(&base())), |(file, ledger)| (Some(file), ledger));
        let new_base = before.as_ref().is_some_and(|before| before.head != head).then(base);

        let mut seen = Seen { file, checkout, text, ledger };
        let credit = Credit::new(&seen.ledger, &seen.text);
        if credit.hunks().is_empty() && before.as_ref() == Some(&seen.file) {
            return Ok(Some(seen));
        }
        let authors = if credit.hunks().is_empty() {
            HashSet::new()
        } else {
            self.account_for(&mut seen, credit, doer, changed)?
        };
        if let Some(base) = new_base {
            seen.ledger.rebase(&base, self.now);
        }
        self.save(&mut seen, &authors)?;
        Ok(Some(seen))
    }

    /// The file at HEAD. The ledger is moved onto it, since HEAD may have moved since the look.
    pub(crate) fn base_of(&self, seen: &mut Seen) -> Text {
        let base = seen.checkout.version("HEAD", &seen.file.name, self.environment);
        seen.ledger.rebase(&base, self.now);
        base
    }

    /// The files with open lines whose ledgers are behind. Finding them reads none of them.
    pub(crate) fn stale_files(&self, wanted: impl Fn(&TrackedFile) -> bool) -> Result<Vec<TrackedFile>> {
        let files = self.live.holdings(Standing::Superseded)?.into_iter().map(|holding| holding.file);
        Ok(self.behind(files.filter(wanted).unique_by(|file| file.key)))
    }

    /// The same among the files whose lines were last committed or stashed, and may since have come back.
    pub(crate) fn stale_released_files(&self, wanted: impl Fn(&TrackedFile) -> bool) -> Result<Vec<TrackedFile>> {
        let mut holdings = self.live.holdings(Standing::Settled)?;
        holdings.retain(|held| held.standing == Standing::Settled && held.at > self.ago(WEEK) && wanted(&held.file));
        let latest = holdings.into_iter().sorted_by_key(|held| Reverse(held.at)).map(|held| held.file);
        Ok(self.behind(latest.unique_by(|file| file.key).take(MOST_RELEASED)))
    }

    fn behind(&self, files: impl Iterator<Item = TrackedFile>) -> Vec<TrackedFile> {
        let stale = files.into_group_map_by(|file| file.checkout.clone()).into_iter().flat_map(|(root, files)| {
            let head = self.checkout_at(&root).head_stamp();
            files.into_iter().filter(move |file| file.head != head || file.stamp != disk::stamp(&file.path))
        });
        stale.collect()
    }

    pub(crate) fn refresh(&self, wanted: impl Fn(&TrackedFile) -> bool) -> Result<()> {
        self.stale_files(wanted)?.iter().try_for_each(|file| self.look(&file.path).map(drop))
    }

    /// Moves the ledgers of `from`, a file or a folder that `chat` has just renamed.
    pub(crate) fn follow_rename(&self, chat: LiveKey, from: &Path, to: &Path) -> Result<()> {
        for old in self.live.files()? {
            let Ok(inner) = old.path.strip_prefix(from) else { continue };
            let path: std::path::PathBuf = to.join(inner).components().collect();
            let Some((file, ledger)) = self.stored(&old.path)?.filter(|_| !old.path.exists() && path.is_file()) else {
                continue;
            };
            let mut source = Seen { checkout: self.checkout_at(&file.checkout), file, text: Text::default(), ledger };
            if self.checkout_of(&path, Some(&old.checkout)).root != old.checkout || source.ledger.present().is_empty() {
                continue;
            }
            let base = self.base_of(&mut source);
            let mut ledger = source.ledger.rename(chat, &base);
            self.save(&mut source, &HashSet::from([chat]))?;

            let name = source.checkout.name_of(&path);
            ledger.rebase(&source.checkout.version("HEAD", &name, self.environment), self.now);
            let key = self.stored(&path)?.map(|(file, _)| file.key).unwrap_or_default();
            let file = TrackedFile { key, path, name, stamp: 0, ..source.file.clone() };
            self.save(&mut Seen { file, ledger, ..source }, &HashSet::new())?;
        }
        Ok(())
    }

    /// Makes every line of `chat` nobody's.
    pub(crate) fn disown(&self, chat: LiveKey) -> Result<()> {
        for file in self.live.files()? {
            let Some((mut file, mut ledger)) = self.stored(&file.path)? else { continue };
            let before = ledger.clone();
            ledger.forget(chat);
            if ledger != before {
                self.live.save_file(&mut file, &postcard::to_stdvec(&ledger)?, self.now)?;
            }
        }
        Ok(())
    }

    /// A ledger that cannot be read is started again.
    pub(crate) fn stored(&self, path: &Path) -> Result<Option<(TrackedFile, Ledger)>> {
        let Some((file, ledger)) = self.live.file(path)? else { return Ok(None) };
        let ledger = postcard::from_bytes(&ledger).ok();
        if ledger.is_none() {
            self.live.remove_file(path)?;
        }
        Ok(ledger.map(|ledger| (file, ledger)))
    }

    fn read(&self, path: &Path) -> Result<Option<OnDisk>> {
        if path.iter().any(|part| part == ".git") || path.starts_with(&self.places.data) {
            return Ok(None);
        }
        let found = disk::read(path).unwrap_or_else(|error| {
            tracing::info!("not following {}: {error}", path.display());
            None
        });
        match found.as_ref().map(|file| file.text.bytes()) {
            None => self.live.remove_file(path)?,
            Some(Some(bytes)) if lines::is_binary(bytes) => {
                tracing::info!("following {} as a whole, because it is binary", path.display());
            }
            Some(_) => {}
        }
        Ok(found)
    }

    fn checkout_of(&self, path: &Path, folder: Option<&Path>) -> Rc<Checkout> {
        let parent = path.parent().unwrap_or(path);
        let plain = || self.checkout_at(folder.filter(|folder| parent.starts_with(folder)).unwrap_or(parent));
        self.checkout_around(parent).unwrap_or_else(plain)
    }

    /// Stores the ledger, and who holds what in it. `authors` wrote to the file, though perhaps nothing that is open.
    fn save(&self, seen: &mut Seen, authors: &HashSet<LiveKey>) -> Result<()> {
        let is_new = seen.file.key == FileKey::default();
        self.live.save_file(&mut seen.file, &postcard::to_stdvec(&seen.ledger)?, self.now)?;
        let mut held = if is_new { Vec::new() } else { self.live.holdings_named(&seen.file.name)? };
        held.retain(|holding| holding.file.key == seen.file.key);

        let claims = seen.ledger.claims().into_iter();
        let standings =
            claims.map(|claim| (claim.chat, if claim.superseded { Standing::Superseded } else { Standing::Open }));
        let settled = held
            .iter()
            .map(|holding| holding.chat)
            .chain(authors.iter().copied())
            .map(|chat| (chat, Standing::Settled));
        let renamers = seen.ledger.renamers().map(|chat| (chat, Standing::Open));
        for (chat, standing) in standings.chain(settled).chain(renamers).into_grouping_map().max() {
            let old = held.iter().find(|holding| holding.chat == chat);
            let was_open = old.filter(|old| old.standing > Standing::Settled);
            if standing == Standing::Settled && was_open.is_none() && !authors.contains(&chat) {
                continue;
            }
            if standing == Standing::Settled {
                // Its next lines here are a new matter.
                self.live.clear_warnings(seen.file.key, chat)?;
                self.live.withdraw_letters(seen.file.key, chat)?;
            }
            let (branch, at) = (seen.checkout.branch(self.environment), was_open.map_or(self.now, |old| old.at));
            self.live.set_holding(&Holding { file: seen.file.clone(), chat, standing, branch, at })?;
        }
        Ok(())
    }
}
