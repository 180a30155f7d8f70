//! Reduces the ways in which agents record a change to runs of removed and added lines.

use std::ops::Range;
use std::path::Path;

use imara_diff::{Algorithm, Diff, InternedInput};
use recall_core::event::{Edit, Hunk, Operation};
use recall_core::hook::{Change, ProposedEdit};

use super::json::Json;
use super::tools::{self, PATH_KEYS};

/// Texts with more lines than this between them are taken as replaced whole, since comparing is quadratic at worst.
const MOST_LINES_COMPARED: usize = 10_000;

pub fn updated(path: impl Into<String>, hunks: Vec<Hunk>) -> Edit {
    Edit { path: path.into(), operation: Operation::Update, hunks }
}

pub fn added(path: impl Into<String>, content: &str) -> Edit {
    Edit { path: path.into(), operation: Operation::Add, hunks: compare("", content, Some(1)) }
}

pub fn deleted(path: impl Into<String>) -> Edit {
    Edit { path: path.into(), operation: Operation::Delete, hunks: Vec::new() }
}

/// The changes that an editing tool was asked for, for when its result records no diff.
pub fn requested(name: &str, input: Json<'_>) -> Vec<Edit> {
    if let Some(patch) = tools::patch(input) {
        return patched(&patch);
    }
    let Some(path) = input.any(PATH_KEYS).string() else {
        return input.get("replacements").items().flat_map(|one| requested(name, one)).collect();
    };
    let content = input.any(&["content", "contents", "file_text", "streamingContent", "CodeContent"]);
    if matches!(name, "delete_file" | "Delete") {
        vec![deleted(path)]
    } else if content.is_string() {
        vec![added(path, &content.text())]
    } else if let Some(sketch) = input.any(&["code_edit", "code"]).string() {
        // A second model merges these lines into the file, so neither their place nor what they replace is known.
        let added = sketch.lines().filter(|line| !line.contains("existing code")).map(str::to_owned).collect();
        vec![updated(path, vec![Hunk { line: None, removed: Vec::new(), added }])]
    } else if let Some(blocks) = input.get("diff").string() {
        vec![updated(path, searched_and_replaced(&blocks))]
    } else {
        const OLD: &[&str] = &["old_string", "oldString", "old_str", "oldText", "old_text", "before", "TargetContent"];
        const NEW: &[&str] =
            &["new_string", "newString", "new_str", "newText", "new_text", "after", "new_source", "ReplacementContent"];
        let replacement = |edit: Json<'_>| compare(&edit.any(OLD).text(), &edit.any(NEW).text(), None);
        let several = input.any(&["edits", "ReplacementChunks"]).items();
        vec![updated(path, std::iter::once(input).chain(several).flat_map(replacement).collect())]
    }
}

/// The changes in blocks of `<<<<<<< SEARCH`, the old lines, `=======`, the new ones and `>>>>>>> REPLACE`.
fn searched_and_replaced(blocks: &str) -> Vec<Hunk> {
    let is_mark = |line: &str, word: &str| {
        line.starts_with(['<', '>', '-', '+']) && line.trim_start_matches(['<', '>', '-', '+']).trim() == word
    };
    let (mut lines, mut hunks) = (blocks.lines(), Vec::new());
    while lines.any(|line| is_mark(line, "SEARCH")) {
        let old = lines.by_ref().skip_while(|line| {
            line.starts_with(":start_line:") || line.starts_with(":end_line:") || *line == "-------"
        });
        let old: Vec<_> = old.take_while(|line| line.trim_end() != "=======").collect();
        let new: Vec<_> = lines.by_ref().take_while(|line| !is_mark(line, "REPLACE")).collect();
        hunks.extend(compare(&old.join("\n"), &new.join("\n"), None));
    }
    hunks
}

/// The changes in a patch of the `*** Begin Patch` kind.
fn patched(patch: &str) -> Vec<Edit> {
    let edit = |ProposedEdit { path, change }| {
        let path = path.display().to_string();
        match change {
            Change::Write(content) => added(path, &content),
            Change::Patch { hunks, move_to } => Edit {
                path,
                operation: move_to.map_or(Operation::Update, |to| Operation::Move { to: to.display().to_string() }),
                hunks: hunks
                    .iter()
                    .flat_map(|hunk| compare(&hunk.old.join("\n"), &hunk.new.join("\n"), None))
                    .collect(),
            },
            _ => deleted(path),
        }
    };
    crate::patch::parse(patch, Path::new("")).unwrap_or_default().into_iter().map(edit).collect()
}

/// The changes in a unified diff of one file.
pub fn unified(diff: &str) -> Vec<Hunk> {
    runs(diff.lines().skip_while(|line| !line.starts_with("@@")), None)
}

/// The changes in lines marked with `+`, `-` or a space, of which the first is line `start` of the new file.
pub fn runs(lines: impl Iterator<Item = impl AsRef<str>>, start: Option<u32>) -> Vec<Hunk> {
    let (mut hunks, mut open, mut next) = (Vec::new(), None::<Hunk>, start);
    for line in lines {
        let line = line.as_ref().trim_end_matches('\r');
        let hunk = move || Hunk { line: next, removed: Vec::new(), added: Vec::new() };
        match line.as_bytes().first() {
            Some(b'-') => open.get_or_insert_with(hunk).removed.push(line[1..].to_owned()),
            Some(b'+') => {
                open.get_or_insert_with(hunk).added.push(line[1..].to_owned());
                next = next.and_then(|next| next.checked_add(1));
            }
            Some(b'\\') => {}
            mark => {
                hunks.extend(open.take());
                next = if mark == Some(&b'@') { new_start(line) } else { next.and_then(|next| next.checked_add(1)) };
            }
        }
    }
    hunks.extend(open);
    hunks
}

/// The 12 of `@@ -10,3 +12,4 @@`.
fn new_start(header: &str) -> Option<u32> {
    let start: u32 = header.strip_prefix("@@ -")?.split_once(" +")?.1.split([',', ' ']).next()?.parse().ok()?;
    Some(start.max(1))
}

/// The changes from `old` to `new`, whose first line is line `start` of the new file.
pub fn compare(old: &str, new: &str, start: Option<u32>) -> Vec<Hunk> {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let owned = |lines: &[&str]| lines.iter().map(|&line| line.to_owned()).collect();
    let hunk = |removed: &[&str], added: &[&str], index: usize| Hunk {
        line: start.map(|start| start.saturating_add(index as u32)),
        removed: owned(removed),
        added: owned(added),
    };
    if old.len() + new.len() > MOST_LINES_COMPARED {
        return vec![hunk(&old, &new, 0)];
    }
    let runs = differing(&old, &new).into_iter();
    runs.map(|(removed, added)| hunk(&old[removed], &new[added.clone()], added.start)).collect()
}

/// Each run of lines in `old`, with the run in `new` that took its place.
pub fn differing(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks().map(|hunk| (widen(hunk.before), widen(hunk.after))).collect()
}

/// A line of a unified diff for each of `lines`.
pub fn marked(mark: char, lines: &[&str]) -> String {
    lines.iter().map(|line| format!("{mark}{}\n", line.trim_end_matches('\n'))).collect()
}

/// `path` as seen from `folder`. It works on text, because a chat may come from another operating system.
pub fn absolute(folder: Option<&str>, path: &str) -> String {
    let is_absolute = path.starts_with(['/', '\\', '~']) || path.get(1..2) == Some(":");
    let Some(folder) = folder.filter(|_| !is_absolute) else { return path.to_owned() };
    let separator = if folder.contains('\\') { "\\" } else { "/" };
    let mut parts: Vec<_> = folder.trim_end_matches(separator).split(separator).collect();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => parts.truncate(parts.len().max(2) - 1),
            _ => parts.push(part),
        }
    }
    parts.join(separator)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn hunk(line: Option<u32>, removed: &[&str], added: &[&str]) -> Hunk {
        let owned = |lines: &[&str]| lines.iter().map(|line| line.to_string()).collect();
        Hunk { line, removed: owned(removed), added: owned(added) }
    }

    #[test]
    fn a_unified_diff_gives_numbered_runs() {
        let diff =
            "--- a\r\n+++ a\r\n@@ -1,3 +1,4 @@\r\n+new\r\n same\r\n--- gone\r\n@@ -9 +10 @@\n-x\n\\ No newline\n+y";
        let expected = [hunk(Some(1), &[], &["new"]), hunk(Some(3), &["-- gone"], &[]), hunk(Some(10), &["x"], &["y"])];
        assert_eq!(unified(diff), expected);
    }

    #[test]
    fn a_replacement_leaves_out_its_context() {
        assert_eq!(compare("a\nb\nc", "a\nB\nc", None), [hunk(None, &["b"], &["B"])]);
    }

    #[rstest]
    #[case("/shop/src", "../docs/./a.md", "/shop/docs/a.md")]
    #[case("/", "../../a", "/a")]
    #[case("/shop", "/etc/hosts", "/etc/hosts")]
    #[case(r"C:\shop", "src/a.py", r"C:\shop\src\a.py")]
    #[case(r"C:\shop", r"D:\a.py", r"D:\a.py")]
    fn paths_become_absolute(#[case] folder: &str, #[case] path: &str, #[case] expected: &str) {
        assert_eq!(absolute(Some(folder), path), expected);
    }
}
