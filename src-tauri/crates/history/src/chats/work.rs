//! A chat's changes to files: the turn that made one, and what has become of them.
//!
//! Invariant: no text of an edit leaves here, so only what was said is screened and a hook can afford it.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use itertools::Itertools;
use jiff::Timestamp;
use recall_coordination::{Checkout, links, without_links};
use recall_core::Result;
use recall_core::event::{Edit, Event, EventKind, Operation, Said, Speaker};
use recall_core::fate::Fate;
use recall_key::MasterKey;
use recall_store::index::IndexedChat;

use super::Chats;
use crate::sites::project_at;
use crate::threads;

/// A chat as a whole is judged by about this many events, so that a search does not wait for a huge one.
const LATEST_EVENTS: u32 = 5000;

impl Chats<'_> {
    /// The prompt and the closing reply of the last turn in which the chat or a subagent of it changed `file`.
    pub fn turn_that_changed(&self, chat: &IndexedChat, file: &Path) -> Result<Vec<Event>> {
        let changes_it = |event: &Event| edit_in(event).is_some_and(|edit| is_of(edit, file));
        let mut editors = Vec::new();
        for editor in self.editors_under(chat)? {
            let events = self.deref().events(MasterKey, editor.key)?;
            editors.extend(events.iter().rposition(changes_it).map(|edit| (editor.key, edit, events)));
        }
        let Some((key, edit, events)) = editors.into_iter().max_by_key(|(_, edit, events)| events[*edit].at) else {
            return Ok(Vec::new());
        };
        let asks =
            |event: &&Event| is_by(event, Speaker::Person) || (key != chat.key && is_by(event, Speaker::OtherChat));
        let reply =
            events[edit..].iter().take_while(|event| !asks(event)).filter(|it| is_by(it, Speaker::Agent)).last();
        let turn = events[..edit].iter().rfind(asks).into_iter().chain(reply).cloned().collect();
        Ok(self.pass_events(key, turn)?.collect())
    }

    /// What has become of the chat's changes, or of those to `file`. They are looked for in the checkout of `here` if
    /// that is of the same repository, and else in the repository's main one.
    pub fn fate(&self, chat: &IndexedChat, here: &Path, file: Option<&Path>) -> Result<Option<Fate>> {
        let latest = if file.is_some() { u32::MAX } else { LATEST_EVENTS };
        Ok(self.work(chat, &without_links(here), latest)?.and_then(|work| work.fate(file)))
    }

    /// The same for each of several chats. A second thread looks at the files while this one reads the index.
    pub fn fates(&self, chats: &[IndexedChat], here: &Path) -> Result<Vec<Option<Fate>>> {
        let (here, (sender, works)) = (without_links(here), mpsc::channel::<Option<Work>>());
        thread::scope(move |scope| {
            let fates = scope.spawn(|| works.into_iter().map(|work| work?.fate(None)).collect());
            for chat in chats {
                sender.send(self.work(chat, &here, LATEST_EVENTS)?).ok();
            }
            drop(sender);
            Ok(threads::join(fates))
        })
    }

    /// The edits among the `latest` events of the chat and of each subagent, if there is a checkout to look for them in.
    fn work(&self, chat: &IndexedChat, here: &Path, latest: u32) -> Result<Option<Work>> {
        let Some(folder) = chat.folder.as_deref().map(Path::new).filter(|folder| folder.is_absolute()) else {
            return Ok(None);
        };
        let editors = self.editors_under(chat)?;
        if editors.is_empty() {
            return Ok(None);
        }
        let (home, folder) = (self.door.request.environment().home.clone(), without_links(folder));
        let (own, here) = (checkout_around(&folder, &home), checkout_around(here, &home));
        let top = own.as_ref().map_or_else(|| folder.clone(), |own| top_of(own, &folder));
        let is_its_project = |here: &Checkout| {
            let project = project_at(self.door.request, &here.root).ok().flatten();
            chat.project
                .as_ref()
                .is_some_and(|own| here.repo().ends_with(own) || project.is_some_and(|it| it.name == *own))
        };
        let checkout = match (own, here) {
            (Some(own), Some(here)) if own.is_related_to(&here) => here,
            (Some(own), _) => Some(Checkout::at(own.repo())).filter(Checkout::has_git).unwrap_or(own),
            // The chat's worktree or clone is gone.
            (None, Some(here)) if !folder.exists() && is_its_project(&here) => here,
            (None, _) => return Ok(None),
        };
        let mut edits = Vec::new();
        for editor in editors {
            for key in self.chunks_from(editor.key, editor.events.saturating_sub(latest))? {
                let events = self.deref().chunk(MasterKey, key)?.into_iter().flat_map(|chunk| chunk.events);
                edits.extend(events.filter(|event| edit_in(event).is_some()));
            }
        }
        edits.sort_by_key(|event| event.at);
        Ok(Some(Work { edits, started: chat.started, folder, top, checkout, home }))
    }

    /// The chat and its subagents, as far as they edited anything.
    fn editors_under(&self, chat: &IndexedChat) -> Result<Vec<IndexedChat>> {
        let mut editors = Vec::new();
        for member in self.pass([chat.clone()])?.into_iter().chain(self.subagents(&chat.id)?) {
            editors.extend((!self.edited_paths(member.key)?.is_empty()).then_some(member));
        }
        Ok(editors)
    }
}

/// A chat's edits, and where to look for them.
struct Work {
    edits: Vec<Event>,
    started: Timestamp,
    /// The chat's own, and the top of the checkout that it was in.
    folder: PathBuf,
    top: PathBuf,
    checkout: Checkout,
    home: PathBuf,
}

impl Work {
    fn fate(&self, file: Option<&Path>) -> Option<Fate> {
        let name_of = |path: &str| {
            let path = Some(without_links(&self.folder.join(path))).filter(|path| file.is_none_or(|it| it == path))?;
            let inner = checkout_around(&path, &self.home).filter(|it| it.is_related_to(&self.checkout));
            let top = inner.map(|it| top_of(&it, &path));
            let name = path.strip_prefix(top.as_ref().unwrap_or(&self.top)).ok()?;
            Some(name.iter().map(|part| part.to_string_lossy()).join("/"))
        };
        links::fate(self.edits.iter().filter_map(edit_in), name_of, &self.checkout, self.started)
    }
}

fn checkout_around(path: &Path, home: &Path) -> Option<Checkout> {
    Checkout::around(path).filter(|it| it.root != home)
}

/// The top of the checkout that `path` was in. Agents make worktrees inside a repository, and remove them again.
fn top_of(checkout: &Checkout, path: &Path) -> PathBuf {
    let holds_worktrees = |folder: &Path| folder.ends_with("worktrees") || folder.ends_with(".worktrees");
    let mut inside = path.ancestors().take_while(|folder| *folder != checkout.root);
    inside
        .find(|folder| folder.parent().is_some_and(holds_worktrees) && !folder.exists())
        .unwrap_or(&checkout.root)
        .into()
}

fn edit_in(event: &Event) -> Option<&Edit> {
    if let EventKind::Edit(edit) = &event.kind { Some(edit) } else { None }
}

fn is_of(edit: &Edit, file: &Path) -> bool {
    let path = Path::new(if let Operation::Move { to } = &edit.operation { to } else { &edit.path });
    path.file_name() == file.file_name() && without_links(path) == file
}

fn is_by(event: &Event, speaker: Speaker) -> bool {
    matches!(&event.kind, EventKind::Said(Said { by, text }) if *by == speaker && !text.trim().is_empty())
}
