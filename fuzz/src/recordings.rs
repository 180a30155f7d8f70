//! The agents' recorded homes, as places to put a fuzzed transcript and as lines to start from.
//!
//! Invariant: a fuzzed input chooses among recorded paths by number, so it never names a file itself.

use std::fs;
use std::path::{Path, PathBuf};

use recall_agents::transcript::{Record, Sink, Source, reader};
use recall_core::redact::Redactor;
use recall_core::{Agent, ChatId, Environment, Result, Root};

use crate::{files_under, in_crates};

/// One recorded source, copied to where it can be overwritten.
pub struct Place {
    pub agent: Agent,
    pub source: Source,
    /// Whether the file is text. If not, only the decoder is fuzzed.
    pub is_text: bool,
    /// The file's lines, or else its records.
    pub lines: Vec<String>,
}

/// Keeps what a reader hands over, and checks that each record is one line of JSON.
pub struct Records {
    redactor: Redactor,
    pub kept: Vec<(ChatId, String)>,
}

/// Copies every recorded home into a scratch folder of this process, and lists its sources.
pub fn places() -> Vec<Place> {
    let scratch = &Path::new(env!("CARGO_MANIFEST_DIR")).join("scratch").join(std::process::id().to_string());
    fs::remove_dir_all(scratch).ok();
    let recordings = in_crates("agents/tests/recordings");
    let mut homes: Vec<PathBuf> =
        files_under(&recordings).filter_map(|file| copy(&file, &recordings, scratch)).collect();
    homes.dedup();
    let sources_of = |(home, agent): (&PathBuf, Agent)| {
        let environment = Environment::in_home(home);
        let root = Root::default_of(agent, recall_agents::roots::in_use(agent, &environment));
        let mut sources = reader(agent).sources(&root, &environment);
        sources.sort_by(|one, other| one.path.cmp(&other.path));
        sources.into_iter().map(move |source| place(agent, source))
    };
    homes.iter().flat_map(|home| Agent::ALL.map(|agent| (home, agent))).flat_map(sources_of).collect()
}

/// Copies a file of a recorded home, and gives that home's new path. A `.sql` file becomes a database.
fn copy(file: &Path, recordings: &Path, scratch: &Path) -> Option<PathBuf> {
    let relative = file.strip_prefix(recordings).ok()?;
    let home = relative.ancestors().filter(|folder| folder.ends_with("home")).last()?;
    let copy = scratch.join(relative);
    fs::create_dir_all(copy.parent()?).unwrap();
    if file.extension().is_some_and(|extension| extension == "sql") {
        let database = rusqlite::Connection::open(copy.with_extension("")).unwrap();
        // A dump lists its tables in no particular order.
        database.pragma_update(None, "foreign_keys", false).unwrap();
        database.execute_batch(&fs::read_to_string(file).unwrap()).unwrap();
    } else {
        fs::copy(file, copy).unwrap();
    }
    Some(scratch.join(home))
}

fn place(agent: Agent, source: Source) -> Place {
    let text = fs::read_to_string(&source.path).ok().filter(|text| !text.contains('\0'));
    let lines = match &text {
        Some(text) => text.lines().map(str::to_owned).collect(),
        None => {
            let mut records = Records::default();
            reader(agent).read(&source, None, &mut records).unwrap();
            records.kept.into_iter().map(|(_, json)| json).collect()
        }
    };
    Place { agent, source, is_text: text.is_some(), lines }
}

impl Default for Records {
    fn default() -> Self {
        Self { redactor: Redactor::new(0), kept: Vec::new() }
    }
}

impl Sink for Records {
    fn redactor(&mut self, _chat: &ChatId) -> Option<&mut Redactor> {
        Some(&mut self.redactor)
    }

    fn record(&mut self, chat: &ChatId, record: Record<'_>) -> Result<()> {
        assert_is_record(record.json);
        self.kept.push((chat.clone(), record.json.to_owned()));
        Ok(())
    }
}

#[track_caller]
pub fn assert_is_record(json: &str) {
    assert!(!json.contains('\n') && json.parse::<serde_json::Value>().is_ok(), "not one line of JSON: {json}");
}
