//! Claude Code, as the registry knows it.

use crate::registry::{Profile, RootVariable};
use crate::roots::Siblings;

pub(crate) static PROFILE: Profile = Profile {
    default_root: |environment| environment.home.join(".claude"),
    root_variable: RootVariable::named("CLAUDE_CONFIG_DIR"),
    siblings: Some(Siblings::Beside { chats: "projects", sign_in: &[".claude.json", ".credentials.json"] }),
    resume: &["claude", "--resume", "{id}"],
    start: &["claude"],
    chat_variable: Some("CLAUDE_CODE_SESSION_ID"),
    format: &super::reader::FORMAT,
    wire: super::hook::WIRE,
    connector: super::install::CONNECTOR,
};
