//! What a chat did in each turn, by edits and by commands, and taking that back.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use itertools::Itertools;
use jiff::Timestamp;
use recall_core::{Error, Result};
use recall_store::contents::State;
use recall_store::live::{Deed, KeptFile, KnownChat, Owner, TurnFile, Version};

use super::changes::{inseparable, undecided};
use super::diff::{file_change, mode_of, spelled};
use super::rewrite::Rewrite;
use crate::coordinator::Coordinator;
use crate::files::Seen;
use crate::ledger::{Credit, Sign};
use crate::lines::{self, Text};
use crate::look::{Look, Witness};
use crate::reapply::reapply;
use crate::views::{ChangesUndone, ChatChanges, Timeline, Turn, Turns, Unsure};

/// A timeline goes back this many turns.
const MOST_TURNS: usize = 200;

/// The versions that a chat made of each file, oldest first. Each has a deed.
type Deeds = BTreeMap<PathBuf, Vec<(Version, Deed)>>;

/// A file with some deeds taken back.
struct Reverted {
    text: Text,
    mode: u32,
    /// Lines that have been changed again since.
    clashes: Vec<std::ops::Range<usize>>,
}

impl Coordinator<'_> {
    /// For each checkout, the turns that changed it, of the chats that moved after `since`.
    pub fn timelines(&self, since: Timestamp) -> Result<Vec<Timeline>> {
        let files = self.live.turn_files(since)?;
        let place = |file: &TurnFile| (file.checkout.clone(), file.chat, file.turn);
        let (order, mut by_turn) =
            (files.iter().map(place).unique().collect_vec(), files.iter().into_group_map_by(|file| place(file)));
        let mut timelines = Vec::<Timeline>::new();
        for key @ (root, chat, turn) in order.iter().filter(|(.., turn)| *turn > 0).take(MOST_TURNS) {
            let (files, party, checkout) =
                (by_turn.remove(key).unwrap_or_default(), self.party(*chat)?, self.checkout_at(root));
            let turn = Turn {
                chat_id: party.chat.id.clone(),
                agent: party.chat.id.agent(),
                title: self.title(&party),
                turn: *turn,
                asked: self.live.asked_in(*chat, *turn)?.filter(|_| !self.is_private(&party.chat)),
                at: files.iter().map(|file| file.at.as_second()).max().unwrap_or_default(),
                files: files.iter().map(|file| checkout.name_of(&file.path)).sorted().collect(),
                unsure: files.iter().any(|file| file.is_unsure),
                undone: files.iter().all(|file| file.is_undone),
            };
            match timelines.iter_mut().find(|timeline| timeline.checkout == spelled(root)) {
                Some(timeline) => timeline.turns.push(turn),
                None => timelines.push(Timeline {
                    checkout: spelled(root),
                    branch: checkout.branch(self.environment),
                    turns: vec![turn],
                }),
            }
        }
        Ok(timelines)
    }

    pub fn turn_changes(&self, chat: &KnownChat, turns: Turns) -> Result<ChatChanges> {
        let (turns, deeds) = self.deeds_in(chat, turns, true)?;
        let mut files = Vec::new();
        for (path, deeds) in &deeds {
            let Some((last, _)) = deeds.last() else { continue };
            let after = self.text_or_stand_in(last.state)?;
            let before = self.reverted(deeds, after.clone(), last.state, |state| self.text_or_stand_in(state))?.text;
            let name = self.checkout_at(&last.checkout).name_of(path);
            let (before, after) = ((before.bytes(), mode_of(deeds[0].1.before)), (after.bytes(), mode_of(last.state)));
            let mut change = file_change(&chat.id, &last.checkout, &name, before, after);
            change.unsure = self.unsure_lines(deeds)?;
            files.extend((!change.diff.is_empty() || deeds[0].1.before != last.state).then_some(change));
        }
        let (title, turns) = (self.title(&*self.party(chat.key)?), Some((*turns.start(), *turns.end())));
        Ok(ChatChanges { chat_id: chat.id.clone(), title, turns, files })
    }

    /// Takes the turns' changes out of the working files, committed or not.
    pub fn undo_turns(&self, chat: &KnownChat, turns: Turns, unsure: Option<Unsure>) -> Result<ChangesUndone> {
        let (turns, mut deeds) = self.deeds_in(chat, turns, false)?;
        let name = |version: &Version| self.checkout_at(&version.checkout).name_of(&version.path);
        let doubts = deeds
            .values()
            .flatten()
            .filter(|(_, deed)| !deed.by.is_sure())
            .map(|(version, deed)| (version.path.clone(), deed.by))
            .unique()
            .collect_vec();
        match unsure {
            _ if doubts.is_empty() => {}
            None => {
                let place =
                    |deeds: &Vec<(Version, Deed)>| Ok::<_, Error>((name(&deeds[0].0), self.unsure_lines(deeds)?));
                return Err(undecided(chat, deeds.values().map(place).try_collect()?));
            }
            Some(answer) => {
                doubts.iter().try_for_each(|(path, owner)| self.settle(path, *owner, answer == Unsure::Take))?
            }
        }
        deeds
            .values_mut()
            .for_each(|deeds| deeds.retain(|(_, deed)| deed.by.is_sure() || unsure == Some(Unsure::Take)));
        let keys = deeds.values().flatten().map(|(version, _)| version.key).collect();
        let origins = self.follow_renames(&mut deeds)?;
        let paths = deeds.keys().chain(origins.values()).cloned().collect_vec();
        Look::new(self, Witness::default()).at_files(&paths)?;

        let (mut rewrites, mut knots) = (Vec::new(), Vec::new());
        for (path, deeds) in &deeds {
            let Some(seen) = self.seen(path)? else { continue };
            let unkept = || {
                Error::refused("nothing was changed")
                    .cause(format!("an earlier version of {} is not kept", seen.file.name))
            };
            let text = |state| self.checked_out(&seen, state)?.map_or_else(|| self.text(state)?.ok_or_else(unkept), Ok);
            let reverted = self.reverted(deeds, seen.text.clone(), seen.file.state, text)?;
            if !reverted.clashes.is_empty() {
                knots.push(format!("{}:{} with later changes", seen.file.name, lines::spell(reverted.clashes)));
                continue;
            }
            let after = self.taken_back(chat, &seen, reverted, deeds)?;
            match origins.get(path).map(|origin| self.seen(origin)).transpose()?.flatten() {
                Some(origin) => {
                    rewrites.push(Rewrite { after: self.replaced_by(&origin, &after)?, before: origin });
                    rewrites.push(Rewrite { after: self.emptied(&seen)?, before: seen });
                }
                None => {
                    rewrites.extend((after.file.state != seen.file.state).then_some(Rewrite { before: seen, after }))
                }
            }
        }
        if !knots.is_empty() {
            return Err(inseparable(chat, &knots)
                .hint("undo those first, as with `--turn N..` for its own later turns, or edit the lines by hand"));
        }
        if rewrites.is_empty() {
            return Err(Error::not_found(format!("nothing is left to undo of {} in {}", spell(&turns), chat.id))
                .hint(format!("`recall changes show {} --turn 1..` shows what it did", chat.id)));
        }
        self.undo(&format!("recall changes undo of {}", spell(&turns)), &rewrites, keys)
    }

    /// Moves the deeds on each file that has been renamed since to its new path. Where the rename is itself one of the
    /// deeds, it gives the old path, by the new one, for the file to go back to.
    fn follow_renames(&self, deeds: &mut Deeds) -> Result<BTreeMap<PathBuf, PathBuf>> {
        let mut origins = BTreeMap::new();
        for root in deeds.values().flatten().map(|(version, _)| version.checkout.clone()).unique().collect_vec() {
            for file in self.live.renamed_files(&root)? {
                let old = root.join(file.former_name.unwrap_or_default());
                let Some(mut earlier) = old.symlink_metadata().is_err().then(|| deeds.remove(&old)).flatten() else {
                    continue;
                };
                let later = deeds.entry(file.path.clone()).or_default();
                if let Some((_, arrival)) = later.first_mut().filter(|(_, deed)| deed.before.is_none())
                    && let Some((_, departure)) = earlier.pop_if(|(version, _)| version.state.is_none())
                {
                    arrival.before = departure.before;
                    origins.insert(file.path, old);
                }
                later.splice(..0, earlier);
            }
        }
        Ok(origins)
    }

    /// Lines that the deeds had destroyed come back as their owners'.
    fn taken_back(
        &self,
        chat: &KnownChat,
        seen: &Seen,
        Reverted { text, mode, .. }: Reverted,
        deeds: &[(Version, Deed)],
    ) -> Result<Seen> {
        let mut credit = Credit::new(&seen.ledger, &text);
        if seen.text.has_lines() && text.has_lines() {
            credit.follow_reflow(&seen.ledger, &seen.text, &text);
        }
        for (version, before) in deeds.iter().filter_map(|(version, deed)| Some((version, deed.before?))) {
            if let Some(kept) = self.live.kept_like(&version.path, before)? {
                credit.inherit(&self.kept_ledger(&kept)?, false);
            } else if seen.text.bytes().is_none()
                && let Some(earlier) = self.live.version_like(&version.path, before)?
            {
                let Version { path, state, owners, .. } = earlier;
                credit.inherit(
                    &self.kept_ledger(&KeptFile { path, state, base: seen.file.base, owners, ledger: None })?,
                    false,
                );
            }
        }
        for (owner, evidence) in seen.ledger.lost_work() {
            credit.recognise(owner, Sign::Returned, &evidence);
        }
        credit.assume(Some(Owner::sure(chat.key)), Sign::Assumed);
        self.stepped(seen, text, mode, &credit)
    }

    /// Takes the deeds back, the latest first. Those that follow each other directly count as one.
    fn reverted(
        &self,
        deeds: &[(Version, Deed)],
        text: Text,
        state: Option<State>,
        text_of: impl Fn(Option<State>) -> Result<Text>,
    ) -> Result<Reverted> {
        let steps = deeds.iter().map(|(version, deed)| (deed.before, version.state));
        let steps = steps.coalesce(|one, next| if one.1 == next.0 { Ok((one.0, next.1)) } else { Err((one, next)) });
        let mut file = Reverted { text, mode: state.map_or(State::PLAIN, |state| state.mode), clashes: Vec::new() };
        for (before, after) in steps.collect_vec().into_iter().rev() {
            let again = reapply(&text_of(after)?, &text_of(before)?, &file.text);
            let changed_mode =
                before.map(|state| state.mode).filter(|mode| after.is_none_or(|after| after.mode != *mode));
            (file.text, file.mode) = (again.text, changed_mode.unwrap_or(file.mode));
            file.clashes.extend(again.clashes);
        }
        Ok(file)
    }

    fn unsure_lines(&self, deeds: &[(Version, Deed)]) -> Result<String> {
        let mut changed = Vec::new();
        for (version, deed) in deeds.iter().filter(|(_, deed)| !deed.by.is_sure()) {
            let (before, after) = (self.text_or_stand_in(deed.before)?, self.text_or_stand_in(version.state)?);
            let hunks = lines::hunks(&before.hashes, &after.hashes).into_iter().map(|hunk| hunk.after);
            changed.extend(hunks.pad_using(1, |_| 0..0));
        }
        Ok(lines::spell(changed))
    }

    fn deeds_in(&self, chat: &KnownChat, turns: Turns, with_undone: bool) -> Result<(RangeInclusive<u32>, Deeds)> {
        let all = self
            .live
            .deeds(chat.key)?
            .into_iter()
            .filter_map(|version| version.deed.map(|deed| (version, deed)))
            .collect_vec();
        let count = all.iter().map(|(_, deed)| deed.turn).chain([chat.turn]).max().unwrap_or_default();
        let last =
            all.iter().filter(|(_, deed)| !deed.is_undone).map(|(_, deed)| deed.turn).max().filter(|turn| *turn > 0);
        let turns = match turns {
            _ if !chat.hooked => {
                return Err(Error::not_found(format!("{} has no hooks, so its turns are not known", chat.id))
                    .hint("leave out --turn for all of its lines"));
            }
            Turns::Last => last.unwrap_or(count)..=last.unwrap_or(count),
            Turns::Range(first, last) if first <= count => first..=last.unwrap_or(count).min(count),
            Turns::Range(first, _) => {
                return Err(Error::not_found(format!("{} has no turn {first}", chat.id))
                    .hint(format!("its latest is turn {count}")));
            }
        };
        let mut deeds = Deeds::new();
        for (version, deed) in
            all.into_iter().filter(|(_, deed)| turns.contains(&deed.turn) && (with_undone || !deed.is_undone))
        {
            deeds.entry(version.path.clone()).or_default().push((version, deed));
        }
        Ok((turns, deeds))
    }
}

fn spell(turns: &RangeInclusive<u32>) -> String {
    match (turns.start(), turns.end()) {
        (first, last) if first == last => format!("turn {first}"),
        (first, last) => format!("turns {first} to {last}"),
    }
}
