//! Works out who made each part of a change, from what each chat is known to have written.

use std::collections::{BTreeMap, HashSet};

use recall_store::live::LiveKey;

use super::{Author, Ledger};
use crate::lines::{self, Hunk, LineHash, Text};

/// Lines that a chat is known to have added and removed, somewhere in the file.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub added: HashSet<LineHash>,
    pub removed: HashSet<LineHash>,
}

/// The difference between a ledger and the file as it is now, with the author of each line as far as that is known.
pub struct Credit {
    pub(super) hunks: Vec<Hunk>,
    before: Side,
    after: Side,
}

struct Side {
    hashes: Vec<LineHash>,
    authors: Vec<Author>,
}

impl Side {
    fn new(hashes: Vec<LineHash>) -> Self {
        Self { authors: vec![None; hashes.len()], hashes }
    }

    fn unclaimed_among(&self, range: &std::ops::Range<usize>, known: &HashSet<LineHash>) -> Vec<usize> {
        range.clone().filter(|&at| self.authors[at].is_none() && known.contains(&self.hashes[at])).collect()
    }

    fn any_telling(&self, lines: &[usize]) -> bool {
        lines.iter().any(|&at| self.hashes[at].is_telling())
    }
}

impl Credit {
    pub fn new(ledger: &Ledger, now: &Text) -> Self {
        let before = ledger.present();
        Self {
            hunks: lines::hunks(&before, &now.hashes),
            before: Side::new(before),
            after: Side::new(now.hashes.clone()),
        }
    }

    pub fn hunks(&self) -> &[Hunk] {
        &self.hunks
    }

    /// Whether every changed line has an author.
    pub fn is_complete(&self) -> bool {
        self.hunks.iter().all(|hunk| {
            self.before.authors[hunk.before.clone()]
                .iter()
                .chain(&self.after.authors[hunk.after.clone()])
                .all(Option::is_some)
        })
    }

    /// Gives `chat` the lines of an edit that it was about to make. Says whether the edit was found.
    pub fn expect(&mut self, chat: LiveKey, evidence: &Evidence) -> bool {
        self.weigh(chat, evidence, true)
    }

    /// Gives `chat` lines that it once wrote. Blank lines and brackets alone prove nothing.
    pub fn recognise(&mut self, chat: LiveKey, evidence: &Evidence) -> bool {
        self.weigh(chat, evidence, false)
    }

    /// Gives `chat` every line that has no author yet.
    pub fn assume(&mut self, chat: LiveKey) {
        for hunk in &self.hunks {
            let lines =
                self.before.authors[hunk.before.clone()].iter_mut().chain(&mut self.after.authors[hunk.after.clone()]);
            lines.for_each(|author| *author = author.or(Some(chat)));
        }
    }

    pub fn authors(&self) -> HashSet<LiveKey> {
        self.before.authors.iter().chain(&self.after.authors).flatten().copied().collect()
    }

    pub(super) fn remover(&self, number: usize) -> Author {
        self.before.authors[number]
    }

    pub(super) fn added(&self, hunk: &Hunk) -> (&[LineHash], &[Author]) {
        (&self.after.hashes[hunk.after.clone()], &self.after.authors[hunk.after.clone()])
    }

    fn weigh(&mut self, chat: LiveKey, evidence: &Evidence, is_expected: bool) -> bool {
        let (mut all_added, mut all_removed) = (Vec::new(), Vec::new());
        for hunk in &self.hunks {
            let added = self.after.unclaimed_among(&hunk.after, &evidence.added);
            let removed = self.before.unclaimed_among(&hunk.before, &evidence.removed);
            // That a line was removed says little when somebody else's text stands in its place.
            let fits = if hunk.after.is_empty() {
                removed.len() == hunk.before.len() || self.before.any_telling(&removed)
            } else {
                added.len() == hunk.after.len() || self.after.any_telling(&added)
            };
            if fits {
                all_added.extend(added);
                all_removed.extend(removed);
            }
        }
        let (side, found) =
            if evidence.added.is_empty() { (&self.before, &all_removed) } else { (&self.after, &all_added) };
        let is_there = if is_expected { !found.is_empty() } else { side.any_telling(found) };
        if is_there {
            all_added.iter().for_each(|&at| self.after.authors[at] = Some(chat));
            all_removed.iter().for_each(|&at| self.before.authors[at] = Some(chat));
        }
        is_there
    }
}

impl Ledger {
    /// The work that left this file without being committed, as by `git stash`.
    pub fn lost_work(&self) -> BTreeMap<LiveKey, Evidence> {
        let mut work = BTreeMap::<_, Evidence>::new();
        for released in self.released.iter().filter(|released| !released.was_committed) {
            let evidence = work.entry(released.chat).or_default();
            if released.was_removal { &mut evidence.removed } else { &mut evidence.added }.insert(released.hash);
        }
        work
    }
}
