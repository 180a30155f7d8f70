use std::fs;
use std::path::Path;
use std::process::Command;

use jiff::Timestamp;
use jiff::civil::{Date, date};
use recall_memory::notes::{self, Note, NoteType, Notebook, Place, Rule, RuleChangeKind};

const TODAY: Date = date(2026, 12, 25);
const NOW: Timestamp = Timestamp::constant(1_798_200_000, 0);

fn shop() -> Place {
    Place::Project { key: "path:/code/shop".to_owned() }
}

/// Commits a note of the shop project. Each rule is its text and its chat.
fn add(folder: &Path, title: &str, rules: &[(&str, &str)]) -> String {
    let mut book = Notebook::open(folder, TODAY).unwrap();
    let mut note = Note::new(NoteType::Fact, title, TODAY);
    note.move_to(&shop(), Some("shop"));
    for (text, chat) in rules {
        let (sources, evidence) = (vec![chat.to_string()], Some(format!("quoted from {chat}")));
        note.add_rule(Rule { sources, evidence, evidence_from: Some(chat.to_string()), ..Rule::by_hand(text, TODAY) });
    }
    note.touch(TODAY);
    let id = book.add(note);
    book.commit("Add a note", NOW).unwrap().unwrap();
    id
}

fn git(folder: &Path, arguments: &[&str]) -> String {
    let output = Command::new("git").args(arguments).current_dir(folder).env("HOME", folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

#[test]
fn what_the_person_deleted_is_rejected_and_a_broken_note_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let path = |id: &str| folder.path().join(format!("projects/shop/{id}.md"));
    let deleted = add(folder.path(), "Hosting", &[("The shop is hosted in Oslo.", "claude:a")]);
    let broken = add(folder.path(), "Money", &[("Prices are in cents.", "claude:a")]);
    fs::remove_file(path(&deleted)).unwrap();
    fs::write(path(&broken), "---\ntitle: [\n---\nMine.").unwrap();

    let mut book = Notebook::open(folder.path(), TODAY).unwrap();
    book.commit("Follow", NOW).unwrap();
    assert!(book.rejects(&shop(), "the shop is hosted in Oslo"));
    assert!(!book.rejects(&shop(), "Prices are in cents."));
    assert_eq!(book.problems()[0].path, path(&broken));
    assert_eq!(fs::read_to_string(path(&broken)).unwrap(), "---\ntitle: [\n---\nMine.");
    assert!(!fs::read_to_string(folder.path().join(".recall/notes.json")).unwrap().contains("Oslo"));
}

#[test]
fn a_file_that_changed_meanwhile_stands() {
    let folder = tempfile::tempdir().unwrap();
    let id = add(folder.path(), "Money", &[("Prices are in cents.", "claude:a")]);
    let mut book = Notebook::open(folder.path(), TODAY).unwrap();
    let path = book.path_of(book.note(&id).unwrap());
    book.note_mut(&id).unwrap().add_rule(Rule::by_hand("Tax comes last.", TODAY));
    let theirs = fs::read_to_string(&path).unwrap() + "Never floats.\n";
    fs::write(&path, &theirs).unwrap();
    assert!(book.save().is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), theirs);
}

#[test]
fn history_tells_what_happened_to_each_rule() {
    let folder = tempfile::tempdir().unwrap();
    let id = add(folder.path(), "Money", &[("Prices are in cents.", "claude:a"), ("Tax comes last.", "claude:a")]);
    let mut book = Notebook::open(folder.path(), TODAY).unwrap();
    book.note_mut(&id).unwrap().set_body("Prices are in whole cents.", TODAY);
    book.commit("Edit", NOW).unwrap();
    assert_eq!(book.commit("Nothing", NOW).unwrap(), None);
    let history = notes::history(folder.path(), Some(&id), 10).unwrap();
    let kinds: Vec<Vec<_>> = history.iter().map(|commit| commit.changes.iter().map(|c| c.change).collect()).collect();
    use RuleChangeKind::*;
    assert_eq!(kinds, [[Refined, Deleted], [Added, Added]]);
}

#[test]
fn search_puts_the_rare_word_first_and_hides_muted_rules_from_agents() {
    let folder = tempfile::tempdir().unwrap();
    add(folder.path(), "Tests", &[("Tests use the staging database.", "claude:a")]);
    add(folder.path(), "Backups", &[("The database is copied nightly.", "claude:a")]);
    let id = add(folder.path(), "Releases", &[("Changelogs are merged first.", "claude:a")]);
    let mut book = Notebook::read(folder.path(), TODAY);
    assert_eq!(notes::search(book.notes(), Note::served_rules, "database changelog")[0].note.id, id);
    book.note_mut(&id).unwrap().rules[0].muted = true;
    assert!(notes::search(book.notes(), Note::served_rules, "changelog releases").is_empty());
    assert_eq!(notes::search(book.notes(), Note::active_rules, "changelog").len(), 1);
}

#[test]
fn a_forgotten_chat_leaves_nothing_in_any_git_object() {
    let folder = tempfile::tempdir().unwrap();
    let gone = "claude:gone";
    add(folder.path(), "Zanzibar", &[("The merger is with Quetzal.", gone)]);
    let id = add(folder.path(), "Money", &[("Payroll is at Xylo.", gone), ("Prices are in cents.", gone)]);
    let mut book = Notebook::open(folder.path(), TODAY).unwrap();
    book.note_mut(&id).unwrap().rules[1].sources.push("codex:kept".to_owned());
    book.commit("Confirm", NOW).unwrap();
    git(folder.path(), &["tag", "before"]);
    git(folder.path(), &["gc", "--quiet"]);

    book.forget(&[gone.to_owned()], NOW).unwrap();
    let objects = git(folder.path(), &["cat-file", "--batch-all-objects", "--batch"]).to_lowercase();
    for word in ["zanzibar", "quetzal", "xylo", gone] {
        assert!(!objects.contains(word), "{word} is left in:\n{objects}");
    }
    assert_eq!(book.notes().iter().map(Note::body).collect::<Vec<_>>(), ["Prices are in cents."]);
    assert!(git(folder.path(), &["log", "--format=%s"]).contains("Confirm"));
    assert_eq!(git(folder.path(), &["status", "--porcelain"]), "");
    git(folder.path(), &["fsck", "--strict"]);
}
