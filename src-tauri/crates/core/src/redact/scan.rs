//! Finds the words that can announce a secret, and hands each place to its rule.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::cursor::Cursor;
use super::{Found, commands, labels, private_keys, shapes, urls};

/// Looks around the cursor, which stands at the start of the rule's word.
type Rule = fn(Cursor<'_>, &mut Found);

/// Each spelling is listed, because the search is several times slower when it ignores case.
const SIGNS: &[(&[&str], Rule)] = &[
    (&["key", "Key", "KEY", "token", "Token", "TOKEN", "secret", "Secret", "SECRET"], labels::around),
    (
        &["pass", "Pass", "PASS", "pwd", "Pwd", "PWD", "_PW", "_pw", "_PAT", "creden", "Creden", "CREDEN"],
        labels::around,
    ),
    (&["auth", "Auth", "AUTH", "bearer", "Bearer", "cookie", "Cookie", "COOKIE"], labels::around),
    (&["://", ":\\/\\/"], urls::plain),
    (&["%3A%2F", "%3a%2f"], urls::encoded),
    (&["-----BEGIN"], private_keys::after_begin),
    (&["-----END"], private_keys::before_end),
    (
        &[" -u", " -p", " -a ", " -b ", " -P ", " -w ", "--user", "-user ", "IDENTIFIED BY", "identified by"],
        commands::option,
    ),
];

static SEARCH: LazyLock<(AhoCorasick, Vec<Rule>)> = LazyLock::new(|| {
    let (words, rules): (Vec<&str>, Vec<Rule>) =
        SIGNS.iter().flat_map(|(words, rule)| words.iter().map(|word| (*word, *rule))).unzip();
    (searcher(words), rules)
});

pub fn secrets(text: &str) -> Found {
    let mut found = Found::new();
    // Nothing shorter than `pwd=x` holds a sign and a secret.
    if text.len() < 5 {
        return found;
    }
    let (search, rules) = &*SEARCH;
    for sign in search.find_iter(text) {
        if found.last().is_none_or(|secret| !secret.contains(&sign.start())) {
            rules[sign.pattern().as_usize()](Cursor::new(text, sign.start()), &mut found);
        }
    }
    shapes::find(text, &mut found);
    found
}

/// The kind of searcher that is quickest to build, since a hook builds it for one short text.
pub fn searcher<'word>(words: impl IntoIterator<Item = &'word str>) -> AhoCorasick {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .build(words)
        .expect("a few short words always fit")
}
