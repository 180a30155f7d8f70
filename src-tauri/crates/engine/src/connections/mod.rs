//! The agents' roots, and Recall's entries in them: install, uninstall, autopilot, setup and doctor.
//!
//! Invariant: every write to an agent's file goes through [`editor::Editor`], which backs the file up first. A dry run
//! takes the same path and stops short of the write, so its diff is the true one.

mod autopilot;
mod backups;
mod doctor;
mod editor;
mod install;
mod ledger;
mod link;
mod location;
mod moving;
mod program;
mod purge;
mod retention;
pub(crate) mod settings_file;
mod setup;
mod status_line;
mod uninstall;
mod views;

pub use recall_agents::install::Part;
use recall_agents::install::Site;
use recall_agents::roots::windows_home;
use recall_core::{Config, Error, Result, Root};

pub use self::doctor::{DoctorParts, DoctorProblem, DoctorRow, Remedy, RootState};
use self::ledger::Ledger;
pub use self::link::PathLink;
pub(crate) use self::program::on_path;
pub use self::retention::RetentionOffer;
pub use self::setup::{SetupChoices, SetupPlan};
pub use self::views::*;
use crate::Api;

impl Api {
    /// Every root, the default ones first. A default root is listed even if its folder does not exist yet.
    pub fn roots(&self) -> Vec<Root> {
        let known: Vec<Root> = Ledger::read(&self.places).unwrap_or_default().sites().map(|site| site.root).collect();
        recall_agents::roots::discover(&self.environment, &known)
    }

    /// The `recall` command, as another program should name it.
    pub(crate) fn command_path(&self) -> Result<std::path::PathBuf> {
        let program = program::Program::find(&self.environment, &self.places, &Default::default())?;
        program.provide().map(|()| program.path)
    }

    /// The roots worth showing: all but the default ones of agents that are not on this machine.
    fn sites(&self) -> Vec<Site> {
        let roots = self.roots().into_iter().filter(|root| !root.is_default() || root.path.exists());
        roots.map(|root| Site::new(root, &self.environment)).collect()
    }

    /// Why nothing may be written to `site`, if that is so.
    fn passed_over(&self, site: &Site, config: &Config) -> Option<(Outcome, String)> {
        let name = &site.root.name;
        if site.holds_home(&self.environment) {
            Some((Outcome::Skipped, "it holds your whole home folder, so Recall does not write to it".to_owned()))
        } else if windows_home(&self.environment).is_some_and(|home| site.root.path.starts_with(home)) {
            Some((Outcome::Skipped, "it is Windows's, whose agents cannot run a Recall inside WSL".to_owned()))
        } else if !config.connects(&site.root) {
            Some((Outcome::Skipped, format!("you left it out; `recall install --root {name}` lets it back in")))
        } else if !site.is_used() {
            Some((Outcome::Waiting, format!("{} has not used it yet", site.root.agent.title())))
        } else {
            None
        }
    }
}

/// The sites with these names, or all of them if there are no names.
fn named(mut sites: Vec<Site>, names: &[String]) -> Result<Vec<Site>> {
    let is_called = |site: &Site, name: &str| site.root.name.eq_ignore_ascii_case(name.trim());
    if let Some(unknown) = names.iter().find(|name| !sites.iter().any(|site| is_called(site, name))) {
        let known: Vec<&str> = sites.iter().map(|site| site.root.name.as_str()).collect();
        let hint = if known.is_empty() {
            "run an agent once first".to_owned()
        } else {
            format!("use one of {}", known.join(", "))
        };
        return Err(Error::not_found(format!("no root is called `{unknown}`")).hint(hint));
    }
    sites.retain(|site| names.is_empty() || names.iter().any(|name| is_called(site, name)));
    Ok(sites)
}
