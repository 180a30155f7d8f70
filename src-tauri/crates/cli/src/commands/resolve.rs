//! `recall resolve`

use std::io::Write;

use jiff::Timestamp;
use recall_core::{Result, text};
use recall_engine::Api;

use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The repository: a path or a name
    #[arg(long, default_value = ".")]
    repo: String,
    /// The file, as `recall status` shows it
    #[arg(long)]
    file: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(api: &Api, args: Args) -> Result<()> {
    let resolved = api.resolve(&args.repo, &args.file, Timestamp::now())?;
    if args.json {
        return terminal::print_json(&resolved);
    }
    let said = match resolved.reason {
        Some(reason) => format!("Nothing was sent: {reason}."),
        None => format!(
            "Asked {} to settle an order. Each hears at its next edit, prompt or turn's end.",
            text::count(resolved.sent, "chat")
        ),
    };
    Ok(writeln!(terminal::stdout(), "{}", text::printable(&said))?)
}
