//! The coding agents that Recall knows, by name. What they store and say is the `agents` crate's business.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Agent {
    Claude,
    Codex,
    Cursor,
    Gemini,
    OpenCode,
    Pi,
    Copilot,
    Hermes,
    WorkBuddy,
    Dsh,
    ChatGpt,
    #[serde(rename = "claude-ai")]
    ClaudeAi,
}

impl Agent {
    /// The agents that run on the person's machine.
    pub const ALL: [Self; 10] = [
        Self::Claude,
        Self::Codex,
        Self::Cursor,
        Self::Gemini,
        Self::OpenCode,
        Self::Pi,
        Self::Copilot,
        Self::Hermes,
        Self::WorkBuddy,
        Self::Dsh,
    ];

    /// The services whose chats come only from an export.
    pub const IMPORTED: [Self; 2] = [Self::ChatGpt, Self::ClaudeAi];

    /// Every agent that a chat can belong to.
    pub fn with_imported() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().chain(Self::IMPORTED)
    }

    /// The name in chat ids, flags, JSON and config.
    pub fn id(self) -> &'static str {
        self.names().0
    }

    /// The name that people know the agent by.
    pub fn title(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Claude => ("claude", "Claude Code"),
            Self::Codex => ("codex", "Codex"),
            Self::Cursor => ("cursor", "Cursor"),
            Self::Gemini => ("gemini", "Gemini CLI"),
            Self::OpenCode => ("opencode", "OpenCode"),
            Self::Pi => ("pi", "Pi"),
            Self::Copilot => ("copilot", "Copilot CLI"),
            Self::Hermes => ("hermes", "Hermes"),
            Self::WorkBuddy => ("workbuddy", "WorkBuddy"),
            Self::Dsh => ("dsh", "DeepSeek Harness"),
            Self::ChatGpt => ("chatgpt", "ChatGPT"),
            Self::ClaudeAi => ("claude-ai", "Claude.ai"),
        }
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.id())
    }
}

impl FromStr for Agent {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let name = name.trim();
        let is_named = |agent: &Self| [agent.id(), agent.title()].iter().any(|own| own.eq_ignore_ascii_case(name));
        Self::with_imported().find(is_named).ok_or_else(|| {
            Error::invalid(format!("no agent is called `{name}`"))
                .hint(format!("use one of {}", Vec::from_iter(Self::with_imported().map(Self::id)).join(", ")))
        })
    }
}

impl TryFrom<String> for Agent {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        name.parse()
    }
}
