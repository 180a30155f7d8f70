//! Context banks in a terminal.

use std::io::Write;

use itertools::Itertools;
use recall_core::Result;
use recall_core::text::{clip, count, one_line, printable};
use recall_engine::Request;
use recall_engine::banks::{BankDraft, BankPlan, Size};
use recall_engine::chats::ChatSummary;
use recall_engine::memory::NoteView;

use crate::terminal::{self, ACCENT, BOLD, DIM, WARN, paint};

const LONGEST_TITLE: usize = 50;

pub fn list(banks: &[NoteView]) -> Result<()> {
    if banks.is_empty() {
        terminal::notice("No context banks. `recall context create NAME` makes one.");
    }
    let row = |bank: &NoteView| {
        vec![
            paint(BOLD, one_line(&bank.title)),
            paint(ACCENT, one_line(&bank.id)),
            if bank.body.is_empty() { "empty".to_owned() } else { Size::of(&bank.body).to_string() },
            paint(DIM, bank.updated.map(|day| day.to_string()).unwrap_or_default()),
            paint(WARN, if bank.muted { "muted" } else { "" }),
        ]
    };
    terminal::print_table(&[], &banks.iter().map(row).collect_vec())
}

pub fn bank(request: &Request, bank: &NoteView) -> Result<()> {
    let mut out = terminal::stdout();
    let muted = if bank.muted { paint(WARN, "  muted") } else { String::new() };
    let file = paint(DIM, request.environment().abbreviate(bank.path.as_ref()));
    writeln!(out, "{}  {file}{muted}", paint(BOLD, one_line(&bank.title)))?;
    if !bank.body.is_empty() {
        writeln!(out, "\n{}", printable(&bank.body))?;
    }
    sources(&mut out, bank.rules.iter().flat_map(|rule| &rule.sources).unique())
}

/// What would be read and where it would go. Every file is named if it would be sent.
pub fn plan(request: &Request, plan: &BankPlan) -> String {
    let mut lines = vec![format!("`{}` is drafted with the focus `{}`, from:", plan.name, plan.focus)];
    lines.extend(plan.chats.iter().map(|each| format!("  {}  {}", each.chat_id, chat(each))));
    if let Some(repository) = &plan.repository {
        let kilobytes = repository.files.iter().map(|file| file.bytes).sum::<u64>().div_ceil(1000);
        let folder = request.environment().abbreviate(&repository.folder);
        lines.push(format!("  {} of {folder}, {kilobytes} kB", count(repository.files.len(), "tracked file")));
        let files = repository.files.iter().filter(|_| plan.model.is_some());
        lines.extend(files.map(|file| format!("    {}", one_line(&file.name))));
        let left_out =
            repository.left_out.iter().map(|(why, files)| format!("{files} ({})", why.in_words())).join(", ");
        lines.extend((!left_out.is_empty()).then(|| format!("    Left out: {left_out}")));
    }
    lines.extend((plan.lines > 0).then(|| format!("  the {} that it has now", count(plan.lines, "line"))));
    lines.push(match &plan.model {
        Some(model) => format!("These go to {} at {} in one call, with secrets redacted.", model.spec, model.host),
        None => "No model is used: sentences are picked from these, and nothing leaves this machine.".to_owned(),
    });
    lines.join("\n")
}

pub fn chat(chat: &ChatSummary) -> String {
    let project = chat.project.as_deref().map(|project| format!(" ({})", one_line(project))).unwrap_or_default();
    format!("{}  {}{project}", chat.updated, clip(&one_line(&chat.title), LONGEST_TITLE))
}

/// A new bank in full, and a changed one as a diff.
pub fn draft(out: &mut impl Write, draft: &BankDraft) -> Result<()> {
    if draft.diff.is_empty() {
        return Ok(());
    }
    let cost =
        draft.spending.filter(|spending| spending.usd > 0.0).map(|spending| format!(", for ${:.3}", spending.usd));
    let size = format!("{}{}", Size::of(&draft.body), cost.unwrap_or_default());
    writeln!(out, "{}  {}\n", paint(BOLD, &draft.name), paint(DIM, size))?;
    if draft.is_new {
        writeln!(out, "{}", printable(&draft.body))?;
    } else {
        draft.diff.lines().try_for_each(|line| writeln!(out, "{}", terminal::diff_line(line)))?;
    }
    sources(out, draft.sources.iter())
}

fn sources<'a>(out: &mut impl Write, sources: impl Iterator<Item = &'a String>) -> Result<()> {
    let sources = sources.map(|source| one_line(source)).join(", ");
    if sources.is_empty() { Ok(()) } else { Ok(writeln!(out, "\n{}", paint(DIM, format!("Sources: {sources}")))?) }
}
