//! One desktop notification for each loss of work, each new collision, each chat that starts to wait, and each limit
//! that comes near.

use std::collections::HashSet;

use recall_core::text::{clip, one_line};
use recall_core::{ChatId, Context};
use recall_engine::coordination::{ChatState, Pressure, Status};
use serde::{Deserialize, Serialize};
use tauri::AppHandle;

use crate::language::t;
use crate::{in_background, logged, wording};

const LONGEST_BODY: usize = 160;
const LONGEST_TITLE: usize = 40;

#[derive(Debug, PartialEq, Eq)]
pub struct News {
    summary: String,
    body: String,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Subject {
    Loss(i64),
    Collision(String),
    Waiting(ChatId),
    /// One window of a root's plan.
    Limit {
        root: String,
        minutes: u32,
        resets_at: i64,
    },
}

impl Subject {
    /// A server's word on when a window resets wavers, but by far less than half the window.
    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Limit { root, minutes, resets_at }, Self::Limit { root: of, minutes: length, resets_at: at }) => {
                (root, minutes) == (of, length) && resets_at.abs_diff(*at) < u64::from(*minutes) * 30
            }
            _ => self == other,
        }
    }

    /// A limit's figure can dip or go missing, and is no news when it comes back.
    fn lasts_past(&self, now: i64) -> bool {
        matches!(self, Self::Limit { resets_at, .. } if *resets_at > now)
    }
}

/// What needed the person at the last look, or `None` before the first.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Announced(Option<HashSet<Subject>>);

impl Announced {
    /// What needs the person now and did not before. What was so when the app started is no news.
    pub fn news(&mut self, status: &Status) -> Vec<News> {
        self.update(needs(status), status.generated_at)
    }

    fn update(&mut self, needs: Vec<(Subject, News)>, now: i64) -> Vec<News> {
        let before = self.0.take();
        let mut known: HashSet<_> = before.iter().flatten().filter(|old| old.lasts_past(now)).cloned().collect();
        let mut news = Vec::new();
        for (subject, text) in needs {
            if before.as_ref().is_some_and(|before| !before.iter().any(|old| old.is(&subject))) {
                news.push(text);
            }
            if !known.iter().any(|old| old.is(&subject)) {
                known.insert(subject);
            }
        }
        self.0 = Some(known);
        news
    }
}

fn needs(status: &Status) -> Vec<(Subject, News)> {
    let lost = status.lost.iter().map(|lost| {
        let body = wording::loss(lost, |chat| name_of(chat, status));
        (Subject::Loss(lost.snapshot), News { summary: t!("news-loss"), body })
    });
    let collisions = status.overlaps.iter().filter(|overlap| overlap.conflict).map(|overlap| {
        let names = overlap.sessions.iter().map(|chat| name_of(chat, status));
        let chats = names.reduce(|first, second| t!("both", first = first, second = second)).unwrap_or_default();
        let body = t!("news-collision-text", chats = chats, file = &overlap.file);
        (Subject::Collision(overlap.id.clone()), News { summary: t!("news-collision"), body })
    });
    let waiting = status.sessions.iter().filter(|chat| chat.state == ChatState::Waiting).map(|chat| {
        let summary = t!("news-waiting", agent = chat.agent.title());
        (Subject::Waiting(chat.id.clone()), News { summary, body: chat.title.clone() })
    });
    let limits = status.limits.iter().filter(|limit| limit.pressure > Pressure::Room).map(|limit| {
        let summary = t!("news-limit", account = limit.account(), percent = limit.used_percent.floor());
        let length = wording::length(limit.resets_at - status.generated_at);
        let body = t!("news-limit-text", window = wording::window(limit), length = length);
        let (root, minutes) = (limit.root.clone(), limit.window_minutes);
        (Subject::Limit { root, minutes, resets_at: limit.resets_at }, News { summary, body })
    });
    lost.chain(collisions).chain(waiting).chain(limits).collect()
}

fn name_of(chat: &ChatId, status: &Status) -> String {
    let titled = status.sessions.iter().find(|session| session.id == *chat && !session.title.is_empty());
    titled.map_or(chat.agent().title().to_owned(), |session| t!("quoted", text = clip(&session.title, LONGEST_TITLE)))
}

pub fn send(app: &AppHandle, news: Vec<News>) {
    in_background(app, move |_| {
        for News { summary, body } in &news {
            let mut notification = notify_rust::Notification::new();
            #[cfg(target_os = "macos")]
            let _ = notify_rust::set_application(IDENTIFIER);
            #[cfg(windows)]
            notification.app_id(IDENTIFIER);
            let shown = notification.appname("Recall").summary(summary).body(&as_text(body)).icon("recall-app").show();
            logged(shown.map(drop).context("cannot show a notification"));
        }
        Ok(())
    });
}

/// The installed bundle's identifier, under which these systems file an app's notifications.
#[cfg(any(target_os = "macos", windows))]
const IDENTIFIER: &str = "dev.recall.tray";

/// Linux desktops read a notification's body as markup, links and images included.
fn as_text(body: &str) -> String {
    let line = clip(&one_line(body), LONGEST_BODY).into_owned();
    if cfg!(target_os = "linux") { line.replace('&', "&amp;").replace('<', "&lt;") } else { line }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_news_once_in_each_window_though_it_dips_and_the_app_starts_afresh() {
        let mut handed_over = serde_json::to_string(&Announced::default()).unwrap();
        let looks = [(None, 0), (Some(900), 1), (None, 2), (Some(905), 3), (Some(18_900), 17_000)];
        let counts = looks.map(|(resets_at, now)| {
            let mut announced: Announced = serde_json::from_str(&handed_over).unwrap();
            let near = resets_at.map(|resets_at| Subject::Limit { root: "claude".to_owned(), minutes: 300, resets_at });
            let needs = near.map(|near| (near, News { summary: String::new(), body: String::new() }));
            let news = announced.update(Vec::from_iter(needs), now);
            handed_over = serde_json::to_string(&announced).unwrap();
            news.len()
        });
        assert_eq!(counts, [0, 1, 0, 0, 1]);
    }
}
