//! The layout of the Tantivy index.

use std::str::Lines;

use tantivy::schema::{FAST, Field, INDEXED, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions};
use tantivy::store::Compressor;
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};
use tantivy::{IndexMeta, IndexSettings};

/// Goes up with any change to the fields, the terms or the passages. An index in another format is built again.
pub const FORMAT: u32 = 1;

pub const CHAT: &str = "chat";
pub const CHUNK: &str = "chunk";
pub const LENGTH: &str = "length";
pub const PASSAGES: &str = "passages";
pub const FIRST_AT: &str = "first_at";
pub const LAST_AT: &str = "last_at";
pub const COUNTED: &str = "counted";

pub struct Fields {
    pub schema: Schema,
    pub terms: Field,
    pub sequence: Field,
    pub chat: Field,
    /// Absent from a title's document.
    pub chunk: Field,
    /// The chat again, only in a title's document, so that a new title can replace it. For labels it is negated.
    pub title_of: Field,
    pub length: Field,
    pub passages: Field,
    pub first_at: Field,
    pub last_at: Field,
}

impl Fields {
    pub fn new() -> Self {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer(COUNTED)
            .set_index_option(IndexRecordOption::WithFreqs)
            .set_fieldnorms(false);
        let mut schema = Schema::builder();
        Self {
            terms: schema.add_text_field("terms", TextOptions::default().set_indexing_options(indexing)),
            sequence: schema.add_bytes_field("sequence", STORED),
            chat: schema.add_i64_field(CHAT, INDEXED | FAST),
            chunk: schema.add_i64_field(CHUNK, INDEXED | FAST),
            title_of: schema.add_i64_field("title_of", INDEXED),
            length: schema.add_u64_field(LENGTH, FAST),
            passages: schema.add_u64_field(PASSAGES, FAST),
            first_at: schema.add_i64_field(FIRST_AT, FAST),
            last_at: schema.add_i64_field(LAST_AT, FAST),
            schema: schema.build(),
        }
    }
}

/// Hashes do not compress, and small blocks let a search read one document without its neighbours.
pub fn settings() -> IndexSettings {
    IndexSettings {
        docstore_compression: Compressor::None,
        docstore_compress_dedicated_thread: false,
        docstore_blocksize: 2048,
        ..IndexSettings::default()
    }
}

/// What a commit says about itself.
pub fn payload(position: i64) -> String {
    format!("{FORMAT} {position}")
}

/// How far the index has followed the archive, if it was committed in this format.
pub fn position(commit: &IndexMeta) -> Option<i64> {
    commit.payload.as_ref()?.strip_prefix(&format!("{FORMAT} "))?.parse().ok()
}

/// Hands Tantivy the terms of [`crate::Document::counts`], each as often as it counts.
#[derive(Clone)]
pub struct Counted;

pub struct CountedStream<'a> {
    lines: Lines<'a>,
    token: Token,
    repeats: u32,
}

impl Tokenizer for Counted {
    type TokenStream<'a> = CountedStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> CountedStream<'a> {
        CountedStream { lines: text.lines(), token: Token { position: 0, ..Token::default() }, repeats: 0 }
    }
}

impl TokenStream for CountedStream<'_> {
    fn advance(&mut self) -> bool {
        if self.repeats == 0 {
            let Some((term, count)) = self.lines.next().and_then(|line| line.rsplit_once(' ')) else { return false };
            term.clone_into(&mut self.token.text);
            self.repeats = count.parse().unwrap_or(1);
        }
        self.repeats -= 1;
        true
    }

    fn token(&self) -> &Token {
        &self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.token
    }
}
