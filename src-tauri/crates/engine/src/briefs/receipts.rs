//! What chats were handed, what that cost, and muting it.

use std::collections::HashSet;
use std::path::Path;

use itertools::Itertools;
use jiff::{Timestamp, ZonedDateTime};
use recall_core::policy::{Effect, Policy, Selector};
use recall_core::{ChatId, ErrorKind, Result};
use recall_memory::brief::{BriefKind, BriefOccasion, subject_of};
use recall_memory::notes::Notebook;
use recall_store::archive::{Archive, PolicyKind};
use recall_store::live::{HandedItem, Live, StoredReceipt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use ts_rs::TS;

use crate::Api;

const MOST_LISTED: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Receipt {
    #[ts(type = "number")]
    pub at: i64,
    pub occasion: BriefOccasion,
    /// The start of the prompt, or the file or error, that it answered.
    pub cue: String,
    /// An estimate.
    pub tokens: u32,
    /// How long the whole hook took.
    pub ms: u32,
    pub items: Vec<ReceiptItem>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct ReceiptItem {
    /// What [`Api::mute_item`] takes: a note's or a chat's id, or a file's path.
    pub id: String,
    pub kind: BriefKind,
    pub title: String,
    pub text: String,
    pub note_id: Option<String>,
    pub chat_id: Option<ChatId>,
    pub muted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct BriefUsage {
    pub chats: u32,
    pub total: BriefTotals,
    pub by_occasion: Vec<OccasionUsage>,
    /// The items that were handed over most often.
    pub items: Vec<ItemUsage>,
    /// The chats and files that are muted. Notes say so themselves.
    pub muted: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct OccasionUsage {
    pub occasion: BriefOccasion,
    #[serde(flatten)]
    pub totals: BriefTotals,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
pub struct BriefTotals {
    pub briefs: u32,
    pub items: u32,
    pub tokens: u32,
    pub mean_ms: u32,
    pub slowest_ms: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct ItemUsage {
    pub id: String,
    pub title: String,
    pub times: u32,
}

/// An estimate, at four bytes a token.
pub fn tokens_in(text: &str) -> u32 {
    text.len().div_ceil(4) as u32
}

impl Api {
    /// What a chat and its subagents were handed, oldest first.
    pub fn receipts(&self, chat: &str, now: &ZonedDateTime) -> Result<Vec<Receipt>> {
        // A chat is handed its first brief before it has a transcript.
        let known = chat.parse().ok().map(|id| self.stored_receipts(Some(&id), None)).transpose()?;
        let stored = match known.filter(|known| !known.is_empty()) {
            Some(stored) => stored,
            None => self.stored_receipts(Some(&self.find_chat(chat)?.id), None)?,
        };
        let (muted, book) = (self.muted_subjects()?, Notebook::read(&self.places.notes, now.date()));
        let item = |HandedItem { id, kind, title, text, .. }| {
            let (id, kind) = (subject_of(&id).to_owned(), named::<BriefKind>(kind)?);
            let note = book.note(&id).filter(|_| kind == BriefKind::Note);
            let muted = note.map_or_else(|| muted.contains(&id), |note| note.muted);
            Ok(ReceiptItem {
                note_id: note.map(|note| note.id.clone()),
                chat_id: id.parse().ok(),
                id,
                kind,
                title,
                text,
                muted,
            })
        };
        let receipt = |stored: StoredReceipt| {
            Ok(Receipt {
                at: stored.at.as_second(),
                occasion: named(stored.occasion)?,
                cue: stored.cue,
                tokens: stored.tokens,
                ms: stored.took.as_millis() as u32,
                items: stored.items.into_iter().map(item).collect::<Result<_>>()?,
            })
        };
        stored.into_iter().map(receipt).collect()
    }

    pub fn brief_usage(&self, since: Option<Timestamp>) -> Result<BriefUsage> {
        let receipts = self.stored_receipts(None, since)?;
        let mut by_occasion = Vec::new();
        for (name, own) in receipts.iter().into_group_map_by(|receipt| receipt.occasion.clone()) {
            by_occasion.push(OccasionUsage { occasion: named(name)?, totals: totals(&own) });
        }
        by_occasion.sort_by_key(|row| row.occasion);
        let by_subject = receipts
            .iter()
            .flat_map(|receipt| &receipt.items)
            .into_group_map_by(|item| subject_of(&item.id).to_owned());
        let items = by_subject.into_iter().map(|(id, all)| ItemUsage {
            id,
            title: all[0].title.clone(),
            times: all.len() as u32,
        });
        let items = items.sorted_by(|one, other| other.times.cmp(&one.times).then_with(|| one.id.cmp(&other.id)));
        Ok(BriefUsage {
            chats: receipts.iter().map(|receipt| &receipt.chat).unique().count() as u32,
            total: totals(&receipts.iter().collect_vec()),
            by_occasion,
            items: items.take(MOST_LISTED).collect(),
            muted: self.muted_subjects()?.into_iter().sorted().collect(),
        })
    }

    /// Keeps a note, a rule, a chat or an instruction file from arriving unasked, or lets it again. Gives its full name.
    pub fn mute_item(&self, typed: &str, muted: bool, now: &ZonedDateTime) -> Result<String> {
        let typed = subject_of(typed.trim());
        let file = self.environment.expand(typed);
        let in_force = self.mutes()?;
        let selector = if let Some(known) = in_force.iter().find(|policy| subject(policy).as_deref() == Some(typed)) {
            known.selector.clone()
        } else if file.is_file() && !file.starts_with(&self.places.notes) {
            Selector::Project(dunce::canonicalize(file)?)
        } else {
            let note = Path::new(typed).file_name().and_then(|name| name.to_str()).unwrap_or(typed);
            match self.mute(note, muted, now) {
                Ok(note) => return Ok(note.id),
                Err(error) if error.kind != ErrorKind::NotFound => return Err(error),
                Err(_) => Selector::Chat(self.find_chat(typed).map_err(|error| no_such_item(typed, error))?.id),
            }
        };
        let (archive, now) = (Archive::open(&self.places)?, now.timestamp());
        let policy = Policy { selector, effect: Effect::Muted, since: now, until: None };
        let same = in_force.iter().filter(|other| other.selector == policy.selector).collect_vec();
        match muted {
            true if same.is_empty() => archive.add_policy(&policy)?,
            true => {}
            false => same.into_iter().try_for_each(|policy| archive.end_policy(policy, now))?,
        }
        archive.commit_durably().map(|()| subject(&policy).unwrap_or_default())
    }

    pub(crate) fn muted_subjects(&self) -> Result<HashSet<String>> {
        Ok(self.mutes()?.iter().filter_map(subject).collect())
    }

    pub(super) fn stored_receipts(
        &self,
        chat: Option<&ChatId>,
        since: Option<Timestamp>,
    ) -> Result<Vec<StoredReceipt>> {
        Live::existing(&self.places)?.map_or(Ok(Vec::new()), |live| live.receipts(chat, since))
    }

    fn mutes(&self) -> Result<Vec<Policy>> {
        Ok(self.policies(PolicyKind::Muted)?.into_iter().filter(|policy| policy.until.is_none()).collect())
    }
}

fn no_such_item(typed: &str, error: recall_core::Error) -> recall_core::Error {
    if error.kind != ErrorKind::NotFound {
        return error;
    }
    recall_core::Error::not_found(format!("`{typed}` is no note, chat or file"))
        .hint("`recall usage` lists what was handed over")
}

fn subject(policy: &Policy) -> Option<String> {
    match &policy.selector {
        Selector::Chat(chat) => Some(chat.to_string()),
        Selector::Project(file) => Some(file.display().to_string()),
        Selector::All => None,
    }
}

fn totals(receipts: &[&StoredReceipt]) -> BriefTotals {
    let times = || receipts.iter().map(|receipt| receipt.took.as_millis() as u32);
    BriefTotals {
        briefs: receipts.len() as u32,
        items: receipts.iter().map(|receipt| receipt.items.len() as u32).sum(),
        tokens: receipts.iter().map(|receipt| receipt.tokens).sum(),
        mean_ms: times().sum::<u32>() / receipts.len().max(1) as u32,
        slowest_ms: times().max().unwrap_or(0),
    }
}

pub(super) fn named<T: DeserializeOwned>(name: String) -> Result<T> {
    Ok(serde_json::from_value(name.into())?)
}
