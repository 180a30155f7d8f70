//! The list of commands. Each has a module with its `Args` and a `run` function.

mod completions;

use clap::{Parser, Subcommand};
use recall_core::Result;
use recall_engine::Api;

/// Keeps and searches every chat of your coding agents, and stops them from wrecking each other's work.
#[derive(Parser)]
#[command(name = "recall", version, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print a completion script for your shell
    Completions(completions::Args),
}

impl Cli {
    pub fn run(self, api: &Api) -> Result<()> {
        let _ = api;
        match self.command {
            Command::Completions(args) => completions::run(args),
        }
    }
}
