//! Replaces a word that no chat holds with the nearest one that some chat does.

use itertools::Itertools;
use recall_core::Result;

use crate::{Query, Searcher, words};

/// A longer query is pasted rather than typed, and its other words find the chat anyway.
const MOST_WORDS: usize = 12;
/// Nearly every shorter word is one slip away from some other.
const LETTERS_FOR_ONE_SLIP: usize = 5;
const LETTERS_FOR_TWO_SLIPS: usize = 9;
const MOST_LETTERS: usize = 32;
/// Git abbreviates a commit id no further.
const SHORTEST_ID: usize = 7;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Respelling {
    pub typed: String,
    /// A stem. [`crate::snippet::Highlighter::spelling_of`] gives the word as a chat wrote it.
    pub term: String,
}

impl Searcher {
    /// Corrects `query`, and says how.
    pub fn respell(&self, query: &mut Query) -> Result<Vec<Respelling>> {
        let mut respellings = Vec::new();
        if query.words > MOST_WORDS {
            return Ok(respellings);
        }
        for term in &mut query.terms {
            let Some(typed) = &term.spelling else { continue };
            if self.frequency(&term.text)? == 0
                && let Some(nearest) = self.nearest(typed, &term.text)?
            {
                respellings.push(Respelling { typed: typed.clone(), term: nearest.clone() });
                term.replace(nearest);
            }
        }
        Ok(respellings)
    }

    /// Finishes the last word of a query that is still being typed, unless some chat holds it as it is.
    pub fn complete(&self, query: &mut Query) -> Result<()> {
        let Some(term) = query.sequence.last().map(|&place| &mut query.terms[place]) else { return Ok(()) };
        let Some(typed) = term.spelling.as_ref().filter(|typed| typed.len() > 1) else { return Ok(()) };
        if self.frequency(&term.text)? > 0 {
            return Ok(());
        }
        let mut longer = Vec::new();
        self.terms_from(typed, |term| longer.push(term.to_owned()))?;
        // Typing may also have run past a stem, into an ending that is not yet whole.
        let shorter = typed.char_indices().rev().take(3).filter(|&(at, _)| at >= 4).map(|(at, _)| typed[..at].into());
        if let Some(completed) = self.commonest(longer.into_iter())?.or(self.commonest(shorter)?) {
            term.replace(completed);
        }
        Ok(())
    }

    fn nearest(&self, typed: &str, stem: &str) -> Result<Option<String>> {
        if !typed.chars().all(char::is_alphabetic) {
            return self.same_id(typed);
        }
        let letters: Vec<char> = typed.chars().collect();
        if !(LETTERS_FOR_ONE_SLIP..=MOST_LETTERS).contains(&letters.len()) {
            return Ok(None);
        }
        // A slip in the ending keeps a word from being stemmed, so the word is mended first and stemmed after.
        let mended = self.commonest(one_slip_away(&letters).filter_map(|word| words::term(&word)))?;
        if mended.is_some() || letters.len() < LETTERS_FOR_TWO_SLIPS {
            return Ok(mended);
        }
        let mut near = Vec::new();
        self.terms_from(&String::from_iter(&letters[..2]), |term| {
            let is_near = |word: &str| term.len().abs_diff(word.len()) <= 2 && strsim::osa_distance(term, word) <= 2;
            // The slips may have changed where the stemmer cuts, so the word is also tried without a short ending.
            let start = typed.get(..term.len()).filter(|start| start.len() + 2 >= typed.len());
            if is_near(stem) || start.is_some_and(is_near) {
                near.push(term.to_owned());
            }
        })?;
        self.commonest(near.into_iter())
    }

    /// A commit id is written in full in one place and abbreviated in another. A plain number is not taken for one.
    fn same_id(&self, typed: &str) -> Result<Option<String>> {
        let is_hexadecimal = typed.bytes().all(|byte| byte.is_ascii_hexdigit());
        if typed.len() < SHORTEST_ID || !is_hexadecimal || !typed.contains(char::is_alphabetic) {
            return Ok(None);
        }
        let mut forms: Vec<_> = (SHORTEST_ID..typed.len()).filter_map(|end| words::term(&typed[..end])).collect();
        self.terms_from(typed, |term| forms.push(term.to_owned()))?;
        self.commonest(forms.into_iter())
    }

    fn commonest(&self, terms: impl Iterator<Item = String>) -> Result<Option<String>> {
        let counted: Vec<_> = terms.map(|term| self.frequency(&term).map(|count| (count, term))).try_collect()?;
        Ok(counted.into_iter().filter(|(count, _)| *count > 0).max().map(|(_, term)| term))
    }
}

/// Each word that differs by one letter dropped, added, changed or swapped with the next.
fn one_slip_away(letters: &[char]) -> impl Iterator<Item = String> {
    let alphabet = if letters.iter().any(|letter| ('а'..='я').contains(letter)) { 'а'..='я' } else { 'a'..='z' };
    (0..=letters.len()).flat_map(move |at| {
        let (head, tail) = letters.split_at(at);
        let join = move |middle: &[char], skipped: usize| Some([head, middle, tail.get(skipped..)?].concat());
        let swapped = tail.first_chunk().and_then(|&[first, second]| join(&[second, first], 2));
        let with_a_letter = alphabet.clone().flat_map(move |letter| [join(&[letter], 0), join(&[letter], 1)]);
        [join(&[], 1), swapped].into_iter().chain(with_a_letter).flatten().map(String::from_iter)
    })
}
