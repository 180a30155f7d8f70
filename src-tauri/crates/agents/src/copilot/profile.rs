//! Copilot CLI, as the registry knows it.

use crate::registry::{Profile, RootVariable};

pub(crate) static PROFILE: Profile = Profile {
    default_root: |environment| environment.home.join(".copilot"),
    root_variable: RootVariable::named("COPILOT_HOME"),
    resume: &["copilot", "--resume={id}"],
    chat_variable: None,
    wire: crate::claude::hook::WIRE,
};
