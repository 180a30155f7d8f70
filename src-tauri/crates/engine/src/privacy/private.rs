//! Private mode: spans of time in which what is said in some chats, or in all, is not stored.

use std::path::{Path, PathBuf};

use jiff::{Span, Timestamp, ZonedDateTime};
use recall_core::policy::{Effect, Policy, Subject, private_mode};
pub use recall_core::policy::{PrivateMode, Selector};
use recall_core::{ChatId, Error, ErrorKind, Result, time};
use recall_store::archive::{Archive, PolicyKind};
use recall_store::index::{ChatFilter, IndexedChat};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{starting_folders, subject};
use crate::Api;
use crate::disk::without_links;
use crate::projects::Site;

/// Which chats, as the person names them.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(tag = "scope", content = "target", rename_all = "snake_case")]
pub enum PrivateTarget {
    All,
    /// An id or its start. With none, the chat in whose shell this runs.
    Chat(Option<String>),
    /// A name or a folder. With none, the repository or folder that this runs in.
    Project(Option<String>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct PrivateSpan {
    #[serde(flatten)]
    pub selector: Selector,
    pub mode: PrivateMode,
    #[ts(type = "number")]
    pub started_at: i64,
    /// Absent while it lasts until it is turned off.
    #[ts(type = "number | null")]
    pub ends_at: Option<i64>,
}

/// Tells whether a chat is private. Making one reads a few rows and writes nothing, so a hook can afford it.
pub struct Privacy {
    archive: Option<Archive>,
    policies: Vec<Policy>,
}

impl Privacy {
    /// How private what `chat` says at `at` is.
    pub fn mode(&self, chat: &ChatId, folder: Option<&Path>, at: Timestamp) -> Option<PrivateMode> {
        self.mode_between(chat, folder, at, at)
    }

    /// The same for something said at an unknown moment from `earliest` to `latest`.
    pub(crate) fn mode_between(
        &self,
        chat: &ChatId,
        folder: Option<&Path>,
        earliest: Timestamp,
        latest: Timestamp,
    ) -> Option<PrivateMode> {
        let might_apply = self.policies.iter().any(|policy| policy.touches(earliest, latest));
        let archive = self.archive.as_ref().filter(|_| might_apply)?;
        let mode = || -> Result<_> {
            let archived = archive.chat(chat)?.map(|(_, archived)| archived);
            let parent = archived.as_ref().and_then(|archived| archived.parent.as_ref());
            // A chat may have left the folder that it started in.
            let started_in = archived.as_ref().and_then(|archived| archived.folder.as_deref()).map(Path::new);
            let mut strictest = None;
            for folder in [folder, started_in] {
                let subject = subject(archive, chat, parent, folder)?;
                strictest = strictest.max(private_mode(&self.policies, &subject, earliest, latest));
            }
            Ok(strictest)
        };
        // Something is private, and it cannot be told that this chat is not.
        mode().unwrap_or(Some(PrivateMode::Full))
    }

    /// What was said in private is not stored. This keeps back the rest of a chat while it is private.
    pub(crate) fn covers(&self, chat: &IndexedChat, at: Timestamp) -> bool {
        self.mode(&chat.id, chat.folder.as_deref().map(Path::new), at).is_some()
    }

    /// How private a folder is, where no chat is known. With no folder, only a pause counts.
    pub(crate) fn mode_in(&self, folder: Option<&Path>, now: Timestamp) -> Option<PrivateMode> {
        let subject = Subject { lineage: Vec::new(), folder: folder.map(without_links) };
        let spans = spans_in_force(&self.policies, now).into_iter();
        spans.filter(|span| span.selector.selects(&subject)).map(|span| span.mode).max()
    }

    /// The span that covers every chat, if one is in force. Of several it is the strictest.
    pub fn pause(&self, now: Timestamp) -> Option<PrivateSpan> {
        let spans = spans_in_force(&self.policies, now).into_iter();
        spans.filter(|span| span.selector == Selector::All).max_by_key(|span| span.mode)
    }
}

impl Api {
    pub fn privacy(&self) -> Result<Privacy> {
        let archive = Archive::read_only(&self.places)?;
        let policies = archive.as_ref().map_or(Ok(Vec::new()), |archive| archive.policies(PolicyKind::Private))?;
        Ok(Privacy { archive, policies })
    }

    /// The spans that are in force.
    pub fn private_spans(&self, now: Timestamp) -> Result<Vec<PrivateSpan>> {
        Ok(spans_in_force(&self.privacy()?.policies, now))
    }

    /// Makes the target private from now on, for `length` such as `2h` or else until it is turned off. This replaces
    /// the span that the same target had.
    pub fn private_on(
        &self,
        target: &PrivateTarget,
        mode: PrivateMode,
        length: Option<&str>,
        now: &ZonedDateTime,
    ) -> Result<Vec<PrivateSpan>> {
        let until = length.map(time::span).transpose()?.map(|length| end_after(length, now)).transpose()?;
        let (selectors, now) = (self.selectors(target)?, now.timestamp());
        let archive = Archive::open(&self.places)?;
        end_spans(&archive, Some(&selectors), now)?;
        let policy = |selector| Policy { selector, effect: Effect::Private { mode }, since: now, until };
        let policies: Vec<_> = selectors.into_iter().map(policy).collect();
        policies.iter().try_for_each(|policy| archive.add_policy(policy))?;
        archive.commit_durably()?;
        Ok(spans_in_force(&policies, now))
    }

    /// Ends the target's span, or with no target every span. Gives those that it ended.
    pub fn private_off(&self, target: Option<&PrivateTarget>, now: Timestamp) -> Result<Vec<PrivateSpan>> {
        let selectors = target.map(|target| self.selectors(target)).transpose()?;
        let archive = Archive::open(&self.places)?;
        let ended = end_spans(&archive, selectors.as_deref(), now)?;
        archive.commit_durably().map(|()| ended)
    }

    /// The tray's Pause: everything is fully private.
    pub fn pause(&self, length: Option<&str>, now: &ZonedDateTime) -> Result<()> {
        self.private_on(&PrivateTarget::All, PrivateMode::Full, length, now).map(drop)
    }

    /// Ends a pause. Chats and projects that are private by name stay so.
    pub fn unpause(&self, now: Timestamp) -> Result<()> {
        self.private_off(Some(&PrivateTarget::All), now).map(drop)
    }

    fn selectors(&self, target: &PrivateTarget) -> Result<Vec<Selector>> {
        Ok(match target {
            PrivateTarget::All => vec![Selector::All],
            PrivateTarget::Chat(Some(typed)) => vec![Selector::Chat(self.private_chat(typed)?)],
            PrivateTarget::Chat(None) => match self.chats_calling_from_shell() {
                chats if chats.is_empty() => {
                    return Err(Error::invalid("this does not run inside a chat").hint("name one with --chat ID"));
                }
                chats => chats.into_iter().map(Selector::Chat).collect(),
            },
            PrivateTarget::Project(project) => {
                let mut folders: Vec<_> =
                    self.project_folders(project.as_deref())?.iter().map(|it| without_links(it)).collect();
                folders.sort();
                folders.dedup();
                folders.into_iter().map(Selector::Project).collect()
            }
        })
    }

    /// A chat that was private from its start is not indexed, so a whole id is taken on trust.
    fn private_chat(&self, typed: &str) -> Result<ChatId> {
        let error = match self.find_chat(typed) {
            Err(error) if error.kind == ErrorKind::NotFound => error,
            found => return found.map(|chat| chat.id),
        };
        let named = self.privacy()?.policies.into_iter().rev().find_map(|policy| match policy.selector {
            Selector::Chat(chat) if chat.starts_with(typed.trim()) => Some(chat),
            _ => None,
        });
        named.or_else(|| typed.parse().ok()).ok_or(error)
    }

    fn project_folders(&self, project: Option<&str>) -> Result<Vec<PathBuf>> {
        let here = &self.environment.folder;
        let Some(project) = project.map(|project| self.name_or_folder(project)) else {
            // A home folder that is kept in git does not make one project of everything in it.
            let top = here.ancestors().find(|folder| folder.join(".git").exists());
            let holds_home = |top: &Path| without_links(&self.environment.home).starts_with(without_links(top));
            return Ok(vec![top.filter(|top| !holds_home(top)).unwrap_or(here).to_owned()]);
        };
        if Path::new(&project).has_root() {
            return Ok(vec![project.into()]);
        }
        self.scan_briefly(Timestamp::now())?;
        let filter = ChatFilter { project: Some(project.clone()), ..ChatFilter::default() };
        let chats = self.read_index(|index| index.chats(&filter))?;
        let known = starting_folders(&chats, &self.environment.home).into_iter().map(PathBuf::from);
        // The next chat may start elsewhere in the repository than those so far.
        let whole = |folder: PathBuf| {
            let is_project = |top: &PathBuf| {
                self.project_at(top).ok().flatten().is_some_and(|found| found.name.eq_ignore_ascii_case(&project))
            };
            Site::in_checkout(&folder).and_then(|site| site.checkout).filter(is_project).unwrap_or(folder)
        };
        let private = self.privacy()?.policies.into_iter().filter_map(|policy| match policy.selector {
            Selector::Project(folder) => Some(folder),
            _ => None,
        });
        let is_named = |folder: &PathBuf| folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case(&project));
        let nearby = [here.join(&project), here.clone()].into_iter().filter(|folder| folder.is_dir());
        let folders: Vec<_> = known.map(whole).chain(private.chain(nearby).filter(is_named)).collect();
        if folders.is_empty() {
            return Err(Error::not_found(format!("no project is called `{project}`"))
                .hint("give its folder instead, such as ~/code/shop"));
        }
        Ok(folders)
    }
}

fn end_after(length: Span, now: &ZonedDateTime) -> Result<Timestamp> {
    if length.is_zero() {
        return Err(Error::invalid("a private span of no length covers nothing").hint("write it like 30min or 2h"));
    }
    Ok(now.saturating_add(length).timestamp())
}

/// Ends the spans in force that have one of `selectors`, or all of them, and gives them.
fn end_spans(archive: &Archive, selectors: Option<&[Selector]>, now: Timestamp) -> Result<Vec<PrivateSpan>> {
    let mut policies = archive.policies(PolicyKind::Private)?;
    policies.retain(|policy| is_in_force(policy, now) && selectors.is_none_or(|it| it.contains(&policy.selector)));
    policies.iter().try_for_each(|policy| archive.end_policy(policy, now))?;
    Ok(spans_in_force(&policies, now))
}

/// A span that seems to start in the future, because the clock was set back, can still be seen and ended.
fn is_in_force(policy: &Policy, now: Timestamp) -> bool {
    policy.until.is_none_or(|until| now < until)
}

fn spans_in_force(policies: &[Policy], now: Timestamp) -> Vec<PrivateSpan> {
    let span = |policy: &Policy| match policy.effect {
        Effect::Private { mode } => Some(PrivateSpan {
            selector: policy.selector.clone(),
            mode,
            started_at: policy.since.as_second(),
            ends_at: policy.until.map(Timestamp::as_second),
        }),
        _ => None,
    };
    policies.iter().filter(|policy| is_in_force(policy, now)).filter_map(span).collect()
}
