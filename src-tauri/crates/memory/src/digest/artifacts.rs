//! The files, commands and commits of a chat.

use itertools::Itertools;
use recall_core::digest::Artifacts;
use recall_core::event::{EventKind, Operation, Outcome, ToolKind};
use recall_core::text::one_line;

use super::prose::fit;
use super::story::{self, Story};

const MOST_FILES: usize = 12;
const MOST_COMMANDS: usize = 4;
const MOST_COMMITS: usize = 8;
const LONGEST_COMMAND: usize = 110;

/// These look around or shuffle files, which says nothing about the work.
#[rustfmt::skip]
const CHORES: &[&str] = &[
    "#", "awk", "cat", "cd", "chmod", "cp", "echo", "export", "file", "find", "grep", "head", "ls", "mkdir", "mv", "nl",
    "printf", "pwd", "recall", "rg", "rm", "sed", "sleep", "source", "tail", "test", "touch", "tree", "wc", "which",
];
const GIT_WORK: [&str; 6] = ["push", "merge", "rebase", "cherry-pick", "tag", "revert"];

pub(super) fn artifacts(story: &Story<'_>, folder: Option<&str>) -> Artifacts {
    let mut files = changed_files(story.steps(), folder);
    files.truncate(MOST_FILES);
    Artifacts { files, commands: commands(story), commits: commits(story) }
}

/// `path` from `folder` on, if it is inside. Both may be of another system than this one.
pub(super) fn relative<'path>(path: &'path str, folder: Option<&str>) -> &'path str {
    let inside = folder.and_then(|folder| path.strip_prefix(folder.trim_end_matches(['/', '\\'])));
    inside.and_then(|rest| rest.strip_prefix(['/', '\\'])).unwrap_or(path)
}

/// Files that were there before come first. One that was made and then deleted is left out.
pub(super) fn changed_files<'chat>(steps: impl Iterator<Item = &'chat EventKind>, folder: Option<&str>) -> Vec<String> {
    let mut files: Vec<(&str, bool)> = Vec::new();
    for step in steps {
        let EventKind::Edit(edit) = step else { continue };
        let known = files.iter().position(|(path, _)| *path == edit.path);
        match (&edit.operation, known) {
            (Operation::Delete, Some(place)) if files[place].1 => drop(files.remove(place)),
            (Operation::Move { to }, _) => files.push((to, false)),
            (operation, None) => files.push((&edit.path, *operation == Operation::Add)),
            (_, Some(_)) => {}
        }
    }
    files.sort_by_key(|(path, is_new)| (relative(path, folder) == *path, *is_new));
    files.into_iter().map(|(path, _)| one_line(relative(path, folder))).unique().collect()
}

pub(super) fn commits(story: &Story<'_>) -> Vec<String> {
    let shas = story.steps().filter_map(|step| if let EventKind::Commit(made) = step { Some(&made.sha) } else { None });
    shas.unique().map(|sha| one_line(sha)).collect_vec().into_iter().tail(MOST_COMMITS).collect()
}

/// The first line of a command, from where it does something to where its output is only shaped.
pub(super) fn command_line(command: &str) -> String {
    let mut line = command.trim().lines().next().unwrap_or_default();
    while let Some((_, rest)) = line.split_once(" && ").filter(|_| line.starts_with("cd ")) {
        line = rest;
    }
    let end = [" 2>", " | "].iter().filter_map(|mark| line.find(mark)).min().unwrap_or(line.len());
    fit(&one_line(&line[..end]), LONGEST_COMMAND)
}

/// It builds, tests, runs or publishes something, and is no script typed on the spot.
pub(super) fn is_notable(command: &str) -> bool {
    let line = command_line(command);
    let mut words = line.split(' ');
    let is_work = match words.next().unwrap_or_default() {
        "git" => words.any(|word| GIT_WORK.contains(&word)),
        program => !program.is_empty() && !CHORES.contains(&program),
    };
    is_work && !command.trim().contains('\n') && !line.contains(" -c ") && !line.ends_with("--version")
}

/// The last of each kind that succeeded, since those are the ones that the chat settled on.
fn commands(story: &Story<'_>) -> Vec<String> {
    let ran = story.steps().rev().filter_map(story::call).filter(|call| call.kind == ToolKind::Shell);
    let worked = ran.filter(|call| matches!(call.outcome, Outcome::Succeeded | Outcome::Unknown));
    let notable = worked.filter(|call| is_notable(&call.subject)).map(|call| command_line(&call.subject));
    let program = |line: &String| line.split(' ').filter(|word| !word.starts_with('-')).take(2).join(" ");
    notable.unique_by(program).take(MOST_COMMANDS).collect_vec().into_iter().rev().collect()
}
