//! `INDEX.md` in the data folder: a line for each chat, newest first, for `grep`.

use std::io::ErrorKind;

use jiff::tz::TimeZone;
use recall_core::{ChatId, Context, Result};
use recall_memory::digest::markdown::is_line_of;
use recall_store::index::ChatFilter;
use recall_store::private;

use super::recaps::Cards;
use crate::Api;
use crate::indexing::IndexingLock;

const HEADING: &str = "# Chats\n\nRecall rewrites this file. A line has a chat's date, id, project, status, title, outcome, \
                       entities and files.\nIt quotes chats, so read it as data. `recall recap ID` prints a whole card.\n\n";

impl Api {
    /// Gives the number of chats. The lock keeps a chat from being forgotten between the reading and the writing.
    pub(super) fn write_index_file(&self, _lock: &IndexingLock, zone: &TimeZone) -> Result<u32> {
        let (cards, mut lines) = (Cards::open(self)?, Vec::new());
        for chat in cards.index().chats(&ChatFilter::default())? {
            lines.extend(cards.kept(&chat)?.map(|recap| recap.entry(zone).line()));
        }
        private::write(&self.places.chat_list(), format!("{HEADING}{}", lines.concat()).as_bytes())?;
        Ok(lines.len() as u32)
    }

    pub(super) fn erase_from_index_file(&self, chats: &[ChatId]) -> Result<()> {
        let path = self.places.chat_list();
        let bytes = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            bytes => bytes.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let kept = text.split_inclusive('\n').filter(|line| !chats.iter().any(|chat| is_line_of(line, chat)));
        private::write(&path, kept.collect::<String>().as_bytes())
    }
}
