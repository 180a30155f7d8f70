//! Sync between two homes through a local folder, so that the times hold no network.

use anyhow::{Context, Result, ensure};
use recall_testkit::Home;
use serde_json::Value;

use crate::figure::Figure;
use crate::process::{Timed, timed};
use crate::subject::Subject;

pub fn through_a_folder(subject: &Subject) -> Result<Vec<Figure>> {
    subject.ensure_indexed()?;
    let (other, store) = (Home::new(subject.home.program()), tempfile::tempdir()?);
    let on_other = |arguments: &[&str], stdin: &str| timed(&mut other.recall_command(arguments), stdin.as_bytes());
    let store = store.path().to_str().context("TMPDIR is not UTF-8")?;
    subject.run(&["sync", "setup", store, "--key", "file"])?;
    on_other(&["sync", "join", store, "--key", "file"], &subject.run(&["sync", "key"])?.stdout)?;

    let (sent, received) = (subject.run(&["sync", "--json"])?, on_other(&["sync", "--json"], "")?);
    // An earlier row may have added a chat.
    let chats = subject.history.chats.len() as u64;
    ensure!(number(&received, "received_chats")? >= chats, "not all {chats} chats arrived: {}", received.stdout);

    let idle = subject.median(|| Ok(subject.run(&["sync"])?.time))?;
    let idle_requests = number(&subject.run(&["sync", "--json"])?, "requests")?;
    subject.run(&["sync", "off"])?;
    Ok(vec![
        Figure::time("Sending the whole history, run once", sent.time),
        Figure::time("Receiving and indexing it, run once", received.time),
        Figure::bytes("Its size in the store", number(&sent, "sent_bytes")?),
        Figure::count("Requests to send it", number(&sent, "requests")? as usize),
        Figure::time("`sync` with nothing new", idle),
        Figure::count("Its requests", idle_requests as usize),
    ])
}

fn number(sync: &Timed, field: &str) -> Result<u64> {
    serde_json::from_str::<Value>(&sync.stdout)?[field].as_u64().with_context(|| format!("`sync` gave no {field}"))
}
