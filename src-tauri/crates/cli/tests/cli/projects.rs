//! `recall projects`, and how chats come to belong to one.

use recall_testkit::Home;
use serde_json::{Value, json};

use crate::home;

const CATALOG: &str = ".agents/memory/projects.yaml";

/// Each project's name and number of chats, by name.
fn projects(home: &Home) -> Value {
    home.recall(&["index"]).ok();
    let mut projects = home.recall(&["projects", "--all", "--json"]).json().as_array().unwrap().clone();
    projects.sort_by_key(|project| project["name"].to_string());
    projects.iter().map(|project| json!([project["name"], project["chats"]])).collect()
}

#[test]
fn clones_worktrees_and_moved_folders_are_one_project() {
    let home = home();
    let repo = home.repo("first", &[("src/a.py", "a\n")]);
    repo.git(&["remote", "add", "origin", "git@example.com:acme/shop.git"]);
    repo.git(&["worktree", "add", "--quiet", "../tree"]);
    repo.git(&["clone", "--quiet", ".", "../local-clone"]);
    let second = home.repo("second", &[]);
    second.git(&["remote", "add", "origin", "https://example.com/acme/shop"]);
    for folder in ["first/src", "tree", "local-clone", "second", "gone-long-ago/shop", "blog"] {
        home.claude(format!("code/{folder}")).turn("Hello", "Hi.");
    }
    assert_eq!(projects(&home), json!([["blog", 1], ["shop", 5]]));

    std::fs::rename(second.path(), home.join("code/elsewhere")).unwrap();
    home.claude("code/elsewhere").turn("Hello", "Hi.");
    home.recall(&["index", "--rebuild"]).ok();
    assert_eq!(projects(&home), json!([["blog", 1], ["shop", 6]]));
    assert_eq!(home.recall(&["recent", "--project", "shop", "--json"]).json().as_array().unwrap().len(), 6);
}

#[test]
fn projects_of_one_name_are_told_apart() {
    let home = home();
    for owner in ["acme", "other"] {
        let repo = home.repo(owner, &[]);
        repo.git(&["remote", "add", "origin", &format!("https://example.com/{owner}/api")]);
        home.claude(repo.path()).turn("Hello", "Hi.");
    }
    for command in [&["projects"][..], &["cost", "--by", "project"]] {
        let listing = home.recall(command).ok();
        assert!(listing.contains("example.com/acme/api") && listing.contains("example.com/other/api"), "{listing}");
    }
}

#[test]
fn the_catalog_merges_folders_and_claims_chats_by_their_words() {
    let home = home();
    home.claude("code/shop").turn("Hello", "Hi.");
    home.codex("code/shop-admin").turn("Hello", "Hi.");
    home.claude(home.path()).turn("Names for the checkout page", "Till.");
    home.claude(home.path()).turn("What day is it?", "Friday.");
    let catalog = "\u{feff}store:\r\n  name: Store \r\n  kind: Work\r\n  paths:\r\n    - ~/code/shop/\r\n    - ~/code/shop-admin\r\n  words: [Checkout]\r\n";
    home.write(CATALOG, catalog);
    assert_eq!(projects(&home), json!([["Store", 3]]));
    assert_eq!(home.recall(&["recent", "--project", "store", "--json"]).json().as_array().unwrap().len(), 3);
    assert!(home.recall(&["projects"]).ok().contains("███"));
}

#[test]
fn suggestions_are_only_ever_appended() {
    let home = home();
    home.claude("code/shop").turn("Hello", "Hi.");
    home.claude("old/shop").turn("Hello", "Hi.");
    let own = "# Mine\nshop:\n  paths: [~/code/shop]   # the real one\n  colour: green";
    home.write(CATALOG, own);
    assert!(home.recall(&["projects", "suggest"]).ok().contains("~/old/shop"));
    assert_eq!(home.read(CATALOG), own);

    home.recall(&["projects", "suggest", "--write"]).ok();
    let written = home.read(CATALOG);
    assert!(written.starts_with(own) && written.contains("\nshop-2:\n"), "{written}");
    home.recall(&["projects", "suggest", "--write"]).ok();
    assert_eq!(home.read(CATALOG), written);
}

#[test]
fn a_wrong_catalog_is_named_and_stops_no_indexing() {
    let home = home();
    home.claude("code/shop").turn("Hello", "Hi.");
    home.write(CATALOG, "shop:\n  paths: [~/code/shop\n");
    assert_eq!(home.recall(&["index", "--json"]).json()["chats"], 1);
    let said = home.recall(&["projects", "suggest", "--write"]).fails(1);
    assert!(said.contains("projects.yaml") && said.contains("line"), "{said}");
}
