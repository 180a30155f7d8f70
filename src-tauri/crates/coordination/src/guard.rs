//! The shell guard: stops a command that would discard, stash or commit another chat's open lines.
//!
//! Invariant: a command that only reads costs no look at any file, and only one with a threat has git scan the tree.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use itertools::Itertools;
use recall_core::Result;
use recall_core::config::{Rule, Situation};
use recall_core::hook::{Action, HookCall, Moment, ToolUse};
use recall_store::live::{LetterKind, LiveKey, Standing, TrackedFile};
use xxhash_rust::xxh3::xxh3_64;

use crate::blame::{Doer, with_reach};
use crate::checkout::Checkout;
use crate::commit::staged_version;
use crate::coordinator::{Coordinator, DAY};
use crate::git::Dirty;
use crate::hook::{Me, Verdict};
use crate::ownership::Seen;
use crate::shell::{Harm, Reach, Script, Takes, Threat};
use crate::{disk, notes};

/// What git may take of the hook's time. Past it the guard goes by the files that it already knows.
const SCAN_PATIENCE: Duration = Duration::from_millis(800);
/// What looking at files that no chat is yet known to hold may take.
const LOOKING_TIME: Duration = Duration::from_millis(300);

/// A command that does more than read.
pub(crate) struct ShellCall {
    /// Pairs its two hooks.
    id: String,
    /// Equal for the same command line.
    hash: i64,
    folder: PathBuf,
    script: Script,
    /// For each threatened checkout that git could scan, its changed files by path.
    dirty: HashMap<PathBuf, HashMap<PathBuf, Dirty>>,
}

/// A file in which a command would take other chats' lines.
struct Exposed<'a> {
    seen: Seen,
    owners: Vec<LiveKey>,
    threat: &'a Threat,
}

impl Coordinator<'_> {
    pub(crate) fn shell_call(&self, call: &HookCall) -> Option<ShellCall> {
        let (Moment::BeforeTool(tool) | Moment::AfterTool { tool, .. }) = &call.moment else { return None };
        let ToolUse { id, action: Action::Shell { command, folder } } = tool else { return None };
        let script = Some(Script::read(command, folder, self.environment)).filter(|script| !script.only_reads())?;
        let hash = xxh3_64(command.trim().as_bytes()) as i64 | 1;
        let dirty =
            if matches!(call.moment, Moment::BeforeTool(_)) { self.scan(&script.threats) } else { HashMap::new() };
        Some(ShellCall {
            id: id.clone().unwrap_or_else(|| hash.to_string()),
            hash,
            folder: disk::resolve(folder),
            script,
            dirty,
        })
    }

    pub(crate) fn before_command(&self, me: &Me, call: &ShellCall, time: i64) -> Result<Verdict> {
        // What changed before the command must not pass for its work.
        let reach = &call.script.reach;
        self.refresh(|file| self.reaches(reach, file))?;
        for seen in self.look_at_named(me, reach)? {
            let has_uncommitted_lines = seen.ledger.uncommitted().next().is_some();
            if has_uncommitted_lines && (seen.ledger.has_base() || !reach.writes_anything) {
                self.keep_copy(&seen)?;
            }
        }
        self.look_at_dirty(call)?;

        let exposed = self.exposed(me, call)?;
        let mut verdict = self.warn(me, call, &exposed)?;
        if verdict.refuses {
            return Ok(verdict);
        }
        let mut troubles = self.tell_of_oversized(me, call)?;
        let doomed = exposed.into_iter().filter(|file| file.threat.harm != Harm::Commit).collect_vec();
        if let Some(verb) = doomed.first().map(|file| file.threat.verb) {
            let doomed = doomed.into_iter().map(|file| (file.seen, file.owners)).collect();
            troubles.extend(self.keep_and_tell(&me.chat, verb, doomed, |_| true)?);
        }
        verdict.text = verdict.text.into_iter().chain(troubles).reduce(|text, trouble| format!("{text}\n{trouble}"));
        if reach.writes_anything || reach.checks_out {
            self.keep_copies(me.chat.key, |file| self.reaches(reach, file))?;
        }
        self.live.start_command(&me.caller, &call.id, time, &postcard::to_stdvec(reach)?)?;
        Ok(verdict)
    }

    pub(crate) fn after_command(&self, me: &Me, call: &ShellCall, time: i64) -> Result<Verdict> {
        // The reading from before the command is the true one, since its patterns matched the files of that time.
        let started = self.live.end_commands(&me.caller, Some(&call.id), time)?.pop();
        let reach = started.map_or_else(|| call.script.reach.clone(), |command| with_reach(command).1);
        let switched = if reach.switches { self.tell_of_switch(me, &reach)? } else { None };
        for (from, to) in &reach.renames {
            self.follow_rename(me.chat.key, from, to)?;
        }
        self.refresh(|file| self.reaches(&reach, file))?;
        if reach.gives_back {
            let files = self.stale_released_files(|file| self.reaches(&reach, file))?;
            within_looking_time(files).try_for_each(|file| self.look(&file.path).map(drop))?;
        }
        self.look_at_named(me, &reach)?;
        Ok(Verdict { refuses: false, text: switched })
    }

    fn scan(&self, threats: &[Threat]) -> HashMap<PathBuf, HashMap<PathBuf, Dirty>> {
        let mut wanted = BTreeMap::<PathBuf, Vec<String>>::new();
        for threat in threats {
            let folders = threat.targets.iter().map(|target| &target.path).filter(|path| path.is_dir());
            for folder in threat.git_folder.as_ref().map_or_else(|| folders.collect_vec(), |folder| vec![folder]) {
                let Some(checkout) = self.checkout_around(folder) else { continue };
                let name =
                    Some(checkout.name_of(folder)).filter(|name| !name.is_empty() && threat.git_folder.is_none());
                wanted.entry(checkout.root.clone()).or_default().push(name.unwrap_or_else(|| ".".to_owned()));
            }
        }
        let started = Instant::now();
        let scan = |(root, names): (PathBuf, Vec<String>)| {
            let (git, names) =
                (self.checkout_at(&root).git(self.environment), names.iter().map(String::as_str).collect_vec());
            let dirty = git.dirty(&names, SCAN_PATIENCE.checked_sub(started.elapsed())?);
            let dirty = dirty.inspect_err(|error| tracing::warn!("cannot scan {}: {error}", root.display())).ok()?;
            let by_path = dirty.into_iter().map(|file| (root.join(&file.name), file)).collect();
            Some((root, by_path))
        };
        wanted.into_iter().filter_map(scan).collect()
    }

    fn reaches(&self, reach: &Reach, file: &TrackedFile) -> bool {
        let roots = reach.folders.iter().map(|folder| self.workplace(folder).root.clone());
        roots.chain(reach.named.iter().cloned()).any(|root| file.path.starts_with(root))
    }

    /// Scratch files outside any checkout and outside the chat's folder are of no concern.
    fn look_at_named(&self, me: &Me, reach: &Reach) -> Result<Vec<Seen>> {
        let is_work = |path: &&PathBuf| path.starts_with(&me.chat.folder) || self.checkout_around(path).is_some();
        let files = reach.named.iter().filter(|path| !path.is_dir() && !path.is_symlink()).filter(is_work);
        within_looking_time(files)
            .map(|path| self.look_after(path, Doer::Unknown, Some(&me.chat.folder)))
            .flatten_ok()
            .collect()
    }

    /// A formatter or a chat without hooks may have written files that nobody has looked at yet.
    fn look_at_dirty(&self, call: &ShellCall) -> Result<()> {
        let threatened =
            |path: &&PathBuf| call.script.threats.iter().any(|threat| threat.covers(path)) && !path.is_symlink();
        let changes =
            call.dirty.values().flat_map(HashMap::keys).filter(threatened).map(|path| (disk::changed_at(path), path));
        let recent = changes.filter(|(changed, _)| i128::from(*changed) > self.ago(DAY).as_nanosecond()).sorted().rev();
        within_looking_time(recent).try_for_each(|(_, path)| self.look(path).map(drop))
    }

    fn exposed<'a>(&self, me: &Me, call: &'a ShellCall) -> Result<Vec<Exposed<'a>>> {
        let mut exposed = Vec::new();
        let held = if call.script.threats.is_empty() { Vec::new() } else { self.live.holdings(Standing::Open)? };
        for file in held
            .iter()
            .filter(|holding| holding.chat != me.chat.key)
            .map(|holding| &holding.file)
            .unique_by(|file| file.key)
        {
            let threats = call
                .script
                .threats
                .iter()
                .filter(|threat| self.aims_at(threat, file))
                .sorted_by_key(|threat| threat.harm)
                .collect_vec();
            let Some(seen) = (!threats.is_empty()).then(|| self.look(&file.path)).transpose()?.flatten() else {
                continue;
            };
            let hit = threats
                .into_iter()
                .map(|threat| (threat, self.owners_hit(me, call, threat, &seen)))
                .find(|(_, owners)| !owners.is_empty());
            exposed.extend(hit.map(|(threat, owners)| Exposed { seen, owners, threat }));
        }
        Ok(exposed)
    }

    fn aims_at(&self, threat: &Threat, file: &TrackedFile) -> bool {
        let is_in_reach = match &threat.git_folder {
            Some(folder) => self.checkout_around(folder).is_some_and(|checkout| checkout.root == file.checkout),
            None => file.path.exists(),
        };
        is_in_reach && threat.covers(&file.path)
    }

    fn owners_hit(&self, me: &Me, call: &ShellCall, threat: &Threat, seen: &Seen) -> Vec<LiveKey> {
        let mut owners = seen.open_claims().into_keys().filter(|chat| *chat != me.chat.key).collect_vec();
        let Takes { staged, unstaged, ignored, .. } = threat.takes;
        let is_tracked = seen.ledger.has_base();
        let assumed = Dirty { unstaged: is_tracked, untracked: !is_tracked, ..Dirty::default() };
        let is_taken =
            match call.dirty.get(&seen.file.checkout).map_or(Some(&assumed), |dirty| dirty.get(&seen.file.path)) {
                _ if threat.git_folder.is_none() => true,
                None => ignored && !is_tracked,
                Some(file) if file.staged && file.unstaged && staged != unstaged => {
                    // Part of the file is staged, and the command takes only one of the parts.
                    let index = staged_version(&seen.checkout.git(self.environment), &seen.file.name).hashes;
                    let written =
                        |chat| seen.ledger.written().filter(move |line| line.0 == chat && line.2.is_telling());
                    owners.retain(|&chat| {
                        written(chat).next().is_none() || written(chat).any(|line| index.contains(&line.2) == staged)
                    });
                    true
                }
                Some(file) => self.takes_changes(threat.takes, &seen.checkout, file),
            };
        if is_taken { owners } else { Vec::new() }
    }

    fn takes_changes(&self, takes: Takes, checkout: &Checkout, file: &Dirty) -> bool {
        if file.untracked {
            takes.untracked && (takes.untracked_folders || self.has_tracked_neighbour(checkout, &file.name))
        } else {
            (file.staged && takes.staged) || (file.unstaged && takes.unstaged)
        }
    }

    fn has_tracked_neighbour(&self, checkout: &Checkout, name: &str) -> bool {
        let Some((folder, _)) = name.rsplit_once('/') else { return true };
        checkout.commit_id(&format!("HEAD:{folder}"), self.environment).is_some()
    }

    /// A file that is too large to follow cannot be kept either. Tells the live chat whose command wrote it that it is
    /// about to go, and gives what the calling chat must hear.
    fn tell_of_oversized(&self, me: &Me, call: &ShellCall) -> Result<Vec<String>> {
        let discards = call.script.threats.iter().filter(|threat| threat.harm == Harm::Discard).collect_vec();
        let paths = call.dirty.values().flat_map(HashMap::keys).chain(&call.script.reach.named);
        let paths = paths.filter(|path| discards.iter().any(|threat| threat.covers(path)) && disk::is_too_large(path));
        let mut lost = BTreeMap::<(LiveKey, &str), Vec<String>>::new();
        for path in paths.sorted().dedup() {
            let checkout = self.workplace(path.parent().unwrap_or(path));
            let Some(threat) = discards.iter().find(|threat| self.takes_whole(call, threat, &checkout, path)) else {
                continue;
            };
            if let Some(owner) = self.last_writer(path, &checkout.root)?.filter(|owner| *owner != me.chat.key) {
                lost.entry((owner, threat.verb)).or_default().push(checkout.name_of(path));
            }
        }
        let mut troubles = Vec::new();
        for ((owner, verb), names) in lost {
            let other = self.party(owner)?;
            if other.is_live {
                let names = names.iter().map(String::as_str).collect_vec();
                let why = notes::too_large(&names);
                troubles.push(notes::not_kept(&why));
                self.introduce(me.chat.key, &other)?;
                let notice = notes::doomed(&self.named(&me.chat), verb, &names, &Err(why));
                self.post(LetterKind::Report, Some(me.chat.key), owner, None, notice)?;
            }
        }
        Ok(troubles)
    }

    /// Whether the command takes the changes to a file whose lines are not known.
    fn takes_whole(&self, call: &ShellCall, threat: &Threat, checkout: &Checkout, path: &Path) -> bool {
        let is_taken = match (&threat.git_folder, call.dirty.get(&checkout.root).and_then(|dirty| dirty.get(path))) {
            (None, _) => true,
            (Some(folder), _) if self.workplace(folder).root != checkout.root => false,
            (_, None) => false,
            (_, Some(file)) => self.takes_changes(threat.takes, checkout, file),
        };
        is_taken && threat.covers(path)
    }

    /// Applies the `shell` rule to the live chats that this command has not yet been stopped for.
    fn warn(&self, me: &Me, call: &ShellCall, exposed: &[Exposed<'_>]) -> Result<Verdict> {
        let (mut rule, mut at_stake) = (Rule::Off, BTreeMap::<LiveKey, Vec<(&str, String)>>::new());
        let mut worst: Option<&Exposed<'_>> = None;
        for (exposure, &owner) in
            exposed.iter().flat_map(|exposure| exposure.owners.iter().map(move |owner| (exposure, owner)))
        {
            let (file, other) = (&exposure.seen.file, self.party(owner)?);
            let own_rule = self.rule(Situation::Shell, file);
            if !other.is_live
                || own_rule == Rule::Off
                || self.live.warning(file.key, me.chat.key, owner, call.hash)?.is_some()
            {
                continue;
            }
            self.live.set_warning(file.key, me.chat.key, owner, call.hash, Situation::Shell)?;
            self.introduce(me.chat.key, &other)?;
            rule = rule.max(own_rule);
            at_stake.entry(owner).or_default().push((&file.name, exposure.seen.lines_of(owner)));
            worst = worst.filter(|worst| worst.threat.harm <= exposure.threat.harm).or(Some(exposure));
        }
        let Some(Exposed { threat, seen, .. }) = worst else { return Ok(Verdict::default()) };
        let owners: Vec<_> = at_stake
            .into_iter()
            .map(|(owner, files)| self.party(owner).map(|other| (self.named(&other.chat), files)))
            .try_collect()?;
        let own = self.own_files(me, threat, &seen.file.checkout, &call.folder)?;
        Ok(Verdict { refuses: rule > Rule::Tell, text: Some(notes::command(&me.chat.id, threat, &owners, &own, rule)) })
    }

    /// The files with the calling chat's lines that the command covers, for the narrower command.
    fn own_files(&self, me: &Me, threat: &Threat, checkout: &Path, folder: &Path) -> Result<notes::OwnFiles> {
        let holdings = self.live.holdings(Standing::Open)?;
        let mut own = notes::OwnFiles::default();
        for file in holdings.iter().filter(|holding| holding.chat == me.chat.key).map(|holding| &holding.file) {
            if file.checkout != checkout || !threat.covers(&file.path) {
                continue;
            }
            let spelled = file.path.strip_prefix(folder).unwrap_or(&file.path).display().to_string();
            let is_shared = holdings.iter().any(|holding| holding.file.key == file.key && holding.chat != me.chat.key);
            match self.stored(&file.path)? {
                _ if is_shared => own.shares_some = true,
                Some((_, ledger)) if ledger.has_base() => own.tracked.push(spelled),
                _ => own.new.push(spelled),
            }
        }
        Ok(own)
    }

    /// Git takes uncommitted lines along to another branch, where their chats do not expect to be.
    fn tell_of_switch(&self, me: &Me, reach: &Reach) -> Result<Option<String>> {
        let branch_of = |file: &TrackedFile| self.checkout_at(&file.checkout).branch(self.environment);
        let mut moved = self.live.holdings(Standing::Open)?;
        moved.retain(|held| {
            held.chat != me.chat.key
                && self.reaches(reach, &held.file)
                && held.branch != branch_of(&held.file)
                && self.rule(Situation::Shell, &held.file) != Rule::Off
        });
        let mut told = Vec::new();
        for (owner, held) in moved.iter().into_group_map_by(|held| held.chat) {
            let other = self.party(owner)?;
            if other.is_live {
                let (files, branch) =
                    (held.iter().map(|held| &*held.file.name).collect_vec(), branch_of(&held[0].file));
                self.introduce(me.chat.key, &other)?;
                self.post(
                    LetterKind::Report,
                    Some(me.chat.key),
                    owner,
                    None,
                    notes::switched(&self.named(&me.chat), branch.as_deref(), &files),
                )?;
                told.push(notes::took_along(&self.named(&other.chat), &files));
            }
        }
        Ok(told.into_iter().reduce(|one, next| format!("{one}\n{next}")))
    }
}

/// Ends early once [`LOOKING_TIME`] has passed since this call.
fn within_looking_time<T>(files: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    let started = Instant::now();
    files.into_iter().take_while(move |_| started.elapsed() < LOOKING_TIME)
}
