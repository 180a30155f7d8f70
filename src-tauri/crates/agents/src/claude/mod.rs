//! Claude Code.

pub(crate) mod hook;
pub(crate) mod profile;
pub(crate) mod sessions;
