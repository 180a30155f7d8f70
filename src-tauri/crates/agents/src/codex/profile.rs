//! Codex, as the registry knows it.

use crate::registry::{Profile, RootVariable};

pub(crate) static PROFILE: Profile = Profile {
    default_root: |environment| environment.home.join(".codex"),
    root_variable: RootVariable::named("CODEX_HOME"),
    resume: &["codex", "resume", "{id}"],
    chat_variable: Some("CODEX_SESSION_ID"),
    wire: super::hook::WIRE,
};
