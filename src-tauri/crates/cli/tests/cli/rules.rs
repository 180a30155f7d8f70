//! `recall rules`

use serde_json::{Value, json};

use crate::home;

const FILES: &[(&str, &str)] = &[
    ("AGENTS.md", "# Shop\n\n- Prices are in cents.\n"),
    ("CLAUDE.md", "@docs/style.md\n@notes.md\n\n- Prices are in cents.\n- Run `make test`, not `@docs/unread.md`.\n"),
    ("docs/style.md", "Use tabs.\n@../CLAUDE.md\n"),
    ("docs/unread.md", "Not imported.\n"),
    ("notes.md", "My ignored notes.\n"),
    ("CLAUDE.local.md", "My sandbox is on port 9.\n"),
    (".claude/rules/api.md", "---\npaths:\n  - api/**\n---\nValidate input.\n"),
    (".cursor/rules/always.mdc", "\u{feff}---\r\nglobs: *.py\r\nalwaysApply: True \r\n---\r\nNever force-push.\r\n"),
    (".cursor/rules/asked.mdc", "---\nalwaysApply: false\n---\nOnly when asked.\n"),
    (".gitignore", "notes.md\n"),
];

fn row<'a>(report: &'a Value, path: &str) -> &'a Value {
    report["files"].as_array().unwrap().iter().find(|file| file["path"] == path).unwrap_or(&Value::Null)
}

#[test]
fn shows_who_reads_and_who_misses_each_file() {
    let home = home();
    home.repo("shop", FILES);
    let report = home.recall(&["rules", "~/code/shop/docs", "--json"]).json();
    assert_eq!(row(&report, "AGENTS.md")["missed_by"], json!(["gemini"]));
    assert_eq!(row(&report, "docs/style.md")["read_by"], json!(["claude"]));
    assert_eq!(row(&report, "docs/unread.md"), &Value::Null);
    assert_eq!(row(&report, "notes.md")["personal"], true);
    assert_eq!(row(&report, ".claude/rules/api.md")["always_on"], false);
    assert_eq!(row(&report, ".cursor/rules/always.mdc")["always_on"], true);
    let table = home.recall(&["rules", "~/code/shop"]).ok();
    assert!(table.contains("CLAUDE.local.md (personal)") && table.contains("recall rules --write"), "{table}");
}

#[test]
fn a_dry_runs_diff_applies_to_a_file_with_carriage_returns() {
    let home = home();
    let repo = home.repo("shop", &[("AGENTS.md", "# Shop\r\n\r\n- Be brief.\r\n"), ("CLAUDE.md", "- Use tabs.\n")]);
    home.write("saved.patch", home.recall(&["rules", "~/code/shop", "--write", "--dry-run"]).ok());
    repo.git(&["apply", home.join("saved.patch").to_str().unwrap()]);
    assert!(repo.read("AGENTS.md").contains("- Use tabs.\r\n"));
}

#[test]
fn writing_copies_only_shared_always_on_rules_and_only_once() {
    let home = home();
    let repo = home.repo("shop", FILES);
    assert!(home.recall(&["rules", "~/code/shop", "--write", "--dry-run"]).ok().contains("+Use tabs."));
    assert!(home.recall(&["rules", "~/code/shop", "--write"]).fails(1).contains("--yes"));
    assert_eq!(repo.read("AGENTS.md"), FILES[0].1);

    home.recall(&["rules", "~/code/shop", "--write", "--yes"]).ok();
    let shared = repo.read("AGENTS.md");
    let copied =
        shared.strip_prefix(FILES[0].1).unwrap().lines().filter(|line| !line.is_empty() && !line.starts_with("<!--"));
    assert_eq!(
        copied.collect::<Vec<_>>(),
        ["- Run `make test`, not `@docs/unread.md`.", "Use tabs.", "Never force-push."]
    );
    assert_eq!(repo.read("CLAUDE.md"), format!("{}\n@AGENTS.md\n", FILES[1].1));
    assert_eq!(home.recall(&["rules", "~/code/shop", "--write"]).ok(), "Nothing to change.\n");
    let report = home.recall(&["rules", "~/code/shop", "--json"]).json();
    assert_eq!(row(&report, ".cursor/rules/always.mdc")["missed_by"], json!(["gemini"]));
}

#[test]
fn the_block_follows_its_sources_and_keeps_the_files_line_ends() {
    let home = home();
    let repo = home.repo("shop", &[("AGENTS.md", "\u{feff}Mine.\r\n"), (".cursorrules", "Old rule.")]);
    home.recall(&["rules", "~/code/shop", "--write", "--yes"]).ok();
    repo.write("AGENTS.md", repo.read("AGENTS.md") + "Mine too.\r\n");
    repo.write(".cursorrules", "New rule.");
    home.recall(&["rules", "~/code/shop", "--write", "--yes"]).ok();
    let shared = repo.read("AGENTS.md");
    assert!(
        shared.starts_with("\u{feff}Mine.\r\n")
            && shared.ends_with("New rule.\r\n<!-- recall:rules end -->\r\nMine too.\r\n")
    );
    assert!(!shared.contains("Old rule."));
    assert_eq!(repo.read("CLAUDE.md"), "@AGENTS.md\n");
}

#[test]
fn a_block_that_lost_a_marker_is_left_alone() {
    let home = home();
    let text = "<!-- recall:rules begin -->\nMine.\n";
    let repo = home.repo("shop", &[("AGENTS.md", text), ("GEMINI.md", "A rule.")]);
    assert!(home.recall(&["rules", "~/code/shop", "--write", "--yes"]).fails(1).contains("begins and ends"));
    assert_eq!(repo.read("AGENTS.md"), text);
}

#[cfg(unix)]
#[test]
fn links_neither_leak_nor_change_files_outside_the_repository() {
    use std::os::unix::fs::symlink;

    let home = home();
    let (repo, outside) = (home.repo("shop", &[("CLAUDE.md", "A rule.\n")]), home.write("diary.md", "Dear diary.\n"));
    symlink(&outside, repo.join("GEMINI.md")).unwrap();
    symlink("CLAUDE.md", repo.join("AGENTS.md")).unwrap();
    assert_eq!(home.recall(&["rules", "~/code/shop", "--write"]).ok(), "Nothing to change.\n");

    std::fs::rename(repo.join("GEMINI.md"), repo.join("AGENTS.md")).unwrap();
    assert!(home.recall(&["rules", "~/code/shop", "--write", "--yes"]).fails(1).contains("is a link"));
    assert_eq!(home.read("diary.md"), "Dear diary.\n");
}

#[test]
fn a_folder_without_instructions_says_so() {
    assert!(home().recall(&["rules"]).ok().contains("no instruction files"));
    assert!(home().recall(&["rules", "nowhere"]).fails(1).contains("nowhere is not a folder"));
}

#[test]
fn the_rules_are_written_though_nobody_reads_the_diff() {
    let home = home();
    let repo = home.repo("shop", &[("GEMINI.md", "A rule.")]);
    let (_, closed) = std::io::pipe().unwrap();
    let status = home.recall_command(&["rules", "~/code/shop", "--write", "--yes"]).stdout(closed).status().unwrap();
    assert!(status.success() && repo.read("AGENTS.md").contains("A rule."));
}
