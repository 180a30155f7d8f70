//! The script that installs a release for one user.

use std::path::{Path, PathBuf};

use recall_testkit::{Home, Ran};
use serde_json::{Value, json};

use crate::home;

const PREFIX: &str = "Meine Programme/größer";

fn run(home: &Home, program: impl AsRef<Path>, arguments: &[&str]) -> Ran {
    Ran::of(home.command(program.as_ref()).env("PATH", "/usr/bin:/bin").args(arguments), b"")
}

fn script(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../installers").join(name)
}

fn install(home: &Home) -> Ran {
    run(home, script("install.sh"), &["--from", "release", "--prefix", PREFIX])
}

#[test]
fn installs_upgrades_and_removes_a_release() {
    let home = home();
    let settings = "{\n  \"theme\": \"dark\"\n}\n";
    home.write(".claude/settings.json", settings);
    let prefix = home.join(PREFIX);
    let others = home.write(prefix.join("bin/another-program"), "");
    home.write("built/libraries.md", "# Libraries in Recall\n");
    home.write("built/recall-embed", "a program");
    run(&home, "ln", &["-s", home.program().to_str().unwrap(), "built/recall"]).ok();
    run(&home, script("stage"), &["cli", "built", "release"]).ok();
    let dropped = home.write("release/share/man/man1/recall-dropped.1.gz", "");

    assert!(install(&home).ok().contains("to your PATH"));
    for file in
        ["man/man1/recall.1.gz", "man/man1/recall-search.1.gz", "zsh/site-functions/_recall", "doc/recall/libraries.md"]
    {
        assert!(prefix.join("share").join(file).metadata().unwrap().len() > 0, "{file}");
    }
    assert!(prefix.join("bin/recall-embed").is_file());
    run(&home, prefix.join("bin/recall"), &["install"]).ok();

    std::fs::remove_file(dropped).unwrap();
    install(&home).ok();
    assert!(!prefix.join("share/man/man1/recall-dropped.1.gz").exists());
    let connected: Value = serde_json::from_str(&home.read(".claude/settings.json")).unwrap();
    let hook = connected["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"].as_str().unwrap();
    let repo = home.repo("shop", &[("cart.py", "")]);
    let call =
        json!({"hook_event_name": "UserPromptSubmit", "session_id": "upgraded", "cwd": repo.path(), "prompt": "Hi"});
    Ran::of(home.command("sh").args(["-c", hook]), call.to_string().as_bytes()).ok();
    assert_eq!(home.recall(&["status", "--json"]).json()["sessions"][0]["id"], "claude:upgraded");

    run(&home, script("install.sh"), &["--prefix", PREFIX, "--uninstall"]).ok();
    assert_eq!(home.read(".claude/settings.json"), settings);
    assert_eq!(run(&home, "find", &[prefix.to_str().unwrap(), "-type", "f"]).ok().trim(), others.to_str().unwrap());
}

#[test]
fn says_what_is_missing() {
    let home = home();
    assert!(install(&home).fails(1).contains("holds no bin/recall"));
    assert!(run(&home, script("install.sh"), &["--uninstall"]).fails(1).contains("--prefix"));
    assert!(run(&home, script("install.sh"), &["--prefix"]).fails(2).contains("needs a folder"));
    assert!(run(&home, script("install.sh"), &["--prefix", ""]).fails(2).contains("needs a folder"));

    home.write("apps/share/recall/installed-files", "bin/recall\n");
    let removal = run(&home, script("install.sh"), &["--prefix", "apps/", "--uninstall"]);
    assert!(removal.fails(1).contains("apps/bin/recall is gone"));
}
