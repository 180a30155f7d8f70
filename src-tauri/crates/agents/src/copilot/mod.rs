//! GitHub Copilot CLI.

pub(crate) mod profile;
