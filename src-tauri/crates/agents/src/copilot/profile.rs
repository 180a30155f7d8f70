//! Copilot CLI, as the registry knows it.

use crate::registry::{Profile, RootVariable};

pub(crate) static PROFILE: Profile = Profile {
    default_root: |environment| environment.home.join(".copilot"),
    root_variable: RootVariable::named("COPILOT_HOME"),
    siblings: None,
    resume: &["copilot", "--resume={id}"],
    start: &["copilot", "--interactive"],
    chat_variable: Some("COPILOT_AGENT_SESSION_ID"),
    format: &super::reader::FORMAT,
    wire: super::hook::WIRE,
    connector: super::install::CONNECTOR,
};
