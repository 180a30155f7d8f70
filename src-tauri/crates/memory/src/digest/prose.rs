//! Cuts a message into plain sentences. Code, output, tables and fields of metadata are no part of them.

use recall_core::text::{self, clip};

use super::cues::{self, Section};

/// Of a longer message, only this many bytes from each end are read.
const READ_AT_EACH_END: usize = 6000;
/// One line of code up to this length is worked into the sentence that introduces it.
const LONGEST_INLINED: usize = 90;
/// A shorter line was ended on purpose, and not wrapped.
const SHORTEST_WRAPPED: usize = 55;
/// A sentence this long says what was changed, without the list that it introduces.
const WORDS_THAT_STAND_ALONE: usize = 9;
const LONGEST_LABEL: usize = 30;

const CODE_OPENINGS: [&str; 12] =
    [">>>", "...", "$ ", "|", "<", "//", "@", "Traceback (", "File \"", "import ", "def ", "return "];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Sentence {
    pub text: String,
    pub section: Section,
    /// 0 in a paragraph, and more in a list, the further it is indented.
    pub depth: usize,
    /// It is the first of its paragraph or item.
    pub opens: bool,
    /// It introduces code, which is left out.
    pub dangles: bool,
    /// It is an item with an empty check box.
    pub is_unticked: bool,
}

pub(super) fn sentences(message: &str) -> Vec<Sentence> {
    let mut reader = Reader::default();
    let middle = message.floor_char_boundary(READ_AT_EACH_END);
    let resumed = message.ceil_char_boundary(message.len().saturating_sub(READ_AT_EACH_END));
    if resumed <= middle {
        message.lines().for_each(|line| reader.read(line));
    } else {
        message[..middle].lines().for_each(|line| reader.read(line));
        reader.code = (message[..resumed].matches("```").count() % 2 == 1).then(Vec::new);
        message[resumed..].lines().skip(1).for_each(|line| reader.read(line));
    }
    reader.blocks.iter().flat_map(Sentence::split).collect()
}

/// The sentence at `place` so that it stands alone: one that introduces a list gets as much of the list as fits.
pub(super) fn whole(sentences: &[Sentence], place: usize, limit: usize) -> String {
    let sentence = &sentences[place];
    let Some(lead) = sentence.text.strip_suffix(':') else {
        return fit(&closed(without_half_a_change(&sentence.text)), limit);
    };
    let loose_ends =
        [" from", " to", " with", " by", " as follows", " like this", " like so", " as", " when", " if", " that"];
    let trimmed = loose_ends.iter().find_map(|end| lead.strip_suffix(end));
    let stands_alone = trimmed.is_none()
        && sentence.words() >= WORDS_THAT_STAND_ALONE
        && cues::is_change(lead)
        && !lead.contains(" changes");
    let below = sentences[place + 1..]
        .iter()
        .take_while(|item| item.depth > sentence.depth && !sentence.dangles && !stands_alone);
    let (mut text, mut last) = (lead.to_owned(), None::<&Sentence>);
    for item in below.filter(|item| item.opens) {
        let words = item.text.trim_end_matches(['.', ':']);
        let separator = match last {
            None => ": ",
            Some(_) if text.len() + words.len() > limit => break,
            Some(last) if item.depth <= last.depth => "; ",
            // What is listed under an item is detail, unless the item is only its label.
            Some(last) if last.words() < 5 => ": ",
            Some(_) => continue,
        };
        (text, last) = (format!("{text}{separator}{words}"), Some(item));
    }
    if last.is_none() {
        text.truncate(without_half_a_change(trimmed.unwrap_or(lead)).len());
    }
    fit(&closed(&text), limit)
}

/// At most `limit` characters, cut between words where there are any.
pub(super) fn fit(text: &str, limit: usize) -> String {
    let clipped = clip(text, limit);
    match clipped.rsplit_once(' ').filter(|(start, _)| clipped != text && start.len() > clipped.len() / 2) {
        Some((start, _)) => format!("{}…", start.trim_end_matches([',', ';', ':', '.'])),
        None => clipped.into_owned(),
    }
}

/// The old code without the new, which was too long to quote, would read as what the code now is.
fn without_half_a_change(sentence: &str) -> &str {
    let is_only_code = |rest: &str| rest.find('`') == Some(rest.len().saturating_sub(1));
    let halves =
        sentence.rsplit_once(" from `").filter(|(start, rest)| is_only_code(rest) && start.contains("hanged "));
    halves.map_or(sentence, |(start, _)| start)
}

fn closed(sentence: &str) -> String {
    let is_closed = sentence.ends_with(['.', '!', '?', '…', '。', '！', '？']);
    if is_closed { sentence.to_owned() } else { format!("{sentence}.") }
}

impl Sentence {
    pub fn words(&self) -> usize {
        let unspaced = self.text.chars().filter(|character| *character >= '\u{2e80}').count();
        self.text.split(' ').count() + unspaced / 2
    }

    fn split(&self) -> Vec<Self> {
        let (mut pieces, mut start, mut is_code) = (Vec::new(), 0, false);
        for (at, character) in self.text.char_indices() {
            is_code ^= character == '`';
            let end = at + character.len_utf8();
            let ends = match character {
                '。' | '！' | '？' => true,
                '.' | '!' | '?' => is_break(&self.text[..at], &self.text[end..]),
                _ => false,
            };
            if (ends && !is_code) || end == self.text.len() {
                pieces.push(Self {
                    text: self.text[start..end].trim().to_owned(),
                    opens: start == 0,
                    dangles: self.dangles && end == self.text.len(),
                    ..*self
                });
                start = end;
            }
        }
        pieces
    }
}

fn is_break(before: &str, after: &str) -> bool {
    let is_abbreviation = ["e.g", "i.e", " vs", " cf", ".."].iter().any(|short| before.ends_with(short));
    !is_abbreviation && after.strip_prefix(' ').is_some_and(|next| !next.starts_with(char::is_lowercase))
}

/// Gathers paragraphs and list items, each as one long sentence.
#[derive(Default)]
struct Reader<'text> {
    blocks: Vec<Sentence>,
    section: Section,
    /// The lines of the fenced code that is being read.
    code: Option<Vec<&'text str>>,
    /// A line that starts in lower case carries on from the last block.
    may_continue: bool,
    after_code: bool,
}

impl<'text> Reader<'text> {
    fn read(&mut self, raw: &'text str) {
        let line = raw.trim();
        let is_fence = line.starts_with("```") && line.matches("```").count() == 1;
        match (self.code.as_mut(), is_fence) {
            (None, true) => self.code = Some(Vec::new()),
            (Some(_), true) => self.end_code(),
            (Some(code), false) => code.push(line),
            (None, false) if line.is_empty() => self.may_continue &= self.after_code,
            (None, false) => self.read_prose(line, raw.len() - raw.trim_start().len()),
        }
    }

    fn end_code(&mut self) {
        let mut code = self.code.take().unwrap_or_default();
        code.retain(|line| !line.is_empty() && !line.starts_with("# ") && !line.starts_with("//"));
        (self.after_code, self.may_continue) = (true, false);
        let Some(lead) = self.blocks.last_mut().filter(|lead| lead.text.ends_with(':') && !lead.dangles) else {
            return;
        };
        match code[..] {
            [line] if line.len() <= LONGEST_INLINED && !line.contains('`') => {
                if lead.text.ends_with(" from:") || lead.text.ends_with(" to:") {
                    lead.text.pop();
                }
                lead.text.push_str(&format!(" `{}`", text::one_line(line)));
                self.may_continue = true;
            }
            _ => lead.dangles = true,
        }
    }

    fn read_prose(&mut self, line: &str, indent: usize) {
        let (may_continue, after_code) = (std::mem::take(&mut self.may_continue), std::mem::take(&mut self.after_code));
        let (line, is_item) = without_marker(line);
        let plain = plain(line);
        if let Some(heading) = heading(line).filter(|_| !is_item) {
            self.section = cues::section(heading).unwrap_or_default();
            return;
        }
        let (text, is_field) = match plain.split_once(": ") {
            Some((label, rest)) if line.starts_with("**") && label.len() <= LONGEST_LABEL && !is_item => {
                let section = cues::section(label);
                self.section = section.unwrap_or(self.section);
                (if section.is_some() { rest } else { &plain }, false)
            }
            // A field such as `commit: 5eb6a2b` is metadata, and one such as `bug_report: It crashes` only a label.
            Some((key, value)) if is_key(key) && !value.contains(' ') && !is_item && !self.blocks.is_empty() => return,
            Some((key, value)) if is_key(key) && key.contains('_') && !is_item => (value, true),
            _ => (plain.as_str(), false),
        };
        let continues = !is_item && !is_field && (text.starts_with(char::is_lowercase) || text == "To:");
        match self.blocks.last_mut() {
            Some(last) if continues && may_continue && !is_code(text) => {
                last.text = format!("{} {}", last.text, text.replace("To:", "to:"));
            }
            _ if (continues && after_code) || (!is_field && is_code(text)) => return,
            _ => self.blocks.push(Sentence {
                text: text.to_owned(),
                section: if line.starts_with("[ ] ") { Section::Next } else { self.section },
                depth: if is_item { indent + 1 } else { 0 },
                is_unticked: line.starts_with("[ ] "),
                ..Sentence::default()
            }),
        }
        self.may_continue = !is_field && text.len() >= SHORTEST_WRAPPED;
    }
}

/// A line without its bullet or number, and whether it had one.
fn without_marker(line: &str) -> (&str, bool) {
    let after_number = line.trim_start_matches(|character: char| character.is_ascii_digit());
    let numbered = [". ", ") "].iter().find_map(|mark| after_number.strip_prefix(mark));
    let bulleted = ["- ", "* ", "• ", "✅ ", "✓ "].iter().find_map(|mark| line.strip_prefix(mark));
    match numbered.filter(|_| after_number.len() < line.len()).or(bulleted) {
        Some(rest) => (rest.trim_start(), true),
        None => (line, false),
    }
}

/// A Markdown heading, or a few words that stand alone in bold or before a colon.
fn heading(line: &str) -> Option<&str> {
    if line.starts_with('#') {
        return Some(line.trim_start_matches('#'));
    }
    let words = line.trim_matches(['*', ':', ' ']);
    let is_bold = line.starts_with("**") && line.trim_end_matches(':').ends_with("**") && !words.contains("**");
    let is_order = ["fix ", "test ", "change "].iter().any(|verb| words.to_lowercase().starts_with(verb));
    let is_label = line.ends_with(':') && !is_order && words.split(' ').count() <= 2 && cues::section(words).is_some();
    (words.len() <= LONGEST_LABEL && (is_bold || is_label)).then_some(words)
}

/// Without emphasis, check boxes and ticks. Backticks stay, since they mark names.
fn plain(line: &str) -> String {
    let line = ["[ ] ", "[x] ", "> "].iter().fold(line, |line, mark| line.strip_prefix(mark).unwrap_or(line));
    let pieces = line.split('`').enumerate().map(|(place, piece)| match place % 2 {
        0 if line.matches("**").count() > 1 => piece.replace("**", ""),
        _ => piece.to_owned(),
    });
    text::one_line(
        &pieces.collect::<Vec<_>>().join("`").replace(['✅', '✓', '✔', '❌', '🎉', '\u{fe0f}', '\u{200b}'], ""),
    )
}

fn is_key(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|character| character.is_ascii_lowercase() || character == '_')
}

fn is_code(line: &str) -> bool {
    let outside: String = line.split('`').step_by(2).collect();
    let is_symbol = |character: &char| "=[]{}()<>;\\|\"+*^~".contains(*character);
    let words =
        outside.split(' ').filter(|word| word.trim_end_matches([',', '.', ':']).chars().all(char::is_alphabetic));
    let is_statement = line.split(' ').nth(1) == Some("=") || (line.starts_with("from ") && line.contains(" import "));
    is_statement
        || outside.contains(") # ")
        || !line.contains(char::is_alphabetic)
        || CODE_OPENINGS.iter().any(|opening| line.starts_with(opening))
        || (line.starts_with("class ") && line.ends_with(':'))
        || outside.chars().filter(is_symbol).count() > 2 * words.count() + 1
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::breaks("It fails, e.g. in `a. B`. Why? See cart.py.", &["It fails, e.g. in `a. B`.", "Why?", "See cart.py."])]
    #[case::fields("Fix this:\n  commit: 5eb6a2b\n  bug_report: It crashes\nx = f(1)", &["Fix this.", "It crashes."])]
    #[case::short_code("Changed it from:\r\n```\r\na = 1\r\n```\r\n\r\nto:\r\n```\r\na = 2\r\n```", &["Changed it from `a = 1` to `a = 2`."])]
    #[case::long_code("Changed it from:\n```\na\nb\n```\nto:\n```\nc\n```", &["Changed it."])]
    #[case::half_short("Changed it from:\n```\na\n```\nto:\n```\nb\nc\n```", &["Changed it."])]
    #[case::list("## Fix\nI did two things:\n1. **Added** a\n2. Cut b", &["I did two things: Added a; Cut b.", "Added a.", "Cut b."])]
    #[case::unspaced("修复了错误。测试通过。", &["修复了错误。", "测试通过。"])]
    fn reads(#[case] message: &str, #[case] expected: &[&str]) {
        let found = sentences(message);
        assert_eq!(Vec::from_iter((0..found.len()).map(|place| whole(&found, place, 100))), expected);
    }
}
