//! How a turn ended, and what is left.

use itertools::Itertools;
use recall_core::digest::CardStatus;
use recall_core::event::{Outcome, ToolKind};
use recall_core::text::one_line;

use super::cues::{self, Section};
use super::prose::{self, Sentence, fit};
use super::story::Turn;
use super::{artifacts, rank};

pub(super) const BROKE_OFF: &str = "Stopped before a closing reply.";
pub(super) const LONGEST_SENTENCE: usize = 260;
/// A closing reply up to this length is its own summary.
const LONGEST_QUOTED_WHOLE: usize = 300;
const MOST_NEXT_STEPS: usize = 4;
/// Of a turn that broke off, this many of the last replies tell how far it came.
const REPLIES_LOOKED_AT: usize = 3;
/// An agent gives its verdict within this many sentences.
const OPENING: usize = 2;

#[derive(Default)]
pub(super) struct Ending {
    pub status: CardStatus,
    /// In a few sentences.
    pub outcome: Vec<String>,
    pub next: Vec<String>,
}

pub(super) fn ending(turn: &Turn<'_>) -> Ending {
    let mut closing = turn.last_word().map(prose::sentences).unwrap_or_default();
    let breaks_off = closing.last().is_some_and(|last| cues::is_intent(&last.text))
        && closing.len() <= 3
        && (turn.has_work() || turn.last_notices().any(cues::is_stoppage));
    let Some(reply) = turn.last_word().filter(|_| !breaks_off) else { return interrupted(turn) };
    closing.retain(|sentence| !cues::is_filler(&sentence.text) && !cues::is_intent(&sentence.text));
    if closing.is_empty() {
        return Ending { outcome: vec![fit(&one_line(reply), LONGEST_SENTENCE)], ..Ending::default() };
    }
    let question = closing.last().filter(|last| cues::is_question(&last.text));
    let is_left = |sentence: &Sentence| sentence.section == Section::Next || cues::is_remainder(&sentence.text);
    let steps = closing.iter().positions(|sentence| {
        let is_step = is_left(sentence) || cues::is_suggestion(&sentence.text) || Some(sentence) == question;
        is_step && (sentence.opens || sentence.section != Section::Next)
    });
    let next = steps.map(|place| prose::whole(&closing, place, LONGEST_SENTENCE));
    let next = next.coalesce(|lead, item| if says(&lead, &item) { Ok(lead) } else { Err((lead, item)) });

    let gives_up = |sentence: &Sentence| cues::is_giving_up(&sentence.text);
    let is_claimed =
        closing.iter().take(OPENING).any(|sentence| cues::is_verdict(&sentence.text) && !gives_up(sentence));
    let waits = question.is_some_and(|question| !cues::is_offer(&question.text));
    let status = if !is_claimed && (waits || closing.iter().take(OPENING).any(gives_up)) {
        CardStatus::Blocked
    } else if closing.iter().any(|sentence| cues::is_remainder(&sentence.text) || sentence.is_unticked) {
        CardStatus::Partial
    } else {
        CardStatus::Done
    };
    Ending { status, outcome: outcome(&closing), next: next.take(MOST_NEXT_STEPS).collect() }
}

/// What a closing reply comes to, in a few of its sentences.
pub(crate) fn upshot(reply: &str) -> String {
    let mut closing = prose::sentences(reply);
    closing.retain(|sentence| !cues::is_filler(&sentence.text) && !cues::is_intent(&sentence.text));
    if closing.is_empty() { reply.to_owned() } else { outcome(&closing).join(" ") }
}

/// Whether `text` already holds `sentence`.
pub(super) fn says(text: &str, sentence: &str) -> bool {
    text.contains(sentence.trim_end_matches(['.', ':', '…']))
}

/// The verdict, what was changed and how the tests went. An answer that changed nothing gets its most central sentence.
fn outcome(closing: &[Sentence]) -> Vec<String> {
    let mut places: Vec<usize> = (0..closing.len()).collect();
    if closing.iter().map(|sentence| sentence.text.len()).sum::<usize>() > LONGEST_QUOTED_WHOLE {
        let verdicts = closing.iter().take(OPENING).positions(|sentence| cues::is_verdict(&sentence.text));
        let opening = Some(0).filter(|_| closing[0].section == Section::General);
        let verdict = verdicts.max_by_key(|place| closing[*place].words()).or(opening);
        let change = best_change(closing, verdict).or_else(|| most_central(closing, verdict));
        let check = closing.iter().position(|sentence| cues::is_check(&sentence.text) && !sentence.text.ends_with(':'));
        places = [verdict, change, check].into_iter().flatten().collect();
    }
    let mut outcome: Vec<String> = Vec::new();
    for place in places {
        if !outcome.iter().any(|said| says(said, &closing[place].text)) {
            outcome.push(prose::whole(closing, place, LONGEST_SENTENCE));
        }
    }
    outcome
}

/// The sentence after the verdict that best says what was changed. Of equals it is the earliest.
fn best_change(closing: &[Sentence], verdict: Option<usize>) -> Option<usize> {
    let score = |place: &usize| {
        let sentence = &closing[*place];
        let text = prose::whole(closing, *place, LONGEST_SENTENCE);
        let signs = [
            (cues::is_change(&sentence.text), 3),
            (sentence.section == Section::Change, 3),
            (matches!(sentence.section, Section::Check | Section::Next | Section::Problem), -2),
            (cues::is_about_chores(&sentence.text), -6),
            (cues::is_cause(&sentence.text), -2),
            (cues::leans(&text), -2),
            (cues::only_locates(&text), -4),
            (text.split(' ').count() < 8, -2),
            (sentence.depth > 1, -1),
        ];
        signs.iter().filter(|(holds, _)| *holds).map(|(_, points)| points).sum::<i32>()
    };
    (verdict.map_or(0, |place| place + 1)..closing.len()).rev().max_by_key(score).filter(|place| score(place) > 0)
}

fn most_central(closing: &[Sentence], verdict: Option<usize>) -> Option<usize> {
    let scores = rank::centrality(&rank::vectors(closing.iter().map(|sentence| sentence.text.as_str())));
    let is_telling = |text: &str| !cues::is_about_chores(text) && !cues::only_locates(text);
    let rest = verdict.map_or(0, |place| place + 1)..closing.len();
    let candidates = rest.filter(|place| closing[*place].words() >= 5 && is_telling(&closing[*place].text));
    candidates.max_by(|one, other| scores[*one].total_cmp(&scores[*other]))
}

fn interrupted(turn: &Turn<'_>) -> Ending {
    let mut said =
        turn.replies().collect_vec().into_iter().tail(REPLIES_LOOKED_AT).flat_map(prose::sentences).collect_vec();
    said.retain(|sentence| !cues::is_filler(&sentence.text));
    let whole = |place| prose::whole(&said, place, LONGEST_SENTENCE);
    let stoppage = turn.last_notices().find(|notice| cues::is_stoppage(notice));
    let opening = match (stoppage, turn.has_work() || !said.is_empty()) {
        (Some(notice), _) => format!("Stopped by: {}.", one_line(notice).trim_end_matches('.')),
        (None, true) => BROKE_OFF.to_owned(),
        (None, false) => "The last prompt has no reply.".to_owned(),
    };
    let finding = said
        .iter()
        .rposition(|sentence| !cues::is_intent(&sentence.text) && sentence.words() >= 4 && sentence.depth == 0);
    let last_step = turn.calls().rfind(|call| call.kind != ToolKind::Other).map(|call| {
        let how = match call.outcome {
            Outcome::Failed { .. } => ", which failed",
            Outcome::Refused => ", which was refused",
            Outcome::Interrupted => ", which was interrupted",
            Outcome::Succeeded | Outcome::Unknown => "",
        };
        format!("Last step: {} `{}`{how}.", call.name, artifacts::command_line(&call.subject))
    });
    let finding = finding.map(|place| format!("Last said: {}", whole(place)));
    Ending {
        status: CardStatus::Interrupted,
        outcome: [Some(opening), finding, last_step].into_iter().flatten().collect(),
        next: Vec::from_iter(said.iter().rposition(|sentence| cues::is_intent(&sentence.text)).map(whole)),
    }
}
