//! Finds the words that can announce a secret, and hands each place to its rule.

use std::sync::LazyLock;

use super::cursor::Cursor;
use super::finder::Finder;
use super::{Found, commands, labels, private_keys, shapes, urls};

/// Looks around the cursor, which stands at the start of the rule's word.
type Rule = fn(Cursor<'_>, &mut Found);

const SIGNS: &[(&[&str], Rule)] = &[
    (&["key", "Key", "KEY", "token", "Token", "TOKEN", "secret", "Secret", "SECRET"], labels::around),
    (
        &["pass", "Pass", "PASS", "pwd", "Pwd", "PWD", "_PW", "_pw", "_PAT", "creden", "Creden", "CREDEN"],
        labels::around,
    ),
    (&["auth", "Auth", "AUTH", "bearer", "Bearer", "cookie", "Cookie", "COOKIE"], labels::around),
    (&["://", ":\\/\\/"], urls::plain),
    (&["%3A%2F", "%3a%2f"], urls::encoded),
    (&["@tcp("], urls::without_scheme),
    (&["-----BEGIN"], private_keys::after_begin),
    (&["-----END"], private_keys::before_end),
    (
        &[" -u", " -p", " -a ", " -b ", " -P ", " -w ", "--user", "-user ", "IDENTIFIED BY", "identified by"],
        commands::option,
    ),
];

static FINDER: LazyLock<Finder<Rule>> = LazyLock::new(|| Finder::new(SIGNS));

pub fn secrets(text: &str) -> Found {
    let mut found = Found::new();
    let mut from = 0;
    while let Some((start, sign, rule)) = FINDER.next(text, from) {
        if found.last().is_none_or(|secret| !secret.contains(&start)) {
            rule(Cursor::new(text, start), &mut found);
        }
        from = start + sign.len();
    }
    shapes::find(text, &mut found);
    found
}

pub fn has_sign(text: &str) -> bool {
    FINDER.next(text, 0).is_some()
}
