//! What the fuzz targets share: seeds, which each target makes from the project's fixtures as it starts.
//!
//! Invariant: no corpus is checked in, so the seeds follow the fixtures.

pub mod recordings;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

/// Writes `seeds` into the folder that `cargo fuzz` reads as the corpus of `target`.
pub fn seed(target: &str, seeds: impl IntoIterator<Item = impl AsRef<[u8]>>) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&corpus).unwrap();
    let write = |(number, seed): (usize, _)| fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    assert!(seeds.into_iter().enumerate().map(write).count() > 0, "no fixture gives a seed for {target}");
}

/// A path under `src-tauri/crates`.
pub fn in_crates(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../src-tauri/crates").join(relative)
}

/// What the real agents sent to hooks.
pub fn hook_payloads() -> Vec<Value> {
    let is_payload =
        |path: &PathBuf| path.ends_with("hook-payloads.jsonl") || path.with_file_name("").ends_with("hooks");
    let texts = files_under(&in_crates("agents/tests/recordings")).filter(is_payload).flat_map(fs::read_to_string);
    texts.flat_map(|text| serde_json::Deserializer::from_str(&text).into_iter().flatten().collect::<Vec<_>>()).collect()
}

fn files_under(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}
