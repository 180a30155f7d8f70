//! Guesses whether a commit fixed something that went wrong in its chat. It is a heuristic.

use recall_core::event::{Event, EventKind, Outcome, Said, Speaker, ToolCall, ToolKind};

/// What went wrong before the fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble<'chat> {
    /// The person's words.
    Correction(&'chat str),
    /// A command that failed before the edit and passed after it.
    Failure(&'chat ToolCall),
}

/// The trouble behind any of the `shipped` edits, which are positions in `events`.
pub fn trouble<'chat>(events: &'chat [Event], shipped: &[u32]) -> Option<Trouble<'chat>> {
    let splits = || shipped.iter().filter_map(|&seq| events.split_at_checked(seq as usize));
    let corrected = splits().find_map(|(before, _)| correction(before)).map(Trouble::Correction);
    corrected.or_else(|| splits().find_map(|(before, after)| mended_command(before, after)).map(Trouble::Failure))
}

/// What the person last typed among `events`.
pub fn last_request(events: &[Event]) -> Option<(usize, &str)> {
    events.iter().enumerate().rev().find_map(|(seq, event)| match &event.kind {
        EventKind::Said(Said { by: Speaker::Person, text }) => Some((seq, text.as_str())),
        _ => None,
    })
}

fn correction(before: &[Event]) -> Option<&str> {
    let (seq, request) = last_request(before)?;
    let follows_an_edit = before[..seq].iter().any(|event| matches!(event.kind, EventKind::Edit(_)));
    (follows_an_edit && is_correction(request)).then_some(request)
}

fn is_correction(request: &str) -> bool {
    const OPENINGS: &[&str] = &[
        "no,", "no.", "no!", "nope", "wrong", "not ", "don't", "do not", "stop", "undo", "revert", "actually", "wait,",
    ];
    const PHRASES: &[&str] = &[
        "that's wrong",
        "that is wrong",
        "that's not",
        "that is not",
        "not what i",
        "i said",
        "i told you",
        "i asked for",
        "you broke",
        "you forgot",
        "you missed",
        "still fail",
        "still broken",
        "doesn't work",
        "didn't work",
        "does not work",
    ];
    let opening = request.trim_start().chars().take(200).collect::<String>().to_lowercase().replace('’', "'");
    OPENINGS.iter().any(|start| opening.starts_with(start)) || PHRASES.iter().any(|phrase| opening.contains(phrase))
}

fn mended_command<'chat>(before: &'chat [Event], after: &[Event]) -> Option<&'chat ToolCall> {
    let turn = last_request(before).map_or(0, |(seq, _)| seq);
    let last_run = |subject: &str| commands(before).rfind(|call| call.subject == subject);
    let is_failed = |call: &&ToolCall| matches!(call.outcome, Outcome::Failed { .. });
    let passes_later = |failed: &&ToolCall| {
        commands(after).any(|call| call.subject == failed.subject && call.outcome == Outcome::Succeeded)
    };
    commands(&before[turn..]).rev().filter_map(|call| last_run(&call.subject)).filter(is_failed).find(passes_later)
}

fn commands(events: &[Event]) -> impl DoubleEndedIterator<Item = &ToolCall> {
    events.iter().filter_map(|event| match &event.kind {
        EventKind::Tool(call) if call.kind == ToolKind::Shell => Some(call),
        _ => None,
    })
}
