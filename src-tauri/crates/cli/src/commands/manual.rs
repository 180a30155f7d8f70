//! `recall manual`

use std::path::PathBuf;

use clap::CommandFactory;
use recall_core::{Context, Result};

#[derive(clap::Args)]
pub struct Args {
    folder: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    clap_mangen::generate_to(super::Cli::command(), &args.folder)
        .with_context(|| format!("cannot write the manual pages into {}", args.folder.display()))
}
