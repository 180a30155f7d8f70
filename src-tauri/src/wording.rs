//! Words for lost work and plans' limits, which the tray's menu and the notifications share.

use recall_core::ChatId;
use recall_engine::coordination::{Limit, Lost};

use crate::language::t;

/// Whose work it is, and where it was: `your work in cart.py`.
pub fn work(Lost { chats, persons, files, .. }: &Lost) -> String {
    let agent = chats.first().map_or("", |chat| chat.agent().title());
    let work = match persons {
        true => t!("your-work", chats = chats.len(), agent = agent),
        false => t!("their-work", chats = chats.len(), agent = agent),
    };
    match files.as_slice() {
        [file] => t!("work-in-file", work = work, file = file.file_name().unwrap_or_default().to_string_lossy()),
        several => t!("work-in-files", work = work, count = several.len()),
    }
}

/// Who removed what, and with what.
pub fn loss(lost: &Lost, name_of: impl Fn(&ChatId) -> String) -> String {
    let cause = match lost.cause.as_str() {
        "an edit" => t!("cause-edit"),
        "a command" => t!("cause-command"),
        "a commit" => t!("cause-commit"),
        command => command.to_owned(),
    };
    match &lost.by {
        Some(chat) => t!("news-loss-by-chat", chat = name_of(chat), work = work(lost), cause = cause),
        None => t!("news-loss-outside", work = work(lost)),
    }
}

/// Some servers state a window a minute short.
pub fn window(limit: &Limit) -> String {
    match limit.window_minutes.saturating_add(30) / 60 {
        0 => t!("minutes", count = limit.window_minutes),
        168 => t!("week"),
        hours @ 48.. => t!("days", count = hours / 24),
        hours => t!("hours", count = hours),
    }
}

/// So many seconds in their two largest units.
pub fn length(seconds: i64) -> String {
    let minutes = (seconds / 60).max(1);
    match (minutes / 1440, minutes / 60 % 24, minutes % 60) {
        (0, 0, minutes) => t!("length-minutes", minutes = minutes),
        (0, hours, minutes) => t!("length-hours", hours = hours, minutes = minutes),
        (days, hours, _) => t!("length-days", days = days, hours = hours),
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(true, &[], &["/shop/a.py"], Some("codex:1"), "Codex removed your work in a.py with rm")]
    #[case(true, &["claude:2"], &["a", "b"], Some("codex:1"), "Codex removed your and Claude Code’s work in 2 files with rm")]
    #[case(false, &["claude:2", "codex:3"], &["a"], None, "Something outside any chat removed 2 chats’ work in a")]
    fn a_loss_names_its_owners_and_its_cause(
        #[case] persons: bool,
        #[case] chats: &[&str],
        #[case] files: &[&str],
        #[case] by: Option<&str>,
        #[case] expected: &str,
    ) {
        let chats = chats.iter().map(|chat| chat.parse().unwrap()).collect();
        let (files, by) = (files.iter().map(Into::into).collect(), by.map(|chat| chat.parse().unwrap()));
        let lost = Lost { snapshot: 1, files, chat_id: None, chats, persons, by, cause: "rm".to_owned(), at: 0 };
        assert_eq!(loss(&lost, |chat| chat.agent().title().to_owned()), format!("{expected}. Recall can restore it."));
    }

    #[test]
    fn a_length_leaves_out_a_unit_that_is_zero() {
        assert_eq!([0, 3600, 7500, 86_400, 90_000].map(length), ["1 min", "1 h", "2 h 5 min", "1 d", "1 d 1 h"]);
    }
}
