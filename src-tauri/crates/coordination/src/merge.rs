//! Merges three versions of a file in memory, as git would.

use git2::{FileFavor, MergeFileInput, MergeFileOptions};

use crate::lines::{self, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnConflict {
    Fail,
    KeepOurs,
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
        OnConflict::KeepOurs => (FileFavor::Ours, Some(ours)),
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
