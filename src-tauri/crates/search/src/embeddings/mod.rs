//! Search by meaning: which texts get a vector, who makes it, and how vectors are kept and compared.

mod builtin;
mod hub;
mod server;
mod vectors;

use recall_core::Result;
use recall_core::event::Event;

pub use self::builtin::Builtin;
pub use self::server::{Dialect, Server};
pub use self::vectors::{Nearest, Probe, pack};
use crate::{Passage, PassageKind};

/// About 128 tokens, past which small models blur.
const PIECE_BYTES: usize = 560;
/// Past this, a message is a pasted log or file.
const MOST_PIECES: usize = 4;
/// A shorter text, such as "go on", is near everything and about nothing.
const SHORTEST_PIECE: usize = 12;

pub trait Embedder {
    /// One vector for each text, in order.
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>>;
}

/// Part of a prompt or a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece<'a> {
    pub seq: u32,
    pub kind: PassageKind,
    pub text: &'a str,
}

/// Paths, commands and errors are better found by their words, so only what was said is embedded.
pub fn pieces(event: &Event, seq: u32) -> impl Iterator<Item = Piece<'_>> {
    let said =
        Passage::all_of(event).filter(|passage| matches!(passage.kind, PassageKind::Prompt | PassageKind::Reply));
    said.flat_map(move |Passage { kind, text }| split(text).map(move |text| Piece { seq, kind, text }))
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text.trim();
    let pieces = std::iter::from_fn(move || {
        let most = rest.floor_char_boundary(PIECE_BYTES);
        let gap = rest[..most].rfind(char::is_whitespace).filter(|&gap| most < rest.len() && gap > most / 2);
        let piece;
        (piece, rest) = rest.split_at(gap.unwrap_or(most));
        Some(piece.trim())
    });
    pieces.take(MOST_PIECES).filter(|piece| piece.len() >= SHORTEST_PIECE)
}

/// Where the built-in provider may get a model that its folder lacks.
#[derive(Clone, Copy)]
pub struct Download<'a> {
    /// The hub's address.
    pub hub: &'a str,
    pub name: &'a str,
    /// Told before the first byte is fetched.
    pub on_start: &'a dyn Fn(),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_split_between_words_into_a_few_pieces() {
        assert_eq!(split(" go on ").count(), 0);
        for text in ["naïve ".repeat(150), "数".repeat(300)] {
            let pieces: Vec<_> = split(&text).collect();
            assert_eq!((pieces.len(), pieces.concat().replace(' ', "")), (2, text.replace(' ', "")));
        }
        assert_eq!(split(&"word ".repeat(10_000)).count(), MOST_PIECES);
    }
}
