//! `index`, `recent`, `show` and `stats`.

use recall_history::chats::read_chats;
use serde_json::json;

use crate::home;
use crate::stores::{listed, said};

#[test]
fn index_says_what_it_did_and_counts_what_it_skipped() {
    let home = home();
    assert!(home.recall(&["index"]).ok().starts_with("No chats found."));
    let mut chat = home.claude("code/shop");
    chat.turn("Raise the limit", "Raised.").raw("{\"type\": \"user\", \"mess\n").turn("Thanks", "Welcome.");
    assert_eq!(
        home.recall(&["index"]).ok(),
        "Indexed 4 messages from 1 chat; 1 chat in all. Skipped 1 damaged line.\n"
    );
    assert_eq!(home.recall(&["index"]).ok(), "Up to date: 1 chat.\n");
    chat.prompt("One more");
    let report = home.recall(&["index", "--json"]).json();
    assert_eq!(
        (&report["new_messages"], &report["files_read"], &report["skipped_lines"]),
        (&json!(1), &json!(1), &json!(0))
    );
}

#[test]
fn recent_lists_the_newest_first_and_filters() {
    let home = home();
    let old = home.claude("code/shop").hours_ago(100).turn("Old work", "Done.").title("Old title").id();
    let mut new = home.codex("code/blog");
    new.hours_ago(1).turn("New\nwork", "Done.").subagent("Look around").reply("Looked.");
    let new = new.id();

    assert_eq!(listed(&home, &[]), [&*new, &*old]);
    assert_eq!(listed(&home, &["-n", "1"]), [&*new]);
    assert_eq!(listed(&home, &["--agent", "Claude"]), [&*old]);
    assert_eq!(listed(&home, &["--project", "SHOP"]), [&*old]);
    assert_eq!(listed(&home, &["--project", "~/code/blog/"]), [&*new]);
    assert_eq!(listed(&home, &["--since", "2d"]), [&*new]);
    assert_eq!(listed(&home, &["--until", "2d"]), [&*old]);
    assert!(home.recall(&["recent", "--since", "soon"]).fails(2).contains("`soon` is not a time"));

    let chats = home.recall(&["recent", "--json"]).json();
    assert_eq!((&chats[0]["title"], &chats[0]["first_prompt"]), (&json!("New work"), &json!("New work")));
    assert_eq!(
        (&chats[1]["title"], &chats[1]["project"], &chats[1]["messages"]),
        (&json!("Old title"), &json!("shop"), &json!(2))
    );
    let stats = home.recall(&["stats", "--json"]).json();
    assert_eq!((&stats["chats"], &stats["subagents"], &stats["projects"]), (&json!(2), &json!(1), &json!(2)));
}

#[test]
fn show_prints_each_message_once_and_tools_on_request() {
    let home = home();
    let mut chat = home.claude("code/shop");
    chat.prompt("Fix the walrus \x1b[8m").shell("ls", "cart.py").failed_shell("make", "no rule", 2);
    chat.edit("cart.py", "limit = 1", "limit = 2").reply("Fixed.");

    let plain = home.recall(&["show", &chat.id()]).ok();
    assert_eq!(plain.matches("walrus").count(), 1);
    assert!(!plain.contains('\x1b') && !plain.contains("cart.py"));

    let full = home.recall(&["show", &chat.id(), "--tools", "--json"]).json();
    let rows = full["messages"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &row["role"])),
        ["user", "tool", "tool", "tool", "tool", "assistant"]
    );
    assert_eq!(rows[1]["detail"]["output"], "cart.py");
    assert_eq!((&rows[2]["detail"]["outcome"], &rows[2]["detail"]["exit_code"]), (&json!("failed"), &json!(2)));
    assert!(rows[4]["detail"]["diff"].as_str().unwrap().ends_with("-limit = 1\n+limit = 2\n"));
    assert_eq!(home.recall(&["show", &chat.id(), "--json"]).json()["messages"][1]["seq"], rows[5]["seq"]);
}

#[test]
fn any_unique_start_of_an_id_names_a_chat() {
    let home = home();
    let id = |start| format!("{start}-0000-4000-8000-000000000001");
    home.claude("code/shop").with_id(&id("abc11111")).turn("First", "One.");
    home.recall(&["index"]).ok();
    home.claude("code/shop").with_id(&id("abc22222")).turn("Second", "Two.");

    assert_eq!(said(&home, "claude:abc2"), ["Second", "Two."], "a chat that is newer than the last scan is found");
    assert_eq!(said(&home, " ABC1 "), ["First", "One."]);
    let candidates = home.recall(&["show", "abc"]).fails(1);
    assert!(candidates.contains(&id("abc11111")) && candidates.contains(&id("abc22222")));
    assert!(home.recall(&["show", "%"]).fails(1).contains("no chat has an id"));
}

#[test]
fn two_copies_of_a_chat_are_one_chat() {
    let home = home();
    let mut chat = home.codex("code/shop");
    chat.turn("First", "One.");
    let name = chat.path().file_name().unwrap().to_owned();
    home.write(home.join(".codex/archived_sessions").join(name), home.read(chat.path()));
    chat.turn("Second", "Two.");
    assert_eq!(said(&home, &chat.id()), ["First", "One.", "Second", "Two."]);

    std::fs::remove_file(chat.path()).unwrap();
    home.recall(&["index"]).ok();
    assert_eq!(home.recall(&["show", &chat.id(), "--json"]).json()["restored"], false);
}

#[test]
fn a_call_that_a_fork_repeats_counts_once_and_for_the_original() {
    let home = home();
    let mut original = home.claude("code/shop");
    original.with_id("ffffffff-0000-4000-8000-000000000001").hours_ago(2).turn("First", "One.");
    let mut fork = home.claude("code/shop");
    fork.with_id("00000000-0000-4000-8000-000000000002").hours_ago(1).prompt("Fork");
    fork.raw(home.read(original.path()).replace(&original.native_id(), &fork.native_id())).reply("Two.");
    home.recall(&["index"]).ok();

    let owners = read_chats(&crate::request(&home), |index| {
        let mut chats = Vec::new();
        index.each_call(None, None, &mut |call, _| chats.push(call.chat))?;
        chats.into_iter().map(|chat| Ok(index.chat(chat)?.unwrap().id.to_string())).collect()
    });
    let mut owners: Vec<String> = owners.unwrap();
    owners.sort();
    assert_eq!(owners, [fork.id(), original.id()]);
}

#[test]
fn the_config_chooses_the_agents_and_a_wrong_one_stops_indexing() {
    let home = home();
    home.claude("code/shop").turn("Left out", "Yes.");
    let codex = home.codex("code/shop").turn("Wanted", "Yes.").id();
    home.write(".agents/recall/config.toml", "sources = \"codex\"\n");
    assert!(home.recall(&["index"]).fails(1).contains("config.toml line 1"));
    home.write(".agents/recall/config.toml", "sources = [\"codex\"]\n");
    assert_eq!(listed(&home, &[]), [codex]);
}

/// The chat `gemini:rewound`, whose first prompt was taken back.
pub fn write_rewound_chat(home: &recall_testkit::Home) {
    let rows = [
        json!({"sessionId": "rewound", "startTime": "2026-10-01T10:00:00Z"}),
        json!({"id": "one", "type": "user", "timestamp": "2026-10-01T10:01:00Z", "content": "Use floats."}),
        json!({"$rewindTo": "one"}),
        json!({"id": "two", "type": "user", "timestamp": "2026-10-01T10:02:00Z", "content": "Use decimals."}),
    ];
    home.write(".gemini/tmp/shop/chats/session-rewound.jsonl", rows.map(|row| format!("{row}\n")).concat());
}

#[test]
fn show_marks_what_was_rewound() {
    let home = home();
    write_rewound_chat(&home);
    let chat = home.recall(&["show", "gemini:rewound", "--json"]).json();
    let marks: Vec<_> = chat["messages"].as_array().unwrap().iter().map(|row| row["abandoned"] == true).collect();
    assert_eq!(marks, [true, false]);
    assert_eq!(home.recall(&["show", "gemini:rewound"]).ok().matches("abandoned").count(), 1);
}

#[test]
fn forget_warns_of_snapshots_and_knows_what_it_has_forgotten() {
    let home = home();
    let chat = home.claude("code/shop").turn("One", "Yes.").id();
    assert!(home.recall(&["forget", &chat, "--yes"]).ok().contains("Every kept version"));
    assert!(home.recall(&["forget", &chat, "--yes"]).fails(1).contains("forgotten already"));
}

#[test]
fn show_says_when_it_starts_past_the_end() {
    let home = home();
    let chat = home.claude("code/shop").turn("One", "Yes.").id();
    assert!(home.recall(&["show", &chat, "--from", "99"]).stderr.contains("the last is #1"));
}
