//! Pi, as the registry knows it.

use crate::registry::{Profile, RootVariable};

pub(crate) static PROFILE: Profile = Profile {
    default_root: |environment| environment.expand("~/.pi/agent"),
    root_variable: RootVariable::named("PI_CODING_AGENT_DIR"),
    siblings: None,
    resume: &["pi", "--session", "{id}"],
    start: &["pi"],
    chat_variable: Some("PI_SESSION_ID"),
    format: &super::reader::FORMAT,
    wire: super::hook::WIRE,
    connector: super::install::CONNECTOR,
};
