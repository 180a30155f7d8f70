//! Cuts text into words, and a word into the terms under which it is found.
//!
//! Invariant: chats and queries pass through the same functions. A change here needs a new [`crate::schema::FORMAT`].

use std::borrow::Cow;
use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A longer word is a hash or an encoded blob. It is found by its start, and has no parts.
const LONGEST_WORD: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub span: Range<usize>,
    pub script: Script,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Script {
    Spaced,
    /// Chinese, Japanese, Korean, Thai and others in which a run of letters holds several words.
    Unspaced,
}

pub fn words(text: &str) -> impl Iterator<Item = Word> {
    let mut characters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, script) = characters.find_map(|(at, character)| Some((at, script_of(character)?)))?;
        let continues = |&(_, next): &(usize, char)| script_of(next) == Some(script) || is_mark(next);
        while characters.next_if(continues).is_some() {}
        let end = characters.peek().map_or(text.len(), |&(at, _)| at);
        Some(Word { span: start..end, script })
    })
}

#[inline]
fn script_of(character: char) -> Option<Script> {
    if character.is_ascii() {
        return (character.is_ascii_alphanumeric() || character == '_').then_some(Script::Spaced);
    }
    let unspaced = matches!(character,
        '\u{0e00}'..='\u{0eff}' | '\u{1000}'..='\u{109f}' | '\u{1100}'..='\u{11ff}' | '\u{1780}'..='\u{17ff}'
        | '\u{2e80}'..='\u{9fff}' | '\u{ac00}'..='\u{d7ff}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ffdc}'
        | '\u{20000}'..='\u{3ffff}');
    character.is_alphanumeric().then_some(if unspaced { Script::Unspaced } else { Script::Spaced })
}

#[inline]
fn is_mark(character: char) -> bool {
    !character.is_ascii() && is_combining_mark(character)
}

/// The terms of a word in a spaced script, with no stop words.
pub fn spaced_terms(word: &str) -> impl Iterator<Item = String> {
    spellings(word).into_iter().filter_map(|spelling| term(&spelling))
}

/// A word folded, and then each of its parts if it is an identifier that has several.
pub fn spellings(word: &str) -> Vec<String> {
    if word.len() > LONGEST_WORD {
        return vec![fold(&word[..word.floor_char_boundary(LONGEST_WORD)])];
    }
    let word: Cow<str> = if word.is_ascii() { word.into() } else { word.nfkc().collect() };
    let parts = parts(&word);
    let whole = (parts.len() > 1).then(|| parts.concat());
    whole.as_deref().into_iter().chain(parts).map(fold).collect()
}

/// Gives each character of an unspaced run, and between two characters the pair of them.
pub fn unspaced_terms(run: &str, mut each: impl FnMut(&str)) {
    let run: String = run.nfkc().collect();
    let mut previous = None;
    for (at, character) in run.char_indices() {
        let end = at + character.len_utf8();
        if let Some(previous) = previous.replace(at) {
            each(&run[previous..end]);
        }
        each(&run[at..end]);
    }
}

/// The term for one folded word, unless it is too common to search for.
pub fn term(folded: &str) -> Option<String> {
    (!is_stop_word(folded)).then(|| Stemmer::create(Algorithm::English).stem(folded).into_owned())
}

/// Splits at underscores and at the humps of camel case: `HTTPGeckoClient` is `HTTP`, `Gecko` and `Client`.
fn parts(word: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for piece in word.split('_').filter(|piece| !piece.is_empty()) {
        let mut start = 0;
        let mut previous = ' ';
        for (at, character) in piece.char_indices() {
            let rest = &piece[at + character.len_utf8()..];
            // The `s` of `URLs` starts no word.
            let starts_word = rest.starts_with(char::is_lowercase) && rest != "s";
            if at > 0 && character.is_uppercase() && (previous.is_lowercase() || starts_word) {
                parts.push(&piece[start..at]);
                start = at;
            }
            previous = character;
        }
        parts.push(&piece[start..]);
    }
    parts
}

/// Lower case with no accents. Marks that spell a vowel, as in Devanagari, stay.
fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(word.len());
    for character in word.nfkd().flat_map(char::to_lowercase) {
        match character {
            '\u{0300}'..='\u{036f}' | '\u{0591}'..='\u{05c7}' | '\u{064b}'..='\u{065f}' | '\u{fe00}'..='\u{fe0f}' => {}
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ => folded.push(character),
        }
    }
    folded
}

#[rustfmt::skip]
fn is_stop_word(word: &str) -> bool {
    matches!(word,
        "" | "a" | "about" | "am" | "an" | "and" | "are" | "as" | "at" | "be" | "been" | "being" | "but" | "by" | "can"
        | "could" | "did" | "do" | "does" | "for" | "from" | "had" | "has" | "have" | "he" | "her" | "him" | "his"
        | "how" | "i" | "if" | "in" | "into" | "is" | "it" | "its" | "ll" | "me" | "my" | "no" | "not" | "of" | "on"
        | "or" | "our" | "s" | "she" | "should" | "so" | "t" | "than" | "that" | "the" | "their" | "them" | "then"
        | "there" | "these" | "they" | "this" | "those" | "to" | "ve" | "was" | "we" | "were" | "what" | "when"
        | "where" | "which" | "who" | "why" | "will" | "with" | "would" | "you" | "your")
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use crate::terms_of;

    #[rstest]
    #[case("The retries are failing", "retri fail")]
    #[case("HTTPGeckoClient", "httpgeckocli http gecko client")]
    #[case("max_lemur_count maxLemurCount", "maxlemurcount max lemur count maxlemurcount max lemur count")]
    #[case("__init__ URLs Base64Reader E0308", "init url base64read base64 reader e0308")]
    #[case("src/otter.ts:42", "src otter ts 42")]
    #[case("CAFÉ cafe\u{301} Straße ＡＢＣ", "cafe cafe strass abc")]
    #[case("Ошибка ΟΔΟΣ οδός", "ошибка οδοσ οδοσ")]
    #[case("修复parser错误", "修 修复 复 parser 错 错误 误")]
    #[case("か\u{3099}ﾊﾞ", "が がバ バ")]
    fn finds_terms(#[case] text: &str, #[case] expected: &str) {
        assert_eq!(terms_of(text).join(" "), expected);
    }
}
