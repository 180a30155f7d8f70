//! Tool calls that failed, and what became of them. They answer "have I hit this before?".

use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

use crate::event::{Event, EventKind, Outcome, Said, Speaker, ToolCall, ToolKind};
use crate::text;

const LONGEST_COMMAND: usize = 120;
pub const LONGEST_ERROR: usize = 200;
const LONGEST_NEXT_WORDS: usize = 240;

/// Words that mark the line of an output which says what went wrong.
const SIGNS: [&str; 9] =
    ["error", "exception", "fatal", "panicked", "not found", "no such", "denied", "cannot", "failed"];

/// A call that the person, a rule or a hook refused is no failure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "ToolFailure")]
pub struct Failure {
    /// The call's place in its chat.
    pub seq: u32,
    #[serde(skip)]
    pub at: Option<Timestamp>,
    pub tool: String,
    /// The start of the command, or of whatever else the call was about.
    pub command: String,
    /// The one line of the output that says most.
    pub error: String,
    /// What the agent said next, before the person spoke again.
    pub next_words: Option<String>,
    /// The same call succeeded later in the chat.
    pub fixed: bool,
}

/// The failures among all the events of one chat, in order.
pub fn failures(events: &[Event]) -> Vec<Failure> {
    let mut succeeded_later = std::collections::HashSet::new();
    let mut next_words = None;
    let mut found = Vec::new();
    for (seq, event) in events.iter().enumerate().rev() {
        match &event.kind {
            EventKind::Said(Said { by: Speaker::Agent, text }) => next_words = Some(text),
            EventKind::Said(Said { by: Speaker::Person, .. }) => next_words = None,
            EventKind::Tool(call) if call.outcome == Outcome::Succeeded => {
                succeeded_later.insert(attempt(call));
            }
            EventKind::Tool(call @ ToolCall { outcome: Outcome::Failed { exit_code }, .. }) => found.push(Failure {
                seq: seq as u32,
                at: event.at,
                tool: call.name.clone(),
                command: short(&call.subject, LONGEST_COMMAND),
                error: match (error_line(&call.output), exit_code) {
                    (Some(line), _) => short(line, LONGEST_ERROR),
                    (None, Some(code)) => format!("exit code {code}"),
                    (None, None) => "failed with no output".to_owned(),
                },
                next_words: next_words.map(|words| short(words, LONGEST_NEXT_WORDS)),
                fixed: succeeded_later.contains(&attempt(call)),
            }),
            _ => {}
        }
    }
    found.reverse();
    found
}

/// Whether a line reads like an error. It stands in for the outcome where an agent does not tell that.
pub fn looks_like_error(line: &str) -> bool {
    let line = line.to_lowercase();
    SIGNS.iter().any(|sign| line.contains(sign))
}

/// What a retry has in common with the call that failed. Agents often change only how a command's output is shown.
fn attempt(call: &ToolCall) -> (&str, &str) {
    let cut = |command: &str| [" 2>&1", " | "].iter().filter_map(|mark| command.find(mark)).min();
    let end = if call.kind == ToolKind::Shell { cut(&call.subject) } else { None };
    (&call.name, call.subject[..end.unwrap_or(call.subject.len())].trim())
}

/// The line of a failed call's output that says most.
pub fn error_line(output: &str) -> Option<&str> {
    let lines = || output.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("Exit code"));
    let has = |sign: &str, line: &str| line.to_lowercase().contains(sign);
    // A traceback ends with its cause, where a compiler starts with it.
    if output.contains("Traceback (most recent call last)") {
        let names_exception = |line: &&str| {
            line.split(':')
                .next()
                .is_some_and(|name| !name.contains(' ') && (has("error", name) || has("exception", name)))
        };
        if let Some(line) = lines().rfind(names_exception) {
            return Some(line);
        }
    }
    let labelled = lines().find(|line| has("error:", line) || has("error[", line));
    labelled
        .or_else(|| SIGNS.iter().find_map(|sign| lines().find(|line| has(sign, line))))
        .or_else(|| lines().next_back())
}

fn short(words: &str, limit: usize) -> String {
    text::clip(&text::one_line(words), limit).into_owned()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn ran(command: &str, outcome: Outcome, output: &str) -> Event {
        let call = ToolCall {
            name: "Bash".into(),
            kind: ToolKind::Shell,
            subject: command.into(),
            outcome,
            output: output.into(),
        };
        Event { at: None, kind: EventKind::Tool(call) }
    }

    fn said(by: Speaker, text: &str) -> Event {
        Event { at: None, kind: EventKind::Said(Said { by, text: text.into() }) }
    }

    #[test]
    fn a_failure_knows_what_followed_and_a_refusal_is_none() {
        let failed = Outcome::Failed { exit_code: Some(2) };
        let found = failures(&[
            ran("rm -r build", Outcome::Refused, "The user said no"),
            ran("make test", failed, "Exit code 2\nerror: no rule\n"),
            said(Speaker::Agent, "The rule is\nmissing."),
            ran("make test 2>&1 | tail", Outcome::Succeeded, ""),
            ran("make test", failed, ""),
            said(Speaker::Person, "Leave it."),
            said(Speaker::Agent, "Fine."),
        ]);
        let seen: Vec<_> = found.iter().map(|it| (it.seq, &*it.error, it.next_words.as_deref(), it.fixed)).collect();
        assert_eq!(seen, [(1, "error: no rule", Some("The rule is missing."), true), (4, "exit code 2", None, false)]);
    }

    #[rstest]
    #[case("Compiling errors v1\nerror[E0425]: no value `x`\nerror: could not compile", "error[E0425]: no value `x`")]
    #[case("Traceback (most recent call last):\n  raise KeyError(name)\nKeyError: 'id'\n1 failed", "KeyError: 'id'")]
    #[case("starting\nsh: tsc: command not found\ndone", "sh: tsc: command not found")]
    #[case("one\ntwo\n\n", "two")]
    fn picks_the_line_that_says_most(#[case] output: &str, #[case] expected: &str) {
        assert_eq!(error_line(output), Some(expected));
    }
}
