//! Names a chat in Claude Code's resume picker, as `/rename` does.
//!
//! Invariant: a transcript is only appended to, by one whole row, and keeps its time, by which the picker sorts.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use recall_core::Result;
use serde_json::{Value, json};

const ROW_TYPE: &str = "custom-title";

/// Does nothing to a chat that the person has named, or whose last row is still being written.
pub(crate) fn name(id: &str, transcript: &Path, title: &str) -> Result<()> {
    let is_the_chats = transcript.file_name().is_some_and(|name| *name == *format!("{id}.jsonl"));
    if !is_the_chats || !transcript.is_file() || transcript.with_extension("").join("custom-title.json").exists() {
        return Ok(());
    }
    let mut file = File::options().read(true).append(true).open(transcript)?;
    let modified = file.metadata()?.modified()?;
    let (mut rows, mut row) = (BufReader::new(&file), Vec::new());
    while rows.read_until(b'\n', &mut row)? > 0 {
        let is_name = memchr::memmem::find(&row, ROW_TYPE.as_bytes()).is_some()
            && serde_json::from_slice::<Value>(&row).is_ok_and(|row| row["type"] == ROW_TYPE);
        if is_name || !row.ends_with(b"\n") {
            return Ok(());
        }
        row.clear();
    }
    file.write_all(format!("{}\n", json!({"type": ROW_TYPE, "customTitle": title, "sessionId": id})).as_bytes())?;
    // Windows lets no handle that only appends set a file's time.
    Ok(File::options().write(true).open(transcript)?.set_modified(modified)?)
}
