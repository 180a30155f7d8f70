//! Fills transcripts with turns.
//!
//! Invariant: as in real Claude Code chats, about 60% of the bytes are tool results and a few percent are what was said.

use fastrand::Rng;
use recall_testkit::{Transcript, Usage};

use super::language::{Language, around, unique_word};

pub struct Author<'a> {
    pub random: Rng,
    language: &'a Language,
}

impl<'a> Author<'a> {
    pub fn new(language: &'a Language, seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), language }
    }

    /// Three words that lead to one chat: a unique one, a rare one and a common one.
    pub fn topic(&mut self) -> String {
        let [rare, common] = [200..2000, 40..100].map(|ranks| self.language.word_of_rank(self.random.usize(ranks)));
        format!("{} {rare} {common}", unique_word(&mut self.random))
    }

    /// A text of about `median` words.
    pub fn prose(&mut self, median: usize) -> String {
        let words = around(&mut self.random, median);
        self.words(words)
    }

    pub fn words(&mut self, count: usize) -> String {
        self.language.prose(&mut self.random, count)
    }

    pub fn code(&mut self, lines: usize) -> String {
        self.language.code(&mut self.random, lines)
    }

    /// Adds turns until the file has `bytes`.
    pub fn grow(&mut self, chat: &mut Transcript, bytes: u64) {
        while size(chat) < bytes {
            let prompt = self.prose(30);
            self.turn(chat, &prompt);
        }
    }

    pub fn turn(&mut self, chat: &mut Transcript, prompt: &str) {
        chat.prompt(prompt);
        for _ in 0..around(&mut self.random, 4) {
            if self.random.u8(..10) < 6 {
                chat.think(&self.prose(45));
            }
            self.tool_call(chat);
            if self.random.u8(..4) == 0 {
                chat.reply(&self.prose(25));
            }
        }
        chat.reply(&self.prose(110));
    }

    pub fn tool_call(&mut self, chat: &mut Transcript) {
        let (language, random) = (self.language, &mut self.random);
        let (cache_read, cache_write, output) = (random.u64(10_000..170_000), random.u64(..2500), random.u64(20..900));
        chat.usage(Usage { input: 5, cache_read, cache_write, output });
        let (source, command) = (language.source(random), language.command(random));
        let lines = around(random, 28);
        match random.u8(..20) {
            0..5 => chat.read(&source.path, &source.text),
            5..8 => {
                let old: String = source.text.split_inclusive('\n').skip(4).take(6).collect();
                chat.edit_of(&source.path, &source.text, &old, &language.code(random, 1 + lines / 3))
            }
            8..10 => chat.failed_shell(&command, &(language.log(random, lines / 2) + &language.failure(random)), 1),
            _ => chat.shell(&command, &language.log(random, lines)),
        };
    }
}

pub fn size(chat: &Transcript) -> u64 {
    chat.path().metadata().map_or(0, |metadata| metadata.len())
}

#[cfg(test)]
mod tests {
    use recall_testkit::Home;
    use serde_json::Value;

    use super::*;

    #[test]
    fn a_chat_has_the_proportions_of_real_ones() {
        let (home, language) = (Home::new("recall"), Language::new(1));
        let mut chat = home.claude("code/shop");
        Author::new(&language, 1).grow(&mut chat, 3_000_000);
        let text = home.read(chat.path());
        let rows: Vec<Value> = text.lines().map(|line| line.parse().unwrap()).collect();
        let percent = |pointers: &[&str]| {
            let parts = rows.iter().flat_map(|row| pointers.iter().filter_map(|pointer| row.pointer(pointer)));
            parts.map(|part| part.to_string().len()).sum::<usize>() * 100 / text.len()
        };
        let shares = [
            percent(&["/toolUseResult", "/message/content/0/content"]),
            percent(&["/input", "/message/content/0/input"]),
            percent(&["/message/content/0/thinking", "/message/content/0/signature"]),
            percent(&["/message/content/0/text"]),
        ];
        assert!(matches!(shares, [57..=66, 2..=6, 4..=9, 1..=3]), "results, inputs, thinking, replies: {shares:?}");
    }
}
