//! `recall completions`

use std::io::Write;

use clap::CommandFactory;
use recall_core::Result;

use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete in
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<()> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), "recall", &mut script);
    Ok(terminal::stdout().write_all(&script)?)
}
