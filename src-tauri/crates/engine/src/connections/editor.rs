//! One run of changes to agents' files, real or dry.
//!
//! Uninstalling goes back to a backup only if nothing else has changed since. That gives the same bytes back without
//! undoing the person's later edits.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use recall_agents::install::Entry;
use recall_coordination::views::Diff;
use recall_core::redact::redact;
use recall_core::{Context, Error, Result};
use recall_history::Request;
use recall_history::roots::Ledger;
use recall_store::private;

use super::backups::Backups;
use super::program::{Program, Standing};
use super::{SettingsChange, settings_file};

/// How often a file is read again when its agent writes it in the middle of our change.
const ATTEMPTS: usize = 3;

pub(crate) struct Editor<'a> {
    pub request: &'a Request,
    pub program: Program<'a>,
    pub ledger: Ledger,
    saved_ledger: Ledger,
    /// Held while files are written, so that autopilot and the person take turns. A dry run has none.
    lock: Option<File>,
    /// What a dry run would have written, since two roots can share a file through a link.
    previews: BTreeMap<PathBuf, Option<String>>,
}

impl<'a> Editor<'a> {
    pub fn open(request: &'a Request, dry_run: bool) -> Result<Self> {
        let lock =
            (!dry_run).then(|| private::open(&request.places().connections().with_extension("lock"))).transpose()?;
        lock.as_ref().map(File::lock).transpose().context("cannot lock the list of connections")?;
        // The ledger only refines what the agents' files say, so a damaged one must not stop `uninstall`.
        let ledger = Ledger::read(request.places()).inspect_err(|error| tracing::warn!("{error}")).unwrap_or_default();
        let program = Program::find(request.environment(), request.places(), &ledger.programs)?;
        Ok(Self { request, program, saved_ledger: ledger.clone(), ledger, lock, previews: BTreeMap::new() })
    }

    pub fn is_dry(&self) -> bool {
        self.lock.is_none()
    }

    pub fn standing(&self, entry: &Entry) -> Result<Standing> {
        let text = self.read(&settings_file::target(&entry.file));
        let standing = text.and_then(|text| self.program.standing(entry, &text.unwrap_or_default()));
        standing.map_err(|error| self.explain(error, &entry.file))
    }

    /// Whether `entry` names a place that this program has left.
    pub fn is_left_behind(&self, entry: &Entry) -> bool {
        let text = self.read(&settings_file::target(&entry.file)).unwrap_or_default();
        text.is_some_and(|text| self.program.has_left(entry, &text))
    }

    /// The events at which `entry` should run Recall and does not.
    pub fn missing_events(&self, entry: &Entry) -> Vec<&'static str> {
        let text = self.read(&settings_file::target(&entry.file)).unwrap_or_default();
        entry.missing_events(&text.unwrap_or_default(), &self.program.path)
    }

    /// Gives `file` the text that `edit` makes of its present one. `None` removes the file.
    pub fn change(
        &mut self,
        file: &Path,
        what: String,
        edit: impl Fn(&Self, &str) -> Result<Option<String>>,
    ) -> Result<Option<SettingsChange>> {
        let target = settings_file::target(file);
        let mut attempt = || {
            for _ in 0..ATTEMPTS {
                let before = self.read(&target)?;
                let after = edit(self, before.as_deref().unwrap_or_default())?;
                if after == before {
                    return Ok(None);
                }
                if self.write(&target, before.as_deref(), after.as_deref())? {
                    return Ok(Some(diff(file, before.as_deref(), after.as_deref())));
                }
            }
            Err(Error::failed("something else keeps writing to it").hint("close the agent, then run this again"))
        };
        let diff = attempt().map_err(|error| self.explain(error, file))?;
        Ok(diff.map(|diff| SettingsChange { path: file.to_owned(), what, diff }))
    }

    pub fn save_ledger(&mut self) -> Result<()> {
        if !self.is_dry() && self.ledger != self.saved_ledger {
            self.ledger.save(self.request.places())?;
            self.saved_ledger = self.ledger.clone();
        }
        Ok(())
    }

    fn read(&self, target: &Path) -> Result<Option<String>> {
        self.previews.get(target).cloned().map_or_else(|| settings_file::read(target), Ok)
    }

    fn write(&mut self, target: &Path, before: Option<&str>, after: Option<&str>) -> Result<bool> {
        settings_file::ensure_writable(target)?;
        if self.is_dry() {
            self.previews.insert(target.to_owned(), after.map(str::to_owned));
            return Ok(true);
        }
        if let Some(text) = before {
            Backups::of(self.request.places(), target).keep(text).context("cannot back it up")?;
        }
        self.ledger.created.extend(target.ancestors().take_while(|path| !path.exists()).map(Path::to_owned));
        self.save_ledger()?;
        let is_replaced = settings_file::replace(target, before, after)?;
        if is_replaced && after.is_none() {
            self.ledger.created.remove(target);
            self.remove_created_folders(target);
        }
        Ok(is_replaced)
    }

    /// Removes the folders above `file` that Recall made, as far as they are empty.
    fn remove_created_folders(&mut self, file: &Path) {
        for folder in file.ancestors().skip(1) {
            if !self.ledger.created.contains(folder) {
                return;
            }
            if file.extension().is_some_and(|extension| extension == "py") {
                // Python compiled our plugin into this, and can do without it.
                let _ = fs::remove_dir_all(file.with_file_name("__pycache__"));
            }
            if fs::remove_dir(folder).is_err() {
                return;
            }
            self.ledger.created.remove(folder);
        }
    }

    fn explain(&self, error: Error, file: &Path) -> Error {
        let hint = error.hint.clone().unwrap_or_else(|| "correct it, then run this again".to_owned());
        error
            .context(format!("cannot change {}", self.request.environment().abbreviate(file)))
            .hint(format!("the file is unchanged; {hint}"))
    }
}

/// The entries of each file, in the order in which the files first appear, with the names of their parts.
pub(super) fn by_file(entries: &[Entry]) -> Vec<(&Path, Vec<&Entry>, String)> {
    let of_file = |file| {
        let own: Vec<&Entry> = entries.iter().filter(|entry| entry.file == file).collect();
        let what = own.iter().map(|entry| entry.part.title()).unique().join(", ");
        (file, own, what)
    };
    entries.iter().map(|entry| entry.file.as_path()).unique().map(of_file).collect()
}

/// Agents are shown these diffs too, and the lines around ours can hold another server's key.
fn diff(file: &Path, before: Option<&str>, after: Option<&str>) -> String {
    let name = |text: Option<&str>| text.map_or("/dev/null".into(), |_| file.to_string_lossy());
    let lines = Diff::of(before.unwrap_or_default(), after.unwrap_or_default());
    let diff = lines.under(&name(before), &name(after));
    if before.is_some() { redact(&diff).into_owned() } else { diff }
}
