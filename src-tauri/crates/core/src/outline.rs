//! What a list of chats shows of each, tallied as its events go by.

use jiff::Timestamp;

use crate::event::{Event, EventKind, Outcome, Said, Speaker, ToolCall};
use crate::text;

const LONGEST_FIRST_PROMPT: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// The times of the earliest and the latest event.
    pub period: Option<(Timestamp, Timestamp)>,
    /// Prompts and replies.
    pub messages: u32,
    pub events: u32,
    pub failures: u32,
    /// The start of the first prompt, or of a subagent's brief, on one line.
    pub first_prompt: Option<String>,
}

impl Outline {
    /// Counts in the chat's next events. `written` stands for their time if none of them has one.
    pub fn add(&mut self, events: &[Event], written: Timestamp) {
        let untimed = !events.is_empty() && events.iter().all(|event| event.at.is_none());
        for at in events.iter().filter_map(|event| event.at).chain(untimed.then_some(written)) {
            self.period = Some(self.period.map_or((at, at), |(first, last)| (first.min(at), last.max(at))));
        }
        for event in events {
            self.events += 1;
            match &event.kind {
                EventKind::Said(Said { by, text }) if *by != Speaker::Harness => {
                    self.messages += 1;
                    if *by != Speaker::Agent && self.first_prompt.is_none() {
                        let start = text::one_line(&text::clip(text.trim_start(), 10 * LONGEST_FIRST_PROMPT));
                        self.first_prompt = Some(text::clip(&start, LONGEST_FIRST_PROMPT).into_owned());
                    }
                }
                EventKind::Tool(ToolCall { outcome: Outcome::Failed { .. }, .. }) => self.failures += 1,
                _ => {}
            }
        }
    }
}

/// The last part of a path from any system. A chat may come from another one than this.
pub fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path)
}
