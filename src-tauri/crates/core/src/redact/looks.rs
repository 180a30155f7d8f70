//! Judges a value by its looks: made of words, made at random, or code that stands for a secret without being one.

/// Splits the last word off a name in any style: `clientSecret`, `DB_PASS`, `x-api-key`. Digits are words too.
pub fn last_word(name: &str) -> (&str, &str) {
    let name = name.trim_end_matches(|last: char| !last.is_ascii_alphanumeric());
    let rest = match name.as_bytes().last() {
        Some(b'0'..=b'9') => name.trim_end_matches(|last: char| last.is_ascii_digit()),
        Some(b'A'..=b'Z') => name.trim_end_matches(|last: char| last.is_ascii_uppercase()),
        _ => {
            let rest = name.trim_end_matches(|last: char| last.is_ascii_lowercase());
            rest.strip_suffix(|last: char| last.is_ascii_uppercase()).unwrap_or(rest)
        }
    };
    name.split_at(rest.len())
}

pub fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|other| other.eq_ignore_ascii_case(word))
}

/// Whether people made it of words, like `getUserById` or `your-api-key-here`.
pub fn is_wordy(value: &str) -> bool {
    let (mut in_words, mut all, mut numbers) = (0, 0, 0);
    let mut rest = value;
    while let (before, word) = last_word(rest)
        && !word.is_empty()
    {
        all += word.len();
        in_words += if is_pronounceable(word) { word.len() } else { 0 };
        numbers += usize::from(word.starts_with(|first: char| first.is_ascii_digit()));
        rest = before;
    }
    numbers <= 1 && in_words * 10 >= all * 7
}

fn is_pronounceable(word: &str) -> bool {
    const SHORT_WORDS: &[&str] = &["a", "as", "at", "by", "db", "id", "if", "in", "is", "my", "of", "on", "or", "to"];
    let is_vowel = |letter: char| "aeiouy".contains(letter.to_ascii_lowercase());
    let flows = word.contains(is_vowel) && word.split(is_vowel).all(|consonants| consonants.len() < 5);
    ((3..=18).contains(&word.len()) && flows) || is_one_of(word, SHORT_WORDS)
}

pub fn is_key_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | '.' | '+' | '/' | '=' | '~' | '%' | ':' | '|')
}

/// Whether a machine drew it, and it has at least `length` characters.
pub fn is_random(value: &str, length: usize) -> bool {
    let is_snake_case = || {
        let is_plain = |part: &str| part.len() < 12 && !part.contains(|letter: char| letter.is_ascii_uppercase());
        value.contains(['_', '.', '/']) && value.split(['_', '.', '/']).all(is_plain)
    };
    value.len() >= length && value.chars().all(is_key_character) && !is_wordy(value) && !is_snake_case()
}

/// A commit id, a hash or a UUID. Only a label that leaves no doubt makes one a secret.
pub fn is_digest(value: &str) -> bool {
    let is_named = ["sha1", "sha256", "sha384", "sha512", "md5"]
        .iter()
        .any(|name| value.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name)));
    is_named || value.chars().all(|character| character.is_ascii_hexdigit() || character == '-')
}

/// A variable, a path, a blank to fill in or a keyword: something that says where the secret is, or that there is none.
pub fn is_stand_in(value: &str) -> bool {
    const KEYWORDS: &[&str] = &[
        "true",
        "false",
        "yes",
        "no",
        "none",
        "null",
        "nil",
        "undefined",
        "required",
        "optional",
        "string",
        "secretstr",
        "str",
        "text",
        "bytes",
        "bool",
        "boolean",
        "any",
        "password",
        "secret",
        "token",
        "user",
        "pass",
    ];
    let is_variable = value.strip_prefix(['$', '%']).is_some_and(|name| {
        let is_upper_case = !name.contains(|letter: char| letter.is_ascii_lowercase());
        let is_name = is_wordy(name) && !name.contains(['!', '#', '@']);
        name.starts_with(['{', '(']) || (value.starts_with('$') && is_upper_case) || name == "s" || is_name
    });
    let is_blank = [("{", "}"), ("<", ">"), ("[", "]")]
        .iter()
        .any(|(open, close)| value.starts_with(open) && (value.ends_with(close) || is_wordy(value)));
    let is_path = ["~/", "./", "../"].iter().any(|start| value.starts_with(start))
        || (value.starts_with('/') && !is_random(value, 20))
        || value.get(1..3) == Some(":\\");
    let is_elsewhere = value.contains("://") || ["env:", "env.", "#{"].iter().any(|start| value.starts_with(start));
    let is_filler = value.chars().all(|character| !character.is_alphanumeric() || matches!(character, 'x' | 'X'));
    is_variable || is_blank || is_path || is_elsewhere || (is_filler && value != "x") || is_one_of(value, KEYWORDS)
}

/// Whether an unquoted value is an expression: `os.environ["KEY"]`, `getpass()`, `self.token`, `Option<String>`.
pub fn is_code(value: &str) -> bool {
    let value = value.trim_start_matches(['&', '*', '!', '@', '(', '[']);
    let after =
        value.trim_start_matches(|next: char| next.is_ascii_alphanumeric() || matches!(next, '_' | '.' | ':' | '?'));
    let name = &value[..value.len() - after.len()];
    let has_digits = name.contains(|character: char| character.is_ascii_digit());
    let is_member = name.contains(['.', '_']) || name.contains("::");
    let is_applied = after.starts_with(['(', '[', '<', '{']) || after.starts_with("!(") || after.starts_with("->");
    let starts_as_name = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    let is_named = !is_random(name, 12) && (is_member || !has_digits);
    starts_as_name && is_named && (is_applied || (is_member && (after.is_empty() || after.starts_with([',', ')']))))
}
