//! Tells by content whether a chat's changes are still in a checkout, and if not what became of them.
//!
//! Invariant: it starts no process, and reads the history only for changes that are gone.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use itertools::Itertools;
use jiff::Timestamp;
use recall_core::event::{Edit, Operation};
use recall_core::fate::{Fate, FateKind};

use super::line::{Line, is_essential};
use crate::Checkout;

const MOST_FILES: usize = 12;
const MOST_LINES: usize = 60;
const LARGEST_FILE: u64 = 2 << 20;
/// Past so many commits, or so many versions of the file, the text alone decides.
const MOST_COMMITS: usize = 500;
const MOST_VERSIONS: usize = 30;
/// A line this long is also known when a formatter has wrapped it or joined it to another.
const DISTINCTIVE: usize = 24;

/// What all of a chat's edits to one file come to. The keys are lines without their formatting.
#[derive(Default)]
struct Change {
    added: BTreeMap<String, Trace>,
    removed: BTreeMap<String, Trace>,
    is_new: bool,
}

#[derive(Clone, Copy)]
struct Trace {
    is_telling: bool,
    /// Some agents record only the part of a line that they replaced.
    is_whole: bool,
}

/// One version of a file, without its formatting.
struct Version {
    lines: HashSet<String>,
    joined: String,
}

enum Landing {
    Never,
    Landed { was_reverted: bool },
    Unknown,
}

/// `None` while most of the work stands. `edits` are in order, and `name_of` gives an edited path's name in `checkout`.
pub fn fate<'edit>(
    edits: impl IntoIterator<Item = &'edit Edit>,
    name_of: impl Fn(&str) -> Option<String>,
    checkout: &Checkout,
    since: Timestamp,
) -> Option<Fate> {
    let largest =
        changes(edits).into_iter().filter(|(_, it)| it.size() > 0).sorted_by_key(|(_, it)| Reverse(it.size()));
    let named = largest.filter_map(|(path, change)| Some((name_of(path)?, change)));
    let judged = named.take(MOST_FILES).map(|(name, change)| (change.fate(checkout, &name, since), name, change));
    let mut judged = judged.collect_vec();
    // Agents try things out in files that they never mean to keep.
    if judged.iter().any(|(kind, _, change)| !change.is_new || *kind != Some(FateKind::NeverLanded)) {
        judged.retain(|(kind, _, change)| !change.is_new || *kind != Some(FateKind::NeverLanded));
    }
    let size = |is_gone| -> usize { judged.iter().filter(|it| it.0.is_some() == is_gone).map(|it| it.2.size()).sum() };
    let kinds = || judged.iter().filter_map(|(kind, ..)| *kind);
    let kind =
        kinds().find(|kind| *kind == FateKind::Reverted).or(kinds().next().filter(|_| size(true) >= size(false)))?;
    Some(Fate { kind, files: judged.into_iter().filter(|it| it.0 == Some(kind)).map(|(_, name, _)| name).collect() })
}

fn changes<'edit>(edits: impl IntoIterator<Item = &'edit Edit>) -> BTreeMap<&'edit str, Change> {
    let mut changes = BTreeMap::<&str, Change>::new();
    for edit in edits {
        let is_new = edit.operation == Operation::Add;
        let mut change = changes.remove(edit.path.as_str()).unwrap_or(Change { is_new, ..Change::default() });
        for hunk in &edit.hunks {
            let is_whole = hunk.line.is_some();
            hunk.removed.iter().for_each(|line| note(line, is_whole, &mut change.removed, &mut change.added));
            hunk.added.iter().for_each(|line| note(line, is_whole, &mut change.added, &mut change.removed));
        }
        match &edit.operation {
            Operation::Delete => {}
            Operation::Move { to } => drop(changes.insert(to, change)),
            Operation::Add | Operation::Update => drop(changes.insert(&edit.path, change)),
        }
    }
    changes
}

/// Adds a line to one side of a change, unless it only cancels one on the other.
fn note(text: &str, is_whole: bool, side: &mut BTreeMap<String, Trace>, other: &mut BTreeMap<String, Trace>) {
    let line = Line::new(text);
    if line.has_words() && !text.contains("[REDACTED") && other.remove(&*line.essence).is_none() {
        side.insert(line.essence.into(), Trace { is_telling: line.is_telling, is_whole });
    }
}

fn essence(line: &str) -> String {
    line.chars().filter(|character| is_essential(*character)).collect()
}

impl Change {
    fn size(&self) -> usize {
        self.added.len().max(self.removed.len())
    }

    fn fate(&self, checkout: &Checkout, name: &str, since: Timestamp) -> Option<FateKind> {
        let path = checkout.root.join(name);
        let now = match path.metadata() {
            Ok(file) if !file.is_file() || file.len() > LARGEST_FILE => return None,
            Ok(_) => Version::of(&std::fs::read(path).ok()?),
            Err(_) => Version::of(b""),
        };
        if self.is_in(&now) {
            return None;
        }
        let is_as_before = now.has_most_of(&self.removed);
        Some(match self.landing(checkout, name, since).unwrap_or(Landing::Unknown) {
            Landing::Landed { was_reverted: true } => FateKind::Reverted,
            Landing::Never if is_as_before || self.removed.is_empty() => FateKind::NeverLanded,
            _ if is_as_before => FateKind::Reverted,
            _ => FateKind::Rewritten,
        })
    }

    fn is_in(&self, version: &Version) -> bool {
        if self.added.is_empty() { !version.has_most_of(&self.removed) } else { version.has_most_of(&self.added) }
    }

    /// Goes back from HEAD to the chat's start. A merge counts as the commit of all that it brings.
    fn landing(&self, checkout: &Checkout, name: &str, since: Timestamp) -> Option<Landing> {
        let (repository, head) = checkout.head_commit()?;
        let (mut versions, mut was_reverted) = (Vec::new(), false);
        for (age, commit) in std::iter::successors(Some(head), |commit| commit.parent(0).ok()).enumerate() {
            if commit.time().seconds() < since.as_second() {
                break;
            }
            if age == MOST_COMMITS || versions.len() == MOST_VERSIONS {
                return Some(Landing::Unknown);
            }
            let blob = commit.tree().ok()?.get_path(Path::new(name)).ok().map(|entry| entry.id());
            if let Some(id) = blob.filter(|id| !versions.contains(id)) {
                versions.push(id);
                if self.is_in(&Version::of(repository.find_blob(id).ok()?.content())) {
                    return Some(Landing::Landed { was_reverted });
                }
            }
            was_reverted = commit.message_bytes().get(..6).is_some_and(|start| start.eq_ignore_ascii_case(b"revert"));
        }
        Some(Landing::Never)
    }
}

impl Version {
    fn of(bytes: &[u8]) -> Self {
        let lines = String::from_utf8_lossy(bytes).lines().map(essence).collect_vec();
        Self { joined: lines.concat(), lines: lines.into_iter().collect() }
    }

    /// Boilerplate counts only where there is nothing else.
    fn has_most_of(&self, lines: &BTreeMap<String, Trace>) -> bool {
        let any_tells = lines.values().any(|trace| trace.is_telling);
        let counted = lines.iter().filter(|(_, trace)| trace.is_telling == any_tells).take(MOST_LINES).collect_vec();
        let has = |(line, trace): &&(&String, &Trace)| {
            self.lines.contains(*line)
                || ((!trace.is_whole || line.len() >= DISTINCTIVE) && self.joined.contains(*line))
        };
        !counted.is_empty() && counted.iter().filter(has).count() * 2 >= counted.len()
    }
}
