//! What the index keeps of one chunk: how often each term occurs, and the order of the terms as hashes.

use std::fmt::Write;

use recall_core::event::Event;

use crate::passage::{Passage, PassageKind};
use crate::terms::{Term, Vocabulary};

/// A preparer starts afresh past this many terms, which keeps it under about 15 MB.
const LARGEST_VOCABULARY: usize = 110_000;

/// One chunk, ready for [`crate::Writer::add`].
#[derive(Debug, Default)]
pub struct Document {
    /// A line `term count` for each distinct term.
    pub(crate) counts: String,
    /// For each passage its event's seq, its kind, its length and its term hashes, each a little-endian `u32`.
    pub(crate) sequence: Vec<u8>,
    /// The weighted number of terms.
    pub(crate) length: u64,
    pub(crate) passages: u64,
    /// The Unix seconds of the first and the last event.
    pub(crate) period: Option<(i64, i64)>,
}

/// One passage of [`Document::sequence`].
pub(crate) struct StoredPassage<'a> {
    pub seq: u32,
    pub kind: PassageKind,
    pub hashes: &'a [[u8; 4]],
}

pub(crate) fn stored_passages(sequence: &[u8]) -> impl Iterator<Item = StoredPassage<'_>> {
    let mut rest = sequence.as_chunks::<4>().0;
    std::iter::from_fn(move || {
        let (header, body) = rest.split_first_chunk()?;
        let [seq, kind, length] = header.map(u32::from_le_bytes);
        let hashes;
        (hashes, rest) = body.split_at_checked(length as usize)?;
        Some(StoredPassage { seq, kind: *PassageKind::ALL.get(kind as usize)?, hashes })
    })
}

/// Makes documents. It gets faster with use, so a thread keeps one.
#[derive(Default)]
pub struct Preparer {
    vocabulary: Vocabulary,
    /// By term number. All are zero between documents.
    weights: Vec<f32>,
    terms: Vec<Term>,
}

impl Preparer {
    /// `first_seq` is the position of the first of `events` in its chat.
    pub fn prepare(&mut self, first_seq: u32, events: &[Event]) -> Document {
        let numbered = events.iter().zip(first_seq..);
        let passages = numbered.flat_map(|(event, seq)| Passage::all_of(event).map(move |passage| (seq, passage)));
        let times = || events.iter().filter_map(|event| Some(event.at?.as_second()));
        Document { period: times().min().zip(times().max()), ..self.prepare_passages(passages) }
    }

    pub(crate) fn prepare_title(&mut self, title: &str) -> Document {
        self.prepare_passages([(0, Passage { kind: PassageKind::Title, text: title })].into_iter())
    }

    pub(crate) fn prepare_labels(&mut self, title: &str, card: &str) -> Document {
        let texts = [(PassageKind::Title, title), (PassageKind::Reply, card)];
        self.prepare_passages(texts.into_iter().map(|(kind, text)| (0, Passage { kind, text })))
    }

    fn prepare_passages<'a>(&mut self, passages: impl Iterator<Item = (u32, Passage<'a>)>) -> Document {
        if self.vocabulary.size() > LARGEST_VOCABULARY {
            *self = Self::default();
        }
        let mut document = Document::default();
        let mut distinct = Vec::new();
        for (seq, passage) in passages {
            self.terms.clear();
            self.vocabulary.read(passage.text, &mut self.terms);
            if self.terms.is_empty() {
                continue;
            }
            self.weights.resize(self.vocabulary.size(), 0.0);
            for term in &self.terms {
                let weight = &mut self.weights[term.number as usize];
                if *weight == 0.0 {
                    distinct.push(term.number);
                }
                *weight += passage.kind.weight();
            }
            let header = [seq, passage.kind as u32, self.terms.len() as u32];
            for number in header.into_iter().chain(self.terms.iter().map(|term| term.hash)) {
                document.sequence.extend_from_slice(&number.to_le_bytes());
            }
            document.passages += 1;
        }
        for number in distinct {
            let count = std::mem::take(&mut self.weights[number as usize]).ceil() as u64;
            document.length += count;
            document.counts.push_str(self.vocabulary.text(number));
            // Writing to a string cannot fail.
            let _ = writeln!(document.counts, " {count}");
        }
        document
    }
}
