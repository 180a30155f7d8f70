//! Cursor's three stores. No Cursor was run: these rows are made up to fit what is documented.

use std::path::PathBuf;

use recall_core::event::{Outcome, Speaker};
use recall_core::{Agent, ChatId};
use rstest::rstest;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::archive::{Archive, lines};

/// The `User` folder of a Nightly build, which lies beside that of the usual one.
fn user_folder(archive: &Archive) -> PathBuf {
    archive.applications().join("Cursor Nightly/User")
}

fn put(database: &Connection, key: &str, value: Value) {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    database.execute("INSERT INTO cursorDiskKV VALUES (?1, ?2)", [key, &text]).unwrap();
}

fn bubble(database: &Connection, id: &str, second: u32, mut bubble: Value) {
    bubble["bubbleId"] = id.into();
    bubble["createdAt"] = format!("2026-09-21T14:13:{second:02}Z").into();
    put(database, &format!("bubbleId:c1:{id}"), bubble);
}

fn command(status: &str) -> Value {
    let result = json!({"output": "No such file", "exitCode": 1}).to_string();
    json!({"type": 2, "toolFormerData": {"name": "run_terminal_command_v2", "status": status, "rawArgs": r#"{"command":"cat rates.csv"}"#, "result": result}})
}

fn editor(archive: &Archive) -> Connection {
    let schema = "CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)";
    let database = archive.execute(user_folder(archive).join("globalStorage/state.vscdb"), schema);
    let listed = ["z", "b", "a"].map(|id| json!({"bubbleId": id}));
    let header = json!({"name": "Tax", "workspaceIdentifier": {"uri": {"fsPath": "/shop"}}, "fullConversationHeadersOnly": listed});
    put(&database, "composerData:c1", header);
    let result = json!({"beforeContentId": "composer.content.1", "afterContentId": "composer.content.2"}).to_string();
    let edit = json!({"name": "edit_file_v2", "status": "completed", "params": r#"{"relativeWorkspacePath":"cart.py"}"#, "result": result});
    bubble(&database, "a", 9, json!({"type": 2, "text": "It is 20."}));
    bubble(&database, "unlisted", 5, command("completed"));
    bubble(&database, "b", 2, json!({"type": 2, "toolFormerData": edit}));
    bubble(&database, "z", 1, json!({"type": 1, "text": "Raise it."}));
    put(&database, "composer.content.1", json!("# Cart\nTAX = 19\n"));
    put(&database, "composer.content.2", json!("# Cart\nTAX = 20\n"));
    database
}

fn turn(role: &str, text: &str) -> Value {
    json!({"role": role, "message": {"content": [{"type": "text", "text": text}]}})
}

const FAILED: Outcome = Outcome::Failed { exit_code: Some(1) };

#[test]
fn the_editors_bubbles_are_read_in_order() {
    let mut archive = Archive::new(Agent::Cursor);
    let database = editor(&archive);
    put(&database, "bubbleId:c1:broken", json!("{torn"));
    put(&database, "composerData:empty", json!({"name": "Nothing said"}));
    assert_eq!((archive.catch_up().skipped, archive.records.len()), (1, 1));
    let chat = archive.chat("c1");
    assert_eq!((chat.typed(), chat.said(Speaker::Agent)), (vec!["Raise it."], vec!["It is 20."]));
    assert!(chat.events.is_sorted_by_key(|event| event.at));
    assert_eq!(chat.outcomes(), [("cart.py", Outcome::Succeeded), ("cat rates.csv", FAILED)]);
    let edit = chat.edits()[0];
    assert_eq!((&*edit.path, edit.hunks[0].line, &*edit.hunks[0].added[0]), ("/shop/cart.py", Some(2), "TAX = 20"));
    assert_eq!(chat.facts.title.unwrap(), "Tax");
}

#[test]
fn only_changed_rows_are_read_and_a_running_call_waits() {
    let mut archive = Archive::new(Agent::Cursor);
    let database = editor(&archive);
    archive.catch_up();
    let all = archive.offered;
    archive.catch_up();
    assert_eq!(archive.offered, all);

    bubble(&database, "late", 20, command("loading"));
    assert_eq!(archive.chat("c1").calls().len(), 2);
    database.execute("UPDATE cursorDiskKV SET value = replace(value, 'loading', 'completed')", []).unwrap();
    assert_eq!(archive.chat("c1").calls().len(), 3);
    assert_eq!(archive.offered, all + 3, "the header twice, and the call");
}

#[test]
fn helpers_are_subagents_and_side_chats_are_the_persons() {
    let mut archive = Archive::new(Agent::Cursor);
    let database = editor(&archive);
    for (id, parent, kind) in [("helper", "c1", "explore"), ("side", "helper", "side-chat")] {
        let info = json!({"parentComposerId": parent, "subagentTypeName": kind});
        put(
            &database,
            &format!("composerData:{id}"),
            json!({"subagentInfo": info, "conversation": [{"type": 1, "text": "Look."}]}),
        );
    }
    let workspace = user_folder(&archive).join("workspaceStorage/hash");
    archive.write(workspace.join("workspace.json"), r#"{"folder": "file:///my%20shop"}"#);
    let list = r#"CREATE TABLE ItemTable (key, value);
        INSERT INTO ItemTable VALUES ('composer.composerData', '{"allComposers": [{"composerId": "c1"}]}')"#;
    archive.execute(workspace.join("state.vscdb"), list);

    let (helper, side) = (archive.chat("helper"), archive.chat("side"));
    assert_eq!((helper.typed().len(), helper.facts.parent), (0, Some(ChatId::new(Agent::Cursor, "c1"))));
    assert_eq!((side.typed(), &side.facts.parent), (vec!["Look."], &None));
    assert_eq!(side.facts.folder.unwrap(), "/my shop");
}

#[test]
fn a_side_chat_holds_only_its_own_bubbles() {
    let mut archive = Archive::new(Agent::Cursor);
    let database = editor(&archive);
    let conversation = json!([
        {"type": 1, "text": "Known by its id.", "bubbleId": "z"},
        {"type": 1, "text": "Known by its time.", "createdAt": "2026-09-21T14:13:00Z"},
        {"type": 1, "text": "Look.", "createdAt": "2026-09-21T15:00:00Z"},
    ]);
    let info = json!({"parentComposerId": "c1", "subagentTypeName": "side-chat"});
    let header = json!({"subagentInfo": info, "createdAt": "2026-09-21T15:00:01Z", "conversation": conversation});
    put(&database, "composerData:side", header);
    assert_eq!(archive.chat("side").typed(), ["Look."]);
}

#[test]
fn one_id_in_two_stores_is_the_union_of_their_messages() {
    let shell = json!({"role": "assistant", "message": {"content": [{"type": "tool_use", "name": "Shell", "input": {"command": "cat rates.csv"}}]}});
    let rows = [
        turn("user", "<timestamp>today</timestamp>\n<user_query>\nRaise it.\n</user_query>"),
        shell,
        turn("assistant", "It is 20."),
        turn("user", "<rules>Be brief.</rules>"),
        turn("user", "<user_query>Raise it.</user_query>"),
        json!({"type": "turn_ended"}),
    ];
    for transcript_is_first in [false, true] {
        let mut archive = Archive::new(Agent::Cursor);
        let write_transcript =
            |archive: &Archive| archive.write("projects/shop/agent-transcripts/c1/c1.jsonl", lines(&rows));
        if transcript_is_first {
            write_transcript(&archive);
            archive.catch_up();
        }
        editor(&archive);
        archive.catch_up();
        write_transcript(&archive);
        let chat = archive.chat("c1");
        assert_eq!((chat.typed(), chat.said(Speaker::Agent)), (vec!["Raise it.", "Raise it."], vec!["It is 20."]));
        assert!(chat.outcomes().contains(&("cat rates.csv", FAILED)));
        assert_eq!(chat.calls().len(), if transcript_is_first { 3 } else { 2 });
    }
}

#[cfg(unix)]
#[test]
fn a_plain_transcript_finds_its_folder_by_the_slug() {
    let mut archive = Archive::new(Agent::Cursor);
    let folder = archive.home.path().join("my_shop.v2");
    std::fs::create_dir(&folder).unwrap();
    let words = folder.to_str().unwrap().split(|letter: char| !letter.is_ascii_alphanumeric());
    let slug = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let text = "user:\r\n<user_query>\r\nRaise it.\r\n</user_query>\r\n\r\nassistant:\r\n[Thinking] Hm.\r\n  More: hm\r\n\
        [Tool call] Read\r\n  path: cart.py\r\n[Tool result]\r\n  TAX: 19\r\nIt is 19.\r\n";
    archive.write(format!("projects/{slug}/agent-transcripts/c1.txt"), text);
    let chat = archive.chat("c1");
    assert_eq!((chat.typed(), chat.said(Speaker::Agent)), (vec!["Raise it."], vec!["It is 19."]));
    assert_eq!(chat.outcomes(), [("cart.py", Outcome::Unknown)]);
    assert_eq!(chat.facts.folder.as_deref(), folder.to_str());
}

#[test]
fn the_clis_blobs_include_what_a_compaction_archived() {
    let mut archive = Archive::new(Agent::Cursor);
    let meta = hex::encode(json!({"agentId": "c3", "name": "New Agent", "latestRootBlobId": "ff"}).to_string());
    let schema = format!(
        "CREATE TABLE meta (key, value); CREATE TABLE blobs (id, data); INSERT INTO meta VALUES ('0', '{meta}')"
    );
    let database = archive.execute("chats/hash/c3/store.db", &schema);
    let blob =
        |id: u8, data: &[u8]| database.execute("INSERT INTO blobs VALUES (?1, ?2)", (hex::encode([id]), data)).unwrap();
    let messages = [
        json!({"role": "user", "content": "<user_query>Show the rates.</user_query>"}),
        json!({"role": "system", "content": "VENDOR"}),
        json!({"role": "assistant", "content": [{"type": "tool-call", "toolCallId": "t", "toolName": "Shell", "args": {"command": "cat rates.csv"}}]}),
        json!({"role": "tool", "content": [{"type": "tool-result", "toolCallId": "t", "result": "Exit code: 1\nNo such file"}]}),
    ];
    for (id, message) in (1..).zip(messages) {
        blob(id, message.to_string().as_bytes());
    }
    blob(0xaa, &[0x0a, 1, 1]);
    // Three messages, a number, the workspace and the archive.
    blob(
        0xff,
        &[&[0x0a, 1, 2, 0x0a, 1, 3, 0x0a, 1, 4, 0x50, 0x96, 0x01, 0x4a, 12][..], b"file:///shop", &[0x6a, 1, 0xaa]]
            .concat(),
    );

    let chat = archive.chat("c3");
    assert_eq!((chat.typed(), chat.outcomes()), (vec!["Show the rates."], vec![("cat rates.csv", FAILED)]));
    assert_eq!((chat.facts.folder.as_deref(), &chat.facts.title), (Some("/shop"), &None));
    assert!(!archive.stored().contains("VENDOR"));
}

#[rstest]
#[case("Wednesday, Jun 10, 2026, 1:00 PM (UTC+3)", "2026-06-10T10:00:00Z")]
#[case("Monday, June 1, 2026, 12:05 AM (UTC-3:30)", "2026-06-01T03:35:00Z")]
#[case("Monday, Jun 1, 2026, 9:00 AM (UTC)", "2026-06-01T09:00:00Z")]
fn a_transcript_alone_gives_times_and_edits(#[case] tag: &str, #[case] expected: &str) {
    let input = json!({"path": "/shop/cart.py", "old_string": "19", "new_string": "20"});
    let rows = [
        turn("user", &format!("<timestamp>{tag}</timestamp><user_query>Raise it.</user_query>")),
        json!({"role": "assistant", "message": {"content": [{"type": "tool_use", "name": "StrReplace", "input": input}]}}),
    ];
    let mut archive = Archive::new(Agent::Cursor);
    archive.write("projects/shop/agent-transcripts/c1/c1.jsonl", lines(&rows));
    let chat = archive.chat("c1");
    assert!(chat.events.iter().all(|event| event.at == expected.parse().ok()), "{chat:?}");
    assert_eq!(chat.edits()[0].hunks[0].added, ["20"]);
}

#[rstest]
#[case::global_list(true, r#"INSERT INTO ItemTable VALUES ('composer.composerHeaders', '{"allComposers":[{"composerId":"c2","workspaceIdentifier":{"uri":{"fsPath":"/shop"}}}]}')"#)]
#[case::global_table(
    true,
    "CREATE TABLE composerHeaders (composerId, workspaceId, value); INSERT INTO composerHeaders VALUES ('c2', 'w1', '{}')"
)]
#[case::pane(false, r#"INSERT INTO ItemTable VALUES ('workbench.panel.composerChatViewPane.p', '{"workbench.panel.aichat.view.c2":{}}')"#)]
#[case::selection(false, r#"INSERT INTO ItemTable VALUES ('composer.composerData', '{"selectedComposerIds":["c2"]}')"#)]
fn any_list_gives_a_chat_its_folder(#[case] is_global: bool, #[case] sql: &str) {
    let mut archive = Archive::new(Agent::Cursor);
    put(&editor(&archive), "composerData:c2", json!({"conversation": [{"type": 1, "text": "Look."}]}));
    let user = user_folder(&archive);
    archive.write(user.join("workspaceStorage/w1/workspace.json"), r#"{"folder": "file:///shop"}"#);
    let folder = user.join(if is_global { "globalStorage" } else { "workspaceStorage/w1" });
    archive.execute(folder.join("state.vscdb"), &format!("CREATE TABLE ItemTable (key, value); {sql}"));
    assert_eq!(archive.chat("c2").facts.folder.unwrap(), "/shop");
    assert_eq!(archive.held.unwrap(), ["c1", "c2"]);
}

#[test]
fn an_old_bubble_gives_its_time_its_merged_edit_and_its_late_tokens() {
    let mut archive = Archive::new(Agent::Cursor);
    let database = editor(&archive);
    let result =
        json!({"diff": {"chunks": [{"diffString": "  # Cart\n- TAX = 19\n+ TAX = 20", "newStart": 1}]}}).to_string();
    let sketch = json!({"target_file": "cart.py", "code_edit": "# Cart\nTAX = 20"}).to_string();
    let tool = json!({"name": "edit_file", "status": "completed", "rawArgs": sketch, "result": result});
    let mut old = json!({"type": 2, "toolFormerData": tool, "timingInfo": {"clientStartTime": 4341.6, "clientEndTime": 1_750_000_000_000_u64}});
    put(&database, "composerData:c2", json!({"modelConfig": {"modelName": "gpt-5"}}));
    put(&database, "bubbleId:c2:a", old.clone());
    archive.catch_up();
    old["tokenCount"] = json!({"inputTokens": 230, "outputTokens": 59});
    put(&database, "bubbleId:c2:a", old);
    let chat = archive.chat("c2");
    assert_eq!((chat.events[0].at.unwrap().as_second(), chat.spent()), (1_750_000_000, vec![("gpt-5", 230, 59)]));
    let hunk = &chat.edits()[0].hunks[0];
    assert_eq!((hunk.line, &*hunk.removed.concat(), &*hunk.added.concat()), (Some(2), "TAX = 19", "TAX = 20"));
}

#[rstest]
fn a_cli_chat_takes_its_folder_and_last_time_from_beside_it(#[values("chats/hash", "acp-sessions")] place: &str) {
    let mut archive = Archive::new(Agent::Cursor);
    let meta = hex::encode(r#"{"latestRootBlobId":"ff"}"#);
    let sql = format!(
        r#"CREATE TABLE meta (key, value); CREATE TABLE blobs (id, data); INSERT INTO meta VALUES ('0', '{meta}');
        INSERT INTO blobs VALUES ('ff', x'0a0101'), ('01', '{{"role":"user","content":"Look."}}')"#
    );
    archive.execute(format!("{place}/c3/store.db"), &sql);
    archive.write(format!("{place}/c3/meta.json"), r#"{"cwd": "/shop", "updatedAtMs": 1790000000000}"#);
    let chat = archive.chat("c3");
    assert_eq!((chat.facts.folder.unwrap(), chat.events[0].at.unwrap().as_second()), ("/shop".into(), 1_790_000_000));
}
