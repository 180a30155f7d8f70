//! Everything that is particular to one agent: its folders, its transcripts, its hooks and its settings.
//!
//! Invariant: no other crate knows an agent's formats.

pub mod transcript;
