//! `recall statusline`, and its place in Claude Code's settings.

use recall_testkit::{Home, Ran};
use serde_json::{Value, json};

use crate::home;
use crate::install::{json_in, used};

const RECORDED: &str = include_str!("../../../agents/tests/recordings/claude/hooks/statusLine.json");
const SETTINGS: &str = ".claude/settings.json";

fn line(home: &Home, payload: impl ToString) -> String {
    Ran::of(home.recall_command(&["statusline"]).env("NO_COLOR", "1"), payload.to_string().as_bytes()).ok()
}

#[test]
fn it_shows_what_claude_code_reports_and_writes_nothing() {
    let home = home();
    assert_eq!(line(&home, RECORDED), "shop · dec17dce · context 0% · Opus 5.6 · $0.00\n");
    let (mut payload, now) = (serde_json::from_str::<Value>(RECORDED).unwrap(), jiff::Timestamp::now().as_second());
    payload["model"]["display_name"] = "Opus\n\u{1b}[2J".into();
    payload["rate_limits"] = json!({
        "five_hour": {"used_percentage": 91.4, "resets_at": now + 9000},
        "seven_day": {"used_percentage": 3, "resets_at": now + 90_000},
    });
    assert!(line(&home, &payload).contains(" · 5h 9% left, resets in 2h · 7d 97% left · context 0% · Opus [2J · "));
    payload["rate_limits"]["five_hour"]["resets_at"] = (now - 60).into();
    assert!(!line(&home, &payload).contains("5h"));
    for broken in ["", "[]", "{\"cost\": ", r#"{"model": 3, "context_window": {"used_percentage": null}}"#] {
        assert_eq!(line(&home, broken), "home\n");
    }
    assert!(!home.join(".agents").exists());
}

#[test]
fn it_names_a_collision_to_the_chats_that_are_in_it() {
    let home = home();
    let repo = home.repo("shop", &[("cart.py", "fee = 5\n")]);
    let (mut first, mut second) = (home.live_claude(repo.path(), "Raise it"), home.live_codex(repo.path(), "Drop it"));
    let bystander = home.live_claude(repo.path(), "Read it").transcript.native_id();
    first.edit("cart.py", "5", "6");
    assert!(second.edit("cart.py", "6", "0").stopped);
    let of = |id: &str| line(&home, json!({"session_id": id, "cwd": repo.path()}));
    let (own, other) = (first.transcript.native_id(), second.transcript.native_id());
    assert_eq!(of(&own), format!("shop (main) · {} · cart.py conflicts with codex:{}\n", &own[..8], &other[..8]));
    assert!(!of(&bystander).contains("cart.py"));
}

#[test]
fn it_is_installed_only_on_request_and_uninstalled_with_the_rest() {
    let home = used(&[".claude/projects"]);
    home.write(SETTINGS, "{\"theme\":\"dark\"}");
    assert_eq!(home.recall(&["setup", "--yes", "--json"]).json()["status_line"], json!(["claude"]));
    assert!(!home.read(SETTINGS).contains("statusLine"));
    home.recall(&["setup", "--yes", "--statusline"]).ok();
    let command = json_in(&home, SETTINGS)["statusLine"]["command"].as_str().unwrap().to_owned();
    assert!(Ran::of(home.command("sh").args(["-c", &command]), RECORDED.as_bytes()).ok().contains("Opus 5.6"));
    home.recall(&["uninstall"]).ok();
    assert_eq!(home.read(SETTINGS), "{\"theme\":\"dark\"}");
}

#[test]
fn the_persons_own_is_never_replaced_or_removed() {
    let home = used(&[".claude/projects"]);
    for command in ["~/bin/line.sh", "recall statusline | cut -c1-40"] {
        let own = json!({"statusLine": {"type": "command", "command": command}}).to_string();
        home.write(SETTINGS, &own);
        assert!(home.recall(&["install", "--only", "statusline", "--repoint"]).ok().contains("your own status line"));
        assert_eq!(home.recall(&["setup", "--yes", "--statusline", "--json"]).json()["status_line"], json!([]));
        home.recall(&["uninstall"]).ok();
        assert_eq!(home.read(SETTINGS), own);
    }
}
