//! What the tray's menu says, as plain data. What needs the person comes first.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use recall_core::text::{clip, one_line};
use recall_engine::coordination::{ChatState, Limit, Lost, Overlap, Session, Status};
use serde::{Deserialize, Serialize};

use crate::glance::Glance;
use crate::language::t;
use crate::wording;

/// A native menu is as wide as its longest label, and does not scroll well.
const LONGEST_LABEL: usize = 60;
const MOST_OF_A_KIND: usize = 8;

#[derive(Debug, PartialEq, Eq)]
pub enum Entry {
    Text(String),
    Item(String, Action),
    Separator,
}

/// Written out, this is the item's id, so a click means the same however the menu has changed since.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    Resolve { repo: String, file: String },
    Pause { length: Option<String> },
    Resume,
    Popover,
    Open,
    Costs,
    Settings,
    Setup,
    Quit,
}

/// The state of things in a few words.
pub fn headline(status: &Status) -> String {
    let chats_in = |state| status.sessions.iter().filter(|chat| chat.state == state).count();
    let collisions = status.overlaps.iter().filter(|overlap| overlap.conflict).count();
    let if_any = |count: usize, words: fn(usize) -> String| (count > 0).then(|| words(count));
    let needs = [
        if_any(status.lost.len(), |_| t!("lost-work")),
        if_any(chats_in(ChatState::Waiting), |count| t!("headline-waiting", count = count)),
        if_any(collisions, |count| t!("headline-collisions", count = count)),
        if_any(status.breaks.len(), |count| t!("headline-breaks", count = count)),
        if_any(status.same_task.len(), |count| t!("headline-same-task", count = count)),
        if_any(status.overlaps.len() - collisions, |count| t!("headline-shared-files", count = count)),
    ];
    let all = needs.into_iter().flatten().reduce(|first, second| t!("headline-parts", first = first, second = second));
    all.unwrap_or_else(|| match chats_in(ChatState::Working) {
        0 => t!("all-quiet"),
        working => t!("headline-working", count = working),
    })
}

pub fn entries(glance: &Glance, zone: &TimeZone) -> Vec<Entry> {
    let Status { sessions, overlaps, lost, breaks, limits, generated_at, .. } = &glance.status;
    let mut entries = vec![Entry::Text(glance.headline.clone())];
    entries.extend(capped(lost.iter().map(restore).collect()));
    entries.extend(capped(sessions.iter().filter(|chat| chat.state == ChatState::Waiting).map(waiting).collect()));
    entries.extend(capped(overlaps.iter().map(|overlap| resolve(overlap, zone)).collect()));
    entries.extend(capped(
        breaks.iter().map(|it| item(&t!("menu-break", name = &it.name, file = &it.file), Action::Open)).collect(),
    ));
    entries.push(Entry::Separator);
    for windows in limits.chunk_by(|one, other| one.root == other.root) {
        let read = time_or_date(windows[0].seen_at, *generated_at, zone);
        entries.push(item(&t!("menu-account", account = windows[0].account(), time = read), Action::Costs));
        entries.extend(windows.iter().map(|limit| Entry::Text(meter(limit, *generated_at, zone))));
    }
    entries.extend(limits.first().map(|_| Entry::Separator));
    if glance.paused {
        entries.push(Entry::Text(match glance.paused_until {
            Some(until) => t!("menu-paused-until", time = time_or_date(until, *generated_at, zone)),
            None => t!("menu-paused"),
        }));
        entries.push(item(&t!("unpause"), Action::Resume));
    } else {
        entries.push(item(&t!("pause-for-an-hour"), Action::Pause { length: Some("1h".to_owned()) }));
        entries.push(item(&t!("menu-pause"), Action::Pause { length: None }));
    }
    entries.extend(always());
    entries
}

/// The menu while there is no status to show.
pub fn with_only(text: &str) -> Vec<Entry> {
    [Entry::Text(label(text))].into_iter().chain(always()).collect()
}

fn always() -> [Entry; 7] {
    [
        Entry::Separator,
        item(&t!("open-recall"), Action::Open),
        item(&t!("menu-search"), Action::Popover),
        item(&t!("menu-settings"), Action::Settings),
        item(&t!("set-up"), Action::Setup),
        Entry::Separator,
        item(&t!("menu-quit"), Action::Quit),
    ]
}

/// It leads to the window, which can ask first and can say what came of it.
fn restore(lost: &Lost) -> Entry {
    item(&t!("menu-restore", work = wording::work(lost)), Action::Open)
}

fn waiting(chat: &Session) -> Entry {
    let text = match (chat.agent.title(), chat.title.trim()) {
        (agent, "") => t!("menu-waiting-untitled", agent = agent),
        (agent, title) => t!("menu-waiting", agent = agent, title = title),
    };
    item(&text, Action::Popover)
}

/// Its times are the clock's, since a label that changes closes an open menu.
fn meter(limit: &Limit, now: i64, zone: &TimeZone) -> String {
    let when = |at| {
        let is_soon = at - now < 20 * 3600;
        let (weekday, time) = (local(at, zone).weekday().to_monday_one_offset(), clock(at, zone));
        if is_soon { time } else { t!("menu-weekday-time", weekday = weekday, time = time) }
    };
    let filled = (limit.used_percent / 20.0).round() as usize;
    let bar = "▰".repeat(filled) + &"▱".repeat(5 - filled);
    let (window, percent, resets) = (wording::window(limit), limit.used_percent.floor(), when(limit.resets_at));
    let text = match limit.runs_out_at.filter(|at| *at > now).map(when) {
        Some(at) => t!("menu-limit-running-out", window = window, percent = percent, runs_out = at, resets = resets),
        None => t!("menu-limit", window = window, percent = percent, resets = resets),
    };
    format!("{bar} {text}")
}

fn resolve(overlap: &Overlap, zone: &TimeZone) -> Entry {
    let name = overlap.file.rsplit('/').next().unwrap_or_default();
    let repo = overlap.repo.file_name().unwrap_or_default().display().to_string();
    match overlap.sent_at {
        Some(at) => Entry::Text(label(&t!("menu-sent", time = clock(at, zone), file = name, repo = repo))),
        None => {
            let action = Action::Resolve { repo: overlap.repo.display().to_string(), file: overlap.file.clone() };
            item(&t!("menu-resolve", file = name, repo = repo), action)
        }
    }
}

fn capped(mut entries: Vec<Entry>) -> Vec<Entry> {
    if entries.len() > MOST_OF_A_KIND {
        let more = entries.split_off(MOST_OF_A_KIND).len();
        entries.push(item(&t!("menu-more", count = more), Action::Open));
    }
    entries
}

fn item(text: &str, action: Action) -> Entry {
    Entry::Item(label(text), action)
}

fn label(text: &str) -> String {
    clip(&one_line(text), LONGEST_LABEL).into_owned()
}

fn clock(at: i64, zone: &TimeZone) -> String {
    local(at, zone).strftime("%H:%M").to_string()
}

/// The time alone, if it is today's.
fn time_or_date(at: i64, now: i64, zone: &TimeZone) -> String {
    let is_today = local(at, zone).date() == local(now, zone).date();
    if is_today { clock(at, zone) } else { local(at, zone).strftime("%Y-%m-%d %H:%M").to_string() }
}

fn local(at: i64, zone: &TimeZone) -> DateTime {
    zone.to_datetime(Timestamp::from_second(at).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_on_another_day_has_its_date() {
        let shown = [3600, 25 * 3600].map(|at| time_or_date(at, 0, &TimeZone::UTC));
        assert_eq!(shown, ["01:00", "1970-01-02 01:00"]);
    }
}
