//! Typed text as sentences of words. What stands in quotation marks is one word, and never part of a phrase.

use std::ops::Range;

use crate::typed::quotations;
use crate::wording::is_among;

/// A line at least this long that stops in mid-sentence was wrapped.
const WRAPPED: usize = 60;

#[derive(Debug)]
pub(super) struct Sentence<'text> {
    pub text: &'text str,
    pub words: Vec<Word>,
    /// It has a bullet or a number.
    pub is_item: bool,
}

#[derive(Debug)]
pub(super) struct Word {
    /// In lower case, without apostrophes and the punctuation around it.
    pub text: String,
    start: usize,
    pub is_quoted: bool,
    /// The comma, colon, semicolon or dash before it.
    pub after: Option<char>,
}

pub(super) fn split(text: &str) -> Vec<Sentence<'_>> {
    let quoted = quotations(text);
    let (mut sentences, mut start) = (Vec::new(), 0);
    for (at, mark) in text.match_indices(['.', '!', '?', '\n', '。', '？', '！']) {
        let (sentence, rest) = (&text[start..at], &text[at + mark.len()..]);
        let ends = match mark {
            _ if quoted.iter().any(|span| span.contains(&at)) => false,
            "\n" => sentence.len() < WRAPPED || !rest.starts_with(char::is_lowercase),
            "." if [" e.g", " i.e", " vs", "(e.g"].iter().any(|short| sentence.ends_with(short)) => false,
            "." if sentence.trim().bytes().all(|byte| byte.is_ascii_digit()) => false,
            _ => !mark.is_ascii() || rest.starts_with(char::is_whitespace),
        };
        if ends {
            sentences.push(Sentence::new(&text[start..at + mark.len()]));
            start = at + mark.len();
        }
    }
    sentences.push(Sentence::new(&text[start..]));
    sentences.retain(|sentence| !sentence.words.is_empty());
    sentences
}

impl<'text> Sentence<'text> {
    pub fn new(line: &'text str) -> Self {
        let line = line.trim();
        let after_number = line.trim_start_matches(|next: char| next.is_ascii_digit());
        let item = ["- ", "* ", "• ", ". ", ") "].iter().find_map(|bullet| after_number.strip_prefix(bullet));
        let text = item.unwrap_or(line).trim_start();
        Self { text, words: words(text, &quotations(text)), is_item: item.is_some() }
    }

    /// The text from the word at `place` on.
    pub fn from(&self, place: usize) -> &'text str {
        self.words.get(place).map_or("", |word| &self.text[word.start..])
    }

    pub fn is_heading(&self) -> bool {
        self.text.ends_with(':')
    }

    /// Whether the word at `place` is one of `list`, which has spaces between its words.
    pub fn is(&self, place: usize, list: &str) -> bool {
        self.words.get(place).is_some_and(|word| !word.is_quoted && is_among(&word.text, list))
    }

    /// The place after the first of `phrases` that stands at `place`. The list has `|` between its phrases.
    pub fn past(&self, place: usize, phrases: &str) -> Option<usize> {
        let first = self.words.get(place).filter(|word| !word.is_quoted && phrases.contains(&word.text))?;
        phrases.split('|').filter(|phrase| phrase.starts_with(&first.text)).find_map(|phrase| {
            phrase.split(' ').try_fold(place, |place, word| self.is(place, word).then_some(place + 1))
        })
    }

    /// The place after as many of `phrases` as stand at `place`.
    pub fn past_all(&self, place: usize, phrases: &str) -> usize {
        std::iter::successors(Some(place), |&place| self.past(place, phrases)).last().unwrap_or(place)
    }

    /// Where the first of `phrases` stands.
    pub fn find(&self, phrases: &str) -> Option<Range<usize>> {
        (0..self.words.len()).find_map(|place| Some(place..self.past(place, phrases)?))
    }

    pub fn has(&self, phrases: &str) -> bool {
        self.find(phrases).is_some()
    }

    /// Whether punctuation or the sentence's end comes before the word at `place`.
    pub fn breaks_at(&self, place: usize) -> bool {
        self.words.get(place).is_none_or(|word| word.after.is_some())
    }
}

fn words(text: &str, quoted: &[Range<usize>]) -> Vec<Word> {
    let is_gap = |&(at, gap): &(usize, &str)| !gap.is_empty() && !quoted.iter().any(|span| span.contains(&at));
    let gaps = text.match_indices(|next: char| next.is_whitespace() || next == '—').filter(is_gap);
    let (mut words, mut start, mut after) = (Vec::new(), 0, None);
    for (end, gap) in gaps.chain([(text.len(), "")]) {
        let written = &text[start..end];
        let is_quoted = quoted.iter().any(|span| (start..end).contains(&span.start));
        let core = written.trim_matches(|edge: char| !edge.is_alphanumeric() && !"_/@".contains(edge));
        if !core.is_empty() || is_quoted {
            words.push(Word {
                text: core.to_lowercase().replace(['\'', '’'], ""),
                start,
                is_quoted,
                after: after.take(),
            });
        }
        let is_dash = gap == "—" || matches!(written, "-" | "--" | "–");
        let mark = written.trim_end_matches('*').chars().next_back().filter(|last| ",:;".contains(*last));
        after = mark.or(is_dash.then_some('-')).or(after);
        start = end + gap.len();
    }
    words
}
