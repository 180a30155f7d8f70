//! `setup`, `autopilot` and `doctor`.

use std::fs;

use recall_testkit::Ran;
use serde_json::json;

use crate::home;
use crate::install::{contents, json_in, row, used};

#[test]
fn setup_previews_then_indexes_and_connects_and_a_second_run_changes_nothing() {
    let home = home();
    home.claude("shop").turn("Raise shipping", "Done.");
    assert!(home.recall(&["setup"]).fails(1).contains("--yes"));
    let plan = home.recall(&["setup", "--dry-run", "--json"]).json();
    assert_eq!((&plan["chat_files"], &plan["autopilot"]), (&json!({"claude": 1}), &json!(false)));
    assert_eq!(plan["retention"], json!([{"root": "claude", "days": 30, "proposed_days": 3650}]));
    assert!(!home.join(".agents").exists());

    let arguments = ["setup", "--yes", "--preset", "hands-off", "--autopilot"];
    home.recall(&arguments).ok();
    let claude = row(&home, "claude");
    assert_eq!((&claude["state"], &claude["chats"], &claude["problems"]), (&json!("connected"), &json!(1), &json!([])));
    assert!(
        claude["indexed_at"].is_i64() && json_in(&home, ".claude/settings.json").get("cleanupPeriodDays").is_none()
    );
    let state = || (contents(&home), home.read(".agents/recall/config.toml"));
    let first = state();
    assert!(first.1.contains(r#"same_copy = "worktree""#) && first.1.contains("connect = true"), "{}", first.1);
    home.recall(&arguments).ok();
    assert_eq!(state(), first);
}

#[test]
fn a_longer_retention_outlives_uninstall() {
    let home = used(&[".claude/projects"]);
    home.write(".claude/settings.json", "{\"cleanupPeriodDays\": 20}");
    home.recall(&["setup", "--yes", "--retention"]).ok();
    home.recall(&["uninstall"]).ok();
    assert_eq!(home.read(".claude/settings.json"), "{\"cleanupPeriodDays\": 3650}");
}

#[test]
fn an_employers_limit_is_shown_and_no_longer_period_is_offered() {
    let home = used(&[".claude/projects"]);
    home.write("managed/managed-settings.json", r#"{"cleanupPeriodDays": 14}"#);
    home.write("managed/managed-settings.d/late.json", r#"{"cleanupPeriodDays": "soon"}"#);
    let run = |arguments| Ran::of(home.recall_command(arguments).env("RECALL_MANAGED_SETTINGS", "~/managed"), b"");
    let said = run(&["doctor"]).ok();
    assert!(said.contains("limits chats to 14 days") && said.contains("late.json"), "{said}");
    assert_eq!(run(&["setup", "--dry-run", "--json"]).json()["retention"], json!([]));
}

#[cfg(unix)]
#[test]
fn the_link_that_setup_puts_on_the_path_goes_with_uninstall() {
    let (home, link) = (home(), ".local/bin/recall");
    Ran::of(home.recall_command(&["setup", "--yes", "--link"]).env("PATH", home.join(".local/bin")), b"").ok();
    assert_eq!(home.join(link).read_link().unwrap().to_str(), Some(env!("CARGO_BIN_EXE_recall")));
    home.recall(&["uninstall"]).ok();
    assert!(!home.join(link).is_symlink());
}

#[test]
fn autopilot_connects_new_roots_and_lost_parts_only_while_it_is_on() {
    let home = used(&[".claude/projects"]);
    home.recall(&["autopilot", "run"]).ok();
    assert_eq!(row(&home, "claude")["state"], "not connected");

    home.recall(&["autopilot", "on"]).ok();
    home.write(".claude/settings.json", "{}");
    home.write(".claude-work/projects/shop/a.jsonl", "");
    home.recall(&["autopilot", "run"]).ok();
    assert_eq!(["claude", "claude-work"].map(|root| row(&home, root)["state"].clone()), ["connected"; 2]);
    assert!(home.read(".agents/recall/recall.log").contains("autopilot connected claude-work: hooks"));

    home.recall(&["uninstall", "--root", "claude-work"]).ok();
    home.recall(&["autopilot", "run"]).ok();
    assert!(!home.join(".claude-work/settings.json").exists());
    home.recall(&["uninstall"]).ok();
    assert_eq!(home.recall(&["autopilot", "--json"]).json()["on"], false);
}

#[test]
fn a_kind_of_hook_that_came_after_the_yes_needs_a_manual_install() {
    let home = used(&[".claude/projects"]);
    home.recall(&["autopilot", "on"]).ok();
    let mut ledger = json_in(&home, ".agents/recall/connections.json");
    ledger["consent"].as_array_mut().unwrap().retain(|kind| kind != "claude:Interrupt");
    home.write(".agents/recall/connections.json", ledger.to_string());
    let is_repaired = || {
        home.write(".claude/settings.json", "{}");
        home.recall(&["autopilot", "run"]).ok();
        home.read(".claude/settings.json").contains("Interrupt")
    };
    assert!(!is_repaired());
    home.recall(&["install"]).ok();
    assert!(is_repaired());
}

#[test]
fn doctor_masks_the_account_and_gives_each_problem_a_remedy() {
    let home = used(&[".claude/projects", ".cursor/projects/shop"]);
    home.write(".claude.json", r#"{"oauthAccount": {"emailAddress": "dana@example.com"}}"#);
    home.recall(&["install"]).ok();
    assert_eq!(row(&home, "cursor")["state"], "approval pending");
    home.write(".cursor/projects/shop/mcp-approvals.json", r#"["recall-5f2a"]"#);
    assert_eq!(row(&home, "cursor")["state"], "connected");

    fs::remove_file(home.join(".claude/skills/recall/SKILL.md")).unwrap();
    home.write(".agents/recall/config.toml", "[autopilot]\nconnect = 3\n");
    let claude = row(&home, "claude");
    assert_eq!(
        (&claude["account"], &claude["parts"]),
        (&json!("d***@example.com"), &json!({"mcp": true, "hook": true, "skill": false}))
    );
    let problem =
        json!({"message": "not installed: skill", "remedy": "run `recall install --root claude`", "action": "install"});
    assert_eq!(claude["problems"], json!([problem]));
    assert!(home.recall(&["doctor"]).ok().contains("config.toml line 2 is wrong"));
}

#[test]
fn doctor_warns_of_a_root_whose_files_yield_no_chat() {
    let home = home();
    home.write(
        ".codex/sessions/rollout-2026-12-25T11-58-28-01a2ad11-1828-7281-b90a-1f060acc77ef.jsonl",
        "{\"new\": 1}\n",
    );
    home.recall(&["install"]).ok();
    home.recall(&["index"]).ok();
    let codex = row(&home, "codex");
    assert!(codex["problems"].to_string().contains("upgrade Recall"), "{codex:#}");
}

#[test]
fn doctor_names_each_transcript_that_yields_nothing_and_no_other() {
    let home = home();
    home.claude("shop").turn("Raise shipping", "Done.").raw("torn {\n");
    home.claude("shop").with_id("gone").turn("A secret", "Kept.").raw("torn {\n");
    for (name, text) in [("junk", "not JSON\n"), ("newer", "{\"type\": \"turn-v2\"}\n"), ("just-opened", "")] {
        home.write(format!(".claude/projects/shop/{name}.jsonl"), text);
    }
    home.recall(&["install"]).ok();
    home.recall(&["forget", "gone", "--yes"]).ok();
    let claude = row(&home, "claude");
    let messages: Vec<_> = claude["problems"].as_array().unwrap().iter().map(|problem| &problem["message"]).collect();
    let expected = [
        "cannot read ~/.claude/projects/shop/junk.jsonl: it yields no message, only 1 damaged line",
        "cannot read ~/.claude/projects/shop/newer.jsonl: it yields no message, only 1 unknown record",
    ];
    assert_eq!(messages, expected);
}

#[test]
fn doctor_counts_a_damaged_line_once_and_only_while_it_is_damaged() {
    let home = home();
    let skipped_after = |text: &str| {
        home.write(".claude/projects/shop/chat.jsonl", text);
        home.recall(&["index"]).ok();
        row(&home, "claude")["skipped_lines"].as_u64().unwrap()
    };
    let line = json!({"type": "user", "uuid": "1", "message": {"role": "user", "content": "Raise shipping"}});
    let text = format!("torn {{\n{line}\n");
    assert_eq!([20, 30, text.len()].map(|length| skipped_after(&text[..length])), [2, 2, 1]);
    assert_eq!(skipped_after(&format!("{line}\ntorn\n")), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_chats_start_hands_autopilot_a_new_root() {
    use recall_testkit::desktop::eventually;

    let home = used(&[".claude/projects"]);
    home.recall(&["autopilot", "on"]).ok();
    home.write(".codex/history.jsonl", "");
    home.hook("claude", &json!({"hook_event_name": "SessionStart", "session_id": "c1", "cwd": home.path()})).ok();
    eventually(|| Some(row(&home, "codex")).filter(|codex| codex["connected"] == true).ok_or("not connected".into()));
}

#[test]
fn doctor_tells_of_a_hook_that_failed() {
    let home = home();
    Ran::of(&mut home.recall_command(&["hook", "--agent", "codex"]), b"not JSON").ok();
    let own = row(&home, "recall");
    assert_eq!(own["state"], "needs attention");
    assert!(own["problems"][0]["message"].as_str().unwrap().starts_with("Codex's hooks failed 1 time"), "{own:#}");
}

#[test]
fn setup_suggests_no_search_where_there_is_no_agent() {
    let printed = home().recall(&["setup", "--yes"]).ok();
    assert!(printed.contains("No coding agent") && !printed.contains("recall search"), "{printed}");
}
