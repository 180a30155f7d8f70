//! Tool calls, apart from how an agent spells them.

use std::path::PathBuf;

use similar::TextDiff;

pub(crate) struct Call {
    pub id: String,
    pub tool: Tool,
}

pub(crate) enum Tool {
    Shell(String),
    Read(PathBuf),
    Change(Change),
}

pub(crate) enum Outcome<'a> {
    Ran { output: &'a str, exit_code: i32 },
    RefusedByHook { reason: &'a str },
}

pub(crate) struct Change {
    pub file: PathBuf,
    /// Absent for a new file.
    pub before: Option<String>,
    pub after: String,
    /// The old and the new text, unless the whole file is written.
    pub replaced: Option<(String, String)>,
}

/// Lines start at 1, and each of `lines` begins with a space, `-` or `+`.
pub(crate) struct Hunk {
    pub old_start: usize,
    pub old_lines: usize,
    pub new_start: usize,
    pub new_lines: usize,
    pub lines: Vec<String>,
}

impl Change {
    #[track_caller]
    pub fn edit(file: PathBuf, before: &str, old: &str, new: &str) -> Self {
        assert!(before.contains(old), "{} does not hold {old:?}", file.display());
        let replaced = Some((old.to_owned(), new.to_owned()));
        Self { file, before: Some(before.to_owned()), after: before.replacen(old, new, 1), replaced }
    }

    pub fn write(file: PathBuf, before: Option<String>, contents: &str) -> Self {
        Self { file, before, after: contents.to_owned(), replaced: None }
    }

    pub fn hunks(&self, context: usize) -> Vec<Hunk> {
        let Some(before) = &self.before else { return Vec::new() };
        let diff = TextDiff::from_lines(before.as_str(), self.after.as_str());
        let hunk = |operations: &Vec<similar::DiffOp>| Hunk {
            old_start: operations[0].old_range().start + 1,
            old_lines: operations.iter().map(|operation| operation.old_range().len()).sum(),
            new_start: operations[0].new_range().start + 1,
            new_lines: operations.iter().map(|operation| operation.new_range().len()).sum(),
            lines: (operations.iter().flat_map(|operation| diff.iter_changes(operation)))
                .map(|line| format!("{}{}", line.tag(), line.value().trim_end_matches(['\r', '\n'])))
                .collect(),
        };
        diff.grouped_ops(context).iter().map(hunk).collect()
    }

    /// The change in the language of the `apply_patch` tool.
    pub fn patch(&self) -> String {
        let file = self.file.display();
        let body: String = if self.replaced.is_some() {
            let hunks: String = self.hunks(3).iter().map(|hunk| format!("@@\n{}\n", hunk.lines.join("\n"))).collect();
            format!("*** Update File: {file}\n{hunks}")
        } else {
            let lines: String = self.after.lines().map(|line| format!("+{line}\n")).collect();
            format!("*** Add File: {file}\n{lines}")
        };
        format!("*** Begin Patch\n{body}*** End Patch")
    }
}
