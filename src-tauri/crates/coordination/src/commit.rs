//! Commits given versions of some files through `git commit`, so that the person's hooks and signing apply, and keeps
//! git's index in step.
//!
//! Invariant: no working file is written, and whatever else was staged stays staged.

use itertools::Itertools;
use recall_core::{Context, Environment, Error, Result};

use crate::checkout::Checkout;
use crate::git::{self, Git};
use crate::lines::Text;
use crate::merge::{OnConflict, merge, overlay};

/// While one of these exists, the next commit concludes that operation.
const UNFINISHED: [&str; 5] = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

pub(crate) struct NewVersion {
    pub name: String,
    /// Absent to delete the file.
    pub content: Option<Vec<u8>>,
    /// For a file that HEAD does not have.
    pub is_executable: bool,
}

/// Gives the new commit's id.
pub(crate) fn commit(
    checkout: &Checkout,
    versions: &[NewVersion],
    message: &str,
    environment: &Environment,
) -> Result<String> {
    if UNFINISHED.iter().filter_map(|name| checkout.git_file(name)).any(|file| file.exists()) {
        return Err(Error::refused("nothing was committed")
            .cause("a merge, rebase or cherry-pick is under way")
            .hint("finish or abort it first"));
    }
    // The commit does not need git's index, but would leave it staging the reverse.
    if let Some(lock) = checkout.git_file("index.lock").filter(|lock| lock.exists()) {
        return Err(Error::refused("nothing was committed")
            .cause("another git command has locked the index")
            .hint(format!("try again when it has finished, or remove {} if it crashed", lock.display())));
    }
    let git = checkout.git(environment);
    let parent = checkout.commit_id("HEAD", environment);
    let scratch = tempfile::tempdir()?;
    let with_own_index = |arguments: &[&str], input: &[u8]| {
        git::run(git.plain().env("GIT_INDEX_FILE", scratch.path().join("index")).args(arguments), input)
    };

    let entries =
        versions.iter().map(|version| Entry::of(&git, parent.as_deref(), version)).collect::<Result<Vec<_>>>()?;
    // The clean filter may be what encrypts the file, so no text of the working file may get past it.
    let listing: Result<String> = entries
        .iter()
        .zip(versions)
        .map(|(entry, version)| {
            entry.listing(&git, version.content.as_deref(), entry.is_new || entry.has_filter(&git)?)
        })
        .collect();
    let make = || {
        with_own_index(&["read-tree", parent.as_deref().unwrap_or("--empty")], b"")?;
        with_own_index(&["update-index", "-z", "--index-info"], listing?.as_bytes())?;
        with_own_index(&["commit", "--quiet", "--file", "-"], message.as_bytes())
    };
    make().context("nothing was committed")?;

    let names = versions.iter().filter_map(|version| shlex::try_quote(&version.name).ok()).join(" ");
    restage(checkout, parent.as_deref(), &entries, environment)
        .context("the commit was made, but git's index still has the files as they were")
        .hint(&format!("run `git reset -- {names}` in {} to bring it up to date", checkout.root.display()))?;
    git.read_line(&["rev-parse", "HEAD"])
}

/// Adds what was committed to what is staged. Otherwise the index would seem to undo the commit.
fn restage(checkout: &Checkout, parent: Option<&str>, entries: &[Entry<'_>], environment: &Environment) -> Result<()> {
    let git = checkout.git(environment);
    let mut listing = String::new();
    for entry in entries {
        let before = parent.map(|parent| checkout.version(parent, entry.name, environment)).unwrap_or_default();
        let staged = staged_version(&git, entry.name);
        let joined = overlay(&before, &staged, &checkout.version("HEAD", entry.name, environment));
        if joined.as_deref() != staged.bytes() {
            listing += &entry.listing(&git, joined.as_deref(), false)?;
        }
    }
    git::run(git.plain().args(["update-index", "-z", "--index-info"]), listing.as_bytes()).map(drop)
}

/// Takes the lines that left a working file, which was `before`, out of the index too. Otherwise the next commit would
/// bring them back. A staged version that differs on those very lines stays.
pub(crate) fn unstage(checkout: &Checkout, before: &Text, after: &NewVersion, environment: &Environment) -> Result<()> {
    let git = checkout.git(environment);
    let (staged, head) = (staged_version(&git, &after.name), checkout.version("HEAD", &after.name, environment));
    let rest = merge(before, &staged, &Text::new(after.content.clone()), OnConflict::Fail);
    let Some(rest) = rest.filter(|rest| staged.hashes != head.hashes && rest.hashes != staged.hashes) else {
        return Ok(());
    };
    let entry = Entry::of(&git, checkout.commit_id("HEAD", environment).as_deref(), after)?;
    let listing = if rest.hashes == head.hashes {
        entry.listing(&git, head.bytes(), false)?
    } else {
        entry.listing(&git, rest.bytes(), true)?
    };
    git::run(git.plain().args(["update-index", "-z", "--index-info"]), listing.as_bytes()).map(drop)
}

pub(crate) fn staged_version(git: &Git<'_>, name: &str) -> Text {
    Text::new(git.read(&["cat-file", "blob", &format!(":0:{name}")]).ok())
}

struct Entry<'a> {
    name: &'a str,
    mode: String,
    is_new: bool,
}

impl<'a> Entry<'a> {
    fn of(git: &Git<'_>, parent: Option<&str>, version: &'a NewVersion) -> Result<Self> {
        let committed = parent.map(|parent| git.read_line(&["ls-tree", parent, "--", &version.name])).transpose()?;
        let mode = committed.as_deref().and_then(|entry| entry.get(..6));
        let new_mode = if version.is_executable { "100755" } else { "100644" };
        Ok(Self { name: &version.name, mode: mode.unwrap_or(new_mode).to_owned(), is_new: mode.is_none() })
    }

    fn has_filter(&self, git: &Git<'_>) -> Result<bool> {
        let answer = git::run(git.plain().args(["check-attr", "-z", "filter", "--", self.name]), b"")?;
        Ok(!answer.ends_with(b"\0unspecified\0"))
    }

    /// Stores `content` and gives the line for `update-index`. Text from a working file passes git's filters first.
    fn listing(&self, git: &Git<'_>, content: Option<&[u8]>, filters: bool) -> Result<String> {
        let path = if filters { format!("--path={}", self.name) } else { "--no-filters".to_owned() };
        let id = git::run(git.plain().args(["hash-object", "-w", "--stdin", &path]), content.unwrap_or_default())?;
        let mode = if content.is_some() { &self.mode } else { "0" };
        Ok(format!("{mode} {}\t{}\0", String::from_utf8_lossy(id.trim_ascii_end()), self.name))
    }
}
