//! A bundle is a folder or a zip: [portable items](crate::portable), notes, readable Markdown, and a manifest that
//! lists each file with its hash. `docs/backup.md` describes it.

mod package;
mod read;
mod write;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::package::Package;
pub use self::read::Bundle;
pub use self::write::BundleWriter;

const FORMAT: &str = "recall-bundle";
pub const MANIFEST: &str = "manifest.json";
/// Every bundle has it, and it is written first.
pub const POLICIES: &str = "policies.jsonl";
/// The folder that mirrors the notes folder.
pub const NOTES: &str = "notes/";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Manifest {
    format: String,
    version: u32,
    #[serde(flatten)]
    origin: Origin,
    /// In the order in which they are imported.
    files: Vec<Listed>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The release of Recall that wrote it.
    pub release: String,
    pub made: Timestamp,
    /// The name of the person's account on the machine.
    pub made_by: Option<String>,
    pub machine: String,
    /// No filter left anything out.
    pub whole: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Listed {
    path: String,
    bytes: u64,
    sha256: String,
}
