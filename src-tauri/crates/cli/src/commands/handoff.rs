//! `recall handoff`

use std::io::Write;

use jiff::Timestamp;
use recall_core::text::{clip, count, printable};
use recall_core::{Agent, Result};
use recall_engine::Api;

use crate::terminal::{self, ACCENT, DIM, paint};

#[derive(clap::Args)]
pub struct Args {
    /// A chat's id, or the start of it. By default the chat that runs this, or else this folder's latest
    chat: Option<String>,
    /// Start this agent in the chat's folder, with the handoff as its first prompt
    #[arg(long, value_name = "AGENT")]
    to: Option<Agent>,
    /// Print the command that starts the agent, and do not run it
    #[arg(long, requires = "to")]
    print: bool,
    /// Write a handoff for each recent chat
    #[arg(long, conflicts_with_all = ["chat", "to"])]
    all: bool,
    /// How many days back --all goes [default: 7]
    #[arg(long, value_name = "N", requires = "all")]
    days: Option<u32>,
    /// Print the result as JSON, and start nothing
    #[arg(long)]
    json: bool,
}

pub fn run(api: &Api, args: Args) -> Result<()> {
    super::index::catch_up(api)?;
    let now = Timestamp::now();
    if args.all {
        return all(api, args.days.unwrap_or(7), args.json, now);
    }
    let chat = api.chat_or_current(args.chat.as_deref())?.id.to_string();
    if let Some(agent) = args.to {
        return start(api, &chat, agent, &args, now);
    }
    let view = api.handoff(&chat, now)?;
    if args.json {
        terminal::print_json(&view)
    } else if api.is_called_by_agent() {
        Ok(writeln!(terminal::stdout(), "{}", view.text)?)
    } else {
        let commit =
            view.commit.as_ref().map_or_else(|| "handoff".to_owned(), |sha| format!("handoff at commit {sha:.10}"));
        super::recap::print_parts(&view.chat_id, &view.title, &paint(DIM, commit), &view.parts())
    }
}

fn all(api: &Api, days: u32, json: bool, now: Timestamp) -> Result<()> {
    let views = api.handoff_all(days, now)?;
    if json {
        return terminal::print_json(&views);
    }
    let rows = views.iter().map(|view| vec![paint(ACCENT, &view.chat_id), clip(&view.title, 60).into_owned()]);
    terminal::print_table(&[], &rows.collect::<Vec<_>>())?;
    terminal::notice(format!("Wrote {} for the last {}.", count(views.len(), "handoff"), count(days as usize, "day")));
    Ok(())
}

fn start(api: &Api, chat: &str, agent: Agent, args: &Args, now: Timestamp) -> Result<()> {
    let command = api.handoff_command(chat, agent, now)?;
    if args.json {
        return terminal::print_json(&command);
    }
    // An agent's shell has no terminal to hand over, unless the variable is only left over from one.
    if args.print || (api.is_called_by_agent() && !terminal::is_interactive()) {
        return Ok(writeln!(terminal::stdout(), "{}", printable(&command.shell))?);
    }
    super::open::hand_over(agent, &command.program, command.command())
}
