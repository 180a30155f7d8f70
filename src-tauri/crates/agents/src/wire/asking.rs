//! Puts what an agent waits for into words.
//!
//! Invariant: whatever in a call's input can change its effect is in the text.

use recall_core::hook::Asking;
use recall_core::text::revealed;
use serde_json::{Map, Value};

use super::Fields;
use crate::reading::edits::{differing, marked};

/// The model's own account of a call, which proves nothing.
const REMARK: &str = "description";

pub(crate) fn asking(fields: &Fields) -> Option<Asking> {
    let (tool, mut input) = (fields.name("tool_name")?, fields.get::<Map<String, Value>>("tool_input")?);
    let question = match tool.as_str() {
        "AskUserQuestion" | "ask_user" | "question" | "request_user_input" => Some(questions(&input)),
        "ExitPlanMode" => Some(take(&mut input, "plan").unwrap_or_default()),
        _ => None,
    };
    let is_permission = question.is_none();
    let text = question.unwrap_or_else(|| call(&tool, input));
    Some(Asking { tool: revealed(&tool), text: revealed(text.trim_end_matches('\n')), is_permission })
}

fn call(tool: &str, mut input: Map<String, Value>) -> String {
    let main = match tool {
        "Bash" | "PowerShell" | "apply_patch" | "bash" => {
            input.shift_remove(REMARK);
            take(&mut input, "command")
        }
        "Edit" | "Write" => take(&mut input, "file_path").map(|file| {
            let old = take(&mut input, "old_string").unwrap_or_default();
            let new = take(&mut input, "new_string").or_else(|| take(&mut input, "content")).unwrap_or_default();
            format!("{tool} {file}\n{}", diff(&old, &new))
        }),
        _ => None,
    };
    if main.is_some() {
        input.retain(|_, value| *value != false);
    }
    let rest = input.iter().map(|(key, value)| format!("\n{key}: {value}"));
    main.as_deref().unwrap_or(tool).trim_end_matches('\n').to_owned() + &rest.collect::<String>()
}

fn take(input: &mut Map<String, Value>, key: &str) -> Option<String> {
    let text = input.get(key)?.as_str()?.to_owned();
    input.shift_remove(key).map(|_| text)
}

fn diff(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let (mut diff, mut shown) = (String::new(), 0);
    for (removed, added) in differing(&old, &new) {
        diff.extend([
            marked(' ', &new[shown..added.start]),
            marked('-', &old[removed]),
            marked('+', &new[added.clone()]),
        ]);
        shown = added.end;
    }
    diff + &marked(' ', &new[shown..])
}

fn questions(input: &Map<String, Value>) -> String {
    let mut lines = Vec::new();
    for asked in input.get("questions").and_then(Value::as_array).into_iter().flatten() {
        lines.extend(asked["question"].as_str().map(str::to_owned));
        let labels = asked["options"].as_array().into_iter().flatten().filter_map(|option| option["label"].as_str());
        lines.extend(labels.map(|label| format!("  • {label}")));
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;

    #[rstest]
    #[case("Bash", json!({"command": "rm a", "description": "List files"}), "rm a", true)]
    #[case("Bash", json!({"command": "ls\rrm a", "dangerouslyDisableSandbox": true}), "ls\\rrm a\ndangerouslyDisableSandbox: true", true)]
    #[case("Edit", json!({"file_path": "/a", "old_string": "x\ny", "new_string": "x\nz", "replace_all": false}), "Edit /a\n x\n-y\n+z", true)]
    #[case("Write", json!({"file_path": "/a", "content": "x\n"}), "Write /a\n+x", true)]
    #[case("mcp__db__run", json!({"command": "drop", "dry": false}), "mcp__db__run\ncommand: \"drop\"\ndry: false", true)]
    #[case("AskUserQuestion", json!({"questions": [{"question": "Which?", "options": [{"label": "A"}]}]}), "Which?\n  • A", false)]
    #[case("ExitPlanMode", json!({"plan": "First this."}), "First this.", false)]
    fn a_request_is_told_whole(
        #[case] tool: &str,
        #[case] input: Value,
        #[case] text: &str,
        #[case] is_permission: bool,
    ) {
        let payload = json!({"tool_name": tool, "tool_input": input}).to_string();
        let expected = Asking { tool: tool.to_owned(), text: text.to_owned(), is_permission };
        assert_eq!(asking(&Fields::parse(&payload).unwrap()), Some(expected));
    }
}
