//! `install` and `uninstall`, on the files of every agent.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use recall_testkit::{Home, Ran};
use serde_json::{Value, json};

use crate::home;

#[cfg(unix)]
const PROGRAM: &str = env!("CARGO_BIN_EXE_recall");
const CLAUDE: &str = ".claude/settings.json";

pub fn used(folders: &[&str]) -> Home {
    let home = home();
    folders.iter().for_each(|folder| fs::create_dir_all(home.join(folder)).unwrap());
    home
}

pub fn json_in(home: &Home, file: &str) -> Value {
    serde_json::from_str(&home.read(file)).unwrap()
}

/// Every file and folder but Recall's own.
pub fn contents(home: &Home) -> BTreeMap<PathBuf, Option<String>> {
    let (mut all, mut pending) = (BTreeMap::new(), vec![home.path().to_owned()]);
    while let Some(path) = pending.pop() {
        let inside = fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path());
        pending.extend(inside.filter(|path| !path.ends_with(".agents")));
        all.insert(path.clone(), fs::read_to_string(&path).ok());
    }
    all
}

pub fn row(home: &Home, root: &str) -> Value {
    let rows = home.recall(&["doctor", "--json"]).json();
    rows.as_array().unwrap().iter().find(|row| row["root"] == root).unwrap().clone()
}

fn every_agent() -> Home {
    let (applications, goose) = match std::env::consts::OS {
        "macos" => ("Library/Application Support", ".local/share/goose"),
        "windows" => ("AppData/Roaming", "AppData/Roaming/Block/goose/data"),
        _ => (".config", ".local/share/goose"),
    };
    let extensions = format!("{applications}/Code/User/globalStorage");
    used(&[
        ".claude/projects",
        ".codex/sessions",
        ".cursor/projects",
        ".gemini/tmp",
        ".local/share/opencode/log",
        ".pi/agent/sessions",
        ".copilot/session-state",
        ".hermes/logs",
        ".workbuddy/projects",
        ".dsh/sessions",
        &format!("{extensions}/github.copilot-chat"),
        &format!("{extensions}/saoudrizwan.claude-dev/tasks"),
        &format!("{extensions}/rooveterinaryinc.roo-cline/tasks"),
        ".cline",
        ".roo",
        ".local/share/kilo/log",
        ".gemini/antigravity/brain",
        ".qwen/projects",
        ".kimi-code/sessions",
        &format!("{goose}/sessions"),
        ".factory/sessions",
        ".local/share/amp/threads",
    ])
}

fn with_settings(home: Home) -> Home {
    home.write(CLAUDE, r#"{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"ring"}]}],"SessionEnd":[]}}"#);
    home.write(".claude.json", "\u{feff}{\r\n\t\"mcpServers\": {}\r\n}");
    home.write(".codex/config.toml", "# mine\r\nmodel = 'x'\n[tui]\nanimations = false # no last line break");
    home.write(".codex/hooks.json", "");
    home.write(".cursor/hooks.json", r#"{ "hooks": { "stop": [ { "command": "ring" } ] } }"#);
    home.write(".gemini/settings.json", "{ // mine\n    \"theme\": \"grüß\" }\n");
    home.write(".config/opencode/opencode.jsonc", "{\n  \"model\": \"x\",\n}\n");
    home.write(
        ".hermes/config.yaml",
        "mcp_servers: {}\nplugins:\n  enabled:\n  - mine # first\nmemory:\n  provider: ''",
    );
    home.write(
        ".kimi-code/config.toml",
        "# mine\n[[hooks]]\nevent = 'Stop'\ncommand = 'ring'\n\n[models.k2]\nmodel = 'x'\n",
    );
    home.write(".config/goose/config.yaml", "extensions:\n  developer: # mine\n    enabled: true\n");
    home.write(".dsh/cordis.patch.yml", "# mine\n[]\n");
    home
}

#[test]
fn install_then_uninstall_restores_every_file_byte_for_byte() {
    for home in [every_agent(), with_settings(every_agent())] {
        let before = contents(&home);
        let report = home.recall(&["install", "--json"]).json();
        let outcomes: Vec<_> = report["roots"].as_array().unwrap().iter().map(|root| &root["outcome"]).collect();
        assert_eq!(outcomes, ["changed"; 20]);
        home.recall(&["install", "--only", "memory"]).ok();
        let rows = home.recall(&["doctor", "--json"]).json();
        assert!(rows.as_array().unwrap().iter().all(|row| row["connected"] == true), "{rows:#}");

        let installed = contents(&home);
        home.recall(&["install"]).ok();
        assert_eq!(contents(&home), installed);
        home.recall(&["uninstall"]).ok();
        assert_eq!(contents(&home), before);
    }
}

#[test]
fn a_dry_run_writes_nothing_and_shows_the_diff_of_the_real_run() {
    let home = with_settings(every_agent());
    let before = contents(&home);
    let diffs = |report: Value| {
        report["roots"].as_array().unwrap().iter().map(|root| root["files"].clone()).collect::<Vec<_>>()
    };
    let previewed = diffs(home.recall(&["install", "--dry-run", "--json"]).json());
    assert!(home.recall(&["install", "--dry-run"]).ok().contains("\n+[mcp_servers.recall]\n"));
    assert_eq!((contents(&home), home.join(".agents").exists()), (before, false));
    assert_eq!(diffs(home.recall(&["install", "--json"]).json()), previewed);
}

#[test]
fn a_diff_shows_no_key_from_the_lines_around_ours() {
    let (home, key) = (used(&[".codex/sessions"]), format!("ghp_{}", "a1B2c3".repeat(6)));
    home.write(".codex/config.toml", format!("[mcp_servers.github.env]\nGITHUB_TOKEN = \"{key}\"\n"));
    let shown = home.recall(&["install", "--dry-run"]).ok();
    assert!(shown.contains("GITHUB_TOKEN") && !shown.contains(&key), "{shown}");
}

#[test]
fn what_the_person_changed_in_between_survives_uninstall() {
    let home = used(&[".claude/projects"]);
    home.recall(&["install"]).ok();
    let mut settings = json_in(&home, CLAUDE);
    let theirs = json!({"hooks": [{"type": "command", "command": "ring"}]});
    settings["hooks"]["Stop"].as_array_mut().unwrap().push(theirs.clone());
    settings["theme"] = "dark".into();
    home.write(CLAUDE, settings.to_string());
    home.recall(&["uninstall"]).ok();
    assert_eq!(json_in(&home, CLAUDE), json!({"hooks": {"Stop": [theirs]}, "theme": "dark"}));
}

#[test]
fn a_malformed_file_is_named_and_left_alone_while_the_rest_is_installed() {
    let home = used(&[".claude/projects", ".codex/sessions"]);
    let broken = "{\n  \"theme\": \"dark\",\n}\n";
    home.write(CLAUDE, broken);
    let said = home.recall(&["install"]).fails(1);
    assert!(said.contains("settings.json") && said.contains("line 2") && said.contains("unchanged"), "{said}");
    assert_eq!(
        (row(&home, "claude")["state"].clone(), row(&home, "codex")["connected"].clone()),
        (json!("not connected"), json!(true))
    );
    home.recall(&["uninstall"]).fails(1);
    assert_eq!((home.read(CLAUDE).as_str(), home.join(".codex/hooks.json").exists()), (broken, false));
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_a_read_only_file_stays_unwritten() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let home = used(&[".claude/projects"]);
    let target = home.write("dotfiles/claude.json", "{}\n");
    symlink("../dotfiles/claude.json", home.join(CLAUDE)).unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o444)).unwrap();
    assert!(home.recall(&["install"]).fails(1).contains("read-only"));
    assert_eq!(home.read(CLAUDE), "{}\n");

    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    home.recall(&["install"]).ok();
    assert!(home.join(CLAUDE).is_symlink() && home.read("dotfiles/claude.json").contains("hook --agent claude"));
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn another_recall_is_reported_and_taken_over_only_on_request() {
    let home = used(&[".claude/projects"]);
    let theirs =
        json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "/venv/bin/recall status --hook"}]}]}});
    home.write(CLAUDE, theirs.to_string());
    for command in [&["install"][..], &["autopilot", "on"], &["doctor"], &["uninstall"]] {
        assert!(home.recall(command).ok().contains("/venv/bin/recall"), "{command:?}");
        assert_eq!(json_in(&home, CLAUDE), theirs);
    }
    home.recall(&["install", "--repoint"]).ok();
    assert!(!home.read(CLAUDE).contains("/venv") && row(&home, "claude")["state"] == "connected");
    home.recall(&["uninstall"]).ok();
    assert_eq!(json_in(&home, CLAUDE), json!({}));
}

#[test]
fn a_file_that_held_only_another_recalls_entry_outlives_uninstall_with_its_comments() {
    let theirs = "[mcp_servers.recall]\ncommand = \"/venv/bin/recall\"\nargs = [\"serve\"]\n";
    for (above, below) in [("", ""), ("# model = 'x'\n\n", ""), ("model = 'x'\n# servers\n", "\n# mine\n[tui]\n")] {
        let home = used(&[".codex/sessions"]);
        home.write(".codex/config.toml", format!("{above}{theirs}{below}"));
        home.recall(&["install", "--repoint"]).ok();
        home.recall(&["uninstall"]).ok();
        assert_eq!(home.read(".codex/config.toml"), format!("{above}{below}"));
    }
}

#[cfg(unix)]
#[test]
fn entries_name_the_link_on_the_path_and_block_nothing_once_it_is_gone() {
    let home = used(&[".gemini/tmp", ".cursor/projects", "Zoë's bin"]);
    let link = home.join("Zoë's bin/recall");
    std::os::unix::fs::symlink(PROGRAM, &link).unwrap();
    Ran::of(home.recall_command(&["install"]).env("PATH", link.parent().unwrap()), b"").ok();
    let gemini = json_in(&home, ".gemini/settings.json");
    assert_eq!(gemini["mcpServers"]["recall"]["command"].as_str().map(std::path::Path::new), Some(link.as_path()));
    assert!(!home.recall(&["install"]).ok().contains("updated"));

    fs::remove_file(&link).unwrap();
    let cursor = json_in(&home, ".cursor/hooks.json");
    for hook in [&gemini["hooks"]["BeforeTool"][0]["hooks"][0], &cursor["hooks"]["preToolUse"][0]] {
        assert_eq!(Ran::of(home.command("sh").args(["-c", hook["command"].as_str().unwrap()]), b"{}").ok(), "{}\n");
    }
    home.recall(&["install"]).ok();
    assert_eq!(json_in(&home, ".gemini/settings.json")["mcpServers"]["recall"]["command"], PROGRAM);
}

#[test]
fn an_unused_root_a_root_left_out_and_the_home_folder_are_not_written() {
    let home = used(&[".claude-next", ".codex/sessions", "sessions"]);
    home.write(".bashrc", "alias next='CLAUDE_CONFIG_DIR=~/.claude-next claude'\nalias all='CODEX_HOME=$HOME codex'\n");
    home.write(".agents/recall/config.toml", "[roots.codex]\nconnect = false # not yet\n");
    let before = contents(&home);
    home.recall(&["install"]).ok();
    assert_eq!(contents(&home), before);
    let states = ["claude-next", "codex", "codex-home"].map(|root| row(&home, root)["state"].clone());
    assert_eq!(states, ["waiting", "skipped", "skipped"]);

    home.recall(&["install", "--root", "codex"]).ok();
    assert_eq!(row(&home, "codex")["state"], "trust pending");
    assert!(home.recall(&["install", "--root", "codx"]).fails(1).contains("claude-next"));
}

#[test]
fn inside_wsl_a_windows_root_is_indexed_and_not_written() {
    let (home, windows) = (home(), home());
    windows.claude("shop").turn("Raise shipping", "Done.");
    let before = contents(&windows);
    let variables =
        [("WSL_DISTRO_NAME", "Debian".into()), ("PATH", windows.join("AppData/Local/Microsoft/WindowsApps"))];
    let run = |arguments| Ran::of(home.recall_command(arguments).envs(variables.clone()), b"").json();
    run(&["setup", "--yes", "--json"]);
    let row = &run(&["doctor", "--json"])[0];
    assert_eq!((&row["root"], &row["state"], &row["chats"]), (&json!("claude-windows"), &json!("skipped"), &json!(1)));
    assert_eq!(contents(&windows), before);
}

#[test]
fn uninstall_cleans_a_root_that_nothing_names_any_more_whatever_the_config() {
    let home = used(&["accounts/work/projects", ".local/share/opencode/log"]);
    let before = contents(&home);
    let variables = [("CLAUDE_CONFIG_DIR", home.join("accounts/work")), ("XDG_CONFIG_HOME", home.join("xdg"))];
    Ran::of(home.recall_command(&["autopilot", "on"]).envs(variables), b"").ok();
    assert!(home.join("accounts/work/.claude.json").exists() && home.join("xdg/opencode/plugins/recall.js").exists());

    home.write(".agents/recall/config.toml", "[autopilot]\nconnect = true\n[broken");
    home.recall(&["uninstall"]).ok();
    home.write(".agents/recall/config.toml", "[autopilot]\nconnect = true\n");
    assert_eq!(home.recall(&["autopilot", "run", "--json"]).json()["on"], false);
    assert_eq!(contents(&home), before);
}

#[test]
fn purging_asks_first_and_deletes_only_what_is_recalls() {
    let home = home();
    home.claude("shop").turn("Raise shipping", "Done.");
    home.recall(&["setup", "--yes", "--autopilot"]).ok();
    home.write(".agents/recall/recall.db", "the Python package's");
    home.write(".agents/memory/MEMORY.md", "notes");
    assert!(home.recall(&["uninstall", "--purge"]).fails(1).contains("--yes"));
    assert!(home.join(CLAUDE).exists());

    home.recall(&["uninstall", "--purge", "--yes"]).ok();
    let left: Vec<_> =
        fs::read_dir(home.join(".agents/recall")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!((left, home.read(".agents/memory/MEMORY.md")), (vec!["recall.db".into()], "notes".to_owned()));
}

#[test]
fn uninstall_asks_for_no_agent() {
    assert!(home().recall(&["uninstall"]).ok().contains("No coding agent is connected"));
}
