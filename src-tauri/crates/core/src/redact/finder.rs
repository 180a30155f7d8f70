//! Finds any of a few dozen short words, each with a meaning attached.
//!
//! Most texts here are under a hundred bytes, and a hook searches only one. At that size three table look-ups for each
//! byte beat an Aho-Corasick automaton, which takes longer to build and to enter than this takes to run.

pub struct Finder<Meaning> {
    words: Vec<(&'static str, Meaning)>,
    /// For each of a word's first three bytes, the words that have that byte there. Word `n` is bit `n % 64`.
    candidates: [[u64; 256]; 3],
}

impl<Meaning: Copy> Finder<Meaning> {
    pub fn new(groups: &[(&[&'static str], Meaning)]) -> Self {
        let words: Vec<_> =
            groups.iter().flat_map(|(words, meaning)| words.iter().map(|word| (*word, *meaning))).collect();
        let mut candidates = [[0; 256]; 3];
        for (number, (word, _)) in words.iter().enumerate() {
            for (place, table) in candidates.iter_mut().enumerate() {
                let bytes = word.as_bytes().get(place).map_or(0..=255, |&byte| byte..=byte);
                bytes.for_each(|byte| table[usize::from(byte)] |= 1 << (number % 64));
            }
        }
        Self { words, candidates }
    }

    /// The first word at or after `from`: where it starts, the word and its meaning.
    pub fn next(&self, text: &str, from: usize) -> Option<(usize, &'static str, Meaning)> {
        let [first, second, third] = &self.candidates;
        let bytes = text.as_bytes();
        for (start, window) in (from..).zip(bytes.get(from..)?.windows(3)) {
            let mut bits =
                first[usize::from(window[0])] & second[usize::from(window[1])] & third[usize::from(window[2])];
            while bits != 0 {
                let mut words = self.words.iter().skip(bits.trailing_zeros() as usize).step_by(64);
                if let Some(&(word, meaning)) = words.find(|(word, _)| bytes[start..].starts_with(word.as_bytes())) {
                    return Some((start, word, meaning));
                }
                bits &= bits - 1;
            }
        }
        None
    }
}
