//! Lists chats and finds one by its id.

mod family;
mod markdown;
mod show;
mod stats;

use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use recall_agents::transcript::reader;
use recall_core::event::Event;
use recall_core::{Agent, ChatId, Config, Error, Result, Root, time};
use recall_store::archive::Archive;
use recall_store::database::is_damage;
use recall_store::index::{ChatFilter, IndexedChat};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub(crate) use self::family::{DEEPEST_SUBAGENT, Family};
pub use self::show::*;
pub use self::stats::*;
use crate::Api;
use crate::search::Audience;

/// An ambiguous id lists at most this many of the chats that it could mean.
const MOST_CANDIDATES: usize = 8;

/// Which chats, as the person writes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct ChatQuery {
    pub agent: Option<Agent>,
    /// A project's name, or a folder.
    pub project: Option<String>,
    pub since: Option<String>,
    pub until: Option<String>,
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct ChatSummary {
    pub chat_id: ChatId,
    pub agent: Agent,
    /// The chat's title, or else how it began.
    pub title: String,
    pub project: Option<String>,
    pub folder: Option<String>,
    pub branch: Option<String>,
    /// Local `YYYY-MM-DD HH:MM`.
    pub updated: String,
    #[ts(type = "number")]
    pub updated_at: i64,
    pub messages: u32,
    pub first_prompt: Option<String>,
    /// The agent's file is gone, so the archive has the only copy.
    pub restored: bool,
    /// The machine that it began on, unless that is this one.
    pub machine: Option<String>,
}

impl ChatSummary {
    pub fn of(chat: &IndexedChat, zone: &TimeZone) -> Self {
        Self {
            chat_id: chat.id.clone(),
            agent: chat.id.agent(),
            title: chat.heading(),
            project: chat.project.clone(),
            folder: chat.folder.clone(),
            branch: chat.branch.clone(),
            updated: time::local(chat.updated, zone),
            updated_at: chat.updated.as_second(),
            messages: chat.messages,
            first_prompt: chat.first_prompt.clone(),
            restored: chat.restored,
            machine: None,
        }
    }
}

impl Api {
    /// The latest chats, newest first, without subagents.
    pub fn recent(&self, query: &ChatQuery, now: &ZonedDateTime) -> Result<Vec<ChatSummary>> {
        let filter = self.chat_filter(query, now)?;
        self.catch_up()?;
        let mut chats = self.read_index(|index| index.chats(&filter))?;
        self.screen_headings(&mut chats)?;
        let origins = self.origins()?;
        let summary = |chat: &IndexedChat| ChatSummary {
            machine: origins.of(&chat.id),
            ..ChatSummary::of(chat, now.time_zone())
        };
        Ok(chats.iter().map(summary).collect())
    }

    pub(crate) fn chat_filter(&self, query: &ChatQuery, now: &ZonedDateTime) -> Result<ChatFilter> {
        Ok(ChatFilter {
            agent: query.agent,
            project: query.project.as_deref().map(|project| self.name_or_folder(project)),
            since: query.since.as_deref().map(|since| time::since(since, now)).transpose()?,
            until: query.until.as_deref().map(|until| time::until(until, now)).transpose()?,
            subagents: false,
            limit: query.limit,
        })
    }

    /// The one chat whose id starts with `typed`, with or without its agent's name.
    pub fn find_chat(&self, typed: &str) -> Result<IndexedChat> {
        self.find_chat_for(typed, Audience::Person)
    }

    /// An MCP server runs in no agent's shell, so it has to say who reads the titles in an error.
    pub(crate) fn find_chat_for(&self, typed: &str, audience: Audience) -> Result<IndexedChat> {
        let typed = typed.trim();
        if typed.is_empty() {
            return Err(Error::invalid("the chat id is empty").hint("`recall recent` lists chats with their ids"));
        }
        self.catch_up()?;
        let candidates = || self.read_index(|index| index.chats_starting_with(typed));
        let mut chats = candidates()?;
        if chats.is_empty() {
            // The chat may be newer than the last scan.
            self.scan_briefly(Timestamp::now())?;
            chats = candidates()?;
        }
        let is_exact = |chat: &IndexedChat| chat.id.native() == typed || chat.id.to_string() == typed;
        if chats.iter().any(is_exact) {
            chats.retain(is_exact);
        }
        match chats.len() {
            0 => Err(Error::not_found(format!("no chat has an id that starts with `{typed}`"))
                .hint("`recall recent` and `recall search` list chats with their ids")),
            1 => Ok(chats.swap_remove(0)),
            _ => {
                if audience == Audience::Agent || self.is_called_by_agent() {
                    let screen = self.screen()?;
                    chats.iter_mut().for_each(|chat| screen.withhold_heading(chat));
                }
                Err(ambiguous(typed, &chats))
            }
        }
    }

    /// Every event of a chat with the output of all its tool calls, decoded from the archive.
    pub(crate) fn full_events(&self, chat: &IndexedChat) -> Result<Vec<Event>> {
        let mut events = Vec::new();
        let Some(archive) = Archive::read_only(&self.places)? else { return Ok(events) };
        let mut decoder = reader(chat.id.agent()).decoder(&chat.id, None)?;
        for chunk in archive.chunks(chat.key, 0)? {
            let records = archive.records(chunk.number).map_err(|error| match is_damage(&error) {
                true => Error::failed(format!("part of {} is damaged in the archive", chat.id))
                    .hint("`recall index --rebuild` reads it again if the agent still has the file"),
                false => error,
            })?;
            records.iter().for_each(|(_, json)| decoder.decode(json, &mut events));
        }
        Ok(events)
    }

    /// A project as the index compares it: a path is made absolute, and a name stays.
    pub(crate) fn name_or_folder(&self, project: &str) -> String {
        let project = project.trim();
        let is_path = project.starts_with('~') || matches!(project, "." | "..") || project.contains(['/', '\\']);
        if !is_path || Path::new(project).has_root() {
            return project.to_owned();
        }
        let folder = self.environment.expand(project);
        let folder = if project.contains("..") { dunce::canonicalize(&folder).unwrap_or(folder) } else { folder };
        folder.display().to_string()
    }
}

/// Whether a chat of the root with this name is the person's own, and not another account's.
pub(crate) fn is_own(config: &Config, chat: &ChatId, root: &str) -> bool {
    let root = Root { name: root.to_owned(), agent: chat.agent(), path: PathBuf::new() };
    config.is_mine(&root) && config.indexes(&root)
}

fn ambiguous(typed: &str, chats: &[IndexedChat]) -> Error {
    let listed = chats.iter().take(MOST_CANDIDATES).map(|chat| format!("\n  {}  {}", chat.id, chat.heading()));
    let rest = if chats.len() > MOST_CANDIDATES { "\n  …" } else { "" };
    Error::failed(format!("`{typed}` is ambiguous"))
        .cause(format!("{} chats start with it:{}{rest}", chats.len(), listed.collect::<String>()))
        .hint("give more of the id")
}
