//! Cards that the chosen model writes: on request, and at the end of the nightly run for those who opted in.
//!
//! Invariant: a card is stored in the same commit that drops the answer that it came from.

use jiff::{Timestamp, ZonedDateTime};
use recall_core::digest::{Author, Body, Digest, Kind};
use recall_core::{Config, Error, Result, text};
use recall_llm::{Budget, Failure, Models, Role, Session, Spending, SystemClock};
use recall_memory::digest::{self, written};
use recall_store::archive::Archive;
use recall_store::index::{ChatFilter, IndexedChat};
use serde::Serialize;

use super::recaps::{is_finished, is_of_some_length, keep};
use crate::Api;
use crate::chats::is_own;
use crate::indexing::IndexingLock;
use crate::memory::ModelView;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CardsWritten {
    pub written: u32,
    /// The chats that still have only their extracted card.
    pub left: u32,
    pub spending: Spending,
    /// Why the run ended early, or else why the last answer that failed was of no use.
    pub problem: Option<String>,
}

impl Api {
    /// Has the model write the card of one chat, or with none those of all finished chats that lack one, newest first.
    pub fn write_cards(
        &self,
        chat: Option<&IndexedChat>,
        notice: &dyn Fn(&str),
        now: &ZonedDateTime,
    ) -> Result<CardsWritten> {
        let config = self.config()?;
        let mut models = Models::choose(&config, None, &self.environment, &self.places)?;
        models.batches = false;
        if let Some(chat) = chat
            && self.privacy()?.covers(chat, now.timestamp())
        {
            return Err(
                Error::refused(format!("{} is private, so no model reads it", chat.id)).hint("see `recall private`")
            );
        }
        self.catch_up()?;
        let archive = Archive::open(&self.places)?;
        let chats = match chat {
            Some(chat) => unwritten(&archive, vec![chat.clone()])?,
            None => self.chats_to_write(&config, &archive, now.timestamp())?,
        };
        if chats.is_empty() {
            return Ok(CardsWritten::default());
        }
        let mut session = Session::start(models, Budget::of(&config.dream), &archive, &SystemClock, notice)?;
        let model = ModelView::of(session.model(Role::Main));
        notice(&format!("Writing {} with {}. {}", text::count(chats.len(), "card"), model.spec, model.destination));
        self.ask_for_cards(&mut session, &archive, &chats, now)
    }

    /// Spends what the nightly run has left of its budget, if the person opted in.
    pub(crate) fn write_cards_after_dream(
        &self,
        session: &mut Session<'_>,
        archive: &Archive,
        notice: &dyn Fn(&str),
        now: &ZonedDateTime,
    ) -> Result<()> {
        let config = self.config()?;
        if config.recaps.model {
            session.limit_to_share(1.0);
            let chats = self.chats_to_write(&config, archive, now.timestamp())?;
            let CardsWritten { written, .. } = self.ask_for_cards(session, archive, &chats, now)?;
            if written > 0 {
                notice(&format!("Wrote {}.", text::count(written as usize, "recap card")));
            }
        }
        Ok(())
    }

    fn chats_to_write(&self, config: &Config, archive: &Archive, now: Timestamp) -> Result<Vec<IndexedChat>> {
        let (mut chats, privacy) = (self.read_index(|index| index.chats(&ChatFilter::default()))?, self.privacy()?);
        chats.retain(|chat| is_of_some_length(chat) && is_finished(chat, now) && !chat.headless);
        chats.retain(|chat| is_own(config, &chat.id, &chat.root) && !privacy.covers(chat, now));
        // The machine that a chat began on pays for its card, and sync brings that here.
        let origins = self.origins()?;
        chats.retain(|chat| origins.of(&chat.id).is_none());
        unwritten(archive, chats)
    }

    fn ask_for_cards(
        &self,
        session: &mut Session<'_>,
        archive: &Archive,
        chats: &[IndexedChat],
        now: &ZonedDateTime,
    ) -> Result<CardsWritten> {
        let mut report = CardsWritten::default();
        let (mut rest, mut is_stopped) = (chats, false);
        while !rest.is_empty() && !is_stopped {
            let group;
            (group, rest) = rest.split_at(session.appetite(Role::Main).min(rest.len()));
            // A run is long, and a chat may have turned private or been forgotten since it began.
            let (screen, privacy, room) = (self.screen()?, self.privacy()?, session.room(Role::Main));
            let (mut asked, mut questions) = (Vec::new(), Vec::new());
            for chat in group.iter().filter(|chat| !privacy.covers(chat, Timestamp::now())) {
                let events = self.cleared_events(chat, &screen)?;
                if !events.is_empty() {
                    questions.push(written::question(&chat.id, &events, room));
                    asked.push((chat, events.len() as u32, digest::card(&events, chat.folder.as_deref())));
                }
            }
            let outcomes = session.ask_all::<written::Answer>(Role::Main, &questions)?;
            let author = Author::Model(ModelView::of(session.model(Role::Main)).spec);
            for (((chat, upto, extracted), question), outcome) in asked.into_iter().zip(&questions).zip(outcomes) {
                match outcome {
                    Ok(answer) => {
                        let (commit, body) = (self.commit_seen_by(chat), Body::Card(answer.card(extracted)));
                        let (chat, made, author) = (chat.id.clone(), Timestamp::now(), author.clone());
                        keep(archive, Digest { chat, upto, commit, made, author, body })?;
                        report.written += 1;
                    }
                    Err(failure) => {
                        is_stopped |= matches!(failure, Failure::Stopped(_));
                        report.problem = Some(failure.to_string());
                    }
                }
                session.release(question)?;
                archive.commit_durably()?;
            }
        }
        if report.written > 0 {
            let lock = IndexingLock::wait(&self.places)?;
            self.follow_digests(&lock)?;
            self.write_index_file(&lock, now.time_zone())?;
        }
        Ok(CardsWritten { left: chats.len() as u32 - report.written, spending: session.spending(), ..report })
    }
}

fn unwritten(archive: &Archive, mut chats: Vec<IndexedChat>) -> Result<Vec<IndexedChat>> {
    let covered = archive.digested(Kind::Card)?;
    chats.retain(|chat| covered.get(&chat.id).is_none_or(|upto| *upto < chat.events));
    Ok(chats)
}
