//! Follows PowerShell's statements. Every branch and block counts as run, and every value is a list of strings.
//!
//! It is parsed by hand, since both of tree-sitter's grammars for PowerShell fail on `git checkout -- file`.

mod cmdlets;
mod parameters;
mod tokens;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;

pub(super) use self::cmdlets::is_cmdlet;
use self::parameters::Argument;
use self::tokens::{Part, Token};
use super::syntax::{LONGEST_COMMAND, Walk};
use super::words::{LONGEST_WORD, MOST_MATCHES, UNKNOWN};

const KEYWORDS: &str = "break catch continue do else elseif exit finally for foreach function if param return switch \
    throw try until while";

pub(super) fn is_program(name: &str) -> bool {
    ["pwsh", "powershell"].iter().any(|own| name.eq_ignore_ascii_case(own))
}

pub(super) fn is_well_formed(source: &str) -> bool {
    source.len() <= LONGEST_COMMAND && tokens::read(source).1
}

impl Walk<'_> {
    /// Follows `source` in the current shell.
    pub(super) fn powershell(&mut self, source: &str) {
        let (tokens, is_whole) =
            if source.len() <= LONGEST_COMMAND { tokens::read(source) } else { Default::default() };
        if !is_whole {
            self.could_write_anything();
        }
        self.statements(&tokens);
    }

    /// The arguments of `pwsh` or `powershell`, whose options can be shortened at will.
    pub(super) fn run_powershell(&mut self, program: &str, mut words: &[String]) {
        const VALUED: &str = "configurationname ep executionpolicy inputformat outputformat version windowstyle";
        self.in_subshell(|walk| {
            let source = loop {
                let [word, rest @ ..] = words else { break None };
                let Some(option) = word.strip_prefix(['-', '/']).map(|name| name.trim_matches('-').to_lowercase())
                else {
                    // Without an option, `pwsh` runs a file.
                    break program.eq_ignore_ascii_case("powershell").then(|| words.join(" "));
                };
                let is = |names: &str| names.split(' ').any(|name| name.starts_with(&option));
                words = match rest {
                    _ if is("file") => break None,
                    _ if is("command") => break Some(rest.join(" ")).filter(|source| source != "-"),
                    [encoded, ..] if is("encodedcommand ec") => break decoded(encoded),
                    [_, rest @ ..] if is(VALUED) => rest,
                    [folder, rest @ ..] if is("workingdirectory wd") => {
                        walk.change_folder("cd", Some(&folder.replace('\\', "/")));
                        rest
                    }
                    _ => rest,
                };
            };
            match source {
                Some(source) => walk.nested(|walk| walk.powershell(&source)),
                None => walk.could_write_anything(),
            }
        });
    }

    /// What the statements put out.
    fn statements(&mut self, tokens: &[Token]) -> Vec<String> {
        let mut output = Vec::new();
        for statement in tokens.split(|token| *token == Token::End).filter(|statement| !statement.is_empty()) {
            self.nested(|walk| output.extend(walk.statement(statement)));
            output = bounded(output);
        }
        output
    }

    fn statement(&mut self, tokens: &[Token]) -> Vec<String> {
        if let [Token::Assign(name), value @ ..] = tokens {
            let value = self.statement(value);
            self.shell.lists.insert(name.clone(), value);
            return Vec::new();
        }
        let keyword = tokens.first().and_then(bare).map(str::to_lowercase).unwrap_or_default();
        if let ("foreach", [_, Token::Word(head), Token::Word(body), ..]) = (keyword.as_str(), tokens)
            && let ([Part::Group(head)], [Part::Block(body)]) = (&head[..], &body[..])
            && let [Token::Word(variable), _, list @ ..] = &head[..]
            && let [Part::Variable(name)] = &variable[..]
        {
            let values = self.statements(list);
            return self.for_each(name, values, body);
        }
        if KEYWORDS.split(' ').any(|known| known == keyword) {
            return self.expression(&tokens[1..]);
        }
        // After a command, `&` leaves it running. Before one, it only calls it.
        let starts_job = |pair: &[Token]| pair[0] != Token::Pipe && pair[1] == Token::Ampersand;
        if let Some(at) = tokens.windows(2).position(starts_job) {
            self.script.is_background = true;
            self.statements(&tokens[..=at]);
            return self.statements(&tokens[at + 2..]);
        }
        tokens.split(|token| *token == Token::Pipe).fold(Vec::new(), |input, stage| self.stage(stage, input))
    }

    /// One command or expression of a pipeline, with its redirections.
    fn stage(&mut self, tokens: &[Token], input: Vec<String>) -> Vec<String> {
        let (mut own, mut redirections, mut rest) = (Vec::new(), Vec::new(), tokens.iter());
        while let Some(token) = rest.next() {
            match token {
                Token::Redirect { appends } => redirections.push((*appends, rest.next())),
                _ => own.push(token),
            }
        }
        let output = match own[..] {
            [Token::Ampersand, Token::Word(program), ..] if !matches!(program[..], [Part::Block(_)]) => {
                let program = self.word(program).concat();
                self.call(&program, &own[2..], input)
            }
            [Token::Word(program), ..] if starts_a_command(program) => {
                let program = self.word(program).concat();
                self.call(&program, &own[1..], input)
            }
            _ => self.expression(own),
        };
        for (appends, file) in redirections {
            let files = self.expression(file).iter().flat_map(|file| self.windows_files(file)).collect_vec();
            self.write_to("a redirection", &files, appends, &output);
        }
        output
    }

    fn call(&mut self, program: &str, tokens: &[&Token], input: Vec<String>) -> Vec<String> {
        if let ("%" | "foreach" | "foreach-object", [.., Token::Word(body)]) = (program.to_lowercase().as_str(), tokens)
            && let [Part::Block(body)] = &body[..]
        {
            return self.for_each("_", input, body);
        }
        let mut arguments = Vec::new();
        for (at, token) in tokens.iter().enumerate() {
            let Token::Word(parts) = token else { continue };
            let values = self.word(parts);
            match arguments.last_mut() {
                Some(Argument::Values(list)) if *tokens[at - 1] == Token::Comma => list.extend(values),
                _ if matches!(&parts[..], [Part::Bare(text), ..] if text.starts_with('-')) => {
                    arguments.push(Argument::Parameter(values.concat()));
                }
                _ => arguments.push(Argument::Values(values)),
            }
        }
        self.cmdlet(program, &arguments, input)
    }

    fn for_each(&mut self, variable: &str, values: Vec<String>, body: &[Token]) -> Vec<String> {
        values.into_iter().fold(Vec::new(), |output, value| {
            self.shell.lists.insert(variable.to_owned(), vec![value]);
            bounded([output, self.statements(body)].concat())
        })
    }

    /// A list of values is worked out. What an operator makes of them is not.
    fn expression<'t>(&mut self, tokens: impl IntoIterator<Item = &'t Token>) -> Vec<String> {
        let (mut values, mut words, mut commas) = (Vec::new(), 0, 0);
        for token in tokens {
            commas += usize::from(*token == Token::Comma);
            if let Token::Word(parts) = token {
                words += 1;
                values = bounded([values, self.word(parts)].concat());
            }
        }
        if words <= commas + 1 { values } else { made_from(&values) }
    }

    fn word(&mut self, parts: &[Part]) -> Vec<String> {
        let mut values = Vec::new();
        for (at, part) in parts.iter().enumerate() {
            let own = match part {
                Part::Bare(text) | Part::Quoted(text) => vec![text.clone()],
                Part::Variable(name) => self.values_of(name),
                Part::Member(name) if matches!(name.as_str(), "fullname" | "path") => continue,
                Part::Member(_) => made_from(&[]),
                Part::Block(tokens) => made_from(&self.statements(tokens)),
                Part::Group(tokens) => {
                    let output = self.statements(tokens);
                    match parts[..at].last() {
                        Some(Part::Bare(method)) if method.contains("]::") => self.method(method, &output),
                        Some(Part::Member(method)) => self.method(method, &output),
                        _ => output,
                    }
                }
            };
            values = if at == 0 { own } else { bounded(vec![values.join(" ") + &own.join(" ")]) };
        }
        values
    }

    fn values_of(&self, name: &str) -> Vec<String> {
        let shown = |path: &std::path::Path| vec![path.to_string_lossy().into_owned()];
        let inherited = || Some(shown(self.environment.variable(name.strip_prefix("env:")?)?.as_ref()));
        match name {
            "null" => Vec::new(),
            "true" | "false" => vec![name.to_owned()],
            "pwd" => shown(&self.shell.folder),
            "home" => shown(&self.environment.home),
            "psitem" => self.values_of("_"),
            _ => self.shell.lists.get(name).cloned().or_else(inherited).unwrap_or_else(|| made_from(&[])),
        }
    }
}

/// The text of a word that has nothing to expand.
fn bare(token: &Token) -> Option<&str> {
    let Token::Word(parts) = token else { return None };
    if let [Part::Bare(text)] = &parts[..] { Some(text) } else { None }
}

/// A statement that starts with a string, a variable, a number or a type is an expression.
fn starts_a_command(word: &[Part]) -> bool {
    matches!(word, [Part::Bare(text), ..] if !text.starts_with(['[', '-', '!']) && text.parse::<f64>().is_err())
}

/// An unknown value. It still shows which files' text went into it.
fn made_from(values: &[String]) -> Vec<String> {
    let sources = values.iter().filter(|value| value.contains(UNKNOWN)).join("");
    bounded(vec![format!("{UNKNOWN}{sources}")])
}

/// Variables that double themselves would otherwise fill the memory.
fn bounded(values: Vec<String>) -> Vec<String> {
    let is_small = values.len() <= MOST_MATCHES && values.iter().map(String::len).sum::<usize>() <= LONGEST_WORD;
    if is_small { values } else { vec![UNKNOWN.to_owned()] }
}

fn decoded(command: &str) -> Option<String> {
    let bytes = BASE64_STANDARD.decode(command).ok()?;
    String::from_utf16(&bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect_vec()).ok()
}
