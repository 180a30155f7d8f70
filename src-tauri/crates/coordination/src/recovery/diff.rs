//! Spells a change as a unified diff.

use std::path::Path;

use bstr::ByteSlice;
use git2::{DiffDelta, DiffHunk, DiffLine, DiffOptions, Patch};
use recall_core::ChatId;
use recall_store::contents::State;

use crate::lines;
use crate::views::{Diff, FileChange};

/// A file's bytes, if it is there, and its mode.
pub(crate) type Version<'a> = (Option<&'a [u8]>, u32);

pub(crate) fn mode_of(state: Option<State>) -> u32 {
    state.map_or(State::PLAIN, |state| state.mode)
}

pub(crate) fn file_change(chat: &ChatId, checkout: &Path, name: &str, before: Version, after: Version) -> FileChange {
    let Diff { added, removed, diff } = unified(name, before, after);
    let (chat_id, checkout, file) = (chat.clone(), spelled(checkout), name.to_owned());
    FileChange { chat_id, checkout, file, added, removed, diff, unsure: String::new(), left_out: false }
}

/// With git's header, which alone can tell of a link, a mode or an empty file. It is empty if the two are the same.
pub(super) fn unified(name: &str, (before, old_mode): Version, (after, new_mode): Version) -> Diff {
    let [old_mode, new_mode] = [old_mode, new_mode].map(git_mode);
    let modes = match (before, after) {
        (None, Some(_)) => format!("new file mode {new_mode}\n"),
        (Some(_), None) => format!("deleted file mode {old_mode}\n"),
        (Some(_), Some(_)) if old_mode != new_mode => format!("old mode {old_mode}\nnew mode {new_mode}\n"),
        _ if before == after => return Diff::default(),
        _ => String::new(),
    };
    let [old_name, new_name] = ["a", "b"].map(|side| quoted(format!("{side}/{name}")));
    let header = format!("diff --git {old_name} {new_name}\n{modes}");
    let (from, to) = (before.map_or("/dev/null", |_| &old_name), after.map_or("/dev/null", |_| &new_name));
    let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
    if before != after && (lines::is_whole(before) || lines::is_whole(after)) {
        return Diff { diff: format!("{header}Binary files {from} and {to} differ\n"), ..Diff::default() };
    }
    let changes = Diff::of(before, after);
    Diff { added: changes.added, removed: changes.removed, diff: header + &changes.under(from, to) }
}

fn git_mode(mode: u32) -> &'static str {
    match mode {
        State::LINK => "120000",
        _ if mode & 0o100 != 0 => "100755",
        _ => "100644",
    }
}

fn quoted(name: String) -> String {
    if name.contains(['\t', '\n', '\r', '"', '\\']) { format!("{name:?}") } else { name }
}

impl Diff {
    /// The hunks alone, as git spells them, with no file names.
    pub fn of(before: impl AsRef<[u8]>, after: impl AsRef<[u8]>) -> Self {
        let mut diff = Self::default();
        let mut add = |_: DiffDelta<'_>, _: Option<DiffHunk<'_>>, line: DiffLine<'_>| {
            diff.add(line.origin(), &line.content().to_str_lossy());
            true
        };
        let mut options = DiffOptions::new();
        let patch = Patch::from_buffers(
            before.as_ref(),
            None,
            after.as_ref(),
            None,
            Some(options.force_text(true).indent_heuristic(true)),
        );
        if let Err(error) = patch.and_then(|mut patch| patch.print(&mut add)) {
            diff.diff = format!("The two could not be compared: {error}\n");
        }
        diff
    }

    /// The same under the two files' names. It is empty if nothing differs.
    pub fn under(self, from: &str, to: &str) -> String {
        if self.diff.is_empty() { self.diff } else { format!("--- {from}\n+++ {to}\n{}", self.diff) }
    }

    fn add(&mut self, origin: char, line: &str) {
        self.added += u32::from(origin == '+');
        self.removed += u32::from(origin == '-');
        match origin {
            'F' => {}
            // Git goes on with the start of some earlier line, and a secret that is cut short might not be known as one.
            'H' => self.diff.extend(line.split_inclusive("@@").take(2).chain(["\n"])),
            '+' | '-' | ' ' => self.diff.extend([origin].into_iter().chain(line.chars())),
            _ => self.diff += line,
        }
    }
}

/// A path for a view. JSON cannot hold a name that is not text.
pub(super) fn spelled(path: &Path) -> std::path::PathBuf {
    path.to_string_lossy().into_owned().into()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("same\n", "same\n", "")]
    #[case("", "new\n", "@@ -0,0 +1 @@\n+new\n")]
    #[case("a\r\nb", "a\r\nb\n", "@@ -1,2 +1,2 @@\n a\r\n-b\n\\ No newline at end of file\n+b\n")]
    #[case("key = 1\n1\n2\n3\nold\n", "key = 1\n1\n2\n3\n", "@@ -2,4 +2,3 @@\n 1\n 2\n 3\n-old\n")]
    fn hunks_are_gits_and_their_headers_quote_nothing(#[case] before: &str, #[case] after: &str, #[case] hunks: &str) {
        assert_eq!(Diff::of(before, after).diff, hunks);
    }
}
