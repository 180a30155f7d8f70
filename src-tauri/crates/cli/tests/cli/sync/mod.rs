//! `recall sync`. Most of it is tested on a shared folder, and [`bucket`] has a real S3 server.

mod bucket;
mod chats;
mod forgetting;
mod notes;
mod refusals;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use recall_testkit::{Home, Ran};
use serde_json::Value;

use crate::home;

/// A shared folder, and its key.
struct Store {
    owner: Home,
    key: String,
}

impl Store {
    /// A store, and a machine that has joined it under each name.
    fn with<const N: usize>(names: [&str; N]) -> (Self, [Home; N]) {
        let owner = home();
        owner.recall(&["sync", "setup", "shared", "--key", "file"]).ok();
        let store = Self { key: owner.recall(&["sync", "key"]).ok().trim().to_owned(), owner };
        let machines = names.map(|name| {
            let machine = home();
            store.join(&machine, name, store.key.as_bytes()).ok();
            machine
        });
        (store, machines)
    }

    fn path(&self) -> PathBuf {
        self.owner.join("shared")
    }

    fn join(&self, machine: &Home, name: &str, key: &[u8]) -> Ran {
        let arguments = ["sync", "join", "--name", name, "--key", "file"];
        Ran::of(machine.recall_command(&arguments).arg(self.path()), key)
    }

    /// Oldest first, for each machine.
    fn pieces(&self) -> Vec<PathBuf> {
        files(&self.path().join("chats")).into_keys().collect()
    }

    /// An object's text, read as the docs describe it.
    fn decrypt(&self, object: &[u8]) -> String {
        thread_local!(static IDENTITY: std::cell::OnceCell<age::scrypt::Identity> = const { std::cell::OnceCell::new() });
        let packed = IDENTITY.with(|identity| {
            age::decrypt(identity.get_or_init(|| age::scrypt::Identity::new(self.key.clone().into())), object)
        });
        String::from_utf8(zstd::decode_all(packed.unwrap().as_slice()).unwrap()).unwrap()
    }

    /// Whether someone with the key would find `word`.
    fn holds(&self, word: &str) -> bool {
        let mut objects = files(&self.path()).into_iter().filter(|(path, _)| !path.ends_with("recall-sync.json"));
        objects.any(|(_, object)| self.decrypt(&object).contains(word))
    }
}

#[track_caller]
fn sync(machine: &Home) -> Value {
    machine.recall(&["sync", "--json"]).json()
}

#[track_caller]
fn sync_in_turn(machines: &[&Home]) {
    for machine in machines {
        sync(machine);
    }
}

/// Each chat's title, with the other machine that it began on.
fn chats(machine: &Home) -> Vec<String> {
    let listed = machine.recall(&["recent", "--json", "--limit", "10000"]).json();
    let line = |chat: &Value| match (chat["title"].as_str().unwrap(), chat["machine"].as_str()) {
        (title, Some(machine)) => format!("{title} on {machine}"),
        (title, None) => title.to_owned(),
    };
    let mut lines: Vec<_> = listed.as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

fn said(machine: &Home, chat: &str) -> Vec<String> {
    let view = machine.recall(&["show", chat, "--json"]).json();
    view["messages"].as_array().unwrap().iter().map(|message| message["text"].as_str().unwrap().to_owned()).collect()
}

fn cost(machine: &Home) -> Value {
    machine.recall(&["cost", "--json"]).json()["total"].take()
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match fs::read(&path) {
        Ok(bytes) => BTreeMap::from([(path, bytes)]),
        Err(_) => files(&path),
    };
    paths.flat_map(read).collect()
}

fn has_bytes(folder: &Path, word: &str) -> bool {
    files(folder).values().any(|bytes| String::from_utf8_lossy(bytes).contains(word))
}

fn copy_folder(from: &Path, to: &Path) {
    for (path, bytes) in files(from) {
        let target = to.join(path.strip_prefix(from).unwrap());
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::write(&target, bytes).unwrap();
        fs::set_permissions(target, path.metadata().unwrap().permissions()).unwrap();
    }
}
