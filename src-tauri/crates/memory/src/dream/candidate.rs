//! What a model may claim about a chat, and which of its claims are kept.
//!
//! Invariant: who said a thing, and when, comes from the chat and never from the model.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use recall_core::{ChatId, held, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Chat;
use super::excerpt::{Excerpt, Voice};
use crate::notes::{NoteType, Place};
use crate::wording;

pub(super) const LONGEST_RULE: usize = 500;
pub(super) const LONGEST_TITLE: usize = 80;
const LONGEST_EVIDENCE: usize = 300;

/// Words with which a person asks for something only this once.
const FOR_NOW: [&str; 6] = ["for now", "this time", "this once", "for today", "for the moment", "for this task"];

#[derive(Deserialize, JsonSchema)]
pub(super) struct Findings {
    pub candidates: Vec<Finding>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Finding {
    /// The exact words of the chat that show it.
    evidence: String,
    /// One sentence.
    text: String,
    #[serde(rename = "type")]
    #[schemars(with = "String", extend("enum" = NoteType::ALL.map(NoteType::name)))]
    kind: NoteType,
    /// The topic, in two to four words.
    title: String,
    /// False if it holds only for the task at hand.
    lasting: bool,
    /// True only for a preference that holds in every project.
    general: bool,
    /// If the text links two named things, the first, or "developer". Otherwise empty.
    subject: String,
    /// Such as "uses" or "is hosted on".
    relation: String,
    object: String,
    /// Other names that the chat gives the subject.
    aliases: Vec<String>,
}

/// A finding that the chat bears out. The archive stores it as JSON until it is in the notes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Candidate {
    pub chat: ChatId,
    pub at: Timestamp,
    pub day: Date,
    pub voice: Voice,
    pub place: Place,
    pub project_name: Option<String>,
    pub kind: NoteType,
    pub title: String,
    pub text: String,
    pub evidence: String,
    /// Subject, relation and object.
    pub link: Option<[String; 3]>,
    pub aliases: Vec<String>,
}

impl Finding {
    pub fn verify(self, excerpt: &Excerpt, chat: &Chat, zone: &TimeZone) -> Option<Candidate> {
        let origin = excerpt.origin(&self.evidence)?;
        let text = rule_text(&self.text).filter(|_| self.lasting)?;
        let is_preference = self.kind == NoteType::Preference;
        let evidence = format!(" {} ", wording::bare(&self.evidence));
        let is_for_now = FOR_NOW.iter().any(|words| evidence.contains(&format!(" {words} ")));
        if is_preference && (origin.voice != Voice::Typed || is_for_now) {
            return None;
        }
        let known = wording::bare(&format!("developer {text} {}", origin.message));
        let is_named = |name: &String| !wording::bare(name).is_empty() && known.contains(&wording::bare(name));
        let link = [self.subject, self.relation, self.object].map(|part| short_line(&part, LONGEST_TITLE));
        let link = Some(link)
            .filter(|[subject, relation, object]| is_named(subject) && is_named(object) && !relation.is_empty());
        let aliases = self.aliases.iter().map(|alias| short_line(alias, LONGEST_TITLE));
        let (at, is_general) = (origin.at.unwrap_or(chat.updated), is_preference && self.general);
        Some(Candidate {
            chat: chat.id.clone(),
            at,
            day: zone.to_datetime(at).date(),
            voice: origin.voice,
            place: if is_general { Place::Global { context: chat.context.clone() } } else { chat.place() },
            project_name: chat.project.as_ref().map(|project| project.name.clone()),
            kind: self.kind,
            title: short_line(&self.title, LONGEST_TITLE),
            text,
            evidence: short_line(&self.evidence, LONGEST_EVIDENCE),
            aliases: aliases.filter(|alias| link.is_some() && is_named(alias)).collect(),
            link,
        })
    }
}

/// A model's sentence as a rule, if it can be one. No Markdown in it can change the shape of its note.
pub(super) fn rule_text(sentence: &str) -> Option<String> {
    let line = text::one_line(sentence).replace("<!--", "<! --");
    let line = line.trim_start_matches("- ").trim_start_matches("* ").trim_start_matches(['#', ' ']);
    let is_sentence = !wording::bare(line).is_empty() && line.chars().count() <= LONGEST_RULE;
    (is_sentence && held::inspect(line).is_none()).then(|| line.to_owned())
}

pub(super) fn short_line(text: &str, limit: usize) -> String {
    text::clip(&text::one_line(text), limit).into_owned()
}
