//! The rows that index. Each checks afterwards that a search finds what was indexed.

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use crate::figure::Figure;
use crate::subject::Subject;

pub fn cold_index(subject: &Subject) -> Result<Vec<Figure>> {
    let (time, memory) = subject.index_with_memory()?;
    finds_the_history(subject)?;
    Ok(vec![Figure::time("The first index, run once", time), Figure::bytes("Its peak memory", memory)])
}

pub fn store_size(subject: &Subject) -> Result<Vec<Figure>> {
    subject.ensure_indexed()?;
    let mut bytes = 0;
    for entry in WalkDir::new(subject.home.join(".agents")) {
        let metadata = entry?.metadata()?;
        bytes += if metadata.is_file() { metadata.len() } else { 0 };
    }
    ensure!(bytes > 0, "nothing is stored under ~/.agents");
    Ok(vec![Figure::bytes("The files under `~/.agents`", bytes)])
}

pub fn reindex(subject: &Subject) -> Result<Vec<Figure>> {
    let time = subject.median(|| subject.index())?;
    finds_the_history(subject)?;
    Ok(vec![Figure::time("`index` with nothing changed", time)])
}

pub fn append(subject: &Subject) -> Result<Vec<Figure>> {
    let mut author = subject.author("append");
    let mut chat = subject.home.claude(subject.history.projects[0].path());
    author.grow(&mut chat, 50_000_000);
    subject.index()?;
    let time = subject.median(|| {
        let topic = author.topic();
        author.turn(&mut chat, &topic);
        let time = subject.index()?;
        subject.find(&topic, &chat.id())?;
        Ok(time)
    })?;
    Ok(vec![Figure::time("`index` after one more turn in a 50 MB chat", time)])
}

pub fn huge_chat(subject: &Subject) -> Result<Vec<Figure>> {
    subject.ensure_indexed()?;
    let mut author = subject.author("huge-chat");
    let mut chat = subject.home.claude(subject.history.projects[0].path());
    let (first, last) = (author.topic(), author.topic());
    author.turn(&mut chat, &first);
    author.grow(&mut chat, 500_000_000);
    author.turn(&mut chat, &last);
    let (time, memory) = subject.index_with_memory()?;
    subject.find(&first, &chat.id())?;
    subject.find(&last, &chat.id())?;
    Ok(vec![Figure::time("`index` of a new 500 MB chat, run once", time), Figure::bytes("Its peak memory", memory)])
}

/// Tries twenty chats, spread over the history.
fn finds_the_history(subject: &Subject) -> Result<()> {
    let chats = &subject.history.chats;
    chats.iter().step_by(chats.len().div_ceil(20)).try_for_each(|chat| subject.find(&chat.topic, &chat.id).map(drop))
}
