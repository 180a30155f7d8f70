//! The notes folder's git repository: commits, and what each did to the rules.

use std::path::Path;

use git2::{IndexAddOption, Oid, Repository, RepositoryInitOptions, Signature};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use recall_core::{Context, Result};
use serde::Serialize;
use ts_rs::TS;

use super::book::{decode, is_note};
use super::{Note, Rule, deleted};

/// One commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct NotesRevision {
    pub commit: String,
    #[ts(type = "number")]
    pub committed_at: i64,
    pub message: String,
    pub changes: Vec<RuleChange>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct RuleChange {
    pub change: RuleChangeKind,
    pub note_id: String,
    pub title: String,
    pub rule_id: String,
    pub text: String,
    /// The wording that a refined rule replaced.
    pub before: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum RuleChangeKind {
    Added,
    Confirmed,
    Refined,
    Retired,
    Deleted,
    Muted,
    Unmuted,
}

pub(super) fn commit(folder: &Path, message: &str, now: Timestamp) -> Result<Option<String>> {
    let repository = match existing(folder)? {
        Some(repository) => repository,
        None => {
            Repository::init_opts(folder, RepositoryInitOptions::new().initial_head("main").external_template(false))?
        }
    };
    let mut index = repository.index()?;
    // The person's global ignore rules are meant for their code.
    let ours = ["*.md", "projects.yaml", deleted::FILE];
    index.add_all(ours, IndexAddOption::FORCE, None)?;
    index.update_all(ours, None)?;
    index.write()?;
    let tree = repository.find_tree(index.write_tree()?)?;
    let parent = repository.head().and_then(|head| head.peel_to_commit()).ok();
    if parent.as_ref().is_some_and(|parent| parent.tree_id() == tree.id()) {
        return Ok(None);
    }
    let author = author(now)?;
    let parents: Vec<_> = parent.iter().collect();
    Ok(Some(repository.commit(Some("HEAD"), &author, &author, message, &tree, &parents)?.to_string()))
}

pub(super) fn author(now: Timestamp) -> Result<Signature<'static>> {
    Ok(Signature::new("Recall", "recall@localhost", &git2::Time::new(now.as_second(), 0))?)
}

pub(super) fn existing(folder: &Path) -> Result<Option<Repository>> {
    let repository = folder.join(".git").exists().then(|| Repository::open(folder)).transpose();
    repository.with_context(|| format!("cannot open the git repository in {}", folder.display()))
}

/// The latest commits that changed a rule, of one note or of any. Newest first.
pub fn history(folder: &Path, note: Option<&str>, limit: usize) -> Result<Vec<NotesRevision>> {
    let Some(repository) = existing(folder)? else { return Ok(Vec::new()) };
    let mut next = repository.head().and_then(|head| head.peel_to_commit()).ok();
    let mut revisions = Vec::new();
    while let Some(commit) = next.filter(|_| revisions.len() < limit) {
        next = commit.parent(0).ok();
        let old_tree = next.as_ref().map(git2::Commit::tree).transpose()?;
        let diff = repository.diff_tree_to_tree(old_tree.as_ref(), Some(&commit.tree()?), None)?;
        let read = |file: git2::DiffFile<'_>| note_in(&repository, file.id(), file.path()?, &commit);
        let before: Vec<Note> = diff.deltas().filter_map(|delta| read(delta.old_file())).collect();
        let after: Vec<Note> = diff.deltas().filter_map(|delta| read(delta.new_file())).collect();
        let mut changes = changes(&before, &after);
        changes.retain(|change| note.is_none_or(|id| change.note_id == id));
        if !changes.is_empty() {
            let message = String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into_owned();
            let committed_at = commit.time().seconds();
            revisions.push(NotesRevision { commit: commit.id().to_string(), committed_at, message, changes });
        }
    }
    Ok(revisions)
}

/// The note that a blob holds, if it holds one.
pub(super) fn note_in(repository: &Repository, blob: Oid, path: &Path, commit: &git2::Commit<'_>) -> Option<Note> {
    let text = decode(repository.find_blob(blob).ok().filter(|_| is_note(path))?.content()).ok()?;
    let day = TimeZone::UTC.to_datetime(Timestamp::from_second(commit.time().seconds()).ok()?).date();
    Some(Note::parse(&text, &path.file_stem()?.to_string_lossy(), day).ok()?.note)
}

/// What happened to the rules between two states of the notes.
pub(crate) fn changes(before: &[Note], after: &[Note]) -> Vec<RuleChange> {
    let change = |change, note: &Note, rule: &Rule, before: Option<&Rule>| RuleChange {
        change,
        note_id: note.id.clone(),
        title: note.title.clone(),
        rule_id: rule.id.clone(),
        text: rule.text.clone(),
        before: before.map(|rule| rule.text.clone()),
    };
    let mut changes = Vec::new();
    for note in after {
        let old_note = before.iter().find(|old| old.id == note.id);
        for rule in &note.rules {
            let old = old_note.and_then(|old_note| Some((old_note, old_note.rule(&rule.id)?)));
            let replaced = note.rules.iter().find(|other| other.replaced_by.as_ref() == Some(&rule.id));
            let is_muted = note.muted || rule.muted;
            let kind = match old {
                None if !rule.is_active() => continue,
                None if replaced.is_some() => RuleChangeKind::Refined,
                None => RuleChangeKind::Added,
                Some((_, old)) if !old.is_active() || rule.replaced_by.is_some() => continue,
                Some(_) if rule.rejected => RuleChangeKind::Deleted,
                Some(_) if !rule.is_active() => RuleChangeKind::Retired,
                Some((old_note, old)) if is_muted != (old_note.muted || old.muted) => {
                    if is_muted {
                        RuleChangeKind::Muted
                    } else {
                        RuleChangeKind::Unmuted
                    }
                }
                Some((_, old)) if old.last_seen < rule.last_seen || old.sources.len() < rule.sources.len() => {
                    RuleChangeKind::Confirmed
                }
                Some(_) => continue,
            };
            changes.push(change(kind, note, rule, replaced.filter(|_| kind == RuleChangeKind::Refined)));
        }
    }
    for note in before.iter().filter(|old| after.iter().all(|note| note.id != old.id)) {
        changes.extend(note.active_rules().map(|rule| change(RuleChangeKind::Deleted, note, rule, None)));
    }
    changes
}
