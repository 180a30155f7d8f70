//! Who wrote each uncommitted line of one file.
//!
//! A ledger weaves two versions together: the base, which is the file at HEAD, and the file as it was last seen. A line
//! that was removed stays in its place, so the ledger can give the file with or without any one chat's work.
//!
//! Invariant: line numbers belong to one version of a file. The ledger holds none; it is moved onto the current text
//! before anything is asked of it.

mod advance;
mod credit;
mod rebase;
mod separate;
#[cfg(test)]
mod tests;

use std::ops::Range;

use recall_store::live::LiveKey;
use serde::{Deserialize, Serialize};

pub use self::advance::Loss;
pub use self::credit::{Credit, Evidence};
pub use self::separate::Tangle;
use crate::lines::{LineHash, Text};

/// A chat, or `None` for the person and for whatever no chat can be shown to have done.
pub type Author = Option<LiveKey>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ledger {
    lines: Vec<Line>,
    released: Vec<Released>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Line {
    hash: LineHash,
    origin: Origin,
    fate: Fate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Origin {
    Base,
    Added(Author),
    /// Committed under another name. The rename is the chat's to commit, but the line is not its own to defend.
    Renamed(LiveKey),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Fate {
    Present,
    /// The text is kept, where it is known, of a line that a chat removed and that HEAD does not have.
    Removed {
        by: Author,
        text: Option<Vec<u8>>,
    },
    /// About to leave the ledger.
    Gone,
}

/// A change that left the working copy, and is its chat's again if it comes back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Released {
    hash: LineHash,
    chat: LiveKey,
    was_removal: bool,
    was_committed: bool,
    /// Unix seconds.
    at: i64,
}

/// Lines that a chat wrote, or an empty range where it removed some.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub chat: LiveKey,
    pub lines: Range<usize>,
    /// Another chat has rewritten everything that it wrote here.
    pub superseded: bool,
}

impl Line {
    fn is_present(&self) -> bool {
        self.fate == Fate::Present
    }

    /// The chat that wrote its text.
    fn writer(&self) -> Author {
        if let Origin::Added(author) = self.origin { author } else { None }
    }

    fn was_put_by(&self, chat: LiveKey) -> bool {
        self.writer() == Some(chat) || self.origin == Origin::Renamed(chat)
    }

    fn remover(&self) -> Author {
        if let Fate::Removed { by, .. } = self.fate { by } else { None }
    }

    fn is_unchanged(&self) -> bool {
        matches!(self.origin, Origin::Base | Origin::Renamed(_)) && self.is_present()
    }
}

impl Ledger {
    /// The ledger of a file that equals its base.
    pub fn new(base: &Text) -> Self {
        let line = |&hash| Line { hash, origin: Origin::Base, fate: Fate::Present };
        Self { lines: base.hashes.iter().map(line).collect(), released: Vec::new() }
    }

    /// The file as it was last seen.
    pub fn present(&self) -> Vec<LineHash> {
        self.lines.iter().filter(|line| line.is_present()).map(|line| line.hash).collect()
    }

    /// The numbers of the lines that HEAD does not have.
    pub fn uncommitted(&self) -> impl Iterator<Item = usize> {
        let present = self.lines.iter().filter(|line| line.is_present());
        present.enumerate().filter(|(_, line)| line.origin != Origin::Base).map(|(number, _)| number)
    }

    /// Whether HEAD has the file.
    pub fn has_base(&self) -> bool {
        self.lines.iter().any(|line| line.origin == Origin::Base)
    }

    pub fn claims(&self) -> Vec<Claim> {
        let mut claims: Vec<Claim> = Vec::new();
        for (run, mut number) in self.runs() {
            let run = &self.lines[run];
            let superseded = superseded_in(run);
            for line in run {
                let lines = number..number + usize::from(line.is_present());
                number = lines.end;
                let writer = line.writer().filter(|_| line.is_present() || line.remover().is_some());
                let writer = writer.filter(|chat| line.is_present() || superseded.contains(chat));
                for chat in writer.into_iter().chain(line.remover()) {
                    match claims.last_mut() {
                        Some(last) if last.chat == chat && last.lines.end == lines.start => last.lines.end = lines.end,
                        _ => claims.push(Claim { chat, lines: lines.clone(), superseded: superseded.contains(&chat) }),
                    }
                }
            }
        }
        claims
    }

    /// Each present line that a chat wrote, with its number.
    pub fn written(&self) -> impl Iterator<Item = (LiveKey, usize, LineHash)> {
        let present = self.lines.iter().filter(|line| line.is_present()).enumerate().skip(1);
        present.filter_map(|(number, line)| Some((line.writer()?, number, line.hash)))
    }

    /// The chats that moved the file here.
    pub fn renamers(&self) -> impl Iterator<Item = LiveKey> {
        let renamer = |line: &Line| if let Origin::Renamed(chat) = line.origin { Some(chat) } else { None };
        self.lines.first().filter(|line| line.is_present()).and_then(renamer).into_iter()
    }

    /// Records that `chat` renamed the file, and gives the ledger of the new name. `base` is this name's.
    pub fn rename(&mut self, chat: LiveKey, base: &Text) -> Self {
        let mut moved = std::mem::replace(self, Self::new(base));
        self.lines.iter_mut().for_each(|line| line.fate = Fate::Removed { by: Some(chat), text: None });
        for (number, line) in moved.lines.iter_mut().filter(|line| line.origin == Origin::Base).enumerate() {
            line.origin = Origin::Renamed(chat);
            if let Fate::Removed { text, .. } = &mut line.fate {
                *text = (base.hashes.get(number) == Some(&line.hash)).then(|| base.line(number).to_vec());
            }
        }
        moved
    }

    /// Makes the chat's lines nobody's, and drops every text that it wrote or replaced.
    pub fn forget(&mut self, chat: LiveKey) {
        self.released.retain(|released| released.chat != chat);
        for line in &mut self.lines {
            let (was_its, remover) = (line.was_put_by(chat), line.remover());
            if was_its {
                line.origin = Origin::Added(None);
            }
            if !line.is_present() && (was_its || remover == Some(chat)) {
                line.fate = Fate::Removed { by: remover.filter(|by| *by != chat), text: None };
            }
        }
    }

    /// Each stretch of changed lines, with the number that its first present line has in the file.
    fn runs(&self) -> Vec<(Range<usize>, usize)> {
        let (mut runs, mut start, mut number) = (Vec::new(), 0, 0);
        for stretch in self.lines.chunk_by(|one, next| one.is_unchanged() == next.is_unchanged()) {
            if !stretch[0].is_unchanged() {
                runs.push((start..start + stretch.len(), number));
            }
            start += stretch.len();
            number += stretch.iter().filter(|line| line.is_present()).count();
        }
        runs
    }
}

/// The chats that wrote lines in a run, all of which other chats have since replaced.
fn superseded_in(run: &[Line]) -> Vec<LiveKey> {
    let mut replaced: Vec<_> = run.iter().filter(|line| line.remover().is_some()).filter_map(Line::writer).collect();
    replaced.sort();
    replaced.dedup();
    replaced.retain(|&chat| !has_lines_in(run, chat));
    replaced
}

fn has_lines_in(run: &[Line], chat: LiveKey) -> bool {
    run.iter().any(|line| line.is_present() && line.writer() == Some(chat) && line.hash != LineHash::EXISTS)
}

/// Hands a ledger's lines out in order, counting the present ones.
struct Cursor {
    lines: std::iter::Peekable<std::vec::IntoIter<Line>>,
    number: usize,
}

impl Cursor {
    fn new(lines: Vec<Line>) -> Self {
        Self { lines: lines.into_iter().peekable(), number: 0 }
    }

    /// Everything through the present line before number `end`.
    fn through(&mut self, end: usize) -> Vec<Line> {
        self.take_while(|_, number| number < end)
    }

    /// Everything before present line number `end`, which includes the removed lines just above it.
    fn up_to(&mut self, end: usize) -> Vec<Line> {
        self.take_while(|line, number| number < end || !line.is_present())
    }

    fn take_while(&mut self, wanted: impl Fn(&Line, usize) -> bool) -> Vec<Line> {
        let mut taken = Vec::new();
        while let Some(line) = self.lines.next_if(|line| wanted(line, self.number)) {
            self.number += usize::from(line.is_present());
            taken.push(line);
        }
        taken
    }
}
