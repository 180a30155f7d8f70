//! A draft by the chosen model.
//!
//! Invariant: a point that names no source which was sent is dropped.

use itertools::Itertools;
use recall_core::{Result, held, redact};
use recall_llm::{Question, Role, Session};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Focus, Material, Point, material};
use crate::notes::Note;

const INSTRUCTIONS: &str = include_str!("prompt.md");

/// More than this costs more and drafts no better.
const MOST_BYTES: usize = 200_000;
/// What the answer's schema takes of a question's room, and what each source takes beside its text.
const OVERHEAD: usize = 1000;
const OVERHEAD_OF_A_SOURCE: usize = 100;

#[derive(Deserialize, JsonSchema)]
struct Answer {
    points: Vec<Written>,
}

#[derive(Deserialize, JsonSchema)]
struct Written {
    text: String,
    sources: Vec<i64>,
}

/// One call. The most important point comes first.
pub fn ask(session: &mut Session<'_>, bank: &Note, materials: &[Material], focus: &Focus) -> Result<Vec<Point>> {
    let size = super::room(bank, focus)?;
    let sendable = |text: &str| held::inspect(text).is_none().then(|| redact::redact(text).into_owned());
    let standing = bank.active_rules().filter(|rule| !rule.muted && !super::is_drafted(rule));
    let standing = standing.filter_map(|rule| sendable(&rule.text)).collect_vec();
    let earlier =
        super::drafted(bank).filter_map(|point| Some(("last draft".to_owned(), sendable(&point.text)?, point.sources)));

    let taken =
        INSTRUCTIONS.len() + bank.body().len() + OVERHEAD + OVERHEAD_OF_A_SOURCE * (materials.len() + bank.rules.len());
    // JSON spells quotes and line breaks with two bytes.
    let room = session.room(Role::Main).min(MOST_BYTES).saturating_sub(taken) * 9 / 10;
    let read = materials.iter().zip(material::excerpts(materials, room));
    let read = read.map(|(material, excerpt)| (material.source(), excerpt, vec![material.source()]));
    let sources = read.chain(earlier).collect_vec();

    let numbered =
        (1..).zip(&sources).map(|(number, (name, text, _))| json!({"number": number, "name": name, "text": text}));
    let prompt = json!({
        "bank": bank.title,
        "focus": focus.description(),
        "most_points": size.lines,
        "most_words": size.words.saturating_sub(size.lines).max(1),
        "standing": standing,
        "sources": numbered.collect_vec(),
    });
    let chats = sources.iter().flat_map(|(.., sources)| sources).unique().filter_map(|source| source.parse().ok());
    let question = Question::new::<Answer>("bank", chats.collect(), INSTRUCTIONS, prompt.to_string());
    let Answer { points } = session.ask(Role::Main, &question)??;
    let point = |Written { text, sources: numbers }| {
        let cited = numbers.into_iter().filter_map(|number| sources.get(usize::try_from(number).ok()?.checked_sub(1)?));
        Point { text, sources: cited.flat_map(|(.., sources)| sources.clone()).unique().collect() }
    };
    Ok(points.into_iter().map(point).filter(|point| !point.sources.is_empty()).collect())
}
