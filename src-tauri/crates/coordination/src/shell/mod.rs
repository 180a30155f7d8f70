//! Reads a shell command line for what it would do to working files.
//!
//! Invariant: no part of the command is run. What cannot be worked out, such as the output of another command,
//! threatens nothing; such a command is judged afterwards, by what it changed.

mod arguments;
mod git;
mod programs;
mod syntax;
#[cfg(test)]
mod tests;
mod words;

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use recall_core::Environment;
use serde::{Deserialize, Serialize};

/// What a command line would do.
#[derive(Debug, Default)]
pub struct Script {
    pub threats: Vec<Threat>,
    pub reach: Reach,
}

/// Where a command may write. It holds none of the command's words but paths, so it is safe to store.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reach {
    /// Where its programs ran.
    pub folders: Vec<PathBuf>,
    /// Files and folders that it may write and names.
    pub named: Vec<PathBuf>,
    pub renames: Vec<(PathBuf, PathBuf)>,
    /// It runs a program that could write anywhere.
    pub writes_anything: bool,
    /// It has git rewrite working files, which are then nobody's.
    pub checks_out: bool,
    /// It moves to a branch that already exists.
    pub switches: bool,
    /// It may bring back lines that were committed or stashed.
    pub gives_back: bool,
}

#[derive(Debug)]
pub struct Threat {
    pub harm: Harm,
    /// Such as `git reset --hard`. It never holds an argument.
    pub verb: &'static str,
    /// The folder that git runs in. Git reaches only that checkout, and other programs any.
    pub git_folder: Option<PathBuf>,
    /// Empty means the whole checkout.
    pub targets: Vec<Target>,
    pub spared: Vec<Target>,
    pub takes: Takes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    Discard,
    Stash,
    Commit,
}

/// Which kinds of change a command affects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Takes {
    pub staged: bool,
    pub unstaged: bool,
    pub untracked: bool,
    /// Untracked files in a folder that has no tracked ones.
    pub untracked_folders: bool,
    pub ignored: bool,
}

/// A file, a folder with all that it holds, or the files in a folder that match a pattern.
#[derive(Debug)]
pub struct Target {
    pub path: PathBuf,
    pattern: Option<GlobMatcher>,
}

impl Script {
    pub fn read(command: &str, folder: &Path, environment: &Environment) -> Self {
        syntax::read(command, folder, environment)
    }

    /// Whether it leaves working files, the index and HEAD alone.
    pub fn only_reads(&self) -> bool {
        self.reach.folders.is_empty()
    }
}

impl Threat {
    pub fn covers(&self, path: &Path) -> bool {
        let any_holds = |targets: &[Target]| targets.iter().any(|target| target.holds(path));
        (self.targets.is_empty() || any_holds(&self.targets)) && !any_holds(&self.spared)
    }
}

impl Takes {
    const NOTHING: Self =
        Self { staged: false, unstaged: false, untracked: false, untracked_folders: false, ignored: false };
    const UNSTAGED: Self = Self { unstaged: true, ..Self::NOTHING };
    const STAGED: Self = Self { staged: true, ..Self::NOTHING };
    const TRACKED: Self = Self { staged: true, unstaged: true, ..Self::NOTHING };
    const EVERYTHING: Self = Self::TRACKED.and_untracked(true, true);

    const fn and_untracked(self, untracked: bool, ignored: bool) -> Self {
        Self { untracked, untracked_folders: untracked, ignored, ..self }
    }
}

impl Target {
    fn whole(path: PathBuf) -> Self {
        Self { path, pattern: None }
    }

    /// As in git's pathspecs, `*` also matches a slash. A pattern that cannot be read matches nothing.
    fn matching(folder: PathBuf, pattern: &str) -> Self {
        match GlobBuilder::new(pattern).build() {
            Ok(glob) => Self { path: folder, pattern: Some(glob.compile_matcher()) },
            Err(_) => Self::whole(folder.join(pattern)),
        }
    }

    fn holds(&self, path: &Path) -> bool {
        let Ok(rest) = path.strip_prefix(&self.path) else { return false };
        self.pattern.as_ref().is_none_or(|pattern| rest.ancestors().any(|part| pattern.is_match(part)))
    }
}
