//! Drafting a bank from chats and files: first a plan for the person to approve, and then the reading.
//!
//! Invariant: planning reads no chat and no file, and a draft sends only what its plan lists, to the model that it names.

use std::path::PathBuf;

use itertools::Itertools;
use jiff::{Timestamp, ZonedDateTime};
use recall_core::{ChatId, Error, Result};
use recall_llm::{Budget, Models, Session, SystemClock};
use recall_memory::banks::{self, Focus, Material};
use recall_store::archive::Archive;
use recall_store::index::IndexedChat;
use serde::Serialize;

use super::{BankDraft, ChosenFiles, Original};
use crate::Api;
use crate::chats::ChatSummary;
use crate::memory::ModelView;

const MOST_CHATS: usize = 20;

#[derive(Clone, Debug, Default)]
pub struct BankRequest {
    pub name: String,
    /// The bank exists. With no chats and no repository, its own are read again.
    pub is_update: bool,
    /// Ids, or their starts.
    pub chats: Vec<String>,
    pub repository: Option<PathBuf>,
    /// Absent means the bank's own, or else the default preset.
    pub focus: Option<Focus>,
    /// A spec, in place of the chosen model.
    pub model: Option<String>,
    pub no_model: bool,
}

/// What would be read, and where it would go.
#[derive(Serialize)]
pub struct BankPlan {
    pub name: String,
    #[serde(serialize_with = "as_text")]
    pub focus: Focus,
    pub chats: Vec<ChatSummary>,
    pub repository: Option<ChosenFiles>,
    /// How many lines the bank has now. They are sent too.
    pub lines: usize,
    /// With none, sentences are picked on this machine.
    pub model: Option<ModelView>,
    #[serde(skip)]
    models: Option<Models>,
    #[serde(skip)]
    original: Original,
}

impl Api {
    pub fn plan_bank(&self, request: &BankRequest, now: &ZonedDateTime) -> Result<BankPlan> {
        let original = match request.is_update {
            true => self.saved_bank(&request.name, now)?,
            false => self.new_bank(&request.name, now)?,
        };
        let bank = &original.bank;
        let focus = request.focus.clone().or_else(|| banks::focus_of(bank)).unwrap_or_default();
        banks::room(bank, &focus)?;
        let (chats, folder) = if request.chats.is_empty() && request.repository.is_none() {
            (self.chats_still_open(&bank.sources)?, banks::repository_of(bank).map(PathBuf::from))
        } else {
            (self.chosen_chats(&request.chats)?, request.repository.clone())
        };
        if chats.is_empty() && folder.is_none() {
            return Err(Error::invalid(format!("there is nothing to draft `{}` from", bank.title))
                .hint("name a chat with --session, or a repository with --source"));
        }
        let repository = folder.map(|folder| ChosenFiles::of(&folder, &focus, &self.environment)).transpose()?;
        let config = self.config()?;
        let has_model = !request.no_model && (request.model.is_some() || config.model.provider.is_some());
        let models =
            has_model.then(|| Models::choose(&config, request.model.as_deref(), &self.environment, &self.places));
        // The person approves one model, so no other may stand in for it.
        let models = models.transpose()?.map(Models::without_fallback);
        let model = models.as_ref().map(|models| models.describe(&models.main)).transpose()?;
        let plan = BankPlan {
            name: bank.title.clone(),
            focus,
            chats: chats.iter().map(|chat| ChatSummary::of(chat, now.time_zone())).collect(),
            repository,
            lines: bank.active_rules().filter(|rule| !rule.muted).count(),
            model: model.as_ref().map(ModelView::of),
            models,
            original,
        };
        self.refuse_private_plan(&plan, now).map(|()| plan)
    }

    /// Reads what `plan` lists, and makes at most one call to its model. `notice` gets what the person should hear.
    pub fn draft_bank(&self, plan: BankPlan, notice: &dyn Fn(&str), now: &ZonedDateTime) -> Result<BankDraft> {
        // The person may have taken a while to approve.
        self.refuse_private_plan(&plan, &ZonedDateTime::now())?;
        let (screen, mut materials) = (self.screen()?, Vec::new());
        for chat in self.chosen_chats(&plan.chats.iter().map(|chat| chat.chat_id.to_string()).collect_vec())? {
            let mut events = self.read_index(|index| index.events(chat.key))?;
            screen.withhold(&chat.id, &mut events);
            materials.push(Material::Chat { id: chat.id, events });
        }
        materials.extend(plan.repository.iter().flat_map(ChosenFiles::read));

        let mut bank = plan.original.bank.clone();
        let (points, spending) = match plan.models {
            Some(models) => {
                let (archive, budget) = (Archive::open(&self.places)?, Budget::of(&self.config()?.dream));
                let mut session = Session::start(models, budget, &archive, &SystemClock, notice)?;
                (banks::ask(&mut session, &bank, &materials, &plan.focus)?, Some(session.spending()))
            }
            None => (banks::extract(&bank, &materials, &plan.focus)?, None),
        };
        if banks::redraft(&mut bank, &points, &plan.focus, now.date()) == 0 {
            return Err(Error::not_found(format!("the sources hold nothing for the focus `{}`", plan.focus))
                .hint("try other sources, another --focus-preset, or --focus with words that they use"));
        }
        // A chat that gave no line this time is still read again by the next update.
        let chats = plan.chats.iter().map(|chat| chat.chat_id.to_string());
        bank.sources = chats.chain(bank.sources).unique().collect();
        if let Some(repository) = &plan.repository {
            banks::set_repository(&mut bank, &repository.folder.to_string_lossy());
        }
        Ok(BankDraft { spending, ..plan.original.draft(bank) })
    }

    /// Oldest first.
    fn chosen_chats(&self, typed: &[String]) -> Result<Vec<IndexedChat>> {
        if typed.len() > MOST_CHATS {
            return Err(Error::invalid(format!("a draft reads at most {MOST_CHATS} chats"))
                .hint("add the rest afterwards, with `recall context update`"));
        }
        let (privacy, screen) = (self.privacy()?, self.screen()?);
        let mut chats: Vec<IndexedChat> = typed.iter().map(|typed| self.find_chat(typed)).try_collect()?;
        if let Some(chat) = chats.iter().find(|chat| privacy.covers(chat, Timestamp::now())) {
            return Err(Error::refused(format!("{} is private", chat.id)).hint("see `recall private`"));
        }
        chats.iter_mut().for_each(|chat| screen.withhold_heading(chat));
        chats.sort_by_key(|chat| (chat.updated, chat.key));
        chats.dedup();
        Ok(chats)
    }

    /// The first of a bank's sources that are chats on this machine, and not private.
    fn chats_still_open(&self, sources: &[String]) -> Result<Vec<IndexedChat>> {
        self.catch_up()?;
        let (privacy, mut open) = (self.privacy()?, Vec::new());
        for id in sources.iter().filter_map(|source| source.parse::<ChatId>().ok()) {
            let chat = self.read_index(|index| index.chat_by_id(&id))?;
            open.extend(chat.filter(|chat| !privacy.covers(chat, Timestamp::now())).map(|chat| chat.id.to_string()));
        }
        open.truncate(MOST_CHATS);
        self.chosen_chats(&open)
    }

    fn refuse_private_plan(&self, plan: &BankPlan, now: &ZonedDateTime) -> Result<()> {
        let folder = plan.repository.as_ref().map(|it| it.folder.as_path());
        if self.privacy()?.mode_in(folder, now.timestamp()).is_some() {
            return Err(Error::refused("no bank is drafted from what is private").hint("see `recall private`"));
        }
        Ok(())
    }
}

fn as_text<S: serde::Serializer>(focus: &Focus, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(focus)
}
