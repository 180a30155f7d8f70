//! `recall status` and `recall resolve`.

use serde_json::{Value, json};

use super::*;

fn status(home: &Home) -> Value {
    home.recall(&["status", "--json"]).json()
}

fn states(home: &Home) -> Vec<String> {
    status(home)["sessions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|session| session["state"].as_str().unwrap().into())
        .collect()
}

#[test]
fn an_overlap_shows_from_the_refusal_until_the_commit() {
    let home = home();
    assert!(home.recall(&[]).ok().starts_with("All quiet"));
    let repo = shop(&home);
    let (mut a, mut b) = pair(&home, &repo);
    set(&mut a, CART, 10, "a");
    set(&mut b, CART, 10, "b");
    let now = status(&home);
    assert_eq!((&now["level"], &now["overlaps"][0]["sessions"]), (&json!("act"), &json!([a.id(), b.id()])));
    let printed = home.recall(&[]).ok();
    assert!(printed.contains("src/cart.py in ~/code/shop: the same lines") && !printed.contains(" \n"), "{printed}");

    let resolve = |repo: &str| home.recall(&["resolve", "--repo", repo, "--file", CART, "--json"]).json();
    let sent = resolve("shop");
    assert_eq!((&sent["sent"], &resolve("code/shop/src")["sent"]), (&json!(2), &json!(0)));
    assert_eq!(status(&home)["overlaps"][0]["sent_at"], sent["sent_at"]);
    assert!(b.prompt("go on").contains("pressed Resolve"));

    repo.commit("Raise");
    assert_eq!((&status(&home)["level"], &status(&home)["overlaps"]), (&json!("none"), &json!([])));
    assert_silent(&a.stop("Done"));
}

#[test]
fn a_chat_that_waits_comes_first_and_one_without_hooks_is_listed() {
    let home = home();
    let repo = shop(&home);
    let (mut a, mut b) = pair(&home, &repo);
    home.codex(repo.path()).turn("Work in the dark", "Done");
    b.hook("PermissionRequest", json!({}));
    assert_eq!(states(&home), ["waiting", "working", "idle"]);
    assert_eq!(
        (&status(&home)["level"], &status(&home)["sessions"][2]["title"]),
        (&json!("act"), &json!("Work in the dark"))
    );
    a.end();
    b.stop("Done");
    assert_eq!(states(&home), ["idle", "idle", "ended"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_chat_ends_with_its_agents_process() {
    use std::os::unix::process::CommandExt;

    let home = home();
    let chat = LiveChat::new(&home, home.codex(shop(&home).path()));
    let payload = chat.payload("SessionStart", json!({"source": "startup"})).to_string();
    let script = "recall hook --agent codex; recall status --json; true";
    let mut agent = home.command("bash");
    let running = recall_testkit::Ran::of(agent.arg0("codex").args(["-c", script]), payload.as_bytes()).json();
    assert_eq!(running["sessions"][0]["state"], "idle");
    assert_eq!(states(&home), ["ended"]);
}
