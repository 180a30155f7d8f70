//! How long Claude Code keeps its transcripts: the offer to lengthen that, and an employer's limit on it.

use recall_agents::install::Site;
use recall_agents::retention;
use recall_core::{Result, Root};
use serde::Serialize;
use ts_rs::TS;

use super::SettingsChange;
use super::editor::Editor;
use crate::Api;

/// The period that Recall proposes, in place of one that is under a year.
const LONG_RETENTION_DAYS: u32 = 3650;
const LONG_ENOUGH_DAYS: u32 = 365;

#[derive(Clone, Debug, Serialize, TS)]
pub struct RetentionOffer {
    pub root: String,
    pub days: u32,
    pub proposed_days: u32,
}

impl Api {
    /// The days after which an employer requires this root's chats to be erased. `None` if unset or unreadable.
    pub(crate) fn retention_limit_days(&self, root: &Root) -> Option<u32> {
        retention::limit(root, &self.environment).shortest.map(|(days, _)| days)
    }

    pub fn retention_offers(&self) -> Vec<RetentionOffer> {
        let (config, _) = self.config_and_problems();
        let writable = self.sites().into_iter().filter(|site| self.passed_over(site, &config).is_none());
        writable.filter_map(|site| self.retention_offer(&site.root)).collect()
    }

    /// An employer's limit overrides the person's setting, so there is nothing to offer under one.
    fn retention_offer(&self, root: &Root) -> Option<RetentionOffer> {
        let (_, days) = retention::period(root)?;
        let offer = RetentionOffer { root: root.name.clone(), days, proposed_days: LONG_RETENTION_DAYS };
        (days < LONG_ENOUGH_DAYS && self.retention_limit_days(root).is_none()).then_some(offer)
    }
}

impl Editor<'_> {
    pub fn lengthen_retention(&mut self, site: &Site) -> Result<Option<SettingsChange>> {
        let Some(((file, _), offer)) = retention::period(&site.root).zip(self.api.retention_offer(&site.root)) else {
            return Ok(None);
        };
        self.change(&file, "retention".to_owned(), |_, text| {
            retention::with_period(text, offer.proposed_days).map(Some)
        })
    }
}
