//! Claude Code and Codex want the same line, settle it between them, and are found again later.

use std::fs;

use recall_testkit::{Cli, offline};
use serde_json::json;

use super::Desk;
use crate::home;

const CLAUDES_TASK: &str = "Raise the shipping fee for the zeppelin courier";
const CODEXS_TASK: &str = "Make zeppelin shipping free for members";

#[test]
fn two_agents_collide_agree_and_are_remembered() {
    offline(&[Cli::Claude, Cli::Codex], |offline| {
        let desk = Desk::connected(offline, home(), &[Cli::Claude, Cli::Codex]);
        let mut claude = desk.chat(Cli::Claude, CLAUDES_TASK);
        let mut codex = desk.chat(Cli::Codex, CODEXS_TASK);
        let (claudes_id, codexs_id) = (claude.id(), codex.id());

        claude.edit("cart.py", "return 5", "return 6");
        let refusal = codex.edit("cart.py", "return 6", "return 0.0");
        assert_eq!(desk.shipping(), "return 6");
        refusal.mentions(&["cart.py", &claudes_id, CLAUDES_TASK]);
        assert_eq!(refusal.argument("to"), claudes_id);

        let question = "May I change shipping once you are done?";
        codex.recall_tool(
            "message_chat",
            json!({"to": claudes_id, "text": question, "token": refusal.argument("token")}),
        );

        let mail = claude.stop("The fee is raised.");
        assert!(mail.stopped, "the turn ended before Claude Code could reply");
        mail.mentions(&["cart.py", &codexs_id, CODEXS_TASK, question]);
        let answer = "I am done with it, so go first.";
        claude.recall_tool("message_chat", json!({"to": codexs_id, "text": answer, "token": mail.argument("token")}));

        let overlap = &desk.home.recall(&["status", "--json"]).json()["overlaps"][0];
        assert_eq!(overlap["file"], "cart.py");
        let conversation = overlap["messages"].to_string();
        assert!(conversation.contains(question) && conversation.contains(answer), "{conversation}");

        codex.edit("cart.py", "return 6", "return 0.0").mentions(&[answer]);
        assert_eq!(desk.shipping(), "return 0.0", "the retry was stopped too");
        assert!(!codex.stop("Shipping is free.").stopped, "a delivered message came again");
        assert!(!claude.stop("Codex goes first.").contains(question), "a delivered message came again");
        drop(claude);

        desk.home.recall(&["index"]).ok();
        for transcripts in [".claude/projects", ".codex/sessions"] {
            fs::remove_dir_all(desk.home.join(transcripts)).unwrap();
        }
        desk.home.recall(&["index"]).ok();
        for cli in [Cli::Claude, Cli::Codex] {
            let mut later = desk.chat(cli, "What became of that?");
            later.recall_tool("search_chats", json!({"query": "zeppelin"})).mentions(&[&claudes_id, &codexs_id]);
            later.recall_tool("read_chat", json!({"chat_id": codexs_id})).mentions(&[CODEXS_TASK, "Shipping is free."]);
        }
    });
}
