//! `recall install`

use std::io::Write;

use recall_core::{Error, Result, text};
use recall_engine::Request;
use recall_engine::connections::{
    self, ConnectionReport, InstallRequest, Outcome, Part, RetentionOffer, RootReport, SettingsChange,
};

use crate::terminal::{self, BAD, BOLD, DIM, GOOD, WARN, paint};

#[derive(clap::Args)]
pub struct Args {
    /// Only this root, as `recall doctor` names it; one that was left out is let back in
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    root: Vec<String>,
    /// Only these parts
    #[arg(long, value_name = "PARTS", value_delimiter = ',', ignore_case = true)]
    only: Vec<Only>,
    /// Take over entries that run another `recall`
    #[arg(long)]
    repoint: bool,
    /// Show the diff of each file and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Only {
    /// The MCP server
    Mcp,
    /// The hooks
    Hook,
    /// The skill
    Skill,
    /// Claude Code calls the MCP tools that only read without asking; installed only when named or accepted
    Permissions,
    /// Recall as Hermes's memory provider, in place of yours; installed only when named
    Memory,
    /// Claude Code's status line, which shows yours unchanged; installed only when named or accepted
    Statusline,
    /// Claude Code keeps its transcripts for ten years; set only when named, and never undone
    Retention,
}

/// `None` if no part was named.
pub fn parts(only: &[Only]) -> Option<Vec<Part>> {
    let part = |only: &Only| match only {
        Only::Mcp => Some(Part::Mcp),
        Only::Hook => Some(Part::Hook),
        Only::Skill => Some(Part::Skill),
        Only::Permissions => Some(Part::Permissions),
        Only::Memory => Some(Part::Memory),
        Only::Statusline => Some(Part::StatusLine),
        Only::Retention => None,
    };
    (!only.is_empty()).then(|| only.iter().filter_map(part).collect())
}

pub fn run(request: &Request, args: Args) -> Result<()> {
    let mut asked = InstallRequest {
        roots: args.root,
        parts: parts(&args.only),
        repoint: args.repoint,
        allow_tools: false,
        lengthen_retention: args.only.contains(&Only::Retention),
        status_line: false,
        dry_run: args.dry_run,
    };
    if terminal::is_interactive() && args.only.is_empty() && !args.dry_run && !args.json {
        // Only with a root that is about to be connected, so that a no is not asked again at every run.
        let preview = connections::install(request, &InstallRequest { dry_run: true, ..asked.clone() })?;
        let is_changing = |name: &String| preview.roots.iter().any(|root| root.root == *name && !root.files.is_empty());
        let mut offers = connections::retention_offers(request);
        offers.retain(|offer| is_changing(&offer.root));
        asked.lengthen_retention = offer_retention(&offers)?;
        asked.status_line = connections::status_line_offers(request).iter().any(is_changing) && offer_status_line()?;
    }
    let report = connections::install(request, &asked)?;
    if args.json {
        terminal::print_json(&report)?;
    } else {
        print(request, &report, &CONNECTING)?;
    }
    conclude(report)
}

pub fn offer_retention(offers: &[RetentionOffer]) -> Result<bool> {
    let Some(offer) = offers.iter().min_by_key(|offer| offer.days) else { return Ok(false) };
    terminal::notice(format!(
        "Claude Code deletes its transcripts after {}. Recall keeps its own copy, but a deleted chat cannot be resumed.",
        text::count(offer.days as usize, "day")
    ));
    terminal::offer(
        &format!("Set cleanupPeriodDays to {}? Uninstalling does not undo this.", offer.proposed_days),
        false,
    )
}

pub fn offer_status_line() -> Result<bool> {
    terminal::notice(
        "Claude Code tells its plan's limits only to its status line. One of your own looks the same after this.",
    );
    terminal::offer("Run the status line through Recall?", true)
}

/// How a report reads.
pub struct Wording {
    pub changed: &'static str,
    pub would_change: &'static str,
    pub unchanged: &'static str,
    pub about_others: &'static str,
    pub no_agents: &'static str,
}

pub const CONNECTING: Wording = Wording {
    changed: "updated",
    would_change: "would be updated",
    unchanged: "nothing to change",
    about_others: "`recall install --repoint` takes over what was left alone.",
    no_agents: "No coding agent has been used on this machine yet. Run one once, then run this again.",
};

pub fn print(request: &Request, report: &ConnectionReport, wording: &Wording) -> Result<()> {
    let mut out = terminal::stdout();
    if report.roots.is_empty() {
        writeln!(out, "{}", wording.no_agents)?;
    }
    let place_of = |file: &SettingsChange| request.environment().abbreviate(&file.path);
    let files = report.roots.iter().flat_map(|root| &root.files);
    let width = files.map(|file| place_of(file).chars().count()).max().unwrap_or(0);
    for root in &report.roots {
        let place = paint(DIM, format!("({}, {})", root.root, request.environment().abbreviate(&root.path)));
        writeln!(out, "{} {place}: {}", paint(BOLD, root.agent.title()), headline(root, report.dry_run, wording))?;
        for file in &root.files {
            writeln!(out, "  {:<width$}  {}", text::printable(&place_of(file)), paint(DIM, &file.what))?;
            if report.dry_run {
                terminal::print_diff(&file.diff)?;
            }
        }
        for other in &root.others {
            writeln!(out, "  {} {}", paint(WARN, "left alone,"), text::printable(&other.to_string()))?;
        }
        for step in &root.next_steps {
            writeln!(out, "  {} {step}", paint(WARN, "your turn:"))?;
        }
    }
    if report.roots.iter().any(|root| !root.others.is_empty()) {
        writeln!(out, "\n{}", wording.about_others)?;
    }
    if report.has_changes() && report.dry_run {
        writeln!(out, "\nThis was a dry run: nothing was changed.")?;
    } else if report.has_changes() {
        writeln!(out, "\nRestart any agent that is running.")?;
        let backups = request.places().backups();
        if backups.exists() {
            writeln!(out, "Copies of your earlier settings are in {}.", request.environment().abbreviate(&backups))?;
        }
    }
    Ok(())
}

fn headline(root: &RootReport, dry_run: bool, wording: &Wording) -> String {
    let reason = root.reason.as_deref().unwrap_or_default();
    match root.outcome {
        Outcome::Changed => paint(GOOD, if dry_run { wording.would_change } else { wording.changed }),
        Outcome::Unchanged => wording.unchanged.to_owned(),
        Outcome::Failed => paint(BAD, if root.files.is_empty() { "failed" } else { "failed in part" }),
        Outcome::Skipped => paint(DIM, format!("skipped, as {reason}")),
        Outcome::Waiting => paint(DIM, format!("waiting, as {reason}")),
    }
}

/// Reports every problem, and fails with the last.
pub fn conclude(report: ConnectionReport) -> Result<()> {
    let mut problems: Vec<Error> = report.roots.into_iter().flat_map(|root| root.problems).collect();
    let last = problems.pop();
    problems.iter().for_each(terminal::report);
    last.map_or(Ok(()), Err)
}
