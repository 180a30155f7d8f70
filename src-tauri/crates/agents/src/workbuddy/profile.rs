//! WorkBuddy, as the registry knows it.

use crate::registry::{Profile, RootVariable};

pub(crate) static PROFILE: Profile = Profile {
    default_root: |environment| environment.home.join(".workbuddy"),
    root_variable: RootVariable::named("CODEBUDDY_CONFIG_DIR"),
    siblings: None,
    resume: &[],
    start: &[],
    chat_variable: None,
    format: &super::reader::FORMAT,
    wire: super::hook::WIRE,
    connector: super::install::CONNECTOR,
};
