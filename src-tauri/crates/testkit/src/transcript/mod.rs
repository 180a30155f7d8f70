//! Builds Claude Code and Codex transcripts, row by row, as those agents write them.
//!
//! Invariant: each step is on disk when its method returns, and no working file is ever changed.

mod call;
mod claude;
mod codex;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use call::Hunk;
pub(crate) use call::{Call, Change, Outcome, Tool};

use crate::Home;

impl Home {
    /// A Claude Code chat in `folder`, which need not exist. Its file appears with its first step.
    pub fn claude(&self, folder: impl AsRef<Path>) -> Transcript {
        Transcript::new(&claude::Claude, self.path(), &self.join(folder))
    }

    /// A Codex chat in `folder`, which need not exist. Its file appears with its first step.
    pub fn codex(&self, folder: impl AsRef<Path>) -> Transcript {
        Transcript::new(&codex::Codex, self.path(), &self.join(folder))
    }
}

/// The tokens of one model call. `input` excludes the cached ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
}

/// One chat's transcript. Settings such as [`Self::at`] apply to the steps that follow them.
#[derive(Clone)]
pub struct Transcript {
    pub(crate) format: &'static dyn Format,
    pub folder: PathBuf,
    pub(crate) model: String,
    pub(crate) turn: String,
    root: PathBuf,
    /// The agent's id for the top chat, which a subagent shares.
    session: String,
    subagent: Option<String>,
    branch: String,
    started: Timestamp,
    /// The time of the next step, or `None` to follow the real clock.
    clock: Option<Timestamp>,
    usage: Usage,
    spent: Usage,
    random: fastrand::Rng,
    rows: u64,
    last_row: Option<String>,
    thought: Option<String>,
    unwritten: Vec<u8>,
}

/// What differs between the agents.
pub(crate) trait Format: Sync {
    fn agent(&self) -> &'static str;
    fn default_model(&self) -> &'static str;
    fn path(&self, chat: &Transcript) -> PathBuf;
    fn native_id(&self, chat: &Transcript) -> String;
    fn new_call_id(&self, chat: &mut Transcript) -> String;
    fn prompt(&self, chat: &mut Transcript, text: &str);
    fn reply(&self, chat: &mut Transcript, text: &str);
    fn title(&self, chat: &mut Transcript, title: &str);
    fn hook_context(&self, chat: &mut Transcript, event: &str, text: &str);
    fn call(&self, chat: &mut Transcript, call: &Call);
    fn outcome(&self, chat: &mut Transcript, call: &Call, outcome: &Outcome);
    /// Records the start of `child` in both chats, and gives it its id.
    fn spawn(&self, parent: &mut Transcript, child: &mut Transcript, task: &str);
    /// The tool's name and input, as hooks see them.
    fn hook_input(&self, tool: &Tool) -> (&'static str, Value);
    /// The event that follows a call, and its own fields.
    fn hook_result(&self, tool: &Tool, output: &str, exit_code: i32) -> (&'static str, Value);
}

impl Transcript {
    fn new(format: &'static dyn Format, home: &Path, folder: &Path) -> Self {
        let mut chat = Self {
            format,
            folder: folder.to_owned(),
            model: format.default_model().to_owned(),
            turn: String::new(),
            root: home.join(format!(".{}", format.agent())),
            session: String::new(),
            subagent: None,
            branch: "main".to_owned(),
            started: Timestamp::now(),
            clock: None,
            usage: Usage { input: 100, cache_read: 1000, cache_write: 200, output: 20 },
            spent: Usage::default(),
            random: fastrand::Rng::new(),
            rows: 0,
            last_row: None,
            thought: None,
            unwritten: Vec::new(),
        };
        chat.seed(fastrand::u64(..));
        chat
    }

    /// Recall's id for the chat, such as `claude:7d0c…`.
    pub fn id(&self) -> String {
        format!("{}:{}", self.agent(), self.native_id())
    }

    pub fn native_id(&self) -> String {
        self.format.native_id(self)
    }

    pub fn agent(&self) -> &'static str {
        self.format.agent()
    }

    pub fn path(&self) -> PathBuf {
        self.format.path(self)
    }

    /// Makes every id, the chat's own included, a function of `seed`. Call it before the first step.
    pub fn seed(&mut self, seed: u64) -> &mut Self {
        self.random.seed(seed);
        self.session = self.uuid();
        self.turn = self.uuid();
        self
    }

    /// Chooses the agent's id for the chat. Call it before the first step.
    pub fn with_id(&mut self, native: &str) -> &mut Self {
        self.session = native.to_owned();
        self
    }

    /// Keeps the chat under another folder than `~/.claude` or `~/.codex`, as a second account does.
    pub fn in_root(&mut self, root: impl Into<PathBuf>) -> &mut Self {
        self.root = root.into();
        self
    }

    /// Sets the time of the next step, such as `2026-03-01T09:00:00Z`, and the file's. Later steps are a second apart.
    pub fn at(&mut self, time: impl ToString) -> &mut Self {
        let time = time.to_string().parse().unwrap();
        self.clock = Some(time);
        if self.rows == 0 {
            self.started = time;
        }
        self
    }

    pub fn hours_ago(&mut self, hours: i64) -> &mut Self {
        self.at(Timestamp::now() - SignedDuration::from_hours(hours))
    }

    pub fn branch(&mut self, branch: &str) -> &mut Self {
        self.branch = branch.to_owned();
        self
    }

    pub fn model(&mut self, model: &str) -> &mut Self {
        self.model = model.to_owned();
        self
    }

    /// Sets what each model call costs from here on. Every reply and every tool call is one model call.
    pub fn usage(&mut self, usage: Usage) -> &mut Self {
        self.usage = usage;
        self
    }

    /// The tokens of all model calls so far, without those of subagents.
    pub fn spent(&self) -> Usage {
        self.spent
    }

    /// The person types `text`.
    pub fn prompt(&mut self, text: &str) -> &mut Self {
        self.turn = self.uuid();
        self.step(|format, chat| format.prompt(chat, text))
    }

    pub fn reply(&mut self, text: &str) -> &mut Self {
        self.step(|format, chat| format.reply(chat, text))
    }

    pub fn turn(&mut self, prompt: &str, reply: &str) -> &mut Self {
        self.prompt(prompt).reply(reply)
    }

    /// Adds reasoning to the next reply or tool call.
    pub fn think(&mut self, text: &str) -> &mut Self {
        self.thought = Some(text.to_owned());
        self
    }

    pub fn title(&mut self, title: &str) -> &mut Self {
        self.step(|format, chat| format.title(chat, title))
    }

    /// Text that a hook handed to the model at `event`.
    pub fn hook_context(&mut self, event: &str, text: &str) -> &mut Self {
        self.step(|format, chat| format.hook_context(chat, event, text))
    }

    pub fn shell(&mut self, command: &str, output: &str) -> &mut Self {
        self.failed_shell(command, output, 0)
    }

    pub fn failed_shell(&mut self, command: &str, output: &str, exit_code: i32) -> &mut Self {
        self.tool(Tool::Shell(command.to_owned()), output, exit_code)
    }

    /// A `git commit` that made the commit `sha`.
    pub fn commit(&mut self, sha: &str, subject: &str) -> &mut Self {
        let output = format!("[{} {sha:.7}] {subject}\n 1 file changed, 1 insertion(+)\n", self.branch);
        self.shell(&format!("git commit -am {subject:?}"), &output)
    }

    /// `file` is absolute, or relative to the chat's folder.
    pub fn read(&mut self, file: impl AsRef<Path>, contents: &str) -> &mut Self {
        self.tool(Tool::Read(self.folder.join(file)), contents, 0)
    }

    /// An applied edit. Its line numbers are those of the file on disk, if that holds `old` or `new`.
    pub fn edit(&mut self, file: impl AsRef<Path>, old: &str, new: &str) -> &mut Self {
        let before = match fs::read_to_string(self.folder.join(&file)) {
            Ok(text) if text.contains(old) => text,
            Ok(text) if text.contains(new) => text.replacen(new, old, 1),
            _ => format!("{}\n", old.trim_end_matches('\n')),
        };
        self.edit_of(file, &before, old, new)
    }

    /// An applied edit of a file that held `before`.
    pub fn edit_of(&mut self, file: impl AsRef<Path>, before: &str, old: &str, new: &str) -> &mut Self {
        self.tool(Tool::Change(Change::edit(self.folder.join(file), before, old, new)), "", 0)
    }

    /// The creation of a file.
    pub fn write(&mut self, file: impl AsRef<Path>, contents: &str) -> &mut Self {
        self.tool(Tool::Change(Change::write(self.folder.join(file), None, contents)), "", 0)
    }

    /// Starts a subagent on `task`, and gives its transcript.
    pub fn subagent(&mut self, task: &str) -> Self {
        let random = self.random.fork();
        let mut child =
            Self { random, rows: 0, last_row: None, spent: Usage::default(), thought: None, ..self.clone() };
        self.step(|format, parent| format.spawn(parent, &mut child, task));
        child.step(|_, _| ());
        child
    }

    /// Appends bytes as they are, such as a torn or unknown row.
    pub fn raw(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.step(|_, chat| chat.unwritten.extend_from_slice(bytes.as_ref()))
    }

    fn tool(&mut self, tool: Tool, output: &str, exit_code: i32) -> &mut Self {
        let call = self.new_call(tool);
        self.step(|format, chat| {
            format.call(chat, &call);
            format.outcome(chat, &call, &Outcome::Ran { output, exit_code });
        })
    }

    pub(crate) fn new_call(&mut self, tool: Tool) -> Call {
        Call { id: self.format.new_call_id(self), tool }
    }

    /// Lets `add` add rows, and appends them to the file.
    pub(crate) fn step(&mut self, add: impl FnOnce(&dyn Format, &mut Self)) -> &mut Self {
        add(self.format, self);
        if !self.unwritten.is_empty() {
            let file = append(&self.path(), &std::mem::take(&mut self.unwritten));
            if let Some(clock) = self.clock {
                file.set_modified(SystemTime::try_from(clock).unwrap()).unwrap();
            }
        }
        self.clock = self.clock.map(|clock| clock + SignedDuration::from_secs(1));
        self
    }

    fn push(&mut self, row: &Value) {
        serde_json::to_writer(&mut self.unwritten, row).unwrap();
        self.unwritten.push(b'\n');
        self.rows += 1;
    }

    fn spend(&mut self) -> Usage {
        self.spent.input += self.usage.input;
        self.spent.cache_read += self.usage.cache_read;
        self.spent.cache_write += self.usage.cache_write;
        self.spent.output += self.usage.output;
        self.usage
    }

    fn timestamp(&self) -> String {
        format!("{:.3}", self.clock.unwrap_or_else(Timestamp::now))
    }

    fn hex(&mut self, digits: usize) -> String {
        (0..digits).map(|_| self.random.digit(16)).collect()
    }

    fn uuid(&mut self) -> String {
        format!("{}-{}-4{}-8{}-{}", self.hex(8), self.hex(4), self.hex(3), self.hex(3), self.hex(12))
    }

    /// Stands in for a signature or for encrypted reasoning, which do not compress.
    fn noise(&mut self, length: usize) -> String {
        (0..length).map(|_| self.random.alphanumeric()).collect()
    }
}

fn append(path: &Path, bytes: &[u8]) -> File {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut file = File::options().create(true).append(true).open(path).unwrap();
    file.write_all(bytes).unwrap();
    file
}

/// One JSON object with the fields of both.
pub(crate) fn merged(mut first: Value, second: Value) -> Value {
    let (Value::Object(fields), Value::Object(more)) = (&mut first, second) else { panic!("only objects merge") };
    fields.extend(more);
    first
}
