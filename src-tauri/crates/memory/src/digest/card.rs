//! A recap card in the chat's own words.

use std::cmp::Reverse;

use itertools::Itertools;
use recall_core::digest::Card;
use recall_core::event::Event;

use super::cues::{self, Section};
use super::ending::{LONGEST_SENTENCE, ending, says};
use super::prose::{self, Sentence};
use super::story::Story;
use super::task::task;
use super::{artifacts, rank};

const MOST_METHOD: usize = 3;
const MOST_ENTITIES: usize = 8;
const LONGEST_ENTITY: usize = 40;
/// Ranking compares each sentence with every other, so only this many of a chat's last ones take part.
const SENTENCES_RANKED: usize = 120;
/// A sentence that is more like one on the card than this would only repeat it.
const MOST_LIKENESS: f64 = 0.35;

const KEYWORDS: [&str; 14] =
    ["assert", "else", "except", "false", "for", "nan", "none", "null", "pass", "return", "self", "true", "try", "var"];

/// `folder` is where the chat started.
pub fn card(events: &[Event], folder: Option<&str>) -> Card {
    let story = Story::of(events);
    let (task, ending) = (task(&story), story.turns.last().map(ending).unwrap_or_default());
    let said = findings(&story);
    let told = [&ending.outcome[..], &ending.next[..]].concat();
    Card {
        method: method(&said, &told),
        entities: entities(said.iter().map(|sentence| sentence.text.as_str()).chain([task.text.as_str()])),
        artifacts: artifacts::artifacts(&story, folder),
        headline: task.headline,
        task: task.text,
        status: ending.status,
        outcome: ending.outcome.join(" "),
        next: ending.next,
    }
}

/// The agent's last sentences that state something, in order, each able to stand alone.
fn findings(story: &Story<'_>) -> Vec<Sentence> {
    let of_reply = |reply| {
        let all = prose::sentences(reply);
        let states = |sentence: &Sentence| {
            let is_aside = [cues::is_filler, cues::is_intent, cues::is_question].iter().any(|is| is(&sentence.text));
            sentence.words() >= 6 && !sentence.dangles && !is_aside
        };
        let whole = |place: usize| Sentence { text: prose::whole(&all, place, LONGEST_SENTENCE), ..all[place] };
        all.iter().positions(states).rev().map(whole).collect_vec()
    };
    let mut said = story.replies().rev().flat_map(of_reply).take(SENTENCES_RANKED).collect_vec();
    said.reverse();
    said
}

/// The most central sentences that add to what the card has `told`. Causes and changes count for more.
fn method(said: &[Sentence], told: &[String]) -> Vec<String> {
    let vectors = rank::vectors(said.iter().map(|sentence| &sentence.text).chain(told).map(String::as_str));
    let centrality = rank::centrality(&vectors[..said.len()]);
    let score = |place: usize| {
        let sentence = &said[place];
        let weight = match sentence.section {
            Section::Cause => 2.5,
            Section::Problem | Section::Change => 1.8,
            Section::General if cues::is_cause(&sentence.text) || cues::is_change(&sentence.text) => 1.3,
            Section::General if !cues::is_verdict(&sentence.text) && !cues::is_check(&sentence.text) => 1.0,
            Section::General | Section::Check | Section::Next => 0.4,
        };
        let prose_words = sentence.text.split('`').step_by(2).flat_map(str::split_whitespace).count();
        let flaws =
            [cues::leans(&sentence.text), cues::only_locates(&sentence.text), prose_words < 8, sentence.depth > 0];
        centrality[place] * weight * 0.6_f64.powi(flaws.iter().filter(|has| **has).count() as i32)
    };
    let mut chosen: Vec<usize> = Vec::new();
    for place in (0..said.len()).sorted_by(|one, other| score(*other).total_cmp(&score(*one))) {
        let mut on_card = chosen.iter().copied().chain(said.len()..vectors.len());
        let repeats = on_card.any(|other| vectors[place].likeness(&vectors[other]) > MOST_LIKENESS)
            || told
                .iter()
                .chain(chosen.iter().map(|other| &said[*other].text))
                .any(|text| says(text, &said[place].text));
        if !repeats && chosen.len() < MOST_METHOD {
            chosen.push(place);
        }
    }
    chosen.into_iter().sorted().map(|place| said[place].text.clone()).collect()
}

/// The names from code that the most sentences use.
fn entities<'text>(sentences: impl Iterator<Item = &'text str>) -> Vec<String> {
    let mentions = sentences.flat_map(|sentence| names(sentence).unique()).collect_vec();
    let counts = mentions.iter().counts();
    let ranked = mentions.iter().unique().sorted_by_key(|name| Reverse(counts[name]));
    ranked.take(MOST_ENTITIES).map(|name| (*name).to_owned()).collect()
}

/// The words that stand alone in backticks, or are spelled as only an identifier is.
fn names(sentence: &str) -> impl Iterator<Item = &str> {
    sentence.split(' ').filter_map(|word| {
        let word = word.trim_start_matches('(').trim_end_matches([',', '.', ':', ';']);
        let quoted = word.strip_prefix('`').and_then(|word| word.strip_suffix('`'));
        let name = quoted.unwrap_or(word).trim_end_matches("()");
        let has_hump = name.chars().tuple_windows().any(|(one, next)| one.is_lowercase() && next.is_uppercase());
        let is_spelled = name.chars().all(|character| character.is_alphanumeric() || "_.:".contains(character))
            && name.starts_with(|character: char| character.is_alphabetic() || character == '_');
        let is_literal = KEYWORDS.iter().any(|word| name.eq_ignore_ascii_case(word));
        let is_name = (quoted.is_some() || has_hump || name.contains('_')) && !name.starts_with("test_");
        (is_name && is_spelled && !is_literal && (3..=LONGEST_ENTITY).contains(&name.len())).then_some(name)
    })
}
