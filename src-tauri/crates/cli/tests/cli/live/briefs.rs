//! Memory that reaches real agents unasked.

use std::path::Path;

use recall_testkit::{Answer, Cli, Home, offline};
use rstest::rstest;
use serde_json::json;

use super::Desk;
use crate::briefs::{ROUNDING, rounding_chat};
use crate::home;

pub const FAILING: &str = "echo 'ConfigError: SHOP_ENV is not set'; false";

/// Indexes a chat that met the error of [`FAILING`], and gives its id.
pub fn failed_chat(home: &Home, folder: &Path) -> String {
    let mut chat = home.claude(folder);
    chat.hours_ago(30).prompt("Check it").failed_shell("./check", "ConfigError: SHOP_ENV is not set", 1);
    chat.reply("The walrus had eaten the variable.");
    home.recall(&["index"]).ok();
    chat.id()
}

#[rstest]
#[case::claude(Cli::Claude)]
#[case::codex(Cli::Codex)]
fn memory_arrives_at_each_moment_and_is_never_the_persons_words(#[case] cli: Cli) {
    offline(&[cli], |offline| {
        let desk = Desk::connected(offline, home(), &[cli]);
        let (home, folder) = (&desk.home, desk.repo.path());
        home.write(".agents/recall/config.toml", "[handoffs]\nenabled = true\n");
        home.recall(&["memory", "add", "Answers rhyme with marmalade."]).ok();
        desk.repo.write(".cursor/rules/python.mdc", "---\nglobs: *.py\n---\nPython is spelled like a zeppelin.\n");
        let failed = failed_chat(home, folder);
        let past = rounding_chat(home, "code/shop");

        let mut chat = desk.chat(cli, ROUNDING);
        for text in ["marmalade", &past, "Totals now use Decimal."] {
            assert!(chat.context().contains(text), "{text:?} is not in:\n{}", chat.context());
        }
        chat.shell("cat cart.py").mentions(&["zeppelin"]);
        chat.shell(FAILING).mentions(&[&failed, "walrus"]);
        chat.edit("cart.py", "return 5", "return 6");

        chat.compact();
        let context = chat.context();
        assert!(!context.contains("walrus"), "the chat was not compacted");
        let block = context.rsplit_once("<recall-note>").unwrap().1.split_once("</recall-note>").unwrap().0;
        for text in ["marmalade", "read_chat", "where this chat stood", ROUNDING, "cart.py"] {
            assert!(block.contains(text), "{text:?} is not in:\n{block}");
        }
        let id = chat.id();
        assert!(!chat.stop("The cent is found.").stopped);

        home.recall(&["index"]).ok();
        let shown = home.recall(&["show", "--json", &id]).json();
        let typed = shown["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "user");
        assert_eq!(typed.map(|message| &message["text"]).collect::<Vec<_>>(), [ROUNDING]);
        let found = home.recall(&["search", "--json", "marmalade zeppelin walrus Decimal"]).ok();
        assert!(!found.contains(&id), "{found}");
    });
}

#[test]
fn an_explore_subagent_is_handed_an_earlier_report() {
    offline(&[Cli::Claude], |offline| {
        let desk = Desk::connected(offline, home(), &[Cli::Claude]);
        let task = "Explore the codebase to find how shipping and the discount are worked out";
        let mut earlier = desk.home.claude(desk.repo.path()).prompt("Look into it").subagent(task);
        earlier.read("cart.py", "text").reply("Both are in cart.py, beside a walrus.");
        desk.home.write(".agents/recall/config.toml", "[explore]\nserve = true\n");
        desk.home.recall(&["index"]).ok();
        desk.home.recall(&["explore", "backfill"]).ok();

        let input =
            json!({"description": "Look", "prompt": task, "subagent_type": "Explore", "run_in_background": false});
        let mut chat = desk.chat(Cli::Claude, "Have a look");
        chat.call(&Answer::call("Agent", input)).mentions(&[task, "beside a walrus", "No file has changed since."]);
    });
}
