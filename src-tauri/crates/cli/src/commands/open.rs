//! `recall open`

use std::io::{self, Write};
use std::process::Command;

use jiff::Timestamp;
use recall_core::{Error, Result, text};
use recall_engine::Api;
use recall_engine::resume::ResumeCommand;

use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A chat's id, or the start of it
    chat: String,
    /// Print the command and do not run it
    #[arg(long)]
    print: bool,
    /// Print the command as JSON and do not run it
    #[arg(long)]
    json: bool,
}

pub fn run(api: &Api, args: Args) -> Result<()> {
    let resume = api.resume_command(&args.chat, Timestamp::now())?;
    if args.json {
        terminal::print_json(&resume)
    } else if args.print {
        Ok(writeln!(terminal::stdout(), "{}", text::printable(&resume.shell))?)
    } else {
        start(&resume)
    }
}

/// Hands the terminal to the agent. It returns only if the agent cannot be started.
pub fn start(resume: &ResumeCommand) -> Result<()> {
    Err(Error::failed(format!("cannot start `{}`", resume.program))
        .cause(become_process(resume.command()))
        .hint(format!("install {}, or put it on your PATH", resume.chat_id.agent().title())))
}

#[cfg(unix)]
pub fn become_process(mut command: Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(&mut command)
}

#[cfg(not(unix))]
pub fn become_process(mut command: Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
