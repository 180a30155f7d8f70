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
    /// `pass: x` or `pw = x`, which may also be a test's result or a variable.
    Abbreviated,
    /// `API_KEY_OPENAI`: the telling word is not the last, so it may be a setting about the secret.
    Qualified,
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
    let Some(label) = label_of(name, spoken).or_else(|| qualified(name)) else { return };
    let Some(link) = link(&mut cursor, name, before) else { return };
    let label = if matches!(name, "pass" | "pw") && link == Link::Assigned { Label::Abbreviated } else { label };
    match label {
        Label::Authorization => found.extend(credentials(cursor, link)),
        Label::Cookie if link != Link::Beside && link != Link::Told => cookies(cursor, found),
        Label::Cookie => {}
        _ => {
            let in_url = before.ends_with(['?', '&', '%', '#']) || before.ends_with("&amp;");
            let value = value(&mut cursor, in_url);
            let may_be_setting = (label, link) == (Label::Password, Link::Assigned);
            if is_secret(label, link, &value) || (may_be_setting && is_setting(name, before, &value, cursor)) {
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
    const SUFFIXES: &[&str] =
        &["base", "value", "prod", "production", "dev", "staging", "live", "test", "old", "new", "data"];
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
    const PASSWORDS: &[&str] =
        &["password", "passwd", "passphrase", "passcode", "secret", "secretkey", "storepass", "keypass", "requirepass"];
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
    let is_owned = || last_word(spoken).0.split_whitespace().rev().take(2).any(|word| word.eq_ignore_ascii_case("my"));
    Some(if ends_with(PASSWORDS) {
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
        && !is_owned()
    {
        Label::Doubtful
    } else if word.eq_ignore_ascii_case("key") && qualifier().eq_ignore_ascii_case("secret") {
        Label::Password
    } else {
        Label::Key
    })
}

/// The label of an environment variable that goes on after its telling word.
fn qualified(name: &str) -> Option<Label> {
    const ABOUT: &[&str] = &["id", "hash", "sha", "sha256", "file", "path", "dir", "name", "version", "address"];
    let is_telling =
        name.contains("API_KEY") || name.split('_').any(|word| matches!(word, "PASSWORD" | "SECRET" | "TOKEN"));
    (is_telling && !name.split('_').any(|word| is_one_of(word, ABOUT))).then_some(Label::Qualified)
}

/// Moves from the end of a name to the start of its value.
fn link(cursor: &mut Cursor<'_>, name: &str, before: &str) -> Option<Link> {
    const SIGNS: &[&str] =
        &["==", "::", ":=", "?=", "=>", "=", "%3D", ":", "：", "||", "??", "|", ">", ",", "(", "- ", "-> "];
    skip_to_value_field(cursor);
    let closed = !cursor.take(|next| "\"'`\\*]".contains(next)).is_empty();
    let spaced = cursor.blanks();
    let is_flag = name.starts_with("--") && !name.starts_with("--no-") && !closed;
    let is_shouted = !name.contains(|letter: char| letter.is_ascii_lowercase());
    let link = match cursor.eat(SIGNS) {
        Some("==" | "::") => return None,
        // Only a string counts in `env.API_KEY || "x"` and `setPassword("x")`, and a getter takes the secret's name.
        Some("||" | "??" | "(") if !cursor.ahead().trim_start_matches(' ').starts_with(['"', '\'']) => return None,
        Some("(") if name.starts_with("get") => return None,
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
        Some("," | "|" | "(" | "- " | "-> ") => Link::Beside,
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

/// Kubernetes, XML and many APIs give a name in one field, and its value in the next, which is called `value`.
fn skip_to_value_field(cursor: &mut Cursor<'_>) {
    let mut ahead = *cursor;
    ahead.take(|next| next.is_whitespace() || "\"'\\,".contains(next));
    if ahead.eat(&["value"]).is_some() && ahead.ahead().trim_start_matches(['"', '\'', '\\']).starts_with([':', '=']) {
        *cursor = ahead;
    }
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
        (Label::Password, Link::Literal) => {
            !looks::is_code(text) || !text.contains(['(', '[', '.']) || text.contains(['#', '$', '%', '^', '@'])
        }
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
        // Many providers' keys are 32 hex digits, and no commit id is.
        (Label::Key, Link::Beside) if text.len() == 32 && looks::is_digest(text) => looks::is_random(text, 32),
        (Label::Abbreviated, _) => {
            let is_chosen = text.len() >= 8 && text.starts_with(char::is_alphabetic) && looks_like_a_password(text);
            (is_chosen || looks::is_random(text, 20)) && !looks::is_digest(text) && !text.contains(['/', ':'])
        }
        (Label::Qualified, Link::Literal | Link::Assigned) => looks::is_random(text, 16) && !text.contains(['.', ':']),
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

/// A line of YAML, INI or a properties file that holds nothing but a password's name and one word. A line number
/// may stand before it and a comment after it.
fn is_setting(name: &str, before: &str, value: &Value<'_>, after: Cursor<'_>) -> bool {
    let text = value.text;
    let lead = before.rsplit('\n').next().unwrap_or_default().trim_start_matches(|next: char| !next.is_alphabetic());
    let is_property =
        lead.matches('.').count() >= 2 && lead.chars().all(|next| next.is_ascii_lowercase() || next == '.');
    let rest = Cursor::new(after.text, range_of(text, after.text).end).line_ahead().trim_start();
    let is_plain = text.chars().all(|next| next.is_ascii_lowercase() || next.is_ascii_digit() || next == '-');
    // With capitals, a word could be a type or a variable, so it takes a further sign.
    let is_of_variable = !name.contains(char::is_lowercase)
        && text.chars().all(char::is_alphanumeric)
        && !text.to_lowercase().contains("password");
    let ends_in_year = text.bytes().rev().take_while(u8::is_ascii_digit).count() >= 4;
    let is_exclaimed = text.starts_with(char::is_uppercase) && text.ends_with('!') && !text.contains('.');
    (lead.is_empty() || is_property)
        && (rest.is_empty() || rest.starts_with('#'))
        && text.len() >= 5
        && (is_plain || is_of_variable || ends_in_year || is_exclaimed)
        && !looks::is_stand_in(text)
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
