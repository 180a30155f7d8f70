//! Finds notes by their words. There are few notes, so each search reads them all and keeps no index.

use itertools::Itertools;

use super::{Note, Rule};
use crate::wording;

pub struct Found<'book> {
    pub note: &'book Note,
    /// The rules that matched, best first. If only the title did, all of them.
    pub rules: Vec<&'book Rule>,
    /// The share of the query that the note holds, from 0 to 1. Rare words weigh more.
    pub coverage: f64,
    score: f64,
}

/// The notes that hold words of `query`, best first. `rules_of` says which of a note's rules may be seen:
/// [`Note::served_rules`] for an agent, [`Note::active_rules`] for the person.
pub fn search<'book, Rules: Iterator<Item = &'book Rule>>(
    notes: impl IntoIterator<Item = &'book Note>,
    rules_of: impl Fn(&'book Note) -> Rules,
    query: &str,
) -> Vec<Found<'book>> {
    let query = wording::terms(query).into_iter().collect_vec();
    // For each term of the query, whether the text has it.
    let holds = |text: &str| {
        let terms = wording::terms(text);
        query.iter().map(|term| terms.contains(term)).collect_vec()
    };
    let mut documents = Vec::new();
    for note in notes {
        let aliases = note.aliases().into_values().flatten().join(" ");
        let title = holds(&format!("{} {aliases}", note.title));
        let rules = rules_of(note).map(|rule| (rule, holds(&rule.text))).collect_vec();
        let anywhere = (0..query.len()).map(|term| title[term] || rules.iter().any(|(_, holds)| holds[term]));
        if !rules.is_empty() {
            documents.push((note, anywhere.collect_vec(), title, rules));
        }
    }
    let rarity = |term: usize| {
        let holders = documents.iter().filter(|(_, anywhere, ..)| anywhere[term]).count();
        (1.0 + (documents.len() as f64 + 1.0) / (holders as f64 + 0.5)).ln()
    };
    let weights = (0..query.len()).map(rarity).collect_vec();
    let weigh = |holds: &[bool]| weights.iter().zip(holds).filter(|(_, holds)| **holds).map(|pair| pair.0).sum::<f64>();

    let found = documents.iter().filter(|(_, anywhere, ..)| anywhere.contains(&true)).map(|document| {
        let (note, anywhere, title, rules) = document;
        let rules = rules.iter().map(|(rule, holds)| (*rule, weigh(holds)));
        let rules = rules.sorted_by(|one, other| other.1.total_cmp(&one.1)).collect_vec();
        let best = rules[0].1;
        Found {
            note,
            rules: rules.into_iter().filter(|(_, score)| *score > 0.0 || best <= 0.0).map(|(rule, _)| rule).collect(),
            coverage: weigh(anywhere) / weights.iter().sum::<f64>(),
            score: weigh(anywhere) + (weigh(title) + best) / 2.0,
        }
    });
    let newest_first = found.sorted_by_key(|found| std::cmp::Reverse(found.note.last_seen));
    newest_first.sorted_by(|one, other| other.score.total_cmp(&one.score)).collect()
}
