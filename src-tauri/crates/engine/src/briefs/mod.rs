//! What agents are handed of the memory: unasked through their hooks, or on request.
//!
//! Invariant: making a brief only reads. It catches up on nothing, and calls no model and no network.

mod eval;
mod hook;
mod mutes;
mod past;
mod reader;
mod receipts;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use recall_coordination::Checkout;
use recall_core::{Agent, ChatId, Config, Error, Result};
pub use recall_memory::brief::Brief;
use recall_memory::brief::Cue;

pub use self::eval::*;
use self::reader::Reader;
pub use self::receipts::*;
use crate::Api;
use crate::disk::without_links;

/// A moment to try out. Nothing is recorded.
#[derive(Clone, Copy, Debug)]
pub enum Rehearsal<'a> {
    Start,
    Prompt(&'a str),
    Read(&'a Path),
    /// What a failed command printed.
    Failure(&'a str),
}

impl Api {
    /// What a chat of `agent` in `folder` would be handed.
    pub fn rehearse(&self, moment: Rehearsal<'_>, folder: &Path, agent: Agent, now: Timestamp) -> Result<Brief> {
        let folder = self.existing(folder)?;
        if !folder.is_dir() {
            return Err(
                Error::invalid(format!("{} is not a folder", folder.display())).hint("name the project's folder")
            );
        }
        let files;
        let cue = match moment {
            Rehearsal::Start => Cue::Start,
            Rehearsal::Prompt(prompt) => Cue::Prompt(prompt),
            Rehearsal::Failure(output) => Cue::Failure { output, is_certain: true },
            Rehearsal::Read(file) => {
                files = [self.existing(&self.in_folder(&folder, file))?];
                Cue::Read(&files)
            }
        };
        if !matches!(cue, Cue::Start) {
            self.catch_up()?;
        }
        let (config, chat) = (self.config()?, self.chats_calling_from_shell().pop());
        Reader::new(self, &config, &folder, now).for_chat(chat, Some(agent)).brief(cue)
    }

    /// The start block of the project at `path`, with what is known about `task` and, if `path` is a file, about that.
    pub fn project_memory(
        &self,
        path: &Path,
        task: Option<&str>,
        caller: Option<&ChatId>,
        now: Timestamp,
    ) -> Result<Brief> {
        let path = self.existing(path)?;
        let folder = path.parent().filter(|_| !path.is_dir()).unwrap_or(&path);
        // These switches are about what arrives unasked.
        let mut config = self.config()?;
        (config.briefs.start, config.briefs.jit) = (true, true);
        self.catch_up()?;
        let reader = Reader::new(self, &config, folder, now).for_chat(caller.cloned(), caller.map(ChatId::agent));
        let mut brief = reader.brief(Cue::Start)?;
        if path.is_file() {
            brief.extend(reader.brief(Cue::Read(std::slice::from_ref(&path)))?);
        }
        if let Some(task) = task {
            brief.extend(reader.brief(Cue::Prompt(task))?);
            brief.extend(reader.brief(Cue::Exploration(task))?);
        }
        Ok(brief)
    }

    /// The context that a folder is in. A worktree elsewhere belongs to that of its repository.
    pub(crate) fn context_of<'config>(&self, config: &'config Config, folder: &Path) -> Option<&'config str> {
        if config.contexts.is_empty() {
            return None;
        }
        let of = |folder: &Path| {
            let is_around = |own: &PathBuf| folder.starts_with(without_links(&self.environment.expand(own)));
            let linked = || config.contexts.iter().find(|(_, folders)| folders.iter().any(is_around));
            config.context_of(folder, &self.environment).or_else(|| linked().map(|(name, _)| name.as_str()))
        };
        of(folder).or_else(|| of(Checkout::around(folder)?.repo()))
    }

    /// A relative path is looked for in the working folder first, as a shell's completion gives it.
    fn in_folder(&self, folder: &Path, file: &Path) -> PathBuf {
        Some(self.environment.expand(file)).filter(|path| path.exists()).unwrap_or_else(|| folder.join(file))
    }

    fn existing(&self, path: &Path) -> Result<PathBuf> {
        dunce::canonicalize(self.environment.expand(path)).map_err(|error| {
            Error::not_found(format!("cannot find {}", path.display())).cause(error).hint("give a path on this machine")
        })
    }
}
