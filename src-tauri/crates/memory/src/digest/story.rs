//! A chat as the turns that still stand.

use recall_core::event::{Event, EventKind, Said, Speaker, ToolCall, ToolKind, abandoned};

use super::cues;

/// A longer text does more than invoke the skill.
const LONGEST_INVOCATION: usize = 200;

pub(super) struct Story<'chat> {
    pub turns: Vec<Turn<'chat>>,
}

/// A prompt and all that followed it. The first turn of a transcript's tail may have no prompt.
#[derive(Default)]
pub(super) struct Turn<'chat> {
    pub prompt: &'chat str,
    pub steps: Vec<&'chat EventKind>,
}

impl<'chat> Story<'chat> {
    /// Leaves out what the person rewound, the turns that only ask Recall for something, and thanks at the end.
    pub fn of(events: &'chat [Event]) -> Self {
        let standing = events.iter().zip(abandoned(events)).filter(|(_, is_abandoned)| !is_abandoned);
        let (mut turns, mut is_aside) = (vec![Turn::default()], false);
        for (event, _) in standing {
            let has_prompt = turns.len() > 1;
            match &event.kind {
                EventKind::Said(said) if said.by != Speaker::Agent && invokes_recall(&said.text) => is_aside = true,
                EventKind::Said(Said { by, text })
                    if *by == Speaker::Person || (*by == Speaker::OtherChat && !has_prompt) =>
                {
                    is_aside = false;
                    turns.push(Turn { prompt: text, steps: Vec::new() });
                }
                EventKind::Usage(_) | EventKind::Rewind(_) => {}
                step => turns.last_mut().filter(|_| !is_aside).into_iter().for_each(|turn| turn.steps.push(step)),
            }
        }
        turns.retain(|turn| !turn.prompt.is_empty() || turn.replies().next().is_some() || turn.has_work());
        while let [_, .., last] = &turns[..]
            && cues::is_thanks(last.prompt)
            && !last.has_work()
        {
            turns.pop();
        }
        Self { turns }
    }

    pub fn steps(&self) -> impl DoubleEndedIterator<Item = &'chat EventKind> {
        self.turns.iter().flat_map(|turn| turn.steps.iter().copied())
    }

    pub fn replies(&self) -> impl DoubleEndedIterator<Item = &'chat str> {
        self.turns.iter().flat_map(Turn::replies)
    }

    /// The prompts that ask for something, as `yes` and `go on` do not.
    pub fn requests(&self) -> impl DoubleEndedIterator<Item = &'chat str> {
        self.turns.iter().map(|turn| turn.prompt).filter(|prompt| !cues::is_small_talk(prompt))
    }
}

impl<'chat> Turn<'chat> {
    pub fn replies(&self) -> impl DoubleEndedIterator<Item = &'chat str> {
        self.steps.iter().copied().filter_map(reply)
    }

    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &'chat ToolCall> {
        self.steps.iter().copied().filter_map(call)
    }

    pub fn has_work(&self) -> bool {
        self.calls().next().is_some()
    }

    /// The reply after which the agent did nothing more. Ticking off a to-do list is not work.
    pub fn last_word(&self) -> Option<&'chat str> {
        let is_work = |step: &EventKind| call(step).is_some_and(|call| call.kind != ToolKind::Other);
        self.steps.iter().copied().rev().take_while(|step| !is_work(step)).find_map(reply)
    }

    /// What the harness said after the agent's last step.
    pub fn last_notices(&self) -> impl Iterator<Item = &'chat str> {
        self.steps.iter().copied().rev().map_while(|step| said_by(Speaker::Harness, step))
    }
}

pub(super) fn call(step: &EventKind) -> Option<&ToolCall> {
    if let EventKind::Tool(call) = step { Some(call) } else { None }
}

pub(super) fn reply(step: &EventKind) -> Option<&str> {
    said_by(Speaker::Agent, step)
}

fn said_by(speaker: Speaker, step: &EventKind) -> Option<&str> {
    match step {
        EventKind::Said(Said { by, text }) if *by == speaker && !text.trim().is_empty() => Some(text),
        _ => None,
    }
}

fn invokes_recall(text: &str) -> bool {
    let mut words = text.split(|character: char| character.is_whitespace() || matches!(character, '<' | '>'));
    let is_alone = text.trim_start().starts_with(['/', '$', '<']);
    text.len() <= LONGEST_INVOCATION && is_alone && words.any(|word| matches!(word, "/recall" | "$recall"))
}
