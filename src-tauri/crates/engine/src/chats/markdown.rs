//! One chat as Markdown.
//!
//! Invariant: what was said stays inside its quotation, and makes no HTML, link or image when it is rendered.

use itertools::Itertools;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use recall_core::text::{one_line, printable};
use recall_core::time;

use super::{CallOutcome, ChatMessage, ChatRole, ChatView, MessageDetail};

impl ChatView {
    pub fn markdown(&self, zone: &TimeZone) -> String {
        let mut lines = vec![format!("# {}", inline(&one_line(&self.title))), String::new()];
        let facts = [
            ("Chat", Some(self.chat_id.to_string())),
            ("Folder", self.folder.clone()),
            ("Branch", self.branch.clone()),
            ("Subagent of", self.parent.as_ref().map(ToString::to_string)),
            ("Fork of", self.forked_from.as_ref().map(ToString::to_string)),
            ("Updated", Some(self.updated.clone())),
        ];
        let subagents = self.subagents.iter().map(|it| ("Subagent", Some(format!("{} ({})", it.chat_id, it.title))));
        for (name, fact) in facts.into_iter().chain(subagents) {
            lines.extend(fact.map(|fact| format!("- {name}: {}", inline(&one_line(&fact)))));
        }
        for message in &self.messages {
            let at = message.sent_at.and_then(|at| Timestamp::from_second(at).ok()).map(|at| time::local(at, zone));
            let failed = matches!(message.detail, Some(MessageDetail::Call { outcome: CallOutcome::Failed, .. }));
            let remarks = [
                at,
                failed.then(|| "failed".to_owned()),
                message.abandoned.then(|| "abandoned".to_owned()),
                message.held.map(|reason| format!("held from agents: {reason}")),
            ];
            let heading =
                [one_line(self.speaker(message))].into_iter().chain(remarks.into_iter().flatten()).join(" · ");
            lines.extend([String::new(), format!("## {}", inline(&heading)), String::new()]);
            let text = printable(&message.text);
            let body = match (message.role, &message.detail) {
                (_, Some(MessageDetail::Edit { .. })) => fenced("diff", text.lines().collect()),
                (ChatRole::Tool | ChatRole::Harness, _) => fenced("", text.lines().collect()),
                _ => prose(&text),
            };
            lines.extend(body.into_iter().map(|line| if line.is_empty() { ">".into() } else { format!("> {line}") }));
        }
        lines.join("\n") + "\n"
    }

    /// Who a row is from, as its heading says it.
    pub fn speaker<'a>(&self, message: &'a ChatMessage) -> &'a str {
        match (message.role, &message.detail) {
            (_, Some(MessageDetail::OtherChat)) => "Another chat",
            (_, Some(MessageDetail::Call { name, .. })) => name,
            (ChatRole::User, _) => "You",
            (ChatRole::Assistant, _) => self.agent.title(),
            (ChatRole::Tool, _) => "Change",
            (ChatRole::Harness, _) => "Harness",
        }
    }
}

/// Lists, emphasis and code keep their look.
fn prose(text: &str) -> Vec<String> {
    let (mut lines, mut result) = (text.lines(), Vec::new());
    while let Some(line) = lines.next() {
        let opening = line.trim_start();
        let language = opening.trim_start_matches('`');
        if opening.starts_with("```") && !language.contains('`') {
            let fence = &opening[..opening.len() - language.len()];
            let code = lines.by_ref().take_while(|line| line.trim() != fence).collect();
            result.extend(fenced(&language.replace(|next: char| !next.is_ascii_alphanumeric(), ""), code));
        } else {
            result.push(inline(line).replace("~~~", "\\~~~"));
        }
    }
    result
}

/// The fence is longer than any inside.
fn fenced(language: &str, code: Vec<&str>) -> Vec<String> {
    let runs = code.iter().flat_map(|line| line.split(|next| next != '`')).map(str::len);
    let fence = "`".repeat(runs.max().unwrap_or(0).max(2) + 1);
    [format!("{fence}{language}")].into_iter().chain(code.into_iter().map(str::to_owned)).chain([fence]).collect()
}

/// Escapes what could start HTML or a link, except inside a span of code that every renderer reads as one.
fn inline(line: &str) -> String {
    let (mut safe, mut rest) = (String::with_capacity(line.len()), line);
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        let opens_span = character == '`' && (safe.is_empty() || safe.ends_with([' ', '(', '*']));
        let span = opens_span.then(|| rest.split_once('`')).flatten();
        match span.filter(|(code, after)| !code.is_empty() && !code.contains('|') && !after.starts_with('`')) {
            Some((code, after)) => {
                safe.extend(["`", code, "`"]);
                rest = after;
            }
            None => safe.extend("<[`\\".contains(character).then_some('\\').into_iter().chain([character])),
        }
    }
    safe
}
