//! A position in a text, with the few moves that the rules need. No move looks further than [`REACH`] bytes, which
//! keeps redaction linear whatever the input.

use std::ops::Range;

pub const REACH: usize = 512;

#[derive(Clone, Copy)]
pub struct Cursor<'text> {
    pub text: &'text str,
    pub at: usize,
}

impl<'text> Cursor<'text> {
    pub fn new(text: &'text str, at: usize) -> Self {
        Self { text, at }
    }

    pub fn ahead(&self) -> &'text str {
        &self.text[self.at..self.text.floor_char_boundary(self.at + REACH)]
    }

    pub fn behind(&self) -> &'text str {
        &self.text[self.text.ceil_char_boundary(self.at.saturating_sub(REACH))..self.at]
    }

    pub fn line_ahead(&self) -> &'text str {
        self.ahead().split(['\n', '\r']).next().unwrap_or_default()
    }

    /// A backslash at the end of a line joins it to the next, as in a shell.
    pub fn line_behind(&self) -> &'text str {
        let behind = self.behind();
        let mut breaks = behind.rmatch_indices('\n').map(|(at, _)| at);
        breaks.find(|&at| !behind[..at].trim_end_matches('\r').ends_with('\\')).map_or(behind, |at| &behind[at + 1..])
    }

    /// Steps over the first of `options` that stands here, in any letter case.
    pub fn eat<'option>(&mut self, options: &[&'option str]) -> Option<&'option str> {
        let rest = &self.text.as_bytes()[self.at..];
        let stands_here =
            |option: &&str| rest.get(..option.len()).is_some_and(|own| own.eq_ignore_ascii_case(option.as_bytes()));
        let option = options.iter().copied().find(stands_here)?;
        self.at += option.len();
        Some(option)
    }

    /// Steps over the characters that `wanted` accepts, and gives them.
    pub fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'text str {
        let ahead = self.ahead();
        let taken = &ahead[..ahead.len() - ahead.trim_start_matches(wanted).len()];
        self.at += taken.len();
        taken
    }

    /// Steps over spaces and tabs, and says whether there were any.
    pub fn blanks(&mut self) -> bool {
        !self.take(|next| matches!(next, ' ' | '\t')).is_empty()
    }
}

/// Where `part`, a slice of `text`, lies in it.
pub fn range_of(part: &str, text: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
