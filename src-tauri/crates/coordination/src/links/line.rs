//! A line of code as evidence: what is left of it once a formatter has had its way, and whether it tells anything.

use xxhash_rust::xxh3::xxh3_64;

/// Equal for lines that differ only in spacing, quotes, commas, semicolons and round brackets.
pub type Fingerprint = u64;

/// The most lines that a formatter is taken to have made of one, or joined into one.
pub const LONGEST_WRAP: usize = 10;

#[derive(Clone, Debug)]
pub struct Line {
    pub fingerprint: Fingerprint,
    pub(super) essence: Box<str>,
    /// Its round and square brackets, each with its place in the essence.
    pub brackets: Vec<(usize, char)>,
    /// Two people are unlikely to write this line independently.
    pub is_telling: bool,
}

impl Line {
    pub fn new(text: &str) -> Self {
        let (mut essence, mut brackets) = (String::with_capacity(text.len()), Vec::new());
        for character in text.chars() {
            if matches!(character, '(' | ')' | '[' | ']') {
                brackets.push((essence.len(), character));
            }
            if is_essential(character) {
                essence.push(character);
            }
        }
        let is_telling = essence.len() >= 8 && is_telling(text);
        Self { fingerprint: xxh3_64(essence.as_bytes()), is_telling, essence: essence.into(), brackets }
    }

    /// How many more brackets it opens than it closes.
    pub fn opens(&self) -> i32 {
        self.brackets.iter().map(|(_, bracket)| if matches!(bracket, '(' | '[') { 1 } else { -1 }).sum()
    }

    /// Nothing is left of it.
    pub fn is_blank(&self) -> bool {
        self.essence.is_empty()
    }

    pub fn has_words(&self) -> bool {
        self.essence.contains(char::is_alphanumeric)
    }
}

/// What no formatter changes.
pub(super) fn is_essential(character: char) -> bool {
    !character.is_whitespace() && !matches!(character, '"' | '\'' | '`' | ',' | ';' | '(' | ')' | '\u{feff}')
}

/// The fingerprints of the first two of `lines` as one line, of the first three, and so on, each with that count.
pub fn joined<'line>(lines: impl IntoIterator<Item = &'line Line>) -> impl Iterator<Item = (Fingerprint, usize)> {
    let mut essence = String::new();
    let grow = move |(count, line): (usize, &Line)| {
        essence.push_str(&line.essence);
        (count > 1 && !line.is_blank()).then(|| (xxh3_64(essence.as_bytes()), count))
    };
    (1..=LONGEST_WRAP).zip(lines).filter_map(grow)
}

fn is_telling(text: &str) -> bool {
    const IMPORTS: &[&str] = &["import ", "from ", "use ", "using ", "#include", "package ", "#[derive", "#!"];
    const COMMON: &[&str] = &[
        "async",
        "await",
        "break",
        "catch",
        "const",
        "continue",
        "def",
        "default",
        "else",
        "end",
        "err",
        "error",
        "except",
        "exception",
        "false",
        "finally",
        "for",
        "function",
        "init",
        "let",
        "main",
        "mut",
        "name",
        "new",
        "nil",
        "none",
        "not",
        "null",
        "override",
        "pass",
        "private",
        "pub",
        "public",
        "raise",
        "result",
        "return",
        "self",
        "some",
        "static",
        "super",
        "test",
        "this",
        "throw",
        "true",
        "try",
        "undefined",
        "value",
        "void",
    ];
    let words = || text.split(|next: char| !next.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_own = |word: &str| word.len() >= 3 && !COMMON.iter().any(|common| common.eq_ignore_ascii_case(word));
    !IMPORTS.iter().any(|start| text.trim_start().starts_with(start)) && words().any(is_own)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[test]
    fn formatting_leaves_the_fingerprint() {
        assert_eq!(Line::new("\tx=pay('a',b);\r").fingerprint, Line::new("    x = pay(\"a\", b)").fingerprint);
        let wrapped = ["x = pay(", "    \"a\",", "    b,", ")"].map(Line::new);
        assert!(joined(&wrapped).any(|join| join == (Line::new("x = pay('a', b)").fingerprint, 3)));
    }

    #[rstest]
    #[case("    }", false)]
    #[case("return None", false)]
    #[case("if err != nil {", false)]
    #[case("if __name__ == '__main__':", false)]
    #[case("import collections", false)]
    #[case("TAX_RATE = 0.21", true)]
    #[case("return subtotal + shipping", true)]
    fn boilerplate_tells_nothing(#[case] text: &str, #[case] is_telling: bool) {
        assert_eq!(Line::new(text).is_telling, is_telling);
    }
}
