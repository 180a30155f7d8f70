//! Claude Code, as the registry knows it.

use crate::registry::{Profile, RootVariable};

pub(crate) static PROFILE: Profile = Profile {
    default_root: |environment| environment.home.join(".claude"),
    root_variable: RootVariable::named("CLAUDE_CONFIG_DIR"),
    resume: &["claude", "--resume", "{id}"],
    chat_variable: Some("CLAUDE_CODE_SESSION_ID"),
    wire: super::hook::WIRE,
};
