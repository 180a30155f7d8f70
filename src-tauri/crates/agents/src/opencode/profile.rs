//! OpenCode, as the registry knows it.

use crate::registry::Profile;

pub(crate) static PROFILE: Profile = Profile {
    default_root: |environment| {
        environment.path("XDG_DATA_HOME").unwrap_or_else(|| environment.expand("~/.local/share")).join("opencode")
    },
    root_variable: None,
    siblings: None,
    resume: &["opencode", "--session", "{id}"],
    start: &["opencode", "--prompt"],
    chat_variable: None,
    format: &super::reader::FORMAT,
    wire: super::hook::WIRE,
    connector: super::install::CONNECTOR,
};
