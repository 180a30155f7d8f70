//! Cursor, as the registry knows it.

use crate::registry::Profile;

pub(crate) static PROFILE: Profile = Profile {
    default_root: |environment| environment.home.join(".cursor"),
    root_variable: None,
    siblings: None,
    resume: &["cursor-agent", "--resume", "{id}"],
    start: &["cursor-agent"],
    chat_variable: None,
    format: &super::reader::FORMAT,
    wire: super::hook::WIRE,
    connector: super::install::CONNECTOR,
};
