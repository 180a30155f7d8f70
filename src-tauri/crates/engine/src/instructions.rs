//! A repository's instruction files: who reads them, and sharing their rules.
//!
//! Invariant: only `AGENTS.md` and `CLAUDE.md` of that repository are written, and only as the person was shown.

use std::fs::File;
use std::path::{Path, PathBuf};

use recall_agents::instructions::{self, InstructionFile, Rewrite};
use recall_coordination::git::Git;
use recall_coordination::views::Diff;
use recall_core::{Agent, Context, Error, Result};
use recall_history::Request;
use serde::Serialize;

use crate::connections::settings_file;

#[derive(Debug, Serialize)]
pub struct Instructions {
    /// The top of the repository, or the folder itself if it is in none.
    pub folder: PathBuf,
    pub files: Vec<InstructionRow>,
}

#[derive(Debug, Serialize)]
pub struct InstructionRow {
    pub path: String,
    pub always_on: bool,
    /// Git ignores it, or it is one person's by its name or its place. It is never copied.
    pub personal: bool,
    pub read_by: Vec<Agent>,
    pub missed_by: Vec<Agent>,
}

/// A change that sharing the rules would make.
#[derive(Serialize)]
pub struct InstructionChange {
    pub path: PathBuf,
    pub diff: String,
    #[serde(skip)]
    rewrite: Rewrite,
}

/// The instruction files of the repository that holds `folder`.
pub fn list(request: &Request, folder: &Path) -> Result<Instructions> {
    let (folder, files) = survey(request, folder)?;
    let row = |InstructionFile { name, always_on, personal, read_by, missed_by, .. }| InstructionRow {
        path: name,
        always_on,
        personal,
        read_by,
        missed_by,
    };
    Ok(Instructions { folder, files: files.into_iter().map(row).collect() })
}

/// What it takes to give the always-on rules to every agent that reads `AGENTS.md`. It writes nothing.
pub fn plan_sharing(request: &Request, folder: &Path) -> Result<Vec<InstructionChange>> {
    let (top, files) = survey(request, folder)?;
    let read = |name: &str| settings_file::read(&top.join(name)).with_context(|| format!("cannot read {name}"));
    let change = |rewrite: Rewrite| {
        let (name, path) = (rewrite.name, settings_file::target(&top.join(rewrite.name)));
        let is_ours = |file: &InstructionFile| file.target == path && !file.personal;
        // Through a link, the file could be anywhere, or be one that another repository shares.
        if top.join(name).is_symlink() && !files.iter().any(is_ours) {
            return Err(Error::refused(format!("{name} is a link to a file that the repository does not hold"))
                .hint("nothing was changed; replace the link with a file, then run this again"));
        }
        settings_file::ensure_writable(&path).with_context(|| format!("cannot change {name}"))?;
        let lines = Diff::of(rewrite.before.as_deref().unwrap_or_default(), &rewrite.after);
        let diff = lines.under(rewrite.before.as_ref().map_or("/dev/null", |_| name), name);
        Ok(InstructionChange { path, diff, rewrite })
    };
    instructions::share(&files, read)?.into_iter().map(change).collect()
}

pub fn share(changes: &[InstructionChange]) -> Result<()> {
    for InstructionChange { path, rewrite: Rewrite { name, before, after }, .. } in changes {
        let write = || {
            if before.is_none() {
                // A file that is made this way gets the usual permissions, which replacing it keeps.
                File::create_new(path)?;
            }
            match settings_file::replace(path, Some(before.as_deref().unwrap_or_default()), Some(after))? {
                true => Ok(()),
                false => Err(Error::refused("it changed after the diff was made").hint("run this again")),
            }
        };
        write().with_context(|| format!("cannot change {name}"))?;
    }
    Ok(())
}

fn survey(request: &Request, folder: &Path) -> Result<(PathBuf, Vec<InstructionFile>)> {
    let folder = dunce::canonicalize(request.environment().expand(folder))
        .ok()
        .filter(|path| path.is_dir())
        .ok_or_else(|| {
            Error::not_found(format!("{} is not a folder", folder.display()))
                .hint("name a repository's folder, or run this in one")
        })?;
    let repository = folder.ancestors().find(|above| above.join(".git").exists());
    let top = repository.unwrap_or(&folder);
    let git = Git::new(top, request.environment());
    let is_ignored = |path: &Path| {
        if repository.is_none() {
            return Ok(false);
        }
        let name = path.strip_prefix(top).unwrap_or(path).to_string_lossy();
        let listed = git.read(&["ls-files", "--cached", "--others", "--exclude-standard", "--", &name]);
        Ok(listed.context("cannot ask git whether it is ignored")?.is_empty())
    };
    Ok((top.to_owned(), instructions::survey(top, &is_ignored)?))
}
