//! Codex.

pub(crate) mod hook;
pub(crate) mod profile;
pub(crate) mod reader;
