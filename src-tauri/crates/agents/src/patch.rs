//! The `*** Begin Patch` format of OpenAI's models, which Codex, OpenCode and others apply.
//!
//! Invariant: any text gives edits or an error, in time that is linear in its length.

use std::iter::Peekable;
use std::path::Path;

use recall_core::hook::{Change, PatchHunk, ProposedEdit};
use recall_core::{Error, Result};

const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";
const END_OF_FILE: &str = "*** End of File";

/// Reads the patch in `text`, which may have a shell's here-document around it. Relative paths start in `folder`.
pub fn parse(text: &str, folder: &Path) -> Result<Vec<ProposedEdit>> {
    let mut lines = text.lines().skip_while(|line| line.trim() != BEGIN).peekable();
    lines.next().ok_or_else(|| malformed(format!("it has no `{BEGIN}` line")))?;
    let mut edits = Vec::new();
    while let Some(line) = lines.next() {
        let line = line.trim();
        let path_after = |header| line.strip_prefix(header).map(|path| folder.join(path.trim()));
        if line == END {
            return Ok(edits);
        } else if let Some(path) = path_after("*** Add File: ") {
            edits.push(ProposedEdit { path, change: Change::Write(added_text(&mut lines)) });
        } else if let Some(path) = path_after("*** Delete File: ") {
            edits.push(ProposedEdit { path, change: Change::Delete });
        } else if let Some(path) = path_after("*** Update File: ") {
            let target = lines.next_if_map(|line| line.strip_prefix("*** Move to: ").ok_or(line));
            let move_to = target.map(|target| folder.join(target.trim()));
            edits.push(ProposedEdit { path, change: Change::Patch { hunks: hunks(&mut lines)?, move_to } });
        } else if !line.is_empty() && !line.starts_with("*** Environment ID:") {
            return Err(malformed("a line belongs to no file"));
        }
    }
    Err(malformed(format!("it has no `{END}` line")))
}

fn added_text<'a>(lines: &mut Peekable<impl Iterator<Item = &'a str>>) -> String {
    let added = std::iter::from_fn(|| lines.next_if_map(|line| line.strip_prefix('+').ok_or(line)));
    added.flat_map(|line| [line, "\n"]).collect()
}

fn hunks<'a>(lines: &mut Peekable<impl Iterator<Item = &'a str>>) -> Result<Vec<PatchHunk>> {
    let has_lines = |hunk: &PatchHunk| !hunk.old.is_empty() || !hunk.new.is_empty();
    let mut hunks = Vec::new();
    let mut hunk = PatchHunk::default();
    while let Some(line) = lines.next_if(|line| !line.starts_with("***") || line.trim_end() == END_OF_FILE) {
        if let Some(anchor) = line.strip_prefix("@@") {
            // Several `@@` lines in a row narrow down the place of one hunk.
            if has_lines(&hunk) {
                hunks.push(std::mem::take(&mut hunk));
            }
            if !anchor.trim().is_empty() {
                hunk.anchors.push(anchor.strip_prefix(' ').unwrap_or(anchor).to_owned());
            }
        } else if line.trim_end() == END_OF_FILE {
            hunks.push(PatchHunk { at_end: true, ..std::mem::take(&mut hunk) });
        } else if let Some(added) = line.strip_prefix('+') {
            hunk.new.push(added.to_owned());
        } else if let Some(removed) = line.strip_prefix('-') {
            hunk.old.push(removed.to_owned());
        } else if let Some(context) = line.strip_prefix(' ') {
            hunk.old.push(context.to_owned());
            hunk.new.push(context.to_owned());
        } else if !line.is_empty() {
            return Err(malformed("a line of a hunk starts with none of `+`, `-` and a space"));
        } else if has_lines(&hunk) || !hunk.anchors.is_empty() {
            // Models leave the space off an empty line of context.
            hunk.old.push(String::new());
            hunk.new.push(String::new());
        }
    }
    hunks.push(hunk);
    hunks.retain(has_lines);
    Ok(hunks)
}

fn malformed(cause: impl std::fmt::Display) -> Error {
    Error::invalid("the patch is malformed").cause(cause)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn hunk(anchors: &[&str], old: &[&str], new: &[&str]) -> PatchHunk {
        let owned = |lines: &[&str]| lines.iter().map(|line| line.to_string()).collect();
        PatchHunk { anchors: owned(anchors), old: owned(old), new: owned(new), at_end: false }
    }

    #[rstest]
    #[case::plain("", "\n", "")]
    #[case::crlf("", "\r\n", "\r\n")]
    #[case::here_document("apply_patch <<'EOF'\n", "\n", "\nEOF")]
    fn reads_every_kind_of_change(#[case] before: &str, #[case] line_end: &str, #[case] after: &str) {
        let lines = [
            BEGIN,
            "*** Add File: new.py",
            "+one",
            "+",
            "*** Delete File: /elsewhere/old.py",
            "*** Update File: a.py",
            "*** Move to: b.py",
            "@@ class Cart:",
            "@@     def total():",
            " keep",
            "",
            "-old",
            "+new",
            "@@",
            "+last",
            END_OF_FILE,
            END,
        ];
        let edits = parse(&format!("{before}{}{after}", lines.join(line_end)), Path::new("/shop")).unwrap();
        let hunks = vec![
            hunk(&["class Cart:", "    def total():"], &["keep", "", "old"], &["keep", "", "new"]),
            PatchHunk { at_end: true, ..hunk(&[], &[], &["last"]) },
        ];
        let expected = [
            ("/shop/new.py", Change::Write("one\n\n".into())),
            ("/elsewhere/old.py", Change::Delete),
            ("/shop/a.py", Change::Patch { hunks, move_to: Some("/shop/b.py".into()) }),
        ];
        assert_eq!(edits, expected.map(|(path, change)| ProposedEdit { path: path.into(), change }));
    }

    #[rstest]
    #[case::no_beginning("*** Delete File: a\n*** End Patch")]
    #[case::cut_short("*** Begin Patch\n*** Delete File: a")]
    #[case::stray_line("*** Begin Patch\nhello\n*** End Patch")]
    #[case::unmarked_line("*** Begin Patch\n*** Update File: a\n@@\né\n*** End Patch")]
    fn a_malformed_patch_is_an_error(#[case] text: &str) {
        assert!(parse(text, Path::new("/shop")).is_err());
    }
}
