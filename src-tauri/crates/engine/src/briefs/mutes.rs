//! Muting: keeps a note, a chat or an instruction file out of the briefs.

use std::collections::HashSet;
use std::path::Path;

use itertools::Itertools;
use jiff::ZonedDateTime;
use recall_core::policy::{Effect, Policy, Selector};
use recall_core::{Error, ErrorKind, Result};
use recall_memory::brief::subject_of;
use recall_store::archive::{Archive, PolicyKind};

use crate::Api;

impl Api {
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

    fn mutes(&self) -> Result<Vec<Policy>> {
        Ok(self.policies(PolicyKind::Muted)?.into_iter().filter(|policy| policy.until.is_none()).collect())
    }
}

fn no_such_item(typed: &str, error: Error) -> Error {
    if error.kind != ErrorKind::NotFound {
        return error;
    }
    Error::not_found(format!("`{typed}` is no note, chat or file")).hint("`recall usage` lists what was handed over")
}

fn subject(policy: &Policy) -> Option<String> {
    match &policy.selector {
        Selector::Chat(chat) => Some(chat.to_string()),
        Selector::Project(file) => Some(file.display().to_string()),
        Selector::All => None,
    }
}
