//! Finds the lines that came through a commit with only their layout or their place changed.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use super::line::{Fingerprint, LONGEST_WRAP, Line, joined};

/// One line, or as many as it takes to close the brackets that it opens.
struct Statement {
    lines: Range<usize>,
    fingerprint: Fingerprint,
    is_telling: bool,
}

/// For each line of `after`, the line of `before` that it came from, if any. Both count from 0.
///
/// Statements that stand once in each version are paired first, and then their neighbours for as long as they agree.
pub fn origins(before: &[Line], after: &[Line]) -> Vec<Option<usize>> {
    let (old, new) = (statements(before), statements(after));
    let (old_places, new_places) = (unique(&old), unique(&new));
    let mut pairs: Vec<Option<usize>> = new
        .iter()
        .map(|statement| new_places.get(&statement.fingerprint).and(old_places.get(&statement.fingerprint)).copied())
        .collect();
    let mut taken = vec![false; old.len()];
    pairs.iter().flatten().for_each(|&place| taken[place] = true);
    let forwards = (1..new.len()).map(|place| (place, place - 1, 1));
    let backwards = (1..new.len()).rev().map(|place| (place - 1, place, -1));
    for (place, neighbour, step) in forwards.chain(backwards) {
        if pairs[place].is_none()
            && let Some(next) = pairs[neighbour].and_then(|paired| paired.checked_add_signed(step))
            && old.get(next).is_some_and(|old| old.fingerprint == new[place].fingerprint && !taken[next])
        {
            (pairs[place], taken[next]) = (Some(next), true);
        }
    }

    let mut origins = vec![None; after.len()];
    for (new, old) in new.iter().zip(pairs).filter_map(|(new, pair)| Some((&new.lines, &old[pair?].lines))) {
        // Brackets that change within one line can change what it means.
        if old.len() > 1 || new.len() > 1 || before[old.start].brackets == after[new.start].brackets {
            for (offset, line) in new.clone().enumerate() {
                origins[line] = Some(old.start + if old.len() == new.len() { offset } else { 0 });
            }
        }
    }
    origins
}

fn statements(lines: &[Line]) -> Vec<Statement> {
    let (mut statements, mut start) = (Vec::new(), 0);
    while start < lines.len() {
        let depths = lines[start..].iter().take(LONGEST_WRAP).scan(0, |depth, line| {
            *depth += line.opens();
            Some(*depth)
        });
        let count = depths.into_iter().position(|depth| depth <= 0).map_or(1, |last| last + 1);
        let own = &lines[start..start + count];
        if !own.iter().all(Line::is_blank) {
            let fingerprint = joined(own).last().map_or(own[0].fingerprint, |(whole, _)| whole);
            statements.push(Statement {
                lines: start..start + count,
                fingerprint,
                is_telling: own.iter().any(|line| line.is_telling),
            });
        }
        start += count;
    }
    statements
}

fn unique(statements: &[Statement]) -> HashMap<Fingerprint, usize> {
    let telling = statements.iter().enumerate().filter(|(_, statement)| statement.is_telling);
    let places = telling.map(|(place, statement)| (statement.fingerprint, place)).into_group_map();
    places
        .into_iter()
        .filter(|(_, places)| places.len() == 1)
        .map(|(fingerprint, places)| (fingerprint, places[0]))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn origins_of(before: &str, after: &str) -> String {
        let lines = |text: &str| text.lines().map(Line::new).collect::<Vec<_>>();
        origins(&lines(before), &lines(after))
            .iter()
            .map(|line| line.map_or("-".to_owned(), |line| line.to_string()))
            .collect()
    }

    #[test]
    fn wrapped_and_moved_lines_keep_their_origin() {
        let before = "charge(customer, 'monthly')\npass\nsend_receipt(customer)";
        assert_eq!(
            origins_of(before, "send_receipt(customer)\ncharge(\n  customer, \"monthly\"\n)\npass\nnew_line()"),
            "20001-"
        );
    }

    #[test]
    fn new_brackets_are_a_change() {
        assert_eq!(origins_of("total = price + fee * 2", "total = (price + fee) * 2"), "-");
    }
}
