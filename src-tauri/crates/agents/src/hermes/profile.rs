//! Hermes, as the registry knows it.

use crate::registry::{Profile, RootVariable};

pub(crate) static PROFILE: Profile = Profile {
    default_root: |environment| match environment.path("LOCALAPPDATA") {
        Some(local) if cfg!(windows) => local.join("hermes"),
        _ => environment.home.join(".hermes"),
    },
    root_variable: RootVariable::named("HERMES_HOME"),
    resume: &["hermes", "--resume", "{id}"],
    chat_variable: None,
    wire: crate::claude::hook::WIRE,
};
