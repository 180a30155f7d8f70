//! Finds the files on which chats meet, and asks those chats to settle an order.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use itertools::Itertools;
use recall_core::config::{Rule, Situation};
use recall_core::{ChatId, Error, Result};
use recall_store::live::{Holding, Letter, LetterKind, LiveKey, Standing};
use xxhash_rust::xxh3::xxh3_64;

use crate::coordinator::{Coordinator, DAY, Party, RECENT};
use crate::recovery::{file_change, mode_of};
use crate::views::{Arrival, ChatMessage, Collision, FileChange, Level, Overlap, Resolved};
use crate::{disk, lines, notes};

/// Chats that meet on one file of one repository.
pub(crate) struct Gathering {
    members: Vec<Member>,
    situation: Situation,
}

#[derive(Clone)]
struct Member {
    party: Rc<Party>,
    holding: Holding,
    /// It was stopped before it wrote anything here.
    is_waiting: bool,
}

impl Coordinator<'_> {
    /// Asks every chat on a file to settle an order. Asking again sends nothing. Only the person's request `wakes` them.
    pub fn resolve(&self, repo: &str, file: &str, wakes: bool) -> Result<Resolved> {
        let unsent = |reason: String, sent_at| Ok(Resolved { sent: 0, asleep: 0, sent_at, reason: Some(reason) });
        let Some(gathering) = self.find_gathering(repo, file)? else {
            return unsent(format!("no chats overlap on {file} in {repo}"), None);
        };
        let notes = self.settling_notes(&gathering);
        self.write(|| {
            if let Some(at) = gathering.sent_at(&self.live.letters(None, self.ago(DAY))?) {
                return unsent("the chats have already been asked".to_owned(), Some(at));
            }
            let reachable = gathering.reachable().collect_vec();
            if reachable.is_empty() {
                return unsent(
                    "none of the chats has hooks; paste the notes from `recall status` into them".to_owned(),
                    None,
                );
            }
            for (one, other) in reachable.iter().tuple_combinations() {
                self.introduce(one.party.chat.key, &other.party)?;
            }
            for Member { party, holding, .. } in &reachable {
                self.post(
                    LetterKind::Resolve,
                    None,
                    party.chat.key,
                    Some(holding.file.key),
                    notes[&party.chat.id].clone(),
                )?;
                if wakes {
                    self.live.let_last_letter_wake()?;
                }
            }
            let sleeps_on = |arrival| arrival == Arrival::NextPrompt || (arrival == Arrival::Now && !wakes);
            let asleep = reachable.iter().filter(|member| sleeps_on(self.arrival(&member.party))).count();
            Ok(Resolved { sent: reachable.len(), asleep, sent_at: Some(self.now.as_second()), reason: None })
        })
    }

    /// Each chat's diff of the file. Across checkouts that is everything since the branches parted.
    pub fn overlap_changes(&self, repo: &str, file: &str) -> Result<Vec<FileChange>> {
        let Some(gathering) = self.find_gathering(repo, file)? else { return Ok(Vec::new()) };
        let mut changes = Vec::new();
        for Member { party, holding, .. } in &gathering.members {
            let since_parting = || {
                let other = gathering.members.iter().find(|other| !self.share_a_copy(holding, &other.holding))?;
                let (own, theirs) = (self.side_of(holding)?, self.side_of(&other.holding)?);
                let [base, own, _] = self.parted(&holding.file.name, &own, &theirs)?;
                let [base, own] = [&base, &own].map(|text| (text.bytes(), mode_of(holding.file.state)));
                Some(file_change(&party.chat.id, &holding.file.checkout, &holding.file.name, base, own))
            };
            let is_alone =
                gathering.members.iter().filter(|other| self.share_a_copy(holding, &other.holding)).count() == 1;
            changes.extend(match is_alone.then(since_parting).flatten() {
                Some(change) => Some(change),
                None => self.seen(&holding.file.path)?.map(|seen| self.change_in(&seen, &party.chat)).transpose()?,
            });
        }
        Ok(changes)
    }

    pub(crate) fn overlaps(&self) -> Result<Vec<Overlap>> {
        let letters = self.live.letters(None, self.ago(DAY))?;
        let overlaps = self.gatherings(None)?.into_iter().map(|gathering| self.overlap(&gathering, &letters));
        Ok(overlaps
            .sorted_by_key(|overlap| (std::cmp::Reverse(overlap.level), overlap.repo.clone(), overlap.file.clone()))
            .collect())
    }

    /// The files on which `chat` meets others, the worst first. No other file is compared.
    pub fn collisions_of(&self, chat: &ChatId) -> Result<Vec<Collision>> {
        let Some(own) = self.live.chat_by_id(chat)? else { return Ok(Vec::new()) };
        let collision = |Gathering { members, situation }: Gathering| {
            let (mine, others): (Vec<_>, Vec<_>) = members.iter().partition(|member| member.holding.chat == own.key);
            Some(Collision {
                file: mine.first()?.holding.file.name.clone(),
                with: others.iter().map(|other| other.party.chat.id.clone()).collect(),
                conflict: situation >= Situation::Conflict,
            })
        };
        let collisions = self.gatherings(Some(own.key))?.into_iter().filter_map(collision);
        Ok(collisions.sorted_by_key(|collision| !collision.conflict).collect())
    }

    /// With `of`, only those on files that this chat has a part in.
    fn gatherings(&self, of: Option<LiveKey>) -> Result<Vec<Gathering>> {
        let mut by_name = BTreeMap::<String, Vec<Member>>::new();
        let holdings = self.live.holdings(Standing::Settled)?;
        for holding in &holdings {
            let party = self.party(holding.chat)?;
            if party.is_live || party.moved_at > self.ago(RECENT) {
                by_name.entry(holding.file.name.clone()).or_default().push(Member {
                    party,
                    holding: holding.clone(),
                    is_waiting: false,
                });
            }
        }
        let collisions = self.live.collisions()?;
        for &(file, chat, other) in &collisions {
            let held = |chat| {
                holdings
                    .iter()
                    .find(|held| held.file.key == file && held.chat == chat && held.standing > Standing::Settled)
            };
            if let (Some(theirs), None) = (held(other), held(chat)) {
                let holding = Holding { chat, standing: Standing::Open, ..theirs.clone() };
                by_name.entry(theirs.file.name.clone()).or_default().push(Member {
                    party: self.party(chat)?,
                    holding,
                    is_waiting: true,
                });
            }
        }

        by_name.retain(|_, members| of.is_none_or(|chat| members.iter().any(|member| member.holding.chat == chat)));
        let mut gatherings = Vec::<Gathering>::new();
        for members in by_name.into_values() {
            let first = gatherings.len();
            for (one, other) in
                members.iter().tuple_combinations().filter(|(one, other)| one.holding.chat != other.holding.chat)
            {
                let stopped = |one: &Member, other: &Member| {
                    one.is_waiting && collisions.contains(&(one.holding.file.key, one.holding.chat, other.holding.chat))
                };
                let Some(situation) = self.situation(one, other, stopped(one, other) || stopped(other, one))? else {
                    continue;
                };
                let checkout = self.checkout_at(&one.holding.file.checkout);
                let is_same_repo = |gathering: &&mut Gathering| {
                    checkout.is_related_to(&self.checkout_at(&gathering.members[0].holding.file.checkout))
                };
                match gatherings[first..].iter_mut().find(is_same_repo) {
                    Some(gathering) => gathering.add(situation, [one, other]),
                    None => gatherings.push(Gathering { members: vec![one.clone(), other.clone()], situation }),
                }
            }
        }
        Ok(gatherings)
    }

    fn situation(&self, one: &Member, other: &Member, was_stopped: bool) -> Result<Option<Situation>> {
        let (ours, theirs) = (&one.holding, &other.holding);
        if !self.share_a_copy(ours, theirs) {
            let are_related =
                || self.checkout_at(&ours.file.checkout).is_related_to(&self.checkout_at(&theirs.file.checkout));
            let matters = !one.is_waiting && !other.is_waiting && are_related();
            let sides = matters.then(|| self.side_of(ours).zip(self.side_of(theirs))).flatten();
            let compare = |(one, other)| {
                self.compare(&ours.file.name, &one, &other).min(self.compare(&ours.file.name, &other, &one))
            };
            // Between finished chats only a conflict is still to be dealt with.
            let is_live = one.party.is_live || other.party.is_live;
            return Ok(sides.and_then(compare).filter(|situation| is_live || *situation == Situation::Conflict));
        }
        if !one.party.is_live || !other.party.is_live || ours.standing.min(theirs.standing) == Standing::Settled {
            return Ok(None);
        }
        if was_stopped {
            return Ok(Some(Situation::SameCopy));
        }
        let claims = self.stored_ledger(ours.file.key)?.map(|ledger| ledger.claims()).unwrap_or_default();
        let of = |chat| claims.iter().filter(move |claim| claim.chat.chat == chat);
        let pairs = of(ours.chat).cartesian_product(of(theirs.chat));
        Ok(pairs
            .map(
                |(one, other)| {
                    if lines::are_near(&one.lines, &other.lines) { Situation::SameCopy } else { Situation::Apart }
                },
            )
            .max())
    }

    fn share_a_copy(&self, one: &Holding, other: &Holding) -> bool {
        let branch_left = |holding: &Holding| holding.branch.clone().filter(|_| self.was_left_behind(holding));
        one.file.key == other.file.key && branch_left(one) == branch_left(other)
    }

    fn overlap(&self, gathering: &Gathering, letters: &[Letter]) -> Overlap {
        let Gathering { members, situation } = gathering;
        let repo = self.repo_of(gathering);
        let file = &members[0].holding.file;
        let member = |key| members.iter().map(|member| &member.party.chat).find(|chat| chat.key == key);
        let message = |Letter { content, at, delivered_at, .. }: &Letter| {
            let is_about_it =
                content.file.is_some_and(|key| members.iter().any(|member| member.holding.file.key == key));
            let from = match content.kind {
                LetterKind::Words => member(content.sender?)?.id.to_string(),
                LetterKind::Resolve if is_about_it => "person".to_owned(),
                _ => return None,
            };
            let (to, delivered_at) = (member(content.recipient)?.id.clone(), delivered_at.map(|at| at.as_second()));
            Some(ChatMessage { at: at.as_second(), from, to, text: content.text.clone(), delivered_at })
        };
        let conflict = *situation >= Situation::Conflict;
        let is_live = members.iter().any(|member| member.party.is_live);
        let is_pressing = conflict && is_live && self.rule(*situation, file) != Rule::Off;
        Overlap {
            id: format!("{:016x}", xxh3_64(repo.join(&file.name).as_os_str().as_encoded_bytes())),
            repo,
            file: file.name.clone(),
            sessions: members.iter().map(|member| member.party.chat.id.clone()).collect(),
            same_checkout: members
                .iter()
                .tuple_combinations()
                .any(|(one, other)| self.share_a_copy(&one.holding, &other.holding)),
            branches: members.iter().filter_map(|member| member.holding.branch.clone()).unique().collect(),
            conflict,
            situation: *situation,
            level: if is_pressing { Level::Act } else { Level::Watch },
            messages: letters.iter().filter_map(message).collect(),
            notes: self.settling_notes(gathering),
            sent_at: gathering.sent_at(letters),
        }
    }

    /// Clones have a main checkout each, so the first by name stands for them all.
    fn repo_of(&self, gathering: &Gathering) -> std::path::PathBuf {
        gathering
            .members
            .iter()
            .map(|member| self.checkout_at(&member.holding.file.checkout).repo().to_owned())
            .min()
            .unwrap_or_default()
    }

    fn settling_notes(&self, Gathering { members, situation }: &Gathering) -> BTreeMap<ChatId, String> {
        let note = |member: &Member| {
            let others = members.iter().filter(|other| other.party.chat.key != member.party.chat.key);
            let others = others.map(|other| self.named(&other.party.chat)).collect_vec();
            (member.party.chat.id.clone(), notes::settle(&member.holding.file.name, &others, *situation))
        };
        members.iter().map(note).collect()
    }

    /// `repo` is a folder in any of the checkouts or the name of one. `file` is relative to it, or any path to it.
    fn find_gathering(&self, repo: &str, file: &str) -> Result<Option<Gathering>> {
        let [folder, path] = [repo, file].map(|typed| disk::resolve(&self.environment.expand(typed.trim())));
        let root =
            self.checkout_around(&folder).filter(|_| folder.is_dir()).map_or(folder, |checkout| checkout.root.clone());
        let is_file = |held: &Holding| {
            held.file.path == path || Path::new(&held.file.name) == Path::new(file.trim().trim_start_matches("./"))
        };
        let closeness = |gathering: &Gathering| {
            let checkouts = gathering
                .members
                .iter()
                .filter(|member| is_file(&member.holding))
                .map(|member| self.checkout_at(&member.holding.file.checkout));
            let folders =
                checkouts.flat_map(|checkout| [checkout.root.clone(), checkout.repo().to_owned()]).collect_vec();
            let is_named = |folder: &std::path::PathBuf| {
                folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case(repo.trim()))
            };
            (folders.contains(&root), folders.iter().any(is_named))
        };
        let found = self
            .gatherings(None)?
            .into_iter()
            .filter(|gathering| closeness(gathering) != (false, false))
            .max_set_by_key(closeness);
        if found.len() > 1 {
            let repos = found.iter().map(|gathering| self.repo_of(gathering).display().to_string()).join(", ");
            return Err(
                Error::failed(format!("several repositories are called `{repo}`")).hint(format!("give one of {repos}"))
            );
        }
        Ok(found.into_iter().next())
    }
}

impl Gathering {
    fn add(&mut self, situation: Situation, members: [&Member; 2]) {
        self.situation = self.situation.max(situation);
        for member in members {
            if self.members.iter().all(|known| known.holding.chat != member.holding.chat) {
                self.members.push(member.clone());
            }
        }
    }

    fn reachable(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.party.chat.hooked && member.party.is_live)
    }

    /// When Resolve was pressed, if that reached every chat that is here now.
    fn sent_at(&self, letters: &[Letter]) -> Option<i64> {
        let asked = |member: &Member| {
            let is_request = |letter: &&Letter| {
                let about = (letter.content.kind, letter.content.recipient, letter.content.file);
                about == (LetterKind::Resolve, member.holding.chat, Some(member.holding.file.key))
            };
            letters.iter().rfind(is_request).map(|letter| letter.at.as_second())
        };
        self.reachable().map(asked).min().flatten()
    }
}
