//! A few notes, from a real `recall dream` against a scripted model on loopback.

use recall_testkit::provider::{Asked, MockProvider, Said};
use recall_testkit::{Home, Ran};
use serde_json::{Value, json};

/// A project, the note's type and title, what the person said, and the rule that comes of it.
const RULES: [[&str; 5]; 5] = [
    ["shop", "preference", "Commits", "I always want one change to a commit", "Make one commit for each change."],
    ["infra", "preference", "Commits", "Never put ticket numbers in a subject", "Keep ticket numbers out of subjects."],
    ["billing-api", "decision", "Money", "We keep every amount in whole cents", "Amounts are stored in whole cents."],
    ["billing-api", "lesson", "Tax rounding", "Tax has to be rounded on each line", "Tax is rounded on each line."],
    ["shop", "fact", "Webhooks", "Our receivers spot repeats by the event's id", "A retry reuses the event's id."],
];

/// The model stays chosen, so keep it running.
pub fn learn(home: &Home) -> MockProvider {
    for (number, [project, _, _, said, _]) in (0..).zip(RULES) {
        home.claude(format!("code/{project}")).hours_ago(30 + 24 * number).turn(said, "Understood.");
    }
    let provider = MockProvider::start(answer);
    let arguments =
        ["model", "set", "anthropic", "--base-url", &provider.url(), "--api-key", "file", "--key-stdin", "--no-test"];
    Ran::of(&mut home.recall_command(&arguments), b"not-a-key\n").ok();
    // The second run adds to a note that the first one made.
    for chats in ["3", "100"] {
        home.recall(&["dream", "--on-battery", "run", "--no-batch", "--max-chats", chats]).ok();
    }
    provider
}

fn answer(asked: &Asked) -> Said {
    let question: Value = serde_json::from_str(asked.prompt()).unwrap_or_default();
    Said::json(match question["candidates"].as_array() {
        Some(candidates) => {
            json!({"operations": candidates.iter().map(|one| operation(one, &question)).collect::<Vec<_>>()})
        }
        None if question["note"].is_string() => json!({"notes": [{"note": question["note"], "reach": "everywhere"}]}),
        None => {
            let found = RULES.into_iter().filter(|[_, _, _, said, _]| asked.prompt().contains(said));
            json!({"candidates": found.map(candidate).collect::<Vec<_>>()})
        }
    })
}

fn candidate([_, kind, title, said, text]: [&str; 5]) -> Value {
    json!({
        "type": kind, "title": title, "text": text, "evidence": said, "general": kind == "preference",
        "lasting": true, "subject": "", "relation": "", "object": "", "aliases": [],
    })
}

fn operation(candidate: &Value, question: &Value) -> Value {
    let note = question["notes"].as_array().unwrap().iter().find(|note| note["title"] == candidate["title"]);
    let (action, note) = note.map_or(("create", ""), |note| ("add", note["note"].as_str().unwrap()));
    json!({
        "action": action, "note": note, "rule": "", "backed": true, "harmless": true,
        "candidate": candidate["candidate"], "title": candidate["title"], "text": candidate["text"],
    })
}
