//! Codex's rollout rows and tool payloads, as of version 0.177.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Call, Change, Format, Hunk, Outcome, Tool, Transcript, Usage, append, merged};

pub(super) struct Codex;

impl Format for Codex {
    fn agent(&self) -> &'static str {
        "codex"
    }

    fn default_model(&self) -> &'static str {
        "gpt-6.3-astra"
    }

    fn path(&self, chat: &Transcript) -> PathBuf {
        let name = chat.started.strftime("%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S");
        chat.root.join("sessions").join(format!("{name}-{}.jsonl", chat.native_id()))
    }

    fn native_id(&self, chat: &Transcript) -> String {
        chat.subagent.as_ref().unwrap_or(&chat.session).clone()
    }

    fn new_call_id(&self, chat: &mut Transcript) -> String {
        format!("exec-{}", chat.uuid())
    }

    fn prompt(&self, chat: &mut Transcript, text: &str) {
        row(chat, "event_msg", json!({"type": "task_started", "turn_id": chat.turn}));
        row(chat, "turn_context", json!({"turn_id": chat.turn, "cwd": chat.folder, "model": chat.model}));
        let id = message(chat, "user", text, "user.text");
        completed(chat, json!({"type": "UserMessage", "id": id, "content": [{"type": "text", "text": text}]}));
    }

    fn reply(&self, chat: &mut Transcript, text: &str) {
        reasoning(chat);
        let id = message(chat, "assistant", text, "unknown");
        let content = json!([{"type": "Text", "text": text}]);
        completed(chat, json!({"type": "AgentMessage", "id": id, "content": content, "phase": "final_answer"}));
        usage(chat);
    }

    fn title(&self, chat: &mut Transcript, title: &str) {
        let row = json!({"id": chat.native_id(), "thread_name": title, "updated_at": chat.timestamp()});
        append(&chat.root.join("session_index.jsonl"), format!("{row}\n").as_bytes());
    }

    fn hook_context(&self, chat: &mut Transcript, _event: &str, text: &str) {
        message(chat, "developer", text, "hooks.additional_context");
    }

    fn call(&self, chat: &mut Transcript, call: &Call) {
        let (name, input) = self.hook_input(&call.tool);
        let script = match name {
            "apply_patch" => format!("text(await tools.apply_patch({}));", input["command"]),
            _ => format!("text(await tools.exec_command({{cmd: {}}}));", input["command"]),
        };
        reasoning(chat);
        let item = json!({
            "type": "custom_tool_call", "id": format!("ctc_{}", chat.hex(24)), "status": "completed",
            "call_id": script_id(call), "name": "exec", "input": script,
        });
        response_item(chat, item, json!({}));
        usage(chat);
    }

    fn outcome(&self, chat: &mut Transcript, call: &Call, outcome: &Outcome) {
        let (status, text) = match (outcome, &call.tool) {
            (Outcome::RefusedByHook { reason }, _) => {
                ("failed", format!("Script error:\nCommand blocked by PreToolUse hook: {reason}"))
            }
            (Outcome::Ran { .. }, Tool::Change(change)) => {
                completed(chat, file_change(&call.id, change));
                ("completed", "{}".to_owned())
            }
            (&Outcome::Ran { output, exit_code }, tool) => {
                let item = json!({
                    "type": "CommandExecution", "id": call.id,
                    "command": ["/bin/bash", "-lc", self.hook_input(tool).1["command"]],
                    "cwd": format!("file://{}", chat.folder.display()),
                    "status": if exit_code == 0 { "completed" } else { "failed" },
                    "aggregated_output": output, "exit_code": exit_code,
                });
                completed(chat, item);
                ("completed", json!({"exit_code": exit_code, "output": output}).to_string())
            }
        };
        let output = [format!("Script {status}\nWall time 0.1 seconds\nOutput:\n"), text]
            .map(|text| json!({"type": "input_text", "text": text}));
        let item = json!({"type": "custom_tool_call_output", "call_id": script_id(call), "output": output});
        response_item(chat, item, json!({}));
    }

    fn spawn(&self, parent: &mut Transcript, child: &mut Transcript, task: &str) {
        let (call, id) = (format!("call_{}", parent.hex(24)), parent.uuid());
        let arguments = json!({"task_name": "task_1", "message": task}).to_string();
        let spawn = json!({
            "type": "function_call", "name": "spawn_agent", "namespace": "collaboration",
            "arguments": arguments, "call_id": call,
        });
        response_item(parent, spawn, json!({}));
        usage(parent);
        completed(parent, json!({"type": "SubAgentActivity", "id": call, "kind": "started", "agent_thread_id": id}));
        response_item(parent, json!({"type": "function_call_output", "call_id": call, "output": "{}"}), json!({}));

        child.subagent = Some(id);
        let content = json!([
            {"type": "input_text", "text": "Message Type: NEW_TASK\nTask name: /root/task_1\nSender: /root\nPayload:\n"},
            {"type": "encrypted_content", "encrypted_content": task},
        ]);
        let task = json!({"type": "agent_message", "author": "/root", "recipient": "/root/task_1", "content": content});
        response_item(child, task, json!({}));
    }

    fn hook_input(&self, tool: &Tool) -> (&'static str, Value) {
        match tool {
            Tool::Shell(command) => ("Bash", json!({"command": command})),
            Tool::Read(file) => ("Bash", json!({"command": format!("cat {}", file.display())})),
            Tool::Change(change) => ("apply_patch", json!({"command": change.patch()})),
        }
    }

    fn hook_result(&self, tool: &Tool, output: &str, _exit_code: i32) -> (&'static str, Value) {
        let response = match tool {
            Tool::Change(change) => format!("Exit code: 0\nWall time: 0 seconds\nOutput:\n{}", success(change)),
            _ => output.to_owned(),
        };
        ("PostToolUse", json!({"tool_response": response}))
    }
}

/// The model calls tools from a script, which has another id than the call that hooks see.
fn script_id(call: &Call) -> String {
    call.id.replace("exec-", "call_").replace('-', "")
}

fn success(change: &Change) -> String {
    let mark = if change.replaced.is_some() { 'M' } else { 'A' };
    format!("Success. Updated the following files:\n{mark} {}\n", change.file.display())
}

fn file_change(id: &str, change: &Change) -> Value {
    let unified = |Hunk { old_start, old_lines, new_start, new_lines, lines }| {
        format!("@@ -{old_start},{old_lines} +{new_start},{new_lines} @@\n{}\n", lines.join("\n"))
    };
    let entry = if change.replaced.is_some() {
        let diff: String = change.hunks(1).into_iter().map(unified).collect();
        json!({"type": "update", "unified_diff": diff, "move_path": null})
    } else {
        json!({"type": "add", "content": change.after})
    };
    json!({
        "type": "FileChange", "id": id, "changes": {change.file.to_string_lossy(): entry},
        "status": "completed", "stdout": success(change), "stderr": "",
    })
}

fn reasoning(chat: &mut Transcript) {
    let Some(text) = chat.thought.take() else { return };
    let id = format!("rs_{}", chat.hex(24));
    completed(chat, json!({"type": "Reasoning", "id": id, "summary_text": [text], "raw_content": []}));
    let summary = json!([{"type": "summary_text", "text": text}]);
    let item = json!({"type": "reasoning", "id": id, "summary": summary, "encrypted_content": chat.noise(800)});
    response_item(chat, item, json!({}));
}

fn usage(chat: &mut Transcript) {
    let (last, total) = (tokens(chat.spend()), tokens(chat.spent));
    let record = json!({
        "thread_id": chat.native_id(), "turn_id": chat.turn, "session_id": chat.session,
        "response_id": format!("resp_{}", chat.hex(24)), "model": chat.model,
        "usage": last, "thread_token_usage": total,
    });
    row(chat, "token_usage_record", record);
    let info = json!({"total_token_usage": total, "last_token_usage": last, "model_context_window": 258_400});
    row(chat, "event_msg", json!({"type": "token_count", "info": info}));
}

fn tokens(usage: Usage) -> Value {
    let input = usage.input + usage.cache_read + usage.cache_write;
    json!({
        "input_tokens": input, "cached_input_tokens": usage.cache_read, "cache_write_input_tokens": usage.cache_write,
        "output_tokens": usage.output, "reasoning_output_tokens": 0, "total_tokens": input + usage.output,
    })
}

/// Gives the message's id.
fn message(chat: &mut Transcript, role: &str, text: &str, kind: &str) -> String {
    let id = format!("msg_{}", chat.hex(24));
    let content = json!([{"type": if role == "assistant" { "output_text" } else { "input_text" }, "text": text}]);
    let item = json!({"type": "message", "id": id, "role": role, "content": content});
    response_item(chat, item, json!({"content_item_kinds": [kind]}));
    id
}

fn response_item(chat: &mut Transcript, mut item: Value, about: Value) {
    item["internal_chat_message_metadata_passthrough"] = merged(json!({"turn_id": chat.turn}), about);
    row(chat, "response_item", item);
}

fn completed(chat: &mut Transcript, item: Value) {
    let event = json!({"type": "item_completed", "thread_id": chat.native_id(), "turn_id": chat.turn, "item": item});
    row(chat, "event_msg", event);
}

fn row(chat: &mut Transcript, kind: &str, payload: Value) {
    let opening = (chat.rows == 0).then(|| ("session_meta", session_meta(chat)));
    for (kind, payload) in opening.into_iter().chain([(kind, payload)]) {
        chat.push(&json!({"timestamp": chat.timestamp(), "ordinal": chat.rows, "type": kind, "payload": payload}));
    }
}

fn session_meta(chat: &Transcript) -> Value {
    let own = json!({
        "session_id": chat.session, "id": chat.native_id(), "timestamp": chat.timestamp(), "cwd": chat.folder,
        "originator": "codex-tui", "cli_version": "0.177.3", "model_provider": "openai",
        "history_mode": "paginated", "git": {"branch": chat.branch},
    });
    let origin = if chat.subagent.is_some() {
        let spawn = json!({"parent_thread_id": chat.session, "depth": 1, "agent_path": "/root/task_1"});
        json!({
            "parent_thread_id": chat.session, "source": {"subagent": {"thread_spawn": spawn}},
            "thread_source": "subagent", "agent_path": "/root/task_1",
        })
    } else {
        json!({"source": "cli", "thread_source": "user"})
    };
    merged(own, origin)
}
