//! Runs git.
//!
//! Invariant: reading a repository takes no lock, fetches nothing and runs no program that its config names.

use std::cell::OnceCell;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use bstr::ByteSlice;
use recall_core::{Context, Environment, Error, Result, child};

const HARMLESS_SETTINGS: [(&str, &str); 6] = [
    ("core.fsmonitor", "false"),
    ("core.hooksPath", "/dev/null"),
    ("core.quotePath", "false"),
    ("protocol.allow", "never"),
    ("log.showSignature", "false"),
    ("color.ui", "false"),
];

/// These would send git to another repository than the folder's, as they do inside one of git's own hooks.
const REDIRECTIONS: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

/// Git in one folder. The paths of a command that reads are literal, never patterns.
pub struct Git<'a> {
    folder: PathBuf,
    environment: &'a Environment,
    filters: OnceCell<Vec<String>>,
}

/// How a file differs from HEAD.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Dirty {
    pub name: String,
    pub staged: bool,
    pub unstaged: bool,
    pub untracked: bool,
}

impl<'a> Git<'a> {
    pub fn new(folder: &Path, environment: &'a Environment) -> Self {
        Self { folder: folder.to_owned(), environment, filters: OnceCell::new() }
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
        if !matches!(subcommand, "config" | "cat-file" | "rev-parse" | "merge-base" | "symbolic-ref" | "ls-tree") {
            // Comparing a working file with the index would run its filter.
            settings.extend(
                self.filters().iter().map(|key| (key.clone(), if key.ends_with(".required") { "false" } else { "" })),
            );
        }
        let mut command = self.plain();
        command.args(["--no-pager", "--no-optional-locks", "--literal-pathspecs", subcommand]);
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

    /// The files under `paths` that differ from HEAD, ignored ones aside. Git is stopped after `patience`.
    pub(crate) fn dirty(&self, paths: &[&str], patience: Duration) -> Result<Vec<Dirty>> {
        let status =
            ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all", "--"];
        let mut command = self.reader(&[&status, paths].concat());
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (sender, receiver) = mpsc::channel();
        let stdout = child.stdout.take();
        std::thread::spawn(move || {
            let mut output = Vec::new();
            stdout.and_then(|mut stdout| stdout.read_to_end(&mut output).ok()).and_then(|_| sender.send(output).ok())
        });
        let output = receiver.recv_timeout(patience);
        if output.is_err() {
            child.kill()?;
        }
        let succeeded = child.wait()?.success();
        let output =
            output.ok().filter(|_| succeeded).ok_or_else(|| Error::failed("git status failed or took too long"))?;
        let entry = |entry: &[u8]| match entry {
            [index, file, b' ', name @ ..] => Some(Dirty {
                name: name.to_str_lossy().into_owned(),
                staged: !b" ?".contains(index),
                unstaged: !b" ?".contains(file),
                untracked: *index == b'?',
            }),
            _ => None,
        };
        Ok(output.split_str("\0").filter_map(entry).collect())
    }

    fn filters(&self) -> &[String] {
        self.filters.get_or_init(|| {
            let keys = self.read(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."]).unwrap_or_default();
            keys.split_str("\0").filter(|key| !key.is_empty()).map(|key| key.to_str_lossy().into_owned()).collect()
        })
    }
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
