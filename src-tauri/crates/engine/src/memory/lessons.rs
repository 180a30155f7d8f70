//! Reads indexed chats for what their prompts teach: rules that no hook was there for, and suggestions.
//!
//! Invariant: what was said before Recall first looked is only ever suggested.

use std::path::Path;
use std::time::Duration;

use itertools::Itertools;
use jiff::Timestamp;
use recall_core::access::Purpose;
use recall_core::event::{Event, EventKind, Said, Speaker, abandoned};
use recall_core::{ChatId, Config, Error, Result};
use recall_history::chats::{Chats, origins};
use recall_history::indexing::{self, IndexingLock, catch_up};
use recall_history::sites::{self, ProjectMap};
use recall_history::{Door, Request, notes};
use recall_memory::notes::SaidBy;
use recall_memory::teaching::{self, Force, Heard, Kept, Lesson, Suggested, Teacher, Teaching};
use recall_store::index::{ChatFilter, IndexWriter, IndexedChat, StoredLessons};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::NoteView;
use super::edit::change_note;
use super::stale::anchor_rules;
use super::taught::{Classroom, save};

/// The archive keeps the time of the first look under this name.
const FIRST_LOOK: &str = "first-lessons";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Suggestion {
    pub id: String,
    pub text: String,
    /// The project's name, or `general`.
    pub place: String,
    /// The whole sentence, as it was last said.
    pub evidence: String,
    pub chat_id: ChatId,
    pub seq: u32,
    #[ts(type = "number")]
    pub said_at: i64,
    /// How many chats had it.
    pub chats: u32,
}

/// A lesson as the index keeps it.
#[derive(Serialize, Deserialize)]
struct Found {
    seq: u32,
    at: Timestamp,
    lesson: Lesson,
}

/// Learns what was plainly taught in the chats that have grown, as in an agent without hooks. Older chats are not read.
pub fn learn_from_chats(request: &Request) -> Result<()> {
    learn_in_background(request).and_then(|()| anchor_rules(request))
}

/// The engine's job.
pub(crate) fn learn_in_background(request: &Request) -> Result<()> {
    if indexing::has_index(request) && !indexing::is_running(request) && !request.is_read_only() {
        let first_look = first_look(request)?;
        read(request, &ChatFilter { since: Some(first_look), ..ChatFilter::default() }, first_look)?;
    }
    Ok(())
}

/// What the person may have meant as a rule, the surest first.
pub fn suggestions(request: &Request) -> Result<Vec<Suggestion>> {
    let view = |Suggested { id, latest: Heard { lesson, teacher, seq }, chats, .. }| {
        Some(Suggestion {
            id,
            text: lesson.text,
            place: teacher.project_name.unwrap_or_else(|| "general".to_owned()),
            evidence: lesson.evidence,
            chat_id: teacher.chat?,
            seq,
            said_at: teacher.at.as_second(),
            chats: chats.len() as u32,
        })
    };
    Ok(suggested(request)?.into_iter().filter_map(view).collect())
}

/// Makes a suggestion a rule of the person's own, as of now.
pub fn accept_suggestion(request: &Request, id: &str) -> Result<NoteView> {
    let Heard { lesson, teacher, .. } = one(request, id)?.latest;
    let (teacher, evidence) = (Teacher { at: request.now(), day: request.today(), ..teacher }, Some(&*lesson.evidence));
    let teaching = Teaching { teacher, text: &lesson.text, evidence, said_by: SaidBy::Developer, replaces: Vec::new() };
    let view = change_note(request, "Accept a suggestion", |book| match teaching.keep(book) {
        Kept::Learned(name, _) | Kept::Known(name) => Ok(name.note),
        Kept::Overruled | Kept::Rejected => {
            Err(Error::refused("the notes have ruled this out since").hint("add it with `recall memory add`"))
        }
    })?;
    anchor_rules(request).map(|()| view)
}

/// Turns a suggestion down for good.
pub fn dismiss_suggestion(request: &Request, id: &str) -> Result<()> {
    let Suggested { id, latest, .. } = one(request, id)?;
    let mut book = notes::change(request)?;
    book.dismiss(&id, &latest.teacher.place, &latest.lesson.text);
    book.commit("Dismiss a suggestion", request.now()).map(drop)
}

fn one(request: &Request, id: &str) -> Result<Suggested> {
    suggested(request)?.into_iter().find(|suggested| suggested.id == id.trim()).ok_or_else(|| {
        Error::not_found(format!("there is no suggestion `{id}`")).hint("see `recall memory suggestions`")
    })
}

fn suggested(request: &Request) -> Result<Vec<Suggested>> {
    const ACTION: &str = "seeing to suggestions";
    request.person_only(ACTION)?;
    catch_up(request)?;
    if indexing::index_progress(request).is_some() {
        return Ok(Vec::new());
    }
    let heard = read(request, &ChatFilter::default(), first_look(request)?)?;
    Ok(teaching::suggest(heard, &notes::read_whole(request, ACTION)?))
}

fn first_look(request: &Request) -> Result<Timestamp> {
    if let Some(at) = request.archive()?.map(|archive| archive.last_run(FIRST_LOOK)).transpose()?.flatten() {
        return Ok(at);
    }
    if !request.is_read_only() {
        let archive = request.write_archive()?;
        archive.set_last_run(FIRST_LOOK, request.now()).and_then(|()| archive.commit())?;
    }
    Ok(request.now())
}

/// The lessons of the person's own interactive chats. On the way, it learns the plain ones that are new.
fn read(request: &Request, filter: &ChatFilter, first_look: Timestamp) -> Result<Vec<Heard>> {
    let (config, origins) = (request.config()?, origins(request)?);
    let (chats, projects) = Chats::read(Door::to_agents(request, Purpose::Choice)?, |index| {
        let chats = index.chats(filter)?.into_iter().filter(|chat| !chat.headless && chat.parent.is_none());
        let chats: Vec<_> = chats.map(|chat| ReadChat::of(index, chat)).try_collect()?;
        let is_needed = chats.iter().any(|read| !read.found.is_empty());
        Ok((chats, is_needed.then(|| sites::project_map(request, index)).transpose()?))
    })?;
    let (mut heard, mut news) = (Vec::new(), Vec::new());
    for (read, projects) in chats.iter().cartesian_product(&projects) {
        for Found { seq, at, lesson } in &read.found {
            let classroom = read.classroom(request, &config, projects);
            heard.push(Heard { lesson: lesson.clone(), teacher: classroom.teacher(lesson.is_general, *at), seq: *seq });
            // The machine that a chat began on learns from it, and sync brings the rule here.
            let is_new = *seq >= read.known && *at >= first_look && origins.of(&read.chat.id).is_none();
            news.extend((is_new && lesson.force == Force::Plain).then_some((*at, &read.chat.id, classroom, lesson)));
        }
    }
    if request.is_read_only() {
        return Ok(heard);
    }
    if config.memory.learn && !news.is_empty() {
        let mut book = notes::change(request)?;
        for (at, chat, classroom, lesson) in news.into_iter().sorted_by_key(|(at, ..)| *at) {
            if !teaching::has_heard(&book, chat, &lesson.evidence) {
                classroom.keep(&mut book, &classroom.teaching(lesson, at));
            }
        }
        save(request, &mut book)?;
    }
    let grown: Vec<_> = chats.iter().filter(|it| it.known != it.chat.events).map(ReadChat::stored).try_collect()?;
    // They can be read again, so they are not worth waiting for an index run.
    if !grown.is_empty()
        && let Some(_lock) = IndexingLock::within(request.places(), Duration::from_secs(1))?
    {
        IndexWriter::open(request.places())?.keep_lessons(&grown)?;
    }
    Ok(heard)
}

struct ReadChat {
    chat: IndexedChat,
    /// This many of its events had been read before.
    known: u32,
    found: Vec<Found>,
}

impl ReadChat {
    fn of(index: &Chats<'_>, chat: IndexedChat) -> Result<Self> {
        let stored = index.lessons(&chat)?;
        let known = stored.as_ref().map_or(0, |stored| stored.events);
        let earlier = stored.filter(|_| known <= chat.events).and_then(|it| serde_json::from_str(&it.json).ok());
        let (from, mut found): (_, Vec<_>) = earlier.map_or((0, Vec::new()), |found| (known, found));
        if from < chat.events {
            let is_rewind = |event: &Event| matches!(event.kind, EventKind::Rewind(_));
            let is_wanted = |event: &Event| is_rewind(event) || prompt_of(event).is_some();
            let mut events = index.events_among(chat.key, from..chat.events, is_wanted)?;
            // A rewind can take any earlier prompt back, or return to one.
            if events.iter().any(|(_, event)| is_rewind(event)) {
                let all = index.events_in_short(chat.key)?;
                let standing = abandoned(&all).into_iter().zip((0..chat.events).zip(all));
                (found, events) = (Vec::new(), standing.filter_map(|(left, it)| (!left).then_some(it)).collect());
            }
            found.extend(events.iter().flat_map(|(seq, event)| found_in(event, *seq, chat.started)));
        }
        Ok(Self { chat, known, found })
    }

    fn stored(&self) -> Result<StoredLessons> {
        Ok(StoredLessons { chat: self.chat.key, events: self.chat.events, json: serde_json::to_string(&self.found)? })
    }

    fn classroom<'a>(&'a self, request: &'a Request, config: &'a Config, projects: &ProjectMap) -> Classroom<'a> {
        let folder = self.chat.folder.as_deref().map(Path::new);
        let context = folder.and_then(|folder| sites::context_of(request, config, folder));
        Classroom { request, chat: Some(self.chat.id.clone()), folder, project: projects.of(&self.chat), context }
    }
}

fn prompt_of(event: &Event) -> Option<&str> {
    if let EventKind::Said(Said { by: Speaker::Person, text }) = &event.kind { Some(text) } else { None }
}

fn found_in(event: &Event, seq: u32, undated: Timestamp) -> impl Iterator<Item = Found> {
    let at = event.at.unwrap_or(undated);
    prompt_of(event).into_iter().flat_map(teaching::lessons).map(move |lesson| Found { seq, at, lesson })
}
