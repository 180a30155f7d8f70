//! Hermes.

pub(crate) mod hook;
pub(crate) mod install;
pub(crate) mod profile;
pub(crate) mod reader;
