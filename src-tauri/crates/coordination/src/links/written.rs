//! What a chat wrote, read from its applied edits.

use std::collections::HashSet;

use jiff::Timestamp;
use recall_core::event::{Edit, Event, EventKind, Operation};

use super::line::{Fingerprint, Line};

/// One applied edit.
#[derive(Clone, Debug)]
pub struct Writing {
    pub seq: u32,
    pub at: Timestamp,
    /// The file, then wherever the chat moved it later.
    pub paths: Vec<String>,
    pub(super) runs: Vec<Run>,
}

/// Lines that an edit put next to each other.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub lines: Vec<Line>,
    pub replaced: Vec<Fingerprint>,
}

impl Writing {
    /// The lines by which this edit can be recognised in a commit.
    pub fn evidence(&self) -> impl Iterator<Item = Fingerprint> {
        self.runs.iter().flat_map(|run| run.lines.iter().filter(|line| run.counts(line))).map(|line| line.fingerprint)
    }
}

impl Run {
    /// A plain line such as `return 6` still counts where it replaces the same line as in the commit.
    pub fn counts(&self, line: &Line) -> bool {
        line.is_telling || (self.lines.len() == 1 && line.has_words() && !self.replaced.is_empty())
    }
}

/// The edits among a chat's `events`. Those with no time of their own get `undated`.
pub fn writings(events: &[Event], undated: Timestamp) -> Vec<Writing> {
    let mut writings: Vec<Writing> = Vec::new();
    let mut seen = Seen::default();
    for (seq, event) in (0..).zip(events) {
        let EventKind::Edit(edit) = &event.kind else { continue };
        let runs = seen.runs(edit);
        writings.push(Writing { seq, at: event.at.unwrap_or(undated), paths: vec![edit.path.clone()], runs });
        if let Operation::Move { to } = &edit.operation {
            for moved in writings.iter_mut().filter(|writing| writing.paths.last() == Some(&edit.path)) {
                moved.paths.push(to.clone());
            }
        }
    }
    writings
}

#[derive(Default)]
struct Seen {
    own: HashSet<Fingerprint>,
    /// Lines that the chat took out without having written them. Putting one back is moving it.
    taken: HashSet<Fingerprint>,
}

impl Seen {
    fn runs(&mut self, edit: &Edit) -> Vec<Run> {
        let lines = |texts: &[String]| texts.iter().map(|text| Line::new(text)).collect::<Vec<_>>();
        let replaced = |texts: &[String]| {
            lines(texts).iter().filter(|line| line.has_words()).map(|line| line.fingerprint).collect()
        };
        let mut runs: Vec<Run> = edit
            .hunks
            .iter()
            .map(|hunk| Run { lines: lines(&hunk.added), replaced: replaced(&hunk.removed) })
            .collect();
        self.taken.extend(runs.iter().flat_map(|run| &run.replaced).filter(|line| !self.own.contains(line)));
        for run in &mut runs {
            for line in run.lines.iter_mut().filter(|line| self.taken.contains(&line.fingerprint)) {
                line.is_telling = false;
                run.replaced.retain(|replaced| *replaced != line.fingerprint);
            }
            self.own.extend(run.lines.iter().filter(|line| line.is_telling).map(|line| line.fingerprint));
        }
        runs
    }
}
