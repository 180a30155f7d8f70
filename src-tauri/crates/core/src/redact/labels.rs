//! Secrets that are known by the name in front of them: in code, JSON, YAML, Markdown, headers, flags and prose.
//!
//! The surer the name and the syntax, the less the value has to look like a secret.

use std::ops::Range;

use super::cursor::{Cursor, REACH, range_of};
use super::looks::{self, is_one_of, last_word};
use super::{Found, MASK};

#[derive(Clone, Copy, PartialEq)]
enum Label {
    /// People choose these, so they can look like anything.
    Password,
    /// `api_key`, `token`, `NAME_KEY`
    Key,
    /// A bare `key` or `pass`, which usually means something else.
    Doubtful,
    Authorization,
    Cookie,
}

/// How a value follows its name.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// `DB_PASS=x`, `--password x`, `?token=x`: whatever follows is the value itself.
    Literal,
    /// `password = x`, `token: x`: what follows may be code.
    Assigned,
    /// `the password is x`
    Told,
    /// `token x`, `("token", x)`
    Beside,
}

struct Value<'text> {
    text: &'text str,
    quoted: bool,
}

/// Looks at the name that the cursor stands in, and at what follows it.
pub fn around(mut cursor: Cursor<'_>, found: &mut Found) {
    let is_name = |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '-');
    let behind = cursor.behind();
    let before = behind.trim_end_matches(is_name);
    let start = cursor.at - (behind.len() - before.len());
    cursor.take(is_name);
    let name = &cursor.text[start..cursor.at];
    // In prose a name is several words, as in "API key".
    let spoken = if before.ends_with(' ') { &cursor.text[start - before.len()..cursor.at] } else { name };
    let Some(label) = label_of(name, spoken) else { return };
    let Some(link) = link(&mut cursor, name, before) else { return };
    match label {
        Label::Authorization => found.extend(credentials(cursor, link)),
        Label::Cookie if link != Link::Beside && link != Link::Told => cookies(cursor, found),
        Label::Cookie => {}
        _ => {
            let in_url = before.ends_with(['?', '&', '%', '#']) || before.ends_with("&amp;");
            let value = value(&mut cursor, in_url);
            if is_secret(label, link, &value) || is_setting(label, link, before, &value, cursor) {
                found.push(whole(&value, cursor.text));
            }
        }
    }
}

/// The secrets in the string value of a JSON field.
pub fn in_field(name: &str, text: &str) -> Found {
    let mut found = Found::new();
    match label_of(name, name) {
        Some(Label::Authorization) => found.extend(credentials(Cursor::new(text, 0), Link::Assigned)),
        Some(Label::Cookie) => cookies(Cursor::new(text, 0), &mut found),
        Some(label) if !text.contains('\n') && is_secret(label, Link::Assigned, &Value { text, quoted: true }) => {
            found.push(0..text.len());
        }
        _ => {}
    }
    found
}

fn label_of(name: &str, spoken: &str) -> Option<Label> {
    const SUFFIXES: &[&str] = &["base", "value", "prod", "production", "dev", "staging", "live", "test", "old", "new"];
    const PUBLIC_KEYS: &[&str] = &[
        "public",
        "pub",
        "publishable",
        "cache",
        "primary",
        "foreign",
        "sort",
        "partition",
        "row",
        "object",
        "idempotency",
        "unique",
        "lookup",
        "dedup",
        "host",
        "page",
        "next",
        "continuation",
        "cancellation",
    ];
    const OTHER_PASSES: &[&str] =
        &["", "to", "first", "second", "last", "next", "render", "by", "all", "should", "must"];
    let (mut rest, mut word) = last_word(name);
    while !rest.is_empty() && (is_one_of(word, SUFFIXES) || word.starts_with(|first: char| first.is_ascii_digit())) {
        (rest, word) = last_word(rest);
    }
    let ends_with = |endings: &[&str]| {
        endings
            .iter()
            .any(|ending| word.len() >= ending.len() && word[word.len() - ending.len()..].eq_ignore_ascii_case(ending))
    };
    let qualifier = || last_word(rest).1;
    let spoken_qualifier = || last_word(last_word(spoken).0).1;
    Some(if ends_with(&["password", "passwd", "passphrase", "passcode", "secret", "secretkey"]) {
        Label::Password
    } else if is_one_of(word, &["pass", "pwd", "pw"]) {
        if is_one_of(qualifier(), OTHER_PASSES) && !word.eq_ignore_ascii_case("pwd") {
            Label::Doubtful
        } else {
            Label::Password
        }
    } else if is_one_of(word, &["authorization", "bearer"]) {
        Label::Authorization
    } else if is_one_of(word, &["cookie", "cookies"]) {
        Label::Cookie
    } else if !ends_with(&["token", "apikey", "authkey", "accesskey", "privatekey", "credential", "credentials"])
        && !is_one_of(word, &["key", "auth", "pat"])
        || is_one_of(spoken_qualifier(), PUBLIC_KEYS)
    {
        return None;
    } else if name.eq_ignore_ascii_case("key")
        && !is_one_of(spoken_qualifier(), &["api", "access", "secret", "license"])
    {
        Label::Doubtful
    } else if word.eq_ignore_ascii_case("key") && qualifier().eq_ignore_ascii_case("secret") {
        Label::Password
    } else {
        Label::Key
    })
}

/// Moves from the end of a name to the start of its value.
fn link(cursor: &mut Cursor<'_>, name: &str, before: &str) -> Option<Link> {
    let closed = !cursor.take(|next| "\"'`\\*]".contains(next)).is_empty();
    let spaced = cursor.blanks();
    let is_flag = name.starts_with("--") && !name.starts_with("--no-") && !closed;
    let is_shouted = !name.contains(|letter: char| letter.is_ascii_lowercase());
    let link = match cursor.eat(&["==", "::", ":=", "=>", "=", "%3D", ":", "：", "|", ">", ","]) {
        Some("==" | "::") => return None,
        Some("=" | "%3D") if !spaced && !closed => {
            // `DB_PASS= command` sets nothing.
            if cursor.ahead().starts_with(char::is_whitespace) && is_shouted {
                return None;
            }
            let is_literal = is_flag || is_shouted || before.ends_with(['?', '&', ';', '%']);
            if is_literal { Link::Literal } else { Link::Assigned }
        }
        Some(">") if !before.ends_with('<') => return None,
        Some(">") => return Some(Link::Literal),
        Some("," | "|") => Link::Beside,
        Some(":") => {
            skip_type(cursor);
            Link::Assigned
        }
        Some(_) => Link::Assigned,
        None if !spaced => return None,
        None if is_flag => return (!cursor.ahead().starts_with('-')).then_some(Link::Literal),
        None if skip_telling(cursor) || (is_shouted && cursor.ahead().starts_with('\'')) => Link::Told,
        None => Link::Beside,
    };
    cursor.eat(&["** ", "__ ", "* "]);
    cursor.blanks();
    if link == Link::Assigned {
        skip_to_value_below(cursor);
    }
    Some(link)
}

/// Steps over the `&str =` of `API_KEY: &str = "…"`.
fn skip_type(cursor: &mut Cursor<'_>) {
    let mut ahead = *cursor;
    ahead.blanks();
    let name = ahead.take(|next| next.is_ascii_alphabetic() || "&[]<>".contains(next));
    if !name.is_empty() && ahead.eat(&[" = "]).is_some() {
        *cursor = ahead;
    }
}

/// Steps over the `is` or the `for the staging server is` of a sentence.
fn skip_telling(cursor: &mut Cursor<'_>) -> bool {
    const VERBS: &[&str] = &["is: ", "is now ", "is set to ", "is ", "was ", "to "];
    let mut ahead = *cursor;
    let words_allowed = if ahead.eat(&["for ", "of ", "on "]).is_some() { 5 } else { 1 };
    for _ in 0..words_allowed {
        if ahead.eat(VERBS).is_some() {
            *cursor = ahead;
            return true;
        }
        ahead.take(|next| !next.is_whitespace() && next != ':');
        if words_allowed > 1 && ahead.eat(&[": "]).is_some() {
            *cursor = ahead;
            return true;
        }
        ahead.blanks();
    }
    false
}

/// A name can end its line and have a key alone on the next one, perhaps in a code fence.
fn skip_to_value_below(cursor: &mut Cursor<'_>) {
    let mut below = *cursor;
    if below.eat(&["\n", "\r\n"]).is_some() {
        below.take(|next| next.is_whitespace() || next == '`');
        let line = below.line_ahead().trim_end().trim_matches(['"', '\'', ',', '`']);
        if looks::is_random(line, 16) && !line.trim_end_matches('=').contains([':', '=']) {
            *cursor = below;
        }
    }
}

fn value<'text>(cursor: &mut Cursor<'text>, in_url: bool) -> Value<'text> {
    if ["b\"", "b'", "r\"", "r'"].iter().any(|prefix| cursor.ahead().starts_with(prefix)) {
        cursor.at += 1;
    }
    if let Some(quote) = cursor.eat(&["\\\"", "\"", "'", "`", "“", "**"]) {
        let line = cursor.line_ahead();
        if let Some((text, _)) = line.split_once(if quote == "“" { "”" } else { quote }) {
            cursor.at += text.len();
            return Value { text, quoted: true };
        }
    }
    let mut text = cursor
        .take(|next| !next.is_whitespace() && !"\"'`\\".contains(next) && (next.is_ascii() || next.is_alphabetic()));
    let url_endings: &[&str] = if in_url { &["&", "#", "%26"] } else { &[] };
    for ending in ["</", "&&"].iter().chain(url_endings) {
        text = text.split(ending).next().unwrap_or(text);
    }
    // In a connection string, a form or a call, the next `name=` ends this value.
    let starts_setting =
        |rest: &str| rest.split_once('=').is_some_and(|(name, _)| name.len() > 1 && looks::is_wordy(name));
    if let Some((end, _)) = text.match_indices([';', '&', ',']).find(|(at, _)| starts_setting(&text[at + 1..])) {
        text = &text[..end];
    }
    let text = if text.starts_with(MASK) {
        &text[..MASK.len()]
    } else {
        text.trim_end_matches(['.', ',', ';', ':', ')', '}', '*'])
    };
    Value { text, quoted: false }
}

fn is_secret(label: Label, link: Link, value: &Value<'_>) -> bool {
    let text = value.text;
    if looks::is_stand_in(text) || (!value.quoted && link != Link::Literal && looks::is_code(text)) {
        return false;
    }
    match (label, link) {
        (Label::Password, Link::Literal) => !looks::is_code(text) || !text.contains(['(', '[', '.']),
        (Label::Password, Link::Assigned) if value.quoted => is_chosen(text),
        (Label::Password, Link::Told) if value.quoted => is_chosen(text),
        (Label::Password, Link::Beside) => {
            looks_like_a_password(text) && !looks::is_digest(text) && !text.contains("pass")
        }
        (Label::Password, _) => looks_like_a_password(text),
        (Label::Key, Link::Literal) => {
            looks::is_random(text, 8) || (looks_like_a_password(text) && !looks::is_code(text))
        }
        (Label::Key, Link::Assigned) => looks::is_random(text, if value.quoted { 8 } else { 12 }),
        (Label::Key, Link::Told) => looks::is_random(text, 16),
        (Label::Doubtful, Link::Literal) => looks::is_random(text, 12) && !looks::is_digest(text),
        _ => looks::is_random(text, 20) && !looks::is_digest(text) && !text.contains(['/', ':']),
    }
}

/// A quoted password can be any text but a sentence or the name of a field.
fn is_chosen(text: &str) -> bool {
    let lower = text.to_lowercase();
    let is_field =
        looks::is_wordy(text) && (lower.contains("password") || text.contains('_') && text == text.to_uppercase());
    let is_sentence = text.contains(' ') && (text.starts_with([' ', ',', ')']) || text.ends_with([' ', '.', ':']));
    text.len() >= 3 && !is_sentence && (!is_field || text.contains(|digit: char| digit.is_ascii_digit()))
}

fn looks_like_a_password(text: &str) -> bool {
    let has_letters = text.contains(char::is_alphabetic);
    let is_spiced = text.contains(|character: char| character.is_ascii_digit() || "@#$%^&".contains(character));
    text.len() >= 6 && has_letters && !text.contains([' ', '(', '[']) && (is_spiced || looks::is_random(text, 10))
}

/// A line of YAML, INI or a `.env` file that holds nothing but a password's name and one word.
fn is_setting(label: Label, link: Link, before: &str, value: &Value<'_>, after: Cursor<'_>) -> bool {
    let lead = before.rsplit('\n').next().unwrap_or_default();
    let ends_line =
        after.text[range_of(value.text, after.text).end..].chars().next().is_none_or(|next| "\r\n".contains(next));
    let is_word = value.text.len() >= 5
        && value.text.chars().all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '-');
    (label, link) == (Label::Password, Link::Assigned)
        && lead.chars().all(|character| " \t-+".contains(character))
        && ends_line
        && is_word
        && !looks::is_stand_in(value.text)
}

/// A value that ran to the end of the cursor's reach goes on from there.
fn whole(value: &Value<'_>, text: &str) -> Range<usize> {
    let range = range_of(value.text, text);
    if range.len() + 8 < REACH {
        return range;
    }
    range.start..text.len() - text[range.end..].trim_start_matches(looks::is_key_character).len()
}

/// The value of an `Authorization` header, after its scheme.
fn credentials(mut cursor: Cursor<'_>, link: Link) -> Option<Range<usize>> {
    cursor.eat(&["\\\"", "\"", "'", "`"]);
    let scheme =
        cursor.eat(&["Bearer ", "Basic ", "Token ", "Bot ", "ApiKey ", "Api-Key ", "Negotiate ", "OAuth ", "SSWS "]);
    cursor.blanks();
    let value = Value { text: cursor.take(looks::is_key_character).trim_end_matches(['.', ':']), quoted: false };
    let shortest = if scheme.is_some() || link != Link::Beside { 8 } else { 16 };
    (looks::is_random(value.text, shortest) && !looks::is_stand_in(value.text)).then(|| whole(&value, cursor.text))
}

/// The values in a list of `name=value; name=value` that are no mere settings.
pub fn cookies(mut cursor: Cursor<'_>, found: &mut Found) {
    cursor.eat(&["\\\"", "\"", "'", "`"]);
    loop {
        let name = cursor.take(|next| next.is_ascii_alphanumeric() || "_-.".contains(next));
        let is_pair = cursor.eat(&["="]).is_some();
        let text = if is_pair { cursor.take(looks::is_key_character) } else { name };
        let value = Value { text, quoted: false };
        if looks::is_random(text, if is_pair { 8 } else { 20 }) && !is_one_of(name, &["path", "domain", "max-age"]) {
            found.push(whole(&value, cursor.text));
            cursor.at = whole(&value, cursor.text).end;
        }
        cursor.eat(&[MASK]);
        if cursor.eat(&["; ", ";"]).is_none() || name.eq_ignore_ascii_case("cookie") {
            return;
        }
    }
}
