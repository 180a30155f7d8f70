//! Entries keep working wherever the program is put, and when it is upgraded or moved.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use recall_testkit::desktop::until;
use recall_testkit::{Home, Ran};
use serde_json::json;

use crate::install::{json_in, used};

const CLAUDE: &str = ".claude/settings.json";

/// Puts the built program at `path` in the home. Another process copies it, since a file that this one has open for
/// writing could not be run.
fn place(home: &Home, path: &str) -> PathBuf {
    let path = home.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    if fs::hard_link(home.program(), &path).is_err() {
        Ran::of(home.command("cp").arg(home.program()).arg(&path), b"").ok();
    }
    path
}

/// With no `recall` on the `PATH`.
fn command(home: &Home, program: &Path, arguments: &[&str]) -> Command {
    let mut command = home.command(program);
    command.args(arguments).env("PATH", home.join("nowhere"));
    command
}

fn run(home: &Home, program: &Path, arguments: &[&str]) -> String {
    Ran::of(&mut command(home, program, arguments), b"").ok()
}

/// Runs the agent's `SessionStart` entry in a shell, and asserts that it reached Recall.
#[track_caller]
fn hook_works(home: &Home, file: &str, chat: &str) {
    let entry = json_in(home, file)["hooks"]["SessionStart"][0]["hooks"][0]["command"].take();
    let payload = json!({"hook_event_name": "SessionStart", "session_id": chat, "cwd": home.path()}).to_string();
    Ran::of(&mut command(home, Path::new("/bin/sh"), &["-c", entry.as_str().unwrap()]), payload.as_bytes()).ok();
    assert!(home.recall(&["status", "--json"]).ok().contains(chat), "{entry}");
}

struct Daemon(Child);

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn a_path_with_spaces_quotes_and_other_letters_reaches_recall() {
    let home = used(&[".claude/projects", ".codex/sessions", ".gemini/tmp"]);
    let program = place(&home, "Zoë's \"apps\" $HOME `x` \\ 日本語!/recall");
    run(&home, &program, &["install"]);
    for (file, chat) in [(CLAUDE, "first"), (".codex/hooks.json", "second"), (".gemini/settings.json", "third")] {
        hook_works(&home, file, chat);
    }
    assert!(!run(&home, &program, &["install"]).contains("updated"));
    run(&home, &program, &["uninstall"]);
    assert!(!home.join(CLAUDE).exists());
}

#[test]
fn hooks_outlast_a_homebrew_upgrade() {
    let home = used(&[".claude/projects", "brew/opt"]);
    let old = place(&home, "brew/Cellar/recall/1.0/bin/recall");
    symlink("../Cellar/recall/1.0", home.join("brew/opt/recall")).unwrap();
    Ran::of(command(&home, &old, &["install"]).env("PATH", old.parent().unwrap()), b"").ok();

    fs::rename(home.join("brew/Cellar/recall/1.0"), home.join("brew/Cellar/recall/2.0")).unwrap();
    fs::remove_file(home.join("brew/opt/recall")).unwrap();
    symlink("../Cellar/recall/2.0", home.join("brew/opt/recall")).unwrap();
    hook_works(&home, CLAUDE, "upgraded");
}

#[test]
fn hooks_outlast_a_move_of_the_app_and_follow_its_upgrade() {
    let home = used(&[".claude/projects"]);
    let downloaded = place(&home, "AppTranslocation/7F/d/Recall.app/Contents/MacOS/recall");
    run(&home, &downloaded, &["install"]);
    let settings = home.read(CLAUDE);
    fs::rename(home.join("AppTranslocation/7F/d"), home.join("Applications")).unwrap();
    hook_works(&home, CLAUDE, "moved");

    fs::remove_file(home.join(".agents/recall/command/recall")).unwrap();
    let moved = home.join("Applications/Recall.app/Contents/MacOS/recall");
    assert!(run(&home, &moved, &["doctor"]).contains("command/recall, which is gone"));
    home.write(".agents/recall/command/recall", "an earlier release");
    run(&home, &moved, &["install"]);
    hook_works(&home, CLAUDE, "upgraded");
    assert_eq!(home.read(CLAUDE), settings);
    run(&home, &moved, &["uninstall", "--purge", "--yes"]);
    assert!(!home.join(CLAUDE).exists() && !home.join(".agents/recall/command").exists());
}

#[test]
fn the_engine_points_what_is_installed_at_a_moved_program() {
    let home = used(&[".claude/projects"]);
    let old = place(&home, "Downloads/recall");
    run(&home, &old, &["setup", "--yes", "--link", "--statusline"]);
    run(&home, &old, &["uninstall", "--only", "skill"]);
    fs::rename(home.join("Downloads"), home.join("Tools")).unwrap();
    let mut daemon = command(&home, &home.join("Tools/recall"), &["daemon"]);
    let _daemon = Daemon(daemon.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    until("the entries follow", || [".claude.json", CLAUDE].iter().all(|file| !home.read(file).contains("Downloads")));
    hook_works(&home, CLAUDE, "moved");
    assert!(home.read(CLAUDE).contains("Tools/recall statusline") && home.join(".local/bin/recall").exists());
    assert!(!home.join(".claude/skills/recall").exists());
}

#[test]
fn the_embedding_program_goes_with_the_command_and_its_absence_is_explained() {
    let home = used(&[".claude/projects"]);
    let bundled = place(&home, "Applications/Recall.app/Contents/MacOS/recall");
    let error = Ran::of(&mut command(&home, &bundled, &["embed"]), b"").fails(1);
    assert!(error.contains("MacOS/recall-embed") && error.contains("make embeddings"), "{error}");

    home.write(bundled.with_file_name("recall-embed"), "a program");
    run(&home, &bundled, &["install"]);
    assert_eq!(home.read(".agents/recall/command/recall-embed"), "a program");
}
