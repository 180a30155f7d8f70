//! The `[coordination]` table: what Recall does in each situation between two chats.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    Ask,
    Worktree,
    Tell,
    Off,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Coordination {
    pub same_copy: Rule,
    pub apart: Rule,
    pub conflict: Rule,
    pub overlap: Rule,
    pub shell: Rule,
}

impl Default for Coordination {
    fn default() -> Self {
        Self { same_copy: Rule::Ask, apart: Rule::Tell, conflict: Rule::Tell, overlap: Rule::Off, shell: Rule::Ask }
    }
}
