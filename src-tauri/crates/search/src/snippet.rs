//! Cuts the part of a text that shows why it matched, with the matches inside `«»`.
//!
//! Invariant: those two marks in a snippet are always ours, and always paired.

use std::ops::Range;

use recall_core::text;
use rustc_hash::FxHashMap;

use crate::Query;
use crate::terms::{self, TermHash, Vocabulary};
use crate::words::{self, Script};

const OPEN: char = '«';
const CLOSE: char = '»';

/// The size of a snippet in a list of results, in bytes.
pub const WIDTH: usize = 220;

/// A place where a text matches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    pub span: Range<usize>,
    /// Tells matches of different terms apart. A snippet shows as many different ones as it can.
    pub term: u32,
}

/// Finds a query's terms in texts.
pub struct Highlighter {
    /// Each term, with the first word that was seen to hold it.
    terms: FxHashMap<TermHash, Option<String>>,
    initials: [bool; 128],
    vocabulary: Vocabulary,
}

impl Highlighter {
    pub fn new<'a>(queries: impl IntoIterator<Item = &'a Query>) -> Self {
        let mut highlighter =
            Self { terms: FxHashMap::default(), initials: [false; 128], vocabulary: Vocabulary::default() };
        for term in queries.into_iter().flat_map(|query| &query.terms).filter(|term| term.weight() > 0.0) {
            highlighter.terms.insert(term.hash, None);
            if let Some(initial) = term.text.bytes().next().filter(u8::is_ascii) {
                highlighter.initials[usize::from(initial)] = true;
            }
        }
        highlighter
    }

    /// In the order of their starts.
    pub fn marks(&mut self, text: &str) -> Vec<Mark> {
        let mut marks = Vec::new();
        for word in words::words(if self.terms.is_empty() { "" } else { text }) {
            match word.script {
                Script::Spaced => self.mark_word(&text[word.span.clone()], word.span, &mut marks),
                Script::Unspaced => self.mark_run(&text[word.span.clone()], word.span.start, &mut marks),
            }
        }
        marks
    }

    /// How the texts marked so far spell a term.
    pub fn spelling_of(&self, term: &str) -> Option<&str> {
        self.terms.get(&terms::hash(term))?.as_deref()
    }

    fn mark_word(&mut self, word: &str, span: Range<usize>, marks: &mut Vec<Mark>) {
        // Stemming is the slow part, and it never changes the first letter of a plain word.
        if let [initial, rest @ ..] = word.as_bytes()
            && initial.is_ascii_alphabetic()
            && rest.iter().all(u8::is_ascii_lowercase)
            && !self.initials[usize::from(initial.to_ascii_lowercase())]
        {
            return;
        }
        for term in self.vocabulary.terms_of(word) {
            if let Some(spelling) = self.terms.get_mut(&term.hash) {
                spelling.get_or_insert_with(|| word.to_owned());
                marks.push(Mark { span: span.clone(), term: term.hash });
            }
        }
    }

    fn mark_run(&self, run: &str, offset: usize, marks: &mut Vec<Mark>) {
        let bounds: Vec<usize> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
        for (place, &start) in bounds.iter().enumerate() {
            let mut found = Vec::new();
            for &end in bounds.iter().skip(place + 1).take(2) {
                words::unspaced_terms(&run[start..end], |term| found.push((end, term.len(), terms::hash(term))));
            }
            let is_whole = |&(end, length, _): &(usize, usize, TermHash)| length == end - start;
            let wanted = found.into_iter().filter(is_whole).filter(|(.., hash)| self.terms.contains_key(hash));
            marks.extend(wanted.map(|(end, _, term)| Mark { span: offset + start..offset + end, term }));
        }
    }
}

/// About `width` bytes around the best of `marks`, or from the start if there are none, as one line.
pub fn cut(text: &str, marks: &[Mark], width: usize) -> String {
    text::one_line(&cut_lines(text, marks, width))
}

/// As [`cut`], with the line breaks kept.
pub fn cut_lines(text: &str, marks: &[Mark], width: usize) -> String {
    let shown = excerpt(text, marks, width);
    let plain = |span: Range<usize>| text[span].replace([OPEN, CLOSE], "\"");
    let mut snippet = String::new();
    let mut at = shown.start;
    for mark in marks {
        let span = mark.span.start.max(at)..mark.span.end.min(shown.end);
        if span.is_empty() {
            continue;
        }
        if span.start == at && snippet.ends_with(CLOSE) {
            snippet.pop();
        } else {
            snippet += &plain(at..span.start);
            snippet.push(OPEN);
        }
        at = span.end;
        snippet += &plain(span);
        snippet.push(CLOSE);
    }
    snippet += &plain(at..shown.end);
    let ellipsis = |cut: &str| if cut.trim().is_empty() { "" } else { "…" };
    format!("{}{}{}", ellipsis(&text[..shown.start]), text::printable(snippet.trim()), ellipsis(&text[shown.end..]))
}

/// The stretch of about `width` bytes that holds the most different terms, cut between words where it can be.
fn excerpt(text: &str, marks: &[Mark], width: usize) -> Range<usize> {
    let lead = width / 5;
    let anchor = densest(marks, width - lead).unwrap_or(0);
    let start = text.floor_char_boundary(anchor.saturating_sub(lead).min(text.len().saturating_sub(width)));
    let end = text.floor_char_boundary(start + width);
    let after_a_space = text[start..anchor].find(' ').filter(|&gap| start > 0 && gap < lead);
    let before_a_space = text[..end].rfind(' ').filter(|&gap| end < text.len() && gap > anchor && end - gap < lead);
    after_a_space.map_or(start, |gap| start + gap)..before_a_space.unwrap_or(end)
}

/// The start of the first mark from which the most different terms lie within `reach` bytes.
fn densest(marks: &[Mark], reach: usize) -> Option<usize> {
    let variety = |place: usize| {
        let near = marks[place..].iter().take_while(|mark| mark.span.end <= marks[place].span.start + reach);
        near.map(|mark| mark.term).collect::<rustc_hash::FxHashSet<_>>().len()
    };
    (0..marks.len()).rev().max_by_key(|&place| variety(place)).map(|place| marks[place].span.start)
}

/// A snippet in pieces, each with whether it is a match.
pub fn pieces(snippet: &str) -> impl Iterator<Item = (&str, bool)> {
    snippet.split([OPEN, CLOSE]).zip([false, true].into_iter().cycle())
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("retry", "It Retries\n twice", "It «Retries» twice")]
    #[case("gecko", "The HTTPGeckoClient leaks", "The «HTTPGeckoClient» leaks")]
    #[case("数据库", "把数据库迁移的数量", "把«数据库»迁移的数量")]
    #[case("库", "把数据库迁移", "把数据«库»迁移")]
    #[case("cafe", "« Le café »\x1b[2J", "\" Le «café» \"[2J")]
    #[case(
        "walrus ledger",
        "A walrus came first, and a long way after it, once all was said, the walrus had a ledger of its own to keep in order",
        "…the «walrus» had a «ledger» of its…"
    )]
    fn shows_the_match(#[case] query: &str, #[case] text: &str, #[case] expected: &str) {
        let marks = Highlighter::new([&Query::new(query, &TimeZone::UTC)]).marks(text);
        assert_eq!(cut(text, &marks, 36), expected);
    }

    #[test]
    fn any_width_cuts_between_characters_and_pairs_its_marks() {
        let text = "naïve 数据库 «naïve» ".repeat(4);
        let marks = Highlighter::new([&Query::new("naive 数据库", &TimeZone::UTC)]).marks(&text);
        for width in 0..text.len() + 5 {
            let snippet = cut(&text, &marks, width);
            assert_eq!(snippet.matches(OPEN).count(), snippet.matches(CLOSE).count(), "{snippet}");
        }
    }
}
