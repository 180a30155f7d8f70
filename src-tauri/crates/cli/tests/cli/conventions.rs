//! What holds for every command.

use std::fs;
use std::path::{Path, PathBuf};

use crate::home;

#[test]
fn a_usage_error_exits_2() {
    assert!(home().recall(&["no-such-command"]).fails(2).contains("no-such-command"));
}

#[test]
fn completions_name_the_commands() {
    assert!(home().recall(&["completions", "bash"]).ok().contains("recall,completions"));
}

/// Only Windows would show the fault, so this reads the sources. `resume.rs` starts an agent for the person to use.
#[test]
fn every_background_program_starts_without_a_console_window() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let inside = |folder: &Path| fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let shipped = inside(&crates).filter(|path| !path.ends_with("testkit") && !path.ends_with("bench"));
    let (mut pending, mut starters): (Vec<_>, Vec<_>) = (shipped.map(|path| path.join("src")).collect(), Vec::new());
    while let Some(path) = pending.pop() {
        pending.extend(inside(&path));
        let source = fs::read_to_string(&path).unwrap_or_default();
        if source.split("#[cfg(test)]\nmod").next().is_some_and(|code| code.contains("Command::new(")) {
            starters.push(path.strip_prefix(&crates).unwrap().to_owned());
        }
    }
    starters.sort();
    let expected = ["core/src/child.rs", "engine/src/resume.rs"].map(PathBuf::from);
    assert_eq!(starters, expected, "start it with `recall_core::child::command`");
}
