//! Full-text search of chats.
//!
//! The index holds one document for each archive chunk, so a chat that grows only gains documents. Chats and chunks
//! are known here by the numbers that the caller gives them.
//!
//! Invariant: the index is a function of the archive, so one that cannot be trusted is wiped and never repaired.

mod directory;
mod document;
mod passage;
mod schema;
mod terms;
mod words;
mod writer;

pub use document::{Document, Preparer};
pub use passage::{Passage, PassageKind};
pub use writer::Writer;
