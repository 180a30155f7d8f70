//! Files as they really are: growing, rewritten, damaged, compressed or no files at all.

use std::fs;

use recall_agents::transcript::{limits, tail};
use recall_core::{Agent, ChatId};
use rstest::rstest;
use serde_json::json;

use crate::archive::{Archive, Chat};
use crate::claude::{FILE, prompt};

fn line(text: &str) -> String {
    format!("{}\n", prompt(text))
}

fn around(damage: &[u8]) -> Archive {
    let archive = Archive::new(Agent::Claude);
    archive.write(FILE, [line("before").as_bytes(), damage, b"\n", line("after").as_bytes()].concat());
    archive
}

#[rstest]
#[case::torn(br#"{"type":"user","mess"#.to_vec(), 1, 0)]
#[case::no_object(b"[1]".to_vec(), 1, 0)]
#[case::zeros(vec![0; 4096], 1, 0)]
#[case::blank(b" \r".to_vec(), 0, 0)]
#[case::too_deep(format!(r#"{{"a":{}{}}}"#, "[".repeat(10_000), "]".repeat(10_000)).into_bytes(), 1, 1)]
#[case::too_long(vec![b'x'; limits::LINE_BYTES + 1], 1, 1)]
fn a_bad_line_costs_only_itself(#[case] damage: Vec<u8>, #[case] skipped: u32, #[case] warnings: usize) {
    let mut archive = around(&damage);
    let reading = archive.catch_up();
    assert_eq!((reading.skipped, reading.warnings.len()), (skipped, warnings));
    assert!(reading.warnings.iter().all(|warning| warning.contains("chat.jsonl")));
    assert_eq!(archive.chat("chat").typed(), ["before", "after"]);
}

#[rstest]
fn a_bad_character_costs_only_itself(
    #[values(&b"\xff\xe2\x82"[..], &br"\ud83d"[..], &br"\udc00\n"[..], &br"\u0000"[..], &b"\0\t"[..], &br"\q"[..])]
    character: &[u8],
) {
    let damaged = line("one SPOT two");
    let (head, rest) = damaged.trim_end().rsplit_once("SPOT").unwrap();
    let chat = around(&[head.as_bytes(), character, rest.as_bytes()].concat()).chat("chat");
    let [_, damaged, _] = chat.typed()[..] else { panic!("{chat:?}") };
    assert!(damaged.starts_with("one ") && damaged.ends_with(" two"));
}

#[rstest]
fn a_byte_order_mark_and_crlf_change_nothing(#[values("claude", "codex", "gemini", "pi", "copilot")] name: &str) {
    let (mut clean, mut saved) = (Archive::recorded(name), Archive::recorded(name));
    for source in saved.sources() {
        if let Ok(text) = fs::read_to_string(&source.path) {
            saved.write(&source.path, format!("\u{feff}{}", text.replace('\n', "\r\n")));
        }
    }
    assert_eq!((clean.catch_up(), clean.chats()), (saved.catch_up(), saved.chats()));
}

#[rstest]
fn appends_of_any_size_read_the_same_as_the_whole(
    #[values("claude", "codex", "gemini", "pi", "copilot")] name: &str,
    #[values(701, 9973)] step: usize,
) {
    let (mut whole, mut growing) = (Archive::recorded(name), Archive::recorded(name));
    whole.catch_up();
    let sources = growing.sources();
    let files: Vec<_> = sources.iter().map(|source| (&source.path, fs::read(&source.path).unwrap())).collect();
    sources.iter().for_each(|source| fs::remove_file(&source.path).unwrap());
    for (path, bytes) in files {
        // Claude Code writes what a fork inherits all at once.
        let copied = memchr::memmem::rfind(&bytes, b"requestSessionId\":\"dec").map_or(step, |at| at + 100);
        for length in (copied..bytes.len()).step_by(step).chain([bytes.len()]) {
            growing.write(path, &bytes[..length]);
            growing.catch_up();
        }
        fs::remove_file(path).unwrap();
    }
    assert_eq!(growing.chats(), whole.chats());
}

#[test]
fn an_append_reads_only_what_is_new() {
    let mut archive = Archive::new(Agent::Claude);
    let text = line("one") + &line("naïve");
    archive.write(FILE, &text.as_bytes()[..text.rfind('ï').unwrap() + 1]);
    assert_eq!((archive.catch_up().skipped, archive.offered), (1, 1));
    archive.write(FILE, text.trim_end());
    assert_eq!((archive.catch_up().skipped, archive.offered), (0, 2));
    archive.write(FILE, text + &line("three"));
    assert_eq!((archive.chat("chat").typed(), archive.offered), (vec!["one", "naïve", "three"], 3));
}

#[rstest]
#[case::shorter(&["three"])]
#[case::longer(&["two", "three", "two"])]
fn a_rewritten_file_adds_to_what_was_read(#[case] rewritten: &[&str]) {
    let mut archive = Archive::new(Agent::Claude);
    archive.write(FILE, line("one") + &line("two"));
    archive.catch_up();
    archive.write(FILE, rewritten.iter().map(|text| line(text)).collect::<String>());
    assert_eq!(archive.chat("chat").typed(), ["one", "two", "three"]);
}

#[test]
fn compressed_frames_are_read_as_far_as_they_are_whole() {
    let frame = |text: &str| {
        let row = json!({"timestamp": "2026-01-01T00:00:00Z", "type": "response_item",
            "payload": {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}});
        zstd::encode_all(format!("{row}\n").as_bytes(), 1).unwrap()
    };
    let (mut archive, file) = (Archive::new(Agent::Codex), "sessions/rollout-2026-01-01T00-00-00-chat.jsonl.zst");
    let frames = [frame("one"), frame("two"), frame("three")].concat();
    archive.write(file, &frames[..frames.len() - 9]);
    assert_eq!((archive.catch_up().warnings.len(), archive.offered), (1, 2));
    archive.write(file, frames);
    assert_eq!((archive.chat("chat").typed(), archive.offered), (vec!["one", "two", "three"], 3));
}

#[cfg(unix)]
#[test]
fn only_regular_files_are_sources() {
    use std::os::unix::fs::symlink;

    let archive = around(b"");
    let path = |name: &str| archive.path(format!("projects/shop/{name}"));
    assert!(std::process::Command::new("mkfifo").arg(path("pipe.jsonl")).status().unwrap().success());
    fs::create_dir(path("folder.jsonl")).unwrap();
    for (target, name) in
        [("/dev/zero", "device.jsonl"), ("loop.jsonl", "loop.jsonl"), ("gone", "dangling.jsonl"), ("..", "up")]
    {
        symlink(target, path(name)).unwrap();
    }
    symlink("chat.jsonl", path("linked.jsonl")).unwrap();
    let found: Vec<_> = archive.sources().into_iter().map(|source| source.path).collect();
    assert_eq!(found, [path("chat.jsonl"), path("linked.jsonl")]);
    assert!(tail(Agent::Claude, &path("pipe.jsonl"), 100).is_err());
}

#[cfg(unix)]
#[test]
fn folders_that_link_to_each_other_are_not_scanned_for_every_way_there() {
    let archive = around(b"");
    let folders = Vec::from_iter((0..12).map(|n| format!("folder{n}")).chain(["shop".to_owned()]));
    for from in &folders {
        fs::create_dir_all(archive.path(format!("projects/{from}"))).unwrap();
        for to in &folders {
            std::os::unix::fs::symlink(format!("../{to}"), archive.path(format!("projects/{from}/{to}"))).unwrap();
        }
    }
    assert!((1..folders.len()).contains(&archive.sources().len()));
}

#[test]
fn a_chat_with_no_id_is_skipped() {
    let mut archive = around(b"");
    archive.write("projects/shop/.jsonl", line("nameless"));
    assert_eq!(archive.catch_up().skipped, 1);
    assert_eq!(Vec::from_iter(archive.records.keys()), [&ChatId::new(Agent::Claude, "chat")]);
}

#[test]
fn a_file_that_vanished_is_an_error_that_names_it() {
    let mut archive = around(b"");
    let (source, reader) = (archive.sources().remove(0), archive.reader);
    fs::remove_file(&source.path).unwrap();
    assert!(reader.read(&source, None, &mut archive).unwrap_err().message.ends_with("chat.jsonl"));
}

#[test]
fn a_tail_has_the_first_line_and_the_last_bytes() {
    let archive = around(line("middle").repeat(50).as_bytes());
    let end = tail(Agent::Claude, &archive.path(FILE), line("after").len() as u64 + 20).unwrap().unwrap();
    assert_eq!(end.chat, ChatId::new(Agent::Claude, "chat"));
    assert_eq!(Chat { facts: end.facts, events: end.events }.typed(), ["before", "after"]);
}
