//! Notes between machines, through a bare repository.

use std::fs;

use recall_testkit::{Home, Ran};

use super::{Store, sync, sync_in_turn};
use crate::dream::{dream, git, model, rules, with_model};
use crate::home;

const STYLE: &str = ".agents/memory/global/style.md";

/// Makes a remote in the first machine's home, and names it on each.
fn share(machines: &[&Home]) -> String {
    let remote = machines[0].join("notes.git").display().to_string();
    Ran::of(machines[0].command("git").args(["init", "--quiet", "--bare", &remote]), b"").ok();
    for machine in machines {
        machine.recall(&["sync", "notes", &remote]).ok();
    }
    remote
}

fn write_style(machine: &Home) {
    let rules = "- {id: tabs, text: Indent with tabs.}\n- {id: lines, text: Keep lines short.}\n- {id: names, text: Spell names out.}";
    let body = "- Indent with tabs.\n- Keep lines short.\n- Spell names out.";
    machine.write(STYLE, format!("---\nid: style\ntitle: Style\nrules:\n{rules}\n---\n{body}\n"));
}

fn edit(machine: &Home, old: &str, new: &str) {
    let text = machine.read(STYLE);
    let (front, body) = text.rsplit_once("---\n").unwrap();
    machine.write(STYLE, format!("{front}---\n{}", body.replace(old, new)));
}

#[test]
fn two_machines_edits_of_one_note_merge_rule_by_rule() {
    let (laptop, server) = (home(), home());
    write_style(&laptop);
    laptop.write(".agents/memory/global/old.md", "---\ntitle: Old\n---\nUse the old server.\n");
    laptop.write(".agents/memory/projects.yaml", "shop:\n  words: [cart]\n");
    share(&[&laptop, &server]);
    sync_in_turn(&[&laptop, &server]);

    edit(&laptop, "Indent with tabs.", "Indent with spaces.");
    laptop.write(".agents/memory/projects.yaml", "shop:\n  words: [cart, till]\n");
    fs::remove_file(laptop.join(".agents/memory/global/old.md")).unwrap();
    edit(&server, "- Keep lines short.", "- Write tests first.");
    server.recall(&["memory", "mute", "style:names"]).ok();
    server.write(".agents/memory/projects.yaml", "shop:\n  words: [cart, basket]\n");
    sync_in_turn(&[&laptop, &server, &laptop]);

    assert_eq!(laptop.read(STYLE), server.read(STYLE));
    let mut merged = rules(&laptop);
    merged.sort();
    assert_eq!(merged, ["general: Indent with spaces.", "general: Spell names out.", "general: Write tests first."]);
    assert!(laptop.read(STYLE).contains("muted: true") && !server.join(".agents/memory/global/old.md").exists());
    assert!(["till", "basket"].iter().all(|word| laptop.read(".agents/memory/projects.yaml").contains(word)));
    assert_eq!([&server, &laptop].map(|machine| machine.recall(&["sync"]).ok()), ["Nothing new.\n"; 2]);
}

#[test]
fn a_remote_that_was_started_afresh_deletes_nothing() {
    let (laptop, server) = (home(), home());
    write_style(&laptop);
    let remote = share(&[&laptop]);
    sync(&laptop);
    fs::remove_dir_all(remote).unwrap();
    assert!(laptop.recall(&["sync"]).fails(1).contains("the notes are not synced"));
    server.write(".agents/memory/global/new.md", "---\ntitle: New\n---\nUse the new server.\n");
    share(&[&laptop, &server]);
    sync_in_turn(&[&server, &laptop]);
    assert_eq!(rules(&laptop).len(), 4);
}

#[test]
fn a_note_that_grows_too_large_is_not_taken_for_deleted() {
    let (laptop, server) = (home(), home());
    write_style(&laptop);
    share(&[&laptop, &server]);
    sync_in_turn(&[&laptop, &server]);
    laptop.write(STYLE, laptop.read(STYLE) + &"A pasted log.\n".repeat(80_000));
    assert!(laptop.recall(&["sync"]).fails(1).contains("style.md is larger than 1 MB"));
    sync(&server);
    assert_eq!(rules(&server).len(), 3);
}

#[test]
fn notes_with_a_secret_stay_until_the_person_sends_them() {
    let (laptop, server) = (home(), home());
    write_style(&laptop);
    share(&[&laptop, &server]);
    sync(&laptop);
    let token = concat!("ghp_", "Zq7Xk2Lm9Pv4Rt8Wb3Nc6Yd1Hf5Jg0SaEuTo");
    edit(&laptop, "tabs", token);
    let has_arrived = || {
        sync(&server);
        server.read(STYLE).contains(token)
    };
    let refusal = laptop.recall(&["sync"]).fails(1);
    assert!(refusal.contains("style.md") && refusal.contains("--with-secrets"), "{refusal}");
    assert!(!has_arrived());
    laptop.recall(&["sync", "--with-secrets"]).ok();
    assert!(has_arrived());
}

#[cfg(unix)]
#[test]
fn only_notes_are_taken_from_the_remote() {
    let (laptop, other) = (home(), home());
    let remote = share(&[&laptop]);
    let repo = other.repo("notes", &[("README.md", "Hello\n"), ("run.sh", "true\n"), (".hidden/note.md", "No\n")]);
    std::os::unix::fs::symlink("../../outside", repo.path().join("link.md")).unwrap();
    for arguments in [&["add", "."][..], &["commit", "-m", "Link"], &["push", &remote, "main:recall-notes"]] {
        Ran::of(other.command("git").current_dir(repo.path()).args(arguments), b"").ok();
    }
    sync(&laptop);
    assert_eq!(git(&laptop, &["ls-files"]), ".recall/notes.json\nMEMORY.md\nREADME.md\n");
    assert!(!super::files(&laptop.join(".agents/memory")).keys().any(|path| path.ends_with("run.sh")));
}

#[test]
fn one_machine_learns_from_a_chat_and_all_forget_what_it_taught() {
    let (store, []) = Store::with([]);
    let ((laptop, _provider), (server, idle_provider)) = (with_model(model), with_model(model));
    store.join(&laptop, "laptop", store.key.as_bytes()).ok();
    store.join(&server, "server", store.key.as_bytes()).ok();
    let remote = share(&[&laptop, &server]);
    write_style(&server);
    let chat = laptop.claude("code/shop").hours_ago(9).turn("RULE Prices are kept in zqcents", "Noted.").id();
    sync_in_turn(&[&laptop, &server]);
    dream(&server, &["--no-batch"]);
    assert!(idle_provider.calls().iter().all(|call| !call.prompt().contains("zqcents")));
    dream(&laptop, &["--no-batch"]);
    sync_in_turn(&[&laptop, &server]);
    assert!(rules(&server).iter().any(|rule| rule.contains("zqcents")));

    laptop.recall(&["forget", &chat, "--notes", "--yes"]).ok();
    edit(&server, "tabs", "spaces");
    sync_in_turn(&[&server, &laptop, &server]);
    for machine in [&laptop, &server] {
        let objects = git(machine, &["cat-file", "--batch-all-objects", "--batch"]);
        assert!(objects.contains("Indent with spaces") && !objects.contains("zqcents"));
    }
    assert!(!git(&laptop, &["--git-dir", &remote, "log", "--all", "--patch"]).contains("zqcents"));
    sync(&laptop);
    assert_eq!([&server, &laptop].map(|machine| machine.recall(&["sync"]).ok()), ["Nothing new.\n"; 2]);
}
