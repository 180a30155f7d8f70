//! The question that has a model write a card, and what is kept of its answer.

use itertools::Itertools;
use recall_core::digest::{Card, CardStatus};
use recall_core::event::{Event, Outcome};
use recall_core::text::one_line;
use recall_core::{ChatId, held};
use recall_llm::Question;
use schemars::JsonSchema;
use serde::Deserialize;

use super::artifacts::command_line;
use super::prose::fit;
use super::story::{self, Story, Turn};

const INSTRUCTIONS: &str = include_str!("written.md");

/// What the instructions and the answer's schema take of a question's room.
const OVERHEAD: usize = INSTRUCTIONS.len() + 1000;
/// A card needs no more of a chat than this many bytes, which keeps it cheap.
const LARGEST_EXCERPT: usize = 24_000;
const LONGEST_MESSAGE: usize = 3000;
const LONGEST_REMARK: usize = 300;

#[derive(Deserialize, JsonSchema)]
pub struct Answer {
    headline: String,
    task: String,
    status: Status,
    outcome: String,
    method: Vec<String>,
    entities: Vec<String>,
    next: Vec<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Status {
    Done,
    Partial,
    Blocked,
    Interrupted,
}

/// `room` is how many bytes the model takes.
pub fn question(chat: &ChatId, events: &[Event], room: usize) -> Question {
    let room = room.saturating_sub(OVERHEAD).min(LARGEST_EXCERPT);
    let lines = Story::of(events).turns.iter().flat_map(|turn| lines(turn, room)).collect_vec();
    let mut question = Question::new::<Answer>("recap", vec![chat.clone()], INSTRUCTIONS, both_ends(&lines, room))
        .identified_by(&format!("recap {chat} {}", events.len()));
    question.longest_answer = 2048;
    question
}

impl Answer {
    /// The files, commands and commits stay those of the `extracted` card, which are facts. So does any part that the
    /// model left empty, or that reads as planted.
    pub fn card(self, extracted: Card) -> Card {
        let line = |text: &str, limit| {
            Some(fit(&one_line(text), limit)).filter(|line| !line.is_empty() && held::inspect(text).is_none())
        };
        let list =
            |texts: &[String], most, limit| texts.iter().filter_map(|text| line(text, limit)).take(most).collect();
        Card {
            headline: line(&self.headline, 80).unwrap_or(extracted.headline),
            task: line(&self.task, 500).unwrap_or(extracted.task),
            status: match self.status {
                Status::Done => CardStatus::Done,
                Status::Partial => CardStatus::Partial,
                Status::Blocked => CardStatus::Blocked,
                Status::Interrupted => CardStatus::Interrupted,
            },
            outcome: line(&self.outcome, 500).unwrap_or(extracted.outcome),
            method: list(&self.method, 3, 300),
            entities: list(&self.entities, 8, 60),
            artifacts: extracted.artifacts,
            next: list(&self.next, 5, 300),
        }
    }
}

/// Each message is one line, so that no text can pass itself off as another speaker's.
fn lines(turn: &Turn<'_>, room: usize) -> Vec<String> {
    let longest = LONGEST_MESSAGE.min(room / 12);
    let line = |speaker: &str, text: &str, limit: usize| format!("{speaker}: {}\n", one_line(&fit(text, limit)));
    let mut lines = vec![line("Developer", turn.prompt, longest)];
    for step in &turn.steps {
        if let Some(reply) = story::reply(step) {
            let limit = if Some(reply) == turn.last_word() { longest } else { LONGEST_REMARK.min(longest) };
            lines.push(line("Agent", reply, limit));
        } else if let Some(call) = story::call(step) {
            let how = if matches!(call.outcome, Outcome::Failed { .. }) { " (failed)" } else { "" };
            lines.push(format!("Tool: {} {}{how}\n", one_line(&call.name), command_line(&call.subject)));
        }
    }
    lines
}

/// A third of the room is for the start of the chat, and the rest for its end.
fn both_ends(lines: &[String], room: usize) -> String {
    fn fitting<'text>(lines: impl Iterator<Item = &'text String>, room: usize) -> usize {
        let left = lines.scan(room, |left, line| left.checked_sub(line.len()).map(|rest| *left = rest));
        left.count()
    }
    let (start, rest) = lines.split_at(fitting(lines.iter(), room / 3));
    let left_out = rest.len() - fitting(rest.iter().rev(), room - start.concat().len());
    format!("{}{}{}", start.concat(), if left_out > 0 { "[…]\n" } else { "" }, rest[left_out..].concat())
}
