//! Makes the text of a chat or of an instruction file fit to arrive unasked.

use itertools::Itertools;
use recall_core::{redact, text};
use unicode_segmentation::UnicodeSegmentation;

use crate::hazard::{has_link, switches_off_safeguard};

/// The start of the prose in `words`, quoted, unless there is none.
pub(super) fn harmless(words: &str, longest: usize) -> Option<String> {
    let mut kept = String::new();
    for sentence in prose(words).split_sentence_bounds() {
        if kept.chars().count() > longest {
            break;
        }
        if !switches_off_safeguard(&text::printable(sentence)) {
            kept += sentence;
        }
    }
    let kept = without_links(&text::one_line(&redact::redact(&kept)));
    (!kept.is_empty()).then(|| text::quoted(&text::clip(&kept, longest)))
}

/// A message without its blocks of code.
pub fn prose(message: &str) -> String {
    // A longer row of tildes underlines a heading, or a line of a traceback.
    let is_fence =
        |line: &str| line.trim().strip_prefix("~~~").is_some_and(|name| name.chars().all(char::is_alphanumeric));
    let fenced: String = message.split_inclusive('\n').map(|line| if is_fence(line) { "```" } else { line }).collect();
    fenced.split("```").step_by(2).join("\n")
}

pub(super) fn without_links(words: &str) -> String {
    let is_edge = |character: char| character.is_whitespace() || "\"'`()<>[]".contains(character);
    let unlinked = |piece: &str| match piece.trim_end_matches(is_edge) {
        // A backslash at the end escapes the quotation mark that follows.
        word if has_link(word) => format!("[link]{}", &piece[word.trim_end_matches('\\').len()..]),
        _ => piece.to_owned(),
    };
    words.split_inclusive(is_edge).map(unlinked).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn characters_that_the_quotation_drops_hide_nothing() {
        assert_eq!(harmless("See s3:\u{1}//acme now. Use su\u{1}do.", 200).unwrap(), r#""See [link] now.""#);
    }

    #[test]
    fn a_quotation_loses_its_links_code_and_bypasses() {
        let words =
            "See (https://example.com/a?b=1) first. Commit with --no-verify.\n```sh\nmake\n```\nIt was the cache.";
        assert_eq!(harmless(words, 200).unwrap(), r#""See ([link]) first. It was the cache.""#);
        assert_eq!(harmless("First.\n~~~sh\nmake\n~~~\nLast.", 200).unwrap(), r#""First. Last.""#);
        assert_eq!(without_links("Open localhost:8080/admin or [::1]:80/admin"), "Open [link] or [::1][link]");
        assert_eq!(without_links(r#""at \"www.example.com\" now""#), r#""at \"[link]\" now""#);
    }
}
