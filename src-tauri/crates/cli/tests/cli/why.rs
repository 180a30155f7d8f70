//! `recall why` and `recall links`

use recall_testkit::{Home, Ran, Repo, Transcript};
use serde_json::{Value, json};

use crate::home;

const CART: &str = "def shipping():\n    return 5\n\n\ndef total(cart):\n    return sum(cart)\n";

fn shop() -> (Home, Repo) {
    let home = home();
    let repo = home.repo("shop", &[("cart.py", CART)]);
    (home, repo)
}

fn edit(chat: &mut Transcript, repo: &Repo, old: &str, new: &str) {
    chat.edit(repo.join("cart.py"), old, new);
    repo.write("cart.py", repo.read("cart.py").replace(old, new));
}

fn run(home: &Home, repo: &Repo, arguments: &[&str]) -> Ran {
    Ran::of(home.recall_command(arguments).current_dir(repo.path()), b"")
}

/// The id, the kind of evidence, the lines and the request of each chat of each commit.
fn why(home: &Home, repo: &Repo, arguments: &[&str]) -> Value {
    home.recall(&["index"]).ok();
    let why = run(home, repo, &[&["why", "--json"], arguments].concat()).json();
    let chat = |chat: &Value| json!([chat["chat_id"], chat["how"], chat["lines"], chat["asked"]]);
    let commit = |commit: &Value| {
        json!([commit["sha"], commit["chats"].as_array().unwrap().iter().map(chat).collect::<Value>()])
    };
    why["commits"].as_array().unwrap().iter().map(commit).collect()
}

#[test]
fn names_the_writer_and_the_committer_after_the_transcripts_are_gone() {
    let (home, repo) = shop();
    let (mut writer, mut committer) = (home.claude(repo.path()), home.codex(repo.path()));
    writer.hours_ago(2).title("Shipping").turn("Hello", "Hi.").prompt("Raise shipping to 6");
    edit(&mut writer, &repo, "    return 5", "    return 6");
    let sha = repo.commit("Raise shipping");
    committer.hours_ago(1).prompt("Commit it").commit(&sha, "Raise shipping");
    home.recall(&["index"]).ok();
    [writer.path(), committer.path()].iter().for_each(|path| std::fs::remove_file(path).unwrap());

    let expected =
        json!([[sha, [[writer.id(), "wrote", 1, "Raise shipping to 6"], [committer.id(), "ran", 0, "Commit it"]]]]);
    assert_eq!(why(&home, &repo, &["cart.py:2"]), expected);
    assert_eq!(why(&home, &repo, &["--commit", "HEAD"]), expected);
    let text = run(&home, &repo, &["why", "cart.py"]).ok();
    for part in ["Raise shipping", "Shipping", "Claude Code wrote line 2", "Asked: Raise shipping to 6", "Unknown"] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn uncommitted_lines_belong_to_their_owner() {
    let (home, repo) = shop();
    let mut chat = home.live_claude(repo.path(), "Make shipping free");
    chat.shell("sed -i.old 's/return 5/return 0/' cart.py && rm cart.py.old");
    assert_eq!(why(&home, &repo, &["cart.py:2"]), json!([[null, [[chat.id(), "wrote", 1, "Make shipping free"]]]]));
}

#[test]
fn a_subagents_lines_count_for_its_chat() {
    let (home, repo) = shop();
    let mut chat = home.claude(repo.path());
    chat.hours_ago(1).prompt("Have a subagent add the discount");
    edit(&mut chat.subagent("Add it"), &repo, "sum(cart)", "sum(cart) - discount(cart)");
    let sha = repo.commit("Discount");
    assert_eq!(
        why(&home, &repo, &["cart.py:6"]),
        json!([[sha, [[chat.id(), "wrote", 1, "Have a subagent add the discount"]]]])
    );
}

#[test]
fn the_same_line_in_another_repository_or_a_later_chat_is_no_evidence() {
    let (home, repo) = shop();
    let other = home.repo("fork", &[("cart.py", CART)]);
    edit(home.claude(other.path()).hours_ago(1).prompt("Discount"), &other, "sum(cart)", "sum(cart) - discount(cart)");
    home.codex(repo.path()).hours_ago(-1).prompt("Discount").edit("cart.py", "sum(cart)", "sum(cart) - discount(cart)");
    repo.write("cart.py", other.read("cart.py"));
    let sha = repo.commit("By hand");
    assert_eq!(why(&home, &repo, &["cart.py:6"]), json!([[sha, []]]));
}

#[test]
fn says_why_it_cannot_answer() {
    let (home, repo) = shop();
    repo.write("logo.png", b"\x89PNG\0");
    repo.commit("Logo");
    repo.write("new.py", "x = 1\n");
    let outside = home.write("notes.txt", "a\n");
    let cases = [
        (vec![outside.to_str().unwrap()], "not in a git repository"),
        (vec!["new.py"], "untracked"),
        (vec!["logo.png"], "binary"),
        (vec!["cart.py:7"], "past the last line"),
        (vec!["gone.py"], "cannot find"),
        (vec!["--commit", "abcdef12"], "no commit"),
        (vec!["--commit=--output=x"], "no commit"),
    ];
    for (arguments, cause) in cases {
        let said = run(&home, &repo, &[&["why"], arguments.as_slice()].concat()).fails(1);
        assert!(said.contains(cause), "{said}");
    }
    assert!(run(&home, &repo, &["why", "cart.py:5-2"]).fails(2).contains("not a range"));
}

#[test]
fn runs_no_program_that_the_repository_names_and_writes_nothing() {
    let (home, repo) = shop();
    edit(home.claude(repo.path()).hours_ago(1).prompt("Raise it"), &repo, "    return 5", "    return 6");
    repo.write(".gitattributes", "*.py diff=spy filter=spy\n");
    repo.commit("Raise shipping");
    repo.write("cart.py", repo.read("cart.py") + "# by hand\n");
    let spy = format!("touch '{}'; cat", home.join("ran").display());
    for key in ["core.fsmonitor", "diff.spy.textconv", "diff.external", "filter.spy.clean", "core.pager", "pager.blame"]
    {
        repo.git(&["config", key, &spy]);
    }
    let listing = || Ran::of(home.command("ls").arg("-lRA").arg(repo.path()), b"").ok();
    let before = listing();
    for arguments in [&["why", "cart.py"][..], &["why", "--commit", "HEAD"], &["links"], &["cost", "--by", "commit"]] {
        run(&home, &repo, arguments).ok();
    }
    assert!(!home.join("ran").exists());
    assert_eq!(listing(), before);
}

#[test]
fn links_follow_late_chats_and_go_when_switched_off() {
    let (home, repo) = shop();
    let kept = || {
        let index = rusqlite::Connection::open(home.join(".agents/recall/index.db")).unwrap();
        index.query_row("SELECT count(*) FROM links", [], |row| row.get::<_, u32>(0)).unwrap()
    };
    edit(home.claude(repo.path()).hours_ago(2).prompt("Raise it"), &repo, "    return 5", "    return 6");
    repo.write("cart.py", repo.read("cart.py").replace("sum(cart)", "sum(cart) - discount(cart)"));
    repo.commit("Both");
    assert_eq!(home.recall(&["links"]).ok(), "Linked 1 commit to 1 chat.\n");
    home.codex(repo.path()).hours_ago(1).prompt("Discount").edit_of(
        "cart.py",
        CART,
        "    return sum(cart)",
        "    return sum(cart) - discount(cart)",
    );
    home.recall(&["index"]).ok();
    assert_eq!((home.recall(&["links"]).ok(), kept()), ("Linked 1 commit to 2 chats.\n".to_owned(), 2));

    home.write(".agents/recall/config.toml", "[links]\nenabled = false\n");
    assert_eq!(home.recall(&["links", "--json"]).json()["enabled"], false);
    home.recall(&["cost", "--by", "commit"]).ok();
    assert_eq!(kept(), 0);
}

#[test]
fn episodes_follow_a_correction_or_a_command_that_failed_and_then_passed() {
    let (home, repo) = shop();
    let mut chat = home.claude(repo.path());
    chat.hours_ago(1).prompt("Raise shipping");
    edit(&mut chat, &repo, "    return 5", "    return flat_rate(7)");
    repo.commit("Plain work");
    chat.prompt("No, I said six.");
    edit(&mut chat, &repo, "flat_rate(7)", "flat_rate(6)");
    repo.commit("Corrected");
    chat.prompt("Run the tests").failed_shell("pytest", "TypeError", 1);
    edit(&mut chat, &repo, "sum(cart)", "sum(cart.prices)");
    chat.shell("pytest", "1 passed");
    repo.commit("Mended");

    let episodes = home.recall(&["links", "--episodes", "--json"]).json();
    let mut found: Vec<_> =
        episodes.as_array().unwrap().iter().map(|it| json!([it["subject"], it["kind"], it["detail"]])).collect();
    found.sort_by_key(Value::to_string);
    assert_eq!(found, [json!(["Corrected", "correction", "No, I said six."]), json!(["Mended", "failure", "pytest"])]);
    assert!(home.recall(&["links", "--episodes"]).ok().contains("heuristic"));
}
