//! The second stage of ranking: the candidates are read again in order, for windows, pairs and the whole phrase.
//!
//! The scores of the whole chat, of its best window and of its pairs are each divided by their best value for the
//! query, and then added.

use std::ops::Range;

use itertools::Itertools;
use recall_core::Result;
use rustc_hash::FxHashMap;

use crate::candidates::{Bm25, Candidate, KnownTerm};
use crate::document::{StoredPassage, stored_passages};
use crate::strength::{Scale, Strength};
use crate::terms::TermHash;
use crate::{PassageKind, Query, Searcher};

const FEWEST_CANDIDATES: usize = 30;
/// A long chat is read from its best chunks down, until about this many terms have been seen.
const TERMS_READ: u32 = 12_000;
const MOST_HITS: usize = 8;

const PAIRS: f32 = 0.5;
const NEIGHBOUR: f32 = 0.5;
/// What the newest candidate gains over the oldest.
const RECENCY: f32 = 0.1;
/// Candidates that are less than these seconds apart share only part of that gain.
const SHORTEST_SPAN: i64 = 7 * 24 * 3600;

/// Where to look.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// Whether the chat with this key may be found.
    pub admits: &'a dyn Fn(i64) -> bool,
    pub kinds: &'a [PassageKind],
    /// At least this many of the matching chats are considered.
    pub chats: usize,
}

pub struct Ranking {
    /// Best first.
    pub chats: Vec<RankedChat>,
    /// Whether a wider [`Scope::chats`] would consider more.
    pub has_more: bool,
}

impl Ranking {
    /// Adds up each chat's scores. Its hits from an earlier ranking come first.
    pub fn sum(rankings: impl IntoIterator<Item = Self>) -> Self {
        let mut has_more = false;
        let mut totals: FxHashMap<i64, RankedChat> = FxHashMap::default();
        for ranking in rankings {
            has_more |= ranking.has_more;
            for mut chat in ranking.chats {
                let total = totals.entry(chat.chat).or_default();
                total.chat = chat.chat;
                total.score += chat.score;
                total.matches = total.matches.max(chat.matches);
                total.hits.append(&mut chat.hits);
            }
        }
        Self::of(totals.into_values().collect(), has_more)
    }

    /// Puts the chats in order.
    pub fn of(mut chats: Vec<RankedChat>, has_more: bool) -> Self {
        chats.sort_by(|one, other| other.score.total_cmp(&one.score).then(other.chat.cmp(&one.chat)));
        Self { chats, has_more }
    }
}

#[derive(Clone, Debug, Default)]
pub struct RankedChat {
    pub chat: i64,
    pub score: f32,
    /// The passages that hold a term. Of a very long chat, only its best chunks are counted.
    pub matches: usize,
    /// Best first.
    pub hits: Vec<Hit>,
    /// In a search by meaning, the seq of the message that is nearest to the query.
    pub nearest: Option<u32>,
    /// Only the ranking of a single query has it.
    pub strength: Strength,
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// A title has no chunk.
    pub chunk: Option<i64>,
    pub seq: u32,
    pub kind: PassageKind,
}

impl Searcher {
    pub fn rank(&self, query: &Query, scope: Scope<'_>) -> Result<Ranking> {
        let candidates = self.candidates(query, scope.admits, scope.chats.max(FEWEST_CANDIDATES))?;
        let matcher = Matcher::new(query, &candidates.terms, scope.kinds);
        let mut readings = Vec::new();
        for candidate in &candidates.chats {
            let reading = self.read(candidate, &matcher)?;
            if !reading.occurrences.is_empty() {
                readings.push((candidate, reading));
            }
        }

        let passages = self.total_passages as f32;
        // The index does not know how many windows hold a term. Its counts of chats and of occurrences bound that.
        let rarity = |term: &KnownTerm| {
            Bm25::rarity(term.chats, self.chats.len() as f32).midpoint(Bm25::rarity(term.occurrences, passages))
        };
        let term_values: Vec<f32> = candidates.terms.iter().map(|term| term.weight * rarity(term)).collect();
        let average_passage = self.total_length as f32 / passages;
        let windows: Vec<_> = readings.iter().map(|(_, chat)| chat.windows(&term_values, average_passage)).collect();
        let whole = shares(readings.iter().map(|(candidate, _)| candidate.score));
        let best_window = shares(windows.iter().map(|(score, _)| *score));
        let pairs = shares(self.pair_scores(&readings, &matcher.pair_weights));
        let recency = self.recency(&readings);
        let scale = Scale::new(query, &candidates.terms, self.chats.len());

        let mut chats = Vec::new();
        for (place, ((candidate, reading), (_, hits))) in readings.iter().zip(windows).enumerate() {
            let has_phrase = reading.passages.iter().any(|passage| passage.has_phrase);
            let bonus = f32::from(has_phrase) + f32::from(candidate.is_on_date);
            chats.push(RankedChat {
                chat: self.chats[candidate.chat].key,
                score: (whole[place] + best_window[place] + PAIRS * pairs[place] + bonus)
                    * (1.0 + RECENCY * recency[place]),
                matches: reading.passages.iter().filter(|passage| !passage.occurrences.is_empty()).count(),
                hits,
                nearest: None,
                strength: reading.strength(&scale),
            });
        }
        Ok(Ranking::of(chats, candidates.has_more))
    }

    fn read(&self, candidate: &Candidate, matcher: &Matcher<'_>) -> Result<Reading> {
        let mut sequences = Vec::new();
        let mut seen = 0;
        for &document in &candidate.documents {
            // When most kinds are left out, the best chunks may well hold none of the kind that is wanted.
            if seen >= TERMS_READ && matcher.kinds.len() == PassageKind::ALL.len() {
                break;
            }
            seen += self.documents[document].length;
            sequences.push((self.chunk(document), self.sequence(document)?));
        }
        sequences.sort_by_key(|(chunk, sequence)| (stored_passages(sequence).next().map(|first| first.seq), *chunk));
        let mut reading = Reading { pair_counts: vec![0.0; matcher.pair_weights.len()], ..Reading::default() };
        for (chunk, sequence) in &sequences {
            for passage in stored_passages(sequence).filter(|passage| matcher.kinds.contains(&passage.kind)) {
                matcher.read(*chunk, &passage, &mut reading);
            }
        }
        Ok(reading)
    }

    /// The index has no pairs, so a pair's rarity is judged from the candidates.
    fn pair_scores(&self, readings: &[(&Candidate, Reading)], weights: &[f32]) -> Vec<f32> {
        let holders = |pair: usize| readings.iter().filter(|(_, chat)| chat.pair_counts[pair] > 0.0).count() as f32;
        let value = |(pair, weight)| weight * Bm25::rarity(holders(pair), self.chats.len() as f32);
        let values: Vec<f32> = weights.iter().copied().enumerate().map(value).collect();
        let score = |(candidate, reading): &(&Candidate, Reading)| {
            let length = self.relative_length(candidate.chat);
            let counts = reading.pair_counts.iter().map(|&count| Bm25::WHOLE_CHAT.saturate(count, length));
            counts.zip(&values).map(|(count, value)| count * value).sum()
        };
        readings.iter().map(score).collect()
    }

    /// For each candidate, where it lies between the oldest at 0 and the newest at 1.
    fn recency(&self, readings: &[(&Candidate, Reading)]) -> Vec<f32> {
        let latest =
            |chat: &Candidate| chat.documents.iter().filter_map(|&document| Some(self.period(document)?.1)).max();
        let times: Vec<_> = readings.iter().map(|(candidate, _)| latest(candidate)).collect();
        let (oldest, newest) = times.iter().flatten().copied().minmax().into_option().unwrap_or_default();
        let span = (newest - oldest).max(SHORTEST_SPAN) as f32;
        times.iter().map(|time| time.map_or(0.0, |time| (time - oldest) as f32 / span)).collect()
    }
}

/// Each score as a share of the best.
fn shares(scores: impl IntoIterator<Item = f32>) -> Vec<f32> {
    let scores: Vec<f32> = scores.into_iter().collect();
    let best = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    scores.iter().map(|score| score / best).collect()
}

/// Recognises the query's terms, pairs and phrase among a chat's hashes.
struct Matcher<'a> {
    kinds: &'a [PassageKind],
    /// Rules out nearly every other term, faster than `terms` could.
    might_match: Vec<bool>,
    terms: FxHashMap<TermHash, usize>,
    pairs: FxHashMap<(usize, usize), usize>,
    pair_weights: Vec<f32>,
    phrase: Option<Vec<[u8; 4]>>,
}

impl<'a> Matcher<'a> {
    const FILTER: usize = 1 << 12;

    fn new(query: &Query, known: &[KnownTerm], kinds: &'a [PassageKind]) -> Self {
        let terms: FxHashMap<_, _> = known.iter().map(|term| query.terms[term.place].hash).zip(0..).collect();
        let mut might_match = vec![false; Self::FILTER];
        for &hash in terms.keys() {
            might_match[hash as usize % Self::FILTER] = true;
        }
        let mut pairs = FxHashMap::default();
        let mut pair_weights = Vec::new();
        for adjacent in query.sequence.windows(2) {
            let known_as = |side: usize| terms.get(&query.terms[adjacent[side]].hash).copied();
            if let Some(pair) = known_as(0).zip(known_as(1)) {
                pairs.entry(pair).or_insert_with(|| {
                    pair_weights.push(known[pair.0].weight.min(known[pair.1].weight));
                    pair_weights.len() - 1
                });
            }
        }
        Self { kinds, might_match, terms, pairs, pair_weights, phrase: query.phrase() }
    }

    fn read(&self, chunk: Option<i64>, passage: &StoredPassage<'_>, reading: &mut Reading) {
        let start = reading.occurrences.len();
        let mut previous = None;
        for (at, hash) in passage.hashes.iter().map(|bytes| TermHash::from_le_bytes(*bytes)).enumerate() {
            if !self.might_match[hash as usize % Self::FILTER] {
                continue;
            }
            let Some(&term) = self.terms.get(&hash) else { continue };
            reading.occurrences.push(term);
            if let Some((previous_at, previous_term)) = previous.replace((at, term))
                && previous_at + 1 == at
                && let Some(&pair) = self.pairs.get(&(previous_term, term))
            {
                reading.pair_counts[pair] += passage.kind.weight();
            }
        }
        let occurrences = start..reading.occurrences.len();
        let has_phrase = self.phrase.as_ref().is_some_and(|phrase| {
            !occurrences.is_empty()
                && passage.hashes.windows(phrase.len()).any(|run| run[0] == phrase[0] && run == phrase)
        });
        let hit = Hit { chunk, seq: passage.seq, kind: passage.kind };
        reading.passages.push(ReadPassage { hit, length: passage.hashes.len(), occurrences, has_phrase });
    }
}

/// Where the query occurs in one chat.
#[derive(Default)]
struct Reading {
    passages: Vec<ReadPassage>,
    /// The known terms, each time that one occurs.
    occurrences: Vec<usize>,
    pair_counts: Vec<f32>,
}

struct ReadPassage {
    hit: Hit,
    length: usize,
    occurrences: Range<usize>,
    has_phrase: bool,
}

impl Reading {
    fn strength(&self, scale: &Scale) -> Strength {
        scale.measure(self.passages.iter().map(|passage| &self.occurrences[passage.occurrences.clone()]))
    }

    /// The score of the best window, and the passages that are best on their own.
    fn windows(&self, term_values: &[f32], average_passage: f32) -> (f32, Vec<Hit>) {
        let mut counts = vec![0.0; term_values.len()];
        let mut best = 0.0_f32;
        let mut hits = Vec::new();
        let mut score = |parts: &[(usize, f32)], average: f32| {
            let parts = || parts.iter().filter_map(|&(place, weight)| Some((self.passages.get(place)?, weight)));
            let occurrences = |passage: &ReadPassage| &self.occurrences[passage.occurrences.clone()];
            for (passage, weight) in parts() {
                occurrences(passage).iter().for_each(|&term| counts[term] += weight);
            }
            let length = parts().map(|(passage, weight)| passage.length as f32 * weight).sum::<f32>() / average;
            // Taking each count leaves the list empty for the next window, and counts a repeated term once.
            let terms = parts().flat_map(|(passage, _)| occurrences(passage));
            terms
                .map(|&term| term_values[term] * Bm25::WINDOW.saturate(std::mem::take(&mut counts[term]), length))
                .sum::<f32>()
        };
        for (place, passage) in self.passages.iter().enumerate().filter(|(_, passage)| !passage.occurrences.is_empty())
        {
            let window = [(place.wrapping_sub(1), NEIGHBOUR), (place, 1.0), (place + 1, NEIGHBOUR)];
            best = best.max(score(&window, average_passage * (1.0 + 2.0 * NEIGHBOUR)));
            // A snippet shows only part of a passage, so a long one is hardly marked down.
            hits.push((passage.has_phrase, score(&[(place, 1.0)], average_passage * 8.0), passage.hit));
        }
        hits.sort_by(|one, other| other.0.cmp(&one.0).then(other.1.total_cmp(&one.1)));
        (best, hits.into_iter().take(MOST_HITS).map(|(.., hit)| hit).collect())
    }
}
