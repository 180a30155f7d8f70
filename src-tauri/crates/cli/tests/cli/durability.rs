//! The archive's promises: nothing stored is lost, and nothing is stored twice.

use std::fs;
use std::process::Stdio;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use recall_core::Environment;
use recall_engine::Request;
use recall_engine::chats::{self, ChatView, ShowOptions};
use recall_engine::indexing::{self, IndexOptions};
use recall_history::chats::read_chats;
use recall_testkit::{Home, Transcript};
use rstest::rstest;

use crate::home;
use crate::stores::{data, database, delete_index, is_stored, listed, said};

fn indexed_chat(home: &Home) -> Transcript {
    let mut chat = home.claude("code/shop");
    chat.turn("First", "One.");
    home.recall(&["index"]).ok();
    chat.turn("Second", "Two.");
    home.recall(&["index"]).ok();
    chat
}

const SAID: [&str; 4] = ["First", "One.", "Second", "Two."];

#[test]
fn the_first_chat_is_found_right_after_an_index_of_none() {
    let home = home();
    home.recall(&["index"]).ok();
    let chat = home.claude("code/shop").turn("First", "One.").id();
    assert_eq!(listed(&home, &[]), [chat]);
}

#[test]
fn a_chat_outlives_its_file_and_the_index() {
    let home = home();
    let chat = indexed_chat(&home);
    let (id, file) = (chat.id(), home.read(chat.path()));
    let restored = || home.recall(&["show", &id, "--json"]).json()["restored"].as_bool().unwrap();
    fs::remove_file(chat.path()).unwrap();
    home.recall(&["index"]).ok();
    assert!(restored());
    delete_index(&home);
    assert!(restored());
    assert_eq!(said(&home, &id), SAID);

    home.write(chat.path(), file);
    home.recall(&["index"]).ok();
    assert!(!restored());
    assert_eq!(said(&home, &id), SAID);
}

#[rstest]
#[case::not_a_database(|home: &Home| {
    delete_index(home);
    fs::write(data(home, "index.db"), "garbage".repeat(1000)).unwrap();
})]
#[case::broken_events(|home: &Home| _ = database(home, "index.db").execute("UPDATE events SET packed = x'00'", []).unwrap())]
fn a_damaged_index_is_set_aside_and_rebuilt(#[case] damage: fn(&Home)) {
    let home = home();
    let chat = indexed_chat(&home);
    fs::remove_file(chat.path()).unwrap();
    damage(&home);
    assert_eq!(said(&home, &chat.id()), SAID);
    assert!(data(&home, "index.db.damaged").exists());
}

#[test]
fn a_damaged_chunk_is_reported_and_read_again_once_its_file_is_there() {
    let home = home();
    let chat = indexed_chat(&home);
    let file = home.read(chat.path());
    fs::remove_file(chat.path()).unwrap();
    database(&home, "archive.db")
        .execute("UPDATE chunks SET records = substr(records, 1, 40) WHERE key = 1", [])
        .unwrap();
    assert!(home.recall(&["show", "--tools", &chat.id()]).fails(1).contains("recall index --rebuild"));

    assert!(home.recall(&["index", "--rebuild"]).stderr.contains("could not be found in the agent's files"));
    assert_eq!(said(&home, &chat.id()), SAID[2..]);
    home.write(chat.path(), file);
    assert!(home.recall(&["index", "--rebuild"]).stderr.contains("read again from the agent's file"));
    assert_eq!(said(&home, &chat.id()), SAID);
}

#[test]
fn an_archive_that_is_newer_or_damaged_is_refused_untouched() {
    let home = home();
    let chat = indexed_chat(&home);
    database(&home, "archive.db").pragma_update(None, "user_version", 9999).unwrap();
    let newer = fs::read(data(&home, "archive.db")).unwrap();
    let damaged = [b"garbage", &newer[7..]].concat();
    for (bytes, message) in [(newer, "newer release"), (damaged, "restore it from a backup")] {
        fs::write(data(&home, "archive.db"), &bytes).unwrap();
        assert!(home.recall(&["index"]).fails(1).contains(message));
        home.recall(&["show", &chat.id()]).fails(1);
        assert!(fs::read(data(&home, "archive.db")).unwrap() == bytes);
    }
}

#[test]
fn what_older_rules_let_through_is_redacted_again() {
    let home = home();
    let chat = indexed_chat(&home);
    fs::remove_file(chat.path()).unwrap();
    let secret = ["gh", "p_", "Qx7Lm2Zr9Tb4Vn8Kc1Wd5Yf3Hj6Ps0Ag2Ue7"].concat();
    let archive = database(&home, "archive.db");
    let frame: Vec<u8> = archive.query_row("SELECT records FROM chunks WHERE key = 2", [], |row| row.get(0)).unwrap();
    let leaky =
        String::from_utf8(zstd::decode_all(&*frame).unwrap()).unwrap().replace("Second", &format!("Use {secret}"));
    let frame = zstd::bulk::compress(leaky.as_bytes(), 1).unwrap();
    archive.execute("UPDATE chunks SET records = ?1 WHERE key = 2", [frame]).unwrap();
    home.recall(&["index", "--rebuild"]).ok();
    assert!(said(&home, &chat.id())[2].contains(&secret));

    let answer = serde_json::json!({"notes": [{"body": format!("Use {secret}")}]}).to_string();
    archive.execute("INSERT INTO questions VALUES ('one', 0, ?1, NULL)", [&answer]).unwrap();
    archive.execute("INSERT INTO candidates (chat, candidate) VALUES (?1, ?2)", [&chat.id(), &answer]).unwrap();
    home.live_claude(home.repo("blog", &[]).path(), "Deploy the blog");
    assert_eq!(database(&home, "live.db").execute("UPDATE chats SET task = ?1", [&secret]).unwrap(), 1);
    archive.execute_batch("UPDATE chunks SET rules = 0; UPDATE archive SET rules = 0").unwrap();
    drop(archive);
    home.recall(&["index"]).ok();
    assert!(!is_stored(&home, &secret[10..]));
    assert!(said(&home, &chat.id())[2].starts_with("Use "));
}

#[test]
fn killed_and_simultaneous_runs_give_what_one_clean_run_gives() {
    let home = home();
    let mut chats: Vec<_> =
        (0..6).map(|number| if number % 2 == 0 { home.claude("shop") } else { home.codex("shop") }).collect();
    let start = || home.recall_command(&["index"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    // Each run has new turns to store, and is killed at its first write to one of the stores.
    for (round, store) in ["indexing.lock", "archive.db-wal", "index.db-wal", "search"].into_iter().enumerate() {
        for turn in round * 10..(round + 1) * 10 {
            chats.iter_mut().for_each(|chat| _ = chat.prompt(&format!("Turn {turn}")).reply(&"word ".repeat(2000)));
        }
        let stamp = || data(&home, store).metadata().ok().filter(|it| it.len() > 0).map(|it| it.modified().unwrap());
        let (before, mut run) = (stamp(), start());
        while stamp().is_none_or(|now| Some(now) == before) && run.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        run.kill().unwrap();
        run.wait().unwrap();
    }
    assert!([start(), start()].iter_mut().all(|run| run.wait().unwrap().success()));
    for chat in &chats {
        let prompts = said(&home, &chat.id()).into_iter().step_by(2);
        assert_eq!(Vec::from_iter(prompts), Vec::from_iter((0..40).map(|turn| format!("Turn {turn}"))));
    }
}

#[cfg(unix)]
#[test]
fn a_run_that_cannot_write_fails_and_loses_nothing() {
    let home = home();
    let kept = indexed_chat(&home);
    fs::remove_file(kept.path()).unwrap();
    let noise: String =
        (0..60_000u64).map(|number| format!("{:x} ", number.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36)).collect();
    let fresh = home.codex("code/shop").turn(&noise, "Read.").id();

    let limited = home.command("sh").args(["-c", "trap '' XFSZ; ulimit -f 256; exec recall index"]).output().unwrap();
    assert_eq!(limited.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&limited.stderr).contains("nothing that was stored is lost"));
    assert_eq!(listed(&home, &[]).len(), 2, "the next command finishes the run");
    assert_eq!(said(&home, &kept.id()), SAID);
    assert_eq!(said(&home, &fresh).len(), 2);
}

#[derive(Clone, Copy, Debug)]
enum Mishap {
    None,
    /// The agent drops the steps between its first and its latest.
    Rewrite,
    LostIndex,
    /// As after a kill between two commits.
    LostDecoder,
}

fn index(request: &Request, rebuild: bool) {
    indexing::run(request, IndexOptions { rebuild }, |_| {}).unwrap();
}

fn answers(request: &Request, chat: &Transcript) -> (ChatView, ChatView, usize) {
    let show = |tools| chats::show(request, &chat.id(), ShowOptions { tools }).unwrap();
    let mut calls = 0;
    read_chats(request, |index| index.each_call(None, None, &mut |_, _| calls += 1)).unwrap();
    (show(false), show(true), calls)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_split_into_appends_reads_as_the_whole_and_as_a_rebuild(
        is_codex: bool,
        steps in prop::collection::vec(0..6, 3..14),
        cuts in prop::collection::vec(
            (any::<prop::sample::Index>(), prop::sample::select(vec![Mishap::None, Mishap::Rewrite, Mishap::LostIndex, Mishap::LostDecoder])),
            1..6,
        ),
    ) {
        let home = home();
        let mut chat = if is_codex { home.codex("shop") } else { home.claude("shop") };
        chat.prompt("Begin, naïvely");
        let mut starts = Vec::new();
        for (number, step) in steps.iter().enumerate() {
            starts.push(fs::read(chat.path()).unwrap().len());
            let text = format!("step {number} → done");
            match step {
                0 => chat.prompt(&text),
                1 => chat.reply(&text),
                2 => chat.shell("ls", &text),
                3 => chat.failed_shell("make", &text, 2),
                4 => chat.edit("cart.py", "before", &text),
                _ => chat.commit(&format!("abc{number:04}"), &text),
            };
        }
        let in_store = |name| Request::from_shell(Environment::in_home(home.path()).with("RECALL_HOME", data(&home, name)));
        let (whole, split) = (in_store("whole"), in_store(""));
        index(&whole, false);
        let expected = answers(&whole, &chat);

        let bytes = fs::read(chat.path()).unwrap();
        let mut cuts: Vec<_> = cuts.iter().map(|(at, mishap)| (at.index(bytes.len()), *mishap)).collect();
        cuts.sort_by_key(|(at, _)| *at);
        let (mut file, mut written) = (Vec::new(), 0);
        for (at, mishap) in cuts.into_iter().chain([(bytes.len(), Mishap::None)]) {
            file.extend(&bytes[std::mem::replace(&mut written, at)..at]);
            fs::write(chat.path(), &file).unwrap();
            index(&split, false);
            let latest = starts.iter().rfind(|start| **start <= at);
            match mishap {
                Mishap::Rewrite if let Some(&latest) = latest => file = [&bytes[..starts[0]], &bytes[latest..at]].concat(),
                Mishap::LostIndex => delete_index(&home),
                Mishap::LostDecoder => _ = database(&home, "index.db").execute("DELETE FROM decoders", []).unwrap(),
                _ => {}
            }
        }
        prop_assert_eq!(&answers(&split, &chat), &expected);
        index(&split, true);
        prop_assert_eq!(&answers(&split, &chat), &expected);
    }
}
