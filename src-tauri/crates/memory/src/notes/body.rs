//! The Markdown under the front matter, and how the rules follow it when the person edits it.
//!
//! Invariant: the body wins. A sentence that is still there keeps its rule, whatever was done around it.

use itertools::Itertools;
use jiff::civil::Date;

use super::{Note, Rule};
use crate::wording;

/// A new sentence that is at least this much like a vanished one is a correction of it.
const CORRECTION_LIKENESS: f64 = 0.3;

/// How the person laid the note out. It is written back as it is, until a rule changes.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Body {
    text: String,
    /// The texts of the active rules that `text` shows.
    shows: Vec<String>,
    /// Each heading, with the rule that follows it.
    headings: Vec<(String, Option<String>)>,
}

#[derive(Debug, PartialEq)]
enum Piece {
    Heading(String),
    /// The rule with this id, word for word.
    Kept(String),
    New(String),
}

impl Note {
    /// The active rules as Markdown: one as plain text, several as bullets.
    pub fn body(&self) -> String {
        if self.active_rules().map(|rule| &rule.text).eq(&self.body.shows) {
            return self.body.text.clone();
        }
        let is_single = self.active_rules().count() == 1;
        let headings = |before: Option<&str>| {
            let anchor = |id: &Option<String>| id.as_deref().and_then(|id| self.rule(id)).map(|rule| rule.id.as_str());
            let here = self.body.headings.iter().filter(|(_, id)| anchor(id) == before);
            here.map(|(heading, _)| format!("\n{heading}\n\n")).join("")
        };
        let mut text = String::new();
        for rule in &self.rules {
            text += &headings(Some(&rule.id));
            if rule.is_active() && is_single {
                text += &format!("{}\n", rule.text);
            } else if rule.is_active() {
                text += &format!("- {}\n", rule.text.replace('\n', "\n  "));
            }
        }
        (text + &headings(None)).trim().to_owned()
    }

    /// Makes the rules say what `body` says. Returns whether any rule changed.
    pub fn set_body(&mut self, body: &str, today: Date) -> bool {
        let body = body.lines().map(str::trim_end).join("\n").trim().to_owned();
        let pieces = self.pieces(&body);
        let is_kept = |rule: &&Rule| pieces.contains(&Piece::Kept(rule.id.clone()));
        let mut vanished: Vec<Rule> = self.active_rules().filter(|rule| !is_kept(rule)).cloned().collect();
        let changed = !vanished.is_empty() || pieces.iter().any(|piece| matches!(piece, Piece::New(_)));

        let (mut order, mut headings) = (Vec::new(), Vec::<(String, Option<String>)>::new());
        for piece in pieces {
            let id = match piece {
                Piece::Heading(heading) => {
                    headings.push((heading, None));
                    continue;
                }
                Piece::Kept(id) => id,
                Piece::New(text) => self.write_by_hand(&text, &mut vanished, today),
            };
            headings.iter_mut().for_each(|(_, before)| _ = before.get_or_insert_with(|| id.clone()));
            order.push(id);
        }
        for rule in self.rules.iter_mut().filter(|rule| vanished.iter().any(|gone| gone.id == rule.id)) {
            rule.reject(today, "deleted by hand");
        }
        self.arrange(&order);
        self.body = Body { text: body, shows: self.active_rules().map(|rule| rule.text.clone()).collect(), headings };
        if changed {
            self.touch(today);
        }
        changed
    }

    /// Replaces a rule with the person's wording, and returns the new rule's id.
    pub fn correct(&mut self, id: &str, text: &str, today: Date) -> String {
        if let Some(old) = self.rule_mut(id) {
            old.reject(today, "corrected by hand");
        }
        self.add_replacement(id, Rule::by_hand(text, today))
    }

    fn write_by_hand(&mut self, text: &str, vanished: &mut Vec<Rule>, today: Date) -> String {
        let likenesses = vanished.iter().map(|old| wording::likeness(&old.text, text)).enumerate();
        match likenesses.max_by(|one, other| one.1.total_cmp(&other.1)) {
            Some((position, CORRECTION_LIKENESS..)) => self.correct(&vanished.remove(position).id, text, today),
            _ => self.add_rule(Rule::by_hand(text, today)),
        }
    }

    /// Puts the active rules in the body's order. The retired ones stay where they are.
    fn arrange(&mut self, order: &[String]) {
        let mut active = order.iter().filter_map(|id| self.rule(id).cloned()).collect_vec().into_iter();
        for slot in self.rules.iter_mut().filter(|rule| rule.is_active()) {
            if let Some(rule) = active.next() {
                *slot = rule;
            }
        }
    }

    fn pieces(&self, body: &str) -> Vec<Piece> {
        // A long rule may contain a short one, so the long ones are looked for first.
        let mut unseen = self.active_rules().sorted_by_key(|rule| std::cmp::Reverse(rule.text.len())).collect_vec();
        let mut stretches = vec![Err(body)];
        unseen.retain(|rule| !rule.text.trim().is_empty());
        for rule in unseen {
            let found = stretches.iter().enumerate().find_map(|(position, stretch)| {
                let text: &str = stretch.err()?;
                find_sentence(text, &rule.text).map(|(before, after)| (position, before, after))
            });
            if let Some((position, before, after)) = found {
                stretches.splice(position..=position, [Err(before), Ok(rule), Err(after)]);
            }
        }
        let pieces = stretches.into_iter().flat_map(|stretch| match stretch {
            Ok(rule) => vec![Piece::Kept(rule.id.clone())],
            Err(text) => new_pieces(text),
        });
        pieces.collect()
    }
}

/// The text before and after `sentence`, where it stands whole in `text`, however its lines are wrapped.
fn find_sentence<'text>(text: &'text str, sentence: &str) -> Option<(&'text str, &'text str)> {
    let ends_sentence = |text: &str| text.ends_with(['.', '!', '?', '。']);
    text.match_indices(sentence.split_whitespace().next()?).find_map(|(start, _)| {
        let rest = |rest: &'text str, word: &str| rest.trim_start().strip_prefix(word);
        let (before, after) = (&text[..start], sentence.split_whitespace().try_fold(&text[start..], rest)?);
        let line = before.rsplit('\n').next().unwrap_or_default();
        let starts =
            line.trim().is_empty() || after_bullet(line.trim_start()) == Some("") || ends_sentence(line.trim());
        let is_followed_by_space = after.starts_with(' ') || sentence.ends_with('。');
        let ends = after.is_empty() || after.starts_with('\n') || (ends_sentence(sentence) && is_followed_by_space);
        (starts && ends).then_some((before, after))
    })
}

/// Cuts text that belongs to no rule into headings, bullets and paragraphs. A code block stays with what it follows.
fn new_pieces(text: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let (mut is_open, mut in_code) = (false, false);
    for line in text.lines() {
        let is_fence = line.trim_start().starts_with("```");
        let continues = in_code || is_fence || (is_open && !line.is_empty() && after_bullet(line).is_none());
        match pieces.last_mut() {
            _ if !in_code && line.starts_with('#') && line.trim_start_matches('#').starts_with(' ') => {
                pieces.push(Piece::Heading(line.to_owned()));
            }
            Some(Piece::New(open)) if continues => *open += &format!("\n{}", line.strip_prefix("  ").unwrap_or(line)),
            _ if line.trim().is_empty() => {}
            _ => pieces.push(Piece::New(after_bullet(line.trim_start()).unwrap_or(line).trim().to_owned())),
        }
        in_code ^= is_fence;
        is_open = !line.trim().is_empty();
    }
    pieces.retain(|piece| !matches!(piece, Piece::New(text) if text.trim().is_empty()));
    pieces
}

fn after_bullet(line: &str) -> Option<&str> {
    let after_number = line.trim_start_matches(|character: char| character.is_ascii_digit());
    let rest = if after_number.len() < line.len() {
        after_number.strip_prefix(['.', ')'])?
    } else {
        line.strip_prefix(['-', '*', '+'])?
    };
    (rest.is_empty() || rest.starts_with(' ')).then(|| rest.trim_start())
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;
    use rstest::rstest;

    use super::*;
    use crate::notes::{NoteStatus, NoteType, SaidBy};

    const TODAY: Date = date(2026, 12, 25);

    fn note() -> Note {
        let mut note = Note::new(NoteType::Fact, "Money", date(2026, 1, 1));
        for (id, text) in [("cents", "Prices are kept in cents."), ("tax", "Tax is added last.")] {
            note.rules.push(Rule { id: id.to_owned(), text: text.to_owned(), ..Rule::default() });
        }
        note
    }

    fn active(note: &Note) -> Vec<&str> {
        note.active_rules().map(|rule| rule.text.as_str()).collect()
    }

    #[rstest]
    #[case::as_written("- Prices are kept in cents.\n- Tax is added last.")]
    #[case::windows("* Prices are kept in cents.  \r\n* Tax is added last.\r\n")]
    #[case::one_paragraph("Prices are kept\nin cents. Tax is added last.")]
    #[case::reordered("# Money\n\n1. Tax is added last.\n2. Prices are kept in cents.")]
    fn a_new_layout_changes_no_rule(#[case] body: &str) {
        let mut note = note();
        assert!(!note.set_body(body, TODAY));
        assert_eq!(note.rules.len(), 2);
        assert_eq!(note.body(), body.lines().map(str::trim_end).join("\n"));
    }

    #[test]
    fn an_edited_sentence_replaces_its_rule_and_the_rest_keep_theirs() {
        let mut note = note();
        assert!(note.set_body("- Prices are kept in cents. Never floats.\n- Tax is added first.", TODAY));
        assert_eq!(active(&note), ["Prices are kept in cents.", "Never floats.", "Tax is added first."]);
        assert!(note.rule("cents").unwrap().is_active());
        let old = note.rule("tax").unwrap();
        let new = note.rule(old.replaced_by.as_ref().unwrap()).unwrap();
        assert_eq!((old.rejected, new.text.as_str(), new.said_by), (true, "Tax is added first.", SaidBy::Developer));
    }

    #[test]
    fn words_put_in_front_of_a_sentence_change_it() {
        let mut note = note();
        note.set_body("- Prices are kept in cents.\n- It is false that Tax is added last.", TODAY);
        assert_eq!(active(&note), ["Prices are kept in cents.", "It is false that Tax is added last."]);
    }

    #[test]
    fn an_emptied_body_retires_the_note() {
        let mut note = note();
        note.set_body("", TODAY);
        assert_eq!((note.status, note.rules.iter().all(|rule| rule.rejected)), (NoteStatus::Retired, true));
    }

    #[test]
    fn headings_and_code_outlast_a_later_change() {
        let mut note = note();
        note.set_body("# Money\n\n- Prices are kept in cents.\n- Round so:\n```\nround(x)\n\n# up\n```", TODAY);
        note.add_rule(Rule::by_hand("Totals are exact.", TODAY));
        let body = note.body();
        assert!(body.starts_with("# Money\n\n- Prices are kept in cents.\n- Round so:\n  ```\n  round(x)"), "{body}");
        assert!(!note.set_body(&body, TODAY));
        assert_eq!(note.active_rules().count(), 3);
    }
}
