//! `recall usage`, muting, and what a receipt may keep.

use recall_testkit::Home;

use super::{ROUNDING, claude, lacks, note, rounding_chat, shop};

fn live_bytes(home: &Home) -> String {
    let read = |name| std::fs::read(home.join(".agents/recall").join(name)).unwrap_or_default();
    String::from_utf8_lossy(&["live.db", "live.db-wal"].map(read).concat()).into_owned()
}

#[test]
fn usage_counts_real_briefs_and_each_item_can_be_muted() {
    let (home, repo) = shop();
    let past = rounding_chat(&home, "code/shop");
    note(&home, "style", "", &["Answers are short."]);
    repo.write("GEMINI.md", "Use tabs.\n");
    assert!(home.recall(&["jit", ROUNDING]).ok().contains("confidence"));
    assert_eq!(home.recall(&["usage", "--json"]).json()["total"]["briefs"], 0);

    let chat = home.live_claude(repo.path(), ROUNDING);
    let usage = home.recall(&["usage", "--json"]).json();
    assert_eq!([&usage["chats"], &usage["total"]["briefs"], &usage["total"]["items"]], [1, 2, 3]);
    assert!(usage["total"]["tokens"].as_u64() > Some(100));
    assert!(home.recall(&["usage"]).ok().contains(&past));

    let items = || {
        let receipts = home.recall(&["usage", &chat.id(), "--json"]).json();
        receipts
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|receipt| receipt["items"].as_array().unwrap().clone())
            .collect::<Vec<_>>()
    };
    for (flag, muted) in [("--mute", true), ("--unmute", false)] {
        items().iter().for_each(|item| drop(home.recall(&["jit", flag, item["id"].as_str().unwrap()]).ok()));
        assert!(items().iter().all(|item| item["muted"] == muted));
        let start = home.recall(&["context", "--project", "code/shop"]).ok();
        assert_eq!([start.contains("short"), start.contains("GEMINI")], [!muted; 2]);
        let dry = home.recall(&["jit", "Coupons were rounded for each line, totals use Decimal", "--json"]).json();
        assert_eq!(dry[if muted { "passed" } else { "items" }][0]["id"], past);
    }
    assert!(home.recall(&["jit", "--mute", "walrus"]).fails(1).contains("no note, chat or file"));
}

#[test]
fn a_receipt_is_redacted_and_goes_with_either_chat() {
    let (home, repo) = shop();
    let past = rounding_chat(&home, "code/shop");
    note(&home, "style", "", &["Answers are short."]);
    let key = format!("ghp_{}", "a1B2c3".repeat(6));
    let chat = home.live_claude(repo.path(), &format!("Coupon rounding loses a cent on checkout totals {key}"));
    assert!(live_bytes(&home).contains("Decimal") && !live_bytes(&home).contains(&key));

    home.recall(&["forget", &past, "--yes"]).ok();
    assert!(!live_bytes(&home).contains("Decimal") && !live_bytes(&home).contains(&past));
    assert!(live_bytes(&home).contains("Answers are short."));
    home.recall(&["forget", &chat.id(), "--yes"]).ok();
    assert!(!live_bytes(&home).contains("Answers are short."));
}

#[test]
fn without_a_log_or_in_private_no_words_are_kept_and_nothing_comes_twice() {
    for is_private in [false, true] {
        let (home, repo) = shop();
        let past = rounding_chat(&home, "code/acme");
        if is_private {
            home.recall(&["private", "on", "--project", "code/shop", "--mode", "read-only"]).ok();
        } else {
            home.write(".agents/recall/config.toml", "usage_log = false\n");
        }
        let mut chat = claude(&home, repo.path());
        chat.prompt(ROUNDING).mentions(&[&past]);
        lacks(&chat.prompt(ROUNDING), &[&past]);
        assert!(!live_bytes(&home).contains("Decimal"));
        assert_eq!(live_bytes(&home).contains("lose a cent"), !is_private);
        assert_eq!(home.recall(&["usage", "--json"]).json()["total"]["briefs"], 0);
    }
}
