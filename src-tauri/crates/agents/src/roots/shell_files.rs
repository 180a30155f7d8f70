//! The folders that the start-up files of bash, zsh and fish assign to variables.
//!
//! Invariant: the files are read and never run. A value that only running could give is left out, and so is a
//! mention in a comment, a message or a here-document.

use std::fs;
use std::path::{Path, PathBuf};

use recall_core::Environment;

const IN_HOME: [&str; 5] = [".profile", ".bash_profile", ".bash_login", ".bashrc", ".bash_aliases"];
const OF_ZSH: [&str; 4] = [".zshenv", ".zprofile", ".zshrc", ".zlogin"];

/// Words after which a command, and so an assignment, can begin.
const LEAD_INS: [&str; 16] = [
    "{", "", ")", "then", "else", "do", "and", "or", "env", "exec", "command", "export", "declare", "typeset", "local",
    "readonly",
];

/// Each variable that is set to an absolute path, with that path.
pub(super) fn assignments(environment: &Environment) -> Vec<(String, PathBuf)> {
    let mut scan = Scan { environment: environment.clone().with("HOME", &environment.home), found: Vec::new() };
    for file in files(environment).iter().filter(|file| file.is_file()) {
        scan.script(&encoding_rs::UTF_8.decode(&fs::read(file).unwrap_or_default()).0);
    }
    scan.found
}

fn files(environment: &Environment) -> Vec<PathBuf> {
    let home = &environment.home;
    let zsh = environment.path("ZDOTDIR").unwrap_or_else(|| home.clone());
    let fish = environment.path("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join("fish");
    let listed = ["conf.d", "functions"].map(|folder| fs::read_dir(fish.join(folder)).into_iter().flatten().flatten());
    let mut of_fish: Vec<_> = listed.into_iter().flatten().map(|file| file.path()).collect();
    of_fish.retain(|file| file.extension().is_some_and(|extension| extension == "fish"));
    of_fish.sort();
    of_fish.push(fish.join("config.fish"));
    [IN_HOME.map(|name| home.join(name)).to_vec(), OF_ZSH.map(|name| zsh.join(name)).to_vec(), of_fish].concat()
}

struct Scan {
    /// It gains each assignment, since later ones may build on it.
    environment: Environment,
    found: Vec<(String, PathBuf)>,
}

impl Scan {
    fn script(&mut self, text: &str) {
        let text = text.replace("\\\r\n", " ").replace("\\\n", " ");
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            let words = shlex::split(line).unwrap_or_default();
            for command in words.split_inclusive(|word| word.ends_with(';') || matches!(word.as_str(), "&&" | "||")) {
                self.command(&command.iter().map(|word| word.trim_end_matches(';')).collect::<Vec<_>>());
            }
            if let Some(end) = here_document_end(&words) {
                lines.find(|line| line.trim() == end);
            }
        }
    }

    fn command(&mut self, words: &[&str]) {
        let mut words = words.iter().map(|word| word.trim_start_matches('(')).filter(|word| !word.starts_with('-'));
        while let Some(word) = words.next() {
            match (word, word.split_once('=')) {
                ("alias" | "abbr", _) => return self.alias(words),
                ("set" | "setenv", _) => {
                    return words.next().zip(words.next()).map_or((), |(name, value)| self.assign(name, value));
                }
                ("function", _) => drop(words.next()),
                (_, Some((name, value))) => self.assign(name, value),
                _ if LEAD_INS.contains(&word) || word.ends_with("()") || word.ends_with("(){") => {}
                _ => return,
            }
        }
    }

    /// `name=body`, or `name body` in fish.
    fn alias<'a>(&mut self, mut words: impl Iterator<Item = &'a str>) {
        let body = match words.next().and_then(|word| word.split_once('=')) {
            Some((_, body)) => body.to_owned(),
            None => words.collect::<Vec<_>>().join(" "),
        };
        self.script(&body);
    }

    fn assign(&mut self, name: &str, value: &str) {
        let value =
            self.expand(value).filter(|value| value.starts_with("~/") || value == "~" || Path::new(value).has_root());
        if let Some(path) = value.map(|value| self.environment.expand(value)) {
            self.environment.variables.insert(name.into(), path.clone().into());
            self.found.push((name.to_owned(), path));
        }
    }

    /// Fills in `$NAME`, `${NAME}` and `${NAME:-default}`.
    fn expand(&self, value: &str) -> Option<String> {
        let Some((before, rest)) = value.split_once('$') else {
            return (!value.contains('`')).then(|| value.to_owned());
        };
        let (reference, after) = match rest.strip_prefix('{') {
            Some(braced) => braced.split_once('}')?,
            None => rest.split_at(
                rest.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(rest.len()),
            ),
        };
        let (name, default) =
            reference.split_once(":-").map_or((reference, None), |(name, default)| (name, Some(default)));
        let filled = match self.environment.variable(name) {
            Some(known) => known.to_str()?.to_owned(),
            None => self.expand(default?)?,
        };
        Some(format!("{before}{filled}{}", self.expand(after)?))
    }
}

fn here_document_end(words: &[String]) -> Option<&str> {
    let at = words.iter().position(|word| word.starts_with("<<") && !word.starts_with("<<<"))?;
    let joined = words[at].trim_start_matches(['<', '-']);
    if joined.is_empty() { words.get(at + 1).map(String::as_str) } else { Some(joined) }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn found(script: &str) -> Option<PathBuf> {
        let mut scan = Scan { environment: Environment::in_home("/h").with("HOME", "/h"), found: Vec::new() };
        scan.script(script);
        scan.found.into_iter().find(|(name, _)| name == "D").map(|(_, path)| path)
    }

    #[rstest]
    #[case("export D=\"$HOME/a b\" # work")]
    #[case("A=1 D='/h/a b' claude")]
    #[case("alias cw='env D=\"${HOME}/a b\" claude'")]
    #[case("cw() { D=~/a\\ b claude \"$@\"; }")]
    #[case("function cw {\n  (export D=\"/h/a b\"; claude)\n}")]
    #[case("[ -d ~/x ] && export \\\n  D=\"${UNSET:-$HOME}/a b\"")]
    #[case("BASE=~\nif true; then export D=\"$BASE/a b\"; fi")]
    #[case("set -gx D \"$HOME/a b\"")]
    #[case("abbr --add cw 'D=\"/h/a b\" claude'")]
    fn an_assignment_counts(#[case] script: &str) {
        assert_eq!(found(script), Some("/h/a b".into()));
    }

    #[rstest]
    #[case("# export D=/h/a")]
    #[case("echo export D=/h/a")]
    #[case("echo \"to switch; export D=/h/a\"")]
    #[case("alias tip='echo D=/h/a'")]
    #[case("cat <<'EOF'\nexport D=/h/a\nEOF")]
    #[case("export D=$(pwd)/a")]
    #[case("cw() { D=\"$HOME/.claude-$1\" claude; }")]
    #[case("export D=relative")]
    fn a_mention_or_an_unknown_value_does_not(#[case] script: &str) {
        assert_eq!(found(script), None);
    }
}
