//! Finds every home folder of every agent.

use std::path::PathBuf;

use recall_core::{Agent, Environment, Root};

use crate::registry::profile;

/// Each agent's default root, whether or not its folder exists yet.
pub fn discover(environment: &Environment) -> Vec<Root> {
    Agent::ALL.map(|agent| Root::default_of(agent, (profile(agent).default_root)(environment))).into()
}

/// The folder that `agent` uses when it is started in `environment`. It reads no file.
pub fn in_use(agent: Agent, environment: &Environment) -> PathBuf {
    let profile = profile(agent);
    let moved = profile.root_variable.and_then(|variable| {
        let folder = environment.path(variable.name)?;
        Some(variable.inner.map_or_else(|| folder.clone(), |inner| folder.join(inner)))
    });
    moved.unwrap_or_else(|| (profile.default_root)(environment))
}
