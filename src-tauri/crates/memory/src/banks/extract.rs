//! A draft with no model: the sources' own sentences that best fit the focus.
//!
//! A sentence scores by the focus's cues, by how often its terms come up in the sources, and by where it stands.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use itertools::Itertools;
use recall_core::event::{self, Event, EventKind, Speaker};
use recall_core::{Result, text};
use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

use super::{Focus, Material, Point, Preset, Size, repository};
use crate::notes::Note;
use crate::wording::{self, pattern};

const WORDS_IN_A_SENTENCE: RangeInclusive<usize> = 4..=40;

/// A sentence is left out once this share of its terms is in the draft.
const COVERED: f64 = 0.6;

/// Under the person's own focus, a sentence needs this share of the best score.
const WEAKEST: f64 = 0.5;

struct Sentence {
    point: Point,
    terms: BTreeSet<String>,
    /// From 0 to 1, for who said it and where.
    weight: f64,
    /// It belongs in the draft even with no cue, as a chat's first request does in a task.
    is_key: bool,
}

/// In the order of the sources, and within the room that the bank has.
pub fn extract(bank: &Note, materials: &[Material], focus: &Focus) -> Result<Vec<Point>> {
    let mut room = super::room(bank, focus)?;
    // A file that is read again speaks for itself, so that what it no longer says goes.
    let read: BTreeSet<String> = materials.iter().map(Material::source).collect();
    let earlier = super::drafted(bank).filter(|point| !point.sources.iter().all(|source| read.contains(source)));
    let is_same_focus = super::focus_of(bank).as_ref() == Some(focus);
    let earlier = earlier.map(|point| Sentence::new(point, 0.7, is_same_focus));
    let all = earlier.chain(materials.iter().flat_map(|material| sentences(material, focus))).collect_vec();

    let counts: HashMap<&String, usize> = all.iter().flat_map(|sentence| &sentence.terms).counts();
    let most = (counts.values().copied().max().unwrap_or(1) as f64).ln_1p();
    let wanted = if let Focus::Own(text) = focus { wording::terms(text) } else { BTreeSet::new() };
    let rarity = |term: &String| counts.get(term).map_or(0.0, |&count| (all.len() as f64 / count as f64).ln_1p());
    let all_wanted = wanted.iter().map(rarity).sum::<f64>().max(f64::EPSILON);
    let score = |sentence: &Sentence| {
        let fit = match focus {
            Focus::Preset(preset) => cues(*preset).find_iter(&sentence.point.text).count().min(2) as f64 / 2.0,
            Focus::Own(_) => (wanted.intersection(&sentence.terms).map(rarity).sum::<f64>() / all_wanted).sqrt(),
        };
        let recurrence = sentence.terms.iter().map(|term| (counts[term] as f64).ln_1p() / most).sum::<f64>();
        let fit = fit + f64::from(u8::from(sentence.is_key));
        (fit > 0.0).then(|| (fit + recurrence / sentence.terms.len().max(1) as f64) * sentence.weight)
    };
    let ranked = all.iter().enumerate().filter_map(|(at, sentence)| Some((at, score(sentence)?)));
    let ranked = ranked.sorted_by(|one, other| other.1.total_cmp(&one.1)).collect_vec();
    // The person's own focus has much room, which is not a reason to fill it.
    let floor = ranked.first().filter(|_| !wanted.is_empty()).map_or(0.0, |(_, best)| best * WEAKEST);

    let mut covered: BTreeSet<String> = BTreeSet::new();
    let mut chosen = BTreeSet::new();
    for (at, _) in ranked.into_iter().take_while(|(_, score)| *score >= floor) {
        let Sentence { point, terms, .. } = &all[at];
        let is_new = (terms.intersection(&covered).count() as f64) < COVERED * terms.len() as f64;
        if let Some(left) = room.less(Size::of_point(&point.text)).filter(|_| is_new) {
            room = left;
            covered.extend(terms.iter().cloned());
            chosen.insert(at);
        }
    }
    Ok(chosen.into_iter().map(|at| all[at].point.clone()).collect())
}

impl Sentence {
    fn new(point: Point, weight: f64, is_key: bool) -> Self {
        Self { terms: wording::terms(&point.text), point, weight, is_key }
    }
}

fn sentences(material: &Material, focus: &Focus) -> Vec<Sentence> {
    let sentence =
        |text, weight, is_key| Sentence::new(Point { text, sources: vec![material.source()] }, weight, is_key);
    let is = |preset| *focus == Focus::Preset(preset);
    match material {
        Material::File { name, text } => {
            let is_readme = name.to_lowercase().starts_with("readme");
            let (prose, weight) = match repository::is_prose(name) {
                true => (text.clone(), if name.contains('/') { 0.7 } else { 1.0 }),
                false => (comments(text), 0.5),
            };
            // A README opens with what the project is.
            let said = statements(&prose).into_iter().enumerate();
            said.map(|(at, text)| sentence(text, weight, at == 0 && is_readme && is(Preset::Durable))).collect()
        }
        Material::Chat { events, .. } => {
            let messages = messages(events);
            // The request that opens a chat is its task, even as a question or in three words.
            let request = messages.first().filter(|(by, _)| is(Preset::Task) && *by == Speaker::Person);
            let request = request.and_then(|(_, prompt)| prompt.trim().unicode_sentences().next());
            let request = request.filter(|it| (2..=*WORDS_IN_A_SENTENCE.end()).contains(&it.unicode_words().count()));
            let mut found = Vec::from_iter(request.map(|request| sentence(text::one_line(request), 1.0, true)));
            for (number, (by, message)) in messages.iter().enumerate() {
                let lateness = if is(Preset::Task) { (number + 1) as f64 / messages.len() as f64 } else { 1.0 };
                let weight = if *by == Speaker::Person { 1.0 } else { 0.7 } * (1.0 + lateness) / 2.0;
                for (at, text) in statements(message).into_iter().enumerate() {
                    let is_key = is(Preset::Task) && at == 0 && number + 1 == messages.len();
                    found.push(sentence(text, if is_key { 1.0 } else { weight }, is_key));
                }
            }
            found
        }
    }
}

/// The prompts, and the reply that ends each turn. What an agent says on the way is soon overtaken.
fn messages(events: &[Event]) -> Vec<(Speaker, &str)> {
    let standing = events.iter().zip(event::abandoned(events)).filter(|(_, is_abandoned)| !is_abandoned);
    let said = standing.filter_map(|(event, _)| match &event.kind {
        EventKind::Said(said) if matches!(said.by, Speaker::Person | Speaker::Agent) => {
            Some((said.by, said.text.as_str()))
        }
        _ => None,
    });
    let later_reply = |one: (Speaker, _), next: (Speaker, _)| {
        if (one.0, next.0) == (Speaker::Agent, Speaker::Agent) { Ok(next) } else { Err((one, next)) }
    };
    said.coalesce(later_reply).collect()
}

/// The lines of code that are wholly comments, as paragraphs.
fn comments(code: &str) -> String {
    let comment = |line: &str| {
        let marks = ["//! ", "/// ", "// ", "# ", "-- ", "* "];
        marks.iter().find_map(|mark| line.trim_start().strip_prefix(mark)).unwrap_or_default().to_owned()
    };
    code.lines().map(comment).join("\n")
}

/// The sentences of Markdown that can stand alone. Code, tables, headings, quotations and questions are left out.
fn statements(markdown: &str) -> Vec<String> {
    static BULLET: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([-*+]|[0-9]+[.)]) +(\[.\] )?"));
    static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([^\]]*)\]\([^)]*\)"));
    static LEANS_ON_ANOTHER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(it|its|this is|that|these|those|they|so|but|then|otherwise|here|let me|let's|now|i'll|i will)\b|^\[held",
        )
    });
    let (mut paragraphs, mut in_code) = (vec![String::new()], false);
    for line in markdown.lines().map(str::trim) {
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        in_code ^= is_fence;
        let is_prose = !in_code
            && !is_fence
            && !line.is_empty()
            && !line.starts_with(['#', '|', '>', '<', '!', '='])
            && !line.starts_with("[!");
        match paragraphs.last_mut() {
            Some(open) if is_prose && !BULLET.is_match(line) => *open += &format!(" {line}"),
            _ => paragraphs.push(if is_prose { BULLET.replace(line, "").into_owned() } else { String::new() }),
        }
    }
    let split = |paragraph: &String| {
        let plain = LINK.replace_all(paragraph, "$1").replace("**", "");
        // Unicode sees no break before a small letter, with which a name in code may well start a sentence.
        plain.replace(". `", ".\n`").unicode_sentences().map(text::one_line).collect_vec()
    };
    let stands_alone = |sentence: &String| {
        WORDS_IN_A_SENTENCE.contains(&sentence.unicode_words().count())
            && !sentence.ends_with(['?', '？', ':', '{', ';'])
            && sentence.matches('`').count().is_multiple_of(2)
            && !LEANS_ON_ANOTHER.is_match(sentence)
    };
    paragraphs.iter().flat_map(split).filter(stands_alone).collect()
}

fn cues(preset: Preset) -> &'static Regex {
    static DURABLE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"\b(always|never|must|only|every|each|do not|don't|cannot|requires?|prefers?|conventions?|invariant|by default",
            r"|uses?|lives? in|depends on|(is|are) (kept|stored|written|defined|generated|built))\b",
        ))
    });
    static TASK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"\b(next|remain(s|ing)?|still|not yet|left to|to ?do|needs? to|blocked|fail(s|ing)|pass(es|ing)?|goal",
            r"|done|added|fixed|implemented|finished|unfinished)\b",
        ))
    });
    static DECISIONS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"\b(decided?|decision|chose|chosen|agreed|settled on|(go|going|went) with|switch(ed)? to|instead of",
            r"|rather than|because|rejected|ruled out|trade-?off)\b",
        ))
    });
    match preset {
        Preset::Durable => &DURABLE,
        Preset::Task => &TASK,
        Preset::Decisions => &DECISIONS,
    }
}
