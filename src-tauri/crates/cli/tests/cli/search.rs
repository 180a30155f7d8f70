//! `recall search`

use recall_testkit::{Home, Ran};
use serde_json::{Value, json};

use crate::home;

fn results(home: &Home, arguments: &[&str]) -> Vec<Value> {
    serde_json::from_value(home.recall(&[&["search", "--json"], arguments].concat()).json()).unwrap()
}

fn ids(home: &Home, arguments: &[&str]) -> Vec<String> {
    results(home, arguments).iter().map(|chat| chat["chat_id"].as_str().unwrap().to_owned()).collect()
}

fn index(home: &Home) {
    home.recall(&["index"]).ok();
}

#[test]
fn lists_a_chat_with_its_best_passages() {
    let home = home();
    let mut chat = home.claude("code/shop");
    chat.with_id("c1").at("2026-03-01T09:00:00Z").title("Ledger drift");
    chat.turn("Why do the totals drift?", "Rounding. \x1b[2JIt drifts by a cent.");
    index(&home);
    insta::assert_snapshot!(home.recall(&["search", "drift", "cent"]).ok(), @"
    Ledger drift
    claude:c1  shop (main) · 2026-03-01 09:00 · 2 messages
      #1 assistant: Rounding. [2JIt «drifts» by a «cent».
      #0 user: Why do the totals «drift»?
    ");
    let found = &results(&home, &["cent"])[0];
    let seq = found["hits"][0]["seq"].as_u64().unwrap();
    let shown = home.recall(&["show", "c1", "--json"]).json();
    assert!(shown["messages"].as_array().unwrap().iter().any(|row| row["seq"] == seq && row["role"] == "assistant"));
    assert_eq!(
        [&found["title"], &found["project"], &found["matches"]],
        [&json!("Ledger drift"), &json!("shop"), &json!(1)]
    );
}

#[test]
fn finds_what_was_typed_however_it_is_written() {
    let home = home();
    let examples: &[(&str, &[&str])] = &[
        (
            "The tapir report is NOT ready",
            &["tapir NOT ready", "\"tapir", "title:tapir*", "main:tapir", "(TAPIR", "tapirs"],
        ),
        ("请把缓存清理移到凌晨", &["缓存清理", "凌晨", "凌"]),
        ("修复okapi错误", &["okapi"]),
        ("배포가 실패했습니다", &["배포"]),
        ("Das Pru\u{308}fprotokoll fehlt", &["Prüfprotokoll", "PRUFPROTOKOLL"]),
        ("Rename parseIbexHeader", &["parseIbexHeader", "ibex header", "parse_ibex_header", "PARSEIBEXHEADER"]),
        ("Pass --no-quoll to src/wombat/main.rs:7", &["--no-quoll", "wombat/main.rs"]),
    ];
    let chats: Vec<_> = examples.iter().map(|(text, _)| home.claude("code/shop").turn(text, "Done.").id()).collect();
    home.claude("code/shop").turn("The title of the report, see main.rs", "存货已经理清");
    index(&home);
    for ((_, queries), chat) in examples.iter().zip(&chats) {
        for query in *queries {
            assert_eq!(ids(&home, &["--", query]).first(), Some(chat), "{query}");
        }
    }
    assert_eq!(ids(&home, &["缓存清理"]).len(), 1);
}

#[test]
fn the_very_phrase_and_the_edited_file_rank_first() {
    let home = home();
    let failed = home.codex("code/shop").prompt("Run it").failed_shell("make", "pool closed during commit", 2).id();
    let edited = home.claude("code/shop").prompt("Fix it").edit("src/tax.rs", "a", "b").id();
    home.claude("code/shop")
        .turn("Commit the pool.", "The commit is closed, during pool hours.")
        .read("src/tax.rs", "a");
    index(&home);
    assert_eq!(ids(&home, &["pool closed during commit"])[0], failed);
    assert_eq!(ids(&home, &["src/tax.rs"])[0], edited);
}

#[test]
fn a_named_month_lifts_the_chats_of_that_month() {
    let home = home();
    let march = home.claude("code/shop").at("2026-03-10T09:00:00Z").turn("The outage again", "Yes.").id();
    let june = home.claude("code/shop").at("2026-06-10T09:00:00Z").turn("The outage again", "Yes.").id();
    index(&home);
    assert_eq!(ids(&home, &["outage"]), [june.clone(), march.clone()]);
    assert_eq!(ids(&home, &["outage in March 2026"]), [march, june]);
}

#[test]
fn filters_narrow_the_search() {
    let home = home();
    let old = home.claude("code/shop").hours_ago(200).turn("Feed the walrus", "Done.").id();
    let new = home.codex("code/blog").hours_ago(1).turn("Hello", "The walrus is fed.").id();
    index(&home);
    for (filter, expected) in [
        (["--source", "codex"], &new),
        (["--project", "SHOP"], &old),
        (["--project", "~/code/blog"], &new),
        (["--since", "3d"], &new),
        (["--until", "3d"], &old),
        (["--role", "user"], &old),
        (["--role", "assistant"], &new),
    ] {
        assert_eq!(ids(&home, &["walrus", filter[0], filter[1]]), [expected.as_str()], "{filter:?}");
    }
    assert_eq!(ids(&home, &["walrus", "--limit", "1"]).len(), 1);
    assert!(home.recall(&["search", "walrus", "--agent", "pi"]).stderr.contains("No chat passes those filters"));
    assert!(home.recall(&["search", "walrus", "--since", "soon"]).fails(2).contains("`soon` is not a time"));
}

#[test]
fn a_role_is_found_past_the_best_candidates() {
    let home = home();
    for _ in 0..35 {
        home.claude("code/shop").turn("Go", "walrus walrus");
    }
    let typed = home.claude("code/shop").turn("A long question that names the walrus once", "Indeed it does.").id();
    index(&home);
    assert_eq!(ids(&home, &["walrus", "--role", "user"]), [typed]);
}

#[test]
fn a_commit_id_is_found_in_full_or_abbreviated() {
    let home = home();
    let (one, other) = ("9fceb02d0ae598e95dc970b74767f19372d61af8", "41c7a03b95d2e6f8014b7c3a9d5e2f60718b4c92");
    let in_full = home.claude("code/shop").turn("What broke it?", &format!("It was {one}.")).id();
    let abbreviated = home.claude("code/shop").prompt("Commit it").commit(&other[..7], "Round once").id();
    home.claude("code/shop").turn("Refund order 123456789", "Done.");
    index(&home);
    assert_eq!(ids(&home, &[&one[..7]]), [in_full]);
    assert_eq!(ids(&home, &[other]), [abbreviated]);
    assert!(ids(&home, &["1234567"]).is_empty());
}

#[test]
fn a_misspelt_word_finds_the_nearest_and_says_so() {
    let home = home();
    let chat = home.claude("code/shop").turn("Plan the migration to Kubernetes", "Done.").id();
    index(&home);
    for (typed, used) in [("migratoin", "migration"), ("kubarnates", "Kubernetes")] {
        let ran = home.recall(&["search", "--json", typed]);
        assert_eq!(ran.stderr, format!("No chat has \"{typed}\", so this searched for \"{used}\".\n"));
        assert_eq!(ran.json()[0]["chat_id"], chat);
    }
}

#[test]
fn a_miss_is_no_failure_and_says_what_to_try() {
    let home = home();
    assert!(home.recall(&["search", "walrus"]).stderr.contains("recall index"));
    home.claude("code/shop").turn("Hello", "Hi.");
    index(&home);
    for query in ["walrus", "*", "the", ""] {
        let ran = home.recall(&["search", "--json", query]);
        assert!(ran.stderr.contains("--regex"), "{query}: {}", ran.stderr);
        assert_eq!(ran.json(), json!([]));
    }
}

#[test]
fn a_subagents_hit_is_listed_under_its_parent() {
    let home = home();
    let mut parent = home.claude("code/shop");
    let child = parent.prompt("Look around").subagent("Explore the code").reply("The walrus lives in lib.rs.").id();
    index(&home);
    let found = results(&home, &["walrus"]);
    assert_eq!(
        (found.len(), &found[0]["chat_id"], &found[0]["hits"][0]["chat_id"]),
        (1, &json!(parent.id()), &json!(child))
    );
}

#[test]
fn a_chat_is_found_by_its_latest_title_and_its_latest_turn() {
    let home = home();
    let mut chat = home.claude("code/shop");
    chat.turn("Hello", "Hi.").title("Walrus plans");
    index(&home);
    assert_eq!(results(&home, &["walrus"])[0]["snippet"], "«Walrus» plans");
    chat.turn("And the heron?", "Later.").title("Pelican plans");
    index(&home);
    assert_eq!(["walrus", "pelican", "heron"].map(|word| ids(&home, &[word]).len()), [0, 1, 1]);
}

#[test]
fn what_a_hook_injected_is_not_found() {
    let home = home();
    home.claude("code/shop").turn("Hello", "Hi.").hook_context("UserPromptSubmit", "Remember the walrus.");
    index(&home);
    assert_eq!(ids(&home, &["walrus"]).len() + ids(&home, &["--regex", "walrus"]).len(), 0);
}

#[test]
fn a_pattern_also_searches_tool_output() {
    let home = home();
    home.claude("code/shop").prompt("Start it").shell("./serve", "ok\r\nListening on :8431\r\n");
    index(&home);
    assert_eq!(ids(&home, &["listening"]).len(), 0);
    assert_eq!(results(&home, &["--regex", r"^listening on :\d+$"])[0]["snippet"], "ok «Listening on :8431»");
    assert!(home.recall(&["search", "--regex", "serve("]).fails(2).contains("not a regular expression"));
}

#[test]
fn errors_come_with_what_happened_next() {
    let home = home();
    home.claude("code/shop").turn("What is an unresolved import?", "A missing module.");
    let mut chat = home.claude("code/shop");
    chat.prompt("Build it").failed_shell("cargo build", "error: unresolved import `tax`", 101);
    chat.reply("The module is not declared.").shell("cargo build", "Finished");
    index(&home);
    for arguments in [&["--errors", "unresolved import"][..], &["--errors", "cargo build"], &["--errors"]] {
        let found = results(&home, arguments);
        let failure = &found[0]["hits"][0]["failure"];
        assert_eq!((found.len(), &failure["fixed"]), (1, &json!(true)), "{arguments:?}");
        assert_eq!(failure["next_words"], "The module is not declared.");
    }
    assert!(home.recall(&["search", "--errors", "cargo"]).ok().contains("error: unresolved import `tax` (a later"));
    assert!(home.recall(&["search", "--errors", "import"]).ok().contains("cargo build (a later retry succeeded)"));
}

#[test]
fn a_pasted_text_comes_through_a_pipe_up_to_a_limit() {
    let home = home();
    let chat = home.claude("code/shop").turn("The walrus exporter hangs", "Fixed.").id();
    index(&home);
    let pasted = |lines: usize| {
        let trace: String = (0..lines).map(|line| format!("  at frame{line} (lib{line}.js)\r\n")).collect();
        let text = format!("\u{feff}Exporter hangs\r\n{trace}");
        Ran::of(&mut home.recall_command(&["search", "--json", "-"]), text.as_bytes())
    };
    assert_eq!(pasted(1000).json()[0]["chat_id"], chat);
    assert!(pasted(20_000).fails(2).contains("longer than 256 KB"));
}

#[test]
fn a_lost_or_damaged_search_index_is_built_again() {
    let home = home();
    let chat = home.claude("code/shop").turn("Feed the walrus", "Done.").id();
    index(&home);
    std::fs::remove_dir_all(home.join(".agents/recall/search")).unwrap();
    assert_eq!(ids(&home, &["walrus"]), [chat.as_str()]);
    home.write(".agents/recall/search/meta.json", "garbled");
    assert_eq!(ids(&home, &["walrus"]), [chat]);
}
