//! `recall memory`

use recall_core::Result;
use recall_engine::Api;

use super::{held, secrets};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the passages that look planted and are kept from agents, or release them
    Held(held::Args),
    /// List the lines of your notes that look like secrets
    Secrets(secrets::Args),
}

pub fn run(api: &Api, args: Args) -> Result<()> {
    match args.action {
        Action::Held(args) => held::run(api, args),
        Action::Secrets(args) => secrets::run(api, args),
    }
}
