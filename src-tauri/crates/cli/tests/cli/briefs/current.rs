//! What is told of a chat's work is still true.

use recall_testkit::{Home, Ran, Repo};
use rstest::rstest;
use serde_json::json;

use super::{claude, lacks, read, shop};

const TASK: &str = "Cap the wombat surcharge at six euros";
const CAPPED: &str = "fee = capped(surcharge, 6)";

/// A chat that has changed the cart, said more since, and ended.
fn capped(home: &Home, folder: &std::path::Path) -> String {
    let mut chat = home.live_claude(folder, "Hello");
    chat.stop("Hello.");
    chat.prompt(TASK);
    chat.edit("src/cart.py", "fee = 5", CAPPED);
    chat.stop("I capped the wombat surcharge.");
    chat.prompt("Thanks, and what is the weather like?");
    chat.stop("Sunny.");
    chat.end();
    chat.id()
}

fn commit(repo: &Repo) {
    repo.commit("Cap it");
}

#[test]
fn each_result_of_a_search_has_its_own_chats_fate() {
    let (home, repo) = shop();
    let replaced = home.claude(repo.path()).prompt(TASK).edit("src/cart.py", "fee = 5", "fee = smallest(wombats)").id();
    let idle = home.claude(repo.path()).turn(TASK, "Not today.").id();
    let standing = capped(&home, repo.path());
    let found = home.recall(&["search", "wombat", "--json"]).json();
    let fate = |id: &String| {
        found.as_array().unwrap().iter().find(|it| it["chat_id"] == **id).unwrap()["fate"]["kind"].clone()
    };
    assert_eq!([&replaced, &idle, &standing].map(fate), [json!("rewritten"), json!(null), json!(null)]);
}

#[rstest]
#[case::uncommitted(|_: &Repo| {}, None)]
#[case::reformatted(|repo: &Repo| repo.write("src/cart.py", "fee=capped( surcharge,6 )\r\n"), None)]
#[case::reverted(|repo: &Repo| { commit(repo); repo.git(&["revert", "--no-edit", "HEAD"]); }, Some(("reverted", "later reverted")))]
#[case::discarded(|repo: &Repo| drop(repo.git(&["checkout", "."])), Some(("never_landed", "never landed")))]
#[case::on_a_branch(
    |repo: &Repo| { repo.git(&["switch", "-qc", "cap"]); commit(repo); repo.git(&["switch", "-q", "main"]); },
    Some(("never_landed", "never landed"))
)]
#[case::rewritten(|repo: &Repo| { commit(repo); repo.write("src/cart.py", "fee = lookup()\n"); }, Some(("rewritten", "been rewritten")))]
fn a_brief_a_recap_and_a_search_say_what_became_of_the_work(
    #[case] since: fn(&Repo),
    #[case] expected: Option<(&str, &str)>,
) {
    let (home, repo) = shop();
    let past = capped(&home, repo.path());
    since(&repo);
    let (kind, words) = expected.unzip();
    assert_eq!(home.recall(&["search", "wombat", "--json"]).json()[0]["fate"]["kind"], json!(kind));

    let of_file = read(&mut claude(&home, repo.path()), "src/cart.py");
    of_file.mentions(&[TASK, "I capped the wombat"]);
    lacks(&of_file, &["Sunny", "running"]);
    let of_prompt = claude(&home, repo.path()).hook("UserPromptSubmit", json!({"prompt": TASK}));
    of_prompt.mentions(&["A past chat"]);
    let printed = [["recap", &past], ["handoff", &past], ["search", "wombat"]].map(|it| home.recall(&it).ok());
    for text in printed.into_iter().chain([of_file.text, of_prompt.text]) {
        assert_eq!(text.contains("Its changes to \"src/cart.py\""), expected.is_some(), "{text}");
        assert!(text.contains(words.unwrap_or_default()), "{text}");
    }
}

#[test]
fn work_in_a_worktree_has_landed_once_it_is_merged() {
    let (home, repo) = shop();
    let worktree = Repo::at(home.path(), &home.join("cap"));
    repo.git(&["worktree", "add", "-q", worktree.path().to_str().unwrap()]);
    let past = capped(&home, worktree.path());
    commit(&worktree);
    let fate = || home.recall(&["recap", &past, "--json"]).json()["fate"].take();
    assert_eq!(fate(), json!({"kind": "never_landed", "files": ["src/cart.py"]}));
    repo.git(&["merge", "-q", "cap"]);
    assert_eq!(fate(), json!(null));
}

#[test]
fn work_from_a_removed_worktree_is_followed_whatever_the_checkouts_folder_is_called() {
    let (home, repo) = shop();
    repo.git(&["remote", "add", "origin", "https://example.com/team/store.git"]);
    let worktree = Repo::at(home.path(), &home.join("cap"));
    repo.git(&["worktree", "add", "-q", worktree.path().to_str().unwrap()]);
    let past = capped(&home, worktree.path());
    home.recall(&["index"]).ok();
    repo.git(&["worktree", "remove", "--force", worktree.path().to_str().unwrap()]);
    let recap = Ran::of(home.recall_command(&["recap", &past, "--json"]).current_dir(repo.path()), b"");
    assert_eq!(recap.json()["fate"]["kind"], "never_landed");
}

#[test]
fn a_live_chat_is_called_running_and_a_chore_brings_nothing() {
    let (home, repo) = shop();
    home.live_codex(repo.path(), TASK).stop("I am halfway.");
    home.codex(repo.path()).hours_ago(30).turn("Add a changelog entry", "I added the changelog entry.");
    home.recall(&["index"]).ok();
    let heard = claude(&home, repo.path()).prompt(TASK);
    heard.mentions(&["A running chat", "running now"]);
    lacks(&heard, &["past chat", "It ended"]);
    assert!(claude(&home, repo.path()).prompt("add a changelog entry").is_silent());
}

#[rstest]
#[case::stashed(["git stash", "git stash pop"], "stashed")]
#[case::switched(["git switch -c aside", "git switch main"], "aside")]
#[case::typed_again(["git reset --hard", "echo 'fee = 600' > src/cart.py"], "snapshots restore")]
fn a_notice_that_is_no_longer_true_is_not_delivered(#[case] commands: [&str; 2], #[case] notice: &str) {
    for run in [1, 2] {
        let (home, repo) = shop();
        let (mut owner, mut other) = (home.live_claude(repo.path(), "Raise it"), home.live_codex(repo.path(), "Tidy"));
        owner.edit("src/cart.py", "5", "600");
        for command in &commands[..run] {
            assert!(!other.shell(command).stopped || !other.shell(command).stopped);
        }
        let heard = owner.prompt("Anything left?");
        assert_eq!(heard.contains(notice), run == 1, "{}", heard.text);
    }
}
