//! What the person asked for.

use recall_core::event::Event;
use recall_core::text::one_line;

use super::prose::{self, Sentence, fit};
use super::story::Story;
use super::{cues, rank};

const LONGEST_REQUEST: usize = 260;
const LONGEST_HEADLINE: usize = 80;
/// A request of fewer words gets the sentence of its prompt that the replies have most to do with.
const WORDS_THAT_SUFFICE: usize = 12;
const SENTENCES_WEIGHED: usize = 30;

const COURTESIES: [&str; 9] =
    ["hi, ", "hey, ", "ok, ", "please ", "can you ", "could you ", "i want you to ", "i'd like you to ", "please "];

#[derive(Default)]
pub(super) struct Task {
    pub headline: String,
    pub text: String,
}

/// A title for a chat that has none.
pub fn headline(events: &[Event]) -> Option<String> {
    Some(task(&Story::of(events)).headline).filter(|headline| !headline.is_empty())
}

/// The first request, and the latest if the chat has moved on.
pub(super) fn task(story: &Story<'_>) -> Task {
    let mut requests = story.requests();
    let greeting = || story.turns.iter().map(|turn| turn.prompt).find(|prompt| !prompt.is_empty());
    let Some(first) = requests.next().or_else(greeting) else { return Task::default() };
    let answer = story.turns.iter().find(|turn| turn.prompt == first).and_then(|turn| turn.replies().next_back());
    let mut task = request(first, answer.unwrap_or_default());
    if let Some(latest) = requests.next_back() {
        let answer = story.replies().next_back().unwrap_or_default();
        task.text = format!("{} Later: {}", task.text, request(latest, answer).text);
    }
    task
}

fn request(prompt: &str, answer: &str) -> Task {
    let mut sentences = prose::sentences(prompt);
    sentences.retain(|sentence| !cues::is_small_talk(&sentence.text));
    sentences.truncate(SENTENCES_WEIGHED);
    let Some(first) = sentences.first() else {
        let start = fit(&one_line(&fit(prompt, 4 * LONGEST_REQUEST)), LONGEST_REQUEST);
        return Task { headline: as_headline(&start), text: start };
    };
    let introduced = sentences.get(1).filter(|next| first.text.ends_with(':') && next.depth <= first.depth);
    let (subject, mut text) = match introduced.filter(|_| !first.dangles) {
        Some(_) => {
            (1, format!("{} {}", fit(&first.text, LONGEST_REQUEST), prose::whole(&sentences, 1, LONGEST_REQUEST)))
        }
        None => (0, prose::whole(&sentences, 0, LONGEST_REQUEST)),
    };
    let is_listed = sentences[subject].text.ends_with(':');
    let is_brief = sentences[subject].words() < WORDS_THAT_SUFFICE || prompt.len() <= LONGEST_REQUEST;
    if is_brief
        && !is_listed
        && let Some(place) = most_answered(&sentences, subject, answer)
    {
        text = format!("{text} {}", prose::whole(&sentences, place, LONGEST_REQUEST));
    }
    let named = if cues::points_ahead(&first.text) { &sentences[subject] } else { first };
    Task { headline: as_headline(&named.text), text }
}

/// Of the sentences after `subject`, the one that shares most with it and with the answer. Earlier ones are preferred.
fn most_answered(sentences: &[Sentence], subject: usize, answer: &str) -> Option<usize> {
    let vectors = rank::vectors(sentences.iter().map(|sentence| sentence.text.as_str()).chain([answer]));
    let echo = |place: usize| vectors[place].likeness(&vectors[subject]);
    let score =
        |place: usize| (0.05 + vectors[place].likeness(&vectors[sentences.len()]) + echo(place)) / (place as f64 + 4.0);
    let is_telling = |place: &usize| {
        let sentence = &sentences[*place];
        let is_word = |word: &&str| word.trim_matches(['.', ',', ':', '?', '`']).chars().all(char::is_alphabetic);
        let is_prose = 2 * sentence.text.split(' ').filter(is_word).count() > sentence.text.split(' ').count()
            && sentence.text.matches('(').count() == sentence.text.matches(')').count();
        let is_enough = is_prose && sentence.words() >= if sentences.len() <= 3 { 3 } else { 6 };
        let is_open = [":", "：", "e.g.", " as"].iter().any(|end| sentence.text.ends_with(end));
        is_enough && !is_open && (*place == subject + 1 || !cues::leans(&sentence.text)) && echo(*place) < 0.8
    };
    (subject + 1..sentences.len()).filter(is_telling).max_by(|one, other| score(*one).total_cmp(&score(*other)))
}

fn as_headline(sentence: &str) -> String {
    let bare = COURTESIES.iter().fold(sentence, |rest, courtesy| match rest.split_at_checked(courtesy.len()) {
        Some((start, rest)) if start.eq_ignore_ascii_case(courtesy) => rest,
        _ => rest,
    });
    let was_courteous = bare.len() < sentence.len();
    let mut headline = bare.trim_end_matches(['.', ':', '!', '。']).replace('`', "");
    if was_courteous && let Some(initial) = headline.get_mut(..1) {
        initial.make_ascii_uppercase();
        headline.truncate(headline.trim_end_matches('?').len());
    }
    fit(&headline, LONGEST_HEADLINE)
}
