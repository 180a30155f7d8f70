//! Turns text into terms quickly, by remembering what each word gave.

use std::ops::Range;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::words::{self, Script};

/// Stands for a term where only equality matters. Two terms may share one, which costs a little rank at worst.
pub type TermHash = u32;

pub fn hash(term: &str) -> TermHash {
    xxh3_64(term.as_bytes()) as TermHash
}

/// The terms of a short text, in order. For many texts a [`Vocabulary`] is quicker.
pub fn terms_of(text: &str) -> Vec<String> {
    let (mut vocabulary, mut terms) = (Vocabulary::default(), Vec::new());
    vocabulary.read(text, &mut terms);
    terms.iter().map(|term| vocabulary.text(term.number).to_owned()).collect()
}

/// Numbers terms from zero, in the order that it meets them.
#[derive(Default)]
pub struct Vocabulary {
    /// For the hash of a word as written, where its terms are in `terms_of_words`.
    words: FxHashMap<u64, Range<u32>>,
    terms_of_words: Vec<Term>,
    terms: FxHashMap<u64, Term>,
    spans: Vec<Range<u32>>,
    texts: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    pub number: u32,
    pub hash: TermHash,
}

impl Vocabulary {
    /// Appends the terms of `text`, in order.
    pub fn read(&mut self, text: &str, terms: &mut Vec<Term>) {
        for word in words::words(text) {
            match word.script {
                Script::Spaced => terms.extend_from_slice(self.terms_of(&text[word.span])),
                Script::Unspaced => words::unspaced_terms(&text[word.span], |term| terms.push(self.intern(term))),
            }
        }
    }

    /// The terms of one word in a spaced script.
    pub fn terms_of(&mut self, word: &str) -> &[Term] {
        let key = xxh3_64(word.as_bytes());
        let span = self.words.get(&key).cloned().unwrap_or_else(|| {
            let start = self.terms_of_words.len() as u32;
            for text in words::spaced_terms(word) {
                let term = self.intern(&text);
                self.terms_of_words.push(term);
            }
            let span = start..self.terms_of_words.len() as u32;
            self.words.insert(key, span.clone());
            span
        });
        &self.terms_of_words[span.start as usize..span.end as usize]
    }

    pub fn text(&self, number: u32) -> &str {
        let span = &self.spans[number as usize];
        &self.texts[span.start as usize..span.end as usize]
    }

    pub fn size(&self) -> usize {
        self.spans.len()
    }

    fn intern(&mut self, text: &str) -> Term {
        *self.terms.entry(xxh3_64(text.as_bytes())).or_insert_with(|| {
            let start = self.texts.len() as u32;
            self.texts.push_str(text);
            self.spans.push(start..self.texts.len() as u32);
            Term { number: self.spans.len() as u32 - 1, hash: hash(text) }
        })
    }
}
