//! Memory that reaches real agents unasked.

use recall_testkit::{Cli, offline};
use rstest::rstest;

use super::Desk;
use crate::briefs::{ROUNDING, rounding_chat};
use crate::home;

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
        let mut failed = home.claude(folder);
        failed.hours_ago(30).prompt("Check it").failed_shell("./check", "ConfigError: SHOP_ENV is not set", 1);
        failed.reply("The walrus had eaten the variable.");
        let past = rounding_chat(home, "code/shop");

        let mut chat = desk.chat(cli, ROUNDING);
        for text in ["marmalade", &past, "Totals now use Decimal."] {
            assert!(chat.context().contains(text), "{text:?} is not in:\n{}", chat.context());
        }
        chat.shell("cat cart.py").mentions(&["zeppelin"]);
        chat.shell("echo 'ConfigError: SHOP_ENV is not set'; false").mentions(&[&failed.id(), "walrus"]);
        chat.edit("cart.py", "return 5", "return 6");

        chat.compact();
        let context = chat.context();
        assert!(!context.contains("walrus"), "the chat was not compacted");
        let block = context.rsplit_once("<recall-note>").unwrap().1.split_once("</recall-note>").unwrap().0;
        for text in ["marmalade", "read_chat"] {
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

#[rstest]
#[case::gemini(Cli::Gemini)]
#[case::opencode_1(Cli::OpenCode1)]
#[case::opencode_2(Cli::OpenCode2)]
#[case::pi(Cli::Pi)]
fn the_start_block_and_a_known_error_reach(#[case] cli: Cli) {
    offline(&[cli], |offline| {
        let desk = Desk::connected(offline, home(), &[cli]);
        desk.home.recall(&["memory", "add", "Answers rhyme with marmalade."]).ok();
        let mut failed = desk.home.claude(desk.repo.path());
        failed.hours_ago(30).prompt("Check it").failed_shell("./check", "ConfigError: SHOP_ENV is not set", 1);
        failed.reply("The walrus had eaten the variable.");
        desk.home.recall(&["index"]).ok();

        let mut chat = desk.chat(cli, "Raise the shipping fee");
        assert!(chat.context().contains("marmalade"), "{}", chat.context());
        chat.shell("echo 'ConfigError: SHOP_ENV is not set'; false").mentions(&["walrus"]);
    });
}
