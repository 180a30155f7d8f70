//! Looks into Recall's own files, for the tests of what is stored.

use std::fs;
use std::path::PathBuf;

use recall_testkit::Home;
use rusqlite::Connection;
use rusqlite::types::Value;

pub fn data(home: &Home, name: &str) -> PathBuf {
    home.join(".agents/recall").join(name)
}

pub fn database(home: &Home, name: &str) -> Connection {
    Connection::open(data(home, name)).unwrap()
}

pub fn delete_index(home: &Home) {
    for file in ["index.db", "index.db-wal", "index.db-shm"] {
        fs::remove_file(data(home, file)).ok();
    }
    fs::remove_dir_all(data(home, "search")).unwrap();
}

/// The prompts and replies of a chat.
#[track_caller]
pub fn said(home: &Home, chat: &str) -> Vec<String> {
    let chat = home.recall(&["show", chat, "--json"]).json();
    chat["messages"].as_array().unwrap().iter().map(|message| message["text"].as_str().unwrap().to_owned()).collect()
}

pub fn listed(home: &Home, filters: &[&str]) -> Vec<String> {
    let chats = home.recall(&[&["recent", "--json"], filters].concat()).json();
    chats.as_array().unwrap().iter().map(|chat| chat["chat_id"].as_str().unwrap().to_owned()).collect()
}

/// Whether any of Recall's files holds `word`, in free pages, logs and compressed frames too.
pub fn is_stored(home: &Home, word: &str) -> bool {
    let folders = [data(home, ""), data(home, "search")];
    let files = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().path());
    let mut views: Vec<Vec<u8>> = files.filter_map(|file| fs::read(file).ok()).collect();
    for (name, sql) in [
        ("archive.db", "SELECT records FROM chunks"),
        ("index.db", "SELECT packed FROM events UNION ALL SELECT packed FROM decoders"),
    ] {
        let connection = database(home, name);
        let mut query = connection.prepare(sql).unwrap();
        let values = query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap);
        views.extend(values.filter_map(|value| if let Value::Blob(blob) = value { Some(blob) } else { None }));
    }
    let holds_word = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains(word);
    views.iter().any(|bytes| holds_word(bytes) || frames(bytes).any(|frame| holds_word(&frame)))
}

fn frames(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let starts = (0..bytes.len()).filter(|at| bytes[*at..].starts_with(&[0x28, 0xb5, 0x2f, 0xfd]));
    starts.map(|start| {
        let mut frame = Vec::new();
        zstd::stream::copy_decode(&bytes[start..], &mut frame).ok();
        frame
    })
}
