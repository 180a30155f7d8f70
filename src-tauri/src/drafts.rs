//! Holds a context bank's plan, and then its draft, while the person looks at it.
//!
//! Invariant: a window goes on only by the number of the step that it shows, so what is read and saved is what it showed.

use std::sync::Mutex;

use recall_core::{Error, Result};
use recall_engine::Request;
use recall_engine::banks::{self, BankDraft, BankPlan, BankRequest};
use recall_engine::memory::NoteView;
use recall_engine::models::ModelView;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{locked, machines};

#[derive(Default)]
pub struct Drafts(Mutex<(u32, Option<Held>)>);

enum Held {
    Plan(Box<BankPlan>),
    Draft(Box<BankDraft>),
}

#[derive(Deserialize, TS)]
pub struct BankForm {
    name: String,
    /// The bank exists, and its own sources are read again unless others are given.
    is_update: bool,
    chats: Vec<String>,
    folder: Option<String>,
    /// A preset's name, or the person's words.
    focus: Option<String>,
    no_model: bool,
}

#[derive(Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum BankStep {
    Plan {
        number: u32,
        /// Their titles.
        chats: Vec<String>,
        files: Vec<String>,
        /// With none, no model is called.
        model: Option<ModelView>,
    },
    Draft {
        number: u32,
        body: String,
        diff: String,
        is_changed: bool,
    },
}

impl Drafts {
    /// A new bank with no sources is blank, and needs no plan.
    pub fn begin(&self, request: &Request, form: BankForm) -> Result<BankStep> {
        let BankForm { name, is_update, chats, folder, focus, no_model } = form;
        if !is_update && chats.is_empty() && folder.is_none() {
            return Ok(self.hold(Held::Draft(banks::draft_blank(request, &name)?.into())));
        }
        let repository = folder.as_deref().map(machines::whole_path).transpose()?.map(Into::into);
        let focus = focus.map(|focus| focus.parse()).transpose()?;
        let asked = BankRequest { name, is_update, chats, repository, focus, no_model, model: None };
        Ok(self.hold(Held::Plan(banks::plan(request, &asked)?.into())))
    }

    pub fn draft(&self, request: &Request, number: u32) -> Result<BankStep> {
        let Some(Held::Plan(plan)) = self.take(number) else { return Err(outdated()) };
        let draft = banks::draft(request, *plan, &|notice| tracing::info!("{notice}"))?;
        // The person may have cancelled meanwhile, and begun another.
        if locked(&self.0).0 == number { Ok(self.hold(Held::Draft(draft.into()))) } else { Err(outdated()) }
    }

    pub fn save(&self, request: &Request, number: u32) -> Result<NoteView> {
        let Some(Held::Draft(draft)) = self.take(number) else { return Err(outdated()) };
        banks::save(request, *draft)
    }

    fn hold(&self, held: Held) -> BankStep {
        let mut slot = locked(&self.0);
        let number = slot.0 + 1;
        let step = match &held {
            Held::Plan(plan) => BankStep::Plan {
                number,
                chats: plan.chats.iter().map(|chat| chat.title.clone()).collect(),
                files: plan.repository.iter().flat_map(|it| &it.files).map(|file| file.name.clone()).collect(),
                model: plan.model.clone(),
            },
            Held::Draft(draft) => BankStep::Draft {
                number,
                body: draft.body.clone(),
                diff: draft.diff.clone(),
                is_changed: draft.is_changed,
            },
        };
        *slot = (number, Some(held));
        step
    }

    fn take(&self, number: u32) -> Option<Held> {
        let mut slot = locked(&self.0);
        if slot.0 == number { slot.1.take() } else { None }
    }
}

fn outdated() -> Error {
    Error::refused("that draft is no longer at hand").hint("go back, and make it again")
}
