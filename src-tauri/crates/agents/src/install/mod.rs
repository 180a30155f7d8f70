//! What Recall puts into each agent's files, as functions from a file's text to its new text.
//!
//! Invariant: only our own entries change. They are recognised by what they run, so adding twice changes nothing, and
//! text that cannot be parsed is an error and never counts as empty.

mod command;
mod hook_list;
pub(crate) mod json;
mod own_file;
mod site;
pub(crate) mod yaml;

use std::path::{Path, PathBuf};

use recall_core::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

pub(crate) use self::command::{Platform, Shell, hook_program, is_recall, recall_call};
pub(crate) use self::hook_list::{HookList, Layout};
pub(crate) use self::own_file::OwnFile;
pub(crate) use self::site::{Connector, read_json};
pub use self::site::{Review, Site};

/// One of the ways in which an agent reaches Recall.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "ConnectionPart")]
pub enum Part {
    Mcp,
    Hook,
    Skill,
    /// Hermes's memory provider. It replaces the person's, so it is installed only when asked for.
    Memory,
    /// Claude Code's status line. It is installed only when asked for, and never in place of the person's own.
    StatusLine,
}

impl Part {
    /// The parts that make a root connected.
    pub const USUAL: [Self; 3] = [Self::Mcp, Self::Hook, Self::Skill];

    pub fn title(self) -> &'static str {
        match self {
            Self::Mcp => "MCP server",
            Self::Hook => "hooks",
            Self::Skill => "skill",
            Self::Memory => "memory provider",
            Self::StatusLine => "status line",
        }
    }
}

/// What a file holds in the place of one of our entries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    /// An entry that runs this `recall` program, spelled as in the file.
    Runs(PathBuf),
    /// An entry of ours that names no program.
    Ours,
    /// Something under our name that Recall did not write.
    Strange,
}

/// Something of ours in one file. A missing file is the empty text.
pub struct Entry {
    pub part: Part,
    pub file: PathBuf,
    shape: Box<dyn Shape>,
}

/// Each method gets text with no byte order mark and, unless the file mixes them, no carriage returns. `program` is
/// the `recall` that is asking, which is recognised whatever its name.
pub(crate) trait Shape {
    fn find(&self, text: &str, program: &Path) -> Result<Vec<Found>>;

    fn add(&self, text: &str, program: &Path) -> Result<String>;

    fn remove(&self, text: &str, program: &Path) -> Result<String>;

    /// The agent's events at which this entry runs Recall.
    fn events(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// Whether the entry is the whole file, which then goes when the entry does.
    fn is_whole_file(&self) -> bool {
        false
    }
}

impl Entry {
    pub(crate) fn new(part: Part, file: PathBuf, shape: impl Shape + 'static) -> Self {
        Self { part, file, shape: Box::new(shape) }
    }

    pub(crate) fn skill(folder: &Path) -> Self {
        Self::new(Part::Skill, folder.join("skills").join("recall").join("SKILL.md"), OwnFile::SKILL)
    }

    /// The usual `mcpServers` entry of a JSON file.
    pub(crate) fn mcp_server(file: PathBuf) -> Self {
        Self::new(Part::Mcp, file, json::Server { table: "mcpServers", value: stdio_server })
    }

    pub fn find(&self, text: &str, program: &Path) -> Result<Vec<Found>> {
        self.shape.find(&Saved::of(text).plain, program)
    }

    /// Adds the entry, or brings it up to date and points it at `program`.
    pub fn add(&self, text: &str, program: &Path) -> Result<String> {
        Saved::of(text).edit(|plain| self.shape.add(plain, program))
    }

    pub fn remove(&self, text: &str, program: &Path) -> Result<String> {
        Saved::of(text).edit(|plain| self.shape.remove(plain, program))
    }

    pub fn events(&self) -> Vec<&'static str> {
        self.shape.events()
    }

    pub fn is_whole_file(&self) -> bool {
        self.shape.is_whole_file()
    }
}

pub(crate) fn stdio_server(program: &Path) -> Value {
    serde_json::json!({ "command": program.to_string_lossy(), "args": ["serve"] })
}

/// Who an MCP entry belongs to, going by its `command`: a program, or a list that starts with one.
pub(crate) fn server_owner(server: &Value, ours: &Path) -> Found {
    let command = &server["command"];
    match command.as_str().or_else(|| command[0].as_str()).map(Path::new) {
        Some(program) if is_recall(program, ours) => Found::Runs(program.to_owned()),
        _ => Found::Strange,
    }
}

/// A file's text apart from the marks that its editor left, which go back on after a change.
pub(crate) struct Saved<'a> {
    mark: &'a str,
    has_crlf: bool,
    pub plain: String,
}

impl<'a> Saved<'a> {
    pub fn of(text: &'a str) -> Self {
        let (mark, rest) = text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
        let has_crlf = rest.contains('\n') && rest.matches("\r\n").count() == rest.matches('\n').count();
        Self { mark, has_crlf, plain: if has_crlf { rest.replace("\r\n", "\n") } else { rest.to_owned() } }
    }

    pub fn edit(&self, change: impl FnOnce(&str) -> Result<String>) -> Result<String> {
        let changed = change(&self.plain)?;
        Ok(self.mark.to_owned() + &if self.has_crlf { changed.replace('\n', "\r\n") } else { changed })
    }
}

#[cfg(test)]
mod tests;
