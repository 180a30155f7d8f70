//! A program under measurement, with a home of its own.
//!
//! Invariant: subjects with the same seed get the same chats, and share no file.

use std::cell::Cell;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use recall_testkit::Home;

use crate::history::{Author, History, Language};
use crate::process::{Timed, timed};

pub struct Subject {
    pub home: Home,
    pub history: History,
    pub app: Option<PathBuf>,
    language: Language,
    runs: u32,
    indexed: Cell<bool>,
}

impl Subject {
    pub fn new(program: PathBuf, app: Option<PathBuf>, chats: u32, seed: u64, runs: u32) -> Result<Self> {
        let (home, language) = (Home::new(program), Language::new(seed));
        let history = History::write(&home, &language, chats, seed)?;
        Ok(Self { home, history, app, language, runs, indexed: Cell::new(false) })
    }

    /// A writer of further chats. Each row has its own, so that its chats do not depend on which rows ran before.
    pub fn author(&self, row: &str) -> Author<'_> {
        Author::new(&self.language, row.bytes().fold(0, |seed, byte| u64::rotate_left(seed, 7) ^ u64::from(byte)))
    }

    pub fn run(&self, arguments: &[&str]) -> Result<Timed> {
        timed(&mut self.home.recall_command(arguments), b"").with_context(|| format!("`recall {}`", arguments[0]))
    }

    pub fn index(&self) -> Result<Duration> {
        self.indexed.set(true);
        Ok(self.run(&["index"])?.time)
    }

    /// The time of `index`, and its peak memory in bytes.
    pub fn index_with_memory(&self) -> Result<(Duration, u64)> {
        self.indexed.set(true);
        let report = tempfile::NamedTempFile::new()?;
        let mut command = self.home.command("time");
        command.args(["--format=%M", "--output"]).arg(report.path()).arg(self.home.program()).arg("index");
        let time = timed(&mut command, b"").context("`recall index` under GNU time")?.time;
        Ok((time, std::fs::read_to_string(report.path())?.trim().parse::<u64>()? * 1024))
    }

    pub fn ensure_indexed(&self) -> Result<()> {
        if !self.indexed.get() {
            self.index()?;
        }
        Ok(())
    }

    pub fn search(&self, query: &str) -> Result<Timed> {
        self.run(&["search", "--json", "--limit", "10", "--", query])
    }

    /// The time of a search that must find `chat`.
    pub fn find(&self, query: &str, chat: &str) -> Result<Duration> {
        let found = self.search(query)?;
        ensure!(found.stdout.contains(chat), "a search for `{query:.60}` misses {chat}");
        Ok(found.time)
    }

    /// The median of the timed runs, after one to warm up.
    pub fn median(&self, mut run: impl FnMut() -> Result<Duration>) -> Result<Duration> {
        run()?;
        let mut times = (0..self.runs).map(|_| run()).collect::<Result<Vec<_>>>()?;
        times.sort();
        Ok(times[times.len() / 2])
    }
}
