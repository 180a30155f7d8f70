//! How much of a query a chat holds, on a scale that is the same for every query and size of history.
//!
//! A score only says which chat is best. This says whether the best one is any good.

use crate::Query;
use crate::candidates::{Bm25, KnownTerm, MOST_TERMS};

/// In a smaller history every word that occurs at all would look common.
const FEWEST_CHATS: f32 = 300.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Strength {
    /// The query's terms that the chat holds.
    pub terms: u32,
    /// Their share of the query, from 0 to 1. Rare terms weigh more.
    pub coverage: f32,
    /// The same for the one passage that holds most.
    pub passage: f32,
}

/// What each term of one query weighs.
pub(crate) struct Scale {
    /// By place among the known terms.
    weights: Vec<f32>,
    /// With the terms that no chat holds.
    total: f32,
}

impl Scale {
    pub fn new(query: &Query, known: &[KnownTerm], chats: usize) -> Self {
        let chats = (chats as f32).max(FEWEST_CHATS);
        // The boost of the first line is taken out, so that a term weighs the same in a question as in a pasted text.
        let weigh = |place: usize, holders: f32| query.terms[place].count() * Bm25::rarity(holders, chats);
        let weights: Vec<f32> = known.iter().map(|term| weigh(term.place, term.chats)).collect();
        // Of a longer query, the other terms were not looked up, and may well be known.
        let is_unknown = |place: &usize| known.len() < MOST_TERMS && known.iter().all(|term| term.place != *place);
        let unknown = (0..query.terms.len()).filter(is_unknown).map(|place| weigh(place, 1.0));
        let total = weights.iter().copied().chain(unknown).sum::<f32>().max(f32::MIN_POSITIVE);
        Self { weights, total }
    }

    /// `passages` gives the known terms that each passage of a chat holds.
    pub fn measure<'a>(&self, passages: impl Iterator<Item = &'a [usize]>) -> Strength {
        let mut last_seen_in = vec![None; self.weights.len()];
        let (mut terms, mut mass, mut best) = (0, 0.0, 0.0_f32);
        for (passage, occurrences) in passages.enumerate() {
            let mut own = 0.0;
            for &term in occurrences {
                let before = last_seen_in[term].replace(passage);
                if before != Some(passage) {
                    own += self.weights[term];
                }
                if before.is_none() {
                    (terms, mass) = (terms + 1, mass + self.weights[term]);
                }
            }
            best = best.max(own);
        }
        Strength { terms, coverage: mass / self.total, passage: best / self.total }
    }
}
