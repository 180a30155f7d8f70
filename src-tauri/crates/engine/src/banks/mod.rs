//! Context banks. A change is first a [`BankDraft`] for the person to review, and then one commit.
//!
//! Invariant: a draft is saved only over the version of the bank that it was made from.

mod plan;
mod repository;

use std::io::Read;
use std::path::Path;

use recall_coordination::views::Diff;
use recall_core::{Context, Error, Result};
use recall_history::{Request, notes};
use recall_llm::Spending;
use recall_memory::banks;
pub use recall_memory::banks::{Focus, Preset, Size};
use recall_memory::notes::{Note, Notebook, SaidBy};
use serde::Serialize;

pub use self::plan::{BankPlan, BankRequest, draft, plan};
pub use self::repository::{ChosenFile, ChosenFiles};
use crate::memory::{NoteList, NoteView};

/// An exported bank repeats its text in the front matter.
const LARGEST_IMPORT: usize = 8 * banks::LARGEST_BODY;

/// A bank as it would be.
#[derive(Debug, Serialize)]
pub struct BankDraft {
    pub name: String,
    pub is_new: bool,
    pub is_changed: bool,
    pub body: String,
    /// A unified diff of the body.
    pub diff: String,
    /// Of the lines that it has.
    pub sources: Vec<String>,
    pub spending: Option<Spending>,
    #[serde(skip)]
    bank: Note,
    #[serde(skip)]
    revision: Option<String>,
}

/// A change in the person's words, which needs no model.
#[derive(Clone, Debug, Default)]
pub struct BankEdit {
    /// Each old text with its new one.
    pub replace: Vec<(String, String)>,
    pub add: Vec<String>,
    pub focus: Option<Focus>,
}

/// A bank that a change starts from.
struct Original {
    bank: Note,
    /// Absent for one that is not saved yet.
    revision: Option<String>,
}

/// By name. An agent is not shown a muted one.
pub fn list(request: &Request) -> Result<NoteList> {
    let book = notes::read(request)?;
    let shown = book.banks().iter().filter(|bank| !book.are_screened() || !bank.muted);
    let mut notes: Vec<NoteView> = shown.map(|bank| NoteView::of(&book, bank, bank.active_rules())).collect();
    notes.sort_by_key(|bank| bank.title.to_lowercase());
    Ok(NoteList { notes, problems: book.problems().to_vec() })
}

/// `name` is a bank's name or its id.
pub fn show(request: &Request, name: &str) -> Result<NoteView> {
    let book = notes::read(request)?;
    find(&book, name).map(|bank| NoteView::of(&book, bank, bank.active_rules()))
}

pub fn draft_blank(request: &Request, name: &str) -> Result<BankDraft> {
    let original = new_bank(request, name)?;
    Ok(original.draft(original.bank.clone()))
}

pub fn draft_edit(request: &Request, name: &str, edit: &BankEdit) -> Result<BankDraft> {
    let original = saved_bank(request, name)?;
    let (mut bank, today) = (original.bank.clone(), request.today());
    let by = if request.is_called_by_agent() { SaidBy::Agent } else { SaidBy::Developer };
    edit.focus.iter().for_each(|focus| banks::set_focus(&mut bank, focus));
    edit.replace.iter().try_for_each(|(old, new)| banks::replace(&mut bank, old, new, by, today))?;
    edit.add.iter().try_for_each(|line| banks::add_line(&mut bank, line, by, today))?;
    Ok(original.draft(bank))
}

/// `file` is an exported bank or any Markdown. Only with `overwrite` does it take the place of a bank of its name.
pub fn draft_import(request: &Request, file: &Path, name: Option<&str>, overwrite: bool) -> Result<BankDraft> {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let imported = read_import(&request.environment().expand(file))
        .and_then(|text| banks::import(&text, name, &stem, request.today()))
        .with_context(|| format!("cannot import {}", file.display()))?;
    let original = match new_bank(request, &imported.title) {
        Err(_) if overwrite => saved_bank(request, &imported.title)?,
        vacant => vacant.hint("import it under another with --name, or add --overwrite")?,
    };
    let mut bank = imported;
    (bank.id, bank.created) = (original.bank.id.clone(), original.bank.created);
    Ok(original.draft(bank))
}

pub fn save(request: &Request, draft: BankDraft) -> Result<NoteView> {
    let mut book = notes::change(request)?;
    let (BankDraft { name, bank, revision, .. }, at) = (draft, request.now());
    let current = if revision.is_some() { book.bank(&bank.id) } else { book.bank(&name) };
    if current.and_then(|current| book.revision(&current.id)) != revision {
        return Err(Error::refused(format!("`{name}` has changed since the draft was made")).hint("run this again"));
    }
    let id = if revision.is_some() {
        // An edit of the file gets a commit of its own, so that an undo comes back to it.
        book.commit("Keep the notes as they are", at)?;
        book.all_mut().filter(|old| old.id == bank.id).for_each(|old| old.clone_from(&bank));
        book.commit("Update a context bank", at).map(|_| bank.id)?
    } else {
        let id = book.add(bank);
        book.commit("Add a context bank", at).map(|_| id)?
    };
    drop(book);
    show(request, &id)
}

/// Takes back the bank's last change, or its deletion. Each call goes one further back.
pub fn undo(request: &Request, name: &str) -> Result<NoteView> {
    let id = notes::change(request)?.undo_bank(name, request.now())?;
    show(request, &id)
}

pub fn export(request: &Request, name: &str) -> Result<String> {
    banks::export(&saved_bank(request, name)?.bank)
}

pub fn delete(request: &Request, name: &str) -> Result<()> {
    let mut book = notes::change(request)?;
    let id = find(&book, name)?.id.clone();
    book.commit("Keep the notes as they are", request.now())?;
    book.delete(&id);
    book.commit("Delete a context bank", request.now()).map(drop)
}

fn new_bank(request: &Request, name: &str) -> Result<Original> {
    let bank = banks::blank(name, request.today())?;
    match notes::read(request)?.bank(&bank.title) {
        Some(other) => Err(Error::refused(format!("there is already a bank called `{}`", other.title))
            .hint("change it with `recall context update`, or choose another name")),
        None => Ok(Original { bank, revision: None }),
    }
}

/// The whole bank, which an agent gets only if nothing in it is kept from agents.
fn saved_bank(request: &Request, name: &str) -> Result<Original> {
    let book = notes::read(request)?;
    let bank = book.whole_bank(request, find(&book, name)?)?;
    Ok(Original { revision: book.revision(&bank.id), bank })
}

impl Original {
    fn draft(&self, bank: Note) -> BankDraft {
        let ended = |body: String| if body.is_empty() { body } else { body + "\n" };
        let (before, after) = (ended(self.bank.body()), ended(bank.body()));
        let is_new = self.revision.is_none();
        let sources = bank.active_rules().flat_map(|rule| rule.sources.clone());
        BankDraft {
            name: bank.title.clone(),
            is_new,
            is_changed: is_new || before != after || self.bank.other_keys != bank.other_keys,
            body: bank.body(),
            diff: Diff::of(&before, &after).diff,
            sources: itertools::Itertools::unique(sources).collect(),
            spending: None,
            revision: self.revision.clone(),
            bank,
        }
    }
}

fn find<'book>(book: &'book Notebook, name: &str) -> Result<&'book Note> {
    book.bank(name).ok_or_else(|| {
        let missing = Error::not_found(format!("there is no bank `{name}`")).hint("see `recall context list`");
        match book.problems().iter().find(|problem| problem.path.parent().is_some_and(|it| it.ends_with("banks"))) {
            Some(broken) => missing.cause(format!("{} cannot be read: {}", broken.path.display(), broken.problem)),
            None => missing,
        }
    })
}

fn read_import(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    if std::fs::File::open(path)?.take(LARGEST_IMPORT as u64 + 1).read_to_end(&mut bytes)? > LARGEST_IMPORT {
        return Err(
            Error::refused(format!("it is larger than {} kB", LARGEST_IMPORT >> 10)).hint("split it into several")
        );
    }
    let text =
        decode(&bytes).ok_or_else(|| Error::failed("it is not text in UTF-8 or UTF-16").hint("save it as UTF-8"))?;
    if text.trim().is_empty() {
        Err(Error::failed("it is empty").hint("`--blank` makes an empty bank"))
    } else {
        Ok(text)
    }
}

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark, with plain line breaks.
fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    (!is_damaged && !text.contains('\0')).then(|| text.replace("\r\n", "\n").replace('\r', "\n"))
}
