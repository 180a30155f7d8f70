//! `recall snapshots`

use std::io::Write;

use itertools::Itertools;
use jiff::Timestamp;
use recall_core::{Error, Result, text};
use recall_engine::Api;
use recall_engine::coordination::{RestoreOptions, RestoreOutcome, Restored};

use crate::terminal::{self, ACCENT, BOLD, DIM, ago, paint};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the snapshots of the last 7 days
    List,
    /// Merge a snapshot back into its files
    Restore(Restore),
}

#[derive(clap::Args)]
struct Restore {
    /// The snapshot's number [default: the latest]
    id: Option<i64>,
    /// Replace newer work on the same lines, after a snapshot of it
    #[arg(long)]
    force: bool,
    /// Only say what would happen
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
}

pub fn run(api: &Api, args: Args) -> Result<()> {
    match args.action {
        Some(Action::Restore(request)) => restore(api, &request, args.json),
        Some(Action::List) | None => list(api, args.json),
    }
}

fn list(api: &Api, json: bool) -> Result<()> {
    let now = Timestamp::now();
    let snapshots = api.snapshots(now)?;
    if json {
        return terminal::print_json(&snapshots);
    }
    if snapshots.is_empty() {
        terminal::notice("There are no snapshots. One is kept for 7 days when a chat's work is destroyed.");
    }
    let mut out = terminal::stdout();
    for snapshot in snapshots {
        let by = snapshot.by.map(|chat| format!(" by {}", paint(ACCENT, chat))).unwrap_or_default();
        writeln!(out, "{}  {}, before {}{by}", paint(BOLD, snapshot.id), ago(snapshot.taken_at, now), snapshot.cause)?;
        if !snapshot.chats.is_empty() {
            writeln!(out, "   has the work of {}", paint(ACCENT, snapshot.chats.iter().join(", ")))?;
        }
        snapshot
            .files
            .iter()
            .try_for_each(|file| writeln!(out, "   {}", paint(DIM, api.environment().abbreviate(file))))?;
    }
    Ok(())
}

fn restore(api: &Api, request: &Restore, json: bool) -> Result<()> {
    let now = Timestamp::now();
    let latest = || {
        api.snapshots(now)?.first().map(|latest| latest.id).ok_or_else(|| Error::not_found("there are no snapshots"))
    };
    let id = request.id.map_or_else(latest, Ok)?;
    let mut restored = api.restore_snapshot(id, RestoreOptions { dry_run: true, force: request.force }, now)?;
    if !request.dry_run {
        let is_refused = !request.force && restored.files.iter().any(|file| file.outcome == RestoreOutcome::Replaces);
        if !request.yes && !is_refused {
            if restored.files.iter().all(|file| file.outcome == RestoreOutcome::Unchanged) {
                return print(api, &restored, false, json);
            }
            terminal::notice(outcomes(api, &restored, false));
            terminal::confirm(&format!("Restore snapshot {id}?"), false)?;
        }
        restored =
            api.restore_snapshot(id, RestoreOptions { dry_run: false, force: request.force }, Timestamp::now())?;
    }
    print(api, &restored, !request.dry_run, json)
}

fn print(api: &Api, restored: &Restored, is_done: bool, json: bool) -> Result<()> {
    if json {
        return terminal::print_json(restored);
    }
    writeln!(terminal::stdout(), "{}", text::printable(&outcomes(api, restored, is_done)))?;
    if let Some(newer) = restored.replaced_in {
        writeln!(terminal::stdout(), "The newer work that it replaced is in snapshot {newer}.")?;
    }
    Ok(())
}

fn outcomes(api: &Api, restored: &Restored, is_done: bool) -> String {
    let spelled = |outcome| match outcome {
        RestoreOutcome::Unchanged => "already has it",
        RestoreOutcome::Restored if is_done => "restored",
        RestoreOutcome::Restored => "would be restored",
        RestoreOutcome::Merged if is_done => "merged with newer work",
        RestoreOutcome::Merged => "would be merged with newer work",
        RestoreOutcome::Replaces if is_done => "restored over newer work",
        RestoreOutcome::Replaces => "would replace newer work, which takes --force",
    };
    restored
        .files
        .iter()
        .map(|file| format!("{}: {}", api.environment().abbreviate(&file.path), spelled(file.outcome)))
        .join("\n")
}
