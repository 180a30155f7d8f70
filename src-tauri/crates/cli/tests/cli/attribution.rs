//! The attribution benchmark: generated histories in which the author of every line is known, scored against `why`.
//!
//! `cargo test -p recall-cli attribution -- --nocapture` prints the figures.

use std::collections::BTreeMap;
use std::path::PathBuf;

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use recall_testkit::{Home, Ran, Transcript};

use crate::home;

const HISTORIES: u64 = 3;
const ROUNDS: usize = 20;

const WORDS: &[&str] = &[
    "cart", "order", "price", "coupon", "invoice", "stock", "refund", "parcel", "ledger", "account", "basket",
    "voucher",
];
/// Everyone writes these, all the time.
const BOILERPLATE: &[&[&str]] = &[
    &["    if result is None:", "        return None"],
    &["    try:", "        pass", "    except Exception:", "        raise"],
    &["    logger.debug('entering')"],
    &["    session.commit()"],
];

#[derive(Clone)]
struct Line {
    text: String,
    /// The chat's id. The person has none.
    author: Option<String>,
}

struct World {
    home: Home,
    rng: Rng,
    clock: Timestamp,
    main: PathBuf,
    /// The checkout that is being worked in.
    folder: PathBuf,
    files: BTreeMap<String, Vec<Line>>,
    names: usize,
}

impl World {
    fn new(seed: u64) -> Self {
        let home = home();
        let main = home.repo("shop", &[]).path().to_owned();
        let clock = "2026-06-01T09:00:00Z".parse().unwrap();
        let rng = Rng::with_seed(seed);
        let mut world = Self { home, rng, clock, folder: main.clone(), main, files: BTreeMap::new(), names: 0 };
        (0..3).for_each(|_| world.create(None));
        world.commit();
        world
    }

    fn round(&mut self) {
        match self.rng.usize(0..10) {
            0 | 1 => self.on_a_branch(&["merge", "--squash"]),
            2 | 3 => self.on_a_branch(&["rebase"]),
            4 => {
                self.format();
                self.commit();
            }
            _ => self.work_and_commit(),
        }
    }

    /// One to three authors take turns, and one commit takes it all.
    fn work_and_commit(&mut self) {
        for _ in 0..self.rng.usize(1..=3) {
            let mut chat = match self.rng.usize(0..3) {
                0 => None,
                1 => Some(self.home.claude(&self.folder)),
                _ => Some(self.home.codex(&self.folder)),
            };
            if let Some(chat) = &mut chat {
                chat.at(self.tick()).prompt("Carry on with the shop");
            }
            for _ in 0..self.rng.usize(1..=3) {
                match self.rng.usize(0..10) {
                    0 => self.create(chat.as_mut()),
                    1 => self.move_a_function(chat.as_mut()),
                    2..=5 => self.change_a_line(chat.as_mut()),
                    _ => self.add_a_function(chat.as_mut()),
                }
            }
        }
        match self.rng.usize(0..8) {
            0 => self.format(),
            1 => self.rename(),
            _ => {}
        }
        self.commit();
    }

    /// Work in a worktree that is removed afterwards, while main moves on.
    fn on_a_branch(&mut self, landing: &[&str]) {
        let branch = self.name();
        let tree = self.home.join(&branch);
        self.git(&["worktree", "add", "--quiet", tree.to_str().unwrap()]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", "Meanwhile"]);
        self.folder = tree.clone();
        (0..2).for_each(|_| self.work_and_commit());
        if landing == ["rebase"] {
            self.git(&["rebase", "--quiet", "main"]);
        }
        self.folder = self.main.clone();
        self.git(&[if landing == ["rebase"] { &["merge", "--ff-only"] } else { landing }, &[&branch]].concat());
        self.commit();
        self.git(&["worktree", "remove", tree.to_str().unwrap()]);
        self.git(&["branch", "-D", &branch]);
    }

    fn create(&mut self, chat: Option<&mut Transcript>) {
        let (file, texts) = (format!("{}.py", self.name()), self.function());
        let author =
            chat.map(|chat| chat.at(self.tick()).write(self.folder.join(&file), &(texts.join("\n") + "\n")).id());
        self.files.insert(file, texts.into_iter().map(|text| Line { text, author: author.clone() }).collect());
    }

    fn add_a_function(&mut self, chat: Option<&mut Transcript>) {
        let (file, texts) = (self.some_file(), self.function());
        let at = self.rng.choice(self.function_starts(&file)).unwrap();
        let lines = texts.into_iter().map(|text| Line { text, author: chat.as_ref().map(|chat| chat.id()) }).collect();
        self.splice(chat, &file, at..at, lines);
    }

    fn change_a_line(&mut self, chat: Option<&mut Transcript>) {
        let file = self.some_file();
        let is_statement =
            |at: &usize| self.files[&file][*at].text.contains(" = ") && self.files[&file][*at].text.ends_with(')');
        let statements: Vec<usize> = (0..self.files[&file].len()).filter(is_statement).collect();
        if let Some(at) = self.rng.choice(statements) {
            let line = Line { text: self.statement(), author: chat.as_ref().map(|chat| chat.id()) };
            self.splice(chat, &file, at..at + 1, vec![line]);
        }
    }

    /// Whoever moves a function does not become its author.
    fn move_a_function(&mut self, mut chat: Option<&mut Transcript>) {
        let file = self.some_file();
        if let [.., before, last, end] = self.function_starts(&file)[..] {
            let lines = self.files[&file][last..end].to_vec();
            self.splice(chat.as_deref_mut(), &file, last..end, Vec::new());
            self.splice(chat, &file, before..before, lines);
        }
    }

    fn splice(&mut self, chat: Option<&mut Transcript>, file: &str, range: std::ops::Range<usize>, lines: Vec<Line>) {
        if let Some(chat) = chat {
            chat.at(self.tick()).edit_of(
                self.folder.join(file),
                &text(&self.files[file]),
                &text(&self.files[file][range.clone()]),
                &text(&lines),
            );
        }
        self.files.get_mut(file).unwrap().splice(range, lines);
    }

    /// Changes quotes and wraps long calls, in every file.
    fn format(&mut self) {
        let wrapped = |Line { text, author }: Line| {
            let text = text.replace('\'', "\"");
            let texts = match text.strip_suffix(')').and_then(|call| call.split_once('(')).filter(|_| text.len() > 52) {
                Some((callee, arguments)) => {
                    let arguments = arguments.split(", ").map(|argument| format!("        {argument},"));
                    [format!("{callee}(")].into_iter().chain(arguments).chain(["    )".to_owned()]).collect()
                }
                None => vec![text],
            };
            texts.into_iter().map(move |text| Line { text, author: author.clone() })
        };
        self.files.values_mut().for_each(|lines| *lines = lines.drain(..).flat_map(wrapped).collect());
    }

    fn rename(&mut self) {
        let (old, new) = (self.some_file(), format!("{}.py", self.name()));
        std::fs::remove_file(self.folder.join(&old)).ok();
        let lines = self.files.remove(&old).unwrap();
        self.files.insert(new, lines);
    }

    fn function(&mut self) -> Vec<String> {
        let mut lines = vec![format!("def {}(session):", self.name())];
        for _ in 0..self.rng.usize(2..6) {
            lines.push(self.statement());
            if self.rng.f32() < 0.3 {
                lines.extend(self.rng.choice(BOILERPLATE).unwrap().iter().map(|line| line.to_string()));
            }
        }
        lines.extend(["    return result", ""].map(str::to_owned));
        lines
    }

    fn statement(&mut self) -> String {
        let [target, verb, noun, argument, label] = [(); 5].map(|()| *self.rng.choice(WORDS).unwrap());
        format!("    {target} = {verb}_{noun}({argument}, '{label}', limit={})", self.rng.usize(1..100))
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("{}_{}", self.rng.choice(WORDS).unwrap(), self.names)
    }

    fn some_file(&mut self) -> String {
        self.files.keys().nth(self.rng.usize(0..self.files.len())).unwrap().clone()
    }

    /// Where each function starts, and where the file ends.
    fn function_starts(&self, file: &str) -> Vec<usize> {
        let lines = &self.files[file];
        (0..lines.len()).filter(|&at| lines[at].text.starts_with("def ")).chain([lines.len()]).collect()
    }

    fn tick(&mut self) -> Timestamp {
        self.clock += SignedDuration::from_mins(5);
        self.clock
    }

    fn commit(&mut self) {
        for (file, lines) in &self.files {
            std::fs::write(self.folder.join(file), text(lines)).unwrap();
        }
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", "Work"]);
    }

    fn git(&mut self, arguments: &[&str]) {
        let date = format!("@{} +0000", self.tick().as_second());
        let mut git = self.home.command("git");
        Ran::of(
            git.current_dir(&self.folder)
                .args(arguments)
                .env("GIT_AUTHOR_DATE", &date)
                .env("GIT_COMMITTER_DATE", &date),
            b"",
        )
        .ok();
    }

    /// The chat that `why` names for each line of a file.
    fn named(&self, file: &str) -> BTreeMap<usize, String> {
        let why = self.home.recall(&["why", "--json", self.main.join(file).to_str().unwrap()]).json();
        let chats = why["commits"].as_array().unwrap().iter().flat_map(|commit| commit["chats"].as_array().unwrap());
        let lines = |chat: &serde_json::Value| {
            let ranges: Vec<(usize, usize)> = serde_json::from_value(chat["ranges"].clone()).unwrap();
            let id = chat["chat_id"].as_str().unwrap().to_owned();
            ranges.into_iter().flat_map(|(first, last)| first..=last).map(move |line| (line, id.clone()))
        };
        chats.flat_map(lines).collect()
    }
}

fn text(lines: &[Line]) -> String {
    lines.iter().flat_map(|line| [&line.text, "\n"]).collect()
}

#[test]
fn attribution_is_precise_and_nearly_complete() {
    let (mut right, mut named, mut by_chats, mut all) = (0, 0, 0, 0);
    for seed in 0..HISTORIES {
        let mut world = World::new(seed);
        (0..ROUNDS).for_each(|_| world.round());
        for (file, lines) in &world.files {
            let answers = world.named(file);
            for (number, line) in (1..).zip(lines).filter(|(_, line)| !line.text.is_empty()) {
                let answer = answers.get(&number);
                all += 1;
                named += u32::from(answer.is_some());
                by_chats += u32::from(line.author.is_some());
                right += u32::from(answer.is_some() && answer == line.author.as_ref());
                if answer != line.author.as_ref() {
                    println!("history {seed}, {file}:{number} `{}` is by {:?}, not {answer:?}", line.text, line.author);
                }
            }
        }
    }
    let (precision, recall) = (f64::from(right) / f64::from(named), f64::from(right) / f64::from(by_chats));
    println!("{all} lines, {by_chats} by chats: precision {precision:.3}, recall {recall:.3}");
    assert!(precision >= 0.98 && recall >= 0.95);
}
