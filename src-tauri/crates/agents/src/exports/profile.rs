//! A service whose chats come only from an export. It has no folder, no hooks and nothing to install.

use std::path::PathBuf;

use crate::hook::Wire;
use crate::install::{Connector, Review};
use crate::registry::Profile;

pub(crate) static PROFILE: Profile = Profile {
    default_root: |_| PathBuf::new(),
    root_variable: None,
    siblings: None,
    resume: &[],
    start: &[],
    chat_variable: None,
    format: &crate::transcript::imported::FORMAT,
    wire: Wire { caller: |_| None, moment: |_, _| None, hears_notes: |_| false, reply: |_, _| None, silent: "" },
    connector: Connector {
        settings_folder: None,
        signs_of_use: &[],
        entries: |_| Vec::new(),
        review: |_, _| Review::default(),
    },
};
