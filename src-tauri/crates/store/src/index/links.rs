//! Commit links that were worked out earlier. They hold numbers and hashes, and no text.

use std::collections::{BTreeSet, HashMap};

use recall_core::Result;
use serde::{Deserialize, Serialize};

use super::{ChatKey, Index, IndexWriter};
use crate::columns::damage;

/// One chat's part in one commit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wrote {
    pub chat: i64,
    pub lines: u32,
    /// The positions of the chat's edits that wrote them.
    pub edits: BTreeSet<u32>,
    /// The fingerprints of the lines that were evidence.
    pub evidence: BTreeSet<u64>,
}

#[derive(Debug, Default)]
pub struct KeptLinks {
    /// By sha: the basis that it was worked out from, and the result.
    commits: HashMap<String, (u64, Vec<Wrote>)>,
    /// By chat: how many events it had, and how many lines it had written.
    written: HashMap<ChatKey, (u32, u32)>,
    new_commits: Vec<String>,
    new_written: Vec<ChatKey>,
}

impl KeptLinks {
    pub fn commit(&self, sha: &str, basis: u64) -> Option<Vec<Wrote>> {
        self.commits.get(sha).filter(|(own, _)| *own == basis).map(|(_, wrote)| wrote.clone())
    }

    pub fn set_commit(&mut self, sha: &str, basis: u64, wrote: Vec<Wrote>) {
        self.commits.insert(sha.to_owned(), (basis, wrote));
        self.new_commits.push(sha.to_owned());
    }

    pub fn written(&self, chat: ChatKey, events: u32) -> Option<u32> {
        self.written.get(&chat).filter(|(own, _)| *own == events).map(|&(_, lines)| lines)
    }

    pub fn set_written(&mut self, chat: ChatKey, events: u32, lines: u32) {
        self.written.insert(chat, (events, lines));
        self.new_written.push(chat);
    }

    pub fn has_changed(&self) -> bool {
        !self.new_commits.is_empty() || !self.new_written.is_empty()
    }
}

impl Index {
    pub fn links(&self) -> Result<KeptLinks> {
        let mut links = KeptLinks::default();
        for (sha, packed) in self.rows("SELECT sha, packed FROM links", [], |row| <(String, Vec<u8>)>::try_from(row))? {
            links.commits.insert(sha, postcard::from_bytes(&packed).map_err(damage)?);
        }
        let written = self.rows("SELECT chat, events, lines FROM written", [], |row| {
            Ok((ChatKey(row.get(0)?), (row.get(1)?, row.get(2)?)))
        })?;
        links.written.extend(written);
        Ok(links)
    }
}

impl IndexWriter {
    /// Leaves out whatever concerns a chat that was forgotten while the links were being worked out.
    pub fn keep_links(&self, links: &KeptLinks) -> Result<()> {
        let chats: BTreeSet<i64> = self.rows("SELECT key FROM chats", [], |row| row.get(0))?.into_iter().collect();
        for (sha, kept) in links.new_commits.iter().map(|sha| (sha, &links.commits[sha])) {
            if kept.1.iter().all(|wrote| chats.contains(&wrote.chat)) {
                self.change("INSERT OR REPLACE INTO links VALUES (?1, ?2)", (sha, postcard::to_stdvec(kept)?))?;
            }
        }
        for chat in links.new_written.iter().filter(|chat| chats.contains(&chat.0)) {
            let (events, lines) = links.written[chat];
            self.change("INSERT OR REPLACE INTO written VALUES (?1, ?2, ?3)", (chat.0, events, lines))?;
        }
        self.commit()
    }

    pub fn remove_links(&self) -> Result<()> {
        self.change("DELETE FROM links", [])?;
        self.change("DELETE FROM written", [])?;
        self.commit()
    }
}
