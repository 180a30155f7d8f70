//! Gemini CLI, as the registry knows it.

use crate::registry::{Profile, RootVariable};

pub(crate) static PROFILE: Profile = Profile {
    default_root: |environment| environment.home.join(".gemini"),
    root_variable: Some(RootVariable { name: "GEMINI_CLI_HOME", inner: Some(".gemini") }),
    siblings: None,
    resume: &["gemini", "--resume", "{id}"],
    start: &["gemini", "--prompt-interactive"],
    chat_variable: None,
    format: &super::reader::FORMAT,
    wire: super::hook::WIRE,
    connector: super::install::CONNECTOR,
};
