//! Starting at login. The system's own entry is the only record, so a change made there shows here.

use auto_launch::{AutoLaunch, AutoLaunchBuilder};
use recall_core::{Context, Environment, Result};

pub fn is_on(environment: &Environment) -> Result<bool> {
    entry(environment)?.is_enabled().context("cannot tell whether Recall starts at login")
}

pub fn set(environment: &Environment, on: bool) -> Result<()> {
    let change = || -> Result<()> {
        if is_on(environment)? == on {
            return Ok(());
        }
        if cfg!(target_os = "linux") {
            // The library makes only the last folder of the entry's path.
            std::fs::create_dir_all(environment.home.join(".config"))?;
        }
        let entry = entry(environment)?;
        Ok(if on { entry.enable() } else { entry.disable() }?)
    };
    change().context("cannot change whether Recall starts at login")
}

fn entry(environment: &Environment) -> Result<AutoLaunch> {
    // An AppImage runs from a folder that is gone when it ends.
    let program = environment.path("APPIMAGE").map_or_else(std::env::current_exe, Ok)?.display().to_string();
    // Except on macOS, the path goes into a command line.
    let program = if cfg!(target_os = "macos") { program } else { format!("\"{program}\"") };
    Ok(AutoLaunchBuilder::new().set_app_name("Recall").set_app_path(&program).set_use_launch_agent(true).build()?)
}
