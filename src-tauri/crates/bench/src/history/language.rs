//! Made-up prose, source files and logs that tokenise and compress roughly as real ones do.
//!
//! Invariant: words and identifiers follow a Zipf curve, and all text is a function of the seeds.

use fastrand::Rng;

const VOCABULARY: usize = 30_000;
const SOURCE_FILES: usize = 800;

/// The commonest words, so that a query in plain English matches many chats.
const ENGLISH: &str = "the a to of and in is that it for with this not on be when we as so but if from are now test \
    file error function change value should call return fix add use build type new one all only line name code run \
    path data check request config user list update field string server module case first because before after still \
    missing empty default result state client query cache index table branch commit response handler timeout retry \
    queue worker thread lock message event token schema migration route parser buffer stream memory session login \
    payment order account upload filter cursor header status network backup deploy release package fixture coverage";

/// Failing commands end in one of these, and a name.
const FAILURES: [&str; 4] = [
    "error[E0425]: cannot find value",
    "KeyError: no such setting",
    "ReferenceError: used before its definition:",
    "panic: assignment to entry in nil map at",
];

pub struct Language {
    words: Vec<String>,
    identifiers: Vec<String>,
    /// Chats read and edit the same files again and again.
    sources: Vec<Source>,
}

pub struct Source {
    pub path: String,
    pub text: String,
}

impl Language {
    pub fn new(seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        let english = ENGLISH.split(' ').map(str::to_owned);
        let words = english.chain(std::iter::repeat_with(|| invented_word(random))).take(VOCABULARY).collect();
        let mut language = Self { words, identifiers: Vec::new(), sources: Vec::new() };
        language.identifiers = (0..VOCABULARY).map(|_| language.new_identifier(random)).collect();
        language.sources = (0..SOURCE_FILES).map(|_| language.new_source(random)).collect();
        language
    }

    /// The word at this place in the order of frequency.
    pub fn word_of_rank(&self, rank: usize) -> &str {
        &self.words[rank]
    }

    pub fn identifier_of_rank(&self, rank: usize) -> &str {
        &self.identifiers[rank]
    }

    pub fn source(&self, random: &mut Rng) -> &Source {
        &self.sources[random.usize(..self.sources.len())]
    }

    pub fn prose(&self, random: &mut Rng, words: usize) -> String {
        let word = |_| match random.u8(..16) {
            0 => format!("`{}` ", zipf(random, &self.identifiers)),
            1 => format!("{}. ", zipf(random, &self.words)),
            _ => format!("{} ", zipf(random, &self.words)),
        };
        (0..words).map(word).collect()
    }

    pub fn code(&self, random: &mut Rng, lines: usize) -> String {
        let line = |_| {
            let [first, second, third] = [(); 3].map(|()| zipf(random, &self.identifiers));
            match random.u8(..8) {
                0 => format!("fn {first}({second}: &{third}) {{\n"),
                1 => format!("    let {first} = {second}.{third}();\n"),
                2 => format!("    if {first} < {} {{\n", random.u8(..)),
                3 => format!("        {first}(\"{}\", {second})?;\n", zipf(random, &self.words)),
                4 => format!("    // {}\n", self.prose(random, 6).trim_end()),
                5 => format!("    self.{first} += {second};\n"),
                6 => "    }\n".to_owned(),
                _ => "\n".to_owned(),
            }
        };
        (0..lines).map(line).collect()
    }

    pub fn command(&self, random: &mut Rng) -> String {
        let program = ["cargo test", "rg -n", "git log --oneline -S", "npm test --"][random.usize(..4)];
        format!("{program} {}", zipf(random, &self.identifiers))
    }

    pub fn log(&self, random: &mut Rng, lines: usize) -> String {
        let line = |_| {
            let (word, name) = (zipf(random, &self.words), zipf(random, &self.identifiers));
            match random.u8(..4) {
                0 => format!("test {word}::{name} ... ok\n"),
                1 => format!("{}:{}: {name}\n", self.source(random).path, random.u16(..400)),
                2 => format!("{:07x} {}\n", random.u32(..1 << 28), self.prose(random, 4).trim_end()),
                _ => format!("[debug] {word} finished in {} ms\n", random.u16(..900)),
            }
        };
        (0..lines).map(line).collect()
    }

    pub fn failure(&self, random: &mut Rng) -> String {
        format!("{} `{}`\n", FAILURES[random.usize(..FAILURES.len())], zipf(random, &self.identifiers))
    }

    fn new_identifier(&self, random: &mut Rng) -> String {
        // The commonest words are articles and the like, which nobody puts in a name.
        let [head, tail] = [(); 2].map(|()| zipf(random, &self.words[24..]));
        if random.bool() {
            format!("{head}_{tail}")
        } else {
            format!("{head}{}{}", tail[..1].to_uppercase(), &tail[1..])
        }
    }

    fn new_source(&self, random: &mut Rng) -> Source {
        let path = format!("src/{}/{}.rs", self.words[random.usize(70..100)], zipf(random, &self.words[24..]));
        let lines = 10 + around(random, 110);
        Source { path, text: self.code(random, lines) }
    }
}

/// A word that occurs nowhere else, and that no stemmer or identifier splitter changes.
pub fn unique_word(random: &mut Rng) -> String {
    let consonants: String = (0..14).map(|_| pick(random, "bcdfghjklmnpqrtvwz")).collect();
    format!("x{consonants}")
}

/// A factor whose logarithm is normal, with a median of 1.
pub fn log_normal(random: &mut Rng, sigma: f64) -> f64 {
    let normal = (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos();
    (sigma * normal).exp()
}

/// A length that is `median` or less half of the time, and now and then many times as much.
pub fn around(random: &mut Rng, median: usize) -> usize {
    (median as f64 * log_normal(random, 0.9)).ceil() as usize
}

/// Picks so that the item of rank `n` comes about as often as `1 / n`.
pub fn zipf<'a, T>(random: &mut Rng, items: &'a [T]) -> &'a T {
    const FLATTENING: f64 = 2.0;
    let rank = FLATTENING * (1.0 + items.len() as f64 / FLATTENING).powf(random.f64()) - FLATTENING;
    &items[(rank as usize).min(items.len() - 1)]
}

fn invented_word(random: &mut Rng) -> String {
    let syllables = random.usize(2..=4);
    let mut word: String =
        (0..syllables).flat_map(|_| [pick(random, "bcdfglmnprstv"), pick(random, "aeiou")]).collect();
    word.extend(random.bool().then(|| pick(random, "lnrst")));
    word
}

fn pick(random: &mut Rng, letters: &str) -> char {
    char::from(letters.as_bytes()[random.usize(..letters.len())])
}
