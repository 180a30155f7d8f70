//! Hermes.

pub(crate) mod profile;
