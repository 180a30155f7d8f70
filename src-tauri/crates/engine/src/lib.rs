//! [`Api`] is the one entry for the app, the CLI and the MCP server.
//!
//! Each module adds the methods of one concept, which return view types. `--json`, MCP and the UI all use those types.

mod background;
pub mod briefs;
pub mod bundles;
pub mod chats;
pub mod connections;
pub mod coordination;
pub mod cost;
pub mod digests;
mod disk;
pub mod embed;
pub mod indexing;
pub mod instructions;
pub mod links;
pub mod log;
pub mod memory;
mod power;
pub mod privacy;
pub mod projects;
pub mod resume;
pub mod search;
mod settings;
pub mod sync;
mod threads;

use std::sync::Arc;

use recall_core::{Context, Environment, Error, Places, Result};

pub use self::background::{Engine, EngineRole, Topic};

/// Cheap to make and to clone: it opens nothing until a method needs it.
#[derive(Clone)]
pub struct Api {
    environment: Arc<Environment>,
    places: Arc<Places>,
}

impl Api {
    pub fn new(environment: Environment) -> Self {
        Self { places: Arc::new(Places::new(&environment)), environment: Arc::new(environment) }
    }

    /// The only place that asks for the real home folder and environment.
    pub fn for_this_process() -> Result<Self> {
        let home =
            std::env::home_dir().ok_or_else(|| Error::failed("cannot find your home folder").hint("set HOME"))?;
        let home = std::path::absolute(home).context("cannot find your home folder")?;
        // The working folder may have been deleted under an agent that is still running.
        let folder = std::env::current_dir().unwrap_or_else(|_| home.clone());
        Ok(Self::new(Environment { home, folder, variables: std::env::vars_os().collect() }))
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    pub fn places(&self) -> &Places {
        &self.places
    }
}
