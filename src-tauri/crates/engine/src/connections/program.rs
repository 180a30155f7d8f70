//! Which `recall` goes into an entry, and whether the one in an entry is this one.

use std::collections::BTreeSet;
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use recall_agents::install::{Entry, Found};
use recall_core::{Context, Environment, Error, Result};

/// Where installers link the command. An app started from the desktop may have none of them on its `PATH`.
const USUAL_FOLDERS: [&str; 4] = ["~/.local/bin", "/opt/homebrew/bin", "/usr/local/bin", "/usr/bin"];

pub(super) struct Program<'a> {
    pub path: PathBuf,
    environment: &'a Environment,
    /// The paths by which this Recall went into entries before.
    former: BTreeSet<PathBuf>,
}

/// How an entry stands in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Missing,
    /// It is ours, but a hook is lost or it is an earlier release's.
    Outdated,
    Current,
    /// It runs another `recall`, or is not Recall's at all.
    Other(Option<PathBuf>),
}

impl<'a> Program<'a> {
    /// The command that belongs with this process, by a path that an upgrade will not change if there is one.
    pub fn find(environment: &'a Environment, former: &BTreeSet<PathBuf>) -> Result<Self> {
        let running = std::env::current_exe().context("cannot tell where recall is installed")?;
        let is_app = running.file_stem().is_some_and(|name| name == "recall-app");
        let command = if is_app { running.with_file_name(command_name()) } else { running };
        // An AppImage is mounted under a new name at each start.
        let lasts = command.is_file() && environment.path("APPDIR").is_none_or(|mount| !command.starts_with(mount));
        let usual = USUAL_FOLDERS.iter().map(|folder| environment.expand(folder).join(command_name()));
        let mut installed = on_path(environment).chain(usual);
        let path = if lasts {
            installed.find(|path| is_same_file(path, &command)).or(Some(command))
        } else {
            installed.find(|path| path.is_file())
        };
        let path = path.filter(|path| path.to_str().is_some()).ok_or_else(|| {
            Error::failed("cannot find a `recall` command for agents to run")
                .hint("install it beside the app or on your PATH, in a folder whose name is valid Unicode")
        })?;
        Ok(Self { path, environment, former: former.clone() })
    }

    pub fn standing(&self, entry: &Entry, text: &str) -> Result<Standing> {
        let found = entry.find(text, &self.path)?;
        let other = found.iter().find_map(|found| match found {
            Found::Runs(program) if !self.is_this(program) && !self.has_moved_from(program) => {
                Some(Some(program.clone()))
            }
            Found::Strange => Some(None),
            _ => None,
        });
        Ok(match other {
            Some(program) => Standing::Other(program),
            None if found.is_empty() => Standing::Missing,
            None if self.add(entry, text)? == text => Standing::Current,
            None => Standing::Outdated,
        })
    }

    /// Adds `entry`. If it already reaches this program by another path, that path stays, and with it Codex's trust.
    pub fn add(&self, entry: &Entry, text: &str) -> Result<String> {
        let spelled = entry.find(text, &self.path)?.into_iter().find_map(|found| match found {
            Found::Runs(program) if self.is_this(&program) => Some(program),
            _ => None,
        });
        if let Some(program) = spelled {
            let kept = entry.add(text, &program)?;
            // `~/bin/recall` works as the person wrote it, and would not in our quotes.
            if kept == text || program.is_absolute() {
                return Ok(kept);
            }
        }
        entry.add(text, &self.path)
    }

    pub fn was_ours(&self, program: &Path) -> bool {
        self.former.contains(program)
    }

    fn has_moved_from(&self, program: &Path) -> bool {
        self.was_ours(program) && !program.exists()
    }

    fn is_this(&self, written: &Path) -> bool {
        let in_home = ["$HOME", "${HOME}"].iter().find_map(|home| written.strip_prefix(home).ok());
        let resolved = match in_home {
            Some(rest) => Some(self.environment.home.join(rest)),
            None if written.components().count() == 1 => on_path(self.environment).next(),
            None => Some(self.environment.expand(written)),
        };
        resolved.is_some_and(|resolved| is_same_file(&resolved, &self.path))
    }
}

/// Every `recall` on the `PATH`, in order.
pub(super) fn on_path(environment: &Environment) -> impl Iterator<Item = PathBuf> {
    let variable = environment.variable("PATH").or_else(|| environment.variable("Path"));
    let folders = std::env::split_paths(variable.unwrap_or_default()).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(command_name())).filter(|path| path.is_file())
}

fn command_name() -> String {
    format!("recall{EXE_SUFFIX}")
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
