//! Context banks: named notes that the person makes on purpose, and that an agent reads when it is asked to.
//!
//! Invariant: a draft replaces only lines that an earlier draft wrote. What the person wrote, imported, muted or
//! deleted stands.

mod extract;
mod focus;
mod material;
mod model;
pub mod repository;

use itertools::Itertools;
use jiff::civil::Date;
use recall_core::{Error, Result, redact, text};

pub use self::extract::extract;
pub use self::focus::{Focus, Preset, Size};
pub use self::material::Material;
pub use self::model::ask;
use crate::notes::{Note, NoteType, Place, Rule, SaidBy};
use crate::wording;

pub const LARGEST_BODY: usize = 64 << 10;

const LONGEST_NAME: usize = 48;
const LONGEST_POINT: usize = 400;
const FOCUS: &str = "focus";
const REPOSITORY: &str = "repository";

/// A sentence that is at least this much like another says the same.
const SAME_POINT: f64 = 0.7;

/// One line of a draft.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Point {
    pub text: String,
    /// Chat ids, and `file:` with a path in the repository.
    pub sources: Vec<String>,
}

/// A bank with nothing in it. The notebook gives it an id.
pub fn blank(name: &str, today: Date) -> Result<Note> {
    let name = text::one_line(&redact::redact(name));
    if wording::bare(&name).is_empty() || name.chars().count() > LONGEST_NAME {
        return Err(Error::invalid(format!(
            "a bank's name has a letter or digit, and at most {LONGEST_NAME} characters"
        ))
        .hint("try one such as `payments`"));
    }
    let mut bank = Note::new(NoteType::Fact, &name, today);
    bank.move_to(&Place::Bank, None);
    Ok(bank)
}

/// A bank from an exported file, or from any Markdown. `name` wins over the file's title, and that over `file_name`.
///
/// Whoever wrote the file, it is not taken for the person's word.
pub fn import(file: &str, name: Option<&str>, file_name: &str, today: Date) -> Result<Note> {
    let file = file.lines().map(str::trim_end).join("\n");
    let parts = file.trim_start().strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n"));
    let theirs = match Note::parse(&file, file_name, today) {
        Ok(parsed) => Some(parsed.note),
        // A damaged export may say which lines are muted. Another tool's front matter says nothing that a bank needs.
        Err(error) if file.trim_start().starts_with("---\n") && file.contains("\nscope: bank\n") => return Err(error),
        Err(_) => None,
    };
    let plain = parts.map_or(file.as_str(), |(_, body)| body).to_owned();
    let mut bank = blank(name.or(theirs.as_ref().map(|note| note.title.as_str())).unwrap_or(file_name), today)?;
    let body = storable(&theirs.as_ref().map_or(plain, Note::body))?;
    bank.set_body(&body, today);
    for rule in &mut bank.rules {
        let original = theirs.iter().flat_map(Note::active_rules).find(|original| original.text == rule.text);
        let sources = original.iter().flat_map(|original| &original.sources);
        rule.sources = sources.map(|source| text::one_line(&redact::redact(source))).collect();
        (rule.said_by, rule.muted) = (SaidBy::Unverified, original.is_some_and(|original| original.muted));
    }
    if let Some(focus) = theirs.as_ref().and_then(focus_of) {
        set_focus(&mut bank, &focus);
    }
    bank.touch(today);
    Ok(bank)
}

/// The bank as a file for another machine, without its retired lines and the path of its repository.
pub fn export(bank: &Note) -> Result<String> {
    let mut bank = bank.clone();
    bank.rules.retain(Rule::is_active);
    bank.other_keys.shift_remove(REPOSITORY);
    Ok(redact::redact(&bank.render()?).into_owned())
}

pub fn focus_of(bank: &Note) -> Option<Focus> {
    bank.other_keys.get(FOCUS)?.as_str()?.parse().ok()
}

pub fn set_focus(bank: &mut Note, focus: &Focus) {
    bank.other_keys.insert(FOCUS.to_owned(), focus.to_string().into());
}

/// The folder that the bank was last drafted from.
pub fn repository_of(bank: &Note) -> Option<&str> {
    bank.other_keys.get(REPOSITORY)?.as_str()
}

pub fn set_repository(bank: &mut Note, folder: &str) {
    bank.other_keys.insert(REPOSITORY.to_owned(), folder.into());
}

/// Replaces the one place where the body says `old`. The changed line keeps its sources, so it is forgotten with them.
pub fn replace(bank: &mut Note, old: &str, new: &str, by: SaidBy, today: Date) -> Result<()> {
    let (body, old) = (bank.body(), old.replace("\r\n", "\n"));
    match body.matches(old.as_str()).count() {
        _ if old.trim().is_empty() => {
            Err(Error::invalid("the text to replace is empty").hint("use --add to add a line"))
        }
        0 => Err(Error::not_found(format!("`{}` does not say {}", bank.title, text::quoted(&old)))
            .hint("copy the text from `recall context show`")),
        1 => rewrite(bank, &body.replace(&old, new).lines().filter(|line| line.trim() != "-").join("\n"), by, today),
        times => Err(Error::failed(format!("`{}` says {} {times} times", bank.title, text::quoted(&old)))
            .hint("include more of the line")),
    }
}

pub fn add_line(bank: &mut Note, line: &str, by: SaidBy, today: Date) -> Result<()> {
    let line = text::one_line(line);
    if line.is_empty() {
        return Err(Error::invalid("the line to add is empty"));
    }
    rewrite(bank, &format!("{}\n- {line}", bank.body()), by, today)
}

/// What the lines that stand leave of the focus's limits for a draft.
pub fn room(bank: &Note, focus: &Focus) -> Result<Size> {
    let (whole, drafted) = (Size::of(&bank.body()), drafted(bank).map(|point| Size::of_point(&point.text)).sum());
    let standing = whole.less(drafted).unwrap_or_default();
    focus.limit().less(standing).filter(|room| room.lines > 0 && room.words > 1).ok_or_else(|| {
        Error::refused(format!("the lines that you put into `{}` leave no room for a draft", bank.title))
            .cause(format!("the limit is {}", focus.limit()))
            .hint("shorten them, or draft into another bank")
    })
}

/// Puts `points` in the place of the last draft, as many of the first as the focus allows. Returns how many it took.
pub fn redraft(bank: &mut Note, points: &[Point], focus: &Focus, today: Date) -> usize {
    let earlier = bank.rules.extract_if(.., |rule| is_drafted(rule)).collect_vec();
    let mut taken = 0;
    for point in points {
        let text = text::clip(&text::one_line(&redact::redact(&point.text)), LONGEST_POINT).into_owned();
        if text.is_empty() || bank.rules.iter().any(|rule| wording::likeness(&rule.text, &text) >= SAME_POINT) {
            continue;
        }
        let first_seen = earlier.iter().find(|rule| rule.text == text).and_then(|rule| rule.first_seen);
        let (first_seen, last_seen, sources) = (first_seen.or(Some(today)), Some(today), point.sources.clone());
        bank.add_rule(Rule { text, first_seen, last_seen, sources, ..Rule::default() });
        if focus.limit().less(Size::of(&bank.body())).is_some() {
            taken += 1;
        } else {
            bank.rules.pop();
        }
    }
    bank.sources.retain(|source| !source.starts_with(material::FILE));
    set_focus(bank, focus);
    bank.touch(today);
    taken
}

/// The lines that the next draft may keep, change or drop.
fn drafted(bank: &Note) -> impl Iterator<Item = Point> {
    let rules = bank.rules.iter().filter(|rule| is_drafted(rule));
    rules.map(|rule| Point { text: rule.text.clone(), sources: rule.sources.clone() })
}

fn is_drafted(rule: &Rule) -> bool {
    rule.is_active() && !rule.muted && rule.said_by == SaidBy::Unverified && !rule.sources.is_empty()
}

fn rewrite(bank: &mut Note, body: &str, by: SaidBy, today: Date) -> Result<()> {
    let before = bank.clone();
    bank.set_body(&storable(body)?, today);
    let gone = before.active_rules().filter(|old| !bank.rule(&old.id).is_some_and(Rule::is_active));
    let sources = gone.flat_map(|old| old.sources.clone()).unique().collect_vec();
    for rule in bank.rules.iter_mut().filter(|rule| before.rule(&rule.id).is_none()) {
        (rule.said_by, rule.sources) = (by, sources.clone());
    }
    let (was, is) = (Size::of(&before.body()), Size::of(&bank.body()));
    match focus_of(bank) {
        Some(focus @ Focus::Preset(_)) if focus.limit().less(is).is_none() && was.less(is).is_none() => {
            Err(Error::refused(format!("that would make `{}` {is}", bank.title))
                .cause(format!("the preset `{focus}` allows {}", focus.limit()))
                .hint("take something out, or leave the preset by adding --focus TEXT"))
        }
        _ => Ok(()),
    }
}

fn storable(body: &str) -> Result<String> {
    const MOST_LINES: usize = 1000;
    if body.len() > LARGEST_BODY || body.lines().count() > MOST_LINES {
        return Err(Error::refused(format!("a bank holds at most {} kB in {MOST_LINES} lines", LARGEST_BODY >> 10))
            .hint("split it into several"));
    }
    Ok(text::printable(&redact::redact(body)).into_owned())
}
