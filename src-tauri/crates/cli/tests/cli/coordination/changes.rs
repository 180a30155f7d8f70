//! `recall changes` and `recall worktree`.

use super::*;

#[test]
fn one_chats_lines_are_shown_committed_and_undone_in_a_shared_file() {
    let home = home();
    let repo = shop(&home);
    let (mut a, mut b) = pair(&home, &repo);
    set(&mut a, CART, 10, "first");
    a.write("src/new.py", "");
    set(&mut b, CART, 14, "second");
    repo.write(TAX, "staged by hand\n");
    repo.git(&["add", TAX]);
    let working = repo.read(CART);

    let diff = home.recall(&["changes", "show", &a.id()]).ok();
    assert!(diff.contains("-limit_10 = 10\n+limit_10 = first\n") && !diff.contains("second"), "{diff}");
    home.recall(&["changes", "commit", &a.id(), "-m", "Raise"]).ok();
    assert_eq!(repo.git(&["show", "HEAD:src/cart.py"]), source().replace(&line(10), "limit_10 = first"));
    assert_eq!(repo.git(&["status", "--short"]), " M src/cart.py\nM  src/tax.py\n");
    assert_eq!(repo.read(CART), working);

    assert!(home.recall(&["changes", "undo", &b.id()]).fails(1).contains("--yes"));
    home.recall(&["changes", "undo", &b.id(), "--yes"]).ok();
    assert_eq!(repo.git(&["status", "--short"]), "M  src/tax.py\n");
    home.recall(&["snapshots", "restore", "--yes"]).ok();
    assert_eq!(repo.read(CART), working);
}

#[test]
fn a_saved_diff_gives_the_same_tree_with_its_links_modes_and_empty_files() {
    let home = home();
    let repo = shop(&home);
    let mut a = home.live_claude(repo.path(), "Set up");
    a.shell("touch __init__.py; echo hi >'a\tb c.sh'; chmod +x *.sh; ln -s cart.py src/current; rm src/tax.py");
    set(&mut a, CART, 10, "first");
    let diffs =
        [&[][..], &["--turn", "1"]].map(|turn| home.recall(&[&["changes", "show", &a.id()], turn].concat()).ok());
    let tree = || (repo.git(&["add", "--all"]), repo.git(&["write-tree"])).1;
    let made = tree();
    for diff in diffs {
        repo.git(&["reset", "--quiet", "--hard"]);
        home.write("saved.patch", &diff);
        repo.git(&["apply", home.join("saved.patch").to_str().unwrap()]);
        assert_eq!(tree(), made, "{diff}");
    }
}

#[test]
fn committing_each_chat_in_turn_leaves_a_clean_tree() {
    let home = home();
    let repo = shop(&home);
    let (mut a, mut b) = pair(&home, &repo);
    a.shell("mv src/tax.py src/duty.py");
    set(&mut b, "src/duty.py", 5, "b");
    set(&mut a, CART, 10, "a");
    assert!(set(&mut b, CART, 10, "b").stopped);
    set(&mut b, CART, 10, "b");

    let refusal = home.recall(&["changes", "commit", &b.id(), "-m", "Too early"]).fails(1);
    assert!(refusal.contains(&format!("src/cart.py:10 with {}", a.id())), "{refusal}");
    for chat in [a.id(), b.id()] {
        home.recall(&["changes", "commit", &chat, "-m", "Work"]).ok();
    }
    assert_eq!(repo.git(&["status", "--short"]), "");
    assert_eq!(repo.git(&["show", "HEAD~:src/duty.py"]), source());
}

#[cfg(unix)]
#[test]
fn the_persons_commit_hook_can_refuse() {
    let home = home();
    let repo = shop(&home);
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho not on Fridays >&2; exit 1\n");
    std::fs::set_permissions(repo.join(".git/hooks/pre-commit"), std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .unwrap();
    let mut a = home.live_claude(repo.path(), "Raise");
    set(&mut a, CART, 10, "a");
    assert!(home.recall(&["changes", "commit", &a.id(), "-m", "Raise"]).fails(1).contains("not on Fridays"));
    assert_eq!(repo.git(&["status", "--short"]), " M src/cart.py\n");
}

#[test]
fn a_chat_moves_its_own_lines_to_a_worktree() {
    let home = home();
    let repo = shop(&home);
    let (mut a, mut b) = pair(&home, &repo);
    set(&mut a, CART, 10, "a");
    set(&mut b, CART, 40, "b");
    b.shell("recall worktree > ~/folder");

    let worktree = Repo::at(home.path(), home.read("folder").trim_end().as_ref());
    assert_eq!(worktree.read(CART), source().replace(&line(40), "limit_40 = b"));
    assert_eq!(repo.read(CART), source().replace(&line(10), "limit_10 = a"));
    assert!(worktree.git(&["branch", "--show-current"]).starts_with("recall/codex-"));
    assert!(home.recall(&["changes", &b.id()]).ok().contains("+limit_40 = b"));
}

#[test]
fn undone_lines_leave_the_index_and_other_staged_lines_stay() {
    let home = home();
    let repo = shop(&home);
    let (mut a, mut b) = pair(&home, &repo);
    set(&mut a, CART, 10, "a");
    set(&mut a, TAX, 10, "a");
    a.write("src/new.py", "limit = 1\n");
    set(&mut b, CART, 40, "b");
    repo.git(&["add", "--all"]);
    home.recall(&["changes", "undo", &a.id(), "--yes"]).ok();
    assert_eq!(repo.git(&["status", "--short"]), "M  src/cart.py\n");
    assert_eq!(repo.git(&["show", ":src/cart.py"]), source().replace(&line(40), "limit_40 = b"));
}

#[test]
fn a_commit_passes_through_the_clean_filter() {
    let home = home();
    let repo = home.repo("shop", &[(".gitattributes", "vault filter=scramble\n")]);
    repo.git(&["config", "filter.scramble.clean", "tr a-y b-z"]);
    repo.write("vault", "old\n");
    repo.commit("Add the vault");
    let mut a = home.live_claude(repo.path(), "Rotate");
    a.write("vault", "new\n");
    home.recall(&["changes", "commit", &a.id(), "-m", "Rotate"]).ok();
    assert_eq!(repo.git(&["show", "HEAD:vault"]), "ofx\n");
    assert_eq!(repo.git(&["status", "--short"]), "");
}

#[test]
fn nothing_is_committed_while_the_index_is_locked() {
    let home = home();
    let repo = shop(&home);
    let mut a = home.live_claude(repo.path(), "Raise");
    set(&mut a, CART, 10, "a");
    repo.write(".git/index.lock", "");
    assert!(home.recall(&["changes", "commit", &a.id(), "-m", "Raise"]).fails(1).contains("index.lock"));
    assert_eq!(repo.git(&["status", "--short"]), " M src/cart.py\n");
}

#[test]
fn lines_that_the_person_brings_back_are_their_chats_again() {
    let home = home();
    let repo = shop(&home);
    let mut a = home.live_claude(repo.path(), "Raise");
    set(&mut a, CART, 10, "a");
    let show = || home.recall(&["changes", "show", &a.id()]);
    for (away, back) in [(["stash", "-q"], ["stash", "pop", "-q"]), (["commit", "-amRaise"], ["reset", "--soft", "@~"])]
    {
        repo.git(&away);
        assert!(!show().stdout.contains("limit_10"));
        repo.git(&back);
        assert!(show().ok().contains("+limit_10 = a"));
    }
}

fn hook_before_commits(home: &Home, repo: &Repo, body: &str) {
    repo.write(".git/hooks/pre-commit", format!("#!/bin/sh\n{body}\n"));
    sh(home, repo, "chmod +x .git/hooks/pre-commit");
}

#[test]
fn commits_at_the_same_time_all_stand() {
    let home = home();
    let repo = shop(&home);
    let ids = [10, 20, 30, 40].map(|number| {
        let mut chat = home.live_claude(repo.path(), "Raise");
        set(&mut chat, CART, number, "raised");
        chat.id()
    });
    std::thread::scope(|scope| {
        ids.iter().for_each(|id| drop(scope.spawn(|| home.recall(&["changes", "commit", id, "-m", "Raise"]).ok())));
    });
    assert_eq!(
        (repo.git(&["rev-list", "--count", "HEAD"]).as_str(), repo.git(&["status", "--short"]).as_str()),
        ("5\n", "")
    );
}

#[test]
fn a_commit_that_the_person_overtakes_is_made_on_top_of_theirs() {
    let home = home();
    let repo = shop(&home);
    let mut a = home.live_claude(repo.path(), "Raise");
    set(&mut a, CART, 10, "a");
    by_hand(&repo, TAX, 20);
    hook_before_commits(&home, &repo, "! mkdir ../once || env -u GIT_INDEX_FILE git commit -qnm Mine src/tax.py");
    home.recall(&["changes", "commit", &a.id(), "-m", "# Raise"]).ok();
    assert!(repo.git(&["log", "--format=%B"]).starts_with("# Raise\n\nMine\n"));
    assert_eq!(repo.git(&["status", "--short"]), "");
}

#[test]
fn a_commit_hook_may_format_a_chats_own_file_but_not_stage_anothers_lines() {
    let home = home();
    let repo = shop(&home);
    let (mut a, mut b) = pair(&home, &repo);
    hook_before_commits(
        &home,
        &repo,
        "for f in $(git diff --cached --name-only); do sed -i 's/ = a$/=a/' $f; git add $f; done",
    );
    set(&mut a, TAX, 10, "a");
    home.recall(&["changes", "commit", &a.id(), "-m", "Tax"]).ok();
    assert_eq!(repo.git(&["status", "--short"]), "");

    set(&mut a, CART, 10, "a");
    set(&mut b, CART, 40, "b");
    assert!(
        home.recall(&["changes", "commit", &a.id(), "-m", "Cart"]).fails(1).contains("pre-commit hook staged others'")
    );
    assert_eq!(repo.git(&["status", "--short"]), " M src/cart.py\n");
    home.recall(&["changes", "commit", &a.id(), "-m", "Cart", "--no-verify"]).ok();
    assert!(!repo.git(&["show", "HEAD:src/cart.py"]).contains("= b"));
}

#[test]
fn a_copy_under_a_new_name_is_still_the_chats_after_a_reset_and_a_restore() {
    let home = home();
    let repo = home.repo("shop", &[("old.txt", "1.1\n\nlimit = 1\n}\n")]);
    let (mut a, mut b) = pair(&home, &repo);
    a.write("new.txt", "1.1\n\nlimit = 2\n}\n");
    a.shell("rm old.txt");
    insist(&mut b, "git reset -q --hard && git clean -qf");
    home.recall(&["snapshots", "restore", "--yes"]).ok();
    home.recall(&["changes", "commit", &a.id(), "-m", "Rename"]).ok();
    assert_eq!((repo.git(&["ls-files"]).as_str(), repo.git(&["status", "--short"]).as_str()), ("new.txt\n", ""));
}

#[test]
fn a_worktree_gets_the_line_endings_of_the_checkout() {
    let home = home();
    let repo = shop(&home);
    sh(&home, &repo, "git config core.autocrlf true; rm src/*; git checkout -q .");
    let mut a = home.live_claude(repo.path(), "Raise");
    set(&mut a, CART, 10, "a");
    let (working, moved) = (repo.read(CART), home.recall(&["worktree", "--chat", &a.id(), "--json"]).json());
    assert_eq!(Repo::at(home.path(), moved["folder"].as_str().unwrap().as_ref()).read(CART), working);
}
