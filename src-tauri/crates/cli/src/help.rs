//! `recall --help`, which lists the commands in groups.

use std::fmt::Write;

use clap::{Command, CommandFactory};

use crate::commands::Cli;

const GROUPS: &[(&str, &[&str])] = &[
    ("Now", &["status", "resolve", "changes", "snapshots", "worktree"]),
    (
        "Chats",
        &["search", "recent", "show", "open", "tui", "why", "links", "cost", "stats", "projects", "index", "embed"],
    ),
    ("Memory", &["dream", "memory", "rules"]),
    ("Your data", &["forget", "private"]),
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
    use super::*;

    #[test]
    fn every_command_is_in_a_group() {
        let help = command().render_help().to_string();
        for command in Cli::command().get_subcommands().filter(|command| !command.is_hide_set()) {
            assert!(help.contains(&format!("\n  {} ", command.get_name())), "{} is missing", command.get_name());
        }
    }
}
