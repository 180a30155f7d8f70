//! Notes on their way into a bundle or out of one, and rules from other programs' memory files.
//!
//! Invariant: an import only adds and retires. What the person deleted here, or forgot with its chat, stays out.

use std::collections::HashSet;
use std::path::Path;

use jiff::Timestamp;
use recall_core::redact::redact;
use recall_core::{Context, Result, held};
use recall_store::private;
use serde_json::Value;

use super::book::is_note;
use super::deleted::{self, Register};
use super::{Note, NoteType, Notebook, OpenNotebook, Place, Rule, SaidBy, forget};
use crate::wording;

/// Something to import.
#[derive(Clone, Debug)]
pub enum Incoming {
    /// A file of another notes folder. `path` has `/` between its parts.
    File { path: String, text: String },
    /// Sentences that nobody vouches for.
    Unverified { title: String, rules: Vec<String>, source: String, project: Option<(Place, String)> },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NotesIntake {
    pub new_notes: u32,
    pub changed_notes: u32,
    /// The files that are written as they came, by their paths.
    verbatim: Vec<(String, String)>,
}

impl Notebook {
    /// The path and the redacted text of each note that is `wanted`.
    pub fn copies(&self, wanted: impl Fn(&Note) -> bool) -> Result<Vec<(String, String)>> {
        let files = self.files.values().filter(|file| wanted(&file.parsed.note));
        files.map(|file| Ok((with_slashes(&file.path), redacted(&file.text, &file.parsed.note)?))).collect()
    }

    /// The same for what else a backup needs: the files that cannot be read as notes, and the list of deleted notes.
    pub fn other_copies(&self) -> Vec<(String, String)> {
        let unreadable = self.problems().iter().map(|problem| problem.path.clone()).filter(|path| is_note(path));
        let copy = |path: std::path::PathBuf| {
            let bytes = std::fs::read(Some(&path).filter(|path| path.is_file())?).ok()?;
            let text = redact(&encoding_rs::UTF_8.decode(&bytes).0).into_owned();
            Some((with_slashes(path.strip_prefix(self.folder()).ok()?), text))
        };
        let mut register = Register::default();
        register.rejected.clone_from(&self.register.rejected);
        register.rejected.values_mut().for_each(|trace| trace.title = redact(&trace.title).into_owned());
        let register = (!register.rejected.is_empty()).then(|| (deleted::FILE.to_owned(), register.render()));
        unreadable.filter_map(copy).chain(register).collect()
    }

    /// Changes this notebook as an import would, and writes nothing.
    pub fn take_in(&mut self, incoming: &[Incoming], forgotten: &[String]) -> Result<NotesIntake> {
        let mut intake = NotesIntake::default();
        let mut deleted_there = Register::default();
        for item in incoming {
            match item {
                Incoming::File { path, text } if path == deleted::FILE => {
                    deleted_there = serde_json::from_str(text).with_context(|| format!("cannot read its {path}"))?;
                }
                Incoming::File { path, text } => self.take_file(path, text, forgotten, &mut intake)?,
                Incoming::Unverified { title, rules, source, project } => {
                    let mut note = Note::new(NoteType::Fact, &redact(title), self.today());
                    project.iter().for_each(|(place, name)| note.move_to(place, Some(name)));
                    self.take_unverified(note, rules, source, &mut intake);
                }
            }
        }
        for (id, mut trace) in deleted_there.rejected {
            if self.all().all(|note| note.id != id) {
                trace.title = redact(&trace.title).into_owned();
                self.register.rejected.entry(id).or_insert(trace);
            }
        }
        Ok(intake)
    }

    fn take_file(&mut self, path: &str, text: &str, forgotten: &[String], intake: &mut NotesIntake) -> Result<()> {
        // A hidden folder could be `.git`, whose files make git run programs.
        if !is_note(Path::new(path)) || path.split(['/', '\\']).any(|part| part.starts_with('.')) {
            return Ok(());
        }
        let target = self.folder().join(path);
        if target.is_file() && std::fs::read(&target)? == text.as_bytes() {
            return Ok(());
        }
        let (is_free, name) = (!target.exists(), Path::new(path).file_stem().unwrap_or_default().to_string_lossy());
        let parse = |text: &str| Note::parse(text, &name, self.today());
        let text = parse(text).map_or_else(|_| Ok(redact(text).into_owned()), |it| redacted(text, &it.note))?;
        let Ok(parsed) = parse(&text) else {
            if is_free && !forgotten.iter().any(|chat| text.contains(chat)) {
                intake.verbatim.push((path.to_owned(), text));
            }
            return Ok(());
        };
        let mut note = parsed.note.clone();
        forget::strip_chats(&mut note, forgotten);
        // Holding trusts what the developer said, and anybody can write that into a bundle.
        let doubtful = |rule: &&mut Rule| rule.said_by == SaidBy::Developer && held::inspect(&rule.text).is_some();
        note.rules.iter_mut().filter(doubtful).for_each(|rule| rule.said_by = SaidBy::Unverified);

        if self.all().any(|own| own.id == note.id) {
            intake.changed_notes += u32::from(self.merge_note(note));
        } else if !self.register.rejected.contains_key(&note.id)
            && (parsed.note.rules.is_empty() || !note.rules.is_empty())
        {
            intake.new_notes += 1;
            if is_free && note == parsed.note {
                intake.verbatim.push((path.to_owned(), text));
            } else if note.id.starts_with('.') || note.id.contains(['/', '\\', ':']) {
                // The id names the file.
                self.add(note);
            } else {
                self.insert(note);
            }
        }
        Ok(())
    }

    /// Adds the rules that the note of the same id lacks, and retires those that `other` has. Says whether any was.
    fn merge_note(&mut self, mut other: Note) -> bool {
        let (place, today) = (other.place(), self.today());
        other.rules.retain(|rule| !rule.is_active() || !self.rejects(&place, &rule.text));
        let Some(note) = self.all_mut().find(|own| own.id == other.id) else { return false };
        let before = note.rules.clone();
        for rule in other.rules {
            match note.rules.iter_mut().find(|own| own.id == rule.id || own.text == rule.text) {
                Some(own) if own.is_active() && !rule.is_active() && own.id == rule.id => *own = rule,
                Some(_) => {}
                None => note.rules.push(rule),
            }
        }
        let is_changed = note.rules != before;
        if is_changed {
            note.touch(today);
        }
        is_changed
    }

    fn take_unverified(&mut self, empty: Note, rules: &[String], source: &str, intake: &mut NotesIntake) {
        let (place, today) = (empty.place(), self.today());
        let here = self.notes().iter().filter(|note| note.place() == place);
        let mut known: HashSet<_> = here.flat_map(|note| &note.rules).map(|rule| wording::bare(&rule.text)).collect();
        let mut rules: Vec<String> = rules.iter().map(|text| redact(text).into_owned()).collect();
        rules.retain(|text| known.insert(wording::bare(text)) && !self.rejects(&place, text));
        if rules.is_empty() {
            return;
        }
        let is_it = |note: &&Note| {
            note.place() == place && note.title == empty.title && note.sources.iter().any(|own| own == source)
        };
        let earlier = self.notes().iter().find(is_it).map(|note| note.id.clone());
        *(if earlier.is_some() { &mut intake.changed_notes } else { &mut intake.new_notes }) += 1;
        let id = earlier.unwrap_or_else(|| self.add(empty));
        if let Some(note) = self.note_mut(&id) {
            for text in rules {
                let sources = vec![source.to_owned()];
                note.add_rule(Rule { said_by: SaidBy::Unverified, sources, ..Rule::by_hand(&text, today) });
            }
            note.touch(today);
        }
    }
}

impl OpenNotebook {
    /// Does what [`Notebook::take_in`] shows, as one commit.
    pub fn import(&mut self, incoming: &[Incoming], forgotten: &[String], now: Timestamp) -> Result<NotesIntake> {
        let register = self.register.clone();
        let intake = self.take_in(incoming, forgotten)?;
        if intake == NotesIntake::default() && self.register == register {
            return Ok(intake);
        }
        for (path, text) in &intake.verbatim {
            private::write(&self.folder().join(path), text.as_bytes())?;
        }
        // Saving reads the folder again, so the commit's own saving puts the new files into the indexes.
        self.save()?;
        self.commit("Import", now).map(|_| intake)
    }
}

/// The `text` of a note's file without secrets. Masking one in the front matter as mere text could break its YAML.
fn redacted(text: &str, note: &Note) -> Result<String> {
    fn redact_strings(value: &mut Value) {
        match value {
            Value::String(text) => *text = redact(text).into_owned(),
            Value::Array(items) => items.iter_mut().for_each(redact_strings),
            Value::Object(fields) => fields.values_mut().for_each(redact_strings),
            _ => {}
        }
    }
    let whole = serde_json::to_value(note)?;
    let mut clean = whole.clone();
    redact_strings(&mut clean);
    if clean == whole { Ok(redact(text).into_owned()) } else { serde_json::from_value::<Note>(clean)?.render() }
}

fn with_slashes(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}
