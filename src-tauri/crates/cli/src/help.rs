//! How a person finds the right command: a short help, the whole list, and a hint for a wrong guess.

use std::fmt::Write;

use clap::{Command, CommandFactory, FromArgMatches};
use itertools::Itertools;
use recall_core::{Error, Result};

use crate::commands::Cli;

const GROUPS: &[(&str, &[&str])] = &[
    ("Now", &["status", "resolve", "tell", "changes", "snapshots", "worktree", "land", "statusline"]),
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

/// What `recall --help` shows, each as it could be typed.
const EVERYDAY: &[(&str, &str)] = &[
    ("setup", "Connect your agents"),
    ("status", "See what runs, collides or waits"),
    ("search refund rounding", "Find a chat of any agent"),
    ("open last", "Go back to a chat"),
    ("handoff last --to codex", "Have another agent carry on"),
    ("changes", "See, commit or undo one chat's work"),
    ("snapshots", "Get lost work back"),
    ("land", "Merge the chats' branches in order"),
    ("why src/cart.py:12", "Name the chat behind a line"),
    ("memory add 'Use pathlib'", "Teach every agent a rule"),
    ("cost --by project", "See what it all costs"),
    ("private on --for 2h", "Keep what you say out of Recall"),
    ("doctor", "Check that all is well"),
];

/// Words that a newcomer tries as commands, and the command that does what they mean.
const GUESSES: &[(&[&str], &str)] = &[
    (&["resume", "continue", "attach"], "open CHAT"),
    (&["undo", "revert", "rewind", "rollback"], "changes undo CHAT"),
    (&["commit"], "changes commit CHAT -m MESSAGE"),
    (&["merge"], "land"),
    (&["reply", "send", "say", "wake"], "tell CHAT TEXT"),
    (&["diff"], "changes show CHAT"),
    (&["restore", "recover", "lost", "versions"], "snapshots"),
    (&["remember", "teach", "learn", "rule"], "memory add RULE"),
    (&["notes"], "memory list"),
    (&["memory accept"], "memory suggestions --accept ID"),
    (&["memory dismiss"], "memory suggestions --dismiss ID"),
    (&["memory forget", "memory remove", "memory rm"], "memory delete ID"),
    (&["bank", "banks"], "context list"),
    (&["instructions"], "rules"),
    (&["private status"], "private list"),
    (&["sync now"], "sync"),
    (&["limits", "limit", "quota", "ps", "now"], "status"),
    (&["find", "grep"], "search WORDS"),
    (&["list", "ls", "log", "history", "chats", "sessions"], "recent"),
    (&["read", "view", "cat"], "show CHAT"),
    (&["blame"], "why FILE"),
    (&["costs", "spend", "tokens"], "cost"),
    (&["delete", "remove", "rm", "erase"], "forget CHAT"),
    (&["pause", "incognito"], "private on"),
    (&["backup"], "export --out FILE"),
    (&["init", "connect", "start"], "setup"),
    (&["summary", "summarize", "summarise"], "recap CHAT"),
    (&["mcp"], "serve"),
    (&["version"], "--version"),
];

/// Reads this process's arguments. Help, and a mistake that clap explains, end the process.
pub fn parse() -> Result<Cli> {
    let arguments = Vec::from_iter(std::env::args_os());
    if matches!(&arguments[1..], [help, all] if all == "--all" && ["help", "--help", "-h"].iter().any(|it| help == it))
    {
        with_every_command().get_matches_from(["recall", "--help"]);
    }
    let words = || arguments.iter().skip(1).map(|word| word.to_string_lossy());
    let guess = || (1..=2).find_map(|count| wrong_guess(&words().take(count).join(" ")));
    let parsed = with_everyday_commands().try_get_matches_from(&arguments);
    parsed.and_then(|matches| Cli::from_arg_matches(&matches)).map_err(|error| guess().unwrap_or_else(|| error.exit()))
}

fn wrong_guess(word: &str) -> Option<Error> {
    let (_, meant) = GUESSES.iter().find(|(guesses, _)| guesses.contains(&word))?;
    Some(Error::invalid(format!("there is no command `{word}`")).hint(format!("run `recall {meant}`")))
}

fn with_everyday_commands() -> Command {
    let command = Cli::command();
    let literal = command.get_styles().get_literal();
    let mut template = "{about}\n\n{usage-heading} {usage}\n\n".to_owned();
    for (example, purpose) in EVERYDAY {
        let _ = writeln!(template, "  {literal}recall {example:28}{literal:#}{purpose}");
    }
    template.push_str("\nName a chat by `last`, by words of its title or by the start of its id.\n");
    template.push_str("`recall help --all` lists every command, and `recall help COMMAND` explains one.");
    command.help_template(template)
}

fn with_every_command() -> Command {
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
        let help = with_every_command().render_help().to_string();
        for command in Cli::command().get_subcommands().filter(|command| !command.is_hide_set()) {
            assert!(help.contains(&format!("\n  {} ", command.get_name())), "{} is missing", command.get_name());
        }
    }

    #[test]
    fn the_short_help_fits_one_screen() {
        let help = with_everyday_commands().term_width(80).render_help().to_string();
        assert!(help.lines().count() <= 24 && help.lines().all(|line| line.chars().count() <= 80), "{help}");
    }

    #[test]
    fn every_example_and_hint_can_be_typed() {
        for line in EVERYDAY.iter().map(|(example, _)| example).chain(GUESSES.iter().map(|(_, meant)| meant)) {
            let words = shlex::split(&format!("recall {line}")).unwrap();
            assert!(Cli::command().try_get_matches_from(words).err().is_none_or(|it| it.exit_code() == 0), "{line}");
        }
    }

    #[test]
    fn a_guess_gets_a_hint_and_is_no_command() {
        assert_eq!(wrong_guess("undo").unwrap().hint.unwrap(), "run `recall changes undo CHAT`");
        for guess in GUESSES.iter().flat_map(|(guesses, _)| *guesses) {
            let error = Cli::command().try_get_matches_from(["recall"].into_iter().chain(guess.split(' '))).err();
            assert!(error.is_some_and(|error| error.exit_code() != 0), "{guess}");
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
        let mut command = with_every_command().term_width(100);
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
