//! The little that matters here of an instruction file's Markdown: front matter, imports and Recall's own block.

use std::ops::Range;

pub const BEGIN: &str = "<!-- recall:rules begin -->";
pub const END: &str = "<!-- recall:rules end -->";

/// The front matter and the rest.
fn split(text: &str) -> (&str, &str) {
    let mut lines = text.split_inclusive('\n');
    let Some(opening) = lines.next().filter(|line| line.trim_end() == "---") else { return ("", text) };
    let mut length = opening.len();
    for line in lines {
        length += line.len();
        if line.trim_end() == "---" {
            return text.split_at(length);
        }
    }
    ("", text)
}

/// The value of a key in the front matter. Cursor writes globs unquoted, so the front matter is often not valid YAML.
pub fn setting<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let value = split(text).0.lines().find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix(':'))?;
    Some(value.split(" #").next().unwrap_or(value).trim().trim_matches(['"', '\'']))
}

/// The items under a key in the front matter: `a, b`, `[a, b]` or a line for each. A comma in braces parts nothing.
pub fn list(text: &str, key: &str) -> Vec<String> {
    let value = |line: &str| Some(line.strip_prefix(key)?.trim_start().strip_prefix(':')?.trim().to_owned());
    let mut lines = split(text).0.lines();
    let Some(first) = lines.find_map(value) else { return Vec::new() };
    let first = first.split(" #").next().unwrap_or_default().trim_end();
    let first = first.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(first);
    let mut depth = 0;
    let inline = first.split(|character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        character == ',' && depth == 0
    });
    let below = lines.map_while(|line| line.trim_start().strip_prefix("- ")?.split(" #").next());
    let items = inline.chain(below).map(|item| item.trim().trim_matches(['"', '\'']));
    items.filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

/// Each line after the front matter, and whether it belongs to a fenced block of code.
fn lines(text: &str) -> impl Iterator<Item = (&str, bool)> {
    split(text).1.lines().scan(false, |in_code, line| {
        let is_fence = line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
        *in_code ^= is_fence;
        Some((line.trim_end(), *in_code || is_fence))
    })
}

/// The paths that follow an `@`, outside code.
pub fn imports(text: &str) -> impl Iterator<Item = &str> {
    let prose = lines(text).filter(|(_, is_code)| !is_code).flat_map(|(line, _)| line.split('`').step_by(2));
    let words = prose.flat_map(str::split_whitespace).filter_map(|word| word.strip_prefix('@'));
    words.map(|path| path.trim_end_matches(['.', ',', ';', ':', ')'])).filter(|path| !path.is_empty())
}

/// The lines to copy: all but those that are only an import.
pub fn body(text: &str) -> impl Iterator<Item = (&str, bool)> {
    lines(text).filter(|(line, is_code)| *is_code || !line.starts_with('@') || line.contains(' '))
}

/// The lines that say something, trimmed.
pub fn rules(text: &str) -> impl Iterator<Item = &str> {
    let lines = body(text).map(|(line, is_code)| (line.trim(), is_code));
    lines
        .filter(|(line, is_code)| {
            !line.is_empty() && (*is_code || !(line.starts_with('#') || line.starts_with("<!--")))
        })
        .map(|(line, _)| line)
}

/// Where Recall's block is, markers included.
pub fn block(text: &str) -> Option<Range<usize>> {
    let start = text.find(BEGIN)?;
    Some(start..start + text[start..].find(END)? + END.len())
}

pub fn without_block(text: &str) -> String {
    block(text).map_or_else(|| text.to_owned(), |block| [&text[..block.start], &text[block.end..]].concat())
}
