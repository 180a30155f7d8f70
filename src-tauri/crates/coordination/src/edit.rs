//! Judges an edit before it is made, and records it afterwards.
//!
//! Invariant: an edit that is let through leaves its intent in the same transaction, so that of two simultaneous hooks
//! the second sees the first.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use itertools::Itertools;
use jiff::SignedDuration;
use recall_core::Result;
use recall_core::config::{Rule, Situation};
use recall_core::event::{Event, EventKind, Outcome};
use recall_core::hook::{Change, ChatState, ProposedEdit};
use recall_store::live::{Intent, LetterKind, LiveKey, Standing, TrackedFile};
use serde::{Deserialize, Serialize};

use crate::blame::Doer;
use crate::coordinator::Coordinator;
use crate::hook::{Me, Verdict};
use crate::ledger::{Credit, Evidence};
use crate::lines::{self, LineHash, Text};
use crate::ownership::Seen;
use crate::presence::Party;
use crate::{disk, notes, proposal};

/// An edit that has not arrived after this long no longer stops anyone, unless it waits for the person's approval.
const INTENT_LASTS: SignedDuration = SignedDuration::from_secs(30);
const OUTCOME_TAIL: u64 = 64 << 10;

/// What an edit is expected to do. It is empty where that cannot be foreseen.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Plan {
    before: Vec<LineHash>,
    touched: Vec<Range<usize>>,
    added: Vec<LineHash>,
    /// Uncommitted lines of others that it replaces, which nothing else could bring back.
    pub replaced: Vec<(LineHash, Vec<u8>)>,
}

struct Planned {
    seen: Seen,
    after: Option<Text>,
    plan: Plan,
}

/// How an edit meets one other chat.
pub(crate) struct Meeting {
    pub other: Rc<Party>,
    pub situation: Situation,
    /// The file being edited.
    pub file: TrackedFile,
    /// The other chat's lines in this working copy, or where else it works.
    pub place: String,
    /// The other chat's edit has not arrived yet.
    pub is_pending: bool,
}

impl Plan {
    fn new(seen: &Seen, after: &Text, chat: LiveKey) -> Self {
        let hunks = lines::hunks(&seen.text.hashes, &after.hashes);
        let own: HashSet<_> = seen.ledger.written().filter(|line| line.0 == chat).map(|line| line.1).collect();
        let is_replaced = |number: &usize| {
            let next = hunks.partition_point(|hunk| hunk.before.end <= *number);
            !own.contains(number) && hunks.get(next).is_some_and(|hunk| hunk.before.contains(number))
        };
        let with_text = |number: usize| (seen.text.hashes[number], seen.text.line(number).to_vec());
        Self {
            before: seen.text.hashes.clone(),
            added: hunks.iter().flat_map(|hunk| &after.hashes[hunk.after.clone()]).copied().unique().collect(),
            replaced: seen.ledger.uncommitted().filter(is_replaced).map(with_text).collect(),
            touched: hunks.into_iter().map(|hunk| hunk.before).collect(),
        }
    }

    pub fn evidence(&self) -> Evidence {
        let removed = self.touched.iter().filter_map(|lines| self.before.get(lines.clone())).flatten();
        Evidence { added: self.added.iter().copied().collect(), removed: removed.copied().collect() }
    }

    /// The lines that it touches, in the file as it is now.
    fn touched_in(&self, file: &Text) -> Vec<Range<usize>> {
        let since = lines::hunks(&self.before, &file.hashes);
        self.touched.iter().map(|lines| lines::carried(lines, &since)).collect()
    }
}

impl Coordinator<'_> {
    pub(crate) fn before_edit(&self, me: &Me, call: Option<&str>, edits: &[ProposedEdit]) -> Result<Verdict> {
        let planned: Vec<_> = edits.iter().map(|edit| self.plan(me, edit)).flatten_ok().try_collect()?;
        let mut news = Vec::new();
        for edit in &planned {
            for meeting in self.meetings(me, edit)? {
                let rule = self.rule(meeting.situation, &meeting.file);
                let heard = self.live.warning(meeting.file.key, me.chat.key, meeting.other.chat.key, 0)?;
                if rule != Rule::Off && heard < Some(meeting.situation) {
                    self.raise(me, &meeting, edit)?;
                    news.push((meeting, rule));
                }
            }
        }
        let rule = news.iter().map(|(_, rule)| *rule).max().unwrap_or(Rule::Off);
        let meetings = news.into_iter().map(|(meeting, _)| meeting).collect_vec();
        let mut text = (!meetings.is_empty()).then(|| self.describe_meetings(me, &meetings, rule)).transpose()?;
        if rule > Rule::Tell {
            return Ok(Verdict { refuses: true, text });
        }
        for Planned { seen, after, plan } in &planned {
            self.live.add_intent(seen.file.key, &me.caller, call, &postcard::to_stdvec(plan)?, self.now)?;
            if after.is_none() && seen.ledger.uncommitted().next().is_some() {
                self.keep_copy(seen)?;
            }
        }
        let trouble = self.keep_before_edit(me, planned)?;
        text = text.into_iter().chain(trouble).reduce(|text, trouble| format!("{text}\n{trouble}"));
        Ok(Verdict { refuses: false, text })
    }

    pub(crate) fn after_edit(&self, me: &Me, call: Option<&str>, edits: &[ProposedEdit], doer: Doer) -> Result<()> {
        for edit in edits {
            let mut paths = vec![disk::resolve(&edit.path)];
            if let Change::Patch { move_to: Some(to), .. } = &edit.change {
                paths.push(disk::resolve(to));
                self.follow_rename(me.chat.key, &paths[0], &paths[1])?;
            }
            for path in paths {
                if let Some(seen) = self.look_after(&path, doer, Some(&me.chat.folder))? {
                    self.live.remove_intent(seen.file.key, me.chat.key, call)?;
                }
            }
        }
        Ok(())
    }

    /// The files that an edit changes: one, or two if it renames.
    fn plan(&self, me: &Me, edit: &ProposedEdit) -> Result<Vec<Planned>> {
        let look = |path: &Path| self.look_after(&disk::resolve(path), Doer::Unknown, Some(&me.chat.folder));
        let planned = |seen: Seen, after: Option<Text>| {
            let plan = after.as_ref().map(|after| Plan::new(&seen, after, me.chat.key)).unwrap_or_default();
            Planned { seen, after, plan }
        };
        let Some(seen) = look(&edit.path)? else { return Ok(Vec::new()) };
        let fits = |after: &Text| after.bytes().is_none_or(|bytes| bytes.len() as u64 <= disk::LARGEST_FILE);
        let after = proposal::result(&seen.text, &edit.change).filter(fits);
        let source = planned(seen, after);
        let Change::Patch { move_to: Some(to), .. } = &edit.change else { return Ok(vec![source]) };
        let destination = look(to)?.map(|seen| match seen.text.bytes() {
            Some(_) => planned(seen, source.after.clone()),
            // The ledger moves there with the file, and the patch is then a change to that ledger.
            None => Planned { seen, after: None, plan: source.plan.clone() },
        });
        Ok([source].into_iter().chain(destination).collect())
    }

    /// The worst way in which the edit meets each other chat.
    fn meetings(&self, me: &Me, Planned { seen, after, plan }: &Planned) -> Result<Vec<Meeting>> {
        if after.is_some() && plan.touched.is_empty() {
            return Ok(Vec::new());
        }
        let mut meetings = Vec::new();
        let mut meet = |other: Rc<Party>, theirs: Vec<Range<usize>>, is_pending| {
            let is_near = theirs.iter().any(|lines| plan.touched.iter().any(|own| lines::are_near(own, lines)));
            let situation = if is_near { Situation::SameCopy } else { Situation::Apart };
            meetings.push(Meeting {
                other,
                situation,
                file: seen.file.clone(),
                place: lines::spell(theirs),
                is_pending,
            });
        };
        for intent in self.live.intents(seen.file.key)?.iter().filter(|intent| intent.chat != me.chat.key) {
            let (other, theirs) =
                (self.party(intent.chat)?, postcard::from_bytes::<Plan>(&intent.plan).unwrap_or_default());
            if !theirs.touched.is_empty() && self.is_pending(intent, &other) {
                meet(other, theirs.touched_in(&seen.text), true);
            }
        }
        for (chat, claims) in seen.open_claims().into_iter().filter(|(chat, _)| *chat != me.chat.key) {
            let other = self.party(chat)?;
            if other.is_live {
                meet(other, claims.into_iter().map(|claim| claim.lines).collect(), false);
            }
        }
        meetings.extend(self.meetings_elsewhere(me.chat.key, seen, after.as_ref().unwrap_or(&seen.text))?);
        meetings.sort_by_key(|meeting| (std::cmp::Reverse(meeting.situation), meeting.is_pending));
        Ok(meetings.into_iter().unique_by(|meeting| meeting.other.chat.key).collect())
    }

    /// Some agents fire no hook when an edit fails, so the transcript has the last word.
    fn is_pending(&self, intent: &Intent, Party { chat, state, is_live, .. }: &Party) -> bool {
        let went_wrong = |event: &Event| {
            let is_bad = |outcome| !matches!(outcome, Outcome::Succeeded | Outcome::Unknown);
            event.at >= Some(intent.at) && matches!(&event.kind, EventKind::Tool(call) if is_bad(call.outcome))
        };
        let tail = || self.surroundings.tail(chat.id.agent(), chat.transcript.as_ref()?, OUTCOME_TAIL);
        let is_fresh = intent.at > self.ago(INTENT_LASTS) || *state == ChatState::Waiting;
        *is_live && !intent.lapsed && is_fresh && !tail().is_some_and(|tail| tail.events.iter().any(went_wrong))
    }

    /// Uses up the warning, introduces the two chats, and tells the other one if its lines are at stake.
    fn raise(&self, me: &Me, meeting: &Meeting, edit: &Planned) -> Result<()> {
        let Meeting { other, situation, file, .. } = meeting;
        self.live.set_warning(file.key, me.chat.key, other.chat.key, 0, *situation)?;
        self.introduce(me.chat.key, other)?;
        if other.is_live && *situation >= Situation::Conflict {
            let lines = lines::spell(edit.plan.touched.iter().cloned());
            let notice = notes::collision(&self.named(&me.chat), meeting, &lines, self.rule(*situation, file));
            self.post(LetterKind::Collision, Some(me.chat.key), other.chat.key, Some(file.key), notice)?;
        }
        Ok(())
    }

    fn describe_meetings(&self, me: &Me, meetings: &[Meeting], rule: Rule) -> Result<String> {
        let holdings = self.live.holdings(Standing::Superseded)?;
        let files_of = |chat| holdings.iter().filter(move |holding| holding.chat == chat).map(|holding| &holding.file);
        let is_shared = |own: &TrackedFile, theirs: &TrackedFile| {
            own.name == theirs.name
                && self.checkout_at(&own.checkout).is_related_to(&self.checkout_at(&theirs.checkout))
        };
        let by_chat = meetings
            .iter()
            .into_group_map_by(|meeting| meeting.other.chat.key)
            .into_iter()
            .sorted_by_key(|(key, _)| *key);
        let paragraphs = by_chat.map(|(other, meetings)| {
            let shared = files_of(me.chat.key).filter(|own| files_of(other).any(|theirs| is_shared(own, theirs)));
            let shared = shared.filter(|own| meetings.iter().all(|meeting| meeting.file.name != own.name));
            notes::meetings(
                &self.named(&meetings[0].other.chat),
                &meetings,
                &shared.map(|file| &*file.name).collect_vec(),
            )
        });
        let worst = meetings.iter().map(|meeting| meeting.situation).max().unwrap_or(Situation::Apart);
        Ok(notes::edit(&me.chat.id, &paragraphs.collect_vec(), rule, worst))
    }

    /// Takes a snapshot of the files in which the edit destroys live chats' lines. Says so if that fails.
    fn keep_before_edit(&self, me: &Me, planned: Vec<Planned>) -> Result<Option<String>> {
        let mut doomed = Vec::new();
        for Planned { seen, after, .. } in planned {
            let Some(after) = after.filter(|_| seen.open_claims().keys().any(|chat| *chat != me.chat.key)) else {
                continue;
            };
            let mut credit = Credit::new(&seen.ledger, &after);
            credit.assume(me.chat.key);
            let losses = seen.ledger.clone().advance(&credit, &Default::default(), self.now);
            let owners: Vec<_> =
                losses.iter().map(|loss| loss.owner).unique().map(|owner| self.party(owner)).try_collect()?;
            let owners = owners.iter().filter(|owner| owner.is_live).map(|owner| owner.chat.key).collect_vec();
            if !owners.is_empty() {
                doomed.push((seen, owners));
            }
        }
        self.keep_and_tell(&me.chat, "an edit", doomed, |file| self.rule(Situation::SameCopy, file) != Rule::Off)
    }
}
