//! Wrong keys, damaged objects and later formats.

use std::fs;

use recall_testkit::Ran;

use super::{Store, chats, files, sync, sync_in_turn};
use crate::home;

#[test]
fn a_wrong_key_is_refused_and_the_right_one_is_taken_however_it_was_saved() {
    let (store, [laptop]) = Store::with(["laptop"]);
    let (server, before, wrong) = (home(), files(&store.path()), "ab".repeat(32));
    assert!(store.join(&server, "server", wrong.as_bytes()).fails(1).contains("this key does not open the store"));
    assert!(store.join(&server, "server", b"hunter2").fails(2).contains("not a sync key"));
    assert!(files(server.path()).is_empty());

    laptop.claude("code/shop").turn("Plan", "Done.");
    files(&laptop.join(".agents/recall/keys")).keys().for_each(|path| fs::write(path, &wrong).unwrap());
    assert!(laptop.recall(&["sync"]).fails(1).contains("this key does not open the store"));
    assert!(laptop.recall(&["sync", "status"]).ok().contains("this key does not open the store"));
    assert!(laptop.recall(&["doctor"]).stdout.contains("this key does not open the store"));
    assert_eq!(files(&store.path()), before);

    let notepad = format!("\u{feff}{} \r\n", store.key.to_uppercase());
    store.join(&laptop, "laptop", &notepad.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).ok();
    assert!(laptop.recall(&["sync", "status", "--json"]).json()["problem"].is_null());
    assert_eq!(sync(&laptop)["sent_chats"], 1);
    assert!(!laptop.read(".agents/recall/config.toml").contains(&store.key));
    for command in [&["key"][..], &["setup", "other"], &["join", "other"], &["notes", "other"]] {
        let ran = Ran::of(laptop.recall_command(&["sync"]).args(command).env("CLAUDE_CODE_SESSION_ID", "1"), b"");
        assert!(ran.fails(1).contains("inside a chat"));
    }
    assert!(laptop.recall(&["sync", "setup", "other"]).fails(1).contains("recall sync off"));
}

#[test]
fn a_store_that_is_named_wrongly_changes_nothing() {
    let (store, []) = Store::with([]);
    let (home, path) = (home(), store.path().display().to_string());
    for (arguments, code, complaint) in [
        (&["setup", path.as_str()][..], 1, "set up already"),
        (&["join", "~/missing"], 1, "is not there"),
        (&["join", "~"], 1, "no store of Recall's"),
        (&["setup", "ftp://history"], 2, "names no store"),
        (&["setup", "me@devbox:/srv/recall"], 2, "names no store"),
        (&["setup", "s3:/history"], 2, "names no store"),
        (&["setup", "s3://history"], 2, "--endpoint"),
        (&["setup", "s3://history", "--endpoint", "http://127.0.0.1:9"], 2, "--access-key-id"),
        (&["setup", "s3://history", "--endpoint", "http://127.0.0.1:9", "--access-key-id", "me"], 2, "the secret"),
        (&[], 1, "not set up"),
        (&["notes", "https://me:hunter2hunter2@127.0.0.1:9/notes.git"], 2, "holds a secret"),
        (&["notes", "~/missing.git"], 1, "cannot reach that git remote"),
    ] {
        let said = home.recall(&[&["sync"], arguments].concat()).fails(code);
        assert!(said.contains(complaint), "{said}");
    }
    assert!(files(home.path()).is_empty());
}

#[test]
fn a_damaged_piece_is_refused_until_its_machine_sends_it_again() {
    let (store, [laptop, server]) = Store::with(["laptop", "server"]);
    laptop.claude("code/shop").turn("One", "Yes.");
    sync(&laptop);
    laptop.claude("code/shop").turn("Two", "Yes.");
    sync(&laptop);
    let [first, second] = &store.pieces()[..] else { panic!("there are not two pieces") };
    let whole = fs::read(first).unwrap();
    let mut altered = whole.clone();
    altered[whole.len() - 40] ^= 1;
    for damaged in [altered, whole[..whole.len() - 1].to_vec(), Vec::new(), fs::read(second).unwrap()] {
        fs::write(first, damaged).unwrap();
        assert!(server.recall(&["sync"]).fails(1).contains("0000000001.age in the store is altered or cut off"));
        assert!(chats(&server).is_empty());
    }
    sync_in_turn(&[&laptop, &server]);
    assert_eq!(chats(&server), ["One on laptop", "Two on laptop"]);
}

#[test]
fn damaged_policies_hold_their_machine_up_until_it_writes_them_again() {
    let (store, [laptop, server]) = Store::with(["laptop", "server"]);
    laptop.claude("code/shop").turn("One", "Yes.");
    sync(&laptop);
    let (policies, whole) = files(&store.path().join("policies")).pop_first().unwrap();
    fs::write(policies, &whole[..whole.len() / 2]).unwrap();
    assert!(server.recall(&["sync"]).fails(1).contains("altered or cut off"));
    assert!(chats(&server).is_empty());
    sync_in_turn(&[&laptop, &server]);
    assert_eq!(chats(&server), ["One on laptop"]);
}

#[test]
fn a_piece_that_has_not_arrived_is_waited_for_or_passed_over() {
    let (store, [laptop, server, desktop]) = Store::with(["laptop", "server", "desktop"]);
    laptop.claude("code/shop").turn("One", "Yes.");
    sync(&laptop);
    laptop.claude("code/shop").turn("Two", "Yes.");
    sync(&laptop);
    let (first, aside) = (store.pieces().remove(0), store.path().join("machines/conflicted copy.age"));
    fs::rename(&first, &aside).unwrap();
    assert!(sync(&server)["notices"][0].as_str().unwrap().contains("laptop sent has not arrived"));
    assert!(desktop.recall(&["sync", "--skip-damaged"]).ok().contains("Passed over 1 damaged piece"));
    fs::rename(&aside, &first).unwrap();
    sync(&server);
    assert_eq!((chats(&server).len(), chats(&desktop)), (2, vec!["Two on laptop".to_owned()]));
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let (store, [laptop, server]) = Store::with(["laptop", "server"]);
    laptop.claude("code/shop").turn("One", "Yes.");
    server.claude("code/shop").turn("Two", "Yes.");
    sync(&laptop);
    let later = |text: String| text.replacen("\"format\":1", "\"format\":2", 1);
    let mut recipient = age::scrypt::Recipient::new(store.key.clone().into());
    recipient.set_work_factor(1);
    let (head, sealed) = files(&store.path().join("machines")).pop_first().unwrap();
    let packed = zstd::encode_all(later(store.decrypt(&sealed)).as_bytes(), 1).unwrap();
    let marker = store.path().join("recall-sync.json");
    for (object, newer) in [
        (head, age::encrypt(&recipient, &packed).unwrap()),
        (marker.clone(), later(fs::read_to_string(marker).unwrap()).into_bytes()),
    ] {
        fs::write(object, newer).unwrap();
        let before = files(&store.path());
        assert!(server.recall(&["sync"]).fails(1).contains("written by a newer Recall"));
        assert_eq!((files(&store.path()), chats(&server)), (before, vec!["Two".to_owned()]));
    }
}
