//! The files in which recaps are kept for people and for `grep`.
//!
//! Invariant: each entry names its chat, so that it can be replaced or erased without knowing what it said.

use itertools::Itertools;
use recall_core::ChatId;
use recall_core::digest::Card;
use recall_core::text::one_line;

const MARK_OPENING: &str = "<!-- recall: chat ";
const MARK_CLOSING: &str = " -->";

/// A chat with its card.
pub struct Entry<'recap> {
    pub chat: &'recap ChatId,
    pub title: &'recap str,
    pub project: Option<&'recap str>,
    /// Local `YYYY-MM-DD HH:MM`.
    pub updated: String,
    pub card: &'recap Card,
}

/// The parts of a card that are not empty, each with its name and its lines.
pub fn parts(card: &Card) -> Vec<(&'static str, Vec<String>)> {
    let joined = |items: &[String]| vec![items.join(", ")];
    let mut parts = vec![
        ("Task", vec![card.task.clone()]),
        ("Outcome", vec![card.outcome.clone()]),
        ("Method", card.method.clone()),
        ("Entities", joined(&card.entities)),
        ("Files", joined(&card.artifacts.files)),
        ("Commands", card.artifacts.commands.clone()),
        ("Commits", joined(&card.artifacts.commits)),
        ("Next", card.next.clone()),
    ];
    parts.retain(|(_, lines)| lines.iter().any(|line| !line.is_empty()));
    parts
}

impl Entry<'_> {
    /// The chat's line in `INDEX.md`.
    pub fn line(&self) -> String {
        let Self { chat, title, project, updated, card } = self;
        let (files, entities) = (card.artifacts.files.join(", "), card.entities.join(", "));
        let project = project.unwrap_or("-");
        let fields = [updated, &chat.to_string(), project, card.status.id(), title, &card.outcome, &entities, &files];
        format!("- {}\n", fields.iter().filter(|field| !field.is_empty()).map(|field| inert(field)).join(" · "))
    }

    /// The whole card.
    pub fn section(&self) -> Section {
        let part = |(name, lines): &(&str, Vec<String>)| match &lines[..] {
            [line] => format!("- **{name}:** {}\n", inert(line)),
            _ => format!("- **{name}:**\n{}", lines.iter().map(|line| format!("  - {}\n", inert(line))).join("")),
        };
        self.headed(&parts(self.card).iter().map(part).join(""))
    }

    /// Only how it ended, and what is left.
    pub fn brief_section(&self) -> Section {
        let next = self.card.next.iter().map(|step| format!("- **Next:** {}\n", inert(step))).join("");
        self.headed(&format!("- **Outcome:** {}\n{next}", inert(&self.card.outcome)))
    }

    fn headed(&self, body: &str) -> Section {
        let heading = format!("## {} · {} · {}", self.updated, inert(self.title), self.card.status.id());
        Section { chat: inert(&self.chat.to_string()), text: format!("{heading}\n\n{body}") }
    }
}

/// What a file says about one chat. The text starts with the date, so sections sort by time.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Section {
    text: String,
    chat: String,
}

impl Section {
    pub fn is_about(&self, chat: &ChatId) -> bool {
        self.chat == inert(&chat.to_string())
    }
}

/// A file in `.recall/`. What stands above its first section is kept as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Document {
    pub preamble: String,
    pub sections: Vec<Section>,
}

impl Document {
    pub fn parse(text: &str) -> Self {
        let mut document = Self::default();
        for line in text.lines() {
            match line.trim_end().strip_prefix(MARK_OPENING).and_then(|rest| rest.strip_suffix(MARK_CLOSING)) {
                Some(chat) => document.sections.push(Section { text: String::new(), chat: chat.to_owned() }),
                None => {
                    let text = document.sections.last_mut().map_or(&mut document.preamble, |section| &mut section.text);
                    text.extend([line, "\n"]);
                }
            }
        }
        document
    }

    pub fn text(&self) -> String {
        let section =
            |Section { text, chat }: &Section| format!("\n{MARK_OPENING}{chat}{MARK_CLOSING}\n{}\n", text.trim());
        format!("{}\n{}", self.preamble.trim_end(), self.sections.iter().map(section).join(""))
    }
}

/// Whether this line of `INDEX.md` is the chat's.
pub fn is_line_of(line: &str, chat: &ChatId) -> bool {
    line.split(" · ").nth(1) == Some(&inert(&chat.to_string()))
}

/// One line in which nothing is taken for a tag, a comment, an image or a link.
fn inert(text: &str) -> String {
    let line = one_line(text);
    let opens_tag =
        |at: usize| line[at + 1..].starts_with(|next: char| next.is_ascii_alphabetic() || "!/?".contains(next));
    let disarmed =
        line.char_indices().map(|(at, character)| if character == '<' && opens_tag(at) { '‹' } else { character });
    disarmed.collect::<String>().replace("](", "] (")
}
