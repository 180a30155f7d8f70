//! The `MEMORY.md` files, which list the notes for people and for agents that browse the folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use recall_core::text;

use super::{Note, NoteType, Scope};

pub(super) const FILE: &str = "MEMORY.md";

const NOTICE: &str = "_Recall rewrites this index. Edit or delete the notes themselves._";
const LONGEST_SUMMARY: usize = 120;

/// A note, and its path in the notes folder.
pub(super) type Listed<'note> = (&'note Note, &'note Path);

/// Each index by its path. A muted note is in none.
pub(super) fn render(notes: &[Listed<'_>]) -> BTreeMap<PathBuf, String> {
    let served = notes.iter().copied().filter(|(note, _)| note.served_rules().next().is_some()).collect_vec();
    let of = |scope| served.iter().copied().filter(|(note, _)| note.scope() == scope).collect_vec();
    let mut by_project = BTreeMap::<PathBuf, Vec<Listed<'_>>>::new();
    for listed in of(Scope::Project) {
        by_project.entry(super::book::home_folder(listed.0).join(FILE)).or_default().push(listed);
    }

    let mut indexes = BTreeMap::new();
    let mut projects = String::new();
    for (path, notes) in by_project {
        let name = label(notes[0].0.project_name.as_deref().unwrap_or("project"));
        projects += &format!("- [{name}]({}): {}\n", link(Path::new(FILE), &path), text::count(notes.len(), "note"));
        let sections = NoteType::ALL
            .map(|kind| section(heading(kind), &lines(&path, notes.iter().filter(|(note, _)| note.kind == kind))));
        indexes.insert(path, format!("# {name}\n\n{NOTICE}\n{}", sections.concat()));
    }
    let sections = [
        section("How you work", &lines(Path::new(FILE), of(Scope::Global).iter())),
        section("Projects", &projects),
        section("Unfiled", &lines(Path::new(FILE), of(Scope::Unfiled).iter())),
        section(
            "Context banks",
            &of(Scope::Bank).into_iter().map(|bank| bullet(Path::new(FILE), bank) + "\n").join(""),
        ),
    ];
    indexes.insert(FILE.into(), format!("# Memory\n\n{NOTICE}\n{}", sections.concat()));
    indexes
}

/// A bullet in the file at `from` that links to a note.
pub(super) fn bullet(from: &Path, (note, path): Listed<'_>) -> String {
    format!("- [{}]({})", label(&note.title), link(from, path))
}

fn lines<'list>(from: &Path, notes: impl Iterator<Item = &'list Listed<'list>>) -> String {
    let line = |listed: &Listed<'_>| {
        let summary = listed.0.served_rules().next().map(|rule| text::one_line(&rule.text)).unwrap_or_default();
        format!("{}: {}\n", bullet(from, *listed), text::clip(&summary, LONGEST_SUMMARY))
    };
    notes.map(line).sorted_by_key(|line| line.to_lowercase()).collect()
}

fn section(heading: &str, lines: &str) -> String {
    if lines.is_empty() { String::new() } else { format!("\n## {heading}\n\n{lines}") }
}

fn heading(kind: NoteType) -> &'static str {
    match kind {
        NoteType::Preference => "Preferences",
        NoteType::Fact => "Facts",
        NoteType::Decision => "Decisions",
        NoteType::Lesson => "Lessons",
        NoteType::Open => "Open threads",
    }
}

fn label(title: &str) -> String {
    text::one_line(title).replace('[', "\\[").replace(']', "\\]")
}

fn link(from: &Path, to: &Path) -> String {
    let folder = from.parent().unwrap_or(Path::new(""));
    let shared = folder.iter().zip(to).take_while(|(one, other)| one == other).count();
    let up = folder.iter().skip(shared).map(|_| "..".into());
    up.chain(to.iter().skip(shared).map(|part| part.to_string_lossy())).join("/").replace(' ', "%20")
}
