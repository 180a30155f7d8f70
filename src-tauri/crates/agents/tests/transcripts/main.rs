//! The readers, from files on disk to events.

mod archive;
mod recordings;
