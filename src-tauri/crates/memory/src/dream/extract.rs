//! The first half of a run: one question for each chat that has grown, newest first.
//!
//! Invariant: a chat's position moves in the same commit that stores its candidates and drops its answer.

use recall_core::Result;
use recall_llm::{Failure, Outcome, Question, Role};
use recall_store::archive::Reading;

use super::candidate::Findings;
use super::excerpt::Excerpt;
use super::{Chat, MOST_FAILURES, Run};

const INSTRUCTIONS: &str = include_str!("prompts/extract.md");

/// What the instructions and the answer's schema take of a question's room.
const OVERHEAD: usize = INSTRUCTIONS.len() + 1200;
const MOST_CANDIDATES: usize = 12;

struct Part<'chat> {
    chat: &'chat Chat,
    reading: Reading,
    excerpt: Excerpt,
}

impl Run<'_, '_> {
    pub(super) fn extract(&mut self, chats: &[Chat], most_chats: usize) -> Result<()> {
        let (mut readings, model) = (self.archive.readings()?, self.model_name(Role::Main));
        let mut unread: Vec<(&Chat, Reading)> =
            chats.iter().map(|chat| (chat, readings.remove(&chat.id).unwrap_or_default())).collect();
        unread.retain(|(chat, reading)| reading.done < chat.events);
        self.report.chats_unread = unread.len() as u32;
        unread.retain(|(_, reading)| reading.failures < MOST_FAILURES || reading.failed_with != model);
        // What an earlier run may have paid for is taken in before the budget can end this one.
        unread.sort_by_key(|(_, reading)| reading.planned.is_none());
        let mut unread = unread.into_iter();
        let mut allowed = most_chats;
        while allowed > 0 && self.report.stopped.is_none() {
            let mut parts = Vec::new();
            let wanted = self.session.appetite(Role::Main).min(allowed);
            while parts.len() < wanted
                && let Some((chat, reading)) = unread.next()
            {
                parts.extend(self.next_part(chat, reading)?);
            }
            if parts.is_empty() {
                break;
            }
            allowed -= parts.len();
            self.ask_about(parts)?;
        }
        Ok(())
    }

    /// `None` for a chat that has turned private, or whose new part holds nothing that the person said.
    fn next_part<'chat>(&mut self, chat: &'chat Chat, reading: Reading) -> Result<Option<Part<'chat>>> {
        let Some(events) = self.history.events(&chat.id)? else { return Ok(None) };
        let end = reading.planned.unwrap_or(chat.events);
        let room = self.session.room(Role::Main).saturating_sub(OVERHEAD);
        let excerpt = Excerpt::new(&events, reading.done..end, room);
        let part = excerpt.has_prompt().then_some(Reading { planned: Some(excerpt.end), ..reading });
        self.archive
            .put_reading(&chat.id, part.as_ref().unwrap_or(&Reading { done: excerpt.end, ..Reading::default() }))?;
        self.archive.commit()?;
        self.report.chats_unread -= u32::from(part.is_none() && excerpt.end == chat.events);
        Ok(part.map(|reading| Part { chat, reading, excerpt }))
    }

    fn ask_about(&mut self, parts: Vec<Part<'_>>) -> Result<()> {
        let questions: Vec<Question> = parts.iter().map(question).collect();
        let outcomes = self.session.ask_all::<Findings>(Role::Main, &questions)?;
        for ((part, question), outcome) in parts.into_iter().zip(&questions).zip(outcomes) {
            self.take_in(part, outcome)?;
            self.session.release(question)?;
            self.archive.commit()?;
        }
        (self.progress)(&self.report);
        Ok(())
    }

    fn take_in(&mut self, Part { chat, reading, excerpt }: Part<'_>, outcome: Outcome<Findings>) -> Result<()> {
        let reading = match outcome {
            Ok(findings) => {
                for finding in findings.candidates.into_iter().take(MOST_CANDIDATES) {
                    let Some(candidate) = finding.verify(&excerpt, chat, &self.zone) else {
                        self.report.candidates_dropped += 1;
                        continue;
                    };
                    self.archive.add_candidate(&chat.id, &serde_json::to_string(&candidate)?)?;
                    self.report.candidates_found += 1;
                }
                self.report.chats_read += 1;
                self.report.chats_unread -= u32::from(excerpt.end >= chat.events);
                Reading { done: excerpt.end, ..Reading::default() }
            }
            Err(Failure::Stopped(stop)) => {
                let is_out = stop == recall_llm::Stop::BatchPending;
                self.stop(&stop);
                Reading { planned: reading.planned.filter(|_| is_out), ..reading }
            }
            Err(failure) => {
                let model = self.model_name(Role::Main);
                self.report_failure(&failure);
                let failures = super::failures_after(&failure, reading.failures, reading.failed_with == model);
                Reading { done: reading.done, planned: None, failures, failed_with: model }
            }
        };
        self.archive.put_reading(&chat.id, &reading)
    }
}

fn question(Part { chat, reading, excerpt }: &Part<'_>) -> Question {
    let project = chat.project.as_ref().map_or("none", |project| project.name.as_str());
    let prompt = format!("Project: {}\n\n{}", recall_core::text::one_line(project), excerpt.text);
    Question::new::<Findings>("extract", vec![chat.id.clone()], INSTRUCTIONS, prompt)
        .identified_by(&format!("extract {} {}..{}", chat.id, reading.done, excerpt.end))
}
