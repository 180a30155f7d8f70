//! `recall rules`

use std::io::Write;
use std::path::PathBuf;

use recall_core::{Agent, Result, text};
use recall_engine::Request;
use recall_engine::instructions::{self, InstructionRow, Instructions};
use serde_json::json;

use crate::terminal::{self, BOLD, DIM, WARN, paint};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of the repository
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// Copy the always-on rules that agents miss into AGENTS.md, and have CLAUDE.md import it
    #[arg(long)]
    write: bool,
    /// Write without asking
    #[arg(long, short, requires = "write")]
    yes: bool,
    /// Show the diff and change nothing
    #[arg(long, requires = "write", conflicts_with = "yes")]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(request: &Request, args: Args) -> Result<()> {
    if args.write {
        return write(request, &args);
    }
    let instructions = instructions::list(request, &args.folder)?;
    if args.json {
        return terminal::print_json(&instructions);
    }
    print(request, &instructions)?;
    if instructions::plan_sharing(request, &args.folder).is_ok_and(|changes| !changes.is_empty()) {
        writeln!(terminal::stdout(), "\n`recall rules --write` shares the always-on rules through AGENTS.md.")?;
    }
    Ok(())
}

fn print(request: &Request, instructions: &Instructions) -> Result<()> {
    if instructions.files.is_empty() {
        let folder = request.environment().abbreviate(&instructions.folder);
        return Ok(writeln!(
            terminal::stdout(),
            "{} has no instruction files. Most agents read AGENTS.md.",
            text::printable(&folder)
        )?);
    }
    let names = |agents: &[Agent]| match agents {
        [] => "-".to_owned(),
        _ => agents.iter().map(|agent| agent.id()).collect::<Vec<_>>().join(" "),
    };
    let row = |file: &InstructionRow| {
        let remark = match (file.personal, file.always_on) {
            (true, _) => " (personal)",
            (false, false) => " (scoped)",
            (false, true) => "",
        };
        let name = text::one_line(&file.path) + &paint(DIM, remark);
        vec![name, names(&file.read_by), paint(if remark.is_empty() { WARN } else { DIM }, names(&file.missed_by))]
    };
    let heading = ["File", "Read by", "Missed by"].map(|heading| paint(BOLD, heading)).to_vec();
    terminal::print_table(&[], &std::iter::once(heading).chain(instructions.files.iter().map(row)).collect::<Vec<_>>())
}

fn write(request: &Request, args: &Args) -> Result<()> {
    let changes = instructions::plan_sharing(request, &args.folder)?;
    if !args.json {
        // A closed pipe would end the command as a success, with nothing written.
        let _ = changes.iter().try_for_each(|change| terminal::print_diff(&change.diff));
    }
    let (writes, files) = (!changes.is_empty() && !args.dry_run, text::count(changes.len(), "file"));
    if writes {
        terminal::confirm(&format!("Change {files}?"), args.yes)?;
        instructions::share(&changes)?;
    }
    if args.json {
        return terminal::print_json(&json!({"changes": changes, "written": writes}));
    }
    let summary = match (changes.is_empty(), writes) {
        (true, _) => "Nothing to change.".to_owned(),
        (false, true) => format!("Changed {files}."),
        (false, false) => format!("Would change {files}."),
    };
    Ok(writeln!(terminal::stdout(), "{summary}")?)
}
