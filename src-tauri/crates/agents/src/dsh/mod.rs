//! DeepSeek Harness.

pub(crate) mod profile;
