//! What is only suggested, and chats that no hook saw.

use itertools::Itertools;
use recall_testkit::Home;
use serde_json::{Value, json};

use super::start;
use crate::briefs::shop;
use crate::dream::rules;
use crate::stores::is_stored;

/// Each suggestion's text and id.
fn suggestions(home: &Home) -> (Vec<String>, Vec<String>) {
    let listed = home.recall(&["memory", "suggestions", "--json"]).json();
    let field = |name| listed.as_array().unwrap().iter().map(|it| it[name].as_str().unwrap().to_owned()).collect_vec();
    (field("text"), field("id"))
}

#[test]
fn old_chats_give_suggestions_and_no_rules() {
    let (home, repo) = shop();
    let said = [
        "From now on wrap lines at 80 columns.",
        "From now on wrap lines at 100 columns.",
        "No, use pnpm.",
        "Don't add comments to the tests.",
        "no, use pnpm instead of npm",
        "I prefer zqsmall commits.",
    ];
    let chats =
        (0..).zip(said).map(|(n, it)| home.claude(repo.path()).hours_ago(90 - n).turn(it, "OK.").id()).collect_vec();
    home.recall(&["index"]).ok();
    let (texts, ids) = suggestions(&home);
    assert_eq!(texts, ["Use pnpm instead of npm", "wrap lines at 100 columns.", "I prefer zqsmall commits."]);
    assert!(rules(&home).is_empty() && start(&home, &repo).is_empty());

    home.recall(&["memory", "suggestions", "--accept", &ids[1], "--dismiss", &ids[0]]).ok();
    assert!(
        start(&home, &repo)
            .contains("this chat is newest.\nIn this project:\n- preference: \"wrap lines at 100 columns.\"")
    );
    home.recall(&["index", "--rebuild"]).ok();
    assert_eq!(suggestions(&home).0, ["I prefer zqsmall commits."]);
    assert!(home.recall(&["memory", "suggestions", "--accept", &ids[0]]).fails(1).contains("no suggestion"));
    home.recall(&["forget", &chats[5], "--yes"]).ok();
    assert!(suggestions(&home).0.is_empty() && !is_stored(&home, "zqsmall"));
}

#[test]
fn a_chat_without_hooks_teaches_once_it_is_indexed() {
    let (home, repo) = shop();
    home.recall(&["index"]).ok();
    home.codex(repo.path()).hours_ago(9).turn("Never edit the lockfile by hand.", "OK.");
    home.codex(repo.path()).turn("Never squash migrations.", "OK.");
    home.recall(&["index"]).ok();
    assert_eq!(rules(&home), ["shop: Never squash migrations."]);
}

#[test]
fn a_growing_chat_keeps_its_suggestions_until_a_rewind_takes_one_back() {
    let (home, _repo) = shop();
    let prompt = |id, text| json!({"id": id, "type": "user", "timestamp": "2026-10-01T10:01:00Z", "content": text});
    let mut rows = format!("{}\n", json!({"sessionId": "grown", "startTime": "2026-10-01T10:00:00Z"}));
    let mut after = |row: Value| {
        rows += &format!("{row}\n");
        home.write(".gemini/tmp/shop/chats/session-grown.jsonl", &rows);
        home.recall(&["index"]).ok();
        suggestions(&home).0.into_iter().sorted().collect_vec()
    };
    let (squash, wrap, force) = ("Never squash migrations.", "Never wrap long lines.", "Never force a push.");
    assert_eq!(after(prompt("one", squash)), [squash]);
    assert_eq!(after(prompt("two", wrap)), [squash, wrap]);
    assert_eq!(after(json!({"$rewindTo": "two"})), [squash]);
    assert_eq!(after(prompt("three", force)), [force, squash]);
}
