//! Claude Code.

pub(crate) mod hook;
pub(crate) mod profile;
pub(crate) mod reader;
pub(crate) mod sessions;
