//! The first stage of ranking: BM25 of each whole chat, from the postings alone.

use recall_core::Result;

use crate::{Query, Searcher};

/// Of a long query, only the terms that say most are looked up.
pub const MOST_TERMS: usize = 64;
/// Chats that hold every term are rescored even with a low score, since one of them may hold the very phrase.
const MOST_COMPLETE: usize = 50;

#[derive(Clone, Copy)]
pub struct Bm25 {
    pub k1: f32,
    pub b: f32,
}

impl Bm25 {
    pub const WHOLE_CHAT: Self = Self { k1: 2.0, b: 0.9 };
    pub const WINDOW: Self = Self { k1: 1.2, b: 0.75 };

    /// `relative_length` is 1 for a text of average length.
    pub fn saturate(self, count: f32, relative_length: f32) -> f32 {
        count * (self.k1 + 1.0) / (count + self.k1 * (1.0 - self.b + self.b * relative_length))
    }

    /// The inverse frequency of something that `holders` of `all` texts hold.
    pub fn rarity(holders: f32, all: f32) -> f32 {
        (1.0 + ((all - holders).max(0.0) + 0.5) / (holders + 0.5)).ln()
    }
}

/// A query term that the index holds.
pub struct KnownTerm {
    /// Its place in the query's terms.
    pub place: usize,
    pub weight: f32,
    pub chats: f32,
    /// How often it occurs in all chats together.
    pub occurrences: f32,
}

#[derive(Default)]
pub struct Candidate {
    /// A place in [`Searcher::chats`].
    pub chat: usize,
    pub score: f32,
    pub is_on_date: bool,
    /// Those that hold a term, best first.
    pub documents: Vec<usize>,
}

pub struct Candidates {
    pub terms: Vec<KnownTerm>,
    pub chats: Vec<Candidate>,
    /// Whether other chats matched too.
    pub has_more: bool,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    score: f32,
    terms: usize,
    is_on_date: bool,
}

impl Searcher {
    pub(crate) fn relative_length(&self, chat: usize) -> f32 {
        self.chats[chat].length as f32 * self.chats.len() as f32 / self.total_length as f32
    }

    /// The best `wanted` chats that `admits` lets in, and then some that hold every term.
    pub(crate) fn candidates(&self, query: &Query, admits: &dyn Fn(i64) -> bool, wanted: usize) -> Result<Candidates> {
        let mut tallies = vec![Tally::default(); self.chats.len()];
        let mut document_scores = vec![0.0; self.documents.len()];
        let mut terms = Vec::new();
        for place in self.telling_terms(query)? {
            terms.extend(self.tally(query, place, &mut tallies, &mut document_scores)?);
        }
        let matching_documents = || {
            let scored = self.documents.iter().enumerate().filter(|&(document, _)| document_scores[document] > 0.0);
            scored.filter_map(|(document, entry)| Some((document, entry.chat? as usize)))
        };
        if let Some(date) = &query.date {
            for (document, chat) in matching_documents() {
                tallies[chat].is_on_date |= self.period(document).is_some_and(|(first, last)| date.covers(first, last));
            }
        }

        let mut matching: Vec<usize> =
            (0..tallies.len()).filter(|&chat| tallies[chat].terms > 0 && admits(self.chats[chat].key)).collect();
        let best = matching.iter().map(|&chat| tallies[chat].score).fold(0.0, f32::max);
        let promise = |chat: usize| tallies[chat].score + if tallies[chat].is_on_date { best } else { 0.0 };
        let order = |&one: &usize, &other: &usize| {
            promise(other).total_cmp(&promise(one)).then(self.chats[other].key.cmp(&self.chats[one].key))
        };
        let matches = matching.len();
        let mut complete = keep_first(&mut matching, wanted, order);
        complete.retain(|&chat| terms.len() > 1 && tallies[chat].terms == terms.len());
        keep_first(&mut complete, MOST_COMPLETE, order);

        let mut places = vec![None; tallies.len()];
        let mut chats = Vec::new();
        for chat in matching.into_iter().chain(complete) {
            places[chat] = Some(chats.len());
            let Tally { score, is_on_date, .. } = tallies[chat];
            chats.push(Candidate { chat, score, is_on_date, documents: Vec::new() });
        }
        for (document, chat) in matching_documents() {
            if let Some(place) = places[chat] {
                chats[place].documents.push(document);
            }
        }
        for chat in &mut chats {
            chat.documents.sort_by(|&one, &other| {
                let by_score = document_scores[other].total_cmp(&document_scores[one]);
                by_score.then_with(|| self.chunk(other).cmp(&self.chunk(one)))
            });
        }
        Ok(Candidates { terms, has_more: matches > chats.len(), chats })
    }

    fn telling_terms(&self, query: &Query) -> Result<Vec<usize>> {
        let mut telling = Vec::new();
        for (place, term) in query.terms.iter().enumerate().filter(|(_, term)| term.weight() > 0.0) {
            let holders = self.frequency(&term.text)?;
            if holders > 0 {
                telling.push((place, term.weight() * Bm25::rarity(holders as f32, self.documents.len() as f32)));
            }
        }
        telling.sort_by(|one, other| other.1.total_cmp(&one.1));
        let mut places: Vec<usize> = telling.into_iter().take(MOST_TERMS).map(|(place, _)| place).collect();
        places.sort_unstable();
        Ok(places)
    }

    /// Adds one term's share to the score of each chat and document that holds it.
    fn tally(
        &self,
        query: &Query,
        place: usize,
        chats: &mut [Tally],
        documents: &mut [f32],
    ) -> Result<Option<KnownTerm>> {
        let mut counts = vec![0; chats.len()];
        let mut holders = Vec::new();
        let mut postings = Vec::new();
        self.occurrences(&query.terms[place].text, |document, chat, count| {
            if counts[chat] == 0 {
                holders.push(chat);
            }
            counts[chat] += count;
            postings.push((document, count));
        })?;
        let weight = query.terms[place].weight();
        let value = weight * Bm25::rarity(holders.len() as f32, chats.len() as f32);
        for &chat in &holders {
            chats[chat].score += value * Bm25::WHOLE_CHAT.saturate(counts[chat] as f32, self.relative_length(chat));
            chats[chat].terms += 1;
        }
        for &(document, count) in &postings {
            documents[document] += value * Bm25::WINDOW.saturate(count as f32, 1.0);
        }
        let occurrences = postings.iter().map(|&(_, count)| u64::from(count)).sum::<u64>() as f32;
        Ok((!holders.is_empty()).then_some(KnownTerm { place, weight, chats: holders.len() as f32, occurrences }))
    }
}

/// Cuts `items` down to those that come first in `order`, and gives the rest. Neither part is sorted.
fn keep_first<T>(items: &mut Vec<T>, count: usize, order: impl FnMut(&T, &T) -> std::cmp::Ordering) -> Vec<T> {
    if items.len() <= count {
        return Vec::new();
    }
    items.select_nth_unstable_by(count, order);
    items.split_off(count)
}
