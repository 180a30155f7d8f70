//! Takes text out of the notes and out of their git history.
//!
//! Invariant: afterwards no object in the repository holds it. Machines that sync the notes do the same in theirs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use git2::{ObjectType, Oid, Repository, Sort, Tree};
use jiff::Timestamp;
use recall_core::{Context, Result};

use super::book::{decode, is_note};
use super::deleted::{self, Register};
use super::{Note, OpenNotebook, Rule, history, indexes};

/// A rule by its note's id and its own.
type RuleName = (String, String);

impl Rule {
    /// Whether the rule came from `chats` and from nowhere else.
    pub fn rests_only_on(&self, chats: &[String]) -> bool {
        !self.sources.is_empty() && self.sources.iter().all(|source| chats.contains(source))
    }
}

impl OpenNotebook {
    /// Removes the rules that rest only on `chats`, and every quotation and mention of those chats.
    pub fn forget(&mut self, chats: &[String], now: Timestamp) -> Result<()> {
        self.commit("Keep the notes as they are", now)?;
        self.register_mut().forgotten.extend(chats.iter().map(|chat| (digest_of(chat), now)));
        self.remove_chats(chats, now)
    }

    /// After a merge, forgets the chats that only one of the two machines had forgotten. `theirs` is as in the register.
    pub(super) fn forget_as_elsewhere(&mut self, theirs: &BTreeMap<String, Timestamp>, now: Timestamp) -> Result<()> {
        let mut forgotten = self.register_mut().forgotten.clone();
        let Some(repository) = history::existing(self.folder())?.filter(|_| forgotten != *theirs) else {
            return Ok(());
        };
        let cited = every_version(&repository)?.into_iter().flat_map(|note| {
            note.rules
                .into_iter()
                .flat_map(|rule| rule.sources.into_iter().chain(rule.evidence_from))
                .chain(note.sources)
        });
        let is_disputed = |chat: &String| forgotten.get(&digest_of(chat)) != theirs.get(&digest_of(chat));
        let chats: Vec<String> = cited.collect::<BTreeSet<_>>().into_iter().filter(is_disputed).collect();
        if !chats.is_empty() {
            self.remove_chats(&chats, now)?;
        }
        for (chat, at) in theirs {
            forgotten.entry(chat.clone()).and_modify(|own| *own = (*own).max(*at)).or_insert(*at);
        }
        self.register_mut().forgotten = forgotten;
        self.commit("Forget", now).map(drop)
    }

    fn remove_chats(&mut self, chats: &[String], now: Timestamp) -> Result<()> {
        let Some(repository) = history::existing(self.folder())? else { return Ok(()) };
        let versions = every_version(&repository)?;
        // A rule that another chat confirmed later stays, also in the commits from before that.
        let mut rules = BTreeMap::<RuleName, Rule>::new();
        for note in &versions {
            for rule in &note.rules {
                rules.entry((note.id.clone(), rule.id.clone())).or_default().sources.extend_from_slice(&rule.sources);
            }
        }
        let doomed: BTreeSet<RuleName> =
            rules.into_iter().filter(|(_, rule)| rule.rests_only_on(chats)).map(|(name, _)| name).collect();
        let survives = |note: &&Note| stripped(note, chats, &doomed).is_none_or(|note| !note.rules.is_empty());
        let survivors: BTreeSet<&str> = versions.iter().filter(survives).map(|note| note.id.as_str()).collect();
        let ids = versions.iter().map(|note| note.id.as_str());
        let erased: BTreeSet<&str> = ids.filter(|id| !survivors.contains(id)).collect();

        self.all_mut().for_each(|note| strip(note, chats, &doomed));
        erased.iter().for_each(|id| self.erase(id));
        self.commit("Forget", now)?;
        let mut rewriter = Rewriter { repository: &repository, chats, doomed, erased, done: HashMap::new() };
        rewriter.rewrite_references().context("cannot rewrite the history of the notes")?;
        keep_only_reachable(&repository).context("cannot erase the old history of the notes")?;
        self.commit("Rewrite the indexes", now).map(drop)
    }
}

fn digest_of(chat: &str) -> String {
    crate::wording::digest(chat, 16)
}

/// The note without `chats`, if that is another note.
fn stripped(note: &Note, chats: &[String], doomed: &BTreeSet<RuleName>) -> Option<Note> {
    let mut new = note.clone();
    strip(&mut new, chats, doomed);
    (new != *note).then_some(new)
}

/// For a note from elsewhere, whose history is not known.
pub(super) fn strip_chats(note: &mut Note, chats: &[String]) {
    let doomed = note.rules.iter().filter(|rule| rule.rests_only_on(chats));
    let doomed = doomed.map(|rule| (note.id.clone(), rule.id.clone())).collect();
    strip(note, chats, &doomed);
}

fn strip(note: &mut Note, chats: &[String], doomed: &BTreeSet<RuleName>) {
    restore_replaced_rules(note, doomed);
    let is_doomed = |rule: &str| doomed.contains(&(note.id.clone(), rule.to_owned()));
    let had_rules = note.rules.len();
    note.rules.retain(|rule| !is_doomed(&rule.id));
    note.sources.retain(|source| !chats.contains(source));
    for rule in &mut note.rules {
        let quoted = rule.evidence_from.as_ref().map_or(rule.sources.as_slice(), std::slice::from_ref);
        if quoted.iter().any(|source| chats.contains(source)) {
            (rule.evidence, rule.evidence_from) = (None, None);
        }
        rule.sources.retain(|source| !chats.contains(source));
        rule.replaced_by.take_if(|id| is_doomed(id));
    }
    if note.rules.len() < had_rules {
        note.drop_unused_aliases();
    }
    if let Some(day) = note.updated.filter(|_| note.rules.len() < had_rules) {
        note.touch(day);
    }
}

/// Puts a rule back in force if only doomed rules came after it, so that what other chats taught is not lost with them.
fn restore_replaced_rules(note: &mut Note, doomed: &BTreeSet<RuleName>) {
    let versions = note.clone();
    for rule in note.rules.iter_mut().filter(|rule| !rule.is_active() && !rule.rejected) {
        let first = rule.replaced_by.as_deref().and_then(|id| versions.rule(id));
        // Links that were edited by hand may form a circle.
        let in_force = std::iter::successors(first, |later| versions.rule(later.replaced_by.as_deref()?))
            .take(versions.rules.len())
            .take_while(|later| doomed.contains(&(versions.id.clone(), later.id.clone())))
            .find(|later| later.is_active());
        if let Some(later) = in_force {
            (rule.status, rule.retired, rule.reason, rule.muted) = (later.status, None, None, later.muted);
        }
    }
}

/// Every commit that a reference reaches, parents first.
fn every_commit(repository: &Repository) -> Result<Vec<git2::Commit<'_>>> {
    let mut walk = repository.revwalk()?;
    walk.set_sorting(Sort::TOPOLOGICAL | Sort::REVERSE)?;
    walk.push_glob("*")?;
    walk.push_head()?;
    walk.map(|id| Ok(repository.find_commit(id?)?)).collect()
}

fn every_version(repository: &Repository) -> Result<Vec<Note>> {
    let (mut seen, mut notes) = (BTreeSet::new(), Vec::new());
    for commit in every_commit(repository)? {
        commit.tree()?.walk(git2::TreeWalkMode::PreOrder, |_, entry| {
            if !seen.insert(entry.id()) {
                return git2::TreeWalkResult::Skip;
            }
            let name = String::from_utf8_lossy(entry.name_bytes()).into_owned();
            notes.extend(history::note_in(repository, entry.id(), Path::new(&name), &commit));
            git2::TreeWalkResult::Ok
        })?;
    }
    Ok(notes)
}

struct Rewriter<'work> {
    repository: &'work Repository,
    chats: &'work [String],
    doomed: BTreeSet<RuleName>,
    /// The notes of which nothing is left in any commit.
    erased: BTreeSet<&'work str>,
    /// What each object became. `None` means that it is gone.
    done: HashMap<Oid, Option<Oid>>,
}

impl Rewriter<'_> {
    fn rewrite_references(&mut self) -> Result<()> {
        let repository = self.repository;
        let mut commits = HashMap::new();
        for commit in every_commit(repository)? {
            let tree = repository.find_tree(self.tree(&commit.tree()?, &commit)?)?;
            let parents = commit.parent_ids().filter_map(|id| commits.get(&id)).collect::<Vec<_>>();
            let message = String::from_utf8_lossy(commit.message_bytes());
            let id = repository.commit(None, &commit.author(), &commit.committer(), &message, &tree, &parents)?;
            commits.insert(commit.id(), repository.find_commit(id)?);
        }
        for reference in repository.references()?.chain([repository.find_reference("HEAD")]) {
            let mut reference = reference?;
            let old = reference.peel_to_commit().ok().filter(|_| reference.target().is_some());
            if let Some(new) = old.and_then(|old| commits.get(&old.id())) {
                reference.set_target(new.id(), "forget")?;
            }
        }
        let mut index = repository.index()?;
        index.read_tree(&repository.head()?.peel_to_tree()?)?;
        Ok(index.write()?)
    }

    fn tree(&mut self, tree: &Tree<'_>, commit: &git2::Commit<'_>) -> Result<Oid> {
        let mut builder = self.repository.treebuilder(None)?;
        for entry in tree {
            let name = String::from_utf8_lossy(entry.name_bytes()).into_owned();
            let id = match (self.done.get(&entry.id()), entry.kind()) {
                (Some(done), _) => *done,
                (None, Some(ObjectType::Tree)) => Some(self.tree(&self.repository.find_tree(entry.id())?, commit)?),
                (None, Some(ObjectType::Blob)) => self.file(entry.id(), Path::new(&name), commit)?,
                (None, _) => Some(entry.id()),
            };
            self.done.insert(entry.id(), id);
            if let Some(id) = id {
                builder.insert(entry.name_bytes(), id, entry.filemode())?;
            }
        }
        Ok(builder.write()?)
    }

    fn file(&self, blob: Oid, name: &Path, commit: &git2::Commit<'_>) -> Result<Option<Oid>> {
        let Ok(text) = decode(self.repository.find_blob(blob)?.content()) else { return Ok(Some(blob)) };
        let new = if let Some(note) = history::note_in(self.repository, blob, name, commit) {
            match stripped(&note, self.chats, &self.doomed) {
                Some(note) if note.rules.is_empty() => None,
                Some(note) => Some(note.render()?),
                // The generated tail may name an erased note.
                None if self.erased.iter().any(|id| text.contains(id)) => Some(note.render()?),
                None => return Ok(Some(blob)),
            }
        } else if Path::new(deleted::FILE).ends_with(name) {
            serde_json::from_str(&text).ok().map(|mut register: Register| {
                self.erased.iter().for_each(|id| register.erase(id));
                register.render()
            })
        } else if is_note(name) {
            // It cannot be read as a note, so it goes whole if it names one of the chats.
            (!self.chats.iter().any(|chat| text.contains(chat))).then_some(text)
        } else {
            // An index quotes the start of each note, and can be made again from them.
            (name != Path::new(indexes::FILE)).then_some(text)
        };
        Ok(new.map(|text| self.repository.blob(text.as_bytes())).transpose()?)
    }
}

/// Packs what the references reach, and only then removes every other object and the logs that name them.
fn keep_only_reachable(repository: &Repository) -> Result<()> {
    let mut pack = repository.packbuilder()?;
    every_commit(repository)?.iter().try_for_each(|commit| pack.insert_commit(commit.id()))?;
    let objects = repository.commondir().join("objects");
    pack.write(&objects.join("pack"), 0o600)?;
    let name = pack.name()?.unwrap_or_default().to_owned();
    for folder in [objects, repository.commondir().join("logs")].iter().filter(|folder| folder.exists()) {
        for entry in walkdir::WalkDir::new(folder) {
            let entry = entry?;
            if entry.file_type().is_file() && !entry.file_name().to_string_lossy().contains(&name) {
                fs::remove_file(entry.path())?;
            }
        }
    }
    Ok(())
}
