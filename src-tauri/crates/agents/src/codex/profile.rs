//! Codex, as the registry knows it.

use crate::registry::{Profile, RootVariable};
use crate::roots::Siblings;

pub(crate) static PROFILE: Profile = Profile {
    default_root: |environment| environment.home.join(".codex"),
    root_variable: RootVariable::named("CODEX_HOME"),
    siblings: Some(Siblings::Beside { chats: "sessions", sign_in: &["auth.json"] }),
    resume: &["codex", "resume", "{id}"],
    start: &["codex"],
    chat_variable: Some("CODEX_SESSION_ID"),
    format: &super::reader::FORMAT,
    wire: super::hook::WIRE,
    connector: super::install::CONNECTOR,
};
