//! Claude Code's transcript rows and tool payloads, as of version 2.1.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Call, Change, Format, Outcome, Tool, Transcript, append, merged};

pub(super) struct Claude;

impl Format for Claude {
    fn agent(&self) -> &'static str {
        "claude"
    }

    fn default_model(&self) -> &'static str {
        "claude-opus-5-6"
    }

    fn path(&self, chat: &Transcript) -> PathBuf {
        let slug = chat.folder.to_string_lossy().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        let project = chat.root.join("projects").join(slug);
        match &chat.subagent {
            Some(id) => project.join(&chat.session).join("subagents").join(format!("agent-{id}.jsonl")),
            None => project.join(format!("{}.jsonl", chat.session)),
        }
    }

    fn native_id(&self, chat: &Transcript) -> String {
        chat.subagent.as_ref().unwrap_or(&chat.session).clone()
    }

    fn new_call_id(&self, chat: &mut Transcript) -> String {
        format!("toolu_{}", chat.hex(24))
    }

    fn prompt(&self, chat: &mut Transcript, text: &str) {
        let origin = json!({"permissionMode": "default", "origin": {"kind": "human"}, "promptSource": "typed"});
        user_row(chat, json!(text), origin);
    }

    fn reply(&self, chat: &mut Transcript, text: &str) {
        model_call(chat, json!({"type": "text", "text": text}), "end_turn");
        chat.push(&json!({"type": "last-prompt", "leafUuid": chat.last_row, "sessionId": chat.session}));
    }

    fn title(&self, chat: &mut Transcript, title: &str) {
        chat.push(&json!({"type": "ai-title", "aiTitle": title, "sessionId": chat.session}));
    }

    fn hook_context(&self, chat: &mut Transcript, event: &str, text: &str) {
        let attachment =
            json!({"type": "hook_additional_context", "content": [text], "hookName": event, "hookEvent": event});
        linked_row(chat, json!({"attachment": attachment, "type": "attachment"}), json!({}));
    }

    fn call(&self, chat: &mut Transcript, call: &Call) {
        let (name, input) = self.hook_input(&call.tool);
        model_call(chat, json!({"type": "tool_use", "id": call.id, "name": name, "input": input}), "tool_use");
        if !matches!(call.tool, Tool::Read(_)) {
            chat.push(&json!({
                "type": "call-started", "sessionId": chat.session, "timestamp": chat.timestamp(),
                "toolUseId": call.id, "name": name, "input": input,
            }));
        }
    }

    fn outcome(&self, chat: &mut Transcript, call: &Call, outcome: &Outcome) {
        let (error, more) = match *outcome {
            Outcome::Ran { output, exit_code: 0 } => {
                let block =
                    json!({"tool_use_id": call.id, "type": "tool_result", "content": shown(&call.tool, output)});
                return user_row(chat, json!([block]), json!({"toolUseResult": details(&call.tool, output)}));
            }
            Outcome::Ran { output, exit_code } => (format!("Exit code {exit_code}\n{output}"), json!({})),
            Outcome::RefusedByHook { reason } => {
                let (name, _) = self.hook_input(&call.tool);
                (format!("PreToolUse:{name} hook error: {reason}"), json!({"toolDenialKind": "permission-rule"}))
            }
        };
        let block = json!({"type": "tool_result", "content": error, "is_error": true, "tool_use_id": call.id});
        user_row(chat, json!([block]), merged(json!({"toolUseResult": format!("Error: {error}")}), more));
    }

    fn spawn(&self, parent: &mut Transcript, child: &mut Transcript, task: &str) {
        let (call, id) = (self.new_call_id(parent), format!("a{}", parent.hex(16)));
        let input = json!({"description": "Look into it", "prompt": task, "subagent_type": "Explore"});
        model_call(parent, json!({"type": "tool_use", "id": call, "name": "Agent", "input": input}), "tool_use");
        let launched = json!([{"type": "text", "text": "Async agent launched successfully."}]);
        let result = json!({"isAsync": true, "status": "async_launched", "agentId": id, "prompt": task});
        let block = json!({"tool_use_id": call, "type": "tool_result", "content": launched});
        user_row(parent, json!([block]), json!({"toolUseResult": result}));

        child.subagent = Some(id);
        let about = json!({"agentType": "Explore", "description": "Look into it", "toolUseId": call});
        append(&child.path().with_extension("meta.json"), about.to_string().as_bytes());
        user_row(child, json!(task), json!({"rowSource": "recorded"}));
    }

    fn hook_input(&self, tool: &Tool) -> (&'static str, Value) {
        match tool {
            Tool::Shell(command) => ("Bash", json!({"command": command, "description": "Run a command"})),
            Tool::Read(file) => ("Read", json!({"file_path": file})),
            Tool::Change(Change { file, replaced: Some((old, new)), .. }) => {
                ("Edit", json!({"file_path": file, "old_string": old, "new_string": new, "replace_all": false}))
            }
            Tool::Change(Change { file, after, .. }) => ("Write", json!({"file_path": file, "content": after})),
        }
    }

    fn hook_result(&self, tool: &Tool, output: &str, exit_code: i32) -> (&'static str, Value) {
        if exit_code == 0 {
            ("PostToolUse", json!({"tool_response": details(tool, output)}))
        } else {
            ("PostToolUseFailure", json!({"error": format!("Exit code {exit_code}\n{output}"), "is_interrupt": false}))
        }
    }
}

/// The result as the model reads it.
fn shown(tool: &Tool, output: &str) -> String {
    match tool {
        Tool::Shell(_) => output.to_owned(),
        Tool::Read(_) => output.lines().zip(1..).map(|(line, number)| format!("{number}\t{line}\n")).collect(),
        Tool::Change(change) => format!("The file {} has been updated successfully.", change.file.display()),
    }
}

/// The result as the transcript and the hooks hold it.
fn details(tool: &Tool, output: &str) -> Value {
    match tool {
        Tool::Shell(command) => {
            let result = json!({"stdout": output, "stderr": "", "interrupted": false, "isImage": false});
            match commit_in(output).filter(|_| command.contains("git commit")) {
                Some(commit) => merged(result, json!({"gitOperation": {"commit": commit}})),
                None => result,
            }
        }
        Tool::Read(file) => {
            let lines = output.lines().count();
            let file =
                json!({"filePath": file, "content": output, "numLines": lines, "startLine": 1, "totalLines": lines});
            json!({"type": "text", "file": file})
        }
        Tool::Change(change) => change_details(change),
    }
}

fn change_details(change: &Change) -> Value {
    let hunks = change.hunks(3).into_iter().map(|hunk| {
        json!({
            "oldStart": hunk.old_start, "oldLines": hunk.old_lines,
            "newStart": hunk.new_start, "newLines": hunk.new_lines, "lines": hunk.lines,
        })
    });
    let own = match &change.replaced {
        Some((old, new)) => json!({"oldString": old, "newString": new, "replaceAll": false}),
        None => json!({"type": if change.before.is_some() { "update" } else { "create" }, "content": change.after}),
    };
    let patch =
        json!({"originalFile": change.before, "structuredPatch": Value::from_iter(hunks), "userModified": false});
    merged(merged(json!({"filePath": change.file}), own), patch)
}

/// Reads git's `[main 15b4410] Subject`.
fn commit_in(output: &str) -> Option<Value> {
    let (summary, _) = output.strip_prefix('[')?.split_once(']')?;
    let (branch, sha) = (summary.split(' ').next()?, summary.rsplit(' ').next()?);
    Some(json!({"sha": sha, "kind": "committed", "branch": branch}))
}

/// One row for each content block. They all repeat the call's id and usage.
fn model_call(chat: &mut Transcript, block: Value, stop_reason: &str) {
    let (message_id, request_id, spent) = (chat.hex(24), chat.hex(24), chat.spend());
    let request = json!({
        "type": "api-request", "sessionId": chat.session, "id": chat.uuid(), "timestamp": chat.timestamp(),
        "params": {"model": chat.model, "max_tokens": 128_000}, "requestDigest": chat.hex(64),
    });
    chat.push(&request);
    let thinking =
        chat.thought.take().map(|text| json!({"type": "thinking", "thinking": text, "signature": chat.noise(400)}));
    for block in thinking.into_iter().chain([block]) {
        let usage = json!({
            "input_tokens": spent.input, "cache_creation_input_tokens": spent.cache_write,
            "cache_read_input_tokens": spent.cache_read, "output_tokens": spent.output, "service_tier": "standard",
            "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": spent.cache_write},
        });
        let message = json!({
            "id": format!("msg_{message_id}"), "type": "message", "role": "assistant", "model": chat.model,
            "content": [block], "stop_reason": stop_reason, "stop_sequence": null, "usage": usage,
        });
        let head = json!({"message": message, "requestId": format!("req_{request_id}"), "type": "assistant"});
        linked_row(chat, head, json!({}));
    }
}

fn user_row(chat: &mut Transcript, content: Value, more: Value) {
    let head = json!({"promptId": chat.turn, "type": "user", "message": {"role": "user", "content": content}});
    linked_row(chat, head, more);
}

/// A row of the conversation, which names the one before it.
fn linked_row(chat: &mut Transcript, head: Value, more: Value) {
    let uuid = chat.uuid();
    let mut link = json!({"parentUuid": chat.last_row.replace(uuid.clone()), "isSidechain": chat.subagent.is_some()});
    if let Some(id) = &chat.subagent {
        link["agentId"] = json!(id);
    }
    let place = json!({
        "userType": "external", "entrypoint": "cli", "cwd": chat.folder, "sessionId": chat.session,
        "version": "2.1.358", "gitBranch": chat.branch,
    });
    let parts = [head, json!({"uuid": uuid, "timestamp": chat.timestamp()}), more, place];
    chat.push(&parts.into_iter().fold(link, merged));
}
