//! Hermes, as the registry knows it.

use crate::registry::{Profile, RootVariable};
use crate::roots::Siblings;

pub(crate) static PROFILE: Profile = Profile {
    default_root: |environment| match environment.path("LOCALAPPDATA") {
        Some(local) if cfg!(windows) => local.join("hermes"),
        _ => environment.home.join(".hermes"),
    },
    root_variable: RootVariable::named("HERMES_HOME"),
    siblings: Some(Siblings::Within("profiles")),
    resume: &["hermes", "--resume", "{id}"],
    start: &[],
    chat_variable: None,
    format: &super::reader::FORMAT,
    wire: super::hook::WIRE,
    connector: super::install::CONNECTOR,
};
