//! Decides by content which edit wrote each line that a commit adds to a file.
//!
//! Invariant: a line is given to an edit only on evidence. Anything else stays unknown.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

use super::line::{Fingerprint, Line, joined};
use super::survivors::origins;
use super::written::{Run, Writing};

/// One file before and after a commit.
pub struct FileChange {
    before: Vec<Line>,
    after: Vec<Line>,
    /// The lines that went and the lines that came, as ranges of `before` and `after`.
    hunks: Vec<(Range<usize>, Range<usize>)>,
}

/// Who wrote a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Credit {
    /// A position in the list of edits.
    pub writing: usize,
    /// The edit's own line that gave it away. Absent for boilerplate that was credited along with its neighbours.
    pub evidence: Option<Fingerprint>,
}

impl FileChange {
    pub fn new(before: &str, after: &str) -> Self {
        let input = InternedInput::new(before, after);
        let mut diff = Diff::compute(Algorithm::Histogram, &input);
        diff.postprocess_lines(&input);
        let range = |range: Range<u32>| range.start as usize..range.end as usize;
        let lines = |text: &str| text.lines().map(Line::new).collect();
        Self {
            before: lines(before),
            after: lines(after),
            hunks: diff.hunks().map(|hunk| (range(hunk.before), range(hunk.after))).collect(),
        }
    }

    /// The lines that the commit takes out. Wherever it adds one of these, it has only moved it.
    pub fn removed(&self) -> impl Iterator<Item = Fingerprint> {
        self.hunks.iter().flat_map(|(gone, _)| &self.before[gone.clone()]).map(|line| line.fingerprint)
    }

    /// For each new line that was only reformatted or moved, the old line that it came from. Both count from 0.
    pub fn origins(&self) -> Vec<Option<usize>> {
        origins(&self.before, &self.after)
    }

    /// The credit for each line of the new file. Of the `writings` that hold a line, the last one wins.
    pub fn attribute(&self, writings: &[&Writing], moved: &HashSet<Fingerprint>) -> Vec<Option<Credit>> {
        let mut search = Search {
            change: self,
            held: held_lines(writings),
            old: self.before.iter().map(|line| line.fingerprint).chain(moved.iter().copied()).collect(),
            credits: vec![None; self.after.len()],
        };
        for (gone, came) in &self.hunks {
            let replaced = self.before[gone.clone()].iter().map(|line| line.fingerprint).collect();
            let anchors = search.anchors(came.clone(), &replaced);
            for (lines, place) in &anchors {
                search.credits[lines.clone()].fill(Some(Credit { writing: place.writing, evidence: place.evidence() }));
            }
            for (lines, place) in &anchors {
                let run = &place.run.lines;
                search.spread(place.writing, lines.end..came.end, run[place.lines.end..].iter());
                search.spread(place.writing, (came.start..lines.start).rev(), run[..place.lines.start].iter().rev());
            }
        }
        search.credits
    }
}

/// One line of an edit, or several that a formatter may have joined.
#[derive(Clone)]
struct Place<'edit> {
    writing: usize,
    run: &'edit Run,
    lines: Range<usize>,
}

impl Place<'_> {
    fn evidence(&self) -> Option<Fingerprint> {
        self.run.lines[self.lines.clone()].iter().find(|line| self.run.counts(line)).map(|line| line.fingerprint)
    }

    fn is_telling(&self) -> bool {
        self.run.lines[self.lines.clone()].iter().any(|line| line.is_telling)
    }
}

fn held_lines<'edit>(writings: &[&'edit Writing]) -> HashMap<Fingerprint, Place<'edit>> {
    let mut held = HashMap::new();
    for (writing, run) in
        writings.iter().enumerate().flat_map(|(number, writing)| writing.runs.iter().map(move |run| (number, run)))
    {
        for (start, line) in run.lines.iter().enumerate().filter(|(_, line)| !line.is_blank()) {
            for (fingerprint, count) in joined(&run.lines[start..]).chain([(line.fingerprint, 1)]) {
                let place = Place { writing, run, lines: start..start + count };
                if place.evidence().is_some() {
                    held.insert(fingerprint, place);
                }
            }
        }
    }
    held
}

struct Search<'a> {
    change: &'a FileChange,
    held: HashMap<Fingerprint, Place<'a>>,
    /// Lines that were in the file already, or that the commit took from somewhere else.
    old: HashSet<Fingerprint>,
    credits: Vec<Option<Credit>>,
}

impl<'a> Search<'a> {
    /// The new lines that an edit holds and that are evidence on their own, alone or as one wrapped line.
    fn anchors(&self, came: Range<usize>, replaced: &HashSet<Fingerprint>) -> Vec<(Range<usize>, Place<'a>)> {
        let mut anchors = Vec::new();
        let mut start = came.start;
        while start < came.end {
            let lines = &self.change.after[start..came.end];
            let wrapped =
                joined(lines).filter(|(whole, _)| self.held.get(whole).is_some_and(|place| place.lines.len() == 1));
            let mut readings = [(lines[0].fingerprint, 1)].into_iter().chain(wrapped).filter(|_| !lines[0].is_blank());
            let found = readings.find_map(|(fingerprint, count)| {
                let place = self.held.get(&fingerprint)?;
                let replaces_the_same =
                    !replaced.contains(&fingerprint) && place.run.replaced.iter().any(|line| replaced.contains(line));
                (replaces_the_same || (place.is_telling() && !self.old.contains(&fingerprint)))
                    .then_some((count, place))
            });
            // The brackets that close a wrapped line belong to it.
            let found = found.map(|(mut count, place)| {
                while place.lines.len() == 1
                    && count > 1
                    && lines[..count].iter().map(Line::opens).sum::<i32>() > 0
                    && lines.get(count).is_some_and(|next| next.is_blank() && next.opens() < 0)
                {
                    count += 1;
                }
                (count, place)
            });
            anchors.extend(found.map(|(count, place)| (start..start + count, place.clone())));
            start += found.map_or(1, |(count, _)| count);
        }
        anchors
    }

    /// Walks away from an anchor through the file and the edit together, and credits lines for as long as they agree.
    /// It steps over a line or two of the edit that someone has rewritten since.
    fn spread(
        &mut self,
        writing: usize,
        mut positions: impl Iterator<Item = usize>,
        written: impl Iterator<Item = &'a Line>,
    ) {
        const MOST_REWRITTEN: usize = 2;
        let (after, mut written, mut rewritten) = (&self.change.after, written.peekable(), 0);
        while let Some(position) = positions.next() {
            let line = &after[position];
            if line.is_blank() && line.opens() == 0 {
                // A formatter adds and drops blank lines, so only one that the edit also has is the edit's.
                if written.next_if(|own| own.is_blank()).is_some() {
                    self.credits[position].get_or_insert(Credit { writing, evidence: None });
                }
                continue;
            }
            let Some(own) = written.find(|own| !own.is_blank() || (line.is_blank() && own.opens() != 0)) else {
                return;
            };
            let is_moved = line.is_telling && self.change.removed().any(|gone| gone == line.fingerprint);
            if self.credits[position].is_none() && own.fingerprint == line.fingerprint && !is_moved {
                self.credits[position] = Some(Credit { writing, evidence: None });
                rewritten = 0;
                continue;
            }
            rewritten += 1;
            if !own.is_telling
                || rewritten > MOST_REWRITTEN
                || self.credits[position].is_some_and(|credit| credit.writing == writing)
            {
                return;
            }
            // What took its place may be wrapped.
            let mut open = line.opens() - own.opens();
            while open != 0
                && let Some(position) = positions.next()
            {
                open += after[position].opens();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use recall_core::event::{Edit, Event, EventKind, Hunk, Operation};

    use super::super::written::writings;
    use super::*;

    fn edit(removed: &str, added: &str) -> Writing {
        let lines = |text: &str| text.lines().map(str::to_owned).collect();
        let hunks = vec![Hunk { line: None, removed: lines(removed), added: lines(added) }];
        let kind = EventKind::Edit(Edit { path: "/shop/cart.py".into(), operation: Operation::Update, hunks });
        writings(&[Event { at: None, kind }], Timestamp::UNIX_EPOCH).remove(0)
    }

    /// One character for each line of `after`: the number of its edit, or `-`.
    fn writers(before: &str, after: &str, edits: &[Writing]) -> String {
        let change = FileChange::new(before, after);
        let credits = change.attribute(&edits.iter().collect::<Vec<_>>(), &change.removed().collect());
        credits.iter().map(|credit| credit.map_or("-".to_owned(), |credit| credit.writing.to_string())).collect()
    }

    #[test]
    fn boilerplate_is_credited_only_beside_evidence() {
        let edits = [edit("", "if coupon_expired(cart) {\n    return None;\n}")];
        let after = "if coupon_expired(cart) {\n    return None;\n}\nif by_hand(cart) {\n    return None;\n}\n";
        assert_eq!(writers("", after, &edits), "000---");
    }

    #[test]
    fn boilerplate_stays_credited_past_a_rewritten_line() {
        let edits = [edit("", "def checkout(cart):\n    charge(cart, 'card')\n    return None")];
        assert_eq!(
            writers("", "def checkout(cart):\n    invoice(\n        cart,\n    )\n    return None\n", &edits),
            "0---0"
        );
    }

    #[test]
    fn the_last_writer_wins() {
        let edits = [edit("", "TAX_RATE = 0.21\nSHIPPING = 6"), edit("", "TAX_RATE = 0.21")];
        assert_eq!(writers("", "TAX_RATE = 0.21\nSHIPPING = 6\n", &edits), "10");
    }

    #[test]
    fn a_plain_line_counts_where_it_replaces_the_same_line() {
        let edits = [edit("    return 5", "    return 6")];
        assert_eq!(writers("def a():\n    return 5\n", "def a():\n    return 6\n", &edits), "-0");
        assert_eq!(writers("def a():\n    return 4\n", "def a():\n    return 6\n", &edits), "--");
    }

    #[test]
    fn moved_and_copied_lines_are_no_evidence() {
        let edits = [edit("", "apply_coupon(cart)")];
        assert_eq!(writers("apply_coupon(cart)\na\nb\n", "a\nb\napply_coupon(cart)\n", &edits), "---");
        assert_eq!(writers("apply_coupon(cart)\na\n", "apply_coupon(cart)\na\napply_coupon(cart)\n", &edits), "---");
        assert_eq!(writers("", "apply_coupon(cart)\n", &[edit("apply_coupon(cart)", "  apply_coupon(cart)")]), "-");
    }

    #[test]
    fn a_formatter_may_wrap_and_join_lines() {
        let wrapped = "charge(\n    customer,\n    \"monthly\",\n";
        assert_eq!(writers("", wrapped, &[edit("", "charge(customer, 'monthly')")]), "000");
        assert_eq!(writers("", "charge(customer, 'monthly')\n", &[edit("", wrapped)]), "0");
    }
}
