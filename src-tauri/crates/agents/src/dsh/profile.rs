//! DeepSeek Harness, as the registry knows it.

use crate::registry::{Profile, RootVariable};

pub(crate) static PROFILE: Profile = Profile {
    default_root: |environment| environment.home.join(".dsh"),
    root_variable: RootVariable::named("DSH_HOME"),
    siblings: None,
    resume: &[],
    start: &[],
    chat_variable: None,
    format: &super::reader::FORMAT,
    wire: super::hook::WIRE,
    connector: super::install::CONNECTOR,
};
