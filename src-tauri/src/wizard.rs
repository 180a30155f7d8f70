//! Applies the wizard's choices.
//!
//! Invariant: once begun, that runs to its end, even if the window closes or Recall is told to quit.

use std::sync::Mutex;

use recall_core::{Error, Result};
use recall_engine::Api;
use recall_engine::connections::{SetupChoices, SetupPlan};
use recall_engine::memory::ModelChoice;
use serde::Serialize;
use ts_rs::TS;

use crate::{locked, login};

static APPLYING: Mutex<()> = Mutex::new(());

#[derive(Serialize, TS)]
pub struct SetupOutcome {
    applied: SetupPlan,
    /// Why starting at login is not as it was asked for. All the rest is.
    login_problem: Option<Error>,
}

/// The model comes first, so that one that fails its test leaves everything as it was.
pub fn finish(api: &Api, choices: &SetupChoices, model: Option<&ModelChoice>, at_login: bool) -> Result<SetupOutcome> {
    let _applying = locked(&APPLYING);
    model.map(|choice| api.choose_model(choice)).transpose()?;
    let applied = api.setup(choices, false)?;
    let login_problem = login::set(api.environment(), at_login).err();
    mark_done(api)?;
    Ok(SetupOutcome { applied, login_problem })
}

/// The wizard no longer opens by itself.
pub fn mark_done(api: &Api) -> Result<()> {
    api.set_config(&["app"], "setup_done", true)
}

/// Returns when no choices are being applied.
pub fn wait() {
    drop(locked(&APPLYING));
}
