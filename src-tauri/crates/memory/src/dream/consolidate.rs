//! The second half of a run: candidates go into the notes in rounds, each of one question for every place.
//!
//! Invariant: the notes are locked only while an answer is applied, so an answer about a note that has changed since
//! it was asked for is dropped, and its candidates wait.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use recall_core::{ChatId, ErrorKind, Result};
use recall_llm::{Failure, Outcome, Question, Role};
use recall_store::archive::StoredCandidate;
use serde_json::{Value, json};

use super::candidate::Candidate;
use super::excerpt::Voice;
use super::operations::{self, Operation, Proposal};
use super::{MOST_FAILURES, Run};
use crate::notes::{self, Note, Notebook, Place, Reach};

const INSTRUCTIONS: &str = include_str!("prompts/consolidate.md");

/// What the instructions and the answer's schema take of a question's room.
const OVERHEAD: usize = INSTRUCTIONS.len() + 1200;

/// About what a candidate takes of a question, and its operation of the answer.
const CANDIDATE_BYTES: usize = 2000;
const MOST_CANDIDATES: usize = 24;

type Waiting = Vec<(StoredCandidate, Candidate)>;

/// The candidates of one question.
struct Group {
    stored: Vec<StoredCandidate>,
    candidates: Vec<Candidate>,
    /// The notes in the question, each with its revision.
    shown: BTreeMap<String, Option<String>>,
}

impl Run<'_, '_> {
    pub(super) fn consolidate(&mut self) -> Result<()> {
        // Each candidate gets one try in a run, and a place that somebody else is changing gets no more.
        let (mut tried, mut busy) = (BTreeSet::new(), BTreeSet::new());
        loop {
            let (groups, questions): (Vec<_>, Vec<_>) = self.next_round(&tried, &busy)?.into_iter().unzip();
            if groups.is_empty() {
                return Ok(());
            }
            let outcomes = self.session.ask_all::<Proposal>(Role::Consolidate, &questions)?;
            for ((group, question), outcome) in groups.into_iter().zip(&questions).zip(outcomes) {
                tried.extend(group.stored.iter().map(|stored| stored.key));
                let place = group.candidates[0].place.clone();
                busy.extend((!self.take_in_proposal(group, outcome)?).then_some(place));
                self.session.release(question)?;
                self.archive.commit()?;
            }
            (self.progress)(&self.report);
        }
    }

    fn next_round(&mut self, tried: &BTreeSet<i64>, busy: &BTreeSet<Place>) -> Result<Vec<(Group, Question)>> {
        let model = self.model_name(Role::Consolidate);
        let room = self.session.room(Role::Consolidate).saturating_sub(OVERHEAD);
        let allowed: BTreeSet<ChatId> = self.history.chats()?.into_iter().map(|chat| chat.id).collect();
        let mut by_place = BTreeMap::<Place, Waiting>::new();
        for stored in self.archive.candidates()? {
            let candidate: Candidate = serde_json::from_str(&stored.json)?;
            let is_given_up = stored.failures >= MOST_FAILURES && stored.failed_with == model;
            if allowed.contains(&stored.chat)
                && !is_given_up
                && !tried.contains(&stored.key)
                && !busy.contains(&candidate.place)
            {
                by_place.entry(candidate.place.clone()).or_default().push((stored, candidate));
            }
        }

        let mut book = self.open_notes()?;
        let mut settled = Vec::new();
        for waiting in by_place.values_mut() {
            waiting.sort_by_key(|(stored, candidate)| (candidate.at, stored.key));
            if waiting.iter().any(|(stored, _)| stored.sent) {
                // The very question that an earlier run asked finds its answer.
                waiting.retain(|(stored, _)| stored.sent);
                continue;
            }
            settled.extend(waiting.extract_if(.., |(_, candidate)| operations::settle(&mut book, candidate)));
            // One candidate may be what made a whole answer fail.
            let failures = waiting.first().map_or(0, |(stored, _)| stored.failures.min(MOST_FAILURES));
            waiting.truncate(((room / CANDIDATE_BYTES).min(MOST_CANDIDATES) >> (2 * failures)).max(1));
        }
        book.save()?;
        settled.iter().try_for_each(|(stored, _)| self.archive.remove_candidate(stored.key))?;
        for (stored, _) in by_place.values().flatten() {
            self.archive.update_candidate(&StoredCandidate { sent: true, ..stored.clone() })?;
        }
        self.archive.commit()?;
        Ok(by_place
            .into_values()
            .filter(|waiting| !waiting.is_empty())
            .map(|waiting| group(&book, waiting, room))
            .collect())
    }

    /// Returns whether the group's place can have another question in this run.
    fn take_in_proposal(&mut self, group: Group, outcome: Outcome<Proposal>) -> Result<bool> {
        let (operations, failure) = match outcome {
            Ok(Proposal { operations }) => match self.write(&group, &operations)? {
                Ok(true) => (operations, Failure::Unusable("the answer passes over a candidate".to_owned())),
                Ok(false) => {
                    let unsend = |stored: StoredCandidate| StoredCandidate { sent: false, ..stored };
                    group.stored.into_iter().try_for_each(|stored| self.archive.update_candidate(&unsend(stored)))?;
                    return Ok(false);
                }
                Err(failure) => (Vec::new(), failure),
            },
            Err(Failure::Stopped(stop)) => {
                self.stop(&stop);
                return Ok(false);
            }
            Err(failure) => (Vec::new(), failure),
        };
        let model = self.model_name(Role::Consolidate);
        let mut is_reported = false;
        for (number, stored) in (1..).zip(group.stored) {
            if operations.iter().any(|operation| operation.candidate == number) {
                self.archive.remove_candidate(stored.key)?;
                continue;
            }
            if !std::mem::replace(&mut is_reported, true) {
                self.report_failure(&failure);
            }
            let failures = super::failures_after(&failure, stored.failures, stored.failed_with == model);
            self.archive.update_candidate(&StoredCandidate {
                sent: false,
                failures,
                failed_with: model.clone(),
                ..stored
            })?;
        }
        Ok(true)
    }

    /// Returns whether the operations were written. They are not if a note or a chat of theirs has changed meanwhile.
    fn write(&self, group: &Group, operations: &[Operation]) -> Result<Outcome<bool>> {
        let mut book = self.open_notes()?;
        let is_named = |id: &String| operations.iter().any(|operation| operation.note == *id);
        let has_changed = group.shown.iter().any(|(id, revision)| is_named(id) && book.revision(id) != *revision);
        let waiting: BTreeSet<i64> = self.archive.candidates()?.iter().map(|stored| stored.key).collect();
        if has_changed || group.stored.iter().any(|stored| !waiting.contains(&stored.key)) {
            return Ok(Ok(false));
        }
        let shown = group.shown.keys().cloned().collect_vec();
        if let Err(error) = operations::apply(&mut book, &shown, &group.candidates, operations) {
            return Ok(Err(Failure::Unusable(error.message)));
        }
        match book.save() {
            Err(error) if error.kind == ErrorKind::Refused => Ok(Ok(false)),
            saved => saved.map(|()| Ok(true)),
        }
    }
}

fn group(book: &Notebook, waiting: Waiting, room: usize) -> (Group, Question) {
    let (stored, candidates): (Vec<_>, Vec<Candidate>) = waiting.into_iter().unzip();
    let place = &candidates[0].place;
    let listed = (1..).zip(&candidates).map(|(number, candidate): (u32, _)| {
        let speaker = if candidate.voice == Voice::Typed { "developer" } else { "other" };
        json!({
            "candidate": number, "date": candidate.day, "type": candidate.kind, "title": candidate.title,
            "text": candidate.text, "evidence": candidate.evidence, "speaker": speaker,
        })
    });
    let deleted = book.deleted_from(place).map(|trace| &trace.title).take(MOST_CANDIDATES * 4).collect_vec();
    let mut prompt = json!({"deleted_notes": deleted, "notes": [], "candidates": listed.collect_vec()});

    let mut room = room.saturating_sub(prompt.to_string().len());
    let (mut shown, mut described) = (BTreeMap::new(), Vec::new());
    let mut chats: BTreeSet<ChatId> = candidates.iter().map(|candidate| candidate.chat.clone()).collect();
    for note in by_relevance(book, place, &candidates) {
        let description = describe(note);
        if let Some(left) = room.checked_sub(description.to_string().len() + 1) {
            room = left;
            described.push(description);
            shown.insert(note.id.clone(), book.revision(&note.id));
            chats.extend(note.sources.iter().filter_map(|source| source.parse().ok()));
        }
    }
    prompt["notes"] = described.into();
    // The person may have written a secret into a note.
    let prompt = recall_core::redact::redact(&prompt.to_string()).into_owned();
    let question = Question::new::<Proposal>("consolidate", chats.into_iter().collect(), INSTRUCTIONS, prompt);
    (Group { stored, candidates, shown }, question)
}

/// The notes of a place, with those first that are most like the candidates.
fn by_relevance<'book>(book: &'book Notebook, place: &Place, candidates: &[Candidate]) -> Vec<&'book Note> {
    let is_general = matches!(place, Place::Global { .. });
    let applies = |note: &&Note| note.place() == *place || (is_general && note.reach == Some(Reach::Everywhere));
    let notes = book.notes().iter().filter(applies).collect_vec();
    let query = candidates.iter().flat_map(|candidate| [&candidate.title, &candidate.text]).join(" ");
    let found = notes::search(notes.iter().copied(), |note| note.rules.iter(), &query);
    found.iter().map(|found| found.note).chain(notes.iter().copied()).unique_by(|note| &note.id).collect()
}

fn describe(note: &Note) -> Value {
    let rules = note.rules.iter().map(|rule| match (rule.is_active(), rule.rejected) {
        (true, _) => json!({"rule": rule.id, "text": rule.text, "last_seen": rule.last_seen}),
        (false, true) => json!({"rule": rule.id, "text": rule.text, "deleted_by_developer": true}),
        (false, false) => json!({"rule": rule.id, "text": rule.text, "retired": rule.retired}),
    });
    json!({"note": note.id, "type": note.kind, "title": note.title, "rules": rules.collect_vec()})
}
