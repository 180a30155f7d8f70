//! The shell command of a hook entry: writing it for an agent's shell, and recognising it again.

use std::path::{Path, PathBuf};

use recall_core::{Agent, Context, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shell {
    Posix,
    PowerShell,
}

impl Shell {
    /// For agents that use the platform's own shell. Claude Code uses Git Bash on Windows.
    pub const NATIVE: Self = if cfg!(windows) { Self::PowerShell } else { Self::Posix };

    /// `guarded` is for agents that would take a missing program for a refusal.
    pub fn hook_command(self, program: &Path, agent: Agent, guarded: bool) -> Result<String> {
        let program = forward_slashes(&program.to_string_lossy());
        let call = format!("{} hook --agent {agent}", self.program(&program)?);
        Ok(match (guarded, self) {
            (false, _) => call,
            (true, Self::Posix) => format!("{call} || echo '{{}}'"),
            (true, Self::PowerShell) => format!("try {{ {call} }} catch {{ '{{}}' }}"),
        })
    }

    fn program(self, path: &str) -> Result<String> {
        let is_plain = path.chars().all(|character| character.is_ascii_alphanumeric() || "/:._-".contains(character));
        Ok(match self {
            _ if is_plain => path.to_owned(),
            Self::Posix => shlex::try_quote(path).context("cannot quote the path of recall")?.into_owned(),
            Self::PowerShell if path.contains(['$', '`']) => format!("& '{}'", path.replace('\'', "''")),
            Self::PowerShell => format!("& \"{path}\""),
        })
    }
}

/// Windows takes either slash, and only this one means the same in every shell.
fn forward_slashes(text: &str) -> String {
    if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() }
}

/// The program of a command that is a hook of Recall's, in today's spelling or an older one.
///
/// A command that does anything else first is the person's own, even if it calls `recall hook` somewhere.
pub(crate) fn hook_program(command: &str, ours: &Path) -> Option<PathBuf> {
    let words = shlex::split(&forward_slashes(command))?;
    let mut words = words.iter().map(String::as_str).skip_while(|word| matches!(*word, "try" | "{" | "&"));
    let program = Path::new(words.next()?);
    let is_hook = match words.next()? {
        "hook" => true,
        "status" | "context" => words.any(|word| word == "--hook"),
        _ => false,
    };
    (is_hook && is_recall(program, ours)).then(|| program.to_owned())
}

pub(crate) fn is_recall(program: &Path, ours: &Path) -> bool {
    program == ours || program.file_stem().is_some_and(|name| name.eq_ignore_ascii_case("recall"))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    fn a_written_command_is_recognised(
        #[values(Shell::Posix, Shell::PowerShell)] shell: Shell,
        #[values("/bin/recall", "/Users/Zoë O'Neil/my apps/recall", "/a$b/recall")] program: &str,
        #[values(false, true)] guarded: bool,
    ) {
        let command = shell.hook_command(Path::new(program), Agent::Gemini, guarded).unwrap();
        assert_eq!(hook_program(&command, Path::new("/other")), Some(program.into()), "{command}");
    }

    #[rstest]
    #[case("recall status --hook", true)]
    #[case("/venv/bin/recall context --agent claude --hook", true)]
    #[case("recall status", false)]
    #[case("total-recall hook --agent claude", false)]
    #[case("echo recall hook", false)]
    fn only_recalls_hooks_are_ours(#[case] command: &str, #[case] expected: bool) {
        assert_eq!(hook_program(command, Path::new("/bin/recall")).is_some(), expected);
    }
}
