//! A policy is a selector and a span of time with an effect.
//!
//! Invariants: the strictest policy wins, and one that has ended is kept, because it goes on covering what was said
//! while it lasted. The JSON of these types is stored in the archive, so their names never change.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::ChatId;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    pub selector: Selector,
    pub effect: Effect,
    pub since: Timestamp,
    pub until: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "scope", content = "target", rename_all = "snake_case")]
#[ts(rename = "PolicySelector")]
pub enum Selector {
    All,
    /// A chat and its subagents.
    Chat(ChatId),
    /// The chats that start in this folder or under it. Its links are resolved.
    Project(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Effect {
    Private {
        mode: PrivateMode,
    },
    /// Nothing of the chat is stored, whenever it was said. It went `with` that chat, or is that chat.
    Forgotten {
        with: ChatId,
        project: Option<String>,
    },
    /// A held passage of the chat may reach agents after all.
    Released {
        passage: String,
    },
    /// The chat, or the instruction file at the selector's path, reaches no agent unasked.
    Muted,
}

/// The stricter mode is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum PrivateMode {
    /// Nothing is stored.
    ReadOnly,
    /// Nothing is stored, no memory is served and no model is called.
    Full,
}

/// A chat as a selector sees it.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    /// The chat, then its parent, and so on.
    pub lineage: Vec<ChatId>,
    /// With its links resolved.
    pub folder: Option<PathBuf>,
}

impl Selector {
    pub fn selects(&self, subject: &Subject) -> bool {
        match self {
            Self::All => true,
            Self::Chat(chat) => subject.lineage.contains(chat),
            Self::Project(project) => {
                subject.folder.as_deref().is_some_and(|folder| Path::starts_with(folder, project))
            }
        }
    }
}

impl Policy {
    /// Whether any moment from `earliest` to `latest` is inside the policy's span.
    pub fn touches(&self, earliest: Timestamp, latest: Timestamp) -> bool {
        self.since <= latest && self.until.is_none_or(|until| earliest < until)
    }
}

/// How private something is that `subject` said at some moment from `earliest` to `latest`.
pub fn private_mode(
    policies: &[Policy],
    subject: &Subject,
    earliest: Timestamp,
    latest: Timestamp,
) -> Option<PrivateMode> {
    let applying =
        policies.iter().filter(|policy| policy.touches(earliest, latest) && policy.selector.selects(subject));
    applying.filter_map(|policy| if let Effect::Private { mode } = policy.effect { Some(mode) } else { None }).max()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    #[rstest]
    #[case::before("/code/shop", 5, 9, None)]
    #[case::inside("/code/shop/src", 12, 12, Some(PrivateMode::ReadOnly))]
    #[case::might_be_inside("/code/shop", 5, 11, Some(PrivateMode::ReadOnly))]
    #[case::strictest_wins("/code/shop", 16, 16, Some(PrivateMode::Full))]
    #[case::at_the_end("/code/shop", 20, 20, None)]
    #[case::similar_name("/code/shopping", 12, 12, None)]
    fn judges(#[case] folder: &str, #[case] earliest: i64, #[case] latest: i64, #[case] expected: Option<PrivateMode>) {
        let private = |selector, mode, since, until| Policy {
            selector,
            effect: Effect::Private { mode },
            since: at(since),
            until: Some(at(until)),
        };
        let policies = [
            private(Selector::Project("/code/shop".into()), PrivateMode::ReadOnly, 10, 20),
            private(Selector::Chat("claude:parent".parse().unwrap()), PrivateMode::Full, 15, 17),
        ];
        let lineage = ["claude:child", "claude:parent"].map(|id| id.parse().unwrap()).into();
        let subject = Subject { lineage, folder: Some(folder.into()) };
        assert_eq!(private_mode(&policies, &subject, at(earliest), at(latest)), expected);
    }
}
