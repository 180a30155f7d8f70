//! Compares sentences by their words, and names things after them.

use std::collections::BTreeSet;

use itertools::Itertools;
use regex::{Regex, RegexBuilder};
use sha2::{Digest, Sha256};

/// Only the words of `text`, in lower case, with one space between them.
pub fn bare(text: &str) -> String {
    text.to_lowercase().split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).join(" ")
}

/// Whether `word` is in `list`, which has spaces between its words.
pub fn is_among(word: &str, list: &str) -> bool {
    // Most words are in no list, and searching is far quicker than splitting.
    list.contains(word) && list.split(' ').any(|listed| listed == word)
}

/// The first `digits` hexadecimal digits of a hash of `text`.
pub fn digest(text: &str, digits: usize) -> String {
    hex::encode(Sha256::digest(text))[..digits].to_owned()
}

/// The same for two sentences that differ only in case and punctuation. The sentence cannot be read back from it.
pub fn fingerprint(text: &str) -> String {
    digest(&bare(text), 16)
}

/// The stems of the words that carry meaning.
pub fn terms(text: &str) -> BTreeSet<String> {
    recall_search::terms_of(text).into_iter().collect()
}

/// From 0 for texts with no term in common to 1 for texts with the same terms.
pub fn likeness(one: &str, other: &str) -> f64 {
    let (one, other) = (terms(one), terms(other));
    one.intersection(&other).count() as f64 / one.union(&other).count().max(1) as f64
}

/// A fixed pattern, in any letter case. Its word boundaries are ASCII, which keeps it on the fast engine for any text.
pub fn pattern(pattern: &str) -> Regex {
    let pattern = pattern.replace(r"\b", r"(?-u:\b)");
    RegexBuilder::new(&pattern).case_insensitive(true).build().expect("the patterns are fixed, and tested")
}

/// A name that is safe as a file's on every system.
pub fn slug(text: &str) -> String {
    const LONGEST: usize = 48;
    let slug: String = bare(text).replace(' ', "-").chars().take(LONGEST).collect();
    match slug.trim_end_matches('-') {
        "" => "note".to_owned(),
        slug => slug.to_owned(),
    }
}

/// The first id made of `prefix` and `digits` hexadecimal digits that is not taken. Machines that learn the same
/// `seed` give it the same id.
pub fn fresh_id(prefix: &str, digits: usize, seed: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut ids = (0u32..).map(|attempt| format!("{prefix}{}", digest(&format!("{seed}{attempt}"), digits)));
    ids.find(|id| !is_taken(id)).unwrap_or_default()
}
