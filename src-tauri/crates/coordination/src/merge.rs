//! Merges three versions of a file in memory, as git would.

use git2::{FileFavor, MergeFileInput, MergeFileOptions};
use itertools::Itertools;

use crate::lines::{self, Hunk, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnConflict {
    Fail,
    TakeTheirs,
}

/// The merged file, with the line endings of `ours`. `None` is a conflict.
pub fn merge(base: &Text, ours: &Text, theirs: &Text, on_conflict: OnConflict) -> Option<Text> {
    if theirs.hashes == base.hashes || theirs.hashes == ours.hashes {
        return Some(ours.clone());
    }
    if ours.hashes == base.hashes {
        return Some(theirs.clone());
    }
    let (favor, winner) = match on_conflict {
        OnConflict::Fail => (FileFavor::Normal, None),
        OnConflict::TakeTheirs => (FileFavor::Theirs, Some(theirs)),
    };
    let has_lines = |side: &Text| side.bytes().is_some_and(|bytes| !lines::is_binary(bytes));
    if !has_lines(ours) || !has_lines(theirs) {
        return winner.cloned();
    }
    let crlf = ours.has_crlf().unwrap_or(false);
    let contents = [base, ours, theirs].map(|side| {
        let bytes = side.bytes().unwrap_or_default();
        if side.has_crlf() == Some(!crlf) { lines::with_endings(bytes, crlf) } else { bytes.to_vec() }
    });
    let [base, ours, theirs] = contents.each_ref().map(|content| {
        let mut input = MergeFileInput::new();
        input.content(content);
        input
    });
    let merged = git2::merge_file(&base, &ours, &theirs, Some(MergeFileOptions::new().favor(favor))).ok()?;
    merged.is_automergeable().then(|| Text::new(Some(merged.content().to_vec())))
}

/// Applies the change from `base` to `committed` to the `staged` version. Unlike a merge it takes neighbouring changes
/// as they come, and where both changed a line the commit wins, unless the staged lines already include it.
pub fn overlay(base: &Text, staged: &Text, committed: &Text) -> Option<Vec<u8>> {
    let [mut ours, mut theirs] = [staged, committed].map(|side| lines::hunks(&base.hashes, &side.hashes));
    let is_within = |inner: &Hunk, outer: &Hunk| {
        let (wanted, lines) = (&committed.hashes[inner.after.clone()], &staged.hashes[outer.after.clone()]);
        let covers = outer.before.start <= inner.before.start && inner.before.end <= outer.before.end;
        covers && (wanted.is_empty() || lines.windows(wanted.len()).any(|window| window == wanted))
    };
    theirs.retain(|hunk| !ours.iter().any(|own| is_within(hunk, own)));
    let clash = |one: &Hunk, other: &Hunk| {
        one.before == other.before || (one.before.start < other.before.end && other.before.start < one.before.end)
    };
    ours.retain(|own| !theirs.iter().any(|hunk| clash(hunk, own)));

    let changes = ours.into_iter().map(|hunk| (hunk, staged)).chain(theirs.into_iter().map(|hunk| (hunk, committed)));
    let (mut result, mut from) = (Vec::new(), 0);
    for (hunk, side) in changes.sorted_by_key(|(hunk, _)| (hunk.before.start, hunk.before.end)) {
        result.extend((from..hunk.before.start).map(|number| base.line(number)));
        result.extend(hunk.after.map(|number| side.line(number)));
        from = hunk.before.end;
    }
    result.extend((from..base.hashes.len()).map(|number| base.line(number)));
    (!result.is_empty()).then(|| result.concat())
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::nothing_staged("a\nb\n", "A\nb\n")]
    #[case::a_neighbour_is_staged("a\nB\n", "A\nB\n")]
    #[case::both_are_staged("A\nB\n", "A\nB\n")]
    #[case::an_earlier_draft_is_staged("draft\nb\n", "A\nb\n")]
    fn a_commit_joins_what_is_staged(#[case] staged: &str, #[case] expected: &str) {
        let [base, staged, committed] = ["a\nb\n", staged, "A\nb\n"].map(|text| Text::new(Some(text.into())));
        assert_eq!(overlay(&base, &staged, &committed), Some(expected.into()));
    }
}
