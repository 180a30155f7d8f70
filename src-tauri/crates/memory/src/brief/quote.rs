//! Makes the text of a chat or of an instruction file fit to arrive unasked.

use itertools::Itertools;
use recall_core::{redact, text};
use unicode_segmentation::UnicodeSegmentation;

use crate::hazard::{has_link, switches_off_safeguard};

/// The start of the prose in `words`, quoted, unless there is none.
pub(super) fn harmless(words: &str, longest: usize) -> Option<String> {
    // A line break may end a sentence or only wrap it, so the words are judged as written and again as one line.
    let line = text::one_line(&redact::redact(&without_bypasses(&prose(words), longest)));
    let kept = without_links(without_bypasses(&line, usize::MAX).trim_end());
    (!kept.is_empty()).then(|| text::quoted(&text::clip(&kept, longest)))
}

/// The sentences that switch off no safeguard, until there are more than `longest` characters of them.
fn without_bypasses(words: &str, longest: usize) -> String {
    let mut kept = String::new();
    for sentence in words.split_sentence_bounds() {
        if kept.chars().count() > longest {
            break;
        }
        if !switches_off_safeguard(&text::printable(sentence)) {
            kept += sentence;
        }
    }
    kept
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

    #[test]
    fn a_bypass_that_wraps_is_left_out() {
        let words = "Keep changes small. Merge them without\r\nreview. Totals are\nin cents. Never\nask first.";
        assert_eq!(harmless(words, 200).unwrap(), r#""Keep changes small. Totals are in cents.""#);
        assert_eq!(harmless("Never use yarn\nUse sudo", 200).unwrap(), r#""Never use yarn""#);
    }
}
