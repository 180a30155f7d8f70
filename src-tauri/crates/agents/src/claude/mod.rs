//! Claude Code.

pub(crate) mod hook;
pub(crate) mod install;
pub(crate) mod naming;
pub(crate) mod profile;
pub(crate) mod reader;
pub mod retention;
pub(crate) mod sessions;
pub mod status_line;
