//! Which `recall` goes into an entry, and whether the one in an entry is this one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use recall_agents::install::{Entry, Found};
use recall_core::{Context, Environment, Error, Places, Result};
use recall_history::disk::{command_name, on_path};
use recall_search::embeddings::Builtin;

use super::location;

/// Where installers link the command. An app started from the desktop may have none of them on its `PATH`.
const USUAL_FOLDERS: [&str; 4] = ["~/.local/bin", "/opt/homebrew/bin", "/usr/local/bin", "/usr/bin"];

pub(crate) struct Program<'a> {
    pub path: PathBuf,
    /// The command that belongs with this process.
    command: PathBuf,
    /// Where `command` is copied to, if its own place cannot be relied on.
    copy: Option<PathBuf>,
    environment: &'a Environment,
    /// The paths by which this Recall went into entries before.
    former: BTreeSet<PathBuf>,
}

/// How an entry stands in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Missing,
    /// It is ours, but a hook is lost or it is an earlier release's.
    Outdated,
    Current,
    /// It runs another `recall`, or is not Recall's at all.
    Other(Option<PathBuf>),
}

impl<'a> Program<'a> {
    /// The command that belongs with this process, by a path that an upgrade or a move will not change if there is one.
    pub fn find(environment: &'a Environment, places: &Places, former: &BTreeSet<PathBuf>) -> Result<Self> {
        let running = std::env::current_exe().context("cannot tell where recall is installed")?;
        let command = location::command_of(&running);
        // macOS names the link by which a program was started.
        let real = dunce::canonicalize(&command).ok();
        let copy = real.as_ref().filter(|real| location::is_in_bundle(real, environment));
        let copy = copy.map(|_| places.command().join(command_name()));
        let usual = USUAL_FOLDERS.iter().map(|folder| environment.expand(folder).join(command_name()));
        let mut installed = on_path(environment).chain(usual).map(lasting);
        let path = match real {
            Some(_) if copy.is_some() => copy.clone(),
            Some(real) => installed.find(|path| is_same_file(path, &real)).or_else(|| Some(lasting(command.clone()))),
            None => installed.find(|path| path.is_file()),
        };
        let path = path.filter(|path| path.to_str().is_some()).ok_or_else(|| {
            Error::failed("cannot find a `recall` command for agents to run")
                .hint("install it beside the app or on your PATH, in a folder whose name is valid Unicode")
        })?;
        Ok(Self { path, command, copy, environment, former: former.clone() })
    }

    /// Brings the copy up to date, if there is to be one. Call it before anything is pointed at [`Self::path`].
    pub fn provide(&self) -> Result<()> {
        let Some(copy) = &self.copy else { return Ok(()) };
        location::keep_copy(&self.command, copy)?;
        let embedder = Builtin::program_beside(&dunce::canonicalize(&self.command)?);
        if embedder.is_file() { location::keep_copy(&embedder, &Builtin::program_beside(copy)) } else { Ok(()) }
    }

    /// Whether `entry` runs this Recall by a path that is gone, or will be after the next upgrade or move.
    pub fn has_left(&self, entry: &Entry, text: &str) -> bool {
        let is_old = |found: &Found| matches!(found, Found::Runs(program) if self.has_moved_from(program));
        entry.find(text, &self.path).is_ok_and(|found| found.iter().any(is_old))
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
            Found::Runs(program) if self.is_this(&program) && !self.has_moved_from(&program) => Some(program),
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
        let is_in_bundle = self.copy.is_some() && is_same_file(program, &self.command);
        let has_version = location::without_version(program).is_some_and(|path| is_same_file(&path, &self.path));
        program != self.path && (is_in_bundle || has_version || (self.was_ours(program) && !program.exists()))
    }

    fn is_this(&self, written: &Path) -> bool {
        let in_home = ["$HOME", "${HOME}"].iter().find_map(|home| written.strip_prefix(home).ok());
        let resolved = match in_home {
            Some(rest) => Some(self.environment.home.join(rest)),
            None if written.components().count() == 1 => on_path(self.environment).next(),
            None => Some(self.environment.expand(written)),
        };
        resolved.is_some_and(|resolved| resolved == self.path || is_same_file(&resolved, &self.path))
    }
}

/// `path`, or a way to the same file that names no version.
fn lasting(path: PathBuf) -> PathBuf {
    location::without_version(&path).filter(|other| is_same_file(other, &path)).unwrap_or(path)
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
