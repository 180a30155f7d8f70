//! Half a year of made-up Claude Code and Codex chats in twenty projects.
//!
//! Invariant: the same seed gives the same chats, and their total size hardly depends on the seed.

mod author;
mod language;

use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;
use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;
use recall_testkit::{Home, Repo};

pub use author::Author;
pub use language::Language;
use language::{around, log_normal, zipf};

const PROJECTS: usize = 20;
const CODEX_SHARE: f64 = 0.36;
/// With the last turn, which overshoots, a chat comes to 390 kB on average and to 180 kB at the median.
const MEAN_BYTES: f64 = 355_000.0;
const SIZE_SIGMA: f64 = 1.35;
const CODEX_COMPRESSES_AFTER: SignedDuration = SignedDuration::from_hours(7 * 24);

pub struct History {
    /// The busiest first.
    pub projects: Vec<Repo>,
    /// The first one opens with a prompt of 250 words.
    pub chats: Vec<Chat>,
    /// Four that lead to one chat, and four that match many.
    pub queries: Vec<Query>,
}

pub struct Chat {
    pub id: String,
    /// Words of its first prompt that lead to it.
    pub topic: String,
    pub first_prompt: String,
    pub output_tokens: u64,
    bytes: u64,
    bytes_on_disk: u64,
}

pub struct Query {
    pub text: String,
    pub finds: Option<String>,
}

struct Plan {
    seed: u64,
    folder: PathBuf,
    bytes: u64,
    first_prompt_words: usize,
}

impl History {
    pub fn write(home: &Home, language: &Language, chats: u32, seed: u64) -> Result<Self> {
        let random = &mut Rng::with_seed(seed);
        let project = |number| {
            let sources = [(); 10].map(|()| language.source(random));
            let files = sources.map(|source| (source.path.as_str(), source.text.as_str()));
            home.repo(&format!("project-{number}"), &files)
        };
        let projects: Vec<Repo> = (1..=PROJECTS).map(project).collect();

        let weights: Vec<f64> = (0..chats).map(|_| log_normal(random, SIZE_SIGMA)).collect();
        let scale = MEAN_BYTES * f64::from(chats) / weights.iter().sum::<f64>();
        let plan = |weight: &f64| Plan {
            seed: random.u64(..),
            folder: zipf(random, &projects).path().to_owned(),
            bytes: (weight * scale) as u64,
            first_prompt_words: 3 + around(random, 30),
        };
        let mut plans: Vec<Plan> = weights.iter().map(plan).collect();
        plans[0].first_prompt_words = 250;
        let chats: Vec<Chat> = plans.par_iter().map(|plan| write_chat(home, language, plan)).collect::<Result<_>>()?;
        Ok(Self { projects, queries: queries(language, &chats), chats })
    }
}

fn write_chat(home: &Home, language: &Language, plan: &Plan) -> Result<Chat> {
    let mut author = Author::new(language, plan.seed);
    let is_codex = author.random.f64() < CODEX_SHARE;
    // Recent weeks hold more chats than old ones, and none is recent enough to count as live.
    let age = SignedDuration::from_secs(((2.0 + 180.0 * author.random.f64().powi(2)) * 86_400.0) as i64);
    let mut chat = if is_codex { home.codex(&plan.folder) } else { home.claude(&plan.folder) };
    chat.seed(author.random.u64(..)).at(Timestamp::now() - age);

    let topic = author.topic();
    let first_prompt = format!("{topic} {}", author.words(plan.first_prompt_words - 3));
    author.turn(&mut chat, &first_prompt);
    author.grow(&mut chat, plan.bytes);

    let bytes = author::size(&chat);
    let bytes_on_disk = if is_codex && age > CODEX_COMPRESSES_AFTER { compress(&chat.path())? } else { bytes };
    Ok(Chat { id: chat.id(), topic, first_prompt, output_tokens: chat.spent().output, bytes, bytes_on_disk })
}

/// Replaces a rollout by its `.zst`, with the same modification time, and gives the new size.
fn compress(path: &Path) -> Result<u64> {
    let compressed = File::create(path.with_extension("jsonl.zst"))?;
    zstd::stream::copy_encode(File::open(path)?, &compressed, 3)?;
    compressed.set_modified(path.metadata()?.modified()?)?;
    fs::remove_file(path)?;
    Ok(compressed.metadata()?.len())
}

fn queries(language: &Language, chats: &[Chat]) -> Vec<Query> {
    let narrow = chats.iter().take(4).map(|chat| Query { text: chat.topic.clone(), finds: Some(chat.id.clone()) });
    let broad = [
        "build error".to_owned(),
        "the payment worker should retry when the request has a timeout".to_owned(),
        language.identifier_of_rank(200).to_owned(),
        format!("{} {}", language.word_of_rank(400), language.word_of_rank(401)),
    ];
    narrow.chain(broad.map(|text| Query { text, finds: None })).collect()
}

impl fmt::Display for History {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut sizes: Vec<u64> = self.chats.iter().map(|chat| chat.bytes).collect();
        sizes.sort_unstable();
        write!(
            formatter,
            "{} chats: {} MB, or {} MB on disk. The median chat has {} kB and the largest {} kB.",
            sizes.len(),
            sizes.iter().sum::<u64>() / 1_000_000,
            self.chats.iter().map(|chat| chat.bytes_on_disk).sum::<u64>() / 1_000_000,
            sizes[sizes.len() / 2] / 1000,
            sizes[sizes.len() - 1] / 1000,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_seed_gives_the_same_chats() {
        let language = Language::new(3);
        let chats = || {
            let history = History::write(&Home::new("recall"), &language, 4, 3).unwrap();
            history.chats.into_iter().map(|chat| (chat.id, chat.topic, chat.bytes)).collect::<Vec<_>>()
        };
        assert_eq!(chats(), chats());
    }
}
