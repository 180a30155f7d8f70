//! The list of agents. Each has a folder whose `profile.rs` describes it, and one line here.

use std::path::PathBuf;

use recall_core::{Agent, Environment};

use crate::hook::Wire;
use crate::install::Connector;
use crate::roots::Siblings;
use crate::transcript::format::Format;

pub(crate) fn profile(agent: Agent) -> &'static Profile {
    match agent {
        Agent::Claude => &crate::claude::profile::PROFILE,
        Agent::Codex => &crate::codex::profile::PROFILE,
        Agent::Cursor => &crate::cursor::profile::PROFILE,
        Agent::Gemini => &crate::gemini::profile::PROFILE,
        Agent::OpenCode => &crate::opencode::profile::PROFILE,
        Agent::Pi => &crate::pi::profile::PROFILE,
        Agent::Copilot => &crate::copilot::profile::PROFILE,
        Agent::Hermes => &crate::hermes::profile::PROFILE,
        Agent::WorkBuddy => &crate::workbuddy::profile::PROFILE,
        Agent::Dsh => &crate::dsh::profile::PROFILE,
        Agent::ChatGpt | Agent::ClaudeAi => &crate::exports::profile::PROFILE,
    }
}

pub(crate) struct Profile {
    /// The root that the agent uses when nothing tells it otherwise.
    pub default_root: fn(&Environment) -> PathBuf,
    pub root_variable: Option<RootVariable>,
    pub siblings: Option<Siblings>,
    /// The command that resumes a chat, with `{id}` for its native id. Empty if the agent has none.
    pub resume: &'static [&'static str],
    /// The command that opens a new chat, before its first prompt. Empty if the agent takes none.
    pub start: &'static [&'static str],
    /// The variable that tells a shell command which chat runs it.
    pub chat_variable: Option<&'static str>,
    pub format: &'static Format,
    pub wire: Wire,
    pub connector: Connector,
}

/// The variable that moves an agent to another root.
#[derive(Clone, Copy)]
pub(crate) struct RootVariable {
    pub name: &'static str,
    /// The root's name inside the folder that the variable holds, when it does not hold the root itself.
    pub inner: Option<&'static str>,
}

impl RootVariable {
    pub const fn named(name: &'static str) -> Option<Self> {
        Some(Self { name, inner: None })
    }
}
