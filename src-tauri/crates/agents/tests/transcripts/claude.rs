//! What the recordings of Claude Code do not show: older versions, and what trimming and redaction do to a row.

use std::fs;

use recall_agents::transcript::limits;
use recall_core::event::{Outcome, Speaker};
use recall_core::redact::Redactor;
use recall_core::text::injection;
use recall_core::{Agent, ChatId};
use serde_json::{Value, json};

use crate::archive::{Archive, lines};

pub const FILE: &str = "projects/shop/chat.jsonl";

/// A prompt as version 2.0 writes it, with no mark of who typed it.
pub fn prompt(text: &str) -> Value {
    let uuid = format!("{:x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
    json!({"type": "user", "uuid": uuid, "cwd": "/shop", "message": {"role": "user", "content": text}})
}

fn call(id: &str, name: &str, input: Value, output: &str, detail: Value) -> [Value; 2] {
    let result = json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": output.starts_with("Exit code")});
    [
        json!({"type": "assistant", "uuid": id, "message": {"content": [{"type": "tool_use", "id": id, "name": name, "input": input}]}}),
        json!({"type": "user", "uuid": format!("{id}-result"), "message": {"content": [result]}, "toolUseResult": detail}),
    ]
}

fn archive_of(rows: &[Value]) -> Archive {
    let mut archive = Archive::new(Agent::Claude);
    archive.write(FILE, lines(rows));
    archive.catch_up();
    archive
}

fn secret() -> String {
    ["ghp", "_", "k3Zq8LmN2pXw9RtY4vBc", "7DfG1hJs5AeU6iOo"].concat()
}

#[test]
fn harness_text_is_never_the_persons() {
    let note = injection("Another chat is changing cart.py.");
    let texts = [
        "<command-name>/clear</command-name>\n  <command-args></command-args>",
        "<bash-input>ls</bash-input>",
        "<bash-notification>done</bash-notification>",
        "[Request interrupted by user]",
        "This session is being continued from a previous conversation that ran out of context.",
        &note,
        &format!("<ide_opened_file>cart.py</ide_opened_file>Fix the total.\n{note}"),
    ];
    let chat = archive_of(&texts.map(prompt)).chat("chat");
    assert_eq!(chat.typed(), ["Fix the total."]);
    assert_eq!(chat.said(Speaker::Harness).len(), texts.len());
}

#[test]
fn a_summary_titles_only_the_chat_that_holds_its_leaf() {
    let summary = |text: &str, leaf: &Value| json!({"type": "summary", "summary": text, "leafUuid": leaf});
    let own = prompt("Fix the total.");
    let mut archive = archive_of(&[summary("Totals", &own["uuid"]), summary("Another chat", &json!("elsewhere")), own]);
    assert_eq!(archive.chat("chat").facts.title.unwrap(), "Totals");
    assert!(!archive.stored().contains("Another chat"));
}

#[test]
fn a_chat_can_return_to_an_earlier_title() {
    let title = |text: &str| json!({"type": "custom-title", "customTitle": text});
    let rows = [title("One"), title("Two"), title("One"), json!({"type": "ai-title", "aiTitle": "Generated"})];
    assert_eq!(archive_of(&rows).chat("chat").facts.title.unwrap(), "One");
}

#[test]
fn a_fork_has_only_its_own_prompts_when_its_parent_is_gone() {
    let mut archive = Archive::recorded("claude");
    fs::remove_file(archive.path("projects/-home-dev-shop/dec17dce-ec59-4f79-9dab-fe1179993b52.jsonl")).unwrap();
    assert_eq!(archive.chat("7ada86ab-69b0-45e7-8005-5ae2ca9b820c").typed(), ["What if books had a lower rate?"]);
}

#[test]
fn an_older_subagent_lies_beside_its_parent() {
    let mut archive = Archive::new(Agent::Claude);
    let brief = json!({"type": "user", "uuid": "1", "isSidechain": true, "agentId": "a1", "sessionId": "chat", "message": {"content": "Look."}});
    archive.write("projects/shop/agent-a1.jsonl", lines(&[brief]));
    let chat = archive.chat("a1");
    assert_eq!(chat.said(Speaker::OtherChat), ["Look."]);
    assert_eq!(chat.facts.parent, Some(ChatId::new(Agent::Claude, "chat")));
}

#[test]
fn a_streamed_reply_counts_at_its_largest() {
    let row = |uuid: &str, output: u64| {
        let usage = json!({"output_tokens": output, "cache_creation_input_tokens": 30, "speed": "fast",
            "cache_creation": {"ephemeral_1h_input_tokens": 20}});
        json!({"type": "assistant", "uuid": uuid, "message": {"id": "m", "model": "opus", "usage": usage}})
    };
    let chat = archive_of(&[row("1", 2), row("2", 90), row("3", 90)]).chat("chat");
    let [first, last] = chat.usage()[..] else { panic!("{chat:?}") };
    assert_eq!((&first.call, last.fast), (&last.call, true));
    assert_eq!((last.tokens.output, last.tokens.cache_write, last.tokens.cache_write_long), (90, 10, 20));
}

#[test]
fn commits_come_only_from_the_chats_own_git_commands() {
    let shell = |id, command: &str, output: &str| call(id, "Bash", json!({"command": command}), output, Value::Null);
    let noise = "lint passed\n".repeat(500);
    let rows = [
        shell("1", "cat build.log", "[main 1111111] Not ours"),
        shell("2", "git commit -am x", &format!("{noise}[main 2222222] Buried\n{noise}")),
        shell("3", "git revert HEAD && git push", "Exit code 1\n[main 3333333] Revert\nrejected"),
        shell("4", "git cherry-pick a b", "[main 4444444] One\n[main 5555555] Two"),
    ];
    let chat = archive_of(&rows.concat()).chat("chat");
    assert_eq!(chat.commits(), ["2222222", "3333333", "4444444", "5555555"]);
    assert_eq!(chat.calls()[2].outcome, Outcome::Failed { exit_code: Some(1) });
}

#[test]
fn what_nobody_reads_again_is_trimmed() {
    let output = format!("first\n{}last", "middle\n".repeat(10_000));
    let mut rows =
        call("1", "Read", json!({"file_path": "a"}), &output, json!({"file": {"content": "WHOLE"}})).to_vec();
    let blocks = json!([{"type": "image", "source": {"data": "PIXELS"}}, {"type": "thinking", "thinking": "Hm.", "signature": "SIGNED"}]);
    rows.push(json!({"type": "assistant", "uuid": "2", "message": {"content": blocks}}));
    rows.push(json!({"type": "api-request-shape", "shape": "VENDOR"}));
    let mut archive = archive_of(&rows);
    assert!(["WHOLE", "PIXELS", "SIGNED", "VENDOR"].iter().all(|dropped| !archive.stored().contains(dropped)));
    let output = archive.chat("chat").calls()[0].output.clone();
    assert!(output.starts_with("first") && output.ends_with("last") && output.len() < limits::OUTPUT_BYTES + 100);
}

#[test]
fn an_unknown_row_is_counted_and_kept_under_a_cap() {
    let mut archive = Archive::new(Agent::Claude);
    archive.write(
        FILE,
        lines(&[json!({"type": "new", "note": "kept"}), json!({"type": "huge", "list": vec!["word"; 9000]})]),
    );
    assert_eq!(archive.catch_up().unknown, 2);
    assert_eq!(archive.stored(), r#"{"type":"new","note":"kept"}{"type":"huge"}"#);
}

#[test]
fn a_secret_is_removed_wherever_a_row_holds_it() {
    let secret = secret();
    let on_a_line = format!("one\n{secret}\ntwo");
    let patch = json!({"filePath": "a", "structuredPatch": [{"newStart": 1, "lines": [format!("+{secret}")]}]});
    let input =
        json!({&secret: 1, "password": "correct-horse-9", "argv": ["--token", "battery-staple-7"], "id": secret});
    let mut rows = call("1", "Edit", input, &on_a_line, patch).to_vec();
    rows.extend([
        prompt(&on_a_line),
        json!({"type": "ai-title", "aiTitle": secret}),
        json!({"type": "new", "uuid": secret}),
    ]);
    let stored = archive_of(&rows).stored();
    assert!(
        [&secret[4..], "correct-horse", "battery-staple"].iter().all(|secret| !stored.contains(secret)),
        "{stored}"
    );
}

#[test]
fn redacting_again_reaches_fields_that_this_release_would_drop() {
    let record = json!({"type": "user", "uuid": "1", "kept_once": format!("key\n{}", secret())}).to_string();
    let redacted = Archive::new(Agent::Claude).reader.redact_again(&record, &mut Redactor::new(1));
    assert_eq!(redacted, r#"{"type":"user","uuid":"1","kept_once":"key\n[REDACTED]"}"#);
}
