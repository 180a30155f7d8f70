//! Finds the day or month that a question names, such as `7 May 2026`, `in March` or `2026-05-07`.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
];

#[derive(Clone, Debug)]
pub struct NamedDate {
    year: Option<i16>,
    month: i8,
    day: Option<i8>,
    zone: TimeZone,
}

impl NamedDate {
    pub fn find(text: &str, zone: &TimeZone) -> Option<Self> {
        let text = text.to_lowercase();
        let words: Vec<&str> =
            text.split(|next: char| !next.is_alphanumeric() && next != '-').filter(|word| !word.is_empty()).collect();
        (0..words.len()).find_map(|at| {
            let (year, month, day) =
                numeric(words[at]).or_else(|| spelled(&words[..at], words[at], &words[at + 1..]))?;
            Some(Self { year, month, day, zone: zone.clone() })
        })
    }

    /// Whether a chat that ran between these Unix seconds falls on the date or in the week after, when people still
    /// talk about it.
    pub fn covers(&self, first: i64, last: i64) -> bool {
        let date = |second| Timestamp::from_second(second).ok().map(|at| self.zone.to_datetime(at).date());
        let (Some(first), Some(last)) = (date(first), date(last)) else { return false };
        let mut years = self.year.map_or(first.year() - 1..=last.year(), |year| year..=year);
        years.any(|year| {
            Date::new(year, self.month, self.day.unwrap_or(1)).is_ok_and(|start| {
                let end = if self.day.is_some() { start } else { start.last_of_month() };
                start <= last && first <= end.saturating_add(7.days())
            })
        })
    }
}

type Parts = (Option<i16>, i8, Option<i8>);

fn numeric(word: &str) -> Option<Parts> {
    let date = Date::strptime("%Y-%m-%d", word).ok().filter(|date| date.year() > 1900)?;
    Some((Some(date.year()), date.month(), Some(date.day())))
}

fn spelled(before: &[&str], word: &str, after: &[&str]) -> Option<Parts> {
    let month = MONTHS.iter().position(|name| *name == word || name[..3] == *word)? as i8 + 1;
    let previous = before.iter().rev().find(|word| **word != "of");
    let day = after.first().and_then(|word| day(word)).or_else(|| day(previous?));
    let year = after.iter().take(2).find_map(|word| word.parse().ok().filter(|year| (1900..2200).contains(year)));
    // `may` and `march` are also verbs.
    let is_introduced = matches!(before.last(), Some(&("in" | "of" | "during" | "last" | "early" | "late" | "mid")));
    (day.is_some() || year.is_some() || is_introduced).then_some((year, month, day))
}

fn day(word: &str) -> Option<i8> {
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word);
    digits.parse().ok().filter(|day| (1..=31).contains(day))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("what broke on 7 May, 2026?", Some(true))]
    #[case("the May 3rd outage", Some(true))]
    #[case("the 1st of May", Some(false))]
    #[case("2026-05-10 deploy", Some(true))]
    #[case("2026-05-11 deploy", Some(false))]
    #[case("the bug in May", Some(true))]
    #[case("May 2025", Some(false))]
    #[case("it may fail", None)]
    fn a_chat_of_10_may_2026(#[case] question: &str, #[case] is_covered: Option<bool>) {
        let at = "2026-05-10T12:00Z".parse::<Timestamp>().unwrap().as_second();
        assert_eq!(NamedDate::find(question, &TimeZone::UTC).map(|date| date.covers(at, at)), is_covered);
    }
}
