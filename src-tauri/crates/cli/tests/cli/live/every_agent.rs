//! What must hold for each agent that Recall connects.

use std::fs;

use recall_testkit::{Cli, Home, offline};
use rstest::rstest;

use super::Desk;
use crate::home;

#[rstest]
#[case::claude(Cli::Claude)]
#[case::codex(Cli::Codex)]
#[case::gemini(Cli::Gemini)]
#[case::opencode_1(Cli::OpenCode1)]
#[case::opencode_2(Cli::OpenCode2)]
#[case::pi(Cli::Pi)]
fn a_deleted_recall_blocks_nothing(#[case] cli: Cli) {
    offline(&[cli], |offline| {
        let elsewhere = home();
        let program = elsewhere.join("recall");
        fs::copy(elsewhere.program(), &program).unwrap();
        let desk = Desk::connected(offline, Home::new(&program), &[cli]);
        let doctor = desk.home.recall(&["doctor", "--json"]).stdout.parse::<serde_json::Value>().unwrap();
        let root = doctor.as_array().unwrap().iter().find(|row| row["root"] == cli.agent()).unwrap();
        assert_eq!(root["parts"]["hook"], true, "{root}");
        fs::remove_file(program).unwrap();

        let mut chat = desk.chat(cli, "Raise the shipping fee");
        chat.edit("cart.py", "return 5", "return 6");
        assert_eq!(desk.shipping(), "return 6");
        chat.shell("echo $((6 * 7))nd").mentions(&["42nd"]);
        assert!(!chat.stop("The fee is raised.").stopped);
    });
}
