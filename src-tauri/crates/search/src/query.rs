//! What was typed, as weighted terms. No character in a query has a special meaning.

use jiff::tz::TimeZone;
use rustc_hash::FxHashMap;

use crate::dates::NamedDate;
use crate::terms::{self, TermHash};
use crate::words::{self, Script};

/// A query of this many words may be a quotation, and may name a date. A longer one is a pasted text.
const LONGEST_QUESTION: usize = 40;
const SHORTEST_PHRASE: usize = 3;
/// The first line of a pasted issue is its title.
const FIRST_LINE_BOOST: f32 = 3.0;
/// In `author:sam`, the label says less than its value.
const LABEL: f32 = 0.5;

#[derive(Clone, Debug)]
pub struct Query {
    pub(crate) terms: Vec<QueryTerm>,
    /// The terms in the order typed, by their places in `terms`.
    pub(crate) sequence: Vec<usize>,
    pub(crate) words: usize,
    pub(crate) date: Option<NamedDate>,
}

#[derive(Clone, Debug)]
pub(crate) struct QueryTerm {
    pub text: String,
    pub hash: TermHash,
    /// The word as typed, folded, if it is one that could be misspelt.
    pub spelling: Option<String>,
    /// Zero for a term that counts only inside a phrase.
    occurrences: f32,
    on_first_line: bool,
}

impl QueryTerm {
    pub fn replace(&mut self, text: String) {
        self.hash = terms::hash(&text);
        self.text = text;
    }

    pub fn weight(&self) -> f32 {
        let boost = if self.on_first_line { FIRST_LINE_BOOST } else { 1.0 };
        boost * self.count()
    }

    /// How often it occurs, with each repeat counting for less.
    pub fn count(&self) -> f32 {
        4.0 * self.occurrences / (self.occurrences + 3.0)
    }
}

impl Query {
    /// `zone` is where the dates that the query names are meant.
    pub fn new(text: &str, zone: &TimeZone) -> Self {
        let text = text.trim();
        let first_line_end = text.find('\n').unwrap_or(text.len());
        let mut query = Self { terms: Vec::new(), sequence: Vec::new(), words: 0, date: None };
        let mut places = FxHashMap::default();
        for word in words::words(text) {
            let on_first_line = word.span.start < first_line_end;
            let mut push = |text: &str, spelling: Option<&str>, counts: f32| {
                let hash = terms::hash(text);
                let place = *places.entry(hash).or_insert(query.terms.len());
                if place == query.terms.len() {
                    let spelling = spelling.map(str::to_owned);
                    query.terms.push(QueryTerm { text: text.into(), hash, spelling, occurrences: 0.0, on_first_line });
                }
                query.terms[place].occurrences += counts;
                query.sequence.push(place);
            };
            let is_label = is_label(&text[word.span.end..]);
            let written = &text[word.span];
            query.words += match word.script {
                Script::Spaced => {
                    let spellings = words::spellings(written);
                    for (place, spelling) in spellings.iter().enumerate() {
                        let is_joined = place == 0 && spellings.len() > 1;
                        if let Some(term) = words::term(spelling) {
                            push(&term, (!is_joined).then_some(spelling), if is_label { LABEL } else { 1.0 });
                        }
                    }
                    1
                }
                Script::Unspaced => {
                    let mut terms = Vec::new();
                    words::unspaced_terms(written, |term| terms.push(term.to_owned()));
                    // In a run, the pairs count. One shared character says next to nothing.
                    for term in &terms {
                        push(term, None, f32::from(terms.len() == 1 || term.chars().count() == 2));
                    }
                    written.chars().count().div_ceil(2)
                }
            };
        }
        if query.words <= LONGEST_QUESTION {
            query.date = NamedDate::find(text, zone);
        }
        query
    }

    /// Whether nothing is left to look for once punctuation and the commonest words are gone.
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// The terms in order, as the index stores them, if the query could be a quotation.
    pub(crate) fn phrase(&self) -> Option<Vec<[u8; 4]>> {
        let could_be_quoted = (SHORTEST_PHRASE..=LONGEST_QUESTION).contains(&self.words) && self.sequence.len() > 1;
        could_be_quoted.then(|| self.sequence.iter().map(|&place| self.terms[place].hash.to_le_bytes()).collect())
    }
}

fn is_label(what_follows: &str) -> bool {
    what_follows
        .strip_prefix(':')
        .is_some_and(|value| value.starts_with(|next: char| next.is_alphabetic() || next == '"'))
}
