//! WorkBuddy.

pub(crate) mod profile;
