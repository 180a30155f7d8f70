//! Starting a run: which chats it may read, and when the nightly one is due.
//!
//! Invariants: one run at a time, and the nightly one is tried once a night however it ends.

use std::fs::{File, TryLockError};
use std::path::Path;

use jiff::{Timestamp, ZonedDateTime};
use recall_core::config::{Amount, DreamSettings};
use recall_core::event::Event;
use recall_core::{ChatId, Config, Context, Error, Result};
use recall_llm::{Budget, Models, Role, Session, SystemClock};
use recall_memory::dream::{Chat, DreamReport, History, Run, Stages};
use recall_store::archive::Archive;
use recall_store::index::{ChatFilter, IndexedChat};
use recall_store::private;

use crate::Api;
use crate::background::night_has_come;
use crate::chats::is_own;
use crate::disk::is_locked;
use crate::indexing::IndexOptions;

/// The name under which the archive keeps the time of the last nightly run.
const JOB: &str = "dream";

/// What holds for one run, in place of the config.
#[derive(Clone, Debug, Default)]
pub struct DreamOptions {
    /// A spec, or `A+B`.
    pub model: Option<String>,
    pub max_chats: Option<usize>,
    /// Unlike the config's, this limit holds for an API key too.
    pub max_calls: Option<u32>,
    pub max_minutes: Option<Amount>,
    pub max_usd: Option<Amount>,
    pub no_batch: bool,
    pub extract_only: bool,
}

/// Who follows a run.
#[derive(Clone, Copy)]
pub struct DreamWatch<'a> {
    /// Gets each sentence that the person should see.
    pub notice: &'a dyn Fn(&str),
    pub progress: &'a dyn Fn(&DreamReport),
}

impl DreamWatch<'_> {
    /// For a run that nobody is watching.
    pub const LOG: Self = Self { notice: &|sentence| tracing::info!("{sentence}"), progress: &|_| {} };
}

impl Api {
    /// Reads new chats into the notes. It can take hours.
    pub fn dream(&self, options: &DreamOptions, watch: DreamWatch<'_>, now: &ZonedDateTime) -> Result<DreamReport> {
        let config = self.config()?;
        let mut models = Models::choose(&config, options.model.as_deref(), &self.environment, &self.places)?;
        models.batches &= !options.no_batch;
        if self.privacy()?.pause(now.timestamp()).is_some() {
            return Err(Error::refused("no model is called while everything is private").hint("see `recall private`"));
        }
        let _lock = self.dream_lock()?.ok_or_else(|| Error::refused("another run is going on").hint("wait for it"))?;
        let settings = DreamSettings {
            max_minutes: options.max_minutes.unwrap_or(config.dream.max_minutes),
            max_calls: options.max_calls.unwrap_or(config.dream.max_calls),
            max_usd: options.max_usd.unwrap_or(config.dream.max_usd),
            ..config.dream
        };
        let budget = Budget { calls: options.max_calls, ..Budget::of(&settings) };
        self.index(IndexOptions::default(), now.timestamp(), |_| {})?;
        let archive = Archive::open(&self.places)?;
        let mut session = Session::start(models, budget, &archive, &SystemClock, watch.notice)?;
        let [main, second] = [Role::Main, Role::Consolidate].map(|role| super::ModelView::of(session.model(role)));
        (watch.notice)(&format!("Reading with {}. {}", main.spec, main.destination));
        if second != main {
            (watch.notice)(&format!("Writing notes with {}. {}", second.spec, second.destination));
        }
        let run = Run {
            session: &mut session,
            archive: &archive,
            history: &OwnChats { api: self, config: &config },
            notes: &self.places.notes,
            clock: &SystemClock,
            zone: now.time_zone().clone(),
            progress: watch.progress,
            report: DreamReport::default(),
        };
        let stages = Stages { extract: options.max_chats.unwrap_or(usize::MAX), consolidate: !options.extract_only };
        let report = run.dream(stages)?;
        if report.stopped.is_none() && options.max_chats.is_none() {
            self.write_cards_after_dream(&mut session, &archive, watch.notice, now)?;
        }
        Ok(DreamReport { spending: session.spending(), ..report })
    }

    /// Runs if a night has come since the last nightly run, unless it must wait for power or for a pause to end.
    pub fn dream_if_due(&self, watch: DreamWatch<'_>, now: &ZonedDateTime) -> Result<Option<DreamReport>> {
        let config = self.config()?;
        if config.model.provider.is_none() {
            return Ok(None);
        }
        let last = self.start_counting_nights(now.timestamp())?;
        let must_wait = || {
            Ok::<_, Error>(
                self.must_wait_for_power(None)?
                    || self.privacy()?.pause(now.timestamp()).is_some()
                    || self.is_dreaming(),
            )
        };
        if !night_has_come(config.dream.at, last, now) || must_wait()? {
            return Ok(None);
        }
        let archive = Archive::open(&self.places)?;
        archive.set_last_run(JOB, now.timestamp())?;
        archive.commit_durably()?;
        self.dream(&DreamOptions::default(), watch, now).map(Some)
    }

    /// The reports of the latest runs, newest first.
    pub fn dreams(&self, limit: u32) -> Result<Vec<DreamReport>> {
        if !self.places.archive().exists() {
            return Ok(Vec::new());
        }
        Archive::open(&self.places)?.dreams(limit)?.iter().map(|report| Ok(serde_json::from_str(report)?)).collect()
    }

    pub(crate) fn is_dreaming(&self) -> bool {
        is_locked(&self.dream_lock_path())
    }

    /// The engine's job. A run lasts for hours and can be cut off at any moment, so nothing waits for its thread.
    pub(crate) fn start_nightly_dream(&self, now: &ZonedDateTime) -> Result<()> {
        let (api, now, config) = (self.clone(), now.clone(), self.config()?);
        if config.dream.nightly && config.model.provider.is_some() {
            std::thread::Builder::new().name("dream".to_owned()).spawn(move || {
                if let Err(error) = api.dream_if_due(DreamWatch::LOG, &now) {
                    tracing::warn!("the nightly run failed: {error}");
                }
            })?;
        }
        Ok(())
    }

    /// The time of the last nightly run. Before the first it is when this was first called, so that choosing a model
    /// spends nothing until the night.
    pub(super) fn start_counting_nights(&self, now: Timestamp) -> Result<Timestamp> {
        let archive = Archive::open(&self.places)?;
        if let Some(last) = archive.last_run(JOB)? {
            return Ok(last);
        }
        archive.set_last_run(JOB, now)?;
        archive.commit().map(|()| now)
    }

    fn dream_lock_path(&self) -> std::path::PathBuf {
        self.places.data.join("dream.lock")
    }

    /// `None` if another run has it.
    fn dream_lock(&self) -> Result<Option<File>> {
        let file = private::open(&self.dream_lock_path())?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).context("cannot lock dream.lock"),
        }
    }
}

/// The person's own interactive chats that are not private. Each is learned from on the machine that it began on.
struct OwnChats<'a> {
    api: &'a Api,
    config: &'a Config,
}

impl History for OwnChats<'_> {
    fn chats(&self) -> Result<Vec<Chat>> {
        let Self { api, config } = self;
        let (projects, chats) =
            api.read_index(|index| Ok((api.project_map(index)?, index.chats(&ChatFilter::default())?)))?;
        let (privacy, origins) = (api.privacy()?, api.origins()?);
        let is_wanted = |chat: &IndexedChat| {
            is_own(config, &chat.id, &chat.root)
                && !chat.headless
                && !privacy.covers(chat, Timestamp::now())
                && origins.of(&chat.id).is_none()
        };
        let learnable = |chat: IndexedChat| {
            let context = chat.folder.as_deref().and_then(|folder| api.context_of(config, Path::new(folder)));
            let (project, context) = (projects.of(&chat), context.map(str::to_owned));
            Chat { id: chat.id, events: chat.events, updated: chat.updated, project, context }
        };
        Ok(chats.into_iter().filter(is_wanted).map(learnable).collect())
    }

    fn events(&self, id: &ChatId) -> Result<Option<Vec<Event>>> {
        let (privacy, screen) = (self.api.privacy()?, self.api.screen()?);
        let mut events = self.api.read_index(|index| {
            let chat = index.chat_by_id(id)?.filter(|chat| !privacy.covers(chat, Timestamp::now()));
            chat.map(|chat| index.events(chat.key)).transpose()
        })?;
        events.iter_mut().for_each(|events| screen.withhold(id, events));
        Ok(events)
    }
}
