//! Runs git.
//!
//! libgit2 only reads objects and merges. It is slow at blame, and its status is wrong about sparse checkouts and partial
//! clones.
//!
//! Invariant: reading a repository takes no lock, fetches nothing and runs no program that its config names.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bstr::ByteSlice;
use recall_core::{Context, Environment, Error, Result, child};
use recall_store::contents::State;

const HARMLESS_SETTINGS: [(&str, &str); 6] = [
    ("core.fsmonitor", "false"),
    ("core.hooksPath", "/dev/null"),
    ("core.quotePath", "false"),
    ("protocol.allow", "never"),
    ("log.showSignature", "false"),
    ("color.ui", "false"),
];

/// These would send git to another repository than the folder's, as they do inside one of git's own hooks.
pub(crate) const REDIRECTIONS: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

const WITHOUT_WORKING_FILES: &str = "cat-file check-attr commit-tree config diff-tree for-each-ref hash-object ls-tree \
                                     merge-base rev-list rev-parse symbolic-ref";

/// Git in one folder. The paths of a command that reads are literal, never patterns.
pub struct Git<'a> {
    folder: PathBuf,
    environment: &'a Environment,
    filters: OnceCell<Vec<String>>,
    merge_drivers: OnceCell<Vec<String>>,
}

/// How a path differs from HEAD. It is a folder only if that is ignored or is another repository.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Dirty {
    pub staged: bool,
    pub unstaged: bool,
    pub untracked: bool,
    pub ignored: bool,
    /// What the index has, if that is neither HEAD's version nor the working file.
    pub only_staged: Option<Blob>,
}

/// What `git status` says of a checkout, by absolute path.
pub(crate) type Status = HashMap<PathBuf, Dirty>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Blob {
    pub id: String,
    pub mode: u32,
}

impl Blob {
    /// From the mode and the id as git prints them. `None` for no file, and for a submodule.
    pub fn parse(mode: &[u8], id: &[u8]) -> Option<Self> {
        let mode = file_mode(i32::from_str_radix(mode.to_str().ok()?, 8).ok()?)?;
        Some(Self { id: id.to_str_lossy().into_owned(), mode })
    }
}

/// The mode that a file has when git checks it out.
pub(crate) fn file_mode(mode: i32) -> Option<u32> {
    match mode {
        0o120_000 => Some(State::LINK),
        0o100_755 => Some(0o755),
        0o100_644 | 0o100_664 => Some(State::PLAIN),
        _ => None,
    }
}

impl<'a> Git<'a> {
    pub fn new(folder: &Path, environment: &'a Environment) -> Self {
        Self { folder: folder.to_owned(), environment, filters: OnceCell::new(), merge_drivers: OnceCell::new() }
    }

    /// The output of a command that only reads. It is an error if git fails.
    pub fn read(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        run(&mut self.reader(arguments), b"")
    }

    /// [`Self::read`] as text, without the final line break.
    pub fn read_line(&self, arguments: &[&str]) -> Result<String> {
        Ok(self.read(arguments)?.trim_end().to_str_lossy().into_owned())
    }

    /// A command that only reads, for a caller that streams its input or output. The subcommand comes first.
    pub(crate) fn reader(&self, arguments: &[&str]) -> Command {
        let (subcommand, rest) = arguments.split_first().map_or(("", arguments), |(first, rest)| (*first, rest));
        let mut settings = HARMLESS_SETTINGS.map(|(key, value)| (key.to_owned(), value)).to_vec();
        if !WITHOUT_WORKING_FILES.split(' ').any(|name| name == subcommand) {
            // Comparing a working file with the index would run its filter.
            settings.extend(
                self.filters().iter().map(|key| (key.clone(), if key.ends_with(".required") { "false" } else { "" })),
            );
        }
        if subcommand == "merge-tree" {
            let drivers = self.merge_drivers.get_or_init(|| self.keys(r"^merge\..*\.driver$"));
            settings.extend(drivers.iter().map(|key| (key.clone(), "git merge-file --quiet %A %O %B")));
        }
        let mut command = self.plain();
        let paths = if rest.iter().any(|word| word.starts_with(":(exclude,attr:")) {
            "--no-literal-pathspecs"
        } else {
            "--literal-pathspecs"
        };
        command.args(["--no-pager", "--no-optional-locks", paths, subcommand]);
        match subcommand {
            "diff" | "diff-tree" | "diff-index" | "log" | "show" => command.args(["--no-ext-diff", "--no-textconv"]),
            "blame" => command.arg("--no-textconv"),
            _ => &mut command,
        };
        command.args(rest).envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", ""), ("GIT_TERMINAL_PROMPT", "0")]);
        command.env("GIT_CONFIG_COUNT", settings.len().to_string()).env_remove("GIT_CONFIG_PARAMETERS");
        for (number, (key, value)) in settings.iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{number}"), key).env(format!("GIT_CONFIG_VALUE_{number}"), value);
        }
        command
    }

    /// Git as the person has set it up, hooks and signing included. Only for a write that they asked for.
    pub(crate) fn plain(&self) -> Command {
        let mut command = child::command("git");
        command
            .current_dir(&self.folder)
            .env_clear()
            .envs(&self.environment.variables)
            .env("HOME", &self.environment.home);
        for name in REDIRECTIONS {
            command.env_remove(name);
        }
        command
    }

    /// Everything that differs from HEAD or is ignored. The folder must be the checkout's root.
    pub(crate) fn status(&self) -> Result<Status> {
        self.status_of(&[])
    }

    /// [`Self::status`] of these files and folders, or of all if there are none.
    pub(crate) fn status_of(&self, paths: &[PathBuf]) -> Result<Status> {
        let options =
            "status --porcelain=v2 -z --untracked-files=all --ignored=matching --no-renames --ignore-submodules=all --";
        let output = run(self.reader(&options.split(' ').collect::<Vec<_>>()).args(paths), b"")?;
        let entry = |entry: &[u8]| {
            let count = match entry.first()? {
                b'1' => 9,
                b'u' => 11,
                _ => 2,
            };
            let fields: Vec<_> = entry.splitn_str(count, " ").collect();
            let dirty = match fields[..] {
                [b"?", _] => Dirty { untracked: true, ..Dirty::default() },
                [b"!", _] => Dirty { ignored: true, ..Dirty::default() },
                [b"1", &[index, file], _, _, mode, _, _, id, _] => {
                    let (staged, unstaged) = (index != b'.', file != b'.');
                    let only_staged = Blob::parse(mode, id).filter(|_| staged && unstaged);
                    Dirty { staged, unstaged, only_staged, ..Dirty::default() }
                }
                [b"u", ..] => Dirty { staged: true, unstaged: true, ..Dirty::default() },
                _ => return None,
            };
            Some((self.path(fields.last()?), dirty))
        };
        let mut status = Status::new();
        for (path, dirty) in output.split_str("\0").filter_map(entry) {
            // A file whose removal is staged can be there again, untracked.
            let staged = dirty.staged || status.get(&path).is_some_and(|known| known.staged);
            status.insert(path, Dirty { staged, ..dirty });
        }
        Ok(status)
    }

    /// The files whose changes git has been told to overlook.
    pub(crate) fn overlooked_files(&self) -> Result<Vec<PathBuf>> {
        let entries = self.read(&["ls-files", "-v", "-z"])?;
        let names = entries.split_str("\0").filter(|entry| matches!(entry, [b'S' | b'a'..=b'z', b' ', ..]));
        Ok(names.map(|entry| self.path(&entry[2..])).filter(|path| path.exists()).collect())
    }

    /// The tracked files that pass through a filter, apart from those of Git LFS.
    pub(crate) fn filtered_files(&self) -> Result<Vec<PathBuf>> {
        if self.filters().iter().all(|key| key.starts_with("filter.lfs.")) {
            return Ok(Vec::new());
        }
        let names = self.read(&["ls-files", "-z", "--", ":(exclude,attr:!filter)", ":(exclude,attr:filter=lfs)"])?;
        Ok(names.split_str("\0").filter(|name| !name.is_empty()).map(|name| self.path(name)).collect())
    }

    /// The contents of these objects, in order. One that is missing is `None`.
    pub(crate) fn objects(&self, ids: &[&str]) -> Result<Vec<Option<Vec<u8>>>> {
        let input: String = ids.iter().flat_map(|id| [id, "\n"]).collect();
        let output = if ids.is_empty() {
            Vec::new()
        } else {
            run(&mut self.reader(&["cat-file", "--batch"]), input.as_bytes())?
        };
        let mut rest = &output[..];
        let mut next = || {
            let (header, after) = rest.split_once_str("\n")?;
            rest = after;
            let (content, after) =
                after.split_at_checked(header.rsplit_once_str(" ")?.1.to_str().ok()?.parse().ok()?)?;
            rest = after.get(1..)?;
            Some(content.to_vec())
        };
        Ok(ids.iter().map(|_| next()).collect())
    }

    /// The path of a name that git printed.
    pub(crate) fn path(&self, name: &[u8]) -> PathBuf {
        self.folder.join(name.to_path_lossy()).components().collect()
    }

    fn filters(&self) -> &[String] {
        self.filters.get_or_init(|| self.keys(r"^filter\."))
    }

    /// The keys in git's config that match `pattern`.
    fn keys(&self, pattern: &str) -> Vec<String> {
        let keys = self.read(&["config", "-z", "--name-only", "--get-regexp", pattern]).unwrap_or_default();
        keys.split_str("\0").filter(|key| !key.is_empty()).map(|key| key.to_str_lossy().into_owned()).collect()
    }
}

/// An argument with a name in it, which need not be text.
pub(crate) fn argument(bytes: &[u8]) -> std::ffi::OsString {
    bytes.to_os_str_lossy().into_owned()
}

/// Runs git with `input`, and gives its output or else what it complained of.
pub(crate) fn run(command: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.context("cannot run git").hint("install git and put it on the PATH")?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        if let Some(mut stdin) = stdin.filter(|_| !input.is_empty()) {
            // If git stops reading, its exit status says why.
            scope.spawn(move || stdin.write_all(input).ok());
        }
        child.wait_with_output()
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = if output.stderr.trim().is_empty() { output.stdout } else { output.stderr };
    Err(Error::failed("git failed").cause(said.trim().to_str_lossy()))
}
