//! Real agents against a scripted model, offline.

use recall_testkit::{Cli, offline};
use rstest::rstest;

#[rstest]
#[case::claude(Cli::Claude)]
#[case::codex(Cli::Codex)]
#[case::gemini(Cli::Gemini)]
#[case::opencode_1(Cli::OpenCode1)]
#[case::opencode_2(Cli::OpenCode2)]
#[case::pi(Cli::Pi)]
fn an_agent_follows_its_script(#[case] cli: Cli) {
    offline(&[cli], |offline| {
        let home = crate::home();
        let repo = home.repo("shop", &[("a.txt", "one\n")]);
        let mut chat = offline.start(cli, &home, repo.path(), "Count on");
        chat.edit("a.txt", "one", "two");
        assert_eq!(repo.read("a.txt"), "two\n");
        assert!(chat.shell("echo $((6 * 7))nd").contains("42nd"));
        assert!(chat.id().starts_with(cli.agent()));
        assert!(!chat.stop("Done.").stopped);
    });
}
