//! A root is one home folder of one agent. A person with two accounts has two roots for it.

use std::path::PathBuf;

use crate::Agent;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    /// Stable across runs: the agent's id for its default folder, and a name such as `claude-work` for another.
    pub name: String,
    pub agent: Agent,
    pub path: PathBuf,
}

impl Root {
    /// The folder that `agent` uses when nothing tells it otherwise.
    pub fn default_of(agent: Agent, path: impl Into<PathBuf>) -> Self {
        Self { name: agent.id().to_owned(), agent, path: path.into() }
    }

    pub fn is_default(&self) -> bool {
        self.name == self.agent.id()
    }
}
