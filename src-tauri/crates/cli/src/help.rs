//! `recall --help`, which lists the commands in groups.

use std::fmt::Write;

use clap::{Command, CommandFactory};

use crate::commands::Cli;

const GROUPS: &[(&str, &[&str])] = &[
    ("Now", &["status", "resolve", "changes", "snapshots", "worktree", "statusline"]),
    (
        "Chats",
        &[
            "search", "recent", "show", "open", "rename", "tui", "recap", "handoff", "why", "links", "cost", "stats",
            "projects", "index", "embed",
        ],
    ),
    ("Memory", &["dream", "memory", "context", "jit", "explore", "rules", "usage", "eval"]),
    ("Your data", &["forget", "private", "export", "import", "sync"]),
    ("Set-up", &["setup", "install", "uninstall", "autopilot", "doctor", "model", "schedule", "daemon", "completions"]),
    ("For agents", &["hook", "serve"]),
];

/// The whole command line.
pub fn command() -> Command {
    let command = Cli::command();
    let (header, literal) = (command.get_styles().get_header(), command.get_styles().get_literal());
    let mut template = "{about}\n\n{usage-heading} {usage}\n\n".to_owned();
    for (group, names) in GROUPS {
        let _ = writeln!(template, "{header}{group}:{header:#}");
        for found in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let about = found.get_about().map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(template, "  {literal}{:13}{literal:#}{about}", found.get_name());
        }
        template.push('\n');
    }
    let _ = write!(template, "{header}Options:{header:#}\n{{options}}\n\nWith no command, `recall` prints the status.");
    command.help_template(template)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn every_command_is_in_a_group() {
        let help = command().render_help().to_string();
        for command in Cli::command().get_subcommands().filter(|command| !command.is_hide_set()) {
            assert!(help.contains(&format!("\n  {} ", command.get_name())), "{} is missing", command.get_name());
        }
    }

    /// The `--help` of `command` and of all below it.
    fn reference(command: &mut Command, page: &mut String) {
        let name = command.get_bin_name().unwrap_or(command.get_name()).to_owned();
        for argument in command.get_arguments().filter(|argument| !argument.is_hide_set()) {
            assert!(argument.get_help().is_some(), "`{name}` does not say what {} is", argument.get_id());
        }
        let level = if name.matches(' ').count() > 1 { "###" } else { "##" };
        let help = command.render_help().to_string();
        let _ = write!(page, "\n{level} {name}\n\n```text\n{}\n```\n", help.lines().map(str::trim_end).join("\n"));
        let listed = command.get_subcommands_mut().filter(|below| !below.is_hide_set() && below.get_name() != "help");
        listed.for_each(|below| reference(below, page));
    }

    /// The page is also the snapshot that shows any change to a command or a flag.
    #[test]
    fn the_command_reference_is_current() {
        const UPDATE: &str = "`UPDATE_DOCS=1 cargo test -p recall-cli --bins`";
        let mut page = format!("# Commands\n\nThe help of every command. {UPDATE} writes this page.\n");
        let mut command = command().term_width(100);
        command.build();
        reference(&mut command, &mut page);

        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs/commands.md");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(path, &page).unwrap();
        }
        let committed = std::fs::read_to_string(path).unwrap();
        assert!(committed.lines().eq(page.lines()), "docs/commands.md is stale; run {UPDATE}");
    }
}
