//! `recall open` and `recall tui`, with a script in place of the agent.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::{Duration, Instant};

use recall_testkit::{Home, Ran, Transcript};

use crate::home;

/// A chat in a folder that exists, and a `claude` that prints how it was started.
fn resumable(home: &Home) -> Transcript {
    let agent =
        home.write("bin/claude", "#!/bin/sh\necho \"started $* in ${PWD##*/} as ${CLAUDE_CONFIG_DIR:-default}\"\n");
    fs::set_permissions(agent, fs::Permissions::from_mode(0o755)).unwrap();
    home.write("code/my shop/README", "");
    let mut chat = home.claude("code/my shop");
    chat.with_id("c1").hours_ago(5).turn("Plan the migration", "The pelican goes first.");
    chat
}

fn open(home: &Home, chat: &str) -> Command {
    let mut command = home.recall_command(&["open", chat]);
    command.env("PATH", home.join("bin"));
    command
}

#[test]
fn a_chat_resumes_in_its_folder_and_root() {
    let home = home();
    let child = resumable(&home).subagent("Look around").reply("Nothing here.").id();
    home.recall(&["index"]).ok();
    let started = |chat: &str| Ran::of(open(&home, chat).env("CLAUDE_CONFIG_DIR", home.join(".claude-work")), b"").ok();
    assert_eq!(started("c1"), "started --resume c1 in my shop as default\n");
    assert_eq!(started(&child), started("c1"));
    let printed = home.recall(&["open", "c1", "--print"]).ok();
    assert_eq!(printed, format!("cd '{}' && claude --resume c1\n", home.join("code/my shop").display()));
}

#[test]
fn says_what_is_gone() {
    let home = home();
    let chat = resumable(&home);
    home.recall(&["index"]).ok();
    let refusal = || Ran::of(&mut open(&home, "c1"), b"").fails(1);
    fs::remove_file(home.join("bin/claude")).unwrap();
    assert!(refusal().contains("install Claude Code"));
    fs::remove_dir_all(home.join("code/my shop")).unwrap();
    assert!(refusal().contains("my shop is gone"));
    fs::remove_file(chat.path()).unwrap();
    assert!(refusal().contains("no longer has its transcript") && refusal().contains("recall show claude:c1"));
}

/// A terminal on a tmux server of its own.
struct Tmux<'a>(&'a Home);

impl Tmux<'_> {
    fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.0.command("tmux").args(["-u", "-S", "tmux.socket"]).args(arguments), b"")
    }

    #[track_caller]
    fn press_until(&self, keys: &[&str], is_done: impl Fn(&str) -> bool) {
        self.run(&[&["send-keys"], keys].concat()).ok();
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            let screen = self.run(&["capture-pane", "-p"]).ok();
            if is_done(&screen) {
                return;
            }
            assert!(Instant::now() < deadline, "after {keys:?}:\n{screen}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        self.run(&["kill-server"]);
    }
}

#[test]
fn the_terminal_ui_searches_filters_previews_and_resumes() {
    let home = home();
    assert!(home.recall(&["tui"]).fails(1).contains("needs a terminal"));
    if Command::new("tmux").arg("-V").output().is_err() {
        return recall_testkit::skip("tmux is not installed");
    }
    resumable(&home);
    home.codex("code/gone").hours_ago(1).turn("Write the post", "The heron is drafted.");
    home.recall(&["index"]).ok();
    let tmux = Tmux(&home);
    let script = format!("PATH=\"$HOME/bin\" '{}' tui; read done", env!("CARGO_BIN_EXE_recall"));
    tmux.run(&["new-session", "-d", "-x", "120", "-y", "24", "sh", "-c", &script]).ok();
    tmux.press_until(&[""], |screen| screen.contains("2 chats") && screen.contains("heron is drafted"));
    tmux.press_until(&["Enter"], |screen| screen.contains("code/gone is gone"));
    tmux.press_until(&["Down"], |screen| screen.contains("pelican goes first"));
    tmux.press_until(&["Tab", "Tab"], |screen| screen.contains("agent: codex") && !screen.contains("migration"));
    tmux.press_until(&["Tab"; 9], |screen| screen.contains("2 chats"));
    tmux.press_until(&["migr"], |screen| screen.contains("1 chat ") && screen.contains("pelican goes first"));
    tmux.press_until(&["Enter"], |screen| screen.contains("started --resume c1 in my shop"));
}

#[test]
fn a_folder_with_a_control_character_gives_no_command_line() {
    let home = home();
    home.write("code/a\u{15}b/README", "");
    home.claude("code/a\u{15}b").with_id("c1").turn("Hello", "Hi.");
    assert!(home.recall(&["open", "c1", "--print"]).fails(1).contains("control character"));
}
