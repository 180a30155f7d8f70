//! What must hold for each agent that Recall connects.

use std::fs;

use recall_testkit::{Cli, Home, offline};
use rstest::rstest;
use serde_json::json;

use super::Desk;
use super::briefs::{FAILING, failed_chat};
use crate::home;

#[rstest]
#[case::gemini(Cli::Gemini)]
#[case::opencode_1(Cli::OpenCode1)]
#[case::opencode_2(Cli::OpenCode2)]
#[case::pi(Cli::Pi)]
fn a_collision_is_stopped_mail_and_memory_arrive_and_the_chat_is_found(#[case] cli: Cli) {
    offline(&[cli], |offline| {
        let desk = Desk::connected(offline, home(), &[cli]);
        let mut owner = desk.home.live_claude(desk.repo.path(), "Raise the shipping fee");
        owner.edit("cart.py", "return 5", "return 6");
        desk.home.recall(&["memory", "add", "Answers rhyme with marmalade."]).ok();
        let failed = failed_chat(&desk.home, desk.repo.path());

        let mut chat = desk.chat(cli, "Make zeppelin shipping free");
        assert!(chat.context().contains("marmalade"), "the start block is missing");
        chat.shell(FAILING).mentions(&[&failed]);
        let refusal = chat.edit("cart.py", "return 6", "return 0.0");
        assert_eq!(desk.shipping(), "return 6");
        refusal.mentions(&["cart.py", &owner.id(), "Raise the shipping fee"]);
        let id = chat.id();

        let question = "May I change shipping?";
        chat.recall_tool(
            "message_chat",
            json!({"to": owner.id(), "text": question, "token": refusal.argument("token")}),
        );
        owner.stop("The fee is raised.").mentions(&[&id, "Make zeppelin shipping free", question]);

        desk.home.recall(&["resolve", "--repo", "shop", "--file", "cart.py"]).ok();
        let status = desk.home.recall(&["status", "--json"]).json();
        let mail = status["overlaps"][0]["messages"].as_array().unwrap().iter().rfind(|message| message["to"] == id);
        let request = mail.unwrap()["text"].as_str().unwrap().lines().next().unwrap();
        chat.edit("cart.py", "return 6", "return 0.0").mentions(&[request]);
        assert_eq!(desk.shipping(), "return 0.0", "the retry was stopped too");
        assert!(!chat.stop("Shipping is free.").stopped, "a delivered message came again");

        desk.home.recall(&["index"]).ok();
        desk.chat(cli, "What became of that?")
            .recall_tool("search_chats", json!({"query": "zeppelin"}))
            .mentions(&[&id]);
        let shown = desk.home.recall(&["show", "--json", &id]).json();
        let typed = shown["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "user");
        assert_eq!(typed.map(|message| &message["text"]).collect::<Vec<_>>(), ["Make zeppelin shipping free"]);
    });
}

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
