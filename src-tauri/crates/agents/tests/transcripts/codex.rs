//! What the recordings of Codex do not show: copies of a chat, and the rollouts of older versions.

use std::fs;

use recall_core::event::{Operation, Outcome, Speaker};
use recall_core::{Agent, ChatId};
use serde_json::{Value, json};

use crate::archive::{Archive, Chat, lines};

/// Reads a rollout of rows given as the second in which each was written, its type and its payload.
fn rollout(rows: &[(u32, &str, Value)]) -> Chat {
    let row = |(index, (second, kind, payload)): (usize, &(u32, &str, Value))| json!({"timestamp": format!("2025-10-01T09:00:{second:02}.{index:03}Z"), "type": kind, "payload": payload});
    let mut archive = Archive::new(Agent::Codex);
    let rows: Vec<_> = rows.iter().enumerate().map(row).collect();
    archive.write("sessions/2025/10/01/rollout-2025-10-01T09-00-00-chat.jsonl", lines(&rows));
    archive.chat("chat")
}

fn message(role: &str, text: &str) -> Value {
    json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]})
}

fn total(input: u64, output: u64) -> Value {
    json!({"type": "token_count", "info": {"total_token_usage": {"input_tokens": input, "output_tokens": output}}})
}

fn spent(chat: &Chat) -> Vec<(u64, u64)> {
    chat.usage().iter().map(|usage| (usage.tokens.input, usage.tokens.output)).collect()
}

#[test]
fn copies_of_a_chat_are_one_chat() {
    let (mut once, mut twice) = (Archive::recorded("codex"), Archive::recorded("codex"));
    for source in
        twice.sources().iter().filter(|source| source.path.extension().unwrap() == "jsonl" && source.holds_messages)
    {
        let copy = format!("archived_sessions/{}.zst", source.path.file_name().unwrap().display());
        twice.write(copy, zstd::encode_all(&*fs::read(&source.path).unwrap(), 1).unwrap());
    }
    assert_eq!((once.catch_up(), once.chats()), (twice.catch_up(), twice.chats()));
}

#[test]
fn a_rewrite_that_keeps_any_end_of_a_rollout_doubles_nothing() {
    let (mut archive, id) = (Archive::recorded("codex"), "01a2ad10-c9e6-7572-8f52-6397c081e95e");
    let before = archive.chat(id);
    let path = archive.path(format!("sessions/2026/12/25/rollout-2026-12-25T11-58-08-{id}.jsonl"));
    let text = fs::read_to_string(&path).unwrap();
    let rows: Vec<_> = text.split_inclusive('\n').collect();
    for start in 1..rows.len() {
        archive.write(&path, [&rows[..1], &rows[start..]].concat().concat());
        assert_eq!(archive.chat(id), before);
    }
}

#[test]
fn a_rollout_without_items_is_read_from_what_the_model_exchanged() {
    let call = |id: &str, command: Value| json!({"type": "function_call", "name": "shell", "call_id": id, "arguments": json!({"command": command}).to_string()});
    let output = |id: &str, output: &str| json!({"type": "function_call_output", "call_id": id, "output": output});
    let patch = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@\n keep\n-old\n+new\n*** End Patch";
    let items = [
        message("user", "<environment_context><cwd>/shop</cwd></environment_context>"),
        message("user", "# AGENTS.md instructions for /shop"),
        message("user", "# Context from my IDE setup:\n\n## My request for Codex:\nRename it."),
        call("1", json!(["apply_patch", patch])),
        output("1", r#"{"output":"Success.","metadata":{"exit_code":0}}"#),
        call("2", json!(["bash", "-lc", "make"])),
        output("2", "Exit code: 2\nWall time: 1 seconds\nOutput:\nno rule"),
        call("3", json!(["apply_patch", patch])),
        output("3", "apply_patch verification failed: no such file"),
        call("4", json!(["git", "commit", "-m", "x"])),
        output("4", "Exit code: 0\nOutput:\n[main abc1234] x"),
        message("assistant", "Renamed."),
    ];
    let chat = rollout(&items.map(|item| (0, "response_item", item)));
    assert_eq!((chat.typed(), chat.said(Speaker::Agent)), (vec!["Rename it."], vec!["Renamed."]));
    let failed = |exit_code| Outcome::Failed { exit_code };
    let succeeded = Outcome::Succeeded;
    assert_eq!(
        chat.outcomes(),
        [("a.py", succeeded), ("make", failed(Some(2))), ("a.py", failed(None)), ("git commit -m x", succeeded)]
    );
    let [edit] = chat.edits()[..] else { panic!("{chat:?}") };
    assert_eq!((&*edit.path, &edit.operation), ("/shop/a.py", &Operation::Move { to: "/shop/b.py".into() }));
    assert_eq!(edit.hunks[0].added, ["new"]);
    assert_eq!(chat.commits(), ["abc1234"]);
}

#[test]
fn the_recordings_read_the_same_without_their_items() {
    let (mut new, mut old) = (Archive::recorded("codex"), Archive::recorded("codex"));
    for source in old.sources() {
        if let Ok(text) = fs::read_to_string(&source.path) {
            let is_older = |line: &&str| !line.contains("item_completed") && !line.contains("token_usage_record");
            old.write(&source.path, text.split_inclusive('\n').filter(is_older).collect::<String>());
        }
    }
    assert_eq!(new.catch_up(), old.catch_up());
    for (id, chat) in new.chats() {
        let older = old.decode(&id);
        // Without items, the summary that the model writes for a compaction looks like any other reply.
        let mut replies = older.said(Speaker::Agent);
        replies.retain(|reply| *reply != "Refunds go to the card, within thirty days.");
        assert_eq!((older.typed(), replies), (chat.typed(), chat.said(Speaker::Agent)));
        assert_eq!(spent(&older), spent(&chat), "{id}");
    }
}

#[test]
fn a_running_total_counts_where_it_moves() {
    let totals = [total(100, 10), total(100, 10), json!({"type": "token_count"}), total(250, 15), total(40, 1)];
    let mut rows = vec![(0, "turn_context", json!({"model": "gpt-5"}))];
    rows.extend(totals.map(|total| (1, "event_msg", total)));
    let chat = rollout(&rows);
    assert_eq!(spent(&chat), [(100, 10), (150, 5), (40, 1)]);
    assert!(chat.usage().iter().all(|usage| usage.model == "gpt-5"));
}

#[test]
fn an_older_fork_leaves_out_the_history_that_it_replayed() {
    let chat = rollout(&[
        (0, "session_meta", json!({"id": "chat", "forked_from_id": "parent"})),
        (0, "session_meta", json!({"id": "parent"})),
        (0, "response_item", message("user", "The parent's.")),
        (0, "event_msg", total(100, 10)),
        (9, "response_item", message("user", "Its own.")),
        (9, "event_msg", total(130, 12)),
    ]);
    assert_eq!((chat.typed(), spent(&chat)), (vec!["Its own."], vec![(30, 2)]));
    assert_eq!(chat.facts.forked_from, Some(ChatId::new(Agent::Codex, "parent")));
}

#[test]
fn the_first_rollouts_have_bare_items() {
    let mut archive = Archive::new(Agent::Codex);
    let header = json!({"id": "chat", "timestamp": "2025-08-01T09:00:00Z", "git": {"branch": "main"}});
    let rows = [header, json!({"record_type": "state"}), message("user", "Go on."), message("user", "Go on.")];
    archive.write("sessions/rollout-2025-08-01T09-00-00-chat.jsonl", lines(&rows));
    let chat = archive.chat("chat");
    assert_eq!(chat.typed(), ["Go on.", "Go on."]);
    assert!(chat.facts.branch.is_some() && chat.events[0].at.is_some());
}

#[test]
fn a_secret_inside_the_arguments_string_is_removed() {
    let arguments = json!({"cmd": "login", "password": "correct-horse-9"}).to_string();
    let chat = rollout(&[
        (
            0,
            "response_item",
            json!({"type": "function_call", "name": "sign_in", "call_id": "1", "arguments": arguments}),
        ),
        (0, "response_item", json!({"type": "function_call_output", "call_id": "1", "output": "ok"})),
    ]);
    assert_eq!(chat.calls()[0].subject, r#"{"cmd":"login","password":"[REDACTED]"}"#);
}
